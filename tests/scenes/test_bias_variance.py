import numpy as np
import pytest
from matplotlib.path import Path
from sklearn.linear_model import Ridge

from shrinkage.models import simulate_bias_variance
from tests.scenes.helpers import find_by_gid


def test_bias_variance_and_ellipse_match_sklearn_simulation(draw):
    simulation = simulate_bias_variance()
    noise = simulation.noise_sd * np.random.default_rng(1).standard_normal((len(simulation.X), 40_000))
    targets = (simulation.X @ simulation.truth)[:, None] + noise
    with draw("bias_variance") as (page, sweep):
        for index in range(0, len(sweep), 7):
            sweep.show(index)
            w = Ridge(sweep.lambdas[index]).fit(simulation.X, targets).coef_
            bias = np.sum((w.mean(axis=0) - simulation.truth) ** 2)
            assert page.facts["squared_bias"][index] == pytest.approx(bias, rel=0.01, abs=0.003)
            assert page.facts["variance"][index] == pytest.approx(w.var(axis=0).sum(), rel=0.025)
            error = np.square(w - simulation.truth).sum(axis=1).mean()
            assert page.facts["errors"][index] == pytest.approx(error, rel=0.025)
            ellipse = Path(find_by_gid(page, "spread")[0].get_xydata())
            assert ellipse.contains_points(w).mean() == pytest.approx(0.9, abs=0.01)


def test_markers_match_sklearn_ridge_estimates(draw):
    simulation = simulate_bias_variance(seed=5)
    with draw("bias_variance", seed=5) as (page, sweep):
        for index in sweep.key_frames:
            sweep.show(index)
            expected = Ridge(sweep.lambdas[index]).fit(simulation.X, simulation.targets.T).coef_
            assert find_by_gid(page, "refits")[0].get_xydata() == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_bias_increases_variance_decreases_and_error_has_interior_minimum(draw, seed):
    with draw("bias_variance", seed=seed) as (page, sweep):
        errors = page.facts["errors"]
        assert (np.diff(page.facts["squared_bias"]) > 0).all()
        assert (np.diff(page.facts["variance"]) < 0).all()
        assert errors[sweep.poster] == errors.min() < min(errors[0], errors[-1]) / 2
