"""The effect of rescaling one feature on the lasso, with and without feature scaling."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..fits import Array, Matrix
from ..scaling import Scaling, robust_scaling, standard_scaling
from ..study import Study
from .feature_pairs import DUPLICATE_CORRELATION

MAX_FEATURES = 1000
SCALERS: dict[str, Callable[[Matrix, Array | None], Scaling] | None] = {
    "none": None,
    "standard": standard_scaling,
    "robust": lambda X, _: robust_scaling(X),  # like scikit-learn's RobustScaler, it takes no weights
}


@dataclass(frozen=True, eq=False)
class UnitChange:
    """Lasso fits before and after one feature is rescaled.

    Attributes
    ----------
    feature : int
        The index of the rescaled feature.
    lam : float
        The λ of every fit.
    fitted_features : list of int
        At most `MAX_FEATURES` features, without duplicates.
    coefficients : dict of str to ndarray of shape (2, n_features)
        For each key of `SCALERS`, the coefficients before and after, both on the initial scale.
    duplicate_count : int
        The number of features excluded as duplicates.
    """

    feature: int
    lam: float
    fitted_features: list[int]
    coefficients: dict[str, Array]
    duplicate_count: int


def simulate_unit_change(study: Study, factor: float) -> UnitChange:
    """Divide the penalised feature of largest lasso coefficient by `factor`, and refit under each scaler.

    Parameters
    ----------
    study : Study
        A study whose training rows are standardized.
    factor : float
        The ratio of the new unit to the old.

    Returns
    -------
    UnitChange
    """
    problem, estimator = study.problem, study.lasso.estimator
    data, lambda_max = estimator.data, estimator.lambda_max
    assert lambda_max is not None
    # Clip the selected λ, so that the support is not empty and the penalty is not negligible.
    lam = float(np.clip(study.lasso.best_lambda, 0.01 * lambda_max, 0.5 * lambda_max))
    magnitudes = np.abs(study.lasso.at(lam).coefficients)
    is_penalized = np.ones(problem.p, bool) if data.penalty_factor is None else data.penalty_factor > 0
    ranking = np.lexsort((-np.abs(problem.correlations), -magnitudes))[:MAX_FEATURES]
    # Rounding decides which of two duplicates the lasso selects, which would look like an effect of scaling.
    correlations = np.abs(problem.gram.get_block(ranking, ranking))
    is_duplicate = np.triu(correlations >= DUPLICATE_CORRELATION, 1).any(axis=0)
    ranking = ranking[~is_duplicate]
    features, rescaled_feature = np.sort(ranking), int(ranking[is_penalized[ranking].argmax()])
    data, coefficients = data.select_features(features), {}
    unit_vectors = np.ones(len(features)), np.where(features == rescaled_feature, factor, 1.0)
    for name, scaler in SCALERS.items():
        coefficients[name] = np.zeros((2, problem.p))
        for row, units in enumerate(unit_vectors):
            X = Scaling(0 * units, units).apply(data.X)
            if scaler:
                scaling = scaler(X, data.sample_weight)
                X, units = scaling.apply(X), units * scaling.scale
            path = type(estimator)(replace(data, X=X), estimator.config).fit_path(np.array([lam]))
            coefficients[name][row, features] = path.coefficients[0] / units
    return UnitChange(rescaled_feature, lam, features.tolist(), coefficients, int(is_duplicate.sum()))
