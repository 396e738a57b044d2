"""Import a package's rarely used modules on first access to one of their names."""

import importlib
import sys
from collections.abc import Callable
from typing import Any


def create_lazy_getattr(package: str, modules: tuple[str, ...]) -> Callable[[str], Any]:
    """Return a module-level `__getattr__` that finds `modules`, and the names of `__all__` in them.

    Parameters
    ----------
    package : str
        The package's `__name__`.
    modules : tuple of str
        Module names relative to `package`. They are imported in this order, until one has the name.
    """

    def get_attribute(name: str) -> Any:
        if name in modules:
            return importlib.import_module(f"{package}.{name}")
        if name in sys.modules[package].__all__:
            for module_name in modules:
                module = importlib.import_module(f"{package}.{module_name}")
                if hasattr(module, name):
                    return getattr(module, name)
        raise AttributeError(f"module '{package}' has no attribute '{name}'")

    return get_attribute
