"""A Manim camera that repaints only dirty regions, and a renderer that passes frames to a callback."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import dist
from operator import attrgetter, itemgetter
from typing import Any, Self

import cairo
import numpy as np
from manim import Camera, LineJointType, Mobject, PMobject, Scene, VMobject
from manim.mobject.types.image_mobject import AbstractImageMobject
from manim.renderer.cairo_renderer import CairoRenderer
from manim.utils.iterables import remove_list_redundancies

from shrinkage.films.beats import FRAME_RATE, Pixels
from shrinkage.films.shapes import Shape

Rectangle = tuple[float, float, float, float]  # left, top, right and bottom, in pixels
JOIN_TOLERANCE = 1e-6  # as in Manim: curves with closer endpoints belong to one subpath
MITER_LIMIT = 10  # Cairo's default: the maximum miter length, in half line widths


@dataclass
class _ShapeState:
    points: bytes
    style: tuple[object, ...]
    bounds: Rectangle
    path: cairo.Path | None = None


class DashedStrokeCamera(Camera):
    """A camera that passes the `dashes` attribute of a shape to Cairo."""

    def apply_stroke(self, ctx: Any, vmobject: VMobject, background: bool = False) -> Self:
        ctx.set_dash(vars(vmobject).get("dashes", ()))
        return super().apply_stroke(ctx, vmobject, background)


class IncrementalCamera(DashedStrokeCamera):
    """A camera that retains the previous frame, and repaints only the bounds of modified shapes."""

    def __init__(self) -> None:
        super().__init__()
        self._states: dict[VMobject, _ShapeState] | None = {}

    def render_frame(self, mobjects: list[Mobject]) -> Pixels:
        """Rasterize `mobjects` to RGBA. The next call overwrites the returned array."""
        drawables = remove_list_redundancies([*_iter_drawables(mobjects)])
        drawables.sort(key=attrgetter("z_index"))
        shapes = [item for item in drawables if isinstance(item, VMobject) and not item.background_image]
        if len(shapes) < len(drawables):  # images and point clouds bypass Cairo, and thus its clip region
            self._states = None
            self.reset().capture_mobjects(mobjects)
            return np.asarray(self.pixel_array, np.uint8)
        previous = self._states
        self._states = current = {shape: self._capture_state(shape) for shape in shapes}
        if previous is None or [s for s in previous if s in current] != [s for s in shapes if s in previous]:
            dirty: list[Rectangle] = [(0, 0, self.pixel_width, self.pixel_height)]
        else:
            dirty = [state.bounds for shape, state in current.items() if state is not previous.get(shape)]
            dirty += [state.bounds for shape, state in previous.items() if state is not current.get(shape)]
        limits = [self.pixel_width, self.pixel_height] * 2
        rectangles = np.clip(np.nan_to_num(dirty).reshape(-1, 4), 0, limits).astype(int).tolist()
        for band in _group_overlapping(rectangles, 1):
            for region in _group_overlapping(band, 0):
                lefts, tops, rights, bottoms = zip(*region, strict=True)
                self._repaint_region(current, min(lefts), min(tops), max(rights), max(bottoms))
        return np.asarray(self.pixel_array, np.uint8)

    def invalidate_frame(self) -> None:
        """Force the next `render_frame` to repaint the whole frame."""
        self._states = None

    def compute_bounds(self, mobject: Mobject, margin: float = 0) -> Rectangle:
        """Return the pixel bounds of `mobject.points`, extended by `margin` scene units."""
        scale, (x, y, _) = self.pixel_width / self.frame_width, np.ascontiguousarray(mobject.points.T)
        columns, rows, pad = (
            self.pixel_width / 2 + scale * x,
            self.pixel_height / 2 - scale * y,
            margin * scale,
        )
        return columns.min() - pad, rows.min() - pad, columns.max() + pad, rows.max() + pad

    def _capture_state(self, shape: VMobject) -> _ShapeState:
        """Return the state of `shape`, which is the previous object if nothing changed."""
        points, widths = shape.points.tobytes(), (shape.stroke_width, shape.background_stroke_width)
        colors = shape.fill_rgbas, shape.stroke_rgbas, shape.background_stroke_rgbas
        sheen = np.asarray(shape.sheen_direction).tobytes()
        style = widths, shape.joint_type, shape.cap_style, sheen, *map(np.ndarray.tobytes, colors)
        previous = (self._states or {}).get(shape)
        if previous and previous.points == points:
            if previous.style == style:
                return previous
            if previous.style[0] == widths:
                return _ShapeState(points, style, previous.bounds, previous.path)
        miter = 1 if shape.joint_type == LineJointType.ROUND else MITER_LIMIT
        margin = max(widths) * self.cairo_line_width_multiple * miter * 0.75  # > √2/2, for square caps
        margin += 2 * self.frame_width / self.pixel_width
        return _ShapeState(points, style, self.compute_bounds(shape, margin))

    def _repaint_region(
        self, states: dict[VMobject, _ShapeState], left: int, top: int, right: int, bottom: int
    ) -> None:
        assert self.background is not None
        self.pixel_array.view(np.uint32)[top:bottom, left:right] = self.background[0, 0].view(np.uint32)[0]
        ctx = self.get_cairo_context(self.pixel_array)
        scene_matrix = ctx.get_matrix()
        ctx.new_path()
        ctx.identity_matrix()
        ctx.rectangle(left, top, right - left, bottom - top)
        ctx.clip()
        ctx.set_matrix(scene_matrix)
        for shape, state in states.items():
            x0, y0, x1, y1 = state.bounds
            if x0 < right and x1 > left and y0 < bottom and y1 > top:
                ctx.new_path()
                if state.path is None:
                    _build_cairo_path(ctx, shape)
                    state.path = ctx.copy_path()
                else:
                    ctx.append_path(state.path)
                if shape.background_stroke_width:
                    self.apply_stroke(ctx, shape, background=True)
                if len(shape.fill_rgbas) > 1 or shape.fill_rgbas[0, 3]:
                    self.apply_fill(ctx, shape)
                if shape.stroke_width:
                    self.apply_stroke(ctx, shape)
        ctx.reset_clip()


def _group_overlapping(rectangles: list[list[int]], axis: int) -> list[list[list[int]]]:
    """Group `rectangles` whose intervals overlap along `axis` (0 for x, 1 for y)."""
    groups, end = list[list[list[int]]](), -1
    for rectangle in sorted(rectangles, key=itemgetter(axis)):
        if rectangle[axis] > end:
            groups.append([])
        groups[-1].append(rectangle)
        end = max(end, rectangle[axis + 2])
    return groups


def _iter_drawables(mobjects: list[Mobject]) -> Iterator[Mobject]:
    """Yield the mobjects and descendants that have points, in preorder."""
    for mobject in mobjects:
        if isinstance(mobject, (VMobject, PMobject, AbstractImageMobject)) and len(mobject.points):
            yield mobject
        if mobject.submobjects:
            yield from _iter_drawables(mobject.submobjects)


def _build_cairo_path(ctx: Any, shape: VMobject) -> None:
    """Build the same path as `Camera.set_cairo_context_path`, with less overhead per curve."""
    curves = shape.points[: len(shape.points) // 4 * 4, :2].reshape(-1, 8)
    breaks = (np.abs(curves[1:, :2] - curves[:-1, 6:]).max(axis=1) > JOIN_TOLERANCE).nonzero()[0] + 1
    add_segment, segments = ctx.curve_to, curves[:, 2:]
    if (
        isinstance(shape, Shape)
        and (np.abs(curves[:, :4] - 2 * curves[:, 2:6] + curves[:, 4:]) < 1e-12).all()
    ):
        add_segment, segments = ctx.line_to, curves[:, 6:]  # all curves are linear
    for start, stop in pairwise([0, *breaks.tolist(), len(segments)] if len(segments) else []):
        ctx.move_to(*(origin := curves[start, :2].tolist()))
        for segment in segments[start:stop].tolist():
            add_segment(*segment)
        if dist(origin, segment[-2:]) <= JOIN_TOLERANCE:
            ctx.close_path()


class FilmRenderer(CairoRenderer):
    """A renderer that passes frames to callbacks. Without callbacks, it only advances the time.

    Attributes
    ----------
    write_frame : callable or None
        Called with the pixels of each frame and its repeat count.
    on_frame : callable or None
        Called with the scene in each frame, without rasterization.
    frame_count : int
        Number of frames elapsed.
    """

    camera: IncrementalCamera

    def __init__(self) -> None:
        super().__init__(camera_class=IncrementalCamera)
        self.write_frame: Callable[[Pixels, int], None] | None = None
        self.on_frame: Callable[[Scene], None] | None = None
        self.frame_count = 0

    def play(self, scene: Scene, *args: Any, **kwargs: Any) -> None:
        scene.compile_animation_data(*args, **kwargs)
        scene.begin_animations()
        if scene.is_current_animation_frozen_frame():
            self._emit_frame(scene, round(scene.duration * FRAME_RATE))
        else:
            self.skip_animations = not (self.write_frame or self.on_frame or _needs_every_frame(scene))
            scene.play_internal()
            scene.update_mobjects(0)
        self.num_plays += 1

    def render(self, scene: Scene, time: float, moving_mobjects: object = None) -> None:
        repeat_count = len(np.arange(0, scene.duration, 1 / FRAME_RATE)) if self.skip_animations else 1
        self._emit_frame(scene, repeat_count)

    def capture_frame(self, scene: Scene) -> Pixels:
        """Rasterize the current state of `scene`. The next call overwrites the returned array."""
        return self.camera.render_frame([*scene.mobjects, *scene.foreground_mobjects])

    def _emit_frame(self, scene: Scene, repeat_count: int) -> None:
        self.frame_count += repeat_count
        self.time = self.frame_count / FRAME_RATE
        if self.on_frame:
            self.on_frame(scene)
        if self.write_frame:
            self.write_frame(self.capture_frame(scene), repeat_count)


def _needs_every_frame(scene: Scene) -> bool:
    """Return whether updaters or a stop condition make the final state depend on intermediate frames."""
    has_updaters = any(mobject.updaters for mobject in scene.get_mobject_family_members())
    return bool(has_updaters or scene.updaters or scene.stop_condition)
