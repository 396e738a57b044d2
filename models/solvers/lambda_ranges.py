"""The default ranges of λ, and bisection within a range."""

from collections.abc import Callable

import numpy as np

from .glm_problem import GlmProblem
from .problem import Problem


def compute_lasso_range(problem: Problem | GlmProblem, l1_ratio: float = 1.0) -> tuple[float, float]:
    """Return (λmax/1000, λmax), where λmax is the smallest λ at which all coefficients are zero."""
    problem.require_signal()
    lambda_max = problem.lambda_max / l1_ratio
    return lambda_max / 1000, lambda_max


def compute_ridge_range(problem: Problem | GlmProblem) -> tuple[float, float]:
    """Return a range of 4.9 decades that ends at the tenth of a decade nearest 30·n."""
    problem.require_signal()
    tenths = round(10 * np.log10(30 * problem.n))
    return 10 ** ((tenths - 49) / 10), 10 ** (tenths / 10)


def find_threshold(predicate: Callable[[float], bool], low: float, high: float, halvings: int = 60) -> float:
    """Return where `predicate` becomes true, given that it is false at `low` and true at `high`."""
    for _ in range(halvings):
        middle = (low + high) / 2
        low, high = (low, middle) if predicate(middle) else (middle, high)
    return float(high)
