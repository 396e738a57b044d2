"""Comparing every sweep and still with its baseline, against rendering them."""

import tempfile

from benchmarks.timing import RENDER_COMMAND, check_goal, compare_commands, time_command
from shrinkage.catalogue import list_built_in_scenes


def main() -> None:
    print("Visual tests: every sweep and still, with each command's defaults")
    # By name, since a group would add `results` to the render alone.
    scenes = [scene.name for scene in list_built_in_scenes() if scene.kind != "film"]
    with tempfile.TemporaryDirectory() as directory:
        common_arguments = [*scenes, "--quiet", "--out", directory]
        baseline = ["--baseline", f"{directory}/baselines"]
        time_command([*RENDER_COMMAND, "approve", *common_arguments, *baseline])
        measurements = compare_commands(
            {
                "render": [*RENDER_COMMAND, *common_arguments, "--force"],
                "compare": [*RENDER_COMMAND, "compare", *common_arguments, *baseline],
            }
        )
    check_goal(
        "compare time / render time",
        measurements["compare"].seconds / measurements["render"].seconds,
        maximum=1,
    )


if __name__ == "__main__":
    main()
