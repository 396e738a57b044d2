"""Load a scene's code for one render, from a source file or from a function."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Self

from shrinkage.catalogue import Scene
from shrinkage.errors import ShrinkageError
from shrinkage.pipeline.user_code import UserModule, format_user_frames


class SceneCode:
    """The module of a scene that is defined in a file.

    Parameters
    ----------
    scene : Scene
        The scene to load.

    Attributes
    ----------
    module : module
        Valid only inside `execute`.
    user_module : UserModule or None
        None unless the scene is a user's file.
    """

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.module = ModuleType(f"shrinkage_scene_{scene.name}")
        self.user_module: UserModule | None = None

    @contextmanager
    def execute(self) -> Iterator[Self]:
        """Execute the scene's source in a new module, which is unloaded when the context exits."""
        if not self.scene.is_built_in:
            with UserModule(self.scene.path).execute() as self.user_module:
                self.module = self.user_module.module
                yield self
            return
        self.module.__file__ = str(self.scene.path)
        sys.modules[self.module.__name__] = self.module  # `dataclasses` looks the module up by name
        try:
            exec(compile(self.scene.path.read_bytes(), self.scene.path, "exec"), vars(self.module))
            yield self
        finally:
            del sys.modules[self.module.__name__]

    @property
    def reads(self) -> list[str] | None:
        """The scene's `READS` and dynamic imports so far, relative to its directory; None if undeclared."""
        if self.user_module:
            return self.user_module.get_declared_inputs()
        return [] if self.scene.is_built_in else None

    @property
    def libraries(self) -> set[str]:
        """The installed packages that the user's code has imported so far."""
        return self.user_module.libraries if self.user_module else set()


class FunctionCode(SceneCode):
    """A synthetic module for `scene.function`, with the `STRINGS` from that function's globals."""

    @contextmanager
    def execute(self) -> Iterator[Self]:
        """Populate the module, and report exceptions with the function's traceback frames."""
        function = self.scene.function
        assert function
        setattr(self.module, self.scene.kind, function)
        unwrapped = inspect.unwrap(function)
        vars(self.module)["STRINGS"] = getattr(unwrapped, "__globals__", {}).get("STRINGS")
        source_filename = unwrapped.__code__.co_filename if inspect.isfunction(unwrapped) else None
        try:
            yield self
        except ShrinkageError:
            raise
        except Exception as error:
            if frames := format_user_frames(error, lambda filename: filename == source_filename):
                raise ShrinkageError(f"{type(error).__name__}: {error}\n{frames}") from error
            raise


def create_scene_code(scene: Scene) -> SceneCode:
    """Return the code of `scene`, which has no parts. It has not been executed."""
    return (FunctionCode if scene.function else SceneCode)(scene)
