import pytest

from shrinkage.suggestions import format_suggestion

FORMATS = ["mp4", "gif", "webm", "png", "svg", "pdf", "html", "js"]
OPTIONS = ["--l1-ratio", "--target", "--lang", "--data", "--format", "--features", "--theme", "--size"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("pgn", "png"), ("mp5", "mp4"), ("htm", "html"), ("--language", "--lang"), ("--taget", "--target")],
)
def test_typo_gets_suggestion(name, expected):
    assert format_suggestion(name, FORMATS + OPTIONS) == f" Did you mean '{expected}'?"


@pytest.mark.parametrize(
    "name", ["json", "jpg", "tiff", "webp2x", "--duration", "--transparent", "--fps", ""]
)
def test_dissimilar_name_gets_no_suggestion(name):
    assert format_suggestion(name, FORMATS + OPTIONS) == ""
