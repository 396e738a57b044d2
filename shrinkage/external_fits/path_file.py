"""Read a coefficient path that another program saved."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path as FilePath

import numpy as np

from shrinkage.data.sources import read_variables
from shrinkage.data.type_inference import Variable
from shrinkage.errors import UsageError
from shrinkage.models import Array, Path
from shrinkage.settings.fit import MAX_LAMBDA, InMemory

_PENALTY_NAMES = ("lambda", "lambdas", "λ", "alpha", "alphas", "α")  # by priority: glmnet has both
_INTERCEPT_NAMES = ("intercept", "xintercept")
# What glmnet, statsmodels and scikit-learn call their other per-fit outputs.
_STATISTIC_NAMES = ("a0", "const", "df", "dev", "devratio", "nzero", "mse", "cvm", "cvsd", "cvup", "cvlo")
_LAYOUT_HINT = (
    "It needs a column named lambda or alpha and one column per feature. From glmnet: "
    'write.csv(cbind(lambda = fit$lambda, t(as.matrix(coef(fit)))), "path.csv")'
)
GLMNET_ZERO_RATIO = 1e-20  # of a coefficient to its value in the next fit
SHRUNK_RATIO = 0.1  # of a coefficient at the largest λ to its maximum


@dataclass(frozen=True, eq=False)
class SavedPath:
    """A path in the units and λ scale of the program that saved it, without its intercepts."""

    label: str  # its name in messages
    features: tuple[str, ...]
    path: Path
    notices: tuple[str, ...]


def normalize_name(name: str) -> str:
    """Remove case and punctuation from `name`, so that LeagueN, League_N and League=N are equal."""
    return re.sub(r"[\W_]+", "", name.casefold())


def read_path(source: FilePath | InMemory, table_features: Sequence[str] = ()) -> SavedPath:
    """Read a path, leaving out the columns that are not coefficients.

    Parameters
    ----------
    source : pathlib.Path or InMemory
        A table file or a DataFrame, with a row or a column per fit.
    table_features : sequence of str
        The features of the path's table, if it was given. Their columns are always coefficients.

    Raises
    ------
    UsageError
        If `source` is not a path.
    """
    label = str(source) if isinstance(source, FilePath) else "The path"
    variables = read_variables(source if isinstance(source, FilePath) else source.value)
    try:
        columns = _extract_columns(variables)
        lambdas = _pop_lambdas(columns)
        statistics = _pop_statistics(columns, {normalize_name(name) for name in table_features})
        features = tuple(columns)
        if not features:
            raise UsageError(f"It has no coefficient columns. {_LAYOUT_HINT}")
        coefficients = np.column_stack([columns[name] for name in features])
        _require_complete(lambdas, coefficients, features)
        path = _create_sorted_path(lambdas, coefficients)
        if not table_features:  # with a table, the KKT conditions are checked instead
            _require_shrinkage(path, features)
    except UsageError as error:
        raise UsageError(f"{label}: {error}") from None
    notices = [f"{label}: Left out the fit at λ = 0, which a log axis cannot show."] if 0 in lambdas else []
    if statistics:
        notices.append(
            f"{label}: Left out columns that are not coefficients: {', '.join(map(repr, statistics))}."
        )
    return SavedPath(label, features, path, tuple(notices))


def _extract_columns(variables: list[Variable]) -> dict[str, Array]:
    """Return the values by name, whether each fit is a row or, as in glmnet's `coef`, a column."""
    first, *others = variables
    labels = []
    if first.levels and not np.isnan(first.values).any():
        labels = [first.levels[int(code)] for code in first.values]
    is_transposed = any(normalize_name(label) in _PENALTY_NAMES for label in labels)
    numeric = others if is_transposed or not first.name else variables  # R and pandas leave row names unnamed
    for variable in numeric:
        if variable.levels:
            raise UsageError(f"Column '{variable.name}' contains text. {_LAYOUT_HINT}")
    names, values = [variable.name for variable in numeric], [variable.values for variable in numeric]
    if is_transposed:
        names, values = labels, list(np.transpose(values))
    columns: dict[str, Array] = {}
    for name, column in zip(names, values, strict=True):
        if name in columns:
            raise UsageError(f"It has the column '{name}' twice. Rename one.")
        if normalize_name(name) not in _INTERCEPT_NAMES:  # R's model.matrix adds a second one
            columns[name] = column
    return columns


