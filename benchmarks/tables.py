"""A large CSV takes at most the default render plus two `read_csv` processes, and scales linearly."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import RENDER_COMMAND, check_goal, compare_commands, missed_goals

ROW_COUNT, FEATURE_COUNT = 100_000, 100
BLOCK_ROW_COUNT = 10_000  # limits the parent's peak memory, which child processes inherit


def write_table(path: Path, row_count: int) -> None:
    rng = np.random.default_rng(0)
    coefficients = np.zeros(FEATURE_COUNT)
    coefficients[:10] = rng.normal(scale=3, size=10)
    with path.open("w") as file:
        file.write(",".join([*(f"x{number}" for number in range(1, FEATURE_COUNT + 1)), "y"]) + "\n")
        for start in range(0, row_count, BLOCK_ROW_COUNT):
            X = rng.normal(size=(min(BLOCK_ROW_COUNT, row_count - start), FEATURE_COUNT))
            np.savetxt(file, np.column_stack([X, X @ coefficients + rng.normal(size=len(X))]), "%.6f", ",")


def benchmark_wide_results() -> None:
    """Check that `results` is at most linear in the number of features, on 100 rows."""
    with tempfile.TemporaryDirectory() as directory:
        commands = {}
        for feature_count in 500, 5000:
            values, path = (
                np.random.default_rng(0).normal(size=(100, feature_count + 1)),
                f"{directory}/{feature_count}.csv",
            )
            values[:, -1] += values[:, :10].sum(axis=1)
            header = ",".join([*(f"x{index}" for index in range(feature_count)), "y"])
            np.savetxt(path, values, "%.4f", ",", header=header, comments="")
            commands[f"results, {feature_count:,} features"] = [
                *RENDER_COMMAND,
                "results",
                "--data",
                path,
                "--out",
                directory,
                "--force",
            ]
        narrow, wide = compare_commands(commands).values()
    check_goal("time for ten times the features", wide.seconds / narrow.seconds, maximum=10)


def main(row_count: int = ROW_COUNT) -> None:
    print(f"lasso_path on a CSV of {row_count:,} × {FEATURE_COUNT}, and on ten times the rows", flush=True)
    with tempfile.TemporaryDirectory() as directory:
        table_path, large_table_path = Path(directory, "table.csv"), Path(directory, "longer.csv")
        write_table(table_path, row_count)
        write_table(large_table_path, 10 * row_count)
        render = [*RENDER_COMMAND, "lasso_path", "--out", str(Path(directory, "out")), "--force", "--quiet"]
        read_script = "import sys, pandas; pandas.read_csv(sys.argv[1])"
        measurements = compare_commands(
            {
                "default render": render,
                "read_csv as a process": [sys.executable, "-c", read_script, str(table_path)],
                "the table": [*render, "--data", str(table_path), "--target", "y"],
                "ten times the rows": [*render, "--data", str(large_table_path), "--target", "y"],
            }
        )
    small, large = measurements["the table"], measurements["ten times the rows"]
    max_seconds = measurements["default render"].seconds + 2 * measurements["read_csv as a process"].seconds
    check_goal("time ÷ (default render + 2 × read_csv)", small.seconds / max_seconds, maximum=1)
    check_goal("time for ten times the rows", large.seconds / small.seconds, maximum=11)
    check_goal("memory for ten times the rows", large.peak_megabytes / small.peak_megabytes, maximum=11)
    benchmark_wide_results()


if __name__ == "__main__":
    main()
    sys.exit(bool(missed_goals))
