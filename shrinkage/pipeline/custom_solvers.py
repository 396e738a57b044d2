"""Load and wrap the solver functions that --solver specifies."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from shrinkage.data.table import Table
from shrinkage.errors import ShrinkageError, UsageError
from shrinkage.models import Array, CustomSolver, create_textbook_solver
from shrinkage.pipeline.user_code import UserModule, format_user_frames
from shrinkage.settings.fit import FitOptions, FunctionInFile
from shrinkage.suggestions import format_suggestion


class SolverFunction:
    """Adapts a user's `f(X, y, lam)` to the signature `(X, y, lam, l1_ratio)`.

    Parameters
    ----------
    function : callable
        Receives `l1_ratio`, `sample_weight` and `penalty_factor` only through parameters of those names.
    label : str
        Identifies the solver in error messages.
    user_module : UserModule, optional
        The module that defines `function`, if it was loaded from a file.

    Raises
    ------
    UsageError
        If `function` does not accept three positional arguments.
    """

    def __init__(self, function: Callable[..., Any], label: str, user_module: UserModule | None = None):
        self.label, self.user_module = label, user_module
        self._function = function
        self._keywords: set[str] = set()
        try:
            with suppress(ValueError):  # a compiled function may have no signature
                signature = inspect.signature(function)
                self._keywords = signature.parameters.keys() & {"l1_ratio", "sample_weight", "penalty_factor"}
                signature.bind("X", "y", "lam", **dict.fromkeys(self._keywords))
        except TypeError as error:
            raise UsageError(f"--solver: {label} cannot be called with (X, y, lam): {error}.") from None

    def __call__(self, X: Array, y: Array, lam: float, l1_ratio: float, **arrays: Array) -> Any:
        if missing := sorted(arrays.keys() - self._keywords):
            raise UsageError(f"--solver: {self.label} needs a parameter named {missing[0]} for this fit.")
        values = {
            "l1_ratio": l1_ratio,
            "sample_weight": np.ones(len(y)),
            "penalty_factor": np.ones(X.shape[1]),
        } | arrays
        try:
            with self.user_module.activate() if self.user_module else _report_user_frames():
                return self._function(X, y, lam, **{name: values[name] for name in self._keywords})
        except Exception as error:  # a library function raises with no user frame in its traceback
            cause = error if isinstance(error, ShrinkageError) else f"{type(error).__name__}: {error}"
            raise ShrinkageError(f"The solver {self.label} failed at λ = {lam:.6g}. {cause}") from error


def load_custom_solvers(fit: FitOptions, table: Table) -> dict[str, CustomSolver]:
    """Load the solvers that replace the exact solver.

    Parameters
    ----------
    fit : FitOptions
        Its `solvers` are loaded.
    table : Table
        The table that they will fit.

    Returns
    -------
    dict
        The solvers by model name.

    Raises
    ------
    UsageError
        If a function is missing from its file, or has the wrong signature.
    """
    solvers, features = {}, table.features
    for model_name, source in fit.solvers.items():
        if isinstance(source, str):
            if (
                table.family != "gaussian"
                or table.sample_weight is not None
                or table.penalty_factor is not None
            ):
                raise UsageError(
                    "The textbook code is for unweighted least squares without penalty factors. Remove "
                    "--solver textbook, or for a two-valued target use --family gaussian."
                )
            solvers[model_name] = create_textbook_solver(model_name, features)
            continue
        function = (
            _load_function(source)
            if isinstance(source, FunctionInFile)
            else SolverFunction(source.value, source.name)
        )
        solvers[model_name] = CustomSolver(function, f"The solver {function.label}", features)
    return solvers


def _load_function(source: FunctionInFile) -> SolverFunction:
    with UserModule(source.file).execute() as user_module:
        functions = {name: value for name, value in vars(user_module.module).items() if callable(value)}
    if source.function not in functions:
        suggestion = format_suggestion(source.function, functions)
        raise UsageError(f"--solver: {source.file.name} has no function '{source.function}'.{suggestion}")
    return SolverFunction(functions[source.function], f"{source.file.name}:{source.function}", user_module)


@contextmanager
def _report_user_frames() -> Iterator[None]:
    """Re-raise an exception with its traceback frames outside this module."""
    try:
        yield
    except Exception as error:
        frames = format_user_frames(error, lambda filename: filename != __file__)
        raise ShrinkageError(f"{type(error).__name__}: {error}\n{frames}") from error
