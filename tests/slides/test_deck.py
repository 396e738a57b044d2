import io
import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import av
import numpy as np
import pptx
import pypdfium2
import pytest
from lxml import etree
from openxml_audit import OpenXmlValidator
from PIL import Image

from shrinkage import render
from shrinkage.cli import main

MARKUP_NAME = '<a:t>&"x"]]>'
SMALL = ["--size", "640x360", "--jobs", "1"]
STILL = """
READS = []

def still(page):
    page.title("{}")
"""
SWEEP = """
from matplotlib.patches import Rectangle
from shrinkage.kit import Sweep

READS = []
COLORS = ["#FF0000", "#00FF00", "#FFFF00", "#0000FF"]

def sweep(page):
    square = page.figure.add_artist(Rectangle((0.4, 0.4), 0.2, 0.2, transform=page.figure.transFigure))
    return Sweep(lambda index: square.set_color(COLORS[index]), COLORS, poster=1)
"""
FILM = """
from manim import PointCloudDot, Square

def film(stage):
    stage.add(Square(4, fill_color="#FF0000", fill_opacity=1))
    stage.wait(0.2)
    stage.beat()
    stage.add(PointCloudDot(radius=1, color="#0000FF", stroke_width=40))
    stage.wait(0.2)
"""


@pytest.fixture(scope="module")
def lecture(tmp_path_factory):
    """The directory of a Spanish, dark deck of a sweep and a still, and the sweep's facts."""
    directory = tmp_path_factory.mktemp("lecture")
    random = np.random.default_rng(0)
    rows = random.normal(size=(40, 3))
    table = np.column_stack([rows, rows @ [3, 1, 0] + random.normal(size=40)])
    header = ",".join(['"' + MARKUP_NAME.replace('"', '""') + '"', "b", "c", "y"])
    np.savetxt(directory / "t.csv", table, "%.3f", ",", header=header, comments="")
    options = {"data": directory / "t.csv", "lang": "es", "theme": "dark", "out": directory}
    arguments = [str(part) for name, value in options.items() for part in (f"--{name}", value)]
    arguments += ["--key-frames", "all"]
    assert main(["slides", "lasso_path", "feature_scatter", "--points", "8", *SMALL, *arguments]) == 0
    return directory, render(
        "lasso_path", format="png", size="640x360", points=8, name="reference", **options
    ).facts


def get_alt_text(slide):
    return slide.shapes[1].element.xpath(".//p:cNvPr/@descr")[0]


def get_notes(slide):
    return slide.notes_slide.notes_text_frame.text


def test_pptx_has_video_key_frame_and_still_slides(lecture):
    directory, facts = lecture
    deck = pptx.Presentation(directory / "slides.pptx")
    video, *frames, still = deck.slides
    assert deck.slide_width * 9 == deck.slide_height * 16
    assert [slide.shapes.title.text for slide in frames] == [
        facts["captions"][fit] for fit in facts["key_frames"]
    ]
    assert get_alt_text(video) == get_notes(video) == facts["alt"]
    assert all(get_alt_text(slide) and get_notes(slide) for slide in [*frames, still])
    video_bytes = next(
        rel.target_part.blob for rel in video.part.rels.values() if rel.reltype.endswith("/video")
    )
    with av.open(io.BytesIO(video_bytes)) as decoded:
        assert decoded.duration / av.time_base == pytest.approx(facts["duration"], abs=0.21)
    poster = frames[facts["key_frames"].index(facts["poster"])].shapes[1].image.blob
    assert Image.open(io.BytesIO(poster)).tobytes() == Image.open(directory / "reference.png").tobytes()


