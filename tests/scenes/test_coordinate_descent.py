import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from sklearn.linear_model import Lasso

from tests.scenes.helpers import Y, find_by_gid, get_columns, get_texts, make_table

X_PAIR = get_columns("s2", "s1")


def compute_objective(w, lam):
    return np.mean((Y - Y.mean() - w @ X_PAIR.T) ** 2, axis=-1) / 2 + lam * np.abs(w).sum(axis=-1)


def fit_lasso(lam):
    return Lasso(lam, tol=1e-15, max_iter=10**5).fit(X_PAIR, Y).coef_


def test_diabetes_pair_converges_in_59_and_6_sweeps(draw):
    with draw("coordinate_descent") as (page, sweep):
        assert (page.facts["pair"], page.facts["tolerance"]) == (["s2", "s1"], pytest.approx(1e-4))
        assert [(run["lambda"], run["sweeps"]) for run in page.facts["runs"]] == [(0.05, 59), (10, 6)]
        assert page.title_text == "The larger λ converges sooner: in 6 sweeps, against 59"
        for frame, is_converged in (11, False), (12, True):
            sweep.show(frame)
            assert ("converged in 6 sweeps" in get_texts(page)) == is_converged
        assert sweep.to_json()["duration"] <= 30


def test_each_frame_is_exact_coordinate_minimization(draw):
    with draw("coordinate_descent") as (page, sweep):
        for frame in range(1, 11):
            sweep.show(frame)
            for trajectory, lam in zip(find_by_gid(page, "walk"), (0.05, 10), strict=True):
                *earlier, before, after = trajectory.get_xydata()
                axis = np.eye(2)[(frame - 1) % 2]
                assert len(earlier) == frame - 1
                assert (after - before) @ axis[::-1] == 0
                result = minimize_scalar(
                    lambda t, w, e, lam: compute_objective(w + t * e, lam), args=(before, axis, lam)
                )
                assert after == pytest.approx(before + result.x * axis, abs=1e-4)
                assert f"objective {compute_objective(after, lam):.2f}" in get_texts(page)
        sweep.show(sweep.poster)
        for trajectory, lam in zip(find_by_gid(page, "walk"), (0.05, 10), strict=True):
            assert trajectory.get_xydata()[-1] == pytest.approx(fit_lasso(lam), abs=1e-3)


def test_contours_and_convergence_curve_match_objective(draw):
    with draw("coordinate_descent") as (page, sweep):
        sweep.show(sweep.poster)
        curves = page.axes["objective"].lines[:2]
        for trajectory, curve, lam in zip(find_by_gid(page, "walk"), curves, (0.05, 10), strict=True):
            min_objective = compute_objective(fit_lasso(lam), lam)
            for contour in trajectory.axes.collections[0].get_segments():
                levels = compute_objective(contour, lam) - min_objective
                assert levels == pytest.approx(levels[0], rel=1e-4)
            suboptimality = np.maximum(compute_objective(trajectory.get_xydata(), lam) - min_objective, 1e-9)
            assert 10 ** curve.get_ydata() == pytest.approx(suboptimality, rel=1e-3)
            assert (np.diff(curve.get_ydata()) <= 0).all()


@pytest.mark.parametrize(
    ("options", "expected_title"),
    [
        ({"data": make_table([3.0, -2], common_factor_scale=12)}, "the smaller needs over 62"),
        ({"data": make_table([3.0, 2], common_factor_scale=12)}, "needs over 62 sweeps at either λ"),
        ({"lambda_range": (100, 200)}, "converges in 1 sweep at either λ"),
    ],
)
def test_title_matches_convergence_and_duration_is_bounded(draw, options, expected_title):
    with draw("coordinate_descent", **options) as (page, sweep):
        assert expected_title in page.title_text
        assert sweep.to_json()["duration"] <= 31


def test_trajectory_is_invariant_to_target_scale(draw):
    runs = []
    for target_scale in (1e-9, 1.0, 1e12):
        with draw("coordinate_descent", data=make_table([3.0, 1, -1], target_scale=target_scale)) as (
            _,
            sweep,
        ):
            runs.append(sweep.coefficients / target_scale)
    assert runs[0] == pytest.approx(runs[1])
    assert runs[2] == pytest.approx(runs[1])
