"""Cross-validation of several models on the same folds, against their complexity."""

from dataclasses import dataclass

import numpy as np

from ..fits import Array
from ..selection.error_curves import ErrorCurve
from ..selection.tuned import Tuned


@dataclass(frozen=True, eq=False)
class ComplexityCurve:
    """A model's cross-validated score against its complexity, and its selected fit.

    Attributes
    ----------
    validation : ErrorCurve
        The score of each fit.
    complexities : ndarray of shape (n_fits,)
        Each fit's number of features or components or, for a penalty, its degrees of freedom.
    chosen_index : int or None
        The fit that the model's rule selects. "min" and "one_se" apply to `validation`.
    test_score : float or None
        The score of that fit on the test rows, if there are any.
    """

    validation: ErrorCurve
    complexities: Array
    chosen_index: int | None
    test_score: float | None

    @property
    def envelope(self) -> tuple[Array, Array]:
        """The ascending distinct complexities, and the best score at each."""
        order = np.lexsort((self.validation.metric.to_losses(self.validation.mean), self.complexities))
        complexities, first_indices = np.unique(self.complexities[order], return_index=True)
        return complexities, self.validation.mean[order[first_indices]]


def compute_complexity_curve(model: Tuned) -> ComplexityCurve:
    """Cross-validate a model on the study's folds, even if its default is leave-one-out.

    Parameters
    ----------
    model : Tuned

    Returns
    -------
    ComplexityCurve
    """
    validator, metric = model.context.cross_validator, model.metric
    curve: ErrorCurve = model.cross_validation
    path = model.path_at(curve.lambdas)
    if model.cross_validation.scheme != validator.scheme:
        scores = validator.summarize(validator.score_estimator(model.estimator, curve.lambdas, metric))
        curve = ErrorCurve(curve.lambdas, *scores, curve.counts, metric, curve.is_last_simplest)
    index = {"min": curve.best, "one_se": curve.one_se}.get(model.rule or "")
    if index is None and model.rule:  # a criterion's optimum may be outside the cross-validation's grid
        path = model.path
        scores = validator.summarize(validator.score_estimator(model.estimator, path.lambdas, metric))
        curve, index = (
            ErrorCurve(path.lambdas, *scores, path.counts, metric, curve.is_last_simplest),
            model.best,
        )
    test, test_score = model.context.split.test, None
    if index is not None and len(test):
        test_score = float(metric.score_path(path.fit(index).to_path(), test)[0])
    is_size = model.spec.parameter.is_integer
    complexities = path.lambdas if is_size else model.estimator.compute_degrees_of_freedom(path)
    return ComplexityCurve(curve, complexities, index, test_score)
