"""Arguments whose spelling differs between the supported releases of scikit-learn."""

from packaging.version import Version
from sklearn import __version__

SKLEARN_VERSION = Version(__version__).release[:2]


def get_grid_parameters(alpha_count):
    """Return the arguments that set the grid size of LassoCV or ElasticNetCV."""
    return {"alphas" if SKLEARN_VERSION >= (1, 7) else "n_alphas": alpha_count}


def get_penalty_parameters(l1_ratio):
    """Return the arguments that set the penalty of LogisticRegression, for the saga solver."""
    return {"l1_ratio": l1_ratio} | ({} if SKLEARN_VERSION >= (1, 8) else {"penalty": "elasticnet"})
