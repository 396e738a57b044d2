"""Render each film once with Manim, inspect its frames during rendering, and decode the video."""

import re
from dataclasses import dataclass, field

import av
import numpy as np
import pytest
from matplotlib.path import Path
from PIL import Image
from scipy.optimize import minimize
from sklearn.linear_model import Lasso, Ridge

from shrinkage.films import write_film

FILMS = ["lasso_film", "ridge_film", "geometry_film", "elastic_net_film", "polytope_film"]
SIZE = 320, 180


@dataclass
class Recording:
    files: dict
    study: object = None
    facts: dict = None
    texts: list = field(default_factory=list)  # (texts, boxes) of each sampled frame
    fits: list = field(default_factory=list)  # (chart type, displayed λ, drawn coefficients)
    min_coverage: float = 1  # fraction of non-background pixels between the title and the captions
    polytope_fits: list = field(default_factory=list)  # (state, budget, fit, marker position error)
    pair_fits: list = field(default_factory=list)  # (simulation, draw, l1_ratio, drawn coefficients)
    min_text_size: float = np.inf
    max_face_ellipsoid_width: float = 0  # in layout units


@pytest.fixture(scope="module", params=FILMS)
def recording(request, open_film, tmp_path_factory):
    directory = tmp_path_factory.mktemp(request.param)
    result = Recording({extension: directory / f"film.{extension}" for extension in ("mp4", "png", "vtt")})
    result.name = request.param
    with open_film(request.param) as (context, code), pytest.MonkeyPatch.context() as patch:
        from shrinkage.films import PT, PathActs, Stage
        from shrinkage.films.film_text import FilmText

        patch.setenv("PATH", str(directory))
        instances = {}
        view_classes = [getattr(code.module, name, None) for name in ("PolytopeView", "PairView")]
        for kind in filter(None, [Stage, PathActs, *view_classes]):
            patch.setattr(kind, "__init__", capture_instances(kind, instances))

        def inspect_frame(_):
            stage, acts = instances["Stage"], instances.get("PathActs")
            if stage.time > 1.5 and stage.film_renderer.frame_count % 2:
                pixels = stage.film_renderer.camera.pixel_array[
                    25 : int(stage.caption_top_fraction * SIZE[1]), :, 0
                ]
                result.min_coverage = min(result.min_coverage, np.mean(pixels < 235))
            if view := instances.get("PolytopeView"):
                position_error = view.fit_dot.get_center()[:2] - view.camera.project_points(
                    view.coefficients * np.sign(view._triple.ols)
                )
                result.polytope_fits.append(
                    (view.state, view.radius, view.coefficients, np.abs(position_error).max())
                )
                if view.state.budget_fraction < 1:
                    labels = [*view._axis_labels, view._ols_label]
                    assert (
                        not Path(view.silhouette).contains_points([m.get_center()[:2] for m in labels]).any()
                    )
                    assert not any("−" in label.text for label in labels)
                if view.state.sharpness == 1 and view.coefficients.all():
                    result.max_face_ellipsoid_width = max(
                        result.max_face_ellipsoid_width, np.ptp(view.silhouette, axis=0).max() / PT
                    )
            if (pair_view := instances.get("PairView")) and pair_view.contour in stage.mobjects:
                layout, bars = pair_view.bars.layout, pair_view.bars.bars[0]
                w = (bars.points.reshape(6, 16, 3)[:, 8, 1] / PT - layout.origins[:, 1]) / layout.scale_factor
                np.testing.assert_allclose(
                    pair_view.dot.get_center()[:2], pair_view.chart.at(*w[:2]), atol=1e-6
                )
                result.pair_fits.append((pair_view._simulation, pair_view.draw, pair_view.l1_ratio, w))
            if stage.film_renderer.frame_count % 3 or not (visible := stage.get_visible_texts()):
                return
            texts, boxes = zip(*visible, strict=True)
            result.texts.append((texts, boxes))
            family = stage.get_mobject_family_members()
            result.min_text_size = min(
                [result.min_text_size, *(m.size for m in family if isinstance(m, FilmText))]
            )
            if not acts or acts._lambda_label not in family:
                return
            w, chart, layout = np.zeros(10), acts.trace.chart, acts.bars.layout
            if (bars := acts.bars.bars[0]) in family:
                endpoints = bars.points.reshape(10, 16, 3)[:, 8, 1]
                kind, w[layout.shown] = "bars", (endpoints / PT - layout.origins[:, 1]) / layout.scale_factor
            elif acts.trace.event_markers in family:
                kind, (zero, one) = "dots", chart.at(1, [0, 1])[:, 1]
                for j, marker in zip(acts.trace.labeled_features, acts.trace._markers, strict=True):
                    w[j] = (marker.get_y() - zero) / (one - zero) if len(marker.points) else 0
            else:
                return
            result.fits.append((kind, float(acts._lambda_label.text[4:]), w))

        result.facts, result.study = write_film(context, code, result.files, inspect_frame), context.study
    return result


