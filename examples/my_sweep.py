"""The lasso's L1 norm falls as λ rises."""

from shrinkage.kit import Readout, Tracer, along, choice_rules, lambda_scale, panel, span

READS = []  # declares no input files, so the output can be cached
STRINGS = {
    "en": {"title": "The L1 norm falls from {first} to {last}", "norm": "L1 norm"},
    "es": {"title": "La norma L1 baja de {first} a {last}", "norm": "norma L1"},
    "zh": {"title": "L1 范数从 {first} 降到 {last}", "norm": "L1 范数"},
}


def sweep(page):
    say, lasso = page.say, page.study.lasso
    norms = abs(lasso.coefficients).sum(axis=1)
    page.title(say("title", first=say.number(norms[0]), last=say.number(norms[-1])))
    Readout(page, [f"{say('norm')} = {say.number(norm)}" for norm in norms], model=lasso)
    x, y = lambda_scale(page, lasso.lambdas), span(norms, say("norm"))
    axes = panel(page, page.free, x, y, rules=choice_rules(page, lasso))
    Tracer(page, axes, lasso.lambdas, norms, "lasso")
    return along(page, lasso, shown=[])
