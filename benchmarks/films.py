"""Each film against a conventional Manim scene, both uncached at 1080p30."""

import sys
import tempfile
from pathlib import Path

import av

from benchmarks.timing import RENDER_COMMAND, ROOT, check_goal, compare_commands
from shrinkage.catalogue import find_scenes

PEER_NAME = "stock Manim"  # its film differs, so speeds are in seconds of video per second
MIN_SPEEDUPS = {"elastic_net_film": 4.0, "polytope_film": 4.0}
DEFAULT_MIN_SPEEDUP = 5.0


def get_video_duration(path: Path) -> float:
    with av.open(path) as video:
        return video.duration / av.time_base


def main() -> None:
    print("Films at 1920x1080 and 30 frames a second, whole process")
    films = [scene.name for scene in find_scenes("films")]
    with tempfile.TemporaryDirectory() as directory:
        commands = {
            PEER_NAME: [sys.executable, str(ROOT / "benchmarks" / "peers" / "stock_film.py"), directory]
        }
        commands |= {
            name: [*RENDER_COMMAND, name, "--force", "--quiet", "--out", directory] for name in films
        }
        measurements = compare_commands(commands)
        file_stems = {PEER_NAME: "film"} | {name: name for name in films}
        speeds = {
            name: get_video_duration(Path(directory, f"{stem}.mp4")) / measurements[name].seconds
            for name, stem in file_stems.items()
        }
    for name, speed in speeds.items():
        print(f"  {name:<34}{speed:8.2f} s of video a second")
    for name in films:
        check_goal(
            f"{name}, times the peer's speed",
            speeds[name] / speeds[PEER_NAME],
            minimum=MIN_SPEEDUPS.get(name, DEFAULT_MIN_SPEEDUP),
        )
        check_goal(f"{name}, peak MB", measurements[name].peak_megabytes, maximum=1000)


if __name__ == "__main__":
    main()
