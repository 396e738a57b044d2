import inspect

import pytest
from markdown_it import MarkdownIt

from shrinkage.models import textbook

SOURCE = """class Scores:
    # region: r2_adj
    def adjusted(): ...
    # endregion

    # region: r2
    def r2():
        # region: inner
        total = 1
        # endregion

        return total
    # endregion
"""
R2 = "def r2():\n    total = 1\n\n    return total\n"


def format_code_block(arguments, indent=""):
    return f"<!-- code: {arguments} -->\n{indent}<!-- /code -->\n"


def extract_listings(page):
    return [token.content for token in MarkdownIt().parse(page.read_text()) if token.type == "fence"]


def test_region_is_matched_by_exact_name(cli, write_file):
    write_file("book/src/scores.py", SOURCE.replace("\n", "\r\n"))
    page = write_file(
        "book/page.md",
        format_code_block("src/scores.py r2")
        + format_code_block("src.scores r2")
        + format_code_block("src\\scores.py"),
    )
    assert cli("sync", page)[0] == 0
    assert extract_listings(page) == [R2, R2, SOURCE]


def test_listing_equals_module_source(cli, write_file):
    page = write_file("page.md", format_code_block("shrinkage.models.textbook soft_threshold"))
    assert cli("sync", page)[0] == 0
    assert extract_listings(page) == [inspect.getsource(textbook.soft_threshold)]


def test_listing_does_not_import_module(cli, write_file):
    write_file("package/__init__.py", "raise SystemExit")
    write_file("package/part.py", "raise SystemExit")
    page = write_file("page.md", format_code_block("package.part"))
    assert cli("sync", page)[0] == 0
    assert extract_listings(page) == ["raise SystemExit\n"]


@pytest.mark.parametrize(
    ("source", "arguments", "message"),
    [
        (SOURCE, "scores.py r2_ad", "Did you mean 'r2_adj'?"),
        (SOURCE, "scores.py r", "Its regions are r2_adj, r2, inner."),
        (SOURCE, "score.py", "Did you mean 'scores.py'?"),
        (SOURCE, "shrinkage.models.nothing", "not found"),
        (SOURCE * 2, "scores.py r2", "more than one region"),
        ("# region: r2\nx = 1\n", "scores.py r2", "is not closed"),
        (b"\x89PNG\0\0\xff\x81", "scores.py", "NUL character"),
    ],
)
def test_invalid_code_marker_reports_file_and_line(cli, write_file, source, arguments, message):
    write_file("scores.py", source)
    write_file("page.md", "Text\n\n" + format_code_block(arguments))
    status, _, stderr = cli("sync", "page.md")
    assert status == 2
    assert stderr.startswith("page.md:3: ")
    assert message in stderr


@pytest.mark.parametrize(
    ("line_prefix", "indent"),
    [("", ""), ("- ", "  "), ("10. ", "    "), ("> ", "> "), ("> 1. Text\n>    ", ">    ")],
)
def test_backticks_and_markers_in_code_are_escaped(cli, write_file, line_prefix, indent):
    code = 'help = """\n```\n<!-- /code -->\n\n0.1<!--= nothing -->\n`````\n"""\n'
    write_file("odd.py", code)
    page = write_file("page.md", line_prefix + format_code_block("odd.py", indent) + "\nAfter\n")
    assert cli("sync", page)[0] == 0
    assert extract_listings(page) == [code]
    assert cli("sync", "--check", page)[0] == 0


def test_listing_does_not_close_enclosing_directive(cli, write_file):
    write_file("a.py", "x = 1\n")
    page = write_file("page.md", "```{note}\n" + format_code_block("a.py") + "```\n")
    assert cli("sync", page)[0] == 0
    checksum_comment = "<!-- written by sync: 417a66cc -->"
    assert extract_listings(page) == [
        f"<!-- code: a.py -->\n\n~~~python\nx = 1\n~~~\n\n{checksum_comment}\n<!-- /code -->\n"
    ]


def test_listing_that_closes_directive_is_rejected(cli, write_file):
    write_file("a.py", '"""\n```\n"""\n')
    page = write_file("page.md", text := "```{note}\n" + format_code_block("a.py") + "```\n")
    status, _, stderr = cli("sync", "page.md")
    assert (status, page.read_text()) == (2, text)
    assert stderr.startswith("page.md:2: ")
    assert "lengthen the fence" in stderr


def test_single_line_block_is_expanded(cli, write_file):
    write_file("a.py", "x = 1\n")
    page = write_file("page.md", "!!! note\n\n    <!-- code: a.py --><!-- /code -->")
    assert cli("sync", page)[0] == 0
    expected = "<!-- code: a.py -->\n\n    ```python\n    x = 1\n    ```\n\n"
    expected += "    <!-- written by sync: 41d01237 -->\n    <!-- /code -->"
    assert page.read_text() == "!!! note\n\n    " + expected
