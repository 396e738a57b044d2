"""Best subset with its cross-validation adds at most one default render on 19 features, and ten on 30."""

import sys
import tempfile
import time

import numpy as np

from benchmarks.timing import RENDER_COMMAND, check_goal, compare_commands, missed_goals
from shrinkage.models import Study

ROUNDS = 3


def generate_baseball_table(rng):
    """Return 263 × 19 features that correlate like those of the Hitters table."""
    row_count = 263
    season, career, fielding, league = rng.normal(size=(4, row_count, 1))
    blocks = [(season, 6, 0.75), (0.3 * season + career, 7, 0.95), (fielding, 3, 0.4), (league, 3, 0.6)]
    return np.hstack(
        [
            np.sqrt(correlation) * factor + np.sqrt(1 - correlation) * rng.normal(size=(row_count, count))
            for factor, count, correlation in blocks
        ]
    )


def generate_correlated_table(rng):
    """Return 500 × 30 features, of which i and j correlate at 0.9^|i − j|."""
    indices = np.arange(30)
    return rng.normal(size=(500, 30)) @ np.linalg.cholesky(0.9 ** np.abs(indices[:, None] - indices)).T


def measure_best_subset(X, y):
    """Return the least time in seconds for the path on all rows and its five-fold cross-validation."""
    durations = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        Study(X, y, split=(100, 0, 0), folds=5).get_model("best_subset").best_fit.predict(X)
        durations.append(time.perf_counter() - start)
    return min(durations)


def main():
    with tempfile.TemporaryDirectory() as directory:
        command = [*RENDER_COMMAND, "lasso_path", "--out", directory, "--force", "--quiet"]
        render_seconds = compare_commands({"default render": command})["default render"].seconds
    rng = np.random.default_rng(0)
    for X, max_renders in (generate_baseball_table(rng), 1), (generate_correlated_table(rng), 10):
        row_count, feature_count = X.shape
        signals = {
            "sparse signal": X[:, ::4].sum(axis=1),
            "dense signal": X @ rng.normal(size=feature_count),
            "pure noise": np.zeros(row_count),
        }
        for name, signal in signals.items():
            y = signal + (signal.std() or 1) * rng.normal(size=row_count)
            check_goal(
                f"best subset, {row_count} × {feature_count}, {name}, × the default render",
                measure_best_subset(X, y) / render_seconds,
                maximum=max_renders,
            )


if __name__ == "__main__":
    main()
    sys.exit(bool(missed_goals))
