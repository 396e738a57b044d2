"""Turn targets and options into jobs, each of which writes the output files of one stem."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from shrinkage.catalogue import GROUP_DATA, GROUPS, Scene, find_scenes
from shrinkage.errors import Unsuitable, UsageError
from shrinkage.player import NARROW_VIDEO_SUFFIX
from shrinkage.settings.data import DataOptions
from shrinkage.settings.layers import RawOptions, describe_settings_file, resolve_settings
from shrinkage.settings.options import FIT_OPTIONS, OPTIONS, PICTURE_OPTIONS
from shrinkage.settings.serialization import serialize_options
from shrinkage.settings.sizes import MAX_ASPECT_RATIO, check_aspect_ratio
from shrinkage.settings.values import COMMON_PARTS, STILL_FORMATS, VIDEO_FORMATS, Settings

DEFAULT_FORMATS = {"sweep": ("mp4", "gif"), "still": ("png", "svg"), "film": ("mp4",), "results": ()}
SUPPORTED_FORMATS = {
    "sweep": (*VIDEO_FORMATS, *STILL_FORMATS, "html", "js", "frames"),
    "still": (*STILL_FORMATS, "html", "js"),
    "film": (*VIDEO_FORMATS, "png", "html", "js"),
    "results": ("tex",),
}
_FORMAT_SUFFIXES = {"frames": "frames.pdf"}
_VARIANT_OPTIONS = ("lang", "theme")  # one run can render several of each, so they are part of the stem
STEM_OPTIONS = {"data", *_VARIANT_OPTIONS}
# The options of the picture section that also apply to `results`: its files, and its text if it has any.
_RESULTS_OPTIONS = ("out", "name", "format", "settings", "lang", "labels", "symbol")

Origin = Literal["target", "group", "deck", "marker"]


@dataclass(frozen=True, eq=False)
class Job:
    """A scene with resolved settings, including its data source and its formats.

    Attributes
    ----------
    scene : Scene
    settings : Settings
    stem : str
        The name of the output files, without their suffixes.
    origin : {"target", "group", "deck", "marker"}
        How the scene was requested: by name, through a group, by name for a deck, or by a page's marker.
    required_options : frozenset of str
        The explicit options for which having no effect is an error. For the others it is at most a notice.
    """

    scene: Scene
    settings: Settings
    stem: str
    origin: Origin = "marker"
    required_options: frozenset[str] = frozenset()

    @property
    def is_optional(self) -> bool:
        """Whether the job is skipped, instead of failing, if its scene is unsuitable."""
        return self.origin in ("group", "deck")

    @property
    def is_picture(self) -> bool:
        return self.scene.kind != "results"

    @property
    def options(self) -> dict[str, Any]:
        """The `options` object of the job's JSON."""
        return serialize_options(self.settings, picture=self.is_picture)

    @property
    def suffixes(self) -> list[str]:
        """The suffix, without its leading dot, of each output file except the JSON."""
        suffixes = [_FORMAT_SUFFIXES.get(name, name) for name in self.settings.formats]
        if self.scene.kind == "film":
            suffixes += ["png", "vtt", *([NARROW_VIDEO_SUFFIX] if "js" in suffixes else [])]
        if self.scene.kind == "sweep" and self.settings.storyboard:
            still_suffixes = [suffix for suffix in suffixes if suffix in STILL_FORMATS] or ["png", "pdf"]
            suffixes += [f"storyboard.{suffix}" for suffix in still_suffixes]
        return list(dict.fromkeys(suffixes))

    @property
    def files(self) -> list[Path]:
        """The path of every output file, with the JSON last."""
        return [self.get_path(suffix) for suffix in (*self.suffixes, "json")]

    def get_path(self, suffix: str) -> Path:
        """Return the path of the output file with `suffix`, such as "png" or "frames.pdf"."""
        return self.settings.out / f"{self.stem}.{suffix}"

    def find_ignored_options(self, unread_options: Collection[str] = ()) -> dict[str, str]:
        """Return the reason for each explicit option that has no effect on this job, by option name.

        Parameters
        ----------
        unread_options : collection of str
            The options that the scene did not read. Empty if it has not been drawn yet.
            "hide NAME" stands for one item of --hide.
        """
        reasons = {}
        for name in sorted(self.settings.explicit_options):
            precondition = OPTIONS[name].precondition
            if not self.is_picture and name in PICTURE_OPTIONS and name not in _RESULTS_OPTIONS:
                reasons[name] = "it applies only to a picture"
            elif precondition and not precondition.is_met(self.scene.kind, self.settings):
                reasons[name] = f"it applies only to {precondition.description}"
            elif name == "hide" and name not in unread_options:
                items = [f"hide {part}" for part in self.settings.hide]
                reasons |= {item: "it has no such part" for item in items if item in unread_options}
            elif name in unread_options and OPTIONS[name].unread_reason:
                reasons[name] = OPTIONS[name].unread_reason
            elif name in unread_options and self.settings.data.source is None:
                reasons[name] = "nothing in the output depends on it, with --path and no --data"
            elif name in unread_options:
                reasons[name] = "nothing in the output depends on it"
        return reasons

    def check_options(self, unread_options: Collection[str] = ()) -> None:
        """Raise UsageError if one of `required_options` has no effect. See `find_ignored_options`."""
        ignored = self.find_ignored_options(unread_options)
        messages = [
            self.format_ignored_option(name, reason)
            for name, reason in ignored.items()
            if name.partition(" ")[0] in self.required_options and not self._is_harmless(name, unread_options)
        ]
        if messages:
            raise UsageError(" ".join(messages))

    def _is_harmless(self, name: str, unread_options: Collection[str]) -> bool:
        """Whether ignoring the option `name` cannot misrepresent the output, so that a notice is enough."""
        fit = self.settings.fit
        if name.partition(" ")[2] in COMMON_PARTS:  # whether a scene has one depends on the data and the size
            return True
        if name not in FIT_OPTIONS or fit.path or fit.model:
            return False
        tracked_names = {other for other in FIT_OPTIONS if OPTIONS[other].tracked}
        uses_no_fit = not self.scene.is_built_in and tracked_names.issubset(unread_options)
        return uses_no_fit or name == "points"  # the resolution of a grid that the scene does not use

    def format_ignored_option(self, name: str, reason: str) -> str:
        """Return the message for the option `name`, which has no effect for `reason`."""
        return f"{format_option(name)} has no effect on {self.scene.name}: {reason}. Remove the option."


