"""Find the HTML comments outside code in CommonMark, MyST, Pandoc and MkDocs pages.

The dialects define code differently. A comment is skipped only if it is code in all of them.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block, paragraph
from markdown_it.token import Token

LINE_END = re.compile(r"\r\n?|\n")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w#\"'-]).*?\n(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_DIRECTIVE = re.compile(r"\s*\{([a-zA-Z][\w:-]*)\}")
_VERBATIM_DIRECTIVE = re.compile(
    r"code(-.*)?|sourcecode|(literal)?include|parsed-literal|eval-rst|raw(-cell)?|highlight|toctree"
    r"|doctest|test(code|output|setup|cleanup)|jupyter-.*|i?python3?|plot|mermaid|(di)?graph(viz)?|dot|uml"
    r"|tikz|r|julia|ojs|(ba)?sh|sql|js|css|html|markdown|md|myst(-example)?|text",
    re.IGNORECASE,
)
_NOT_CODE = re.compile(r"\s*(?:math|\{=html\}|\{raw\}\s+html)\s*$")
_CAPTION_OPTION = re.compile(r"\s*(?:(?:#|//|%%)\|\s*[\w-]*cap|:caption):")
# MkDocs admonitions and tabs, footnotes and definitions, whose bodies are indented by four spaces.
_INDENTED_CONTAINER = re.compile(r"""(?:!!!|\?\?\?\+?) ?\w|===[+!]* +["']|\[\^[^\]\s]+\]:|[:~][ \t]+\S""")
_PANDOC_ITEM = re.compile(r"\(?(?:[a-zA-Z#]|\d{1,9}|[ivxlcdm]+|[IVXLCDM]+|@[\w-]*)[.)](?:[ \t]+|$)")
_EXTENDED_LIST = re.compile(rf"^[ \t]*(?:{_PANDOC_ITEM.pattern}|[:~][ \t]|\[\^[^\]\s]+\]:)", re.MULTILINE)
_HTML_CONTAINER = re.compile(
    r"<(/?)(?:article|aside|blockquote|center|details|div|dl|figure|footer|form|header|main|nav|ol|section"
    r"|table|ul)(?=[\s>])",
    re.IGNORECASE,
)
_RAW_HTML = re.compile(r"<!--|<(?:pre|script|style|textarea)\b", re.IGNORECASE)
_INLINE = re.compile(
    r"\\[\\`<]|(?P<math>(?:\{math\}|\$)(?=`[^`]))?(?P<ticks>`+)|(?P<comment><!--)|<(?P<tag>code|pre|script|style|textarea)(?=[\s>])"
    r"|(?P<garbled>(?:<!?[–—]-?|<!-|<--|<! +--)\s*"
    r"(?:=\s*\w|/?(?:figure|code)\s*[-–—]|(?:figure|code|claim|options):))",
    re.IGNORECASE,
)
_METADATA_MESSAGE = "Markers are not evaluated in front matter or cell options. Move it to the text."
_UNCLOSED_FENCE_MESSAGE = (
    "The code fence above this marker is not closed, so builders parse it differently. Close it."
)
_AMBIGUOUS_INDENT_MESSAGE = (
    "Some builders parse this indented line as prose, and others as code. "
    "Indent it like the paragraph above it or, if it is code, put it in a fence."
)


@dataclass(frozen=True)
class Comment:
    """An HTML comment at `start:end`, with its `body` and its context."""

    start: int
    end: int
    line: int  # 1-based
    column: int
    body: str
    is_well_formed: bool  # starts with <!-- and ends with -->
    fences: str  # the first character of each enclosing directive fence
    context_error: str  # the error to report if this comment is a marker, or ""


@dataclass(frozen=True)
class _LineRange:
    """The 0-based lines `start_line:end_line`, within which any code span must end."""

    start_line: int
    end_line: int
    fences: str = ""
    context_error: str = ""


def find_comments(text: str, *, directives: bool = True) -> list[Comment]:
    """Find the comments that are not inside code.

    Parameters
    ----------
    text : str
        The page's source.
    directives : bool
        Whether MyST directive fences contain prose. If False, as in Quarto, every fence is code.

    Returns
    -------
    list of Comment
    """
    text_start = 1 if text.startswith("\ufeff") else 0  # skip a byte-order mark
    line_starts = [text_start, *(end.end() for end in LINE_END.finditer(text)), len(text)]
    source = LINE_END.sub("\n", text[text_start:])
    line_ranges = []
    if front_matter := _FRONT_MATTER.match(source):
        line_ranges.append(_LineRange(0, front_matter[0].count("\n"), context_error=_METADATA_MESSAGE))
        source = "\n" * line_ranges[0].end_line + source[front_matter.end() :]
    comments = []
    for line_range in *line_ranges, *_find_prose_ranges(source, 0, "", directives):
        offset, end_offset = (
            line_starts[line_range.start_line],
            line_starts[min(line_range.end_line, len(line_starts) - 1)],
        )
        for start, end, body, is_well_formed in _scan_inline_comments(text[offset:end_offset]):
            line = bisect_right(line_starts, offset + start)
            column = offset + start - line_starts[line - 1]
            location = offset + start, offset + end, line, column
            comments.append(
                Comment(*location, body, is_well_formed, line_range.fences, line_range.context_error)
            )
    return comments


