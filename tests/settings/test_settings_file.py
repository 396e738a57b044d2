import inspect
import re
import shutil
import tomllib
from pathlib import Path

import pytest

from shrinkage import UsageError, render
from shrinkage.pipeline.jobs import plan_targets
from shrinkage.settings.layers import resolve_settings
from shrinkage.settings.options import OPTIONS

VERSION_1 = Path(__file__).with_name("version_1")
SMALL = ("--size", "320x180", "--format", "png")


def test_later_layers_override_and_labels_accumulate(write_file):
    write_file(
        'seed = 1\npoints = 10\nsymbol = "a"\nspeed = 2\ntitle = "x"\nlabels = { age = "A", bmi = "B" }\n'
        '[scenes.lasso_trace]\npoints = 20\nsymbol = "b"\nspeed = 3'
    )
    marker_options = {"speed": "5", "title": "", "labels": "bmi=C"}
    [settings] = resolve_settings(
        marker_options,
        scene="lasso_trace",
        page_options=[{"symbol": "c", "speed": "4"}],
        defaults={"seed": 9},
    )
    assert (settings.fit.seed, settings.fit.points, settings.symbol, settings.speed, settings.title) == (
        1,
        20,
        "c",
        5,
        True,
    )
    assert dict(settings.labels) == {"age": "A", "bmi": "C"}
    assert resolve_settings({}, scene="lasso_path")[0].fit.points == 10


def test_search_finds_nearest_file_and_stops_at_repository_root(write_file, tmp_path, monkeypatch):
    write_file('seed = 1\nout = "figures"')
    write_file("points = 7", "part/shrinkage.toml")
    write_file("", "other/.git")
    write_file("seed = 4", "print/other.toml")
    [nested] = resolve_settings({}, Path("part/chapter"))
    assert (nested.fit.seed, nested.fit.points) == (0, 7)
    assert resolve_settings({}, Path("other"))[0].settings_file is None
    assert resolve_settings({"settings": "print/other.toml"})[0].fit.seed == 4
    monkeypatch.chdir("print")
    assert resolve_settings({})[0].out.resolve() == tmp_path.resolve() / "figures"


