"""Paths saved by real glmnet (see glmnet/make.R) and by scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model, preprocessing
from sklearn.datasets import load_diabetes

from shrinkage.errors import UsageError
from shrinkage.external_fits.assembly import describe_unavailable
from shrinkage.models import InputError, UnavailableError
from shrinkage.results.summary import compute_results

FEATURES = ["area", "rooms", "age", "noise", "zonenorth", "zonesouth"]


@pytest.fixture
def flats(glmnet):
    return {"data": glmnet / "flats.csv", "target": "price", "drop": "train"}


def test_path_without_data_is_unchanged_and_unchecked(create_study, glmnet):
    table, study = create_study(path=glmnet / "lasso.csv")
    saved, lasso = pd.read_csv(glmnet / "lasso.csv")[::-1], study.lasso
    assert list(table.features) == FEATURES
    np.testing.assert_allclose(lasso.lambdas, saved["lambda"])
    np.testing.assert_allclose(lasso.coefficients, saved[FEATURES])
    assert (lasso.checked, lasso.has_errors, lasso.rule, study.is_standardized) == (False, False, None, False)
    assert {event.lam for event in lasso.events} == {None}
    for read_result, option in [
        (lambda: lasso.errors, "--data"),
        (lambda: lasso.at(1.234), "--data"),
        (lambda: study.train, "--data"),
        (lambda: lasso.best, "--choose"),
        (lambda: study.ridge, "--path MODEL=FILE"),
    ]:
        with pytest.raises(UnavailableError) as raised:
            read_result()
        assert option in describe_unavailable(raised.value)
    assert set(compute_results(table, study)) == {"features", "family", "lasso"}


def test_choose_must_match_a_saved_lambda(create_study, glmnet):
    table, study = create_study(path=glmnet / "lasso.csv", choose=45.9)
    assert (study.lasso.rule, study.lasso.best_lambda) == ("given", pytest.approx(45.89518))
    assert compute_results(table, study)["lasso"]["kept"] == ["area"]
    with pytest.raises(InputError, match=r"nearest are at 45\.9 and 50\.37"):
        _ = create_study(path=glmnet / "lasso.csv", choose=48)[1].lasso


def test_model_is_inferred_from_zeros_and_scene(create_study, glmnet):
    assert create_study(path=glmnet / "ridge.csv")[1].external.path.model == "ridge"
    assert (
        create_study("elastic_net_path", path=glmnet / "elastic_net.csv")[1].external.path.model
        == "elastic_net"
    )
    assert (
        create_study(path=f"elastic_net={glmnet / 'elastic_net.csv'}")[1].external.path.model == "elastic_net"
    )


@pytest.mark.parametrize(("name", "checked"), [("lasso", False), ("ridge", False), ("elastic_net", True)])
def test_glmnet_path_with_data_is_rescaled(create_study, glmnet, flats, name, checked):
    table, study = create_study(path=glmnet / f"{name}.csv", l1_ratio=0.3, **flats)
    model, saved = getattr(study, name), pd.read_csv(glmnet / f"{name}.csv").iloc[-1]
    assert (model.checked, len(study.train), model.chosen_by) == (checked, 60, "cross_validation")
    assert "fitted to all the rows" in table.notices[-1]
    exact = model.estimator.fit_path(model.lambdas).coefficients
    np.testing.assert_allclose(model.coefficients, exact, atol=1e-6 if checked else 0.2)
    raw = study.scaling.to_raw(model.path.fit(0))
    np.testing.assert_allclose(raw.coefficients, saved[FEATURES].astype(float))
    assert raw.intercept == pytest.approx(saved["(Intercept)"])


def test_choose_uses_the_file_lambda_scale(create_study, glmnet, flats):
    study = create_study(path=glmnet / "ridge.csv", choose="ridge=31020", **flats)[1]
    assert study.ridge.best_lambda == pytest.approx(31020.215 * 60 / study.y.std())


def test_only_unfitted_rows_are_held_out(create_study, glmnet, flats):
    file = glmnet / "lasso_on_training_rows.csv"
    study = create_study(path=file, split="train", **flats | {"drop": None})[1]
    assert (len(study.train), len(study.test), study.lasso.checked) == (40, 20, True)
    with pytest.raises(UsageError, match="--split COLUMN"):
        create_study(path=file, **flats)


@pytest.mark.parametrize("scaled", [True, False])
def test_sklearn_path_preserves_units(create_study, scaled):
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    transformed = preprocessing.scale(X, with_std=scaled)
    alphas, _, coefficients = linear_model.lars_path(transformed, y.to_numpy() - y.mean(), method="lasso")
    frame = pd.DataFrame(coefficients.T, columns=X.columns).assign(alpha=alphas)
    shuffled = pd.concat([frame, frame[2:5]]).sample(frac=1, random_state=0)
    table, study = create_study(path=shuffled, data=(X, y))
    assert (study.lasso.checked, study.is_standardized) == (True, scaled)
    np.testing.assert_allclose(study.lasso.coefficients, coefficients.T[-2::-1], atol=1e-9)
    assert "λ = 0" in " ".join(table.notices)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('"","s0","s1"\n"a",0,1.5\n"b",0,2.5\n', r"cbind\(lambda = fit\$lambda"),
        ("lambda,a\n1,2\n1,3\n2,0\n", "different fits at λ = 1"),
        ("lambda,a\n-1,2\n2,0\n", "not log λ"),
        ("lambda,a,b\n1,2,\n2,0,1\n", "'b' has no value at λ = 1"),
        ("lambda,a\n1,2\n0,3\n", "two or more"),
        ("lambda,a\n1e-300,1\n1e300,0\n", "must be from 1e-150"),
        ("lambda,a,a\n1,1,1\n2,0,1\n", "'a' twice"),
        ("lambda,a\n1,0\n2,0\n", "Every coefficient is 0"),
        ("term,estimate,lambda\na,1,1\nb,2,1\n", "'term' contains text"),
    ],
)
def test_invalid_path_file_raises(create_study, tmp_path, text, message):
    (tmp_path / "path.csv").write_text(text)
    with pytest.raises(UsageError, match=message):
        create_study(path=tmp_path / "path.csv")


def test_missing_feature_raises(create_study, glmnet, flats):
    with pytest.raises(UsageError, match="has 'age', which is not one of the table's"):
        create_study(path=glmnet / "lasso.csv", **flats | {"drop": "age,train"})


def test_editing_path_file_invalidates_cache(cli, glmnet, tmp_path):
    file = tmp_path / "saved.csv"
    saved = pd.read_csv(glmnet / "lasso.csv", index_col=0)
    command = ["--path", file, "--format", "png", "--size", "640x360"]
    pictures = []
    for fits in (saved, saved[:30]):
        fits.to_csv(file, index=False, sep=";", decimal=",")
        assert cli("lasso_trace", *command)[0] == 0
        pictures.append((tmp_path / "output/lasso_trace.saved.png").read_bytes())
    assert pictures[0] != pictures[1]
    status, _, stderr = cli("lasso_validation", *command)
    assert status == 2
    assert "--data FILE" in stderr


@pytest.mark.parametrize(("cells", "name"), [(["No", "Yes"], "UrbanYes"), ([False, True], "Urban_True")])
def test_boolean_column_matches_indicator_name(create_study, cells, name):
    X = np.random.default_rng(0).integers(2, size=(40, 3))
    y = X @ [1, -2, 3] + np.arange(40) % 3
    alphas, coefficients, _ = linear_model.lasso_path(preprocessing.scale(X), y - y.mean(), tol=1e-12)
    path = pd.DataFrame(coefficients.T, columns=[name, "x", "x1"]).assign(alpha=alphas)
    data = pd.DataFrame({"x1": X[:, 2], "x": X[:, 1], "Urban": np.take(cells, X[:, 0]), "y": y})
    table, study = create_study(path=path, data=data)
    assert (table.features, study.lasso.checked) == (("Urban", "x", "x1"), True)
    with pytest.raises(UsageError, match="has 'x1', which is not"):
        create_study(path=path, data=data.drop(columns="x1"))


def test_alt_text_reports_tied_exits(draw):
    path = pd.DataFrame({"lambda": [1, 2, 3], "a": [2, 1, 0], "b": [1, 0, 0]})
    for fits, is_tied in (path, False), (path.drop(index=1), True):
        with draw("lasso_trace", path=fits) as (page, _):
            assert ("in the same step" in page.facts["alt"]) == is_tied


def test_duplicate_intercept_column_is_ignored(create_study, tmp_path):
    (tmp_path / "path.csv").write_text(
        '"","lambda","(Intercept)","(Intercept)","a"\n"s0",2,1,0,0\n"s1",1,1,0,2\n'
    )
    assert create_study(path=tmp_path / "path.csv")[0].features == ("a",)


@pytest.fixture
def saved_lasso(glmnet):
    return pd.read_csv(glmnet / "lasso.csv", index_col=0).reset_index(drop=True)


@pytest.mark.parametrize("name", ["df", "dev.ratio", "%Dev", "a0", "const", "mse", "Unnamed: 0", "step"])
def test_statistic_columns_are_left_out_with_notice(create_study, saved_lasso, tmp_path, name):
    is_counter = name in ("Unnamed: 0", "step")
    saved_lasso.insert(0, name, saved_lasso.index if is_counter else saved_lasso["lambda"] ** 0.5)
    saved_lasso.to_csv(tmp_path / "path.csv", index=False)
    table, _ = create_study(path=tmp_path / "path.csv")
    assert list(table.features) == FEATURES
    assert name in table.notices[-1]


@pytest.mark.parametrize("kind", ["error", "intercept", "count"])
def test_unknown_non_coefficient_column_raises(create_study, saved_lasso, kind):
    saved_lasso["extra"] = {
        "error": 200 + saved_lasso["lambda"] ** 2,
        "intercept": saved_lasso["(Intercept)"],
        "count": (saved_lasso[FEATURES] != 0).sum(axis=1),
    }[kind]
    with pytest.raises(UsageError, match=r"Column 'extra' .* Delete that column"):
        create_study(path=saved_lasso)


@pytest.mark.parametrize("name", ["lasso", "ridge", "elastic_net"])
def test_truncated_paths_are_accepted(create_study, glmnet, name):
    saved = pd.read_csv(glmnet / f"{name}.csv", index_col=0)
    for start in range(len(saved) - 2):
        assert list(create_study(path=saved[start:])[0].features) == FEATURES


def test_glmnet_ridge_first_fit_is_dropped_at_any_scale(create_study, glmnet):
    saved = pd.read_csv(glmnet / "ridge.csv", index_col=0)
    assert len(create_study(path=saved * 1e8)[1].ridge.lambdas) == len(saved) - 1


def test_path_without_intercept_names_that_cause(create_study):
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    alphas, _, coefficients = linear_model.lars_path(X.to_numpy(), y.to_numpy(), method="lasso")
    path = pd.DataFrame(coefficients.T, columns=X.columns).assign(alpha=alphas)
    with pytest.raises(UsageError, match=r"penalty factors or sample weights.*no intercept"):
        create_study(path=path, data=(X, y))
