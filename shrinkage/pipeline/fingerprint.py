"""Digests of a job's inputs, which decide whether its cached outputs are current.

A fingerprint contains no absolute path, so committed figures remain current in a clone.
"""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from shrinkage.catalogue import SCENES_DIRECTORY
from shrinkage.pipeline.jobs import Job
from shrinkage.pipeline.record import find_unmodified_outputs, read_record
from shrinkage.settings.fit import FunctionInFile
from shrinkage.settings.serialization import list_input_files, serialize_for_cache_key
from shrinkage.storage.digests import compute_digest, compute_file_digest
from shrinkage.storage.file_sets import is_unfinished

_DRAWING_LIBRARIES = (
    "numpy",
    "matplotlib",
    "pillow",
    "fonttools",
    "uharfbuzz",
    "fontpkg_fira_sans",
    "pylopdf_fonts_zh_cn",
)
_LIBRARIES_BY_KIND = {
    "still": _DRAWING_LIBRARIES,
    "sweep": (*_DRAWING_LIBRARIES, "av"),
    "film": (*_DRAWING_LIBRARIES, "av", "manim", "pycairo", "typst"),
    "results": ("numpy",),
}
_TABLE_LIBRARIES = ("pandas", "chardet", "python_calamine")
_IGNORED_NAMES = {"__pycache__", "Thumbs.db", "desktop.ini"}  # Windows hides the last two by attribute


