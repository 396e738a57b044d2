import re

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from shrinkage.errors import Unsuitable
from shrinkage.films import collect_film_beats

LONG_NAMES = [
    f"Average number of rooms per dwelling in the census district, measured in year {k}" for k in range(30)
]
MARKUP_NAMES = ["$0 - $10", "a$$b", "#x", "_age", "<b>&", "{n}", "体重"]
CASES = {
    "two features, square": (["a", "b"], {"size": "320x320", "lang": "es"}),
    "long names, portrait": (LONG_NAMES, {"size": "180x320", "lang": "es", "theme": "dark"}),
    "markup, no validation rows": (MARKUP_NAMES, {"lang": "zh", "split": "100/0/0"}),
    "500 features, very wide": (None, {"size": "432x180", "data": "wide"}),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("film", ["lasso_film", "ridge_film", "geometry_film", "polytope_film"])
def test_film_has_no_text_collisions(film, case, collect_beats, make_table, find_collisions):
    names, options = CASES[case]
    if film == "polytope_film" and names == ["a", "b"]:
        names = [*names, "c"]
    beats = collect_beats(film, **({"data": make_table(names)} if names else {}), **options)
    assert 30 <= beats[-1].time <= 60
    for beat in beats:
        assert find_collisions(beat.texts, beat.boxes, beat.pixels.shape[1::-1]) == []
    texts = {text for beat in beats for text in beat.texts}
    if film in ("geometry_film", "polytope_film"):
        return
    if names == MARKUP_NAMES:
        assert texts >= {*MARKUP_NAMES, "交叉验证误差"}
    if names is None:
        assert any(re.fullmatch(r"49\d more: \d+ non-zero", text) for text in texts)


def test_only_lasso_film_accepts_single_feature(collect_beats, make_table):
    assert collect_beats("lasso_film", data=make_table(["x"]))[-1].caption.endswith("keeps the only feature.")
    for film in "ridge_film", "geometry_film", "polytope_film":
        with pytest.raises(Unsuitable, match=r"second feature|fewer than three"):
            collect_beats(film, data=make_table(["x"]))


def test_geometry_film_rejects_tied_features(collect_beats, make_table):
    tied = make_table(["a", "b"]).assign(y=lambda rows: rows.a / rows.a.std() + rows.b / rows.b.std())
    with pytest.raises(Unsuitable, match="--features"):
        collect_beats("geometry_film", data=tied, split="100/0/0")


def test_geometry_film_keeps_l2_constraint_active_for_unscaled_features(open_film):
    x1, noise = np.linalg.qr(np.random.default_rng(0).normal(size=(80, 2))).Q.T * 80**0.5
    X = np.column_stack([x1, 0.95 * x1 + 0.04 * noise])
    y = X @ [10, 9]
    model = Ridge().fit(X, y)  # with standardized features, the corner budget cannot exceed the OLS norm
    with open_film("geometry_film", data=(X, y), model=model) as (context, code):
        beats = collect_film_beats(context, code)
    ols_norm = np.linalg.norm(context.facts["ols"])
    assert 0.8 * context.facts["corner_budget"] > ols_norm
    budgets = [float(text[4:]) for beat in beats for text in beat.texts if text.startswith("t = ")]
    assert 0 < max(budgets) < ols_norm


def test_ridge_film_reports_constant_column_as_zero(collect_beats, make_table, find_collisions):
    beats = collect_beats("ridge_film", data=make_table(["a", "b", "c"], scale=1e9).assign(flat=1.0))
    captions = " ".join(beat.caption for beat in beats)
    assert "One coefficient is zero from the start" in captions
    assert "keeps 3 of 4" in captions
    assert not any(find_collisions(beat.texts, beat.boxes, (320, 180)) for beat in beats)


def test_lasso_film_omits_gray_caption_without_events(collect_beats):
    beats = collect_beats("lasso_film", lambda_range=(0.001, 0.01), points=2)
    assert not any("grey" in beat.caption for beat in beats)
    assert beats[-1].caption.endswith("keeps all 10 features.")


def test_large_values_are_not_formatted_as_near_zero(collect_beats, make_table):
    data = make_table(list("abcdefghijkl"), scale=2500)
    texts = collect_beats("lasso_film", data=data, size="320x320")[5].texts
    assert "≈0" not in texts
    assert np.sum([text.lstrip("−").isdigit() and len(text) >= 4 for text in texts]) >= 3


def test_lasso_film_accepts_large_sparse_matrix(collect_beats):
    from scipy import sparse

    X = sparse.random(600, 2000, density=0.02, format="csc", rng=0)
    y = X[:, :3] @ np.array([9, -3, 2]) + np.random.default_rng(0).normal(0, 0.1, 600)
    assert "of 2000 features" in collect_beats("lasso_film", data=(X, y), points=8)[-1].caption
