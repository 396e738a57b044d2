"""The buttons, keyboard shortcuts, pointer interaction and table of a sweep's player."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from shrinkage import render
from tests.player.helpers import PHONE_OPTIONS, SCENES, Player, get_embed_html, open_page, write_page

RENDER_OPTIONS = {"size": "640x360", "format": "png,html,js", "quiet": True}
LAST_FIT = 13


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("book")
    render("lasso_path", SCENES / "tagged.py", points=LAST_FIT + 1, out=directory, **RENDER_OPTIONS)
    return directory


@pytest.fixture
def player(browser, output_directory):
    with open_page(browser, (output_directory / "lasso_path.html").as_uri()) as page:
        yield Player(page, output_directory / "lasso_path.html")


def test_buttons_seek_to_events_and_selected_lambda(player):
    player.assert_fit(player.record["poster"])
    events = player.record["events"]
    fits = sorted({event["fit"] for event in events})
    player.slider.fill("0")
    for fit in fits:
        player.click_button("Next event")
        player.assert_fit(fit)
        value_text = player.slider.get_attribute("aria-valuetext")
        assert all(event["feature"] in value_text for event in events if event["fit"] == fit)
    expect(player.element.get_by_role("button", name="Next event")).to_be_disabled()
    player.click_button("Previous event")
    player.assert_fit(fits[-2])
    expect(player.element.get_by_role("status")).to_contain_text(player.record["captions"][fits[-2]])
    player.click_button("Go to the chosen λ")
    player.assert_fit(player.record["lambdas"].index(player.record["best_lambda"]))


def test_keyboard_shortcuts_seek_and_do_not_propagate(browser, output_directory):
    with open_page(browser, write_page(output_directory, get_embed_html("lasso_path"))) as page:
        player = Player(page, output_directory / "lasso_path.js")
        page.evaluate("window.seen = []; addEventListener('keydown', event => seen.push(event.key))")
        first, second = sorted({event["fit"] for event in player.record["events"]})[:2]
        page.keyboard.press("Tab")
        for key, fit in [
            ("Home", 0),
            ("ArrowLeft", 0),
            ("ArrowRight", 1),
            ("Home", 0),
            ("Shift+ArrowRight", first),
            ("PageDown", second),
            ("PageUp", first),
            ("End", LAST_FIT),
            ("ArrowRight", LAST_FIT),
        ]:
            page.keyboard.press(key)
            assert player.fit == fit, key
        assert page.evaluate("seen") == ["Tab", "Shift"]

        for control in "summary", "summary", "tbody tr":
            player.element.locator(control).first.click()
            page.keyboard.press("ArrowLeft")
        player.assert_fit(LAST_FIT - 3)


def test_standalone_page_handles_keys_without_focus(player):
    page = player.element.page
    page.keyboard.press("ArrowLeft")
    player.assert_fit(player.record["poster"] - 1)
    assert {"Space", "←", "→"} <= set(page.locator("kbd").all_inner_texts())


def test_space_plays_after_full_screen_click(player):
    page = player.element.page
    player.click_button("Full screen")
    page.wait_for_function("document.fullscreenElement")
    page.keyboard.press(" ")
    expect(page.get_by_role("button", name="Pause")).to_be_in_viewport(ratio=1)
    assert page.evaluate("Boolean(document.fullscreenElement)")


@pytest.mark.parametrize(("click_count", "speed"), [(0, 1), (3, 4), (4, 0.5)])
def test_playback_uses_video_durations_scaled_by_speed(player, click_count, speed):
    page = player.element.page
    # Record each timer's delay, and fire it immediately.
    page.evaluate("""() => {
        const originalSetTimeout = setTimeout, host = document.querySelector(".shrinkage-player");
        window.delays = [];
        window.setTimeout = (action, delay) => {
            delays.push([Number(host.dataset.fit), delay]);
            originalSetTimeout(action);
        };
    }""")
    for _ in range(click_count):
        page.get_by_role("button", name="Speed").click()
    expect(page.get_by_role("button", name="Speed")).to_have_text(f"{speed}×")
    player.click_button("Play")
    player.assert_fit(LAST_FIT)
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    durations = {fit: duration for fit, duration in enumerate(np.diff(player.record["times"])) if duration}
    assert dict(page.evaluate("delays")) == pytest.approx(
        {fit: 1000 * durations[fit] / speed for fit in durations}, abs=3
    )


def test_pause_stops_on_current_fit(player):
    page = player.element.page
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    player.slider.fill("5")
    player.slider.press(" ")
    page.clock.run_for(2500)
    player.slider.press("k")
    paused_fit = player.fit
    page.clock.run_for(60_000)
    assert 5 < paused_fit < LAST_FIT
    player.assert_fit(paused_fit)


def get_center(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def get_highlighted_features(page):
    """Return the feature index of each undimmed SVG element and each outlined table row."""
    return page.locator("[data-feature]").evaluate_all("""elements => elements.filter(element => {
        const { opacity, outlineStyle } = getComputedStyle(element);
        return element.matches("tr") ? outlineStyle !== "none" : opacity === "1";
    }).map(element => Number(element.dataset.feature))""")


def test_hover_highlights_feature_in_all_panels_and_table(browser, output_directory):
    with open_page(browser, (output_directory / "tagged.html").as_uri()) as page:
        player = Player(page, output_directory / "tagged.html")
        initial_features = get_highlighted_features(page)
        page.mouse.move(*get_center(page.locator('path[data-feature="2"]').first))
        assert get_highlighted_features(page) == [2, 2, 2]
        name, value = list(player.read_table().items())[2]
        expect(page.locator(".tooltip")).to_have_text(name + value)
        page.locator('tr[data-feature="7"]').hover()
        assert get_highlighted_features(page) == [7, 7, 7]
        page.keyboard.press("End")
        assert get_highlighted_features(page) == [7, 7, 7]
        page.mouse.move(0, 0)
        assert get_highlighted_features(page) == initial_features


def test_tap_toggles_feature_highlight(browser, output_directory):
    with open_page(browser, (output_directory / "tagged.html").as_uri(), **PHONE_OPTIONS) as page:
        x, y = get_center(page.locator('path[data-feature="2"]').first)
        initial_features = get_highlighted_features(page)
        page.touchscreen.tap(x - 15, y)
        assert get_highlighted_features(page) == [2, 2, 2]
        page.touchscreen.tap(x - 15, y)
        assert get_highlighted_features(page) == initial_features
        page.locator('tr[data-feature="4"]').tap()
        assert get_highlighted_features(page) == [4, 4, 4]


@pytest.mark.parametrize("width", [360, 900])
def test_drag_along_lambda_axis_seeks(browser, output_directory, width):
    with open_page(
        browser, (output_directory / "tagged.html").as_uri(), viewport={"width": width, "height": 900}
    ) as page:
        player = Player(page, output_directory / "tagged.html")
        box = player.picture.bounding_box()
        y = box["y"] + 0.85 * box["height"]

        def get_x(fit):
            """The axes span 45% to 95% of the page width, with matplotlib's 5% margins."""
            return box["x"] + box["width"] * (0.45 + 0.5 * (0.05 + fit / LAST_FIT) / 1.1)

        page.mouse.move(get_x(3), y)
        page.mouse.down()
        for fit in 9, 4, 11:
            page.mouse.move(get_x(fit), y, steps=2)
            player.assert_fit(fit)
        page.mouse.move(box["x"], box["y"])
        page.mouse.up()
        page.mouse.move(get_x(6), y)
        player.assert_fit(0)


