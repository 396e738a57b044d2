"""Evaluate a claim, and report the items and values that make it false."""

import ast
from collections.abc import Iterator, Mapping
from typing import Any

from shrinkage.errors import UsageError
from shrinkage.markdown.expressions import Evaluator, FitAtFunction, parse_expression
from shrinkage.markdown.message_values import format_for_message

_MAX_REPORTED_ITEMS = 10


def explain_false_claim(claim: str, results: Mapping[str, Any], fit_at: FitAtFunction | None = None) -> str:
    """Evaluate a claim, and explain it if it is false.

    Parameters
    ----------
    claim : str
        A Boolean expression.
    results, fit_at
        As for `Evaluator`.

    Returns
    -------
    str
        The error message for a false claim, or "" for a true one.

    Raises
    ------
    UsageError
        If `claim` is invalid or not Boolean.
    """
    expression = parse_expression(claim)
    result = Evaluator(results, fit_at).evaluate(expression)
    if not isinstance(result, bool):
        raise UsageError(
            f"A claim must be true or false, but its value is {format_for_message(result)}. Add a comparison."
        )
    if result:
        return ""
    try:
        reasons = "; ".join(_explain_mismatch(expression, True, Evaluator(results, fit_at)))
    except UsageError:  # the step limit, or an operand that short-circuit evaluation skipped
        reasons = ""
    return f"This claim is false: {claim}" + (f" ({reasons})" if reasons else "")


def _explain_mismatch(node: ast.expr, expected: bool, evaluator: Evaluator) -> Iterator[str]:
    """Yield the values that make `node` differ from `expected`."""
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            yield from _explain_mismatch(operand, not expected, evaluator)
        case ast.BoolOp(_, operands):
            for part in operands:
                if bool(evaluator.evaluate(part)) != expected:
                    yield from _explain_mismatch(part, expected, evaluator)
        case ast.Call(
            ast.Name("all" | "any"), [ast.GeneratorExp(test, generators) | ast.ListComp(test, generators)]
        ):
            yield from _list_counterexamples(test, generators, expected, evaluator)
        case ast.Compare(left, _, comparators):
            lookups = [operand for operand in (left, *comparators) if _is_result_lookup(operand)]
            lookups += [
                operand.args[0]
                for operand in lookups
                if isinstance(operand, ast.Call) and ast.unparse(operand.func) == "len" and operand.args
            ]
            values = [evaluator.evaluate(operand) for operand in lookups]
            numbers = {value for value in values if isinstance(value, float)}
            digits = 6 if len({format_for_message(number) for number in numbers}) == len(numbers) else 17
            if lookups:
                yield ", ".join(
                    f"{ast.unparse(operand)} is {format_for_message(value, digits=digits)}"
                    for operand, value in zip(lookups, values, strict=True)
                )
        case ast.Call(_, arguments):
            for argument in filter(_is_result_lookup, arguments):
                yield f"{ast.unparse(argument)} is {format_for_message(evaluator.evaluate(argument))}"
        case _ if _is_result_lookup(node):
            yield f"{ast.unparse(node)} is {format_for_message(evaluator.evaluate(node))}"


def _list_counterexamples(
    test: ast.expr, generators: list[ast.comprehension], expected: bool, evaluator: Evaluator
) -> Iterator[str]:
    """Yield the items of an all() or any() for which `test` is not `expected`, with their values."""
    names = [
        node for generator in generators for node in ast.walk(generator.target) if isinstance(node, ast.Name)
    ]
    evaluations = evaluator.evaluate(ast.ListComp(ast.Tuple([test, *names]), generators))
    first_by_outer_item: dict[str, list[Any]] = {}  # for nested loops, one counterexample per outer item
    for actual, *items in evaluations:
        if bool(actual) != expected:
            first_by_outer_item.setdefault(format_for_message(items[0], digits=17), items)
    counterexamples = list(first_by_outer_item.values())
    if not counterexamples:
        yield "the collection is empty"
        return
    labels = [
        format_for_message(items[0] if len(items) == 1 else items)
        for items in counterexamples[:_MAX_REPORTED_ITEMS]
    ]
    overflow_note = (
        f" and {len(counterexamples) - _MAX_REPORTED_ITEMS:,} more"
        if len(counterexamples) > _MAX_REPORTED_ITEMS
        else ""
    )
    yield f"it fails for {', '.join(labels)}{overflow_note}"
    if any(isinstance(node, ast.comprehension) for node in ast.walk(test)):
        return  # nested counterexamples would make the message too long
    reported_details = set()
    for label, items in zip(labels, counterexamples, strict=False):
        with evaluator.bind_names({name.id: item for name, item in zip(names, items, strict=True)}):
            details = ", ".join(_explain_mismatch(test, expected, evaluator))
        if details and details not in reported_details:
            reported_details.add(details)
            yield f"for {label}, {details}"


def _is_result_lookup(node: ast.expr) -> bool:
    """Return whether `node` reads the results, so that its value is not evident from the claim's text."""
    return any(isinstance(part, ast.Attribute | ast.Subscript) for part in ast.walk(node)) or any(
        isinstance(part, ast.Name) and part.id == "features" for part in ast.walk(node)
    )