def capture_instances(kind, instances):
    original_init = kind.__init__

    def init_and_capture(self, *arguments):
        original_init(self, *arguments)
        instances[kind.__name__] = self

    return init_and_capture


def test_sampled_frames_show_exact_fits(recording):
    X, y = recording.study.train.X, recording.study.train.y
    if recording.name == "geometry_film":
        return check_budgets(recording.texts, X[:, [2, 9]], y - y.mean())
    if recording.name == "polytope_film":
        return check_polytope_fits(recording, X, y)
    if recording.name == "elastic_net_film":
        return check_pair_fits(recording.pair_fits)
    assert {kind for kind, *_ in recording.fits} == {"bars", "dots"}
    assert len({displayed_lambda for _, displayed_lambda, _ in recording.fits}) > 40
    for _, displayed_lambda, w in recording.fits:
        # Recover λ from the KKT conditions. An interpolated fit would be optimal for no λ.
        gradient = X.T @ (y - y.mean() - X @ w)
        if recording.name == "lasso_film":
            lam = np.abs(gradient).max() / len(y)
            oracle = Lasso(lam, tol=1e-12, max_iter=10**5, precompute=True)
        else:
            lam = gradient @ w / (w @ w)
            oracle = Ridge(lam)
        assert lam == pytest.approx(displayed_lambda, rel=6e-3)
        np.testing.assert_allclose(w, oracle.fit(X, y).coef_, atol=1e-5)
    return None


def check_budgets(frames, X, y):
    """Compare the displayed coefficients with SciPy's constrained minimizer."""
    rows = set()
    for texts, _ in frames:
        joined = "\n".join(texts)
        plain, mixed = re.search(r"^t = (.+)", joined, re.M), re.search(r"^r = (.+?) +c = (.+)", joined, re.M)
        limits = {"elastic net": tuple(map(float, mixed.groups()))} if mixed else {}
        if plain:
            limits = {"ridge": (0, float(plain[1]) ** 2 / 2), "lasso": (1, float(plain[1]))}
        for model in limits.keys() & texts:
            index = texts.index(model)
            rows.add((*limits[model], *texts[index + 1 : index + 3]))
    assert len(rows) > 100
    assert len({r for r, *_ in rows}) > 20
    for r, t, first, second in sorted(rows)[::3]:
        constraint = {"type": "ineq", "fun": lambda w, t=t, r=r: t - r * w.sum() - (1 - r) * (w @ w) / 2}
        reference = minimize(
            lambda w: np.mean((y - X @ w) ** 2) / 100,
            (1, 1),
            bounds=[(0, 99)] * 2,
            constraints=constraint,
            tol=1e-10,
        )
        np.testing.assert_allclose(
            [float(first), float(second)], reference.x, atol=0.25
        )  # r and t are rounded
    assert all((second == "0") == (t < 33.22) for r, t, _, second in rows if r == 1 and t != 33.2)
    assert all(second != "0" for r, _, _, second in rows if r == 0)


def check_polytope_fits(recording, X, y):
    """Check the KKT conditions in each frame, and that the support size decreases from 3 to 1."""
    X = X[:, [recording.facts["features"].index(name) for name in recording.facts["triple"]]]
    counts = []
    for state, budget, w, position_error in recording.polytope_fits:
        gradient = X.T @ (y - y.mean() - X @ w) / len(y)
        assert position_error < 1e-9
        if state.budget_fraction == 1:
            np.testing.assert_allclose(gradient, 0, atol=1e-8)
        elif state.sharpness == 0:
            assert np.linalg.norm(w) == pytest.approx(budget)
            np.testing.assert_allclose(gradient, np.linalg.norm(gradient) * w / budget, atol=1e-8)
        else:
            assert np.abs(w).sum() == pytest.approx(budget)
            np.testing.assert_allclose(
                gradient[w != 0], np.abs(gradient).max() * np.sign(w[w != 0]), atol=1e-8
            )
            counts.append(np.count_nonzero(w))
            assert counts[-1] == 1 + sum(
                budget > recording.facts[f"{name}_budget"] for name in ("edge", "corner")
            )
    assert counts == sorted(counts, reverse=True)
    assert np.bincount(counts)[1:].min() > 30
    assert recording.max_face_ellipsoid_width > 60


