"""Each method's squared bias, variance and test error, for a dense truth and for a sparse one."""

import numpy as np
from matplotlib.axes import Axes

from shrinkage.kit import Entry, ModelTranslator, Page, Scale, fill, key
from shrinkage.models import ErrorDecomposition, simulate_prediction_errors
from shrinkage.panels import GridCell, create_panel_grid, create_row_scale

GROUPS = "selection"
ANY_TABLE = False
DEFAULT_METHODS = "ridge", "lasso", "pcr", "pls"
TERM_STYLES = {"noise": ("muted", 0.3), "bias": ("series2", 1), "variance": ("series1", 1)}  # role, opacity


def still(page: Page) -> None:
    """Draw a stacked bar for each method, at its optimal parameter, in a panel for each truth."""
    say, methods = page.say, page.settings.fit.methods or DEFAULT_METHODS
    simulations = {
        name: simulate_prediction_errors(methods, is_sparse, page.study.context.config)
        for name, is_sparse in (("dense", False), ("sparse", True))
    }
    results = {name: simulation.decompositions for name, simulation in simulations.items()}
    translators = {name: ModelTranslator(page, page.study.get_model(name)) for name in methods}
    names = {"ols": say("common.ols")} | {name: translate.name for name, translate in translators.items()}
    winners = {truth: min(terms, key=lambda name: terms[name].error) for truth, terms in results.items()}
    replicate_count, row_count, feature_count = simulations["dense"].X.shape
    counts = {truth: np.count_nonzero(simulation.truth) for truth, simulation in simulations.items()}
    title_key = "title" if len(set(winners.values())) == 2 else "title_same"
    winner_names = {truth: names[winner] for truth, winner in winners.items()}
    page.title(say(f"prediction_error.{title_key}", n=counts["sparse"], **winner_names))
    key(
        page,
        *(
            Entry(say(f"prediction_error.{term}"), role, "bar", alpha)
            for term, (role, alpha) in TERM_STYLES.items()
        ),
        Entry(say("prediction_error.setup", n=replicate_count, rows=row_count)),
    )
    max_error = max(terms.error for result in results.values() for terms in result.values())
    x, y = Scale(0, (1.45 if page.is_small else 1.2) * max_error), create_row_scale(len(names))
    headings = {truth: say("prediction_error.truth", n=n, total=feature_count) for truth, n in counts.items()}
    cells = [GridCell(truth, heading, x, y) for truth, heading in headings.items()]
    panels = create_panel_grid(page, cells, say("prediction_error.x"), row_names=list(names.values()))
    for truth, (axes, _) in panels.items():
        _draw_bars(page, axes, list(results[truth].values()), list(names).index(winners[truth]))

    page.mention(
        say("prediction_error.alt", n=replicate_count, rows=row_count, total=feature_count),
        rows={"train": row_count, "validation": 0, "test": 0, "skipped": 0},
        winners=winners,
    )
    for truth, result in results.items():
        errors = [f"{names[name]} {say.fixed(terms.error, 2)}" for name, terms in result.items()]
        facts = {name: {**terms._asdict(), "error": terms.error} for name, terms in result.items()}
        sentence = say("prediction_error.alt_errors", truth=headings[truth], errors=say.join_items(errors))
        page.mention(sentence, **{truth: {"truth": simulations[truth].truth, "methods": facts}})


def _draw_bars(page: Page, axes: Axes, rows: list[ErrorDecomposition], best_row: int) -> None:
    edges = np.cumsum([(0, 1, terms.squared_bias, terms.variance) for terms in rows], axis=1)
    y = np.arange(len(rows))[:, None] + [-0.33, -0.33, 0.33, 0.33]
    for index, (term, (role, alpha)) in enumerate(TERM_STYLES.items()):
        corners = np.dstack([edges[:, [index, index + 1, index + 1, index]], y])
        axes.add_artist(fill(page, corners, role, alpha=alpha, gid=term))
    for row, error in enumerate([] if page.is_hidden("values") else edges[:, -1]):
        text, role = page.say.fixed(error, 2), "ink"
        is_marked = row == best_row and not page.settings.conceals_findings
        if is_marked:
            text, role = text if page.is_small else page.say("prediction_error.lowest", error=text), "chosen"
        page.label(text, error, row, on=axes, role=role, bold=is_marked, offset=(5, 0))
