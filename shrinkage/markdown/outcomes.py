"""Run the jobs that a set of pages requires, and store their outcomes."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from shrinkage.errors import UsageError
from shrinkage.pipeline.jobs import Job
from shrinkage.pipeline.record import Record, can_write_record
from shrinkage.pipeline.runner import JobResult, build_jobs
from shrinkage.settings.values import Settings


@dataclass
class JobOutcomes:
    """The outcome of each job in a run.

    Attributes
    ----------
    force, processes, quiet
        Passed to the pipeline.
    by_job : dict of Job to JobResult
        The jobs run so far.
    derived_jobs : dict
        The jobs that expressions have required, by stem and settings.
    """

    force: bool = False
    processes: int = 1
    quiet: bool = True
    by_job: dict[Job, JobResult] = field(default_factory=dict)
    derived_jobs: dict[tuple[str, Settings], Job] = field(default_factory=dict)

    def run_missing_jobs(self, jobs: Iterable[Job], writable: Collection[Job]) -> None:
        """Run the jobs that have no outcome yet.

        Parameters
        ----------
        jobs : iterable of Job
            The required jobs.
        writable : collection of Job
            The jobs that may write files. Other results are computed in memory, and other figures are only
            checked for staleness.
        """
        writing_jobs, read_only_jobs = [], []
        for job in dict.fromkeys(jobs):
            if job in self.by_job:
                continue
            # Values need no file, so a user's results.json or a read-only directory is no error.
            if (
                job in writable
                and _is_writable_directory(job.settings.out)
                and (job.is_picture or can_write_record(job.get_path("json")))
            ):
                writing_jobs.append(job)
            else:
                read_only_jobs.append(job)
        self._run_jobs(writing_jobs, write=True)
        unique_jobs: dict[object, Job] = {}  # in-memory results do not depend on the output directory
        representatives = {
            job: unique_jobs.setdefault(job if job.is_picture else _get_cache_key(job), job)
            for job in read_only_jobs
        }
        self._run_jobs(list(unique_jobs.values()), write=False)
        self.by_job |= {job: self.by_job[representative] for job, representative in representatives.items()}
        for job in read_only_jobs:
            if job in writable and job.is_picture and self.by_job[job].stale:
                hint = "Make it a writable directory, or set a different --out."
                self.by_job[job] = JobResult(
                    job, error=UsageError(f"Cannot write to '{job.settings.out}'. {hint}")
                )

    def _run_jobs(self, jobs: list[Job], *, write: bool) -> None:
        if jobs:
            force = self.force and write
            outcomes = build_jobs(
                jobs, force=force, write=write, process_count=self.processes, quiet=self.quiet
            )
            self.by_job |= zip(jobs, outcomes, strict=True)

    def get_record(self, job: Job) -> Record:
        """Return the JSON record of `job`, or {} if it failed or is a stale figure."""
        outcome = self.by_job[job]
        return {} if outcome.stale and job.is_picture else outcome.record

    @property
    def written_paths(self) -> list[Path]:
        files = (file for job, outcome in self.by_job.items() if outcome.rendered for file in job.files)
        return list(dict.fromkeys(files))


def _get_cache_key(job: Job) -> object:
    return replace(job.settings, out=Path())


def _is_writable_directory(directory: Path) -> bool:
    existing_ancestor = next(
        (path for path in (directory, *directory.parents) if os.path.lexists(path)), None
    )
    return (
        existing_ancestor is not None and existing_ancestor.is_dir() and os.access(existing_ancestor, os.W_OK)
    )
