"""Penalised linear models in pure NumPy. Every fit is verified against its optimality conditions."""

from typing import TYPE_CHECKING

from shrinkage.lazy_exports import create_lazy_getattr

from . import synthetic, textbook
from .config import FoldIndices, FoldPlan, TuningConfig
from .data_split import Rows
from .errors import ConvergenceError, InputError, UnavailableError
from .estimator import BOTH_FAMILIES, LAMBDA, SIZE, ModelSpec, ParameterSpec, PathEstimator, SizeEstimator
from .events import Event
from .fits import Array, Fit, Indices, Matrix, Path, compute_mse, compute_r2
from .losses import BINOMIAL_DEVIANCE, SQUARED_ERROR, Loss, get_loss
from .metrics import (
    ACCURACY,
    AUC,
    DEVIANCE,
    MAE,
    MISCLASSIFICATION,
    MSE,
    R2,
    RMSE,
    TEST_METRICS,
    Metric,
    get_metric,
)
from .paths import elastic_net_path, lasso_path, ridge_path
from .scaling import Scaling, compute_column_ranges, compute_mean_and_sd, robust_scaling, standard_scaling
from .selection.cross_validation import CrossValidator, summarize_folds
from .selection.custom_solver import CustomSolver, create_textbook_solver
from .selection.error_curves import CrossValidation, valley
from .selection.l1_ratio_search import L1RatioSearch
from .selection.precomputed import PrecomputedPath, PrecomputedSearch, find_nearest_fit
from .selection.tuned import Tuned, UnselectedModel
from .solvers.homotopy import Knot
from .solvers.lasso import ElasticNet, Lasso, exact_lasso
from .solvers.optimality import KKT_TOLERANCE, KktChecker
from .solvers.problem import Problem
from .solvers.ridge import Ridge, exact_ridge, ols
from .sparse import ShiftedSparse, to_dense
from .study import ExternalFits, Study
from .synthetic import SyntheticDataset, TwinDataset, grouped, toy, twins, wide
from .textbook import coordinate_updates
from .training_data import TrainingData

if TYPE_CHECKING:
    from .illustrations.classifier_curves import (
        compute_calibration_curve,
        compute_confusion_matrix,
        compute_roc_curve,
        compute_slope_z_score,
        fit_logistic_calibration,
        get_row_weights,
    )
    from .illustrations.descent_trajectory import DescentTrajectory, trace_coordinate_descent
    from .illustrations.feature_pairs import (
        MAX_COMPARED_FEATURES,
        find_most_correlated_pairs,
        rank_features_by_correlation,
        select_correlated_pair,
        select_unequal_pair,
    )
    from .illustrations.geometry import (
        Pair,
        compute_boundary_points,
        compute_l1_ratio_for_shape,
        compute_penalty,
        compute_region_budget,
        compute_region_reach,
        outline_reaching,
        region_outline,
    )
    from .illustrations.grouping import (
        L1RatioPath,
        find_competing_pair,
        find_correlated_groups,
        is_eliminated_jointly,
    )
    from .illustrations.high_dimensions import HighDimensionSimulation, simulate_high_dimensions
    from .illustrations.logistic_boundaries import fit_equal_norm_paths, simulate_separation
    from .illustrations.method_comparison import ComplexityCurve, compute_complexity_curve
    from .illustrations.polytope import Triple, select_feature_triple
    from .illustrations.prediction_errors import ErrorDecomposition, simulate_prediction_errors
    from .illustrations.priors import select_prior_example
    from .illustrations.projections import (
        PairProjections,
        compute_pair_projections,
        select_boundary_pair,
        select_projection_pair,
    )
    from .illustrations.refits import (
        bootstrap_ridge_coefficients,
        compute_selection_frequencies,
        generate_bootstrap_problems,
        refit_on_support,
    )
    from .illustrations.residual_covariances import compute_residual_covariances
    from .illustrations.ridge_spectrum import RidgeSpectrum
    from .illustrations.simulations import (
        BiasVarianceSimulation,
        PolynomialSimulation,
        simulate_bias_variance,
        simulate_polynomial_fits,
    )
    from .illustrations.subsets import bootstrap_coefficients, compute_subset_rss, sample_subsets
    from .illustrations.twin_simulation import TwinSimulation
    from .illustrations.unit_change import simulate_unit_change
