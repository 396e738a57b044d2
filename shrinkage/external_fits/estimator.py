"""Read a fitted scikit-learn estimator, Pipeline or search. The user's object is never modified."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import (
    ElasticNet,
    ElasticNetCV,
    Lasso,
    LassoCV,
    LogisticRegression,
    LogisticRegressionCV,
    Ridge,
    RidgeCV,
)
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline

from shrinkage.data.raw_table import format_cell
from shrinkage.errors import UsageError
from shrinkage.models import Fit, TrainingData, get_loss

MIN_NEUTRAL_INTERCEPT_SCALING = 100  # liblinear divides its penalty on the intercept by the scaling
_L1_RATIO_BY_CLASS = {Lasso: 1.0, LassoCV: 1.0, Ridge: 0.0, RidgeCV: 0.0}
_L1_RATIO_BY_PENALTY = {"l1": 1.0, "l2": 0.0}
_CLASSIFIERS = (LogisticRegression, LogisticRegressionCV)
_MODEL_BY_L1_RATIO = {0.0: "ridge", 1.0: "lasso"}


@dataclass(frozen=True, eq=False)
class FittedEstimator:
    """The parts of a fitted model.

    Attributes
    ----------
    predictor : estimator
        The final step.
    transformers : list of estimators
        The preceding steps, with nested Pipelines flattened.
    search : GridSearchCV, RandomizedSearchCV or None
        The search that selected the model.
    parameter_prefix : str
        The prefix of the predictor's parameters in `search`.
    is_reversed : bool
        Whether the table's positive class is the classifier's first.
    """

    predictor: Any
    transformers: list[Any]
    search: Any = None
    parameter_prefix: str = ""
    is_reversed: bool = False

    @property
    def is_classifier(self) -> bool:
        """Whether the model is a logistic regression."""
        return isinstance(self.predictor, _CLASSIFIERS)

    @property
    def class_labels(self) -> list[str]:
        """A classifier's two classes as text. It predicts the second."""
        return [format_cell(label) for label in self.predictor.classes_.tolist()]

    @property
    def class_weight(self) -> Any:
        """The classifier's `class_weight`, or None."""
        return getattr(self.predictor, "class_weight", None)

    @property
    def penalizes_intercept(self) -> bool:
        """Whether the solver's penalty on the intercept is more than negligible."""
        is_liblinear = getattr(self.predictor, "solver", None) == "liblinear"
        return is_liblinear and self.predictor.intercept_scaling < MIN_NEUTRAL_INTERCEPT_SCALING

    @property
    def alpha(self) -> float:
        """The fixed or selected `alpha`, or for a classifier 1/C."""
        value = float(self._get_fitted_parameter("C" if self.is_classifier else "alpha"))
        return 1 / value if self.is_classifier else value

    @property
    def l1_ratio(self) -> float:
        """The fixed or selected fraction of the penalty that is L1."""
        for estimator_class, ratio in _L1_RATIO_BY_CLASS.items():
            if isinstance(self.predictor, estimator_class):
                return ratio
        # Before scikit-learn 1.8, `penalty` overrides `l1_ratio`.
        penalty = getattr(self.predictor, "penalty", "")
        return _L1_RATIO_BY_PENALTY.get(penalty, float(self._get_fitted_parameter("l1_ratio") or 0))

    @property
    def is_elastic_net(self) -> bool:
        """Whether the model sets the elastic net's ratio, as a plain L1 or L2 penalty does not."""
        if not self.is_classifier:
            return not isinstance(self.predictor, tuple(_L1_RATIO_BY_CLASS))
        candidates = getattr(self.search, "cv_results_", {}).get(f"param_{self.parameter_prefix}l1_ratio", ())
        is_searched = max(len(set(candidates)), len(getattr(self.predictor, "l1_ratios_", ()))) > 1
        return is_searched or 0 < self.l1_ratio < 1

    @property
    def model_names(self) -> list[str]:
        """The equivalent models. An elastic net with `l1_ratio` 1 is also the lasso, and with 0 is ridge."""
        name = _MODEL_BY_L1_RATIO.get(self.l1_ratio, "elastic_net")
        return [name, "elastic_net"] if self.is_elastic_net and self.l1_ratio == 1 else [name]

    def compute_lambda_factor(self, data: TrainingData, is_ridge: bool | None = None) -> float:
        """Return λ / `alpha` on the rows `data`, for ridge or a sparse model (default: as the model is)."""
        row_count = len(data.y)
        total_weight = row_count if data.sample_weight is None else float(data.sample_weight.sum())
        # Ridge and logistic regression sum the loss over the rows. The lasso and the elastic net average it.
        divisor = total_weight if self.is_classifier or isinstance(self.predictor, Ridge | RidgeCV) else 1
        return (row_count if (self.l1_ratio == 0 if is_ridge is None else is_ridge) else 1) / divisor

    @property
    def fit(self) -> Fit:
        """The predictor's coefficients and intercept, for the table's positive class."""
        sign, loss = -1 if self.is_reversed else 1, get_loss("binomial" if self.is_classifier else "gaussian")
        coefficients, intercept = np.ravel(self.predictor.coef_), np.ravel(self.predictor.intercept_)[0]
        return Fit(sign * coefficients.astype(float), sign * float(intercept), loss)

    def _get_fitted_parameter(self, name: str) -> Any:
        return np.ravel(getattr(self.predictor, f"{name}_", getattr(self.predictor, name, 0)))[0]


