"""`python -m benchmarks [NAME...]`: time the package against its peers. Exits 1 on a missed goal."""

import importlib
import multiprocessing
import os
import platform
import sys

from benchmarks import timing

BENCHMARK_NAMES = (
    "sweep",
    "watch",
    "player",
    "builds",
    "solvers",
    "logistic",
    "selection",
    "tables",
    "films",
    "slides",
    "visual",
    "scale",
)


def run_benchmark(name: str) -> list[str]:
    print(f"\n{name}", flush=True)
    importlib.import_module(f"benchmarks.{name}").main()
    return timing.missed_goals


if __name__ == "__main__":
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}", flush=True)
    # One process per benchmark, because a child process inherits its parent's peak memory.
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        missed_goals = [
            description
            for name in sys.argv[1:] or BENCHMARK_NAMES
            for description in pool.apply(run_benchmark, [name])
        ]
    print(f"\nMissed: {'; '.join(missed_goals)}" if missed_goals else "\nEvery goal is met.")
    sys.exit(bool(missed_goals))
