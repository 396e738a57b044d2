"""The player's file size, its render time relative to MP4, and the step latency of every built-in sweep."""

import statistics
import subprocess
import tempfile
from pathlib import Path

from benchmarks.timing import RENDER_COMMAND, ROOT, check_goal, compare_commands

PASS_COUNT = 3
# A step is timed from the key event to the end of that frame's style, layout and paint. A message posted
# from an animation frame is delivered after those phases.
STEP_TIMING_SCRIPT = """async (host) => {
    const slider = host.shadowRoot.querySelector("[type=range]");
    const pressKey = (key) =>
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    const timeKeyPress = (key) => new Promise((resolve) => requestAnimationFrame(() => {
        const start = performance.now(), channel = new MessageChannel();
        pressKey(key);
        channel.port1.onmessage = () => resolve(performance.now() - start);
        channel.port2.postMessage(0);
    }));
    await document.fonts.ready;
    await timeKeyPress("Home");
    const times = [];
    while (host.dataset.fit !== slider.max) times.push(await timeKeyPress("ArrowRight"));
    return times;
}"""


def measure_slowest_steps(paths: list[Path]) -> dict[str, float]:
    """Return the maximum step latency, in ms, of each HTML file in `paths`. Each is a median over passes."""
    from playwright.sync_api import sync_playwright

    chrome = subprocess.check_output(["sh", ROOT / "scripts" / "find-chrome.sh"], text=True).strip()
    slowest = {}
    with sync_playwright() as playwright:
        browser_page = playwright.chromium.launch(executable_path=chrome).new_page(
            viewport={"width": 1280, "height": 900}
        )
        for path in paths:
            browser_page.goto(path.as_uri())
            passes = [
                browser_page.locator(".shrinkage-player").evaluate(STEP_TIMING_SCRIPT)
                for _ in range(PASS_COUNT)
            ]
            slowest[path.stem] = max(map(statistics.median, zip(*passes, strict=True)))
    return slowest


def main() -> None:
    from shrinkage.catalogue import find_scenes

    with tempfile.TemporaryDirectory() as directory:
        output_directory = Path(directory)
        command = [*RENDER_COMMAND, "lasso_path", "--force", "--quiet"]
        commands = {
            extension: [*command, "--format", extension, "--out", str(output_directory / extension)]
            for extension in ("html", "mp4")
        }
        measurements = compare_commands(commands, rounds=7)
        check_goal(
            "html's time over mp4's", measurements["html"].seconds / measurements["mp4"].seconds, maximum=1
        )
        check_goal(
            "lasso_path.html, kB",
            (output_directory / "html" / "lasso_path.html").stat().st_size / 1000,
            maximum=150,
        )
        sweeps = [scene.name for scene in find_scenes("all") if scene.kind == "sweep"]
        subprocess.run(
            [*RENDER_COMMAND, *sweeps, "--format", "html", "--out", output_directory, "--quiet"],
            check=True,
            stdout=subprocess.DEVNULL,
        )
        for name, milliseconds in measure_slowest_steps(
            [output_directory / f"{name}.html" for name in sweeps]
        ).items():
            check_goal(f"slowest step of {name}, ms", milliseconds, maximum=16)
