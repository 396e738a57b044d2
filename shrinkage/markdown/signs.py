"""Classify the plus or dash before a marked number: a sign, a binary operator or a range separator."""

import re
from dataclasses import dataclass
from enum import Enum, auto

LOOKBEHIND_LENGTH = 200
MINUS_PATTERN = r"\\?-|[−–－]|&minus;|&\#8722;"
LATIN_WORD_PATTERN = r"(?<![\\A-Za-z])[A-Za-zÀ-ɏ]+"  # excludes TeX commands

_SPACE = r"[^\S\r\n]|\\[,;:! ]|&nbsp;|&thinsp;|~"
_WHITESPACE = rf"{_SPACE}|(?:\r\n|\r(?!\n)|\n)[ \t>]*+(?![\r\n])"  # within one paragraph
# Formatting and currency symbols, which do not change what a sign applies to.
_OPENER = (
    r"\\(?:text)?color\{\w+\}\{?|\\(?:math[a-z]+|text[a-z]*|boldsymbol|bm|num|boxed|(?:under|over)brace)\{"
    r"|(?<![A-Za-z}^_\\])\{|\\?[$€£¥]|[*_`]|<(?:b|i|em|strong|code|span)\b[^<>]*>"
)
_LINK_START = re.compile(r"\[[^\]\n]*\]\(")
_SIGN = re.compile(
    rf"(?P<symbol>{MINUS_PATTERN}|[+±∓]|\\pm|\\mp)(?P<gap>(?:{_WHITESPACE}|{_OPENER}|\\\()*)\Z"
)
_PROSE_PADDING = re.compile(rf"(?:{_WHITESPACE}|{_OPENER}|</\w+>)*\Z")
_MATH_PADDING = re.compile(rf"(?:{_WHITESPACE}|{_OPENER}|\{{\}}|&|\\\\|\\q?quad)*\Z")
_COMMENT = re.compile(r"<!--+\s*(?P<value>=)?.*?-->|\A(?P<truncated>(?:(?!<!--).)*?-->)", re.DOTALL)
_VALUE_PLACEHOLDER = "\0"
_MATH_FENCE_HEADER = re.compile(r"\A[`~:]{3,}.*(?:\s*:[\w-]+:.*)*")
_MATH_NON_OPERAND = re.compile(
    r"(?:\A|[-−+=≈<>≤≥×·(\[{,;:/^]|\{math\}|\\begin\{[\w*]+\}(?:\{\w*\})?|\\(?:approx|sim(?:eq)?|equiv|[lgn]eq?"
    r"|[lg]t|ll|gg|in|to|mapsto|[a-zA-Z]*arrow|times|cdot|div|pm|mp|colon|l(?:vert|Vert|angle)|[a-z]+style))\Z"
)
_SYMBOLIC_OPERAND = re.compile(r"(?:[0-9\0%)\]²³₀-₉α-ω]|(?<![\w'’])[A-Za-z])\Z")
_WORD_OPERAND = re.compile(rf"{LATIN_WORD_PATTERN}\Z")
_FORMULA_CLAUSE = re.compile(r"[=≈+×·](?:(?![.,;:]\s|[，。；|]|\n\s*\n)[^=≈+×·])*\Z")
_CONSECUTIVE_WORDS = re.compile(r"[^\W\d]{2}\s+[^\W\d]{2}|[一-鿿]{2}")
_RANGE_START = re.compile(r"(?:\0|(?<![A-Za-z_0-9])[0-9]+)\s?[%％]?\Z")
_PLAIN_RANGE_START = re.compile(r"(?<![-−–\w.,])[0-9]+(?:\.[0-9]+)?\Z")
_PLAIN_RANGE_END = re.compile(r"[0-9]++(?:\.[0-9]++)?+(?!\W?[0-9]|[eE]|\s*×)")
_FACTOR_FOLLOWS = re.compile(r"[0-9.,]+[*_]*(?:<!--.*?-->)?\s*(?:[×·⋅]|\* |[*_$]*[xwα-ω](?![a-zα-ω]))")


class SignRole(Enum):
    """The function of the symbol before a number."""

    UNARY = auto()  # "is -1.0", or no symbol: a positive value needs no sign
    TERM_SIGN = auto()  # "3 -1.0": also joins two terms, so a positive value needs a plus
    OPERATOR = auto()  # "3 - 1.0", "3-1.0": a minus is either the value's sign or a subtraction
    SEPARATOR = auto()  # "5-9", "top-5", "3 ± 1.0": not a sign, and no sign can follow it
    IMPLICIT_PRODUCT = auto()  # "$x 1.0$": no symbol, and a minus would be read as a subtraction


