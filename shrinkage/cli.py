"""The command-line entry point, for both `python render.py` and the installed `shrinkage` script."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from shrinkage.catalogue import GROUPS, RESULTS, list_built_in_scenes, list_views
from shrinkage.console import print_notice, print_output
from shrinkage.errors import UsageError, to_shrinkage_error
from shrinkage.pipeline.dispatch import get_cpu_count
from shrinkage.pipeline.fingerprint import get_installed_versions
from shrinkage.pipeline.jobs import plan_targets
from shrinkage.pipeline.runner import JobResult, build_jobs, collect_notices
from shrinkage.registry import get_model_names
from shrinkage.settings.commands import run_init_command, run_strings_command
from shrinkage.settings.options import Parser, add_options

USAGE = """%(prog)s TARGET... [options]     render a scene, a group, `results` or your own .py scene
       %(prog)s list                    show every scene
       %(prog)s table FILE              show how each column of a table is read
       %(prog)s init                    start a settings file, shrinkage.toml
       %(prog)s strings CODE            print every string, to reword or translate
       %(prog)s sync PATH... [--check]  bring Markdown pages up to date
       %(prog)s slides TARGET...        make one deck: slides.pptx and slides.pdf
       %(prog)s approve TARGET...       record baselines for visual tests
       %(prog)s compare TARGET...       compare with the baselines"""
EXAMPLES = """examples:
  %(prog)s lasso_path
  %(prog)s chapters --lang es --theme dark
  %(prog)s lasso_path --data houses.csv --target price --format mp4,pdf"""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command.

    Parameters
    ----------
    arguments : sequence of str, optional
        By default `sys.argv[1:]`, in which case process-wide settings are also changed.

    Returns
    -------
    int
        The exit status: 0 on success, 1 on failure, 2 for a usage error, 130 if interrupted.
    """
    if arguments is None:
        arguments = sys.argv[1:]
        # One BLAS thread makes results bit-identical for any CPU count. A high GC threshold cuts
        # import time by 10%.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        gc.set_threshold(500_000)
        atexit.register(gc.freeze)  # skips the garbage collection at exit
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwinding deletes temporary files
        if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
            sys.stdout.reconfigure(
                errors="backslashreplace"
            )  # the encoding may lack λ or a path's characters
    try:
        match list(arguments):
            case ["list", *remaining]:
                return _run_list_command(remaining)
            case ["table", *remaining]:
                from shrinkage.data.table_command import run_table_command

                return run_table_command(_create_parser("table"), remaining)
            case ["init", *remaining]:
                return run_init_command(_create_parser("init"), remaining)
            case ["strings", *remaining]:
                return run_strings_command(_create_parser("strings"), remaining)
            case ["sync", *remaining]:
                from shrinkage.markdown.sync import run_sync_command

                return run_sync_command(create_command_parser("sync"), remaining)
            case ["slides", *remaining]:
                from shrinkage.slides.slides_command import run_slides_command

                return run_slides_command(create_command_parser("slides"), remaining)
            case ["approve" | "compare" as command, *remaining]:
                from shrinkage.visual.visual_command import run_visual_command

                return run_visual_command(command, create_command_parser(command), remaining)
            case remaining:
                return _run_render_command(remaining)
    except KeyboardInterrupt:
        print_notice("Interrupted.")
        return 130
    except Exception as error:
        converted = to_shrinkage_error(error)
        print_notice(f"error: {converted}")
        return converted.exit_status


def _create_parser(command: str) -> Parser:
    program = "python render.py" if Path(sys.argv[0]).name == "render.py" else "shrinkage"
    return Parser(
        prog=f"{program} {command}".strip(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )


def create_command_parser(command: str = "") -> Parser:
    """Create the parser of the subcommand `command`, with the shared --force, --jobs and --quiet."""
    parser = _create_parser(command)
    add_argument = parser.add_argument_group("running").add_argument
    add_argument("--force", action="store_true", help="render even what is up to date")
    add_argument(
        "--jobs",
        metavar="N",
        type=_parse_positive_int,
        default=get_cpu_count(),
        help="processes (default: one per core)",
    )
    add_argument("--quiet", action="store_true", help="show no progress")
    return parser


def _parse_positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected an integer of 1 or more, got '{text}'")
    return int(text)


def _run_list_command(arguments: list[str]) -> int:
    Parser(prog="list", description="Show every scene with its kind, and the groups.").parse_args(arguments)
    scenes = [*list_built_in_scenes(), RESULTS, *list_views()]
    name_width = max(len(scene.name) for scene in scenes) + 2
    for scene in scenes:
        print_output(f"{scene.name:<{name_width}}{scene.kind:<9}{scene.summary}")
    print_output(f"\nMODEL: {', '.join(get_model_names())}")
    print_output(f"Groups: {', '.join(GROUPS)}")
    return 0


def _run_render_command(arguments: list[str]) -> int:
    parser = create_command_parser()
    parser.usage, parser.epilog = USAGE, EXAMPLES
    parser.description = "Animations and figures for chapters on the lasso, ridge and the elastic net."
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"groups: {', '.join(GROUPS)}")
    parser.add_argument(
        "--version", action="version", version=get_installed_versions().get("shrinkage", "unknown")
    )
    parser.add_argument("--watch", action="store_true", help="render again whenever an input changes")
    add_options(parser)
    namespace = parser.parse_intermixed_args(arguments)
    if not namespace.targets:
        raise UsageError(
            f"Missing TARGET. Name a scene, as in `{parser.prog} lasso_path`. See also `list` and `--help`."
        )

    def build_targets(process_count: int = 1) -> int:
        jobs = plan_targets(namespace.targets, vars(namespace), print_notice)
        results = build_jobs(jobs, force=namespace.force, process_count=process_count, quiet=namespace.quiet)
        return _report_results(results, namespace.quiet)

    if not namespace.watch:
        return build_targets(namespace.jobs)
    if namespace.jobs > 1 and any(argument.partition("=")[0] == "--jobs" for argument in arguments):
        raise UsageError(
            f"--watch renders in one process, so it cannot be used with --jobs {namespace.jobs}."
        )
    from shrinkage.pipeline.watch import watch_inputs

    return watch_inputs(build_targets)


def _report_results(results: Sequence[JobResult], quiet: bool) -> int:
    for notice in collect_notices(results):
        print_notice(notice)
    stems_by_error: dict[str, list[str]] = {}
    for result in results:
        if result.error:
            stems_by_error.setdefault(str(result.error), []).append(result.job.stem)
        elif result.rendered:
            print_output("\n".join(map(str, result.job.files)))
    current_jobs = [
        result.job for result in results if not (result.rendered or result.error or result.skipped)
    ]
    if current_jobs and not quiet:
        subject = (
            f"{current_jobs[0].stem} is" if len(current_jobs) == 1 else f"{len(current_jobs)} renders are"
        )
        print_notice(f"{subject} up to date in {current_jobs[0].settings.out}; --force renders anyway.")
    for message, stems in stems_by_error.items():
        print_notice(
            f"error: {message}" if len(stems) == len(results) else f"error in {', '.join(stems)}: {message}"
        )
    return max((result.error.exit_status for result in results if result.error), default=0)
