"""The tooltip shows the feature and the value of the mark under the pointer."""

import numpy as np
import pytest
from playwright.sync_api import expect

from shrinkage import render
from shrinkage.catalogue import find_scenes, list_target_names
from tests.player.helpers import Player, get_embed_html, open_page, parse_number, write_page

SWEEPS = [name for name in list_target_names() if find_scenes(name)[0].kind == "sweep"]
RENDER_OPTIONS = {"size": "640x360", "format": "js,png", "theme": "light", "name": "it", "quiet": True}

# Move the pointer to a visible point of each mark, and return what the tooltip shows there.
POINT_AT_MARKS = """host => {
    const root = host.shadowRoot, tooltip = root.querySelector(".tooltip"), readings = [];
    for (const mark of root.querySelectorAll(".picture [data-feature]")) {
        const box = mark.getBoundingClientRect(), points = [[box.x + box.width / 2, box.y + box.height / 2]];
        for (let step = 1; step < 20 && mark.getTotalLength?.(); step++) {
            const point = mark.getPointAtLength(mark.getTotalLength() * step / 20);
            const { x, y } = new DOMPoint(point.x, point.y).matrixTransform(mark.getScreenCTM());
            points.push([x, y]);
        }
        const point = points.find(([x, y]) => root.elementFromPoint(x, y) === mark);
        if (!point) continue;
        const [clientX, clientY] = point;
        mark.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY, bubbles: true }));
        const [name, value, label] = [...tooltip.children].map(child => child.textContent);
        const text = mark.matches("text") ? mark.textContent : null;
        readings.push({ name: tooltip.hidden ? null : name, value, label, text, x: clientX });
    }
    return readings;
}"""


def point_at_marks(player, fit):
    player.slider.fill(str(fit))
    return player.element.evaluate(POINT_AT_MARKS)


def list_expected_values(record, name, label, fit):
    """Return the values in the JSON that a mark with `name` and `label` may show."""
    if "refits" in record:  # by model, with a column for each shown feature
        refits = record["refits"][label.lower().replace(" ", "_")]
        return [refits[fit][record["shown"].index(name)]]
    column, fit_count = record["features"].index(name), len(record["captions"])
    model_key = f"{(label or '').lower().replace(' ', '_')}_coefficients"
    if model_key in record:
        return [record[model_key][fit][column]]
    if not label or label.lower().replace(" ", "_") == record.get("model"):
        return [record["coefficients"][fit][column]]
    return [
        value[fit][column]
        for value in record.values()
        if isinstance(value, list) and len(value) == fit_count and isinstance(value[0], list)
        if len(value[fit]) == len(record["features"])
    ]


