"""The `slides` command: parse its options, and plan and build its decks."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from shrinkage.console import print_notice, print_output
from shrinkage.errors import UsageError
from shrinkage.pipeline.jobs import add_variant_suffix, plan_targets
from shrinkage.settings.definition import parse_lowercase_list
from shrinkage.settings.layers import RawOptions, resolve_settings
from shrinkage.settings.options import add_options
from shrinkage.settings.validation import check_choice
from shrinkage.slides.deck import DECK_FORMATS, KEY_FRAME_MODES, Deck, build_deck

DEFAULT_NAME, DEFAULT_SIZE = "slides", "1920x1080"
_HELP_OVERRIDES = {
    "format": "pptx,pdf (default: both)",
    "name": f"the stem of the deck's files (default: {DEFAULT_NAME})",
    "size": f"the size of its images and videos in pixels, at 16:9 (default: {DEFAULT_SIZE})",
    "storyboard": argparse.SUPPRESS,
}


def run_slides_command(parser: argparse.ArgumentParser, arguments: Sequence[str]) -> int:
    """Run `shrinkage slides`, and return the exit status.

    Parameters
    ----------
    parser : ArgumentParser
        A parser that already has --force, --jobs and --quiet.
    arguments : sequence of str
        The command-line arguments after "slides".
    """
    parser.description = "Build one deck from scenes, groups and custom .py scenes, in the order listed."
    parser.add_argument("targets", nargs="*", metavar="TARGET")
    parser.add_argument(
        "--key-frames",
        metavar="|".join(KEY_FRAME_MODES),
        help=f"the slides after a sweep's video in the .pptx (default: {KEY_FRAME_MODES[0]})",
    )
    add_options(parser, help_overrides=_HELP_OVERRIDES)
    parsed = parser.parse_intermixed_args(arguments)
    if not parsed.targets:
        raise UsageError(f"At least one TARGET is required, as in `{parser.prog} lasso_path geometry`.")
    notify_once = cache(print_notice)
    for deck in _plan_decks(parsed.targets, vars(parsed), notify_once):
        result = build_deck(deck, force=parsed.force, processes=parsed.jobs, quiet=parsed.quiet)
        for notice in result.notices:
            notify_once(notice)
        if result.rendered:
            print_output("\n".join(map(str, deck.paths)))
        elif not parsed.quiet:
            print_notice(f"{deck.stem} is up to date in {deck.output_directory}; --force rebuilds it.")
    return 0


def _plan_decks(targets: Sequence[str], raw_options: RawOptions, notify: Callable[[str], None]) -> list[Deck]:
    """Return a deck for each language and theme."""
    formats = parse_lowercase_list(raw_options["format"] or "") or DECK_FORMATS
    for name in formats:
        check_choice("format", name, DECK_FORMATS)
    if "results" in targets:
        raise UsageError("The target `results` has no picture, so it cannot be in a deck.")
    if raw_options["storyboard"]:
        raise UsageError("--storyboard has no effect on a deck. Use --key-frames all.")
    key_frames = (raw_options["key_frames"] or KEY_FRAME_MODES[0]).lower()
    check_choice("key-frames", key_frames, KEY_FRAME_MODES)
    for name in ("speed", "key_frames"):
        if raw_options[name] and "pptx" not in formats:
            flag = name.replace("_", "-")
            raise UsageError(f"--{flag} has no effect with --format pdf, which has no video.")
    # The settings file's size, format and names are for figures, so they are overridden.
    options = {**raw_options, "size": raw_options["size"] or DEFAULT_SIZE, "format": "", "storyboard": False}
    variants = resolve_settings({**options, "name": raw_options["name"] or DEFAULT_NAME})
    width, height = variants[0].size
    if variants[0].true_size or abs(width * 9 / 16 - height) > 1:
        raise UsageError(
            f"--size for slides must be in pixels and 16:9, like 1280x720, not {options['size']}."
        )
    decks = []
    for settings in variants:
        variant_options = {**options, "name": "", "lang": settings.lang, "theme": settings.theme}
        jobs = [
            replace(job, settings=replace(job.settings, formats=("png", *job.settings.formats)))  # key frames
            for job in plan_targets(targets, variant_options, notify, for_deck=True)
            if job.is_picture
        ]
        if raw_options["key_frames"] and all(job.scene.kind != "sweep" for job in jobs):
            raise UsageError("--key-frames has no effect: the deck has no sweep. Remove the option.")
        stem = str(add_variant_suffix(settings, variants).name)
        decks.append(Deck(settings.out, stem, formats, jobs, key_frames))
    return decks
