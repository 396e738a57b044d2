"""The catalogue of scenes. Scene files are parsed, not executed, so that planning imports nothing heavy."""

import ast
import importlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shrinkage.assets import ASSETS
from shrinkage.errors import UsageError
from shrinkage.registry import get_model_names
from shrinkage.settings.data import BUILT_IN_DATA
from shrinkage.settings.values import MAX_PART_COUNT
from shrinkage.suggestions import format_suggestion

KINDS = ("sweep", "still", "film")
SCENES_DIRECTORY = ASSETS.with_name("scenes")
VIEWS_DIRECTORY = Path(__file__).with_name("views")
CHAPTER_GROUPS = ("lasso", "ridge", "elastic_net", "tutorial")
# The members of two further groups, besides the scenes that name them in their GROUPS.
EXTRA_MEMBERS = {
    "classification": "lasso_path lasso_trace cross_validation lasso_predictions lasso_roc lasso_calibration",
    "selection": "best_subset_path best_subset_cross_validation forward_stepwise_path pcr_trace "
    "pcr_cross_validation pls_cross_validation adaptive_lasso_trace relaxed_lasso_trace",
}
GROUP_DATA = {"classification": "breast_cancer"}  # replaces the default dataset of the group's members
GROUPS = (*CHAPTER_GROUPS, *EXTRA_MEMBERS, "chapters", "films", "all")
COMMANDS = ("list", "table", "init", "strings", "sync", "slides", "approve", "compare")
_ENTRY_POINT_TO_END = re.compile(rf"(\ndef (?:{'|'.join(KINDS)}|draw))\(.*".encode(), re.DOTALL)


@dataclass(frozen=True)
class Scene:
    """The metadata of a scene.

    Attributes
    ----------
    name : str
    kind : {"sweep", "still", "film", "results"}
    path : Path
        The file that defines it.
    summary : str
        The first line of its docstring.
    data : str or Path
        Its default dataset.
    accepts_any_table : bool
        Whether it accepts other datasets.
    groups : tuple of str
        The groups that its file names in GROUPS.
    function : callable, optional
        Draws the scene, instead of the entry point in `path`.
    parts : tuple of Scene
        The scenes that a target A+B combines. Empty for any other scene.
    """

    name: str
    kind: str
    path: Path
    summary: str
    data: str | Path = "diabetes"
    accepts_any_table: bool = True
    groups: tuple[str, ...] = ()
    function: Callable[..., object] | None = None
    parts: tuple["Scene", ...] = ()

    @property
    def is_built_in(self) -> bool:
        """Whether all of its code is part of the package."""
        if self.parts:
            return all(part.is_built_in for part in self.parts)
        if isinstance(self.function, ViewFunction):
            return self.function.is_built_in
        return self.path.parent == SCENES_DIRECTORY or self.kind == "results"

    @property
    def source_paths(self) -> list[Path]:
        """The user's files that define it or its parts."""
        return [scene.path for scene in self.parts or [self] if not scene.is_built_in]


@dataclass(frozen=True)
class ViewFunction:
    """The scene function that draws the view `view_name` for the model `model_name`. It is picklable."""

    view_name: str
    model_name: str

    @property
    def is_built_in(self) -> bool:
        """False for a model that was registered at run time, whose code the cache cannot track."""
        return (SCENES_DIRECTORY.with_name("models") / "estimators" / f"{self.model_name}.py").is_file()

    def __call__(self, page: Any) -> object:
        view = importlib.import_module(f"shrinkage.views.{self.view_name}")
        return view.draw(page, page.study.get_model(self.model_name))


RESULTS = Scene(
    "results",
    "results",
    Path(__file__).parent / "results" / "summary.py",
    "Every number that the chapters print.",
)


def _parse_module(path: Path, header_only: bool) -> ast.Module:
    source = path.read_bytes()
    if header_only:  # parsing the function bodies would take a sixth of a no-op build
        source = _ENTRY_POINT_TO_END.sub(rb"\1(): ...", source)
    try:
        return ast.parse(source, str(path))
    except SyntaxError as error:
        source_line = f"\n    {error.text.strip()}" if error.text else ""
        raise UsageError(f"{path}, line {error.lineno}: {error.msg}{source_line}") from None


