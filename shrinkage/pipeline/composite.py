"""Draw a target A+B: one still with a lettered panel for each scene."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from string import ascii_lowercase
from typing import Self

from matplotlib.axes import Axes

from shrinkage.catalogue import Scene
from shrinkage.context import Context
from shrinkage.errors import Unsuitable, UsageError
from shrinkage.kit import Box
from shrinkage.kit.page import BACKGROUND_ZORDER, Page
from shrinkage.kit.page_builder import remove_subfigure
from shrinkage.kit.panel_layout import align_panels
from shrinkage.pipeline.drawing import build_scene_page
from shrinkage.pipeline.scene_code import SceneCode, create_scene_code
from shrinkage.player.alt_text import get_alt_text
from shrinkage.storage.files import get_relative_path
from shrinkage.text.text_block import compute_text_height
from shrinkage.text.typeset import EM

PREFERRED_ASPECT_RATIO = 1.3  # of a cell
EMPTY_CELL_COST = 0.25
MAX_ALIGNMENT_LOSS = 0.5  # of a data area's width or height
OUTWARD = {"left": -1, "bottom": -1, "right": 1, "top": 1}  # in the order of a Bbox's extents
HEADING_MARGIN, HEADING_GAP = 10, 5  # layout units: around the headings, and after a letter


class CompositeCode(SceneCode):
    """A synthetic module whose `still` draws the parts of a target A+B."""

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self._parts = [create_scene_code(part) for part in scene.parts]

    @contextmanager
    def execute(self) -> Iterator[Self]:
        """Execute the code of every part."""
        with ExitStack() as stack:
            parts = [stack.enter_context(part.execute()) for part in self._parts]
            vars(self.module)["still"] = lambda page: draw_composite(page, parts)
            yield self

    @property
    def reads(self) -> list[str] | None:
        """The `reads` of all parts, relative to the directory of `scene.path`; None if one is undeclared."""
        paths = []
        for part in self._parts:
            if (names := part.reads) is None:
                return None
            paths += [part.scene.path.parent / name for name in names]
        return [get_relative_path(path, self.scene.path.parent) for path in paths]

    @property
    def libraries(self) -> set[str]:
        """The `libraries` of all parts."""
        return {name for part in self._parts for name in part.libraries}


def draw_composite(page: Page, parts: Sequence[SceneCode]) -> None:
    """Draw each of `parts`, or its poster, in a cell of a grid on `page`, under its letter and its title.

    --title is one title above the grid, in place of the parts' titles.
    """
    if isinstance(page.settings.title, str):
        page.title("")
    rows = _create_cells(page, parts)
    letters = [f"({letter})" for letter in ascii_lowercase[: len(parts)]]
    indent = page.typeface.measure_width(letters[0], bold=True) + HEADING_GAP
    heading_width = rows[0][0].width - indent - 2 * HEADING_MARGIN

    def format_heading(part_page: Page) -> str:
        title = part_page.default_title if page.settings.title is True else ""
        return page.typeface.wrap_text(title, heading_width, bold=True)

    part_pages: list[Page] = []
    for row in rows:
        row_parts, heading_height = parts[len(part_pages) :], compute_text_height(letters[0])
        row_pages = _draw_row(page, row_parts, row, heading_height)
        # A title is known only after its scene has run.
        required_height = max(compute_text_height(format_heading(part_page)) for part_page in row_pages)
        if required_height > heading_height:
            for part_page in row_pages:
                remove_subfigure(part_page.figure)
            row_pages = _draw_row(page, row_parts, row, required_height)
        for cell, part_page in zip(row, row_pages, strict=True):
            texts = {0.0: letters[len(part_pages)], indent: format_heading(part_page)}
            for offset, text in texts.items():
                x = cell.left + HEADING_MARGIN + offset
                page.label(text, x, cell.top, bold=True, va="top", zorder=BACKGROUND_ZORDER)
            part_pages.append(part_page)
    _align_parts(part_pages, len(rows[0]))
    _describe_parts(page, parts, part_pages, letters)


def _create_cells(page: Page, parts: Sequence[SceneCode]) -> list[list[Box]]:
    """Return the box of each part, by row. A narrow page has one column."""
    column_count = page.settings.columns
    if column_count and column_count > len(parts):
        raise UsageError(f"--columns can be at most {len(parts)}, the number of panels, not {column_count}.")
    if page.settings.narrow:  # --columns is for the wide layout, of which a player shows this variant
        heights = [build_scene_page(_create_part_context(page, part), part)[0].height for part in parts]
        boxes = page.boxes(*((page.width, height + 50) for height in heights))
        return [[Box(0, box.bottom, page.width, box.top)] for box in boxes]
    area = Box(0, 0, page.width, page.free.top)

    def compute_cost(count: int) -> float:
        row_count = math.ceil(len(parts) / count)
        aspect_ratio = (area.width / count) / (area.height / row_count)
        empty_count = count * row_count - len(parts)
        return abs(math.log(aspect_ratio / PREFERRED_ASPECT_RATIO)) + EMPTY_CELL_COST * empty_count

    column_count = column_count or min(range(1, len(parts) + 1), key=compute_cost)
    row_boxes = area.rows(*[1] * math.ceil(len(parts) / column_count), gap=HEADING_GAP)
    cells = [cell for row_box in row_boxes for cell in row_box.columns(*[1] * column_count, gap=0)][
        : len(parts)
    ]
    return [cells[start : start + column_count] for start in range(0, len(cells), column_count)]


def _create_part_context(page: Page, part: SceneCode) -> Context:
    context = page.copy_with_settings(title=False)
    translator = page.say.copy_for_scene(part.module)
    return replace(context, theme=page.theme, say=translator, scene_notices=page.scene_notices)


def _draw_row(
    page: Page, parts: Sequence[SceneCode], cells: Sequence[Box], heading_height: float
) -> list[Page]:
    part_pages, font_size = [], None if page.points_per_unit == 1 else EM * page.points_per_unit
    for part, cell in zip(parts, cells, strict=False):
        corners = cell.inset(top=heading_height - HEADING_GAP).corners[::2]
        bounds = (page.layout_transform - page.figure.transSubfigure).transform(corners).ravel()
        try:
            part_page, sweep = build_scene_page(
                _create_part_context(page, part),
                part,
                parent=page.figure,
                bounds=tuple(bounds),
                font_size=font_size,
            )
        except Unsuitable as error:
            raise Unsuitable(f"{part.scene.name}: {error}") from error
        if sweep:
            sweep.show(sweep.poster)
            part_page.facts["poster_caption"] = sweep.captions[sweep.poster]
        part_pages.append(part_page)
    return part_pages


def _align_parts(part_pages: Sequence[Page], column_count: int) -> None:
    """Align the outer data areas of the parts: top and bottom in each row, left and right in each column."""
    rows = [part_pages[start : start + column_count] for start in range(0, len(part_pages), column_count)]
    columns = [part_pages[start::column_count] for start in range(column_count)]
    groups = [(row, side) for row in rows for side in ("top", "bottom")]
    groups += [(column, side) for column in columns for side in ("left", "right")]
    for page in part_pages:
        for axes in page.layouts:
            page.get_data_area(axes)  # applies the limits and labels that were set after the scene
    for pages, side in groups:
        if len(pages) > 1:
            panels = [axes for page in pages for axes in _find_outer_panels(page, side)]
            align_panels(_drop_outliers(panels, side), side)


def _find_outer_panels(page: Page, side: str) -> list[Axes]:
    """Return the panels of `page` whose boxes are outermost on `side`, and that can be resized alone."""
    boxes = {
        axes: layout.box
        for axes, layout in page.layouts.items()
        if axes.get_visible() and axes in page.figure.axes
    }
    edges = {axes: OUTWARD[side] * getattr(box, side) for axes, box in boxes.items()}
    panels = [axes for axes, edge in edges.items() if edge > max(edges.values()) - 2 * EM]
    # With a fixed aspect ratio, moving the edge of only some panels would give them another scale.
    return [axes for axes in panels if axes.get_aspect() == "auto" or len(panels) == len(boxes)]


def _drop_outliers(panels: Sequence[Axes], side: str) -> list[Axes]:
    """Return `panels` without those whose margin on `side` would take too much from the others."""
    length_name = "height" if side in ("top", "bottom") else "width"
    edges = {axes: OUTWARD[side] * axes.bbox.extents[list(OUTWARD).index(side)] for axes in panels}
    min_edges = [edge - MAX_ALIGNMENT_LOSS * getattr(axes.bbox, length_name) for axes, edge in edges.items()]
    return [axes for axes, edge in edges.items() if edge >= max(min_edges)]


def _describe_parts(
    page: Page, parts: Sequence[SceneCode], part_pages: Sequence[Page], letters: Sequence[str]
) -> None:
    """Set the title, the alt text, the facts and the named axes of `page` from those of its parts."""
    titles, records = [], []
    for part, part_page, letter in zip(parts, part_pages, letters, strict=True):
        if part_page.default_title:
            titles.append(f"{letter} {part_page.default_title}")
        record = {
            "scene": part.scene.name,
            "letter": letter[1],
            "title": part_page.default_title,
            **part_page.facts,
        }
        records.append(record)
        page.mention(f"{letter} {get_alt_text(record, show_title=False)}")
        page.axes.update({f"{letter[1]}.{name}": axes for name, axes in part_page.axes.items()})
    page.main_axes = part_pages[0].main_axes
    page.default_title = page.say("common.semicolon").join(titles)
    page.facts["parts"] = records
