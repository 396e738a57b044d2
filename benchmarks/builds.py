"""Uncached and fully cached builds of `chapters`, and the time of each scene."""

import tempfile
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.sweep import create_peer_command
from benchmarks.timing import RENDER_COMMAND, check_goal, compare_commands, time_command
from shrinkage.catalogue import find_scenes

RESAMPLING_SCENES = "ridge_steadiness", "lasso_stability", "elastic_net_grid"


def main() -> None:
    with tempfile.TemporaryDirectory() as output_directory, tempfile.TemporaryDirectory() as peer_directory:
        chapters = [*RENDER_COMMAND, "chapters", "--out", output_directory, "--quiet"]
        measurements = compare_commands(
            {
                "chapters, uncached": [*chapters, "--force"],
                "chapters, cached": chapters,
                "funcanimation": create_peer_command("funcanimation", peer_directory),
                "tuned": create_peer_command("tuned", peer_directory),
            }
        )
        seconds = {name: measurement.seconds for name, measurement in measurements.items()}
        check_goal(
            "chapters / funcanimation", seconds["chapters, uncached"] / seconds["funcanimation"], maximum=0.6
        )
        check_goal("tuned / cached", seconds["tuned"] / seconds["chapters, cached"], minimum=30)

        scene_seconds = {}
        for scene in find_scenes("all"):
            if scene.kind in ("sweep", "still"):
                command = [*RENDER_COMMAND, scene.name, "--out", output_directory, "--quiet", "--force"]
                scene_seconds[scene.name] = time_command(command).seconds
                print(f"  {scene.name:<34}{scene_seconds[scene.name]:8.3f} s")
        for group, max_renders in ("chapters", 2), ("all", 3):
            names = {scene.name for scene in find_scenes(group)} & scene_seconds.keys()
            slowest = max(names, key=scene_seconds.get)
            ratio = scene_seconds[slowest] / scene_seconds["lasso_path"]
            check_goal(f"slowest scene of {group} ({slowest}) / lasso_path", ratio, maximum=max_renders)

        long_table = Path(peer_directory, "long.csv")
        values = np.random.default_rng(0).normal(size=(100_000, 21))
        values[:, -1] += values[:, :5].sum(axis=1)
        header = ",".join([*(f"x{index}" for index in range(20)), "y"])
        np.savetxt(long_table, values, "%.4f", ",", header=header, comments="")
        for data, name in product(("wide", long_table), RESAMPLING_SCENES):
            seconds = time_command(
                [*RENDER_COMMAND, name, "--data", str(data), "--out", output_directory, "--quiet"]
            ).seconds
            check_goal(f"{name} on {Path(data).stem}, s", seconds, maximum=10)
