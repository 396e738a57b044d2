import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageFilter

from shrinkage import render


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stills")
    render(
        "lasso_path",
        lang="zh",
        theme="dark",
        size="1400x788",
        format="png,svg,pdf",
        storyboard=True,
        out=directory,
        name="p",
    )
    return directory


def compute_max_blurred_difference(actual, expected):
    blurred = [
        np.asarray(image.convert("L").crop((0, 0, 1400, 787)).filter(ImageFilter.BoxBlur(5)), int)
        for image in (actual, expected)
    ]
    return np.abs(blurred[0] - blurred[1]).max()


def test_pdf_matches_png(output_directory):
    page = pypdfium2.PdfDocument(output_directory / "p.pdf")[0].render(scale=2).to_pil()
    assert compute_max_blurred_difference(page, Image.open(output_directory / "p.png")) < 36


def test_storyboard_is_written_in_each_still_format(output_directory):
    width, height = Image.open(output_directory / "p.storyboard.png").size
    assert width == 1400
    assert 3.5 * 788 < height < 4 * 788
    assert {path.suffix for path in output_directory.glob("p.storyboard.*")} == {".png", ".svg", ".pdf"}


@pytest.mark.parametrize("size", [(853, 481), (640, 360), (1001, 1001), (500, 889), (1021, 431)])
def test_png_has_requested_pixel_size(tmp_path, size):
    png, _ = render("lasso_path", size=size, format="png", out=tmp_path).files
    assert Image.open(png).size == size
