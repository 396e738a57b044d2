"""Perspective projection, and convex solids with dashed hidden edges."""

from itertools import product

import numpy as np
from manim import ManimColor, VGroup
from numpy.typing import ArrayLike, NDArray

from shrinkage.films.shapes import PT, Shape
from shrinkage.layout.box import Box
from shrinkage.models import Array, compute_boundary_points, compute_l1_ratio_for_shape, outline_reaching

Mask = NDArray[np.bool_]
CAMERA_DISTANCE = 3.2  # relative to the largest extent of the scene
LIGHT_DIRECTION = np.array([-0.35, 0.75, 0.56])  # in camera coordinates: from the upper left
HIGHLIGHT_RADII = np.linspace(0.92, 0.2, 7)  # of the stacked discs that form the specular highlight
FILL_OPACITY = 0.82
OCTANTS = np.array(list(product((1, -1), repeat=3)))


class Viewpoint:
    """A perspective camera. At zero yaw and pitch, x points right, y up, and z toward the camera.

    Parameters
    ----------
    box : Box
        The viewport, in scene units.
    yaw, pitch : float
        Rotation about the y axis, and elevation, in degrees.
    ellipsoids : list of (ndarray of shape (3,), ndarray of shape (3, 3))
        The ellipsoids that fill the viewport, each as a center and a linear map of the unit sphere.

    Attributes
    ----------
    axes : ndarray of shape (3, 3)
        The camera's right, up and backward unit vectors.
    eye : ndarray of shape (3,)
        The camera's position.
    """

    def __init__(self, box: Box, yaw: float, pitch: float, ellipsoids: list[tuple[Array, Array]]) -> None:
        cos_yaw, cos_pitch = np.cos(np.radians([yaw, pitch]))
        sin_yaw, sin_pitch = np.sin(np.radians([yaw, pitch]))
        right, up = (cos_yaw, 0, -sin_yaw), (-sin_yaw * sin_pitch, cos_pitch, -cos_yaw * sin_pitch)
        self.axes = np.array([right, up, (sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch)])
        extents = [
            (self.axes @ center, np.linalg.norm(self.axes @ matrix, axis=1)) for center, matrix in ellipsoids
        ]
        bounds = np.array([center + sign * radii for center, radii in extents for sign in (1, -1)])
        size, target = np.ptp(bounds, axis=0), (bounds.min(axis=0) + bounds.max(axis=0)) / 2
        distance, self._viewport_center = CAMERA_DISTANCE * size.max(), np.array(box.centre)
        self._focal_length = distance * min(box.width / size[0], box.height / size[1])
        self.eye: Array = (target + np.array([0, 0, distance])) @ self.axes

    def project_points(self, points: ArrayLike) -> Array:
        """Project `points` of shape (..., 3) to scene units, of shape (..., 2)."""
        local = (np.asarray(points) - self.eye) @ self.axes.T
        return np.asarray(self._viewport_center + self._focal_length * local[..., :2] / -local[..., 2:])


def _create_circles(heights: ArrayLike, segment_count: int) -> Array:
    """Return circles on the unit sphere at `heights` along each axis: (n_circles, segment_count + 1, 3)."""
    z = np.reshape(heights, (-1, 1, 1))
    xy = outline_reaching(1, 0, segment_count + 1) * np.sqrt(1 - z**2)
    circles = np.concatenate([xy, np.broadcast_to(z, (*xy.shape[:2], 1))], axis=-1)
    return np.concatenate([np.roll(circles, shift, axis=-1) for shift in range(3)])


GREAT_CIRCLES, OCTAHEDRON_EDGES = _create_circles([0], 60), _create_circles([0], 4)  # one coordinate is zero
PARALLELS = _create_circles(np.sin(np.radians([-55, -27, 27, 55])), 48)[-4:]  # about the y axis
UNIT_CIRCLE = outline_reaching(1, 0, 81)[:-1]
SURFACE_SAMPLES = np.concatenate(
    [_create_circles(np.linspace(-0.72, 0.72, 13), 64).reshape(-1, 3), GREAT_CIRCLES.reshape(-1, 3)]
)


