"""Self-contained HTML for a rendered job, as the output of a notebook cell."""

import base64
from collections.abc import Iterable, Mapping
from functools import partial
from html import escape
from typing import Any

from shrinkage.pipeline.drawing import collect_facts, draw_scene
from shrinkage.pipeline.jobs import Job
from shrinkage.pipeline.loading import open_job
from shrinkage.pipeline.record import read_record
from shrinkage.pipeline.studies import StudyCache
from shrinkage.player.bundle import Player
from shrinkage.player.variants import render_small_poster

MAX_COEFFICIENT_ROWS = 60
_PLAYER_FORMATS = {"mp4", "webm", "html", "js"}
_MEDIA_TYPES = {  # in order of preference
    "mp4": "video/mp4",
    "webm": "video/webm",
    "gif": "image/gif",
    "png": "image/png",
    "svg": "image/svg+xml",
}
_SUMMARY_PREFIXES = ("best_", "l1_ratio", "train_", "validation_", "test_", "intercept")


def render_cell_html(job: Job) -> str:
    """Return HTML that displays a job's outputs and references no file.

    Parameters
    ----------
    job : Job
        A job that has been rendered.

    Returns
    -------
    str
        A player, an image or a table of results. Empty if a browser can display none of the formats.
    """
    record = read_record(job.get_path("json"))
    if not job.is_picture:
        return _format_results_table(record)
    if job.scene.kind == "film" and "mp4" in job.suffixes:
        with open_job(job, StudyCache()) as (context, _):
            player = Player.from_film(context, record, None)
        return player.to_notebook_html(job.get_path("png").read_bytes(), job.get_path("mp4").read_bytes())
    if job.scene.kind == "film" or _PLAYER_FORMATS.isdisjoint(job.suffixes):
        return _embed_media(job, record)
    with open_job(job, StudyCache()) as (context, code), draw_scene(context, code) as scene:
        player = Player.from_drawing(context, collect_facts(*scene), partial(draw_scene, code=code))
        return player.to_notebook_html(render_small_poster(*scene), None)


def _embed_media(job: Job, record: Mapping[str, Any]) -> str:
    alt = escape(record.get("alt", ""))
    for suffix, media_type in _MEDIA_TYPES.items():
        if (path := job.get_path(suffix)).name in record.get("files", ()):
            url = f"data:{media_type};base64,{base64.b64encode(path.read_bytes()).decode()}"
            attributes = f'src="{url}" style="width:100%;max-width:700px"'
            if media_type.startswith("video"):
                return f'<video {attributes} aria-label="{alt}" controls loop muted playsinline></video>'
            return f'<img {attributes} alt="{alt}">'
    return ""


def _format_results_table(record: Mapping[str, Any]) -> str:
    """Return a table with one column per model, whose rows are labelled with the JSON keys."""
    models = {
        name: fit
        for name, fit in record.items()
        if name != "columns" and isinstance(fit, dict) and {"coefficients", "lambdas"} & fit.keys()
    }
    fits = models.values()
    keys = [key for prefix in _SUMMARY_PREFIXES for fit in fits for key in fit if key.startswith(prefix)]
    rows = [(key, [fit.get(key) for fit in fits]) for key in dict.fromkeys(keys)]
    rows += [
        (f"len({key})", [len(fit[key]) if key in fit else None for fit in fits])
        for key in ("lambdas", "kept")
    ]
    features = record.get("features", []) if any("coefficients" in fit for fit in fits) else []
    rows += [
        (f"coefficients.{name}", [fit.get("coefficients", {}).get(name) for fit in fits])
        for name in features[:MAX_COEFFICIENT_ROWS]
    ]
    header = "".join(f'<th scope="col">{escape(name)}</th>' for name in models)
    body = "".join(_format_row(label, values) for label, values in rows if set(values) != {None})
    if (omitted_count := len(features) - MAX_COEFFICIENT_ROWS) > 0:
        body += f'<tr><td colspan="{len(models) + 1}">{omitted_count:,} more in <code>.facts</code></td></tr>'
    # These classes stop MathJax from typesetting a feature name that contains "$".
    return (
        '<table class="tex2jax_ignore mathjax_ignore">'
        f"<thead><tr><td></td>{header}</tr></thead><tbody>{body}</tbody></table>"
    )


def _format_row(label: str, values: Iterable[float | None]) -> str:
    cells = "".join("<td></td>" if value is None else f"<td>{value:z.6g}</td>" for value in values)
    return f'<tr><th scope="row">{escape(label)}</th>{cells}</tr>'
