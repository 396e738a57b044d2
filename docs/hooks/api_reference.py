"""MkDocs hook: generate the API reference from `__all__` and the NumPy-style docstrings.

Modules are imported, not parsed: `shrinkage.models` is found through `__path__`, and `render` gets its
options at import time.
"""

import html
import importlib
import inspect
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from griffe import Docstring
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

INDEX_URI = "api/index.md"
_MODULE_ROW = re.compile(r"^\| \[`(shrinkage[\w.]*)`\]", re.MULTILINE)
# A code span, an indented line, or a character that Markdown would interpret.
_MARKUP = re.compile(r"`[^`]+`|^    .*|([*\[\]$<])", re.MULTILINE)


def read_module_names(docs_directory: str | Path) -> list[str]:
    """Return the modules in the index page's table."""
    return _MODULE_ROW.findall(Path(docs_directory, INDEX_URI).read_text(encoding="utf-8"))


def format_module_page(module_name: str) -> str:
    """Return Markdown with an entry for each name in the module's `__all__`."""
    module = importlib.import_module(module_name)
    parts = [f"# {module_name}", *_format_docstring(module)]
    for name in sorted(module.__all__, key=str.lower):
        parts += _format_entry(name, getattr(module, name), heading_level=2)
    return "\n\n".join(parts)


def _format_entry(name: str, value: Any, heading_level: int) -> Iterator[str]:
    yield f"{'#' * heading_level} `{name}` {{ #{name} .api }}"
    if heading_level == 2 and (assignment := _find_assignment(name, value)):
        yield _format_code(assignment)
        return
    if callable(value):
        yield _format_code(_format_signature(name, value))
    yield from _format_docstring(value)
    for member_name, member in _list_members(value):
        yield from _format_entry(f"{name}.{member_name}", member, heading_level + 1)


def _format_code(code: str) -> str:
    # The theme's scripts measure every fenced block, which takes seconds on a page with hundreds.
    return f'<p class="signature">{html.escape(code)}</p>'


def _find_assignment(name: str, value: Any) -> str | None:
    """Return the source and comments of a constant or a type alias, neither of which has a docstring."""
    pattern = re.compile(rf"^(#.*\n)*{name}(: .+)? = .*(\n[ )}}\]].*)*", re.MULTILINE)
    for module_name, module in list(sys.modules.items()):
        is_candidate = module_name.startswith("shrinkage.") and vars(module).get(name) is value
        if is_candidate and (match := pattern.search(inspect.getsource(module))):
            return match[0]
    return None


def _list_members(owner: Any) -> list[tuple[str, Any]]:
    """Return the public functions of a module, or the public methods and properties of a class."""
    if inspect.ismodule(owner):
        functions = inspect.getmembers(owner, inspect.isfunction)
        members = {name: value for name, value in functions if value.__module__ == owner.__name__}
    elif inspect.isclass(owner):
        bases = (base for base in reversed(owner.__mro__) if base.__module__.startswith("shrinkage"))
        members = {
            name: getattr(owner, name)
            for base in bases
            for name, value in vars(base).items()
            if inspect.isroutine(value) or isinstance(value, property)  # a cached property is a routine
        }
    else:
        members = {}
    return sorted((name, value) for name, value in members.items() if not name.startswith("_"))


def _format_signature(name: str, value: Any) -> str:
    keyword = "class " if inspect.isclass(value) else ""
    if keyword and issubclass(value, Exception):
        return f"class {name}({', '.join(base.__name__ for base in value.__bases__)})"
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(value).parameters.values()
        if parameter.name != "self" and not parameter.name.startswith("_")
    ]
    return keyword + name + re.sub(r"<[^<>]*>", "...", str(inspect.Signature(parameters)))


def _format_docstring(value: Any) -> Iterator[str]:
    for section in Docstring(inspect.getdoc(value) or "").parse("numpy", warnings=False):
        kind = section.kind.value
        if kind == "text":
            yield _escape_markup(section.value)
        elif kind == "admonition":
            yield from (f"**{section.title}**", _escape_markup(section.value.description))
        elif kind == "examples":
            yield "**Examples**"
            yield from (f"```pycon\n{text}\n```" for _, text in section.value)
        else:
            yield f"**{kind.capitalize()}**"
            for item in section.value:
                name, annotation = getattr(item, "name", ""), _escape_markup(str(item.annotation or ""))
                term = " : ".join(filter(None, (name and f"`{name}`", annotation)))
                description = _escape_markup(" ".join(item.description.split()))
                yield f"- {term}{'<br>' * bool(term and description)}{description}"


def _escape_markup(text: str) -> str:
    return _MARKUP.sub(lambda match: f"&#{ord(match[1])};" if match[1] else match[0], text)


def on_config(config: MkDocsConfig) -> None:
    [section] = (item["API"] for item in config.nav or () if "API" in item)
    section += [{name: f"api/{name}.md"} for name in read_module_names(config.docs_dir)]


def on_files(files: Files, config: MkDocsConfig) -> None:
    for name in read_module_names(config.docs_dir):
        files.append(File.generated(config, f"api/{name}.md", content=format_module_page(name)))
