"""Convert a page's markers to jobs, applying marker options over the settings file."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from shrinkage.catalogue import GROUPS, RESULTS, Scene, find_scenes, split_target
from shrinkage.errors import ShrinkageError, UsageError, to_shrinkage_error
from shrinkage.markdown.diagnostics import PageDiagnostic
from shrinkage.markdown.expressions import find_free_names, parse_expression
from shrinkage.markdown.file_names import compute_file_stem
from shrinkage.markdown.markers import Marker, parse_markers
from shrinkage.pipeline.jobs import Job, create_job
from shrinkage.settings.file import find_settings_file
from shrinkage.settings.layers import RawOptions, resolve_settings
from shrinkage.settings.options import OPTIONS, Parser, add_options
from shrinkage.settings.serialization import list_input_files
from shrinkage.settings.values import Settings

BLOCK_FORMATS = {"still": ("png", "js"), "sweep": ("mp4", "png", "js"), "film": ("mp4", "js"), "results": ()}
_SCENES_WITHOUT_DATA = {"soft_threshold"}
_MARKER_ONLY_OPTIONS = {"figure": ("caption", "id"), "table": ("decimals",)}


@dataclass(frozen=True)
class Request:
    """The job and the resolved options of one marker."""

    job: Job
    settings: Settings  # includes the language and style, which a results job omits
    layers: tuple[RawOptions, ...]  # the page's options markers, then this marker's options
    targets: Sequence[str] = ()

    def get_marker_option(self, name: str) -> str:
        """Return the marker-only option `name`, such as "caption", or ""."""
        return str(self.layers[-1].get(name, "")).strip()


@dataclass
class MarkedPage:
    """A page with its markers, their requests, its errors and its input files."""

    path: Path
    text: str
    directory: Path
    markers: list[Marker]  # well-formed markers only
    problems: list[PageDiagnostic]
    requests: dict[Marker, Request] = field(default_factory=dict)
    inputs: set[Path] = field(default_factory=set)

    def report_error(self, marker: Marker, error: ShrinkageError) -> None:
        """Record `error` at the line of `marker`."""
        self.problems.append(PageDiagnostic(self.path, marker.line, str(error), error.exit_status))

    def get_requests(self, kind: str) -> dict[Marker, Request]:
        """Return the requests of the markers of type `kind`."""
        return {marker: request for marker, request in self.requests.items() if marker.kind == kind}


class Planner:
    """Plan the pages of one run. Equal requests share one `Job` instance.

    Parameters
    ----------
    needs_pdf : callable
        Whether the page at a path also requires its figures as PDF.
    """

    def __init__(self, needs_pdf: Callable[[Path], bool] = lambda page: False) -> None:
        self._needs_pdf = needs_pdf
        self._jobs: dict[tuple[Scene, Settings], Job] = {}
        self._settings_cache: dict[tuple[Scene, Path, str], Settings] = {}
        self._find_scenes, self._get_job = cache(find_scenes), cache(self._make_job)

    def plan_page(self, path: Path, text: str) -> MarkedPage:
        """Parse a page, and create a request for each marker that needs a job.

        Parameters
        ----------
        path : Path
            The page's location, which is the base of relative paths.
        text : str
            The page's source.

        Returns
        -------
        MarkedPage
            Errors are recorded in it, not raised.
        """
        parsed = parse_markers(path, text)
        page = MarkedPage(path, text, path.parent.resolve(), parsed.markers, parsed.problems)
        first_invalid_options_line = parsed.first_invalid_options_line
        if page.markers and (settings_file := find_settings_file(page.directory)):
            page.inputs.add(settings_file)
        page_layers: tuple[RawOptions, ...] = ()
        for marker in page.markers:
            try:
                if marker.kind == "options":
                    page_layers = self._append_options_layer(page, marker, page_layers)
                elif marker.kind == "figure":
                    page.requests[marker] = self._create_figure_request(page, marker, page_layers)
                elif marker.kind == "table" and marker.line < first_invalid_options_line:
                    targets, raw_options = _parse_arguments(marker.kind, tuple(marker.arguments))
                    page.requests[marker] = self._create_request(
                        page, RESULTS, (*page_layers, raw_options), targets
                    )
                elif marker.kind in ("value", "claim") and marker.line < first_invalid_options_line:
                    page.requests[marker] = self._create_request(page, RESULTS, (*page_layers, {}))
            except (ShrinkageError, OSError) as error:
                page.report_error(marker, to_shrinkage_error(error))
                if marker.kind == "options":
                    first_invalid_options_line = min(first_invalid_options_line, marker.line)
        self._check_data_is_explicit(page)
        return page

    def _append_options_layer(
        self, page: MarkedPage, marker: Marker, page_layers: tuple[RawOptions, ...]
    ) -> tuple[RawOptions, ...]:
        targets, raw_options = _parse_arguments("figure", tuple(marker.arguments))
        if targets:
            raise UsageError(f"'{targets[0]}' is not an option. Quote any value that contains spaces.")
        for name in "name", *_MARKER_ONLY_OPTIONS["figure"]:
            if name in raw_options:
                raise UsageError(f"--{name} applies to a single figure. Move it to that figure's marker.")
        self._get_settings(page, RESULTS, (*page_layers, raw_options, {}))
        return *page_layers, raw_options

    def _create_figure_request(
        self, page: MarkedPage, marker: Marker, page_layers: tuple[RawOptions, ...]
    ) -> Request:
        targets, raw_options = _parse_arguments(marker.kind, tuple(marker.arguments))
        if len(targets) != 1 or targets[0] in (*GROUPS, "results"):
            raise UsageError(
                "A figure marker requires exactly one scene, as in <!-- figure: lasso_path -->. "
                "Use one block per scene, and quote any value that contains spaces."
            )
        target = targets[0].replace("\\", "/")
        file_names = [name for name in split_target(target, page.directory) if name.endswith(".py")]
        page.inputs.update(_normalize_path(page.directory / name) for name in file_names)
        [scene] = map(_normalize_scene, self._find_scenes(target, page.directory if file_names else Path()))
        request = self._create_request(page, scene, (*page_layers, raw_options), targets)
        if "format" in raw_options:  # unlike a page-level --format, a block's must be valid for its scene
            create_job(scene, request.settings)
        _check_id(page, request)
        return request

    def _create_request(
        self, page: MarkedPage, scene: Scene, layers: tuple[RawOptions, ...], targets: Sequence[str] = ()
    ) -> Request:
        settings = self._get_settings(page, scene, layers)
        needs_pdf = scene.kind in ("still", "sweep") and self._needs_pdf(page.path)
        return Request(self._get_job(scene, settings, page.directory, needs_pdf), settings, layers, targets)

    def _make_job(self, scene: Scene, settings: Settings, directory: Path, needs_pdf: bool) -> Job:
        required_formats = BLOCK_FORMATS[scene.kind]
        formats = (*required_formats, *sorted(set(settings.formats) - set(required_formats)))
        job = create_job(scene, replace(settings, formats=formats))
        if settings.name is None:
            extra_formats = [name for name in job.settings.formats if name not in required_formats]
            base_settings = _resolve_marker_settings(directory, scene, (_get_variant_options(settings),))
            job = replace(job, stem=compute_file_stem(job, settings, base_settings, extra_formats, directory))
        if needs_pdf:
            formats = tuple(dict.fromkeys([*job.settings.formats, "pdf"]))
            job = replace(job, settings=replace(job.settings, formats=formats))
        return self._jobs.setdefault((scene, replace(job.settings, name=job.stem)), job)

    def _get_settings(self, page: MarkedPage, scene: Scene, layers: tuple[RawOptions, ...]) -> Settings:
        key = scene, page.directory, repr(layers)
        if key not in self._settings_cache:
            self._settings_cache[key] = _resolve_marker_settings(page.directory, scene, layers)
        settings = self._settings_cache[key]
        page.inputs.update(
            _normalize_path(file) for file in (*list_input_files(settings), settings.settings_file) if file
        )
        return settings

    def _check_data_is_explicit(self, page: MarkedPage) -> None:
        """Reject values with no explicit --data on a page whose figures use non-default data."""
        non_default_figures = [
            marker
            for marker, request in page.get_requests("figure").items()
            if self._has_non_default_data(page, request)
        ]
        ambiguous_markers = [
            marker
            for marker, request in page.requests.items()
            if non_default_figures and needs_results(marker) and not _has_explicit_data(request.settings)
        ]
        if ambiguous_markers:
            message = (
                f"The figure on line {non_default_figures[0].line} does not use the default data, and "
                f"no --data is set for this {ambiguous_markers[0].kind}. Above it, put "
                "<!-- options: --data NAME --> with diabetes, another built-in data set or a file, "
                "or cite the figure as figures.NAME."
            )
            page.report_error(ambiguous_markers[0], UsageError(message))
            for marker in ambiguous_markers:
                del page.requests[marker]

    def _has_non_default_data(self, page: MarkedPage, figure: Request) -> bool:
        """Return whether `figure` uses data other than the page's default."""
        page_layers = figure.layers[:-1]
        scene = figure.job.scene
        if scene.is_built_in and not scene.accepts_any_table:
            return scene.name not in _SCENES_WITHOUT_DATA
        default_data = _resolve_marker_settings(
            page.directory, scene, (*page_layers, _get_variant_options(figure.settings))
        ).data
        return figure.job.settings.data != replace(default_data, source="diabetes")


