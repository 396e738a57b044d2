import numpy as np
import pytest
from sklearn.linear_model import lars_path

from tests.scenes.helpers import FEATURE_NAMES, X, Y, find_by_gid, get_texts, make_table

EXIT_LAMBDAS = {
    "s1": 0.19143,
    "age": 1.04366,
    "s4": 1.58205,
    "s6": 3.74805,
    "s2": 4.45501,
    "sex": 6.53342,
    "s3": 14.57894,
    "bp": 18.30662,
    "s5": 39.92888,
    "bmi": 49.14096,
}


def test_lines_match_lars_path_and_end_at_knots(draw):
    knots, _, path = lars_path(X, Y - Y.mean(), method="lasso")
    with draw("lasso_trace") as (page, sweep):
        sweep.show(sweep.poster)
        for name, line in zip(
            page.facts["shown"], find_by_gid(page, "traces")[0].get_segments(), strict=True
        ):
            expected = np.interp(line[:, 0], knots[::-1], path[FEATURE_NAMES.index(name), ::-1])
            assert line[:, 1] == pytest.approx(expected, abs=1e-7)
            assert line[-1] == pytest.approx((EXIT_LAMBDAS[name], 0), abs=1e-5)
        assert page.facts["landing_order"] == list(EXIT_LAMBDAS)
        assert page.title_text.endswith("bmi goes last")


def test_exit_is_marked_and_announced_after_it_occurs(draw):
    with draw("lasso_trace") as (page, sweep):
        for fit_index, lam in enumerate(sweep.lambdas):
            sweep.show(fit_index)
            past_exits = {
                name: exit_lambda for name, exit_lambda in EXIT_LAMBDAS.items() if exit_lambda <= lam + 1e-5
            }
            assert find_by_gid(page, "zero marks")[0].get_xdata() == pytest.approx(
                list(past_exits.values()), abs=1e-5
            )
        sweep.show(25)
        assert "s4 reaches zero at λ = 1.58" in get_texts(page)


def test_reentering_feature_has_two_exit_marks(draw):
    with draw("lasso_trace", split="100/0/0") as (page, sweep):
        sweep.show(sweep.poster)
        assert len(find_by_gid(page, "zero marks")[0].get_xdata()) == 11
        s3 = find_by_gid(page, "traces")[0].get_segments()[page.facts["shown"].index("s3")]
        assert np.count_nonzero(np.diff(s3[:, 1] == 0)) == 3


def test_wide_table_labels_leading_features_and_mutes_others(draw):
    with draw("lasso_trace", data="wide") as (page, sweep):
        labelled_names = page.facts["shown"]
        assert 6 <= len(labelled_names) <= 10
        assert {"x25", "x125", "x225", "x275"} <= set(labelled_names)
        muted_lines = find_by_gid(page, "muted traces")[0].get_segments()
        assert len(muted_lines) + len(labelled_names) == sweep.coefficients.any(axis=0).sum()
        assert any(f"{len(labelled_names)} of 500 named" in text for text in get_texts(page))


@pytest.mark.parametrize(
    ("options", "finding"),
    [
        ({"lambda_range": (0.1, 2)}, "takes 3 lines to zero"),
        ({"lambda_range": (0.1, 0.5)}, "takes one line to zero"),
        ({"lambda_range": (0.01, 0.1)}, "takes no line to zero"),
        ({"lambda_range": (60, 90)}, "keeps no feature"),
        ({"features": "bmi"}, "takes bmi to zero"),
    ],
)
def test_title_depends_on_exit_count(draw, options, finding):
    with draw("lasso_trace", **options) as (page, _):
        assert finding in page.title_text


@pytest.mark.parametrize("scene", ["lasso_trace", "ridge_trace"])
@pytest.mark.parametrize("axis", ["norm", "df"])
def test_norm_and_df_axes_put_least_squares_and_labels_on_right(draw, scene, axis):
    with draw(scene, axis=axis) as (page, sweep):
        sweep.show(sweep.poster)
        coefficients, order = sweep.coefficients, 1 if scene == "lasso_trace" else 2
        if axis == "norm":
            expected = np.linalg.norm(coefficients, order, axis=1) / np.linalg.norm(
                np.linalg.lstsq(X, Y - Y.mean())[0], order
            )
        elif order == 1:
            expected = np.count_nonzero(coefficients, axis=1)
        else:
            expected = [
                np.trace(X @ np.linalg.solve(X.T @ X + lam * np.eye(10), X.T)) for lam in sweep.lambdas
            ]
        bmi = find_by_gid(page, "traces")[0].get_segments()[page.facts["shown"].index("bmi")]
        assert bmi[-len(expected) :] == pytest.approx(np.c_[expected, coefficients[:, 2]])
        assert axis == "df" or bmi[0] == pytest.approx((1, 30.3771), rel=0.005)
        assert all(
            name.get_position()[0] > page.get_data_area(page.axes["trace"]).right
            for name in find_by_gid(page, "trace name")
        )


def test_long_labels_do_not_extend_x_axis(draw):
    data = make_table([3.0, 2, 1]).rename(columns=lambda name: name.replace("v", "total sulfur dioxid"))
    with draw("lasso_trace", data=data) as (page, sweep):
        assert page.axes["trace"].get_xlim()[0] > 0.85 * sweep.lambdas[0]
        assert page.get_data_area(page.axes["trace"]).width > 0.66 * page.width
        assert set(data.columns[:-1]) <= set(get_texts(page))
