"""Ridge adds λ to each eigenvalue d of XᵀX, and scales the fit along its eigenvector by d/(d + λ)."""

from dataclasses import replace

import numpy as np

from shrinkage.kit import Page, Readout, Sweep, along, resolve_poster_index
from shrinkage.models import RidgeSpectrum
from shrinkage.panels import Spectrum, arrange, mention_choice, note_fit_conditions
from shrinkage.requirements import reject_fit_options

GROUPS = "ridge"
MIN_DISTINCT_RATIO = 1.01  # eigenvalues with a smaller ratio look equal
MIN_POSTER_RANGE = 0.2  # of the shrinkage factors; below it, the poster is the fit of largest range


def sweep(page: Page) -> Sweep:
    """Draw the shrinkage factors, for each λ."""
    reject_fit_options(page, "binomial", "penalty_factor")
    say, ridge = page.say, page.study.ridge
    spectrum = RidgeSpectrum.from_solver(ridge.estimator.data.ridge_solver, ridge.lambdas)
    eigenvalues, factors = spectrum.eigenvalues, spectrum.shrinkage_factors
    condition_numbers = [spectrum.compute_condition_number(lam) for lam in ridge.lambdas]
    degrees_of_freedom = factors.sum(axis=1)
    is_distinct = eigenvalues[0] > MIN_DISTINCT_RATIO * eigenvalues[-1]
    page.title(
        say("ridge_spectrum.title" if is_distinct else "ridge_spectrum.title_alike", n=len(eigenvalues))
    )
    Readout(
        page, [say("ridge_spectrum.freedom", df=say.number(df)) for df in degrees_of_freedom], model=ridge
    )
    with note_fit_conditions(page, ridge):
        arrange(page, Spectrum(spectrum))

    default_sweep, factor_ranges = along(page, ridge), factors[:, 0] - factors[:, -1]
    poster = default_sweep.poster
    if factor_ranges[poster] < min(MIN_POSTER_RANGE, factor_ranges.max()):
        poster = int(factor_ranges.argmax())
    poster = resolve_poster_index(page, poster, ridge.lambdas, ridge.best if ridge.rule else None)
    ols_condition_number = spectrum.compute_condition_number(0)
    page.mention(
        say("ridge_spectrum.alt_bars", least=say.number(eigenvalues[-1]), most=say.number(eigenvalues[0])),
        eigenvalues=eigenvalues,
        zero_eigenvalues=spectrum.zero_count,
        kept=factors,
        degrees_of_freedom=degrees_of_freedom,
        condition_numbers=condition_numbers,
        condition_number=ols_condition_number if np.isfinite(ols_condition_number) else None,
    )
    largest, smallest = (say.number(factor, 2) for factor in factors[poster, [0, -1]])
    page.mention(
        say("ridge_spectrum.alt_poster", lam=say.number(ridge.lambdas[poster]), strong=largest, weak=smallest)
    )
    mention_choice(page, ridge, poster=poster)
    return replace(default_sweep, poster=poster, skipped=set(default_sweep.skipped) - {poster})
