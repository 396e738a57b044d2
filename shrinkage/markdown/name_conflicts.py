"""Detect markers with different options that map to the same output file."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from shrinkage.errors import UsageError
from shrinkage.markdown.markers import Marker
from shrinkage.markdown.planning import MarkedPage, Planner
from shrinkage.markdown.text_files import find_pages, read_text
from shrinkage.pipeline.fingerprint import Fingerprints
from shrinkage.pipeline.jobs import Job
from shrinkage.pipeline.record import read_record
from shrinkage.settings.serialization import list_input_files, serialize_for_cache_key

# output key → content key → first marker
_MarkersByOutput = dict[str, dict[object, tuple[MarkedPage, Marker]]]


def report_name_conflicts(pages: Sequence[MarkedPage], planner: Planner) -> None:
    """Report and remove each request whose output files another marker needs for different content.

    Parameters
    ----------
    pages : sequence of MarkedPage
        The pages of this run; modified in place.
    planner : Planner
        Plans nearby pages outside this run, which are also compared.
    """
    # Many markers share each job.
    get_output_key, get_content_key = (cache(_get_output_key), cache(_get_content_key))
    all_pages = [*pages, *_plan_nearby_pages(pages, planner)]
    _rename_light_figures(all_pages)
    markers_by_output: _MarkersByOutput = {}
    for page in all_pages:
        for marker, request in page.requests.items():
            markers_by_output.setdefault(get_output_key(request.job), {}).setdefault(
                get_content_key(request.job), (page, marker)
            )
    for page in pages:
        for marker, request in list(page.requests.items()):
            job = request.job
            conflicts = [
                entry
                for content_key, entry in markers_by_output[get_output_key(job)].items()
                if content_key != get_content_key(job)
            ]
            if conflicts:
                other_page, other_marker = conflicts[0]
                hint = (
                    "Change or remove one --name." if job.settings.name else "Set a different --out for one."
                )
                location = f"{other_page.path}:{other_marker.line}"
                message = f"{location} uses the output name '{job.stem}' with different options."
                page.report_error(marker, UsageError(f"{message} {hint}"))
                del page.requests[marker]


def _rename_light_figures(all_pages: Sequence[MarkedPage]) -> None:
    """Append ".light" to the stem of a --theme light figure if a figure with no --theme has the same stem."""
    figures = [
        (page, marker, request.job)
        for page in all_pages
        for marker, request in page.get_requests("figure").items()
    ]
    adaptive_keys = {_get_output_key(job) for _, _, job in figures if not job.settings.has_explicit_theme}
    add_light_suffix = cache(lambda job: replace(job, stem=f"{job.stem}.light"))
    for page, marker, job in figures:
        if _has_explicit_light_theme(job) and _get_output_key(job) in adaptive_keys:
            page.requests[marker] = replace(page.requests[marker], job=add_light_suffix(job))


def _has_explicit_light_theme(job: Job) -> bool:
    return job.settings.has_explicit_theme and job.settings.theme == "light" and not job.settings.name


def _get_output_key(job: Job) -> str:
    return str(job.get_path("json")).casefold()  # macOS and Windows ignore case


def _get_content_key(job: Job) -> object:
    """Omit the formats, which may differ (as for Quarto) because all files of one stem share one fit."""
    files = tuple(file.resolve() for file in list_input_files(job.settings))
    return job.scene, job.stem, json.dumps(serialize_for_cache_key(job.settings)), files


def _plan_nearby_pages(pages: Sequence[MarkedPage], planner: Planner) -> Iterator[MarkedPage]:
    """Plan the pages outside this run that may reference a file which this run will overwrite."""
    page_directories = {request.job: page.directory for page in pages for request in page.requests.values()}
    fingerprints = Fingerprints()
    search_roots = {
        _find_search_root(directory, job.settings.out)
        for job, directory in page_directories.items()
        if _has_explicit_light_theme(job) or _is_overwriting_other_figure(job, fingerprints)
    }
    visited_paths = {page.path.resolve() for page in pages} if search_roots else set()
    for path in (path for directory in sorted(search_roots) for path in find_pages(directory)):
        if path.resolve() not in visited_paths:
            visited_paths.add(path.resolve())
            try:
                yield planner.plan_page(path, read_text(path).text)
            except UsageError:
                continue  # errors are reported only for the pages of this run


def _is_overwriting_other_figure(job: Job, fingerprints: Fingerprints) -> bool:
    if not (record := read_record(job.get_path("json"))):
        return False
    if [record.get("scene"), record.get("options")] != [job.scene.name, job.options]:
        return True
    return bool(job.settings.name) and not fingerprints.is_current(job, record)


def _find_search_root(page_directory: Path, output_directory: Path) -> Path:
    """Return the common ancestor of both directories within three levels, else `page_directory`."""
    ancestors = (
        ancestor for ancestor in output_directory.parents[:3] if page_directory.is_relative_to(ancestor)
    )
    return next(ancestors, page_directory)
