"""Every sentence about a binomial fit's test rows agrees with scikit-learn, with and without weights."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, roc_auc_score, roc_curve

from tests.scenes.helpers import find_by_gid, get_texts
from tests.scenes.sentences.parsing import assert_all_round_to, parse_record

NOTE_KEYS = [f"conditions.{name}" for name in ("positive", "weights", "separable")]


def create_table(row_count=500, feature_count=8, intercept=0.0):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(row_count, feature_count))
    is_positive = rng.random(row_count) < expit(intercept + X[:, :3] @ [1.5, -1, 0.7])
    frame = pd.DataFrame(X).add_prefix("f")
    return frame.assign(w=rng.uniform(0.2, 3, row_count), y=np.where(is_positive, "yes", "no"))


CASES = {
    "balanced": {"data": create_table(), "drop": "w"},
    "weighted": {"data": create_table(), "weights": "w"},
    "rare": {"data": create_table(3000, intercept=-5), "drop": "w"},
    "overfitted": {"data": create_table(400, 50), "drop": "w"},
    "separable": {"data": "breast_cancer"},
}


def get_weights(rows):
    return (
        np.ones(len(rows)) if rows.sample_weight is None else rows.sample_weight / rows.sample_weight.mean()
    )


def predict_reference(page, lam):
    """Return scikit-learn's test log-odds for ridge, whose λ is 1/C."""
    train = page.study.train
    estimator = LogisticRegression(
        C=1 / lam if lam else np.inf, solver="newton-cholesky", tol=1e-12, max_iter=500
    )
    return estimator.fit(train.X, train.y, get_weights(train)).decision_function(page.study.test.X)


def parse_page(page, names):
    """Return the placeholder values of each sentence by key, after checking the notes."""
    record = {"title": page.title_text, "alt": page.facts["alt"]}
    sentences = dict(parse_record(record, [*NOTE_KEYS, *(f"classifier.{name}" for name in names)]))
    assert sentences["conditions.positive"]["positive"] in ("y = yes", "diagnosis = malignant")
    assert ("conditions.weights" in sentences) == (page.study.test.sample_weight is not None)
    return sentences


@pytest.mark.parametrize("case", CASES)
def test_prediction_counts_match_sklearn(draw, case):
    with draw("ridge_predictions", **CASES[case]) as (page, _):
        test, log_odds = page.study.test, predict_reference(page, page.facts["best_lambda"])
        counts = confusion_matrix(test.y, log_odds > 0, sample_weight=get_weights(test))
        values = parse_page(page, ["finds", "alt_probabilities"])["classifier.finds"]
        assert_all_round_to(
            {"false": "1"} | values, found=counts[1, 1], total=counts[1].sum(), false=counts[0, 1]
        )
        axes = page.axes["predictions"]
        labels = {
            text.get_position(): text.get_text() for text in axes.texts if text.get_text()[:1].isdigit()
        }
        assert len(labels) == 4
        for (x, y), text in labels.items():
            count, outcome = text.split()
            assert float(count) == pytest.approx(counts[int(y), round(x)], abs=0.051)
            assert (outcome == "right") == (int(y) == round(x))
        points = max(axes.lines, key=lambda line: len(line.get_xdata())).get_xydata()
        for label in (0, 1):
            actual = points[points[:, 1].round() == label, 0]
            assert actual == pytest.approx(expit(log_odds[test.y == label]), abs=1e-6)


@pytest.mark.parametrize("case", CASES)
def test_roc_curves_and_auc_match_sklearn(draw, case):
    with draw("ridge_roc", **CASES[case]) as (page, _):
        test, sentences = page.study.test, parse_page(page, ["roc", "roc_against", "alt_roc"])
        assert ("conditions.separable" in sentences) == (case == "separable")
        lambdas = {"auc": page.facts["best_lambda"]} | ({} if case == "separable" else {"reference": 0})
        values = sentences["classifier.roc" if case == "separable" else "classifier.roc_against"]
        for (name, lam), curve in zip(lambdas.items(), find_by_gid(page, "roc"), strict=True):
            arguments, weights = (test.y, predict_reference(page, lam)), get_weights(test)
            assert_all_round_to(values, **{name: roc_auc_score(*arguments, sample_weight=weights)})
            expected = roc_curve(*arguments, sample_weight=weights, drop_intermediate=False)[:2]
            assert curve.get_xydata() == pytest.approx(np.transpose(expected))


@pytest.mark.parametrize("case", CASES)
def test_calibration_verdicts_match_refitted_slopes(draw, case):
    titles = ["calibration", "calibration_both", "calibration_overconfident", "calibration_timid"]
    with draw("ridge_calibration", **CASES[case]) as (page, _):
        test, curves = page.study.test, page.facts["calibration"]
        title_key = next(iter(parse_page(page, [*titles, "alt_calibration", "bins"])))
        for name, curve in curves.items():
            log_odds, weights = predict_reference(page, curve["lambda"]), get_weights(test)
            slope = LogisticRegression(C=1e6).fit(log_odds[:, None], test.y, weights).coef_.item()
            assert {"overconfident": slope < 1, "timid": slope > 1, "unbiased": True}[curve["verdict"]]
            assert curve["counts"] @ curve["observed"] == pytest.approx(weights @ test.y)
            assert curve["counts"] @ curve["predicted"] == pytest.approx(weights @ expit(log_odds), rel=1e-5)
            offsets = page.axes[name].collections[-1].get_offsets()
            assert np.array_equal(offsets, np.c_[curve["predicted"], curve["observed"]])
        verdicts = {name: curve["verdict"] for name, curve in curves.items()}
        assert title_key.endswith(("both", "overconfident")) == (verdicts.get("weak") == "overconfident")
        assert title_key.endswith(("both", "timid")) == (verdicts.get("strong") == "timid")
        assert case != "overfitted" or title_key.endswith("both")
        assert ("no penalty" in get_texts(page)) == (case != "separable")