else:  # each serves a few scenes
    __getattr__ = create_lazy_getattr(
        __name__,
        (
            "illustrations.classifier_curves",
            "illustrations.feature_pairs",
            "illustrations.descent_trajectory",
            "illustrations.geometry",
            "illustrations.grouping",
            "illustrations.high_dimensions",
            "illustrations.logistic_boundaries",
            "illustrations.method_comparison",
            "illustrations.polytope",
            "illustrations.prediction_errors",
            "illustrations.priors",
            "illustrations.projections",
            "illustrations.refits",
            "illustrations.residual_covariances",
            "illustrations.ridge_spectrum",
            "illustrations.simulations",
            "illustrations.subsets",
            "illustrations.twin_simulation",
            "illustrations.unit_change",
        ),
    )

__all__ = [
    "ACCURACY",
    "AUC",
    "BINOMIAL_DEVIANCE",
    "BOTH_FAMILIES",
    "DEVIANCE",
    "KKT_TOLERANCE",
    "LAMBDA",
    "MAE",
    "MAX_COMPARED_FEATURES",
    "MISCLASSIFICATION",
    "MSE",
    "R2",
    "RMSE",
    "SIZE",
    "SQUARED_ERROR",
    "TEST_METRICS",
    "Array",
    "BiasVarianceSimulation",
    "ComplexityCurve",
    "ConvergenceError",
    "CrossValidation",
    "CrossValidator",
    "CustomSolver",
    "DescentTrajectory",
    "ElasticNet",
    "ErrorDecomposition",
    "Event",
    "ExternalFits",
    "Fit",
    "FoldIndices",
    "FoldPlan",
    "HighDimensionSimulation",
    "Indices",
    "InputError",
    "KktChecker",
    "Knot",
    "L1RatioPath",
    "L1RatioSearch",
    "Lasso",
    "Loss",
    "Matrix",
    "Metric",
    "ModelSpec",
    "Pair",
    "PairProjections",
    "ParameterSpec",
    "Path",
    "PathEstimator",
    "PolynomialSimulation",
    "PrecomputedPath",
    "PrecomputedSearch",
    "Problem",
    "Ridge",
    "RidgeSpectrum",
    "Rows",
    "Scaling",
    "ShiftedSparse",
    "SizeEstimator",
    "Study",
    "SyntheticDataset",
    "TrainingData",
    "Triple",
    "Tuned",
    "TuningConfig",
    "TwinDataset",
    "TwinSimulation",
    "UnavailableError",
    "UnselectedModel",
    "bootstrap_coefficients",
    "bootstrap_ridge_coefficients",
    "compute_boundary_points",
    "compute_calibration_curve",
    "compute_column_ranges",
    "compute_complexity_curve",
    "compute_confusion_matrix",
    "compute_l1_ratio_for_shape",
    "compute_mean_and_sd",
    "compute_mse",
    "compute_pair_projections",
    "compute_penalty",
    "compute_r2",
    "compute_region_budget",
    "compute_region_reach",
    "compute_residual_covariances",
    "compute_roc_curve",
    "compute_selection_frequencies",
    "compute_slope_z_score",
    "compute_subset_rss",
    "coordinate_updates",
    "create_textbook_solver",
    "elastic_net_path",
    "exact_lasso",
    "exact_ridge",
    "find_competing_pair",
    "find_correlated_groups",
    "find_most_correlated_pairs",
    "find_nearest_fit",
    "fit_equal_norm_paths",
    "fit_logistic_calibration",
    "generate_bootstrap_problems",
    "get_loss",
    "get_metric",
    "get_row_weights",
    "grouped",
    "is_eliminated_jointly",
    "lasso_path",
    "ols",
    "outline_reaching",
    "rank_features_by_correlation",
    "refit_on_support",
    "region_outline",
    "ridge_path",
    "robust_scaling",
    "sample_subsets",
    "select_boundary_pair",
    "select_correlated_pair",
    "select_feature_triple",
    "select_prior_example",
    "select_projection_pair",
    "select_unequal_pair",
    "simulate_bias_variance",
    "simulate_high_dimensions",
    "simulate_polynomial_fits",
    "simulate_prediction_errors",
    "simulate_separation",
    "simulate_unit_change",
    "standard_scaling",
    "summarize_folds",
    "synthetic",
    "textbook",
    "to_dense",
    "toy",
    "trace_coordinate_descent",
    "twins",
    "valley",
    "wide",
]
