"""How ridge stabilizes correlated features, and shrinks every coefficient without dropping any."""

import re

import numpy as np
from manim import ReplacementTransform

from shrinkage.films import Appear, Chart, PathActs, Shape, Stage, Vary, format_loss, format_penalty
from shrinkage.kit import format_unit_interval, lambda_is, sample_rows, span
from shrinkage.models import exact_ridge, outline_reaching, select_correlated_pair
from shrinkage.requirements import list_fit_options

# Removing the marked terms gives the OLS form of both. MATRIX is formatted with the entries of XᵀX.
NORMAL_EQUATION = "{{ \\( : ink }} X^top X {{ + lambda I : ridge }} {{ \\) : ink }} w = X^top y"
MATRIX = 'mat(delim: "[", gap: #0.6em, "%s" {{ + lambda : ridge }}, "%s"; "%s", "%s" {{ + lambda : ridge }})'
OBJECTIVE = "min_w {{ %s : muted }} + {{ %s : ridge }}"
MAX_POINTS = 500


def film(stage: Stage) -> None:
    """Show the effect of λI on two correlated features, the ridge trace, and the choice of λ."""
    say, model, features = stage.say, stage.study.ridge, stage.table.features
    pair: list[int] = []
    if list_fit_options(stage.context):  # the normal equation is that of unweighted least squares
        source = OBJECTIVE % (format_loss(stage), format_penalty(stage, 2))
        acts = PathActs(stage, model, say("ridge_film.title"), source)
        objective, annotations = acts.introduce_objective(source, say("ridge_film.price"))
        stage.caption("", *annotations)
        acts.introduce_bars(stage.dot("ridge").dots(objective.get_center()[:2], 1), objective)
    else:
        pair = sorted(select_correlated_pair(stage.study.problem))
        acts = PathActs(stage, model, say("ridge_film.title"), NORMAL_EQUATION)
        _play_correlated_pair(stage, pair, acts)
    stage.caption(say("ridge_film.trace"))
    acts.morph_bars_to_trace()
    acts.animate_lambda(acts.max_lambda, 5)
    zero_count = int((~model.coefficients.any(axis=0)).sum())
    key = "idle" if zero_count else "cross" if model.path.crossings else "near"
    stage.caption(say(f"ridge_film.{key}", n=zero_count))
    acts.magnify_trace()
    acts.choose_lambda()
    active_count, n = np.count_nonzero(acts.coefficients), len(features)
    norms = [float(np.linalg.norm(w)) for w in (model.coefficients[0], acts.coefficients)]
    before, after = map(say.number, norms)
    key = "keeps_all" if active_count == n else "keeps_some"
    outcome = say(f"ridge_film.{key}", where=acts.selection_phrase, kept=active_count, n=n)
    key = (
        "same" if before == after else "shorter" if norms[1] < norms[0] else "longer"
    )  # with penalty factors
    acts.morph_trace_to_bars(outcome := say(f"ridge_film.{key}", outcome=outcome, before=before, after=after))
    stage.describe(
        say(
            "ridge_film.alt" if pair else "ridge_film.alt_objective",
            pair=say.join_items(stage.names(pair)),
            lam=say.number(model.best_lambda),
            outcome=outcome,
        ),
        best_lambda=model.best_lambda,
        pair=[features[j] for j in pair],
        shown=[features[j] for j in acts.bars.layout.shown],
    )


