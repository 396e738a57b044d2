"""--hide, the axis options, --poster, --coefficient-symbol, and figures for homework."""

import base64
import json
import re
import zipfile
import zlib
from pathlib import Path

import pytest
from matplotlib.text import Text

from shrinkage import UsageError, render
from shrinkage.catalogue import find_scenes
from shrinkage.errors import Unsuitable
from shrinkage.pipeline.drawing import collect_facts
from shrinkage.pipeline.jobs import plan_targets
from shrinkage.style.translator import Translator

SMALL = ("--size", "640x360", "--jobs", 1)
SCENES = [scene for scene in find_scenes("all") if scene.kind in ("still", "sweep")]
TWO_PANELS = """
from shrinkage.kit import Entry, Scale, key, panel
READS = []

def still(page):
    for name, box in zip(("left", "right"), page.boxes((300, 300), (300, 300))):
        box = key(page, Entry(f"{name} key", "ink", "line"), box=box)
        panel(page, box, Scale(0, 1, "x"), Scale(0, 1, "y"), name=name).plot([0, 1], [0, 1])
"""


def list_texts(page):
    page.root.canvas.draw()
    artists = [*page.figure.artists, *(axes for axes in page.figure.axes if axes.get_visible())]
    texts = [text for artist in artists for text in artist.findobj(Text)]
    return [text.get_text() for text in texts if text.get_visible() and text.get_text()]


def test_hidden_panel_of_custom_scene_releases_its_area_and_axis_options(draw, tmp_path):
    (path := tmp_path / "two.py").write_text(TWO_PANELS)
    with draw(path) as (page, _):
        width = page.get_data_area(page.axes["right"]).width
    with draw(path, hide="left", ylim=(-2, 2), xlabel="dose") as (page, _):
        right = page.axes["right"]
        assert page.get_data_area(right).width > 2 * width
        assert (right.get_ylim(), right.get_xlabel()) == ((-2, 2), "dose")
        assert {"right key", "left key"} & {*list_texts(page)} == {"right key"}
    with pytest.raises(UsageError, match="every panel"), draw(path, hide="left,right"):
        pass


@pytest.mark.parametrize("scene", SCENES, ids=lambda scene: scene.name)
def test_hiding_each_part_changes_picture(draw, scene):
    def render_pixels(**options):
        with draw(scene.name, size="480x270", points=8, **options) as (page, sweep):
            if sweep:
                sweep.show(sweep.poster)
            page.root.canvas.draw()
            return bytes(page.root.canvas.buffer_rgba()), sorted(page.hideable_parts)

    baseline, parts = render_pixels()
    unchanged = []
    for part in parts:
        try:
            unchanged += [part] if render_pixels(hide=part)[0] == baseline else []
        except UsageError as error:
            unchanged += [] if "every panel" in str(error) else [str(error)]
    assert unchanged == []


@pytest.mark.parametrize("scene", SCENES, ids=lambda scene: scene.name)
def test_main_panel_of_every_scene_shows_labels_and_limits(draw, scene):
    with draw(scene.name, points=8, xlabel="my x", ylabel="my y", ylim=(0.25, 3)) as (page, _):
        assert {"my x", "my y"} <= set(list_texts(page))
        assert [0.25, 3] in (sorted(page.main_axes.get_ylim()), sorted(page.main_axes.get_xlim()))


@pytest.mark.parametrize("option", ["xlim", "ylim"])
def test_either_limit_sets_range_of_bars(draw, option):
    with draw("lasso_path", **{option: (-50, 60)}) as (page, _):
        assert (-50, 60) in (page.axes["bars"].get_xlim(), page.axes["bars"].get_ylim())


@pytest.mark.parametrize("size", ["85x50mm", "85x65mm", "120x60mm"])
def test_hiding_panel_adds_no_other_panel(draw, size):
    with draw("lasso_path", size=size) as (page, _):
        names = set(page.axes)
    with draw("lasso_path", size=size, hide="count") as (page, _):
        assert set(page.axes) == names - {"count"}


def test_poster_selects_fit(draw):
    for poster, expected in ("first", 0.0491), ("last", 49.1), ("chosen", 2.21), (49.1, 49.1), ("10", 10.4):
        with draw("lasso_trace", poster=poster) as (_, sweep):
            assert sweep.lambdas[sweep.poster] == pytest.approx(expected, rel=0.005)
    with draw("best_subset_path", poster=3) as (_, sweep):
        assert (sweep.coefficients[sweep.poster] != 0).sum() == 3
    with draw("twins", poster=3) as (_, sweep):
        assert sweep.poster == 2


