"""Films' equations and captions follow the family, the weights, the selection rule and the symbols."""

import numpy as np
import pytest

from tests.scenes.test_fit_options import NUMERIC, OPTIONS


def join_texts(beats):
    return " ".join(" ".join(text.split()) for beat in beats for text in beat.texts)


@pytest.mark.parametrize(("film", "penalty"), [("lasso_film", "v_j abs(w_j)"), ("ridge_film", "v_j w_j^2")])
def test_objective_has_deviance_weights_and_factors(collect_beats, find_collisions, film, penalty):
    beats = collect_beats(film, **OPTIONS["all"])
    text = join_texts(beats)
    assert all(
        part in text for part in ("s_i D_i (w)", penalty, "deviance, with weights s", "with factors v")
    )
    assert not any(part in text for part in ("y - X w", "X^top", "Least squares", "error alone"))
    for beat in beats:
        assert find_collisions(beat.texts, beat.boxes, beat.pixels.shape[1::-1]) == []


def test_weighted_geometry_shows_weighted_loss(collect_beats):
    text = join_texts(collect_beats("geometry_film", features="a,d", **OPTIONS["weights"]))
    assert "s_i (y_i - x_i^top w)^2" in text


def test_criterion_replaces_validation_error(collect_beats):
    text = join_texts(collect_beats("lasso_film", data=NUMERIC, choose="bic"))
    assert "the least BIC" in text
    assert not any(word in text for word in ("validation", "by hand"))


@pytest.mark.parametrize("symbol", ["β", "coef"])
def test_coefficient_symbol_replaces_only_lone_w(symbol):
    from shrinkage.films import Formula

    def get_points(source, coefficient_symbol):
        return Formula(source, lambda _: "#000000", 20, ("λ", coefficient_symbol)).get_all_points()

    assert np.array_equal(get_points('"w" arrow x', symbol), get_points('"w" arrow x', "w"))
    assert not np.array_equal(get_points("min_w w_j", symbol), get_points("min_w w_j", "w"))
    if symbol == "β":
        assert get_points("min_w X w_j", symbol) == pytest.approx(get_points("min_beta X beta_j", "w"))
