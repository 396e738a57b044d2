"""Built-in scenes. To accept a change, see "The project's baselines" in docs/baselines.md."""

from pathlib import Path

import pytest

from shrinkage.catalogue import find_scenes
from shrinkage.testing import assert_matches_baseline

BASELINE_ROOT = Path(__file__).parent.parent / "baselines"
VARIANT_SCENES = ("lasso_path", "ridge_path", "ridge_trace", "geometry")
VARIANTS = {"es": {"lang": "es"}, "zh": {"lang": "zh"}, "dark": {"theme": "dark"}}
CASES = {scene.name: (scene.name, {}) for scene in find_scenes("all") if scene.kind != "results"} | {
    f"{scene}.{name}": (scene, options) for scene in VARIANT_SCENES for name, options in VARIANTS.items()
}


@pytest.mark.parametrize("stem", CASES)
def test_scene_matches_baseline(stem):
    scene, options = CASES[stem]
    assert_matches_baseline(scene, baseline=BASELINE_ROOT, **options)


def test_every_baseline_has_scene():
    assert {directory.name for directory in BASELINE_ROOT.iterdir() if directory.is_dir()} == set(CASES)


def test_total_baseline_size_is_under_20_mb():
    assert 0 < sum(file.stat().st_size for file in BASELINE_ROOT.rglob("*.*")) < 20_000_000
