"""An explicit option is obeyed or rejected, in every command and with a warm cache."""

import json
from pathlib import Path

import pytest

from shrinkage import UsageError, render

SMALL = ("--size", "320x180", "--jobs", 1)
PATH_CSV = "lambda,a,b\n0.1,2,1\n1,1,0\n10,0,0\n"
LASSO_SCENE = """
READS = []

def still(page):
    page.title(f"{page.study.lasso.best_lambda:.3g}")
"""


def list_output_files():
    return {path: path.read_bytes() for path in Path().rglob("*.*") if path.parent != Path()}


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        ("lasso_film --speed 2", "--speed"),
        ("lasso_film --transparent", "--transparent"),
        ("ridge_validation --axis df", "--axis"),
        ("lasso_vs_ridge --data wide --choose one-se", "--choose"),
        ("lasso_vs_ridge --data wide --seed 3", "--seed"),
        ("lasso_trace --format png --l1-ratio 0.2", "--l1-ratio"),
        ("lasso_trace --format png --choose ridge=5", "--choose"),
        ("lasso_trace --format png --folds 3", "--folds"),
        ("ridge_trace --format png --choose lasso=5", "--choose"),
        ("elastic_net_film --format json --axis df", "--axis"),
        ("elastic_net_validation --format png --solver textbook", "--solver"),
        ("lasso_trace --format gif --transparent", "--transparent"),
        ("collinearity --storyboard", "--storyboard"),
        ("collinearity --dpi 600", "--dpi"),
        ("collinearity --size narrow --text-size 12", "--text-size"),
        ("results --theme dark", "--theme"),
        ("slides collinearity --axis df", "--axis"),
        ("slides collinearity --storyboard", "--storyboard"),
        ("slides lasso_trace --format pdf --speed 2", "--speed"),
        ("approve collinearity --axis df", "--axis"),
    ],
)
def test_ignored_option_is_rejected_before_writing(cli, command, flag):
    has_size = "--size" in command or command.startswith("results")
    status, stdout, stderr = cli(*command.split(), *(() if has_size else SMALL))
    assert (status, stdout, list_output_files()) == (2, "", {})
    assert f"{flag} has no effect" in stderr


@pytest.mark.parametrize(
    "option", ["--solver textbook", "--drop a", "--points 9", "--choose one-se", "--seed 1", "--folds 3"]
)
def test_path_without_table_rejects_options_that_need_rows(cli, option):
    Path("path.csv").write_text(PATH_CSV)
    status, _, stderr = cli("results", "--path", "path.csv", *option.split())
    assert status == 2
    assert f"{option.split()[0]} has no effect" in stderr
    assert "--data" in stderr


def test_path_without_table_accepts_settings_file_options_and_numeric_choice(cli):
    Path("path.csv").write_text(PATH_CSV)
    Path("shrinkage.toml").write_text('points = 9\nsolver = "textbook"')
    assert cli("results", "--path", "path.csv", "--choose", 1)[0] == 0


@pytest.mark.parametrize("command", [(), ("slides",)])
def test_cached_render_rejects_ignored_option(cli, command):
    Path("custom.py").write_text(LASSO_SCENE)
    Path("shrinkage.toml").write_text('axis = "df"')
    assert cli(*command, "custom.py", *SMALL)[0] == 0
    assert "up to date" in cli(*command, "custom.py", *SMALL)[2]
    files = list_output_files()
    status, _, stderr = cli(*command, "custom.py", *SMALL, "--axis", "df")
    assert (status, list_output_files()) == (2, files)
    assert "--axis has no effect on custom" in stderr


def test_custom_scene_obeys_exactly_the_options_that_it_reads(cli):
    Path("custom.py").write_text(LASSO_SCENE + "    page.subtitle(page.settings.axis)\n")
    options = {"size": "320x180", "format": "json"}
    render("custom.py", axis="df", seed=3, choose="one-se", **options)
    with pytest.raises(UsageError, match=r"--highlight has no effect on custom.*--l1-ratio has no effect"):
        render("custom.py", highlight="bmi", l1_ratio=0.2, **options)


def test_shared_study_does_not_transfer_usage_between_jobs(cli):
    status, stdout, stderr = cli(
        "elastic_net_path", "lasso_path", "--l1-ratio", 0.2, "--format", "json", *SMALL
    )
    assert (status, stdout.split()) == (2, [str(Path("output/elastic_net_path.json"))])
    assert "--l1-ratio has no effect on lasso_path" in stderr


def test_default_values_and_style_options_are_accepted(cli):
    options = "--axis", "lambda", "--speed", 1, "--l1-ratio", 0.5, "--symbol", "α", "--labels", "other=Other"
    assert cli("collinearity", *options, *SMALL)[::2] == (0, "")
    assert cli("collinearity", "results", "--theme", "dark", "--format", "png", *SMALL)[::2] == (0, "")


def test_harmless_option_gets_notice(cli):
    Path("custom.py").write_text("def still(page):\n    page.title('No fit')\n")
    assert cli("custom.py", "--seed", 1, *SMALL)[::2] == (0, "--seed has no effect on custom.\n")
    assert cli("collinearity", "--points", 9, *SMALL)[::2] == (0, "--points has no effect on collinearity.\n")


def test_format_must_be_supported_by_one_target(cli):
    status, _, stderr = cli("collinearity", "--format", "png,gif", *SMALL)
    assert (status, "No target can write --format gif" in stderr) == (2, True)
    assert cli("collinearity", "lasso_trace", "--format", "png,gif", "--points", 4, *SMALL)[0] == 0


def test_group_applies_option_where_possible_and_reports_unused_option(cli):
    options = "--axis", "df", "--dpi", 600, "--points", 6, "--format", "json"
    for _ in "cold cache", "warm cache":
        status, _, stderr = cli("elastic_net", *options, *SMALL)
        assert status == 0
        assert "--dpi has no effect on any of these scenes" in stderr
        assert "--axis" not in stderr
    assert json.loads(Path("output/elastic_net_trace.json").read_bytes())["options"]["axis"] == "df"


@pytest.mark.parametrize(
    ("page_options", "figure_options", "expected_status", "expected_message"),
    [
        ("--axis df", "", 0, ""),
        ("", "--axis df", 2, "--axis has no effect on collinearity"),
        ("", "--l1-ratio 0.2", 0, "--l1-ratio has no effect on collinearity"),
    ],
)
def test_marker_options(cli, page_options, figure_options, expected_status, expected_message):
    Path("page.md").write_text(
        f"<!-- options: --size 320x180 {page_options} -->\n\n"
        f"<!-- figure: collinearity {figure_options} -->\n<!-- /figure -->\n"
    )
    for _ in "cold cache", "warm cache":
        status, _, stderr = cli("sync", "page.md", "--jobs", 1)
        assert status == expected_status
        assert expected_message in stderr if expected_message else "no effect" not in stderr
