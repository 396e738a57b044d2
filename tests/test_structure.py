"""The architecture: imports run in one direction, and models are used only through their interface."""

import ast
import importlib
import inspect
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from shrinkage.registry import get_model_names

BASE = {"errors", "console", "suggestions", "settings", "assets", "registry"}
BASE |= {"storage", "lazy_exports"}
DRAWING = BASE | {"models", "style", "text", "context", "requirements"}
PLANNING = BASE | {"catalogue", "pipeline"}
ALLOWED_IMPORTS = {
    "models": {"registry", "lazy_exports"},
    "data": BASE | {"models"},
    "external_fits": BASE | {"models", "data"},
    "style": BASE | {"models", "text"},
    "context": BASE | {"data", "models", "style", "text"},
    "storage": {"errors"},
    "text": BASE,
    "results": {"data", "models", "registry", "sklearn_fits"},
    "media": BASE | {"style", "text"},
    "layout": DRAWING,
    "kit": DRAWING | {"layout", "media"},
    "panels": DRAWING | {"layout", "kit"},
    "views": DRAWING | {"layout", "kit", "panels"},
    "films": DRAWING | {"layout", "kit", "panels", "media"},
    "player": DRAWING | {"layout", "kit", "media", "films"},
    "scenes": {
        "errors",
        "models",
        "style",
        "context",
        "layout",
        "kit",
        "panels",
        "views",
        "films",
        "requirements",
        "sklearn_fits",
    },
    "pipeline": DRAWING | {"catalogue", "data", "external_fits", "kit", "films", "media", "player"},
    "markdown": PLANNING | {"player", "style", "text"},
    "slides": DRAWING | PLANNING | {"kit", "media", "films", "player"},
    "visual": DRAWING | PLANNING | {"kit", "films", "media"},
}


def list_source_files(root, package):
    files = [*(root / package).rglob("*.py"), *(root / "shrinkage" / package).rglob("*.py")]
    return files or [root / "shrinkage" / f"{package}.py"]


def iterate_nodes(file):
    return ast.walk(ast.parse(file.read_bytes()))


def iterate_absolute_imports(root, package):
    """Yield each imported name, split at its dots."""
    for file in list_source_files(root, package):
        for node in iterate_nodes(file):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("package", ALLOWED_IMPORTS)
def test_package_imports_only_lower_layers(root, package):
    names = list(iterate_absolute_imports(root, package))
    imported = {name[1] for name in names if name[0] == "shrinkage" and name[1:]}
    assert imported - {package} <= ALLOWED_IMPORTS[package]
    assert not {name[0] for name in names} & {"models", "scenes", "assets"}


def test_models_depend_only_on_numpy(root):
    libraries = {name[0] for name in iterate_absolute_imports(root, "models")}
    assert libraries - sys.stdlib_module_names == {"numpy", "shrinkage"}


@pytest.mark.parametrize("package", ["models", "scenes"])
def test_models_and_scenes_perform_no_file_io(root, package):
    libraries = {name[0] for name in iterate_absolute_imports(root, package)}
    assert not libraries & {"os", "pathlib", "io", "shutil", "json", "pandas"}


def test_no_code_compares_with_a_model_name(root):
    comparisons = [
        f"{file.relative_to(root)}:{node.lineno}"
        for package in ("shrinkage", "models", "scenes")
        for file in list_source_files(root, package)
        for node in iterate_nodes(file)
        if isinstance(node, ast.Compare | ast.MatchValue)
        for operand in ast.iter_child_nodes(node)
        for value in getattr(operand, "elts", [operand])
        if isinstance(value, ast.Constant) and value.value in get_model_names()
    ]
    assert comparisons == []


def test_built_in_scenes_import_only_public_documented_names(root):
    imports = {
        (node.module, alias.name)
        for file in list_source_files(root, "scenes")
        for node in iterate_nodes(file)
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("shrinkage")
        for alias in node.names
    }
    assert len(imports) > 50
    private, undocumented = [], []
    for module_name, name in sorted(imports):
        module = importlib.import_module(module_name)
        if module_name.count(".") > 1 or name not in getattr(module, "__all__", ()):
            private.append(f"{module_name}.{name}")
        elif callable(value := getattr(module, name)) and not inspect.getdoc(value):
            undocumented.append(f"{module_name}.{name}")
    assert (private, undocumented) == ([], [])


def test_import_graph_is_acyclic(root):
    """Imports inside functions and those for type checkers count too."""
    modules = {}
    for directory in "shrinkage", "models", "scenes":
        for file in (root / directory).rglob("*.py"):
            parts = file.relative_to(root).with_suffix("").parts
            name = ".".join(parts if directory == "shrinkage" else ("shrinkage", *parts))
            modules[name.removesuffix(".__init__")] = file, name.rpartition(".")[0]

    def iterate_imported_modules(file, package):
        for node in iterate_nodes(file):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), package)
                for alias in node.names:
                    yield f"{source}.{alias.name}" if f"{source}.{alias.name}" in modules else source

    graph = {name: modules.keys() & iterate_imported_modules(*location) for name, location in modules.items()}
    assert "shrinkage.errors" in graph["shrinkage.cli"]
    TopologicalSorter(graph).prepare()  # its CycleError names the cycle