def check_pair_fits(frames):
    assert len({ratio for _, _, ratio, _ in frames}) > 100
    for simulation, draw, ratio, w in frames:
        y = simulation.compute_target(draw)
        gradient = (
            simulation.X.T @ (y - y.mean() - simulation.X @ w) / len(y) - simulation.lam * (1 - ratio) * w
        )
        support = np.abs(w) > 1e-12
        np.testing.assert_allclose(gradient[support], simulation.lam * ratio * np.sign(w[support]), atol=1e-8)
        assert (np.abs(gradient) <= simulation.lam * ratio + 1e-8).all()


def test_no_frame_is_blank(recording):
    assert recording.min_coverage > 0.002


def test_caption_region_contains_only_captions(recording):
    boundary, captions = (
        recording.facts["captions_from"] * SIZE[1],
        {c["text"] for c in recording.facts["captions"]},
    )
    for texts, boxes in recording.texts:
        for text, (_, top, _, bottom) in zip(texts, boxes, strict=True):
            assert top >= boundary if " ".join(text.split()) in captions else bottom <= boundary


def test_text_has_no_collisions_and_minimum_size(recording, find_collisions):
    assert len(recording.texts) > 150
    assert {item for frame in recording.texts for item in find_collisions(*frame, SIZE)} == set()
    assert recording.min_text_size >= 0.02 * 700


def test_captions_have_reading_time_and_match_webvtt(recording):
    captions, facts = recording.facts["captions"], recording.facts
    assert 30 <= facts["duration"] <= 60
    assert all(len(c["text"]) / (c["end"] - c["start"]) <= 18 for c in captions)
    timestamps = [c[edge] for c in captions for edge in ("start", "end")]
    assert timestamps == sorted(timestamps)
    assert timestamps[-1] == facts["duration"]
    header, *blocks = recording.files["vtt"].read_text(encoding="utf-8").strip().split("\n\n")
    assert header == "WEBVTT"
    assert blocks == [f"00:00:{c['start']:06.3f} --> 00:00:{c['end']:06.3f}\n{c['text']}" for c in captions]


def test_beats_and_poster_match_video_frames(recording, collect_beats):
    with av.open(recording.files["mp4"]) as video:
        assert video.streams.video[0].average_rate == recording.facts["frame_rate"] == 30
        frames = [frame.to_ndarray()[: SIZE[1]] for frame in video.decode(video=0)]
    assert len(frames) == round(30 * recording.facts["duration"])

    def compute_difference(pixels, index):
        luma = 16 + 219 / 255 * (pixels[..., :3] @ [0.2126, 0.7152, 0.0722])
        return np.abs(luma - frames[index]).max()

    beats = collect_beats(recording.name)
    assert [beat.caption for beat in beats] == [c["text"] for c in recording.facts["captions"]]
    assert all(compute_difference(beat.pixels, round(30 * beat.time)) < 45 for beat in beats)
    poster = np.asarray(Image.open(recording.files["png"]))
    assert min(compute_difference(poster, round(30 * beat.time)) for beat in beats) < 45


def test_captions_state_expected_results(recording):
    captions = " ".join(c["text"] for c in recording.facts["captions"])
    expected = {
        "lasso_film": "keeps 7 of 10 features. It drops age, s1 and s4.",
        "ridge_film": "keeps all 10 features, and ‖w‖₂ is down from 45.5 to 40.6.",
        "geometry_film": "Below t = 33.2",
        "elastic_net_film": "It keeps the group, and drops most of the noise.",
        "polytope_film": "only s5 is left",
    }
    assert expected[recording.name] in captions
    assert recording.facts["title"]
    assert len(recording.facts["features"]) == (6 if recording.name == "elastic_net_film" else 10)