def format_option(name: str) -> str:
    """Return the flag of the option `name`, followed by its item if `name` is like "hide legend"."""
    option_name, _, item = name.partition(" ")
    return f"{OPTIONS[option_name].flag} {item}".strip()


def create_job(scene: Scene, settings: Settings) -> Job:
    """Resolve the data source, formats, size and stem of one scene, as requested by a page's marker.

    Parameters
    ----------
    scene : Scene
    settings : Settings
        One variant from `resolve_settings`.

    Returns
    -------
    Job

    Raises
    ------
    Unsuitable
        If the scene cannot use the data source, supports none of the formats, or is a film in a homework.
    """
    if scene.kind == "film":
        _reject_concealed_findings(scene, settings)
    data, fit = settings.data, settings.fit
    is_default_source = data.source is None or (
        isinstance(data.source, str | Path) and data.source == scene.data
    )
    is_default_table = is_default_source and replace(data, source=None) == DataOptions()
    if not scene.accepts_any_table and (fit.path or fit.model or not is_default_table):
        raise Unsuitable(
            f"{scene.name} is tied to its own data, so it takes no other table, columns or fits."
        )
    stem_parts = [scene.name]
    if data.source is None and fit.path:  # a path without a table
        stem_parts.append(_get_source_slug(fit.path.source))
    elif is_default_source:
        data = replace(data, source=scene.data)
    else:
        stem_parts.append(_get_source_slug(data.source))
    formats = _resolve_formats(scene, settings.formats)
    if scene.kind == "results":
        # All the values and tables of a page share this job, so it has no explicit options.
        resolved = Settings(data, fit, out=settings.out, name=settings.name, formats=formats)
    else:
        resolved = replace(settings, data=data, formats=formats, size=_resolve_size(scene, settings, formats))
    if "tex" in formats:  # it contains translated text
        resolved = replace(resolved, lang=settings.lang, strings=settings.strings, labels=settings.labels)
    stem = settings.name or ".".join([*stem_parts, *_get_non_default_values(resolved, _VARIANT_OPTIONS)])
    # A figure is still correct for a fit option that it does not depend on, so stored markers may give one.
    return Job(scene, resolved, stem, "marker", resolved.explicit_options.intersection(PICTURE_OPTIONS))


