"""As the rows are resampled, forward stepwise's coefficients jump, and the lasso's move less."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from shrinkage.kit import (
    LINE_HEIGHT,
    Box,
    Entry,
    ModelTranslator,
    Page,
    Readout,
    Sweep,
    add_reference_line,
    axis_unit,
    fill,
    key,
    mark,
    prioritize_highlighted,
    span,
    tag,
)
from shrinkage.models import Array, bootstrap_coefficients
from shrinkage.panels import GridCell, create_panel_grid, create_row_scale
from shrinkage.requirements import require_chosen_fit

GROUPS = "selection"
METHODS = "forward_stepwise", "lasso"
RESAMPLE_COUNT = 30
MAX_ROWS, MIN_ROW_HEIGHT = 12, 19
RANGE_ALPHA = 0.4
MIN_DISTINCT_RATIO = 1.3  # spreads with a smaller ratio look equal


def sweep(page: Page) -> Sweep:
    """Draw both methods' coefficients, at their chosen parameters, on one resample per frame."""
    say, models = page.say, {name: page.study.get_model(name) for name in METHODS}
    require_chosen_fit(*models.values())
    refits = {
        name: bootstrap_coefficients(model, RESAMPLE_COUNT, page.study.seed) for name, model in models.items()
    }
    spreads = {name: float(np.sqrt(w.var(axis=0).sum())) for name, w in refits.items()}
    stepwise, lasso = spreads.values()
    if max(stepwise, lasso) <= MIN_DISTINCT_RATIO * min(stepwise, lasso):
        page.title(say("stepwise_stability.title_same"))
    elif stepwise > lasso > 0:
        page.title(say("stepwise_stability.title", times=say.number(stepwise / lasso, 2)))
    else:
        page.title(say(f"stepwise_stability.{'title_more' if stepwise > lasso else 'title_less'}"))
    captions = [
        say("stepwise_stability.resample", n=index + 1, total=RESAMPLE_COUNT)
        for index in range(RESAMPLE_COUNT)
    ]
    legend_box = replace(page.free)
    if Readout(page, captions).labels:
        caption_width = page.typeface.measure_width(captions[-1], bold=True) + 18
        legend_box = replace(page.free) if page.settings.narrow else legend_box.inset(left=caption_width)
    entries = (
        Entry(say("stepwise_stability.all" if page.is_small else "stepwise_stability.dots"), "ink", "dot"),
        Entry(say("stepwise_stability.range"), "muted", "shade", RANGE_ALPHA),
        Entry("0" if page.is_small else say("common.exactly_zero"), "zero", "ring"),
    )
    page.free.top = min(page.free.top, key(page, *entries, box=legend_box).top)

    magnitudes = sum(np.abs(w).mean(axis=0) for w in refits.values())
    text_height = (5.5 if page.is_small else 3.5) * LINE_HEIGHT  # of the headings and the x axis
    row_count = int(np.clip((page.available_height - text_height) / MIN_ROW_HEIGHT, 1, MAX_ROWS))
    shown = prioritize_highlighted(page, np.argsort(-magnitudes, kind="stable").tolist())[:row_count]
    unit, suffix = axis_unit(*(w[:, shown] for w in refits.values()))
    x, y = (
        span([w[:, shown] / unit for w in refits.values()], zero=True, pad=0.04),
        create_row_scale(len(shown)),
    )
    translators = {name: ModelTranslator(page, model) for name, model in models.items()}
    headings = {
        name: translate.name + say("common.colon") + translate.format_parameter_labels()[models[name].best]
        for name, translate in translators.items()
    }
    x_label = (
        say(f"common.{'standardised_coefficient' if page.study.is_standardized else 'coefficient'}") + suffix
    )
    if len(shown) < len(page.names):
        x_label += say("common.semicolon") + say("lasso_stability.some", n=len(shown), total=len(page.names))
    cells = [GridCell(name, heading, x, y, name) for name, heading in headings.items()]
    panels = create_panel_grid(page, cells, x_label, row_names=[page.names[j] for j in shown], features=shown)
    for name, (axes, _) in panels.items():
        _draw_refits(page, axes, refits[name][:, shown], unit, shown, name, translators[name].name)

    fits = {name: headings[name] for name in METHODS}
    page.mention(
        say(
            "stepwise_stability.alt",
            n=RESAMPLE_COUNT,
            first=say.number(stepwise),
            second=say.number(lasso),
            **fits,
        ),
        shown=[page.table.features[j] for j in shown],
        parameters={name: model.best_lambda for name, model in models.items()},
        spreads=spreads,
        refits={name: w[:, shown] for name, w in refits.items()},
    )
    return Sweep(page.show, captions, 0)


def _draw_refits(
    page: Page, axes: Axes, refits: Array, unit: float, features: list[int], role: str, label: str
) -> None:
    rows, lengths = np.arange(len(features)), refits / unit
    add_reference_line(page, axes, x=0, shape="line", linewidth=0.75, zorder=1)
    ranges = [Box(w.min(), row - 0.3, w.max(), row + 0.3).corners for row, w in enumerate(lengths.T)]
    axes.add_artist(fill(page, ranges, role, alpha=RANGE_ALPHA, hatch=None, zorder=2, gid="ranges"))
    dot_y = rows + np.linspace(-0.2, 0.2, len(refits))[:, None]  # separates equal values
    is_zero = refits == 0
    axes.add_artist(
        mark(
            page,
            lengths[~is_zero],
            dot_y[~is_zero],
            "dot",
            "ink",
            markersize=2.8,
            snap=False,
            alpha=0.75,
            zorder=3,
        )
    )
    zero_rows = rows[is_zero.any(axis=0)]
    axes.add_artist(mark(page, 0 * zero_rows, zero_rows, "ring", "zero", markersize=6, zorder=5))
    tick_width = 0.007 * np.ptp(axes.get_xlim())
    corner_x = lengths[..., None] + tick_width * np.array([-0.5, 0.5, 0.5, -0.5])
    corners = np.stack(np.broadcast_arrays(corner_x, rows[:, None] + [-0.42, -0.42, 0.42, 0.42]), axis=-1)
    ticks = fill(page, corners[0], role, hatch=None, zorder=4, gid="ticks")
    axes.add_artist(tag(ticks, features, refits, label))
    page.follow(lambda index: ticks.set_verts(list(corners[index])))
