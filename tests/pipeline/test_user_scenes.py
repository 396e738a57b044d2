"""Rendering of user-defined scene files, and their error messages."""

import json

import pytest

from shrinkage.kit.check import layout_problems

FAST_OPTIONS = ("--size", "320x180", "--points", "4", "--jobs", 1)


@pytest.mark.parametrize(
    ("example", "formats"), [("my_still", "png,svg,pdf"), ("my_sweep", "mp4,gif,webm,png,svg,pdf,html")]
)
def test_examples_support_all_formats_languages_and_sizes(cli, draw, root, tmp_path, example, formats):
    scene = root / "examples" / f"{example}.py"
    assert cli(scene, "--format", formats, "--theme", "dark", *FAST_OPTIONS)[0] == 0
    assert {path.suffix[1:] for path in tmp_path.glob("output/*")} == {*formats.split(","), "json"}
    for lang, size in ("en", "640x360"), ("es", "540x960"), ("zh", "600x600"):
        with draw(scene, lang=lang, size=size) as (page, sweep):
            if sweep:
                sweep.show(sweep.poster)
            assert layout_problems(page.root) == []


def test_plain_matplotlib_uses_theme_fonts_and_literal_text(cli, tmp_path):
    source = (
        'def still(page):\n    page.figure.subplots().set_title("系数 −λ $0 - $10 a$$b", weight="bold")\n'
    )
    (tmp_path / "plain.py").write_text(source)
    assert cli("plain.py", "--format", "png,svg,pdf", "--size", "320x180")[::2] == (0, "")
    (tmp_path / "plain.py").write_text(source.replace("系数", "계"))
    status, _, stderr = cli("plain.py", *FAST_OPTIONS)
    assert status == 2
    assert "HANGUL SYLLABLE GYE" in stderr


def test_scene_data_constant_selects_table(cli, tmp_path):
    (tmp_path / "ch1").mkdir()
    (tmp_path / "ch1/t.csv").write_text("rooms,y\n" + "".join(f"{i * 7 % 11},{i % 5}\n" for i in range(20)))
    (tmp_path / "ch1/s.py").write_text(
        'DATA = "t.csv"\ndef still(page):\n    page.title(page.table.features[0])\n'
    )
    assert cli("ch1/s.py", *FAST_OPTIONS)[0] == 0
    assert json.loads((tmp_path / "output/s.json").read_text())["alt"] == "rooms"


@pytest.mark.parametrize(
    ("source", "status", "expected"),
    [
        ("def still(page):\n    page.figure.add_axes(1 / 0)\n", 1, ["ZeroDivisionError", "line 2", "1 / 0"]),
        ("def still(page):\n    page.say('titel')\n", 2, ["titel", "STRINGS", "line 2"]),
        ("import nowhere\ndef still(page): ...\n", 1, ["nowhere", "line 1"]),
        ("def still(page)\n", 2, ["line 1", "expected ':'"]),
        ("def draw(page): ...\n", 2, ["still(page), sweep(page) and film(stage)"]),
        ("def sweep(page): ...\n", 2, ["along(page, model, show)"]),
        ("import sys\ndef still(page):\n    sys.exit()\n", 1, ["SystemExit", "line 3"]),
        (
            "from shrinkage.kit import along\ndef sweep(page):\n"
            "    return along(page, page.study.lasso, lambda i: [0][i])\n",
            1,
            ["IndexError", "line 3"],
        ),
    ],
)
def test_scene_error_shows_only_user_frames(cli, tmp_path, source, status, expected):
    (tmp_path / "scene.py").write_text(source)
    actual_status, stdout, stderr = cli("scene.py", *FAST_OPTIONS)
    assert (actual_status, stdout) == (status, "")
    assert all(fragment in stderr for fragment in expected), stderr
    assert "pipeline" not in stderr


def test_missing_module_error_names_search_directory(cli, tmp_path):
    (tmp_path / "scene.py").write_text("import book_helpers\ndef still(page): ...\n")
    status, _, stderr = cli("scene.py")
    assert status == 1
    assert (
        "No module named 'book_helpers'. Install it, or put it in the same directory as scene.py." in stderr
    )
