"""Two-class targets, and the columns of weights, groups, times and folds."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.datasets import load_breast_cancer

from shrinkage.data import load_table
from shrinkage.settings.data import DataOptions

PATTERN = [0, 1, 1, 0, 0, 1, 0, 0]
X = np.array([[1.5, 7, 2.5, 3, 9, 4.5, 8, 6], [2, 1, 0, 3, 1, 1, 2, 4]]).T


def format_csv(**columns):
    return pd.DataFrame({"a": X[:, 0], **columns}).to_csv(index=False)


def expand_classes(*levels):
    return [levels[index] for index in PATTERN]


def test_breast_cancer_equals_sklearn_with_malignant_positive():
    table, reference = load_table(DataOptions("breast_cancer")), load_breast_cancer()
    assert np.array_equal(table.X, reference.data) and np.array_equal(table.y, 1 - reference.target)
    assert table.features == tuple(reference.feature_names)
    assert (table.family, table.positive_label, table.negative_label) == ("binomial", "malignant", "benign")


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        ("no", "yes"),
        ("No", "Sí"),
        ("否", "是"),
        ("N", "Y"),
        ("FALSE", "TRUE"),
        ("B", "M"),
        ("zero", "yes"),
        ("alive", "dead"),
        (0, 1),
        (-1, 1),
        (2, 1),
        (2, 10),
        (False, True),
    ],
)
@pytest.mark.parametrize("form", ["file", "frame", "category", "pair", "sparse"])
def test_two_values_are_binomial_in_every_source(loader, negative, positive, form):
    y = expand_classes(negative, positive)
    sources = {
        "file": format_csv(y=y),
        "frame": pd.DataFrame({"a": X[:, 0], "y": y}),
        "category": pd.DataFrame({"a": X[:, 0], "y": pd.Categorical(y)}),
        "pair": (X, y),
        "sparse": (scipy.sparse.csr_array(X), np.array(y)),
    }
    table = loader(sources[form])
    assert (table.y.tolist(), table.negative_label, table.positive_label) == (
        PATTERN,
        str(negative),
        str(positive),
    )
    assert f"the positive class is '{positive}' (3 of 8 rows)" in table.notices[-1]


@pytest.mark.parametrize(
    ("levels", "positive"), [(("no", "yes"), "NO"), (("no", "yes"), "0"), ((0, 1), "false"), ((2, 4), "2.0")]
)
def test_positive_selects_the_class(loader, levels, positive):
    table = loader(format_csv(y=expand_classes(*levels)), positive=positive)
    assert ((1 - table.y).tolist(), table.positive_label) == (PATTERN, str(levels[0]))


def test_one_class_against_the_rest(loader):
    table = loader(format_csv(y=[*"pqrpqrpq"]), positive="q")
    assert (table.y.tolist(), table.negative_label) == ([0, 1, 0, 0, 1, 0, 0, 1], "not q")


@pytest.mark.parametrize(("levels", "expected"), [((2, 4), (2, 4)), (("no", "yes"), (0, 1)), ("BM", (0, 1))])
def test_gaussian_family_keeps_least_squares(loader, levels, expected):
    table = loader(format_csv(y=expand_classes(*levels)), family="gaussian")
    assert (table.family, table.y.tolist()) == ("gaussian", expand_classes(*expected))


def test_missing_target_is_not_a_class(loader):
    table = loader(format_csv(y=["M", "B", "", "NA", "m", "B", "B", "M"]), read=(("y", "caseless"),))
    assert (table.y.tolist(), table.skipped_row_count) == ([1, 0, 1, 0, 0, 1], 2)


@pytest.mark.parametrize(
    ("option", "field", "cells", "expected"),
    [
        ("weights", "sample_weight", [1, 2, 0, None, 3, 1, 1, 2], [1, 2, 0, 3, 1, 1, 2]),
        ("group_by", "groups", ["P1", "P1", "7b", "", "7b", "P2", "P2", "P1"], [1, 1, 0, 0, 2, 2, 1]),
        ("fold_column", "fold_ids", [1, 2, 3, None, 1, 2, 3, 1], [0, 1, 2, 0, 1, 2, 0]),
        (
            "order_by",
            "order",
            [f"{day}/01/2020" * bool(day) for day in (20, 3, 1, 0, 15, 2, 4, 9)],
            [19, 2, 0, 14, 1, 3, 8],
        ),
    ],
)
def test_role_column_is_not_a_feature(loader, option, field, cells, expected):
    table = loader(format_csv(id=cells, y=PATTERN), **{option: "ID"})
    assert (table.features, getattr(table, field).tolist()) == (("a",), expected)
    assert "Skipped 1 row of 8 with missing values (1 in 'id')." in table.notices


def test_sparse_column_as_weights(loader):
    table = loader((scipy.sparse.csr_array(X), PATTERN), weights="x2")
    assert (table.features, table.sample_weight.tolist()) == (("x1",), X[:, 1].tolist())


def test_one_column_orders_and_splits(loader):
    table = loader(format_csv(t=[1, 1, 2, 2, 3, 3, 4, 4], y=PATTERN), order_by="t", split_column="t=4")
    assert (table.features, table.row_subsets.sum(), table.order[-1]) == (("a",), 4, 4)


def test_penalty_factor_of_a_column_covers_its_levels(loader):
    table = loader(format_csv(z=[*"pqrpqrpq"], y=PATTERN), penalty_factor=(("z=r", 2.0), ("Z", 0.0)))
    assert (table.features, table.penalty_factor.tolist()) == (("a", "z=q", "z=r"), [1, 0, 2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "kind"}, "has 3 classes ('p', 'q', 'r'), and logistic regression requires 2"),
        ({"target": "a", "family": "binomial"}, "has 8 values"),
        ({"positive": "yess"}, "no level 'yess'. Did you mean 'yes'?"),
        ({"weights": "signed"}, "line 3, column 'signed': '-1' is negative"),
        ({"weights": "zeros"}, "no value above 0"),
        ({"weights": "kind"}, "requires numbers, but column 'kind' contains text"),
        ({"order_by": "kind"}, "requires numbers or dates"),
        ({"weights": "y"}, "'y' is the target. Pass another column as --weights."),
        ({"group_by": "kind", "features": ("a", "kind")}, "is the column of --group-by"),
        ({"group_by": "kind", "order_by": "a"}, "each define the folds"),
        ({"group_by": "kind", "fold_column": "a"}, "each define the folds"),
        ({"features": ("a",), "penalty_factor": (("a", 0.0),)}, "0 for every feature"),
        (
            {"penalty_factor": (("kinds", 0.0),)},
            "--penalty-factor: there is no feature 'kinds'. Did you mean",
        ),
        *(
            ({name: "kinds"}, "no column 'kinds'. Did you mean 'kind'?")
            for name in ("weights", "group_by", "order_by", "fold_column")
        ),
    ],
)
def test_invalid_option_names_its_cause(error_message, options, message):
    source = format_csv(kind=[*"pqrpqrpq"], signed=[1, -1] * 4, zeros=0, y=expand_classes("no", "yes"))
    assert message in error_message(source, **options)
