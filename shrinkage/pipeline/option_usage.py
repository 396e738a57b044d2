"""Enforce that an explicit option is obeyed or rejected, never ignored.

No scene declares the options that it supports. While a job is drawn, its reads of settings fields and of
the study's results are recorded, and an option that was never read had no effect. An option that the
pipeline applies (`tracked=False`), or that affects only some outputs, has a `precondition` instead.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from shrinkage.errors import UsageError
from shrinkage.pipeline.jobs import Job, format_option
from shrinkage.settings.definition import get_section_options
from shrinkage.settings.options import OPTIONS, get_changed_options
from shrinkage.settings.values import COMMON_PARTS
from shrinkage.suggestions import format_suggestion

if TYPE_CHECKING:
    from shrinkage.context import Context

Section = TypeVar("Section")


@contextmanager
def track_options(job: Job, context: "Context") -> Iterator[list[str]]:
    """Record the options that are read through `context`, and check them on exit.

    Parameters
    ----------
    job : Job
        The job that the block draws. The block must not write the user's files.
    context : Context
        The job's context, before a page or a stage is created from it.

    Yields
    ------
    list of str
        Filled on exit with the tracked options that were not read. Store it in the record's
        fingerprint as `unread_options`, so that a cached job is checked too.

    Raises
    ------
    UsageError
        If one of `job.required_options` has no effect.
    """
    job.check_options()
    settings, read_names = context.settings, set[str]()
    context.settings = _record_reads(settings, read_names, fit=_record_reads(settings.fit, read_names))
    context.study.consumed_options.clear()
    unread_options: list[str] = []
    try:
        yield unread_options
    finally:
        context.settings = settings
    read_names |= context.study.consumed_options
    for name, value in get_changed_options(settings).items():
        if not read_names.isdisjoint(OPTIONS[name].get_usage_keys(value)):
            read_names.add(name)
    read_names.add("hide")  # it is tracked by item
    unread_options += [name for name, option in OPTIONS.items() if option.tracked and name not in read_names]
    unread_options += _find_unmatched_parts(job, context)
    job.check_options(unread_options)


def _find_unmatched_parts(job: Job, context: "Context") -> list[str]:
    """Return "hide NAME" for each part in --hide that the scene lacks, or "hide" if it lacks them all."""
    parts = context.hideable_parts
    unmatched = [name for name in job.settings.hide if name not in parts]
    is_ignored = len(unmatched) == len(job.settings.hide)
    for name in unmatched:
        hint = format_suggestion(name, {*parts, *COMMON_PARTS}) if name not in COMMON_PARTS else ""
        if "hide" in job.required_options and (is_ignored or name not in COMMON_PARTS):
            raise UsageError(
                f"--hide has no effect on {job.scene.name}: it has no part named '{name}'.{hint} "
                f"Its parts are: {', '.join(sorted(parts)) or 'none'}."
            )
        if hint and "hide" not in job.settings.explicit_options:
            context.scene_notices.append(
                f"--hide names '{name}', which {job.scene.name} does not have.{hint}"
            )
    return [*(["hide"] if is_ignored else []), *(f"hide {name}" for name in unmatched)]


def _record_reads(section: Section, read_names: set[str], **overrides: Any) -> Section:
    """Return a copy of the dataclass `section` that adds each option read from it to `read_names`."""
    base: Any = type(section)
    option_names = {attribute: definition.name for attribute, definition in get_section_options(base).items()}

    def get_attribute(self: object, attribute: str) -> Any:
        if attribute in option_names:
            read_names.add(option_names[attribute])
        return object.__getattribute__(self, attribute)

    # Validation reads every field, so the subclass skips it: `Settings.copy_with` validates its copies.
    members = {"__getattribute__": get_attribute, "__post_init__": lambda self: None}
    recorder: Section = type(base.__name__, (base,), members)(**vars(section) | overrides)
    return recorder


def find_option_error(job: Job, record: Mapping[str, Any]) -> UsageError | None:
    """Return the error that drawing `job` would raise for an ignored option, from its cached `record`."""
    try:
        job.check_options(_get_unread_options(record))
    except UsageError as error:
        return error
    return None


def describe_ignored_options(records: Mapping[Job, Mapping[str, Any]]) -> list[str]:
    """Return a notice for each explicit option that had no effect, but that no job was required to obey.

    Parameters
    ----------
    records : mapping of Job to JSON record
        The jobs of one run. Those with an empty record failed or were skipped, and are not counted.

    Returns
    -------
    list of str
        A marker's options are judged by its figure. A command's are judged by all of its jobs.
    """
    ignored = {
        job: job.find_ignored_options(_get_unread_options(record))
        for job, record in records.items()
        if record
    }
    notices = [
        job.format_ignored_option(name, reason)
        for job, reasons in ignored.items()
        if job.origin == "marker"
        for name, reason in reasons.items()
    ]
    command_jobs = [job for job in ignored if job.origin != "marker"]
    effective = {name for job in command_jobs for name in job.settings.explicit_options - ignored[job].keys()}
    ineffective = {name for job in command_jobs for name in ignored[job]} - effective
    for job in command_jobs:  # an item of --hide is effective if any picture has that part
        if "hide" not in ignored[job]:
            ineffective -= {f"hide {part}" for part in job.settings.hide} - ignored[job].keys()
    scene_names = list(dict.fromkeys(job.scene.name for job in command_jobs))
    subject = scene_names[0] if len(scene_names) == 1 else "any of these scenes"
    return notices + [f"{format_option(name)} has no effect on {subject}." for name in sorted(ineffective)]


def _get_unread_options(record: Mapping[str, Any]) -> list[str]:
    return list(record.get("fingerprint", {}).get("unread_options", ()))
