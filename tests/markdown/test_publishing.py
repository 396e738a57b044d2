"""A built site contains a private file only if a page links to it."""

import logging
import re
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt
from mkdocs.exceptions import Abort

from shrinkage.markdown.builders import Builder
from shrinkage.markdown.refresh import refresh_pages
from tests.markdown.book import (
    BUILD_FUNCTIONS,
    MKDOCS_CONFIG,
    SMALL_SIZE_OPTIONS,
    SPHINX_CONFIG,
    build_mkdocs,
    build_sphinx,
    format_figure_block,
    replace_in_file,
)

PATIENTS = "name,a,b,price\n" + "".join(
    f"Patient{index},{index % 7},{'' if index == 3 else index * index % 11},{index % 5 + index % 7}\n"
    for index in range(40)
)


@pytest.fixture
def page(write_file, tiny_scene, tmp_path):
    table = write_file("docs/patients.csv", PATIENTS)
    write_file("docs/scene.py", "import helper\n" + tiny_scene.read_text())
    write_file("docs/helper.py", "PRIVATE = 1")
    write_file("docs/steps.py", "PRIVATE = 1\n# region: shown\nx = 1\n# endregion\n")
    write_file("docs/shrinkage.toml", "# PRIVATE\nseed = 1\n")
    options = f"{SMALL_SIZE_OPTIONS}<!-- options: --data {table} --target price --drop name -->\n\n"
    code = "<!-- code: steps.py shown -->\n<!-- /code -->\n"
    value = "On 0<!--= rows.train --> rows<!-- claim: 1 == 1 -->\nin one paragraph.\n\n"
    return write_file(
        "docs/index.md", f"# Book\n\n{options}{value}{format_figure_block('scene.py --name shown')}{code}"
    )


def read_site_files(site):
    return {file.name: file.read_bytes() for file in site.rglob("*") if file.is_file()}


@pytest.mark.parametrize("builder", BUILD_FUNCTIONS)
def test_site_excludes_tables_code_results_and_markers(page, tmp_path, builder):
    files = read_site_files(BUILD_FUNCTIONS[builder](tmp_path))
    assert {name for name in files if name.startswith(("shown", "results"))} == {"shown.png", "shown.js"}
    assert b"On 23 rows\nin one paragraph." in files["index.html"]
    for secret in "Patient1", "PRIVATE", "patients.csv", str(tmp_path), "rows.train", "claim:", "by sync":
        assert [name for name, data in files.items() if secret.encode() in data] == []

    page.write_text("# Book\n")
    files = read_site_files(BUILD_FUNCTIONS[builder](tmp_path))
    assert not [name for name in files if name.startswith(("shown", "results", "patients"))]


def test_build_succeeds_after_deleting_outdated_format(page, write_file, tmp_path):
    BUILD_FUNCTIONS["sphinx"](tmp_path, "latex")
    assert (tmp_path / "docs/figures/shown.pdf").exists()
    write_file("docs/shrinkage.toml", "seed = 2\n")
    assert not list(build_mkdocs(tmp_path).rglob("*.pdf"))


def test_linked_private_file_is_published(page, write_file, tmp_path):
    write_file("docs/unrelated.csv", "unrelated file")
    write_file(
        "docs/part/more.md", '[Data](../patients.csv#top) <a href="../../steps.py?raw">Code</a> `scene.py`'
    )
    site = build_mkdocs(tmp_path, site_url="https://example.org/my book/")
    assert (site / "patients.csv").read_text() == PATIENTS
    assert [(site / name).exists() for name in ("steps.py", "unrelated.csv", "scene.py")] == [
        True,
        True,
        False,
    ]


def test_site_excludes_tables_of_drafts_and_settings_file(write_file, tmp_path):
    write_file("mkdocs.yml", MKDOCS_CONFIG + "draft_docs: draft.md\n")
    write_file("docs/index.md", "# Book")
    write_file("docs/draft.md", "<!-- options: --data link.csv --taget price -->")
    write_file("docs/shrinkage.toml", '[scenes.lasso_path]\ndata = "second.csv"\ntarget = "price"')
    write_file("docs/second.csv", PATIENTS)
    (tmp_path / "docs/link.csv").symlink_to(write_file("docs/first.csv", PATIENTS))
    assert not list(build_mkdocs(tmp_path).rglob("*.csv"))
    write_file("docs/shrinkage.toml", 'data = "second.csv"\ntaget = "price"')
    with pytest.raises(Abort):
        build_mkdocs(tmp_path)


