"""Every built-in film supports the layout for phones."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from shrinkage.catalogue import find_scenes
from shrinkage.films import write_film
from shrinkage.pipeline.jobs import plan_targets
from shrinkage.pipeline.loading import open_job
from shrinkage.pipeline.studies import StudyCache
from shrinkage.player import narrow_film


@pytest.mark.parametrize("name", [scene.name for scene in find_scenes("films")])
def test_built_in_film_fits_narrow_frame(monkeypatch, tmp_path, name):
    # Without a frame consumer, a stage draws only its key frames.
    monkeypatch.setattr(narrow_film, "VideoWriter", lambda *_: nullcontext(SimpleNamespace(write=None)))
    (tmp_path / "narrow.mp4").touch()
    (job,) = plan_targets([name], {"size": "320x180", "lang": "es"}, print)  # the longest texts
    with open_job(job, StudyCache()) as (context, code):
        facts = write_film(context, code, {}, lambda _: None)
        assert narrow_film.write_narrow_film(context, code, facts, tmp_path / "narrow.mp4")
