"""--caption and --id, and blocks inside a builder's native figure directive."""

import html
import re

import pytest
from mkdocs.exceptions import Abort

from tests.markdown.book import SMALL_SIZE_OPTIONS, build_mkdocs, build_sphinx, format_figure_block
from tests.markdown.test_pandoc import run_pandoc

FRAME_TAGS = r'<span data-shrinkage="\w+"><style>[^\n]*?</style><span>'
CAPTION = "1. “Costs” $5 or $6 & <b>more</b>, *not* [less] :::"
FIGURES = (
    SMALL_SIZE_OPTIONS
    + format_figure_block("../tiny.py --caption First")
    + format_figure_block(f'lasso_path --name path --id the-path --caption "{CAPTION}"')
)


def extract_captions(page):
    matches = re.findall("<figcaption>(.*?)</figcaption>", page.read_text(encoding="utf-8"), re.DOTALL)
    return [" ".join(html.unescape(re.sub("<.*?>", "", match)).strip("¶\n").split()) for match in matches]


def test_mkdocs_numbers_figures_and_labels_references(write_file, tiny_scene, tmp_path):
    write_file("docs/index.md", "# Book\n\nSee [](part.md#the-path).\n")
    write_file("docs/part.md", f"# Part\n\nSee [](#the-path).\n\n{FIGURES}")
    site = build_mkdocs(tmp_path)
    assert extract_captions(site / "part/index.html") == ["Figure 1. First", f"Figure 2. {CAPTION}"]
    page = (site / "part/index.html").read_text(encoding="utf-8")
    assert '<a href="#the-path">Figure 2</a>' in page
    assert re.search(rf'<figure [^>]*id="the-path">{FRAME_TAGS}<a href="\S+/path.mp4"><img', page)
    assert '<a href="part/#the-path">Figure 2 (Part)</a>' in (site / "index.html").read_text(encoding="utf-8")


def test_sphinx_numbers_generated_and_native_figures_together(write_file, tiny_scene, tmp_path):
    caption = "My *own* on 0<!--= rows.train --> rows"
    native_figure = f":::{{figure-md}} own\n{format_figure_block('lasso_path --name path')}\n{caption}\n:::\n"
    note = "```{note}\n" + format_figure_block(r'../tiny.py --caption "At $\lambda_1^*$"') + "```\n"
    write_file(
        "docs/index.md",
        f"# Book\n\nSee {{numref}}`the-path` and {{numref}}`own`.\n\n{FIGURES}\n{native_figure}\n{note}",
    )
    page = build_sphinx(tmp_path) / "index.html"
    assert extract_captions(page) == [
        "Fig. 1 First",
        f"Fig. 2 {CAPTION}",
        "Fig. 3 My own on 265 rows",
        r"Fig. 4 At \(\lambda_1^*\)",
    ]
    text = page.read_text(encoding="utf-8")
    assert re.search(r'href="#the-path">.*Fig. 2.*href="#own">.*Fig. 3', text)
    assert re.search(rf'id="own">\s*{FRAME_TAGS}<a href="\S+/path.mp4"><img[^>]*>\s*</a><script', text)
    [tex_file] = build_sphinx(tmp_path, "latex").glob("*.tex")
    assert re.search(r"\{\{path\}\.pdf\}\s*\\caption\{My", tex_file.read_text(encoding="utf-8"))


def test_sync_writes_quarto_figure_div_and_localized_label(cli, write_file, tiny_scene):
    quarto = write_file("docs/page.qmd", FIGURES)
    plain = write_file(
        "docs/page.md", SMALL_SIZE_OPTIONS + format_figure_block("../tiny.py --lang es --caption Uno")
    )
    assert cli("sync", "docs", "--jobs", 1)[0] == cli("sync", "docs", "--check")[0] == 0
    assert "**Figura 1.** Uno" in plain.read_text(encoding="utf-8")
    rendered = run_pandoc(quarto.read_text(encoding="utf-8"), "-t", "html", "--wrap", "none")
    divs = re.findall(r'<div id="fig-the-path">\s*<p>(.*?)</p>\s*<p>(.*?)</p>\s*</div>', rendered)
    assert [html.unescape(caption) for _, caption in divs] == [CAPTION] * 3
    assert [re.search(r' src="figures/path\.(\w+)', image)[1] for image, _ in divs] == [
        "png",
        "pdf",
        "png",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (format_figure_block("tiny.py --id a"), "--id a requires --caption"),
        (format_figure_block("tiny.py --id 'a b' --caption A"), "Invalid --id 'a b'"),
        (format_figure_block("tiny.py --id a --caption A") * 2, "line 1 already has the --id"),
        ("<!-- options: --caption A -->", "applies to a single figure"),
    ],
)
def test_invalid_id_or_caption_is_rejected(cli, write_file, tiny_scene, text, message):
    write_file("page.md", text)
    status, _, stderr = cli("sync", "page.md")
    assert (status, message in stderr) == (2, True)


def test_mkdocs_references_to_equal_numbers_have_distinct_labels(write_file, tiny_scene, tmp_path):
    block = SMALL_SIZE_OPTIONS + format_figure_block("../tiny.py --id one --caption One")
    links = '[](#one) [](a.md#one "Tooltip") [](b.md#one) [](c.md#one) [][ref]\n\n[ref]: #one\n'
    write_file("docs/index.md", f"# Book\n\n{links}\n{block}")
    for name, title in ("a", "Ridge & *lasso*"), ("b", "Notes"), ("c", "Notes"):
        write_file(f"docs/{name}.md", f"# {title}\n\n{block}")
    page = (build_mkdocs(tmp_path) / "index.html").read_text(encoding="utf-8")
    assert re.findall(r'#one"[^>]*>(.*?)</a>', page) == [
        "Figure 1",
        "Figure 1 (Ridge &amp; lasso)",
        "Figure 1 (Notes, b.md)",
        "Figure 1 (Notes, c.md)",
        "Figure 1",
    ]


@pytest.mark.parametrize(
    "link", ["[](#onw)", '[](#onw "Title")', "[](other.md#one)", "[](othr.md#one)", "[](#book)"]
)
def test_mkdocs_rejects_reference_to_unknown_figure(write_file, tiny_scene, tmp_path, caplog, link):
    block = SMALL_SIZE_OPTIONS + format_figure_block("../tiny.py --id one --caption One")
    write_file("docs/index.md", f"# Book\n\n{block}\nSee [](#one).\n\nSee {link}.\n")
    write_file("docs/other.md", "# Other\n")
    with pytest.raises(Abort, match="BuildError"):
        build_mkdocs(tmp_path)
    assert "index.md:9: The empty link to" in caplog.text


def test_mkdocs_ignores_empty_links_that_are_not_references(write_file, tmp_path):
    write_file(
        "docs/index.md", '# Book\n\n<a href="#book"></a> [](https://example.org/#top) `[](#id)` [](#)\n'
    )
    assert '<a href="#book"></a>' in (build_mkdocs(tmp_path) / "index.html").read_text(encoding="utf-8")
