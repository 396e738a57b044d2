"""Update one page's code, figure and table blocks and its values, and evaluate its claims."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from urllib.parse import unquote

from shrinkage.errors import ShrinkageError, UsageError, to_shrinkage_error
from shrinkage.markdown.builders import Builder
from shrinkage.markdown.citations import Citations
from shrinkage.markdown.claims import explain_false_claim
from shrinkage.markdown.coefficient_table import (
    SCROLLABLE_TABLE_TAG,
    create_translator,
    format_coefficient_table,
    parse_table_columns,
)
from shrinkage.markdown.diagnostics import PageDiagnostic
from shrinkage.markdown.edits import Edit, apply_edits, create_removal_edit
from shrinkage.markdown.equations import find_equations
from shrinkage.markdown.expressions import Evaluator, is_in_percent, is_magnitude, parse_expression
from shrinkage.markdown.figure_markup import FigureBlock, escape_markdown
from shrinkage.markdown.listings import format_listing, resolve_source_path
from shrinkage.markdown.markers import Marker, parse_markers
from shrinkage.markdown.number_literals import (
    NumberLiteral,
    disambiguate_literal,
    format_value,
    infer_number_format,
    parse_number_before,
)
from shrinkage.markdown.outcomes import JobOutcomes
from shrinkage.markdown.planning import MarkedPage, Request, needs_results
from shrinkage.markdown.text_files import TextFile
from shrinkage.pipeline.jobs import Job
from shrinkage.pipeline.record import compute_outputs_digest, read_record
from shrinkage.player.alt_text import get_alt_text

_MODIFIED_BLOCK_MESSAGE = (
    "This {} block contains text that sync did not generate, which an update would overwrite. "
    "Move that text outside the markers, and delete the remaining lines between them."
)
_MODIFIED_ALT_MESSAGE = (
    "This figure's alt text was modified, and an update would overwrite it. "
    "Move the text outside the markers or into --caption, and delete the line between them."
)


class PageUpdater:
    """Compute the edits to one page. The constructor records all errors that need no render.

    Parameters
    ----------
    page : MarkedPage
        The planned page, in which errors are recorded.
    builder : Builder
        Determines the markup.
    read_file : callable
        Reads the source of a code block.
    encoding : str
        The encoding in which the page will be saved.
    """

    def __init__(
        self, page: MarkedPage, builder: Builder, read_file: Callable[[Path], TextFile], encoding: str
    ) -> None:
        self.page, self._builder, self._encoding = page, builder, encoding
        self.false_claims: list[PageDiagnostic] = []
        self.notices: list[str] = []
        self._block_contents: dict[Marker, str] = {}  # by block marker
        self._literals: dict[Marker, NumberLiteral] = {}
        self._value_edits: list[Edit] = []
        self._move_edits: list[Edit] = []
        self._unverified_alt_texts: dict[Marker, str] = {}
        self._parse_expressions()
        self._validate_blocks(read_file)

    @property
    def jobs(self) -> dict[Marker, Job]:
        """The job of each marker that needs one."""
        requests = self.page.requests.items()
        return {
            marker: request.job
            for marker, request in requests
            if marker.kind == "figure" or needs_results(marker)
        }

    def evaluate_markers(self, outcomes: JobOutcomes, *, write: bool) -> None:
        """Compute the blocks and values, and evaluate the claims.

        Parameters
        ----------
        outcomes : JobOutcomes
            The outcomes of `jobs`.
        write : bool
            Whether `MODEL.at(λ)` may write its cache file.
        """
        page = self.page
        captioned_markers = [
            marker
            for marker, request in page.get_requests("figure").items()
            if request.get_marker_option("caption")
        ]
        figure_numbers = {marker: number for number, marker in enumerate(captioned_markers, 1)}
        citable_numbers = {} if self._builder.numbers_figures else figure_numbers
        citations = Citations(page, outcomes, citable_numbers, write=write)
        number_format = infer_number_format(self._literals.values())
        for marker, request in list(page.requests.items()):
            with self._record_errors(marker):
                if marker.kind == "figure":
                    self._update_figure(marker, request, outcomes, figure_numbers.get(marker, 0))
                elif not (scope := citations.get_scope(marker)):
                    continue
                elif marker.kind == "table":
                    header_tag = "" if self._builder.edits_pages else SCROLLABLE_TABLE_TAG
                    translate = create_translator(request.settings)
                    self._set_block_content(
                        marker,
                        format_coefficient_table(request, scope[0], Evaluator(*scope), translate, header_tag),
                    )
                    self.notices += translate.notices
                elif marker.kind == "value":
                    self._update_value(marker, request, Evaluator(*scope), *number_format)
                elif message := explain_false_claim(marker.text, *scope):
                    self.false_claims.append(PageDiagnostic(page.path, marker.line, message, 1))

    def get_edits(self) -> list[Edit]:
        """Return the edits that `sync` applies."""
        edits = [*self._value_edits, *self._move_edits]
        for marker, content in self._block_contents.items():
            if (block := marker.block) and not block.is_current(marker.kind, content):
                stale_message = "" if block.has_content(content) else f"This {marker.kind} block is stale."
                edits.append(
                    Edit(marker, block.start, block.end, block.format_with_checksum(content), stale_message)
                )
        return edits

    def get_synced_text(self) -> str:
        """Return the page's source with all edits applied, or unchanged if any marker has an error."""
        page, edits = self.page, self.get_edits()
        for edit in edits:
            try:
                edit.text.encode(self._encoding)
            except UnicodeEncodeError as error:
                cause = f"Cannot encode '{edit.text[error.start]}' in the page's encoding, {self._encoding}."
                page.report_error(edit.marker, UsageError(f"{cause} Save the page as UTF-8."))
        text = apply_edits(page.text, edits)
        structural_edits = [*(edit for edit in edits if edit.marker.block), *self._move_edits]
        if structural_edits and not page.problems:
            self._check_round_trip(text, structural_edits[0].marker)
        return page.text if page.problems else text

    def get_published_text(self) -> str:
        """Return the updated source with all markers removed, for a documentation builder."""
        page = self.page
        edits = [create_removal_edit(page.text, marker) for marker in page.markers if not marker.block]
        for marker, content in self._block_contents.items():
            if marker.block:
                edits.append(Edit(marker, *marker.extent, marker.block.format_for_builder(content)))
        return apply_edits(page.text, [*self._value_edits, *edits])

    def describe_replaced_text(self) -> Iterator[str]:
        """Yield notices that quote the text removed from blocks with no checksum, which may be user text."""
        for marker, alt in self._unverified_alt_texts.items():
            yield f"{self.page.path}:{marker.line}: Replaced this alt text:\n    {alt}"
        for marker, content in self._block_contents.items():
            if marker.kind == "code" and marker.block and not marker.block.checksums:
                new_lines = {line.strip() for line in content.split("\n")}
                lines = marker.block.content.split("\n")[1:-1]
                if removed_lines := [f"    {line}" for line in lines if line.strip() not in {"", *new_lines}]:
                    yield "\n".join(
                        [f"{self.page.path}:{marker.line}: Replaced these lines:", *removed_lines]
                    )

    @contextmanager
    def _record_errors(self, marker: Marker) -> Iterator[None]:
        try:
            yield
        except (ShrinkageError, OSError) as error:
            self.page.report_error(marker, to_shrinkage_error(error))
            self.page.requests.pop(marker, None)

    def _parse_expressions(self) -> None:
        page = self.page
        equations = find_equations(page.text, page.markers)
        unpaired_markers: set[Marker] = set()
        for equation in (equation for equation in equations if equation.trailing_markers):
            unpaired_markers.update(equation.trailing_markers)
            with self._record_errors(equation.trailing_markers[0]):
                self._literals |= equation.pair_wrapped_numbers(page.text)
                unpaired_markers.difference_update(equation.trailing_markers)
        equation_starts = {
            marker: equation.start
            for equation in equations
            for marker in (*equation.inner_markers, *equation.trailing_markers)
        }
        min_offset = 0
        for marker in page.markers:
            with self._record_errors(marker):
                if marker.kind in ("value", "claim"):
                    parse_expression(marker.text)
                if marker in unpaired_markers:
                    page.requests.pop(marker, None)
                elif marker.kind == "value" and marker not in self._literals:
                    self._literals[marker] = parse_number_before(
                        page.text, marker.start, marker.end, min_offset, equation_starts.get(marker)
                    )
            min_offset = marker.end
        for equation in equations:
            if equation.inner_markers and self._builder.edits_pages:
                with self._record_errors(equation.inner_markers[0]):
                    self._move_edits += list(equation.generate_move_edits(page.text, self._literals))

    def _validate_blocks(self, read_file: Callable[[Path], TextFile]) -> None:
        for marker in self.page.markers:
            if not (block := marker.block):
                continue
            with self._record_errors(marker):
                if marker.kind == "code":
                    name, *region = marker.arguments
                    file = resolve_source_path(name, self.page.directory)
                    self.page.inputs.add(file)
                    self._block_contents[marker] = format_listing(
                        file, read_file(file).text, " ".join(region) or None, block.fences
                    )
                elif marker.kind == "table" and marker in self.page.requests:
                    parse_table_columns(self.page.requests[marker])
                if not (
                    block.is_generated(marker.kind) or block.has_content(self._block_contents.get(marker, ""))
                ):
                    self._block_contents.pop(marker, None)
                    raise UsageError(_MODIFIED_BLOCK_MESSAGE.format(marker.kind))
                if marker.kind == "figure" and block.legacy_image:
                    self._check_alt(marker, *block.legacy_image)

    def _check_alt(self, marker: Marker, alt: str, url_stem: str) -> None:
        """Compare `alt` with the JSON of release 0.1.0 (which wrote no checksum), if it still exists."""
        record = read_record(self.page.directory / f"{unquote(url_stem)}.json")
        if "inputs" not in record.get("fingerprint", {}):  # only release 0.1.0 wrote this key
            self._unverified_alt_texts[marker] = alt
        elif alt != escape_markdown(record["alt"]):
            raise UsageError(_MODIFIED_ALT_MESSAGE)

    def _set_block_content(self, marker: Marker, content: str) -> None:
        self._block_contents[marker] = content.encode(self._encoding, "xmlcharrefreplace").decode(
            self._encoding
        )

    def _update_figure(self, marker: Marker, request: Request, outcomes: JobOutcomes, number: int) -> None:
        job = request.job
        if not (record := outcomes.get_record(job)):
            return
        version = compute_outputs_digest(
            record, [job.get_path(extension) for extension in ("png", "js", "mp4")]
        )
        figure = FigureBlock(
            job.scene.kind,
            get_alt_text(record, show_title=request.settings.title is not False),
            lambda extension: self._builder.get_url(self.page.path, job.get_path(extension), version),
            version,
            request.get_marker_option("caption"),
            request.get_marker_option("id"),
            number,
            fences=marker.block.fences if marker.block else "",
        )
        if number and not self._builder.numbers_figures:
            figure = replace(
                figure, label=create_translator(request.settings)("pages.figure", number=str(number))
            )
        self._set_block_content(marker, self._builder.format_figure(figure))

    def _update_value(
        self, marker: Marker, request: Request, evaluator: Evaluator, decimal_marks: set[str], minus: str
    ) -> None:
        text, expression, number_literal = (
            self.page.text,
            parse_expression(marker.text),
            self._literals[marker],
        )
        value = evaluator.evaluate_number(expression)
        if number_literal.is_percent and not is_in_percent(expression):
            value = float(Decimal(repr(value)).scaleb(2))
        number_literal = disambiguate_literal(
            number_literal, value, decimal_marks, _get_decimal_mark(request)
        )
        symbol, digits = format_value(
            text, number_literal, value, minus, is_magnitude=is_magnitude(expression)
        )
        sign = number_literal.sign
        old_text, new_text = (
            text[sign.start : number_literal.end],
            symbol + text[sign.end : number_literal.start] + digits,
        )
        if old_text != new_text:
            stale_message = f"{old_text} is stale: {marker.text} is {new_text}."
            if sign.end == number_literal.start and number_literal.signed_start == sign.start:
                self._value_edits.append(
                    Edit(marker, sign.start, number_literal.end, new_text, stale_message)
                )
            else:  # two edits, since \mathord{ may be inserted between them
                self._value_edits.append(Edit(marker, sign.start, sign.end, symbol))
                self._value_edits.append(
                    Edit(marker, number_literal.start, number_literal.end, digits, stale_message)
                )

    def _check_round_trip(self, text: str, fallback_marker: Marker) -> None:
        """Report an error unless the updated `text` parses to the same markers."""
        page, reparsed = self.page, parse_markers(self.page.path, text)
        reparsed_markers = [(marker.kind, marker.text) for marker in reparsed.markers]
        if reparsed.problems or reparsed_markers != [(marker.kind, marker.text) for marker in page.markers]:
            changed_markers = (
                marker
                for index, marker in enumerate(page.markers)
                if reparsed_markers[index : index + 1] != [(marker.kind, marker.text)]
            )
            message = (
                "The updated block would not be parsed correctly. Indent both of its markers like "
                "the surrounding text, and lengthen the fence of any enclosing directive."
            )
            page.report_error(next(changed_markers, fallback_marker), UsageError(message))


def _get_decimal_mark(request: Request) -> str:
    """Return the decimal mark of the page's language, or "" if --lang is not set."""
    settings = request.settings
    if settings.lang == "en" and not any(layer.get("lang") for layer in request.layers):
        return ""
    return "," if settings.lang == "es" else create_translator(settings).decimal_mark
