import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from shrinkage.markdown import markers

CODE = "<!-- code: a.py -->\n<!-- /code -->\n"


def test_sync_updates_values_idempotently(cli, write_file, snapshot_files):
    text = (
        "R² is {}<!--= lasso.test_r2 -->, {} %<!--= lasso.test_r2 -->, {}<!--= lasso.test_r2 -->% or "
        "{}\\%<!--= 100 * lasso.test_r2 -->.\nSex has {}<!--= lasso.coefficients.sex --> and bmi "
        "{}<!--= lasso.coefficients.bmi -->."
    )
    page = write_file("page.qmd", text.format("0.000", "0.0", "0", "0.00", "0.0", "−0.0"))
    assert cli("sync", "page.qmd")[:2] == (0, "figures/results.json\npage.qmd\n")
    assert page.read_text() == text.format("0.362", "36.2", "36", "36.21", "−7.8", "29.7")
    before = snapshot_files()
    assert cli("sync", "page.qmd") == (0, "", "1 page is up to date.\n")
    assert snapshot_files() == before


def test_check_reports_stale_values_and_false_claims_without_writing(cli, write_file, snapshot_files):
    write_file("a.py", "x = 1")
    write_file(
        "good.md", "0.362<!--= lasso.test_r2 --> on 265<!--= rows.train --><!-- claim: rows.test == 89 -->"
    )
    write_file("bad.md", "0.35<!--= lasso.test_r2 -->\nSix<!-- claim: len(lasso.kept) == 6 -->\n\n" + CODE)
    before = snapshot_files()
    assert cli("sync", "--check", "good.md")[0] == 0
    status, stdout, stderr = cli("sync", ".", "--check")
    assert (status, stdout, snapshot_files()) == (1, "", before)
    assert stderr.splitlines() == [
        "bad.md:1: 0.35 is stale: lasso.test_r2 is 0.36. Run sync.",
        "bad.md:2: This claim is false: len(lasso.kept) == 6 "
        "(len(lasso.kept) is 7, lasso.kept is [sex, bmi, bp, s2, s3, s5, s6])",
        "bad.md:4: This code block is stale. Run sync.",
    ]


@pytest.mark.parametrize(
    ("sentence", "claim", "counterexamples"),
    [
        (
            "Every ridge bar is shorter than its OLS twin.",
            "all(abs(ridge.coefficients[f]) < abs(ols.coefficients[f]) for f in features)",
            "s3, s6",
        ),
        ("The lasso's bars shrink together.", "all(lasso.growth[f] == 0 for f in features)", "s2, s3, s5"),
        (
            "No ridge line reaches zero.",
            "all(f not in ridge.crosses_zero for f in features)",
            "age, sex, s1, s2",
        ),
    ],
)
def test_false_claim_reports_counterexamples(cli, write_file, sentence, claim, counterexamples):
    page = write_file("page.md", f"R² is 0.0<!--= ols.test_r2 -->.\n\n{sentence}<!-- claim: {claim} -->\n")
    status, _, stderr = cli("sync", "page.md")
    assert status == 1
    assert stderr.startswith("page.md:3: This claim is false")
    assert re.search(r"it fails for ([^;)]+)", stderr)[1] == counterexamples
    assert page.read_text().startswith("R² is 0.3<")


def test_invalid_page_is_unchanged_and_all_errors_are_reported(cli, write_file):
    text = (
        "0.0<!--= lasso.test_r2 -->\n"
        "0.0<!--= lasso.test_r -->\n"
        "seven<!--= len(lasso.kept) -->\n"
        "Text<!-- claim: rows.train < -->\n"
        "Text<!-- claim: rows.train < 9 -->\n\n"
        "<!-- /figure -->\n"
        "<!-- options: --seed x -->\n"
        "On unknown rows<!-- claim: rows.train < 9 -->"
    )
    invalid_page, valid_page = write_file("bad.md", text), write_file("good.md", "0.0<!--= lasso.test_r2 -->")
    status, _, stderr = cli("sync", ".")
    assert (status, invalid_page.read_text(), valid_page.read_text()[:3]) == (2, text, "0.4")
    assert re.findall(r"^bad\.md:(\d)", stderr, re.MULTILINE) == list("234578")
    assert "bad.md:2: lasso has no key or index 'test_r'. Did you mean 'test_r2'?" in stderr


