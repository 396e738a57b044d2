"""Update pages and their figures: the entry point for `sync`, Sphinx and MkDocs."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from shrinkage.markdown.builders import Builder, detect_builder
from shrinkage.markdown.diagnostics import PageDiagnostic
from shrinkage.markdown.name_conflicts import report_name_conflicts
from shrinkage.markdown.outcomes import JobOutcomes
from shrinkage.markdown.page_updater import PageUpdater
from shrinkage.markdown.planning import Planner
from shrinkage.markdown.text_files import read_text
from shrinkage.pipeline.fingerprint import list_user_inputs
from shrinkage.pipeline.runner import collect_notices
from shrinkage.settings.layers import describe_settings_file


@dataclass
class RefreshResult:
    """The result of `refresh_pages`."""

    texts: dict[Path, str] = field(default_factory=dict)  # unchanged for a page with a marker error
    problems: list[PageDiagnostic] = field(default_factory=list)
    inputs: set[Path] = field(default_factory=set)  # data, settings, font and source files
    written_paths: list[Path] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def refresh_pages(
    pages: Mapping[Path, str],
    builder: Builder | None = None,
    *,
    check: bool = False,
    force: bool = False,
    processes: int = 1,
    quiet: bool = True,
    encodings: Mapping[Path, str] | None = None,
) -> RefreshResult:
    """Render stale figures in one build and compute the pages' new texts, without writing any page.

    Parameters
    ----------
    pages : mapping of Path to str
        Each page's source.
    builder : Builder, optional
        The documentation builder, for which markers are removed. None means `sync`.
    check : bool
        Write nothing, and report stale output as errors.
    force : bool
        Render even if the outputs are up to date.
    processes : int
        The maximum number of worker processes.
    quiet : bool
        Suppress progress output.
    encodings : mapping of Path to str, optional
        The encoding in which each page will be saved (default UTF-8).

    Returns
    -------
    RefreshResult
    """
    get_builder = cache(lambda path: builder or detect_builder(path))
    planner = Planner(lambda path: get_builder(path).needs_pdf)
    planned_pages = [planner.plan_page(path, text) for path, text in pages.items()]
    report_name_conflicts(planned_pages, planner)
    read_file = cache(read_text)
    updaters = [
        PageUpdater(page, get_builder(page.path), read_file, (encodings or {}).get(page.path, "utf-8"))
        for page in planned_pages
    ]
    writing_updaters = {updater for updater in updaters if not check and not updater.page.problems}
    outcomes = JobOutcomes(force, processes, quiet)
    outcomes.run_missing_jobs(
        (job for updater in updaters for job in updater.jobs.values()),
        {job for updater in writing_updaters for job in updater.jobs.values()},
    )

    result = RefreshResult()
    for updater in updaters:
        page = updater.page
        for request in page.requests.values() if builder is None else ():
            notices = describe_settings_file(request.settings, report_inherited=False)
            result.notices += [notice for notice in notices if notice not in result.notices]
        _report_failed_jobs(updater, outcomes)
        updater.evaluate_markers(outcomes, write=updater in writing_updaters)
        result.texts[page.path] = (
            updater.get_synced_text() if builder is None else updater.get_published_text()
        )
        failures = [*updater.false_claims, *(_find_stale_outputs(updater, outcomes) if check else ())]
        result.problems += sorted([*page.problems, *failures], key=lambda problem: problem.line)
        result.inputs |= page.inputs
        result.notices += [notice for notice in updater.notices if notice not in result.notices]
        if builder is None and not check and not page.problems:
            result.notices += updater.describe_replaced_text()
    result.notices += collect_notices(list(outcomes.by_job.values()))
    result.written_paths = outcomes.written_paths
    if builder:
        result.inputs |= {
            Path(os.path.normpath(file)) for job in outcomes.by_job for file in list_user_inputs(job)
        }
    return result


def _report_failed_jobs(updater: PageUpdater, outcomes: JobOutcomes) -> None:
    """Report each distinct error once, even if many markers share it."""
    reported_messages = set()
    for marker, job in updater.jobs.items():
        if (error := outcomes.by_job[job].error) and str(error) not in reported_messages:
            reported_messages.add(str(error))
            updater.page.report_error(marker, error)


def _find_stale_outputs(updater: PageUpdater, outcomes: JobOutcomes) -> Iterator[PageDiagnostic]:
    path = updater.page.path
    for marker, job in updater.jobs.items():
        if marker.kind == "figure" and outcomes.by_job[job].stale:
            missing_names = [file.name for file in job.files if not file.exists()]
            description = f"is missing {', '.join(missing_names)}" if missing_names else "is stale"
            yield PageDiagnostic(path, marker.line, f"The figure {job.stem} {description}. Run sync.", 1)
    for edit in updater.get_edits():
        if edit.stale_message:
            yield PageDiagnostic(path, edit.marker.line, f"{edit.stale_message} Run sync.", 1)
