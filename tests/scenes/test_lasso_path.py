"""The default `lasso_path` outputs, decoded and compared with scikit-learn's path."""

import json

import av
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image, ImageSequence
from sklearn.datasets import load_diabetes
from sklearn.linear_model import lasso_path

from shrinkage.kit.check import get_visible_texts
from shrinkage.media.frames import BlitRenderer
from shrinkage.style.theme import load_theme
from tests.scenes.helpers import find_by_label, get_tagged_features

EXITS_BY_FIT = {
    10: "s1",
    22: "age",
    25: "s4",
    31: "s6",
    32: "s2",
    35: "sex",
    41: "s3",
    42: "bp",
    48: "s5",
    49: "bmi",
}


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory, process):
    working_directory = tmp_path_factory.mktemp("default")
    result = process("lasso_path", cwd=working_directory, env={"PATH": ""})  # excludes any ffmpeg executable
    assert result.stdout.split() == [f"output/lasso_path.{extension}" for extension in ("mp4", "gif", "json")]
    return working_directory / "output"


@pytest.fixture(scope="module")
def record(output_directory):
    return json.loads((output_directory / "lasso_path.json").read_text())


@pytest.fixture(scope="module")
def reference_path():
    X, y = load_diabetes(return_X_y=True)
    train = np.random.default_rng(0).permutation(442)[:265]
    X, y = (X[train] - X[train].mean(0)) / X[train].std(0), y[train] - y[train].mean()
    lambdas, coefficients, _ = lasso_path(
        X, y, alphas=np.abs(X.T @ y).max() / len(y) * np.geomspace(1, 1e-3, 50), tol=1e-15, max_iter=10**6
    )
    return lambdas[::-1], np.where(abs(coefficients) < 1e-12, 0, coefficients).T[::-1]


def test_json_matches_sklearn_path_and_reference_values(record, reference_path):
    assert record["lambdas"] == pytest.approx(reference_path[0], rel=1e-12)
    assert np.abs(record["coefficients"] - reference_path[1]).max() < 1e-8
    assert np.array_equal(np.equal(record["coefficients"], 0), reference_path[1] == 0)
    assert {event["fit"]: event["feature"] for event in record["events"]} == EXITS_BY_FIT
    assert record["events"][2] == {
        "feature": "s4",
        "kind": "leaves",
        "fit": 25,
        "lambda": pytest.approx(1.58205, abs=1e-5),
    }
    assert record["rows"] == {"train": 265, "validation": 88, "test": 89, "skipped": 0}
    assert (record["poster"], record["best_lambda"]) == (27, pytest.approx(2.210573))
    assert all((np.diff([*record["times"], record["duration"]]) >= 0.99)[list(EXITS_BY_FIT)])


def iter_fit_frames(path, times):
    """Yield the first decoded RGB frame of each fit. `times` are the fits' start times in seconds."""
    if path.suffix == ".gif":
        with Image.open(path) as gif:
            frames = [
                (np.asarray(frame.convert("RGB")), frame.info["duration"])
                for frame in ImageSequence.Iterator(gif)
            ]
        assert np.cumsum([0] + [delay for _, delay in frames[:-1]]) / 1000 == pytest.approx(times)
        yield from (pixels for pixels, _ in frames)
        return
    with av.open(path) as container:
        yield from (
            frame.to_ndarray(format="rgb24")
            for frame in container.decode(video=0)
            if round(frame.time, 3) in times
        )


@pytest.mark.parametrize("extension", ["mp4", "gif"])
def test_video_shows_50_fits_in_order_with_zero_bars_tinted(
    output_directory, record, reference_path, draw, extension
):
    theme, size = load_theme("light"), "1920x1080" if extension == "mp4" else "960x540"
    with draw("lasso_path", size=size) as (page, _):
        bars, counts = (axes.transData.frozen() for axes in page.figure.axes)
        low, high = (int(edge) for edge in page.axes["bars"].bbox.intervaly)
        count_rows = slice(0, int(page.figure.axes[1].bbox.y1))
    pixels_per_unit = bars.transform((0, 1))[1] - bars.transform((0, 0))[1]

    def match_color(pixels, color, tolerance):
        return np.abs(pixels - 255 * np.array(to_rgb(color))).max(axis=-1) < tolerance

    frames = iter_fit_frames(output_directory / f"lasso_path.{extension}", record["times"])
    for pixels, lam, fit in zip(frames, *reference_path, strict=True):
        pixels = pixels[::-1]
        for column, value in enumerate(fit):
            slot_x, bar_x = (int(bars.transform((column + shift, 0))[0]) for shift in (0.41, 0.2))
            assert match_color(pixels[high - 8, slot_x], theme.tint, 5) == (value == 0)
            height = match_color(pixels[low:high, bar_x], theme.marks["lasso"], 60).sum()
            assert height == pytest.approx(abs(value) * pixels_per_unit, abs=3.5)
        traced_columns = np.flatnonzero(match_color(pixels[count_rows], theme.marks["lasso"], 30).any(axis=0))
        assert traced_columns.max() - counts.transform((lam, 0))[0] == pytest.approx(
            0.0055 * pixels.shape[1], abs=3
        )


def test_mp4_psnr_and_file_sizes_are_within_limits(output_directory, record, draw):
    with draw("lasso_path", size="1920x1080") as (page, sweep):
        renderer = BlitRenderer(page.root)
        for fit, decoded in enumerate(iter_fit_frames(output_directory / "lasso_path.mp4", record["times"])):
            sweep.show(fit)
            error = np.mean((renderer.render_frame()[..., :3] - decoded.astype(np.float32)) ** 2)
            assert 10 * np.log10(255**2 / error) >= 42
    assert (
        max((output_directory / f"lasso_path.{extension}").stat().st_size for extension in ("mp4", "gif"))
        < 400_000
    )


def test_exits_are_announced_and_only_exact_zeros_are_labelled_zero(draw, reference_path):
    with draw("lasso_path") as (page, sweep):
        assert page.title_text == "As λ rises, the lasso goes from 10 features to none"
        bars, count = (page.get_data_area(page.axes[name]) for name in ("bars", "count"))
        assert (bars.left, bars.right) == pytest.approx((count.left, count.right))
        assert bars.bottom > count.top
        for fit, values in enumerate(reference_path[1]):
            sweep.show(fit)
            texts = [text.get_text() for text in page.axes["bars"].texts if get_tagged_features(text)][10:]
            assert [text == "0" for text in texts] == list(values == 0)
            numbers = [float(text.replace("−", "-").removeprefix("≈")) for text in texts]
            assert numbers == pytest.approx(values, abs=0.05)
            strings = [text.get_text() for text in get_visible_texts(page.root)]
            assert [text.split()[0] for text in strings if "reaches" in text] == (
                [EXITS_BY_FIT[fit]] if fit in EXITS_BY_FIT else []
            )
            assert len(find_by_label(page, "called out").get_paths()) == (fit in EXITS_BY_FIT)
            assert f"{np.count_nonzero(values)} of 10" in " ".join(strings)


def test_elastic_net_announces_reentries(draw):
    with draw("elastic_net_path") as (page, sweep):
        entry_events = [event for event in sweep.events if event["kind"] == "enters"]
        assert entry_events
        for event in entry_events:
            column = page.table.features.index(event["feature"])
            assert (
                sweep.coefficients[event["fit"] - 1, column] == 0 != sweep.coefficients[event["fit"], column]
            )
            sweep.show(event["fit"])
            assert any(
                f"{event['feature']} becomes non-zero" in text.get_text()
                for text in get_visible_texts(page.root)
            )
