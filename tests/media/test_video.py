import errno
from itertools import pairwise

import av
import numpy as np
import pytest
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc
from PIL import Image, ImageSequence

from shrinkage.media.gif import GifEncoder
from shrinkage.media.video import VideoWriter

SOLID_COLORS = [(0, 114, 178), (219, 107, 0), (26, 143, 116), (237, 237, 237)]


def create_frame(step, size=(320, 180)):
    """Return solid blocks, a gradient with over 256 colors, and a square whose position depends on `step`."""
    pixels = np.full((size[1], size[0], 4), 255, np.uint8)
    for column, color in enumerate(SOLID_COLORS):
        pixels[:60, 80 * column : 80 * column + 80, :3] = color
    pixels[60:100, :, 0] = np.linspace(0, 255, size[0])
    pixels[60:100, :, 1] = np.linspace(0, 255, 40)[:, None]
    pixels[120:140, 10 * step : 10 * step + 20, :3] = 0
    return pixels


def write_videos(directory, repeat_counts, frame_rate=5, size=(320, 180)):
    files = {suffix: directory / f"clip.{suffix}" for suffix in ("mp4", "gif", "webm")}
    with VideoWriter(files, size, frame_rate) as writer:
        for step, count in enumerate(repeat_counts):
            writer.write(create_frame(step, size), count)
    return files


def read_gif_frames(path):
    with Image.open(path) as gif:
        return [
            (np.asarray(image.convert("RGB")), image.info["duration"])
            for image in ImageSequence.Iterator(gif)
        ]


@pytest.fixture(scope="module")
def video_files(tmp_path_factory):
    return write_videos(tmp_path_factory.mktemp("clip"), [3, 1, 1, 5])


def test_mp4_is_constant_rate_h264_with_faststart(video_files):
    with av.open(video_files["mp4"]) as container:
        stream = container.streams.video[0]
        assert (stream.codec_context.name, stream.codec_context.pix_fmt) == ("h264", "yuv420p")
        times = [decoded_frame.time for decoded_frame in container.decode(stream)]
        assert container.duration == 2_000_000
    assert times == pytest.approx(np.arange(10) / 5)
    data = video_files["mp4"].read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


@pytest.mark.parametrize("suffix", ["mp4", "webm"])
def test_video_uses_bt709_matrix_and_srgb_transfer(video_files, suffix):
    with av.open(video_files[suffix]) as container:
        decoded_frame = next(container.decode(video=0))
    assert (decoded_frame.colorspace, decoded_frame.color_range) == (Colorspace.ITU709, ColorRange.MPEG)
    assert (decoded_frame.color_primaries, decoded_frame.color_trc) == (
        ColorPrimaries.BT709,
        ColorTrc.IEC61966_2_1,
    )
    luma = 16 + 219 * np.array(SOLID_COLORS) @ [0.2126, 0.7152, 0.0722] / 255
    assert decoded_frame.to_ndarray()[30, 40::80] == pytest.approx(luma, abs=1.5)
    assert decoded_frame.to_ndarray(format="rgb24")[30, 40::80] == pytest.approx(
        np.array(SOLID_COLORS), abs=4
    )


def test_gif_preserves_solid_colors_and_static_pixels(video_files):
    frames = [pixels for pixels, _ in read_gif_frames(video_files["gif"])]
    assert frames[0].shape == (90, 160, 3)
    assert frames[0][15, 20::40].tolist() == [list(color) for color in SOLID_COLORS]
    for before, after in pairwise(frames):
        assert np.array_equal(before[:55], after[:55])
    for step, pixels in enumerate(frames):
        assert np.array_equal(pixels[55:], create_frame(step)[110::2, ::2, :3])


@pytest.mark.parametrize("frame_rate", [5, 30])
def test_gif_loops_and_matches_mp4_duration(tmp_path, frame_rate):
    files = write_videos(tmp_path, [1] * 20 + [10], frame_rate)
    delays = [delay for _, delay in read_gif_frames(files["gif"])]
    with av.open(files["mp4"]) as container, Image.open(files["gif"]) as gif:
        assert sum(delays) == container.duration / 1000
        assert gif.info["loop"] == 0
    assert min(delays) >= 20


@pytest.mark.parametrize("size", [(322, 182), (334, 190), (320, 426)])
def test_dirty_tiles_cover_any_even_frame_size(tmp_path, size):
    rng = np.random.default_rng(0)
    pixels, sources = np.full((size[1], size[0], 4), 255, np.uint8), []
    files = {suffix: tmp_path / f"clip.{suffix}" for suffix in ("mp4", "gif")}
    with VideoWriter(files, size, 5) as writer:
        for step in range(8):
            x, y = 2 * rng.integers(0, np.array(size) // 2 - 8)
            pixels[y : y + 16, x : x + 16, :3] = rng.integers(200)
            pixels[-2:, -2:, :3] = 255 * (step % 2)
            writer.write(pixels)
            writer.write(pixels)
            sources += [pixels[..., :3].copy()] * 2
    with av.open(files["mp4"]) as container:
        for source, decoded_frame in zip(sources, container.decode(video=0), strict=True):
            assert np.abs(decoded_frame.to_ndarray(format="rgb24").astype(int) - source).max() < 40
    for source, (actual, _) in zip(sources, read_gif_frames(files["gif"]), strict=True):
        assert np.array_equal(actual, source[::2, ::2])


def test_encoding_is_deterministic(video_files, tmp_path):
    for suffix, path in write_videos(tmp_path, [3, 1, 1, 5]).items():
        assert path.read_bytes() == video_files[suffix].read_bytes()


def test_encoder_failure_exits_1_and_preserves_outputs(cli, tmp_path, monkeypatch):
    command = ("lasso_path", "--size", "320x180", "--points")
    assert cli(*command, 4)[0] == 0
    before = {path: path.read_bytes() for path in (tmp_path / "output").iterdir()}

    def raise_enospc(self):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(GifEncoder, "finish", raise_enospc)
    status, stdout, stderr = cli(*command, 5)
    assert (status, stdout) == (1, "")
    assert "No space left" in stderr
    assert {path: path.read_bytes() for path in (tmp_path / "output").iterdir()} == before


def test_peak_memory_is_independent_of_frame_count(tmp_path):
    import tracemalloc

    def measure_peak_memory(frame_count):
        tracemalloc.start()
        write_videos(tmp_path, [1] * frame_count)
        _, peak_bytes = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak_bytes

    assert measure_peak_memory(200) < measure_peak_memory(10) + 10 * create_frame(0).nbytes