def test_bom_and_crlf_are_accepted(write_file):
    text = 'symbol = "α"\ntitle = """Dos\nlíneas"""\n[labels]\nbp = "presión"\n'
    write_file(text)
    expected = resolve_settings({})
    write_file("\ufeff" + text.replace("\n", "\r\n"))
    assert resolve_settings({}) == expected
    assert expected[0].title == "Dos\nlíneas"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('them = "dark"', "them: Unknown key 'them'. Did you mean 'theme'?"),
        ("text-size = 9", "Did you mean 'text_size'?"),
        ('[theme.book]\nextends = "light"', "Did you mean 'themes'?"),
        ('theme = "drak"', "theme: --theme cannot be 'drak'. Did you mean 'dark'?"),
        ('lang = "fr"', "lang: --lang cannot be 'fr'"),
        ("seed = 1.5", "seed: --seed cannot be 1.5. Expected an integer."),
        ('transparent = "no"', "Expected true or false."),
        ('name = "x"', "under [scenes.NAME]"),
        ('data = "none.csv"', "data: There is no file"),
        ("choose = 1e200", "choose: --choose must be from"),
        ('size = "200x180"', "size: --size must be from"),
        ("lang = es", "line 1"),
        ("version = 2\nnew = 1", "Upgrade Shrinkage"),
        ('version = "1"', "Write version = 1."),
        ("scenes = 3", "scenes: The value must be a table"),
        ("[scenes.laso_trace]", "scenes.laso_trace: Unknown scene 'laso_trace'. Did you mean 'lasso_trace'?"),
        ("[scenes.lasso]", "'lasso' is a group"),
        ("[scenes.lasso_trace]\nhilight = []", "Did you mean 'highlight'?"),
        ("[scenes.lasso_trace]\npoints = 1", "scenes.lasso_trace.points: --points must be"),
        ('[labels]\nbp = { sp = "presión" }', "labels.bp: The language cannot be 'sp'"),
        ("[labels]\nbp = [1]", "labels: --labels cannot be"),
        ('[strings.es]\n"common.osl" = "x"', "Did you mean 'common.ols'?"),
        ('[strings.es]\n"common.ols" = "{n}"', 'strings.es."common.ols": Unknown placeholder {n}.'),
        ('[strings.es]\n"common.ols" = "{"', "Unmatched brace"),
        ('[strings.es]\n"common.ols" = { one = "a", other = "b" }', "no plural forms"),
        ('[strings.es]\n"numbers.percent" = "{number.real}"', "Unknown placeholder {number.real}."),
        ('[strings.es]\n"numbers.percent" = "{number[0]}"', "Unknown placeholder {number[0]}."),
        ('[strings.es]\n"numbers.percent" = "{number:>99}"', "Write {number}"),
        ('[strings.es]\n"numbers.decimal_mark" = "comma"', "Choose from"),
        ('[strings."pt/br"]', "cannot name a language"),
        ("[themes.a]\ncolors = {}", "themes.a: Unknown key 'colors'. Did you mean 'colours'?"),
        ('[themes.a]\ncolours = { laso = "#000" }', "Did you mean 'lasso'?"),
        ('[themes.a]\ncolours = { lasso = "blue" }', "themes.a.colours: lasso cannot be 'blue'"),
        ('[themes.a]\nfont = "shrinkage.toml"', "themes.a.font: 'shrinkage.toml' is not a TrueType"),
        ('[themes.a]\nextends = "lihgt"', "Did you mean 'light'?"),
        ('[themes.a]\nextends = "b"\n[themes.b]\nextends = "a"', "inheritance cycle"),
        ('theme = "a"\n[themes.a]\ntext_size = 0', "themes.a.text_size: "),
        ('symbol = "é"'.encode("cp1252"), "Save it again with the encoding UTF-8"),
        ("seed = 1".encode("utf-16"), "Save it again with the encoding UTF-8"),
    ],
)
def test_error_names_file_and_key(write_file, cli, text, message):
    write_file(text)
    status, _, stderr = cli("lasso_trace")
    assert status == 2
    assert stderr.startswith("error: shrinkage.toml: ")
    assert message in stderr
    assert not Path("output").exists()


def test_command_line_error_does_not_name_file(write_file, cli):
    write_file("points = 5")
    assert cli("lasso_trace", "--points", "1")[2].startswith("error: --points")


def test_custom_scene_name_may_resemble_built_in_name(write_file):
    write_file("[scenes.lasso_trace2]\nseed = 5")
    write_file("def still(page): pass", "code/lasso_trace2.py")
    assert plan_targets(["code/lasso_trace2.py"], {}, print)[0].settings.fit.seed == 5


def test_file_table_and_formats_apply_only_where_supported(write_file):
    shutil.copy(VERSION_1 / "houses.csv", ".")
    write_file('data = "houses.csv"\ntarget = "price"\nhighlight = "area"\nformat = "webm"')
    sweep, fixed_data = plan_targets(["lasso_trace", "sparse_recovery"], {}, print)
    assert (sweep.stem, sweep.suffixes, sweep.settings.data.target) == (
        "lasso_trace.houses",
        ["webm"],
        "price",
    )
    assert (fixed_data.settings.data.source, fixed_data.suffixes, fixed_data.settings.highlight) == (
        "toy",
        ["png", "svg"],
        (),
    )
    [built_in] = resolve_settings({"data": "diabetes"})
    assert (built_in.data.target, built_in.highlight) == (None, ())


