import numpy as np
import pytest
from sklearn.linear_model import Lasso
from sklearn.preprocessing import RobustScaler, StandardScaler

from tests.scenes.helpers import FEATURE_NAMES, get_texts, make_table


def get_bar_values(page, scaler, gid="after"):
    (bars,) = (collection for collection in page.axes[scaler].collections if collection.get_gid() == gid)
    return [path.vertices[2, 0] for path in bars.get_paths()]


def test_bars_match_sklearn_before_and_after_rescaling(draw):
    scalers = {"standard": StandardScaler(), "robust": RobustScaler(), "none": StandardScaler(with_std=False)}
    with draw("feature_scaling") as (page, _):
        train = page.study.train

        def fit_lasso(scaler, units):
            lasso = Lasso(2.210573, tol=1e-12).fit(scaler.fit_transform(train.X / units), train.y)
            return lasso.coef_ / units / (1 if scaler.scale_ is None else scaler.scale_)

        shown = [FEATURE_NAMES.index(name) for name in page.facts["shown"]]
        assert len(shown) == 7
        for scaler_name, scaler in scalers.items():
            before, after = fit_lasso(scaler, 1), fit_lasso(scaler, np.where(np.arange(10) == 2, 10_000, 1))
            assert get_bar_values(page, scaler_name) == pytest.approx(after[shown], abs=1e-4)
            assert get_bar_values(page, scaler_name, "before") == pytest.approx(before[shown], abs=1e-4)
            assert page.facts["coefficients"][scaler_name]["before"] == pytest.approx(before[shown], abs=1e-4)


def test_only_unscaled_lasso_drops_rescaled_feature(draw):
    with draw("feature_scaling") as (page, _):
        assert [scaler for scaler in page.axes if get_bar_values(page, scaler)[0] == 0] == ["none"]
        assert {"dropped", "standard scaling: unaffected"} <= set(get_texts(page))
        assert page.title_text.endswith("drop bmi")


def test_duplicate_features_are_excluded(draw):
    data = make_table([3.0, 1, 0.5]).assign(copy=lambda frame: frame.v0)
    with draw("feature_scaling", data=data) as (page, _):
        assert sum(text.endswith("unaffected") for text in get_texts(page)) == 2
        assert "One exact copy" in page.facts["alt"]
        assert "strongest" not in page.facts["alt"]


@pytest.mark.parametrize("signal", [0, 1e-9, 1e9])
def test_scaled_fits_are_invariant_at_any_signal_scale(draw, signal):
    samples = np.random.default_rng(1).standard_normal((50, 5))
    y = signal * samples[:, 1] + (signal or 1) * 0.01 * samples[:, 0]
    with draw("feature_scaling", data=(samples[:, 1:], y)) as (page, _):
        fits, rescaled_index = page.facts["coefficients"], page.facts["shown"].index(page.facts["feature"])
        assert fits["none"]["before"][rescaled_index] != 0 == fits["none"]["after"][rescaled_index]
        for scaling in "standard", "robust":
            assert fits[scaling]["after"] == pytest.approx(fits[scaling]["before"], rel=1e-9, abs=0)


def test_features_are_standardized_for_unscaled_external_model(draw):
    data = make_table([3.0, 1, 0.5])
    X, y = data.drop(columns="y") * [1, 100, 0.1], data.y
    with draw("feature_scaling", model=Lasso(0.1).fit(X, y), data=(X, y)) as (page, _):
        expected = Lasso(page.facts["lam"], tol=1e-12).fit(StandardScaler().fit_transform(X), y).coef_
        expected = expected[[list(X).index(name) for name in page.facts["shown"]]]
        for scaler_name in "none", "standard":
            assert page.facts["coefficients"][scaler_name]["before"] == pytest.approx(expected, abs=1e-6)


def test_small_page_keeps_series_labels(draw):
    with draw("feature_scaling", size="85x55mm", dpi=110, labels={"bmi": "body mass index, kg"}) as (page, _):
        assert {"standard", "robust", "unscaled"} <= set(get_texts(page))