def _reject_concealed_findings(scene: Scene, settings: Settings) -> None:
    if settings.conceals_findings:
        raise Unsuitable(f"{scene.name} states the findings, which --no-title with --choose none omits.")


def _resolve_formats(scene: Scene, requested: tuple[str, ...]) -> tuple[str, ...]:
    """Return the requested formats that `scene` supports, without "json", which is always written."""
    if not requested:
        return DEFAULT_FORMATS[scene.kind]
    supported = SUPPORTED_FORMATS[scene.kind]
    formats = tuple(name for name in requested if name in supported)
    if not formats and "json" not in requested and scene.kind != "results":
        raise Unsuitable(f"{scene.name} is a {scene.kind}, which comes as {', '.join(supported)}.")
    return formats


def _resolve_size(scene: Scene, settings: Settings, formats: tuple[str, ...]) -> tuple[int, int]:
    if not scene.parts:
        check_aspect_ratio(settings.true_size or settings.size, MAX_ASPECT_RATIO)
    embeds_video = scene.kind == "film" and "html" in formats
    if set(formats).isdisjoint(VIDEO_FORMATS) and not embeds_video:
        return settings.size
    width, height = (side + side % 2 for side in settings.size)
    if (width, height) != settings.size and not settings.true_size:
        raise UsageError(f"A video needs an even width and height. Use --size {width}x{height}.")
    return width, height


def _get_non_default_values(settings: Settings, names: Iterable[str]) -> list[str]:
    return [getattr(settings, name) for name in names if getattr(settings, name) != getattr(Settings, name)]


def _get_source_slug(source: object) -> str:
    if not isinstance(source, str | Path):
        return "data"
    return re.sub(r"[\W_]+", "_", Path(source).stem.lower()).strip("_")[:60] or "data"


def add_variant_suffix(settings: Settings, variants: Sequence[Settings]) -> Settings:
    """Return `settings` with its language and theme appended to `name`, where `variants` differ in them."""
    if settings.name is None:
        return settings
    varying = [name for name in _VARIANT_OPTIONS if len({getattr(other, name) for other in variants}) > 1]
    return replace(settings, name=".".join([settings.name, *_get_non_default_values(settings, varying)]))


def plan_targets(
    targets: Iterable[str | Scene],
    raw_options: RawOptions,
    notify: Callable[[str], None],
    defaults: RawOptions | None = None,
    *,
    for_deck: bool = False,
) -> list[Job]:
    """Return a job for each scene of each target, in each language and theme.

    Parameters
    ----------
    targets : iterable of str or Scene
        Scene names, groups, "results" or paths of .py files.
    raw_options : mapping
        The unparsed options of the command.
    notify : callable
        Receives notices: the settings file in use, and the unsuitable scenes that a group skips.
    defaults : mapping, optional
        Unparsed options that the settings file overrides.
    for_deck : bool
        Treat named scenes like the members of a group.

    Raises
    ------
    UsageError
        If a target or an option is invalid, or a named scene is known to be unable to obey an option.
    """
    jobs: dict[str, Job] = {}
    skip_reasons: dict[str, str] = {}
    notices: list[str] = []
    requested_formats: set[str] = set()
    targets = list(targets)
    for target in targets:
        origin: Origin = "group" if target in GROUPS else "deck" if for_deck else "target"
        for scene, settings in _resolve_variants(target, raw_options, defaults):
            notices += describe_settings_file(settings)
            if "format" in settings.explicit_options:
                requested_formats.update(settings.formats)
            try:
                job = _create_command_job(scene, settings, origin, is_only_target=len(targets) == 1)
            except Unsuitable as error:
                if origin == "target":
                    raise
                skip_reasons[scene.name] = str(error)
                continue
            if (existing := jobs.setdefault(job.stem, job)).scene != scene:
                raise UsageError(
                    f"{existing.scene.name} and {scene.name} would both be named '{job.stem}'. "
                    "Render one at a time, each with its own --name."
                )
            if origin != "group":
                jobs[job.stem] = job
    _check_formats_written(requested_formats, jobs.values())
    for notice in dict.fromkeys([*notices, *_describe_skipped_scenes(skip_reasons)]):
        notify(notice)
    return list(jobs.values())


