"""For every scene and option, the option is reported as ignored or it changes the output."""

import json

import pytest

from shrinkage.catalogue import find_scenes
from shrinkage.errors import ShrinkageError, UsageError
from shrinkage.pipeline.drawing import collect_facts, draw_scene
from shrinkage.pipeline.jobs import plan_targets
from shrinkage.pipeline.loading import open_job
from shrinkage.pipeline.option_usage import track_options
from shrinkage.pipeline.studies import StudyCache
from shrinkage.registry import DEFAULT_MODELS
from shrinkage.settings.options import OPTIONS

DEFAULTS = {"size": "320x180", "points": 8, "format": "png"}
SCENES = [scene for scene in find_scenes("all") if scene.kind in ("still", "sweep")]
# Non-default values that change any output that depends on the option.
SAMPLE_VALUES = {
    "size": "320x200",
    "text_size": 8,
    "transparent": True,
    "title": "Custom title",
    "axis": "df",
    "speed": 2,
    "split": "50/30/20",
    "shuffle": False,
    "seed": 3,
    "points": 11,
    "lambda_range": (0.05, 20),
    "l1_ratio": 0.3,
    "folds": 3,
    "choose": 0.77,
    "metric": "mae",
    "methods": "lasso,pcr",
    "poster": "first",
    "sort": "exit",
    "columns": 1,
}
# Further values, for a scene whose default is the sample value or that rejects it.
OTHER_VALUES = {"poster": ["last"], "sort": ["size", "table"], "choose": [2]}


@pytest.fixture(scope="module")
def studies():
    return StudyCache()


def draw_snapshot(scene, studies, **options):
    """Return the poster's pixels with the JSON facts, the options that were not read, and the table."""
    (job,) = plan_targets([scene], {}, print, defaults=DEFAULTS | options)
    with (
        open_job(job, studies) as (context, code),
        track_options(job, context) as unread_options,
        draw_scene(context, code) as (page, sweep),
    ):
        facts = json.dumps(collect_facts(page, sweep), default=lambda array: array.tolist())
        if sweep:
            sweep.show(sweep.poster)
        page.root.patch.set_visible(not page.root.is_transparent)  # as when a still is saved
        page.root.canvas.draw()
        pixels = bytes(page.root.canvas.buffer_rgba())
    return hash((pixels, facts)), set(unread_options), context.table


def raise_solver_error(X, y, lam):
    raise RuntimeError("custom solver was called")


def test_every_tracked_option_is_tested():
    tested_separately = {"highlight", "penalty_factor", "solver", "hide", "xlim", "ylim", "xlabel", "ylabel"}
    assert {*SAMPLE_VALUES, *tested_separately} == {
        name for name, option in OPTIONS.items() if option.tracked
    }


@pytest.mark.parametrize("scene", SCENES, ids=lambda scene: scene.name)
def test_option_is_read_if_and_only_if_it_changes_output(scene, studies):
    baseline, baseline_unread, table = draw_snapshot(scene, studies)
    values = SAMPLE_VALUES | {"highlight": table.features[1]}
    if scene.accepts_any_table:
        values["penalty_factor"] = {table.features[1]: 0.2}
    # The usage of these two is known only when they are set.
    unread_values = {
        name: values[name] for name in values.keys() & baseline_unread - {"choose", "penalty_factor"}
    }
    snapshot, unread, _ = draw_snapshot(scene, studies, **unread_values)
    assert snapshot == baseline
    assert unread >= unread_values.keys()
    mismatches = {}
    for name in sorted(values.keys() - unread_values.keys()):
        for value in values[name], *OTHER_VALUES.get(name, ()):
            try:
                snapshot, unread, _ = draw_snapshot(scene, studies, **{name: value})
            except UsageError:  # it is rejected
                continue
            is_same_choice = name == "metric" and name not in unread  # two metrics may select one fit
            if (snapshot == baseline) == (name in unread) or is_same_choice:
                break
            mismatches[name] = value
        else:
            continue
        mismatches.pop(name, None)
    assert mismatches == {}


@pytest.mark.parametrize("scene", SCENES, ids=lambda scene: scene.name)
def test_custom_solver_is_called_or_reported_unread(scene, studies):
    try:
        _, unread, _ = draw_snapshot(scene, studies, solver=dict.fromkeys(DEFAULT_MODELS, raise_solver_error))
    except ShrinkageError as error:
        outcome = str(error)
    else:
        outcome = "unread" if "solver" in unread else "ignored"
    assert outcome == "unread" or "custom solver was called" in outcome
