"""Print output at physical size, verified with independent PDF and SVG readers."""

import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from pdfminer.high_level import extract_pages
from pdfminer.layout import LTChar
from PIL import Image, ImageFilter

from shrinkage import render
from shrinkage.text import fonts
from shrinkage.text.shaping import SYMBOL_FONT

POINTS_PER_MM = 72 / 25.4
MARKUP = '<b>&"x"</b> $a$ -->'
SAMPLE_SCENE = f"""
def still(page):
    page.label("Ordinary    coefficient 12.5", 10, 290)
    page.label("penalización ñ λ ≤ ‖w‖", 10, 265, bold=True)
    page.label("正则化强度 中文", 10, 240, bold=True)
    page.label({MARKUP!r}, 10, 215)
    page.label("גיל 12 שנה", 10, 190)
    page.label("العمر (x) 3", 365, 190, ha="right")
    page.label("upright\\nlines", 340, 250, rotation=90, ha="center")
    axes = page.figure.add_axes((0.15, 0.12, 0.8, 0.4))
    axes.bar([0, 1], [2, 3], hatch="//", facecolor="none", edgecolor="black")
    axes.plot([-0.4, 1.4], [1, 1], linestyle="--")
    axes.set_xticks([0, 1], ["plain", "文字"])
    page.label("haloed", 0, 1, on=axes, halo=True, ha="center")
"""


def render_sample(directory, **options):
    (directory / "sample.py").write_text(SAMPLE_SCENE, encoding="utf-8")
    render(directory / "sample.py", size="85x70mm", format="png,svg,pdf", out=directory, name="p", **options)
    return directory


@pytest.fixture(scope="module")
def sample_directory(tmp_path_factory):
    return render_sample(tmp_path_factory.mktemp("sample"))


def run_command(*command):
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert not result.stderr
    return result.stdout


def iter_characters(item):
    if isinstance(item, LTChar):
        yield item
    elif hasattr(item, "__iter__"):
        for child in item:
            yield from iter_characters(child)


def list_embedded_fonts(pdf):
    rows = run_command("pdffonts", pdf).splitlines()[2:]
    assert all(re.match(r"[A-Z]{6}\+\S+ +CID TrueType +Identity-H +yes yes yes", row) for row in rows)
    return {row.split()[0][7:] for row in rows}


def assert_images_match(rendered_image, png):
    """Compare with `png` after blurring, more heavily in the chart, whose lines a PNG snaps to pixels."""
    for region, blur in ((0, 0, 1000, 370), 6), ((0, 370, 1000, 820), 25):
        actual, expected = (
            np.asarray(image.convert("L").crop(region).filter(ImageFilter.BoxBlur(blur)), int)
            for image in (rendered_image, Image.open(png))
        )
        assert np.abs(actual - expected).max() < 30


@pytest.mark.parametrize(
    ("lang", "size", "expected_points", "text_size"),
    [
        ("en", "85x70mm", (85 * POINTS_PER_MM, 70 * POINTS_PER_MM), 9),
        ("es", "12x8cm", (120 * POINTS_PER_MM, 80 * POINTS_PER_MM), 9),
        ("zh", "6.5x4in", (468, 288), 10.5),
    ],
)
def test_pdf_has_physical_size_and_searchable_title(tmp_path, lang, size, expected_points, text_size):
    result = render("lasso_path", lang=lang, size=size, text_size=text_size, format="pdf", out=tmp_path)
    pdf = result.files[0]
    (page,) = extract_pages(pdf)
    assert (page.width, page.height) == pytest.approx(expected_points, abs=0.001)
    sizes = [round(character.size, 3) for character in iter_characters(page) if character.matrix[1] == 0]
    assert max(sizes, key=sizes.count) == min(sizes) == text_size
    assert "".join(result.facts["title"].split()) in "".join(
        run_command("pdftotext", "-raw", pdf, "-").split()
    )
    assert "FiraSans-Regular" in list_embedded_fonts(pdf)


def test_pdf_text_is_searchable_once_in_every_script(sample_directory):
    text = run_command("pdftotext", sample_directory / "p.pdf", "-")
    words = ["coefficient 12.5", "penalización ñ λ ≤ ‖w‖", "正则化强度", MARKUP, "גיל", "שנה", "العمر"]
    for word in [*words, "upright", "plain", "文字"]:
        assert text.count(word) == 1, word
    (page,) = extract_pages(
        sample_directory / "p.pdf"
    )  # unlike Poppler, pdfminer keeps overprinted duplicates
    assert "".join(character.get_text() for character in iter_characters(page)).count("haloed") == 1
    assert {"NotoSansSC-Regular", "DejaVuSans"} < list_embedded_fonts(sample_directory / "p.pdf")


def test_pdf_matches_png(sample_directory):
    page = pypdfium2.PdfDocument(sample_directory / "p.pdf")[0].render(scale=300 / 72).to_pil()
    assert_images_match(page, sample_directory / "p.png")


def test_png_records_print_dpi(sample_directory):
    rendered_image = Image.open(sample_directory / "p.png")
    assert rendered_image.size == (1004, 827)
    assert rendered_image.info["dpi"] == pytest.approx((300, 300), abs=0.05)


def test_svg_has_physical_size_and_one_text_element_per_line(sample_directory):
    svg = ElementTree.parse(sample_directory / "p.svg").getroot()
    assert [
        float(svg.get(attribute).removesuffix("pt")) / POINTS_PER_MM for attribute in ("width", "height")
    ] == pytest.approx([85, 70], abs=0.001)
    lines = [text.text for text in svg.findall(".//{*}text")]
    for line in (MARKUP, "正则化强度 中文", "גיל 12 שנה", "haloed", "plain"):
        assert lines.count(line) == 1