class Fingerprints:
    """Computes and compares fingerprints. Each input is read once, so create one instance per build.

    Attributes
    ----------
    versions : dict of str to str
        The installed version of each distribution.
    """

    def __init__(self) -> None:
        self._package_digest = _compute_package_digest()
        self._path_digests: dict[Path, str | None] = {}
        self._table_digests: dict[Any, str] = {}
        self._imports: dict[Path, tuple[list[Path], set[str]]] = {}
        self.versions = get_installed_versions()

    def compute_path_digest(self, path: Path) -> str | None:
        """Return the digest of the file or directory tree at `path`, or None if it is unreadable."""
        if path not in self._path_digests:
            self._path_digests[path] = (
                _compute_tree_digest(path) if path.is_dir() else _compute_input_digest(path)
            )
        return self._path_digests[path]

    def compute_table_digest(self, job: Job) -> str | None:
        """Return the digest of `job`'s table, the name of a built-in one, or None if it has neither."""
        data = job.settings.data
        if isinstance(data.source, str):
            return data.source
        if isinstance(data.source, Path):
            return self.compute_path_digest(data.source)
        if data.source is None or job.settings.fit.model:
            return None  # only the user's estimator can parse its input
        cache_key = id(data.source), json.dumps(serialize_for_cache_key(job.settings), default=id)
        if cache_key not in self._table_digests:
            from shrinkage.data import load_table

            self._table_digests[cache_key] = _compute_object_digest(load_table(data))
        return self._table_digests[cache_key]

    def compute_reads_digests(
        self, job: Job, names: Iterable[str] | None, model_name: str | None = None
    ) -> dict[str, str | None] | None:
        """Compute the digests of the inputs that a scene or a solver declares in `READS`.

        Parameters
        ----------
        job : Job
            The job that uses the scene or solver.
        names : iterable of str or None
            Paths relative to the declaring file's directory.
        model_name : str, optional
            The model whose solver declares them. By default, the scene does.

        Returns
        -------
        dict or None
            The digests by name, or None if `names` is None.
        """
        directory = (get_solver_files(job)[model_name] if model_name else job.scene.path).parent
        return None if names is None else {name: self.compute_path_digest(directory / name) for name in names}

    def compute_static_fingerprint(self, job: Job) -> dict[str, Any]:
        """Return the part of `job`'s fingerprint that is known without executing user code.

        Call this before rendering, so that an edit during the render leaves the outputs stale.
        """
        libraries = {*_LIBRARIES_BY_KIND[job.scene.kind], "scikit_learn", "scipy"}
        if not isinstance(job.settings.data.source, str):
            libraries.update(_TABLE_LIBRARIES)
        modules = {module for path in _list_source_files(job) for module in self._scan_imports(path)[1]}
        versions = {name: self.versions.get(name) for name in libraries} | self.get_module_versions(modules)
        fingerprint: dict[str, Any] = {
            "key": self.compute_key(job),
            "libraries": dict(sorted(versions.items())),
        }
        if solver_files := get_solver_files(job):
            fingerprint["solvers"] = {model_name: {"reads": None} for model_name in solver_files}
        return fingerprint

    def compute_key(self, job: Job) -> str:
        """Return one digest of the package and of `job`'s scene, settings, table and input files."""
        file_digests = [self.compute_path_digest(path) for path in self.list_input_files(job)]
        scene = job.scene.name, job.scene.function is None
        parts = [
            self._package_digest,
            scene,
            serialize_for_cache_key(job.settings),
            self.compute_table_digest(job),
            file_digests,
        ]
        return compute_digest(json.dumps(parts, default=_compute_object_digest).encode())

    def list_input_files(self, job: Job) -> list[Path]:
        """Return `job`'s own scene files, the files in its settings, and their static local imports."""
        imported = [module for path in _list_source_files(job) for module in self._scan_imports(path)[0]]
        return [*job.scene.source_paths, *list_input_files(job.settings), *imported]

    def get_module_versions(self, modules: Iterable[str]) -> dict[str, str | None]:
        """Return the versions of the distributions that provide the top-level `modules`, by name."""
        names: set[str] = set()
        for module in modules:
            names |= {module} if module in self.versions else _find_distributions(module)
        return {name: self.versions.get(name) for name in sorted(names)}

    def find_valid_outputs(self, job: Job, record: Mapping[str, Any]) -> dict[str, str] | None:
        """Return the outputs in `record` that are still valid for `job`.

        Returns
        -------
        dict or None
            The digest of each unmodified output by file name, or None if a tracked input has changed.
        """
        fingerprint = record.get("fingerprint", {})
        is_match = (
            "key" in fingerprint
            and not job.settings.fit.has_in_memory_input
            and fingerprint["key"] == self.compute_key(job)
            and all(self.versions.get(name) == version for name, version in fingerprint["libraries"].items())
            and all(
                self.compute_reads_digests(job, reads, owner) == reads
                for owner, reads in _get_reads(record).items()
            )
            and not is_unfinished(job.get_path("json"))
        )
        return find_unmodified_outputs(job.get_path("json"), record) if is_match else None

    def is_current(self, job: Job, record: Mapping[str, Any] | None = None) -> bool:
        """Return whether all of `job`'s outputs are current. `record` defaults to the JSON on disk."""
        record = read_record(job.get_path("json")) if record is None else record
        outputs = self.find_valid_outputs(job, record) if has_declared_inputs(record) else None
        return outputs is not None and all(job.get_path(suffix).name in outputs for suffix in job.suffixes)

    def needs_revalidation(self, job: Job, record: Mapping[str, Any]) -> bool:
        """Return whether the tracked inputs in `record` match, but `job` may have undeclared inputs."""
        return not has_declared_inputs(record) and self.find_valid_outputs(job, record) is not None

    def _scan_imports(self, path: Path) -> tuple[list[Path], set[str]]:
        """Return the local source files and the installed packages that `path` imports."""
        if path not in self._imports:
            from shrinkage.pipeline.user_code import UserModule

            module = UserModule(path)
            self._imports[path] = list(module.local_modules.values()), module.libraries
        return self._imports[path]


def has_declared_inputs(record: Mapping[str, Any]) -> bool:
    """Return whether the scene and every solver file in `record` declare their inputs in `READS`."""
    return None not in _get_reads(record).values()


def get_solver_files(job: Job) -> dict[str, Path]:
    """Return the source file of each of `job`'s solvers that has one, by model name."""
    solvers = job.settings.fit.solvers.items()
    return {name: solver.file for name, solver in solvers if isinstance(solver, FunctionInFile)}


