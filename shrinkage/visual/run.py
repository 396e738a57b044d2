"""Plan and run `approve` or `compare` jobs, for both the CLI and `shrinkage.testing`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from shrinkage.errors import ShrinkageError, UsageError
from shrinkage.pipeline.dispatch import ProgressCallback, format_skip_notice, run_jobs
from shrinkage.pipeline.jobs import Job, plan_targets
from shrinkage.pipeline.option_usage import describe_ignored_options

# At this size the smallest text is 19 px high, and any two digits differ by more than the pixel tolerance.
DEFAULT_SIZE = "960x540"


def plan_jobs(
    targets: Iterable[str], raw_options: Mapping[str, Any], notify: Callable[[str], None]
) -> list[Job]:
    """Create the jobs to approve or compare.

    Parameters
    ----------
    targets : iterable of str
        Scene names, groups or paths of .py files.
    raw_options : mapping
        Unparsed render options.
    notify : callable
        Receives each notice.

    Raises
    ------
    UsageError
        If a target is invalid or `results`, or `format` or `storyboard` is set.
    """
    for option in "format", "storyboard":
        if raw_options.get(option):
            raise UsageError(
                f"--{option} does not apply to baselines, which always store PNG frames. Remove it."
            )
    jobs = plan_targets(targets, {**raw_options, "format": "png"}, notify, defaults={"size": DEFAULT_SIZE})
    if any(not (job.is_picture or job.is_optional) for job in jobs):
        raise UsageError(
            "The target `results` draws nothing, so it has no baseline. Specify a scene or a group."
        )
    return [job for job in jobs if job.is_picture]


def run_visual_jobs(
    command: str,
    jobs: Sequence[Job],
    baseline_root: Path,
    notify: Callable[[str], None],
    *,
    process_count: int = 1,
    quiet: bool = True,
    force: bool = False,
) -> dict[Job, Any]:
    """Approve or compare jobs.

    Parameters
    ----------
    command : {"approve", "compare"}
    jobs : sequence of Job
    baseline_root : Path
        The directory with one subdirectory per baseline.
    notify : callable
        Receives each notice.
    process_count : int
        The maximum number of worker processes.
    quiet : bool
        Hide the progress bar.
    force : bool
        Passed to `approve_job`.

    Returns
    -------
    dict of Job to ApprovalResult, ComparisonResult or ShrinkageError
        A group's scene that is unsuitable for the table is omitted with a notice, unless it has a baseline.

    Raises
    ------
    ShrinkageError
        If every job is omitted.
    """
    results, task = {}, partial(_run_job, command=command, baseline_root=baseline_root, force=force)
    for job, result in zip(jobs, run_jobs(task, jobs, process_count, quiet), strict=True):
        if (notice := format_skip_notice(job, result)) and not (baseline_root / job.stem).exists():
            notify(notice)
        else:
            results[job] = result
    completed = {job: result for job, result in results.items() if not isinstance(result, ShrinkageError)}
    notices = [notice for result in completed.values() for notice in result.notices]
    notices += describe_ignored_options(
        {job: {"fingerprint": {"unread_options": result.unread_options}} for job, result in completed.items()}
    )
    for notice in dict.fromkeys(notices):
        notify(notice)
    if not results:
        raise ShrinkageError(f"No scene to {command}: all were skipped as unsuitable for the table.")
    return results


def _run_job(
    job: Job, studies: Any, progress: ProgressCallback, *, command: str, baseline_root: Path, force: bool
) -> Any:
    # Lazy imports, so that a parent process that only dispatches jobs never loads matplotlib.
    from shrinkage.visual.approve import approve_job
    from shrinkage.visual.compare import compare_job

    if command == "approve":
        return approve_job(job, studies, progress, baseline_root, force)
    return compare_job(job, studies, progress, baseline_root)
