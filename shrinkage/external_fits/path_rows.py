"""Match a saved path to a table.

A file does not record its training rows, its units or the scale of its λ. Every candidate interpretation
is therefore checked against the KKT conditions, which only the correct one satisfies.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from shrinkage.data.keywords import TRUE_KEYWORDS
from shrinkage.data.table import Table
from shrinkage.errors import UsageError
from shrinkage.external_fits.path_file import SavedPath, normalize_name
from shrinkage.models import (
    KKT_TOLERANCE,
    Indices,
    Path,
    PrecomputedPath,
    TrainingData,
    TuningConfig,
)
from shrinkage.registry import get_estimator_class
from shrinkage.suggestions import format_suggestion

MAX_MATCH_VIOLATION = 5e-3  # in sd(column)·sd(y); libraries' default tolerances stay below it


@dataclass(frozen=True, eq=False)
class PathMatch:
    """One interpretation of a saved path, converted to the study's units, with its largest KKT violation."""

    precomputed: PrecomputedPath
    rows: Indices
    standardize: bool
    l1_ratio: float
    lambda_factor: float  # the model's λ divided by the file's
    violation: float


def select_path_features(saved: SavedPath, table: Table) -> Table:
    """Return `table` with only the features of `saved`, in that order."""
    columns = list(_match_columns(saved, table.features))
    return replace(
        table,
        X=table.X[:, columns],
        features=tuple(table.features[column] for column in columns),
        origins=tuple(table.origins[column] for column in columns),
    )


def _match_columns(saved: SavedPath, features: Sequence[str]) -> Iterator[int]:
    """Match each name exactly, else normalised, else as a boolean column's indicator, such as UrbanYes."""
    exact, path_names = {feature: column for column, feature in enumerate(features)}, set(saved.features)
    normalized, indicators = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
    for feature in exact.keys() - path_names:
        key = normalize_name(feature)
        normalized[key].append(exact[feature])
        for word in TRUE_KEYWORDS:
            indicators[key + word].append(exact[feature])
    for name in saved.features:
        matches = (
            [exact[name]]
            if name in exact
            else normalized[normalize_name(name)] or indicators[normalize_name(name)]
        )
        if len(matches) != 1:
            raise UsageError(
                f"{saved.label} has '{name}', which is not one of the table's features."
                f"{format_suggestion(name, features)} Use the same names in both, or omit --data."
            )
        yield matches[0]


def identify_path(
    saved: SavedPath, table: Table, training: Indices, models: Sequence[str], l1_ratio: float
) -> PathMatch:
    """Find the interpretation under which `saved` is optimal.

    Parameters
    ----------
    saved : SavedPath
    table : Table
        With the path's features, in its order.
    training : ndarray
        The training indices. The path may have been fitted to these or to all rows.
    models : sequence of str
        The names of the candidate models.
    l1_ratio : float
        The elastic net's ratio, on scikit-learn's or glmnet's scale.

    Raises
    ------
    UsageError
        If no interpretation is within `MAX_MATCH_VIOLATION` of optimal.
    """
    row_sets = [training] if len(training) == len(table.y) else [training, np.arange(len(table.y))]
    candidates = (
        match for rows in row_sets for match in _iterate_matches(saved.path, table, rows, models, l1_ratio)
    )
    # Among candidates that differ only by rounding, the first and simplest wins.
    best = min(candidates, key=lambda match: max(match.violation, KKT_TOLERANCE))
    if best.violation <= MAX_MATCH_VIOLATION:
        return best
    causes = (
        "It may have been fitted to other rows (mark them with --split COLUMN), with another L1 ratio (give "
        "--l1-ratio), with penalty factors or sample weights (give --penalty-factor or --weights), or with "
        "no intercept."
    )
    if table.positive_label is not None:
        causes += (
            f" It was checked as logistic regression for the class '{table.positive_label}'; to change that, "
            "give --positive or --family gaussian."
        )
    raise UsageError(
        f"{saved.label} is not a path of {' or '.join(models)} for '{table.target}' on this table's "
        f"training rows or on all its rows: its smallest KKT violation is {best.violation:.2g}"
        f"·sd(column)·sd(y). {causes} Omit --data to draw it unchecked."
    )


def _iterate_matches(
    path: Path, table: Table, rows: Indices, models: Sequence[str], l1_ratio: float
) -> Iterator[PathMatch]:
    n, factors = len(rows), table.penalty_factor
    unscaled = TrainingData.from_arrays(table.X, table.y, table.family, table.sample_weight, factors)
    unscaled = unscaled.select_rows(rows)
    scaled = replace(unscaled, standardize=True)
    scaled.objective.require_signal()
    sd = scaled.objective.scale
    # The columns that the penalty applied to, and the unit of the columns that the coefficients are for.
    forms = [(scaled, sd), (scaled, np.ones_like(sd)), (scaled, sd * np.sqrt(n / (n - 1))), (unscaled, 1.0)]
    # glmnet standardises a numeric target, and rescales penalty factors to a mean of 1.
    y_sd = scaled.objective.y_scale if table.positive_label is None else 1.0
    mean_factor = 1.0 if factors is None else float(factors.mean())
    for name in models:
        estimator_class = get_estimator_class(name)
        glmnet_factor, glmnet_ratio = estimator_class.convert_glmnet_penalty(l1_ratio, n, y_sd)
        for factor, ratio in dict.fromkeys([(1.0, l1_ratio), (glmnet_factor / mean_factor, glmnet_ratio)]):
            for data, unit in forms:
                lambdas, raw = factor * path.lambdas, path.coefficients / unit
                checker = estimator_class(data, TuningConfig(l1_ratio=ratio)).kkt_checker
                if checker is None:
                    raise UsageError(f"A path of '{name}' cannot be checked against a table. Omit --data.")
                if estimator_class.spec.is_sparse:
                    raw = checker.remove_rounding_noise(raw)
                violation = float(checker.compute_violations(lambdas, raw).max())
                fits = Path(lambdas, raw, checker.compute_intercepts(raw), loss=data.loss)
                if data.standardize:  # to the units of the columns that the penalty applies to
                    intercepts = fits.intercepts + raw @ data.objective.mean
                    fits = replace(fits, coefficients=raw * sd, intercepts=intercepts)
                precomputed = PrecomputedPath(name, fits, violation <= KKT_TOLERANCE)
                yield PathMatch(precomputed, rows, data.standardize, ratio, factor, violation)