def test_browser_renders_svg_text_in_embedded_fonts(sample_directory, browser):
    browser_page = browser.new_page(viewport={"width": 340, "height": 280}, device_scale_factor=300 / 96)
    browser_page.goto((sample_directory / "p.svg").as_uri())
    statuses = browser_page.evaluate(
        "document.fonts.ready.then(fonts => [...fonts].map(font => font.status))"
    )
    assert set(statuses) == {"loaded"}
    assert browser_page.locator(".letters:visible").count() == 0
    (sample_directory / "svg.html").write_text('<body style="margin:0"><img src="p.svg">')
    browser_page.goto((sample_directory / "svg.html").as_uri())
    browser_page.screenshot(path=sample_directory / "screenshot.png")
    assert_images_match(Image.open(sample_directory / "screenshot.png"), sample_directory / "p.png")


def test_rsvg_renders_outline_fallback(sample_directory):
    run_command(
        "rsvg-convert",
        "-d",
        "300",
        "-p",
        "300",
        "-o",
        sample_directory / "rsvg.png",
        sample_directory / "p.svg",
    )
    assert_images_match(Image.open(sample_directory / "rsvg.png"), sample_directory / "p.png")


def test_output_is_deterministic_across_processes(sample_directory, process, tmp_path):
    options = ["--size", "85x70mm", "--format", "png,svg,pdf", "--name", "p", "--out", tmp_path]
    assert process(sample_directory / "sample.py", *options).returncode == 0
    for name in ("p.png", "p.svg", "p.pdf"):
        assert (tmp_path / name).read_bytes() == (sample_directory / name).read_bytes()


def test_transparent_option_applies_to_all_still_formats(tmp_path):
    render_sample(tmp_path, transparent=True)
    run_command("rsvg-convert", "-o", tmp_path / "svg.png", tmp_path / "p.svg")
    run_command("pdftocairo", "-png", "-transp", "-singlefile", tmp_path / "p.pdf", tmp_path / "pdf")
    for name in ("p.png", "svg.png", "pdf.png"):
        opacity = np.asarray(Image.open(tmp_path / name).getchannel("A"))
        assert opacity.max() == 255
        assert (opacity == 0).mean() > 0.6


def test_video_stays_opaque_with_transparent_option(tmp_path):
    render("lasso_path", transparent=True, size="640x360", points=3, format="gif,png", out=tmp_path)
    assert Image.open(tmp_path / "lasso_path.png").getpixel((0, 0))[3] == 0
    assert min(Image.open(tmp_path / "lasso_path.gif").convert("RGBA").getpixel((0, 0))) > 250


@pytest.mark.parametrize("font", [SYMBOL_FONT.with_stem("DejaVuSerif"), fonts.CHINESE], ids=["ttf", "otf"])
def test_theme_font_applies_to_labels_and_matplotlib_text(tmp_path, font):
    shutil.copy(font, tmp_path)
    (tmp_path / "book.toml").write_text(f'[themes.book]\nextends = "light"\nfont = "{font.name}"\n')
    render_sample(tmp_path, settings=tmp_path / "book.toml", theme="book")
    (page,) = extract_pages(tmp_path / "p.pdf")
    assert {character.fontname[7:] for character in iter_characters(page) if character.get_text() == "n"} == {
        font.stem
    }
    assert font.stem in list_embedded_fonts(tmp_path / "p.pdf")


def test_text_size_scales_page_width_in_units(draw):
    with draw("lasso_path", text_size=12) as (page, _):
        assert page.width == pytest.approx(700 * 9 / 12)


def test_right_to_left_names_are_not_truncated(tmp_path):
    table = Path(__file__).with_name("right_to_left.csv")
    pdf = render("lasso_path", data=table, format="pdf", out=tmp_path).files[0]
    text = run_command("pdftotext", pdf, "-")
    assert "العمر" in text and "גיל" in text and "|" not in text


def test_frames_pdf_has_page_per_fit_and_shared_fonts(tmp_path):
    result = render("lasso_path", format="frames", points=5, size="120x80mm", out=tmp_path)
    pdf = tmp_path / "lasso_path.frames.pdf"
    pages = run_command("pdftotext", pdf, "-").split("\f")[:-1]
    assert len(set(pages)) == len(pages) == len(result.facts["lambdas"])
    assert len(run_command("pdffonts", pdf).splitlines()[2:]) == len(list_embedded_fonts(pdf))


def test_log_axis_ticks_use_plain_numbers(tmp_path):
    (tmp_path / "log.py").write_text(
        "def still(page):\n    page.figure.subplots().semilogx([0.01, 100], [0, 1])\n"
    )
    pdf = render(tmp_path / "log.py", format="pdf", out=tmp_path).files[0]
    words = run_command("pdftotext", pdf, "-").split()
    assert {"0.01", "0.1", "1", "10", "100"} < set(words)
    assert not any("$" in word for word in words)


def test_inkscape_latex_export_draws_each_label_once(sample_directory):
    r"""`\includesvg` runs this command, and typesets every <text> that it exports over the outlines."""
    pdf = sample_directory / "inkscape.pdf"
    command = ["inkscape", sample_directory / "p.svg", "-C", "--export-latex", f"--export-filename={pdf}"]
    subprocess.run(command, capture_output=True, check=True, timeout=120)
    latex = pdf.with_suffix(".pdf_tex").read_text(encoding="utf-8")
    assert r"\includegraphics" in latex
    assert r"\makebox" not in latex
    assert_images_match(
        pypdfium2.PdfDocument(pdf)[0].render(scale=300 / 72).to_pil(), sample_directory / "p.png"
    )
