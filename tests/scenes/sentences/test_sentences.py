"""Property test: every title and alt sentence of `chapters` agrees with an independent computation.

A sentence without a registered check fails the test. Set SHRINKAGE_SEEDS to run more than one seed.
"""

import json
import os

import numpy as np
import pandas as pd
import pytest

from shrinkage import render
from tests.scenes.sentences import illustration_checks, simulation_checks, view_checks  # noqa: F401
from tests.scenes.sentences.parsing import parse_record
from tests.scenes.sentences.reference import CHECKS, Reference, Sentence

SEEDS = range(int(os.environ.get("SHRINKAGE_SEEDS", "1")))
SIMULATED_SCENES = "bias_variance", "overfitting", "twins", "soft_threshold", "sparse_recovery"
POINT_COUNT = 20

# The reference's tolerance is at rounding level, so it can be missed by a fit that is accurate enough.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def create_frame(rng, X, coefficients, noise=1.0):
    frame = pd.DataFrame(X).add_prefix("f")
    return frame.assign(y=X @ coefficients + noise * rng.normal(size=len(X)))


def create_noise_table(rng):
    return create_frame(rng, rng.normal(size=(50, 5)), np.zeros(5))


def create_independent_table(rng):
    return create_frame(rng, rng.normal(size=(600, 4)), [3, -2, 1.5, 1], noise=0.5)


def create_duplicate_table(rng):
    X = rng.normal(size=(70, 4))
    return create_frame(rng, np.c_[X, X[:, 0], -2 * X[:, 1]], [3, -1.5, 1, 0, 0, 0])


def create_tied_table(rng):
    """Integer ratings and an integer target, with two equally useful, correlated features."""
    X = np.clip(np.round(rng.normal(3, 0.7, (60, 4)) + rng.normal(size=(60, 1)) * [1, 1, 0, 0]), 1, 5)
    return create_frame(rng, X, [1, 1, -0.5, 0]).round()


def create_short_table(rng):
    return create_frame(rng, rng.normal(size=(12, 4)), [2, -2, 0.5, 0])


def create_wide_table(rng):
    return create_frame(rng, rng.normal(size=(20, 15)), np.r_[3, -2, np.zeros(13)])


def create_categorical_table(rng):
    levels = {"zone": ["east", "north", "south", "west"], "kind": ["flat", "house", "loft"]}
    frame = pd.DataFrame({column: rng.choice(names, 90) for column, names in levels.items()})
    return frame.assign(y=2 * (frame.zone == "north") - (frame.kind == "loft") + rng.normal(size=90))


CASES = {
    "noise": (create_noise_table, (60, 20, 20), "min"),
    "independent": (create_independent_table, (60, 20, 20), "min"),
    "duplicates": (create_duplicate_table, (60, 20, 20), "min"),
    "ties": (create_tied_table, (80, 0, 20), "min"),
    "few_rows": (create_short_table, (60, 20, 20), "min"),
    "wide": (create_wide_table, (60, 20, 20), "one-se"),
    "categorical": (create_categorical_table, (60, 20, 20), "min"),
}


def load_records(output_directory):
    records = [json.loads(path.read_bytes()) for path in output_directory.glob("*.json")]
    return {record["scene"]: record for record in records if record["kind"] != "results"}


def check_records(records, reference):
    """Run the check of every sentence, and report all failures together."""
    failures = []
    for scene, record in records.items():
        for key, values in parse_record(record, CHECKS):
            try:
                if check := CHECKS[key]:
                    check(Sentence(key, values, record), reference)
            except AssertionError as error:
                failures.append(f"{scene}: {key} with {values}: {str(error).splitlines()[0]}")
    if failures:
        pytest.fail("\n".join(failures))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("case", CASES)
def test_sentences_match_reference(tmp_path, case, seed):
    create_table, split, choose = CASES[case]
    frame = create_table(np.random.default_rng(seed))
    options = {"split": "/".join(map(str, split)), "choose": choose, "points": POINT_COUNT}
    render("chapters", data=frame, target="y", format="json", out=tmp_path, quiet=True, **options)
    records = load_records(tmp_path)
    assert len(records) >= 27
    reference = Reference(frame, split, records)
    check_records(records, reference)
    for record in records.values():
        if record["kind"] == "sweep" and "best_lambda" in record:
            view_checks.check_path_captions(record, reference)


@pytest.mark.parametrize("seed", SEEDS)
def test_simulation_sentences_match_reference(tmp_path, seed):
    for scene in SIMULATED_SCENES:
        options = {} if scene in ("soft_threshold", "sparse_recovery") else {"seed": seed}
        render(scene, format="json", out=tmp_path, quiet=True, **options)
    records = load_records(tmp_path)
    assert records.keys() == set(SIMULATED_SCENES)
    check_records(records, seed)