def test_mkdocs_rejects_marker_inserted_by_hook(write_file, tmp_path, caplog):
    write_file("mkdocs.yml", MKDOCS_CONFIG + "hooks: [snippet.py]\n")
    write_file(
        "snippet.py", "def on_page_markdown(text, **_):\n    return text + 'Six<!-- claim: 1 == 2 -->'"
    )
    write_file("docs/index.md", "# Book\n\n")
    with pytest.raises(Abort, match="BuildError"):
        build_mkdocs(tmp_path)
    assert re.search(r"index.md: Unprocessed marker.*1 == 2", caplog.text)
    assert not list(tmp_path.glob("out/**/*.html"))


def test_table_notices_are_repeated_on_every_run(page, cli, tmp_path, caplog, capsys, rendered_stems):
    notice = re.compile(r"1 row.* 'b'", re.DOTALL)
    assert notice.search(cli("sync", "--check", page)[2])
    assert notice.search(cli("sync", page, "--jobs", 1)[2])
    rendered_stems.clear()
    for options in [], ["--check"], ["--quiet"]:
        status, _, stderr = cli("sync", page, *options)
        assert (status, len(notice.findall(stderr))) == (0, 1)
    for _ in range(2):
        caplog.clear()
        with caplog.at_level(logging.INFO):
            BUILD_FUNCTIONS["mkdocs"](tmp_path)
        BUILD_FUNCTIONS["sphinx"](tmp_path)
        assert notice.search(caplog.text)
        assert notice.search(capsys.readouterr().out)
    assert rendered_stems == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One <!-- claim: 1 < 2 --> \ntwo", "One\ntwo"),
        ("> One\n> <!-- claim:\n> 1 < 2 -->\n> two", "> One\n> two"),
        ("One\n\n<!-- claim: 1 < 2 --> two", "One\n\ntwo"),
        ("| a |\n|---|\n| **0**<!--= 1 + 1 --> |", "| a |\n|---|\n| **2** |"),
        ("- <!-- code: a.py -->\n  <!-- /code -->\n- two", "- ```python\n  x = 1\n  ```\n\n- two"),
        ("One\n<!-- code: a.py --><!-- /code -->\ntwo", "One\n\n```python\nx = 1\n```\n\ntwo"),
    ],
)
def test_marker_removal_preserves_markdown_structure(write_file, text, expected):
    write_file("a.py", "x = 1")
    page, render = write_file("page.md", text), MarkdownIt().enable("table").render
    result = refresh_pages({page: text}, Builder(edits_pages=False))
    assert (result.problems, render(result.texts[page])) == ([], render(expected))


def test_site_excludes_font_of_unused_theme(write_file, root, tmp_path):
    write_file("mkdocs.yml", MKDOCS_CONFIG)
    write_file("docs/index.md", "# Book")
    write_file("docs/shrinkage.toml", '[themes.paper]\nfont = "licensed.ttf"')
    (tmp_path / "docs/licensed.ttf").write_bytes((root / "examples/book/fonts/DejaVuSerif.ttf").read_bytes())
    assert not list(build_mkdocs(tmp_path).rglob("licensed.ttf"))


BACKUP_NAMES = [
    "patients.csv~",
    "patients.csv.bak",
    "#patients.csv#",
    "old/Copy of Patients (2).xlsx",
    "scene.py~",
]


def test_mkdocs_excludes_backups_of_inputs(page, write_file, tmp_path):
    public_names = {"patients.png", "outpatients.csv", "scene.csv"}
    for name in *BACKUP_NAMES, *public_names:
        write_file(f"docs/{name}", PATIENTS)
    files = read_site_files(build_mkdocs(tmp_path))
    assert {name for name, content in files.items() if content == PATIENTS.encode()} == public_names


@pytest.mark.parametrize("output_directory", ["figures", "../outside"])
def test_mkdocs_excludes_data_files_while_scene_has_no_reads(
    write_file, tiny_scene, tmp_path, caplog, output_directory
):
    table = write_file("docs/data/salaries.csv", PATIENTS)
    replace_in_file(tiny_scene, "READS = []", f"open({str(table)!r}).close()")
    data_names, public_names = {"salaries.csv", "staff.db", "pay.json"}, {"linked.csv", "logo.svg", "CNAME"}
    for name in data_names | public_names:
        write_file(f"docs/data/{name}", PATIENTS)
    write_file(
        "docs/index.md",
        f"# Book\n\n[Data](data/linked.csv)\n\n{SMALL_SIZE_OPTIONS}"
        f"{format_figure_block(f'../tiny.py --out {output_directory}')}",
    )
    for _ in "first build", "rebuild":
        with caplog.at_level(logging.INFO):
            assert set(read_site_files(build_mkdocs(tmp_path) / "data")) == public_names
    assert "Not publishing 'data/staff.db': it may be read by 'tiny', whose code has no READS" in caplog.text
    replace_in_file(tiny_scene, "open(", "READS = ['docs/data/salaries.csv']\nopen(")
    assert set(read_site_files(build_mkdocs(tmp_path) / "data")) == public_names | {"staff.db", "pay.json"}


