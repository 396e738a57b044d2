import io
import json
import shutil

import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect

from shrinkage import render
from shrinkage.style.theme import load_theme
from tests.player.helpers import PHONE_OPTIONS, SCENES, get_embed_html, open_page, serve_directory, write_page


@pytest.fixture(scope="module")
def film_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("film")
    result = render(SCENES / "story.py", format="html,js,mp4", size="320x180", out=directory, quiet=True)
    write_page(directory, get_embed_html("story"))
    (directory / "cell.html").write_text(result._repr_html_(), encoding="utf-8")
    return directory


def read_captions(film_directory):
    return json.loads((film_directory / "story.json").read_bytes())["captions"]


@pytest.mark.parametrize("name", ["story.html", "page.html", "cell.html"])
def test_film_loads_on_demand_and_controls_do_not_overlap(browser, film_directory, name):
    first, second = read_captions(film_directory)
    with open_page(browser, (film_directory / name).as_uri()) as page:
        video = page.locator("video")
        assert video.evaluate("video => video.paused && !video.src")
        picture = page.locator(".picture").bounding_box()
        assert page.locator(".controls").bounding_box()["y"] >= picture["y"] + picture["height"] - 0.5
        page.get_by_role("button", name="Speed").click()
        page.get_by_role("button", name="Play").click()
        expect(page.get_by_role("button", name="Pause")).to_be_visible()
        assert video.evaluate("video => [video.controls, video.playbackRate]") == [False, 1.5]
        expect(page.locator(".subtitle")).to_be_hidden()

        page.keyboard.press(" ")
        page.keyboard.press("Home")
        page.get_by_text("Transcript").click()
        line = page.get_by_role("button", name=second["text"])
        line.click()
        assert video.evaluate("video => video.currentTime") >= second["start"] > first["start"]
        expect(line).to_have_attribute("aria-current", "true")


@pytest.mark.parametrize("name", ["story.html", "page.html"])
def test_phone_plays_narrow_video_with_caption_as_text(browser, film_directory, name):
    with open_page(browser, (film_directory / name).as_uri(), **PHONE_OPTIONS) as page:
        caption, video = read_captions(film_directory)[1], page.locator("video")
        seconds = round(caption["start"] + 0.5, 1)
        page.get_by_role("slider").fill(str(seconds))
        expect(page.locator(".subtitle")).to_have_text(caption["text"])
        expect(page.locator(".subtitle")).to_be_visible()
        expect(video).to_have_js_property("videoHeight", 600)
        picture_box, video_box = page.locator(".picture").bounding_box(), video.bounding_box()
        assert 14 * video_box["width"] / 380 >= 12
        assert 0.8 < picture_box["height"] / video_box["height"] < 0.9

        page.set_viewport_size({"width": 360, "height": 560})
        expect(page.locator(".overflowing")).to_have_count(1)
        subtitle_box = page.locator(".subtitle").bounding_box()
        assert (
            subtitle_box["y"] + subtitle_box["height"] <= page.locator(".controls").bounding_box()["y"] < 480
        )

        page.set_viewport_size({"width": 740, "height": 300})
        expect(video).to_have_js_property("videoHeight", 180)
        expect(video).to_have_js_property("currentTime", seconds)
        assert 14 * video.bounding_box()["width"] / 700 >= 12


def test_phone_plays_main_video_if_narrow_video_is_missing(browser, film_directory, tmp_path):
    shutil.copytree(film_directory, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.narrow.*"))
    with open_page(browser, (tmp_path / "page.html").as_uri(), **PHONE_OPTIONS) as page:
        page.get_by_role("button", name="Play").click()
        expect(page.locator("video")).to_have_js_property("videoHeight", 180, timeout=20_000)


def test_film_whose_text_leaves_narrow_frame_keeps_main_video(browser, tmp_path):
    (tmp_path / "long.py").write_text("def film(stage):\n    stage.add(stage.text('word ' * 14))\n")
    render(tmp_path / "long.py", format="js,mp4", size="320x180", out=tmp_path, quiet=True)
    assert (tmp_path / "long.narrow.mp4").read_bytes() == b""
    with open_page(browser, write_page(tmp_path, get_embed_html("long")), **PHONE_OPTIONS) as page:
        page.get_by_role("button", name="Play").click()
        expect(page.locator("video")).to_have_js_property("videoHeight", 180)
        assert not [url for url in page.requested_urls if "narrow" in url]


def test_next_caption_is_visible_while_paused_and_transcript_scrolls_to_picture(browser, film_directory):
    url, second = (film_directory / "page.html").as_uri(), read_captions(film_directory)[1]
    with open_page(browser, url, viewport={"width": 700, "height": 500}) as page:
        page.add_style_tag(content="body { margin-bottom: 900px }")
        page.get_by_role("button", name="Next caption").click()
        page.wait_for_function(
            "video => video.currentTime > 1 && !video.seeking", arg=page.locator("video").element_handle()
        )
        screenshot = Image.open(io.BytesIO(page.locator(".picture").screenshot())).convert("L")
        assert screenshot.crop((20, 300, 580, screenshot.height - 5)).getextrema()[0] < 130

        page.get_by_text("Transcript").click()
        line = page.get_by_role("button", name=second["text"])
        line.evaluate("line => line.scrollIntoView()")
        line.click()
        expect(page.locator(".picture")).to_be_in_viewport(ratio=0.99)


def test_film_is_inverted_on_dark_site(browser, film_directory):
    with open_page(browser, (film_directory / "story.html").as_uri(), color_scheme="dark") as page:
        screenshot = Image.open(io.BytesIO(page.locator(".picture").screenshot())).convert("RGB")
        assert screenshot.getpixel((40, 40)) == pytest.approx(
            ImageColor.getrgb(load_theme("dark").background), abs=3
        )


def test_failed_request_is_retried_and_seeking_needs_no_range_requests(browser, film_directory):
    with serve_directory(film_directory) as server, open_page(browser, f"{server}/page.html") as page:
        page.route("**/story.mp4", lambda route: route.abort(), times=1)
        page.get_by_role("slider").press("End")
        expect(page.locator("li button").first).to_have_attribute("aria-current", "false")
        expect(page.locator(".picture img")).to_have_count(0)
        assert page.locator("video").evaluate("video => video.duration - video.currentTime") < 0.1
        assert page.locator(".alert").inner_text() == ""


@pytest.mark.parametrize("fault", ["missing", "from another render"])
def test_invalid_video_is_rejected_and_retried_on_next_click(browser, film_directory, tmp_path, fault):
    shutil.copytree(film_directory, tmp_path, dirs_exist_ok=True)
    (tmp_path / "story.mp4").unlink()
    if fault != "missing":
        (tmp_path / "story.mp4").write_bytes((film_directory / "story.mp4").read_bytes() + b"\0\0\0\x08free")
    with serve_directory(tmp_path) as server, open_page(browser, f"{server}/page.html") as page:
        page.get_by_role("button", name="Play").click()
        expect(page.get_by_role("alert")).to_contain_text("could not be played", timeout=20_000)
        expect(page.get_by_alt_text("poster")).to_be_visible()
        shutil.copy(film_directory / "story.mp4", tmp_path)
        page.get_by_role("button", name="Play").click()
        expect(page.get_by_role("button", name="Pause")).to_be_visible(timeout=20_000)
        assert page.locator(".alert").inner_text() == ""
