"""The elastic net's validation error against λ, with its valley magnified."""

from shrinkage.kit import Page
from shrinkage.panels import Error, arrange, where_error_is_least

GROUPS = "elastic_net"


def still(page: Page) -> None:
    net = page.study.elastic_net
    finding, detail = where_error_is_least(page, net)
    page.title(finding)
    page.subtitle(detail)
    arrange(page, Error(net, traced=False))
