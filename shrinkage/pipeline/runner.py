"""The incremental build: skip current jobs, copy the outputs of duplicate jobs, and render the rest."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from shrinkage.errors import ShrinkageError, UsageError
from shrinkage.pipeline.dispatch import ProgressCallback, format_skip_notice, run_jobs, try_task
from shrinkage.pipeline.fingerprint import Fingerprints
from shrinkage.pipeline.jobs import Job
from shrinkage.pipeline.option_usage import describe_ignored_options, find_option_error
from shrinkage.pipeline.record import Record, StoreResult, delete_outputs, read_record
from shrinkage.storage.files import delete_temporary_files


@dataclass(frozen=True)
class JobResult:
    """The result of building one job.

    Attributes
    ----------
    job : Job
        The job.
    record : dict
        Its JSON record, whether or not that was written. Empty if none was computed.
    rendered : bool
        Whether outputs were written. False if the job was current or failed.
    stale : bool
        Whether the outputs are outdated, in a build with `write=False`.
    skipped : bool
        Whether the job is optional and its scene is unsuitable.
    error : ShrinkageError or None
        The failure, if any.
    run_notices : sequence of str
        Notices about this run, such as replaced files, which the record does not store.
    """

    job: Job
    record: Record = field(default_factory=dict)
    rendered: bool = False
    stale: bool = False
    skipped: bool = False
    error: ShrinkageError | None = None
    run_notices: Sequence[str] = ()

    @property
    def notices(self) -> tuple[str, ...]:
        """The record's notices, which a cached job repeats, followed by `run_notices`."""
        return *self.record.get("notices", ()), *self.run_notices


def build_jobs(
    jobs: Sequence[Job],
    *,
    force: bool = False,
    write: bool = True,
    process_count: int = 1,
    quiet: bool = True,
) -> list[JobResult]:
    """Update the jobs' outputs. A no-op build writes nothing and imports only the standard library.

    Parameters
    ----------
    jobs : sequence of Job
        The jobs to build.
    force : bool
        Also render the jobs that are current.
    write : bool
        If False, only detect stale jobs, and compute the record of a stale `results`.
    process_count, quiet
        As for `run_jobs`.

    Returns
    -------
    list of JobResult
        In the order of `jobs`. A job's failure is returned, not raised.

    Raises
    ------
    UsageError
        If an output directory cannot be created or is read-only.
    """
    if write:
        for directory in {job.settings.out for job in jobs}:
            delete_temporary_files(directory)
    fingerprints = Fingerprints()
    results: dict[Job, JobResult] = {}
    for job in jobs:
        record = read_record(job.get_path("json"))
        if not force and fingerprints.is_current(job, record):
            results[job] = JobResult(job, record, error=find_option_error(job, record))
        elif not force and fingerprints.needs_revalidation(job, record):
            continue  # it may turn out to be current, so its directory need not be writable
        elif write:
            _create_output_directory(job.settings.out)
        elif job.is_picture:
            results[job] = JobResult(job, stale=True)
    pending = [job for job in dict.fromkeys(jobs) if job not in results]
    originals = _find_originals([*results, *pending], fingerprints) if write and pending else {}

    def to_job_result(job: Job, result: StoreResult | ShrinkageError) -> JobResult:
        if notice := format_skip_notice(job, result):
            deletion_notices = delete_outputs(job.get_path("json")) if write else []
            return JobResult(job, skipped=True, run_notices=[notice, *deletion_notices])
        if isinstance(result, ShrinkageError):
            return JobResult(job, error=result)
        if not write:
            return JobResult(job, result.record, stale=bool(result.changed))
        return JobResult(
            job, result.record, rendered=force or bool(result.changed), run_notices=result.notices
        )

    unique_jobs = [job for job in pending if job not in originals]
    task = partial(_render_job, fingerprints=fingerprints, force=force, write=write)
    for job, result in zip(unique_jobs, run_jobs(task, unique_jobs, process_count, quiet), strict=True):
        results[job] = to_job_result(job, result)
    for job in pending:
        if job in originals:
            results[job] = to_job_result(
                job, _copy_or_render_outputs(results[originals[job]], job, task, fingerprints)
            )
    return [results[job] for job in jobs]


def collect_notices(results: Sequence[JobResult]) -> list[str]:
    """Return the deduplicated notices of `results`, followed by those about ignored options."""
    records = {result.job: result.record for result in results if not result.error}
    job_notices = (notice for result in results for notice in result.notices)
    return list(dict.fromkeys([*job_notices, *describe_ignored_options(records)]))


def _find_originals(jobs: Sequence[Job], fingerprints: Fingerprints) -> dict[Job, Job]:
    """Map each job to the first earlier job that differs only in its output directory, if there is one."""
    if len({job.settings.out for job in jobs}) == 1:
        return {}
    first_by_key: dict[object, Job] = {}
    originals = {}
    for job in jobs:
        key = job.scene, job.stem, fingerprints.compute_key(job), job.required_options, *job.suffixes
        if first_by_key.setdefault(key, job) is not job:
            originals[job] = first_by_key[key]
    return originals


def _create_output_directory(directory: Path) -> None:
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"Cannot create the output directory '{directory}': {error.strerror}. Choose another --out."
        ) from None
    if not os.access(directory, os.W_OK):
        raise UsageError(f"The output directory '{directory}' is read-only. Choose another --out.")


def _render_job(job: Job, studies: Any, progress: ProgressCallback, **options: Any) -> StoreResult:
    """Call `render_job`, whose imports are deferred to the process that runs the task."""
    from shrinkage.pipeline.rendering import render_job

    return render_job(job, studies, progress, **options)


def _copy_or_render_outputs(
    original: JobResult,
    job: Job,
    task: Callable[[Job, Any, ProgressCallback], StoreResult],
    fingerprints: Fingerprints,
) -> StoreResult | ShrinkageError:
    from shrinkage.pipeline.rendering import copy_outputs

    if original.error or not original.record:  # the failure may be specific to the original's directory
        return run_jobs(task, [job])[0]
    return try_task(lambda *_: copy_outputs(original.job, original.record, job, fingerprints), job, None)