def assert_marks_match_json(browser, directory):
    with open_page(browser, write_page(directory, get_embed_html("it"))) as page:
        player = Player(page, directory / "it.js")
        record, last_fit = player.record, len(player.record["captions"]) - 1
        names = record["features"] or record.get("shown", [])
        for fit in {0, last_fit // 2, last_fit}:
            readings = point_at_marks(player, fit)
            assert bool(readings) == bool(player.picture.locator("[data-feature]").count())
            for reading in readings:
                name, text = reading["name"], reading.get("value")
                assert name in names, reading
                assert reading["text"] not in set(names) - {name}, reading
                if not text and reading["text"] == name:
                    continue  # a bare name draws no value
                assert text, f"The mark has no value: {reading}"
                if name in (reading["text"] or "") and text in reading["text"].removeprefix(name):
                    continue  # a label that states its own value, which may be of another fit
                actual = parse_number(text.rstrip("% \u00a0")) / (100 if "%" in text else 1)
                expected = list_expected_values(record, name, reading.get("label"), fit)
                tolerance = 0.0051 if "%" in text else 5.01e-4 * np.abs(record["coefficients"] or 0).max()
                assert any(actual == pytest.approx(value, 1e-3, tolerance) for value in expected), (
                    fit,
                    reading,
                )
        return page.locator(".card").text_content() + page.locator(".card").aria_snapshot()


@pytest.mark.parametrize("target", SWEEPS)
def test_every_mark_of_built_in_sweep_shows_its_json_value(browser, tmp_path, target):
    render(target, points=5, out=tmp_path, **RENDER_OPTIONS)
    assert_marks_match_json(browser, tmp_path)


def test_binomial_sweep_shows_log_odds_coefficients(browser, tmp_path):
    render("lasso_trace", data="breast_cancer", points=5, out=tmp_path, **RENDER_OPTIONS)
    assert "Coefficients of the log-odds, in standardised units" in assert_marks_match_json(browser, tmp_path)


@pytest.mark.parametrize(
    ("target", "options", "absent_text"),
    [("pcr_trace", {}, "λ"), ("lasso_path", {"choose": "none"}, "chosen")],
)
def test_wording_omits_inapplicable_terms(browser, tmp_path, target, options, absent_text):
    render(target, points=5, out=tmp_path, **RENDER_OPTIONS, **options)
    assert absent_text not in assert_marks_match_json(browser, tmp_path)


def test_each_panel_of_two_model_scene_shows_corresponding_model(browser, tmp_path):
    record = render("elastic_net_trace", points=5, out=tmp_path, **RENDER_OPTIONS).facts
    with open_page(browser, write_page(tmp_path, get_embed_html("it"))) as page:
        readings = point_at_marks(Player(page, tmp_path / "it.js"), 2)
    assert {reading["label"].lower() for reading in readings} == {"lasso", "elastic net"}
    assert not np.allclose(record["lasso_coefficients"][2], record["coefficients"][2], atol=0.01)
    lasso_x, elastic_net_x = (
        [reading["x"] for reading in readings if reading["label"].lower() == label]
        for label in ("lasso", "elastic net")
    )
    assert max(lasso_x) < min(elastic_net_x)


CUSTOM_SCENE = """
import numpy as np
from shrinkage.kit import Sweep, tag

def sweep(page):
    axes = page.root.add_axes((0, 0, 1, 1), xlim=(0, 6), ylim=(-1, 1))
    per_fit, retagged, plain = (axes.scatter(x, [0] * len(x), s=300) for x in ([1, 2], [3], [4]))
    tag(per_fit, [4, 4], [[1.5, -2], [2.5, 0]], "mine")
    tag(plain, [2])
    show = lambda fit: tag(retagged, [(2, 4)[fit]], [f"<{fit}>"])
    return Sweep(show, ["a", "b"], 0, features=["s1", "bmi"], coefficients=np.array([[7.0, 8], [9, 6]]))
"""


def test_custom_marks_never_show_values_from_table(browser, tmp_path):
    (tmp_path / "marks.py").write_text(CUSTOM_SCENE)
    render(tmp_path / "marks.py", out=tmp_path, **RENDER_OPTIONS)
    with open_page(browser, write_page(tmp_path, get_embed_html("it"))) as page:
        player = Player(page, tmp_path / "it.js")
        first, second = (
            [(reading["name"], reading.get("value")) for reading in point_at_marks(player, fit)]
            for fit in (0, 1)
        )
        assert first == [("s1", "1.500"), ("s1", "−2.000"), ("bmi", "<0>"), ("bmi", None)]
        assert second == [("s1", "2.500"), ("s1", "0"), ("s1", "<1>"), ("bmi", None)]
        expect(page.locator("tr", has_text="bmi")).to_have_css("outline-style", "solid")


def test_keyboard_highlights_muted_line_and_escape_clears_it(browser, tmp_path):
    record = render("lasso_trace", highlight="bmi", points=5, out=tmp_path, **RENDER_OPTIONS).facts
    with open_page(browser, write_page(tmp_path, get_embed_html("it"))) as page:
        player = Player(page, tmp_path / "it.js")
        player.slider.fill("0")
        line = page.locator('.picture path[data-feature="1"]:not([fill])').first
        muted_color = line.evaluate("line => getComputedStyle(line).stroke")
        for key in "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp":
            page.keyboard.press(key)
        assert player.fit == 0
        expect(line).to_have_css(
            "stroke", page.locator(".card").evaluate("card => getComputedStyle(card).color")
        )
        expect(line).to_have_css("stroke-width", "3px")
        name, value, *_ = page.get_by_role("status").text_content().split()
        assert (name, parse_number(value)) == ("sex", pytest.approx(record["coefficients"][0][1], abs=0.01))
        page.keyboard.press("Escape")
        expect(line).to_have_css("stroke", muted_color)
        expect(page.locator(".tooltip")).to_be_hidden()