def test_values_use_page_options_and_data(cli, write_file, write_table):
    write_table("book/houses.csv")
    text = (
        "{}<!--= len(features) -->\n\n<!-- options: --data houses.csv --target price -->\n\n"
        "{}<!--= len(features) -->\n\n<!-- options: --drop a -->\n\n{}<!--= len(features) -->"
    )
    page = write_file("book/page.md", text.format(0, 0, 0))
    assert (cli("sync", page, "--jobs", 1)[0], page.read_text()) == (0, text.format(10, 3, 2))
    write_table("book/houses.csv", features=5)
    assert cli("sync", page, "--check")[0] == 1
    assert (cli("sync", page, "--jobs", 1)[0], page.read_text()) == (0, text.format(10, 5, 4))


@pytest.mark.parametrize(
    ("options", "figure", "status"),
    [
        ("--lang en", "tiny.py --data toy", 2),
        ("--lang en", "tiny.py --drop age", 2),
        ("--lang en", "own.py", 2),
        ("--data diabetes", "tiny.py --data toy", 0),
        ("--drop age", "tiny.py --data diabetes", 0),
        ("--lang en", "sparse_recovery", 2),
        ("--lang en", "elastic_net_trace", 2),
        ("--lang en", "lasso_vs_ridge", 2),
        ("--lang en", "overfitting", 2),
        ("--lang en", "soft_threshold", 0),
        ("--lang en", "tiny.py", 0),
        ("--data toy", "sparse_recovery", 0),
    ],
)
def test_values_require_explicit_data_beside_non_default_figure(
    cli, write_file, tiny_scene, options, figure, status
):
    write_file("own.py", tiny_scene.read_text() + "DATA = 'toy'")
    block = f"<!-- figure: {figure} --size 320x180 -->\n<!-- /figure -->"
    write_file("page.md", f"<!-- options: {options} -->\n\n0<!--= rows.train -->\n\n{block}")
    actual_status, _, stderr = cli("sync", "page.md", "--jobs", 1)
    assert actual_status == status
    assert stderr.startswith("page.md:3: The figure on line 5 does not use the default data") == bool(status)


def test_user_results_file_is_preserved_and_ignored(cli, write_file):
    user_file = write_file("figures/results.json", text := json.dumps({"lasso": {"test_r2": 0.9}}))
    page = write_file("page.md", "0.00<!--= lasso.test_r2 -->")
    assert (cli("sync", page)[0], page.read_text()[:4], user_file.read_text()) == (0, "0.36", text)


def test_pages_are_parsed_once_and_fitted_once(cli, write_file, monkeypatch, rendered_stems):
    for index in range(200):
        write_file(
            f"part{index % 10}/{index}.md", "0.00<!--= lasso.test_r2 --> <!-- claim: len(lasso.kept) == 7 -->"
        )
    parse_calls, find = [], markers.find_comments
    monkeypatch.setattr(
        markers, "find_comments", lambda *args, **kwargs: parse_calls.append(1) or find(*args, **kwargs)
    )
    for run_count, (options, status, fit_count) in enumerate(
        [(["--check"], 1, 1), ([], 0, 2), ([], 0, 2)], 1
    ):
        assert (cli("sync", ".", *options)[0], len(parse_calls), len(rendered_stems)) == (
            status,
            200 * run_count,
            fit_count,
        )


def test_up_to_date_run_imports_no_heavy_module(
    cli, process, write_file, write_table, tiny_scene, snapshot_files
):
    write_table()
    page = write_file(
        "page.md",
        "<!-- options: --data houses.csv --target price --size 320x180 -->\n\nR² 0.0<!--= ols.test_r2 -->\n\n"
        "<!-- figure: tiny.py -->\n<!-- /figure -->\n"
        "<!-- code: shrinkage.models.textbook r2 -->\n<!-- /code -->",
    )
    assert cli("sync", page, "--jobs", 1)[0] == 0
    before = snapshot_files()
    run = process("sync", page, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert (run.returncode, run.stdout, snapshot_files()) == (0, "", before)
    assert "simpleeval" in imported
    assert not imported & {"numpy", "matplotlib", "pandas", "sklearn", "av", "PIL"}


def test_directory_search_skips_non_source_files(cli, write_file, tmp_path):
    write_file("docs/a.py", "x = 1")
    page = write_file("docs/page.MD", CODE)
    page.chmod(0o640)
    (tmp_path / "link.md").symlink_to(page)
    for name in ".git/a.md", "_build/a.md", "node_modules/a.md", "env/pyvenv.cfg", "env/a.md", "a.txt":
        write_file(name, "<!-- /code -->")
    assert cli("sync", ".", "docs")[:2] == (0, "docs/page.MD\n")
    assert ((tmp_path / "link.md").is_symlink(), page.stat().st_mode & 0o777) == (True, 0o640)


def test_failed_write_preserves_page(cli, write_file, monkeypatch, snapshot_files):
    write_file("a.py", "x = 1"), write_file("page.md", CODE)
    before = snapshot_files()

    def write_to_full_disk(path, data):
        path.write_text("half")
        raise OSError(28, os.strerror(28))

    monkeypatch.setattr(Path, "write_bytes", write_to_full_disk)
    status, _, stderr = cli("sync", "page.md")
    assert (status, snapshot_files()) == (1, before)
    assert stderr.startswith("page.md:1: No space left")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "PATH"),
        (["pgae.md"], "Did you mean 'page.md'?"),
        (["empty"], "no .md or .qmd page"),
        (["empty/a.py"], "not a Markdown page"),
        (["page.md", "--check", "--force"], "mutually exclusive"),
    ],
)
def test_invalid_usage_exits_with_status_2(cli, write_file, arguments, message):
    write_file("page.md", ""), write_file("empty/a.py", "")
    status, _, stderr = cli("sync", *arguments)
    assert status == 2
    assert message in stderr