FEATURE_NAMES = [
    "</script><b>x",
    "<!--<script>",
    "$title ${x} &amp;",
    '年龄 "a" \\n',
    "long_name_" * 8,
    'fill="#000000"',
]


def test_feature_names_are_escaped_and_notes_cause_no_layout_shift(browser, tmp_path):
    X = np.random.default_rng(0).normal(size=(60, len(FEATURE_NAMES)))
    table = pd.DataFrame(X, columns=FEATURE_NAMES).assign(y=X @ [30, -20, 10, 5, 2, 2])
    render("lasso_path", data=table, lang="zh", points=6, name="odd", out=tmp_path, **RENDER_OPTIONS)
    with open_page(
        browser,
        (tmp_path / "odd.html").as_uri(),
        **PHONE_OPTIONS | {"viewport": {"width": 320, "height": 900}},
    ) as page:
        player = Player(page, tmp_path / "odd.html")
        player.slider.fill("0")
        layouts = set()
        for fit in range(1, 6):
            page.get_by_role("button", name="下一个拟合").tap()
            player.assert_fit(fit)
            layouts.add(
                str([page.locator(selector).last.bounding_box() for selector in ("button", "summary", "tr")])
            )
            assert page.locator(".note").evaluate("note => note.scrollHeight <= note.clientHeight + 1")
        assert len(layouts) == 1
        assert list(player.read_table()) == FEATURE_NAMES
        assert page.locator("b, script").count() == 1
        assert any("<" in text for text in page.locator("svg text").all_text_contents())
        assert page.get_by_role("img").get_attribute("aria-label") == player.record["alt"]
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        buttons = [button.bounding_box() for button in page.locator("button").all()]
        assert min(min(box["width"], box["height"]) for box in buttons) >= 34


def test_player_uses_custom_labels_and_symbol(browser, tmp_path):
    render("lasso_path", labels={"age": "Years"}, symbol="α", points=8, out=tmp_path, **RENDER_OPTIONS)
    with open_page(browser, (tmp_path / "lasso_path.html").as_uri()) as page:
        player = Player(page, tmp_path / "lasso_path.html")
        player.slider.fill(
            str(next(event["fit"] for event in player.record["events"] if event["feature"] == "age"))
        )
        assert "Years" in player.read_table()
        expect(page.locator(".note")).to_contain_text("Years")
        assert "λ" not in page.locator(".controls").inner_html()


WALK_SCENE = """
from shrinkage.kit.sweep import Sweep

def sweep(page):
    axes = page.root.add_axes((0, 0, 1, 1), xlim=(0, 6))
    (bar,) = axes.barh([0], [1], animated=True)
    return Sweep(bar.set_x, [f"step {i}" for i in range(6)], poster=1, pauses=[3])
"""


def test_sweep_without_lambda_steps_between_key_frames(browser, tmp_path):
    (tmp_path / "walk.py").write_text(WALK_SCENE)
    render(tmp_path / "walk.py", out=tmp_path, **RENDER_OPTIONS)
    with open_page(browser, (tmp_path / "walk.html").as_uri()) as page:
        player = Player(page, tmp_path / "walk.html")
        for fit in 3, 5:
            player.click_button("Next event")
            player.assert_fit(fit)
        assert page.locator("table, .chosen").count() == 0
