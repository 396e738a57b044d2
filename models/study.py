"""One table, split and standardised, with every model tuned on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from .config import FoldPlan, TuningConfig
from .data_split import DataSplit, Rows
from .errors import InputError, UnavailableError
from .fits import Array, Fit, Indices, Matrix
from .losses import BINOMIAL_DEVIANCE, get_loss
from .metrics import Metric, get_metric
from .option_tracking import tracked_property
from .scaling import Scaling
from .selection.context import TuningContext
from .selection.custom_solver import CustomSolver, CustomSolverModel
from .selection.l1_ratio_search import L1RatioSearch, search_l1_ratios
from .selection.precomputed import (
    PrecomputedModel,
    PrecomputedPath,
    PrecomputedSearch,
    PrecomputedSearchModel,
)
from .selection.splits import RowStructure, split_by_labels, split_by_proportions
from .selection.tuned import Tuned
from .solvers.problem import Problem
from .training_data import TrainingData


@dataclass(frozen=True, eq=False)
class ExternalFits:
    """What another program contributes to a study.

    Attributes
    ----------
    path : PrecomputedPath or None
        One model's path.
    searches : mapping of str to PrecomputedSearch
        Cross-validation results, by model name.
    l1_ratio_search : L1RatioSearch, str or None
        A search over L1 ratios, or the reason why it is unavailable.
    preprocessing : Scaling or None
        The scaling that was applied to `X` before the study, if any.
    has_raw_units : bool
        False if the preprocessing is not a per-column scaling, so that raw units cannot be recovered.
    overridden_options : frozenset of str
        The parameters of `Study` whose values come from the other program, and never count as consumed.
    """

    path: PrecomputedPath | None = None
    searches: Mapping[str, PrecomputedSearch] = field(default_factory=dict)
    l1_ratio_search: L1RatioSearch | str | None = None
    preprocessing: Scaling | None = None
    has_raw_units: bool = True
    overridden_options: frozenset[str] = frozenset()


class Study:
    """One table, split and standardised, with every model tuned on it. Results are computed lazily.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_rows, n_features), or None
        All rows, unscaled. With None, the study has only `external.path`, and whatever needs rows raises
        `UnavailableError`.
    y : array-like of shape (n_rows,), or None
    split : (float, float, float)
        The proportions of training, validation and test rows.
    seed : int
        The seed for shuffling the rows.
    points : int
        The number of values in a λ grid.
    lambda_range : (float, float), optional
        The ends of the grid. By default they depend on the model and the data.
    l1_ratio : float
        The fraction of the elastic net's penalty that is L1, in (0, 1].
    parts : sequence of int of length n_rows, optional
        Replaces `split`: 0 for a training row, 1 for validation and 2 for test.
    shuffle : bool
        Whether to shuffle the rows before splitting.
    standardize : bool
        Whether to standardise the features with the training rows' mean and standard deviation.
    folds : int, "loo" or sequence of (train, test) indices into the training rows, optional
        By default 5, or leave-one-out for a model that has it in closed form.
    metric : {"mse", "mae", "deviance", "auc", "misclassification"} or Metric, optional
        What scores held-out rows; by default "mse", or "deviance" for two classes.
    family : {"gaussian", "binomial"}
        With "binomial", `y` is 0 or 1, and the split and the folds preserve the class proportions.
    sample_weight : array-like of shape (n_rows,), optional
        Non-negative weights for the fits, the standardisation and the scores.
    penalty_factor : array-like of shape (n_features,), optional
        Non-negative multipliers of each feature's penalty.
    groups : array-like of shape (n_rows,), optional
        Rows with equal values stay together in the split and the folds.
    order : array-like of shape (n_rows,), optional
        The rows are split in ascending order of these values, and each fold trains only on earlier rows.
    fold_ids : array-like of shape (n_rows,), optional
        Each row's fold. It replaces `folds`.
    choose : mapping of str to "min", "one_se" or float, optional
        By model name, the selection rule or the parameter value.
    solvers : mapping of str to CustomSolver, optional
        By model name, the code that fits the path.
    external : ExternalFits, optional
        Results of another program, which replace this study's.

    Attributes
    ----------
    consumed_options : set of str
        The parameters that the results read so far depend on. The caller may clear it.

    Raises
    ------
    InputError
        If the data or a parameter is invalid.
    """

    def __init__(
        self,
        X: Matrix | None,
        y: Array | None,
        split: tuple[float, float, float] = (60, 20, 20),
        seed: int = 0,
        points: int = 50,
        lambda_range: tuple[float, float] | None = None,
        l1_ratio: float = 0.5,
        *,
        parts: Sequence[int] | None = None,
        shuffle: bool = True,
        standardize: bool = True,
        folds: FoldPlan = None,
        metric: Metric | str | None = None,
        family: str = "gaussian",
        sample_weight: Array | None = None,
        penalty_factor: Array | None = None,
        groups: Sequence[object] | None = None,
        order: Sequence[object] | None = None,
        fold_ids: Sequence[object] | None = None,
        choose: Mapping[str, str | float] | None = None,
        solvers: Mapping[str, CustomSolver] | None = None,
        external: ExternalFits | None = None,
    ) -> None:
        self.external, self.solvers = external or ExternalFits(), solvers or {}
        overridden = self.external.overridden_options
        config = TuningConfig(
            points, lambda_range, l1_ratio, folds, choose or {}, metric, seed, set(), overridden
        )
        self.consumed_options = config.consumed_options
        self._models: dict[str, Tuned] = {}
        self.context = TuningContext(config, None, path_loss=get_loss(family))
        if X is not None or self.external.path is None:
            data = TrainingData.from_arrays(X, y, family, sample_weight, penalty_factor)
            row_count, shuffle_seed = len(data.y), seed if shuffle else None
            structure = RowStructure(
                data.y.astype(np.intp) if data.loss is BINOMIAL_DEVIANCE else None,
                _encode_labels(groups, "groups", row_count),
                _encode_labels(order, "order", row_count),
                _encode_labels(fold_ids, "fold_ids", row_count),
            )
            if parts is None:
                indices = split_by_proportions(row_count, split, shuffle_seed, structure)
            else:
                indices = split_by_labels(row_count, parts, shuffle_seed, structure)
            split_options = ["split"]
            if order is None:
                split_options += ["shuffle", "seed"] if shuffle else ["shuffle"]
            data_split = DataSplit(replace(data, standardize=standardize), indices, structure)
            self.context = TuningContext(config, data_split, tuple(split_options))
        if isinstance(metric, str):
            get_metric(self.context.loss, metric)  # validates it

    # The options

    @property
    def seed(self) -> int:
        """The random seed."""
        return self.context.config.seed

    @property
    def points(self) -> int:
        """The number of values in a λ grid."""
        return self.context.config.points

    @property
    def lambda_range(self) -> tuple[float, float] | None:
        """The ends of the λ grid, if they were given."""
        return self.context.config.lambda_range

    @property
    def l1_ratio(self) -> float:
        """The fraction of the elastic net's penalty that is L1."""
        return self.context.config.l1_ratio

    # The rows

    @property
    def has_rows(self) -> bool:
        """False for a precomputed path without data."""
        return self.context.optional_split is not None

    @property
    def is_standardized(self) -> bool:
        """Whether the coefficients are known to be those of standardised features."""
        split = self.context.optional_split
        if split is None or split.data.standardize:
            return split is not None
        return bool(np.allclose(self.problem.scale, 1) and np.allclose(self.problem.mean, 0, atol=1e-6))

    @property
    def family(self) -> str:
        """The target's distribution: "gaussian" or "binomial"."""
        return self.context.loss.family

    @property
    def data(self) -> TrainingData:
        """All rows, unscaled, with the loss, the sample weights and the penalty factors."""
        return (self.context.optional_split or self.context.split).data

    @property
    def X(self) -> Matrix:
        """All rows of the features, unscaled, as an ndarray or a `ShiftedSparse`."""
        return self.data.X

    @property
    def y(self) -> Array:
        """All rows of the target."""
        return self.data.y

    @property
    def train(self) -> Rows:
        """The training rows."""
        return self.context.split.train

    @property
    def validation(self) -> Rows:
        """The validation rows."""
        return self.context.split.validation

    @property
    def test(self) -> Rows:
        """The test rows."""
        return self.context.split.test

    @property
    def parts(self) -> dict[str, Rows]:
        """`train`, `validation` and `test`, by name."""
        return {"train": self.train, "validation": self.validation, "test": self.test}

    @property
    def scaling(self) -> Scaling:
        """The map from the units of `X` to those of the fits."""
        return self.context.split.scaling

    @property
    def problem(self) -> Problem:
        """The training rows as a weighted least-squares problem, whatever the family and penalty factors."""
        return self.context.split.training_data.problem

    # The models

    @property
    def ols(self) -> Fit:
        """The unpenalised fit to the training rows. Raises `UnavailableError` for separable classes."""
        return self.context.split.training_data.unpenalized_fit

    @property
    def lasso(self) -> Tuned:
        """The tuned lasso."""
        return self.get_model("lasso")

    @property
    def ridge(self) -> Tuned:
        """The tuned ridge regression."""
        return self.get_model("ridge")

    @property
    def elastic_net(self) -> Tuned:
        """The tuned elastic net."""
        return self.get_model("elastic_net")

    def get_model(self, name: str) -> Tuned:
        """Return the tuned model that is registered as `name`."""
        self.context.config.record("penalty_factor")
        if name not in self._models:
            self._models[name] = self._create_model(name)
        return self._models[name]

    @tracked_property
    def l1_ratio_search(self) -> L1RatioSearch:
        """The elastic net's cross-validation over L1 ratios and λ."""
        if isinstance(search := self.external.l1_ratio_search, str):
            raise UnavailableError(search)
        return search or search_l1_ratios(self.elastic_net)

    def _create_model(self, name: str) -> Tuned:
        precomputed = self.external.path
        if precomputed and precomputed.model == name:
            return PrecomputedModel(precomputed, self.context)
        if precomputed and not self.has_rows:
            raise UnavailableError(
                f"This requires a path of {name}, but the given path was read as {precomputed.model}.",
                missing="model",
            )
        if name in self.external.searches:
            return PrecomputedSearchModel(name, self.external.searches[name], self.context)
        if name in self.solvers:
            return CustomSolverModel(name, self.context, self.solvers[name])
        return Tuned(name, self.context)


def _encode_labels(labels: Sequence[object] | None, name: str, row_count: int) -> Indices | None:
    """Return the rank of each row's label among the distinct labels."""
    if labels is None:
        return None
    values = np.asarray(labels)
    if values.shape != (row_count,) or (values != values).any():
        raise InputError(f"{name} must have a value, not NaN, for each of the {row_count} rows.")
    return np.unique(values, return_inverse=True)[1]