def read_estimator(model: Any) -> FittedEstimator:
    """Unwrap and validate the value of `model=`. Raises `UsageError` if it is not supported."""
    predictor, transformers, search, prefix = model, [], None, ""
    while isinstance(predictor, Pipeline | GridSearchCV | RandomizedSearchCV):
        if isinstance(predictor, Pipeline):
            *steps, (name, predictor) = predictor.steps
            transformers += _flatten_steps(steps)
            prefix += f"{name}__"
        elif search is not None:
            raise UsageError("model= does not support a search nested in a search. Pass the inner one.")
        elif not hasattr(predictor, "best_estimator_"):
            raise UsageError(
                f"This {type(predictor).__name__} is not fitted. Call fit(X, y), with refit=True."
            )
        else:
            search, predictor, prefix = predictor, predictor.best_estimator_, ""
    class_name = type(predictor).__name__
    if not issubclass(type(predictor), (*_L1_RATIO_BY_CLASS, ElasticNet, ElasticNetCV, *_CLASSIFIERS)):
        raise UsageError(
            "model= must be a Lasso, Ridge, ElasticNet or LogisticRegression, its CV class, or a Pipeline or "
            f"GridSearchCV that ends in one, not {class_name}."
        )
    if not hasattr(predictor, "coef_"):
        raise UsageError(f"This {class_name} is not fitted. Call fit(X, y) first.")
    if (class_count := len(getattr(predictor, "classes_", ()))) > 2:
        raise UsageError(f"This {class_name} has {class_count} classes. Fit it to two, as with y == LEVEL.")
    if not getattr(predictor, "refit", True):
        raise UsageError(f"With refit=False, a {class_name} averages its folds' fits. Use refit=True.")
    if np.size(predictor.intercept_) > 1:
        raise UsageError(f"This {class_name} has several targets. Fit it to one.")
    if not predictor.fit_intercept or getattr(predictor, "positive", False):
        raise UsageError(f"model= requires a {class_name} with fit_intercept=True and positive=False.")
    estimator = FittedEstimator(predictor, transformers, search, prefix)
    if estimator.is_classifier and (not estimator.alpha or getattr(predictor, "penalty", "") is None):
        raise UsageError(f"This {class_name} has no penalty, which a log axis cannot show. Use a finite C.")
    if not estimator.alpha > 0:
        raise UsageError(f"This {class_name} has alpha=0, which a log axis cannot show. Use alpha > 0.")
    return estimator


def _flatten_steps(steps: list[tuple[str, Any]]) -> list[Any]:
    nested = (_flatten_steps(step.steps) if isinstance(step, Pipeline) else [step] for _, step in steps)
    return [step for group in nested for step in group if step not in (None, "passthrough")]
