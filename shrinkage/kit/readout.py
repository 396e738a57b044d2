"""The row of per-frame values below a sweep's title."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from shrinkage.kit.choice import describe_selection, is_choice_shown, select_poster_index
from shrinkage.kit.formatting import describe_events
from shrinkage.kit.label import Label
from shrinkage.kit.legend import Entry, draw_corner_legend
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.kit.page import Page
from shrinkage.layout.placed_text import LINE_HEIGHT, count_lines
from shrinkage.models import Event, Tuned

FIELD_GAP, MIN_NOTE_WIDTH = 18, 240  # layout units


class Readout:
    """A row of text fields that update with the sweep. It takes its height from the top of `page.free`.

    Parameters
    ----------
    page : Page
        The page to draw on.
    *fields : sequence of str
        For each field, one text per fit. A field is as wide as its longest text, and the first is bold.
    model : Tuned, optional
        Adds the parameter value as the first field, and a note on the selection rule as the last.
    events : sequence of Event
        Events to announce in the note. Requires `model`.
    key : Entry, optional
        A legend entry for the right end of the row, omitted if it does not fit.
    summarize : bool
        Whether the last frame describes the chosen fit, or else the parameter's range. Use it if that frame
        is a poster of the whole path. Requires `model` and one field.

    Attributes
    ----------
    labels : list of Label
        One artist per field.
    """

    def __init__(
        self,
        page: Page,
        *fields: Sequence[str],
        model: Tuned | None = None,
        events: Sequence[Event] = (),
        key: Entry | None = None,
        summarize: bool = False,
    ) -> None:
        self._page, self._summary_index = page, None
        self._fields: list[Sequence[str]] = []
        self.labels: list[Label] = []
        if page.is_hidden("readout"):
            return
        self._chosen_index = model.best if model and is_choice_shown(page, model) else None
        self._next_x, self._line_count, top = page.free.left, 0, page.free.top
        if model:
            self._add_field(ModelTranslator(page, model).format_parameter_labels())
        for texts in fields:
            self._add_field(texts)
        if model and (events or self._chosen_index is not None):
            self._add_field(self._format_notes(model, events))
        if key:
            draw_corner_legend(page, page.free.inset(left=self._next_x - page.free.left), key)
        page.free.take_top(self._line_count * LINE_HEIGHT + (2 if page.is_small else 5))
        if model and summarize:
            text, self._summary_index = self._format_summary(model, fields[0]), len(model.lambdas) - 1
            self._summary_label = page.label(text, page.free.left, top, role="muted", va="top")
        page.follow(self.show)
        self.show(select_poster_index(model) if model else 0)  # a still never calls `show`

    def _format_summary(self, model: Tuned, readings: Sequence[str]) -> str:
        page, translate = self._page, ModelTranslator(self._page, model)
        if self._chosen_index is None:
            low, high = map(translate.format_parameter_at, (0, -1))
            return translate("traces.range", low=low, high=high)
        values = {"reading": readings[model.best], "reason": describe_selection(page, model)[model.best]}
        text = translate("traces.summary", **values)
        if page.typeface.measure_width(text) > page.free.width:
            text = page.typeface.shorten_text(translate("traces.summary_briefly", **values), page.free.width)
        return text

    def _add_field(self, texts: Sequence[str]) -> None:
        page, free, is_bold = self._page, self._page.free, not self.labels
        texts = [page.typeface.wrap_text(text, free.width, bold=is_bold) for text in texts]
        width = max(page.typeface.measure_width(text, bold=is_bold) for text in set(texts))
        if self.labels and self._next_x + width > free.right:
            free.take_top(self._line_count * LINE_HEIGHT)
            self._next_x, self._line_count = free.left, 0
        self.labels.append(page.label("", self._next_x, free.top, bold=is_bold, va="top"))
        self._fields.append(texts)
        self._next_x = self._next_x + width + FIELD_GAP
        self._line_count = max(self._line_count, *map(count_lines, texts))

    def _format_notes(self, model: Tuned, events: Sequence[Event]) -> list[str]:
        page = self._page
        selection_notes = {} if self._chosen_index is None else describe_selection(page, model)
        max_width = page.free.right - self._next_x
        if max_width < max([MIN_NOTE_WIDTH, *map(page.typeface.measure_width, selection_notes.values())]):
            max_width = page.free.width  # the note wraps to a new row
        events_by_fit = groupby(sorted(events, key=attrgetter("fit")), key=attrgetter("fit"))
        notes = {
            index: describe_events(page, model, list(group), max_width) for index, group in events_by_fit
        }
        for index, selection_note in selection_notes.items():
            combined = selection_note + page.say("common.semicolon") + notes.get(index, "")
            can_combine = index in notes and page.typeface.measure_width(combined) <= max_width
            notes[index] = combined if can_combine else selection_note
        return [notes.get(index, "") for index in range(len(model.lambdas))]

    def show(self, fit_index: int) -> None:
        """Update every field to the fit at `fit_index`."""
        colors, is_summary = self._page.theme.text, fit_index == self._summary_index
        if self._summary_index is not None:
            self._summary_label.set_visible(is_summary)
        for label, texts in zip(self.labels, self._fields, strict=True):
            is_emphasized = fit_index == self._chosen_index and label is self.labels[0]
            label.set_content(
                "" if is_summary else texts[fit_index], colors["chosen" if is_emphasized else "ink"]
            )
