"""The command-line interface."""

import importlib.metadata
import json
import os
import pty
import subprocess
import sys

import pytest

from shrinkage.catalogue import find_scenes, list_scene_names, list_views

FAST_OPTIONS = ("--size", "320x180", "--points", 5)


def test_list_prints_every_scene_and_kind(cli):
    status, listing, _ = cli("list")
    rows = [line.split(maxsplit=2) for line in listing.splitlines()[:-3]]
    assert status == 0
    view_names = [scene.name for scene in list_views()]
    assert sorted(name for name, _, _ in rows) == sorted([*list_scene_names(), *view_names, "results"])
    kind_by_name = {name: kind for name, kind, _ in rows}
    kinds = [kind_by_name[scene.name] for group in ("chapters", "films") for scene in find_scenes(group)]
    assert (kinds.count("sweep"), kinds.count("still"), kinds.count("film")) == (15, 20, 5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Name a scene"),
        (("laso_path",), "Did you mean 'lasso_path'?"),
        (("lasso_path.py",), "Did you mean 'lasso_path'?"),
        (("lasso_path", "--formt", "png"), "Did you mean '--format'?"),
        (("lasso_path", "--format", "mp5"), "Did you mean 'mp4'?"),
        (("lasso_path", "--lang", "fr"), "en, es, zh"),
        (("lasso_path", "--data", "diabtes"), "Did you mean 'diabetes'?"),
        (("lasso_path", "--size", "853x481"), "--size 854x482"),
        (("lasso_path", "--size", "large"), "1280x720"),
        (("lasso_path", "--size", "90000x90000"), "7680x4320"),
        (("lasso_path", "--size", "4000x200"), "narrow"),
        (("lasso_path", "--points", "1000000"), "2,000"),
        (("lasso_path", "--points", "1"), "from 2"),
        (("lasso_path", "--split", "80/20"), "three shares"),
        (("lasso_path", "--split", "0/50/50"), "first must be above 0"),
        (("lasso_path", "--lambda-range", "5", "1"), "the smaller first"),
        (("lasso_path", "--lambda-range", "1e-300", "1e300"), "from 1e-150 to 1e+150"),
        (("lasso_path", "--choose", "1e308"), "from 1e-150 to 1e+150"),
        (("lasso_path", "--l1-ratio", "0"), "ridge"),
        (("lasso_path", "--name", "../up"), "--out"),
        (("lasso_path", "--jobs", "0"), "1 or more"),
        (("lasso_path", "ridge_path", "--name", "one"), "its own --name"),
        (("collinearity", "--format", "mp4"), "png, svg, pdf"),
        (("sparse_recovery", "--data", "wide"), "tied to its own data"),
    ],
)
def test_usage_error_prints_one_line_and_writes_nothing(cli, tmp_path, arguments, message):
    status, stdout, stderr = cli(*arguments)
    assert (status, stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert message in stderr
    assert stderr.count("\n") == 1


def test_output_stem_includes_nondefault_options(cli):
    _, stdout, _ = cli(
        "lasso_path",
        "--lang",
        "en,ES",
        "--theme",
        "dark",
        "--data",
        "toy",
        "--format",
        "png",
        *FAST_OPTIONS,
        "--jobs",
        1,
    )
    assert [name for name in stdout.split() if name.endswith("png")] == [
        "output/lasso_path.toy.dark.png",
        "output/lasso_path.toy.es.dark.png",
    ]
    _, stdout, _ = cli(
        "lasso_path",
        "--data",
        "diabetes",
        "--format",
        "png",
        "--name",
        "fig 1",
        "--lang",
        "es",
        *FAST_OPTIONS,
    )
    assert stdout.splitlines() == ["output/fig 1.png", "output/fig 1.json"]


def test_group_skips_unsuitable_scenes_with_notice(cli, tmp_path):
    (tmp_path / "one.csv").write_text(
        "x,y\n" + "".join(f"{i * 7 % 11},{i * 7 % 11 + i % 3}\n" for i in range(30))
    )
    status, stdout, stderr = cli(
        "elastic_net", "--data", "one.csv", "--format", "png", *FAST_OPTIONS, "--jobs", 1
    )
    assert status == 0
    assert "Skipped twins" in stderr
    assert "Skipped collinearity" in stderr
    assert "output/elastic_net_path.one.png" in stdout
    assert json.loads((tmp_path / "output/results.one.json").read_text())["features"] == ["x"]
    assert cli("collinearity", "--data", "one.csv")[0] == 2


def test_textbook_solver_output_matches_exact_solver(cli, tmp_path):
    for solver in ("exact", "textbook"):
        assert (
            cli("lasso_path", "--solver", solver, "--name", solver, "--format", "gif", "--size", "640x360")[0]
            == 0
        )
    assert (tmp_path / "output/exact.gif").read_bytes() == (tmp_path / "output/textbook.gif").read_bytes()


def test_missing_dependency_error_gives_install_command(root, tmp_path):
    command = [sys.executable, "-S", root / "render.py", "lasso_path"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1
    assert "pip install -e ." in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(("flags", "expected_visible"), [((), True), (("--quiet",), False)])
def test_terminal_shows_progress_bar_unless_quiet(root, tmp_path, flags, expected_visible):
    import termios

    controller_fd, terminal_fd = pty.openpty()
    termios.tcsetwinsize(terminal_fd, (24, 80))
    command = [sys.executable, root / "render.py", "lasso_path", *map(str, FAST_OPTIONS), *flags]
    subprocess.run(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=terminal_fd, check=True)
    os.write(terminal_fd, b"end")
    assert (b"%" in os.read(controller_fd, 1 << 16)) == expected_visible


def test_version_matches_package_metadata(cli, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli("--version")
    assert capsys.readouterr().out.strip() == importlib.metadata.version("shrinkage")
