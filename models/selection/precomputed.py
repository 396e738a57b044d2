"""Models whose path or cross-validation was computed by another program."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError, UnavailableError
from ..fits import Array, Path
from ..option_tracking import tracked_property
from .context import TuningContext
from .error_curves import CrossValidation
from .tuned import Tuned

LAMBDA_MATCH_TOLERANCE = 0.005  # relative; admits a λ rounded to three significant figures


@dataclass(frozen=True, eq=False)
class PrecomputedPath:
    """A path fitted by another program.

    Attributes
    ----------
    model : str
        The model's name.
    path : Path
    checked : bool
        Whether it satisfies the optimality conditions.
    """

    model: str
    path: Path
    checked: bool = False


@dataclass(frozen=True, eq=False)
class PrecomputedSearch:
    """The result of another program's cross-validation of one model.

    Attributes
    ----------
    lambdas : ndarray of shape (n_fits,)
        The grid that it searched, ascending.
    selected_index : int
        The index that it selected.
    scores : (ndarray, ndarray) or str
        The mean score at each λ and its standard error, or the reason why they are unavailable.
    fold_count : int or None
        None for leave-one-out.
    """

    lambdas: Array
    selected_index: int
    scores: tuple[Array, Array] | str
    fold_count: int | None


class PrecomputedModel(Tuned):
    """A model with a precomputed path. If rows are available, everything else uses the exact solver."""

    def __init__(self, precomputed: PrecomputedPath, context: TuningContext) -> None:
        super().__init__(precomputed.model, context)
        self._path, self.checked = precomputed.path, precomputed.checked
        self.has_errors = context.optional_split is not None
        if not isinstance(self._choice, str):
            self._choice = float(self.lambdas[find_nearest_fit(self.lambdas, self._choice)])

    @tracked_property
    def lambdas(self) -> Array:
        return self._path.lambdas

    @tracked_property
    def _cross_validation_grid(self) -> Array:
        return self.lambdas

    @tracked_property
    def path(self) -> Path:
        return self._path

    @property
    def rule(self) -> str | None:
        return super().rule if self.has_errors or self.name in self.context.config.choose else None

    @property
    def best(self) -> int:
        if self.rule is None:
            raise UnavailableError(
                "This requires a selected λ, but the path has only coefficients.", missing="choice"
            )
        return super().best


class PrecomputedSearchModel(Tuned):
    """A model with a precomputed grid, cross-validation curve and selection. Its fits are solved exactly."""

    def __init__(self, name: str, search: PrecomputedSearch, context: TuningContext) -> None:
        super().__init__(name, context)
        self._search, self.has_errors = search, not isinstance(search.scores, str)
        if not isinstance(self._choice, str):  # the curve has no score between grid points
            self._choice = float(search.lambdas[find_nearest_fit(search.lambdas, self._choice)])

    @property
    def chosen_by(self) -> str:
        return "cross_validation"

    @tracked_property
    def _cross_validation_grid(self) -> Array:
        return self._search.lambdas

    @tracked_property
    def cross_validation(self) -> CrossValidation:
        search = self._search
        if isinstance(search.scores, str):
            raise UnavailableError(search.scores)
        counts = self.path.counts
        return CrossValidation(
            search.lambdas,
            *search.scores,
            counts,
            self.metric,
            True,
            search.fold_count,
            search.selected_index,
        )

    @property
    def least(self) -> int:
        return self._search.selected_index


def find_nearest_fit(lambdas: Array, lam: float) -> int:
    """Return the index of `lam` in `lambdas`, allowing for rounding. Raises `InputError` if it is absent."""
    distances = np.abs(np.log(lambdas / lam))
    nearest = np.argsort(distances)[:2]
    if distances[nearest[0]] > LAMBDA_MATCH_TOLERANCE:
        neighbors = " and ".join(f"{value:.4g}" for value in lambdas[np.sort(nearest)])
        raise InputError(f"The path has no fit at λ = {lam:g}. The nearest are at {neighbors}.")
    return int(nearest[0])
