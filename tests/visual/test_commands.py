import base64
import io
import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from shrinkage.visual.baseline import read_baseline

VERSION_1_DIRECTORY = Path(__file__).parent / "version_1"
BASELINE_DIRECTORY = Path("tests/baselines/tiny")
INDEX_FILE = BASELINE_DIRECTORY / "baseline.json"


@pytest.fixture
def approved_baseline(cli, edit_scene):
    status, stdout, _ = cli("approve", "tiny.py")
    assert status == 0
    assert stdout.split() == [
        str(BASELINE_DIRECTORY / name) for name in ("frame-000.png", "frame-003.png", INDEX_FILE.name)
    ]


def edit_index(old, new):
    text = INDEX_FILE.read_text(encoding="utf-8")
    assert old in text
    INDEX_FILE.write_text(text.replace(old, new), encoding="utf-8")


def test_version_1_baseline_loads_and_matches(cli):
    baseline = read_baseline(VERSION_1_DIRECTORY / "tiny")
    assert [frame.get("text 1", {}).get("text") for frame in baseline.frames] == ["3", "2.5", None, "0"]
    assert baseline.frames[3]["axes 1/line 2"]["y"] == [3, 2.5, 1, 0]
    status, _, stderr = cli(
        "compare", VERSION_1_DIRECTORY / "tiny.py", "--baseline", VERSION_1_DIRECTORY, "--size", "320x180"
    )
    assert status == 0, stderr


def test_compare_fails_without_creating_missing_baseline(cli, edit_scene):
    status, stdout, stderr = cli("compare", "tiny.py")
    assert (status, stdout.strip()) == (1, "output/comparison.html")
    assert "tiny: no baseline found in tests/baselines/tiny" in stderr
    assert not Path("tests").exists()


def test_compare_bypasses_cache_and_preserves_baseline(
    cli, edit_scene, approved_baseline, take_snapshot, monkeypatch
):
    edit_scene("values[fit]), color", "values[fit]) + __import__('os').getenv('EXTRA', ''), color")
    assert cli("tiny.py", "--format", "png", "--size", "960x540")[0] == 0
    before = take_snapshot("tests")
    assert cli("compare", "tiny.py")[0] == 0
    monkeypatch.setenv("EXTRA", "1")  # not part of any cache key
    status, _, stderr = cli("compare", "tiny.py")
    assert status == 1
    assert "tiny, frame 1 (λ = 2.00): text “2.5” → “2.51”" in stderr
    assert take_snapshot("tests") == before


def test_approve_writes_changed_files_and_deletes_only_generated_files(
    cli, edit_scene, approved_baseline, take_snapshot
):
    (BASELINE_DIRECTORY / "frame-002.png").write_text("user content")
    before = take_snapshot("tests")
    assert cli("approve", "tiny.py")[:2] == (0, "")
    assert take_snapshot("tests") == before

    edit_scene("poster=0", "poster=1")
    assert "it is now a key frame" in cli("compare", "tiny.py")[2]
    assert cli("approve", "tiny.py")[1].split() == [
        str(BASELINE_DIRECTORY / "frame-001.png"),
        str(INDEX_FILE),
    ]
    edit_scene("poster=1", "poster=0")
    assert f"Removed {BASELINE_DIRECTORY / 'frame-001.png'}" in cli("approve", "tiny.py")[2]
    after = take_snapshot("tests")
    assert after.pop(INDEX_FILE)[0] == before.pop(INDEX_FILE)[0]
    assert after == before


def test_failed_approve_preserves_baseline(cli, edit_scene, approved_baseline, take_snapshot):
    before = take_snapshot("tests")
    edit_scene('color="black"', 'color="red" if fit < 3 else 1 / 0')
    status, _, stderr = cli("approve", "tiny.py")
    assert status == 1
    assert "ZeroDivisionError" in stderr
    assert take_snapshot("tests") == before
    assert cli("compare", "tiny.py")[0] == 1


@pytest.mark.parametrize(
    ("corrupt_baseline", "message"),
    [
        (lambda: edit_index(' "kind"', '<<<<<<< HEAD\n "kind"'), "is corrupt (invalid JSON on line 5)"),
        (lambda: edit_index('"key_frames"', '"other"'), "is corrupt"),
        (lambda: INDEX_FILE.write_bytes(b""), "is corrupt"),
        ((BASELINE_DIRECTORY / "frame-003.png").unlink, "frame-003.png is missing"),
        (lambda: os.truncate(BASELINE_DIRECTORY / "frame-003.png", 500), "frame-003.png is corrupt"),
    ],
)
def test_approve_repairs_corrupt_baseline(cli, approved_baseline, corrupt_baseline, message):
    corrupt_baseline()
    status, _, stderr = cli("compare", "tiny.py")
    assert status == 1
    assert message in stderr
    assert cli("approve", "tiny.py")[0] == 0
    assert cli("compare", "tiny.py")[0] == 0


