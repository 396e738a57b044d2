import pytest

from shrinkage import ShrinkageError, UsageError, render
from shrinkage.catalogue import CHAPTER_GROUPS, EXTRA_MEMBERS, find_scenes, list_built_in_scenes, read_scene
from shrinkage.scenes import lasso_trace

STRINGS = {"en": {"heading": "λ and {name}"}}
SMALL = {"size": "480x270", "points": 5}


def test_function_renders_as_still_without_caching(repository):
    column_index = 2

    def draw_title(page):
        page.title(page.say("heading", name=page.names[column_index]))

    result = render(draw_title, labels={"bmi": "BMI"}, symbol="α", **SMALL)
    assert [file.name for file in result.files] == ["draw_title.png", "draw_title.svg", "draw_title.json"]
    assert result.facts["title"] == "α and BMI"
    column_index = 0
    assert render(draw_title, labels={"bmi": "BMI"}, symbol="α", **SMALL).facts["title"] == "α and age"


def test_function_returning_sweep_renders_as_sweep(repository):
    result = render(lambda page: lasso_trace.sweep(page), format="gif", lang="en,es", jobs=2, **SMALL)
    assert [file.name for file in result.files[::2]] == ["scene.gif", "scene.es.gif"]
    assert (result.facts["kind"], len(result.facts["lambdas"])) == ("sweep", 5)


def test_function_errors_are_reported(repository):
    with pytest.raises(UsageError, match="takes one argument"):
        render(lambda: None)
    with pytest.raises(ShrinkageError, match=r"^ZeroDivisionError.*\n.*test_function_scenes"):
        render(lambda page: 1 / 0)


def test_only_built_in_scenes_declare_groups(write_file):
    groups = {group for scene in list_built_in_scenes() for group in scene.groups}
    assert groups | {*EXTRA_MEMBERS} == {*CHAPTER_GROUPS, *EXTRA_MEMBERS}
    assert {"lasso_trace", "results"} <= {scene.name for scene in find_scenes("tutorial")}
    assert "ridge_path" not in {scene.name for scene in find_scenes("lasso")}
    assert read_scene(write_file("GROUPS = [1, 2]\ndef still(page): pass", "custom.py")).groups == ()
