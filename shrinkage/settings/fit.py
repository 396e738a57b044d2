"""The options that split the rows, fit the paths and select λ."""

import math
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shrinkage.errors import UsageError
from shrinkage.registry import get_model_names
from shrinkage.settings.definition import (
    define_option,
    parse_bool,
    parse_float,
    parse_int,
    parse_list,
    parse_pairs,
    parse_string,
    resolve_existing_file,
)
from shrinkage.settings.validation import check_choice, check_range, create_option_error
from shrinkage.suggestions import format_suggestion

TEXTBOOK_MODELS = ("lasso", "ridge")  # the models that --solver textbook can fit
METRICS = ("mse", "mae", "deviance", "auc", "misclassification")
MAX_POINTS = 2000
MAX_LAMBDA = 1e150  # keeps an axis, with its margins, within the range of a float


@dataclass(frozen=True, eq=False)
class InMemory:
    """A Python object as an option's value. It is compared by identity, and serialized as `name`."""

    name: str
    value: Any = field(compare=False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, InMemory) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)


@dataclass(frozen=True)
class FunctionInFile:
    """The function named `function` in the Python file `file`."""

    file: Path
    function: str


@dataclass(frozen=True)
class PathSource:
    """A precomputed path: a file or a DataFrame, and its model's name if the user specified it."""

    source: Path | InMemory
    model: str | None = None


class UniformChoice(tuple[tuple[str, str | float], ...]):
    """The (model, choice) pairs of a --choose value that names no model, and so applies to all."""

    __slots__ = ()


Solver = str | FunctionInFile | InMemory  # a string is "exact" or "textbook"


def _parse_split(value: str | Iterable[float]) -> tuple[float, ...] | str:
    """Return the proportions in "60/20/20", "60:20:20" or "60,20,20". Any other string names a column."""
    if isinstance(value, str):
        number = r"[\d\s.%+-]*"
        if not re.fullmatch(rf"{number}(([/:]{number})+|(,{number}){{2}})", value):
            return value
        value = [float(part.strip("% ")) for part in re.split("[/:,]", value)]
    proportions = map(parse_float, value)
    return tuple(int(proportion) if proportion.is_integer() else proportion for proportion in proportions)


def _parse_range(value: Iterable[float]) -> tuple[float, float]:
    low, high = value
    return parse_float(low), parse_float(high)


def _parse_folds(value: Any) -> int | str:
    if isinstance(value, str) and not re.fullmatch(r"[\d\s.+-]*", value):
        return value  # "loo", or a column
    if parse_int(value) < 2:
        raise ValueError
    return parse_int(value)


def _parse_model_pairs(flag: str, value: Any) -> list[tuple[str, Any]]:
    """Return the pairs of MODEL=VALUE,… or of a dict, in the registry's order."""
    values = {name.replace("-", "_"): item for name, item in parse_pairs(value)}
    model_names = get_model_names()
    for name in values:
        if name not in model_names:
            raise UsageError(
                f"{flag} names an unknown model, '{name}'.{format_suggestion(name, model_names)} "
                f"Choose from {', '.join(model_names)}."
            )
    return [(model, values[model]) for model in model_names if model in values]


def _parse_methods(value: Any) -> tuple[str, ...]:
    names = [name for name in parse_list(value) if name != "ols"]  # the unpenalised fit is always included
    if not names:
        raise ValueError
    return tuple(model for model, _ in _parse_model_pairs("--methods", dict.fromkeys(names)))


def _parse_choices(value: Any) -> tuple[tuple[str, str | float], ...]:
    if isinstance(value, dict | list) or "=" in str(value):
        return tuple((model, _parse_choice(item)) for model, item in _parse_model_pairs("--choose", value))
    return UniformChoice((model, _parse_choice(value)) for model in get_model_names())


def _parse_choice(value: Any) -> str | float:
    if value in ("min", "one-se", "one_se", "aic", "bic", "cp", "none"):
        return str(value).replace("-", "_")
    if not 0 < parse_float(value) < math.inf:
        raise ValueError
    return parse_float(value)


