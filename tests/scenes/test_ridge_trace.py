import numpy as np
import pytest
from sklearn.linear_model import Ridge

from tests.scenes.helpers import FEATURE_NAMES, X, Y, find_by_gid, get_texts, make_table


def test_partial_lines_match_sklearn_path(draw):
    with draw("ridge_trace") as (page, sweep):
        expected = np.array([Ridge(lam).fit(X, Y).coef_ for lam in sweep.lambdas])
        for fit_index in (1, 25, 49):
            sweep.show(fit_index)
            lines = find_by_gid(page, "traces")[0].get_segments()
            assert sorted(page.facts["shown"]) == sorted(FEATURE_NAMES)
            for name, line in zip(page.facts["shown"], lines, strict=True):
                assert line == pytest.approx(
                    np.c_[sweep.lambdas, expected[:, FEATURE_NAMES.index(name)]][: fit_index + 1]
                )


@pytest.mark.parametrize("data", ["diabetes", "toy", "wide"])
def test_labels_match_line_colors_and_order(draw, data):
    with draw("ridge_trace", data=data) as (page, sweep):
        sweep.show(49)
        (lines,) = find_by_gid(page, "traces")
        labels = find_by_gid(page, "trace name")
        assert [label.get_text() for label in labels] == page.facts["shown"]
        heights = [label.get_position()[1] for label in labels]
        assert np.array_equal(np.argsort(heights), np.argsort([line[0, 1] for line in lines.get_segments()]))
        line_color_by_text_color = {
            page.theme.text[role]: page.theme.marks[role] for role in page.theme.series
        }
        colors = [
            "#{:02X}{:02X}{:02X}".format(*np.round(255 * rgba[:3]).astype(int)) for rgba in lines.get_colors()
        ]
        assert [line_color_by_text_color[label.get_color()] for label in labels] == colors
        styles = set(zip(colors, map(str, lines.get_linestyle()), strict=True))
        assert len(styles) == len(labels)
        assert not set(colors) & {page.theme.marks[model] for model in ("lasso", "ridge", "elastic_net")}


def test_four_crossings_are_counted_marked_and_announced(draw):
    with draw("ridge_trace") as (page, sweep):
        assert page.facts["crossing"] == ["age", "sex", "s1", "s2"]
        assert "4 cross zero, but none stays there" in page.title_text
        assert sweep.coefficients.all()
        sweep.show(sweep.poster)
        crossing_lambdas = find_by_gid(page, "zero marks")[0].get_xdata()
        for name, lam in zip(["age", "s1", "s2", "sex"], crossing_lambdas, strict=True):
            before, after = (
                Ridge(lam * factor).fit(X, Y).coef_[FEATURE_NAMES.index(name)] for factor in (0.98, 1.02)
            )
            assert before * after < 0
        for name, lam in zip(["age", "s1", "s2", "sex"], crossing_lambdas.copy(), strict=True):
            sweep.show(int(np.searchsorted(sweep.lambdas, lam)))
            assert f"{name} crosses zero" in get_texts(page)
        sweep.show(25)
        assert not len(find_by_gid(page, "zero marks")[0].get_xdata())


def test_title_reports_no_crossing(draw):
    with draw("ridge_trace", data=make_table([3.0, 2])) as (page, sweep):
        assert (sweep.coefficients > 0).all()
        assert "takes none to zero" in page.title_text


def test_note_reports_omitted_lines(draw):
    rng = np.random.default_rng(0)
    with draw("ridge_trace", data=(rng.normal(size=(20, 1200)), rng.normal(size=20))) as (page, _):
        line_count = len(find_by_gid(page, "muted traces")[0].get_segments()) + len(page.facts["shown"])
        assert line_count < 1200
        assert any(text.startswith(f"{line_count:,} of 1,200 drawn") for text in get_texts(page))
