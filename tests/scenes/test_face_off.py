import numpy as np
import pytest

from shrinkage import sklearn_fits
from shrinkage.errors import Unsuitable
from shrinkage.kit.check import get_visible_texts
from shrinkage.models import Fit


def get_bar_extents(page):
    return np.array([bar.get_paths()[0].vertices[1:3, 1] for bar in page.axes["scores"].collections])


@pytest.mark.parametrize(("model", "score"), [("lasso", 0.362114), ("ridge", 0.362647)])
def test_bars_extend_from_zero_to_reference_scores(draw, model, score):
    with draw(f"{model}_face_off") as (page, _):
        assert get_bar_extents(page)[:, 1] == pytest.approx([0.339034, score, score], abs=1e-6)
        assert not get_bar_extents(page)[:, 0].any()
        assert page.figure.axes[0].get_ylim()[0] == 0
        texts = [text.get_text() for text in get_visible_texts(page.figure)]
        assert "0.339" in texts
        assert page.facts["coefficients_agree_within"] == 1e-8
        assert texts.count(f"{score:.3f}") >= 2
        assert "matches scikit-learn’s and beats OLS" in page.title_text


def test_title_reports_ols_win_and_negative_score_points_down(draw):
    with draw("lasso_face_off", lambda_range=(100, 200)) as (page, _):
        assert "OLS does better" in page.title_text
        assert page.figure.axes[0].get_ylim()[0] < get_bar_extents(page)[1, 1] < 0


def test_title_reports_both_scores_when_sklearn_differs(draw, monkeypatch):
    monkeypatch.setattr(sklearn_fits, "fit_sklearn_equivalent", lambda study, name: Fit(np.ones(10), 150.0))
    with draw("lasso_face_off") as (page, _):
        assert page.title_text.startswith("Our lasso scores 0.362")


def test_missing_test_rows_raise_unsuitable(draw):
    with pytest.raises(Unsuitable, match="--split"), draw("ridge_face_off", split="100/0/0"):
        pass


def test_undersized_page_raises_unsuitable(draw):
    options = {"size": "70x44mm", "dpi": 130, "choose": "1e6", "title": "Scores on the test rows. " * 3}
    with pytest.raises(Unsuitable, match="Increase --size"), draw("lasso_face_off", **options):
        pass
