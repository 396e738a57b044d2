"""Paths and cross-validated curves against those of real glmnet, frozen by glmnet/make.R."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from shrinkage.models import Study
from shrinkage.registry import get_estimator_class

ROWS, FITS, CURVES = (
    pd.read_csv(Path(__file__).with_name("glmnet") / f"{name}.csv") for name in ("rows", "fits", "curves")
)
FEATURES = [f"x{number}" for number in range(1, 7)]


def create_study(family, variant, lambdas, **options):
    return Study(
        ROWS[FEATURES],
        ROWS[family],
        split=(1, 0, 0),
        points=len(lambdas),
        lambda_range=(min(lambdas), max(lambdas)),
        family=family,
        sample_weight=ROWS["weight"] if variant in ("weights", "both") else None,
        penalty_factor=[1, 2, 0.5, 1.5, 0, 1] if variant in ("factors", "both") else None,
        **options,
    )


@pytest.mark.parametrize(("family", "variant", "alpha"), FITS.groupby(["family", "variant", "alpha"]).groups)
def test_path_matches_glmnet(family, variant, alpha):
    expected = FITS.query("family == @family and variant == @variant and alpha == @alpha")[::-1]
    name = {1: "lasso", 0.5: "elastic_net", 0: "ridge"}[alpha]
    y_sd = create_study(family, variant, [1, 2]).problem.y_scale if family == "gaussian" else 1
    factor, l1_ratio = get_estimator_class(name).convert_glmnet_penalty(alpha or 1, len(ROWS), y_sd)
    study = create_study(family, variant, factor * expected["lambda"], l1_ratio=l1_ratio)
    fits = [study.scaling.to_raw(study.get_model(name).path.fit(index)) for index in range(len(expected))]
    actual = [[fit.intercept, *fit.coefficients] for fit in fits]
    np.testing.assert_allclose(actual, expected[["intercept", *FEATURES]], atol=1e-7)


@pytest.mark.parametrize(
    ("family", "variant", "measure"), CURVES.groupby(["family", "variant", "measure"]).groups
)
def test_cross_validation_matches_glmnet(family, variant, measure):
    expected = CURVES.query("family == @family and variant == @variant and measure == @measure")[::-1]
    metric = "misclassification" if measure == "class" else measure
    curve = create_study(
        family, variant, expected["lambda"], fold_ids=ROWS["fold"], metric=metric
    ).lasso.cross_validation
    np.testing.assert_allclose(curve.mean, expected["mean"], atol=1e-7)
    np.testing.assert_allclose(curve.standard_error, expected["sd"], atol=1e-7)
