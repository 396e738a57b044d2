"""The scenes of the `selection` group that use a table, against scikit-learn and exhaustive search."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from shrinkage.errors import Unsuitable
from tests.scenes.helpers import FEATURE_NAMES, X, Y, find_by_gid, get_columns, get_texts, make_table

ALL_ROWS = {"split": "100/0/0", "shuffle": False}
TABLE_SCENES = "subset_frontier", "information_criteria", "stepwise_stability", "method_comparison"


def compute_rss(X, y, subset, weights=None):
    weights = np.ones(len(y)) if weights is None else weights / weights.mean()
    design = np.c_[np.ones(len(y)), X[:, list(subset)]] * np.sqrt(weights)[:, None]
    target = y * np.sqrt(weights)
    return np.sum((target - design @ np.linalg.lstsq(design, target)[0]) ** 2)


def compute_all_rss(X, y, weights=None):
    """Return the RSS of every subset, in a list indexed by size."""
    features = range(X.shape[1])
    return [
        [compute_rss(X, y, subset, weights) for subset in combinations(features, size)]
        for size in range(X.shape[1] + 1)
    ]


def fit_forward_stepwise(X, y, size):
    support, coefficients = [], np.zeros(X.shape[1])
    for _ in range(size):
        candidates = set(range(X.shape[1])) - set(support)
        support.append(min(candidates, key=lambda feature: compute_rss(X, y, [*support, feature])))
    coefficients[support] = LinearRegression().fit(X[:, support], y).coef_
    return coefficients


@pytest.fixture(scope="module")
def diabetes_rss():
    return compute_all_rss(X, Y)


@pytest.fixture
def weighted_table():
    table = make_table([2, -1, 0.5, 0, 0])
    table.insert(5, "w", np.random.default_rng(1).integers(1, 6, 80))
    return table


def test_frontier_and_sampled_subsets_match_exhaustive_search(draw, diabetes_rss):
    with draw("subset_frontier") as (page, _):
        expected = np.array([min(values) for values in diabetes_rss])
        assert find_by_gid(page, "frontier")[0].get_ydata() == pytest.approx(expected)
        for size, rss in find_by_gid(page, "subsets")[0].get_xydata():
            assert np.isclose(diabetes_rss[round(size)], rss, rtol=1e-8).any()
        gains = (expected[0] - expected) / (expected[0] - expected[-1])
        size = np.argmax(gains >= 0.9)
        assert page.title_text.startswith(f"The best {size} features give {gains[size]:.0%} ")
        assert any("of 1,023 subsets, at random" in text for text in get_texts(page))


def test_frontier_shows_every_weighted_subset_of_small_table(draw, weighted_table):
    values = weighted_table.to_numpy()
    expected = compute_all_rss(values[:, :5], values[:, 6], values[:, 5])
    with draw("subset_frontier", data=weighted_table, weights="w", **ALL_ROWS) as (page, _):
        assert sorted(find_by_gid(page, "subsets")[0].get_ydata()) == pytest.approx(
            sorted(np.hstack(expected[1:]))
        )
        assert page.facts["best_rss"] == pytest.approx(list(map(min, expected)))
        assert "all 31 subsets" in get_texts(page)


def test_frontier_bounds_subsets_with_collinear_columns(draw):
    table = make_table([2, -1, 0.5]).assign(
        copy=lambda frame: frame.v0, total=lambda frame: frame.v1 + frame.v2
    )
    with draw("subset_frontier", data=table[[*table.columns.drop("y"), "y"]], **ALL_ROWS) as (page, _):
        expected = compute_all_rss(table.drop(columns="y").to_numpy(), table.y.to_numpy())[1:4]
        assert sorted(find_by_gid(page, "subsets")[0].get_ydata()) == pytest.approx(
            sorted(np.hstack(expected))
        )


def test_criteria_and_choices_match_textbook_formulas(draw, diabetes_rss):
    rss, sizes, n = np.array([min(values) for values in diabetes_rss]), np.arange(11), len(Y)
    losses = {
        "cp": (rss + 2 * sizes * rss[-1] / (n - 11)) / n,
        "bic": n * np.log(rss / n) + np.log(n) * sizes,
        "adjusted_r2": rss / (n - sizes - 1) / (rss[0] / (n - 1)),
    }
    with draw("information_criteria") as (page, _):
        choices = page.facts["choices"]
        assert {name: choices[name] for name in losses} == {name: v.argmin() for name, v in losses.items()}
        assert find_by_gid(page, "cp")[0].get_ydata() == pytest.approx(losses["cp"][1:])
        assert find_by_gid(page, "adjusted_r2")[0].get_ydata() == pytest.approx(1 - losses["adjusted_r2"][1:])
        assert np.diff(find_by_gid(page, "bic")[0].get_ydata()) == pytest.approx(np.diff(losses["bic"][1:]))
        assert page.title_text == f"The criteria agree: all keep {losses['bic'].argmin()} of 10 features"
    with draw("information_criteria", seed=1) as (page, _):
        sizes = page.facts["choices"].values()
        assert f"disagree: they keep from {min(sizes)} to {max(sizes)} of 10" in page.title_text


def test_criteria_use_forward_stepwise_and_omit_cp_on_wide_table(draw):
    with draw("information_criteria", data="wide") as (page, _):
        assert page.facts["model"] == "forward_stepwise"
        assert list(page.axes) == ["bic", "adjusted_r2", "cross_validation"]


def test_resampled_coefficients_match_independent_refits(draw):
    rng = np.random.default_rng(0)
    resamples = [rng.choice(len(Y), len(Y)) for _ in range(30)]
    with draw("stepwise_stability") as (page, sweep):
        size, lam = page.facts["parameters"].values()
        expected = {
            "forward_stepwise": np.array([fit_forward_stepwise(X[i], Y[i], int(size)) for i in resamples]),
            "lasso": np.array(
                [Lasso(lam, tol=1e-12, max_iter=10**5).fit(X[i], Y[i]).coef_ for i in resamples]
            ),
        }
        shown = [FEATURE_NAMES.index(name) for name in page.facts["shown"]]
        sweep.show(7)
        artists = find_by_gid(page, "ticks"), find_by_gid(page, "ranges")
        for ticks, ranges, (name, coefficients) in zip(*artists, expected.items(), strict=True):
            assert page.facts["refits"][name] == pytest.approx(coefficients[:, shown], abs=1e-6)
            bounds = np.array([path.get_extents().intervalx for path in ranges.get_paths()])
            assert bounds == pytest.approx(
                np.percentile(coefficients[:, shown], [0, 100], axis=0).T, abs=1e-6
            )
            lengths = [path.vertices[:4, 0].mean() for path in ticks.get_paths()]
            assert lengths == pytest.approx(coefficients[7, shown], abs=1e-6)
        stepwise, lasso = (np.sqrt(w.var(axis=0).sum()) for w in expected.values())
        assert f"vary {stepwise / lasso:.1f} times" in page.title_text


@pytest.mark.parametrize(
    ("choose", "expected"),
    [
        ("forward_stepwise=4,lasso=1e-6", "about as much"),
        ("forward_stepwise=1,lasso=1e-6", "vary less"),
        ("forward_stepwise=4,lasso=1000", "vary more"),
    ],
)
def test_stability_title_follows_spreads(draw, choose, expected):
    table = make_table([3, 0, 0, 0], common_factor_scale=1)
    with draw("stepwise_stability", data=table, choose=choose) as (page, _):
        assert expected in page.title_text


def test_methods_are_cross_validated_on_identical_folds(draw):
    create_models = {
        "ridge": lambda lam: Ridge(lam),
        "lasso": lambda lam: Lasso(lam, tol=1e-10, max_iter=10**5),
        "pcr": lambda size: make_pipeline(PCA(int(size)), LinearRegression()),
        "pls": lambda size: PLSRegression(int(size), scale=False),
    }
    with draw("method_comparison") as (page, _):
        methods, test = page.facts["methods"], page.study.test
        assert list(methods) == ["ridge", "lasso", "best_subset", "forward_stepwise", "pcr", "pls"]
        assert len({axes.get_ylim() for axes in page.axes.values()}) == 1
        for name, create_model in create_models.items():
            facts = methods[name]
            index = facts["chosen_index"]
            model = make_pipeline(StandardScaler(), create_model(facts["parameters"][index]))
            expected = -cross_val_score(model, X, Y, cv=KFold(5), scoring="neg_mean_squared_error").mean()
            assert facts["scores"][index] == pytest.approx(expected)
            assert find_by_gid(page, name)[0].get_ydata().min() == pytest.approx(expected)
            assert facts["test_score"] == pytest.approx(
                np.mean((model.fit(X, Y).predict(test.X) - test.y) ** 2)
            )
        best = methods[page.facts["best_method"]]
        limit = (best["scores"] + best["standard_errors"])[best["chosen_index"]]
        assert min(best["scores"]) == min(min(facts["scores"]) for facts in methods.values())
        assert all(min(facts["scores"]) <= limit for facts in methods.values())
        band_bounds = [band.get_paths()[0].get_extents().intervaly for band in find_by_gid(page, "band")]
        assert np.array(band_bounds) == pytest.approx(np.tile([min(best["scores"]), limit], (6, 1)))
        assert page.title_text.startswith("All 6 methods")


def test_comparison_obeys_methods_and_choose(draw):
    with draw("method_comparison", methods="pcr,lasso", choose="pcr=3,lasso=bic") as (page, _):
        lasso, pcr = page.facts["methods"]["lasso"], page.facts["methods"]["pcr"]
        assert set(page.axes) == {"lasso", "pcr"}
        assert pcr["parameters"][pcr["chosen_index"]] == 3
        assert lasso["parameters"][lasso["chosen_index"]] == page.study.lasso.best_lambda
    with draw("method_comparison", methods="pcr,lasso", choose="none") as (page, _):
        assert not any("test" in text or "chosen" in text for text in get_texts(page))


def test_comparison_defaults_to_binomial_methods_and_maximizes_auc(draw):
    table = make_table([2, -1, 0.5, 0], row_count=120)
    with draw("method_comparison", data=table.assign(y=1 * (table.y > 0)), metric="auc", points=12) as (
        page,
        _,
    ):
        methods = page.facts["methods"]
        assert list(methods) == ["ridge", "lasso", "elastic_net", "adaptive_lasso", "relaxed_lasso"]
        assert max(methods[page.facts["best_method"]]["scores"]) == max(
            max(m["scores"]) for m in methods.values()
        )


@pytest.mark.parametrize("name", TABLE_SCENES)
@pytest.mark.parametrize(
    ("options", "message"),
    [({"data": "breast_cancer"}, "binomial"), ({"penalty_factor": "bmi=0"}, "penalty")],
)
def test_subset_methods_reject_classes_and_penalty_factors(draw, name, options, message):
    methods = {"methods": "best_subset"} if name == "method_comparison" else {}
    with pytest.raises(Unsuitable, match=message), draw(name, **options, **methods):
        pass


def test_projection_peaks_match_sklearn_pca_and_pls(draw):
    with draw("principal_components") as (page, sweep):
        facts = page.facts
        columns = get_columns(*facts["pair"])
        references = {
            "component_angle": (PCA(1).fit(columns).components_[0], "variances"),
            "pls_angle": (PLSRegression(1, scale=False).fit(columns, Y).x_weights_[:, 0], "covariances"),
        }
        for name, (direction, statistic) in references.items():
            assert facts[name] % 180 == pytest.approx(
                np.degrees(np.arctan(direction[1] / direction[0])) % 180
            )
            assert facts["angles"][facts[statistic].argmax()] == facts[name]
        assert f"turns {abs(facts['pls_angle'] - facts['component_angle']):.0f}°" in page.title_text
        for index in range(0, len(sweep), 6):
            sweep.show(index)
            (direction,) = np.diff(find_by_gid(page, "direction")[0].get_xydata(), axis=0)
            scores = columns @ direction / np.linalg.norm(direction)
            assert facts["variances"][index] == pytest.approx(scores.var())
            assert facts["covariances"][index] == pytest.approx(abs(np.cov(scores, Y, ddof=0)[0, 1]))
            segments = find_by_gid(page, "projections")[0].get_xydata().reshape(-1, 3, 2)
            assert (segments[:, 1] - segments[:, 0]) @ direction == pytest.approx(0, abs=1e-9)


def test_weighted_projections_equal_those_of_repeated_rows(draw, weighted_table):
    repeated = weighted_table.loc[weighted_table.index.repeat(weighted_table.w)].drop(columns="w")
    results = []
    for options in {"data": weighted_table, "weights": "w"}, {"data": repeated}:
        with draw("principal_components", **options, **ALL_ROWS) as (page, _):
            results.append([page.facts[name] for name in ("angles", "variances", "covariances")])
    assert np.allclose(*results)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("principal_components --penalty-factor bmi=0", "--penalty-factor"),
        ("principal_components --features bmi", "two features"),
        ("information_criteria --choose best_subset=3", "--choose"),
        ("subset_frontier --data wide", "at most 30 features"),
        ("stepwise_stability --choose none", "--choose"),
        ("prediction_error --family binomial", "tied to its own data"),
    ],
)
def test_unsupported_option_is_rejected(cli, arguments, message):
    status, _, stderr = cli(*arguments.split(), "--format", "json")
    assert (status, message in stderr) == (2, True), stderr


@pytest.mark.parametrize("arguments", ["high_dimensions --points 4", "information_criteria --data wide"])
def test_undefined_values_are_valid_json(cli, arguments):
    status, _, stderr = cli(*arguments.split(), "--format", "json")
    assert status == 0, stderr


def test_hidden_panels_leave_their_space_to_the_others(draw):
    for name, hidden, remaining in (
        ("principal_components", "covariance", "variance"),
        ("prediction_error", "dense", "sparse"),
    ):
        areas = []
        for options in {}, {"hide": hidden}:
            with draw(name, points=4, **options) as (page, _):
                areas.append(np.prod(page.axes[remaining].bbox.size))
        assert areas[1] > 1.8 * areas[0]
