"""The views draw what their titles and legends name."""

import numpy as np
import pytest
from scipy.special import logit
from sklearn.linear_model import LinearRegression, LogisticRegression

from shrinkage.kit.check import layout_problems
from tests.scenes.helpers import X, Y, find_by_gid, get_texts, make_table


def test_pcr_trace_marks_least_squares(draw):
    with draw("pcr_trace") as (page, _):
        (markers,) = find_by_gid(page, "least squares")
        assert sorted(markers.get_ydata()) == pytest.approx(sorted(LinearRegression().fit(X, Y).coef_))
        assert "least squares" in get_texts(page)


def test_coinciding_rules_share_one_legend_entry(draw):
    with draw("pls_cross_validation") as (page, _):
        assert page.facts["best_lambda"] == page.facts["one_se_lambda"]
        assert [text for text in get_texts(page) if text.startswith(("minimum", "1 SE"))] == [
            "minimum: k = 2, also by the 1 SE rule"
        ]


def test_one_standard_error_line_is_labelled(draw):
    with draw("cross_validation") as (page, _):
        assert "minimum + 1 SE" in get_texts(page)


def test_calibration_curve_matches_sklearn(draw):
    with draw("lasso_calibration") as (page, _):
        test, (_, curve, _) = page.study.test, find_by_gid(page, "calibration curve")
        log_odds = page.study.lasso.best_fit.predict(test.X)
        reference = LogisticRegression(C=1e9, tol=1e-10).fit(log_odds[:, None], test.y)
        expected = reference.predict_proba(logit(curve.get_xdata())[:, None])[:, 1]
        assert curve.get_ydata() == pytest.approx(expected, abs=1e-3)


def test_much_smaller_elastic_net_coefficients_get_separate_scale(draw):
    data = make_table([3.0, 2, 1], row_count=200, target_scale=1e4)
    with draw("elastic_net_trace", data=data, lambda_range=(100, 1e5)) as (page, _):
        assert 4 * np.ptp(page.axes["trace"].get_ylim()) < np.ptp(page.axes["lasso_trace"].get_ylim())
        assert any("own scale" in text for text in get_texts(page))


@pytest.mark.parametrize("name", ["lasso_calibration", "pcr_trace", "pls_cross_validation"])
@pytest.mark.parametrize(("lang", "size"), [("es", "640x360"), ("zh", "narrow")])
def test_translated_legends_fit(draw, name, lang, size):
    with draw(name, lang=lang, size=size) as (page, sweep):
        if sweep:
            sweep.show(sweep.poster)
        assert layout_problems(page.root) == []
