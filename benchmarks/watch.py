"""The time from saving a table to the new files under `--watch`, against the expert's script."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.sweep import create_peer_command
from benchmarks.timing import RENDER_COMMAND, ROOT, check_goal, time_command

ROUNDS = 7
MEMORY_EDIT_COUNT = 200


def measure_edits(directory: Path, formats: str, edit_count: int) -> tuple[list[float], list[float]]:
    """Return the seconds and the resident megabytes after each edit of a copy of the diabetes table."""
    lines, table = (
        (ROOT / "assets/diabetes.csv").read_text().splitlines(keepends=True),
        directory / "table.csv",
    )
    table.write_text("".join(lines))
    command = [
        *RENDER_COMMAND,
        "lasso_path",
        "--data",
        table,
        "--target",
        "progression",
        "--format",
        formats,
        "--out",
        directory / formats,
    ]
    seconds, megabytes = [], []
    with subprocess.Popen(
        [*command, "--watch"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:

        def wait_for_line(text: str) -> None:
            while text not in (line := process.stdout.readline()):
                if not line or line.startswith("error:"):
                    process.terminate()  # otherwise leaving the `with` block waits forever
                    raise RuntimeError(f"--watch failed: {line}")

        wait_for_line("Watching")
        for edit in range(1, edit_count + 1):
            time.sleep(0.05)
            start = time.perf_counter()
            table.write_text("".join(lines[:edit] + lines[edit + 1 :]))
            wait_for_line(".json")
            seconds.append(time.perf_counter() - start)
            wait_for_line("Watching")
            megabytes.append(
                int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)])) / 1000
            )
        process.terminate()
    return seconds, megabytes


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        peer = create_peer_command("expert", directory)
        expert = statistics.median(time_command(peer).seconds for _ in range(ROUNDS))
        print(f"  {'expert':<36}{expert:8.3f} s")
        for formats, min_speedup in ("mp4,gif", 3.5), ("png", 10):
            seconds = statistics.median(measure_edits(Path(directory), formats, ROUNDS)[0])
            print(f"  {formats:<36}{seconds:8.3f} s")
            check_goal(f"save to {formats}, times as fast as expert", expert / seconds, minimum=min_speedup)
        megabytes = measure_edits(Path(directory), "mp4,gif", MEMORY_EDIT_COUNT)[1]
        print(
            f"  resident MB after every 20th edit: {', '.join(f'{value:.0f}' for value in megabytes[19::20])}"
        )
        growth = statistics.median(megabytes[-20:]) / statistics.median(megabytes[10:30])
        check_goal(f"memory after {MEMORY_EDIT_COUNT} edits / after 20", growth, maximum=1.1)
