"""The elastic net's coefficient bars shrink, reach zero and sometimes re-enter as λ rises."""

from shrinkage.kit import Page, Sweep
from shrinkage.views import path

GROUPS = "elastic_net"


def sweep(page: Page) -> Sweep:
    return path.draw(page, page.study.elastic_net)
