from itertools import combinations

import numpy as np
from matplotlib.colors import to_rgb
from PIL import Image

from shrinkage import render
from shrinkage.settings.themes import CustomTheme
from shrinkage.style.theme import compute_contrast_ratio, load_theme


def compute_contrast(first, second):
    return compute_contrast_ratio(to_rgb(first), to_rgb(second))


def test_random_colors_meet_text_and_mark_contrast():
    generator = np.random.default_rng(0)
    for _ in range(40):
        lasso = "#" + generator.bytes(3).hex()
        background = "#" + bytes((generator.integers(0, 60, 3) + generator.choice([0, 195])).tolist()).hex()
        theme = load_theme("a", [CustomTheme("a", colors=(("lasso", lasso), ("background", background)))])
        assert (theme.marks["lasso"], theme.background) == (lasso, background)
        assert compute_contrast(theme.marks["ink"], background) > 7
        for role in theme.marks:
            assert role == "lasso" or compute_contrast(theme.marks[role], background) >= 3
            assert (
                min(compute_contrast(theme.text[role], surface) for surface in (background, theme.tint))
                >= 4.5
            )


def test_theme_inherits_unspecified_values(write_file, create_context, root):
    fonts = (root / "examples/book/fonts").as_posix()
    write_file(f"""
        [themes.print]
        text_size = 8
        font = '{fonts}/DejaVuSerif.ttf'
        bold_font = '{fonts}/DejaVuSerif-Bold.ttf'
        text_colours = {{ lasso = "#111", ridge = "#222" }}
        [themes.Spot]
        extends = "print"
        font = '{fonts}/DejaVuSerif-Bold.ttf'
        colours = {{ lasso = "#036" }}
    """)
    context = create_context(theme="Spot")
    theme = context.theme
    assert (theme.marks["lasso"], theme.text["lasso"], theme.text["ridge"]) == (
        "#003366",
        "#003366",
        "#222222",
    )
    assert (theme.dashes, theme.bold_font) == (load_theme("print").dashes, None)
    assert (context.settings.text_size, create_context(theme="spot", text_size=10).settings.text_size) == (
        8,
        10,
    )


def test_context_copy_uses_custom_dark_theme(write_file, create_context):
    write_file('[themes.dark]\ncolours = { background = "#000" }')
    context = create_context()
    dark = context.copy_with_settings(narrow=True, theme="dark")
    assert (dark.theme.background, dark.settings.narrow, dark.study) == ("#000000", True, context.study)
    assert (
        context.settings.has_explicit_theme,
        create_context(theme="light").settings.has_explicit_theme,
    ) == (False, True)


def test_print_theme_distinguishes_roles_in_grayscale(repository):
    theme = load_theme("print")
    for roles in theme.series, ("lasso", "ridge", "elastic_net", "ols", "truth"):
        for first, second in combinations(roles, 2):
            assert theme.markers.get(first) != theme.markers.get(second)
            if compute_contrast(theme.marks[first], theme.marks[second]) < 3:
                assert theme.dashes.get(first) != theme.dashes.get(second)
                assert theme.hatches.get(first) != theme.hatches.get(second)
    file = render("lasso_trace", theme="print", size="480x270", format="png").files[0]
    assert np.ptp(np.asarray(Image.open(file).convert("RGB")), axis=2).max() == 0
