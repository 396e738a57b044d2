"""Cp, BIC, adjusted R² and the cross-validated error against the number of features, each with its choice."""

from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from shrinkage.kit import ModelTranslator, Page, Scale, add_reference_line, axis_unit, mark, span
from shrinkage.models import Array, Tuned, UnavailableError
from shrinkage.panels import GridCell, create_panel_grid

GROUPS = "selection"
CRITERIA = "cp", "bic", "adjusted_r2"


def still(page: Page) -> None:
    """Draw a panel per criterion, for the best subsets or, with too many features, forward stepwise's."""
    say, model = page.say, _select_model(page)
    curves: dict[str, tuple[Array, Array, int]] = {}  # the sizes, the values and the index of the optimum
    for name in CRITERIA:
        with suppress(UnavailableError):  # Cp is undefined with as many features as rows
            values, best = model.compute_criterion(name), model.select_by_criterion(name)
            is_defined = np.isfinite(values)  # false for the largest sizes of a wide table
            curves[name] = model.lambdas[is_defined], values[is_defined], best
    validation, translate = model.cross_validation, ModelTranslator(page, model)
    curves["cross_validation"] = validation.lambdas, validation.mean, validation.best
    page.study.consumed_options.discard(f"choose.{model.name}")  # each criterion makes its own choice
    choices = {name: int(sizes[best]) for name, (sizes, _, best) in curves.items()}
    names = {name: say(f"information_criteria.{name}", metric=translate.metric_name) for name in curves}
    low, high = min(choices.values()), max(choices.values())
    has_choices = not page.is_hidden("choice")
    title_key = "title_no_choice" if not has_choices else "title" if low < high else "title_same"
    page.title(say(f"information_criteria.{title_key}", low=low, n=high, total=len(page.names)))

    cells, points = [], {}
    x = Scale(0, 1.04 * max(sizes[-1] for sizes, _, _ in curves.values()) + 0.2, whole=True)
    for name, (sizes, values, best) in curves.items():
        # The fit with no features would flatten the rest of the curve, and so would a diverging tail.
        is_shown = (sizes > 0) | (best == 0) | (len(sizes) < 3)
        distances = np.abs(values - values[best])
        is_in_range = distances <= 3 * distances[is_shown][0] if sizes[best] > 1 else is_shown
        unit, suffix = axis_unit(values[is_shown & is_in_range])
        points[name] = sizes[is_shown], values[is_shown] / unit, values[best] / unit
        y = span(values[is_shown & is_in_range] / unit, pad=0.12)
        cells.append(GridCell(name, names[name] + suffix, x, y))
    x_label = say("information_criteria.x", method=translate.name)
    for name, (axes, _) in create_panel_grid(page, cells, x_label).items():
        sizes, values, optimum = points[name]
        style: dict[str, Any] = {
            "linewidth": 1.8,
            "linestyle": "solid",
            "marker": "o" if len(sizes) < 32 else "",
            "markersize": 4,
        }
        axes.add_artist(mark(page, sizes, values, "line", model.name, gid=name, **style))
        if has_choices:
            _label_choice(page, axes, choices[name], optimum)

    page.mention(
        say("information_criteria.alt", method=translate.name),
        model=model.name,
        criteria={name: {"sizes": sizes, "values": values} for name, (sizes, values, _) in curves.items()},
    )
    if has_choices:
        items = [f"{names[name]} {size}" for name, size in choices.items()]
        page.mention(say("information_criteria.alt_choices", choices=say.join_items(items)), choices=choices)


def _select_model(page: Page) -> Tuned:
    try:
        model = page.study.get_model("best_subset")
        _ = model.estimator
    except UnavailableError:
        return page.study.get_model("forward_stepwise")
    return model


def _label_choice(page: Page, axes: Axes, size: int, optimum: float) -> None:
    """Mark the optimum, and label its line at the far edge of the panel, away from the curve."""
    add_reference_line(page, axes, x=size, shape="line", role="chosen", linewidth=1.2, zorder=1)
    axes.add_artist(mark(page, [size], [optimum], "point", "chosen", markersize=11))
    x_fraction, y_fraction = axes.transLimits.transform((size, optimum))
    text, width = page.say("common.features", n=size), page.get_data_area(axes).width
    available_width = max(x_fraction, 1 - x_fraction) * width - 6
    if page.typeface.measure_width(text, bold=True) > available_width:
        text = str(size)
    is_right = page.typeface.measure_width(text, bold=True) < (1 - x_fraction) * width - 5
    ha, offset = ("left", (5, 0)) if is_right else ("right", (-5, 0))
    y, va = (0.03, "bottom") if y_fraction > 0.5 else (0.98, "top")
    style: dict[str, Any] = {
        "role": "chosen",
        "bold": True,
        "halo": True,
        "ha": ha,
        "va": va,
        "offset": offset,
    }
    page.label(text, size, y, on=axes, transform=axes.get_xaxis_transform(), **style)