def test_documented_claims_have_documented_results(cli, write_file, root):
    manual = (root / "docs" / "markers.md").read_text(encoding="utf-8")
    rows = re.findall(r"\| `(.+)` \| (?:true|false for (.+)) \|", manual)
    write_file("page.md", "\n".join(f"Text<!-- claim: {claim} -->" for claim, _ in rows))
    status, _, stderr = cli("sync", "page.md", "--check")
    assert (status, len(rows)) == (1, 5)
    assert [re.search(r"it fails for ([^;)]+)", line)[1] for line in stderr.splitlines()] == [
        counterexamples for _, counterexamples in rows if counterexamples
    ]


def test_unreadable_directory_is_an_error(cli, write_file, tmp_path, monkeypatch):
    write_file("page.md", "Nothing to do.\n")
    (tmp_path / "locked").mkdir()
    scandir = os.scandir

    def scan_with_permission_check(directory):  # file permissions do not apply to root
        if Path(directory).name == "locked":
            raise PermissionError(13, "Permission denied", directory)
        return scandir(directory)

    monkeypatch.setattr(os, "scandir", scan_with_permission_check)
    status, _, stderr = cli("sync", ".", "--check")
    assert status == 2
    assert "locked': Permission denied" in stderr


def test_symlinked_directory_is_searched(cli, write_file, tmp_path):
    write_file("docs/index.md", ""), write_file("shared/page.md", "Seven<!-- claim: 1 == 2 -->")
    (tmp_path / "docs/part").symlink_to(tmp_path / "shared")
    (tmp_path / "shared/loop").symlink_to(tmp_path / "docs")
    status, _, stderr = cli("sync", "docs", "--check")
    assert (status, stderr.count("This claim is false")) == (1, 1)


def test_value_requires_explicit_data_beside_saved_path_figure(cli, write_file, tiny_scene):
    write_file("path.csv", "lambda,a,b\n1,2,1\n2,1,0\n")
    options, value = "--path path.csv --size 320x180", "0<!--= len(features) -->"
    write_file("page.md", f"{value}\n\n<!-- figure: tiny.py {options} -->\n<!-- /figure -->\n")
    status, _, stderr = cli("sync", "page.md")
    assert (status, "does not use the default data" in stderr) == (2, True)
    page = write_file(
        "page.md", f"<!-- options: {options} -->\n\n{value}\n\n<!-- figure: tiny.py -->\n<!-- /figure -->\n"
    )
    assert (cli("sync", page)[0], "2<!--=" in page.read_text()) == (0, True)


def test_mistyped_model_in_generated_table_is_reported(cli, write_file, results_file):
    page = write_file("page.md", "<!-- table: lasso -->\n<!-- /table -->\n")
    assert cli("sync", page)[0] == 0
    write_file("page.md", page.read_text(encoding="utf-8").replace("table: lasso", "table: laso"))
    assert cli("sync", page, "--check")[0] == 2


KILL_DURING_RENAME = """\
import os, sys
from shrinkage.cli import main

def replace_and_exit(source, destination, replace=os.replace):
    if sys.argv[1] == "after":
        replace(source, destination)
    os._exit(9)

os.replace = replace_and_exit
main(["sync", "page.md"])
"""


@pytest.mark.parametrize("kill_time", ["before", "after"])
def test_next_run_deletes_temporary_files_of_killed_run(cli, write_file, tmp_path, root, kill_time):
    write_file("a.py", "x = 1")
    page = write_file("page.md", CODE)
    command = [sys.executable, "-c", KILL_DURING_RENAME, kill_time]
    assert subprocess.run(command, env=os.environ | {"PYTHONPATH": str(root)}).returncode == 9
    assert (page.read_text() == CODE) == (kill_time == "before")
    assert list(tmp_path.glob(".*"))
    assert cli("sync", page)[0] == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.py", "page.md"]
    assert "x = 1" in page.read_text()
