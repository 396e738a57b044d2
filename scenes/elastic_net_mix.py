"""From ridge to the lasso, the constraint region develops corners and one of two features is dropped."""

from dataclasses import dataclass

import numpy as np

from shrinkage.kit import (
    Box,
    Entry,
    Page,
    Readout,
    Scale,
    Sweep,
    Wish,
    feature_looks,
    fill,
    format_feature_list,
    format_feature_name,
    format_percentage,
    format_unit_interval,
    get_coefficient_symbols,
    mark,
    panel,
    tag,
)
from shrinkage.models import Array, L1RatioPath, find_competing_pair
from shrinkage.panels import ElasticNetRegion, Panel, arrange, note_fit_conditions
from shrinkage.requirements import get_weighted_rows, reject_fit_options, sort_by_features_option

GROUPS = "elastic_net"


def sweep(page: Page) -> Sweep:
    """Draw a two-feature fit for each L1 ratio from 0 to 1, at constant training error."""
    reject_fit_options(page, "binomial", "penalty_factor")
    say = page.say
    pair, correlation = find_competing_pair(page.study.problem, [column for column, _ in page.table.origins])
    pair = sort_by_features_option(page, pair)
    path = L1RatioPath(*get_weighted_rows(page, pair), page.study.points)
    w, names = path.coefficients, [page.names[j] for j in pair]
    dominant = int(np.abs(w[-1]).argmax())
    drops_feature = bool(w[0].all() and not w[-1].all())
    title_key = "title_split" if drops_feature else "title_no_winner"
    page.title(say(f"elastic_net_mix.{title_key}", name=format_feature_name(page, pair[dominant])))

    ratio_texts = [_format_l1_ratio(page, l1_ratio) for l1_ratio in path.l1_ratios]
    models = ["ridge", *["elastic_net"] * (len(w) - 2), "lasso"]
    model_texts = [
        say("elastic_net_mix.ratio", r=text, model=say(f"common.{model}"))
        for text, model in zip(ratio_texts, models, strict=True)
    ]
    coefficient_texts = [_format_coefficients(page, names, coefficients) for coefficients in w]
    r_text = format_unit_interval(page, correlation, 2)
    correlation_text = say("elastic_net_mix.tie", r=r_text)
    Readout(page, model_texts, key=Entry(say("elastic_net_mix.correlation", r=r_text)))

    last_index = len(w) - 1
    corner_indices = np.flatnonzero(~w.all(axis=1))[:1].tolist() if drops_feature else []
    ticks = {0.0: f"0\n{say('common.ridge')}", last_index: f"1\n{say('common.lasso')}"}
    ticks |= {index: ratio_texts[index] for index in (*corner_indices, last_index // 3) if index not in ticks}
    with note_fit_conditions(page, page.study.lasso, names_folds=False):
        arrange(page, FractionPanel(path, pair, ticks), ElasticNetRegion(path, names, optional=drops_feature))

    features = [page.table.features[j] for j in pair]
    endpoints = {"ridge": coefficient_texts[0], "lasso": coefficient_texts[-1]}
    page.mention(
        say("elastic_net_mix.alt", names=format_feature_list(page, pair), tie=correlation_text, **endpoints),
        pair=features,
        correlation=correlation,
        l1_ratios=path.l1_ratios,
        shares=path.norm_fractions,
    )
    captions = [say("common.colon").join(texts) for texts in zip(model_texts, coefficient_texts, strict=True)]
    # The poster is the fit halfway between ridge's and the lasso's, where the three markers are apart.
    poster = int(np.linalg.norm(w - (w[0] + w[-1]) / 2, axis=1).argmin())
    return Sweep(page.show, captions, poster, corner_indices, features, w)


@dataclass
class FractionPanel(Panel):
    """The two features' fractions of ‖w‖₁ as stacked areas, against the index of the fit."""

    path: L1RatioPath
    pair: list[int]
    ticks: dict[float, str]
    name = "curves"

    def wish(self, page: Page) -> Wish:
        return Wish(370, 310, 200, 150)

    def draw(self, page: Page, box: Box) -> None:
        say, fractions = page.say, self.path.norm_fractions
        positions, boundary, last = np.arange(len(fractions)), fractions[:, 0], len(fractions) - 1
        x = Scale(0, last, say("elastic_net_mix.axis"), ticks=self.ticks)
        y = Scale(0, 1, ticks={fraction: format_percentage(page, fraction) for fraction in (0, 0.5, 1)})
        axes = panel(
            page, box, x, y, heading=say("elastic_net_mix.share"), margins={"right": 14}, name="curves"
        )
        max_name_width = page.get_data_area(axes).width - 60
        for side, (j, (role, _)) in enumerate(zip(self.pair, feature_looks(page, self.pair), strict=True)):
            polygon = np.column_stack([np.r_[0, positions, last], np.r_[side, boundary, side]])
            area = fill(page, [polygon], role, alpha=0.34 - 0.18 * side, hatch=None, zorder=1, gid="share")
            fraction_texts = [format_percentage(page, value) for value in fractions[:, side]]
            axes.add_artist(tag(area, [j], fraction_texts, say("elastic_net_mix.share")))
            # Each area is labeled at ridge's end, and the larger one also at the lasso's.
            ends = [
                (0, "left", 6, 0.08),
                *([(last, "right", -6, 0.5)] if fractions[last, side] > 0.5 else []),
            ]
            for index, ha, dx, inset in ends:
                name, fraction = (
                    format_feature_name(page, j, min(max_name_width, 165)),
                    fractions[index, side],
                )
                text = say("elastic_net_mix.share_of", name=name, share=format_percentage(page, fraction))
                label = page.label(text, index, abs(side - inset), on=axes, bold=True, ha=ha, offset=(dx, 0))
                tag(label, [j], [fraction_texts[index]], say("elastic_net_mix.share"))
        axes.add_artist(
            mark(page, positions, boundary, "line", "ink", linewidth=1.4, zorder=2, clip_on=False)
        )
        cursor = mark(page, [], [], "point", "elastic_net", markersize=11, zorder=3, clip_on=False)
        axes.add_artist(cursor)
        page.tracks.append((axes, positions.astype(float)))
        page.follow(lambda index: cursor.set_data([index], [boundary[index]]))


def _format_coefficients(page: Page, names: list[str], coefficients: Array) -> str:
    values = zip(get_coefficient_symbols(page, names), map(page.say.number, coefficients), strict=True)
    return page.say("common.comma").join(f"{name} = {value}" for name, value in values)


def _format_l1_ratio(page: Page, l1_ratio: float) -> str:
    """Format a ratio very near 1, which a target in large units produces, as "1 − ε"."""
    if l1_ratio in (0, 1):
        return str(int(l1_ratio))
    if l1_ratio > 0.99995:
        return f"1 − {page.say.number(1 - l1_ratio, 1)}"
    return format_unit_interval(page, l1_ratio, 3) if l1_ratio > 0.1 else page.say.number(l1_ratio, 2)
