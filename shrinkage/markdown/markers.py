"""Parse a page's markers, and report malformed or misspelled ones."""

import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from shrinkage.catalogue import list_scene_names
from shrinkage.errors import UsageError
from shrinkage.markdown.blocks import LIST_MARKER, Block, parse_block
from shrinkage.markdown.comment_scanner import Comment, find_comments
from shrinkage.markdown.diagnostics import PageDiagnostic
from shrinkage.registry import DEFAULT_MODELS

BLOCK_KINDS = ("figure", "code", "table")
# The names that identify a comment as a marker. A longer list would capture stored comments, as with "pls".
FIT_NAMES = ("ols", *DEFAULT_MODELS)
_MARKER = re.compile(
    r"(?P<kind>options|figure|claim|code|table)\s*[:：]|(?P<value>=)(?![=>])|/\s*(?P<end>figure|code|table)$"
)
# <!-- table: prices --> and </table><!-- /table --> also occur as ordinary comments.
_MODEL_NAME = re.compile(rf"(?<![^\s,])(?:{'|'.join(FIT_NAMES)})(?![^\s,.])", re.IGNORECASE)
_TABLE_END = re.compile(r"[\s>]*<!--+\s*/\s*table\s*-+->")
_ENDS_WITH_CHECKSUM = re.compile(r"<!-- written by sync: \w+ -->[\s>]*\Z")
_EXAMPLES = {
    "options": "<!-- options: --lang es -->",
    "figure": "<!-- figure: lasso_path -->",
    "claim": "<!-- claim: len(lasso.kept) == 7 -->",
    "code": "<!-- code: lasso.py soft_threshold -->",
    "table": "<!-- table: ols ridge lasso -->",
    "value": "0.362<!--= lasso.test_r2 -->",
    "/figure": "<!-- /figure -->",
    "/code": "<!-- /code -->",
    "/table": "<!-- /table -->",
}
_RESULT_REFERENCE = rf"\b(?:{'|'.join(FIT_NAMES)}|rows)(?:\.(?!(?:py|md|png|svg|csv)\b)[a-z]|\[)"
_QUOTES = str.maketrans("“”‘’\u00a0\u3000", "\"\"''  ")


@dataclass(frozen=True)
class Marker:
    """A marker comment at `start:end`. `text` is its argument string, and `line` is 1-based."""

    kind: str  # options, figure, value, claim, code or table
    text: str
    line: int
    start: int
    end: int
    block: Block | None = None

    @property
    def extent(self) -> tuple[int, int]:
        """The span from the opening marker to the end of the closing marker, if any."""
        return self.start, self.block.closing_end if self.block else self.end

    @property
    def arguments(self) -> list[str]:
        """`text` split with shell quoting rules. Backslashes are literal, as in Windows paths."""
        # Curly quotes are treated as straight quotes, except inside straight double quotes.
        parts = re.split(r'("[^"]*")', self.text)
        parts[::2] = [part.translate(_QUOTES) for part in parts[::2]]
        lexer = shlex.shlex("".join(parts), posix=True)
        lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
        try:
            return list(lexer)
        except ValueError:
            raise UsageError(
                'Unmatched quotation mark. Enclose an argument that contains one in "…".'
            ) from None


@dataclass(frozen=True)
class ParseResult:
    """The well-formed markers of a page, and an error for each malformed one."""

    markers: list[Marker]
    problems: list[PageDiagnostic]
    first_invalid_options_line: (
        int  # the line of the first malformed options marker; later options are unknown
    )


