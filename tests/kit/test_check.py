import pytest

from shrinkage.kit.check import layout_problems


@pytest.mark.parametrize(
    ("x", "y", "style", "expected"),
    [
        (100, 372, {}, "overlaps"),
        (690, 330, {}, "outside the figure"),
        (300, 326, {"size": 11}, "smaller than 14"),
        (195, 260, {"role": "muted"}, "contrast"),
        (350, 270, {"rotation": 30}, "rotated by 30 degrees"),
    ],
)
def test_layout_problems_reports_invalid_text(draw, x, y, style, expected):
    with draw("lasso_path") as (page, sweep):
        sweep.show(0)
        assert layout_problems(page.root) == []
        page.label("word", x, y, **style)
        (message,) = layout_problems(page.root)
        assert expected in message


@pytest.mark.parametrize(("rect", "expected"), [((0.1, 0.1, 0.4, 0.4), "16% of"), ((0, 0, 1, 0.3), None)])
def test_layout_problems_reports_small_data_area(draw, tmp_path, rect, expected):
    scene = tmp_path / "small.py"
    scene.write_text(f"def still(page):\n    page.figure.add_axes({rect}).set_axis_off()")
    with draw(scene) as (page, _):
        assert [expected in message for message in layout_problems(page.root)] == ([True] if expected else [])
        page.figure.add_axes((0, 0.5, 1, 0.05)).set_axis_off()
        assert "a side of 20 points" in layout_problems(page.root)[-1]
