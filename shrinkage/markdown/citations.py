"""The namespace of a page's expressions: its results, its figures' facts, and fits at any λ."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from shrinkage.catalogue import RESULTS, Scene
from shrinkage.errors import UsageError
from shrinkage.markdown.coefficient_table import parse_table_columns
from shrinkage.markdown.expressions import FitAtFunction, find_free_names, parse_expression
from shrinkage.markdown.markers import Marker
from shrinkage.markdown.outcomes import JobOutcomes
from shrinkage.markdown.planning import MarkedPage, Request, needs_results
from shrinkage.pipeline.jobs import Job, create_job
from shrinkage.pipeline.record import Record, get_citable_facts
from shrinkage.registry import get_model_names

_MAX_FITS_PER_PAGE = 50  # each fit is cached in a separate file
_SINGLE_FIT_SCENE = replace(RESULTS, name="fit", path=RESULTS.path.with_name("single_fit.py"))


class Citations:
    """Provide the variables for the value, claim and table markers of one page.

    Parameters
    ----------
    page : MarkedPage
    outcomes : JobOutcomes
        The completed jobs. Jobs for `MODEL.at(λ)`, and for models that results.json lacks, are added to it.
    figure_numbers : mapping of Marker to int
        The number of each captioned figure. Empty if the builder numbers figures itself.
    write : bool
        Whether new fits may be cached on disk.
    """

    def __init__(
        self,
        page: MarkedPage,
        outcomes: JobOutcomes,
        figure_numbers: Mapping[Marker, int],
        *,
        write: bool,
    ) -> None:
        self._page, self._outcomes = page, outcomes
        self._figure_numbers, self._write = figure_numbers, write
        self._fit_jobs: set[Job] = set()

    def get_scope(self, marker: Marker) -> tuple[dict[str, Any], FitAtFunction] | None:
        """Return the variables and `at()` callback for `marker`. None if a dependency failed or is stale."""
        request = self._page.requests[marker]
        results = self._outcomes.get_record(request.job) if needs_results(marker) else {}
        expressions = parse_table_columns(request) if marker.kind == "table" else [marker.text]
        names = {name for text in expressions for name in find_free_names(parse_expression(text))}
        if (needs_results(marker) and not results) or ("figures" in names and self._figure_facts is None):
            return None
        scope = {**results, "figures": self._figure_facts or {}}
        for model in get_model_names():
            if model in names and model not in scope:  # it is fitted only when a marker cites it
                job = self._create_job(request, RESULTS, model, methods=(model,))
                scope[model] = self._run_job(job, model)[model]
        return scope, partial(self._fit_at_lambda, request)

    @cached_property
    def _figure_facts(self) -> dict[str, Any] | None:
        """Each figure's facts by scene name, `--name` and `--id`. An ambiguous name maps to an error."""
        requests = self._page.get_requests("figure")
        if len(requests) < sum(marker.kind == "figure" for marker in self._page.markers):
            return None
        by_scene_name: dict[str, list[Marker]] = {}
        by_explicit_name: dict[str, list[Marker]] = {}
        for marker, request in requests.items():
            if not self._outcomes.get_record(request.job):
                return None
            by_scene_name.setdefault(request.job.scene.name, []).append(marker)
            for name in {request.settings.name or "", request.get_marker_option("id")} - {""}:
                by_explicit_name.setdefault(name, []).append(marker)
        return {
            name: self._get_facts(name, markers)
            for name, markers in (by_scene_name | by_explicit_name).items()
        }

    def _get_facts(self, name: str, markers: list[Marker]) -> dict[str, Any] | UsageError:
        job, *other_jobs = {self._page.requests[marker].job for marker in markers}
        if other_jobs:
            lines = " and ".join(str(marker.line) for marker in markers)
            return UsageError(
                f"Ambiguous figure name: the figures on lines {lines} are each '{name}'. "
                "Give one a --name, and reference that name."
            )
        facts = get_citable_facts(self._outcomes.get_record(job))
        if len(markers) == 1 and markers[0] in self._figure_numbers:
            facts["figure_number"] = self._figure_numbers[markers[0]]
        return facts

    def _fit_at_lambda(self, request: Request, model: str, lam: float) -> dict[str, Any]:
        if model not in (names := get_model_names()):
            raise UsageError(f"'{model}' has no λ parameter. at() supports: {', '.join(names)}.")
        if lam <= 0:
            raise UsageError(f"{model}.at() requires a λ or size above 0, got {lam:g}. For λ = 0, use ols.")
        job = self._create_job(request, _SINGLE_FIT_SCENE, f"{model}_at_{lam!r}", choose=((model, lam),))
        if len(self._fit_jobs | {job}) > _MAX_FITS_PER_PAGE:
            raise UsageError(
                f"This page exceeds the limit of {_MAX_FITS_PER_PAGE} distinct at() fits. "
                f"Use {model}.path for the whole λ grid."
            )
        self._fit_jobs.add(job)
        return dict(self._run_job(job, f"{model}.at({lam:g})")["fit"])

    def _create_job(self, request: Request, scene: Scene, suffix: str, **fit_changes: Any) -> Job:
        """Return the job of `scene` with the options of `request` and `fit_changes`. Pages share it."""
        fit = replace(request.settings.fit, **fit_changes)
        job = create_job(scene, replace(request.settings, fit=fit, formats=(), name=None))
        job = replace(job, stem=f"{request.job.stem}.{suffix}")
        return self._outcomes.derived_jobs.setdefault((job.stem, job.settings), job)

    def _run_job(self, job: Job, label: str) -> Record:
        self._outcomes.run_missing_jobs([job], [job] if self._write else [])
        if error := self._outcomes.by_job[job].error:
            raise UsageError(f"Fitting {label} failed: {error}")
        return self._outcomes.get_record(job)
