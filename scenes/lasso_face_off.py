"""The lasso's test R² beside those of OLS and of scikit-learn."""

from shrinkage.kit import Page

from ._face_off import face_off


def still(page: Page) -> None:
    face_off(page, page.study.lasso)
