"""Classification, weights and structured folds, from the command line to results.json and pages."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

import shrinkage
from shrinkage import sklearn_fits
from shrinkage.data.table import Table
from shrinkage.models import Study
from shrinkage.results.summary import compute_results

LOANS = Path(__file__).with_name("external_fits") / "glmnet" / "loans.csv"
FEATURES = ["income", "debt", "age"]
LOAN_OPTIONS = ("--data", LOANS, "--target", "default", "--features", ",".join(FEATURES))


@pytest.fixture
def run_results(cli, tmp_path):
    def run_with_options(*options):
        status, stdout, stderr = cli("results", "--name", "results", *options)
        assert status == 0, stderr
        return json.loads((tmp_path / "output/results.json").read_bytes()) | {"output": stdout + stderr}

    return run_with_options


@pytest.fixture
def patients(tmp_path):
    random, index = np.random.default_rng(0), np.arange(60)
    frame = pd.DataFrame(random.normal(size=(60, 2)).round(3), columns=["a", "b"]).assign(
        y=np.where(index % 3, "no", "yes"),
        leak=(index % 3 == 0) + random.uniform(0, 0.5, 60).round(3),
        site=[f"site{value}" for value in index // 20],
        by_class=index % 3 == 0,
        part=np.where(index % 3, "train", "test"),
        day=pd.date_range("2020-01-01", periods=60)[random.permutation(60)],
    )
    frame.to_csv(tmp_path / "patients.csv", index=False)
    return frame


def test_breast_cancer_matches_glmnet(run_results):
    facts = run_results("--data", "breast_cancer", "--split", "1/0/0", "--choose", 0.05, "--methods", "lasso")
    lasso = facts["lasso"]
    assert (facts["family"], facts["positive"], len(lasso["kept"])) == ("binomial", "malignant", 4)
    actual = [
        lasso["intercept"],
        lasso["coefficients"]["worst radius"],
        lasso["train_deviance"],
        lasso["lambda_max"],
    ]
    assert actual == pytest.approx([-0.7153, 1.2848, 0.36031, 0.383683], abs=1e-4)
    assert lasso["sklearn_max_difference"] < 1e-3
    assert "ridge" not in facts


def test_separable_classes_have_no_ols(run_results):
    facts = run_results("--data", "breast_cancer", "--methods", "ridge", "--format", "tex")
    assert (facts["ols"], facts["ridge"]["longer_than_ols"], facts["ridge"]["beats_least_squares"]) == (
        None,
    ) * 3
    tex = Path("output/results.tex").read_text(encoding="utf-8")
    assert rf"\shrinkagekey{{ridge.test_auc}}{{{facts['ridge']['test_auc']!r}}}" in tex
    assert r"\shrinkagekey{positive}{}{malignant}" in tex


def test_weighted_scores_match_sklearn(run_results):
    facts, frame = run_results(*LOAN_OPTIONS, "--weights", "weight", "--split", "fold=4"), pd.read_csv(LOANS)
    train, test = frame[frame.fold != 4], frame[frame.fold == 4]
    model = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12)
    model.fit(train[FEATURES], train.default, train.weight)
    probabilities, ols = model.predict_proba(test[FEATURES])[:, 1], facts["ols"]
    assert list(ols["raw_coefficients"].values()) == pytest.approx(model.coef_[0])
    assert ols["test_auc"] == pytest.approx(
        roc_auc_score(test.default, probabilities, sample_weight=test.weight)
    )
    assert ols["test_deviance"] == pytest.approx(
        2 * log_loss(test.default, probabilities, sample_weight=test.weight)
    )
    assert ols["test_accuracy"] == pytest.approx(model.score(test[FEATURES], test.default, test.weight))
    assert all(facts[name]["sklearn_max_difference"] < 1e-4 for name in ("lasso", "ridge", "elastic_net"))


def test_gaussian_family_is_least_squares_on_the_indicator(run_results):
    facts, frame = run_results(*LOAN_OPTIONS, "--family", "gaussian", "--split", "1/0/0"), pd.read_csv(LOANS)
    expected = LinearRegression().fit(frame[FEATURES], frame.default == "yes").coef_
    assert list(facts["ols"]["raw_coefficients"].values()) == pytest.approx(expected)
    assert (facts["family"], "positive" in facts) == ("gaussian", False)


def test_unpenalized_feature_is_always_kept(run_results):
    lasso = run_results(*LOAN_OPTIONS, "--penalty-factor", "age=0", "--choose", 9, "--metric", "auc")["lasso"]
    assert (lasso["kept"], lasso["metric"], lasso["sklearn_max_difference"]) == (["age"], "auc", None)


@pytest.mark.parametrize(
    "option",
    [
        "--weights=weight",
        "--folds=fold",
        "--group-by=age",
        "--order-by=noise",
        "--positive=no",
        "--penalty-factor=debt=2",
        "--metric=misclassification",
        "--choose=bic",
    ],
)
def test_cache_sees_the_option(run_results, option):
    options = (*LOAN_OPTIONS[:-1], "income,debt", "--methods", "lasso", "--points", 8, "--split", "3/0/1")
    assert run_results(*options)["lasso"] != run_results(*options, option)["lasso"]


def test_cache_sees_an_array_of_weights(tmp_path):
    options = {"data": LOANS, "target": "rate", "features": FEATURES, "methods": "ridge", "out": tmp_path}
    records = [
        json.loads(shrinkage.render("results", weights=weights, **options).files[-1].read_bytes())["ols"]
        for weights in (np.ones(150), pd.read_csv(LOANS).weight, "weight")
    ]
    assert records[0] != records[1] == records[2]


def test_sizes_replace_lambdas_and_none_selects_nothing(run_results):
    facts = run_results("--methods", "best-subset,pcr", "--choose", "best_subset=3,pcr=none")
    subset, pcr = facts["best_subset"], facts["pcr"]
    assert (subset["sizes"], subset["best_size"], len(subset["kept"])) == ([*range(11)], 3, 3)
    assert not [key for key in (*subset, *subset["one_se"], *pcr) if "lambda" in key]
    assert (pcr["rule"], len(pcr["errors"])) == (None, 11)
    assert {"best_size", "min_size", "one_se", "cv_size"}.isdisjoint(pcr)


def test_sklearn_gets_a_bounded_number_of_columns(monkeypatch):
    X = np.random.default_rng(0).normal(size=(50, 3000))
    y, column_counts, fit = X[:, :2] @ [3, 2], [], sklearn_fits.ElasticNet.fit
    monkeypatch.setattr(
        sklearn_fits.ElasticNet,
        "fit",
        lambda self, X, *rest: column_counts.append(X.shape[1]) or fit(self, X, *rest),
    )
    facts = compute_results(Table(X, y, tuple(map(str, range(3000))), "y"), Study(X, y, points=10), ["lasso"])
    assert facts["lasso"]["sklearn_max_difference"] < 1e-8
    assert max(column_counts) <= 30 + sklearn_fits.SCREENING_MARGIN


def test_shuffled_dates_get_a_notice(run_results, patients):
    options = ("--data", "patients.csv", "--features", "a,b", "--methods", "ridge", "--points", 5)
    assert "use --order-by day" in run_results(*options)["output"]
    assert "--order-by" not in run_results(*options, "--order-by", "day")["output"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--split part", "training rows"),
        ("--folds by_class", "The training rows of fold 1 have no row of the"),
        ("--folds 30", "The held-out rows of fold"),
        ("--group-by site --split 1/0/0", "3 groups, fewer than the 5 folds"),
        ("--penalty-factor leak=0", "separate the classes"),
        ("--penalty-factor a=0,A=2", "gives 'a' two different factors"),
        ("--penalty-factor leak=-1", "numbers from 0 up"),
        ("--family gaussian --metric auc", "for the gaussian family"),
        ("--methods pcr", "does not support the binomial family"),
        ("--methods laso", "Did you mean 'lasso'?"),
        ("--family logistic", "binomial"),
        ("--choose cp", "cp"),
    ],
)
def test_invalid_input_exits_with_its_cause(cli, patients, options, message):
    status, _, stderr = cli("results", "--data", "patients.csv", "--features", "a,b,leak", *options.split())
    assert (status, message in stderr.replace("Cp", "cp")) == (2, True), stderr


def test_table_command_shows_classes_and_roles(cli):
    options = "--target default --weights weight --folds fold --penalty-factor region=0"
    status, stdout, _ = cli("table", LOANS, *options.split())
    kinds = dict(line.split()[:2] for line in stdout.split("\n\n")[0].splitlines())
    assert (status, kinds["default"], kinds["weight"], kinds["fold"]) == (0, "target", "weights", "folds")
    assert "the positive class is 'yes'" in stdout
    assert "Penalty factors: region=north=0, region=west=0." in stdout


def test_page_cites_binomial_fits(cli):
    page = Path("page.md")
    page.write_text(
        "<!-- options: --data breast_cancer --split 1/0/0 --methods ridge --points 8 -->\n"
        'It is 0.000<!--= lasso.at(0.01).coefficients["worst radius"] -->.'
        '<!-- claim: positive == "malignant" and len(lasso.at(0.05).kept) == 4 -->\n'
    )
    assert cli("sync", page)[0] == cli("sync", page, "--check")[0] == 0
    assert "It is 2.884<" in page.read_text()


def test_binomial_coefficient_table(cli):
    page = Path("page.md")
    page.write_text(
        "<!-- table: ols ridge --data breast_cancer --methods ridge --lang es -->\n<!-- /table -->\n"
    )
    assert "The classes are separable" in cli("sync", page)[2]
    page.write_text(page.read_text().replace("--lang", "--features 'mean radius' --lang"))
    assert cli("sync", page)[0] == 0
    text = page.read_text(encoding="utf-8")
    assert all(label in text for label in ("| Sin penalizar |", "| radio medio |", "| AUC de prueba |"))


def test_page_fits_only_the_models_that_it_cites(cli, tmp_path):
    Path("shrinkage.toml").write_text("seed = 1\n")
    page = Path("page.md")
    page.write_text(
        "0<!--= len(best_subset.at(4).kept) --><!-- claim: pcr.best_size in pcr.sizes -->\n\n"
        "<!-- table: pcr lasso -->\n<!-- /table -->\n"
    )
    status, stdout, stderr = cli("sync", page)
    assert (status, (stdout + stderr).count("which sets seed = 1")) == (0, 1), stderr
    assert page.read_text(encoding="utf-8").startswith("4<") and "| Size k |" in page.read_text(
        encoding="utf-8"
    )
    records = [json.loads(path.read_bytes()) for path in tmp_path.glob("figures/*.json")]
    assert {"pcr", "pls", "relaxed_lasso"} & {key for record in records for key in record} == {"pcr"}
    assert cli("sync", page, "--check")[0] == 0
