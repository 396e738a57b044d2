"""Sample a film's motion between its beats from the mobjects' geometry, without rendering frames."""

import numpy as np
from manim import Scene, VMobject, config
from manim.utils.family import extract_mobject_family_members

from shrinkage.visual.tolerances import POSITION_TOLERANCE

_SAMPLE_INTERVAL = 4  # frames
_FRAME_WIDTH = 700  # in stored units, equal to the default page width


class MotionRecorder:
    """A per-frame callback that samples nine summary statistics of a Manim scene."""

    def __init__(self) -> None:
        self._samples: list[tuple[float, np.ndarray]] = []
        self._frame_count = 0

    def __call__(self, scene: Scene) -> None:
        self._frame_count += 1
        if self._frame_count % _SAMPLE_INTERVAL == 0:
            self._samples.append((scene.time, _compute_statistics(scene)))

    def get_samples(self, start: float, end: float) -> list[list[float]]:
        """Return a `[time, *statistics]` row for each sample in (`start`, `end`], in seconds.

        The first row's statistics are subtracted, so static mobjects contribute nothing.
        """
        samples = [(time, sums) for time, sums in self._samples if start < time <= end]
        return [
            [round(time, 2), *POSITION_TOLERANCE.serialize_values(sums - samples[0][1])]
            for time, sums in samples
        ]


def _compute_statistics(scene: Scene) -> np.ndarray:
    """Sum positions, standard deviations and colors, weighted by opacity. The mobject order is irrelevant."""
    sums = np.zeros(9)
    origin_offset = np.array([config.frame_width, config.frame_height]) / 2
    for mobject in extract_mobject_family_members(scene.mobjects, only_those_with_points=True):
        points = np.nan_to_num(mobject.points[:, :2] + origin_offset) * _FRAME_WIDTH / config.frame_width
        colors = [np.ones(4)]
        if isinstance(mobject, VMobject):
            colors = [mobject.get_fill_rgbas()[0]]
            if mobject.get_stroke_width():
                colors.append(mobject.get_stroke_rgbas()[0])
        # The distance from the origin detects two mobjects whose displacements cancel.
        geometry = [*points.mean(axis=0), *points.std(axis=0), np.hypot(*points.T).mean()]
        for *rgb, opacity in colors:
            sums += opacity * np.array([*geometry, *np.multiply(rgb, 25), 25])
    return sums
