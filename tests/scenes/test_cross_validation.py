import numpy as np
import pytest
from sklearn.linear_model import Lasso
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from shrinkage.kit.check import get_visible_texts
from tests.scenes.helpers import get_texts, make_table


def make_lasso(lam):
    return Lasso(lam, tol=1e-12, max_iter=100_000)


def test_error_bars_match_sklearn(draw):
    with draw("cross_validation") as (page, _):
        train = page.study.train
        for (lam, low), (_, high) in page.figure.axes[0].collections[0].get_segments()[::12]:
            reference = make_pipeline(StandardScaler(), make_lasso(lam))
            fold_errors = -cross_val_score(
                reference, train.X, train.y, cv=5, scoring="neg_mean_squared_error"
            )
            standard_error = fold_errors.std(ddof=1) / 5**0.5
            assert [low, high] == pytest.approx(
                [fold_errors.mean() - standard_error, fold_errors.mean() + standard_error]
            )


def test_minimum_and_one_se_are_marked_and_top_axis_shows_counts(draw):
    with draw("cross_validation") as (page, _):
        axes, train = page.figure.axes[0], page.study.train
        error_bars = np.array(axes.collections[0].get_segments())
        lambdas, mean = error_bars[:, 0, 0], error_bars[..., 1].mean(axis=1)
        best_index = mean.argmin()
        one_se_lambda, best_lambda = (
            line.get_xdata()[0] for line in axes.lines if len(line.get_xdata()) == 1
        )
        assert best_lambda == lambdas[best_index]
        assert one_se_lambda == lambdas[mean <= error_bars[best_index, 1, 1]].max()

        counts = [
            (
                text.get_text(),
                axes.transData.inverted().transform(text.get_window_extent().corners().mean(0))[0],
            )
            for text in get_visible_texts(page.figure)
            if text.get_text().isdigit() and text.get_window_extent().y0 > axes.bbox.y1
        ]
        assert len(counts) > 8
        for count, lam in counts:
            assert int(count) == np.count_nonzero(make_lasso(lam * (1 + 1e-9)).fit(train.X, train.y).coef_)
        assert page.title_text == "The one-standard-error rule keeps 7 features instead of 9"


def test_title_reports_larger_lambda_when_count_is_unchanged(draw):
    with draw("cross_validation", features="bmi") as (page, _):
        assert "raises λ" in page.title_text


@pytest.mark.parametrize(("weights", "scale"), [([1.0, 0.5, 0], "linear"), ([30.0, 5, 0], "log")])
def test_steep_curve_uses_log_axis_with_visible_error_bars(draw, weights, scale):
    with draw("cross_validation", data=make_table(weights)) as (page, _):
        axes, best_index = page.figure.axes[0], page.study.lasso.cross_validation.best
        error_bar = axes.transData.transform(axes.collections[0].get_segments()[best_index])
        assert axes.get_yscale() == scale
        assert any("(log)" in text for text in get_texts(page)) == (scale == "log")
        assert np.ptp(error_bar[:, 1]) > 0.02 * axes.bbox.height