def test_sphinx_excludes_unlinked_table_from_static_path(write_file, tmp_path):
    write_file("docs/conf.py", SPHINX_CONFIG + 'html_static_path = ["_static"]')
    for name in "patients.csv", "patients.csv.bak", "unrelated.csv":
        write_file(f"docs/_static/{name}", PATIENTS)
    options = "<!-- options: --data _static/patients.csv --target price --drop name -->"
    page = write_file("docs/index.md", f"# Book\n\n{options}\n\nOn 0<!--= rows.train --> rows.\n")
    assert {file.name for file in build_sphinx(tmp_path).rglob("*.csv*")} == {"unrelated.csv"}
    replace_in_file(page, "rows.\n", 'rows. <a href="_static/patients.csv">Data</a>\n')
    assert {file.name for file in build_sphinx(tmp_path).rglob("*.csv*")} == {"unrelated.csv", "patients.csv"}


ZENSICAL_CONFIG = '[project]\nsite_name = "Book"\n'


def list_rejected_files(cli, *arguments):
    status, _, stderr = cli("sync", *arguments, "--jobs", 1)
    names = re.findall(r"^docs.(.*?):1: This file .* no page links to it", stderr, re.MULTILINE)
    assert status == (2 if names else 0), stderr
    return names


@pytest.mark.parametrize(
    ("config_name", "config", "expected"),
    [
        ("zensical.toml", ZENSICAL_CONFIG, ["patients.csv", "patients.csv~"]),
        ("zensical.toml", ZENSICAL_CONFIG + 'exclude_docs = "*~"', ["patients.csv"]),
        ("mkdocs.yml", "site_name: !ENV [NAME, Book]\nplugins: [search]", ["patients.csv", "patients.csv~"]),
        ("mkdocs.yml", "site_name: Book\nplugins:\n  - shrinkage: {}", []),
        ("mkdocs.yml", "site_name: Book\ndocs_dir: other", []),
    ],
)
def test_sync_rejects_unlinked_table_that_builder_would_publish(
    page, cli, write_file, config_name, config, expected
):
    write_file(config_name, config)
    write_file("docs/patients.csv~", PATIENTS)
    write_file("docs/unrelated.csv", PATIENTS)
    write_file("docs/fit.R", "x <- 1\n")
    other_page = write_file("docs/other.md", "# Other\n\n<!-- code: fit.R -->\n<!-- /code -->\n")
    for arguments in ["docs"], ["docs", "--check"], [other_page]:
        assert list_rejected_files(cli, *arguments) == expected


@pytest.mark.parametrize("fix", ["link", "exclude"])
def test_zensical_publishes_table_only_if_linked(page, cli, write_file, tmp_path, fix):
    write_file("zensical.toml", ZENSICAL_CONFIG)
    write_file("docs/part/more.md", "# More\n\n`[Data](../patients.csv)` <!-- [Data](../patients.csv) -->\n")
    assert list_rejected_files(cli, "docs") == ["patients.csv"]
    if fix == "link":
        write_file("docs/part/more.md", "# More\n\n!!! note\n\n    [Data](../patients.csv)\n")
    else:
        write_file("zensical.toml", ZENSICAL_CONFIG + 'exclude_docs = "/patients.csv"')
    assert list_rejected_files(cli, "docs") == []
    subprocess.run([sys.executable, "-m", "zensical", "build"], cwd=tmp_path, check=True)
    files = read_site_files(tmp_path / "site")
    assert b"On 23" in (tmp_path / "site/index.html").read_bytes()
    assert [name for name, content in files.items() if b"Patient1" in content] == ["patients.csv"] * (
        fix == "link"
    )


def test_sync_rejects_invalid_site_config(page, cli, write_file):
    write_file("zensical.toml", "[project")
    status, _, stderr = cli("sync", "docs", "--jobs", 1)
    assert (status, "Cannot parse zensical.toml" in stderr) == (2, True)
