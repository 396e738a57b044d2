"""Check marker and equation detection against Pandoc and Python-Markdown."""

import json
import random
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import markdown
import pytest

from shrinkage.markdown.markers import parse_markers
from tests.markdown.book import SMALL_SIZE_OPTIONS, build_sphinx, format_figure_block

FALSE_CLAIM = "<!-- claim: 1 == 2 -->"


def run_pandoc(text, *arguments):
    command = ["pandoc", "-f", "markdown", *(arguments or ["-t", "json"])]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout.decode()


def extract_node_texts(text, *kinds):
    """Return the text of each Pandoc AST node whose type is in `kinds`."""
    texts = []

    def collect_text(node):
        if node.get("t") in kinds:
            texts.append(node["c"][1])
        return node

    json.loads(run_pandoc(text), object_hook=collect_text)
    return texts


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"{list_marker} First\n\n    Second{FALSE_CLAIM}"
            for list_marker in ["(a)", "a.", "i.", "#.", "(@)", "(@one)", "(1)", "A)"]
        ),
        f"(a) First\n(b) Second\n\n    Third{FALSE_CLAIM}",
        f"a.  First\n\n    i.  Second\n\n        Third{FALSE_CLAIM}",
        f"Term\n\n~   First\n\n    Second{FALSE_CLAIM}",
        f"Term\n  ~ First\n\n    Second{FALSE_CLAIM}",
        f"<section>\n    <p>One</p>\n\n    <p>Two{FALSE_CLAIM}</p>\n</section>",
        f"<div>\nOne\n\n    Two{FALSE_CLAIM}\n</div>",
        f"<table>\n    <tr>\n\n        <td>Text{FALSE_CLAIM}</td>\n    </tr>\n</table>",
    ],
)
def test_false_claim_fails_where_pandoc_or_mkdocs_parses_prose(cli, write_file, text):
    assert FALSE_CLAIM in extract_node_texts(
        text, "RawInline", "RawBlock"
    ) or FALSE_CLAIM in markdown.markdown(text)
    write_file("page.qmd", text)
    status, _, stderr = cli("sync", "page.qmd")
    assert (status, "This claim is false" in stderr) == (1, True)


def test_parser_finds_every_marker_that_a_builder_parses_as_prose():
    rng = random.Random(0)
    list_markers = [
        "",
        "",
        "",
        "- ",
        "1. ",
        "(a) ",
        "a. ",
        "ii) ",
        "#. ",
        "(@) ",
        "~ ",
        ": ",
        "> ",
        "1.  ",
        "[^n]: ",
    ]
    indents = ["", "", "", "  ", "    ", "    ", "      ", "        ", "\t"]
    pages = []
    for _ in range(400):
        lines = [rng.choice(indents) + rng.choice(list_markers) + "Text @" for _ in range(5)]
        if rng.random() < 0.2:
            lines = ["<div>", *lines, "</div>"]
        pages.append("# Top\n\nSee[^n]\n\n" + "".join(line + rng.choice(["\n", "\n\n"]) for line in lines))
    numbers = iter(range(10**6))
    pages = [re.sub("(?<=Text )@", lambda _: f"<!-- claim: {next(numbers)} -->", page) for page in pages]
    book = "\n".join(page.replace("[^n]", f"[^n{index}]") for index, page in enumerate(pages))
    pandoc_raw_html = " ".join(extract_node_texts(book, "RawInline", "RawBlock"))
    prose_markers = set(re.findall(r"<!-- claim: \d+ -->", pandoc_raw_html))
    assert len(prose_markers) > 1000
    for page in pages:
        mkdocs_html = markdown.markdown(page, extensions=["def_list", "footnotes", "fenced_code"])
        result = parse_markers(Path("page.md"), page)
        reported_lines = {item.line for item in (*result.markers, *result.problems)}
        for line, text in enumerate(page.split("\n"), 1):
            if (claim := re.search("<!--.*", text)) and (
                claim[0] in prose_markers or claim[0] in mkdocs_html
            ):
                assert line in reported_lines, page


