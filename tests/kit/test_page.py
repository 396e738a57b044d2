"""Titles, annotations on built-in scenes, and sweep timing."""

import json

import av
import numpy as np
import pytest

from shrinkage.kit.check import layout_problems
from tests.scenes.helpers import get_texts

ANNOTATED_SCENE = """
from shrinkage.scenes import lasso_trace

def sweep(page):
    sweep = lasso_trace.sweep(page)
    page.title({title!r})
    lasso = page.study.lasso
    bmi = lasso.best_fit.coefficients[2]
    page.note("look", lasso.best_lambda, bmi, on=page.axes["trace"], offset=(40, -40))
    return sweep
"""


@pytest.mark.parametrize("title", ["Mine", "A title of my own, which goes on " + "and on " * 14])
def test_second_title_replaces_first_and_note_targets_data_point(draw, tmp_path, title):
    scene = tmp_path / "added.py"
    scene.write_text(ANNOTATED_SCENE.format(title=title.strip()))
    with draw(scene) as (page, sweep):
        sweep.show(sweep.poster)
        assert page.title_text == title.strip()
        assert not any("goes last" in text for text in get_texts(page))
        assert layout_problems(page.root) == []
        (arrow,) = page.axes["trace"].patches
        vertices = arrow.get_transform().transform(arrow.get_path().vertices)
        distance = np.linalg.norm(
            vertices - page.axes["trace"].transData.transform((2.210573, 29.7143)), axis=1
        ).min()
        assert distance < 6 * page.figure.dpi / 72


def test_no_title_enlarges_data_area_and_preserves_alt_text(draw):
    heights = {}
    for title in (True, False, "Figure $1 <b>"):
        with draw("lasso_validation", title=title) as (page, _):
            heights[title] = page.get_data_area(page.axes["error"]).height
            assert any("is lowest at" in text for text in get_texts(page)) == (title is True)
            assert ("Figure $1 <b>" in get_texts(page)) == isinstance(title, str)
            assert "is lowest at" in page.facts["alt"]
    assert heights[False] > heights[True] + 20


@pytest.mark.parametrize(
    ("title", "expected_alt"), [(True, "One axis."), ("Figure 1", "Figure 1. One axis.")]
)
def test_untitled_scene_uses_title_option(draw, tmp_path, title, expected_alt):
    scene = tmp_path / "untitled.py"
    scene.write_text(
        "def still(page):\n    page.add_axes(page.free, 'main')\n    page.mention('One axis.')\n"
    )
    with draw(scene, title=title) as (page, _):
        assert page.facts["alt"] == expected_alt
        assert list(get_texts(page)) == ([] if title is True else [title])
        assert page.get_data_area(page.axes["main"]).top <= page.height - page.title_height


@pytest.mark.parametrize("speed", [0.5, 1.5])
def test_speed_scales_video_and_json_duration(cli, tmp_path, speed):
    durations = []
    for name, options in ("default", []), ("scaled", ["--speed", speed]):
        assert cli("lasso_path", "--size", "320x180", "--points", 8, "--name", name, *options)[0] == 0
        with av.open(tmp_path / "output" / f"{name}.mp4") as video:
            durations.append(video.duration / 1e6)
        assert json.loads((tmp_path / "output" / f"{name}.json").read_bytes())["duration"] == pytest.approx(
            durations[-1], abs=0.01
        )
    assert durations[0] / durations[1] == pytest.approx(speed, rel=0.01)


def test_narrow_video_height_matches_resized_page(cli, tmp_path):
    assert cli("lasso_overview", "--size", "narrow", "--points", 3, "--format", "mp4")[0] == 0
    with av.open(tmp_path / "output" / "lasso_overview.mp4") as video:
        assert video.streams.video[0].height > 2 * video.streams.video[0].width


@pytest.mark.parametrize("name", ["my_still", "my_sweep"])
def test_first_release_examples_render(draw, root, name):
    with draw(root / "tests" / "kit" / "first_release" / f"{name}.py") as (page, sweep):
        if sweep:
            sweep.show(sweep.poster)
            assert {"λ = 2.21", "chosen λ = 2.21", "lowest validation error"} <= set(get_texts(page))
        assert layout_problems(page.root) == []
