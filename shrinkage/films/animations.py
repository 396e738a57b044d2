"""Animations that neither copy mobjects nor interpolate their points, so data is never tweened."""

from collections.abc import Callable
from typing import Any

from manim import Animation, Group, Mobject, Scene, VMobject, rate_functions

from shrinkage.models import Array


class Vary(Animation):
    """Call a function in every frame with an interpolated number.

    Parameters
    ----------
    show : callable
        Updates mobjects for a number. For posters and visual tests it may be called only with `end`, so
        the result should not depend on earlier calls.
    start, end : float, default=0, 1
        The range. The last call receives exactly `end`.
    log : bool, default=False
        Interpolate geometrically, as for λ. `start` and `end` must then be positive.
    **kwargs
        Passed to `manim.Animation`, such as `run_time` and `rate_func` (default: ease in and out).
    """

    def __init__(
        self,
        show: Callable[[float], object],
        start: float = 0,
        end: float = 1,
        *,
        log: bool = False,
        **kwargs: Any,
    ) -> None:
        kwargs.setdefault("rate_func", rate_functions.ease_in_out_sine)
        super().__init__(None, introducer=True, remover=True, **kwargs)
        self._callback, self._start, self._end, self._is_log = show, float(start), float(end), log

    def begin(self) -> None:
        """Skip the initial `interpolate(0)`, so that several instances can run in succession."""

    def interpolate(self, alpha: float) -> None:
        """Call `show` with the number at time fraction `alpha`."""
        start, end, progress = self._start, self._end, self.rate_func(min(max(alpha, 0), 1))
        value = start * (end / start) ** progress if self._is_log else start + (end - start) * progress
        self._callback(end if progress == 1 else value)


class _Fade(Animation):
    def __init__(self, *mobjects: VMobject, **kwargs: Any) -> None:
        super().__init__(None, introducer=True, remover=True, **{"run_time": 0.5, **kwargs})
        self._targets = mobjects
        self._opacities: list[tuple[Array, Array]] = []

    def begin(self) -> None:
        family: list[Mobject] = [member for mobject in self._targets for member in mobject.get_family()]
        shapes = [member for member in family if isinstance(member, VMobject)]
        colors = [rgbas for shape in shapes for rgbas in (shape.get_fill_rgbas(), shape.get_stroke_rgbas())]
        self._opacities = [(rgbas, rgbas[:, 3].copy()) for rgbas in colors]
        self.interpolate(0)

    def _scale_opacity(self, factor: float) -> None:
        for rgbas, initial_opacity in self._opacities:
            rgbas[:, 3] = factor * initial_opacity


class Appear(_Fade):
    """Add mobjects to the stage and fade them in. Unlike with `FadeIn`, they can change during the fade.

    Parameters
    ----------
    *mobjects : manim.VMobject
        The mobjects to add.
    **kwargs
        Passed to `manim.Animation`. `run_time` defaults to 0.5 seconds.
    """

    def __init__(self, *mobjects: VMobject, **kwargs: Any) -> None:
        super().__init__(*mobjects, **kwargs)
        self.mobject: Any = Group(*mobjects)
        self.remover = False

    def clean_up_from_scene(self, scene: Scene) -> None:
        """Replace the temporary group in `scene` with its members."""
        scene.remove(self.mobject).add(*self._targets)

    def interpolate(self, alpha: float) -> None:
        """Set the opacity for time fraction `alpha`."""
        self._scale_opacity(self.rate_func(alpha))


class Vanish(_Fade):
    """Fade mobjects out and remove them from the stage. They can be added again.

    Parameters
    ----------
    *mobjects : manim.VMobject
        The mobjects to remove.
    **kwargs
        Passed to `manim.Animation`. `run_time` defaults to 0.5 seconds.
    """

    def interpolate(self, alpha: float) -> None:
        """Set the opacity for time fraction `alpha`."""
        self._scale_opacity(1 - self.rate_func(alpha))

    def clean_up_from_scene(self, scene: Scene) -> None:
        """Remove the mobjects from `scene`, and restore their opacity."""
        super().clean_up_from_scene(scene)
        scene.remove(*(member for mobject in self._targets for member in mobject.get_family()))
        self._scale_opacity(1)
