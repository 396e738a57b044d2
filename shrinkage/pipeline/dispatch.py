"""Run a task for each job, in this process or in workers, and isolate the jobs' failures."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from shrinkage.errors import ShrinkageError, Unsuitable, to_shrinkage_error
from shrinkage.pipeline.jobs import Job

Result = TypeVar("Result")
ProgressCallback = Callable[[float], None]  # receives the completed fraction of one job
_ESTIMATED_COSTS = {"film": 30, "sweep": 3, "results": 3, "still": 1}
_PROCESS_STARTUP_COST = 3


def get_cpu_count() -> int:
    """Return the number of CPUs available to this process."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def format_skip_notice(job: Job, result: object) -> str:
    """Return a notice if `job` is optional and its `result` is an Unsuitable error, and otherwise ""."""
    if not (isinstance(result, Unsuitable) and job.is_optional):
        return ""
    name, reason = job.scene.name, str(result)
    return f"Skipped {name}: {'it' + reason.removeprefix(name) if reason.startswith(f'{name} ') else reason}"


def run_jobs(
    task: Callable[[Job, Any, ProgressCallback], Result],
    jobs: Sequence[Job],
    process_count: int = 1,
    quiet: bool = True,
) -> list[Result | ShrinkageError]:
    """Call `task(job, studies, progress)` for each job.

    Parameters
    ----------
    task : callable
        With more than one process, it and its results must be picklable.
    jobs : sequence of Job
        The jobs to run.
    process_count : int
        The maximum number of worker processes. 1 runs the jobs in this process.
    quiet : bool
        Disable the progress bar.

    Returns
    -------
    list
        Each job's result or error, in the order of `jobs`.
    """
    if not jobs:
        return []
    costs = [_ESTIMATED_COSTS[job.scene.kind] for job in jobs]
    worker_count = min(process_count, len(jobs), sum(costs) // _PROCESS_STARTUP_COST)
    results: dict[int, Result | ShrinkageError] = {}
    with _open_progress_bar(sum(costs), quiet) as update_progress:
        if worker_count > 1:
            from shrinkage.pipeline.workers import run_in_process_pool

            queue = dict(sorted(enumerate(jobs), key=lambda item: -costs[item[0]]))
            for index, result in run_in_process_pool(partial(try_task, task), queue, worker_count):
                results[index] = result
                update_progress(sum(costs[completed] for completed in results), jobs[index].stem)
        else:
            from shrinkage.pipeline.studies import StudyCache

            studies = StudyCache()
            for index, job in enumerate(jobs):

                def report_progress(fraction: float, index: int = index) -> None:
                    update_progress(sum(costs[:index]) + fraction * costs[index], jobs[index].stem)

                report_progress(0)
                results[index] = try_task(task, job, studies, report_progress)
    return [results[index] for index in range(len(jobs))]


def try_task(
    task: Callable[[Job, Any, ProgressCallback], Result],
    job: Job,
    studies: Any,
    progress: ProgressCallback = lambda fraction: None,
) -> Result | ShrinkageError:
    """Return `task(job, studies, progress)`, or its exception converted to a ShrinkageError."""
    try:
        return task(job, studies, progress)
    except Exception as error:
        return to_shrinkage_error(error)


@contextmanager
def _open_progress_bar(total_cost: float, quiet: bool) -> Iterator[Callable[[float, str], None]]:
    if quiet or not sys.stderr.isatty():
        yield lambda completed_cost, label: None
        return
    from tqdm import tqdm

    with tqdm(
        total=total_cost, leave=False, miniters=0, bar_format="{desc:<28}{percentage:3.0f}% {bar} {elapsed}"
    ) as bar:

        def update_progress(completed_cost: float, label: str) -> None:
            bar.set_description_str(label, refresh=False)
            bar.update(completed_cost - bar.n)

        yield update_progress
