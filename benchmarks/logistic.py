"""The logistic lasso path against glmnet, adelie and scikit-learn, at the same accuracy.

Each solver runs in a separate process, on one thread, on the same standardised matrix and 50 values of λ. A
peer's time is that of the loosest tolerance at which it meets 1e-9·λmax. A timeout counts as TIMEOUT.
"""

import json
import math
import shutil
import signal
import subprocess
import sys
import tempfile
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.special import expit

from benchmarks.solvers import ADELIE_PYTHON, measure_min_time, run_single_threaded
from benchmarks.timing import RENDER_COMMAND, check_goal, compare_commands
from shrinkage import models

TIMEOUT = 20  # seconds for one call
MAX_VIOLATION = 1e-9  # relative to λmax
SHAPES = {  # rows, features, noise in the log-odds relative to the signal
    "breast cancer": None,
    "tall, 20,000 × 200": (20_000, 200, 0.7),
    "wide, 100 × 2,000": (100, 2000, 0.3),
    "correlated, 5,000 × 100": (5000, 100, 0.7),
    "sparse, 5,000 × 500": (5000, 500, 0.7),
    "nearly separable, 1,000 × 50": (1000, 50, 0.02),
}
GLMNET_SCRIPT = """
suppressMessages(library(glmnet)); a <- commandArgs(TRUE); setwd(a[1])
read <- function(name) readBin(name, "double", file.size(name) / 8)
y <- read("y"); x <- matrix(read("X"), length(y)); grid <- rev(read("grid"))
if (a[3] == "sparse") x <- Matrix(x, sparse = TRUE)
glmnet.control(fdev = 0, devmax = 1, pmin = 1e-15)
fit <- function() glmnet(x, y, "binomial", lambda = grid, standardize = FALSE,
                         thresh = as.numeric(a[2]), maxit = 1e9)
times <- c()
while (sum(times) < 1 && length(times) < 5) times <- c(times, system.time(f <- fit())[["elapsed"]])
writeBin(c(min(times), as.matrix(coef(f))), "result")
"""


def load_problem(shape):
    if SHAPES[shape] is None:
        from sklearn.datasets import load_breast_cancer

        X, benign = load_breast_cancer(return_X_y=True)
        return (X - X.mean(axis=0)) / X.std(axis=0), 1.0 - benign
    (row_count, feature_count, noise), rng = SHAPES[shape], np.random.default_rng(0)
    X = rng.standard_normal((row_count, feature_count))
    if "correlated" in shape:
        X += 2 * rng.standard_normal((row_count, 1))
    if "sparse" in shape:
        X *= rng.random(X.shape) < 0.02
    X /= X.std(axis=0)
    signal = X[:, :20] @ rng.standard_normal(20)
    y = 1.0 * (signal / signal.std() + noise * 0.55 * rng.logistic(size=row_count) > 0)
    return sparse.csc_array(X) if "sparse" in shape else X, y


def solve_shrinkage(X, y, grid, tol):
    path = models.lasso_path(X, y, grid, family="binomial")
    return path.intercepts, path.coefficients


def solve_adelie(X, y, grid, tol):
    import adelie as ad

    X = ad.matrix.sparse(sparse.csc_matrix(X)) if sparse.issparse(X) else np.asfortranarray(X)
    options = {"early_exit": False, "progress_bar": False, "max_iters": 10**8, "irls_max_iters": 10**6}
    state = ad.grpnet(
        X, ad.glm.binomial(y), lmda_path=grid[::-1].copy(), tol=tol**2, irls_tol=tol**2, **options
    )
    return state.intercepts[::-1], state.betas.toarray()[::-1]


