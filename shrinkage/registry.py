"""The registry of models. Listing them imports only the standard library, so planning a build is fast."""

import importlib
from functools import cache
from typing import Any, TypeVar

from shrinkage.assets import ASSETS

__all__ = ["DEFAULT_MODELS", "get_estimator_class", "get_model_names", "register_model"]

DEFAULT_MODELS = ("lasso", "ridge", "elastic_net")  # the models in results.json

EstimatorClass = TypeVar("EstimatorClass", bound=type[Any])

_estimator_classes: dict[str, type[Any]] = {}


def register_model(estimator_class: EstimatorClass) -> EstimatorClass:
    """Register a model under `estimator_class.spec.name`. Use it as a class decorator.

    Parameters
    ----------
    estimator_class : type
        A subclass of `shrinkage.models.PathEstimator`.

    Returns
    -------
    type
        `estimator_class`, unchanged.
    """
    _estimator_classes[estimator_class.spec.name] = estimator_class
    return estimator_class


def get_model_names() -> tuple[str, ...]:
    """Return the names of all built-in and registered models, with `DEFAULT_MODELS` first."""
    return tuple(dict.fromkeys([*DEFAULT_MODELS, *_list_built_in_models(), *_estimator_classes]))


def get_estimator_class(name: str) -> type[Any]:
    """Return a model's `PathEstimator` subclass, importing its module if necessary.

    Parameters
    ----------
    name : str
        One of `get_model_names()`.

    Raises
    ------
    KeyError
        If no model has that name.
    """
    if name not in _estimator_classes and name in _list_built_in_models():
        importlib.import_module(f"shrinkage.models.estimators.{name}")
    return _estimator_classes[name]


@cache
def _list_built_in_models() -> list[str]:
    return sorted(path.stem for path in (ASSETS.with_name("models") / "estimators").glob("[!_]*.py"))