class Solid(VGroup):
    """A translucent ellipsoid or octahedron with dashed hidden edges. It is empty until `set_geometry`.

    Parameters
    ----------
    color : str
        Color of the edges and the fill.
    width : float, default=1
        Stroke width of the visible edges, in points.
    """

    def __init__(self, color: str, width: float = 1) -> None:
        self._silhouette = Shape(color, max(width, 1.4), fill=color, opacity=0.08)
        self._visible_edges = Shape(color, width)
        self._hidden_edges = Shape(color, 0.9, opacity=0.35, dashes=(4, 3.5))
        self._parallels = Shape(color, 0.7, opacity=0.45)
        super().__init__(self._silhouette, self._hidden_edges, self._parallels, self._visible_edges)

    def set_geometry(self, view: Viewpoint, center: Array, matrix: Array, sharpness: float = 0) -> None:
        """Draw the surface ``center + matrix @ p``, for p on a norm ball with axis intercepts ±1.

        Parameters
        ----------
        view : Viewpoint
            The camera.
        center : ndarray of shape (3,)
            Center of the solid.
        matrix : ndarray of shape (3, 3)
            An invertible linear map, or all zeros to draw nothing.
        sharpness : float, default=0
            Shape of the ball, from a sphere (0) to an octahedron (1).
        """
        if not matrix.any():
            for submobject in self:
                submobject.clear_points()
            return
        self._view = view
        self._center = center
        self._matrix = matrix
        self._l1_ratio = compute_l1_ratio_for_shape(sharpness, 1)
        self._local_eye = np.linalg.solve(matrix, view.eye - center)
        starts, ends, is_visible = self._project_segments(
            OCTAHEDRON_EDGES if sharpness == 1 else GREAT_CIRCLES
        )
        self._visible_edges.set_segments(starts[is_visible], ends[is_visible])
        self._hidden_edges.set_segments(starts[~is_visible], ends[~is_visible])
        if sharpness == 1:  # the edges already form the silhouette
            self._silhouette.clear_points()
            self._parallels.clear_points()
            return
        starts, ends, is_visible = self._project_segments(PARALLELS)
        self._parallels.set_segments(starts[is_visible], ends[is_visible])
        self._silhouette.polygons(
            self._sample_silhouette() if sharpness else self._compute_exact_silhouette()
        )

    @property
    def silhouette(self) -> Array:
        """The projected outline of an ellipsoid, of shape (n_points, 2), in scene units."""
        return np.asarray(self._silhouette.points[:, :2])

    def is_front_facing(self, directions: Array) -> Mask:
        """Return whether the surface faces the camera in each of the unit `directions`, of shape (..., 3)."""
        points, r = self._compute_surface_points(directions), self._l1_ratio
        normals, view_vectors = r * np.sign(points) + (1 - r) * points, self._local_eye - points
        # An edge is visible if either adjacent face is.
        return np.asarray(
            np.sum(normals * view_vectors + r * (points == 0) * np.abs(view_vectors), axis=-1) > 0
        )

    def _project_surface(self, directions: Array) -> Array:
        return self._view.project_points(
            self._center + self._compute_surface_points(directions) @ self._matrix.T
        )

    def _compute_surface_points(self, directions: Array) -> Array:
        return compute_boundary_points(directions, 1, self._l1_ratio) if self._l1_ratio else directions

    def _project_segments(self, curves: Array) -> tuple[Array, Array, Mask]:
        """Return the projected start and end of each segment of `curves`, and its visibility."""
        points, midpoints = self._project_surface(curves), curves[:, :-1] + curves[:, 1:]
        is_visible = self.is_front_facing(midpoints / np.linalg.norm(midpoints, axis=-1, keepdims=True))
        return points[:, :-1], points[:, 1:], is_visible

    def _compute_exact_silhouette(self) -> Array:
        """Project the circle on which the view rays are tangent to the unit sphere."""
        (x, y, z), distance = self._local_eye.tolist(), float(np.linalg.norm(self._local_eye))
        basis = np.array([(-z, 0, x), (x * y, -x * x - z * z, y * z)])  # orthogonal to the view direction
        basis *= np.sqrt(1 - distance**-2) / np.linalg.norm(basis, axis=1, keepdims=True)
        return self._project_surface(self._local_eye / distance**2 + UNIT_CIRCLE @ basis)

    def _sample_silhouette(self) -> Array:
        """Return the support point of the projected samples in each direction of `UNIT_CIRCLE`."""
        points = self._project_surface(SURFACE_SAMPLES)
        return np.asarray(points[(UNIT_CIRCLE @ points.T).argmax(axis=1)])


