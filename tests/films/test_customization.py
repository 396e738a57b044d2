"""Films obey the selection, style and language options."""

import shutil

import numpy as np
import pytest
from sklearn.linear_model import Lasso
from sklearn.model_selection import GridSearchCV

from shrinkage.errors import Unsuitable
from shrinkage.films import collect_film_beats

FILMS = ["lasso_film", "ridge_film", "geometry_film", "elastic_net_film", "polytope_film"]


def join_captions(beats):
    return " ".join(beat.caption for beat in beats)


@pytest.mark.parametrize("film", FILMS)
def test_copied_film_uses_custom_style(film, root, tmp_path, collect_beats, find_collisions):
    copy = shutil.copy(root / "scenes" / f"{film}.py", tmp_path / "custom.py")
    beats = collect_beats(copy, lang="es", theme="print", symbol="α", title="Mi título", size="480x270")
    assert beats[-1].time <= 60
    for beat in beats:
        assert "Mi título" in beat.texts
        assert "λ" not in "".join(beat.texts)
        assert np.ptp(beat.pixels[..., :3], axis=2).max() <= 1
        assert find_collisions(beat.texts, beat.boxes, (480, 270)) == []
    if film != "elastic_net_film":
        translated_name = "presión" if film == "polytope_film" else "IMC"  # polytope_film has no BMI axis
        assert any(translated_name in text for beat in beats for text in beat.texts)


@pytest.mark.parametrize("options", [{"lang": "zh", "size": "180x320"}, {"lang": "es", "size": "320x320"}])
def test_elastic_net_film_has_no_text_collisions(options, collect_beats, find_collisions):
    for beat in collect_beats("elastic_net_film", theme="dark", **options):
        assert find_collisions(beat.texts, beat.boxes, beat.pixels.shape[1::-1]) == []


@pytest.mark.parametrize("l1_ratio", [0.05, 1])
def test_elastic_net_film_rejects_extreme_l1_ratio(l1_ratio, collect_beats):
    with pytest.raises(Unsuitable, match="--l1-ratio"):
        collect_beats("elastic_net_film", l1_ratio=l1_ratio)


def test_no_title_hides_title(collect_beats):
    assert not any(
        "diamond and the circle" in "".join(b.texts) for b in collect_beats("geometry_film", title=False)
    )


@pytest.mark.parametrize(
    ("film", "choose", "expected"),
    [
        ("lasso_film", "one-se", "fewest features, within one standard error"),
        ("ridge_film", "one-se", "The largest within one standard error"),
        ("lasso_film", "5", "set by hand, at 5.00"),
    ],
)
def test_captions_state_selection_rule(film, choose, expected, open_film):
    with open_film(film, choose=choose) as (context, code):
        beats, model = collect_film_beats(context, code), getattr(context.study, film.removesuffix("_film"))
        assert f"λ\u00a0=\u00a0{context.say.number(model.best_lambda)}" in beats[-1].texts
    assert expected in join_captions(beats)
    assert "The one with the least error" not in join_captions(beats)


@pytest.mark.parametrize(
    ("scoring", "caption", "axis_label"),
    [
        ("r2", "best score in cross-validation", "cross-validated R²"),
        ("neg_mean_absolute_error", "least error in cross-validation", "cross-validated MAE"),
    ],
)
def test_captions_follow_metric_of_fitted_search(scoring, caption, axis_label, collect_beats, make_table):
    data = make_table(list("abcdef"))
    X, y = data.drop(columns="y"), data.y
    search = GridSearchCV(Lasso(), {"alpha": np.geomspace(0.005, 3, 15)}, scoring=scoring).fit(X, y)
    beats = collect_beats("lasso_film", model=search, data=(X, y))
    assert caption in join_captions(beats)
    texts = {text for beat in beats for text in beat.texts}
    assert axis_label in texts
    assert any(f"chosen λ = {search.best_params_['alpha']:#.3g}" in text for text in texts)


@pytest.mark.parametrize(("text_size", "notice_count"), [(10.5, 0), (12, 1)])
def test_clamped_text_size_gives_notice(text_size, notice_count, open_film):
    with open_film("lasso_film", text_size=text_size) as (context, _):
        from shrinkage.films.session import open_stage

        with open_stage(context, lambda stage: None):
            assert sum("--text-size 12 exceeds" in notice for notice in context.notices) == notice_count


def test_lasso_film_ends_at_one_se_fit_if_chosen_fit_is_dense(collect_beats, make_table):
    data = make_table(list("abcd"), row_count=200)
    data["y"] += 0.15 * data.d
    beats = collect_beats("lasso_film", data=data)
    assert "That λ drops nothing" in join_captions(beats)
    assert beats[-1].caption == "Within one standard error, the lasso keeps 3 of 4 features. It drops d."
    assert beats[-1].time <= 60


def test_ridge_film_ends_at_one_se_fit_if_minimum_lambda_is_chosen(collect_beats):
    beats = collect_beats("ridge_film", lambda_range=(100, 5000))
    assert "That is the least λ tried" in join_captions(beats)
    assert beats[-1].caption.startswith("Within one standard error, ridge keeps all 10 features")


def test_trace_colors_match_stills_and_follow_highlight(open_film):
    for options, expected in ({}, ["series1", "series2"]), ({"highlight": "s5"}, ["muted", "series2"]):
        with open_film("ridge_film", **options) as (context, _):
            from shrinkage.films.film_trace import FilmTrace
            from shrinkage.films.session import open_stage

            with open_stage(context, lambda stage: None) as stage:
                roles = FilmTrace(stage, stage.study.ridge, stage.free).roles
        assert [roles[context.table.features.index(name)] for name in ("bmi", "s5")] == expected