def _parse_solvers(value: Any, base_directory: Path) -> str | tuple[tuple[str, Solver], ...]:
    if value in ("exact", "textbook"):
        return str(value)
    if callable(value):
        raise UsageError("--solver needs to know the model of a function. Pass solver={'lasso': function}.")
    pairs = _parse_model_pairs("--solver", value)
    return tuple((model, _parse_solver(model, item, base_directory)) for model, item in pairs)


def _parse_solver(model: str, value: Any, base_directory: Path) -> Solver:
    if callable(value):
        return InMemory(getattr(value, "__name__", type(value).__name__), value)
    if value == "textbook" and model not in TEXTBOOK_MODELS:
        raise UsageError(
            f"--solver textbook is available only for {' and '.join(TEXTBOOK_MODELS)}, not {model}."
        )
    if value in ("exact", "textbook"):
        return str(value)
    file, _, function = str(value).rpartition(":")
    if not file.endswith(".py") or not function.isidentifier():
        raise ValueError
    return FunctionInFile(resolve_existing_file(file, base_directory), function)


def _parse_path_source(value: Any, base_directory: Path) -> PathSource:
    model = None
    if isinstance(value, dict):
        [(model, value)] = _parse_model_pairs("--path", value)
    elif isinstance(value, str) and value.partition("=")[0] in get_model_names():
        model, _, value = value.partition("=")
    if isinstance(value, str | os.PathLike):
        return PathSource(resolve_existing_file(value, base_directory), model)
    if not hasattr(value, "columns"):
        raise TypeError
    return PathSource(InMemory("path", value), model)


def _parse_estimator(value: Any) -> InMemory:
    if not hasattr(value, "get_params"):
        raise TypeError
    return InMemory(type(value).__name__, value)


def _get_choose_keys(choices: Iterable[tuple[str, object]]) -> list[str]:
    return [f"choose.{model}" for model, _ in choices]


def _get_solver_keys(solver: str | tuple[tuple[str, Solver], ...]) -> list[str]:
    return [f"solver.{model}" for model in (TEXTBOOK_MODELS if isinstance(solver, str) else dict(solver))]


