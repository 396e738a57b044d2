"""MODEL_VIEW targets, which exist for every registered model and view."""

import json
from pathlib import Path

import pytest

from shrinkage.catalogue import EXTRA_MEMBERS, SCENES_DIRECTORY, find_scenes
from shrinkage.pipeline.jobs import plan_targets
from shrinkage.registry import get_model_names

VIEWS = ("path", "trace", "validation", "cross_validation", "predictions")
SMALL = ("--size", "320x180", "--points", 6, "--jobs", 1)


def test_every_model_and_view_is_target_and_scene_file_has_precedence():
    for name in (f"{model}_{view}" for model in get_model_names() for view in VIEWS):
        (scene,) = find_scenes(name)
        assert (scene.name, bool(scene.summary), "{" in scene.summary) == (name, True, False)
        assert (scene.path.parent == SCENES_DIRECTORY) == (SCENES_DIRECTORY / f"{name}.py").exists()


def list_members(group):
    return {scene.name for scene in find_scenes(group)} - {"results"}


def test_all_is_union_of_groups_and_chapters_excludes_later_scenes():
    assert len(list_members("chapters")) == 35
    assert list_members("all") == set().union(*map(list_members, ("chapters", "films", *EXTRA_MEMBERS)))
    assert list_members("selection").isdisjoint(list_members("chapters"))
    assert "pls_predictions" not in list_members("all")
    for group, names in EXTRA_MEMBERS.items():
        assert set(names.split()) <= list_members(group)


@pytest.mark.parametrize(("data", "expected"), [(None, "breast_cancer"), ("diabetes", "diabetes")])
def test_classification_group_defaults_to_breast_cancer(data, expected):
    jobs = plan_targets(["classification"], {"data": data}, print)
    assert {job.settings.data.source for job in jobs if job.scene.accepts_any_table} == {expected}


def test_generated_target_is_listed_and_suggested(cli):
    assert {"MODEL_cross_validation", "ridge,"} <= set(cli("list")[1].split())
    assert "Did you mean 'ridge_cross_validation'?" in cli("ridge_cross_validaton")[2]
    Path("shrinkage.toml").write_text("[scenes.ridge_cross_validaton]")
    assert "Did you mean 'ridge_cross_validation'?" in cli("lasso_path")[2]


def test_generated_target_is_rendered_and_cached_without_numpy(cli, process):
    Path("shrinkage.toml").write_text('[scenes.ridge_cross_validation]\ntitle = "Custom title"')
    assert cli("ridge_cross_validation", *SMALL)[0] == 0
    assert json.loads(Path("output/ridge_cross_validation.json").read_bytes())["title"] == "Custom title"
    result = process("ridge_cross_validation", *SMALL, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "up to date" in result.stderr
    assert "numpy" not in result.stderr.split()


def test_generated_target_works_in_worker_processes(process, tmp_path):
    targets = "ridge_cross_validation", "elastic_net_predictions", "lasso_path", "ridge_path"
    result = process(*targets, *SMALL, "--jobs", 2, "--format", "json", cwd=tmp_path)
    assert (result.returncode, len(result.stdout.split())) == (0, 4), result.stderr


def test_generated_target_works_in_marker_and_visual_test(cli):
    Path("page.md").write_text("<!-- figure: ridge_cross_validation --size 320x180 -->\n<!-- /figure -->\n")
    assert cli("sync", "page.md", "--jobs", 1)[0] == cli("sync", "page.md", "--check")[0] == 0
    assert "figures/ridge_cross_validation." in Path("page.md").read_text(encoding="utf-8")
    assert cli("approve", "ridge_cross_validation", *SMALL)[0] == 0
    assert cli("compare", "ridge_cross_validation", *SMALL)[0] == 0
    assert cli("compare", "ridge_cross_validation", *SMALL, "--seed", 1)[0] == 1
