"""As useless features are added, training R² reaches 1 and test error soars; the lasso's rises slowly."""

import numpy as np

from shrinkage.kit import (
    Box,
    Entry,
    Page,
    Readout,
    Rule,
    Scale,
    Sweep,
    Tracer,
    diagonal,
    format_unit_interval,
    key,
    mark,
    panel,
    span,
)
from shrinkage.models import Array, HighDimensionSimulation, simulate_high_dimensions

GROUPS = "selection"
ANY_TABLE = False
MAX_SHOWN_ERROR = 10  # as a multiple of the noise variance


def sweep(page: Page) -> Sweep:
    """Draw the errors against the number of features, beside the least-squares predictions."""
    say, simulation = page.say, simulate_high_dimensions(page.study.points, page.study.seed)
    counts, training_y = simulation.feature_counts, simulation.y[0]
    row_count, true_count = len(training_y), int(counts[0])
    training_errors = np.square(simulation.ols_predictions[:, 0] - training_y).mean(axis=1)
    training_r2 = 1 - training_errors / training_y.var()
    ols_errors, lasso_errors = map(simulation.compute_test_errors, (simulation.ols, simulation.lasso))
    poster = row_count - 1 - true_count  # with the intercept, as many parameters as rows
    growth = say.number(ols_errors[poster] / ols_errors[0], 2)
    page.title(say("high_dimensions.title", times=growth))
    fields = [
        [say("high_dimensions.features", useful=true_count, n=count - true_count) for count in counts],
        [say("high_dimensions.r2", r2=format_unit_interval(page, r2, 2)) for r2 in training_r2],
        [say("high_dimensions.error", error="?" if np.isnan(e) else say.number(e)) for e in ols_errors],
    ]
    Readout(page, *fields)
    curve_box, scatter_box = page.boxes((390, 270), (270, 250))
    _draw_errors(page, curve_box, simulation, training_errors, ols_errors, lasso_errors)
    _draw_predictions(page, scatter_box, simulation)

    errors = {"first": ols_errors[0], "ols": ols_errors[poster], "lasso": lasso_errors[poster]}
    placeholders = {name: say.number(error) for name, error in errors.items()}
    page.mention(
        say("high_dimensions.alt", rows=row_count, useful=true_count, n=counts[poster], **placeholders),
        truth=simulation.truth,
        feature_counts=counts,
        training_r2=training_r2,
        training_errors=training_errors,
        ols_test_errors=[None if np.isnan(error) else error for error in ols_errors.tolist()],
        lasso_test_errors=lasso_errors,
        lasso_lambdas=simulation.lambdas,
        rows={"train": row_count, "validation": row_count, "test": row_count, "skipped": 0},
    )
    captions = [say("common.semicolon").join(texts) for texts in zip(*fields, strict=True)]
    return Sweep(page.show, captions, poster)


def _draw_errors(
    page: Page, box: Box, simulation: HighDimensionSimulation, training: Array, ols: Array, lasso: Array
) -> None:
    say, counts, row_count = page.say, simulation.feature_counts.astype(float), simulation.y.shape[1]
    x = Scale(0, counts[-1] + 1, say("high_dimensions.x"), whole=True)
    y = Scale(-0.16 * MAX_SHOWN_ERROR, MAX_SHOWN_ERROR, say("high_dimensions.y"), ticks=[0, 5, 10])
    rule = Rule(row_count, say("scatter.train", n=row_count), "muted", dashed=True)
    axes = panel(page, box, x, y, rules=[rule], name="error")
    for errors, role in (training, "muted"), (ols, "ols"), (lasso, "lasso"):
        tracer = Tracer(page, axes, counts, errors, role)
        tracer.dot.set_clip_on(True)
        tracer.line.set_linestyle("solid")
    # Each label is on the side of its curve that the other curves do not cross.
    rise_count = counts[np.argmin(ols < 0.65 * MAX_SHOWN_ERROR) - 1]
    anchors = {
        "ols": (rise_count, 0.7 * MAX_SHOWN_ERROR, "ols", "bottom", (-4, 0)),
        "lasso": (x.high, lasso[counts > row_count - 10].max(), "lasso", "bottom", (0, 5)),
        "training": (x.high, 0, "muted", "top", (0, -4)),
    }
    for name, (label_x, label_y, role, va, offset) in anchors.items():
        text = say(f"high_dimensions.{name}")
        page.label(
            text, label_x, label_y, on=axes, role=role, bold=True, halo=True, ha="right", va=va, offset=offset
        )
    note_width = page.get_data_area(axes).width * (1 - row_count / x.high) - 6
    note = page.typeface.wrap_text(say("high_dimensions.not_unique"), note_width)
    if page.typeface.measure_width(note) <= note_width:
        page.label(note, row_count, y.high, on=axes, role="muted", va="top", offset=(6, -4))


def _draw_predictions(page: Page, box: Box, simulation: HighDimensionSimulation) -> None:
    say, predictions = page.say, simulation.ols_predictions
    styles = {0: ("muted", "dot"), 2: ("ols", "ring")}  # by index in the training, validation and test rows
    entries = Entry(say("curves.training"), *styles[0]), Entry(say("high_dimensions.test"), *styles[2])
    limit = float(np.abs(simulation.y).max())
    x, y = (
        span([-limit, limit], say("scatter.actual")),
        span([-limit, limit], say("high_dimensions.predicted"), pad=0.6),
    )
    axes = panel(page, key(page, *entries, box=box), x, y, name="predictions")
    diagonal(page, axes)
    markers = {
        part: mark(
            page,
            simulation.y[part],
            predictions[0, part],
            shape,
            role,
            markersize=6,
            zorder=4 - part,
            gid=("training", "", "test")[part],
        )
        for part, (role, shape) in styles.items()
    }
    for artist in markers.values():
        axes.add_artist(artist)

    def show_fit(index: int) -> None:
        for part, artist in markers.items():
            artist.set_ydata(predictions[index, part])

    page.follow(show_fit)