def _read_constants(module: ast.Module, path: Path, defaults: dict[str, Any]) -> dict[str, Any]:
    """Return `defaults`, updated from the module-level assignments of literals of the same type."""
    constants = dict(defaults)
    for node in module.body:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value) if (
                name in defaults
            ):
                if not isinstance(value, ast.Constant) or type(value.value) is not type(defaults[name]):
                    raise UsageError(
                        f"{path}, line {node.lineno}: {name} must be a plain value (a literal), "
                        f"like {defaults[name]!r}."
                    )
                constants[name] = value.value
    return constants


def _get_summary(module: ast.Module) -> str:
    return (ast.get_docstring(module) or "").partition("\n")[0]


def read_scene(path: Path) -> Scene:
    """Return the metadata of the scene file at `path`, without executing it.

    The file defines one function named after its kind, and may set `DATA` and `ANY_TABLE`. A built-in
    scene may also set `GROUPS`, and must set its constants above that function.

    Raises
    ------
    UsageError
        If the file has a syntax error or does not follow this structure.
    """
    is_built_in = path.absolute().parent == SCENES_DIRECTORY
    module = _parse_module(path, header_only=is_built_in)
    kinds = {node.name for node in module.body if isinstance(node, ast.FunctionDef) and node.name in KINDS}
    if len(kinds) != 1:
        raise UsageError(f"{path} must define exactly one of still(page), sweep(page) and film(stage).")
    defaults = {"DATA": "diabetes", "ANY_TABLE": True} | ({"GROUPS": ""} if is_built_in else {})
    constants = _read_constants(module, path, defaults)
    data = constants["DATA"]
    return Scene(
        name=path.stem,
        kind=kinds.pop(),
        path=path.absolute(),
        summary=_get_summary(module),
        data=data if data in BUILT_IN_DATA else path.absolute().parent / data,
        accepts_any_table=constants["ANY_TABLE"],
        groups=tuple(constants.get("GROUPS", "").split()),
    )


def _read_view_scene(name: str, function: ViewFunction) -> Scene:
    path = VIEWS_DIRECTORY / f"{function.view_name}.py"
    module = _parse_module(path, header_only=True)
    constants = _read_constants(module, path, {"KIND": "still", "DATA": Scene.data})
    summary = _get_summary(module).replace("{model}", function.model_name.replace("_", " "))
    return Scene(name, constants["KIND"], path, summary, constants["DATA"], function=function)


def _find_view_functions() -> dict[str, ViewFunction]:
    """Return the function of each MODEL_VIEW target that has no file in `scenes/`, by target name."""
    file_names, view_names = set(list_scene_names()), _list_modules(VIEWS_DIRECTORY)
    return {
        name: ViewFunction(view_name, model_name)
        for model_name in get_model_names()
        for view_name in view_names
        if (name := f"{model_name}_{view_name}") not in file_names
    }


def _list_modules(directory: Path) -> list[str]:
    return sorted(path.stem for path in directory.glob("[!_]*.py"))


def list_scene_names() -> list[str]:
    """Return the sorted names of the files in `scenes/`."""
    return _list_modules(SCENES_DIRECTORY)


def list_target_names() -> list[str]:
    """Return the name of every built-in target that is not a group."""
    return [*list_scene_names(), *_find_view_functions(), "results"]


def list_built_in_scenes() -> list[Scene]:
    """Return the scenes in `scenes/`, sorted by kind and then by name."""
    scenes = [read_scene(SCENES_DIRECTORY / f"{name}.py") for name in list_scene_names()]
    return sorted(scenes, key=lambda scene: KINDS.index(scene.kind))


def list_views() -> list[Scene]:
    """Return one scene for each view, with "MODEL" in place of a model's name."""
    names = _list_modules(VIEWS_DIRECTORY)
    return [_read_view_scene(f"MODEL_{name}", ViewFunction(name, "MODEL")) for name in names]


