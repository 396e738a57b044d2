from itertools import combinations

import numpy as np
import pytest

from shrinkage.errors import UsageError
from shrinkage.films.beats import Cue
from shrinkage.films.output import format_webvtt
from shrinkage.kit import Box, Scale


def test_incremental_frames_match_manim_camera(stage):
    import manim

    from shrinkage.films import Appear, Vanish

    reference, differences = manim.Camera(), []

    def compare_frame(pixels, _):
        reference.reset().capture_mobjects(stage.mobjects)
        differences.append(np.abs(reference.pixel_array.astype(int) - pixels).max())

    stage.film_renderer.write_frame = compare_frame
    star, square = manim.Star(color="#0072B2", stroke_width=12), manim.Square(fill_opacity=1, color="#D55E00")
    label, cloud = stage.text("λ = 2.21"), manim.PointCloudDot(radius=1)
    stage.add(square, manim.NumberPlane(x_range=(-3, 3), y_range=(-2, 2)))
    for animation in (
        manim.Create(star),
        star.animate.shift(6.5 * manim.RIGHT).rotate(1),
        Appear(label),
        square.animate.set_color("#009E73"),
        cloud.animate.shift(manim.UP),
        manim.FadeOut(cloud),
        Vanish(star),
    ):
        stage.play(animation, run_time=0.1)
    stage.bring_to_front(square).wait(0.1)
    assert len(differences) >= 22
    assert max(differences) <= 16  # Cairo's anti-aliasing of an edge depends slightly on the clip region


def test_static_frame_is_written_once(stage):
    writes = []
    stage.film_renderer.write_frame = lambda pixels, repeats: writes.append(repeats)
    stage.add(stage.text("still")).wait(2)
    assert (writes, stage.time) == ([60], 2)


def test_glyph_spacing_is_independent_of_size(stage):
    small, large = (stage.text("coefficient −0.5 岭回归 ñ", size=size) for size in (4, 64))
    np.testing.assert_allclose(16 * small.points, large.points, atol=1e-12)


def test_missing_glyph_error_names_code_point(stage):
    with pytest.raises(UsageError, match="U\\+0E01"):
        stage.text("ก")


def test_live_text_preserves_anchor(stage):
    import manim

    value = manim.ValueTracker(10)
    counter = stage.live(lambda: f"{value.get_value():.0f}", align="right").scale(2).to_corner(manim.UR)
    corner = counter.get_corner(manim.UR)
    stage.add(counter).play(value.animate.set_value(1000), run_time=0.2)
    assert [text for text, _ in stage.get_visible_texts()] == ["1000"]
    np.testing.assert_allclose(counter.get_corner(manim.UR), corner, atol=1e-9)


def test_equation_terms_use_role_colors(stage):
    equation = stage.equation("{{ 1/(2n) : lasso }} + {{ max(a, b) : chosen }}")
    for part, role, glyph_count in zip(
        [equation.unmarked_glyphs, *equation.terms], ("ink", "lasso", "chosen"), (1, 4, 8), strict=True
    ):
        assert [glyph.get_fill_color().to_hex() for glyph in part] == [stage.theme.text[role]] * glyph_count
    assert equation.text == "1/(2n) + max(a, b)"


@pytest.mark.parametrize(("source", "message"), [("lamda", "Typst.*lamda"), ("{{ x : laso }}", "'lasso'")])
def test_invalid_equation_raises_usage_error(stage, source, message):
    with pytest.raises(UsageError, match=message):
        stage.equation(source)


def test_overlong_caption_raises_usage_error(stage):
    with pytest.raises(UsageError, match="too long"):
        stage.caption("word " * 80)


def test_webvtt_escapes_caption_text():
    document = format_webvtt([Cue(59.9996, 3661.5, "a --> <b> & c")])
    assert document == "WEBVTT\n\n00:01:00.000 --> 01:01:01.500\na --&gt; &lt;b&gt; &amp; c\n"


def test_lines_are_clipped_to_box(stage):
    rng, box = np.random.default_rng(0), Box(-1, -0.5, 1, 0.5)
    for ends in np.round(rng.uniform(-2, 2, (100, 2, 2)), 1) + 0.03:
        points = stage.line("ink").lines(ends, within=box).points[:, :2]
        samples = np.linspace(*ends, 2001)
        expected_length = (np.abs(samples) <= (1, 0.5)).all(axis=1).mean() * np.linalg.norm(ends[1] - ends[0])
        assert (np.linalg.norm(points[-1] - points[0]) if len(points) else 0) == pytest.approx(
            expected_length, abs=0.01
        )
        assert (np.abs(points) <= np.array([1, 0.5]) + 1e-8).all()


def test_slot_is_shaded_only_at_exact_zero(stage):
    w = np.r_[30, 0, 1e-13, np.ones(7)]
    bars = stage.bars(w, "lasso")
    stage.add(bars)
    texts = [text for text, _ in stage.get_visible_texts()]
    assert [texts[texts.index(name) + 1] for name in ("age", "sex", "bmi")] == ["30.0", "0", "≈0"]
    shaded_slots, slot = bars.decorations[0], bars.layout.slots[1]
    assert (shaded_slots.get_x(), shaded_slots.width) == pytest.approx(
        (0.02 * slot.centre[0], 0.02 * slot.width)
    )


def test_mobject_copy_shares_context(stage):
    for original in stage.bars(np.ones(10), "lasso"), stage.chart((0, 1), (0, 1)), stage.text("a"):
        assert original.copy()._context is stage.context


def test_zoom_preserves_fixed_point_and_reaches_limits(stage):
    chart = stage.chart((1, 1000), (-30, 10), log_x=True)
    zoom, positions = chart.towards(x=Scale(10, 100, log=True), y=Scale(-3, 1)), []
    for progress in 0, 0.3, 0.5, 1:
        zoom(progress)
        positions.append([chart.x.to_fraction(1000**0.5), chart.y.to_fraction(0)])
    np.testing.assert_allclose(positions, [[0.5, 0.75]] * 4)
    assert (chart.x.low, chart.x.high, chart.y.low, chart.y.high) == pytest.approx((10, 100, -3, 1))


@pytest.mark.parametrize("symbol", ["α", "#", '$#"\\', "罚"])
def test_custom_symbol_is_literal_in_equation(stage, symbol):
    stage.say.symbol = symbol
    (term,) = stage.equation("x + {{ lambda : chosen }}").terms
    stage.say.symbol = "λ"
    (default_term,) = stage.equation("x + {{ lambda : chosen }}").terms
    assert len(term) == len(symbol)
    assert len(term[0].points) > 40  # the .notdef glyph has fewer points
    assert term.width != pytest.approx(default_term.width)


@pytest.mark.parametrize(("yaw", "pitch"), [(-30, 20), (24, 18), (130, -50)])
def test_octahedron_hidden_edges_are_occluded(stage, yaw, pitch):
    from shrinkage.films import Solid, Viewpoint

    view, solid = Viewpoint(stage.free, yaw, pitch, [(np.zeros(3), np.eye(3))]), Solid("#000000")
    solid.set_geometry(view, np.zeros(3), np.eye(3), sharpness=1)
    corners = np.vstack([np.eye(3), -np.eye(3)])
    midpoints = np.array([(a + b) / 2 for a, b in combinations(corners, 2) if a @ b == 0])
    is_occluded = np.abs(midpoints + 1e-6 * (view.eye - midpoints)).sum(axis=1) < 1
    assert list(solid.is_front_facing(midpoints * np.sqrt(2))) == list(~is_occluded)
    assert len(solid._hidden_edges.points) == 4 * is_occluded.sum() > 0