R2, LAMBDA = "<!--= lasso.test_r2 -->", "<!--= lasso.best_lambda -->"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"So $R^2 = 0.00{R2}$.", f"So $R^2 = 0.36${R2}."),
        (f"So $0.00{R2} < 1$.", rf"So $\mathord{{0.36}} < 1${R2}."),
        (
            rf"$\frac{{0.00{R2}}}{{0.0{LAMBDA}}}$",
            rf"$\frac{{\mathord{{0.36}}}}{{\mathord{{2.2}}}}${R2}{LAMBDA}",
        ),
        (f"$0.00{R2} < 0.0${LAMBDA}", rf"$\mathord{{0.36}} < 2.2${R2}{LAMBDA}"),
        (rf"$0\%{R2} < 1$", rf"$\mathord{{36}}\% < 1${R2}"),
        (
            rf"$1.0 \times 10^{{3}}{R2} x$",
            rf"$\mathord{{3.6 \times 10^{{-1}}}} x${R2}",
        ),
        (
            f"$$\ny = 0.0{LAMBDA} x\n+ 1\n$$ {{#eq-a}}\n",
            f"$$\ny = \\mathord{{2.2}} x\n+ 1\n$$ {{#eq-a}}\n\n{LAMBDA}\n",
        ),
        (f"$$y = 0.0{LAMBDA}$$\n", f"$$y = \\mathord{{2.2}}$$\n\n{LAMBDA}\n"),
        (f"- $$y = 0.0{LAMBDA} x$$\n", f"- $$y = \\mathord{{2.2}} x$$\n\n  {LAMBDA}\n"),
        (f"```math\ny = 0.0{LAMBDA} x\n```\n", f"```math\ny = \\mathord{{2.2}} x\n```\n\n{LAMBDA}\n"),
        (f"$`y = 0.0{LAMBDA} x`$", f"$`y = \\mathord{{2.2}} x`${LAMBDA}"),
        ("$a <!-- claim: 1 == 1 --> b$", "$a  b$<!-- claim: 1 == 1 -->"),
        (f"From $0.00{R2} to $0.0{LAMBDA}.", f"From $0.36{R2} to $2.2{LAMBDA}."),
    ],
)
def test_marker_is_moved_out_of_equation_and_stays_paired(cli, write_file, results_file, source, expected):
    page = write_file("page.qmd", source)
    status, _, stderr = cli("sync", "--check", page)
    assert (status, "would be typeset" in stderr) == (1, not source.startswith("From"))
    assert (cli("sync", page)[0], page.read_text()) == (0, expected)
    assert not any("<!--" in equation for equation in extract_node_texts(expected, "Math"))
    page.write_text(expected.replace("2.2", "9.9").replace("0.36", "0.99"))
    assert (cli("sync", page)[0], page.read_text()) == (0, expected)


@pytest.mark.parametrize(
    ("source", "hint"),
    [
        (rf"$\mathord{{1}} + \mathord{{2}}${R2}", "one marker, in order"),
        (rf"$x + \mathord{{1}}${R2}{R2}", "one marker, in order"),
        (rf"$\mathord{{1}} + 2{R2} x${R2}", "among those after"),
        (rf"$\text{{at 2{R2} only}} + x$", r"out of the \text"),
    ],
)
def test_unpairable_equation_markers_are_rejected(cli, write_file, results_file, source, hint):
    page = write_file("page.md", source)
    status, _, stderr = cli("sync", page)
    assert (status, page.read_text(), hint in stderr) == (2, source, True)


def test_docs_build_removes_markers_from_equations(write_file, tmp_path):
    write_file(
        "docs/index.md",
        f"# A\n\n$0.00{R2} < 1$\n\n$$\ny = 0.0{LAMBDA} x\n$$\n\n```{{math}}\n0.0{R2} z\n```\n",
    )
    page = (build_sphinx(tmp_path) / "index.html").read_text(encoding="utf-8")
    assert all(equation in page for equation in ["0.36 &lt; 1", "y = 2.2 x", "0.4 z"])
    assert "lasso" not in page


# Quarto exports a figure to PowerPoint only if its div contains just one image and the caption.
QUARTO_FLOAT_FILTER = """function Div(div)
  if div.identifier == "fig-a" then return #div.content == 2 and div.content[1] or {} end
end"""


def test_quarto_filter_keeps_image_and_removes_markers_for_powerpoint(
    cli, write_file, tiny_scene, root, tmp_path
):
    page = write_file(
        "page.qmd",
        f"{SMALL_SIZE_OPTIONS}\n## Slide\n\n::: {{#fig-a}}\n"
        f"{format_figure_block('tiny.py --name a')}\nCaption\n:::\n",
    )
    assert cli("sync", page)[0] == 0
    text, filter_arguments = (
        page.read_text(),
        ["--lua-filter", shutil.copy(root / "docs/shrinkage.lua", tmp_path)],
    )
    assert "<!--" not in run_pandoc(text, "-t", "html", *filter_arguments)
    run_pandoc(
        text,
        "-o",
        "deck.pptx",
        *filter_arguments,
        "--lua-filter",
        write_file("float.lua", QUARTO_FLOAT_FILTER),
    )
    [image_name] = [name for name in zipfile.ZipFile("deck.pptx").namelist() if name.startswith("ppt/media/")]
    assert zipfile.ZipFile("deck.pptx").read(image_name) == (tmp_path / "figures/a.png").read_bytes()
    assert (tmp_path / "figures/a.pdf").read_bytes().startswith(b"%PDF")
    assert '.content-visible .shrinkage when-format="latex"}\n![](figures/a.pdf)' in text
