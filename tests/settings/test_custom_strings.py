import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
from matplotlib.text import Text

from shrinkage import render
from shrinkage.catalogue import list_built_in_scenes
from shrinkage.settings.strings import LANGUAGES, load_built_in_strings
from shrinkage.style.translator import Translator

HOUSES = Path(__file__).with_name("version_1") / "houses.csv"
DECIMAL_COMMA = (("numbers.decimal_mark", ","),)


def test_symbol_replaces_lambda_in_templates_only():
    say = Translator("en", {"en": {"line": "λ of {name} is {{λ}}"}}, symbol="{a}")
    assert say("line", name="λ max") == "{a} of λ max is {{a}}"
    for lang in LANGUAGES:
        say = Translator(lang, symbol="α")
        for key, template in load_built_in_strings(lang).items():
            names = re.findall(r"\{(\w+)", str(template))
            for count in 1, 2:
                assert "λ" not in say(key, **dict.fromkeys([*names, "n"], count))


def test_decimal_comma_applies_to_numbers_but_not_names():
    say = Translator("es", {"es": {"line": "{n:,} {x:.1f} {name}"}}, overrides=DECIMAL_COMMA)
    assert say("line", n=np.int64(12345), x=np.float64(2.5), name="v1.5") == "12\u00a0345 2,5 v1.5"
    assert (say.number(-0.0491), say.number(3.2e7), say.fixed(2.21, 1)) == ("−0,0491", "3,20×10⁷", "2,2")
    assert (say.format_percent(0.125, 1), say.format_pair("1,5", "2")) == ("12,5\u00a0%", "(1,5; 2)")
    assert [Translator(lang).localize_number("1,234.5") for lang in LANGUAGES] == ["1,234.5"] * 3
    assert Translator("en").format_pair("1.5", "2") == "(1.5, 2)"


def test_scene_strings_override_file_and_built_in_strings():
    reworded = (("common.ols", "the file's"),)
    assert Translator("en", overrides=reworded)("common.ols") == "the file's"
    assert Translator("en", {"en": {"common.ols": "mine"}}, overrides=reworded)("common.ols") == "mine"


@pytest.mark.parametrize("lang", LANGUAGES)
def test_strings_command_output_round_trips(write_file, cli, lang):
    write_file(cli("strings", lang)[1])
    assert "# to translate" not in Path("shrinkage.toml").read_text(encoding="utf-8")
    from_file = cli("strings", lang)
    assert from_file[0] == 0
    printed_strings = tomllib.loads(from_file[1])["strings"][lang]
    templates = {
        key: text if isinstance(text, str) else tuple(text.values()) for key, text in printed_strings.items()
    }
    assert templates == load_built_in_strings(lang)


def test_custom_language_renders_and_reports_missing_key(write_file, cli, create_context):
    strings = cli("strings", "es")[1].replace("[strings.es]", "[strings.gl-ES]")
    write_file(strings)
    options = {"size": "480x270", "format": "png"}
    galician, spanish = (render("feature_scatter", lang=lang, **options) for lang in ("gl-ES", "es"))
    assert galician.files[0].read_bytes() == spanish.files[0].read_bytes()
    assert "IMC" in create_context(lang="gl-ES").names
    write_file(re.sub(r'(?m)^"diabetes.bmi".*', "", strings))
    context = create_context(lang="gl-ES")
    assert "bmi" in context.names
    assert "Used English for 'diabetes.bmi'" in context.notices[0]
    untranslated_lines = [
        line for line in cli("strings", "gl-ES")[1].splitlines() if "# to translate" in line
    ]
    assert untranslated_lines == ['"diabetes.bmi" = "bmi"  # to translate']


def test_custom_labels_override_diabetes_labels(write_file, create_context):
    spanish = create_context(lang="es")
    assert spanish.names[:5] == ("edad", "sexo", "IMC", "presión arterial", "s1")
    assert (spanish.target_name, spanish.table.features[0]) == ("progresión", "age")
    write_file('[labels]\nbmi = "{masa} λ"\nbp = { en = "pressure" }')
    assert create_context(lang="zh", symbol="α").names[2:4] == ("{masa} λ", "血压")
    assert create_context().names[2:4] == ("{masa} λ", "pressure")


def test_diabetes_labels_do_not_apply_to_other_tables(write_file, create_context):
    write_file(HOUSES.read_bytes().replace(b"area", b"age"), "diabetes.csv")
    assert create_context(data="diabetes.csv", target="price", lang="es").names[0] == "age"


def test_labels_and_highlight_accept_columns_and_levels(repository, create_context):
    table = {"data": HOUSES, "target": "price"}
    context = create_context(
        **table, labels="zone=District,zone=north=North,price=Cost", highlight="zone=north,area"
    )
    assert [context.names[j] for j in context.highlighted] == ["District: North", "area"]
    assert context.target_name == "Cost"
    context = create_context(**table, highlight="zone")
    assert context.highlighted == list(range(1, len(context.names)))


def test_only_misspelled_label_gets_notice(write_file, create_context):
    [notice] = create_context(labels={"BMI": "mass", "price": "for another table"}).notices
    assert "'BMI'" in notice
    assert "Did you mean 'bmi'?" in notice
    write_file('[labels]\nbmi = "mass"\nlang = "es"')
    assert "move it above" in create_context().notices[0]


def test_chinese_inserts_spaces_around_latin_names_only():
    say = Translator("zh", {"zh": {"line": "先 {a} 和 {b} 归零"}})
    assert say("line", a="bmi", b="血 压") == "先 bmi 和血 压归零"
    assert say("line", a="年龄", b="胆固醇/HDL") == "先年龄和胆固醇/HDL 归零"


@pytest.mark.parametrize("scene", [scene.name for scene in list_built_in_scenes() if scene.kind != "film"])
def test_scene_uses_configured_symbol_labels_and_decimal_mark(write_file, draw, scene):
    write_file('lang = "es"\nsymbol = "α"\npoints = 12\n[strings.es]\n"numbers.decimal_mark" = ","')
    with draw(scene) as (page, sweep):
        texts = [text.get_text() for text in page.root.findobj(Text) if text.get_visible()]
        texts += [page.facts["alt"], *(sweep.to_json()["captions"] if sweep else ())]
    assert len(texts) > 3
    assert [text for text in texts if re.search(r"λ|\d\.\d|\b(age|sex|bmi|bp|progression)\b", text)] == []
