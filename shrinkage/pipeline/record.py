"""A scene's JSON record: its facts, and the digests that identify its outputs as generated files."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shrinkage.storage.digests import compute_digest, compute_file_digest
from shrinkage.storage.file_sets import is_unfinished, write_file_set
from shrinkage.storage.files import DEFAULT_OVERWRITE_HINT, Content, lock_directory

Record = dict[str, Any]
_METADATA_KEYS = ("generator", "scene", "kind", "files", "fingerprint")


@dataclass(frozen=True)
class StoreResult:
    """The `record`, the written or deleted paths (`changed`) and the `notices` of `store_outputs`."""

    record: Record
    changed: list[Path]
    notices: list[str]


def read_record(path: Path) -> Record:
    """Return the record at `path`, or {} if the file is missing, is not a record, or fails its checksum."""
    try:
        record: Record = json.loads(path.read_bytes())
        return record if record["fingerprint"]["record"] == _compute_checksum(record) else {}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def get_citable_facts(record: Mapping[str, Any]) -> dict[str, Any]:
    """Return the entries of `record` that a page or a manuscript may cite, without its metadata."""
    return {key: value for key, value in record.items() if key not in _METADATA_KEYS}


def can_write_record(path: Path) -> bool:
    """Return whether `path` is unused or contains a valid record."""
    return not (path.exists() or path.is_symlink()) or bool(read_record(path))


def compute_outputs_digest(record: Mapping[str, Any], paths: Iterable[Path]) -> str:
    """Return an 8-digit digest of the contents of those `paths` that are outputs in `record`."""
    digests = record["fingerprint"]["files"]
    return compute_digest(
        json.dumps(sorted(digests[path.name] for path in paths if path.name in digests)).encode()
    )[:8]


def find_unmodified_outputs(path: Path, record: Mapping[str, Any]) -> dict[str, str]:
    """Return the digest of each unmodified output of `record`, which is stored at `path`, by file name."""
    digests = _get_output_digests(path, record)
    return {
        output.name: expected
        for output, expected in digests.items()
        if compute_file_digest(output) == expected
    }


def is_stored(path: Path, record: Record) -> bool:
    """Return whether the JSON at `path` equals `record`, and every file that it lists is unmodified."""
    return (
        read_record(path) == record
        and find_unmodified_outputs(path, record) == record["fingerprint"]["files"]
        and not is_unfinished(path)
    )


def create_record(
    path: Path, facts: Mapping[str, Any], digests: Mapping[str, str], fingerprint: Mapping[str, Any]
) -> Record:
    """Assemble a record of plain JSON values, with its checksum.

    Parameters
    ----------
    path : Path
        The record's file.
    facts : mapping
        The top-level entries. Values may be NumPy arrays, and must be finite.
    digests : mapping of str to str
        The digest of each output, by file name.
    fingerprint : mapping
        The digests of the inputs.
    """
    header = {key: facts[key] for key in ("scene", "kind", "options") if key in facts}
    entries = {
        "generator": "shrinkage",
        **header,
        "files": sorted([*digests, path.name]),
        **facts,
        "fingerprint": {**fingerprint, "files": dict(sorted(digests.items()))},
    }
    record: Record = json.loads(json.dumps(entries, default=lambda array: array.tolist(), allow_nan=False))
    record["fingerprint"]["record"] = _compute_checksum(record)
    return record


def store_outputs(
    path: Path,
    facts: Mapping[str, Any],
    contents: Mapping[Path, Content],
    *,
    fingerprint: Mapping[str, Any] | None = None,
    reusable: Mapping[str, str] | None = None,
    hint: str = DEFAULT_OVERWRITE_HINT,
) -> StoreResult:
    """Write outputs and their record, and delete the previous record's other outputs.

    Parameters
    ----------
    path, facts, fingerprint
        As for `create_record`.
    contents : mapping of Path to bytes or Path
        The outputs, which have the directory and the stem of `path`.
    reusable : mapping of str to str, optional
        The digests of previous outputs that are still valid, by file name.
    hint : str
        The last sentence of the overwrite error.

    Returns
    -------
    StoreResult
        The record, the changed paths and the notices.

    Raises
    ------
    UsageError
        If a file that is not generated, or was modified, would be overwritten.
    """
    new_digests = {output.name: compute_digest(content) for output, content in contents.items()}
    record = create_record(path, facts, {**(reusable or {}), **new_digests}, fingerprint or {})
    if is_stored(path, record):  # no lock file, so a read-only or watched directory is not modified
        return StoreResult(record, [], [])
    with lock_directory(path.parent):
        retained = {
            name: expected
            for name, expected in (reusable or {}).items()
            if compute_file_digest(path.parent / name) == expected
        }
        if retained != (reusable or {}):  # another process changed them before the lock was acquired
            record = create_record(path, facts, retained | new_digests, fingerprint or {})
        text = _format_json(record, 0) + "\n"
        changed, notices = _replace_outputs(path, {**contents, path: text.encode()}, retained, hint)
    return StoreResult(record, changed, notices)


def delete_outputs(path: Path) -> list[str]:
    """Delete the record at `path` and its unmodified outputs, and return the notices."""
    if not read_record(path):
        return []
    with lock_directory(path.parent):
        return _replace_outputs(path, {}, (), DEFAULT_OVERWRITE_HINT)[1]


def _replace_outputs(
    record_path: Path, contents: Mapping[Path, Content], retained_names: Iterable[str], hint: str
) -> tuple[list[Path], list[str]]:
    previous = read_record(record_path)
    digests = _get_output_digests(record_path, previous)
    # The first release listed outdated outputs without digests. They may contain edits, so they are
    # renamed, to hidden names that no docs builder publishes, and not deleted.
    unverified = [record_path.with_name(name) for name in previous.get("fingerprint", {}).get("outdated", ())]
    backups = {path.with_name(f".old-{path.name}"): path for path in unverified if path.is_file()}

    def is_generated(path: Path) -> bool:
        if path == record_path:
            return bool(previous)
        # On Windows, the first release hashed text without normalizing line endings.
        return path in unverified or not {compute_digest(path), compute_digest(path, exact=True)}.isdisjoint(
            digests.values()
        )

    current = {*contents, *map(record_path.with_name, retained_names)}
    obsolete = [
        path for path in (*digests, *unverified, record_path) if path not in current and path.exists()
    ]
    changed = write_file_set(
        record_path, {**backups, **contents}, is_generated=is_generated, remove=obsolete, hint=hint
    )
    notices = [f"Renamed the outdated output {path} to {backup.name}." for backup, path in backups.items()]
    if deleted := [str(path) for path in obsolete if path in changed and path not in unverified]:
        notices.append(f"Deleted outdated outputs of a previous render: {', '.join(deleted)}.")
    if modified := [str(path) for path in obsolete if path not in changed]:
        notices.append(f"Kept modified outputs, which will no longer be updated: {', '.join(modified)}.")
    return changed, notices


def _get_output_digests(path: Path, record: Mapping[str, Any]) -> dict[Path, str]:
    """Return only outputs with the stem of `path`, so that a copied record cannot delete the original's."""
    digests = record.get("fingerprint", {}).get("files", {})
    prefix = f"{path.stem}.".casefold()
    return {
        path.with_name(name): value for name, value in digests.items() if name.casefold().startswith(prefix)
    }


def _compute_checksum(record: Mapping[str, Any]) -> str:
    """Return a digest of the parsed `record`, which is independent of whitespace and line endings."""
    return compute_digest(
        json.dumps({**record, "fingerprint": {**record["fingerprint"], "record": None}}).encode()
    )


def _format_json(value: Any, depth: int) -> str:
    """Serialize `value` with one line per key or matrix row down to depth 2, for readable diffs."""
    indent = "\n" + " " * (depth + 1)
    if isinstance(value, dict) and value and depth < 2:
        lines = (f"{_format_json(key, 2)}: {_format_json(item, depth + 1)}" for key, item in value.items())
        return "{" + indent + f",{indent}".join(lines) + indent[:-1] + "}"
    if isinstance(value, list) and value and isinstance(value[0], list | dict) and depth < 2:
        return "[" + indent + f",{indent}".join(_format_json(item, 2) for item in value) + indent[:-1] + "]"
    return json.dumps(value, ensure_ascii=False)
