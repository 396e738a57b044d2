import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_diabetes

from shrinkage.errors import Unsuitable
from shrinkage.kit.scatter import MAX_SCATTER_POINTS
from tests.scenes.helpers import get_texts

X, Y = load_diabetes(return_X_y=True, scaled=False)


def test_feature_scatter_plots_all_rows_and_ols_line(draw):
    with draw("feature_scatter") as (page, _):
        markers, line = page.figure.axes[0].lines
        assert np.allclose(markers.get_xydata(), np.c_[X[:, 2], Y])
        assert np.allclose(line.get_ydata(), np.polyval(np.polyfit(X[:, 2], Y, 1), line.get_xdata()))
        assert page.title_text == "The strongest feature, bmi, explains only 34% of the variance"
        assert {"least-squares line, r = 0.59", "442 rows"} <= set(get_texts(page))
        assert len(page.figure.axes) == 1
        assert page.facts["correlations"]["s3"] == pytest.approx(np.corrcoef(X[:, 6], Y)[0, 1])


def test_collinearity_selects_s1_and_s2(draw):
    with draw("collinearity") as (page, _):
        assert np.allclose(page.figure.axes[0].lines[0].get_xydata(), X[:, 4:6])
        assert " ".join(page.title_text.split()) == "s1 and s2 are strongly correlated: r = 0.897"
        correlations = np.corrcoef(X.T)[np.triu_indices(10, 1)]
        assert [pair["r"] for pair in page.facts["pairs"]] == pytest.approx(
            sorted(correlations, key=abs)[:-9:-1]
        )


def test_large_table_is_subsampled_but_correlation_uses_all_rows(draw):
    rng = np.random.default_rng(0)
    tall_X = rng.standard_normal((30_000, 2))
    y = -3 * tall_X[:, 1] + rng.standard_normal(len(tall_X))
    with draw("feature_scatter", data=(tall_X, y)) as (page, _):
        assert len(page.figure.axes[0].lines[0].get_xdata()) == MAX_SCATTER_POINTS
        assert "2,000 of 30,000 rows, at random" in get_texts(page)
        assert page.facts["r"] == pytest.approx(np.corrcoef(tall_X[:, 1], y)[0, 1])
        assert "alone explains 90%" in page.title_text


def test_near_perfect_correlation_is_not_rounded_to_one(draw):
    x, noise = np.random.default_rng(0).standard_normal((2, 50))
    with draw("collinearity", data=(np.c_[x, x + 0.01 * noise], x)) as (page, _):
        assert page.title_text.split()[-1].startswith("0.9999")


def test_collinearity_excludes_levels_of_same_column(draw):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"zone": ["a"] + ["b", "c"] * 20, "size": rng.random(41), "y": rng.random(41)})
    with draw("collinearity", data=frame) as (page, _):
        assert "size" in page.facts["pair"]


def test_marker_area_is_proportional_to_duplicate_count(draw):
    binary_X = np.repeat([[0, 0], [0, 1], [1, 1]], [10, 20, 40], axis=0).astype(float)
    with draw("collinearity", data=(binary_X, np.arange(70.0))) as (page, _):
        sizes = page.figure.axes[0].collections[0].get_sizes()
        assert sizes / sizes[0] == pytest.approx([1, 2, 4])


def test_wide_sparse_table_reports_compared_feature_count(draw):
    sparse_X = sparse.random(200, 6000, density=0.05, format="csc", random_state=0)
    with draw("collinearity", data=(sparse_X, np.arange(200.0))) as (page, _):
        first, second = (page.table.features.index(name) for name in page.facts["pair"])
        assert page.facts["r"] == pytest.approx(np.corrcoef(sparse_X[:, [first, second]].toarray().T)[0, 1])
        assert any("3,000 features, of" in text for text in get_texts(page))


def test_collinearity_rejects_single_feature(draw):
    with pytest.raises(Unsuitable, match="two features"), draw("collinearity", features="bmi"):
        pass


def test_large_offset_is_subtracted_from_axis_ticks(draw):
    x, noise = np.random.default_rng(0).standard_normal((2, 60))
    with draw("feature_scatter", data=pd.DataFrame({"f": 1e9 + x, "y": 1e12 + 2 * x + noise})) as (page, _):
        axes = page.figure.axes[0]
        assert np.ptp(axes.lines[0].get_ydata()) > 0.85 * np.ptp(axes.get_ylim())
        assert {"f − 10⁹", "y − 10¹²", "−2", "2"} <= set(get_texts(page))
