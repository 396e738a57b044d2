"""The illustrations keep at most two lines of text between the title and the data."""

import pytest

from shrinkage.kit import LINE_HEIGHT

SCENES = ["bias_variance", "collinearity", "coordinate_descent", "elastic_net_mix", "feature_scaling"]
SCENES += ["feature_scatter", "geometry", "lasso_bias", "lasso_pull", "lasso_stability", "lasso_vs_ridge"]
SCENES += ["ols_vs_ridge", "overfitting", "priors", "ridge_spectrum", "ridge_steadiness", "soft_threshold"]
SCENES += ["sparse_recovery", "twins"]


@pytest.mark.parametrize("scene", SCENES)
def test_at_most_two_text_lines_precede_data(draw, scene):
    with draw(scene) as (page, _):
        tops = sorted((page.get_data_area(axes).top for axes in page.axes.values()), reverse=True)
        title_bottom = page.height - 13 - page.title_height
        side_by_side_tops = [top for top in tops if top > tops[0] - 4 * LINE_HEIGHT]
        assert title_bottom - min(side_by_side_tops) < 3 * LINE_HEIGHT


@pytest.mark.parametrize("scene", ["bias_variance", "overfitting"])
def test_choose_none_hides_minimum_of_simulation(draw, scene):
    with draw(scene) as (_, sweep):
        best_index = sweep.poster
    with draw(scene, choose="none") as (page, sweep):
        assert sweep.poster != best_index
        assert page.facts["best_lambda"] is None
        assert "lowest" not in page.facts["alt"]
        assert not any("about right" in caption for caption in sweep.captions)