class ShadedSolid(Solid):
    """A `Solid` with a specular highlight as a sphere, and flat shading as an octahedron.

    Call `set_shading` before `set_geometry`.

    Parameters
    ----------
    color : str
        Initial color.
    background : str
        The stage's background color, with which the fill is blended.
    """

    def __init__(self, color: str, background: str) -> None:
        super().__init__(color, 1.9)
        self._background = ManimColor(background)
        self._highlights = [Shape(fill=color) for _ in HIGHLIGHT_RADII]
        self._faces = [Shape(fill=color) for _ in OCTANTS]
        self.submobjects[1:1] = [*self._highlights, *self._faces]

    def set_shading(self, color: ManimColor, sharpness: float, depth: float = 1) -> None:
        """Set the color and the shading.

        Parameters
        ----------
        color : manim.ManimColor
            Color of the edges and the fill.
        sharpness : float
            Blend from smooth shading (0) to flat shading (1).
        depth : float, default=1
            Strength of the depth cues. At 0, a sphere is drawn as a flat disc.
        """
        self._flatness, fill = sharpness**6, self._background.interpolate(color, 0.5)
        lighter = max(self._background, color, key=lambda candidate: candidate.to_rgb().sum())
        self._shades = fill.to_rgb(), fill.interpolate(lighter, 0.7).to_rgb()
        self._silhouette.set_stroke(color).set_fill(fill, FILL_OPACITY * (1 - self._flatness))
        self._visible_edges.set_stroke(color)
        self._hidden_edges.set_stroke(color, opacity=0.85 * depth)
        self._parallels.set_stroke(color, opacity=0.45 * depth * (1 - sharpness))
        VGroup(*self._highlights).set_fill(lighter, 0.1 * depth * (1 - sharpness) ** 2)

    def set_geometry(self, view: Viewpoint, center: Array, matrix: Array, sharpness: float = 0) -> None:
        """Draw the surface as `Solid.set_geometry` does, with the highlight and the shaded faces."""
        super().set_geometry(view, center, matrix, sharpness)
        light, origin = LIGHT_DIRECTION @ view.axes, view.project_points(center)
        radius = np.linalg.norm(self._silhouette.points[:, :2] - origin, axis=1).min(initial=np.inf)
        for fraction, disc in zip(HIGHLIGHT_RADII, self._highlights, strict=True):
            if sharpness < 1:
                disc.dots(origin + (1 - fraction) * radius * LIGHT_DIRECTION[:2], fraction * radius / PT)
            else:
                disc.clear_points()
        normals, (dark, bright) = OCTANTS / np.sqrt(3), self._shades
        triangles = view.project_points(center + OCTANTS[:, None] * np.eye(3) @ matrix.T)
        for face, triangle, intensity, is_visible in zip(
            self._faces, triangles, normals @ light, self.is_front_facing(normals), strict=True
        ):
            if is_visible and self._flatness:
                face.polygons(triangle)
                rgb = np.clip(dark + intensity * (bright - dark), 0, 1)
                face.fill_rgbas[0] = *rgb, FILL_OPACITY * self._flatness
            else:
                face.clear_points()
