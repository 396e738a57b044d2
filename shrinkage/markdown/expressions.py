"""Evaluate values and claims: Python expressions over results.json, with step and size limits."""

import ast
import math
import operator
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from typing import Any

from simpleeval import DEFAULT_OPERATORS, EvalWithCompoundTypes, InvalidExpression

from shrinkage.errors import UsageError
from shrinkage.markdown.message_values import COLLECTION_TYPES, format_for_message
from shrinkage.pipeline.record import get_citable_facts
from shrinkage.suggestions import format_suggestion

MAX_EXPRESSION_LENGTH = 2000
MAX_STEPS = 1_000_000
_ITEMS_PER_STEP = 50  # operations on a whole list run in C, so items cost less than steps
_ASCII_EQUIVALENTS = {
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "−": "-",
    "×": "*",
    "“": '"',
    "”": '"',
    "‘": "'",
    "’": "'",
}
_CONSTANTS = {"true": True, "false": False, "null": None}
FitAtFunction = Callable[[str, float], dict[str, Any]]  # (model name, λ) → the fit's results
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        f.__name__: f
        for f in (abs, all, any, len, max, min, sorted, math.exp, math.log, math.log10, math.sqrt)
    },
    "float": float,
    "int": int,
    "isclose": math.isclose,
    "pairwise": lambda items: list(pairwise(items)),
    "round": lambda number, digits=None: round(float(number), digits),
    "sum": lambda items: sum(items),
    "zip": lambda *lists: list(zip(*lists, strict=False)),
}


