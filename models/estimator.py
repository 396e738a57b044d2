"""The interface that a model implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np

from .config import TuningConfig
from .errors import InputError, UnavailableError
from .fits import Array, Indices, Path
from .solvers.optimality import KktChecker
from .training_data import TrainingData

# (X, y, lam, l1_ratio) -> w or (w, b)
SolverFunction: TypeAlias = Callable[[Array, Array, float, float], Any]


@dataclass(frozen=True)
class ParameterSpec:
    """The parameter that indexes a path.

    Attributes
    ----------
    symbol : str
        Its symbol in pictures.
    is_integer : bool
        False for a penalty strength, which has a log axis and simplifies the fit as it rises. True for a
        number of features or components, which has a linear axis and makes the fit more complex.
    """

    symbol: str
    is_integer: bool = False


LAMBDA = ParameterSpec("λ")
SIZE = ParameterSpec("k", is_integer=True)
BOTH_FAMILIES = ("gaussian", "binomial")
MAX_CONSECUTIVE_SIZES = 100  # a longer grid skips sizes, because a path stores every fit


@dataclass(frozen=True)
class ModelSpec:
    """The properties of a model that the rest of the package depends on.

    Attributes
    ----------
    name : str
        The model's name in targets, options and JSON.
    label : str
        Its English name, used where a language has no `common.NAME` string.
    is_sparse : bool
        Whether coefficients can be exactly zero.
    parameter : ParameterSpec
        The parameter that indexes its path.
    norm_order : {1, 2}
        The norm that measures the size of a fit.
    has_l1_ratio : bool
        Whether it uses `TuningConfig.l1_ratio`.
    objective : str or None
        The objective, in terms of RSS, if the estimator has a `kkt_checker`.
    families : tuple of str
        The families of target that it can fit.
    """

    name: str
    label: str
    is_sparse: bool
    parameter: ParameterSpec = LAMBDA
    norm_order: int = 1
    has_l1_ratio: bool = False
    objective: str | None = None
    families: tuple[str, ...] = ("gaussian",)


class PathEstimator(ABC):
    """Base class of models. A subclass sets `spec`, and implements `create_grid` and `fit_path`.

    One instance is created for the training rows, and one for each cross-validation fold.

    Parameters
    ----------
    data : TrainingData
        The rows to fit.
    config : TuningConfig
        The study's options.
    """

    spec: ClassVar[ModelSpec]
    l1_ratio: float = 1.0  # the fraction of the penalty that is L1

    def __init__(self, data: TrainingData, config: TuningConfig) -> None:
        self.data, self.config = data, config

    @property
    def row_count(self) -> int:
        """The number of rows with a positive sample weight."""
        weights = self.data.sample_weight
        return len(self.data.y) if weights is None else int(np.count_nonzero(weights))

    @abstractmethod
    def create_grid(self) -> Array:
        """Return the default parameter values, ascending: for λ, `config.points` of them."""

    @abstractmethod
    def fit_path(self, grid: Array) -> Path:
        """Fit the model at each parameter value.

        Parameters
        ----------
        grid : ndarray of shape (n_fits,)
            Ascending parameter values.

        Returns
        -------
        Path
            Coefficients in the units of `data.X`.
        """

    def fit_fold_path(self, grid: Array) -> Path:
        """Like `fit_path`, for a path that is only scored. Override it to be faster or more lenient."""
        return self.fit_path(grid)

    def compute_degrees_of_freedom(self, path: Path) -> Array:
        """Return the effective number of parameters of each fit of `path`, excluding the intercept."""
        return path.counts.astype(float)

    @property
    def leave_one_out(self) -> Callable[[Array], tuple[Array, Array]] | None:
        """A closed form from a grid to the leave-one-out MSE and its standard error, if one exists."""
        return None

    @property
    def kkt_checker(self) -> KktChecker | None:
        """The optimality conditions of `spec.objective`, for checking fits made by other code."""
        return None

    @property
    def lambda_max(self) -> float | None:
        """The smallest λ at which every coefficient is zero, if one exists."""
        return None

    @classmethod
    def create_textbook_solver(cls) -> SolverFunction | None:
        """Return a solver that runs the code in `shrinkage.models.textbook`, if that has this model."""
        return None

    @classmethod
    def convert_glmnet_penalty(cls, l1_ratio: float, row_count: int, y_sd: float) -> tuple[float, float]:
        """Convert glmnet's penalty, which applies to a standardised target, to this model's.

        Parameters
        ----------
        l1_ratio : float
            glmnet's `alpha`.
        row_count : int
            The number of rows fitted.
        y_sd : float
            The target's population standard deviation, or 1 for two classes, which glmnet does not scale.

        Returns
        -------
        lambda_factor, l1_ratio : float
            This model's λ divided by glmnet's, and the equivalent L1 ratio.
        """
        return 1.0, l1_ratio


class SizeEstimator(PathEstimator):
    """Base class of unpenalised least-squares models with a number of features or components.

    A subclass sets `spec`, and implements `max_size` and `compute_weights`. A size above `max_size`, which
    a fold may be asked for, gives the fit of that size.
    """

    def __init__(self, data: TrainingData, config: TuningConfig) -> None:
        super().__init__(data, config)
        if data.penalty_factor is not None:
            raise UnavailableError(
                f"The model '{self.spec.name}' has no penalty, so it does not support penalty factors."
            )

    @property
    @abstractmethod
    def max_size(self) -> int:
        """The largest size that these rows determine: their rank."""

    @abstractmethod
    def compute_weights(self, sizes: Indices) -> Array:
        """Return the weights for `data.problem` at each of `sizes`, of shape (n_fits, n_features)."""

    def create_grid(self) -> Array:
        if self.max_size <= MAX_CONSECUTIVE_SIZES:
            return np.arange(self.max_size + 1.0)
        half = MAX_CONSECUTIVE_SIZES // 2
        return np.union1d(np.arange(half), np.geomspace(half, self.max_size, half + 1).round())

    def fit_path(self, grid: Array) -> Path:
        if (is_invalid := (grid % 1 != 0) | (grid < 0)).any():
            raise InputError(
                f"A size of {self.spec.name} must be a non-negative integer, got {grid[is_invalid][0]:g}."
            )
        sizes = np.minimum(grid, self.max_size).astype(np.intp)
        return self.data.problem.to_path(grid, self.compute_weights(sizes))

    def compute_degrees_of_freedom(self, path: Path) -> Array:
        return np.minimum(path.lambdas, self.max_size, dtype=float)
