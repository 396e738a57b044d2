"""Invariants of every sweep and still, across languages, themes, page sizes and edge-case tables."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from shrinkage.catalogue import list_built_in_scenes
from shrinkage.errors import Unsuitable
from shrinkage.kit.check import get_visible_texts, layout_problems
from shrinkage.media.frames import BlitRenderer

SCENES = [scene for scene in list_built_in_scenes() if scene.kind != "film"]
SCENE_NAMES = [scene.name for scene in SCENES]
MARKUP_NAMES = ["$0 - $10", "_age", "<b>a$$b & #x</b>"]


def make_table(row_count, names, target_scale=1.0):
    rng = np.random.default_rng(row_count + len(names))
    X = rng.normal(size=(row_count, len(names))) + 0.6 * rng.normal(size=(row_count, 1))
    weights = rng.normal(size=len(names)) * (np.arange(len(names)) < 8)
    return pd.DataFrame(X, columns=names).assign(y=target_scale * (X @ weights + rng.normal(size=row_count)))


def make_names(count, pattern="x{}"):
    return [pattern.format(i) for i in range(count)]


LONG_NAME_PATTERN = "Average household income before tax in the surrounding district, wave {}, dollars"
BASEBALL_COLUMNS = (
    "AtBat Hits HmRun Runs RBI Walks Years CAtBat CHits CHmRun CRuns CRBI CWalks PutOuts Assists Errors"
)
WINE_COLUMNS = (
    "fixed acidity,volatile acidity,citric acid,residual sugar,chlorides,total sulfur dioxide,pH,alcohol"
)
# Same dimensions, name lengths and scales as common teaching data sets.
CLASSROOM_TABLES = {
    "19 features with levels": make_table(263, BASEBALL_COLUMNS.split(), 300).assign(
        NewLeague=np.resize(["A", "N"], 263), ShelveLoc=np.resize(["Bad", "Good", "Medium"], 263)
    ),
    "long names and many rows": make_table(1600, WINE_COLUMNS.split(","), 0.1),
    "16 rows in large units": make_table(16, ["GNPDEFL", "GNP", "UNEMP", "ARMED", "POP", "YEAR"], 3000)
    + 65_000,
}
EDGE_CASES = {
    "one feature": {"data": make_table(40, ["x"])},
    "two features, 12 rows": {"data": make_table(12, ["a", "b"]), "lang": "es"},
    "30 features in huge units": {"data": make_table(200, make_names(30), 1e9), "size": "540x540"},
    "tiny units, no held-out rows": {
        "data": make_table(60, make_names(5), 1e-7),
        "split": "100/0/0",
        "lang": "es",
    },
    "500 features": {"data": "wide"},
    "80-character names": {"data": make_table(90, make_names(9, LONG_NAME_PATTERN))},
    "long Chinese names": {
        "data": make_table(90, make_names(14, "周边地区家庭平均税前年收入第{}期")),
        "lang": "zh",
    },
    "markup": {"data": make_table(50, MARKUP_NAMES)},
    "many rows": {"data": make_table(30_000, make_names(4))},
    "noise": {"data": make_table(60, make_names(6)).assign(y=np.random.default_rng(3).normal(size=60))},
    "sparse": {"data": (sparse.random_array((80, 40), density=0.2, rng=0), np.arange(80.0) % 7)},
    "two points": {"points": 2},
    "a narrow range": {"lambda_range": (3, 4), "points": 8},
}


def adapt_target(name, options):
    """Split the target at its median for a scene that requires two classes."""
    data = options.get("data")
    if "classification" not in SCENES[SCENE_NAMES.index(name)].groups or data is None:
        return options
    if isinstance(data, str):
        data = make_table(100, make_names(500))
    if isinstance(data, tuple):
        return options | {"data": (data[0], 1.0 * (data[1] > np.median(data[1])))}
    return options | {"data": data.assign(y=1 * (data.y > data.y.median()))}


def collect_layout_problems(page, sweep, fit_indices=None):
    if sweep is None:
        return layout_problems(page.root)
    problems = []
    for fit_index in fit_indices or {*sweep.key_frames[::4], sweep.poster, len(sweep) - 1}:
        sweep.show(fit_index)
        problems += [f"fit {fit_index}: {problem}" for problem in layout_problems(page.root)]
    return problems


@pytest.mark.parametrize("name", SCENE_NAMES)
def test_layout_in_every_language_and_theme(draw, name):
    for lang, theme in ("en", "light"), ("es", "dark"), ("zh", "print"):
        with draw(name, lang=lang, theme=theme, size="640x360") as (page, sweep):
            assert collect_layout_problems(page, sweep) == [], (lang, theme)
            assert page.title_text
            assert len(page.facts["alt"]) > len(page.title_text)
            assert not any("…" in text.get_text() for text in get_visible_texts(page.root)), lang


@pytest.mark.parametrize("name", SCENE_NAMES)
def test_layout_at_every_aspect_ratio(draw, name):
    for lang, size in (
        ("es", "480x480"),
        ("zh", "360x640"),
        ("en", "512x384"),
        ("en", "840x360"),
    ):
        with draw(name, lang=lang, size=size) as (page, sweep):
            assert collect_layout_problems(page, sweep, sweep and [sweep.poster]) == [], (lang, size)


@pytest.mark.parametrize("name", [scene.name for scene in SCENES if scene.accepts_any_table])
def test_layout_on_edge_case_tables(draw, name):
    unsuitable_cases, problems = [], []
    for case, options in EDGE_CASES.items():
        try:
            with draw(name, **{"size": "640x360"} | adapt_target(name, options)) as (page, sweep):
                problems += [
                    f"{case}: {problem}"
                    for problem in collect_layout_problems(page, sweep, sweep and {0, sweep.poster})
                ]
                assert "nan" not in page.facts["alt"].split(), case
        except Unsuitable:
            unsuitable_cases.append(case)
    assert problems == []
    assert len(unsuitable_cases) <= 2, unsuitable_cases


def test_markup_in_feature_names_is_rendered_literally(draw):
    for name in ("lasso_path", "ridge_trace", "ols_vs_ridge"):
        with draw(name, **EDGE_CASES["markup"]) as (page, sweep):
            if sweep:
                sweep.show(len(sweep) - 1)
            visible_text = " ".join(
                text.get_text().replace("\n", " ") for text in get_visible_texts(page.root)
            )
            assert all(feature in visible_text for feature in MARKUP_NAMES), name


@pytest.mark.parametrize("name", [scene.name for scene in SCENES if scene.accepts_any_table])
def test_layout_on_classroom_tables_wide_and_narrow(draw, name):
    problems = []
    for case, data in CLASSROOM_TABLES.items():
        for size in ("640x360", "narrow"):
            with draw(name, size=size, **adapt_target(name, {"data": data})) as (page, sweep):
                page.root.set_dpi(66)
                problems += [
                    f"{case}, {size}: {problem}"
                    for problem in collect_layout_problems(page, sweep, sweep and [sweep.poster])
                ]
                assert not any("…" in text.get_text() for text in get_visible_texts(page.root)), (case, size)
    assert problems == []


@pytest.mark.parametrize("name", SCENE_NAMES)
def test_narrow_page_text_is_at_least_12_pixels_on_phone(draw, name):
    with draw(name, size="narrow", lang="es") as (page, sweep):
        page.root.set_dpi(66)
        assert collect_layout_problems(page, sweep, sweep and [sweep.poster]) == []
        assert min(text.get_fontsize() for text in get_visible_texts(page.root)) * 328 / page.width >= 12


@pytest.mark.parametrize("name", SCENE_NAMES)
def test_layout_at_physical_sizes_with_print_theme_and_wide_font(draw, root, name):
    wide_font_options, problems = {"settings": root / "examples" / "book" / "shrinkage.toml"}, []
    for size in ("85x70mm", "120x80mm"):
        for style in ({"theme": "print"}, wide_font_options):
            with draw(name, size=size, dpi=110, **style) as (page, sweep):
                problems += [
                    f"{size}, {style}: {problem}"
                    for problem in collect_layout_problems(page, sweep, sweep and [sweep.poster])
                ]
    assert problems == []


@pytest.mark.parametrize("scene", SCENES, ids=SCENE_NAMES)
def test_copied_scene_file_renders_identical_pixels(draw, tmp_path, scene):
    images = []
    for target in scene.name, shutil.copy(scene.path, tmp_path / "custom.py"):
        with draw(target, size="320x180") as (page, sweep):
            if sweep:
                sweep.show(sweep.poster)
            page.root.canvas.draw()
            images.append(np.array(page.root.canvas.buffer_rgba()))
    assert np.array_equal(*images)


@pytest.mark.parametrize("name", SCENE_NAMES)
def test_symbol_and_decimal_comma_apply_to_all_text(draw, tmp_path, name):
    settings = tmp_path / "shrinkage.toml"
    settings.write_text(
        'symbol = "α"\n[strings.es]\n"numbers.decimal_mark" = ","\n"numbers.thousands_mark" = " "', "utf-8"
    )
    with draw(name, settings=settings, lang="es", size="320x180") as (page, sweep):
        if sweep:
            sweep.show(sweep.poster)
        strings = [page.facts["alt"], *(text.get_text() for text in get_visible_texts(page.root))]
        strings += sweep.captions if sweep else []
        assert [text for text in strings if re.search(r"λ|\d\.\d", text)] == []


@pytest.mark.parametrize("name", [scene.name for scene in SCENES if scene.kind == "sweep"])
def test_frames_are_independent_of_order_and_blitting(draw, name):
    with draw(name, size="480x270") as (page, sweep):
        renderer, sequential_frames = BlitRenderer(page.root), []
        for fit_index in range(len(sweep)):
            sweep.show(fit_index)
            sequential_frames.append(renderer.render_frame().copy())
    with draw(name, size="480x270") as (page, sweep):
        for fit_index in np.random.default_rng(0).permutation(len(sweep))[:20]:
            sweep.show(fit_index)
            page.root.canvas.draw()
            assert np.array_equal(page.root.canvas.buffer_rgba(), sequential_frames[fit_index]), fit_index


def test_every_scene_belongs_to_a_group():
    assert [scene.name for scene in SCENES if not scene.groups] == []


@pytest.mark.parametrize("name", SCENE_NAMES)
def test_minimum_page_size_renders_or_raises_with_hint(draw, name):
    try:
        with draw(name, size="64x42mm", dpi=130, title="Two measurements outlast the rest, " * 3) as (
            page,
            _,
        ):
            is_acceptable = min(min(axes.bbox.size) for axes in page.root.axes) > 1
    except Unsuitable as error:
        is_acceptable = "Increase --size" in str(error)
    assert is_acceptable
