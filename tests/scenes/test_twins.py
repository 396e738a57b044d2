import numpy as np
import pytest

from shrinkage.errors import Unsuitable
from tests.scenes.helpers import find_by_gid


def get_bar_extents(page):
    """Return the bottom and top of each bar, with shape (feature, model, resample, 2)."""
    collections_by_feature = (find_by_gid(page, f"twin {k}") for k in (1, 2))
    return np.array(
        [
            [[bar.vertices[1:3, 1] for bar in collection.get_paths()] for collection in collections]
            for collections in collections_by_feature
        ]
    )


def test_lasso_alternates_while_elastic_net_splits_weight(draw):
    with draw("twins") as (page, sweep):
        sweep.show(sweep.poster)
        lasso, net = np.diff(get_bar_extents(page))[..., 0].transpose(1, 2, 0)
        assert np.hstack([lasso, net]) == pytest.approx(sweep.coefficients)
        assert min((lasso == 0).sum(axis=0)) >= 5
        assert np.abs(np.diff(net)).max() < 0.05 * net.min()
        dropped = (lasso == 0).any(axis=1).sum()
        assert (
            page.title_text == f"The lasso drops a twin in {dropped} of 25 resamples; the elastic net, never"
        )
        assert page.facts["correlation"] > 0.999
        assert sweep.to_json()["duration"] <= 30


def test_second_coefficient_is_stacked_on_first(draw):
    with draw("twins") as (page, sweep):
        sweep.show(9)
        first, second = get_bar_extents(page)
        assert first.shape == (2, 10, 2)
        assert (second[..., 1] >= second[..., 0]).all()
        assert not first[..., 0].any()
        tops = np.maximum(first[..., 1], second[..., 1]).T
        assert tops == pytest.approx(sweep.coefficients[:10].reshape(10, 2, 2).sum(axis=2))


def test_l1_ratio_option_applies_to_elastic_net(draw):
    with draw("twins", l1_ratio=0.999) as (page, sweep):
        dropped = (sweep.coefficients[:, 2:] == 0).any(axis=1).sum()
        assert dropped > 0
        assert page.title_text.endswith(f"the elastic net, in {dropped}")
    with pytest.raises(Unsuitable, match="is the lasso"), draw("twins", l1_ratio=1):
        pass


def test_seed_changes_resamples_but_not_conclusion(draw):
    first_fits = set()
    for seed in range(4):
        with draw("twins", seed=seed) as (page, sweep):
            first_fits.add(tuple(sweep.coefficients[0]))
            assert sweep.coefficients.min() == 0
            assert page.facts["dropped"]["lasso"] > 12 > page.facts["dropped"]["elastic_net"]
    assert len(first_fits) == 4
