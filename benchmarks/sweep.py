"""The default render against the same animation made with stock tools: whole processes, uncached."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import RENDER_COMMAND, ROOT, check_goal, compare_commands

# Minimum speedups and round counts. The expert's run is short, so its ratio varies by 20% in five rounds.
COMPARISONS = ({"expert": 2}, 21), ({"tuned": 3, "funcanimation": 10, "stock_manim": 2}, 3)


def create_peer_command(name: str, output_directory: str) -> list[str]:
    return [sys.executable, str(ROOT / "benchmarks" / "peers" / f"{name}.py"), output_directory]


def compute_min_psnr(output_directory: Path) -> float:
    """Return the minimum PSNR, in dB, of the MP4's decoded frames against the rendered frames."""
    import av
    import numpy as np

    from shrinkage.media.frames import BlitRenderer
    from shrinkage.pipeline.drawing import draw_scene
    from shrinkage.pipeline.jobs import plan_targets
    from shrinkage.pipeline.loading import open_job
    from shrinkage.pipeline.studies import StudyCache

    times, errors = json.loads((output_directory / "lasso_path.json").read_bytes())["times"], []
    (job,) = plan_targets(["lasso_path"], {}, print)
    with (
        open_job(job, StudyCache()) as scene,
        draw_scene(*scene) as (page, sweep),
        av.open(output_directory / "lasso_path.mp4") as video,
    ):
        renderer = BlitRenderer(page.root)
        for frame in video.decode(video=0):
            sweep.show(int(np.searchsorted(times, frame.time + 1e-6)) - 1)
            decoded = frame.to_ndarray(format="rgb24").astype(np.float32)
            errors.append(np.mean((renderer.render_frame()[..., :3] - decoded) ** 2))
    return float(10 * np.log10(255**2 / max(errors)))


def main() -> None:
    with tempfile.TemporaryDirectory() as output_directory, tempfile.TemporaryDirectory() as peer_directory:
        commands = {
            "lasso_path": [*RENDER_COMMAND, "lasso_path", "--out", output_directory, "--force", "--quiet"]
        }
        for min_speedups, rounds in COMPARISONS:
            measurements = compare_commands(
                commands | {name: create_peer_command(name, peer_directory) for name in min_speedups}, rounds
            )
            lasso_path = measurements["lasso_path"]
            for name, min_speedup in min_speedups.items():
                check_goal(
                    f"times as fast as {name}",
                    measurements[name].seconds / lasso_path.seconds,
                    minimum=min_speedup,
                )
        check_goal("peak memory, MB", lasso_path.peak_megabytes, maximum=400)
        for extension in ("mp4", "gif"):
            check_goal(
                f"{extension}, kB",
                Path(output_directory, f"lasso_path.{extension}").stat().st_size / 1000,
                maximum=400,
            )
        check_goal("worst decoded frame, dB", compute_min_psnr(Path(output_directory)), minimum=42)
