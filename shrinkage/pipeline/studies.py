"""Cache the tables and studies that the jobs of one build share."""

from dataclasses import replace
from pathlib import Path

from shrinkage.data import load_table
from shrinkage.data.column_names import quote_option_value
from shrinkage.data.table import Table
from shrinkage.errors import UsageError
from shrinkage.external_fits import assembly
from shrinkage.models import Study
from shrinkage.pipeline.custom_solvers import load_custom_solvers
from shrinkage.pipeline.jobs import Job
from shrinkage.settings.data import DataOptions
from shrinkage.settings.fit import FitOptions, InMemory

# Limits on points × features. A path is a dense array, and a sweep's JSON also lists every coefficient.
MAX_COEFFICIENTS = 250_000_000
MAX_SWEEP_COEFFICIENTS = 50_000_000


class StudyCache:
    """A cache of tables by DataOptions, and of studies by DataOptions and FitOptions."""

    def __init__(self) -> None:
        self._tables: dict[DataOptions, Table] = {}
        self._studies: dict[tuple[DataOptions, FitOptions], tuple[Table, Study]] = {}

    def get_study(self, job: Job) -> tuple[Table, Study]:
        """Return the table and the study of `job`. Raise UsageError if its paths would be too large."""
        data, fit = job.settings.data, job.settings.fit
        if fit.path and data.source is None:
            return assembly.create_path_study(
                fit.path, data.family, fit, "" if job.origin == "group" else job.scene.name
            )
        key = _to_hashable(data), fit
        if key not in self._studies:
            self._studies[key] = self._create_study(data, fit)
        table, study = self._studies[key]
        _check_path_size(job, len(table.features))
        return table, study

    def _create_study(self, data: DataOptions, fit: FitOptions) -> tuple[Table, Study]:
        if fit.model:
            from shrinkage.external_fits.fitted_model import load_model_arguments

            table, study_kwargs = load_model_arguments(fit.model.value, data, fit)
        elif fit.path:
            table, study_kwargs = assembly.load_path_arguments(fit.path, self._load_table(data), fit)
        else:
            table, study_kwargs = self._load_table(data), {}
            if (
                table.date_columns
                and fit.shuffle
                and not (data.order_by or data.group_by or data.fold_column)
            ):
                name = table.date_columns[0]
                notice = (
                    f"The rows are shuffled, although '{name}' has dates. To predict later rows only from "
                    f"earlier ones, use --order-by {quote_option_value(name)}."
                )
                table = replace(table, notices=(*table.notices, notice))
        return table, assembly.create_study(
            table, fit, solvers=load_custom_solvers(fit, table), **study_kwargs
        )

    def _load_table(self, data: DataOptions) -> Table:
        key = _to_hashable(data)
        if key not in self._tables:
            self._tables[key] = load_table(data)
        return self._tables[key]


def _to_hashable(data: DataOptions) -> DataOptions:
    is_named = isinstance(data.source, str | Path)
    return data if is_named else replace(data, source=InMemory("data", data.source))


def _check_path_size(job: Job, feature_count: int) -> None:
    points = job.settings.fit.points
    limit = MAX_SWEEP_COEFFICIENTS if job.scene.kind == "sweep" else MAX_COEFFICIENTS
    if points * feature_count > limit:
        raise UsageError(
            f"{points:,} fits of {feature_count:,} features are over the limit of {limit:,} coefficients. "
            f"Use --points {limit // feature_count} or fewer, or fewer features."
        )
