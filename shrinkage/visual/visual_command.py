"""The `approve` and `compare` commands."""

import argparse
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from shrinkage.console import print_notice, print_output
from shrinkage.errors import ShrinkageError
from shrinkage.pipeline.jobs import Job
from shrinkage.settings.options import add_options
from shrinkage.visual.comparison import ComparisonResult
from shrinkage.visual.report import format_summary, write_report
from shrinkage.visual.run import DEFAULT_SIZE, plan_jobs, run_visual_jobs

_REPORT_NAME = "comparison.html"
_DESCRIPTIONS = {
    "approve": "Render the scenes and store them as baselines. --force also rewrites files that match.",
    "compare": f"Render the scenes, compare them with their baselines, and write {_REPORT_NAME} under --out.",
}


def run_visual_command(command: str, parser: argparse.ArgumentParser, arguments: Sequence[str]) -> int:
    """Parse and run `approve` or `compare`.

    Parameters
    ----------
    command : {"approve", "compare"}
    parser : ArgumentParser
        Has the common options. The command's options are added to it.
    arguments : sequence of str
        The command-line arguments after `command`.

    Returns
    -------
    int
        The exit status: 1 for a mismatch or a failed render, 2 for invalid input, else 0.
    """
    parser.description = f"{_DESCRIPTIONS[command]}\nThe default --size is {DEFAULT_SIZE}."
    parser.add_argument("targets", nargs="+", metavar="TARGET", help="a scene name, a group or a .py file")
    parser.add_argument(
        "--baseline",
        metavar="DIR",
        default="tests/baselines",
        help="the baseline directory (default: %(default)s)",
    )
    add_options(parser)
    options = parser.parse_intermixed_args(arguments)
    jobs = plan_jobs(options.targets, vars(options), print_notice)
    baseline_root = Path(options.baseline).expanduser()
    results = run_visual_jobs(
        command,
        jobs,
        baseline_root,
        print_notice,
        process_count=options.jobs,
        quiet=options.quiet,
        force=options.force,
    )
    statuses = [result.exit_status for result in results.values() if isinstance(result, ShrinkageError)]
    if command == "approve":
        _report_approvals(results, options.quiet)
    else:
        join_arguments = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        approve_command = f"{parser.prog.removesuffix(command)}approve {join_arguments(arguments)}"
        statuses.append(_report_comparisons(results, options.quiet, approve_command))
    return max(statuses, default=0)


def _report_approvals(results: Mapping[Job, Any], quiet: bool) -> None:
    unchanged_stems = []
    for job, result in results.items():
        if isinstance(result, ShrinkageError):
            print_notice(f"error in {job.stem}: {result}")
            continue
        for file in result.files:
            if file.exists():
                print_output(file)
            else:
                print_notice(f"Removed {file}")
        if not result.files:
            unchanged_stems.append(job.stem)
    if unchanged_stems and not quiet:
        subject = unchanged_stems[0] if len(unchanged_stems) == 1 else f"{len(unchanged_stems)} baselines"
        print_notice(f"{subject}: already up to date.")


def _report_comparisons(results: Mapping[Job, Any], quiet: bool, approve_command: str) -> int:
    """Print the differences, write the HTML report, and return the exit status."""
    comparisons = [
        ComparisonResult(job.stem, job.scene.kind, problems=[f"error: {result}"], has_error=True)
        if isinstance(result, ShrinkageError)
        else result
        for job, result in results.items()
    ]
    failed = [comparison for comparison in comparisons if not comparison.passed]
    for comparison in failed:
        print_notice("\n".join(comparison.format_lines()))
    stems_by_note: dict[str, list[str]] = {}
    for comparison in comparisons:
        for note in comparison.notes if comparison.passed and not quiet else ():
            stems_by_note.setdefault(note, []).append(comparison.stem)
    for note, stems in stems_by_note.items():
        print_notice(f"{stems[0]} and {len(stems) - 1} more: {note}" if stems[1:] else f"{stems[0]}: {note}")
    report_path = next(iter(results)).settings.out / _REPORT_NAME
    write_report(report_path, comparisons, approve_command)
    print_output(report_path)
    if failed and not any(comparison.has_error for comparison in failed):
        print_notice(
            f"{format_summary(comparisons)}. To accept the changes in the report, rerun with `approve`."
        )
    elif failed or not quiet:
        print_notice(f"{format_summary(comparisons)}.")
    return int(bool(failed))