def _pop_lambdas(columns: dict[str, Array]) -> Array:
    for penalty_name in _PENALTY_NAMES:
        for name in columns:
            if normalize_name(name) == penalty_name:
                return columns.pop(name)
    raise UsageError(f"It has no λ column. {_LAYOUT_HINT}")


def _pop_statistics(columns: dict[str, Array], feature_keys: set[str]) -> list[str]:
    """Remove row counters and known per-fit statistics, and return their names."""

    def is_statistic(name: str, values: Array) -> bool:
        is_counter = len(values) > 4 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())
        return normalize_name(name) not in feature_keys and (
            is_counter or normalize_name(name) in _STATISTIC_NAMES
        )

    names = [name for name, values in columns.items() if is_statistic(name, values)]
    for name in names:
        del columns[name]
    return names


def _require_complete(lambdas: Array, coefficients: Array, features: tuple[str, ...]) -> None:
    if not (lambdas >= 0).all():
        raise UsageError(
            f"The λ of fit {int(np.argmin(lambdas >= 0)) + 1} is missing or negative. Save λ, not log λ."
        )
    if np.isnan(coefficients).any():
        fit, feature = np.argwhere(np.isnan(coefficients))[0]
        raise UsageError(f"'{features[feature]}' has no value at λ = {lambdas[fit]:g}. Write 0 for a zero.")


def _require_shrinkage(path: Path, features: tuple[str, ...]) -> None:
    """Reject a column that cannot be a penalised coefficient."""
    magnitudes = np.abs(path.coefficients)
    is_shrunk = magnitudes[-1] <= SHRUNK_RATIO * magnitudes.max(axis=0)
    # Once every other coefficient has shrunk, a penalised one can only decrease.
    is_invalid = ~is_shrunk & (magnitudes[-1] >= magnitudes[-2])
    if is_invalid.any() and (is_shrunk | is_invalid).all() and magnitudes[:, is_shrunk].any():
        raise UsageError(
            f"Column '{features[is_invalid.argmax()]}' does not shrink at the largest λ as the others do, "
            "so it is not a penalised coefficient. Delete that column, or if it was left unpenalised, give "
            "--data and --penalty-factor."
        )
    # The number of non-zero coefficients, under any name.
    for index in np.flatnonzero((path.coefficients % 1 == 0).all(axis=0) & (magnitudes.max(axis=0) > 1)):
        if (
            len(magnitudes) > 4
            and (path.coefficients[:, index] == path.counts - (magnitudes[:, index] > 0)).all()
        ):
            raise UsageError(
                f"Column '{features[index]}' counts the non-zero coefficients. Delete that column."
            )


def _create_sorted_path(lambdas: Array, coefficients: Array) -> Path:
    unique, first_indices, inverse = np.unique(lambdas, return_index=True, return_inverse=True)
    conflicts = (coefficients != coefficients[first_indices][inverse]).any(axis=1)
    if conflicts.any():
        raise UsageError(
            f"It has different fits at λ = {lambdas[conflicts.argmax()]:g}. Save one path, with λ unrounded."
        )
    fits, is_drawable = coefficients[first_indices] + 0.0, unique > 0
    # glmnet fits the first point of a ridge path at an infinite λ, but lists it under a finite one.
    last = np.abs(fits[-1])
    is_drawable[-1] &= not ((last > 0) & (last < GLMNET_ZERO_RATIO * np.abs(fits[-2:]).max(axis=0))).any()
    if is_drawable.sum() < 2:
        raise UsageError("A path needs fits at two or more values of λ above 0.")
    if np.abs(np.log(unique[is_drawable])).max() > np.log(MAX_LAMBDA):
        raise UsageError(f"λ must be from {1 / MAX_LAMBDA:g} to {MAX_LAMBDA:g}.")
    if not fits.any():
        raise UsageError("Every coefficient is 0. Fit the path at smaller values of λ.")
    return Path(unique[is_drawable], fits[is_drawable], np.zeros(is_drawable.sum()))
