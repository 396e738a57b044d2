"""Process timing and goal reporting, shared by the benchmarks."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RENDER_COMMAND = [sys.executable, str(ROOT / "render.py")]
missed_goals: list[str] = []


@dataclass
class Measurement:
    seconds: float
    peak_megabytes: float


def time_command(command: list[str]) -> Measurement:
    """Run `command`, and return its wall time and peak resident memory."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Measurement(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def compare_commands(commands: dict[str, list[str]], rounds: int = 3) -> dict[str, Measurement]:
    """Return each command's median time and maximum memory, interleaved so that load affects all equally."""
    measurements: dict[str, list[Measurement]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            measurements[name].append(time_command(command))
    medians = {
        name: Measurement(
            statistics.median(sample.seconds for sample in samples),
            max(sample.peak_megabytes for sample in samples),
        )
        for name, samples in measurements.items()
    }
    for name, median in medians.items():
        print(f"  {name:<36}{median.seconds:8.3f} s{median.peak_megabytes:8.0f} MB", flush=True)
    return medians


def check_goal(
    description: str, value: float, minimum: float | None = None, maximum: float | None = None
) -> None:
    """Print `value` with its bound, and append `description` to `missed_goals` if it violates the bound."""
    is_met = (minimum is None or value >= minimum) and (maximum is None or value <= maximum)
    bound = f"≥ {minimum:g}" if minimum is not None else f"≤ {maximum:g}"
    print(f"  {'ok  ' if is_met else 'MISS'} {description}: {value:.3g} (goal {bound})", flush=True)
    if not is_met:
        missed_goals.append(description)