def test_storyboard_applies_axis_options(cli):
    assert cli("lasso_trace", "--storyboard", "--format", "svg", "--xlabel", "strength", *SMALL)[0] == 0
    assert Path("output/lasso_trace.storyboard.svg").read_text(encoding="utf-8").count(">strength<") == 4


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("lasso_trace --ylim 2 1", "the smaller first, not 2 1"),
        ("lasso_trace --ylim 1 1", "the smaller first, not 1 1"),
        ("lasso_trace --ylim 0 inf", "two finite numbers"),
        ("lasso_trace --ylim nan 1", "two finite numbers"),
        ("lasso_trace --xlim a b", "Expected two numbers"),
        ("lasso_trace --xlim 0 10", "above 0 on a logarithmic axis"),
        ("lasso_path --xlim 0 1 --ylim 0 1", "both set the range"),
        ("lasso_path --hide cuont", "Did you mean 'count'?"),
        ("lasso_path --hide readout,trace", "no part named 'trace'"),
        ("lasso_path --hide bars,count", "every panel"),
        ("collinearity --hide choice", "no part named 'choice'"),
        ("lasso_trace --poster 5000", "the fits run from 0.0491 to 49.1"),
        ("lasso_trace --poster nan", "out of range"),
        ("lasso_trace --poster best", "Expected first, last, chosen or a number"),
        ("lasso_trace --poster chosen --choose none", "no chosen fit"),
        ("collinearity --poster first", "only to a sweep"),
        ("lasso_path --sort sise", "Did you mean 'size'?"),
        ("lasso_trace --sort size", "--sort has no effect"),
        ("lasso_film --hide legend", "only to a still or a sweep"),
        ("lasso_film --xlim 1 2", "only to a still or a sweep"),
    ],
)
def test_invalid_input_is_rejected(cli, command, message):
    status, stdout, stderr = cli(*command.split(), "--format", "png", *SMALL)
    assert (status, stdout) == (2, "")
    assert message in stderr


def test_negative_limits_are_accepted_in_any_notation(cli):
    assert cli("lasso_trace", "--ylim", "-1e1", "-.5", "--format", "json", *SMALL)[0] == 0
    assert json.loads(Path("output/lasso_trace.json").read_bytes())["options"]["ylim"] == [-10, -0.5]


def test_options_are_equal_in_command_render_marker_and_settings_file(cli):
    arguments = "--size 640x360 --hide readout,choice --ylim -5 5 --xlabel strength --poster 2 --name trace"
    options = {
        "size": "640x360",
        "hide": ["readout", "choice"],
        "ylim": [-5, 5],
        "xlabel": "strength",
        "poster": 2,
    }
    assert cli("lasso_trace", *arguments.split(), "--format", "png", "--out", "command")[0] == 0
    render("lasso_trace", **options, name="trace", format="png", out="python")
    Path("page.md").write_text(f"<!-- figure: lasso_trace {arguments} --out marker -->\n<!-- /figure -->\n")
    assert cli("sync", "page.md", "--jobs", 1)[0] == 0
    assert cli("approve", "lasso_trace", *arguments.split(), "--points", 6)[0] == 0
    assert cli("compare", "lasso_trace", *arguments.replace("-5", "-6").split(), "--points", 6)[0] == 1
    Path("shrinkage.toml").write_text(
        "\n".join(f"{name} = {json.dumps(value)}" for name, value in options.items())
    )
    assert cli("lasso_trace", "--name", "trace", "--format", "png", "--out", "file")[0] == 0
    assert (
        len({Path(name, "trace.png").read_bytes() for name in ("command", "python", "marker", "file")}) == 1
    )


def test_part_that_no_scene_has_gets_notice_from_settings_file_and_slides(cli):
    Path("shrinkage.toml").write_text('hide = ["count", "lgend"]')
    status, _, stderr = cli("lasso_trace", "--format", "json", *SMALL)
    assert (status, "Did you mean 'legend'?" in stderr, "count" in stderr) == (0, True, False)
    for _ in range(2):  # the second run is cached
        status, _, stderr = cli("lasso_trace", "--hide", "readout,values", "--format", "json", *SMALL)
        assert (status, stderr.count("--hide values has no effect"), "readout" in stderr) == (0, 1, False)
    arguments = "slides", "lasso_path", "collinearity", "--format", "pdf", "--points", 4, *SMALL
    assert cli(*arguments, "--hide", "count")[0] == 0
    assert cli(*arguments, "--hide", "count,nothing")[0] == 2


def test_coefficient_symbol_replaces_only_standalone_w_of_templates():
    strings = {"en": {"text": "how low λw², ‖w‖₁ and w{k} go for {name}"}}
    translate = Translator("en", strings, symbol="w", coefficient_symbol="β")
    assert translate("text", k=1, name="w") == "how low wβ², ‖β‖₁ and β1 go for w"


@pytest.mark.parametrize("scene", SCENES, ids=lambda scene: scene.name)
def test_no_picture_keeps_default_coefficient_symbol(draw, scene):
    with draw(scene.name, coefficient_symbol="β", points=8) as (page, sweep):
        if sweep:
            sweep.show(sweep.poster)
        assert not [text for text in list_texts(page) if re.search(r"(?<![A-Za-z])w(?![A-Za-z])", text)]


