"""Matplotlib's methods on the panels of built-in scenes, after they are drawn."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from pdfminer.high_level import extract_text

from shrinkage.kit import Label, Page, Scale, panel
from shrinkage.kit.check import get_visible_texts, layout_problems
from shrinkage.layout.axes import lay_out_axes
from shrinkage.layout.scales import compute_tick_values
from shrinkage.media.frames import BlitRenderer
from shrinkage.media.stills import save_still
from shrinkage.player.recording import record_svg
from shrinkage.scenes import lasso_path, lasso_trace
from shrinkage.style.numbers import format_compact
from shrinkage.text.svg_text import SvgTextWriter
from tests.scenes.helpers import find_by_gid, get_texts, make_table


def get_axes_texts(page, axes):
    page.get_data_area(axes)
    texts = set(axes.findobj())
    return {text.get_text(): text for text in get_visible_texts(page.root) if text in texts}


def get_anchor_in_data(axes, label):
    return (label.get_transform() - axes.transData).transform(label.get_position())


def render_pixels(figure):
    figure.canvas.draw()
    return np.array(figure.canvas.buffer_rgba())


def test_tick_values_are_round_and_within_random_limits():
    rng = np.random.default_rng(0)
    for _ in range(300):
        low = 10 ** rng.uniform(-12, 12)
        high = low * (1 + 10 ** rng.uniform(-4, 9))
        for is_log in (False, True):
            values = compute_tick_values(low, high, 6, is_log)
            assert 2 <= len(values) <= 6
            assert low - 1e-8 * high <= min(values) < max(values) <= high * (1 + 1e-8)
            assert len(set(map(format_compact, values))) == len(values)


def test_film_layout_puts_tick_labels_at_their_ticks(draw):
    with draw("examples/my_still.py") as (page, _):
        layout = lay_out_axes(page, page.free, Scale(0, 1, ticks=()), Scale(0, 10), heading="heading")
        positions = {float(text.text): text.y for text in layout.texts if text.text != "heading"}
        assert {0, 10} <= set(positions)
        assert list(positions.values()) == pytest.approx(layout.transform_y(list(positions)))


def test_labels_replace_the_heading_and_margins_follow(draw):
    with draw("lasso_trace") as (page, _):
        axes = page.main_axes
        heading, before = axes.get_ylabel(), page.get_data_area(axes)
        assert heading in get_texts(page)
        axes.set(ylabel="$5 or $6", xlabel="first\nsecond", title="Title", ylim=(-1234.5, -1234.1))
        after, texts = page.get_data_area(axes), get_axes_texts(page, axes)
        assert heading not in texts
        assert texts["$5 or $6"].get_rotation() == 90
        assert {"first\nsecond", "Title", "−1234.3"} <= set(texts)
        assert after.right < before.right - 30
        assert after.bottom > before.bottom + 10
        assert after.top < before.top - 10
        assert layout_problems(page.root) == []


@pytest.mark.parametrize("scene_name", ["lasso_trace", "lasso_path"])
def test_new_labels_avoid_a_legend_in_the_line_of_the_old_ones(draw, scene_name):
    with draw(scene_name) as (page, _):
        page.main_axes.set(xlabel="a long label " * 7, ylabel="β")
        assert layout_problems(page.root) == []
        area = page.get_data_area(page.main_axes)
        assert not [entry for entry in page.legend_boxes if area.contains(*entry.centre)]


def test_power_of_ten_follows_limits_ticks_and_label(draw):
    with draw("examples/my_still.py") as (page, _):
        axes = page.main_axes
        axes.set(xlim=(0, 5e6), xlabel="price")
        assert {"price (×10⁶)", "4"} <= set(get_axes_texts(page, axes))
        assert axes.get_xlabel() == "price"
        axes.set_xticks([0, 250_000])
        assert {"price", "250000"} <= set(get_axes_texts(page, axes))
        axes.set_xticks([0, 2e6], ["none", "many"])
        assert {"price", "none", "many"} <= set(get_axes_texts(page, axes))


def test_unlabelled_axis_shows_its_power_of_ten(draw):
    with draw("examples/my_still.py") as (page, _):
        page.main_axes.set(xlim=(0, 5e6), ylim=(0, 5e-6), xlabel="", ylabel="")
        assert {"(×10⁶)", "(×10⁻⁶)"} <= set(get_texts(page))


def test_log_scale_starts_at_positive_data(draw):
    with draw("examples/my_sweep.py") as (page, _):
        page.main_axes.set_yscale("log")
        low, high = page.main_axes.get_ylim()
        norms = abs(page.study.lasso.coefficients).sum(axis=1)
        assert 0 < low < norms[norms > 0].min() < norms.max() < high
        assert layout_problems(page.root) == []


def test_line_names_follow_their_lines(draw):
    with draw("lasso_trace") as (page, _):
        axes, lasso = page.main_axes, page.study.lasso
        axes.set(xlim=(lasso.lambdas[20], 10), ylim=(8, 35))
        names = {
            label.get_text(): label
            for label in find_by_gid(page, "trace name")
            if page.get_data_area(axes) and label.get_text()
        }
        assert set(names) == {"bmi", "s5", "bp"}
        for name, label in names.items():
            expected = lasso.coefficients[20, page.names.index(name)]
            assert get_anchor_in_data(axes, label)[1] == pytest.approx(expected)


def test_rule_label_and_note_follow_their_data_and_hide_outside_the_limits(draw):
    with draw("examples/my_note.py") as (page, _):
        axes, lasso = page.main_axes, page.study.lasso
        axes.set_xlim(0.1, 3)
        texts = get_axes_texts(page, axes)
        rule_label = next(label for text, label in texts.items() if text.startswith("chosen"))
        assert rule_label.get_window_extent().containsx(axes.transData.transform((lasso.best_lambda, 0))[0])
        assert get_anchor_in_data(axes, texts["s1 goes first"]) == pytest.approx((lasso.events[0].lam, 0))
        axes.set_xlim(10, 40)
        assert not [text for text in get_axes_texts(page, axes) if "chosen" in text or "first" in text]


@pytest.mark.parametrize("scene_name", ["lasso_trace", "lasso_validation", "lasso_path"])
def test_marks_are_clipped_to_new_limits(draw, scene_name):
    with draw(scene_name) as (page, sweep):
        if sweep:
            sweep.show(len(sweep) // 2)
        axes = page.main_axes
        low, high = axes.get_ylim()
        axes.set_ylim(low + 0.4 * (high - low), high)
        before = render_pixels(page.root)
        for artist in [*axes.lines, *axes.collections]:
            if artist.get_transform() is not page.layout_transform:
                artist.set_visible(False)
        rows, columns = np.nonzero((render_pixels(page.root) != before).any(axis=2)[::-1])
        assert axes.bbox.padded(2).count_contains(np.c_[columns, rows]) == len(rows) > 0


def test_hidden_panel_leaves_no_text(draw):
    with draw("lasso_path") as (page, sweep):
        sweep.show(0)
        page.axes["bars"].set_visible(False)
        assert not {"bmi", "30", "standardised coefficient"} & set(get_texts(page))


def test_grid_includes_minor_ticks(draw):
    with draw("examples/my_sweep.py") as (page, _):
        axes = page.main_axes
        axes.grid(which="both", axis="x", color="red", linewidth=3)
        pixels = render_pixels(page.root)[::-1]
        for value in (0.1, 0.3, 0.7, 20):
            x, y = axes.get_xaxis_transform().transform((value, 0.99)).astype(int)
            assert pixels[y, x].tolist() == pytest.approx([255, 0, 0, 255], abs=10)
        assert len(axes.xaxis.minorTicks) == 1


@pytest.mark.parametrize(("scene_name", "expected"), [("ols_vs_ridge", ["OLS", "ridge"]), ("lasso_path", [])])
def test_legend_has_only_meaningful_entries_and_gets_space(draw, scene_name, expected):
    with draw(scene_name) as (page, _):
        axes = page.main_axes
        axes.plot([0, 1], [0, 1], label="mine")
        legend = axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
        assert [text.get_text() for text in legend.get_texts()] == [*expected, "mine"]
        page.root.canvas.draw()
        assert axes.bbox.x1 < legend.get_window_extent().x0 < legend.get_window_extent().x1 < page.size[0]


def test_twin_axis_gets_space_and_explicit_position_is_kept(draw):
    with draw("examples/my_still.py") as (page, _):
        axes = page.main_axes
        axes.twinx().set(ylim=(0, 1000), ylabel="twin")
        assert layout_problems(page.root) == []
        axes.set_position((0.3, 0.3, 0.4, 0.4))
        page.root.canvas.draw()
        assert axes.get_position().bounds == pytest.approx((0.3, 0.3, 0.4, 0.4))


@pytest.mark.parametrize("feature_count", [5, 34])
def test_bar_labels_follow_their_bars(draw, tmp_path, feature_count):
    scene = tmp_path / "bars.py"
    scene.write_text(
        "from shrinkage.kit import Bars\n"
        "def still(page):\n    Bars(page, page.free, page.study.ols.coefficients[None], 'ols').show(0)"
    )
    with draw(scene, data=make_table(np.linspace(1, 9, feature_count), 200)) as (page, _):
        axes, values = page.main_axes, page.study.ols.coefficients
        value_index = "xy".index(axes.value_axis_name)
        assert len(axes.child_axes) == 1 - value_index
        axes.set(**{f"{axes.value_axis_name}lim": (-1, 4)}, title="Title")
        assert layout_problems(page.root) == []
        for bank in (axes, *axes.child_axes):
            (bars,) = (artist for artist in bank.collections if artist.get_gid() == "bars")
            names = [text for text in bank.texts if text.get_text() in page.names]
            for name, path in zip(names, bars.get_paths(), strict=True):
                assert path.vertices[2, value_index] == values[page.names.index(name.get_text())]
                center = path.vertices[:2, 1 - value_index].mean()
                assert get_anchor_in_data(bank, name)[1 - value_index] == pytest.approx(center)
        assert sum(len(gaps.get_paths()) for gaps in find_by_gid(page, "cut bars")) == (values > 4).sum() > 0


def test_changes_appear_in_video_frames_player_and_svg(draw, tmp_path):
    with draw("lasso_trace") as (page, sweep):
        renderer = BlitRenderer(page.root)
        renderer.render_frame()
        page.main_axes.set(ylim=(-70, 70), yticks=[0, 55], xlabel="my label")
        for fit in (3, 30):
            sweep.show(fit)
            frame = renderer.render_frame().copy()
        assert np.array_equal(frame, render_pixels(page.root))
        markup = record_svg(page, sweep, SvgTextWriter("f")).serialize_fit(0)
        save_still(page.root, tmp_path / "page.svg", "", "")
        for document in markup, (tmp_path / "page.svg").read_text(encoding="utf-8"):
            assert ">my label<" in document
            assert ">55<" in document


def test_frames_in_any_order_equal_full_draws(draw):
    with draw("lasso_path") as (page, sweep):
        renderer, fits = BlitRenderer(page.root), [0, 1, 2, 3, 25, 26, 27, 28, 49, 4, 5, 6, 7]
        frames = [sweep.show(fit) or renderer.render_frame().copy() for fit in fits]
        for fit, frame in zip(fits[::-1], frames[::-1], strict=True):
            sweep.show(fit)
            assert np.array_equal(render_pixels(page.root), frame)
            assert np.array_equal(renderer.render_frame(), frame)


def test_markup_in_names_is_literal_on_the_callers_axes(draw, tmp_path):
    name, figure = "$a$ or $b", Figure()
    with draw("lasso_trace", data=make_table([3, 2, 1]).rename(columns={"v0": name})) as (context, _):
        pass
    page = Page(context, axes=figure.add_subplot(), font_size=10)
    panel(page, page.free, Scale(0, 1, "$x$", ticks={0.5: "$t$"}), Scale(0, 1))
    page.label(name, 0.5, 0.5, on=page.main_axes)
    figure.savefig(tmp_path / "figure.pdf")
    assert {"$x$", "$t$", name} <= set(extract_text(tmp_path / "figure.pdf").splitlines())


@pytest.mark.parametrize("layout", [None, "constrained"])
@pytest.mark.parametrize("scene", [lasso_trace, lasso_path])
def test_callers_axes_get_only_the_main_panel(draw, scene, layout):
    figure = Figure((9, 3.5), layout=layout)
    custom_axes, other_axes = figure.subplots(1, 2)
    with draw("lasso_trace") as (context, _):
        pass
    other_children = other_axes.get_children()
    page = Page(context.copy_with_settings(), axes=custom_axes, font_size=10)
    sweep = scene.sweep(page)
    sweep.show(sweep.poster)
    page.scale_strokes()
    figure.draw_without_rendering()
    assert page.main_axes is custom_axes
    assert custom_axes.bbox.width > 0.45 * other_axes.bbox.width > 100
    assert (figure.axes, figure.artists, other_axes.get_children()) == (
        [custom_axes, other_axes],
        [],
        other_children,
    )
    labels = [label for label in custom_axes.findobj(Label) if label.get_text()]
    assert "bmi" in [label.get_text() for label in labels]
    for label in labels:
        box = label.get_window_extent()
        assert (label.get_fontsize(), label.typeface.font.name) == (10, "DejaVuSans.ttf")
        assert figure.bbox.contains(*box.p0)
        assert not box.overlaps(other_axes.bbox)