def test_pptx_has_theme_and_language_and_escapes_names(lecture):
    directory, _ = lecture
    deck = pptx.Presentation(directory / "slides.pptx")
    assert any(
        MARKUP_NAME in get_notes(slide) and MARKUP_NAME in get_alt_text(slide) for slide in deck.slides
    )
    assert set(deck.slides[1].notes_slide.element.xpath("//a:rPr/@lang")) == {"es-ES"}
    background = "{:02X}{:02X}{:02X}".format(*Image.open(directory / "reference.png").getpixel((0, 0)))
    theme = zipfile.ZipFile(directory / "slides.pptx").read("ppt/theme/theme1.xml").decode()
    assert f'<a:lt1><a:srgbClr val="{background}"/>' in theme
    properties = deck.core_properties
    assert not any([properties.author, properties.last_modified_by, properties.created, properties.modified])
    assert properties.language == "es-ES"
    assert not [
        name
        for name in zipfile.ZipFile(directory / "slides.pptx").namelist()
        if "thumb" in name or "printer" in name
    ]


def test_pptx_lists_notes_master(lecture):
    deck = pptx.Presentation(lecture[0] / "slides.pptx")
    (relationship_id,) = deck.element.xpath("p:sldMasterIdLst/following-sibling::*[1]/p:notesMasterId/@r:id")
    assert deck.part.related_part(relationship_id) is deck.notes_master.part


def find_validation_errors(path):
    return [f"{error.part_uri}: {error.description}" for error in OpenXmlValidator().validate(path).errors]


def test_pptx_conforms_to_open_xml_schemas(lecture, tmp_path):
    path = lecture[0] / "slides.pptx"
    assert find_validation_errors(path) == []
    corrupted = pptx.Presentation(path)  # the validator must reach the timing tree
    corrupted.slides[0].element.xpath("//p:cTn[@nodeType='afterEffect']")[0].set("nodeType", "automatic")
    corrupted.save(tmp_path / "corrupted.pptx")
    assert any("automatic" in error for error in find_validation_errors(tmp_path / "corrupted.pptx"))


def test_pptx_declares_content_types_and_widescreen_format(lecture):
    archive = zipfile.ZipFile(lecture[0] / "slides.pptx")
    content_types = {
        entry.get("Extension") or entry.get("PartName")[1:]: entry.get("ContentType")
        for entry in etree.fromstring(archive.read("[Content_Types].xml"))
    }
    assert (content_types["mp4"], content_types["png"]) == ("video/mp4", "image/png")
    assert {name for name in content_types if "/" in name} == {
        name for name in archive.namelist() if name.endswith(".xml") and name != "[Content_Types].xml"
    }
    deck = pptx.Presentation(lecture[0] / "slides.pptx")
    properties = etree.fromstring(archive.read("docProps/app.xml"))
    assert properties.findtext("{*}PresentationFormat") == "Widescreen"
    assert properties.findtext("{*}Slides") == str(len(deck.slides))
    (slide_image,) = (shape for shape in deck.notes_master.placeholders if "Slide Image" in shape.name)
    assert slide_image.width * 9 == slide_image.height * 16


def test_video_starts_with_slide_and_pauses_on_click(lecture):
    directory, facts = lecture
    video_slide, *image_slides = pptx.Presentation(directory / "slides.pptx").slides
    xpath = video_slide.element.xpath
    main_sequence, click_sequence = "//p:cTn[@nodeType='mainSeq']", "//p:cTn[@nodeType='interactiveSeq']"
    first_step = f"{main_sequence}/p:childTnLst/p:par[1]/p:cTn"
    assert xpath(f"{first_step}/p:stCondLst/p:cond[@evt='onBegin']/p:tn/@val") == xpath(
        f"{main_sequence}/@id"
    )
    play = f"{first_step}/*/p:par/*/*/p:par/p:cTn[@nodeType='afterEffect']/*/p:cmd[@cmd='playFrom(0.0)']"
    assert xpath(f"{play}/p:cBhvr/p:cTn/@dur") == [str(round(facts["duration"] * 1000))]
    assert xpath(f"{click_sequence}//p:cmd/@cmd") == ["togglePause"]
    assert set(xpath("//p:spTgt/@spid")) == {str(video_slide.shapes[1].shape_id)}
    assert xpath("//p:cTn/@id") == [str(number) for number in range(1, 13)]
    assert not any(slide.element.xpath("//p:timing") for slide in image_slides)


