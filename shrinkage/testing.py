"""A pytest assertion for visual regression tests."""

import json
import os
import re
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from shrinkage.console import print_notice
from shrinkage.errors import ShrinkageError, UsageError
from shrinkage.pipeline.fingerprint import Fingerprints
from shrinkage.pipeline.jobs import STEM_OPTIONS, Job
from shrinkage.settings.options import check_option_names
from shrinkage.storage.digests import compute_digest
from shrinkage.visual.baseline import UnreadableBaselineError, read_baseline
from shrinkage.visual.compare import get_stored_options
from shrinkage.visual.report import write_report
from shrinkage.visual.run import plan_jobs, run_visual_jobs

__all__ = ["assert_matches_baseline"]

_APPROVE_VARIABLE = "SHRINKAGE_APPROVE"
_MAX_SUFFIX_LENGTH = 40
_baseline_owners: dict[Path, tuple[str, object]] = {}  # directory → first test id, and its input digests


def assert_matches_baseline(
    scene: str | os.PathLike[str], /, *, baseline: str | os.PathLike[str] = "baselines", **options: Any
) -> None:
    """Render a scene and assert that it matches its baseline.

    If `SHRINKAGE_APPROVE=1` is set, the baseline is written instead. The assertion then fails if a file
    changed, so that leaving the variable set cannot hide a regression.

    Parameters
    ----------
    scene : str or path-like
        A scene name, a group or a .py file. Like `data`, a relative path is resolved against the calling
        file's directory, then against the working directory.
    baseline : str or path-like, default "baselines"
        The baseline directory, relative to the calling file.
    **options
        The options of `shrinkage.render`.

    Raises
    ------
    AssertionError
        If the baseline differs, is missing or is corrupt. An HTML report is written under `out`.
    UsageError
        If an option is invalid, or another test uses the same baseline for different inputs.
    """
    __tracebackhide__ = True
    check_option_names(options, "baseline", "jobs", "quiet")
    test_directory = Path(sys._getframe(1).f_globals.get("__file__", "notebook")).absolute().parent

    def resolve_path(value: Any) -> Any:
        is_path = isinstance(value, str | os.PathLike) and Path(value).suffix
        return test_directory / value if is_path and (test_directory / value).is_file() else value

    jobs = plan_jobs(
        [str(resolve_path(scene))], options | {"data": resolve_path(options.get("data"))}, print_notice
    )
    command = "approve" if os.environ.get(_APPROVE_VARIABLE) == "1" else "compare"
    baseline_root = test_directory / Path(baseline).expanduser()
    jobs = [_add_option_suffix(job, options, baseline_root, is_approval=command == "approve") for job in jobs]
    for job in jobs:
        _check_baseline_owner(job, baseline_root)
    results = run_visual_jobs(
        command, jobs, baseline_root, print_notice, process_count=options.get("jobs", 1)
    )
    for result in results.values():
        if isinstance(result, ShrinkageError):
            raise result
    if command == "approve":
        if changed_stems := [job.stem for job, result in results.items() if result.files]:
            raise AssertionError(
                f"Recorded {', '.join(changed_stems)} in {baseline_root}. "
                f"Review the images, then unset {_APPROVE_VARIABLE}."
            )
    elif failed := [result for result in results.values() if not result.passed]:
        # One report per test, so that parallel tests do not overwrite each other's.
        report_path = jobs[0].settings.out.absolute() / f"{failed[0].stem}.comparison.html"
        write_report(
            report_path, list(results.values()), f'{_APPROVE_VARIABLE}=1 pytest "{_get_test_id() or "."}"'
        )
        lines = [line for result in failed for line in result.format_lines()]
        lines += [
            f"Report: {report_path}",
            f"To accept the changes, run this test with {_APPROVE_VARIABLE}=1.",
        ]
        raise AssertionError("\n".join(lines))


def _add_option_suffix(job: Job, option_names: Iterable[str], baseline_root: Path, is_approval: bool) -> Job:
    """Append explicit options such as `seed` to `job.stem`, so that each test case has its own baseline."""
    options = get_stored_options(job)
    explicit_options = {
        name: options[name] for name in sorted(option_names) if name in options.keys() - STEM_OPTIONS
    }
    if job.settings.name or not explicit_options:
        return job
    suffix = "_".join(re.findall(r"[^\W_]+", json.dumps(explicit_options, ensure_ascii=False)))
    if len(suffix) > _MAX_SUFFIX_LENGTH:
        suffix = compute_digest(suffix.encode())[:8]
    suffixed_job = replace(job, stem=f"{job.stem}.{suffix}")
    if (baseline_root / suffixed_job.stem).exists():
        return suffixed_job
    # The CLI and release 0.1.0 write no suffix. Reuse that baseline, but never overwrite another case's.
    try:
        approved_options = read_baseline(baseline_root / job.stem).options
    except UnreadableBaselineError:
        return suffixed_job
    is_other_case = any(approved_options.get(name) != value for name, value in explicit_options.items())
    return suffixed_job if is_approval and is_other_case else job


def _check_baseline_owner(job: Job, baseline_root: Path) -> None:
    """Different tables or scene files can produce the same `job.stem`."""
    fingerprints, test_id = Fingerprints(), _get_test_id()
    digests = fingerprints.compute_path_digest(job.scene.path), fingerprints.compute_table_digest(job)
    owner_id, owner_digests = _baseline_owners.setdefault(baseline_root / job.stem, (test_id, digests))
    if owner_id != test_id and owner_digests != digests:
        raise UsageError(
            f"{owner_id} uses the baseline '{job.stem}' for another table or scene. "
            'Pass a unique name to each test, such as name="sales_2024".'
        )


def _get_test_id() -> str:
    return os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
