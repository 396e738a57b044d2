import numpy as np
import pytest
from sklearn.linear_model import Lasso

from tests.scenes.helpers import (
    X_VALIDATION,
    Y_VALIDATION,
    X,
    Y,
    find_by_gid,
    get_bar_values,
    get_tagged_features,
    get_texts,
    make_table,
)


def get_prediction_points(page):
    (line,) = (line for line in page.axes["predictions"].lines if line.get_marker() == "o")
    return line.get_xydata()


def test_all_four_panels_show_same_fit(draw):
    with draw("lasso_overview") as (page, sweep):
        for fit_index in (3, 27, 40, 47):
            sweep.show(fit_index)
            lam = sweep.lambdas[fit_index]
            lasso = Lasso(lam, tol=1e-14, max_iter=10**5).fit(X, Y)
            assert get_bar_values(page) == pytest.approx(lasso.coef_, abs=1e-7)
            (lines,) = find_by_gid(page, "traces")
            for feature, line in zip(get_tagged_features(lines), lines.get_segments(), strict=True):
                assert line[-1, 1] == pytest.approx(lasso.coef_[feature], abs=1e-7)
            curves = [line for line in page.axes["error"].lines if line.get_zorder() == 3]
            for curve, (X_part, y) in zip(curves, [(X, Y), (X_VALIDATION, Y_VALIDATION)], strict=True):
                assert curve.get_xydata()[-1] == pytest.approx(
                    (lam, np.mean((lasso.predict(X_part) - y) ** 2))
                )
            assert get_prediction_points(page) == pytest.approx(
                np.c_[Y_VALIDATION, lasso.predict(X_VALIDATION)]
            )


@pytest.mark.parametrize(
    "options", [{}, {"size": "narrow"}, {"data": make_table(np.arange(19.0), target_scale=1e9)}]
)
def test_predictions_panel_is_square_and_every_feature_has_bar(draw, options):
    with draw("lasso_overview", **options) as (page, sweep):
        sweep.show(0)
        box = page.axes["predictions"].bbox
        assert box.width == pytest.approx(box.height)
        assert np.isfinite(get_bar_values(page)).all()


def test_small_page_omits_optional_panels_and_their_alt_text(draw):
    with draw("lasso_overview", size="85x70mm", dpi=100) as (page, _):
        assert set(page.axes) == {"bars", "trace"}
        assert "predicted" not in page.facts["alt"]


def test_large_table_is_subsampled_with_note(draw):
    with draw("lasso_overview", data=make_table([3.0, 1, 0], row_count=10_000)) as (page, sweep):
        sweep.show(0)
        assert len(get_prediction_points(page)) == 500
        assert "500 of 2,000 validation rows, at random" in [
            text.replace("\n", " ") for text in get_texts(page)
        ]


def test_training_rows_are_plotted_without_validation_rows(draw):
    with draw("lasso_overview", split="100/0/0") as (page, sweep):
        sweep.show(0)
        assert len(get_prediction_points(page)) == 442
        assert {"442 training rows", "cross-validation"} <= set(get_texts(page))
