"""Rendering films from the command line and from Python, without side effects."""

import json
import logging
import random
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from shrinkage import render
from shrinkage.errors import ShrinkageError
from shrinkage.films import loading

CONFIG = "[CLI]\nlog_to_file = True\nupto_animation_number = 1\nbackground_opacity = 0.5\nverbosity = DEBUG\n"
PLAIN_MANIM = '''"""Manim's own mobjects."""
import manim

def film(stage):
    dot = manim.Dot(color="#0072B2")
    stage.add(manim.TracedPath(dot.get_center, stroke_color="#D55E00"))
    stage.add(manim.MathTypst("x^2", color="#000000"))
    stage.play(manim.Rotate(dot.shift(2 * manim.UP), about_point=manim.ORIGIN), run_time=0.3)
'''


def test_output_is_independent_of_manim_config_files(root, process, tmp_path):
    home, book, example = tmp_path / "home", tmp_path / "book", root / "examples" / "my_film.py"
    (home / ".config" / "manim").mkdir(parents=True)
    (home / ".config" / "manim" / "manim.cfg").write_text(CONFIG)
    book.mkdir()
    (book / "manim.cfg").write_text("[CLI]\nframe_rate = fast\n")
    options = "--size", "320x180", "--format", "mp4,gif,webm", "--lang", "zh", "--quiet"
    completed = process(example, *options, "--out", "out", cwd=book, env={"HOME": str(home)})
    assert (completed.returncode, completed.stderr) == (0, "")
    assert sorted(path.name for path in book.iterdir()) == ["manim.cfg", "out"]

    result = render(
        example, size="320x180", format="mp4,gif,webm", lang="zh", out=tmp_path / "result", quiet=True
    )
    assert len(completed.stdout.splitlines()) == len(result.files) == 6
    for file in result.files:
        assert file.suffix == ".json" or file.read_bytes() == (book / "out" / file.name).read_bytes()
    assert result.facts["captions"][-1]["text"] == "选定的 λ 为 0.229。"


def test_plain_manim_film_restores_global_state(cli, tmp_path):
    loading.require_manim()
    import manim

    def capture_state():
        settings = {
            name: manim.config[name] for name in ("frame_width", "media_dir", "dry_run", "frame_rate")
        }
        loggers = [(log.level, log.handlers[:]) for log in map(logging.getLogger, (None, "manim", "libav"))]
        return settings, loggers, random.getstate(), np.random.get_state()[1].tolist()

    (tmp_path / "plain.py").write_text(PLAIN_MANIM)
    with manim.tempconfig({"frame_rate": 12}):
        before = capture_state()
        for formats in "mp4", "png":
            assert cli("plain.py", "--size", "320x180", "--format", formats, "--out", formats, "--quiet")[
                ::2
            ] == (0, "")
        assert capture_state() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mp4", "plain.py", "png"]
    assert (tmp_path / "mp4/plain.png").read_bytes() == (tmp_path / "png/plain.png").read_bytes()
    assert np.asarray(Image.open(tmp_path / "png/plain.png")).min() < 50
    assert json.loads((tmp_path / "png/plain.json").read_bytes())["title"] == "Manim's own mobjects."


def test_film_error_reports_source_line(cli, tmp_path):
    (tmp_path / "bad.py").write_text('def film(stage):\n    stage.wait()\n    stage.text("a", "laso")\n')
    status, _, stderr = cli("bad.py", "--size", "320x180")
    assert status == 2
    assert "line 3" in stderr
    assert not list(tmp_path.rglob("*.mp4"))


@pytest.mark.parametrize("option", [("--speed", "2"), ("--axis", "norm")])
def test_film_rejects_unused_option(cli, tmp_path, option):
    status, _, stderr = cli("lasso_film", "--size", "320x180", "--format", "png", *option)
    assert status == 2
    assert option[0] in stderr
    assert not list(tmp_path.rglob("*.png"))


def test_manim_import_is_lazy_and_preserves_logging(root):
    script = (
        "import logging, sys, shrinkage.films as films\n"
        "assert 'manim' not in sys.modules\n"
        "films.Stage\n"
        "for log in map(logging.getLogger, ('manim', 'PIL', 'matplotlib')):\n"
        "    assert not log.hasHandlers() and not log.level\n"
        "assert not logging.root.handlers and logging.root.level == logging.WARNING\n"
    )
    completed = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True)
    assert (completed.returncode, completed.stdout, completed.stderr) == (0, "", "")


def test_missing_manim_reports_install_commands_and_affects_only_films(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "manim", None)
    status, _, stderr = cli("lasso_film")
    assert status == 1
    assert "manim[typst]" in stderr
    assert "Traceback" not in stderr
    assert cli("lasso_path", "--format", "png", "--size", "320x180")[0] == 0


@pytest.mark.parametrize(
    ("platform", "program", "expected"),
    [
        ("linux", "apt-get", "libpango1.0-dev\n"),
        ("linux", "dnf", "pango-devel\n"),
        ("darwin", "brew", "brew install cairo"),
        ("win32", "", f'install "{loading.REQUIREMENT}"'),
    ],
)
def test_install_commands_match_platform(monkeypatch, root, platform, program, expected):
    monkeypatch.setitem(sys.modules, "manim", None)
    monkeypatch.setattr(loading.shutil, "which", lambda name: name == program)
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(ShrinkageError) as raised:
        loading.require_manim()
    assert expected in str(raised.value)
    assert loading.REQUIREMENT in (root / "pyproject.toml").read_text()


def test_documented_film_example_renders(root, tmp_path, collect_beats):
    manual = (root / "docs" / "films.md").read_text(encoding="utf-8")
    (tmp_path / "manual.py").write_text(manual.split("```python\n")[1].split("```")[0], encoding="utf-8")
    (beat,) = collect_beats(tmp_path / "manual.py")
    assert {"Ridge", "Raise λ.", "bmi"} <= set(beat.texts)
