"""pdflatex declarations for the Unicode characters in generated text that Sphinx does not declare."""

_GREEK_COMMANDS = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi mathit{o} pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
_MATH_COMMANDS = {
    # Any Greek letter may be the value of --symbol.
    **{chr(code): rf"\{name}" for code, name in enumerate(_GREEK_COMMANDS.split(), ord("α"))},
    "−": "-",
    "⁻": "{}^{-}",
    "⁺": "{}^{+}",
    "ᵀ": r"{}^{\mathsf{T}}",
    "‖": r"\|",
    "≈": r"\approx",
    "≠": r"\neq",
    "≤": r"\leq",
    "≥": r"\geq",
    "⋅": r"\cdot",
    "\N{THIN SPACE}": r"\,",
    "\N{NARROW NO-BREAK SPACE}": r"\,",
}
# Characters that are already declared, as in a Greek document, are not redeclared.
UNICODE_DECLARATIONS = "".join(
    rf"\ifcsname u8:\detokenize{{{character}}}\endcsname\else"
    rf"\DeclareUnicodeCharacter{{{ord(character):04X}}}{{\ensuremath{{{command}}}}}\fi" + "\n"
    for character, command in _MATH_COMMANDS.items()
)
