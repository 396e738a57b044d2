from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

X = np.array([[1.0, 0], [2, 5], [3, 0], [4, 7], [5, 1]])
Y = np.array([2.0, 9, 4, 1, 6])


def test_dataframe_of_every_dtype_is_loaded_unmodified(loader):
    frame = pd.DataFrame(
        {
            " Count ": pd.array([4, None, 9, 2, 7], "Int64"),
            "flag": [True, False, False, True, True],
            "grade": pd.Categorical([1, 2, 2, 3, 1]),
            "day": pd.to_datetime(["2024-01-03", "2024-01-01", "2024-01-02", "2024-01-05", "2024-01-01"]),
            "wait": pd.to_timedelta([90, 60, 30, 0, 15], "min"),
            7: [Decimal("1.5"), 2, "3.5", 4.0, 8],
            "y": Y,
        }
    )
    original = frame.copy(deep=True)
    table = loader(frame)
    assert table.features == ("Count", "flag", "grade=2", "grade=3", "day", "wait", "7")
    assert (table.X[0].tolist(), table.skipped_row_count) == ([4, 1, 0, 0, 2, 1.5, 1.5], 1)
    table.X[:], table.y[:] = 0, 0
    pd.testing.assert_frame_equal(frame, original)


@pytest.mark.parametrize(
    "pair",
    [
        (X, Y),
        (X.tolist(), Y.tolist()),
        (X, Y[:, None]),
        (pd.DataFrame(X), pd.Series(Y)),
        [X.astype("f4"), tuple(Y)],
    ],
)
def test_pair_types_give_same_table(loader, pair):
    table = loader(pair)
    assert (table.features, table.target, table.notices) == (("x1", "x2"), "y", ())
    assert (table.X.tolist(), table.y.tolist(), table.X.dtype) == (X.tolist(), Y.tolist(), np.float64)
    assert not np.shares_memory(table.X, X)
    assert not np.shares_memory(table.y, Y)


def test_pair_retains_names_and_accepts_options(loader):
    table = loader((pd.DataFrame(X, columns=["id", "b"]), pd.Series(Y, name="price")), drop=("B",))
    assert (table.features, table.target) == (("id",), "price")
    assert loader((X[:, 1], Y), target="height").target == "height"


def test_masked_cells_are_missing(loader):
    assert loader((np.ma.masked_equal(X, 7), Y)).skipped_row_count == 1


@pytest.mark.parametrize("sparse_type", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_sparse_matrix_remains_sparse(loader, sparse_type):
    dense = np.column_stack([X, [0, np.nan, 0, 0, 2]])
    matrix = sparse_type(dense)
    table = loader((matrix, Y), drop=("x1",))
    assert sparse.issparse(table.X)
    assert (table.features, table.skipped_row_count) == (("x2", "x3"), 1)
    assert table.X.toarray().tolist() == [[0, 0], [0, 0], [7, 0], [1, 2]]
    np.testing.assert_array_equal(matrix.toarray(), dense)


def test_sparse_matrix_may_exceed_dense_limits(loader):
    assert loader((sparse.eye_array(2000, 200_000), np.arange(2000))).X.shape == (2000, 200_000)


@pytest.mark.parametrize(
    ("source", "expected_message"),
    [
        (X, "unsupported type ndarray"),
        ((X, Y[:3]), "X has 5 rows but y has 3"),
        ((X, X), "y has 2 columns"),
        ((np.zeros((5, 2, 2)), Y), "X is not a 1-D or 2-D array"),
        (([[1, 2], [3], [4, 5]], [1, 2, 3]), "differ in length"),
        ((X * 1j, Y), "complex"),
        ((X, list("abcab")), "has 3 classes"),
        ((np.where(X == 7, np.inf, X), Y), "index 3, column 'x2'"),
        ((sparse.csr_array(np.where(X == 7, np.inf, X)), Y), "index 3, column 'x2'"),
        ((pd.DataFrame(X), pd.Series(Y)[::-1]), "different orders"),
        ((pd.DataFrame({"y": Y}), Y), "with the target's name"),
        (pd.DataFrame(), "empty"),
        (pd.DataFrame({"a": [[1]] * 5, "y": Y}), "contains lists"),
        ((np.broadcast_to(1.0, (3_000_000, 100)), np.zeros(3_000_000)), "the limit is"),
    ],
)
def test_invalid_source_is_rejected(error_message, source, expected_message):
    assert expected_message in error_message(source)


def test_numeric_column_accepts_kind_with_empty_row(loader):
    frame = pd.DataFrame({"a": [4, np.nan, 1, 9], "y": [2, np.nan, 7, 3]})
    assert loader(frame, read=(("a", "number"),)).X[:, 0].tolist() == [4, 1, 9]


def test_sparse_rows_without_target_are_skipped(loader):
    table = loader((sparse.csr_array(X), pd.Series([2, None, None, 1, 6], [4, 3, 2, 1, 0], name="price")))
    assert (table.target, table.y.tolist(), table.skipped_row_count) == ("price", [2, 1, 6], 2)
    assert table.X.toarray().tolist() == X[[0, 3, 4]].tolist()


@pytest.mark.parametrize("kind", ["text", "number", "dmy", "label"])
def test_all_empty_table_is_rejected(error_message, kind):
    frame = pd.DataFrame({"a": [np.nan] * 3, "b": [""] * 3, "y": [None] * 3})
    assert "'y' has no values" in error_message(frame, read=(("a", kind),))