def test_compare_accepts_crlf_and_bom(cli, approved_baseline):
    INDEX_FILE.write_bytes(b"\xef\xbb\xbf" + INDEX_FILE.read_bytes().replace(b"\n", b"\r\n"))
    assert cli("compare", "tiny.py")[0] == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 2', '"version": 3', "Upgrade Shrinkage"),
        ("shrinkage baseline", "mine", "not a Shrinkage baseline"),
    ],
)
def test_newer_or_unknown_format_is_rejected_and_preserved(
    cli, approved_baseline, take_snapshot, old, new, message
):
    edit_index(old, new)
    before = take_snapshot("tests")
    for command in "compare", "approve":
        status, _, stderr = cli(command, "tiny.py", "--force")
        assert status == 2
        assert message in stderr
    assert take_snapshot("tests") == before


def test_compare_reports_library_version_change(cli, approved_baseline):
    freetype = json.loads(INDEX_FILE.read_bytes())["libraries"]["freetype"]
    edit_index(f'"freetype":"{freetype}"', '"freetype":"2.6.1"')
    status, _, stderr = cli("compare", "tiny.py")
    assert status == 0
    assert f"freetype 2.6.1 → {freetype}" in stderr
    shutil.copy(BASELINE_DIRECTORY / "frame-000.png", BASELINE_DIRECTORY / "frame-003.png")
    status, _, stderr = cli("compare", "tiny.py")
    assert status == 1
    assert f"the likely cause is a library change (freetype 2.6.1 → {freetype})" in stderr


def test_compare_reports_changed_options(cli, approved_baseline):
    status, _, stderr = cli("compare", "tiny.py", "--size", "641x361")
    assert status == 1
    assert "approved with other options (--size 960x540 → 641x361)" in stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["compare"], "TARGET"),
        (["approve", "results"], "draws nothing"),
        (["approve", "tiny.py", "--format", "svg"], "--format does not apply"),
        (["approve", "tiny.py", "--baseline", "tiny.py"], "Use another --baseline"),
    ],
)
def test_invalid_arguments_exit_with_status_2(cli, edit_scene, arguments, message):
    status, _, stderr = cli(*arguments)
    assert status == 2
    assert message in stderr


