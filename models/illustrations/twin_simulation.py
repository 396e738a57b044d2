"""Two nearly identical features and four irrelevant ones, refitted over draws of the target's noise."""

import numpy as np

from ..fits import Array
from ..paths import elastic_net_path
from ..solvers.ridge import exact_ridge

ROW_COUNT, DIFFERENCE_SCALE, NOISE_SD = 50, 0.025, 1.6


class TwinSimulation:
    """A fixed design with several noise draws. The first two features have equal true coefficients.

    Parameters
    ----------
    seed : int, default=0

    Attributes
    ----------
    X : ndarray of shape (50, 6)
    truth : ndarray of shape (6,)
        The true coefficients.
    correlation : float
        The correlation of the first two features.
    draw_count : int
    lam : float
        The λ of every fit, on the elastic net's scale.
    """

    draw_count = 8
    lam = 0.9

    def __init__(self, seed: int = 0) -> None:
        rng = np.random.default_rng(seed)
        # An orthonormal basis makes the first two features tie, so only the noise breaks the tie.
        samples = rng.standard_normal((ROW_COUNT, 6))
        common, difference, *irrelevant = np.linalg.qr(samples - samples.mean(axis=0)).Q.T * np.sqrt(
            ROW_COUNT
        )
        twins = [
            (common + sign * DIFFERENCE_SCALE * difference) / np.hypot(1, DIFFERENCE_SCALE)
            for sign in (1, -1)
        ]
        self.X, self.truth = np.column_stack([*twins, *irrelevant]), np.array([2.0, 2, 0, 0, 0, 0])
        self.correlation = float(twins[0] @ twins[1] / ROW_COUNT)
        # The noise is symmetric, so its sign can be chosen to favor each twin alternately without bias.
        noises = NOISE_SD * rng.standard_normal((self.draw_count, ROW_COUNT))
        self._noises = noises * (np.sign(noises @ difference) * (-1) ** np.arange(self.draw_count))[:, None]

    def compute_target(self, draw: float) -> Array:
        """Return y for the index `draw`. A fractional index interpolates the noise at constant variance."""
        index, angle = int(draw), draw % 1 * np.pi / 2
        first, second = self._noises.take([index, index + 1], axis=0, mode="wrap")
        return np.asarray(self.X @ self.truth + np.cos(angle) * first + np.sin(angle) * second)

    def fit_draw(self, draw: float, l1_ratio: float) -> Array:
        """Minimize RSS/(2n) + λ(r‖w‖₁ + (1 − r)‖w‖₂²/2) for one draw.

        Parameters
        ----------
        draw : float
            The draw's index, as for `compute_target`.
        l1_ratio : float
            r, from 0 to 1.

        Returns
        -------
        ndarray of shape (6,)
            The coefficients.
        """
        y = self.compute_target(draw)
        if l1_ratio == 0:
            return exact_ridge(self.X, y).at(ROW_COUNT * self.lam).coefficients
        return np.asarray(elastic_net_path(self.X, y, np.array([self.lam]), l1_ratio).coefficients[0])

    def fit_all_draws(self, l1_ratio: float) -> Array:
        """Return the coefficients at `l1_ratio` for every integer draw, of shape (draw_count, 6)."""
        return np.array([self.fit_draw(draw, l1_ratio) for draw in range(self.draw_count)])
