"""A table's split, fits and errors, computed with scikit-learn and NumPy only, and the check registry."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import Ridge, RidgeCV, enet_path
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler

from tests.scenes.sentences.parsing import find_printed_index, parse_list

L1_RATIOS = {"lasso": 1.0, "elastic_net": 0.5, "ridge": 0.0}
RTOL = 1e-7  # errors this close count as tied
CHECKS = {}


def register_check(*keys):
    """Register `check(sentence, reference)` for these string keys."""

    def add_check(check):
        CHECKS.update(dict.fromkeys(keys, check))
        return check

    return add_check


@dataclass
class Sentence:
    key: str
    values: dict  # the text of each placeholder
    record: dict  # the scene's JSON

    @property
    def name(self):
        return self.key.partition(".")[2]

    @property
    def model(self):
        scene = self.record["scene"]
        return next((model for model in ("elastic_net", "ridge") if model in scene), "lasso")


def find_representatives(X):
    """Return, for each standardized column, the index of the first column that is equal up to sign."""
    is_duplicate = np.abs(X.T @ X) / len(X) > 1 - 1e-9
    return (is_duplicate | np.eye(X.shape[1], dtype=bool)).argmax(axis=0)


def fit_ols(X, y):
    """Return the minimum-norm least-squares coefficients."""
    return np.linalg.lstsq(X - X.mean(axis=0), y - y.mean(), rcond=1e-9)[0]


def fit_path(X, y, lambdas, l1_ratio):
    """Return a row of coefficients per λ. The lasso uses only the first of duplicate columns."""
    X, y, lambdas = X - X.mean(axis=0), y - y.mean(), np.atleast_1d(lambdas)
    if l1_ratio == 0:
        targets = np.tile(y[:, None], len(lambdas))
        return Ridge(lambdas, solver="svd").fit(X, targets).coef_.reshape(len(lambdas), -1)
    if l1_ratio == 1:
        X = X * (find_representatives(StandardScaler().fit_transform(X)) == np.arange(X.shape[1]))
    path = enet_path(X, y, l1_ratio=l1_ratio, alphas=lambdas, tol=1e-13, max_iter=10**6)[1].T[::-1]
    return np.where(np.abs(path) > 1e-9 * y.std(), path, 0)


def select_one_se(errors, standard_errors, counts):
    """Return the index of the sparsest fit within one standard error; of equals, the last."""
    best = errors.argmin()
    candidates = np.flatnonzero(errors <= errors[best] + standard_errors[best])
    return candidates[counts[candidates] == counts[candidates].min()][-1]


class Reference:
    """The expected values for one table. `records` maps each scene's name to its JSON."""

    def __init__(self, frame, split, records):
        self.records = records
        self.features = records["lasso_path"]["features"]
        self.labels = [feature.replace("=", ": ") for feature in self.features]
        parts = [feature.partition("=") for feature in self.features]
        self.columns = np.array([column for column, _, _ in parts])
        self.raw_X = np.array([frame[c] == level if level else frame[c] for c, _, level in parts], float).T
        self.raw_y = frame["y"].to_numpy(float)
        order = np.random.default_rng(0).permutation(len(frame))
        train, validation, test = np.split(order, len(frame) * np.cumsum(split[:2]) // 100)
        scaled = StandardScaler().fit(self.raw_X[train]).transform(self.raw_X)
        self.X, self.y = scaled[train], self.raw_y[train]
        self.X_validation, self.y_validation = scaled[validation], self.raw_y[validation]
        self.X_test, self.y_test = scaled[test], self.raw_y[test]
        self.ols = fit_ols(self.X, self.y)
        self.is_varying = np.ptp(self.X, axis=0) > 0
        self.representatives = find_representatives(self.X)
        self.error_name = "validation error" if len(validation) else "cross-validation error"
        self.lambdas, self.paths, self.errors, self.standard_errors = {}, {}, {}, {}
        for model in L1_RATIOS:
            self._load_path(model)

    def _load_path(self, model):
        """The lasso's solution is not unique on duplicates, so verify and use the plotted path."""
        record, l1_ratio = self.records[f"{model}_path"], L1_RATIOS[model]
        lambdas, path = np.array(record["lambdas"]), np.array(record["coefficients"])
        expected = fit_path(self.X, self.y, lambdas, l1_ratio)
        np.testing.assert_allclose(path @ self.X.T, expected @ self.X.T, atol=1e-5 * self.y.std())
        np.testing.assert_allclose(np.abs(path).sum(1), np.abs(expected).sum(1), atol=1e-4 * self.y.std())
        if len(self.y_validation):
            losses = (self.predict(path, self.X_validation) - self.y_validation).T ** 2
        elif model == "ridge":
            losses = RidgeCV(lambdas, store_cv_results=True).fit(self.X, self.y).cv_results_
        else:
            losses = self.cross_validate(lambda X, y: fit_path(X, y, lambdas, l1_ratio))
        self.lambdas[model], self.paths[model], self.errors[model] = lambdas, path, losses.mean(axis=0)
        self.standard_errors[model] = losses.std(axis=0, ddof=1) / np.sqrt(len(losses))

    def predict(self, coefficients, X):
        return coefficients @ X.T + self.y.mean()

    def cross_validate(self, fit, fold_count=5, standardize=True):
        """Return the mean squared errors, shape (folds, fits), of `fit(X, y)` on consecutive folds."""
        losses = []
        for train, test in KFold(fold_count).split(self.X):
            X = StandardScaler(with_std=standardize).fit(self.X[train]).transform(self.X)
            predictions = np.atleast_2d(fit(X[train], self.y[train])) @ X[test].T + self.y[train].mean()
            losses.append(np.mean((predictions - self.y[test]) ** 2, axis=1))
        return np.array(losses)

    def compute_ols_error(self, model):
        if len(self.y_validation):
            return np.mean((self.predict(self.ols, self.X_validation) - self.y_validation) ** 2)
        return self.cross_validate(fit_ols, len(self.y) if model == "ridge" else 5).mean()

    def compute_correlation(self, first, second):
        """Return two features' correlation on the training rows."""
        return self.X[:, first] @ self.X[:, second] / len(self.X)

    def count_nonzero(self, model):
        return np.count_nonzero(self.paths[model], axis=1)

    def parse_features(self, text):
        return [self.labels.index(label) for label in parse_list(text)]

    def is_minimum(self, model, index):
        return self.errors[model][index] <= self.errors[model].min() * (1 + RTOL)

    def select_one_se(self, model):
        return select_one_se(self.errors[model], self.standard_errors[model], self.count_nonzero(model))

    def get_selected_index(self, model):
        """Return the index that the `choose` option selects, after verifying it."""
        record = self.records[f"{model}_path"]
        index = record["lambdas"].index(record["best_lambda"])
        assert (
            self.is_minimum(model, index) if record["rule"] == "min" else index == self.select_one_se(model)
        )
        return index

    def find_index(self, model, values):
        """Return the index of the printed {lam}, after verifying the {reason} given for it, if any."""
        index = find_printed_index(self.lambdas[model], values["lam"])
        if "within one standard error" in values.get("reason", ""):
            assert index == self.select_one_se(model)
        elif "reason" in values:
            assert values["reason"] == f"lowest {self.error_name}"
            assert self.is_minimum(model, index)
        return index
