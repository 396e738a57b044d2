"""One model's path on a study's rows, its held-out scores and its selected point."""

from collections.abc import Callable

import numpy as np

from shrinkage.registry import get_estimator_class

from ..config import CRITERION_RULES
from ..errors import InputError, UnavailableError
from ..estimator import ModelSpec, PathEstimator
from ..events import Event
from ..fits import Array, Fit, Path
from ..metrics import MSE, Metric
from ..option_tracking import tracked_property
from ..validation import require_both_classes, validate_lambdas
from .context import TuningContext
from .criteria import CRITERIA, compute_criterion, compute_criterion_losses
from .error_curves import CrossValidation, ErrorCurve
from .grid_search import create_grid, create_initial_grid, insert_lambda, memoize_by_grid


class Tuned:
    """A model's path and the point selected on it. Get one from a `Study`; results are computed lazily.

    Attributes
    ----------
    name : str
        The model's name in the registry.
    spec : ModelSpec
        The model's properties.
    has_errors : bool
        Whether held-out scores are available.
    checked : bool
        Whether the fits are verified to be optimal.
    """

    has_errors = True
    checked = True

    def __init__(self, name: str, context: TuningContext) -> None:
        self.name, self.context = name, context
        self.consumed_options = context.consumed_options
        self._estimator_class: type[PathEstimator] = get_estimator_class(name)
        self.spec: ModelSpec = self._estimator_class.spec
        self._choice = context.config.choose.get(name, "min")
        if context.loss.family not in self.spec.families:
            raise UnavailableError(f"The model '{name}' does not support the {context.loss.family} family.")

    # The path

    @tracked_property
    def estimator(self) -> PathEstimator:
        """The model's estimator on the training rows."""
        return self._estimator_class(self.context.split.training_data, self.context.config)

    @property
    def l1_ratio(self) -> float:
        """The fraction of the penalty that is L1."""
        return self.context.config.l1_ratio if self.spec.has_l1_ratio else self._estimator_class.l1_ratio

    @tracked_property
    def lambdas(self) -> Array:
        """The ascending parameter values, of shape (n_fits,)."""
        if self.chosen_by == "cross_validation":
            return self._cross_validation_grid
        rows = self.context.split.validation
        return self._create_grid(lambda grid: self.metric.score_path(self._fit_path(grid), rows))

    @tracked_property
    def path(self) -> Path:
        """The fits to the training rows at `lambdas`."""
        return self._fit_path(self.lambdas)

    @property
    def coefficients(self) -> Array:
        """The path's coefficients, of shape (n_fits, n_features)."""
        return self.path.coefficients

    @property
    def events(self) -> list[Event]:
        """Where features leave and enter the support; empty for a model that is not sparse."""
        return self.path.events if self.spec.is_sparse else []

    def path_at(self, lambdas: Array) -> Path:
        """Return the fits to the training rows at `lambdas`, any ascending parameter values."""
        return self.path if np.array_equal(lambdas, self.lambdas) else self.estimator.fit_path(lambdas)

    def at(self, lam: float) -> Fit:
        """Return the fit to the training rows at `lam`, which need not be on the grid."""
        lambdas = validate_lambdas(lam)
        indices = np.flatnonzero(self.lambdas == lambdas[0])
        return self.path.fit(int(indices[0])) if len(indices) else self.estimator.fit_path(lambdas).fit(0)

    @tracked_property
    def degrees_of_freedom(self) -> Array:
        """Each fit's effective number of parameters, excluding the intercept."""
        if self.context.optional_split is None and self.l1_ratio == 1:
            return self.path.counts.astype(float)
        return self.estimator.compute_degrees_of_freedom(self.path)

    @tracked_property
    def norm_shares(self) -> Array:
        """Each fit's norm, of order `spec.norm_order`, divided by that of the unpenalised fit."""
        order, unpenalized = self.spec.norm_order, self.estimator.data.unpenalized_fit
        return self.path.norms(order) / float(np.linalg.norm(unpenalized.coefficients, order))

    @tracked_property
    def _fit_path(self) -> Callable[[Array], Path]:
        return memoize_by_grid(self.estimator.fit_path)

    def _create_grid(self, compute_scores: Callable[[Array], Array]) -> Array:
        choice, estimator = self._choice, self.estimator
        if choice not in ("min", "one_se"):
            self.consumed_options.add(f"choose.{self.name}")
        if choice == "none":  # an extension would reveal where the minimum lies
            return create_initial_grid(estimator)
        if choice in CRITERION_RULES:
            return create_grid(
                estimator,
                CRITERIA[choice],
                lambda grid: compute_criterion_losses(choice, estimator, self._fit_path(grid)),
            )
        grid = create_grid(estimator, self.metric, compute_scores)
        if isinstance(choice, str):
            return grid
        if not self.spec.parameter.is_integer:
            return insert_lambda(grid, choice)
        if choice % 1 or not grid[0] <= choice <= grid[-1]:
            raise InputError(
                f"choose for {self.name} must be an integer from {grid[0]:g} to {grid[-1]:g}, got {choice:g}."
            )
        return np.union1d(grid, [choice])

    # Its scores

    @property
    def metric(self) -> Metric:
        """What `errors` measure."""
        return self.context.metric

    @property
    def chosen_by(self) -> str:
        """The source of `errors`: "validation" or "cross_validation"."""
        return "validation" if len(self.context.split.validation) else "cross_validation"

    @property
    def errors(self) -> Array:
        """Each fit's held-out score, by default the mean squared error or the mean deviance."""
        return self._curve.mean

    @property
    def losses(self) -> Array:
        """`errors`, negated if greater is better."""
        return self.metric.to_losses(self.errors)

    @property
    def standard_errors(self) -> Array:
        """The standard error of each of `errors`."""
        return self._curve.standard_error

    @tracked_property
    def training_errors(self) -> Array:
        """Each fit's score on the training rows."""
        return self.metric.score_path(self.path, self.context.split.train)

    def compute_criterion(self, name: str) -> Array:
        """Compute an information criterion of each fit, from the training rows and `degrees_of_freedom`.

        Parameters
        ----------
        name : {"aic", "bic", "cp", "adjusted_r2"}
            Cp is in the units of the mean squared error.

        Returns
        -------
        ndarray of shape (n_fits,)
            NaN for a least-squares fit that leaves no residual degrees of freedom.

        Raises
        ------
        UnavailableError
            For "cp" and "adjusted_r2" with two classes, and for "cp" if the fit with every feature leaves
            no residual degrees of freedom.
        """
        return compute_criterion(name, self.estimator, self.path)

    def select_by_criterion(self, name: str) -> int:
        """Return the index of the fit with the best `compute_criterion(name)`; of ties, the simplest."""
        values = self.compute_criterion(name)
        if np.isnan(values).all():
            raise UnavailableError(f"'{name}' is undefined: no fit leaves residual degrees of freedom.")
        losses = CRITERIA[name].to_losses(values)
        return int(np.flatnonzero(losses == np.nanmin(losses))[-1 if self._is_last_simplest else 0])

    @tracked_property
    def cross_validation(self) -> CrossValidation:
        """The cross-validated scores on the training rows. Its grid is extended independently."""
        grid = self._cross_validation_grid
        validator = self.context.cross_validator
        fold_count, scheme = (
            (None, "leave_one_out") if self._leave_one_out else (validator.fold_count, validator.scheme)
        )
        counts = self.path_at(grid).counts
        return CrossValidation(
            grid,
            *self._cross_validate(grid),
            counts,
            self.metric,
            self._is_last_simplest,
            fold_count,
            scheme=scheme,
        )

    @tracked_property
    def least_squares_error(self) -> float:
        """The held-out score of the unpenalised fit, measured as `errors` are."""
        split = self.context.split
        if self.chosen_by == "validation":
            return float(
                self.metric.score_path(split.training_data.unpenalized_fit.to_path(), split.validation)[0]
            )
        if self._leave_one_out:
            # At λ = 0 exactly, a row with leverage 1 would give 0/0.
            negligible_lambda = 1e-6 * split.training_data.ridge_solver.eigenvalues[:1]
            return float(self._leave_one_out(negligible_lambda)[0][0])
        validator = self.context.cross_validator
        scores = validator.score_folds(lambda data: data.unpenalized_fit.to_path(), self.metric)
        return float(validator.summarize(scores)[0][0])

    @property
    def beats_least_squares(self) -> bool | None:
        """Whether the best held-out score is better than the unpenalised fit's; None if that is unknown."""
        try:
            reference = self.least_squares_error
        except UnavailableError:
            return None
        return bool(self.losses[self.least] < self.metric.to_losses(np.array(reference)))

    @property
    def _is_last_simplest(self) -> bool:
        return not self.spec.parameter.is_integer

    @tracked_property
    def _curve(self) -> ErrorCurve:
        if self.chosen_by == "cross_validation":
            return self.cross_validation
        rows, path, metric = self.context.split.validation, self.path, self.metric
        scores = metric.score_path(path, rows)
        standard_errors = metric.compute_standard_errors(path, rows, scores)
        return ErrorCurve(path.lambdas, scores, standard_errors, path.counts, metric, self._is_last_simplest)

    @property
    def _leave_one_out(self) -> Callable[[Array], tuple[Array, Array]] | None:
        """The estimator's closed form, which is the default where it exists."""
        has_plain_folds = self.context.cross_validator.scheme in ("k_fold", "leave_one_out")
        is_applicable = has_plain_folds and self.context.config.folds in (None, "loo") and self.metric is MSE
        return self.estimator.leave_one_out if is_applicable else None

    @tracked_property
    def _cross_validate(self) -> Callable[[Array], tuple[Array, Array]]:
        if self._leave_one_out:
            return memoize_by_grid(self._leave_one_out)
        validator, estimator = self.context.cross_validator, self.estimator
        return memoize_by_grid(
            lambda grid: validator.summarize(validator.score_estimator(estimator, grid, self.metric))
        )

    @tracked_property
    def _cross_validation_grid(self) -> Array:
        return self._create_grid(lambda grid: self._cross_validate(grid)[0])

    # The selection

    @property
    def rule(self) -> str | None:
        """How `best` was selected: "min", "one_se", "aic", "bic", "cp" or "given". None if no point is."""
        self.consumed_options.add(f"choose.{self.name}")
        if self._choice == "none":
            return None
        return self._choice if isinstance(self._choice, str) else "given"

    @property
    def least(self) -> int:
        """The index of the best held-out score."""
        return self._curve.best

    @property
    def one_se(self) -> int:
        """The index of the sparsest fit within one standard error of the best score."""
        return self._curve.one_se

    @tracked_property
    def _criterion_index(self) -> int:
        return self.select_by_criterion(str(self._choice))

    @property
    def best(self) -> int:
        """The index of the selected fit. Raises `UnavailableError` if `choose` is "none"."""
        self.consumed_options.add(f"choose.{self.name}")
        if self._choice == "none":
            raise UnavailableError(
                f"This requires a selected fit of {self.name}, but choose is 'none'.", missing="choice"
            )
        if self._choice in CRITERION_RULES:
            return self._criterion_index
        if isinstance(self._choice, str):
            self._require_both_validation_classes()
            return self.one_se if self._choice == "one_se" else self.least
        return int(np.abs(self.lambdas - self._choice).argmin())

    def _require_both_validation_classes(self) -> None:
        split = self.context.split
        if split.structure.classes is not None and len(rows := split.validation):
            try:
                require_both_classes(rows.y, rows.sample_weight, f"The {len(rows):,} validation rows")
            except InputError as error:
                raise UnavailableError(
                    f"{error} Change the split, or select by cross-validation with one such as 80/0/20."
                ) from None

    @property
    def best_lambda(self) -> float:
        """The parameter value of the selected fit."""
        return float(self.lambdas[self.best])

    @property
    def best_fit(self) -> Fit:
        """The selected fit."""
        return self.path.fit(self.best)


class UnselectedModel(Tuned):
    """A model's fits at given parameter values, with no point selected.

    Parameters
    ----------
    model : Tuned
    lambdas : ndarray of shape (n_fits,)
        Ascending parameter values.
    """

    def __init__(self, model: Tuned, lambdas: Array) -> None:
        super().__init__(model.name, model.context)
        self._path = model.path_at(lambdas)

    @tracked_property
    def lambdas(self) -> Array:
        """The given parameter values."""
        return self._path.lambdas

    @tracked_property
    def path(self) -> Path:
        """The fits at `lambdas`."""
        return self._path

    @property
    def rule(self) -> None:
        return None
