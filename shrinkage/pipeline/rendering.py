"""Render one job into a temporary directory, then install its outputs and its JSON together."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from shrinkage.context import Context
from shrinkage.data.table import Table
from shrinkage.pipeline.dispatch import ProgressCallback
from shrinkage.pipeline.dynamic_inputs import compute_dynamic_fingerprint
from shrinkage.pipeline.fingerprint import Fingerprints
from shrinkage.pipeline.jobs import Job
from shrinkage.pipeline.loading import open_job
from shrinkage.pipeline.option_usage import find_option_error, track_options
from shrinkage.pipeline.record import StoreResult, create_record, is_stored, read_record, store_outputs
from shrinkage.pipeline.scene_code import SceneCode
from shrinkage.pipeline.studies import StudyCache
from shrinkage.pipeline.writing import write_outputs
from shrinkage.settings.options import OPTIONS
from shrinkage.storage.digests import compute_digest

_OVERWRITE_HINT = "Move it away, or choose another --out or --name."


def render_job(
    job: Job,
    studies: StudyCache,
    progress: ProgressCallback,
    *,
    fingerprints: Fingerprints,
    force: bool,
    write: bool,
) -> StoreResult:
    """Render the outputs of `job` that are missing or stale.

    Parameters
    ----------
    job : Job
        The job to render.
    studies : StudyCache
        The build's cache of tables and fits.
    progress : callable
        Called with the completed fraction.
    fingerprints : Fingerprints
        The build's digest cache.
    force : bool
        Also render the outputs that are current.
    write : bool
        If False, only report what would change.

    Returns
    -------
    StoreResult
        The record, the changed paths and the notices.
    """
    record_path = job.get_path("json")
    fingerprint = fingerprints.compute_static_fingerprint(job) | _describe_table(job, fingerprints)
    previous = read_record(record_path)
    valid_outputs = fingerprints.find_valid_outputs(job, previous)
    reusable = valid_outputs or {}
    with tempfile.TemporaryDirectory(prefix="shrinkage-") as temporary_directory:
        with open_job(job, studies) as (context, code):
            fingerprint |= compute_dynamic_fingerprint(job, context.study, code, fingerprints)
            if _has_same_dynamic_inputs(previous, fingerprint):
                suffixes = [
                    suffix for suffix in job.suffixes if force or job.get_path(suffix).name not in reusable
                ]
                if valid_outputs is not None and not suffixes and not force:
                    if error := find_option_error(job, previous):
                        raise error
                    return StoreResult(previous, [], [])
            else:  # the formats from earlier runs may be stale too
                suffixes = list(
                    dict.fromkeys([*job.suffixes, *(name[len(job.stem) + 1 :] for name in reusable)])
                )
            outputs = {suffix: Path(temporary_directory, f"output.{suffix}") for suffix in suffixes}
            _check_film_options(job, context, code)
            with track_options(job, context) as unread_options:
                scene_facts = write_outputs(context, code, dict(outputs), Path(temporary_directory), progress)
            fingerprint |= compute_dynamic_fingerprint(job, context.study, code, fingerprints)
        fingerprint |= {"target": context.table.target, "unread_options": unread_options}
        if job.settings.fit.model and fingerprint["table_digest"] is None:
            fingerprint["table_digest"] = _compute_table_digest(context.table)
        facts = {
            "scene": job.scene.name,
            "kind": job.scene.kind,
            "options": job.options,
            "notices": context.notices,
            "rows": context.rows,
            "family": context.study.family,
            **({"positive": context.table.positive_label} if context.study.family == "binomial" else {}),
            **scene_facts,
        }
        contents = {job.get_path(suffix): path for suffix, path in outputs.items()}
        if write:
            return _install_outputs(job, facts, contents, fingerprint, reusable)
        digests = reusable | {path.name: compute_digest(source) for path, source in contents.items()}
    record = create_record(record_path, facts, digests, fingerprint)
    return StoreResult(record, [] if is_stored(record_path, record) else job.files, [])


def _check_film_options(job: Job, context: Context, code: SceneCode) -> None:
    """Run a film without drawing it, in an eighth of the time, if it might ignore a required option."""
    names = job.required_options - {"size", "text_size"}  # every stage reads these
    if job.scene.kind == "film" and any(OPTIONS[name].tracked for name in names):
        from shrinkage.films.session import open_stage

        with track_options(job, context), open_stage(context.copy_with_settings(), code.module.film) as stage:
            stage.render()


def copy_outputs(
    original: Job, record: Mapping[str, Any], job: Job, fingerprints: Fingerprints
) -> StoreResult:
    """Copy the outputs of `original` to `job`, which differs only in its output directory.

    Parameters
    ----------
    original, job : Job
        The source and the destination.
    record : mapping
        The current record of `original`.
    fingerprints : Fingerprints
        The build's digest cache.

    Returns
    -------
    StoreResult
        The record, the changed paths and the notices of `job`.
    """
    facts = {key: value for key, value in record.items() if key not in ("files", "fingerprint")}
    fingerprint = {
        key: value for key, value in record["fingerprint"].items() if key not in ("files", "record")
    }
    fingerprint["table"] = _describe_table(job, fingerprints)["table"]
    contents = {job.get_path(suffix): original.get_path(suffix) for suffix in job.suffixes}
    previous = read_record(job.get_path("json"))
    reusable = _has_same_dynamic_inputs(previous, fingerprint) and fingerprints.find_valid_outputs(
        job, previous
    )
    return _install_outputs(job, facts, contents, fingerprint, reusable or {})


def _has_same_dynamic_inputs(previous: Mapping[str, Any], fingerprint: Mapping[str, Any]) -> bool:
    """Return whether the scene declared `READS` in the `previous` record, and no solver's path changed."""
    stored = previous.get("fingerprint", {})
    return stored.get("reads") is not None and stored.get("solvers") == fingerprint.get("solvers")


