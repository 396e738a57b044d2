"""Every command and example of the manual runs, and the reference is complete."""

import importlib
import inspect
import json
import re
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from shrinkage import catalogue
from shrinkage.catalogue import COMMANDS, list_scene_names
from shrinkage.cli import create_command_parser
from shrinkage.settings.layers import resolve_settings
from shrinkage.settings.options import add_options

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NON_RENDERING_COMMANDS = ("list", "table", "init", "strings", "sync")
OTHER_PROGRAMS = ("make", "source", "pip", "jupyter", "zensical")


def find_code_blocks(text, *languages):
    return re.findall(rf"^```(?:{'|'.join(languages)})\n(.*?)^```", text, re.M | re.S)


def parse_commands(text):
    """Yield each command's arguments, with the error that the page documents for it."""
    for block in find_code_blocks(text, "sh", "console"):
        prompt = r"\$ " if block.startswith("$") else ""
        for line, error in re.findall(rf"^{prompt}(.+)\n(error: .*)?", block, re.M):
            for command in line.replace("python render.py", "shrinkage").split("&&"):
                yield shlex.split(command, comments=True), error


def add_fast_options(arguments):
    """Reduce the size for speed; other tests check the pictures."""
    assert "--watch" not in arguments, "A command that never exits belongs in a text block."
    if arguments[0] in (*NON_RENDERING_COMMANDS, "results"):
        return arguments
    has_true_size = any(re.fullmatch(r"[\d.x]+(mm|cm|in|pt)", word) for word in arguments)
    return [*arguments, "--jobs", "1", *([] if has_true_size else ["--size", "320x180"])]


def read_page(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture
def chapter(tmp_path, monkeypatch):
    """A directory with only the start page's chapter, in which a group has one scene of each kind."""
    (markdown,) = find_code_blocks(read_page(ROOT / "docs/index.md"), "markdown")
    (tmp_path / "chapter.md").write_text(f"<!-- options: --size 320x180 -->\n{markdown}", encoding="utf-8")
    sample_scenes = [
        catalogue.find_scenes(name)[0] for name in ("lasso_path", "ridge_trace", "collinearity", "lasso_film")
    ]
    monkeypatch.setattr(catalogue, "list_built_in_scenes", lambda: sample_scenes)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "chapter.md"


@pytest.fixture
def book(chapter, tmp_path):
    """The checkout's example files, and the user files that the manual refers to."""
    shutil.copy(ROOT / "houses.csv", tmp_path)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "examples/my_still.py", tmp_path / "my_scene.py")
    survey = pd.read_csv("houses.csv")[["area", "age", "price"]].rename(columns={"price": "score"})
    survey = survey.assign(comments="-", zone=["east", "north", "south", "west"] * 30)
    survey.to_excel("survey.xlsx", sheet_name="2026", index=False)
    (tmp_path / "results.json").write_text("{}")
    (tmp_path / "shrinkage.toml").write_text("points = 6")
    (tmp_path / "docs").mkdir()
    shutil.copy(chapter, tmp_path / "docs")


def run_examples(text, cli):
    for (program, *arguments), error in parse_commands(text):
        if program == "shrinkage":
            if arguments == ["init"]:
                Path("shrinkage.toml").unlink()  # written by the `book` fixture
            status, _, stderr = cli(*add_fast_options(arguments))
            assert (status, error in stderr) == (2 if error else 0, True), (arguments, stderr)
        else:
            assert program in OTHER_PROGRAMS
    names = {}
    for block in find_code_blocks(text, "python"):
        exec(block, names)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if find_code_blocks(read_page(page), "sh", "console", "python")],
    ids=lambda page: page.stem,
)
def test_commands_and_examples_run(book, cli, page):
    run_examples(read_page(page), cli)


def test_the_start_page_needs_no_checkout(chapter, cli):
    run_examples(read_page(ROOT / "docs/index.md"), cli)
    assert Path("output/lasso_path.houses.mp4").exists()
    assert "The test R² is 0.362" in read_page(chapter)


def test_every_make_target_that_a_page_names_exists():
    targets = {
        target for page in PAGES for target in re.findall(r"(?:^|`)make ([a-z-]+)\b", read_page(page), re.M)
    }
    assert {"test", "docs"} <= targets <= set(re.findall(r"^([a-z-]+):", read_page(ROOT / "Makefile"), re.M))


