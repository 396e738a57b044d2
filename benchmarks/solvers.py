"""The solvers against scikit-learn's, and adelie's if it is installed.

Each solver runs in a separate process, on one BLAS thread, with a timeout. A peer's time is
that of the loosest tolerance at which it meets 1e-9·λmax; one that times out counts as TIMEOUT.
"""

import json
import math
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from statistics import geometric_mean

import numpy as np
from scipy import sparse

from benchmarks.timing import RENDER_COMMAND, ROOT, check_goal, compare_commands
from shrinkage import models

ADELIE_PYTHON = ROOT / ".tools/adelie/bin/python"  # a separate environment, as it requires an older NumPy
TIMEOUT = 15  # seconds for one call
SHAPES = {
    "diabetes": None,
    "100 × 500": None,
    "1,000 × 200, correlated": (1000, 200),
    "2,000 × 300": (2000, 300),
    "5,000 × 300, correlated": (5000, 300),
    "600 × 400": (600, 400),
    "20,000 × 400": (20_000, 400),
    "5,000 × 500, correlated": (5000, 500),
    "100,000 × 100": (100_000, 100),
    "500 × 5,000": (500, 5000),
    "sparse 2,000 × 200,000": (2000, 200_000),
}


def load_problem(shape):
    if shape == "diabetes":
        from sklearn.datasets import load_diabetes

        train = models.Study(*load_diabetes(return_X_y=True)).train
        return train.X, train.y
    if shape == "100 × 500":
        return models.wide().X, models.wide().y
    return generate_problem(*SHAPES[shape], kind=shape)


def generate_problem(row_count, feature_count, kind=""):
    rng = np.random.default_rng(0)
    if "sparse" in kind:
        X = sparse.random_array((row_count, feature_count), density=0.002, format="csc", rng=rng)
    else:
        X = rng.standard_normal((row_count, feature_count))
        X += (2 if "correlated" in kind else 0) * rng.standard_normal((row_count, 1))
    signal = X[:, :20] @ rng.standard_normal(20)
    return X, signal + 0.25 * signal.std() * rng.standard_normal(row_count)


def solve_shrinkage(X, y, grid, l1_ratio, tol):
    return models.elastic_net_path(X, y, grid, l1_ratio).coefficients


def solve_descent(X, y, grid, l1_ratio, tol):
    from sklearn.linear_model import enet_path  # lasso_path is this with l1_ratio=1

    mean = X.mean(axis=0)
    X, centering = (
        (X, {"X_offset": mean, "X_scale": np.ones(len(mean))}) if sparse.issparse(X) else (X - mean, {})
    )
    result = enet_path(X, y - y.mean(), l1_ratio=l1_ratio, alphas=grid, tol=tol, max_iter=10**6, **centering)
    return result[1].T[::-1]


def solve_lars(X, y, grid, l1_ratio, tol):
    from sklearn.linear_model import lars_path

    gram = "auto" if len(X) > X.shape[1] else None
    knots, _, path = lars_path(
        X - X.mean(axis=0), y - y.mean(), Gram=gram, method="lasso", alpha_min=grid[0], max_iter=10**5
    )
    position = np.interp(grid, knots[::-1], np.arange(len(knots))[::-1])
    lower_index = np.minimum(position.astype(int), len(knots) - 2)
    weights = (
        path[:, lower_index] * (lower_index + 1 - position)
        + path[:, lower_index + 1] * (position - lower_index)
    ).T
    return np.where(np.abs(weights) < 1e-13, 0, weights)


def solve_adelie(X, y, grid, l1_ratio, tol):
    import adelie as ad

    X = ad.matrix.sparse(sparse.csc_matrix(X)) if sparse.issparse(X) else np.asfortranarray(X)
    options = {"early_exit": False, "progress_bar": False, "max_iters": 10**8, "tol": tol**2}
    state = ad.grpnet(X, ad.glm.gaussian(y), alpha=l1_ratio, lmda_path=grid[::-1].copy(), **options)
    return state.betas.toarray()[::-1]


def compute_kkt_violation(X, y, grid, l1_ratio, coefficients):
    max_violation = 0.0
    for lam, w in zip(grid, coefficients, strict=True):
        residual = y - X @ w
        negative_gradient = X.T @ (residual - residual.mean()) / len(y) - lam * (1 - l1_ratio) * w
        max_violation = max(
            max_violation,
            (np.abs(negative_gradient - lam * l1_ratio * np.sign(w)) - lam * l1_ratio * (w == 0)).max(),
        )
    return max_violation / grid[-1]


def measure_min_time(function):
    """Return the minimum time of `function`, in seconds, over up to 30 calls or one second."""
    times = []
    while sum(times) < 1 and len(times) < 30:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def run_solver(solver_name, shape, l1_ratio):
    """Print a solver's seconds and peak megabytes as JSON. SIGALRM ends the process on a timeout."""
    warnings.simplefilter("ignore")
    (X, y), solve = load_problem(shape), globals()[f"solve_{solver_name}"]
    lambda_max = np.abs(X.T @ (y - y.mean())).max() / len(y) / l1_ratio
    grid, seconds = np.geomspace(lambda_max / 1000, lambda_max, 50), math.inf
    is_iterative = solve in (solve_descent, solve_adelie)
    for tol in (1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12) if is_iterative else (0,):
        signal.alarm(TIMEOUT if solve is not solve_shrinkage else 10 * TIMEOUT)
        is_converged = compute_kkt_violation(X, y, grid, l1_ratio, solve(X, y, grid, l1_ratio, tol)) <= 1e-9
        signal.alarm(0)
        if is_converged:
            seconds = measure_min_time(lambda tol=tol: solve(X, y, grid, l1_ratio, tol))
            break
    peak_megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )
    print(json.dumps([seconds, peak_megabytes]))


