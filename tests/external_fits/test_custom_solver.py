import json

import numpy as np
import pytest
from sklearn import linear_model

import shrinkage
from shrinkage.errors import ShrinkageError, UsageError
from shrinkage.models import ConvergenceError, InputError

# Typical textbook code: a cold start, a fixed number of sweeps, and no handling of rounding.
SOLVER_SOURCE = """
import numpy as np
from steps import soft_threshold

def coordinate_descent(X, y, lam, n_iters=1000, tol=1e-8):
    n, p = X.shape
    w, b = np.zeros(p), y.mean()
    fit = np.full(n, b)
    for _ in range(n_iters):
        before = w.copy()
        for j in range(p):
            fit -= X[:, j] * w[j]
            w[j] = soft_threshold(X[:, j] @ (y - fit) / n, lam) / (X[:, j] @ X[:, j] / n)
            fit += X[:, j] * w[j]
        if np.abs(w - before).max() < tol:
            break
    return w, b
"""
STEPS = "import numpy as np\n\ndef soft_threshold(z, lam):\n    return np.sign(z) * max(abs(z) - lam, 0)\n"
SOLVER = "lasso=lasso.py:coordinate_descent"


@pytest.fixture
def book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lasso.py").write_text(SOLVER_SOURCE)
    (tmp_path / "steps.py").write_text(STEPS)
    return tmp_path


def fit_lars(X, y, lam):
    return linear_model.LassoLars(lam).fit(X, y).coef_


def fit_ridge(X, y, lam):
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


def test_converged_solver_supplies_the_path(book, create_study):
    custom, exact = create_study(solver=SOLVER, points=8)[1].lasso, create_study(points=8)[1].lasso
    assert 1e-9 < np.abs(custom.coefficients - exact.coefficients).max() < 1e-3
    assert custom.path.counts[-1] == 0
    assert (custom.checked, custom.best, custom.events) == (True, exact.best, exact.events)
    assert (custom.at(custom.lambdas[0]).coefficients == custom.coefficients[0]).all()


def test_editing_imported_module_invalidates_cache(book, cli):
    command = ["results", "--solver", SOLVER, "--points", "4", "--lambda-range", "3", "40"]
    assert cli(*command)[0] == 0
    valid_json = (book / "output/results.json").read_bytes()
    (book / "steps.py").write_text(STEPS.replace("max(abs(z) - lam, 0)", "abs(z) * (abs(z) > lam)"))
    status, _, stderr = cli(*command)
    assert status == 1
    assert "lasso.py:coordinate_descent is not optimal at λ = 40: 'bmi' violates" in stderr
    assert (book / "output/results.json").read_bytes() == valid_json

    (book / "steps.py").write_text(STEPS.replace("- lam", "- lamb"))
    status, _, stderr = cli(*command)
    assert status == 1
    assert 'steps.py", line 4' in stderr
    assert "NameError" in stderr
    assert "shrinkage" not in stderr.replace(str(book), "")


def test_the_settings_file_names_a_solver(book, create_study):
    (book / "shrinkage.toml").write_text('[solver]\nridge = "ridge.py:fit"\n')
    (book / "ridge.py").write_text("def fit(X, y, lam):\n    return [1.0] * X.shape[1]\n")
    with pytest.raises(ConvergenceError, match=r"ridge\.py:fit is not optimal"):
        _ = create_study()[1].ridge.path


def test_solver_may_modify_its_arguments(create_study):
    def fit_elastic_net(X, y, lam, l1_ratio):
        model = linear_model.ElasticNet(lam, l1_ratio=l1_ratio, tol=1e-12, max_iter=10**5).fit(X, y)
        X[:], y[:] = 0, 0
        return model.coef_, model.intercept_

    solvers = {"lasso": fit_lars, "ridge": fit_ridge, "elastic_net": fit_elastic_net}
    custom, exact = create_study(solver=solvers, l1_ratio=0.8)[1], create_study(l1_ratio=0.8)[1]
    for name in solvers:
        expected, actual = getattr(exact, name), getattr(custom, name)
        np.testing.assert_allclose(actual.coefficients, expected.coefficients, atol=1e-6)
        assert (actual.path.counts == expected.path.counts).all()