@dataclass(frozen=True)
class FitOptions:
    """The parsed fit options. Each field's help text describes it. An invalid value raises UsageError."""

    split: tuple[float, float, float] | str = define_option(
        (60, 20, 20),
        "A/B/C|COL|COL=VALUE",
        "training, validation and test proportions; a column that assigns each row to one of them; "
        "or the column and value of the test rows (default: 60/20/20)",
        _parse_split,
        expected="numbers, like 60/20/20, or a column's name",
    )
    shuffle: bool = define_option(True, None, "shuffle the rows before the split (default: yes)", parse_bool)
    seed: int = define_option(0, "N", "the random seed of the shuffle (default: 0)", parse_int)
    points: int = define_option(50, "N", "the number of λ values on the grid (default: 50)", parse_int)
    lambda_range: tuple[float, float] | None = define_option(
        None, ("LO", "HI"), "the bounds of the grid", _parse_range, expected="two numbers"
    )
    l1_ratio: float = define_option(0.5, "R", "the elastic net's L1 ratio (default: 0.5)", parse_float)
    folds: int | str | None = define_option(
        None,
        "K|loo|COL",
        "the number of cross-validation folds, or the column of each row's fold (default: 5; for ridge, loo)",
        _parse_folds,
        expected="an integer from 2 up, loo for leave-one-out, or a column's name",
    )
    metric: str | None = define_option(
        None,
        "|".join(METRICS),
        "what scores held-out rows (default: mse; for two classes, deviance)",
        parse_string,
    )
    methods: tuple[str, ...] = define_option(
        (),
        "LIST",
        "the models that results and the comparing scenes cover",
        _parse_methods,
        expected="at least one model besides ols",
    )
    choose: tuple[tuple[str, str | float], ...] = define_option(
        (),
        "min|one-se|aic|bic|cp|none|NUMBER",
        "the chosen λ or size; for each model, as in lasso=5,ridge=one-se,pcr=3 (default: min)",
        _parse_choices,
        expected="min, one-se, aic, bic, cp, none or a number above 0; or one for each model, "
        "as in lasso=5,ridge=one-se",
        get_usage_keys=_get_choose_keys,
    )
    solver: str | tuple[tuple[str, Solver], ...] = define_option(
        "exact",
        "MODEL=FILE.py:FUNCTION",
        "a custom solver for the path; or textbook, the code that the chapters print (default: exact)",
        _parse_solvers,
        expected="exact, textbook or a function, as in lasso=code/lasso.py:coordinate_descent",
        takes_paths=True,
        get_usage_keys=_get_solver_keys,
    )
    path: PathSource | None = define_option(
        None,
        "[MODEL=]FILE",
        "a precomputed path: a column lambda or alpha, and one for each feature",
        _parse_path_source,
        expected="one file or DataFrame",
        takes_paths=True,
        tracked=False,  # it also determines the table's features, rows and scaling
    )
    model: InMemory | None = define_option(
        None,
        "ESTIMATOR",
        "a fitted Lasso, Ridge, ElasticNet or LogisticRegression, its CV form, Pipeline or GridSearchCV",
        _parse_estimator,
        expected="a fitted scikit-learn estimator or Pipeline",
        command_line=False,
        tracked=False,  # it also determines the table's features, rows and scaling
    )

    def __post_init__(self) -> None:
        self._check_split()
        if self.metric is not None:
            check_choice("metric", self.metric, METRICS)
        if self.seed < 0:
            raise create_option_error("seed", f"must be at least 0, not {self.seed}.")
        check_range("points", self.points, 2, MAX_POINTS)
        if self.lambda_range:
            low, high = self.lambda_range
            if not 0 < low < high < math.inf:
                raise create_option_error(
                    "lambda_range", f"takes two positive numbers, the smaller first, not {low:g} {high:g}."
                )
        numeric_choices = [choice for _, choice in self.choose if not isinstance(choice, str)]
        for name, values in ("lambda_range", self.lambda_range or ()), ("choose", numeric_choices):
            for value in values:
                check_range(name, value, 1 / MAX_LAMBDA, MAX_LAMBDA)
        if not 0 < self.l1_ratio <= 1:
            raise create_option_error(
                "l1_ratio",
                f"must be above 0 and at most 1, not {self.l1_ratio:g}. For 0, use the ridge scenes.",
            )
        if self.path and self.model:
            raise create_option_error("path", "and model= are mutually exclusive. Remove one of them.")

    def _check_split(self) -> None:
        split = self.split
        if isinstance(split, str):
            return
        if len(split) != 3 or not split[0] or not all(0 <= value < math.inf for value in split):
            raise create_option_error(
                "split",
                "takes three shares (training, validation, test), like 60/20/20, "
                f"not {'/'.join(map(str, split))}. None can be negative, and the first must be above 0.",
            )

    @property
    def split_column(self) -> str | None:
        """The value of `split` if it is COLUMN or COLUMN=VALUE, and otherwise None."""
        return self.split if isinstance(self.split, str) else None

    @property
    def fold_column(self) -> str | None:
        """The value of `folds` if it is COLUMN, and otherwise None."""
        return self.folds if isinstance(self.folds, str) and self.folds != "loo" else None

    @property
    def solvers(self) -> dict[str, Solver]:
        """The solver of each model that does not use the exact one, by model name."""
        pairs = dict.fromkeys(TEXTBOOK_MODELS, self.solver) if isinstance(self.solver, str) else self.solver
        return {model: solver for model, solver in dict(pairs).items() if solver != "exact"}

    @property
    def has_in_memory_input(self) -> bool:
        """Whether the fits depend on a Python object, whose changes the cache cannot detect."""
        sources = [self.model, self.path and self.path.source, *self.solvers.values()]
        return any(isinstance(source, InMemory) for source in sources)
