"""Crash-safe writes of a file set, such as a render or a baseline, whose index file lists its digests.

The index is written last. Until then a hidden journal lists the new digests, so that after a killed run
the files are still recognized as generated, and the set as incomplete.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from shrinkage.storage.digests import compute_digest, compute_file_digest
from shrinkage.storage.files import Content, check_overwrite_allowed, write_files


def is_unfinished(index_path: Path) -> bool:
    """Return whether a write of the file set indexed by `index_path` is in progress or was interrupted."""
    return _get_journal_path(index_path).exists()


def write_file_set(
    index_path: Path,
    contents: Mapping[Path, Content],
    *,
    is_generated: Callable[[Path], bool],
    remove: Collection[Path],
    hint: str,
) -> list[Path]:
    """Write the changed files of a set. The caller must hold `lock_directory(index_path.parent)`.

    Parameters
    ----------
    index_path : Path
        The set's index file.
    contents : mapping of Path to bytes or Path
        Every file of the set, including the index.
    is_generated, remove, hint
        As for `write_files`.

    Returns
    -------
    list of Path
        The files that were written or deleted.

    Raises
    ------
    UsageError
        If a file that is not generated would be overwritten.
    """
    journal_path = _get_journal_path(index_path)
    journal_text = journal_path.read_text(encoding="utf-8") if journal_path.exists() else ""
    journal_entries = {tuple(line.split(" ", 1)) for line in journal_text.splitlines()}

    def is_generated_or_journaled(path: Path) -> bool:
        return is_generated(path) or (compute_file_digest(path), path.name) in journal_entries

    def sort_index_last(paths: Iterable[Path]) -> list[Path]:
        return sorted(paths, key=lambda path: (path == index_path, path))

    digests = {path: compute_digest(contents[path]) for path in sort_index_last(contents)}
    writes = {path: contents[path] for path in digests if compute_file_digest(path) != digests[path]}
    obsolete = {*remove, *(index_path.with_name(name) for _, name in journal_entries)} - contents.keys()
    deletions = sort_index_last(
        path for path in obsolete if path.is_file() and is_generated_or_journaled(path)
    )
    if writes or deletions:
        check_overwrite_allowed(writes, is_generated_or_journaled, hint)
        journal_text += "".join(f"{digests[path]} {path.name}\n" for path in writes)
        write_files(
            {journal_path: journal_text.encode(), **writes},
            is_generated=lambda path: path == journal_path or is_generated_or_journaled(path),
            remove=deletions,
            hint=hint,
        )
    if journal_path.exists():
        journal_path.unlink()
    return [*writes, *deletions]


def _get_journal_path(index_path: Path) -> Path:
    return index_path.with_name(f".{index_path.name}.unfinished")