@dataclass(frozen=True)
class Sign:
    """The symbol at offset `start`. Without a symbol, `start` is the offset of the digits."""

    start: int
    symbol: str = ""
    role: SignRole = SignRole.UNARY

    @property
    def end(self) -> int:
        return self.start + len(self.symbol)

    @property
    def is_minus(self) -> bool:
        return self.symbol not in ("", "+") and self.role is not SignRole.SEPARATOR


def parse_sign(text: str, digits_start: int, equation_start: int | None = None) -> Sign:
    """Find and classify the symbol before a number.

    Parameters
    ----------
    text : str
        The page's source.
    digits_start : int
        Offset of the number's first digit or leading decimal point.
    equation_start : int, optional
        Offset of the TeX equation that contains the number.

    Returns
    -------
    Sign
    """
    is_link_text = equation_start is None and digits_start > 0 and _LINK_START.match(text, digits_start - 1)
    gap_end = digits_start - 1 if is_link_text else digits_start
    match = _SIGN.search(text, max(0, gap_end - LOOKBEHIND_LENGTH), gap_end)
    start = match.start() if match else digits_start
    in_equation = equation_start is not None and equation_start < start
    context = text[max(0, start - LOOKBEHIND_LENGTH, (equation_start or 0) * in_equation) : start]
    context = _COMMENT.sub(lambda comment: _VALUE_PLACEHOLDER if comment.lastgroup else "", context)
    if in_equation:
        context = _MATH_FENCE_HEADER.sub("", context)
    operand = (_MATH_PADDING if in_equation else _PROSE_PADDING).sub("", context, count=1)
    padding = context[len(operand) :]
    if not match:
        is_product = in_equation and not (
            _MATH_NON_OPERAND.search(operand) or re.search(r"&|\\\\|quad", padding)
        )
        return Sign(start, "", SignRole.IMPLICIT_PRODUCT if is_product else SignRole.UNARY)

    symbol, has_gap = match["symbol"], bool(re.search(_WHITESPACE, match["gap"]))
    is_attached = not has_gap and bool(re.search(rf"{_WHITESPACE}|&|\\\\|quad", padding))
    if symbol in ("±", "∓", r"\pm", r"\mp") or (symbol == "-" and context.endswith("-")):
        return Sign(start, symbol, SignRole.SEPARATOR)
    if in_equation:
        if _MATH_NON_OPERAND.search(operand):
            return Sign(start, symbol)
        role = SignRole.SEPARATOR if symbol == "–" else SignRole.OPERATOR
        return Sign(start, symbol, SignRole.TERM_SIGN if is_attached else role)
    if has_gap and symbol in "-+" and re.search(r"(?:\A|[\r\n])[\ufeff \t>]*(?:[-+*] +)*\Z", context):
        return Sign(digits_start)  # a list bullet
    following = text[digits_start : digits_start + LOOKBEHIND_LENGTH]
    return Sign(start, symbol, _classify_in_prose(symbol, operand, following, is_attached, has_gap))


def _classify_in_prose(
    symbol: str, operand: str, following: str, is_attached: bool, has_gap: bool
) -> SignRole:
    is_dash = symbol in ("-", r"\-", "–", "－")
    is_symbolic = bool(_SYMBOLIC_OPERAND.search(operand))
    if not (is_symbolic or _WORD_OPERAND.search(operand)):
        return (
            SignRole.SEPARATOR if is_dash and has_gap and not operand.endswith(("=", "≈")) else SignRole.UNARY
        )
    clause = _FORMULA_CLAUSE.search(operand)
    has_factor = bool(_FACTOR_FOLLOWS.match(following))
    is_formula = has_factor or bool(clause and not _CONSECUTIVE_WORDS.search(clause[0]))
    is_range = is_dash and not is_formula and _is_range(operand, following)
    if is_attached:
        if is_range:  # "5 -9" may be a range or two numbers
            return SignRole.OPERATOR
        return SignRole.TERM_SIGN if is_symbolic or clause or has_factor else SignRole.UNARY
    if not is_dash:
        return SignRole.OPERATOR
    is_hyphen = not (is_formula or _RANGE_START.search(operand) or (is_symbolic and has_gap))
    return (
        SignRole.SEPARATOR
        if is_range or is_hyphen or (symbol == "–" and not has_factor)
        else SignRole.OPERATOR
    )


def _is_range(operand: str, following: str) -> bool:
    """Return whether two numbers can bound a range. An upper bound of 0 is a placeholder."""
    lower, upper = _PLAIN_RANGE_START.search(operand), _PLAIN_RANGE_END.match(following)
    is_descending = lower and upper and 0 < float(upper[0]) < float(lower[0])
    return bool(_RANGE_START.search(operand)) and not is_descending