@lru_cache(1024)
def parse_expression(text: str) -> ast.expr:
    """Parse a marker's expression.

    Parameters
    ----------
    text : str
        Python source. Typographic quotes and operators are accepted.

    Returns
    -------
    ast.expr

    Raises
    ------
    UsageError
        If `text` is too long or has a syntax error.
    """
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise UsageError(
            f"The expression has {len(text):,} characters; the limit is {MAX_EXPRESSION_LENGTH:,}. Split it."
        )
    for source in text, " ".join(text.translate(str.maketrans(_ASCII_EQUIVALENTS)).split()):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(source, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cause = error.msg if isinstance(error, SyntaxError) else "it is nested too deeply"
    hint = " To compare, write ==." if " = " in text else ""
    raise UsageError(f"'{text}' is not a Python expression: {cause}.{hint}")


def find_free_names(expression: ast.expr) -> set[str]:
    """Return the free variables of `expression`, such as "lasso" and "figures"."""
    nodes = list(ast.walk(expression))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound_names = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    bound_names |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return {name.id for name in names} - {
        *bound_names,
        *FUNCTIONS,
        *_CONSTANTS,
        "list",
        "set",
        "tuple",
        "dict",
    }


def is_in_percent(expression: ast.expr) -> bool:
    """Return whether `expression` already multiplies by 100."""
    match expression:
        case ast.BinOp(ast.Constant(100), ast.Mult(), _) | ast.BinOp(_, ast.Mult(), ast.Constant(100)):
            return True
        case ast.Attribute() | ast.Subscript() | ast.Compare():  # as in lasso.at(100 * x).test_r2
            return False
    return any(is_in_percent(part) for part in ast.iter_child_nodes(expression) if isinstance(part, ast.expr))


def is_magnitude(expression: ast.expr) -> bool:
    """Return whether `expression` is `abs(x)` or `-x`, whose sign the author writes in the text."""
    match expression:
        case ast.Call(ast.Name("abs")) | ast.UnaryOp(ast.USub()):
            return True
    return False


class Evaluator(EvalWithCompoundTypes):  # type: ignore[misc]
    """Evaluate one marker's expression. Attribute access is a key lookup, so only JSON data is reachable.

    Parameters
    ----------
    results : mapping
        The contents of results.json, and "figures".
    fit_at : callable, optional
        Implements `MODEL.at(λ)`.
    """

    names: dict[str, Any]
    nodes: dict[type, Callable[[Any], Any]]
    operators: dict[type, Callable[..., Any]]
    functions: dict[str, Callable[..., Any]]

    def __init__(self, results: Mapping[str, Any], fit_at: FitAtFunction | None = None) -> None:
        self._fit_at = fit_at
        self._fits: list[dict[str, Any]] = []
        self._step_count = 0.0
        self._results = results
        self._non_feature_literals: dict[str, None] = {}
        allowed_operators = (
            ast.Add,
            ast.Sub,
            ast.Div,
            ast.FloorDiv,
            ast.USub,
            ast.UAdd,
            ast.Not,
            ast.BitAnd,
            ast.BitOr,
        )
        operators = {
            node_type: function
            for node_type, function in DEFAULT_OPERATORS.items()
            if node_type in allowed_operators or issubclass(node_type, ast.cmpop)
        }
        operators |= {
            ast.Mult: _restrict_to_numbers(operator.mul),
            ast.Mod: _restrict_to_numbers(operator.mod),
            ast.Pow: math.pow,
            ast.Eq: self._compare_equal,
            ast.NotEq: lambda left, right: not self._compare_equal(left, right),
            ast.In: self._check_membership,
            ast.NotIn: lambda item, collection: not self._check_membership(item, collection),
        }
        super().__init__(operators, dict(FUNCTIONS), {**get_citable_facts(results), **_CONSTANTS})
        self.operators = {
            node_type: partial(self._call_with_step_limit, function)
            for node_type, function in self.operators.items()
        }
        self.functions = {
            name: partial(self._call_with_step_limit, function) for name, function in self.functions.items()
        }
        self.nodes |= {
            ast.Lambda: self._eval_lambda,
            ast.SetComp: lambda node: set(self._eval_comprehension(ast.ListComp(node.elt, node.generators))),
        }
        del self.nodes[ast.JoinedStr], self.nodes[ast.FormattedValue]

    def evaluate(self, expression: ast.expr) -> Any:
        """Return the value of `expression`. Any evaluation error is raised as a `UsageError`."""
        try:
            return self._eval(expression)
        except UsageError:
            raise
        except (
            InvalidExpression,
            ArithmeticError,
            TypeError,
            ValueError,
            RecursionError,
            AttributeError,
        ) as error:
            cause = str(error).removeprefix("Sorry, ").rstrip(".")
            if "NoneType" in cause:
                cause = "one of its values is null, as test scores are when --split leaves no test rows"
            elif "ast.BitXor" in cause:
                cause = "the exponentiation operator is **, not ^"
            raise UsageError(f"Cannot evaluate the expression: {cause}.") from None

    def evaluate_number(self, expression: ast.expr) -> float:
        """Return the value of `expression`. Raise `UsageError` unless it is a finite number."""
        value = self.evaluate(expression)
        if type(value) not in (int, float) or not abs(value) < 1e300:
            hint = {
                bool: "For a Boolean expression, use a claim.",
                type(None): "Test scores are null when --split leaves no test rows.",
            }.get(type(value), "Index one item, or use len().")
            raise UsageError(
                f"{ast.unparse(expression)} is {format_for_message(value)}, which is not a number. {hint}"
            )
        return float(value)

    @contextmanager
    def bind_names(self, names: Mapping[str, Any]) -> Iterator[None]:
        """Add the variables in `names` for the duration of the context."""
        outer_names = self.names
        self.names = {**outer_names, **names}
        try:
            yield
        finally:
            self.names = outer_names

    @cached_property
    def _features(self) -> dict[str, None]:
        figures = [record for record in self._results.get("figures", {}).values() if isinstance(record, dict)]
        return dict.fromkeys(
            name for record in (self._results, *figures) for name in record.get("features") or ()
        )

    def _compare_equal(self, left: Any, right: Any) -> bool:
        self._check_feature_names(left, right)
        return bool(left == right)

    def _check_membership(self, item: Any, collection: Any) -> bool:
        # Membership in `features` is the valid way to claim that a column is not a feature.
        if not isinstance(collection, str) and collection is not self._results.get("features"):
            self._check_feature_names(item, collection)
        return item in collection

    def _check_feature_names(self, left: Any, right: Any) -> None:
        """Reject an unknown feature name, for which `!=` and `not in` would be true for any fit."""
        for name in self._non_feature_literals:
            for operand, other_operand in (left, right), (right, left):
                self._add_steps(len(_to_collection(operand)) / _ITEMS_PER_STEP)
                if name in _to_collection(operand) and self._is_feature_valued(other_operand):
                    raise UsageError(f"Unknown feature '{name}'.{_suggest_names(name, self._features)}")

    def _is_feature_valued(self, value: Any) -> bool:
        if items := _to_collection(value):
            return all(isinstance(item, str) and item in self._features for item in items)
        models = (part for part in self._results.values() if type(part) is dict and "coefficients" in part)
        return any(value is entry for model in (*models, *self._fits) for entry in model.values())

    def _add_steps(self, steps: float) -> None:
        self._step_count += steps
        if self._step_count > MAX_STEPS:
            raise UsageError(
                f"The expression exceeds the limit of {MAX_STEPS:,} evaluation steps. Simplify it."
            )

    def _add_steps_for_size(self, value: Any) -> None:
        if type(value) in COLLECTION_TYPES or type(value) in (str, bytes):
            self._add_steps(1 + len(value) / _ITEMS_PER_STEP)
            items = value.values() if isinstance(value, dict) else value
            if not COLLECTION_TYPES.isdisjoint(map(type, items)):
                for item in items:
                    self._add_steps_for_size(item)

    def _call_with_step_limit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        for argument in arguments:
            self._add_steps_for_size(argument)
        return function(*arguments, **keywords)

    def _eval(self, node: ast.AST) -> Any:
        self._add_steps(1)
        self._max_count = 0  # simpleeval's comprehension limit is below a wide table's feature count
        result = super()._eval(node)
        if isinstance(node, ast.List | ast.Tuple) or isinstance(getattr(node, "slice", None), ast.Slice):
            self._add_steps_for_size(result)
        return result

    def _check_disallowed_items(self, item: Any) -> None:
        """Skip simpleeval's recursive check: JSON data has no modules, and it would take quadratic time."""

    def _eval_constant(self, node: ast.Constant) -> Any:
        if isinstance(node.value, str) and node.value not in self._features:
            self._non_feature_literals[node.value] = None
        return super()._eval_constant(node)

    def _eval_name(self, node: ast.Name) -> Any:
        if node.id in self.names or node.id in self.functions:
            return super()._eval_name(node)
        raise UsageError(f"Unknown name '{node.id}'.{_suggest_names(node.id, self.names)}")

    def _eval_call(self, node: ast.Call) -> Any:
        match node:
            case ast.Call(ast.Attribute(container_node, "keys" | "values" | "items" as view), [], []):
                return self._call_with_step_limit(list, list(getattr(dict, view)(self._eval(container_node))))
            case ast.Call(ast.Attribute(container_node, "at"), arguments, []) if self._fit_at:
                if not isinstance(container_node, ast.Name) or len(arguments) != 1:
                    raise UsageError("at() requires a model name and one argument, as in lasso.at(5).")
                self._fits.append(self._fit_at(container_node.id, self.evaluate_number(arguments[0])))
                return self._fits[-1]
            case ast.Call(ast.Name(name)) if name in self.functions:
                return super()._eval_call(node)
        name = ast.unparse(node.func)
        raise UsageError(f"Unknown function '{name}'.{_suggest_names(name, self.functions)}")

    def _eval_lambda(self, node: ast.Lambda) -> Callable[[Any], Any]:
        """Support the `key` of max, min and sorted. A one-item comprehension scopes the parameter."""
        [parameter] = node.args.args

        def compute_key(item: Any) -> Any:
            loop = ast.comprehension(ast.Name(parameter.arg), ast.List([ast.Constant(item)]), [], 0)
            return self._eval(ast.ListComp(node.body, [loop]))[0]

        return compute_key

    def _eval_attribute(self, node: ast.Attribute) -> Any:
        return self._get_item(node.value, node.attr)

    def _eval_subscript(self, node: ast.Subscript) -> Any:
        return self._get_item(node.value, self._eval(node.slice))

    def _get_item(self, container_node: ast.expr, key: Any) -> Any:
        collection = self._eval(container_node)
        try:
            item = collection[key]
        except (LookupError, TypeError):
            is_mapping = isinstance(collection, dict)
            hint = (
                _suggest_names(str(key), collection)
                if is_mapping
                else f" It is {format_for_message(collection)}."
            )
            if collection is None and ast.unparse(container_node) == "ols":
                hint = " It is null, because separable classes have no unpenalised fit."
            raise UsageError(
                f"{ast.unparse(container_node)} has no key or index "
                f"{format_for_message(key, quoted=True)}.{hint}"
            ) from None
        if isinstance(item, UsageError):  # the key exists, but is ambiguous
            raise item
        return item


def _to_collection(value: Any) -> Any:
    return value if type(value) in COLLECTION_TYPES else [value]


def _restrict_to_numbers(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Wrap `operation` to reject list repetition and string formatting, and to bound integer size."""

    def apply_operation(left: Any, right: Any) -> Any:
        result = operation(+left, +right)
        return float(result) if abs(result) > 2**63 else result

    return apply_operation


def _suggest_names(unknown_name: str, namespace: Mapping[Any, Any]) -> str:
    names = [str(name) for name in namespace if name not in _CONSTANTS]
    return (
        format_suggestion(unknown_name, names)
        or f" Choose from {format_for_message(names, max_items=20)[1:-1]}."
    )
