"""Record which options a result depends on, so that an option with no effect can be rejected."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class tracked_property(Generic[T]):
    """A cached property that adds its option dependencies to `instance.consumed_options` on every access.

    A study is shared between jobs, so the job that reads a result may not be the one that computed it.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self._key, self.__doc__ = compute, f"_cached_{compute.__qualname__}", compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        consumed: set[str] = instance.consumed_options
        if self._key not in vars(instance):
            previous = set(consumed)
            consumed.clear()
            try:
                vars(instance)[self._key] = self._compute(instance), frozenset(consumed)
            finally:
                consumed |= previous
        value: T
        value, dependencies = vars(instance)[self._key]
        consumed |= dependencies
        return value