def test_in_memory_solver_is_never_cached(tmp_path):
    scale = 1

    def fit_scaled_ridge(X, y, lam):
        return fit_ridge(X, y, scale * lam)

    options = {"solver": {"ridge": fit_scaled_ridge}, "out": tmp_path, "points": 5}
    assert json.dumps(shrinkage.render("results", **options).facts["options"]).count("fit_scaled_ridge") == 1
    scale = 2
    with pytest.raises(ShrinkageError, match="2λ"):
        shrinkage.render("results", **options)


@pytest.mark.parametrize(
    ("model", "function", "message"),
    [
        ("lasso", lambda X, y, lam: linear_model.Lasso(lam).fit(X, y).coef_, "needs more iterations"),
        ("lasso", lambda X, y, lam: fit_lars(X, y, lam / 2), "rescaled λ, λ/2 ="),
        ("lasso", lambda X, y, lam: fit_lars(X, y, 2 * lam), "rescaled λ, 2λ ="),
        ("lasso", lambda X, y, lam: fit_lars(X, y, lam / len(y)), "rescaled λ, λ/n ="),
        ("ridge", lambda X, y, lam: fit_ridge(X, y, lam * len(y)), "rescaled λ, nλ ="),
        (
            "ridge",
            lambda X, y, lam: (fit_ridge(X, y, lam), 0),
            "its intercept is 0, and the optimum's is 151.8",
        ),
        ("lasso", lambda X, y, lam: np.zeros(10), "'bmi' violates"),
        ("lasso", lambda X, y, lam: fit_lars(X, y, lam) + 1e-8, "the optimum's is 0"),
        ("lasso", lambda X, y, lam: np.full(10, 1e308), "not optimal"),
    ],
)
def test_suboptimal_fit_raises_with_diagnosis(create_study, model, function, message):
    with pytest.raises(ConvergenceError, match=message):
        _ = getattr(create_study(solver={model: function})[1], model).path


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (None, "returned None"),
        (np.zeros(11), r"shape \(11,\)"),
        ((np.zeros(10), np.zeros(10)), r"shape \(10,\) and \(10,\)"),
        ((np.zeros(10), 0, []), "3 items"),
        (np.full(10, np.nan), "NaN or infinity, at λ = 49.14"),
        ((np.zeros(10), np.inf), "NaN or infinity"),
        (linear_model.Lasso(), "a Lasso"),
    ],
)
def test_invalid_return_value_raises(create_study, result, message):
    with pytest.raises(InputError, match=message):
        _ = create_study(solver={"lasso": lambda X, y, lam: result})[1].lasso.path


def test_solver_exception_shows_source_line(create_study):
    with pytest.raises(ShrinkageError, match=r"(?s)ZeroDivisionError.*lam / 0") as raised:
        _ = create_study(solver={"lasso": lambda X, y, lam: lam / 0})[1].lasso.path
    assert "custom_solvers.py" not in str(raised.value)


@pytest.mark.parametrize(
    ("solver", "message"),
    [
        ("fast", "Expected exact, textbook or a function"),
        ("laso=lasso.py:fit", "Did you mean 'lasso'"),
        ("lasso=lasso.py", "lasso=code/lasso.py:coordinate_descent"),
        ("lasso=laso.py:fit", "Did you mean 'lasso.py'"),
        ("lasso=lasso.py:coordinate_decent", "Did you mean 'coordinate_descent'"),
        ("lasso=lasso.py:soft_threshold", r"cannot be called with \(X, y, lam\)"),
        ("elastic_net=textbook", "only for lasso and ridge"),
        (fit_lars, "needs to know the model"),
    ],
)
def test_invalid_solver_option_raises(book, create_study, solver, message):
    with pytest.raises(UsageError, match=message):
        create_study(solver=solver)


@pytest.mark.parametrize(
    ("source", "status", "message"),
    [
        (b"x = 1\ndef coordinate_descent(X, y, lam)\n", 2, 'lasso.py", line 2'),
        (b"return 1\n", 2, "'return' outside function"),
        ("x = 1".encode("utf-16"), 2, "lasso.py cannot be read as Python in UTF-8"),
        (b"from math import log as coordinate_descent", 1, "failed at λ = 49.141. TypeError"),
    ],
)
def test_broken_solver_file_hides_internal_traceback(cli, book, source, status, message):
    (book / "lasso.py").write_bytes(source)
    actual_status, _, stderr = cli("results", "--solver", SOLVER)
    assert (actual_status, message in stderr, "Traceback" in stderr) == (status, True, False)
