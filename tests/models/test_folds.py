"""Splits and folds that respect classes, groups and time, and the metrics that score them."""

import numpy as np
import pytest
from sklearn import metrics, model_selection
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from shrinkage.data.table import Table
from shrinkage.models import AUC, InputError, Study, UnavailableError
from shrinkage.models.selection.folds import iterate_folds
from shrinkage.models.selection.splits import RowStructure
from shrinkage.results.summary import compute_results
from tests.sklearn_versions import SKLEARN_VERSION

X, BENIGN = load_breast_cancer(return_X_y=True)
X, ROW_COUNT = X[:, :6], len(X)


def to_lists(folds):
    return [(train.tolist(), test.tolist()) for train, test in folds]


@pytest.mark.parametrize("seed", range(10))
def test_folds_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    n, count = int(rng.integers(60, 200)), int(rng.integers(2, 8))
    classes, groups = 1 * (rng.random(n) < 0.3), rng.integers(0, 20, n)
    if SKLEARN_VERSION < (1, 9):  # GroupKFold's sort may be unstable, so the groups get distinct sizes
        groups = rng.permutation(np.minimum(np.arange(n) ** 0.5, n**0.5 - 1).astype(int))
    for structure, splitter in [
        (RowStructure(), model_selection.KFold(count)),
        (RowStructure(classes=classes), model_selection.StratifiedKFold(count)),
        (RowStructure(groups=groups), model_selection.GroupKFold(count)),
        (RowStructure(times=np.arange(n)), model_selection.TimeSeriesSplit(count)),
        (RowStructure(fold_ids=groups), model_selection.PredefinedSplit(groups)),
    ]:
        expected = splitter.split(classes, classes, structure.groups)
        assert to_lists(iterate_folds(n, count, structure)) == to_lists(expected)


@pytest.mark.parametrize("seed", range(5))
def test_split_preserves_class_proportions(seed):
    y = np.arange(ROW_COUNT) % 33 == 0
    study = Study(X, y, family="binomial", seed=seed)
    assert [len(rows) for rows in study.parts.values()] == [341, 114, 114]
    for rows in study.parts.values():
        assert abs(rows.y.sum() - y.mean() * len(rows)) <= 1
    assert study.lasso.cross_validation.scheme == "stratified"


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_groups_never_straddle_a_part_or_a_fold(family):
    groups = np.random.default_rng(0).integers(0, 40, ROW_COUNT)
    study = Study(X, BENIGN, family=family, groups=[f"patient {group}" for group in groups])
    assert sum(len(set(groups[rows.indices])) for rows in study.parts.values()) == 40
    assert len(study.train) == pytest.approx(0.6 * ROW_COUNT, abs=15)
    training = groups[study.train.indices]
    for train, test in iterate_folds(
        len(training), 5, study.context.split.structure.select_rows(study.train.indices)
    ):
        assert not set(training[train]) & set(training[test])
    assert (study.ridge.cross_validation.scheme, study.ridge.cross_validation.folds) == ("grouped", 5)


def test_ordered_rows_are_never_predicted_from_later_ones():
    days = np.random.default_rng(0).integers(0, 50, ROW_COUNT)
    study = Study(X, BENIGN, order=days)
    train, validation, test = (days[rows.indices] for rows in study.parts.values())
    assert train.max() < validation.min() <= validation.max() < test.min()
    for earlier, later in iterate_folds(len(train), 5, RowStructure(times=train)):
        assert train[earlier].max() < train[later].min()
    assert study.ridge.cross_validation.scheme == "ordered"


@pytest.mark.parametrize(
    ("name", "score"),
    [
        ("deviance", lambda y, p, w: 2 * metrics.log_loss(y, p, sample_weight=w)),
        ("auc", lambda y, p, w: metrics.roc_auc_score(y, p, sample_weight=w)),
        ("misclassification", lambda y, p, w: metrics.zero_one_loss(y, p > 0.5, sample_weight=w)),
        ("mse", lambda y, p, w: metrics.brier_score_loss(y, p, sample_weight=w)),
    ],
)
@pytest.mark.parametrize("weights", [None, 1 + np.arange(ROW_COUNT) % 4], ids=["unweighted", "weighted"])
def test_validation_scores_match_scikit_learn(name, score, weights):
    study = Study(X, BENIGN, family="binomial", metric=name, sample_weight=weights, points=8)
    lasso, rows = study.lasso, study.validation
    expected = [
        score(rows.y, probabilities, rows.sample_weight) for probabilities in lasso.path.predict_mean(rows.X)
    ]
    np.testing.assert_allclose(lasso.errors, expected)
    assert lasso.errors[lasso.best] == pytest.approx(max(expected) if name == "auc" else min(expected))


