"""One model's fit at one λ or size, which a page cites as `lasso.at(5)`, without the rest of results.json."""

from collections.abc import Sequence

from shrinkage.data.table import Table
from shrinkage.models import Study
from shrinkage.results.summary import Facts, summarize_fit_at


def compute_results(table: Table, study: Study, methods: Sequence[str] = ()) -> Facts:
    """Summarise the selected fit of the only model that `study` has a `choose` for. `methods` is unused."""
    [name] = study.context.config.choose
    return {"fit": summarize_fit_at(table, study, name, study.get_model(name).best_lambda)}
