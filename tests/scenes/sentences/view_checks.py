"""Checks of the sentences about a model's path, errors and predictions."""

import re
from itertools import combinations, pairwise

import numpy as np
import pytest
from sklearn.metrics import r2_score

from tests.scenes.sentences.parsing import (
    assert_all_round_to,
    assert_rounds_to,
    find_printed_index,
    parse_number,
)
from tests.scenes.sentences.reference import L1_RATIOS, RTOL, fit_path, register_check, select_one_se


def find_exit_indices(path):
    """Return, for each feature, the index of the first fit from which its coefficient stays zero."""
    return np.where(path.any(axis=0), len(path) - (path[::-1] != 0).argmax(axis=0), 0)


@register_check("findings.drops_to_none", "findings.drops_to_some", "curves.alt_count")
def check_endpoint_counts(sentence, reference):
    counts = reference.count_nonzero(sentence.model)
    assert_all_round_to(sentence.values, n=counts[0], first=counts[0], last=counts[-1])
    assert sentence.name != "drops_to_none" or counts[-1] == 0


@register_check("findings.drops_steady")
def check_constant_support(sentence, reference):
    counts = reference.count_nonzero(sentence.model)
    assert np.ptp(counts) == 0
    assert_all_round_to(sentence.values, n=counts[0], total=len(reference.features))


@register_check("findings.drops_none_by_chosen")
def check_selected_fit_is_dense(sentence, reference):
    path = reference.paths[sentence.model]
    assert path[reference.get_selected_index(sentence.model)].all()
    assert not path[-1].all()


@register_check(
    "findings.drops_no_use", "findings.shrinks_no_use", "findings.trade_no_use", "findings.error_no_use"
)
def check_ols_has_lowest_error(sentence, reference):
    assert reference.errors[sentence.model].min() >= reference.compute_ols_error(sentence.model) * (1 - RTOL)


@register_check("findings.shrinks_by")
def check_norm_at_poster(sentence, reference):
    path, index = reference.paths["ridge"], reference.find_index("ridge", sentence.values)
    assert index == sentence.record["poster"]
    assert path[:, reference.is_varying].all()
    assert_all_round_to(sentence.values, first=np.linalg.norm(path[0]), last=np.linalg.norm(path[index]))


@register_check("findings.trade")
def check_training_error_increases(sentence, reference):
    errors = np.mean((reference.predict(reference.paths["lasso"], reference.X) - reference.y) ** 2, axis=1)
    assert (np.diff(errors) >= -RTOL * errors[1:]).all()
    assert errors[-1] > errors[0]


@register_check("findings.shrinks", "findings.stays_clear", "findings.crosses", "traces.alt_crossing")
def check_ridge_path(sentence, reference):
    path = reference.paths["ridge"]
    norms = np.linalg.norm(path, axis=1)
    crossing = np.flatnonzero((path[1:] * path[:-1] < 0).any(axis=0)).tolist()
    assert (np.diff(norms) < 0).all()
    assert path[:, reference.is_varying].all()
    assert_all_round_to(sentence.values, first=norms[0], last=norms[-1])
    if sentence.name == "stays_clear":
        assert not crossing
    elif sentence.name == "crosses":
        assert int(sentence.values.get("n", 1)) == len(crossing)
    elif sentence.name == "alt_crossing":
        listed = reference.parse_features(sentence.values["names"])
        assert listed == (crossing if len(crossing) <= 12 else crossing[:11])


@register_check(
    *(f"findings.lands_{name}" for name in ("all", "all_unordered", "only", "some", "none", "empty"))
)
def check_exit_count(sentence, reference):
    path = reference.paths[sentence.model]
    exit_count = np.sum(path.any(axis=0) & (path[-1] == 0))
    if sentence.name in ("lands_some", "lands_none"):
        assert exit_count == (int(sentence.values.get("n", 1)) if sentence.name == "lands_some" else 0)
    else:
        assert not (path if sentence.name == "lands_empty" else path[-1]).any()
    if "last" in sentence.values:
        covariances = np.abs(reference.X.T @ reference.y)
        assert covariances[reference.labels.index(sentence.values["last"])] == pytest.approx(
            covariances.max()
        )