def _has_explicit_data(settings: Settings) -> bool:
    """Return whether --data or --path is set."""
    return settings.data.source is not None or settings.fit.path is not None


def needs_results(marker: Marker) -> bool:
    """Return whether `marker` references results.json, and not only `figures`."""
    if marker.kind not in ("value", "claim"):
        return marker.kind == "table"
    try:
        return bool(find_free_names(parse_expression(marker.text)) - {"figures"})
    except UsageError:
        return False  # reported when the expression is evaluated


def _resolve_marker_settings(directory: Path, scene: Scene, layers: tuple[RawOptions, ...]) -> Settings:
    *shared, raw_options = layers
    variants = resolve_settings(
        raw_options,
        directory,
        scene=scene.name,
        accepts_any_table=scene.accepts_any_table,
        page_options=shared,
        defaults={"out": "figures"},
    )
    if len(variants) > 1:
        raise UsageError(
            "A figure block takes one language (--lang) and one --theme. Use one block per variant."
        )
    [settings] = variants
    source = settings.data.source
    data = replace(settings.data, source=_normalize_path(source) if isinstance(source, Path) else source)
    return replace(settings, data=data, out=_normalize_path(settings.out))


def _get_variant_options(settings: Settings) -> RawOptions:
    """Return the options that select the settings file, the language and the theme."""
    return {"settings": settings.settings_file, "lang": settings.lang, "theme": settings.theme}


