"""Ridge's coefficient bars shrink but stay non-zero as λ rises, with the validation error."""

from shrinkage.kit import Page, Sweep
from shrinkage.views import path

GROUPS = "ridge"


def sweep(page: Page) -> Sweep:
    return path.draw(page, page.study.ridge)
