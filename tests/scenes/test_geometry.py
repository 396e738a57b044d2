import numpy as np
import pytest
from scipy.optimize import minimize

from shrinkage.errors import Unsuitable
from tests.scenes.helpers import Y, find_by_gid, get_columns, get_texts, make_table


def solve_constrained(X, y, budget, order):
    def compute_loss(w):
        return np.mean((y - y.mean() - X @ w) ** 2) / np.var(y)

    signs = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])
    compute_slack = (lambda w: 1 - signs @ w / budget) if order == 1 else (lambda w: 1 - w @ w / budget**2)
    constraint = {"type": "ineq", "fun": lambda u: compute_slack(u * budget)}
    return (
        budget * minimize(lambda u: compute_loss(u * budget), (0.1, 0.1), constraints=constraint, tol=1e-14).x
    )


def check_frames(page, sweep, X, y, stride):
    def compute_loss(points):
        return np.mean((y - y.mean() - points @ X.T) ** 2, axis=-1)

    for index in [*range(0, len(sweep), stride), *sweep.key_frames]:
        sweep.show(index)
        budget = page.facts["budgets"][index]
        for panel_index, order in enumerate((1, 2)):
            (point,) = find_by_gid(page, "touch")[panel_index].get_xydata()
            outline = find_by_gid(page, "region")[panel_index].get_paths()[0].vertices
            assert point == pytest.approx(solve_constrained(X, y, budget, order), abs=2e-4 * budget)
            assert np.linalg.norm(point, order) == pytest.approx(budget)
            assert np.linalg.norm(outline, order, axis=1) == pytest.approx(budget)
            assert compute_loss(find_by_gid(page, "contour")[panel_index].get_xydata()) == pytest.approx(
                compute_loss(point)
            )
            assert compute_loss(outline).min() >= compute_loss(point) * (1 - 1e-12)
            assert np.array_equal(sweep.coefficients[index, 2 * panel_index : 2 * panel_index + 2], point)


def test_solution_is_constrained_optimum_on_boundary_and_contour(draw):
    with draw("geometry") as (page, sweep):
        assert page.facts["pair"] == ["bmi", "s6"]
        assert find_by_gid(page, "ols")[0].get_xydata()[0] == pytest.approx((44.61, 11.38), abs=0.005)
        check_frames(page, sweep, get_columns("bmi", "s6"), Y, stride=4)


@pytest.mark.parametrize("seed", range(4))
def test_solution_is_constrained_optimum_on_random_tables(draw, seed):
    data = make_table(np.random.default_rng(seed).normal(0, 2, 2), seed=seed, common_factor_scale=seed / 2)
    with draw("geometry", data=data, split="100/0/0", points=12) as (page, sweep):
        X = data[page.facts["pair"]].to_numpy()
        check_frames(page, sweep, (X - X.mean(0)) / X.std(0), data.y.to_numpy(), stride=5)


def test_only_l1_solution_reaches_corner(draw):
    with draw("geometry") as (page, sweep):
        assert page.facts["corner_budget"] == pytest.approx(33.22, abs=0.005)
        for index, budget in enumerate(page.facts["budgets"]):
            sweep.show(index)
            lasso_point, ridge_point = (line.get_xydata()[0] for line in find_by_gid(page, "touch"))
            assert (
                (lasso_point[1] == 0)
                == (budget <= 33.225)
                == any(t.endswith("s6 = 0") for t in get_texts(page))
            )
            assert ridge_point.all()
        assert sweep.coefficients[sweep.poster, 1] == 0
        assert "sets s6 to zero" in page.title_text


@pytest.mark.parametrize("size", ["960x540", "540x540", "360x640", "512x384"])
def test_panels_have_equal_aspect_and_scale(draw, size):
    with draw("geometry", size=size) as (page, _):
        axis_scales = [np.diff(axes.transData.transform([(0, 0), (1, 1)]), axis=0) for axes in page.root.axes]
        assert np.ravel(axis_scales) == pytest.approx(axis_scales[0][0, 0])


@pytest.mark.parametrize(
    "scene", ["geometry", "coordinate_descent", "elastic_net_mix", "collinearity", "ridge_steadiness"]
)
def test_features_option_selects_pair_and_axis_order(draw, scene):
    for pair in ["age", "s3"], ["s3", "age"]:
        with draw(scene, features=",".join(pair), points=8) as (page, _):
            assert page.facts["pair"] == pair


def test_correlated_partner_is_preferred_to_independent_one(draw):
    data = make_table([4.0, 1, 0], row_count=2000, common_factor_scale=0)
    data = data.assign(v2=0.5 * data.v0 + 0.87 * data.v2, y=data.y + 1.5 * (0.5 * data.v0 + 0.87 * data.v2))
    with draw("geometry", data=data, points=8) as (page, _):
        assert page.facts["pair"] == ["v0", "v2"]


@pytest.mark.parametrize("name_length", range(2, 9))
def test_panels_are_aligned_for_any_header_width(draw, name_length):
    data = make_table([40.0, 10]).rename(columns={"v0": "a" * name_length, "v1": "b" * name_length})
    with draw("geometry", data=data, points=8, size="512x384") as (page, _):
        first, second = (page.get_data_area(axes) for axes in page.axes.values())
        assert (first.bottom, first.top) == pytest.approx((second.bottom, second.top))


def test_tied_features_report_no_corner(draw):
    frame = make_table([1.0, 1.0])
    tied = np.vstack([frame, frame[["v1", "v0", "y"]]])
    with draw("geometry", data=(tied[:, :2], tied[:, 2]), split="100/0/0") as (page, sweep):
        assert sweep.coefficients.all()
        assert page.facts["corner_budget"] is None
        assert "met on an edge" in page.title_text


@pytest.mark.parametrize("scene", ["geometry", "coordinate_descent"])
def test_table_without_independent_pair_is_rejected(draw, scene):
    frame = make_table([2.0])
    with pytest.raises(Unsuitable, match="only one feature"), draw(scene, data=frame):
        pass
    with pytest.raises(Unsuitable, match="duplicates"), draw(scene, data=frame.assign(twice=2 * frame.v0)):
        pass
