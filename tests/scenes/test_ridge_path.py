import numpy as np
import pytest
from matplotlib.colors import to_rgb
from sklearn.linear_model import Ridge

from shrinkage.kit.check import get_visible_texts
from tests.scenes.helpers import X_VALIDATION, Y_VALIDATION, X, Y, get_bar_values, get_texts, make_table


def get_traced_points(axes):
    (curve,) = (line for line in axes.lines if line.get_gid() == "curve so far")
    return curve.get_xydata()


def test_bars_readout_and_error_curve_match_sklearn(draw):
    with draw("ridge_path") as (page, sweep):
        error_axes = page.axes["error"]
        for fit_index, lam in enumerate(sweep.lambdas):
            sweep.show(fit_index)
            ridge = Ridge(lam).fit(X, Y)
            error = np.mean((ridge.predict(X_VALIDATION) - Y_VALIDATION) ** 2)
            assert get_bar_values(page) == pytest.approx(ridge.coef_, abs=1e-9)
            assert len(get_traced_points(error_axes)) == fit_index + 1
            assert get_traced_points(error_axes)[-1] == pytest.approx((lam, error))
            assert f"‖w‖₂ = {np.linalg.norm(ridge.coef_):#.3g}" in get_texts(page)
            assert f"MSE = {error:.0f}" in get_texts(page)
            assert ("lowest validation error" in get_texts(page)) == (fit_index == 25)
        (chosen_line,) = (line for line in error_axes.lines if line.get_color() == page.theme.marks["chosen"])
        assert chosen_line.get_xdata() == pytest.approx([31.622777] * 2)
        assert sweep.poster == 25


def test_no_bar_is_styled_as_zero(draw):
    with draw("ridge_path", size="640x360") as (page, sweep):
        bars = page.root.axes[0]
        for fit_index in range(len(sweep)):
            sweep.show(fit_index)
            assert get_bar_values(page).all()
            assert not bars.collections[0].get_paths()  # no tinted column
            assert to_rgb(page.theme.text["zero"]) not in [to_rgb(text.get_color()) for text in bars.texts]
            assert "0" not in [text.get_text() for text in bars.texts]


def test_title_reports_first_and_poster_norm(draw):
    with draw("ridge_path") as (page, sweep):
        first, last = (np.linalg.norm(Ridge(lam).fit(X, Y).coef_) for lam in sweep.lambdas[[0, sweep.poster]])
        assert f"from {first:.1f} to {last:.1f} and drops nothing" in page.title_text


def test_inset_ticks_align_with_their_values(draw):
    with draw("ridge_path") as (page, sweep):
        sweep.show(49)
        inset = page.axes["valley"]
        assert np.array_equal(get_traced_points(inset), get_traced_points(page.axes["error"]))
        padded_bbox = inset.bbox.padded(8 * page.figure.dpi / 72)
        ticks = [text for text in get_visible_texts(page.root) if text.get_text() in ("2760", "2780", "2800")]
        assert len(ticks) >= 2
        for tick in ticks:
            box = tick.get_window_extent()
            assert box.overlaps(padded_bbox)
            tick_value = inset.transData.inverted().transform((0, box.intervaly.mean()))[1]
            assert tick_value == pytest.approx(float(tick.get_text()), abs=4)


def test_constant_feature_is_noted_in_subtitle(draw):
    is_rare_row = np.arange(80) == np.random.default_rng(0).permutation(80)[-1]  # in one test row
    with draw("ridge_path", data=make_table([2.0, 1]).assign(rare=is_rare_row * 1.0)) as (page, _):
        assert any(
            text.startswith("One feature is constant on the training rows") for text in get_texts(page)
        )


def test_error_is_labelled_cross_validation_without_validation_rows(draw):
    with draw("ridge_path", split="100/0/0") as (page, _):
        assert "cross-validation error" in get_texts(page)


@pytest.mark.parametrize(("unit", "name"), [(10, ""), (100, " (×10³)"), (100_000, " (×10⁹)")])
def test_large_errors_add_power_of_ten_to_axis_label(draw, unit, name):
    with draw("ridge_path", data=make_table([2.0, 1, 0], target_scale=unit)) as (page, _):
        assert f"validation error{name}" in get_texts(page)