def test_version_1_file_loads_completely(create_context):
    context = create_context(settings=VERSION_1 / "shrinkage.toml")
    settings, theme = context.settings, context.theme
    assert (settings.out, settings.name, settings.formats) == (VERSION_1 / "figures", "trace", ("png", "pdf"))
    assert settings.true_size == pytest.approx((340.157, 212.598), abs=1e-3)
    assert (settings.size, settings.text_size, settings.transparent) == ((709, 443), 10, True)
    assert (settings.title, settings.axis, settings.speed, context.say.symbol) == (False, "norm", 2, "α")
    fit = settings.fit
    assert (fit.split, fit.seed, fit.points) == ((70, 15, 15), 3, 12)
    assert (fit.lambda_range, fit.l1_ratio) == ((0.1, 100), 0.25)
    assert {"superficie", "zona: norte", "zona: south"} <= set(context.names)
    assert {context.table.origins[j][0] for j in context.highlighted} == {"zone"}
    assert (context.say("common.ols"), context.say.localize_number("1,234.5")) == (
        "mínimos cuadrados",
        "1.234,5",
    )
    assert (theme.marks["lasso"], theme.text["chosen"], theme.background) == ("#0B5FA5", "#800000", "#FFFEF8")
    assert theme.font == theme.bold_font == context.typeface.font == VERSION_1 / "fonts/Serif.ttf"
    assert (
        create_context(settings=VERSION_1 / "shrinkage.toml", lang="fr").say("common.ols")
        == "moindres carrés"
    )


def test_init_writes_valid_template_and_never_overwrites(write_file, cli, root):
    assert cli("init")[:2] == (0, "shrinkage.toml\n")
    text = Path("shrinkage.toml").read_text(encoding="utf-8")
    assert tomllib.loads(text) == {"version": 1}
    shutil.copy(VERSION_1 / "houses.csv", ".")
    for weight in "Regular", "Bold":
        write_file((VERSION_1 / "fonts/Serif.ttf").read_bytes(), f"fonts/Serif-{weight}.ttf")
    edited = write_file(re.sub(r"(?m)^# (?=\S+ = |\[)", "", text)).read_bytes()
    [settings] = resolve_settings({}, scene="lasso_trace")
    assert (settings.lang, settings.theme, settings.highlight) == ("es", "book", ("bmi", "s5"))
    assert cli("init")[0] == 2
    assert Path("shrinkage.toml").read_bytes() == edited


def test_cache_tracks_settings_file_and_fonts(write_file, cli, root):
    def is_rendered():
        status, stdout, stderr = cli("feature_scatter", *SMALL)
        assert status == 0, stderr
        return bool(stdout)

    write_file((root / "examples/book/fonts/DejaVuSerif.ttf").read_bytes(), "font.ttf")
    text = 'theme = "a"\n[themes.a]\nfont = "font.ttf"\n'
    write_file(text)
    assert is_rendered()
    write_file(f"# A remark.\n{text}[scenes.geometry]\nseed = 2")
    assert not is_rendered()
    write_file((root / "examples/book/fonts/DejaVuSerif-Bold.ttf").read_bytes(), "font.ttf")
    assert is_rendered()
    for addition in 'colours = { ink = "#400" }', '[labels]\nbmi = "B"', '[strings.en]\ncommon.ols = "LS"':
        write_file(text := f"{text}\n{addition}")
        assert is_rendered(), addition