@register_check("traces.alt_order", "traces.alt_order_tied")
def check_exit_order(sentence, reference):
    model, features = sentence.model, reference.parse_features(sentence.values["names"])
    exits, lambdas = find_exit_indices(reference.paths[model]), reference.lambdas[model]
    assert exits[features].tolist() == sorted(exits[exits < len(lambdas)], reverse=True)[: len(features)]
    for later, earlier in pairwise(features):
        if sentence.name == "alt_order" and exits[later] == exits[earlier]:
            fine_grid = np.geomspace(*lambdas[exits[later] - 1 : exits[later] + 1], 20)
            fine_exits = find_exit_indices(fit_path(reference.X, reference.y, fine_grid, L1_RATIOS[model]))
            assert np.diff(fine_exits[reference.representatives[[earlier, later]]]) >= 0


@register_check("bars.alt", "bars.alt_some", "traces.alt")
def check_lambda_range(sentence, reference):
    low, high = reference.lambdas[sentence.model][[0, -1]]
    shown_count, total = len(sentence.record["shown"]), len(reference.features)
    assert_all_round_to(sentence.values, low=low, high=high, n=shown_count, total=total)
    assert sentence.key != "bars.alt" or shown_count == total


@register_check("bars.alt_grey")
def check_path_has_zeros(sentence, reference):
    assert not reference.paths[sentence.model].all()


@register_check("findings.error_inside", "findings.error_first", "findings.error_last", "curves.alt_error")
def check_error_minimum(sentence, reference):
    model, values, errors = sentence.model, sentence.values, reference.errors[sentence.model]
    index = reference.find_index(model, values) if "lam" in values else -(sentence.name == "error_last")
    assert values["error"] == reference.error_name
    assert reference.is_minimum(model, index)
    assert_all_round_to(values, first=errors[0], last=errors[-1], least=errors.min())


@register_check("curves.alt_chosen", "curves.alt_poster")
def check_selected_fit(sentence, reference):
    model, index = sentence.model, reference.find_index(sentence.model, sentence.values)
    is_poster = sentence.name == "alt_poster"
    assert index == (sentence.record["poster"] if is_poster else reference.get_selected_index(model))
    kept_count = reference.count_nonzero(model)[index]
    assert_all_round_to(sentence.values, kept=kept_count, total=len(reference.features))


@register_check("findings.explains", "findings.fails", "findings.misses")
def check_test_score(sentence, reference):
    coefficients = reference.paths[sentence.model][reference.get_selected_index(sentence.model)]
    predictions = reference.predict(coefficients, reference.X_test)
    score, rmse = (
        r2_score(reference.y_test, predictions),
        np.mean((predictions - reference.y_test) ** 2) ** 0.5,
    )
    assert_all_round_to(sentence.values, share=score, miss=rmse)
    assert sentence.name != "fails" or score <= RTOL


@register_check("scatter.alt_predictions")
def check_row_count(sentence, reference):
    count, part, _ = sentence.values["rows"].split()
    targets = {"training": reference.y, "validation": reference.y_validation, "test": reference.y_test}
    assert int(count) == len(targets[part])


@register_check(*(f"face_off.{name}" for name in ("title_beats", "title_ties", "title_trails", "alt")))
def check_score_comparison(sentence, reference):
    coefficients = reference.paths[sentence.model][reference.get_selected_index(sentence.model)]
    ols_score, score = (
        r2_score(reference.y_test, reference.predict(w, reference.X_test))
        for w in (reference.ols, coefficients)
    )
    if sentence.name == "alt":
        for text, expected in zip(
            sentence.values["scores"].split("; "), (ols_score, score, score), strict=True
        ):
            assert_rounds_to(expected, text.split()[-1])
    elif sentence.name == "title_ties":
        assert score == pytest.approx(ols_score, abs=1e-3, rel=1e-3)
    else:
        assert (score > ols_score) == (sentence.name == "title_beats")


@register_check(*(f"cross_validation.{name}" for name in ("fewer", "none", "larger", "same", "alt")))
def check_one_se_rule(sentence, reference):
    lambdas = np.array(sentence.record["lambdas"])
    losses = reference.cross_validate(lambda X, y: fit_path(X, y, lambdas, 1))
    counts = np.count_nonzero(fit_path(reference.X, reference.y, lambdas, 1), axis=1)
    errors, best = losses.mean(axis=0), sentence.record["lambdas"].index(sentence.record["best_lambda"])
    assert errors[best] == pytest.approx(errors.min(), rel=RTOL)
    one_se = select_one_se(errors, losses.std(axis=0, ddof=1) / np.sqrt(len(losses)), counts)
    assert_all_round_to(
        sentence.values, least=lambdas[best], simple=lambdas[one_se], full=counts[best], n=counts[one_se]
    )
    assert {
        "fewer": int(sentence.values.get("n", 1)) == counts[one_se] < counts[best],
        "none": counts[one_se] == 0,
        "larger": one_se > best,
        "same": one_se == best,
        "alt": sentence.values.get("method") == "5-fold",
    }[sentence.name]


