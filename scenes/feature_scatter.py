"""The feature most correlated with the target, with its least-squares line or logistic curve."""

import numpy as np

from shrinkage.kit import Page, format_class_name, format_feature_name, format_percentage
from shrinkage.models import rank_features_by_correlation, to_dense
from shrinkage.panels import Trend, arrange

GROUPS = "lasso ridge"
JSON_CORRELATION_COUNT = 8


def still(page: Page) -> None:
    """Draw a scatter plot of the target against its most correlated feature, over all rows."""
    say, study, problem = page.say, page.study, page.study.data.problem
    problem.require_signal()
    r, ranking = np.clip(problem.correlations, -1, 1), rank_features_by_correlation(problem).tolist()
    level = format_class_name(page) if study.family == "binomial" else ""
    best, y_label = ranking[0], page.target_name
    title_key = "only" if len(r) == 1 else "tight" if r[best] ** 2 >= 0.5 else "loose"
    if study.family == "binomial":
        title_key = "rises" if r[best] > 0 else "falls"
        y_label = say("correlation.probability", level=level)
    name, explained_variance = format_feature_name(page, best), format_percentage(page, r[best] ** 2)
    page.title(say(f"correlation.{title_key}", name=name, share=explained_variance, level=level))
    x = to_dense(study.X[:, [best]])[:, 0]
    arrange(page, Trend((page.names[best], y_label), x, study.y, float(r[best]), family=study.family))
    features = page.table.features
    correlations = {features[j]: float(r[j]) for j in ranking[:JSON_CORRELATION_COUNT]}
    page.facts.update(feature=features[best], correlations=correlations)
