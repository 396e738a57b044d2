import base64
import html
import re
import zlib

from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D

from shrinkage import render
from shrinkage.kit.sweep import Sweep
from shrinkage.pipeline.drawing import collect_facts
from shrinkage.player.recording import record_svg
from shrinkage.player.script_data import build_sweep_data
from shrinkage.text.svg_text import SvgTextWriter
from tests.scenes.test_views import toy_models  # noqa: F401 (an autouse fixture)


def test_artist_change_without_stale_flag_is_recorded(draw):
    with draw("collinearity") as (page, _):
        rotation = Affine2D()
        page.root.add_artist(Rectangle((100, 0), 50, 50, transform=rotation))
        sweep = Sweep(lambda fit: rotation.clear().rotate_deg(20 * fit), ["a", "b", "c"], poster=0)
        recording = record_svg(page, sweep, SvgTextWriter())
    assert len({recording.serialize_fit(fit) for fit in range(3)}) == 3


def test_built_in_sweep_shows_each_fit_once(draw):
    with draw("lasso_path", points=5) as (page, sweep):
        shown_fits, show = [], sweep.show
        sweep.show = lambda fit: (shown_fits.append(fit), show(fit))
        record_svg(page, sweep, SvgTextWriter())
    assert shown_fits == [0, 1, 2, 3, 4]


def test_script_is_ascii_and_deterministic(tmp_path):
    for directory in "ab":
        render(
            "lasso_path",
            lang="zh",
            points=4,
            format="js",
            name="figure",
            out=tmp_path / directory,
            quiet=True,
        )
    first, second = ((tmp_path / directory / "figure.js").read_bytes() for directory in "ab")
    assert first == second
    assert first.isascii()


def test_no_title_omits_finding_from_html_and_payload(tmp_path):
    facts = render("collinearity", title=False, format="html", size="320x180", out=tmp_path, quiet=True).facts
    page = html.unescape((tmp_path / "collinearity.html").read_text(encoding="utf-8"))
    payload = zlib.decompress(base64.b64decode(re.search(r'atob\("(.+?)"\)', page)[1])).decode()
    assert facts["title"] not in page + payload
    assert facts["alt"][-20:] in page


def test_controls_use_symbol_of_integer_parameter(draw):
    with draw("top_k_path", size="640x360") as (page, sweep):
        data = build_sweep_data(page, collect_facts(page, sweep))
    assert data["words"]["chosen"] == "Go to the chosen k"
    assert "λ" not in str(data["notes"])
