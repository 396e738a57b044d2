"""Ridge's test R² or AUC beside those of OLS and of scikit-learn."""

from shrinkage.kit import Page
from shrinkage.panels import ScoreComparison, arrange, note_fit_conditions
from shrinkage.sklearn_fits import fit_sklearn_equivalent

GROUPS = "ridge"


def still(page: Page) -> None:
    scores = ScoreComparison(page, page.study.ridge, fit_sklearn_equivalent(page.study, "ridge"))
    page.title(scores.title)
    page.subtitle(scores.subtitle)
    with note_fit_conditions(page, scores.model, *scores.notes):
        arrange(page, scores)