def list_user_inputs(job: Job) -> list[Path]:
    """Return the user's files and directories on which `job`'s outputs are known to depend."""
    reads = _get_reads(read_record(job.get_path("json")))
    source_files: dict[str | None, Path] = {None: job.scene.path}
    source_files.update(get_solver_files(job).items())
    declared = [path.parent / name for owner, path in source_files.items() for name in reads.get(owner) or ()]
    return [*Fingerprints().list_input_files(job), *declared]


def get_installed_versions() -> dict[str, str]:
    """Return each installed distribution's version, by normalized name.

    This parses directory names, because `importlib.metadata` would double the time of a no-op build.
    """
    versions = {}
    for directory in filter(os.path.isdir, reversed(sys.path)):
        for entry in os.listdir(directory):  # noqa: PTH208
            if entry.endswith((".dist-info", ".egg-info")) and "-" in (stem := entry.rpartition(".")[0]):
                name, version, *_ = stem.split("-")
                versions[name.lower()] = version
    return versions


def _get_reads(record: Mapping[str, Any]) -> dict[str | None, Mapping[str, str | None] | None]:
    """Return the stored `READS` digests: the scene's under None, and each solver's under its model name."""
    fingerprint = record.get("fingerprint", {})
    solvers = fingerprint.get("solvers", {})
    return {None: fingerprint.get("reads"), **{name: solver["reads"] for name, solver in solvers.items()}}


def _list_source_files(job: Job) -> list[Path]:
    return job.scene.source_paths + [path for path in list_input_files(job.settings) if path.suffix == ".py"]


def _find_distributions(module: str) -> set[str]:
    from importlib.metadata import packages_distributions

    return {name.lower().replace("-", "_") for name in packages_distributions().get(module, [])}


def _compute_object_digest(value: object) -> str:
    import pickle

    try:
        return compute_digest(pickle.dumps(value), exact=True)
    except (pickle.PicklingError, AttributeError, TypeError):
        return os.urandom(10).hex()  # an unpicklable object never matches


@cache  # the imported code does not change when the files on disk do
def _compute_package_digest() -> str:
    """Return a digest of the package's files that is equal for a checkout and its wheel."""
    directories = [
        Path(__file__).parent.parent,
        *map(SCENES_DIRECTORY.with_name, ("assets", "models", "scenes")),
    ]
    digests = {}
    # Every no-op build runs this, and pathlib would double its time.
    for parent, name in (entry for directory in directories for entry in _walk_visible_files(directory)):
        if not name.endswith((".pyc", ".pyi")):
            with open(f"{parent}{os.sep}{name}", "rb", buffering=0) as file:  # noqa: PTH123
                digests[file.name] = name + compute_digest(file.read())
    return compute_digest(json.dumps(sorted(digests.values())).encode())


def _compute_input_digest(path: Path) -> str | None:
    """Return the digest of a file, including its SQLite write-ahead log, which holds recent commits."""
    main_digest, log_digest = compute_file_digest(path), compute_file_digest(Path(f"{path}-wal"))
    return main_digest if log_digest in (None, compute_digest(b"")) else f"{main_digest}+{log_digest}"


def _compute_tree_digest(directory: Path) -> str:
    paths = (Path(parent, name) for parent, name in _walk_visible_files(directory))
    digests = {path.relative_to(directory).as_posix(): compute_file_digest(path) for path in paths}
    return compute_digest(json.dumps(digests, sort_keys=True).encode())


def _walk_visible_files(directory: Path) -> Iterator[tuple[str, str]]:
    """Yield (parent, name) of each file that is not hidden. Symbolic links are followed, each once."""

    def is_visible(name: str) -> bool:
        return not name.startswith(".") and name not in _IGNORED_NAMES

    visited = set()
    for parent, subdirectories, names in os.walk(directory, followlinks=True):
        if (real_path := os.path.realpath(parent)) in visited:
            subdirectories.clear()
            continue
        visited.add(real_path)
        subdirectories[:] = sorted(filter(is_visible, subdirectories))
        yield from ((parent, name) for name in filter(is_visible, names))