@register_check(
    *(f"elastic_net_grid.{name}" for name in ("title", "title_flat", "title_first", "title_last", "alt"))
)
def check_grid_search(sentence, reference):
    record, values = sentence.record, sentence.values
    errors = np.array(record["errors"])
    row, column = np.unravel_index(errors.argmin(), errors.shape)
    lambdas, l1_ratio = record["lambdas"][row], record["l1_ratios"][row]
    # As in ElasticNetCV, the folds are not standardized again.
    losses = reference.cross_validate(lambda X, y: fit_path(X, y, lambdas, l1_ratio), standardize=False)
    expected = losses.mean(axis=0)
    assert errors[row] == pytest.approx(expected, rel=1e-4)
    assert_all_round_to(values, r=l1_ratio, lam=lambdas[column], error=expected.min(), folds=5)
    assert_all_round_to(values, n=len(errors), low=record["l1_ratios"][0])
    if sentence.name != "alt":
        assert {"title_first": 0, "title_last": len(lambdas) - 1}.get(sentence.name) == (
            column if column in (0, len(lambdas) - 1) else None
        )
    if "share" in values:
        assert errors.min(axis=1).max() <= errors.min() * (1 + parse_number(values["share"])[0])


@register_check(
    *(f"elastic_net_trace.{name}" for name in ("title", "title_together", "title_closer", "alt", "alt_weak"))
)
def check_correlated_groups(sentence, reference):
    record = sentence.record
    groups = [[reference.features.index(name) for name in group] for group in record["groups"]]
    minimums = [
        min(abs(reference.compute_correlation(*pair)) for pair in combinations(group, 2)) for group in groups
    ]
    if sentence.name != "title":
        assert (min(minimums) < 0.4) == (sentence.name == "alt_weak")
    for names, bound in re.findall(r"([^;]+): \|correlation\| ≥ ([\d.]+)", sentence.values.get("ties", "")):
        minimum = minimums[groups.index(reference.parse_features(names.strip()))]
        assert -1e-9 <= minimum - float(bound) <= 0.01 + 1e-9
    if sentence.name in ("title_together", "title_closer"):
        lambdas = np.array(record["lambdas"])
        paths = [
            fit_path(reference.X, reference.y, lambdas * factor, ratio)
            for factor, ratio in ((1, 0.5), (0.5, 1))
        ]
        exits, lasso_exits = map(find_exit_indices, paths)
        for group in groups:
            exits_closer = np.ptp(lasso_exits[group]) > np.ptp(exits[group])
            if sentence.name == "title_together":
                assert lambdas[exits[group].max()] <= 1.5 * lambdas[exits[group].min()]
                assert exits_closer
            else:
                signs = np.sign([reference.compute_correlation(group[0], feature) for feature in group])
                spread, lasso_spread = (
                    np.ptp(signs * path[:, group], axis=1).sum() / np.abs(path[:, group]).max(axis=1).sum()
                    for path in paths
                )
                assert exits_closer or spread < lasso_spread


@register_check("findings.constant")
def check_constant_count(sentence, reference):
    assert int(sentence.values.get("n", 1)) == np.sum(~reference.is_varying)


def check_path_captions(record, reference):
    """Check the λ and the count or norm in each caption of a sweep along a model's path."""
    path = reference.paths[record["model"]]
    for index, caption in enumerate(record["captions"]):
        lam, reading = re.fullmatch(r"λ\s=\s(\S+): (.+)", caption).groups()
        assert find_printed_index(reference.lambdas[record["model"]], lam) == index
        if reading.startswith("‖w‖₂"):
            assert_rounds_to(np.linalg.norm(path[index]), reading.split()[-1])
        else:
            assert reading.startswith(f"{np.count_nonzero(path[index])} of {path.shape[1]} ")
