from pathlib import Path

import pytest

from shrinkage.pipeline.jobs import plan_targets
from shrinkage.pipeline.studies import StudyCache


@pytest.fixture(scope="session")
def glmnet():
    return Path(__file__).with_name("glmnet")


@pytest.fixture(scope="session")
def create_study():
    """`create_study(choose=5)` returns the (table, study) that a scene would receive."""

    def create_from_options(scene="lasso_trace", **options):
        (job,) = plan_targets([scene], options, print)
        return StudyCache().get_study(job)

    return create_from_options
