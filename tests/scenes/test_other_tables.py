"""Cases absent from diabetes: long names, many features, and a penalty that does not lower the error."""

import numpy as np
import pytest
from matplotlib.colors import to_hex

from shrinkage.errors import Unsuitable
from shrinkage.kit.check import get_visible_texts
from tests.scenes.helpers import (
    find_by_gid,
    find_by_label,
    get_bar_values,
    get_tagged_features,
    get_texts,
    make_table,
)

WELL_DETERMINED_TABLE = make_table([3.0, 2, -2, 1, 0.5, 0.2, 0.1], row_count=400, seed=5)


def make_table_with_name_length(count, length):
    data = make_table(np.linspace(-2, 2, count))
    return data.rename(
        columns={
            f"v{feature}": f"{'total sulfur dioxide'[: length - 2]}{feature:02}" for feature in range(count)
        }
    )


@pytest.mark.parametrize("scene", ["lasso_path", "ridge_path", "elastic_net_path", "ols_vs_ridge"])
@pytest.mark.parametrize(("count", "length"), [(7, 12), (11, 20), (19, 12), (24, 6), (24, 20)])
@pytest.mark.parametrize("options", [{}, {"lang": "es"}, {"size": "narrow"}])
def test_up_to_24_features_have_bars_values_and_untruncated_horizontal_names(
    draw, scene, count, length, options
):
    data = make_table_with_name_length(count, length)
    with draw(scene, data=data, **options) as (page, sweep):
        if sweep:
            sweep.show(3)
            assert get_bar_values(page) == pytest.approx(sweep.coefficients[3])
        assert np.isfinite(get_bar_values(page)).all()
        for feature, name in enumerate(data.columns[:-1]):
            label, *values = (
                text
                for axes in (page.axes["bars"], *page.axes["bars"].child_axes)
                for text in axes.texts
                if get_tagged_features(text) == [feature]
            )
            assert (label.get_text().replace("\n", " "), label.get_rotation()) == (name, 0)
            assert values
            assert all(value.get_text() for value in values)


def test_wide_table_labels_last_exits_and_counts_remaining_features(draw):
    with draw("lasso_path", data="wide") as (page, sweep):
        assert {"x25", "x75", "x125", "x175"} <= set(page.facts["shown"])
        is_unlabelled = ~np.isin(sweep.features, page.facts["shown"])
        for fit_index in (0, sweep.poster, 49):
            sweep.show(fit_index)
            non_zero_count = np.count_nonzero(sweep.coefficients[fit_index, is_unlabelled])
            assert len(find_by_label(page, "squares").get_paths()) == non_zero_count
            assert f"{is_unlabelled.sum()} more: {non_zero_count} non-zero" in get_texts(page)
        assert f"{len(page.facts['shown'])} of the 500 coefficients" in page.facts["alt"]
        assert f"and {len(page.facts['landing_order']) - 11} more" in page.facts["alt"]


def test_level_name_truncates_column_prefix_first(draw):
    manufacturers = np.resize(["Audi", "Innocenti", "Lincoln"], 80)
    data = make_table([3.0, 1]).assign(**{"fabricante del vehículo de segunda mano": manufacturers})
    with draw("lasso_path", data=data, size="narrow") as (page, sweep):
        sweep.show(0)
        assert sorted(text.rpartition(": ")[2] for text in get_texts(page) if "…" in text) == [
            "Innocenti",
            "Lincoln",
        ]


@pytest.mark.parametrize("scene", ["lasso_path", "lasso_overview"])
def test_poster_is_one_se_fit_when_chosen_fit_has_no_zeros(draw, scene):
    with draw(scene, data=WELL_DETERMINED_TABLE) as (page, sweep):
        validation, lasso = page.study.validation, page.study.lasso
        squared_errors = (lasso.path.predict(validation.X) - validation.y) ** 2
        errors = squared_errors.mean(axis=1)
        is_within_one_se = (
            errors <= errors.min() + squared_errors[errors.argmin()].std(ddof=1) / len(validation) ** 0.5
        )
        counts = np.count_nonzero(sweep.coefficients, axis=1)
        assert counts[errors.argmin()] == 7 > counts[sweep.poster] == counts[is_within_one_se].min()
        sweep.show(sweep.poster)
        assert "sparsest fit within one standard error" in " ".join(get_texts(page))
        assert any(text.endswith("drops nothing") for text in get_texts(page))
        assert any("--choose one-se" in notice for notice in page.notices)
        assert ("least squares" in page.title_text) == (not lasso.beats_least_squares)