def _resolve_variants(
    target: str | Scene, raw_options: RawOptions, defaults: RawOptions | None
) -> Iterator[tuple[Scene, Settings]]:
    for scene in find_scenes(target) if isinstance(target, str) else [target]:
        variants = resolve_settings(
            raw_options, scene=scene.name, accepts_any_table=scene.accepts_any_table, defaults=defaults
        )
        for settings in variants:
            has_supported_format = {*settings.formats} & {*SUPPORTED_FORMATS[scene.kind], "json"}
            if "format" not in settings.explicit_options and not has_supported_format:
                settings = replace(settings, formats=())  # the settings file's are for other kinds of scene
            has_default_data = settings.data.source is None and not (settings.fit.path or settings.fit.model)
            if target in GROUP_DATA and has_default_data and scene.accepts_any_table:
                settings = replace(settings, data=replace(settings.data, source=GROUP_DATA[str(target)]))
            if target in GROUPS and settings.data.source is None and scene.data != Scene.data:
                # --highlight names features of the default table, which this scene does not use.
                explicit_options = settings.explicit_options - {"highlight"}
                settings = replace(settings, highlight=(), explicit_options=explicit_options)
            yield scene, add_variant_suffix(settings, variants)


def _create_command_job(scene: Scene, settings: Settings, origin: Origin, is_only_target: bool) -> Job:
    if scene.kind == "results":  # a page may still cite them
        _reject_concealed_findings(scene, settings)
    job = create_job(scene, settings)
    required_options = settings.explicit_options if origin == "target" else frozenset()
    if not job.is_picture and not is_only_target:  # the picture options are for the other targets
        required_options = required_options.difference(PICTURE_OPTIONS)
    resolved = replace(job.settings, explicit_options=settings.explicit_options)
    job = Job(scene, resolved, job.stem, origin, required_options)
    job.check_options()
    return job


def _check_formats_written(requested_formats: set[str], jobs: Collection[Job]) -> None:
    """Each scene writes the formats that it supports, but at least one must support each."""
    unwritten = requested_formats.difference(["json"], *(job.settings.formats for job in jobs))
    if jobs and unwritten:
        kinds = dict.fromkeys(job.scene.kind for job in jobs)
        supported = "; ".join(
            f"{'`results` draws nothing, and' if kind == 'results' else f'a {kind}'} supports "
            + ", ".join(SUPPORTED_FORMATS[kind])
            for kind in kinds
        )
        raise UsageError(f"No target can write --format {','.join(sorted(unwritten))}: {supported}.")


def _describe_skipped_scenes(skip_reasons: dict[str, str]) -> Iterator[str]:
    """Yield one notice for all the scenes that are skipped for the same reason."""
    names_by_reason: dict[str, list[str]] = {}
    for name, reason in skip_reasons.items():
        names_by_reason.setdefault(reason.removeprefix(name), []).append(name)
    for predicate, names in names_by_reason.items():
        yield f"Skipped {', '.join(names)}: {'it' if len(names) == 1 else 'each'}{predicate}"
