import numpy as np
import pytest
from scipy.optimize import minimize

from shrinkage.layout.label_overlap import spread_labels


@pytest.mark.parametrize("seed", range(20))
def test_label_positions_match_constrained_least_squares(seed):
    rng = np.random.default_rng(seed)
    targets, sizes = rng.normal(50, 30, 7), rng.uniform(4, 14, 7)
    order = np.argsort(targets)

    def compute_gaps(centers):
        starts, ends = (centers - sizes / 2)[order], (centers + sizes / 2)[order]
        return np.append(starts, 100) - np.append(0, ends)

    reference = minimize(
        lambda c: np.mean((c - targets) ** 2), targets, constraints={"type": "ineq", "fun": compute_gaps}
    )
    centers = spread_labels(targets, sizes, 0, 100)
    assert compute_gaps(centers).min() > -1e-9
    assert centers == pytest.approx(reference.x, abs=0.02)