def solve_saga(X, y, grid, tol):
    """scikit-learn's only L1 solver that does not penalise the intercept."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(l1_ratio=1, solver="saga", tol=tol, max_iter=10**6, warm_start=True)
    fits = [
        (model.set_params(C=1 / (len(y) * lam)).fit(X, y).intercept_[0], model.coef_[0].copy())
        for lam in grid[::-1]
    ]
    return tuple(np.array(values)[::-1] for values in zip(*fits, strict=True))


def time_glmnet(X, y, grid, tol):
    """Return glmnet's fits and its time inside R."""
    with tempfile.TemporaryDirectory() as directory:
        for name, values in ("X", X.toarray().T if sparse.issparse(X) else X.T), ("y", y), ("grid", grid):
            np.ascontiguousarray(values).tofile(Path(directory, name))
        Path(directory, "fit.R").write_text(GLMNET_SCRIPT)
        kind = "sparse" if sparse.issparse(X) else "dense"
        command = ["Rscript", f"{directory}/fit.R", directory, f"{tol**2:g}", kind]
        try:
            subprocess.run(command, check=True, timeout=TIMEOUT)
        except subprocess.TimeoutExpired:
            signal.raise_signal(signal.SIGALRM)
        result = np.fromfile(Path(directory, "result"))
    fits = result[1:].reshape(-1, X.shape[1] + 1)[::-1]
    return (fits[:, 0], fits[:, 1:]), result[0]


def compute_kkt_violation(X, y, grid, intercepts, coefficients):
    if len(intercepts) < len(grid):
        return math.inf
    residuals = (y[:, None] - expit(X @ coefficients.T + intercepts)) / len(y)
    score, lambdas = (X.T @ residuals).T, grid[:, None]
    violations = np.abs(score - lambdas * np.sign(coefficients)) - lambdas * (coefficients == 0)
    return max(violations.max(), np.abs(residuals.sum(axis=0)).max()) / grid[-1]


def run_solver(solver_name, shape):
    """Print a solver's seconds as JSON. SIGALRM ends the process on a timeout."""
    warnings.simplefilter("ignore")
    (X, y), solve = load_problem(shape), globals().get(f"solve_{solver_name}")
    lambda_max = np.abs(X.T @ (y - y.mean())).max() / len(y)
    grid = np.geomspace(lambda_max / 1000, lambda_max, 50)
    for tol in 10.0 ** -np.arange(7, 14):
        signal.alarm(TIMEOUT if solve else 0)
        fits, seconds = (solve(X, y, grid, tol), None) if solve else time_glmnet(X, y, grid, tol)
        signal.alarm(0)
        if compute_kkt_violation(X, y, grid, *fits) <= MAX_VIOLATION:
            print(json.dumps(seconds or measure_min_time(lambda tol=tol: solve(X, y, grid, tol))))
            return
    print(json.dumps(math.inf))


def measure_solver(solver_name, shape):
    python = ADELIE_PYTHON if solver_name == "adelie" else sys.executable
    output = run_single_threaded([python, "-m", "benchmarks.logistic", solver_name, shape])
    seconds = TIMEOUT if output is None else output
    result = (
        "timed out" if output is None else f"{1000 * seconds:.1f} ms" if seconds < math.inf else "inexact"
    )
    print(f"    {solver_name:<10}{result}", flush=True)
    return seconds


def main():
    peers = ["glmnet"] * bool(shutil.which("Rscript")) + ["adelie"] * ADELIE_PYTHON.exists() + ["saga"]
    for shape in SHAPES:
        print(f"  {shape}", flush=True)
        seconds = measure_solver("shrinkage", shape)
        fastest = min(TIMEOUT, *(measure_solver(peer, shape) for peer in peers))
        check_goal(f"logistic lasso, {shape}, × the fastest peer", fastest / seconds, minimum=2)

    with tempfile.TemporaryDirectory() as directory:
        command = [*RENDER_COMMAND, "lasso_path", "--out", directory, "--force", "--quiet"]
        times = compare_commands(
            {"diabetes": command, "breast_cancer": [*command, "--data", "breast_cancer"]}, 7
        )
    ratio = times["breast_cancer"].seconds / times["diabetes"].seconds
    check_goal("lasso_path on breast_cancer / the default render", ratio, maximum=1.3)

    rng = np.random.default_rng(0)
    X = rng.standard_normal((200_000, 100))
    y = X[:, :20].sum(axis=1) > 3 * rng.logistic(size=len(X))
    tracemalloc.start()
    models.lasso_path(X, y, family="binomial")
    check_goal(
        "solver memory on 200,000 × 100 / the matrix",
        tracemalloc.get_traced_memory()[1] / X.nbytes,
        maximum=3,
    )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        run_solver(*sys.argv[1:])
    else:
        main()
