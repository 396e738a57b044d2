"""Ridge's Gaussian prior beside the lasso's Laplace prior, with the mode of each posterior."""

from typing import Any

import numpy as np

from shrinkage.kit import Entry, Page, Scale, fill, format_feature_name, key, mark, panel
from shrinkage.models import select_prior_example
from shrinkage.requirements import reject_fit_options

GROUPS = "lasso ridge"
NORM_ORDERS = {"ridge": 2, "lasso": 1}


def still(page: Page) -> None:
    """Draw the prior, likelihood and posterior of one coefficient, for each model."""
    reject_fit_options(page, "binomial", "weights", "penalty_factor")
    say, example = page.say, select_prior_example(page.study.train)
    name, ols, standard_error = (
        format_feature_name(page, example.feature),
        example.ols_coefficient,
        example.standard_error,
    )
    lambdas = {model: example.compute_lambda(order) for model, order in NORM_ORDERS.items()}
    modes = {"ols": ols} | {model: example.compute_mode(order) for model, order in NORM_ORDERS.items()}
    page.title(say("priors.title"))
    description = say("priors.story", name=name, n=example.row_count)
    key(
        page,
        Entry(say("priors.prior"), "muted", "shade", 0.3),
        Entry(say("priors.data", n=example.row_count), "ink", "dashed"),
        Entry(say("priors.posterior"), "ink", "line"),
    )
    # The grid includes 0, and spans ±9 standard errors so that the densities can be normalized on it.
    grid = standard_error * np.arange(-900, 901) / 100 + 0.0
    low = min(-2.2 * standard_error, ols - 2.4 * standard_error)
    high = max(2.2 * standard_error, ols + 2.4 * standard_error)
    is_plotted = (grid >= low) & (grid <= high) & (np.arange(len(grid)) % 3 == 0)
    densities = {
        model: np.array(example.compute_densities(order, grid))[:, is_plotted]
        for model, order in NORM_ORDERS.items()
    }
    w, x_label = grid[is_plotted], say("common.coefficient_of", name=name)
    y = Scale(0, 1.14 * np.max(list(densities.values())), ticks=(), line=False)
    for box, model in zip(page.boxes((330, 250), (330, 250)), NORM_ORDERS, strict=True):
        heading = say(f"priors.{model}", lam=say.number(lambdas[model]))
        heading = page.typeface.wrap_text(heading, box.width, bold=True)
        header = box.take_top(18 * (heading.count("\n") + 1))
        axes = panel(page, box, Scale(low, high, x_label), y, name=model)
        style: dict[str, Any] = {"on": axes, "role": model, "bold": True}
        page.label(heading, header.left, header.top, transform=page.layout_transform, va="top", **style)
        prior, likelihood, posterior = densities[model]
        prior_polygon = np.column_stack([np.r_[low, w, high], np.r_[0, prior, 0]])
        axes.add_artist(fill(page, [prior_polygon], model, alpha=0.22, hatch=None, gid="prior"))
        axes.add_artist(mark(page, w, likelihood, "dashed", "ink"))
        axes.add_artist(mark(page, w, posterior, "line", model, linestyle="-", gid="posterior"))
        peak = modes[model], posterior.max()
        axes.add_artist(mark(page, [peak[0]] * 2, [0, peak[1]], "line", model, linewidth=1, linestyle="-"))
        axes.add_artist(mark(page, [peak[0]], [peak[1]], "point", model, zorder=4))
        text = say("priors.peak", w=say.number(modes[model]))
        ha, dx = ("left", 9) if ols > 0 else ("right", -9)  # on the side away from the prior's peak
        page.label(text, *peak, ha=ha, va="bottom", halo=True, offset=(dx, 2), **style)
    page.mention(
        say("priors.alt", story=description, **{model: say.number(mode) for model, mode in modes.items()}),
        feature=page.table.features[example.feature],
        rows_fitted=example.row_count,
        lambdas=lambdas,
        peaks=modes,
    )