def _install_outputs(
    job: Job,
    facts: Mapping[str, Any],
    contents: Mapping[Path, Path],
    fingerprint: Mapping[str, Any],
    reusable: Mapping[str, str],
) -> StoreResult:
    path = job.get_path("json")
    previous = read_record(path)
    result = store_outputs(
        path, facts, contents, fingerprint=fingerprint, reusable=reusable, hint=_OVERWRITE_HINT
    )
    if source := _describe_replaced_source(job, previous, result.record):
        result.notices.append(
            f"Replaced the files in {job.settings.out} that were generated from {source}. "
            "To keep both, choose another --out or --name."
        )
    return result


def _describe_table(job: Job, fingerprints: Fingerprints) -> dict[str, Any]:
    source = job.settings.data.source
    name = source if isinstance(source, str) else "a table in memory"
    if isinstance(source, Path):
        name = _format_portable_path(source, job.settings.out)
    return {"table": name, "table_digest": fingerprints.compute_table_digest(job)}


def _compute_table_digest(table: Table) -> str:
    """Identify an estimator's in-memory table by its feature names and target values."""
    return compute_digest(repr(list(table.features)).encode() + table.y.tobytes(), exact=True)


def _format_portable_path(path: Path, output_directory: Path) -> str:
    """Return "parent/name", or "name" if the parent contains `output_directory`: equal in every clone."""
    path, output_directory = (Path(os.path.abspath(p)) for p in (path, output_directory))  # noqa: PTH100
    return path.name if output_directory.is_relative_to(path.parent) else f"{path.parent.name}/{path.name}"


def _describe_replaced_source(job: Job, previous: Mapping[str, Any], record: Mapping[str, Any]) -> str:
    """Describe the scene, table or target of `previous` if it differs from `record`'s; else return ""."""
    if previous.get("scene", record["scene"]) != record["scene"]:
        return f"the scene {previous['scene']}"
    new = record["fingerprint"]
    old = new | previous.get("fingerprint", {})
    if old["target"] != new["target"]:
        return f"{old['table']} with the target '{old['target']}'"
    is_expected_edit = job.origin == "marker" and old["table"] == new["table"]  # pages follow their tables
    if old["table_digest"] == new["table_digest"] or is_expected_edit:
        return ""
    return f"{old['table']} with different contents" if old["table"] == new["table"] else str(old["table"])
