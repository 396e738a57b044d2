"""On data with known true coefficients, the lasso recovers the true zeros and OLS recovers none."""

import numpy as np

from shrinkage.kit import Entry, Groups, Page, Series, format_compact, key
from shrinkage.models import exact_lasso, ols, toy

GROUPS = "lasso"
DATA = "toy"
ANY_TABLE = False
LAMBDA = 0.3


def still(page: Page) -> None:
    """Draw grouped bars of the true, OLS and lasso coefficients of the `toy` dataset."""
    say, dataset, lambda_text = page.say, toy(), page.say.localize_number(format_compact(LAMBDA))
    coefficients = {
        "truth": dataset.truth,
        "ols": ols(dataset.X, dataset.y).coefficients,
        "lasso": exact_lasso(dataset.X, dataset.y).at(LAMBDA).coefficients,
    }
    is_irrelevant = dataset.truth == 0
    zero_count = int(is_irrelevant.sum())
    recovered_counts = {
        name: int(np.sum(coefficients[name][is_irrelevant] == 0)) for name in ("lasso", "ols")
    }
    title_key = "perfect" if recovered_counts == {"lasso": zero_count, "ols": 0} else "partial"
    page.title(say(f"sparse_recovery.{title_key}", n=zero_count, **recovered_counts))
    key(
        page,
        Entry(say("common.truth"), "truth", "bar"),
        Entry(say("common.ols"), "ols", "bar"),
        Entry(say("sparse_recovery.lasso", lam=lambda_text), "lasso", "bar"),
        None if page.is_small else Entry(say("sparse_recovery.zero"), "zero", "ring"),
    )
    series = [Series(say(f"common.{role}"), role, w) for role, w in coefficients.items()]
    Groups(page, None, series, range(len(dataset.truth)))
    max_spurious = say.number(float(np.abs(coefficients["ols"][is_irrelevant]).max()), 2)
    page.mention(
        say("sparse_recovery.alt", lam=lambda_text, real=len(dataset.truth) - zero_count, stray=max_spurious),
        lam=LAMBDA,
        kept=[page.table.features[j] for j in np.flatnonzero(coefficients["lasso"])],
        rows={"train": len(dataset.y), "validation": 0, "test": 0, "skipped": 0},
        **coefficients,
    )
