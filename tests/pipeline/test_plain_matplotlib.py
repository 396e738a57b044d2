"""Scenes that create their axes with matplotlib instead of the kit."""

import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from shrinkage import UsageError, render


def draw_with_pyplot(page):
    page.title("Title")
    pyplot.plot([1, 2])


def return_other_figure(page):
    figure = Figure()
    figure.subplots().plot([1, 2])
    return figure


def render_page(draw, output_directory):
    pages = []

    def still(page):
        pages.append(page)
        return draw(page)

    render(still, format="png", size="85x55mm", dpi=100, out=output_directory)
    return pages[-1]


@pytest.mark.parametrize("draw", [draw_with_pyplot, return_other_figure])
def test_scene_on_other_figure_is_refused(draw, tmp_path):
    figure_numbers = pyplot.get_fignums()
    with pytest.raises(UsageError, match=r"page\.figure\.subplots\(\)"):
        render_page(draw, tmp_path)
    assert pyplot.get_fignums() == figure_numbers
    assert not [*tmp_path.glob("*.png")]


@pytest.mark.parametrize("calls_tight_layout", [False, True])
def test_subplot_labels_fit_below_title(calls_tight_layout, tmp_path):
    def draw(page):
        page.title("Title")
        for axes in page.figure.subplots(1, 2):
            axes.set(xlabel="income", ylabel="amount", title="Loans", ylim=(0, 90000))
        if calls_tight_layout:
            page.figure.tight_layout()

    page = render_page(draw, tmp_path)
    left, right = (axes.get_tightbbox() for axes in page.figure.axes)
    assert 0 <= left.x0 < left.x1 <= right.x0 < right.x1 <= page.size[0]
    assert 0 <= left.y0 < left.y1 <= page.free.top * page.pixels_per_unit + 1


@pytest.mark.parametrize(
    "create_axes",
    [
        lambda figure: figure.add_axes((0, 0, 1, 1)),
        lambda figure: figure.subplots(gridspec_kw={"left": 0, "bottom": 0, "right": 1, "top": 1}),
    ],
)
def test_explicit_position_is_preserved(create_axes, tmp_path):
    page = render_page(lambda page: create_axes(page.figure), tmp_path)
    assert page.figure.axes[0].get_position().bounds == pytest.approx((0, 0, 1, 1))
