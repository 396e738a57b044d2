"""The most correlated pair of features, with r."""

from shrinkage.kit import Page, format_feature_list, format_unit_interval
from shrinkage.models import MAX_COMPARED_FEATURES, find_most_correlated_pairs, to_dense
from shrinkage.panels import Trend, arrange
from shrinkage.requirements import sort_by_features_option

GROUPS = "ridge elastic_net"
JSON_PAIR_COUNT = 8
STRENGTH_THRESHOLDS = {"strong": 0.7, "moderate": 0.4, "weak": 0}  # minimum |r|


def still(page: Page) -> None:
    """Draw a scatter plot of the pair of largest |r|, over all rows."""
    say, X, features = page.say, page.study.X, page.table.features
    problem = page.study.data.problem
    columns = [column for column, _ in page.table.origins]
    pairs = find_most_correlated_pairs(problem, columns, JSON_PAIR_COUNT)
    (first, second), r = sort_by_features_option(page, pairs[0][0]), pairs[0][1]
    title_key = next(name for name, threshold in STRENGTH_THRESHOLDS.items() if abs(r) >= threshold)
    # The "weak" title claims that no pair has a larger |r|, so excluded pairs must be stated.
    scope_notes = []
    if title_key == "weak" and len(set(columns)) < len(columns) and columns[first] != columns[second]:
        title_key = "weak_across_columns"
        scope_notes.append(say("correlation.across_columns"))
    if problem.varies.sum() > MAX_COMPARED_FEATURES:
        scope_notes.append(say("correlation.compared", n=MAX_COMPARED_FEATURES, total=len(features)))
    page.title(
        say(
            f"correlation.{title_key}",
            pair=format_feature_list(page, [first, second]),
            r=format_unit_interval(page, r, 3),
        )
    )
    for note in scope_notes:
        page.subtitle(note)
        page.mention(note)
    x, y = to_dense(X[:, [first, second]]).T
    arrange(page, Trend((page.names[first], page.names[second]), x, y, r, decimals=3))
    page.facts.update(
        pair=[features[first], features[second]],
        pairs=[{"features": [features[j] for j in pair], "r": correlation} for pair, correlation in pairs],
    )