def parse_markers(path: Path, text: str) -> ParseResult:
    """Parse the markers of a page.

    Parameters
    ----------
    path : Path
        Selects the dialect (.qmd or other), and is used in error messages.
    text : str
        The page's source.

    Returns
    -------
    ParseResult
    """
    markers: list[Marker] = []
    problems: list[PageDiagnostic] = []
    first_invalid_options_line = len(text) + 1
    open_block: tuple[Marker, Comment] | None = None

    def create_unclosed_error(marker: Marker) -> PageDiagnostic:
        hint = f"Put <!-- /{marker.kind} --> after it, before any other marker."
        return PageDiagnostic(path, marker.line, f"This {marker.kind} block is not closed. {hint}")

    may_have_markers = re.search("<[-!–—]", text)  # most pages can skip the Markdown parser
    comments = find_comments(text, directives=path.suffix.lower() != ".qmd") if may_have_markers else []
    for comment in comments:
        kind, arguments, syntax_error = _classify_comment(comment, text)
        is_orphan = kind == "/table" and not (open_block and open_block[0].kind == "table")
        if is_orphan and not _ENDS_WITH_CHECKSUM.search(text, max(0, comment.start - 200), comment.start):
            continue
        if kind and comment.context_error:
            problems.append(PageDiagnostic(path, comment.line, comment.context_error))
            continue
        if syntax_error:
            problems.append(PageDiagnostic(path, comment.line, f"{syntax_error} Example: {_EXAMPLES[kind]}"))
            if kind == "options":
                first_invalid_options_line = min(first_invalid_options_line, comment.line)
        if not kind:
            continue
        marker = Marker(kind, arguments if not syntax_error else "", comment.line, comment.start, comment.end)
        if open_block and kind == f"/{open_block[0].kind}":
            try:
                if open_block[0].text and not syntax_error:
                    markers.append(replace(open_block[0], block=parse_block(text, open_block[1], comment)))
            except UsageError as error:
                problems.append(PageDiagnostic(path, open_block[0].line, str(error)))
            open_block = None
            continue
        if open_block and open_block[0].text:
            problems.append(create_unclosed_error(open_block[0]))
        open_block = (marker, comment) if kind in BLOCK_KINDS else None
        if kind.startswith("/") and not syntax_error:
            hint = f"Remove it, or put a marker like {_EXAMPLES[kind[1:]]} before it."
            problems.append(
                PageDiagnostic(path, comment.line, f"<!-- {kind} --> has no opening marker. {hint}")
            )
        elif not open_block and not syntax_error:
            markers.append(marker)
    if open_block and open_block[0].text:
        problems.append(create_unclosed_error(open_block[0]))
    return ParseResult(markers, problems, first_invalid_options_line)


def _classify_comment(comment: Comment, text: str) -> tuple[str, str, str]:
    """Return the marker type ("" for an ordinary comment), its argument string and any syntax error."""
    body = comment.body.strip("-").strip()  # accept Pandoc's <!--- … --->
    if "\n" in body or "\r" in body:
        line_prefix = re.match(
            rf"(?:[\s>]|{LIST_MARKER.pattern})*", text[comment.start - comment.column : comment.start]
        )
        body = re.sub(
            rf"(?:\r\n?|\n)(?:[ \t]*>){{0,{line_prefix[0].count('>') if line_prefix else 0}}}", " ", body
        )
    match = _MARKER.match(body if comment.is_well_formed else re.sub(r"^(/\s*\w+)\s*[-–—>].*", r"\1", body))
    if not match:
        intended_kind = _infer_mistyped_kind(body)
        return (
            intended_kind,
            "",
            f"This looks like a mistyped {intended_kind} marker." if intended_kind else "",
        )
    kind = match["kind"] or ("value" if match["value"] else f"/{match['end']}")
    arguments = body[match.end() :].strip()
    if kind == "table" and not (_MODEL_NAME.search(arguments) or _TABLE_END.match(text, comment.end)):
        return "", "", ""
    if not comment.is_well_formed:
        return kind, "", "A marker must start with <!-- and end with -->."
    if not arguments and not match["end"]:
        return kind, "", f"This {kind} marker is empty."
    return kind, arguments, ""


def _infer_mistyped_kind(body: str) -> str:
    """Return the marker type whose keyword and arguments `body` resembles, or ""."""
    if re.fullmatch(rf"(?:(?:value|val)\s*[:=]?|[:＝])?\s*{_RESULT_REFERENCE}\S*", body, re.IGNORECASE):
        return "value"
    if closing_match := re.fullmatch(r"(?:[/\\]|end)[ _:-]?(figure|code):?", body, re.IGNORECASE):
        return f"/{closing_match[1].lower()}" if body[0] in "/\\" else ""
    match = re.match(r"([a-zA-Z]{3,9})\b\s*[:：;=]?\s*(\S.*)", body)
    if not match:
        return ""
    from difflib import SequenceMatcher

    keyword, arguments = match[1].lower(), match[2]
    for kind in ("options", "figure", "claim", "code", "table"):
        is_similar = kind.startswith(keyword) or sorted(keyword) == sorted(kind)
        if is_similar or SequenceMatcher(None, keyword, kind).ratio() >= 0.75:
            argument_patterns = {
                "options": r"^--[a-z]",
                "figure": rf"^(?:[a-z]+_\w+|\S+\.py|{'|'.join(list_scene_names())})(?:$|\s+--)",
                "claim": rf"{_RESULT_REFERENCE}|\bfeatures\)",
                "code": r"^(?:[\w./\\-]+\.\w+)(?:\s+\w+)?$",
                "table": rf"^(?:(?:{'|'.join(FIT_NAMES)})[\s,]*)+$",
            }
            return kind if re.search(argument_patterns[kind], arguments[:500]) else ""
    return ""


def is_marker(comment: str) -> bool:
    """Return whether `comment`, including its delimiters, is or resembles a non-closing marker."""
    result = parse_markers(Path(), comment)
    return bool(result.markers or result.problems) and not re.match(r"<!-+\s*/", comment)