def run_single_threaded(command):
    """Run `command` on one BLAS thread, and return the JSON that it prints, or None if it timed out."""
    threads = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1")
    process = subprocess.run(command, cwd=ROOT, env=os.environ | threads, stdout=subprocess.PIPE, check=False)
    if process.returncode == -signal.SIGALRM:
        return None
    process.check_returncode()
    return json.loads(process.stdout)


def measure_solver(solver_name, shape, l1_ratio):
    python = ADELIE_PYTHON if solver_name == "adelie" else sys.executable
    output = run_single_threaded([python, "-m", "benchmarks.solvers", solver_name, shape, str(l1_ratio)])
    if output is None:
        print(f"    {solver_name:<10}timed out", flush=True)
        return (math.inf, math.inf) if solver_name == "shrinkage" else (TIMEOUT, math.nan)
    seconds, megabytes = output
    print(
        f"    {solver_name:<10}" + (f"{1000 * seconds:.1f} ms" if seconds < math.inf else "inexact"),
        flush=True,
    )
    return seconds, megabytes


def benchmark_lambda_selection():
    from sklearn.linear_model import LassoCV, RidgeCV
    from threadpoolctl import threadpool_limits

    X, y = load_problem("100 × 500")

    def create_study():
        return models.Study(X, y, split=(100, 0, 0))

    train = create_study().train
    lasso = LassoCV(alphas=create_study().lasso.lambdas, cv=5, tol=1e-9, max_iter=10**6)
    ridge = RidgeCV(alphas=create_study().ridge.lambdas)

    def select_by_leave_one_out():
        """Do the same work as RidgeCV: score the grid on standardized rows, and fit the best λ."""
        model = models.exact_ridge(train.X, train.y)
        return model.at(ridge.alphas[model.compute_leave_one_out(ridge.alphas)[0].argmin()])

    with threadpool_limits(1):
        for peer, function, min_speedup in (
            (lasso, lambda: create_study().lasso.best_fit, 10),
            (ridge, select_by_leave_one_out, 2),
        ):
            peer_seconds = measure_min_time(lambda peer=peer: peer.fit(train.X, train.y))
            check_goal(
                f"choosing λ on wide, × {type(peer).__name__}",
                peer_seconds / measure_min_time(function),
                minimum=min_speedup,
            )
        end_to_end_speedup = peer_seconds / measure_min_time(lambda: create_study().ridge.best_fit)
        print(f"       with the split, the scaling and all 50 ridge fits as well: {end_to_end_speedup:.3g}")


def benchmark_square_table():
    """Time commands on 2,000 × 2,000, against a default render plus lars_path on the same training rows."""
    X, y = generate_problem(2000, 2000)
    with tempfile.TemporaryDirectory() as directory:
        path = f"{directory}/square.csv"
        header = ",".join([*(f"x{index}" for index in range(X.shape[1])), "y"])
        np.savetxt(path, np.column_stack([X, y]), "%.5f", ",", header=header, comments="")
        common_options = ["--out", directory, "--force", "--quiet"]
        commands = {
            "default render": [*RENDER_COMMAND, "lasso_path", *common_options],
            "lasso_path": [*RENDER_COMMAND, "lasso_path", "--data", path, *common_options],
            "results": [*RENDER_COMMAND, "results", "--data", path, *common_options],
        }
        measurements = compare_commands(commands, rounds=1)
    study = models.Study(X, y)
    grid = study.problem.lambda_max * np.geomspace(1e-3, 1, 50)
    max_seconds = measurements["default render"].seconds + measure_min_time(
        lambda: solve_lars(study.train.X, study.train.y, grid, 1, 0)
    )
    for name, max_ratio in (("lasso_path", 1), ("results", 4)):
        check_goal(
            f"{name} on 2,000 × 2,000, × a render plus lars_path",
            measurements[name].seconds / max_seconds,
            maximum=max_ratio,
        )


def main():
    speedups, dense_lasso_speedups = [], []
    for shape in SHAPES:
        for name, l1_ratio in (("lasso", 1.0), ("elastic net", 0.5)):
            print(f"  {name}, {shape}", flush=True)
            peers = ["descent"] + ["lars"] * (l1_ratio == 1 and "sparse" not in shape)
            peers += ["adelie"] * ADELIE_PYTHON.exists()
            seconds, megabytes = measure_solver("shrinkage", shape, l1_ratio)
            fastest = min(TIMEOUT, *(measure_solver(peer, shape, l1_ratio)[0] for peer in peers))
            if fastest > 0.01:
                speedups.append(max(fastest / seconds, 1e-9))
                if name == "lasso" and "sparse" not in shape:
                    dense_lasso_speedups.append(speedups[-1])
                check_goal(f"{name}, {shape}, × the fastest peer", speedups[-1], minimum=1)
            else:
                check_goal(f"{name}, {shape}, ms", 1000 * seconds, maximum=10)
            if "sparse" in shape:
                check_goal(f"{name}, {shape}, MB", megabytes, maximum=500)
    check_goal("geometric mean of the speedups", geometric_mean(speedups), minimum=2)
    check_goal("geometric mean for the dense lasso alone", geometric_mean(dense_lasso_speedups), minimum=1)
    benchmark_lambda_selection()
    benchmark_square_table()


if __name__ == "__main__":
    if len(sys.argv) > 1:
        run_solver(sys.argv[1], sys.argv[2], float(sys.argv[3]))
    else:
        main()
