"""Checks of the sentences of the scenes that simulate their data. `reference` is the seed."""

import numpy as np
from sklearn.linear_model import Lasso
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from shrinkage.models import simulate_bias_variance, simulate_polynomial_fits, toy, twins
from tests.scenes.sentences.parsing import assert_all_round_to
from tests.scenes.sentences.reference import fit_ols, fit_path, register_check


@register_check("overfitting.title", "overfitting.alt_validation")
def check_polynomial_errors(sentence, seed):
    data, lambdas = simulate_polynomial_fits(seed=seed), sentence.record["lambdas"]
    expand = PolynomialFeatures(12, include_bias=False).fit_transform
    scaler = StandardScaler().fit(expand(data.x[:, None]))
    path = fit_path(scaler.transform(expand(data.x[:, None])), data.y, lambdas, 0)
    training, validation, test = (
        np.sqrt(np.mean((path @ scaler.transform(expand(x[:, None])).T + data.y.mean() - y) ** 2, axis=1))
        for x, y in ((data.x, data.y), (data.validation_x, data.validation_y), (data.test_x, data.test_y))
    )
    best = validation.argmin()
    assert (np.diff(training) > 0).all()
    assert sentence.name != "title" or 0 < best < len(lambdas) - 1
    assert_all_round_to(sentence.values, first=validation[0], last=validation[-1], least=validation[best])
    assert_all_round_to(sentence.values, degree=12, n=len(data.x), lam=lambdas[best], test=test[best])


@register_check("bias_variance.title", "bias_variance.alt")
def check_bias_variance_decomposition(sentence, seed):
    data, lambdas = simulate_bias_variance(seed=seed), np.array(sentence.record["lambdas"])
    eigenvalues, eigenvectors = np.linalg.eigh(data.X.T @ data.X)
    denominators = eigenvalues + lambdas[:, None]
    squared_bias = np.sum((lambdas[:, None] * (data.truth @ eigenvectors) / denominators) ** 2, axis=1)
    variance = data.noise_sd**2 * np.sum(eigenvalues / denominators**2, axis=1)
    errors = squared_bias + variance
    assert np.diff(variance).max() < 0 < np.diff(squared_bias).min()
    assert_all_round_to(sentence.values, first=errors[0], last=errors[-1], least=errors.min())
    assert_all_round_to(sentence.values, lam=lambdas[errors.argmin()], n=len(data.targets))


@register_check("sparse_recovery.perfect", "sparse_recovery.partial", "sparse_recovery.alt")
def check_support_recovery(sentence, seed):
    data = toy()
    is_noise = data.truth == 0
    ols, lasso = fit_ols(data.X, data.y)[is_noise], Lasso(0.3).fit(data.X, data.y).coef_[is_noise]
    assert_all_round_to(sentence.values, n=is_noise.sum(), real=np.sum(~is_noise), stray=np.abs(ols).max())
    assert_all_round_to(sentence.values, lam=0.3, lasso=np.sum(lasso == 0), ols=np.sum(ols == 0))
    assert sentence.name != "perfect" or (ols.all() and not lasso.any())


@register_check("twins.title", "twins.title_never", "twins.alt")
def check_twin_selection(sentence, seed):
    data, rng = twins(seed=seed), np.random.default_rng(seed)
    rng.standard_normal((80, 3))  # the draws that generate the table precede the resamples
    samples = [
        (StandardScaler().fit_transform(data.X[i]), data.y[i]) for i in rng.integers(80, size=(25, 80))
    ]
    lasso, net = (np.vstack([fit_path(X, y, 0.3, l1_ratio) for X, y in samples]) for l1_ratio in (1, 0.5))
    if sentence.name == "alt":
        lasso_gap, net_gap = np.abs(np.diff([lasso, net])).max(axis=(1, 2))
        assert_all_round_to(
            sentence.values, r=np.corrcoef(data.X.T)[0, 1], lasso=lasso_gap, elastic_net=net_gap
        )
    else:
        assert_all_round_to(sentence.values, total=25, lasso=np.sum(~lasso.all(axis=1)))
        assert int(sentence.values.get("elastic_net", 0)) == np.sum(~net.all(axis=1))
