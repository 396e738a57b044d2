"""Targets A+B: one still with a lettered panel for each scene."""

import json
from pathlib import Path

import pytest
from matplotlib.text import Text
from pptx import Presentation

from shrinkage.catalogue import find_scenes

TARGET = "lasso_trace+ridge_trace"
SMALL = ("--size", "640x360", "--points", 8, "--jobs", 1)
SCENE = """
from pathlib import Path
READS = ["title.txt"]
STRINGS = {"en": {"word": "%s"}}

def still(page):
    page.title(page.say("word") + Path(__file__).with_name("title.txt").read_text())
"""


def read_record(stem, directory="output"):
    return json.loads(Path(directory, f"{stem}.json").read_bytes())


def list_texts(page):
    return [" ".join(text.get_text().split()) for text in page.root.findobj(Text) if text.get_visible()]


def get_extents(page, *names):
    page.root.canvas.draw()
    return [page.axes[name].get_window_extent() for name in names]


@pytest.mark.parametrize("size", ["170x70mm", "180x45mm", "1280x720"])
def test_data_areas_of_row_are_aligned(draw, size):
    with draw("lasso_trace+cross_validation", size=size, title=False, hide="legend") as (page, _):
        left, right = get_extents(page, "a.trace", "b.error")
        assert left.intervaly == pytest.approx(right.intervaly, abs=0.5)
        assert left.x1 < right.x0


@pytest.mark.parametrize(
    "options", [{"size": "170x150mm", "columns": 1}, {"size": "narrow"}, {"size": "85x150mm"}]
)
def test_data_areas_of_column_are_aligned(draw, options):
    with draw("cross_validation+lasso_trace", **options) as (page, _):
        upper, lower = get_extents(page, "a.error", "b.trace")
        assert upper.intervalx == pytest.approx(lower.intervalx, abs=0.5)
        assert lower.y1 < upper.y0


def test_alignment_keeps_equal_panels_of_part_equal(draw):
    with draw("lasso_path+geometry", size="85x130mm") as (page, _):
        lasso, ridge = get_extents(page, "b.lasso", "b.ridge")
        assert lasso.size == pytest.approx(ridge.size, abs=1)


def test_parts_have_letters_and_titles_of_their_scenes(draw):
    titles = []
    for name in TARGET.split("+"):
        with draw(name) as (page, _):
            titles.append(page.title_text)
    with draw(TARGET) as (page, sweep):
        assert sweep is None
        assert {"(a)", "(b)", *titles} <= set(list_texts(page))
        assert [part["title"] for part in page.facts["parts"]] == titles
    for title in (False, "Two paths"):
        with draw(TARGET, title=title) as (page, _):
            texts = list_texts(page)
            assert (texts.count("(a)"), texts.count("(b)"), texts.count("Two paths")) == (1, 1, bool(title))
            assert set(titles).isdisjoint(texts)


def test_options_apply_to_every_part(draw):
    with draw(TARGET, ylim=(-20, 40), poster=1) as (page, _):
        assert [page.axes[name].get_ylim() for name in ("a.trace", "b.trace")] == [(-20, 40)] * 2
        posters = [float(part["poster_caption"].split()[2].rstrip(":")) for part in page.facts["parts"]]
        assert posters == pytest.approx([1, 1], rel=0.12)


def test_parts_use_table_of_part_with_default_data():
    assert find_scenes("lasso_trace+sparse_recovery")[0].data == "toy"
    assert not find_scenes("lasso_trace+sparse_recovery")[0].accepts_any_table
    assert find_scenes("soft_threshold+lasso_trace")[0].accepts_any_table


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("lasso_trace+lasso_film", "lasso_film is a film"),
        ("lasso_trace+ridge", "ridge is a group"),
        ("lasso_trace+results", "results is not a picture"),
        ("lasso_trace+", "2 to 12 different scenes"),
        ("lasso_trace+lasso_trace", "2 to 12 different scenes"),
        ("lasso_trace+ridge_trac", "Did you mean 'ridge_trace'?"),
        ("lasso_trace+missing.py", "There is no file 'missing.py'"),
        (f"{TARGET} --columns 3", "at most 2"),
        (f"{TARGET} --columns 2 --size narrow", "other than narrow"),
        (f"{TARGET} --columns 0", "--columns must be from 1"),
        (f"{TARGET} --format mp4", "is a still"),
        (f"{TARGET} --size 200x45mm", "4 times for a target A+B"),
        (f"{TARGET} --size 70x45mm", "too small"),
        ("lasso_trace --size 180x45mm", "2.4 times"),
        ("lasso_trace --columns 2 --format png", "only to a target A+B"),
    ],
)
def test_invalid_input_is_rejected(cli, command, message):
    status, stdout, stderr = cli(*command.split(), "--jobs", 1)
    assert (status, stdout) == (2, "")
    assert message in stderr


def test_cache_tracks_file_and_reads_of_every_part(cli):
    for name in ("first", "c++"):
        Path(name).mkdir()
        Path(name, f"{name[0]}.py").write_text(SCENE % name)
        Path(name, "title.txt").write_text(" 1")

    def render_titles():
        status, stdout, stderr = cli("first/f.py+c++/c.py", *SMALL, "--format", "png")
        assert status == 0, stderr
        return stdout and [part["title"] for part in read_record("f+c")["parts"]]

    assert render_titles() == ["first 1", "c++ 1"]
    assert render_titles() == ""
    Path("c++/title.txt").write_text(" 2")
    assert render_titles() == ["first 1", "c++ 2"]
    Path("c++/c.py").write_text(SCENE % "edited")
    assert render_titles() == ["first 1", "edited 2"]


def test_current_composite_is_checked_without_numpy(cli, process):
    assert cli(TARGET, *SMALL, "--format", "pdf,svg")[0] == 0
    assert ">(b)<" in Path(f"output/{TARGET}.svg").read_text(encoding="utf-8")
    result = process(TARGET, *SMALL, "--format", "pdf,svg", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "up to date" in result.stderr
    assert "numpy" not in result.stderr.split()


def test_composite_works_in_marker(cli):
    Path("page.md").write_text(
        f"<!-- figure: {TARGET} --size 640x360 --name pair -->\n<!-- /figure -->\n\n"
        "λ is 1.0<!--= figures.pair.parts[1].best_lambda -->.\n",
        encoding="utf-8",
    )
    assert cli("sync", "page.md", "--jobs", 1)[0] == cli("sync", "page.md", "--check")[0] == 0
    text = Path("page.md").read_text(encoding="utf-8")
    assert "figures/pair.png" in text
    assert "λ is 31.6<" in text


def test_composite_works_in_slides_and_visual_tests(cli):
    assert cli("slides", TARGET, *SMALL)[0] == 0
    assert len(Presentation("output/slides.pptx").slides) == 1
    assert cli("approve", TARGET, *SMALL)[0] == cli("compare", TARGET, *SMALL)[0] == 0
    assert cli("compare", TARGET, *SMALL, "--choose", "ridge=5")[0] == 1
