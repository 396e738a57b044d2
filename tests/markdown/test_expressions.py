import copy

import pytest

from shrinkage.errors import UsageError
from shrinkage.markdown.claims import explain_false_claim
from shrinkage.markdown.expressions import Evaluator, parse_expression

RESULTS = {
    "features": ["age", "items", "floor area"],
    "lasso": {
        "coefficients": {"age": 0.0, "items": -2.5, "floor area": 1.25},
        "kept": ["items", "floor area"],
        "returned": [],
        "chosen_by": "validation",
        "test_r2": 0.362114,
        "test_mse": None,
    },
}


def evaluate_number(text):
    return Evaluator(RESULTS).evaluate_number(parse_expression(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("lasso.coefficients.items", -2.5),
        ("lasso['coefficients'][\"floor area\"] * 2", 2.5),
        ("lasso.coefficients[“floor area”] − 1", 0.25),
        ("sum(abs(w) for w in lasso.coefficients.values())", 3.75),
        ("len([f for f, w in lasso.coefficients.items() if w == 0])", 1),
        ("len(set(features) - set(lasso.kept))", 1),
        ("len({f[0] for f in features[1:]})", 2),
        ("lasso.coefficients[max(features, key=lambda f: abs(lasso.coefficients[f]))]", -2.5),
        ("round(sqrt(2) ** 2, 6) + log10(100)", 4),
    ],
)
def test_expression_evaluates_to_expected_value(text, expected):
    assert evaluate_number(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("laso.test_r2", "Did you mean 'lasso'"),
        ("lasso.test_R2", "Did you mean 'test_r2'"),
        ("lasso.coefficients['floor_area']", "Did you mean 'floor area'"),
        ("lasso.zzz", "Choose from coefficients, kept"),
        ("lenn(features)", "Did you mean 'len'"),
        ("lasso.kept[5]", "has no key or index 5"),
        ("lasso.kept", "not a number"),
        ("1 < 2", "use a claim"),
        ("lasso.test_mse", "no test rows"),
        ("lasso.test_mse + 1", "no test rows"),
        ("1 / lasso.coefficients.age", "division by zero"),
        ("2 ^ 2", r"\*\*"),
        ("len(features) = 3", "write =="),
        ("float('nan')", "not a number"),
    ],
)
def test_invalid_expression_reports_cause(text, message):
    with pytest.raises(UsageError, match=message):
        evaluate_number(text)


@pytest.mark.parametrize(
    "text",
    [
        "__import__('math').pi",
        "features.__class__",
        "len(features.pop())",
        "9 ** 9 ** 9 ** 9",
        "1 << 10000",
        "len(features * 1000000000)",
        "len('%999999999d' % 1)",
        "len(f'{1:999999999}')",
        "1 + " * 1000 + "1",
        "-" * 1900 + "1",
        "max(" + "[x * x for x in " * 40 + "[9]" + "]" * 40 + ")",
        "len(max(" + "[x + x for x in " * 60 + "[features]" + "]" * 60 + "))",
        "len(" + "[[x, x] for x in " * 60 + "[1]" + "]" * 60 + ")",
        "len([1 " + "for f in features " * 40 + "])",
    ],
    ids=lambda text: text[:30],
)
def test_expression_is_sandboxed_and_bounded(text, monkeypatch):
    monkeypatch.setattr("shrinkage.markdown.expressions.MAX_STEPS", 20_000)
    before = copy.deepcopy(RESULTS)
    with pytest.raises(UsageError):
        evaluate_number(text)
    assert before == RESULTS


def test_claim_iterates_over_wide_table():
    names = [f"x{j}" for j in range(20_000)]
    results = {"features": names, "ridge": {"coefficients": dict.fromkeys(names, 1.0)}}
    assert explain_false_claim("all(ridge.coefficients[f] != 0 for f in features)", results) == ""


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("len(lasso.kept) == 7", "len(lasso.kept) is 2, lasso.kept is [items, floor area]"),
        ("lasso.test_r2 > 0 and lasso.test_r2 ≥ 0.5", "(lasso.test_r2 is 0.362114)"),
        ("'age' in lasso.kept", "lasso.kept is [items, floor area]"),
        ("all(lasso.coefficients[f] >= 0 for f in features)", "for items, lasso.coefficients[f] is -2.5"),
        ("not any(w == 0 for f, w in lasso.coefficients.items())", "it fails for [age, 0]"),
        ("lasso.test_r2 == lasso.test_r2 + 1e-9", "0.362114001"),
        ("all(len(f) < n for f in features for n in [4, 5])", "it fails for [items, 4], [floor area, 4])"),
        ("isclose(lasso.test_r2, 0.5)", "lasso.test_r2 is 0.362114"),
    ],
)
def test_false_claim_reports_operand_values(claim, reason):
    assert reason in explain_false_claim(claim, RESULTS)


def test_non_boolean_claim_is_rejected():
    with pytest.raises(UsageError, match="true or false"):
        explain_false_claim("len(lasso.kept)", RESULTS)


@pytest.mark.parametrize(
    "text",
    [
        "'Age' not in lasso.kept",
        "'Age' in lasso.coefficients",
        "not 'Age' in lasso.kept",
        "all(f not in lasso.kept for f in ['age', 'Age'])",
        "'Age' not in lasso.kept[:1]",
        "'Age' not in lasso.returned",
        "'Age' not in [f for f in features if lasso.coefficients[f]]",
        "lasso.kept[0] != 'Age'",
        "not 'Age' == lasso.kept[0]",
        "lasso.kept[0] not in ('age', 'Age')",
        "lasso.kept != ['Age', 'items']",
        "all(f != 'Age' for f in lasso.kept)",
    ],
)
def test_misspelled_feature_is_rejected(text):
    with pytest.raises(UsageError, match=r"Unknown feature 'Age'\. Did you mean 'age'"):
        Evaluator(RESULTS).evaluate(parse_expression(text))


@pytest.mark.parametrize(
    "text",
    [
        "'age' not in lasso.kept",
        "'id' not in features",
        "'floor' in lasso.kept[1]",
        "'kept' in lasso",
        "lasso.chosen_by != 'cross_validation'",
        "lasso['kept'][0] != 'age'",
        "lasso['kept'] == ['items', 'floor area']",
    ],
)
def test_other_string_comparisons_are_accepted(text):
    assert Evaluator(RESULTS).evaluate(parse_expression(text)) is True
