"""The training RSS of subsets of each size, with the best of each size joined."""

from math import comb

import numpy as np
from matplotlib.axes import Axes

from shrinkage.kit import (
    LINE_HEIGHT,
    Entry,
    Page,
    Scale,
    format_feature_list,
    format_percentage,
    key,
    mark,
    panel,
    span,
)
from shrinkage.models import compute_subset_rss, sample_subsets

GROUPS = "selection"
MAX_SUBSETS_PER_SIZE, MAX_NAME_COUNT = 120, 8
MIN_GAIN_FRACTION = 0.9  # of the largest fit's reduction in RSS, at the size that the title names
JITTER = 0.22  # in units of size


def still(page: Page) -> None:
    """Draw a dot per subset, and a line through the best subset of each size."""
    say, study = page.say, page.study
    estimator = study.get_model("best_subset").estimator
    problem, rng = estimator.data.problem, np.random.default_rng(study.seed)
    path = estimator.fit_path(np.union1d(0, estimator.create_grid()))
    sizes, total_rss = path.lambdas.astype(int), problem.n * problem.y_scale**2
    best_rss = np.array([problem.n * study.train.error(path.fit(index)) for index in range(len(sizes))])
    gains = (total_rss - best_rss) / (total_rss - best_rss[-1])
    elbow = int(np.argmax(gains >= MIN_GAIN_FRACTION))
    percentage = format_percentage(page, 1 if gains[elbow] > 1 - 1e-9 else gains[elbow])
    page.title(say("subset_frontier.title", n=sizes[elbow], total=sizes[-1], share=percentage))

    rss = [
        compute_subset_rss(problem, sample_subsets(problem, size, MAX_SUBSETS_PER_SIZE, rng))
        for size in sizes[1:]
    ]
    subset_sizes = np.repeat(sizes[1:], list(map(len, rss)))
    subset_count = sum(comb(int(problem.varies.sum()), int(size)) for size in sizes[1:])
    is_complete = len(subset_sizes) == subset_count
    dots = say(
        f"subset_frontier.{'all' if is_complete else 'sample'}", n=subset_count, shown=len(subset_sizes)
    )
    key(page, Entry(say("subset_frontier.best"), "best_subset", "line"), Entry(dots, "muted", "dot"))
    (box,) = page.boxes((660, 340))
    x = Scale(-0.5, sizes[-1] + 0.5, say("subset_frontier.x"), whole=True)
    y = span([total_rss, best_rss[-1] - 0.12 * np.ptp(best_rss)], say("subset_frontier.y"), pad=0.04)
    axes = panel(page, box, x, y, name="error")
    jittered = subset_sizes + rng.uniform(-JITTER, JITTER, len(subset_sizes))
    marker_size = 3.2 if len(jittered) > 200 else 5
    style = {"markersize": marker_size, "alpha": 0.5, "snap": False, "gid": "subsets"}
    axes.add_artist(mark(page, jittered, np.concatenate(rss), "dot", "muted", **style))
    axes.add_artist(
        mark(page, sizes, best_rss, "line", "best_subset", marker="o", markersize=5.5, gid="frontier")
    )
    support = np.flatnonzero(path.coefficients[elbow]).tolist()
    if not page.is_hidden("choice"):
        _label_subset(page, axes, support, best_rss[elbow])

    values = {
        "first": say.number(total_rss),
        "last": say.number(best_rss[-1]),
        "rss": say.number(best_rss[elbow]),
    }
    page.mention(
        say(
            "subset_frontier.alt",
            dots=dots,
            total=sizes[-1],
            names=format_feature_list(page, support),
            **values,
        ),
        sizes=sizes,
        best_rss=best_rss,
        best_subsets=[[page.table.features[j] for j in np.flatnonzero(w)] for w in path.coefficients],
        subset_count=subset_count,
    )


def _label_subset(page: Page, axes: Axes, support: list[int], rss: float) -> None:
    """Mark a subset, and list its features below the frontier, where there are no dots."""
    area, size, (bottom, top) = page.get_data_area(axes), len(support), axes.get_ylim()
    axes.add_artist(mark(page, [size], [rss], "point", "ink", markersize=11, zorder=3))
    for name_count in range(MAX_NAME_COUNT, 1, -1):
        text = format_feature_list(page, support, name_count)
        if page.typeface.measure_width(text) < area.width - 8:
            label = page.label(
                text, size, bottom, on=axes, ha="center", va="bottom", offset=(0, 2), halo=True
            )
            label.clamp_horizontally(area.left + 4, area.right)
            label_top = bottom + (top - bottom) * (LINE_HEIGHT + 2) / area.height
            axes.add_artist(mark(page, [size, size], [rss, label_top], "line", "ink", linewidth=0.9))
            return
