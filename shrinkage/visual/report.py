"""Generate the comparison report, a single HTML file with embedded images."""

import base64
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template

from shrinkage.assets import ASSETS
from shrinkage.storage.digests import compute_digest
from shrinkage.storage.files import write_files
from shrinkage.visual.comparison import ComparisonResult, FrameMismatch, describe_changes

_APPROVE_HINT = """<div class="note"><p>If a change is unintended, fix the scene and compare again.
To accept the changes as the new baseline, run:</p><pre>{command}</pre></div>"""
_ERROR_HINT = (
    '<div class="note"><p>Fix the error in {stems}, and compare again. It cannot be approved.</p></div>'
)
_EXPANDED_LINE_COUNT, _MAX_COLLAPSED_LINES = 8, 2000
_GENERATOR_TAG = b'<meta name="generator" content="shrinkage compare">'
_SWATCH = r'<span class="swatch" style="background:\g<0>"></span>\g<0>'
_CHECKSUM_COMMENT = re.compile(rb"<!-- digest (\w+) -->\s*")
_HEX_COLOR = re.compile(r"#[0-9a-f]{6}(?:[0-9a-f]{2})?\b")


def write_report(file: Path, results: Sequence[ComparisonResult], approve_command: str) -> None:
    """Write the HTML report.

    Parameters
    ----------
    file : Path
        The output path.
    results : sequence of ComparisonResult
    approve_command : str
        The shell command that accepts the changes. It is omitted if any result has an error.

    Raises
    ------
    UsageError
        If `file` exists and is not an unmodified report.
    """
    failed = [result for result in results if not result.passed]
    passed = [result for result in results if result.passed]
    body = []
    if error_stems := [result.stem for result in failed if result.has_error]:
        body.append(_ERROR_HINT.format(stems=escape(", ".join(error_stems))))
    elif failed:
        body.append(_APPROVE_HINT.format(command=escape(approve_command)))
    if len(failed) > 1:
        links = (f'<a href="#{escape(result.stem)}">{escape(result.stem)}</a>' for result in failed)
        body.append(f"<nav>{' '.join(links)}</nav>")
    body += map(_format_scene, failed)
    if passed:
        rows = "".join(
            f"<tr><th>{escape(result.stem)}<td>{result.frame_count}<td>{result.image_count}"
            f"<td>{escape('; '.join(result.notes))}"
            for result in passed
        )
        header = "<thead><tr><th>Scene<th>Frames<th>Images<th>Notes</thead>"
        body.append(f"<section><h2>Unchanged</h2><table>{header}{rows}</table></section>")
    template = Template((ASSETS / "report" / "report.html").read_text(encoding="utf-8"))
    script = (ASSETS / "report" / "viewer.js").read_text(encoding="utf-8")
    content = template.substitute(title=format_summary(results), body="\n".join(body), script=script).encode()
    write_files(
        {file: content + f"<!-- digest {compute_digest(content)} -->\n".encode()},
        is_generated=_is_unmodified_report,
    )


def format_summary(results: Sequence[ComparisonResult]) -> str:
    """Return a sentence, without a period, that counts the failures in `results`."""
    total_count, failure_count = len(results), sum(not result.passed for result in results)
    if total_count == 1:
        if results[0].has_error:
            return "The scene could not be compared"
        return "The scene does not match its baseline" if failure_count else "The scene matches its baseline"
    if failure_count == 1:
        return f"1 of {total_count} scenes does not match its baseline"
    if failure_count:
        return f"{failure_count} of {total_count} scenes do not match their baselines"
    return f"All {total_count} scenes match their baselines"


def _is_unmodified_report(file: Path) -> bool:
    content = file.read_bytes()
    if match := _CHECKSUM_COMMENT.search(content):
        return match[1].decode() == compute_digest(_CHECKSUM_COMMENT.sub(b"", content))
    return _GENERATOR_TAG in content and b"<script" not in content  # release 0.1.0 wrote no checksum


def _format_scene(result: ComparisonResult) -> str:
    parts = [f'<section class="failed" id="{escape(result.stem)}"><h2>{escape(result.stem)}</h2>']
    parts += [f'<p class="note">{escape(note[0].upper() + note[1:])}.</p>' for note in result.notes]
    parts.append(
        _format_list([f"{frames}: {text}" if frames else text for frames, text in result.list_differences()])
    )
    with_images = [mismatch for mismatch in result.mismatches if mismatch.actual_png]
    with_images.sort(key=lambda mismatch: mismatch.baseline_png is None)
    parts += [_format_mismatch(result, mismatch) for mismatch in with_images]
    if without_images := [mismatch for mismatch in result.mismatches if not mismatch.actual_png]:
        parts.append(f"<p>Images omitted for {escape(result.format_frames(without_images))}.</p>")
    return "\n".join([*parts, "</section>"])


def _format_list(lines: list[str]) -> str:
    def format_items(texts: list[str]) -> str:
        return "<ul>" + "".join(f"<li>{_HEX_COLOR.sub(_SWATCH, escape(text))}" for text in texts) + "</ul>"

    expanded, collapsed = lines[:_EXPANDED_LINE_COUNT], lines[_EXPANDED_LINE_COUNT:]
    if len(collapsed) > _MAX_COLLAPSED_LINES:
        collapsed[_MAX_COLLAPSED_LINES:] = [f"and {len(collapsed) - _MAX_COLLAPSED_LINES:,} others"]
    details = (
        f"<details><summary>{len(lines) - len(expanded):,} more</summary>{format_items(collapsed)}</details>"
    )
    return format_items(expanded) + (details if collapsed else "")


def _format_mismatch(result: ComparisonResult, mismatch: FrameMismatch) -> str:
    label = result.format_frames([mismatch])
    figures = (
        _format_figure(mismatch.baseline_png, "Baseline", "The baseline has no image of this frame.")
        + _format_figure(mismatch.actual_png, "Now", "")
        + _format_figure(mismatch.difference_png, "Difference", "No region to highlight.")
    )
    heading = f"<h3>{escape(label[0].upper() + label[1:])}</h3>" if label else ""
    changes = (
        _format_list(list(describe_changes(mismatch.changes).values())) if len(result.mismatches) > 1 else ""
    )
    return f'{heading}{changes}<div class="images">{figures}</div>'


def _format_figure(png: bytes | None, caption: str, placeholder: str) -> str:
    content = f'<p class="placeholder">{placeholder}</p>'
    if png:
        url = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        content = f'<button><img alt="{caption}" src="{url}"></button>'
    return f"<figure><figcaption>{caption}</figcaption>{content}</figure>"
