import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import ElasticNet

from shrinkage.errors import Unsuitable
from shrinkage.models import L1RatioPath, compute_penalty
from tests.scenes.helpers import Y, find_by_gid, get_columns, get_texts, make_table


def test_solution_matches_scipy_optimum_in_plotted_region(draw):
    X, y = get_columns("s1", "s2"), Y - Y.mean()
    with draw("elastic_net_mix") as (page, sweep):
        assert page.facts["pair"] == ["s1", "s2"]
        for index in range(0, len(sweep), 7):
            sweep.show(index)
            r, outline = (
                page.facts["l1_ratios"][index],
                find_by_gid(page, "region")[0].get_paths()[0].vertices,
            )
            budget = compute_penalty(outline[0], r)
            assert np.allclose(compute_penalty(outline, r), budget)

            # Splitting w into non-negative parts makes the constraint differentiable.
            def compute_loss(v):
                return np.mean((y - X @ (v[:2] - v[2:])) ** 2) / 100

            def compute_slack(v, r=r, budget=budget):
                return budget - r * v.sum() - (1 - r) * v @ v / 2

            constraint = {"type": "ineq", "fun": compute_slack}
            v = minimize(
                compute_loss, np.ones(4), bounds=[(0, None)] * 4, constraints=constraint, tol=1e-13
            ).x
            assert find_by_gid(page, "touch")[0].get_xydata()[0] == pytest.approx(v[:2] - v[2:], abs=1e-3)


def test_weight_concentrates_on_one_feature_at_constant_training_error(draw):
    with draw("elastic_net_mix") as (page, sweep):
        w, ratios = sweep.coefficients, page.facts["l1_ratios"]
        assert list(ratios[[0, -1]]) == [0, 1]
        assert (np.diff(ratios) > 0).all()
        assert page.facts["shares"][0].min() > 1 / 3
        assert w[-1, 1] == 0
        assert w[sweep.poster].all()
        assert "the lasso gives it all to s1" in page.title_text
        corner_ratio = ratios[np.flatnonzero(w[:, 1] == 0)[0]]
        assert {f"{corner_ratio:.3f}", "s1: 100%", f"s2: {page.facts['shares'][0, 1]:.0%}"} <= set(
            get_texts(page)
        )
        errors = np.var(Y - w @ get_columns("s1", "s2").T, axis=1)
        assert errors == pytest.approx(errors[0], rel=1e-8)


@pytest.mark.parametrize("seed", range(8))
def test_coefficients_match_sklearn_elastic_net(seed):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(50, 2)) + rng.normal(size=(50, 1)) * [2, 2 * (-1) ** seed]) * [
        1,
        1 + seed % 3,
    ]
    y = 10.0 ** (seed % 4 - 1) * (X @ rng.normal(size=2) + rng.normal(size=50))
    path = L1RatioPath(X, y, 6)
    for r, w in zip(path.l1_ratios[1:], path.coefficients[1:], strict=True):
        j = np.abs(w).argmax()
        lam = abs(np.cov(X[:, j], y - X @ w, bias=True)[0, 1]) / (r + (1 - r) * abs(w[j]))
        expected = ElasticNet(lam, l1_ratio=r, tol=1e-14, max_iter=10**6).fit(X, y).coef_
        assert w == pytest.approx(expected, abs=1e-6 * np.abs(w).max())


def test_coefficients_are_equivariant_to_target_scale():
    X = get_columns("s1", "s2")
    for target_scale in (1e-9, 1e9):
        assert L1RatioPath(X, target_scale * Y, 9).coefficients / target_scale == pytest.approx(
            L1RatioPath(X, Y, 9).coefficients
        )


def test_tied_features_stay_active_and_duplicates_are_rejected(draw):
    frame = make_table([1, 1])
    symmetrized = np.vstack([frame.to_numpy(), frame[["v1", "v0", "y"]].to_numpy()])
    with draw("elastic_net_mix", data=(symmetrized[:, :2], symmetrized[:, 2]), split="100/0/0") as (
        page,
        sweep,
    ):
        assert sweep.coefficients.all()
        assert page.title_text == "From ridge to the lasso, the region grows corners"
    with (
        pytest.raises(Unsuitable, match="duplicates"),
        draw("elastic_net_mix", data=frame.assign(v1=frame["v0"])),
    ):
        pass
