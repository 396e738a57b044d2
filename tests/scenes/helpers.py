"""Reference diabetes data from scikit-learn, synthetic tables, and accessors for a page's artists."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes

from shrinkage.kit.check import get_visible_texts
from shrinkage.kit.tags import get_tag

_diabetes = load_diabetes()
_row_order = np.random.default_rng(0).permutation(442)
_standardized = (_diabetes.data - _diabetes.data[_row_order[:265]].mean(0)) / _diabetes.data[
    _row_order[:265]
].std(0)
FEATURE_NAMES = list(_diabetes.feature_names)
X, Y = _standardized[_row_order[:265]], _diabetes.target[_row_order[:265]]
X_VALIDATION, Y_VALIDATION = _standardized[_row_order[265:353]], _diabetes.target[_row_order[265:353]]


def get_columns(*names):
    return X[:, [FEATURE_NAMES.index(name) for name in names]]


def make_table(weights, row_count=80, seed=0, common_factor_scale=0.5, target_scale=1.0):
    rng = np.random.default_rng(seed)
    X_synthetic = rng.normal(size=(row_count, len(weights))) + common_factor_scale * rng.normal(
        size=(row_count, 1)
    )
    frame = pd.DataFrame(X_synthetic, columns=[f"v{feature}" for feature in range(len(weights))])
    return frame.assign(y=target_scale * (X_synthetic @ weights + rng.normal(size=row_count)))


def get_texts(page):
    return [text.get_text().replace("\u00a0", " ") for text in get_visible_texts(page.root)]


def find_by_gid(page, gid):
    """Return the artists whose id is `gid`, in panel order."""
    return page.root.findobj(lambda artist: artist.get_gid() == gid)


def get_bar_values(page, series=0):
    """Return each feature's bar length in data units, or NaN for a feature without a bar."""
    first_axes, bar_values = page.axes["bars"], np.full(len(page.names), np.nan)
    for axes in first_axes, *first_axes.child_axes:
        bars = [collection for collection in axes.collections if collection.get_gid() == "bars"][series]
        is_vertical = axes.get_ylim()[0] < axes.get_ylim()[1]
        for feature, path in zip(get_tagged_features(bars), bars.get_paths(), strict=True):
            vertices = (bars.get_transform() - axes.transData).transform(path.vertices[:4])
            base, _, tip, _ = vertices[:, int(is_vertical)]
            bar_values[feature] = tip - base
    return bar_values


def find_by_label(page, label):
    (artist,) = page.root.findobj(lambda artist: label in (artist.get_gid(), artist.get_label()))
    return artist


def get_tagged_features(artist):
    return list(get_tag(artist).features)