def test_key_frames_selects_slides_after_video(cli):
    Path("colors.py").write_text(SWEEP)

    def build_deck(*options):
        assert cli("slides", "colors.py", *options, *SMALL)[0] == 0
        video_slide, *slides = pptx.Presentation("output/slides.pptx").slides
        images = [video_slide.shapes[1].poster_frame, *(slide.shapes[1].image for slide in slides)]
        return [Image.open(io.BytesIO(image.blob)).getpixel((320, 180))[:3] for image in images]

    red, green, blue = (255, 0, 0), (0, 255, 0), (0, 0, 255)
    assert build_deck() == [red, green]
    video_slide, poster_slide = pptx.Presentation("output/slides.pptx").slides
    assert get_notes(poster_slide) == get_notes(video_slide)  # a poster may summarize every fit
    assert "up to date" in cli("slides", "colors.py", "--key-frames", "poster", *SMALL)[2]
    assert build_deck("--key-frames", "all") == [red, red, green, blue]
    assert build_deck("--key-frames", "none") == [green]
    assert len(pypdfium2.PdfDocument("output/slides.pdf")) == 3
    assert build_deck("--poster", "last") == [red, blue]


def test_named_scenes_are_treated_as_group(cli):
    status, _, stderr = cli(
        "slides", "feature_scatter", "overfitting", "--data", "toy", "--transparent", *SMALL
    )
    assert (status, stderr.startswith("Skipped overfitting: it is tied to its own data")) == (0, True)
    assert json.loads(Path("output/slides.json").read_bytes())["scenes"] == ["feature_scatter"]
    options = "--axis", "df", "--points", 4, "--format", "pdf", "--name", "axis", *SMALL
    assert cli("slides", "feature_scatter", "lasso_trace", *options)[::2] == (0, "")


def test_no_title_excludes_finding_from_titles_and_bookmarks(cli):
    Path("answer.py").write_text(STILL.format("Secret"))
    assert cli("slides", "answer.py", "--no-title", *SMALL)[0] == 0
    deck, pdf = pptx.Presentation("output/slides.pptx"), pypdfium2.PdfDocument("output/slides.pdf")
    assert (deck.core_properties.title, deck.slides[0].shapes.title.text) == ("", "answer")
    assert [bookmark.get_title() for bookmark in pdf.get_toc()] == ["answer"]
    assert "Secret" not in str(pdf.get_metadata_dict())


def test_pdf_has_beamer_size_text_and_bookmarks(lecture):
    directory, facts = lecture
    deck = pypdfium2.PdfDocument(directory / "slides.pdf")
    assert len(deck) == len(facts["key_frames"]) + 1
    for page in deck:
        assert np.array(page.get_size()) * 25.4 / 72 == pytest.approx([160, 90], abs=0.01)
        assert not any(isinstance(item, pypdfium2.PdfImage) for item in page.get_objects())
    assert MARKUP_NAME in deck[0].get_textpage().get_text_range()
    assert [bookmark.get_dest().get_index() for bookmark in deck.get_toc()] == [0, len(deck) - 1]
    pdffonts = subprocess.run(
        ["pdffonts", directory / "slides.pdf"], capture_output=True, text=True, check=True
    )
    assert not pdffonts.stderr and "Type 3" not in pdffonts.stdout


def test_film_is_embedded_and_has_pdf_page_per_beat(cli, tmp_path):
    (tmp_path / "square.py").write_text(FILM)
    assert cli("slides", "square.py", *SMALL)[0] == 0
    (slide,) = pptx.Presentation("output/slides.pptx").slides
    assert slide.element.xpath("//p:cmd[@cmd='playFrom(0.0)']")
    assert find_validation_errors("output/slides.pptx") == []
    vector_page, raster_page = pypdfium2.PdfDocument("output/slides.pdf")
    assert not any(isinstance(item, pypdfium2.PdfImage) for item in vector_page.get_objects())
    assert vector_page.render().to_pil().getpixel((226, 127))[:3] == (255, 0, 0)
    assert raster_page.render().to_pil().getpixel((226, 127))[:3] == (0, 0, 255)