def test_compare_is_independent_of_process_count_locale_and_matplotlibrc(
    cli, process, lasso_baseline, edit_scene, tmp_path
):
    shutil.copytree(lasso_baseline, "tests/baselines")
    assert cli("approve", "tiny.py")[0] == 0
    Path("matplotlibrc").write_text(
        "figure.dpi: 37\nsavefig.bbox: tight\nfont.size: 30\nfont.family: serif\ntext.usetex: True\n"
        "lines.antialiased: False\npath.snap: False\npath.sketch: 5, 50, 2\nfigure.autolayout: True\n"
        "axes.formatter.use_locale: True\nfigure.facecolor: pink\nlines.marker: x\npatch.linewidth: 4\n"
    )
    environment = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "OPENBLAS_NUM_THREADS": "2"}
    result = process("compare", "lasso_path", "tiny.py", "--jobs", 2, env=environment, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "All 2 scenes match" in result.stderr


def test_report_escapes_text_and_embeds_images(cli, edit_scene, approved_baseline, browser):
    markup = "<img src=x onerror=alert(1)> $body"
    edit_scene("text=str(values[fit])", f"text={markup!r} if fit in (1, 3) else str(values[fit])")
    report = Path(cli("compare", "tiny.py")[1].strip()).absolute()
    page, requests = browser.new_page(viewport={"width": 400, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    assert requests == [report.as_uri()]
    assert f"frame 3 (λ = 8.00): text “0” → “{markup}”" in page.inner_text("body")
    images = page.evaluate("[...document.images].map(image => [image.alt, image.naturalWidth])")
    assert images == [[name, 960] for name in ("Baseline", "Now", "Difference", "Now", "Difference")]
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    page.close()


def test_report_shows_approve_command_and_toggles_images(cli, edit_scene, approved_baseline, browser):
    edit_scene('"blue"', '"red"')
    edit_scene('"grey"', '"red"')
    report = Path(cli("compare", "tiny.py", "--baseline", "tests/baselines")[1].strip()).absolute()
    page = browser.new_page()
    page.goto(report.as_uri())
    assert page.inner_text("pre").endswith(" approve tiny.py --baseline tests/baselines")
    swatches = page.locator("section > ul").first.locator("li").first.locator(".swatch")
    colors = swatches.evaluate_all("nodes => nodes.map(node => getComputedStyle(node).backgroundColor)")
    assert colors == ["rgb(128, 128, 128)", "rgb(255, 0, 0)"]

    enlarged_image = page.locator("dialog img")
    page.locator("figure img").first.click()
    alt_texts = [enlarged_image.get_attribute("alt")]
    for click in (
        enlarged_image.click,
        enlarged_image.click,
        page.locator("dialog").get_by_text("Difference").click,
    ):
        click()
        alt_texts.append(enlarged_image.get_attribute("alt"))
    page.keyboard.press("ArrowLeft")
    assert [*alt_texts, enlarged_image.get_attribute("alt")] == [
        "Baseline",
        "Now",
        "Baseline",
        "Difference",
        "Now",
    ]
    assert enlarged_image.get_attribute("src") == page.locator("figure img").nth(1).get_attribute("src")
    page.keyboard.press("Escape")
    assert not enlarged_image.is_visible()
    page.close()


def test_color_change_is_reported_once(cli):
    code = (
        "def still(page):\n    axes = page.figure.subplots()\n    axes.bar(range(12), 1, color='#0072b2')\n"
        "    axes.scatter([1, 2, 3], [2, 2, 2], color=['#0072b2', 'k', '#0072b2'], alpha=0.5)\n"
    )
    Path("bars.py").write_text(code)
    cli("approve", "bars.py")
    Path("bars.py").write_text(code.replace("#0072b2", "#b3261e"))
    assert cli("compare", "bars.py")[2].splitlines()[:-1] == [
        "bars: shape 1 of axes 1: fill #0072b2 → #b3261e, and the same in other items"
    ]


def test_alt_text_is_compared(cli, edit_scene):
    edit_scene("    def show", '    page.describe("It falls.")\n\n    def show')
    cli("approve", "tiny.py")
    edit_scene("It falls.", "It rises.")
    status, _, stderr = cli("compare", "tiny.py")
    assert status == 1
    assert "alt text “It falls.” → “It rises.”" in stderr


def test_film_motion_is_compared_after_upgrade_from_version_1(cli):
    shutil.copytree(VERSION_1_DIRECTORY / "tiny_film", "tests/baselines/tiny_film")
    film, code = Path("tiny_film.py"), (VERSION_1_DIRECTORY / "tiny_film.py").read_text()
    film.write_text(code)
    status, _, stderr = cli("compare", film, "--size", "320x180")
    assert status == 0, stderr
    assert "run `approve` to upgrade it" in stderr
    assert cli("approve", film, "--size", "320x180")[1].split() == ["tests/baselines/tiny_film/baseline.json"]
    assert cli("compare", film, "--size", "320x180")[0] == 0
    for animation_options in "rate_func=lambda alpha: alpha", "rate_func=smooth, path_arc=0.2":
        film.write_text(code.replace("rate_func=smooth", animation_options))
        status, _, stderr = cli("compare", film, "--size", "320x180")
        assert status == 1
        assert stderr.startswith("tiny_film, beat 1 (1.0 s): the preceding motion differs from 0.")


@pytest.mark.parametrize("size", ["120x75mm", "3.3x2.51in", "narrow"])
def test_physical_and_narrow_sizes_are_compared(cli, size):
    code = "def still(page):\n    page.title('One')\n    page.figure.subplots().plot([1, 2])\n"
    Path("line.py").write_text(code)
    assert cli("approve", "line.py", "--size", size)[0] == cli("compare", "line.py", "--size", size)[0] == 0
    cli("line.py", "--size", size, "--format", "png")
    with (
        Image.open("output/line.png") as rendered,
        Image.open("tests/baselines/line/frame-000.png") as stored,
    ):
        assert stored.size == rendered.size
    Path("line.py").write_text(code.replace("One", "Two"))
    assert "text “One” → “Two”" in cli("compare", "line.py", "--size", size)[2]


@pytest.mark.parametrize(
    ("file", "modify_file"),
    [
        (BASELINE_DIRECTORY / "frame-001.png", lambda file: file.write_text("user content")),
        (BASELINE_DIRECTORY / "frame-000.png", lambda file: Image.new("RGB", (960, 540), "pink").save(file)),
        (INDEX_FILE, lambda file: edit_index('"kind"', '"note": "mine", "kind"')),
    ],
)
def test_approve_rejects_modified_or_unknown_files(
    cli, edit_scene, approved_baseline, take_snapshot, file, modify_file
):
    modify_file(file)
    edit_scene("poster=0", "poster=1")
    before = take_snapshot("tests")
    status, _, stderr = cli("approve", "tiny.py", "--force")
    assert status == 2
    assert f"Refusing to overwrite '{file}'" in stderr
    assert take_snapshot("tests") == before


def test_compare_overwrites_only_unmodified_report(cli, approved_baseline):
    report = Path("output/comparison.html")
    report.parent.mkdir()
    # The header of a release 0.1.0 report, which has no checksum.
    report.write_text('<!doctype html>\n<meta name="generator" content="shrinkage compare">\n')
    assert cli("compare", "tiny.py")[0] == 0
    assert cli("compare", "tiny.py", "--size", "320x180")[0] == 1
    for text in report.read_text(encoding="utf-8") + "<p>My notes", "<p>My page":
        report.write_text(text, encoding="utf-8")
        assert cli("compare", "tiny.py")[0] == 2
        assert report.read_text(encoding="utf-8") == text


# Blocks in its first frame until the other process has also read the old baseline and started to render.
BARRIER = """\
    import os, pathlib, time
    pathlib.Path(f"{os.getpid()}.started").touch()
    deadline = time.monotonic() + 120
    while len(list(pathlib.Path().glob("*.started"))) < 2 and time.monotonic() < deadline:
        time.sleep(0.01)

    def show"""


@pytest.mark.parametrize("has_baseline", [False, True])
def test_concurrent_approvals_both_succeed(cli, process, edit_scene, tmp_path, has_baseline):
    if has_baseline:
        assert cli("approve", "tiny.py")[0] == 0
    edit_scene("    def show", BARRIER)
    edit_scene('"blue"', '__import__("os").environ["LINE_COLOR"]')
    colors = "red", "green"

    def run_command(command, color):
        return process(command, "tiny.py", env={"LINE_COLOR": color}, cwd=tmp_path)

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(run_command, ["approve"] * 2, colors))
    assert [result.returncode for result in results] == [0, 0], [result.stderr for result in results]
    assert sorted(run_command("compare", color).returncode for color in colors) == [0, 1]
    assert {file.name for file in BASELINE_DIRECTORY.iterdir()} == {
        "frame-000.png",
        "frame-003.png",
        "baseline.json",
    }


@pytest.mark.parametrize("has_baseline", [False, True])
def test_report_omits_approve_command_after_error(cli, edit_scene, has_baseline):
    if has_baseline:
        assert cli("approve", "tiny.py")[0] == 0
    edit_scene('color="black"', 'color="red" if fit < 3 else 1 / 0')
    status, stdout, stderr = cli("compare", "tiny.py")
    report = Path(stdout.strip()).read_text(encoding="utf-8")
    assert status == 1
    assert "ZeroDivisionError" in report
    assert "Fix the error in tiny" in report
    assert "approve tiny.py" not in report
    assert "`approve`" not in stderr


@pytest.mark.parametrize(
    "artist",
    [
        'page.label("", 60, 340, size=24)',
        'page.label("", 640, 340, size=24, ha="right")',
        "page.root.text(0.1, 0.2, '', size=24, rotation=30)",
    ],
)
def test_report_box_contains_changed_digit_outside_key_frames(cli, edit_scene, artist):
    def extract_image(alt):
        report = Path("output/comparison.html").read_text(encoding="utf-8")
        png = base64.b64decode(re.search(f'alt="{alt}" src="data:image/png;base64,(.*?)"', report)[1])
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)

    edit_scene('page.label("", 350, 340, size=40, ha="center")', artist)
    edit_scene("str(values[fit])", 'f"{values[fit]} is the coefficient: {values[fit]}"')
    assert cli("approve", "tiny.py")[0] == 0
    frames = []
    for old, new in ("{values[fit]}", "{2.7 if fit == 1 else values[fit]}"), ("2.7", "2.8"):
        edit_scene(old, new)
        assert cli("compare", "tiny.py")[0] == 1
        frames.append(extract_image("Now"))
    changed = np.argwhere(np.abs(frames[0] - frames[1]).max(axis=2) > 100)
    box = np.argwhere((extract_image("Difference") == (230, 0, 90)).all(axis=2))
    assert (box.min(axis=0) < changed.min(axis=0)).all()
    assert (box.max(axis=0) > changed.max(axis=0)).all()


@pytest.mark.parametrize("command", ["approve", "compare"])
def test_ignored_option_is_rejected(cli, edit_scene, command):
    status, _, stderr = cli(command, "tiny.py", "--axis", "df")
    assert (status, "--axis" in stderr) == (2, True)
    assert not BASELINE_DIRECTORY.exists()