def test_auc_standard_error_matches_bootstrap():
    study = Study(X[:, 1:2], BENIGN, split=(1, 2, 0), family="binomial", metric=AUC, points=3)
    rows, rng = study.validation, np.random.default_rng(0)
    predictions = study.lasso.path.fit(0).predict(rows.X)
    samples = rng.integers(len(rows), size=(200, len(rows)))
    spread = np.std([metrics.roc_auc_score(rows.y[sample], predictions[sample]) for sample in samples])
    assert study.lasso.standard_errors[0] == pytest.approx(spread, rel=0.15)


@pytest.mark.parametrize("name", ["lasso", "ridge", "elastic_net"])
@pytest.mark.parametrize("metric", ["deviance", "auc", "misclassification"])
def test_grid_extension_terminates_on_separable_classes(name, metric):
    y = X[:, 0] > 14
    is_clear = np.abs(X[:, 0] - 14) > 1
    model = Study(X[is_clear], y[is_clear], family="binomial", metric=metric, points=12).get_model(name)
    assert np.isfinite(model.coefficients).all()
    assert model.lambdas[-1] / model.lambdas[0] < 1e9
    assert model.beats_least_squares is None


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        (
            {"groups": np.arange(ROW_COUNT) % 4, "split": (1, 0, 0)},
            InputError,
            "4 groups, fewer than the 5 folds",
        ),
        ({"groups": np.arange(ROW_COUNT) % 2}, InputError, "leaves a part empty"),
        (
            {"groups": np.arange(ROW_COUNT) % 9, "parts": np.arange(ROW_COUNT) % 2},
            InputError,
            "one group in different",
        ),
        ({"groups": BENIGN, "order": BENIGN}, InputError, "Give only one"),
        ({"order": np.arange(ROW_COUNT), "folds": "loo"}, InputError, "later rows"),
        ({"fold_ids": np.zeros(ROW_COUNT)}, InputError, "needs at least 2"),
        ({"parts": 2 * BENIGN}, InputError, "training rows have no row of the positive class"),
        ({"fold_ids": BENIGN}, UnavailableError, "fold 1 have no row of the negative class"),
        ({"family": "gaussian", "metric": "auc"}, InputError, "mse, mae"),
    ],
)
def test_invalid_structure_raises(options, error, message):
    with pytest.raises(error, match=message):
        _ = Study(X, BENIGN, **{"family": "binomial"} | options).lasso.cross_validation


@pytest.mark.parametrize("rule", ["min", "one_se"])
def test_validation_rows_of_one_class_select_nothing(rule):
    parts = 1 * ((BENIGN == 0) & (np.arange(ROW_COUNT) % 3 == 0))
    study = Study(X, BENIGN, family="binomial", parts=parts, points=5, choose={"lasso": rule, "ridge": "bic"})
    with pytest.raises(UnavailableError, match="validation rows have no row of the positive class"):
        _ = study.lasso.best
    assert study.ridge.best == study.ridge.compute_criterion("bic").argmin()


def test_given_fold_may_hold_out_one_class():
    fold_ids = np.where((BENIGN == 1) & (np.arange(ROW_COUNT) < 100), 2, np.arange(ROW_COUNT) % 2)
    study = Study(X, BENIGN, (1, 0, 0), points=3, family="binomial", fold_ids=fold_ids)
    curve = study.ridge.cross_validation
    model = make_pipeline(StandardScaler(), LogisticRegression(C=1 / curve.lambdas[-1], tol=1e-10))
    losses = [
        metrics.log_loss(
            BENIGN[test], model.fit(X[train], BENIGN[train]).predict_proba(X[test]), labels=[0, 1]
        )
        for train, test in model_selection.PredefinedSplit(fold_ids).split()
    ]
    assert curve.mean[-1] == pytest.approx(2 * np.mean(losses), rel=1e-5)


@pytest.mark.parametrize("role", ["groups", "order"])
def test_results_do_not_require_default_folds(role):
    table = Table(X[:, 1:], X[:, 0], tuple("abcde"), "y")
    options = {role: np.arange(ROW_COUNT) % 5, "points": 5}
    facts = compute_results(table, Study(table.X, table.y, **options), ["ridge"])["ridge"]
    assert (facts["chosen_by"], facts["folds"], facts["cv_lambda"]) == ("validation", None, None)
    with pytest.raises(UnavailableError, match="Use fewer folds"):
        compute_results(table, Study(table.X, table.y, folds=5, **options), ["ridge"])
