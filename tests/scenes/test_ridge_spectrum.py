import numpy as np
import pytest
from scipy.linalg import hadamard
from sklearn.linear_model import LinearRegression, Ridge

from tests.scenes.helpers import X, Y, find_by_gid, get_texts, make_table


def test_spectrum_matches_published_values(draw):
    with draw("ridge_spectrum") as (page, sweep):
        facts, poster = page.facts, sweep.poster
        assert sweep.lambdas[poster] == pytest.approx(31.622777)
        assert list(facts["eigenvalues"][[-1, 0]].round(2)) == [1.50, 1157.16]
        assert round(facts["condition_number"], 1) == 773.3
        assert round(facts["condition_numbers"][poster], 1) == 35.9
        assert round(facts["degrees_of_freedom"][poster], 3) == 7.367
        sweep.show(poster)
        assert {"7.37 degrees of freedom", "97%", "5%"} <= set(get_texts(page))


def test_shrinkage_factors_match_sklearn_ridge_over_ols(draw):
    eigenvectors = np.linalg.svd(X, full_matrices=False).Vh
    ols_components = eigenvectors @ LinearRegression().fit(X, Y).coef_
    with draw("ridge_spectrum") as (page, sweep):
        for index in range(0, len(sweep), 7):
            sweep.show(index)
            lam = sweep.lambdas[index]
            bars = [path.vertices[:, 1].max() for path in find_by_gid(page, "kept")[0].get_paths()]
            assert bars == pytest.approx(eigenvectors @ Ridge(lam).fit(X, Y).coef_ / ols_components)


def test_zero_eigenvalues_are_counted_and_determine_condition_number(draw):
    with draw("ridge_spectrum", data="wide") as (page, sweep):
        X_train = page.study.train.X
        shifted = X_train.T @ X_train + sweep.lambdas[20] * np.eye(500)
        assert page.facts["condition_numbers"][20] == pytest.approx(np.linalg.cond(shifted))
        assert page.facts["condition_number"] is None
        assert "30 of 59 shown; 441 more eigenvalues are 0" in get_texts(page)


def test_poster_shows_shrinkage_when_selected_lambda_is_negligible(draw):
    with draw("ridge_spectrum", data=make_table([3, -3, 2], row_count=400, common_factor_scale=1)) as (
        page,
        sweep,
    ):
        assert page.facts["kept"][page.study.ridge.best].min() > 0.9
        assert np.ptp(page.facts["kept"][sweep.poster]) > 0.2
        assert sweep.frame_counts[sweep.poster] > 1


def test_orthogonal_features_report_equal_shrinkage(draw):
    columns = hadamard(16)[:, 1:4].astype(float)
    data = columns, columns @ [1, 2, 3] + np.cos(np.arange(16))
    with draw("ridge_spectrum", data=data, split="100/0/0") as (page, _):
        assert page.title_text.endswith("all directions shrink alike")


def test_ticks_show_eigenvalues_in_descending_order(draw):
    with draw("ridge_spectrum") as (page, _):
        page.root.draw_without_rendering()
        ticks = sorted(
            (label.get_position()[0], label.get_text()) for label in page.axes["kept"].get_xticklabels()
        )
        assert [float(text) for _, text in ticks] == pytest.approx(
            np.linalg.eigvalsh(X.T @ X)[::-1], rel=0.05
        )
