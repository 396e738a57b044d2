"""A slide deck's build time, uncached and cached, against rendering its videos and images."""

import tempfile
from pathlib import Path

from benchmarks.timing import RENDER_COMMAND, check_goal, compare_commands


def main() -> None:
    with tempfile.TemporaryDirectory() as output_directory:
        deck = [*RENDER_COMMAND, "slides", "lasso", "--out", output_directory, "--quiet"]
        figures = [
            *RENDER_COMMAND,
            "lasso",
            "--format",
            "mp4,png,pdf",
            "--out",
            output_directory,
            "--quiet",
            "--force",
        ]
        measurements = compare_commands(
            {
                "the lasso's deck": [*deck, "--force"],
                "the deck, cached": deck,
                "the deck as a PDF alone": [*deck, "--force", "--format", "pdf", "--name", "alone"],
                "its figures, with no key frames": figures,
            }
        )
        for path in (Path(output_directory, "slides.pptx"), Path(output_directory, "slides.pdf")):
            print(f"  {path.name:<36}{path.stat().st_size / 1e6:8.2f} MB")
        seconds = {name: measurement.seconds for name, measurement in measurements.items()}
        ratio = seconds["the lasso's deck"] / seconds["its figures, with no key frames"]
        check_goal("deck / its figures", ratio, maximum=3)