@pytest.fixture(scope="module")
def gallery_entries():
    return runpy.run_path(ROOT / "docs/hooks/gallery.py")["read_entries"](ROOT / "docs")


def test_the_gallery_has_every_scene_once(gallery_entries):
    names = [entry.scene.name for entry in gallery_entries]
    assert len(names) == len(set(names))
    assert set(list_scene_names()) <= set(names)


def test_gallery_commands_render_the_example_table(gallery_entries, cli):
    assert cli("table", "--example")[0] == 0
    for entry in gallery_entries:
        plain, *with_table = (arguments for arguments, _ in parse_commands(entry.format_page()))
        assert plain == ["shrinkage", entry.scene.name]
        assert len(with_table) == entry.scene.accepts_any_table
        for _, *arguments in with_table:
            status, _, stderr = cli(*arguments, "--format", "json", "--jobs", "1")
            assert status == 0, (arguments, stderr)


def test_reference_lists_every_option_and_command():
    parser = create_command_parser()
    add_options(parser)
    reference = read_page(ROOT / "docs/reference.md")
    flags = {flag.replace("--no-", "--") for flag in re.findall(r"--[\w-]+", parser.format_help())}
    listed = {flag.replace("--no-", "--") for flag in re.findall(r"`(--[\w-]+)", reference)}
    assert flags - listed == {"--help"}
    assert [command for command in COMMANDS if f"`shrinkage {command}" not in reference] == []


@pytest.fixture(scope="module")
def api_pages():
    hook = runpy.run_path(ROOT / "docs/hooks/api_reference.py")
    return {name: hook["format_module_page"](name) for name in hook["read_module_names"](ROOT / "docs")}


def test_api_reference_has_every_module_with_exports(api_pages):
    files = [*ROOT.glob("shrinkage/**/*.py"), *ROOT.glob("models/**/*.py")]
    modules = {
        ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for file in files
        if re.search("^__all__", read_page(file), re.M)
    }
    assert {re.sub("^models", "shrinkage.models", name) for name in modules} == set(api_pages)


def test_api_reference_documents_every_public_name(api_pages):
    for module_name, page in api_pages.items():
        entries = dict(re.findall(r"^#+ `([\w.]+)` [^\n]*(.*?)(?=^#+ `|\Z)", page, re.M | re.S))
        module = importlib.import_module(module_name)
        assert set(module.__all__) <= set(entries)
        for name in module.__all__:
            value = getattr(module, name)
            if inspect.isclass(value) and value.__name__ == name:
                members = (
                    key
                    for key, member in vars(value).items()
                    if inspect.isroutine(member) or isinstance(member, property)
                )
                assert {f"{name}.{key}" for key in members if not key.startswith("_")} <= set(entries)
        is_signature_only = re.compile(r'\s*(<p class="signature">(class )?[\w.]+\([^<]*</p>)?\s*').fullmatch
        assert [name for name, text in entries.items() if is_signature_only(text)] == []
    assert (
        "- `penalty_factor` : array-like of shape (n_features,)<br>Non-negative"
        in api_pages["shrinkage.models"]
    )


def test_style_guide_settings_are_valid(root, tmp_path):
    examples = find_code_blocks(read_page(root / "docs/style.md"), "toml")
    for example in examples:
        (tmp_path / "shrinkage.toml").write_text(example, encoding="utf-8")
        [settings] = resolve_settings({"lang": "es", "theme": "dark"}, tmp_path)
        assert settings.labels or settings.strings or settings.custom_themes
    assert examples


def test_example_book_uses_its_settings(root, tmp_path, cli):
    book = shutil.copytree(
        root / "examples/book", tmp_path / "book", ignore=shutil.ignore_patterns("figures")
    )
    chapter = book / "chapter.md"
    chapter.write_bytes(b"<!-- options: --size 480x270 -->\n" + chapter.read_bytes())
    status, _, stderr = cli("sync", chapter)
    assert status == 0, stderr
    [record] = book.glob("figures/lasso_trace.*json")
    alt = json.loads(record.read_bytes())["alt"]
    assert "body mass" in alt
    assert "α" in alt
    assert "λ" not in alt
    [pdf] = book.glob("figures/*.pdf")
    assert "DejaVuSerif" in subprocess.run(["pdffonts", pdf], capture_output=True, text=True).stdout


def test_code_listings_are_current(root, cli):
    pages = [root / "docs" / f"{name}.md" for name in ("own-scenes", "films", "docs-builds")]
    assert cli("sync", "--check", *pages)[0] == 0
