"""Views state how a fit was made: its family, weights, penalty factors, folds and selection rule."""

import re

import numpy as np
import pytest
from matplotlib.colors import same_color
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.metrics import r2_score

from shrinkage.errors import Unsuitable
from shrinkage.kit.check import layout_problems
from shrinkage.registry import get_model_names
from tests.scenes.helpers import get_bar_values, get_texts, make_table

PATH_VIEWS = ("path", "trace", "validation", "cross_validation")
TABLE = make_table([3.0, 2, 0, 0, 1], row_count=200)
OTHER_SCENES = ("lasso_overview", "elastic_net_grid", "elastic_net_trace")


def get_poster_text(page, sweep):
    if sweep:
        sweep.show(sweep.poster)
    return " ".join(get_texts(page)).replace("\n", " ")


@pytest.mark.parametrize(
    "scene",
    [*(f"lasso_{view}" for view in (*PATH_VIEWS, "predictions", "roc", "calibration")), *OTHER_SCENES],
)
def test_binomial_scene_names_positive_class_and_no_least_squares(draw, scene):
    for lang, positive in ("en", "malignant"), ("es", "maligno"), ("zh", "恶性"):
        with draw(scene, data="breast_cancer", lang=lang, size="640x360", points=20) as (page, sweep):
            text = get_poster_text(page, sweep)
            assert layout_problems(page.root) == [], lang
            assert positive in text
            assert positive in page.facts["alt"]
            assert not re.search(
                "MSE|R²|squared|least squares|OLS|ECM|均方|最小二乘", text + page.facts["alt"]
            )


@pytest.mark.parametrize("scene", ["lasso_roc", "lasso_calibration"])
def test_classifier_view_rejects_numeric_target_and_fits_every_page(draw, scene):
    with pytest.raises(Unsuitable, match="requires the binomial family"), draw(scene, data="diabetes"):
        pass
    for options in (
        {"size": "narrow"},
        {"size": "480x480"},
        {"size": "120x80mm", "theme": "print", "dpi": 100},
    ):
        with draw(scene, lang="es", **options) as (page, _):
            assert layout_problems(page.root) == [], options


@pytest.mark.parametrize("model", get_model_names()[3:])
def test_selection_model_has_distinct_color_name_and_axis_in_every_view(draw, model):
    for view, lang in zip((*PATH_VIEWS, "predictions"), ("en", "es", "zh", "es", "zh"), strict=True):
        with draw(f"{model}_{view}", lang=lang, size="640x360") as (page, sweep):
            text, spec = get_poster_text(page, sweep), page.study.get_model(model).spec
            assert layout_problems(page.root) == [], view
            assert page.say(f"common.{model}").split()[-1] in text or page.say(f"common.the_{model}") in text
            assert ("λ" in text + page.facts["alt"]) != spec.parameter.is_integer
            assert list(page.theme.marks.values()).count(page.theme.marks[model]) == 1


def test_component_and_subset_titles_match_their_paths(draw):
    with draw("pcr_trace") as (page, sweep):
        train = page.study.train
        assert page.title_text == "As k rises to 10, the coefficients of PCR reach those of least squares"
        assert sweep.coefficients[-1] == pytest.approx(LinearRegression().fit(train.X, train.y).coef_)
        assert page.axes["trace"].get_xlabel() == "number of components k"
    with draw("forward_stepwise_trace") as (page, sweep):
        assert page.title_text.endswith(
            f"starting with {sweep.features[np.abs(train.X.T @ train.y).argmax()]}"
        )


@pytest.mark.parametrize("option", [{"choose": "none"}, {"hide": "choice"}])
@pytest.mark.parametrize(
    "scene", [*(f"{model}_{view}" for model in ("lasso", "ridge") for view in PATH_VIEWS), *OTHER_SCENES[:2]]
)
def test_no_fit_is_marked_or_mentioned_without_a_choice(draw, scene, option):
    with draw(scene, **option) as (page, sweep):
        text = get_poster_text(page, sweep) + page.facts["alt"]
        assert not re.search("chosen|lowest|minimum|1 SE:|picks|best pair|error rule", text)
        lines = [line for axes in page.axes.values() for line in axes.lines]
        assert not any(same_color(line.get_color(), page.theme.marks["chosen"]) for line in lines)
        if "choose" in option:
            assert not any(re.match("best|one_se|chosen", key) for key in page.facts)


@pytest.mark.parametrize("rule", ["aic", "bic", "cp"])
@pytest.mark.parametrize("view", PATH_VIEWS)
def test_information_criterion_is_named_and_marked(draw, view, rule):
    with draw(f"best_subset_{view}", choose=rule) as (page, sweep):
        assert f"lowest {rule}" in get_poster_text(page, sweep).lower()
        lines = page.axes["trace" if view == "trace" else "error"].lines
        (line,) = (line for line in lines if same_color(line.get_color(), page.theme.marks["chosen"]))
        assert line.get_xdata()[0] == page.study.get_model("best_subset").best_lambda


@pytest.mark.parametrize(
    ("option", "scheme"),
    [("group_by", "5 folds of whole groups"), ("order_by", "time-ordered folds"), ("folds", "8 given folds")],
)
@pytest.mark.parametrize("scene", ["lasso_path", "lasso_validation", "cross_validation", "elastic_net_grid"])
def test_fold_scheme_is_named(draw, scene, option, scheme):
    data = TABLE.assign(key=np.arange(200) % (8 if option == "folds" else 40))
    with draw(scene, data=data, split="80/0/20", points=10, **{option: "key"}) as (page, sweep):
        assert scheme in get_poster_text(page, sweep)
        assert scheme in page.facts["alt"]


@pytest.mark.parametrize("scene", ["lasso_path", "lasso_trace"])
def test_unpenalized_feature_stays_and_is_named(draw, scene):
    with draw(scene, penalty_factor="age=0,sex=2") as (page, sweep):
        text = get_poster_text(page, sweep)
        assert "age is unpenalised, so λ never drops it. The penalty is rescaled for sex." in text
        assert sweep.coefficients[:, 0].all()
        assert page.title_text.endswith(("from 10 features to 1", "takes 9 lines to zero"))


def test_weighted_bars_and_test_scores_match_sklearn(draw):
    options = {"data": TABLE.assign(w=np.linspace(0.1, 5, 200) ** 2), "weights": "w"}
    with draw("lasso_path", **options) as (page, sweep):
        train, test = page.study.train, page.study.test
        reference = Lasso(sweep.lambdas[sweep.chosen], tol=1e-12).fit(train.X, train.y, train.sample_weight)
        sweep.show(sweep.chosen)
        assert get_bar_values(page) == pytest.approx(reference.coef_, abs=1e-7)
        assert "Fits and scores use the row weights." in get_texts(page)
    with draw("lasso_predictions", **options) as (page, _):
        expected = r2_score(test.y, reference.predict(test.X), sample_weight=test.sample_weight)
        assert page.facts["test_r2"] == pytest.approx(expected)
