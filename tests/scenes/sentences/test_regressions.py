"""Regression tests for sentences that contradicted the plotted values."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Lasso, LinearRegression, Ridge

from shrinkage import render
from tests.scenes.helpers import find_by_gid, get_texts, make_table

TABLES = Path(__file__).with_name("tables")


def test_elastic_net_trace_does_not_call_independent_features_correlated(draw):
    data = make_table([3.0, -2, 1.5, 1, -1], row_count=2000, common_factor_scale=0)
    with draw("elastic_net_trace", data=data) as (page, _):
        assert np.abs(np.triu(np.corrcoef(page.study.train.X.T), 1)).max() < 0.1
        assert "correlated" not in page.title_text
        assert "Correlated features" not in page.facts["alt"]
        assert "at most weakly correlated" in page.facts["alt"]


def test_lasso_pull_reports_dropped_duplicate_at_threshold(draw):
    with draw("lasso_pull", data=TABLES / "duplicate_column.csv") as (page, sweep):
        sweep.show(sweep.poster)
        train, lam = page.study.train, sweep.lambdas[sweep.poster]
        residuals = train.y - Lasso(lam, tol=1e-13, max_iter=10**6).fit(train.X, train.y).predict(train.X)
        (dropped,) = (j for j in (0, 5) if sweep.coefficients[sweep.poster, j] == 0)
        assert abs(train.X[:, dropped] @ residuals) / len(train) == pytest.approx(lam)
        bar = find_by_gid(page, "pulls")[0].get_paths()[page.facts["shown"].index(f"f{dropped}")]
        assert bar.vertices[:, 0].max() == pytest.approx(1)
        assert f"f{dropped} touches the threshold and is still dropped" in page.facts["alt"]


def test_lasso_pull_reports_no_tie_without_duplicates(draw):
    with draw("lasso_pull") as (page, _):
        assert "still dropped" not in page.facts["alt"]


def test_collinearity_states_that_levels_of_one_column_are_excluded(draw):
    frame = pd.read_csv(TABLES / "categorical.csv")
    assert abs(np.corrcoef(frame.kind == "house", frame.kind == "loft")[0, 1]) > 0.4
    with draw("collinearity", data=TABLES / "categorical.csv") as (page, _):
        assert page.title_text.startswith("Across columns, even kind: house and lift")
        assert any(text.startswith("Levels of one column") for text in get_texts(page))
    with draw("ridge_steadiness", data=TABLES / "categorical.csv") as (page, _):
        assert "most correlated" not in page.facts["alt"]


def test_ols_vs_ridge_counts_growth_from_unrounded_coefficients(draw):
    with draw("ols_vs_ridge", data=TABLES / "twelve_rows.csv") as (page, _):
        train = page.study.train
        ols, ridge = (m.fit(train.X, train.y).coef_ for m in (LinearRegression(), Ridge(page.facts["lam"])))
        assert np.flatnonzero(np.abs(ridge) > np.abs(ols)).tolist() == [2, 3]
        assert page.title_text.endswith("yet f2 and f3 grow")
        assert "2 of 4" in page.facts["alt"]


def test_ols_vs_ridge_labels_rank_deficient_ols_as_minimum_norm(draw):
    with draw("ols_vs_ridge", data=TABLES / "duplicate_column.csv") as (page, _):
        assert any(text.startswith("minimum-norm OLS") for text in get_texts(page))


def test_ols_vs_ridge_does_not_claim_shrinkage_between_equal_norms(draw):
    with draw("ols_vs_ridge", choose="1e-4") as (page, _):
        assert page.facts["longer"]
        assert page.title_text == "Ridge barely changes the norm of 45.5"


def test_overfitting_selects_lambda_by_validation_error(draw):
    differences = []
    for seed in range(6):
        with draw("overfitting", seed=seed) as (page, sweep):
            assert page.facts["best_lambda"] == sweep.lambdas[page.facts["validation_rmse"].argmin()]
            assert "lowest validation error" in get_texts(page)
            assert not any("test" in text for text in get_texts(page))
            differences.append(sweep.poster - page.facts["test_rmse"].argmin())
    assert any(differences)


@pytest.mark.parametrize(("scene", "row_count"), [("lasso_vs_ridge", 100), ("sparse_recovery", 120)])
def test_json_reports_fitted_row_count(tmp_path, scene, row_count):
    render(scene, format="json", out=tmp_path, quiet=True)
    rows = json.loads((tmp_path / f"{scene}.json").read_bytes())["rows"]
    assert rows == {"train": row_count, "validation": 0, "test": 0, "skipped": 0}
