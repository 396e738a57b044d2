"""Two nearly identical features over resamples: the lasso selects either one, the elastic net both."""

from typing import Any

import numpy as np

from shrinkage.errors import Unsuitable
from shrinkage.kit import Box, Entry, Page, Scale, Sweep, fill, format_compact, key, panel, span
from shrinkage.models import Array, twins

GROUPS = "elastic_net"
ANY_TABLE = False
RESAMPLE_COUNT = 25
ROLES_BY_SUBSCRIPT = {"₁": "series1", "₂": "series2"}


def sweep(page: Page) -> Sweep:
    """Draw a stacked bar of the two coefficients per resample, for each model."""
    say = page.say
    if page.study.l1_ratio == 1:
        raise Unsuitable(
            "With --l1-ratio 1 the elastic net is the lasso, so both panels would be identical. "
            "Set --l1-ratio below 1."
        )
    dataset = twins(RESAMPLE_COUNT, l1_ratio=page.study.l1_ratio, seed=page.study.seed)
    coefficients = {"lasso": dataset.lasso, "elastic_net": dataset.elastic_net}
    drop_counts = {model: int((w == 0).any(axis=1).sum()) for model, w in coefficients.items()}
    title_key = "twins.title" if drop_counts["elastic_net"] else "twins.title_never"
    page.title(say(title_key, total=RESAMPLE_COUNT, **drop_counts))
    resample_texts = [say("twins.resample", n=i + 1, total=RESAMPLE_COUNT) for i in range(RESAMPLE_COUNT)]
    r = say.fixed(dataset.correlation, 4)
    lam, l1_ratio = (say.localize_number(format_compact(value)) for value in (dataset.lam, dataset.l1_ratio))
    entries = [Entry(say("twins.twin", k=k), role, "bar") for k, role in ROLES_BY_SUBSCRIPT.items()]
    key(page, *entries, None if page.is_small else Entry(say("twins.setting", r=r, lam=lam, ratio=l1_ratio)))
    y = span(
        [w.sum(axis=1) for w in coefficients.values()],
        "" if page.is_small else say("common.coefficient"),
        zero=True,
        pad=0,
    )
    low, high = 0.3, RESAMPLE_COUNT + 0.7
    x_scales = (
        Scale(low, high, ticks=()),
        Scale(low, high, say("twins.axis"), ticks=[1, *range(5, RESAMPLE_COUNT + 1, 5)]),
    )
    for box, model, x in zip(page.boxes((2000, 150), (2000, 186)), coefficients, x_scales, strict=True):
        _draw_stacked_bars(page, box, model, coefficients[model], x, y)

    def format_point(w: Array) -> str:
        return say.format_pair(say.fixed(w[0], 2), say.fixed(w[1], 2))

    captions = [
        say("twins.caption", step=text, lasso=format_point(lasso), net=format_point(elastic_net))
        for text, lasso, elastic_net in zip(resample_texts, *coefficients.values(), strict=True)
    ]
    max_differences = {model: say.fixed(np.abs(np.diff(w)).max(), 2) for model, w in coefficients.items()}
    page.mention(
        say("twins.alt", r=r, **max_differences),
        correlation=dataset.correlation,
        dropped=drop_counts,
        rows={"train": len(dataset.y), "validation": 0, "test": 0, "skipped": 0},
    )
    headings = [f"x{k} ({say(f'common.{model}')})" for model in coefficients for k in ROLES_BY_SUBSCRIPT]
    all_coefficients = np.hstack(list(coefficients.values()))
    return Sweep(page.show, captions, RESAMPLE_COUNT - 1, range(RESAMPLE_COUNT), headings, all_coefficients)


def _draw_stacked_bars(page: Page, box: Box, model: str, coefficients: Array, x: Scale, y: Scale) -> None:
    """Draw a bar per resample up to the current one, with the second coefficient stacked on the first."""
    say, top = page.say, box.take_top(20).top
    axes = panel(page, box, x, y, name=model)
    style: dict[str, Any] = {"on": axes, "transform": page.layout_transform, "va": "top"}
    page.label(say(f"twins.{model}"), box.left, top, role=model, bold=True, zorder=-1, **style)
    value_label = page.label("", box.right, top, ha="right", **style)
    value_label.set_visible(not page.is_hidden("values"))
    bottoms = np.zeros(RESAMPLE_COUNT), np.where(coefficients.prod(axis=1) > 0, coefficients[:, 0], 0)
    collections = [
        fill(page, [], role, gid=f"twin {number}")
        for number, role in enumerate(ROLES_BY_SUBSCRIPT.values(), 1)
    ]
    for collection in collections:
        axes.add_artist(collection)

    def show_resample(index: int) -> None:
        for collection, bottom, w in zip(collections, bottoms, coefficients.T, strict=True):
            collection.set_verts(
                [Box(i + 0.62, bottom[i], i + 1.38, bottom[i] + w[i]).corners for i in range(index + 1)]
            )
        values = zip(ROLES_BY_SUBSCRIPT, coefficients[index], strict=True)
        text = "    ".join(f"{say.coefficient_symbol}{k} = {say.fixed(w, 2)}" for k, w in values)
        prefix = say("twins.resample", n=index + 1, total=RESAMPLE_COUNT) + say("common.colon")
        value_label.set_text(text if page.is_small else prefix + text)

    page.follow(show_resample)
