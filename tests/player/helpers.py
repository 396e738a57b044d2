"""Helpers that control a player in the browser, and compare its pixels with matplotlib's."""

import io
import json
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from unicodedata import normalize

import numpy as np
from matplotlib import rc_context
from PIL import Image, ImageFilter
from playwright.sync_api import expect

SCENES = Path(__file__).with_name("scenes")
MAX_IMAGE_DIFFERENCE = 40  # the threshold for compute_image_difference
PHONE_OPTIONS = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serve_directory(directory):
    """Serve `directory` on localhost with http.server, which ignores range requests. Yield the base URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=directory)) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def open_page(browser, url, **context_options):
    """Open `url`, and fail on any script error or cross-origin request."""
    with browser.new_context(**{"viewport": {"width": 700, "height": 900}} | context_options) as context:
        page = context.new_page()
        page.set_default_timeout(20_000)
        page.requested_urls, errors = [], []
        page.on("request", lambda request: page.requested_urls.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        yield page
    assert not errors, errors
    origin = "file:" if url.startswith("file:") else "/".join(url.split("/")[:3])
    assert [
        request_url
        for request_url in page.requested_urls
        if not request_url.startswith((origin, "blob:", "data:"))
    ] == []


def write_page(directory, body, head=""):
    """Write page.html in `directory`, and return its URL."""
    meta = '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    (directory / "page.html").write_text(f"<!doctype html>{meta}{head}<body>{body}", encoding="utf-8")
    return (directory / "page.html").as_uri()


def get_embed_html(stem):
    """Return the documented HTML for embedding a player."""
    return f'<a href="{stem}.mp4"><img src="{stem}.png" alt="poster"></a><script src="{stem}.js"></script>'


def render_reference(page, sweep=None, fit=None):
    """Render `page` with matplotlib, at index `fit` if it has a `sweep`."""
    if sweep:
        sweep.show(fit)
    with rc_context({"path.snap": False}):  # browsers do not snap lines to pixels
        page.root.canvas.draw()
    return Image.fromarray(np.array(page.root.canvas.buffer_rgba())).convert("RGB")


def compute_image_difference(png, reference, block_size=3):
    """Return the maximum channel difference (0 to 255) after downsampling and blurring.

    The blur tolerates antialiasing and half-pixel shifts, but not a missing digit, dot or line.
    """
    screenshot = Image.open(io.BytesIO(png)).convert("RGB")
    size = round(reference.width / block_size), round(reference.height / block_size)
    blurred = [
        image.resize(size, Image.Resampling.BOX).filter(ImageFilter.GaussianBlur(1))
        for image in (screenshot, reference)
    ]
    actual, expected = (np.asarray(image, dtype=int) for image in blurred)
    return int(np.abs(actual - expected).max())


def parse_number(text):
    return float(normalize("NFKC", text.replace("×10", "e")).replace("−", "-").replace(",", "."))


class Player:
    """A page object for a sweep's player. `record` is the JSON beside `file`."""

    def __init__(self, page, file, index=0):
        self.element = page.locator(".shrinkage-player").nth(index)
        self.record = json.loads(file.with_suffix(".json").read_bytes())
        self.slider = self.element.get_by_role("slider")
        self.picture = self.element.locator(".picture")
        self.element.wait_for()

    @property
    def fit(self):
        return int(self.element.get_attribute("data-fit"))

    def click_button(self, label):
        self.element.get_by_role("button", name=label, exact=True).click()

    def read_table(self):
        rows = self.element.locator("tbody tr")
        return dict(rows.evaluate_all("rows => rows.map(row => [...row.cells].map(c => c.textContent))"))

    def assert_fit(self, fit):
        """Assert that the slider, the caption and the table all show index `fit`."""
        expect(self.element).to_have_attribute("data-fit", str(fit), timeout=20_000)
        assert self.slider.input_value() == str(fit)
        assert self.slider.get_attribute("aria-valuetext").startswith(self.record["captions"][fit])
        if self.record["coefficients"]:
            table, expected = self.read_table(), self.record["coefficients"][fit]
            assert [text == "0" for text in table.values()] == [value == 0 for value in expected]
            # The table shows four significant digits of the largest value.
            resolution = 10 ** (np.floor(np.log10(np.abs(self.record["coefficients"]).max())) - 3)
            actual = [parse_number(text) for text in table.values()]
            np.testing.assert_allclose(actual, expected, atol=0.501 * resolution)
