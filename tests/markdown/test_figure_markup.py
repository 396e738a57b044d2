import random
from html.parser import HTMLParser

import markdown
import pytest
from markdown_it import MarkdownIt

from shrinkage.markdown.figure_markup import FigureBlock, format_plain_figure

FRAGMENTS = [*"\\`*_[](){}<>&$^~@|\"'#!-.:= ", "&amp;", "<!--", "-->", "a", "_b_", "λ", "年", "http://a.b"]


def parse_tags(page):
    start_tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: start_tags.append((tag, dict(attributes)))
    parser.feed(page)
    return start_tags


@pytest.mark.parametrize("convert", [markdown.markdown, MarkdownIt().render])
def test_random_alt_text_round_trips(convert):
    choose = random.Random(0).choices
    for _ in range(300):
        alt = " ".join("".join(choose(FRAGMENTS, k=12)).split())
        assert parse_tags(
            convert(format_plain_figure(FigureBlock("sweep", alt, "figures/x.es.{}".format, "1")))
        ) == [
            ("p", {}),
            ("a", {"href": "figures/x.es.mp4"}),
            ("img", {"alt": alt, "src": "figures/x.es.png"}),
        ]


def test_plain_alt_text_is_not_escaped():
    alt = "The lasso's r2_adj is 0.36 (λ = 2.21)."
    line = format_plain_figure(FigureBlock("still", alt, "x.{}".format, "1a"))
    assert line == f"![{alt}](x.png) <!-- still --><!-- v=1a -->"