def _play_correlated_pair(stage: Stage, pair: list[int], acts: PathActs) -> None:
    """Show the scatter plot of `pair`, then the contours of its ridge objective as λ increases."""
    say, X, y, names = stage.say, stage.study.train.columns(pair), stage.study.train.y, stage.names(pair)
    centered = X - X.mean(axis=0)
    n, gram, ridge, (left, right) = len(y), centered.T @ centered, exact_ridge(X, y), stage.halves()
    r, rows = float(gram[0, 1] / np.sqrt(gram[0, 0] * gram[1, 1])), X[sample_rows(n, MAX_POINTS)]
    labels = (
        [say("ridge_film.standardised", name=name) for name in names]
        if stage.study.is_standardized
        else names
    )
    scatter_chart = Chart(stage.context, stage.middle(left), *map(span, rows.T, labels))
    dots = Shape(fill=stage.colour("muted"), opacity=0.8)

    def plot_rows(fraction: float) -> None:
        dots.dots(scatter_chart.at(*rows[: round(fraction * len(rows))].T), 2.4 if n > 60 else 4)

    stage.add(scatter_chart, dots)
    key = "strong" if abs(r) >= 0.7 else "weak"
    stage.caption(
        say(f"ridge_film.{key}", pair=say.join_items(names), r=format_unit_interval(stage.context, r, 2))
    )
    stage.play(Vary(plot_rows), run_time=1.5)

    ols, max_lambda = ridge.ols.coefficients, float(gram.trace())
    radius = float(np.linalg.norm(ols)) or float(y.std())
    plane = stage.plane(names, np.vstack([ols - radius, ols + radius]), right)
    contours, path_line, ridge_dot = stage.line("ink", 1.2), stage.line("ridge", 2.5), stage.dot("ridge")
    ols_dot, lambdas = stage.dot("ols").dots(plane.at(*ols), 5), max_lambda * np.linspace(0, 1, 60) ** 3
    path = plane.at(*ridge.fit_path(lambdas).coefficients.T)

    def update_plane(progress: float, scale: float = 1) -> None:
        """Draw contours of RSS + λ‖w‖², whose Hessian is 2(XᵀX + λI), at fixed levels above its minimum."""
        lam = max_lambda * progress**3
        w = ridge.at(lam).coefficients
        eigenvalues, eigenvectors = np.linalg.eigh((gram + lam * np.eye(2)) / (max_lambda / 2))
        circle = outline_reaching(radius * scale, 0, 97)
        ellipse = circle / np.sqrt(np.maximum(eigenvalues, 1e-8)) @ eigenvectors.T
        curves = (plane.at(*(w + size * ellipse).T) for size in (0.11, 0.22, 0.33, 0.44))
        contours.lines(*curves, within=plane.area)
        path_line.lines(np.vstack([path[lambdas < lam], plane.at(*w)]))
        ridge_dot.dots(plane.at(*w), 6)
        lambda_label.set_text(lambda_is(stage.context, lam))

    top, middle, bottom = left.inset(bottom=0.18 * left.height, top=0.12 * left.height).rows(2, 3, 1, gap=0)
    lambda_label = stage.text("", "ridge", bottom.centre, size=20, bold=True)
    stage.caption(say("ridge_film.valley"))
    stage.play(Vary(scatter_chart.towards(left)), Vary(lambda _: plot_rows(1)), run_time=0.8)
    stage.play(Appear(plane, contours, ols_dot), run_time=0.5)
    stage.play(Vary(lambda scale: update_plane(0, scale)), run_time=2)
    stage.wait(1.5)

    sources = (NORMAL_EQUATION, top), (MATRIX % tuple(map(say.number, gram.ravel())), middle)
    ols_forms = [stage.equation(re.sub(r"{{.*?}}", "", source), 26).fit_in(box) for source, box in sources]
    equation, matrix = ridge_forms = [stage.equation(source, 26).fit_in(box) for source, box in sources]
    stage.caption(say("ridge_film.normal"), scatter_chart, dots)
    stage.play(Appear(*ols_forms), run_time=0.5)
    stage.caption(say("ridge_film.diagonal"))
    forms = zip(ols_forms, ridge_forms, strict=True)
    stage.play(
        *(ReplacementTransform(old.unmarked_glyphs, new.unmarked_glyphs) for old, new in forms), run_time=0.8
    )
    stage.play(Appear(*equation.terms, *matrix.terms), run_time=0.7)
    stage.remove(*ols_forms).add(*ridge_forms).wait(1)
    stage.caption(say("ridge_film.bowl"))
    stage.add(path_line, ridge_dot, lambda_label).play(Vary(update_plane), run_time=4.5)
    stage.wait(1)
    acts.introduce_bars(ridge_dot, equation, plane, contours, ols_dot, path_line, matrix, lambda_label)