@pytest.mark.parametrize(
    ("size", "pixels", "points"),
    [
        ("1280 × 720", (1280, 720), None),
        ("4x3in", (1200, 900), (288, 216)),
        ("288pt x 7.62CM", (1200, 900), (288, 216)),
        ("101.6x76.2mm", (1200, 900), (288, 216)),
        ("40x20in", (7640, 3820), (2880, 1440)),
    ],
)
def test_size_is_parsed(repository, size, pixels, points):
    [settings] = resolve_settings({"size": size})
    assert (settings.size, settings.true_size) == (pixels, points and pytest.approx(points))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": "40x30mm"}, "at least 64x42mm"),
        ({"size": "85mmx70"}, "like 1280x720 or 120x75mm"),
        ({"size": "1000x700mm", "dpi": 300}, "another --dpi"),
        ({"size": "0x0mm"}, "too small"),
        ({"size": "120x30mm"}, "at most 2.4 times the other"),
        ({"size": "200x180"}, "from 320x180"),
        ({"split": "80:20"}, "three shares"),
        ({"speed": "nan"}, "--speed must be from"),
        ({"split": (float("nan"), 20, 20)}, "three shares"),
        ({"split": "part"}, "--split"),
        ({"axis": "lamda"}, "Did you mean 'lambda'?"),
        ({"hilight": "bmi"}, "Did you mean 'highlight'?"),
        ({"highlight": "BMI"}, "Did you mean 'bmi'?"),
        ({"highlight": "IMC", "lang": "es"}, "the column's name, 'bmi'"),
    ],
)
def test_invalid_option_is_rejected(repository, options, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        render("lasso_trace", **options)


def test_true_size_video_has_even_dimensions(repository):
    still, video = (
        plan_targets(["lasso_trace"], {"size": "85x70mm", "format": f}, print)[0] for f in ("png", "mp4")
    )
    assert (still.settings.size, video.settings.size) == ((1004, 827), (1004, 828))


def test_render_signature_lists_every_option():
    assert OPTIONS.keys() <= inspect.signature(render).parameters.keys()
    assert "highlight\n    features to stress" in render.__doc__


def test_json_only_format_and_flag_suggestions(repository, cli):
    assert cli("collinearity", "--format", "json")[1].split() == [str(Path("output/collinearity.json"))]
    assert "Did you mean" not in cli("lasso_path", "--duration", "5")[2]
    assert "Did you mean '--transparent'?" in cli("lasso_path", "--transparant")[2]


def test_file_split_column_and_path_are_table_specific(write_file):
    shutil.copy(VERSION_1 / "houses.csv", ".")
    write_file("lambda,area\n1,2\n2,0\n", "glmnet.csv")
    write_file('data = "houses.csv"\nsplit = "zone"\npath = "glmnet.csv"')
    any_table, fixed_data = (
        job.settings for job in plan_targets(["lasso_trace", "sparse_recovery"], {}, print)
    )
    assert (any_table.data.split_column, fixed_data.data.split_column, fixed_data.fit.path) == (
        "zone",
        None,
        None,
    )
    [path_only] = plan_targets(["lasso_trace"], {"data": "", "split": ""}, print)
    assert (path_only.stem, path_only.settings.data.source) == ("lasso_trace.glmnet", None)


@pytest.mark.parametrize("text", ["60/20/20", "60:20:20", "60,20,20", "60% / 20% / 20%"])
def test_split_accepts_common_separators(repository, text):
    assert resolve_settings({"split": text})[0].fit.split == (60, 20, 20)


@pytest.mark.parametrize("text", ["part", "test=1", "when=10:30", "2020"])
def test_other_split_value_names_column(repository, text):
    assert resolve_settings({"split": text})[0].data.split_column == text


def test_run_names_settings_file_and_its_fit_options(write_file, cli, monkeypatch):
    write_file('drop = ["bmi", "s5"]\nseed = 3\npoints = 4\nsymbol = "α"')
    Path("part/chapter").mkdir(parents=True)
    monkeypatch.chdir("part/chapter")
    expected = (
        f'Using the settings file {Path("../../shrinkage.toml")}, which sets drop = ["bmi", "s5"], seed = 3.'
    )
    for _ in "cold cache", "warm cache":
        assert cli("results", "--points", 5)[2].splitlines()[0] == expected
    write_file('symbol = "α"', "../../shrinkage.toml")
    assert cli("results", "--points", 5)[2].startswith("Using the settings file")
    monkeypatch.chdir("../..")
    assert cli("results", "--points", 5)[2] == ""
