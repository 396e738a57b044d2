from matplotlib.colors import rgb_to_hsv, to_rgb
from pytest import approx

from shrinkage.settings.layers import resolve_settings
from shrinkage.style.theme import compute_contrast_ratio, load_theme

LIGHT_THEME_TOML = '[themes.light]\ncolours = { lasso = "#7A1FA2", ridge = "#0B5FA5", ink = "#000" }\n'


def load_dark_theme(directory, settings, **options):
    (directory / "shrinkage.toml").write_text(settings)
    return load_theme("dark", resolve_settings(options, directory)[0].custom_themes)


def test_custom_light_color_keeps_hue_and_contrast_in_dark_theme(tmp_path):
    dark = load_dark_theme(tmp_path, LIGHT_THEME_TOML)
    for color, min_ratio in (dark.marks["lasso"], 3), (dark.text["lasso"], 4.5):
        assert rgb_to_hsv(to_rgb(color))[0] == approx(rgb_to_hsv(to_rgb("#7A1FA2"))[0], abs=0.01)
        assert compute_contrast_ratio(to_rgb(color), to_rgb(dark.background)) >= min_ratio
    assert dark.marks["ink"] == load_theme("dark").marks["ink"]
    assert load_dark_theme(tmp_path, LIGHT_THEME_TOML, theme="dark") == dark


def test_explicit_dark_color_overrides_inherited_color(tmp_path):
    dark = load_dark_theme(tmp_path, LIGHT_THEME_TOML + '[themes.dark]\ncolours = { ridge = "#7FC4FF" }')
    assert dark.marks["ridge"] == "#7FC4FF"
    assert dark.marks["lasso"] == load_dark_theme(tmp_path, LIGHT_THEME_TOML).marks["lasso"]
