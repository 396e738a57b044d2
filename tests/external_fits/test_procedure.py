"""The options that set the split, the folds and the selection of λ."""

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model, model_selection, pipeline, preprocessing

from shrinkage.errors import UsageError
from shrinkage.results.summary import compute_results, summarize_fit_at


def test_split_column_assigns_rows_and_is_excluded(create_study, glmnet, tmp_path):
    flats = pd.read_csv(glmnet / "flats.csv")
    table, study = create_study(data=flats, target="price", split="train")
    assert "train" not in table.features
    assert sorted(study.train.indices) == list(flats.index[flats["train"]])
    assert (len(study.validation), len(study.test)) == (0, 20)
    flats["train"] = ["train", "validation", "test"] * 20
    assert set(create_study(data=flats, target="price", split="train")[1].validation.indices % 3) == {1}
    flats["train"] = ["yes", "no", "maybe"] * 20
    with pytest.raises(UsageError, match="'maybe'"):
        create_study(data=flats, target="price", split="train")


@pytest.mark.parametrize("split", ["2/0/1", "0.6/0/0.3", "60% / 0% / 30%", (20, 0, 10)])
def test_split_proportions_without_shuffle(create_study, split):
    study = create_study(split=split, shuffle=False)[1]
    assert (study.train.indices.tolist(), len(study.validation)) == (list(range(294)), 0)


@pytest.mark.parametrize(("name", "folds"), [("lasso", 3), ("lasso", "loo"), ("ridge", 10)])
def test_folds_match_scikit_learns(create_study, glmnet, name, folds):
    study = create_study(data=glmnet / "flats.csv", target="price", split="train", folds=folds)[1]
    model = getattr(study, name)
    estimator = linear_model.LassoLars if name == "lasso" else linear_model.Ridge

    def cross_validate(last_step):
        scores = model_selection.cross_val_score(
            pipeline.make_pipeline(preprocessing.StandardScaler(), last_step),
            study.X[study.train.indices],
            study.train.y,
            cv=40 if folds == "loo" else folds,
            scoring="neg_mean_squared_error",
        )
        return -scores.mean()

    assert model.cross_validation.folds == (None if folds == "loo" else folds)
    assert model.errors[model.best] == pytest.approx(cross_validate(estimator(model.best_lambda)))
    assert model.least_squares_error == pytest.approx(cross_validate(linear_model.LinearRegression()))


def test_selection_rule_per_model(create_study):
    table, study = create_study(choose="lasso=5,ridge=one-se")
    facts = compute_results(table, study)
    assert [facts[name]["rule"] for name in ("lasso", "ridge", "elastic_net")] == ["given", "one_se", "min"]
    assert (facts["lasso"]["best_lambda"], len(facts["lasso"]["kept"])) == (5, 5)
    assert facts["lasso"]["min_lambda"] == pytest.approx(2.210573)
    assert facts["ridge"]["coefficients"] == facts["ridge"]["one_se"]["coefficients"]
    default_study = create_study()[1]
    assert summarize_fit_at(table, default_study, "lasso", 5)["test_r2"] == pytest.approx(
        facts["lasso"]["test_r2"]
    )


@pytest.mark.parametrize("points", [2, 3, 50])
@pytest.mark.parametrize("lam", [1e-4, 0.0492, 5, 49, 1000])
def test_numeric_choice_is_inserted_into_grid(create_study, lam, points):
    lasso = create_study(choose=lam, points=points)[1].lasso
    assert lasso.best_lambda == lam
    assert (np.diff(lasso.lambdas) > 0).all()
    assert len(lasso.lambdas) == points or points == 2


def test_column_statistics_match_pandas(create_study, glmnet):
    flats = pd.read_csv(glmnet / "flats.csv")
    columns = compute_results(*create_study(data=flats, target="price", drop="train", points=3))["columns"]
    for name in ("area", "price"):
        assert list(columns[name].values()) == pytest.approx(
            list(flats[name].agg(["min", "max", "mean", "std"]))
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "80/20"}, "three shares"),
        ({"split": "0/50/50"}, "first must be above 0"),
        ({"split": "fold"}, "fold"),
        ({"folds": 1}, "from 2 up"),
        ({"choose": "best"}, "min, one-se, aic, bic, cp, none or a number"),
        ({"choose": 0}, "above 0"),
        ({"choose": "rigde=5"}, "Did you mean 'ridge'"),
    ],
)
def test_invalid_options_raise(create_study, options, message):
    with pytest.raises(UsageError, match=message):
        create_study(**options)
