"""Titles and alt text agree with the plotted values, on tables where they once did not."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LassoLars, LinearRegression

from tests.scenes.helpers import find_by_gid

TABLE_DIRECTORY = Path(__file__).parent / "sentences" / "tables"


def read_table(name):
    return pd.read_csv(TABLE_DIRECTORY / f"{name}.csv")


@pytest.mark.parametrize(("scene", "is_mentioned"), [("ridge_trace", False), ("ridge_path", True)])
def test_alt_text_names_only_the_actual_poster_fit(draw, scene, is_mentioned):
    with draw(scene, data=read_table("anticorrelated")) as (page, sweep):
        poster_lambdas = [float(text) for text in re.findall(r"still shows λ = ([\d.]+)", page.facts["alt"])]
        assert poster_lambdas == pytest.approx([sweep.lambdas[sweep.poster]] * is_mentioned, rel=0.005)


@pytest.mark.parametrize("view", ["path", "validation"])
@pytest.mark.parametrize("model", ["lasso", "ridge", "elastic_net"])
def test_never_better_than_least_squares_is_claimed_only_if_true(draw, model, view):
    with draw(f"{model}_{view}", data=read_table("independent")) as (page, _):
        train, validation = page.study.train, page.study.validation
        residuals = LinearRegression().fit(train.X, train.y).predict(validation.X) - validation.y
        is_better = page.study.get_model(model).errors.min() < np.mean(residuals**2)
        assert is_better or model != "elastic_net"
        assert not (is_better and "never" in page.title_text)


def test_uncorrelated_pair_is_not_described_as_correlated(draw):
    with draw("elastic_net_trace", data=read_table("independent")) as (page, _):
        assert max(page.facts["correlations"]) < 0.1
        assert "correlated" not in page.title_text
        assert "Correlated features" not in page.facts["alt"]
        assert "weakly correlated" in page.facts["alt"]


def test_l1_ratio_grid_reaches_the_cross_validation_minimum(draw):
    with draw("cross_validation", data=read_table("polynomial")) as (page, _):
        lasso_error = page.facts["errors"].min()
    with draw("elastic_net_grid", data=read_table("polynomial")) as (page, _):
        assert page.facts["least_error"] <= 1.02 * lasso_error
        ((best_lambda, row),) = find_by_gid(page, "best")[0].get_xydata()
        assert ("smallest λ tried" in page.title_text) == (best_lambda == page.facts["lambdas"][int(row), 0])
        # Each row is extended separately, so its cells must cover its own grid.
        vertices = np.concatenate([path.vertices for path in find_by_gid(page, "cells")[0].get_paths()])
        for index, grid in enumerate(page.facts["lambdas"]):
            edges, half_step = vertices[vertices[:, 1].round() == index, 0], np.sqrt(grid[1] / grid[0])
            assert (edges.min(), edges.max()) == pytest.approx((grid[0] / half_step, grid[-1] * half_step))


@pytest.mark.parametrize(("lambda_range", "boundary"), [((5, 50), "smallest"), ((1e-5, 1e-4), "largest")])
def test_l1_ratio_grid_title_reports_choice_at_grid_boundary(draw, lambda_range, boundary):
    with draw("elastic_net_grid", lambda_range=lambda_range, points=4) as (page, _):
        assert page.title_text.endswith(f"the {boundary} λ tried for it")


def test_face_off_reports_a_converged_sklearn_score(draw):
    with draw("lasso_face_off", data=read_table("polynomial")) as (page, _):
        train, test = page.study.train, page.study.test
        reference = LassoLars(page.study.lasso.best_lambda).fit(train.X, train.y)
        assert page.facts["test_r2"]["sklearn"] == pytest.approx(reference.score(test.X, test.y), abs=1e-5)


def test_untitled_scene_alt_text_starts_with_its_first_sentence(draw, tmp_path):
    scene = tmp_path / "untitled.py"
    scene.write_text(
        "from shrinkage.panels import Error, arrange\n"
        "def still(page):\n"
        "    arrange(page, Error(page.study.lasso, traced=False))\n"
    )
    with draw(scene) as (page, _):
        assert page.facts["alt"].startswith("The validation error starts at")
