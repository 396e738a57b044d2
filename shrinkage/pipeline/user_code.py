"""Execute a user's Python file, such as a scene or a solver, in isolation, and track its dependencies."""

import ast
import linecache
import os
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Self

from shrinkage.errors import ShrinkageError, UsageError
from shrinkage.storage.files import get_relative_path


class UserModule:
    """A user's Python file and its imports. Construction parses the source and executes nothing.

    Parameters
    ----------
    path : Path
        The source file.

    Attributes
    ----------
    local_modules : dict of str to Path
        The source files of the transitive imports that no installer manages, by module name.
        Execution adds those that static analysis cannot resolve, such as after `sys.path.insert`.
    libraries : set of str
        The top-level import names of the installed packages that these files import.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        name = f"shrinkage_user_{path.stem}"
        self.module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, str(self.path))))
        self.module.__file__ = str(self.path)
        self.local_modules: dict[str, Path] = {}
        self.libraries: set[str] = set()
        self._unresolved_names: set[str] = set()
        self._search_path = [str(self.path.parent), *sys.path]
        self._loaded_modules = {name: self.module}
        self._initial_names: set[str] | None = None  # the keys of sys.modules on entry to `activate`
        self._scan_imports(self.path, "")
        self._static_files = set(self.files)

    @property
    def files(self) -> list[Path]:
        """The source file, followed by those of `local_modules`."""
        return [self.path, *self.local_modules.values()]

    def get_declared_inputs(self) -> list[str] | None:
        """Return the executed module's `READS`, plus the source files that it imported dynamically.

        Returns
        -------
        list of str or None
            Paths relative to the module's directory, or None if it does not define `READS`.

        Raises
        ------
        UsageError
            If `READS` is not a list of existing paths.
        """
        names = getattr(self.module, "READS", None)
        if names is None:
            return None
        if not isinstance(names, list | tuple) or not all(isinstance(n, str | os.PathLike) for n in names):
            raise UsageError(
                f'READS in {self.path} must be a list of paths, such as ["sales.db"], not {names!r}.'
            )
        directory = self.path.parent
        for name in names:
            if not (directory / name).exists():
                raise UsageError(f"READS in {self.path} lists '{name}', which does not exist in {directory}.")
        self._register_dynamic_imports()
        # The OS resolves ".." after symbolic links, so both ends of a relative path must be resolved.
        dynamic_files = (path.resolve() for path in set(self.files) - self._static_files)
        return [
            *map(os.fspath, names),
            *sorted(get_relative_path(p, directory.resolve()) for p in dynamic_files),
        ]

    @contextmanager
    def execute(self) -> Iterator[Self]:
        """Execute the file, and stay inside `activate` until the context exits.

        Raises
        ------
        UsageError
            If the file does not compile.
        """
        try:
            code = compile(self.path.read_bytes(), self.path, "exec")
        except (SyntaxError, ValueError) as error:  # ValueError: the NUL bytes of UTF-16
            details = "".join(traceback.format_exception_only(error)).rstrip()
            raise UsageError(f"{self.path.name} cannot be read as Python in UTF-8.\n{details}") from None
        with self.activate():
            exec(code, vars(self.module))
            yield self

    @contextmanager
    def activate(self) -> Iterator[None]:
        """Install the module's own `sys.path` and `sys.modules` entries, for calls into it.

        Local modules are removed on exit, so that a notebook or a docs server never reuses outdated code.

        Raises
        ------
        ShrinkageError
            For an exception in the user's files, with only their traceback frames.
        """
        host_modules = {name: sys.modules.pop(name) for name in self._get_isolated_names()}
        host_path, host_bytecode_flag = sys.path[:], sys.dont_write_bytecode
        sys.modules.update(self._loaded_modules)
        self._initial_names = set(sys.modules)
        sys.path[:], sys.dont_write_bytecode = self._search_path, True
        try:
            try:
                yield
            finally:
                self._register_dynamic_imports()
        except (Exception, SystemExit) as error:
            if frames := format_user_frames(error, lambda filename: Path(filename) in self.files):
                error_type = type(error) if isinstance(error, ShrinkageError) else ShrinkageError
                raise error_type(f"{self._describe_error(error)}\n{frames}") from error
            raise
        finally:
            self._search_path, self._initial_names = sys.path[:], None
            sys.path[:], sys.dont_write_bytecode = host_path, host_bytecode_flag
            self._loaded_modules = {name: sys.modules.pop(name) for name in self._get_isolated_names()}
            sys.modules.update(host_modules)

    def _get_isolated_names(self) -> set[str]:
        """Return the keys of `sys.modules` that the host process and this module must not share."""
        names = sys.modules.keys() & {self.module.__name__, *self.local_modules}
        if roots := self._unresolved_names & sys.modules.keys():
            modules = dict(sys.modules)
            names |= {
                name for name in modules if name.partition(".")[0] in roots and _is_local(modules[name])
            }
        return names

    def _register_dynamic_imports(self) -> None:
        """Add the local modules that are new in sys.modules, or are globals: `importlib` can bypass it."""
        new_names = sys.modules.keys() - self._initial_names if self._initial_names else ()
        modules = {name: sys.modules.get(name) for name in new_names}
        for parent in self._loaded_modules.values():
            modules |= {
                value.__name__: value for value in vars(parent).values() if isinstance(value, ModuleType)
            }
        for name, module in modules.items():
            root = name.partition(".")[0]
            if (
                name in self.local_modules
                or root in self.libraries
                or root.startswith(("shrinkage", "__main__"))
            ):
                continue
            if (path := _get_source_path(module)) and _is_local(module):
                self.local_modules[name] = path
                self._scan_imports(path, getattr(module, "__package__", None) or "")

    def _scan_imports(self, path: Path, package: str) -> None:
        try:
            nodes = list(ast.walk(ast.parse(path.read_bytes())))
        except (SyntaxError, ValueError, OSError):
            return  # execution reports the error
        for node in nodes:
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                parents = package.split(".")[: package.count(".") + 2 - node.level] if node.level else []
                names = [".".join(filter(None, [*parents, node.module, alias.name])) for alias in node.names]
            else:
                continue
            for name in names:
                self._resolve_import(name.split("."))

    def _resolve_import(self, parts: list[str]) -> None:
        if parts[0] == "shrinkage" or parts[0] in sys.stdlib_module_names:
            return
        directories = self._search_path
        for depth, part in enumerate(parts, 1):
            name, spec = ".".join(parts[:depth]), PathFinder.find_spec(part, directories)
            if spec is None:
                if depth == 1 and part != "__main__":
                    self._unresolved_names.add(part)
                return
            path = Path(spec.origin) if spec.origin else None
            if path and (_is_installed(path, depth) or path.suffix != ".py"):
                self.libraries.add(parts[0])
                return
            if path and name not in self.local_modules:
                self.local_modules[name] = path
                self._scan_imports(path, name if path.stem == "__init__" else name.rpartition(".")[0])
            directories = list(spec.submodule_search_locations or [])

    def _describe_error(self, error: BaseException) -> str:
        if isinstance(error, ShrinkageError):
            return str(error)
        message = f"{type(error).__name__}: {error}"
        if isinstance(error, ModuleNotFoundError):
            return f"{message}. Install it, or put it in the same directory as {self.path.name}."
        return message


def format_user_frames(error: BaseException, is_user_file: Callable[[str], bool]) -> str:
    """Format the traceback frames that are in the user's files.

    Parameters
    ----------
    error : BaseException
        The exception whose traceback is filtered.
    is_user_file : callable
        Called with each frame's filename.

    Returns
    -------
    str
        Empty if no frame matches.
    """
    linecache.checkcache()
    return "\n".join(
        f'  File "{frame.filename}", line {frame.lineno}, in {frame.name}\n    {frame.line}'
        for frame in traceback.extract_tb(error.__traceback__)
        if is_user_file(frame.filename)
    )


def _get_source_path(module: object) -> Path | None:
    filename = getattr(module, "__dict__", {}).get("__file__")  # getattr would trigger lazy modules
    return Path(filename).absolute() if isinstance(filename, str) and filename.endswith(".py") else None


def _is_local(module: ModuleType | None) -> bool:
    """Return whether `module` is a namespace package, or a source file that no installer manages."""
    if module is None:
        return False
    if path := _get_source_path(module):
        return path.is_file() and not _is_installed(path, module.__name__.count(".") + 1)
    return hasattr(module, "__path__") and not getattr(module, "__file__", None)


@cache
def _get_installation_prefixes() -> tuple[str, ...]:
    return tuple(sysconfig.get_path(name) + os.sep for name in ("stdlib", "platstdlib", "purelib", "platlib"))


def _is_installed(path: Path, depth: int) -> bool:
    """Return whether an installer manages `path`, whose dotted module name has `depth` parts."""
    if {"site-packages", "dist-packages"} & set(path.parts) or str(path).startswith(
        _get_installation_prefixes()
    ):
        return True
    # `pip install --target` can install into any directory, including the user's source directory.
    root = path.parents[min(depth if path.stem == "__init__" else depth - 1, len(path.parents) - 1)]
    entry = f"\n{path.relative_to(root).as_posix()},".encode()
    return any(entry in b"\n" + record.read_bytes() for record in root.glob("*.dist-info/RECORD"))