def find_scenes(target: str, base_directory: Path = Path()) -> list[Scene]:
    """Return the scenes that `target` names.

    Parameters
    ----------
    target : str
        A scene's name, MODEL_VIEW, a group, "results", the path of a .py file, or scenes joined by "+".
    base_directory : Path
        The origin of a relative path.

    Raises
    ------
    UsageError
        If there is no such target. The message suggests a similar name.
    """
    if len(names := split_target(target, base_directory)) > 1:
        return [_combine_scenes(names, base_directory)]
    if target.endswith(".py"):
        path = base_directory / Path(target).expanduser()
        if not path.is_file():
            raise UsageError(f"There is no file '{path}'.{format_suggestion(path.stem, list_target_names())}")
        return [read_scene(path)]
    if target == "results":
        return [RESULTS]
    if target in list_scene_names():
        return [read_scene(SCENES_DIRECTORY / f"{target}.py")]
    if target in GROUPS:
        extra_names = " ".join(EXTRA_MEMBERS.values()).split()
        views = [_read_view_scene(*item) for item in _find_view_functions().items() if item[0] in extra_names]
        members = [scene for scene in [*list_built_in_scenes(), *views] if target in _list_groups(scene)]
        return members if target == "films" else [*members, RESULTS]
    if function := _find_view_functions().get(target):
        return [_read_view_scene(target, function)]
    hint = format_suggestion(target, [*list_target_names(), *GROUPS, *COMMANDS])
    raise UsageError(f"Unknown scene or group '{target}'.{hint} The command `list` shows them all.")


def split_target(target: str, base_directory: Path) -> list[str]:
    """Return the parts of the target A+B, or `[target]`. A "+" in an existing file's path is literal."""
    pieces = target.split("+")
    for end in range(len(pieces), 0, -1):
        name = "+".join(pieces[:end]).strip()
        if end == 1 or (name.endswith(".py") and (base_directory / Path(name).expanduser()).is_file()):
            break
    return [name, *split_target("+".join(pieces[end:]), base_directory)] if pieces[end:] else [name]


def _combine_scenes(names: list[str], base_directory: Path) -> Scene:
    """Return the still that has a lettered panel for each of `names`. Its parts share one table."""
    target = "+".join(names)
    if not all(names) or len(set(names)) < len(names) or len(names) > MAX_PART_COUNT:
        raise UsageError(
            f"'{target}' must join 2 to {MAX_PART_COUNT} different scenes, as in lasso_trace+ridge_trace."
        )
    parts = []
    for name in names:
        part = None if name in GROUPS else find_scenes(name, base_directory)[0]
        if part is None or part.kind not in ("still", "sweep"):
            kind = "a group" if part is None else "a film" if part.kind == "film" else "not a picture"
            raise UsageError(f"'{target}' can join only stills and sweeps, and {name} is {kind}.")
        parts.append(part)
    # A built-in scene without a dataset of its own that accepts no table is a simulation, which reads none.
    readers = [
        part for part in parts if part.accepts_any_table or not part.is_built_in or part.data != Scene.data
    ]
    tied = [part for part in readers if not part.accepts_any_table]
    if len({part.data for part in tied}) > 1:
        names_text = " and ".join(part.name for part in tied)
        raise UsageError(f"The panels of '{target}' share one table, but {names_text} each have their own.")
    return Scene(
        name="+".join(part.name for part in parts),
        kind="still",
        path=next((part.path for part in parts if not part.is_built_in), parts[0].path),
        summary=" ".join(part.summary for part in parts),
        data=next((part.data for part in tied or readers if part.data != Scene.data), Scene.data),
        accepts_any_table=bool(readers) and not tied,
        parts=tuple(parts),
    )


def _list_groups(scene: Scene) -> tuple[str, ...]:
    groups = [
        *scene.groups,
        *(group for group, names in EXTRA_MEMBERS.items() if scene.name in names.split()),
    ]
    if scene.kind == "film":
        groups.append("films")
    elif not set(scene.groups).isdisjoint(CHAPTER_GROUPS):
        groups.append("chapters")
    return *groups, "all"