def _find_prose_ranges(source: str, line_offset: int, fences: str, directives: bool) -> Iterator[_LineRange]:
    lines = source.split("\n")
    next_line = open_tag_count = depth = 0
    in_extended_list = False  # a non-CommonMark list, whose indentation rules vary by dialect
    for token in _create_parser().parse(source):
        if token.type in ("list_item_open", "list_item_close", "indented_open", "indented_close"):
            depth += token.nesting
            in_extended_list |= depth == 0  # other dialects may continue a list that CommonMark ends
        if token.map is None or token.map[0] < next_line:
            continue
        start_line, end_line = token.map
        if token.type in ("inline", "html_block"):
            next_line = end_line  # all cells of a table row share one line
            starts_new_block = not (
                depth or lines[start_line].startswith((" ", "\t", ">")) or lines[start_line - 1].strip()
            )
            in_extended_list = (in_extended_list and not starts_new_block) or bool(
                _EXTENDED_LIST.search(token.content)
            )
            open_tag_count = max(0, open_tag_count + _count_opened_tags(token.content))
            yield _LineRange(line_offset + start_line, line_offset + end_line, fences)
        elif token.type == "code_block" and open_tag_count:  # indentation inside HTML is not significant
            open_tag_count = max(0, open_tag_count + _count_opened_tags(token.content))
            yield from _find_ranges_in_html(token.content, line_offset + start_line, fences, directives)
        elif token.type == "code_block" and (
            in_extended_list or not _is_code_by_four_space_rule(lines[start_line:end_line], depth)
        ):
            yield _LineRange(
                line_offset + start_line, line_offset + end_line, fences, _AMBIGUOUS_INDENT_MESSAGE
            )
        elif token.type == "fence":
            yield from _find_ranges_in_fence(
                token, line_offset + start_line, line_offset + end_line, fences, directives
            )


def _count_opened_tags(text: str) -> int:
    if "<" not in text:
        return 0
    outside_code = re.sub(r"`[^`]*`|\\<|<!--.*?-->", "", text)
    return sum(-1 if closing else 1 for closing in _HTML_CONTAINER.findall(outside_code))


def _find_ranges_in_html(
    content: str, start_line: int, fences: str, directives: bool
) -> Iterator[_LineRange]:
    dedented = "\n".join(line.lstrip() for line in content.split("\n"))
    return _find_prose_ranges(dedented, start_line, fences, directives)


def _is_code_by_four_space_rule(lines: list[str], depth: int) -> bool:
    """Apply the non-CommonMark rule of four spaces of indentation per list level."""
    unquoted = (re.sub(r"^[ \t]*(?:> ?)+", "", line).expandtabs(4) for line in lines)
    return all(line.startswith("    " * (depth + 1)) for line in unquoted if line.strip())


def _find_ranges_in_fence(
    fence: Token, start_line: int, end_line: int, fences: str, directives: bool
) -> Iterator[_LineRange]:
    lines = fence.content.removesuffix("\n").split("\n")
    if _NOT_CODE.match(fence.info):
        yield _LineRange(start_line + 1, start_line + 1 + len(lines), fences)
    elif directives and len(fences) < 20 and _is_prose_directive(fence.info):
        yield _LineRange(start_line, start_line + 1, fences)
        yield from _find_prose_ranges(fence.content, start_line + 1, fences + fence.markup[0], directives)
    elif fence.content and end_line - start_line == len(lines) + 1:
        yield _LineRange(start_line + 1, end_line, fences, _UNCLOSED_FENCE_MESSAGE)
    elif fence.info.lstrip().startswith("{"):
        caption_lines = (
            line_index for line_index, line in enumerate(lines, start_line + 1) if _CAPTION_OPTION.match(line)
        )
        yield from (
            _LineRange(line_index, line_index + 1, fences, _METADATA_MESSAGE) for line_index in caption_lines
        )