def test_deck_is_cached_and_reproducible(cli, tmp_path):
    scene, deck = tmp_path / "one.py", tmp_path / "output" / "slides.pptx"
    scene.write_text(STILL.format("First"))
    cli("slides", scene, *SMALL)
    contents = {file: file.read_bytes() for file in deck.parent.glob("slides.*")}
    assert "up to date" in cli("slides", scene, *SMALL)[2]
    assert "slides.pptx" in cli("slides", scene, "--force", *SMALL)[1]
    assert all(file.read_bytes() == content for file, content in contents.items())
    assert {entry.date_time[0] for entry in zipfile.ZipFile(deck).infolist()} == {1980}
    scene.write_text(STILL.format("Second"))
    cli("slides", scene, "--format", "pptx", *SMALL)
    assert pptx.Presentation(deck).slides[0].shapes.title.text == "Second"
    assert not deck.with_suffix(".pdf").exists()  # it showed the earlier scene
    other = shutil.copy(scene, tmp_path / "two.py")
    assert "which showed one" in cli("slides", other, *SMALL)[2]


@pytest.mark.parametrize("is_generated", [True, False])
def test_modified_or_foreign_deck_is_not_overwritten(cli, tmp_path, is_generated):
    (tmp_path / "one.py").write_text(STILL.format("First"))
    if is_generated:
        cli("slides", "one.py", "--out", ".", *SMALL)
    user_deck = pptx.Presentation("slides.pptx" if is_generated else None)
    user_deck.slides.add_slide(user_deck.slide_layouts[0])
    user_deck.save("slides.pptx")
    before = {file: file.read_bytes() for file in tmp_path.glob("slides.*")}
    status, _, stderr = cli("slides", "one.py", "--out", ".", "--force", "--theme", "dark", *SMALL)
    assert status == 2
    assert "slides.pptx" in stderr and "--name" in stderr
    assert {file: file.read_bytes() for file in tmp_path.glob("slides.*")} == before


def test_settings_file_size_and_format_do_not_apply(cli, tmp_path):
    (tmp_path / "one.py").write_text(STILL.format("First"))
    (tmp_path / "shrinkage.toml").write_text('size = "85x70mm"\nformat = "svg"\nlang = "en,zh"\n')
    assert cli("slides", "one.py", "--name", "week3")[0] == 0
    for stem in ("week3", "week3.zh"):
        assert pptx.Presentation(f"output/{stem}.pptx").slides[0].shapes[1].image.size == (1920, 1080)


def test_table_notices_are_repeated_with_warm_cache(cli, root, tmp_path):
    arguments = "slides", "feature_scatter", "--data", root / "tests/data/awkward/missing_cells.csv", *SMALL
    arguments += "--target", "precio"
    first, second = cli(*arguments)[2], cli(*arguments)[2]
    notice, *_ = json.loads((tmp_path / "output" / "slides.json").read_bytes())["notices"]
    assert notice in first and notice in second


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ([], "TARGET is required"),
        (["results"], "no picture"),
        (["geometry", "--format", "ppt"], "Did you mean 'pptx'"),
        (["lasso_path", "--key-frames", "al"], "Did you mean 'all'"),
        (["lasso_path", "--key-frames", "all", "--format", "pdf"], "--key-frames has no effect with"),
        (["feature_scatter", "--key-frames", "none"], "the deck has no sweep"),
        (["geometry", "--size", "800x600"], "16:9"),
        (["geometry", "--size", "160x90mm"], "pixels"),
        (["geometry", "--name", "a/b"], "plain file name"),
    ],
)
def test_invalid_arguments_are_rejected(cli, tmp_path, arguments, expected_message):
    status, _, stderr = cli("slides", *arguments)
    assert status == 2
    assert expected_message in stderr
    assert not list(tmp_path.rglob("*.*"))


def test_cached_deck_imports_no_heavy_library(cli, process, tmp_path):
    (tmp_path / "one.py").write_text(STILL.format("First"))
    cli("slides", "one.py", *SMALL)
    result = process("slides", "one.py", *SMALL, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "up to date" in result.stderr
    assert not {"numpy", "matplotlib", "pptx", "pypdf"} & set(result.stderr.split())
