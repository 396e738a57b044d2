"""The `sync` command: read pages, update them, and save those that changed."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from shrinkage.console import print_notice, print_output
from shrinkage.errors import ShrinkageError, UsageError, to_shrinkage_error
from shrinkage.markdown.diagnostics import PageDiagnostic
from shrinkage.markdown.refresh import refresh_pages
from shrinkage.markdown.text_files import PAGE_SUFFIXES, TextFile, decode_text, find_pages, read_text
from shrinkage.markdown.unlinked_tables import find_unlinked_tables
from shrinkage.settings.options import Parser
from shrinkage.storage.files import delete_temporary_files, write_files
from shrinkage.suggestions import format_suggestion


def run_sync_command(parser: Parser, arguments: Sequence[str]) -> int:
    """Run `sync`.

    Parameters
    ----------
    parser : Parser
        A parser with the options common to all commands.
    arguments : sequence of str
        The command-line arguments after "sync".

    Returns
    -------
    int
        0 on success, 1 for a false claim, stale output or a failed render, and 2 for invalid input.

    Raises
    ------
    UsageError
        If the arguments are invalid.
    """
    parser.description = (
        "Update the figures, values, tables and code listings of Markdown pages, and check their claims."
    )
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a .md or .qmd page, or a directory"
    )
    parser.add_argument("--check", action="store_true", help="write nothing; fail if anything is stale")
    options = parser.parse_intermixed_args(arguments)
    if options.check and options.force:
        raise UsageError("--check and --force are mutually exclusive, because --check writes nothing.")

    sources: dict[Path, TextFile] = {}
    problems: list[PageDiagnostic] = []
    for path in _find_pages(options.paths):
        try:
            sources[path] = read_text(path)
        except UsageError as error:
            problems.append(PageDiagnostic(path, 1, str(error)))
    if not options.check:  # a killed run may have left temporary files beside an up-to-date page
        for directory in {path.resolve().parent for path in sources}:
            delete_temporary_files(directory)
    result = refresh_pages(
        {path: source.text for path, source in sources.items()},
        check=options.check,
        force=options.force,
        processes=options.jobs,
        quiet=options.quiet,
        encodings={path: source.encoding for path, source in sources.items()},
    )
    problems += result.problems
    working_directory = Path.cwd()
    written_paths = [
        file.relative_to(working_directory) if file.is_relative_to(working_directory) else file
        for file in result.written_paths
    ]
    for path, source in sources.items():
        if not options.check and result.texts[path] != source.text:
            try:
                _save_page(path, source, result.texts[path])
                written_paths.append(path)
                if source.encoding != "utf-8":
                    result.notices.append(f"{path}: Read and saved as {source.encoding}, not UTF-8.")
            except (ShrinkageError, OSError) as error:
                problems.append(
                    PageDiagnostic(
                        path, 1, str(to_shrinkage_error(error)), to_shrinkage_error(error).exit_status
                    )
                )

    problems += find_unlinked_tables(sources, result.inputs)

    for file in written_paths:
        print_output(file)
    for message in *result.notices, *sorted(problems, key=lambda problem: (problem.file, problem.line)):
        print_notice(message)
    if not (problems or written_paths or options.quiet):
        print_notice(
            "1 page is up to date." if len(sources) == 1 else f"{len(sources)} pages are up to date."
        )
    return max((problem.exit_status for problem in problems), default=0)


def _find_pages(paths: Iterable[Path]) -> list[Path]:
    pages: dict[Path, Path] = {}
    for path in paths:
        if path.is_dir():
            candidates = list(find_pages(path, _raise_unreadable_directory))
            if not candidates:
                raise UsageError(f"Found no .md or .qmd page in '{path}'.")
        elif not path.is_file():
            hint = format_suggestion(path.name, [file.name for file in path.parent.glob("*")])
            raise UsageError(f"File or directory '{path}' not found.{hint}")
        elif path.suffix.lower() not in PAGE_SUFFIXES:
            raise UsageError(
                f"'{path}' is not a Markdown page. sync takes .md and .qmd files and directories."
            )
        else:
            candidates = [path]
        for page in candidates:
            # A symbolic link and its target are one page, whose paths are relative to the target.
            if page.resolve() not in pages or not page.is_symlink():
                pages[page.resolve()] = page.resolve() if page.is_symlink() else page
    return list(pages.values())


def _raise_unreadable_directory(error: OSError) -> None:
    """Skipping a directory would let `--check` succeed without evaluating its claims."""
    raise UsageError(
        f"Cannot list the directory '{error.filename}': {error.strerror}. "
        "Make it readable, or pass only the other directories."
    )


def _save_page(path: Path, source: TextFile, text: str) -> None:
    data = text.encode(source.encoding)
    if decode_text(data, path.name).text != text:
        raise UsageError(f"The updated page would not be decoded as {source.encoding}. Save it as UTF-8.")
    if not os.access(path, os.W_OK) and path.exists():
        raise UsageError("This page is stale but read-only. Make it writable.")
    if path.read_bytes() != source.data:
        raise ShrinkageError("The page was modified while sync ran, so it was not updated. Run sync again.")
    write_files({path: data}, is_generated=lambda page: page.read_bytes() == source.data)
