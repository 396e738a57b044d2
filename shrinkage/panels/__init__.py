"""Panels for a model's path. Each computes its layout, updates with the sweep, and extends the alt text."""

from typing import TYPE_CHECKING

from shrinkage.lazy_exports import create_lazy_getattr
from shrinkage.panels.alt_text import mention_choice
from shrinkage.panels.coefficients import Coefficients, Trace
from shrinkage.panels.composition import Panel, arrange
from shrinkage.panels.conditions import note_fit_conditions
from shrinkage.panels.findings import (
    describe_error_optimum,
    describe_exits,
    describe_shrinkage,
    describe_test_scores,
    is_no_better_than_least_squares,
    what_is_dropped,
)
from shrinkage.panels.parameter_curves import Count, Error

if TYPE_CHECKING:
    from shrinkage.panels.calibration import Calibration
    from shrinkage.panels.classifier import ClassProbabilities, Roc
    from shrinkage.panels.elastic_net_region import ElasticNetRegion
    from shrinkage.panels.face_off import ScoreComparison
    from shrinkage.panels.labelled_curves import Curve, LabelledCurves
    from shrinkage.panels.panel_grid import GridCell, create_panel_grid, create_row_scale
    from shrinkage.panels.residual_covariances import ResidualCovariances
    from shrinkage.panels.row_axes import create_row_axes
    from shrinkage.panels.scatter_plots import Predictions
    from shrinkage.panels.spectrum import Spectrum
    from shrinkage.panels.trend import Trend
else:  # each serves a few scenes
    __getattr__ = create_lazy_getattr(
        __name__,
        (
            "calibration",
            "classifier",
            "elastic_net_region",
            "face_off",
            "labelled_curves",
            "panel_grid",
            "residual_covariances",
            "row_axes",
            "scatter_plots",
            "spectrum",
            "trend",
        ),
    )

__all__ = [
    "Calibration",
    "ClassProbabilities",
    "Coefficients",
    "Count",
    "Curve",
    "ElasticNetRegion",
    "Error",
    "GridCell",
    "LabelledCurves",
    "Panel",
    "Predictions",
    "ResidualCovariances",
    "Roc",
    "ScoreComparison",
    "Spectrum",
    "Trace",
    "Trend",
    "arrange",
    "create_panel_grid",
    "create_row_axes",
    "create_row_scale",
    "describe_error_optimum",
    "describe_exits",
    "describe_shrinkage",
    "describe_test_scores",
    "is_no_better_than_least_squares",
    "mention_choice",
    "note_fit_conditions",
    "what_is_dropped",
]
