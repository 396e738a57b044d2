import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from shrinkage.models import simulate_polynomial_fits
from tests.scenes.helpers import find_by_gid


def test_predictions_and_errors_match_sklearn(draw):
    simulation = simulate_polynomial_fits()
    with draw("overfitting") as (page, sweep):
        for index in range(0, len(sweep), 7):
            sweep.show(index)
            ridge = Ridge(sweep.lambdas[index], solver="svd")
            model = make_pipeline(PolynomialFeatures(12, include_bias=False), StandardScaler(), ridge)
            model.fit(simulation.x[:, None], simulation.y)
            x, plotted_y = find_by_gid(page, "fit")[0].get_data()
            assert plotted_y == pytest.approx(model.predict(x[:, None]), abs=1e-4)
            for name, x, y in (
                ("training", simulation.x, simulation.y),
                ("validation", simulation.validation_x, simulation.validation_y),
                ("test", simulation.test_x, simulation.test_y),
            ):
                expected = root_mean_squared_error(y, model.predict(x[:, None]))
                assert page.facts[f"{name}_rmse"][index] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_fit_progresses_from_overfitting_to_underfitting(draw, seed):
    with draw("overfitting", seed=seed) as (page, sweep):
        max_errors, y_ranges = [], []
        for index in (0, sweep.poster, len(sweep) - 1):
            sweep.show(index)
            x, y = find_by_gid(page, "fit")[0].get_data()
            max_errors.append(np.abs(y - np.sin(np.pi * x)).max())
            y_ranges.append(np.ptp(y))
        assert np.ptp(find_by_gid(page, "smallest")[0].get_ydata()) == y_ranges[0]
        assert np.ptp(find_by_gid(page, "largest")[0].get_ydata()) == y_ranges[2]
        assert page.title_text.endswith("from wild to right to flat")
        assert max_errors[0] > 2 * max_errors[1] < 2 * max_errors[2]
        assert y_ranges[2] < 0.15
        assert (np.diff(page.facts["training_rmse"]) > 0).all()
        assert sweep.poster == page.facts["validation_rmse"].argmin()
        regimes = [sweep.captions[index].split(": ")[1] for index in (0, sweep.poster, -1)]
        assert regimes == ["overfits", "about right", "underfits"]


def test_title_omits_regimes_missing_from_grid(draw):
    with draw("overfitting", points=2) as (page, _):
        assert page.title_text == "As λ rises, ridge flattens a degree-12 polynomial"
