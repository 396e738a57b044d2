from pathlib import Path

import pytest


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """An empty Git repository as the working directory, which bounds the search for a settings file."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write_file(repository):
    """A function that writes shrinkage.toml, or the file `name`, in the repository."""

    def write_file(content, name="shrinkage.toml"):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def create_context():
    """A function that returns the Context of `scene`, for `options` and the settings file."""
    from shrinkage.pipeline.jobs import plan_targets
    from shrinkage.pipeline.loading import open_job
    from shrinkage.pipeline.studies import StudyCache

    def create_context(scene="lasso_trace", **options):
        (job,) = plan_targets([scene], options, print)
        with open_job(job, StudyCache()) as (context, _):
            return context

    return create_context
