"""The return value of a sweep scene: a callback that shows each fit, and the timing of the frames."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate
from typing import Any

import numpy as np

from shrinkage.kit.choice import select_poster_index
from shrinkage.kit.formatting import counted, format_norms
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.kit.page import Page
from shrinkage.layout.features import get_chosen_index
from shrinkage.models import Array, Tuned

FRAME_RATE = 5  # frames per second, at speed 1
FIRST_DURATION, PAUSE_DURATION, POSTER_DURATION, LAST_DURATION = 1.2, 1.0, 2.0, 1.6  # seconds, at speed 1
MIN_VISIBLE_CHANGE = 0.05  # as a fraction of the first fit's largest coefficient
MAX_IDLE_FRAME_COUNT = 5  # frames of a long idle opening that remain in a video


@dataclass
class Sweep:
    """An animation with one frame per fit.

    Parameters
    ----------
    show : callable
        `show(i)` updates the page to fit `i`. It must not depend on the previously shown fit.
    captions : sequence of str
        One short line per fit, which the player announces.
    poster : int
        The index of the fit that still formats show.
    pauses : collection of int
        The indices of other fits on which a video pauses.
    features : sequence of str
        The names of the columns of `coefficients`.
    coefficients : ndarray of shape (n_fits, n_features), optional
        The values for the JSON and the player's table.
    lambdas : ndarray of shape (n_fits,), optional
        Each fit's parameter value.
    events : sequence of dict
        The path's events, as `Event.to_json` returns them.
    skipped : collection of int
        The indices of fits that videos omit. The player still shows them.
    speed : float
        The playback speed, as a multiple of `FRAME_RATE`.
    chosen : int, optional
        The index of the chosen fit, for `--poster chosen`.
    """

    show: Callable[[int], None]
    captions: Sequence[str]
    poster: int
    pauses: Collection[int] = ()
    features: Sequence[str] = ()
    coefficients: Array | None = None
    lambdas: Array | None = None
    events: Sequence[dict[str, Any]] = field(default_factory=list)
    skipped: Collection[int] = ()
    speed: float = 1
    chosen: int | None = None

    def __len__(self) -> int:
        return len(self.captions)

    @property
    def key_frames(self) -> list[int]:
        """The ascending indices of the first fit, the pauses, the poster and the last fit."""
        return sorted({0, *self.pauses, self.poster, len(self) - 1})

    @property
    def frame_rate(self) -> Fraction:
        """Video frames per second."""
        return FRAME_RATE * Fraction(self.speed).limit_denominator(1000)

    @property
    def frame_counts(self) -> list[int]:
        """The number of video frames of each fit."""
        durations = dict.fromkeys(self.skipped, 0.0) | dict.fromkeys(self.pauses, PAUSE_DURATION)
        durations |= {0: FIRST_DURATION, len(self) - 1: LAST_DURATION, self.poster: POSTER_DURATION}
        return [round(durations[i] * FRAME_RATE) if i in durations else 1 for i in range(len(self))]

    def to_json(self) -> dict[str, Any]:
        """Return the sweep's entries of the scene's JSON. Times are in seconds."""
        frame_offsets = accumulate(self.frame_counts, initial=0)
        *start_times, duration = (float(offset / self.frame_rate) for offset in frame_offsets)
        return {
            "features": list(self.features),
            "lambdas": self.lambdas,
            "coefficients": self.coefficients,
            "events": self.events,
            "captions": self.captions,
            "times": start_times,
            "duration": duration,
            "frame_rate": float(self.frame_rate),
            "poster": self.poster,
            "key_frames": self.key_frames,
        }


def along(
    page: Page, model: Tuned, show: Callable[[int], None] | None = None, shown: Collection[int] | None = None
) -> Sweep:
    """Create a sweep over a model's path that pauses at the chosen fit and at events.

    Parameters
    ----------
    page : Page
        The laid-out page. The model's name and selection are added to `page.facts`.
    model : Tuned
        The model whose fits are the frames.
    show : callable, optional
        Updates the page to a fit index. By default, all callbacks registered with `page.follow` run, and
        videos skip most of an opening in which no coefficient changes visibly.
    shown : collection of int, optional
        The features whose events cause a pause. Defaults to all.

    Returns
    -------
    Sweep
    """
    feature_names, chosen_index = page.table.features, get_chosen_index(model)
    summaries = counted(page, model) if model.spec.is_sparse else format_norms(page, model)
    labels = ModelTranslator(page, model).format_parameter_labels()
    pauses = {event.fit for event in model.events if shown is None or event.feature in shown}
    page.facts.update(model=model.name)
    if chosen_index is not None:
        pauses.add(chosen_index)
        chosen_by = model.chosen_by if model.has_errors else None
        page.facts.update(best_lambda=model.best_lambda, chosen_by=chosen_by, rule=model.rule)
    return Sweep(
        show or page.show,
        captions=[page.say("common.colon").join(parts) for parts in zip(labels, summaries, strict=True)],
        poster=select_poster_index(model),
        pauses=pauses,
        features=feature_names,
        coefficients=model.coefficients,
        lambdas=model.lambdas,
        events=[event.to_json(feature_names) for event in model.events],
        skipped=() if show else _find_idle_fits(model.coefficients) - pauses,
        chosen=chosen_index,
    )


def _find_idle_fits(coefficients: Array) -> set[int]:
    """Return the indices to skip before the first visible change; none if that change comes early."""
    first_fit = coefficients[0]
    changes = (np.abs(fit - first_fit).max() for fit in coefficients)
    threshold = MIN_VISIBLE_CHANGE * np.abs(first_fit).max()
    idle_count = next((index for index, change in enumerate(changes) if change > threshold), 0)
    if idle_count <= 2 * MAX_IDLE_FRAME_COUNT:
        return set()
    retained_indices = np.linspace(0, idle_count, MAX_IDLE_FRAME_COUNT + 1).round().astype(int).tolist()
    return set(range(idle_count)) - set(retained_indices)