@pytest.mark.parametrize("scene", SCENES, ids=lambda scene: scene.name)
def test_homework_figure_shows_no_finding_or_choice(draw, scene):
    with draw(scene.name) as (page, _):
        title = page.title_text
    try:
        with draw(scene.name, title=False, choose="none") as (page, sweep):
            facts, texts = collect_facts(page, sweep), set()
            for index in sweep.key_frames if sweep else [None]:
                if sweep:
                    sweep.show(index)
                texts.update(list_texts(page))
    except Unsuitable as error:
        content, title = str(error), "choose"
        assert title in content
        return
    content = " ".join([*texts, json.dumps(facts, default=lambda array: array.tolist(), ensure_ascii=False)])
    assert title not in content
    assert not re.findall(
        r"(?i)chosen|best_|lowest|minimum:|\b1 SE\b|one_se|is least|is best",
        content.replace("best_subset", ""),
    )


def read_all_text(path):
    """Return the text of a file, including a deck's XML and a player's compressed payload."""
    if path.suffix == ".pptx":
        with zipfile.ZipFile(path) as archive:
            return " ".join(
                archive.read(name).decode() for name in archive.namelist() if name.endswith(".xml")
            )
    data = path.read_bytes()
    payloads = re.findall(rb"[\"'](eJ[A-Za-z0-9+/=]{200,})", data) if path.suffix in (".js", ".html") else []
    assert payloads or path.suffix not in (".js", ".html")
    data += b"".join(zlib.decompress(base64.b64decode(payload)) for payload in payloads)
    return data.replace(b"\0", b"").decode(errors="ignore")  # PDF metadata is in UTF-16


@pytest.mark.parametrize("is_homework", [False, True])
def test_no_written_file_has_answer_of_homework(cli, is_homework):
    options = ["--no-title", "--choose", "none"] if is_homework else []
    targets = "lasso_trace", "lasso_validation", "lasso_trace+lasso_validation"
    formats = "png,svg,pdf,html,js,mp4,gif,frames"
    assert cli(*targets, "--format", formats, *options, *SMALL)[0] == 0
    assert cli("slides", *targets, *options, *SMALL)[0] == 0
    Path("page.md").write_text(f"<!-- figure: {targets[2]} {' '.join(options)} -->\n<!-- /figure -->\n")
    assert cli("sync", "page.md", "--jobs", 1)[0] == 0
    answer = re.compile(
        r"goes last|is lowest|(chosen )?λ (=|is) 2\.21 ?\(|chosen λ =|best_lambda|landing_order"
    )
    leaking = {
        path.suffix for path in Path().rglob("*.*") if path.is_file() and answer.search(read_all_text(path))
    }
    assert leaking == (set() if is_homework else {".json", ".svg", ".pdf", ".html", ".js", ".pptx", ".md"})


def test_group_for_homework_skips_films_and_results():
    notices = []
    jobs = plan_targets(["all"], {"title": False, "choose": "none"}, notices.append)
    assert {job.scene.kind for job in jobs} == {"still", "sweep"}
    assert "results" in notices[0]


def test_film_marker_in_homework_is_rejected(cli):
    text = "<!-- options: --no-title --choose none -->\n\n<!-- figure: geometry_film -->\n<!-- /figure -->\n"
    Path("page.md").write_text(text)
    status, _, stderr = cli("sync", "page.md")
    assert (status, "page.md:3: geometry_film states the findings" in stderr) == (2, True)
    assert Path("page.md").read_text() == text
    assert not Path("figures").exists()


def test_unsuitable_scene_is_named(cli):
    status, _, stderr = cli("decision_boundary", "--data", "diabetes", "--format", "json")
    assert (status, "decision_boundary requires a target with two classes" in stderr) == (2, True)
    _, _, stderr = cli("classification", "--data", "toy", "--format", "json", "--points", 4, "--jobs", 1)
    assert "Skipped decision_boundary: it requires a target with two classes" in stderr


def test_film_rejects_ignored_option_before_encoding(cli, monkeypatch):
    monkeypatch.delattr("shrinkage.media.video.VideoWriter")
    status, _, stderr = cli("elastic_net_film", "--axis", "df", *SMALL)
    assert (status, "--axis has no effect" in stderr) == (2, True)


@pytest.mark.parametrize(
    "command", ["sync page.md", "feature_scatter --data table.csv --target y --format json"]
)
def test_edited_table_is_reported_as_replacement_except_for_markers(cli, command):
    Path("page.md").write_text(
        "<!-- figure: feature_scatter --data table.csv --target y -->\n<!-- /figure -->\n"
    )
    for factor in (2, 3):
        Path("table.csv").write_text(
            "a,y\n" + "".join(f"{i * i % 17},{i * factor % 11}\n" for i in range(30))
        )
        status, _, stderr = cli(*command.split(), "--jobs", 1)
    assert (status, "Replaced the files" in stderr) == (0, not command.startswith("sync"))