def _is_prose_directive(info: str) -> bool:
    directive = _DIRECTIVE.match(info)
    return bool(directive and not _VERBATIM_DIRECTIVE.fullmatch(directive[1]))


def _scan_inline_comments(text: str) -> Iterator[tuple[int, int, str, bool]]:
    if "<" not in text:
        return
    backtick_offsets: dict[int, list[int]] = {}
    for backticks in re.finditer("`+", text):
        backtick_offsets.setdefault(len(backticks[0]), []).append(backticks.start())
    unclosed: set[str] = set()
    offset, end_of_math = 0, -1
    while match := _INLINE.search(text, offset):
        offset = match.end()
        if delimiter := match["ticks"]:
            same_length_offsets = backtick_offsets.get(len(delimiter), [])
            closing_index = bisect_left(same_length_offsets, offset)
            if closing_index == len(same_length_offsets) or match.start("ticks") == end_of_math:
                continue
            if match["math"] and (
                match["math"] != "$" or text.startswith("`$", same_length_offsets[closing_index])
            ):
                end_of_math = same_length_offsets[closing_index]  # a backtick-delimited equation is not code
            else:
                offset = same_length_offsets[closing_index] + len(delimiter)
        elif (tag := match["tag"]) and tag not in unclosed:
            if end_tag := re.compile(f"</{tag}>", re.IGNORECASE).search(text, offset):
                offset = end_tag.end()
            else:
                unclosed.add(tag)
        elif match["garbled"]:
            yield match.start(), offset, match[0].lstrip("<!-–— "), False
        elif match["comment"]:
            end = -1 if "-->" in unclosed else text.find("-->", offset - 2)
            if end < 0:
                unclosed.add("-->")
                yield match.start(), offset, text[offset : offset + 200], False
            else:
                body, offset = text[offset:end], end + 3
                yield match.start(), offset, body, "<!--" not in body


@cache
def _create_parser() -> MarkdownIt:
    """Create a block-level parser. The inline pass is slow and records no positions."""
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")
    parser.disable(["inline", "text_join", "reference"])
    interrupts = ["paragraph", "blockquote", "list"]
    parser.block.ruler.at("html_block", _parse_raw_html, {"alt": interrupts})
    parser.block.ruler.before("fence", "indented_prose", _parse_indented_container, {"alt": interrupts})
    parser.block.ruler.before("lheading", "pandoc_item", _parse_pandoc_item)
    parser.block.ruler.before("fence", "colon_fence", _parse_colon_fence, {"alt": interrupts})
    return parser


def _get_line(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _parse_raw_html(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Treat only comments and verbatim tags as raw HTML, so that <div> and <details> contain Markdown."""
    return bool(_RAW_HTML.match(_get_line(state, line))) and html_block(state, line, end, silent)


def _parse_indented_container(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    if state.is_code_block(line) or not _INDENTED_CONTAINER.match(_get_line(state, line)):
        return False
    if silent:
        return True
    opening = state.push("inline", "", 0)
    opening.map, opening.content = [line, line + 1], _get_line(state, line)
    state.line = line + 1
    _parse_indented_body(state, line, end)
    return True


def _parse_pandoc_item(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Parse a Pandoc list item, such as "(a)" or "i.", and its indented continuation."""
    if not _PANDOC_ITEM.match(_get_line(state, line)):
        return False
    paragraph(state, line, end, silent)
    _parse_indented_body(state, line, end)
    return True


def _parse_indented_body(state: StateBlock, opening_line: int, end: int) -> None:
    next_line = state.skipEmptyLines(state.line)
    if next_line < end and state.sCount[next_line] >= max(
        state.blkIndent + 4, state.sCount[opening_line] + 1
    ):
        outer_indent, state.blkIndent = (
            state.blkIndent,
            min(state.sCount[next_line], state.sCount[opening_line] + 4),
        )
        state.push("indented_open", "", 1)
        state.md.block.tokenize(state, next_line, end)
        state.push("indented_close", "", -1)
        state.blkIndent = outer_indent


def _parse_colon_fence(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Parse a colon fence as a paragraph break, or skip its body if it is a code directive."""
    fence = re.match(r"(:{3,})(.*)", _get_line(state, line))
    if state.is_code_block(line) or not fence:
        return False
    if silent:
        return True
    state.line = line + 1
    if _DIRECTIVE.match(fence[2]) and not _is_prose_directive(fence[2]):
        closing_lines = (
            index
            for index in range(line + 1, end)
            if re.fullmatch(rf"{fence[1]}+\s*", _get_line(state, index))
        )
        state.line = next(closing_lines, end - 1) + 1
    else:
        state.push("inline", "", 0).map = [line, line + 1]
    return True
