from contextlib import contextmanager
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from shrinkage.catalogue import find_scenes
from shrinkage.films import collect_film_beats, require_manim
from shrinkage.pipeline.jobs import create_job
from shrinkage.pipeline.loading import open_job
from shrinkage.pipeline.studies import StudyCache
from shrinkage.settings.layers import resolve_settings


@pytest.fixture(autouse=True)
def empty_search_path(monkeypatch, tmp_path):
    """Empty PATH, because films must not depend on LaTeX, ffmpeg or second executables."""
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.fixture(scope="session")
def open_film():
    @contextmanager
    def open_film_job(scene, **options):
        require_manim()
        job = create_job(*find_scenes(str(scene)), *resolve_settings({"size": "320x180"} | options))
        with open_job(job, StudyCache()) as context_and_code:
            yield context_and_code

    return open_film_job


@pytest.fixture(scope="session")
def collect_beats(open_film):
    def run_film(scene, **options):
        with open_film(scene, **options) as (context, code):
            return collect_film_beats(context, code)

    return run_film


@pytest.fixture
def stage(open_film):
    """An empty_stage stage with the diabetes data."""
    with open_film("lasso_film", size="700x394") as (context, _):
        from shrinkage.films.session import open_stage

        with open_stage(context, lambda stage: None) as empty_stage:
            yield empty_stage


@pytest.fixture(scope="session")
def find_collisions():
    """A function that lists the texts that overlap or extend outside the frame."""

    def check_bounds(texts, boxes, size):
        collisions = [
            t for t, box in zip(texts, boxes, strict=True) if min(*box[:2], *np.subtract(size, box[2:])) < 0
        ]
        for (first, a), (second, b) in combinations(zip(texts, boxes, strict=True), 2):
            if min(a[2], b[2]) > max(a[0], b[0]) and min(a[3], b[3]) > max(a[1], b[1]):
                collisions.append((first, second))
        return collisions

    return check_bounds


@pytest.fixture(scope="session")
def make_table():
    """A factory of seeded tables with columns `names` and y, which depends on the first three features."""

    def create_frame(names, row_count=80, scale=1.0):
        rng = np.random.default_rng(1)
        X = rng.normal(size=(row_count, len(names))) + 0.6 * rng.normal(size=(row_count, 1))
        weights = np.r_[3, -1, 0.8, np.zeros(len(names))][: len(names)]
        return pd.DataFrame(X, columns=names).assign(y=scale * (X @ weights + rng.normal(size=row_count)))

    return create_frame