@pytest.mark.parametrize(
    ("choose", "reason"),
    [
        ("min", "lowest validation error"),
        ("one-se", "sparsest fit within one standard error"),
        ("5", "set by hand"),
    ],
)
def test_readout_and_alt_text_state_selection_rule(draw, choose, reason):
    with draw("lasso_path", choose=choose) as (page, sweep):
        sweep.show(sweep.poster)
        assert sweep.lambdas[sweep.poster] == page.facts["best_lambda"]
        assert any(text.startswith(reason) for text in get_texts(page))
        assert f"({reason})" in page.facts["alt"]
    with draw("lasso_validation", choose=choose) as (page, _):
        assert page.title_text.endswith("2.21")
        assert any(reason in text for text in get_texts(page)) == (choose != "min")


@pytest.mark.parametrize("scene", ["lasso_path", "ridge_path", "ridge_trace", "lasso_trace"])
def test_video_has_no_long_static_opening(draw, scene):
    with draw(scene, data=WELL_DETERMINED_TABLE) as (_, sweep):
        coefficients, times = sweep.coefficients, sweep.to_json()["times"]
        has_changed = (
            np.abs(coefficients - coefficients[0]).max(axis=1) > 0.05 * np.abs(coefficients[0]).max()
        )
        first_change_index = min([has_changed.argmax(), *(event["fit"] for event in sweep.events)])
        assert (
            times[first_change_index] - 2 * (0 < sweep.poster < first_change_index) <= 3.5
        )  # the poster frame lasts 2 s


def test_feature_color_is_consistent_across_scenes(draw):
    feature_colors = set()
    for scene in ("lasso_trace", "ridge_trace", "lasso_overview"):
        with draw(scene, data=make_table_with_name_length(19, 8)) as (page, _):
            (lines,) = find_by_gid(page, "traces")
            feature_colors |= set(
                zip(get_tagged_features(lines), map(to_hex, lines.get_colors()), strict=True)
            )
    assert len(feature_colors) == len(dict(feature_colors))


def test_highlight_mutes_other_features(draw):
    with draw("lasso_trace", highlight="s6,bmi") as (page, _):
        (lines,) = find_by_gid(page, "traces")
        colors = dict(zip(get_tagged_features(lines), map(to_hex, lines.get_colors()), strict=True))
        assert {
            feature for feature, color in colors.items() if color != to_hex(page.theme.marks["muted"])
        } == {2, 9}
    with draw("lasso_path", data="wide", highlight="x7") as (page, _):
        assert page.facts["shown"][0] == "x7"
        alphas = find_by_label(page, "bars").get_facecolor()[:, 3]
        assert alphas[0] == 1 > alphas[1:].max()


def test_level_coefficient_label_has_one_equals_sign(draw):
    with draw("geometry", data=make_table([3.0, 1]).rename(columns={"v1": "k=a"})) as (page, sweep):
        sweep.show(sweep.poster)
        assert "w₂: k=a" in get_texts(page)
        assert any(text.endswith("w₂ = 0") for text in get_texts(page))


def test_inset_tick_labels_align_with_their_values(draw):
    with draw("ridge_validation") as (page, _):
        inset = page.axes["valley"]
        ticks = [text for text in get_visible_texts(page.root) if text.get_text() in ("2760", "2780", "2800")]
        tick_values = [
            inset.transData.inverted().transform(tick.get_window_extent().corners().mean(0))[1]
            for tick in ticks
        ]
        assert len(ticks) >= 2
        assert tick_values == pytest.approx([float(tick.get_text()) for tick in ticks], abs=2)


def test_sparse_fit_is_not_described_as_dropping_nothing(draw):
    data = make_table([3.0, 2, 0, 0], row_count=400)
    with draw("lasso_path", data=data, lambda_range=(0.5, 5)) as (page, sweep):
        assert sweep.poster == page.study.lasso.best == 0
        assert np.count_nonzero(sweep.coefficients[0]) == 2
        assert not any("drops nothing" in text or "keeps all" in text for text in get_texts(page))


def test_poster_stays_at_chosen_fit_unless_one_se_fit_is_sparser(draw):
    with draw("lasso_path", data=make_table([3.0, 2, 2])) as (page, sweep):
        lasso = page.study.lasso
        assert lasso.coefficients[lasso.one_se].all()
        assert sweep.poster == lasso.best < lasso.one_se


@pytest.mark.parametrize("scene", ["lasso_path", "lasso_pull"])
def test_single_feature_on_undersized_page_raises_unsuitable(draw, scene):
    options = {"data": make_table([2.0]), "size": "64x42mm", "title": "word " * 59}
    with pytest.raises(Unsuitable, match="Increase --size"), draw(scene, **options):
        pass
