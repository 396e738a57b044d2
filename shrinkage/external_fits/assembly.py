"""Create a study from the options: for a table, a saved path or a fitted model."""

from dataclasses import replace
from typing import Any

import numpy as np

from shrinkage.data.table import Table
from shrinkage.errors import UsageError
from shrinkage.models import (
    ExternalFits,
    Indices,
    PrecomputedPath,
    Study,
    UnavailableError,
    find_nearest_fit,
    get_loss,
)
from shrinkage.registry import DEFAULT_MODELS
from shrinkage.settings.data import ROLE_FIELDS
from shrinkage.settings.fit import FitOptions, PathSource

_HINTS = {
    "data": " Add --data FILE and --target COLUMN.",
    "choice": " Give --choose NUMBER, or a rule such as min, for which a path needs its --data and --target.",
    "model": " To name its model, use --path MODEL=FILE; or add its rows with --data and --target.",
}


def describe_unavailable(error: UnavailableError) -> str:
    """Return the message of `error`, followed by the option that supplies what is missing."""
    return f"{error}{_HINTS.get(error.missing or '', '')}"


def create_study(table: Table, fit: FitOptions, **changes: Any) -> Study:
    """Create the study of `table`. `changes` are arguments of `Study` that override those from `fit`."""
    if fit.split_column and table.row_subsets is None:
        raise UsageError(f"--split names the column '{fit.split_column}', which this table does not have.")
    arguments: dict[str, Any] = {"parts": table.row_subsets} if fit.split_column else {"split": fit.split}
    for name in ("shuffle", "seed", "points", "lambda_range", "l1_ratio", "metric"):
        arguments[name] = getattr(fit, name)
    for name in ("family", "penalty_factor", *ROLE_FIELDS.values()):
        arguments[name] = getattr(table, name)
    arguments["folds"] = None if fit.fold_column else fit.folds
    arguments["choose"] = dict(fit.choose)
    return Study(table.X, table.y, **arguments | changes)


def create_path_study(
    source: PathSource, family: str, fit: FitOptions, scene_name: str
) -> tuple[Table, Study]:
    """Create the study of a path without rows. Its zeros, and `scene_name` if given, determine its model."""
    from shrinkage.external_fits.path_file import read_path

    saved = read_path(source.source)
    sparse_model = "elastic_net" if scene_name.startswith("elastic_net") else "lasso"
    model = source.model or (sparse_model if saved.path.events else "ridge")
    table = Table(np.empty((0, len(saved.features))), np.empty(0), saved.features, "y", notices=saved.notices)
    if family == "binomial":
        table = replace(table, positive_label="1", negative_label="0")
    # A rule needs held-out scores. It is left unconsumed, since it may be a whole book's setting.
    choose = {name: choice for name, choice in fit.choose if not isinstance(choice, str) or choice == "none"}
    path = replace(saved.path, loss=get_loss(table.family))
    external = ExternalFits(PrecomputedPath(model, path), overridden_options=frozenset({"points"}))
    points = len(saved.path.lambdas)
    return table, Study(
        None,
        None,
        seed=fit.seed,
        points=points,
        l1_ratio=fit.l1_ratio,
        family=table.family,
        choose=choose,
        external=external,
    )


def load_path_arguments(source: PathSource, table: Table, fit: FitOptions) -> tuple[Table, dict[str, Any]]:
    """Return `table` restricted to the path's features, and the `Study` arguments that include the path."""
    from shrinkage.external_fits.path_file import read_path
    from shrinkage.external_fits.path_rows import identify_path, select_path_features

    saved = read_path(source.source, table.features)
    table = select_path_features(saved, table)
    training = create_study(table, fit).train.indices
    match = identify_path(
        saved, table, training, [source.model] if source.model else DEFAULT_MODELS, fit.l1_ratio
    )
    precomputed, choose = match.precomputed, dict(fit.choose)
    if isinstance(lam := choose.get(precomputed.model), float):  # on the file's scale
        choose[precomputed.model] = float(precomputed.path.lambdas[find_nearest_fit(saved.path.lambdas, lam)])
    rows = "all the rows, so none is held out" if len(match.rows) == len(table.y) else "the training rows"
    notice = f"{saved.label} is a path of {precomputed.model}, fitted to {rows}."
    if match.lambda_factor != 1:
        notice += f" Its λ is on glmnet's scale, and is multiplied by {match.lambda_factor:.6g}."
    if not precomputed.checked:
        notice += f" Its KKT violation is {match.violation:.1g}·sd(column)·sd(y), and it is not refitted."
    table = replace(table, notices=(*table.notices, *saved.notices, notice))
    arguments, overridden = train_on_rows(match.rows, training, table)
    return table, arguments | {
        "external": ExternalFits(precomputed, overridden_options=frozenset(overridden)),
        "choose": choose,
        "standardize": match.standardize,
        "l1_ratio": match.l1_ratio,
    }


def train_on_rows(rows: Indices, training: Indices, table: Table) -> tuple[dict[str, Any], set[str]]:
    """Return the arguments that hold out no row that was fitted, and the options that they override."""
    if len(rows) == len(training):
        return {}, set()
    return {"parts": np.zeros(len(table.y), int)}, {"split"}