def _check_id(page: MarkedPage, request: Request) -> None:
    if not (name := request.get_marker_option("id")):
        return
    if not re.fullmatch(r"[^\W\d_](?:[\w-]*\w)?", name):
        raise UsageError(
            f"Invalid --id '{name}'. Start with a letter, and use only letters, digits, - and _."
        )
    if not request.get_marker_option("caption"):
        raise UsageError(f"--id {name} requires --caption, because only captioned figures are numbered.")
    for marker, other in page.get_requests("figure").items():
        if other.get_marker_option("id").casefold() == name.casefold():
            raise UsageError(f"The figure on line {marker.line} already has the --id '{name}'.")


@cache
def _create_parser(kind: str) -> Parser:
    parser = Parser(prog="marker", add_help=False, allow_abbrev=False)
    parser.add_argument("targets", nargs="*")
    add_options(parser)
    for name in _MARKER_ONLY_OPTIONS[kind]:
        parser.add_argument(f"--{name}")
    return parser


@cache
def _parse_arguments(kind: str, arguments: tuple[str, ...]) -> tuple[list[str], RawOptions]:
    namespace = vars(_create_parser(kind).parse_intermixed_args(arguments))
    raw_options = {name: value for name, value in namespace.items() if value is not None}
    path_options = [name for name in raw_options if name in OPTIONS and OPTIONS[name].takes_paths]
    # Accept Windows path separators.
    raw_options |= {name: raw_options[name].replace("\\", "/") for name in path_options}
    return raw_options.pop("targets"), raw_options


def _normalize_scene(scene: Scene) -> Scene:
    data = _normalize_path(scene.data) if isinstance(scene.data, Path) else scene.data
    parts = tuple(map(_normalize_scene, scene.parts))
    return replace(scene, path=_normalize_path(scene.path), data=data, parts=parts)


def _normalize_path(path: Path) -> Path:
    return Path(os.path.normpath(path))
