import random
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from shrinkage.markdown.markers import parse_markers

CLAIM = "<!-- claim: 1 == 2 -->"


def parse_page(text, name="page.md"):
    return parse_markers(Path(name), text.replace("@", CLAIM))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text",
    [
        "```\n@\n```",
        "~~~ markdown\n@\n~~~",
        "````\n```\n@\n```\n````",
        "Text\n\n    @",
        "Text\n\n\t@",
        "Write `@` there.",
        "Write ``a ` @`` there.",
        "A span `over\ntwo @ lines`.",
        "<!-- note --> and `@`",
        "\\@",
        "> ```\n> @\n> ```",
        "- item\n\n  ```\n  @\n  ```",
        "!!! note\n\n    ```\n    @\n    ```",
        "!!! note\n\n        @",
        "- item\n\n        @",
        "Write `<div>`.\n\n    @",
        "<div>\nText\n</div>\n\nText\n\n    @",
        "It costs $`@`.",
        "!!! note\n    Text\n\nText\n\n    @",
        "<details>\n<summary>Source</summary>\n```\n\n@\n\n```\n</details>",
        "<pre>\n\n@\n</pre>",
        "Type <code>@</code>.",
        "```{code-block} markdown\n@\n```",
        "```{python}\n# @\n```",
        "```{r, echo=FALSE}\n@\n```",
        ":::{code-cell}\n@\n:::",
        "````{note}\n```\n@\n```\n````",
        "<!-- Not now: @",
    ],
)
def test_marker_in_code_is_ignored(text, line_end):
    result = parse_page(text.replace("\n", line_end))
    assert (result.markers, result.problems) == ([], [])


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text",
    [
        "\ufeff@",
        "# Heading @",
        "```{=html}\n@\n```",
        "A stray ` tick. @\n\nAnother ` one.",
        "An escaped \\` tick @ and `code`.",
        "A paragraph\n    that goes on @",
        "| a ` | b |\n|---|---|\n| c @ | d ` |",
        "1. item\n\n    More @",
        "> - item\n>\n>   More @",
        "!!! note\n    Text @",
        '???+ tip "Title"\n\n    First\n\n\n\n    Text @',
        '- item\n\n    !!! note\n\n        === "Tab"\n\n            Text @',
        "[^note]: First\n\n    Second @",
        "Term\n:   First\n\n    Second @",
        "```{note}\nText @\n```",
        "````{prf:example} Title\n:label: x\n\n```{tip}\nText @\n```\n````",
        "```{admonition} Title @\nText\n```",
        ":::{note}\nText @\n:::",
        "::: {.callout-note}\n\nText @\n\n:::",
        ":::{code-block}\n```\n:::\n\nText @",
        "<div markdown>\n```\na\n\nb\n```\nText @\n</div>",
        "---\ntitle: '`'\n---\nText @ `",
        "Form\x0cfeed and\u2028separator @",
    ],
)
def test_marker_in_prose_has_correct_line(text, line_end):
    result = parse_page(text.replace("\n", line_end))
    line = text[: text.index("@")].count("\n") + 1
    assert ([(marker.text, marker.line) for marker in result.markers], result.problems) == (
        [("1 == 2", line)],
        [],
    )


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("```\n@", "Close it"),
        ("- item\n\n      @", "put it in a fence"),
        ("---\ntitle: a @\n---\nText", "Move it to the text"),
        ("```{python}\n#| fig-cap: Seven@\n```", "Move it to the text"),
        ("```{code-block}\n:caption: Seven@\n```", "Move it to the text"),
    ],
)
def test_marker_in_dialect_dependent_context_is_reported(text, hint):
    result = parse_page(text)
    [problem] = result.problems
    assert (result.markers, problem.line) == ([], text[: text.index("@")].count("\n") + 1)
    assert hint in problem.message


def test_quarto_treats_every_fence_as_code():
    assert parse_page("```{stan}\n@\n```", "page.qmd").markers == []


@pytest.mark.parametrize(
    "text",
    [
        "<!--claim:1 == 2-->",
        "<!--- claim : 1 == 2 --->",
        "<!-- claim：1 == 2 -->",
        "> <!-- claim: 1\n> == 2 -->",
    ],
)
def test_marker_syntax_variants_are_accepted(text):
    assert [marker.text.split() for marker in parse_page(text).markers] == [["1", "==", "2"]]


@pytest.mark.parametrize(
    "text",
    [
        "<!-- figur: lasso_path -->\n<!-- /figure -->",
        "<!-- Figure: lasso_path --theme dark -->",
        "<!-- figure lasso_path -->\n<!-- /figure -->",
        "<!-- figure: -->\n<!-- /figure -->",
        "<!-- figure: lasso_path -->\nText",
        "<!-- figure: lasso_path -->\nText\n@",
        "Text <!-- figure: lasso_path -->\n<!-- /figure -->",
        "<!-- figure: lasso_path -->\nText <!-- /figure -->",
        "<!-- /code -->",
        "<!-- table: ols lasso -->",
        "<!-- tabel: ols lasso -->\n<!-- /table -->",
        "<!-- cdoe: lasso.py r2 -->\n<!-- /code -->",
        "<!-- option: --lang es -->",
        "<!-- cliam: len(lasso.kept) == 7 -->",
        "<!-- claim len(lasso.kept) == 7 -->",
        "Text <!-- claim: len(lasso.kept) == 7 ->",
        "Text <!-- claim: len(lasso.kept) == 7 –> and <!-- note -->",
        "Text <!– claim: len(lasso.kept) == 7 –>",
        "0.3<!-- lasso.test_r2 -->",
        "0.3<!-- value: lasso.test_r2 -->",
        "0.3<!-= lasso.test_r2 -->",
        "0.3<!--= -->",
    ],
)
def test_mistyped_marker_is_reported_once(text):
    assert [problem.line for problem in parse_page(f"Title\n\n{text}").problems] == [3]


@pytest.mark.parametrize(
    "comment",
    [
        "TODO: check lasso.test_r2",
        "note: see above",
        "Figure 3 goes here",
        "code review needed",
        "mode: markdown",
        "===== Part 2 =====",
        "claims need a source",
        "player",
        "table: prices by year",
        "/table",
        "lasso.py",
        "",
    ],
)
def test_ordinary_comment_is_ignored(comment):
    result = parse_page(f"<!-- {comment} -->")
    assert (result.markers, result.problems) == ([], [])


def test_marker_arguments_support_backslashes_and_curly_quotes():
    [marker] = parse_page("<!-- options: --data data\\a#1.csv --target “sale price” -->").markers
    assert marker.arguments == ["--data", "data\\a#1.csv", "--target", "sale price"]


def test_parser_agrees_with_commonmark_on_random_pages():
    rng, commonmark = random.Random(0), MarkdownIt()
    prefixes = ["", "", "", "> ", "- ", "  ", "    ", "1. ", "\t", "# ", "> - "]
    lines = ["", "", "```", "~~~", "````", "a @", "a ` b", "a `@` b @", "a `` @ ` ``", "a \\` @", "---"]
    for _ in range(300):
        text = "Top\n" + "".join(rng.choice(prefixes) + rng.choice(lines) + "\n" for _ in range(10))
        for number in range(text.count("@")):
            text = text.replace("@", f"<!-- claim: {number} -->", 1)
        actual = [f"<!-- claim: {marker.text} -->" for marker in parse_page(text).markers]
        inline = [child for token in commonmark.parse(text) for child in token.children or ()]
        assert actual == [token.content for token in inline if token.type == "html_inline"], text
