"""The generated content between a pair of markers, and the checksum that detects manual edits."""

import re
from dataclasses import dataclass

from shrinkage.errors import UsageError
from shrinkage.markdown.comment_scanner import LINE_END, Comment
from shrinkage.storage.digests import compute_digest

LIST_MARKER = re.compile(r"(?:[-+*:~]|\(?(?:\d{1,9}|[a-zA-Z#@]|[ivx]+)[.)])(?=[ \t])")
_CHECKSUM_COMMENT = re.compile(r"<!-- written by sync: (\w+) -->")
# Release 0.1.0 wrote no checksum, so its blocks are recognized by their structure.
_LEGACY_BLOCK_PATTERNS = {
    "figure": re.compile(
        r"\s*(?:!\[[^\]\n]*\]\(\S+\.png\) <!-- still -->"
        r"|\[!\[[^\]\n]*\]\((\S+)\.png\)\]\(\1\.mp4\) <!-- player -->)\s*"
    ),
    "code": re.compile(r"\n(`{3,}|~{3,})[a-z]+\n(?:(?!\1).*\n)*\1\n"),
}
_IMAGE = re.compile(r"!\[([^\]]*)\]\((\S+?)\.png\)")


@dataclass(frozen=True)
class Block:
    """The span `start:end` between an opening and a closing marker."""

    start: int
    end: int
    closing_end: int  # end offset of the closing marker
    lines: tuple[str, ...]  # the current content, without indentation
    indent: str  # includes the ">" of each block quote
    line_end: str
    fences: str
    is_single_line: bool
    starts_list_item: bool

    @property
    def content(self) -> str:
        return "\n".join(line for line in self.lines if not _CHECKSUM_COMMENT.fullmatch(line.strip())).strip(
            "\n"
        )

    @property
    def checksums(self) -> list[str]:
        return [match[1] for line in self.lines if (match := _CHECKSUM_COMMENT.fullmatch(line.strip()))]

    @property
    def has_valid_checksum(self) -> bool:
        return self.checksums == [_compute_checksum(self.content)]

    @property
    def legacy_image(self) -> tuple[str, str] | None:
        """The alt text and the URL (without extension) of an image that has no checksum, if any."""
        match = None if self.checksums else _IMAGE.search(self.content)
        return (match[1], match[2]) if match else None

    def has_content(self, content: str) -> bool:
        """Return whether the block contains `content`, ignoring line endings and trailing whitespace."""
        return self.content.split("\n") == [line.rstrip() for line in LINE_END.split(content)]

    def is_current(self, kind: str, content: str) -> bool:
        """Return whether the block needs no update. Whitespace is significant only if `kind` is "code"."""
        return self.has_valid_checksum and (
            self.has_content(content) if kind == "code" else self.checksums == [_compute_checksum(content)]
        )

    def is_generated(self, kind: str) -> bool:
        """Return whether the content is empty, or unmodified output for a marker of type `kind`."""
        if self.checksums and self.content:
            return self.has_valid_checksum
        pattern = _LEGACY_BLOCK_PATTERNS.get(kind)
        return not self.content or bool(pattern and pattern.fullmatch("\n".join(self.lines)))

    def format_for_builder(self, content: str) -> str:
        """Return `content`, indented and padded with blank lines, to replace the block and its markers."""
        text = self._indent_lines([*LINE_END.split(content), ""]) + self.indent
        if self.starts_list_item:  # a leading blank line would leave the list item empty
            return text.removeprefix(self.indent)
        return self.line_end + self._indent_lines([""]) + text

    def format_with_checksum(self, content: str) -> str:
        """Return `content` followed by its checksum comment, to replace `start:end`."""
        text = self._indent_lines(
            ["", *LINE_END.split(content), "", f"<!-- written by sync: {_compute_checksum(content)} -->"]
        )
        return self.line_end + text + self.indent if self.is_single_line else text

    def _indent_lines(self, lines: list[str]) -> str:
        return "".join(
            (self.indent + line if line else self.indent.rstrip()) + self.line_end for line in lines
        )


def parse_block(text: str, opening: Comment, closing: Comment) -> Block:
    """Parse the block between two marker comments.

    Parameters
    ----------
    text : str
        The page's source.
    opening, closing : Comment
        The opening and the closing marker.

    Returns
    -------
    Block

    Raises
    ------
    UsageError
        If a marker shares its line with other text.
    """
    line_prefix = text[opening.start - opening.column : opening.start]
    indent = get_continuation_indent(line_prefix)
    line_end = LINE_END.search(text, opening.end, closing.start)
    start = line_end.end() if line_end else opening.end
    end = closing.start - closing.column if line_end else closing.start
    after_opening = text[opening.end : line_end.start() if line_end else end]
    if (indent + text[end : closing.start]).strip(" \t>") or after_opening.strip():
        raise UsageError(
            "Each marker of a block must be on a separate line. Move the other text to another line."
        )
    indent_pattern = re.compile(
        rf"^(?:[ \t]*>){{0,{indent.count('>')}}}[ \t]{{0,{len(indent.rpartition('>')[2])}}}"
    )
    lines = tuple(indent_pattern.sub("", line).rstrip() for line in LINE_END.split(text[start:end])[:-1])
    first_line_end = line_end or LINE_END.search(text)
    return Block(
        start,
        end,
        closing.end,
        lines,
        indent,
        line_end=first_line_end[0] if first_line_end else "\n",
        fences=opening.fences,
        is_single_line=not line_end,
        starts_list_item=indent != line_prefix,
    )


def get_continuation_indent(line_prefix: str) -> str:
    """Return the indentation for the continuation lines of a line that starts with `line_prefix`."""
    return LIST_MARKER.sub(lambda match: " " * len(match[0]), line_prefix)


def _compute_checksum(content: str) -> str:
    """Hash `content` without whitespace or table delimiter rows, which Markdown formatters change."""
    tokens = re.sub(r"\| *:?-+:? *(?=\|)", "|", content).split()
    return compute_digest("".join(tokens).encode())[:8]
