"""Two features under the fitted probability: both fields flatten, and only the lasso drops a feature."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from shrinkage.errors import Unsuitable
from shrinkage.kit import (
    Entry,
    Page,
    Sweep,
    axis_unit,
    fill,
    format_feature_list,
    format_feature_name,
    key,
    lambda_is,
    mark,
    sample_rows,
    span,
)
from shrinkage.models import BINOMIAL_DEVIANCE, Array, Path, fit_equal_norm_paths, select_boundary_pair
from shrinkage.panels import GridCell, create_panel_grid

GROUPS = "classification"
DATA = "breast_cancer"
MAX_ROWS_PER_CLASS = 250
MIN_BALANCED_FRACTION = 0.25  # of the rarer class; below it, few fits reach a probability of 0.5
BAND_LOG_ODDS = np.array([-3, -2, -1, 0, 1, 2, 3])  # relative to the boundary
FIELD_EXTENT = 4  # in axis ranges, so that the field also covers wider --xlim and --ylim
MAX_SHADE = 0.35  # the fraction of the model's color in the band of highest probability


def sweep(page: Page) -> Sweep:
    """Draw the lasso's and ridge's probability fields, at equal coefficient norms, as λ rises."""
    say, study, train = page.say, page.study, page.study.train
    if study.data.loss is not BINOMIAL_DEVIANCE:
        raise Unsuitable(
            "This scene requires a target with two classes (--family binomial). "
            "Select such a column with --target, or one level of a column with --positive."
        )
    data = study.context.split.training_data
    pair = select_boundary_pair(data)
    lasso, ridge = fit_equal_norm_paths(data.select_features(pair), study.context.config)
    is_dropped = (lasso.counts == 1) & (ridge.counts == 2)
    poster = int(is_dropped.argmax()) if is_dropped.any() else len(is_dropped) // 2
    if is_dropped.any():
        dropped_feature = int(pair[np.abs(lasso.coefficients[poster]).argmin()])
        page.title(say("decision_boundary.title", name=format_feature_name(page, dropped_feature, 260)))
    else:
        page.title(say("decision_boundary.title_no_drop"))
    base_rate = float(np.average(train.y, weights=train.sample_weight))
    threshold = 0.5 if MIN_BALANCED_FRACTION <= base_rate <= 1 - MIN_BALANCED_FRACTION else base_rate
    class_rows = [np.flatnonzero(train.y == label) for label in (0, 1)]
    class_names = [page.typeface.shorten_text(name, 130) for name in page.class_names]
    negative, positive = (
        say("decision_boundary.sample", name=name, n=MAX_ROWS_PER_CLASS, total=len(rows))
        if len(rows) > MAX_ROWS_PER_CLASS
        else name
        for name, rows in zip(class_names, class_rows, strict=True)
    )
    threshold_text = say.number(threshold, 2 if threshold < 0.95 else 4).rstrip("0")
    key(
        page,
        Entry(positive, "ink", "dot"),
        Entry(negative, "muted", "ring"),
        Entry(say("decision_boundary.boundary", p=threshold_text), "ink", "line"),
        Entry(say("decision_boundary.first"), "muted", "dashed"),
        Entry(say("decision_boundary.shade", name=class_names[1]), "muted", "shade", 0.4),
    )

    shown = np.concatenate([rows[sample_rows(len(rows), MAX_ROWS_PER_CLASS)] for rows in class_rows])
    points = train.columns(pair.tolist())[shown]
    raw_points = points * study.scaling.scale[pair] + study.scaling.center[pair]
    units, suffixes = zip(*map(axis_unit, raw_points.T), strict=True)
    x_label, y_label = (format_feature_name(page, j, 260) + s for j, s in zip(pair, suffixes, strict=True))
    paths = {"lasso": lasso, "ridge": ridge}
    headings = {
        name: [say(f"common.{name}") + say("common.colon") + lambda_is(page, lam) for lam in path.lambdas]
        for name, path in paths.items()
    }
    scales = [span(values, pad=0.04) for values in (raw_points / units).T]
    cells = [GridCell(name, max(headings[name], key=len), scales[0], scales[1], name) for name in paths]
    panels = create_panel_grid(page, cells, x_label, y_label)
    for name, (axes, _) in panels.items():
        slopes = paths[name].coefficients / study.scaling.scale[pair]
        intercepts = paths[name].intercepts - slopes @ study.scaling.center[pair]
        intercepts -= np.log(threshold / (1 - threshold))
        _draw_field(page, axes, Path(lasso.lambdas, slopes * units, intercepts), name)
        for label, shape, role in (0, "ring", "muted"), (1, "dot", "ink"):
            x, y = (raw_points / units)[train.y[shown] == label].T
            axes.add_artist(mark(page, x, y, shape, role, markersize=4.2, markeredgewidth=0.9 * (1 - label)))

    # Indexed by whether each coefficient is non-zero: 1 for x, plus 2 for y.
    x_name, y_name = (format_feature_name(page, j, 150) for j in pair)
    notes = [
        "",
        say("decision_boundary.vertical", name=y_name),
        say("decision_boundary.horizontal", name=x_name),
        say("decision_boundary.slanted"),
    ]
    note_width = 0.95 * min(page.get_data_area(axes).width for axes, _ in panels.values())
    notes = [page.typeface.wrap_text(note, note_width, bold=True) for note in notes]
    note_labels = {
        name: page.label(
            "", 0.98, 0.98, on=axes, transform=axes.transAxes, bold=True, halo=True, ha="right", va="top"
        )
        for name, (axes, _) in panels.items()
    }

    def show_headings(index: int) -> None:
        for name, (_, heading) in panels.items():
            heading.set_text(headings[name][index])
            note_labels[name].set_text(notes[(paths[name].coefficients[index] != 0) @ np.array([1, 2])])

    page.follow(show_headings)
    names = {"pair": format_feature_list(page, pair.tolist()), "name": class_names[1], "p": threshold_text}
    page.mention(
        say("decision_boundary.alt", shown=len(shown), total=len(train), **names),
        threshold=threshold,
        intercepts=lasso.intercepts,
        ridge_lambdas=ridge.lambdas,
        ridge_coefficients=ridge.coefficients,
        ridge_intercepts=ridge.intercepts,
    )
    captions = [say("common.semicolon").join(texts) for texts in zip(*headings.values(), strict=True)]
    features = [page.table.features[j] for j in pair]
    return Sweep(page.show, captions, poster, (), features, lasso.coefficients, lasso.lambdas)


def _draw_field(page: Page, axes: Axes, path: Path, role: str) -> None:
    """Shade the band above each of `BAND_LOG_ODDS`. `path` is in the coordinates of `axes`."""
    limits = np.array([axes.get_xlim(), axes.get_ylim()])
    center, extent = limits.mean(axis=1), FIELD_EXTENT * np.ptp(limits, axis=1)

    def compute_bands(index: int) -> Array:
        # Relative to the center and in units of the extent, the axes lie inside the unit circle.
        fit = path.fit(index)
        gradient = fit.coefficients * extent
        slope = np.linalg.norm(gradient)
        normal = gradient / slope if slope else np.array([1.0, 0.0])
        distances = np.clip((BAND_LOG_ODDS - fit.predict(center)) / (slope or 1e-300), -1, 1)
        along_normal = np.c_[distances, np.append(distances[1:], 1)].repeat(2, axis=1)
        corners = along_normal[..., None] * normal + np.outer([-1, 1, 1, -1], [-normal[1], normal[0]])
        return np.asarray(center + extent * corners)

    first, boundary_index = compute_bands(0), len(BAND_LOG_ODDS) // 2
    # Opaque bands with edges rasterize faster than translucent layers, and leave no seams.
    background, color = np.array([to_rgb(page.theme.background), to_rgb(page.theme.marks[role])])
    shades = background + np.outer(np.linspace(0, MAX_SHADE, len(first) + 1)[1:], color - background)
    style = {"facecolors": shades, "edgecolors": shades, "linewidths": 0.5, "hatch": None}
    bands = fill(page, first, role, zorder=0.5, gid="field", **style)
    boundary = mark(page, [], [], "line", "ink", linewidth=2, zorder=3, gid="boundary")
    first_x, first_y = first[boundary_index, :2].T
    for artist in bands, mark(page, first_x, first_y, "dashed", "muted", zorder=2.5), boundary:
        axes.add_artist(artist)

    def show_fit(index: int) -> None:
        vertices = compute_bands(index)
        bands.set_verts(list(vertices))
        boundary.set_data(*vertices[boundary_index, :2].T)

    page.follow(show_fit)
