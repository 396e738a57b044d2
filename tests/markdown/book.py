"""A small documentation project that uses every marker, and helpers for the builder tests."""

import numpy as np
from mkdocs.commands.build import build
from mkdocs.config import load_config
from sphinx.cmd.build import build_main
from sphinx.util.docutils import docutils_namespace

from tests.player.helpers import Player, open_page

CHAPTER = """\
# Houses

<!-- options: --data ../../houses.csv --target price --points 6 --size 480x270 -->

<!-- figure: lasso_path --name path -->
<!-- /figure -->

<!-- figure: ../../scenes/blot.py --name blot --out ../../pictures -->
<!-- /figure -->

It trains on 0<!--= rows.train --> rows.<!-- claim: "area" in lasso.kept -->

<!-- code: ../../steps.py r2 -->
<!-- /code -->
"""
SCENE = """\
from words import ALT

READS = []

def still(page):
    page.root.add_axes((0.2, 0.2, 0.6, 0.6)).plot([0, len(ALT)])
    page.describe(ALT)
"""
ALT = "$0 - $10, *a* _b_ <c> & [d]"
MKDOCS_CONFIG = """\
site_name: Book
site_dir: out/book
theme: {name: mkdocs, highlightjs: false}  # highlight.js is loaded from a CDN
plugins: [search, shrinkage]
"""
SPHINX_CONFIG = """\
extensions = ["shrinkage.sphinx"]
myst_enable_extensions = ["colon_fence", "dollarmath"]
version = copyright = "1"
"""
SMALL_SIZE_OPTIONS = "<!-- options: --size 320x180 --points 5 -->\n"
STEPS = "# region: r2_adj\nadjusted = 1\n# endregion\n# region: r2\nfirst_version = 2\n# endregion\n"


def write_table(directory, rows):
    X = np.random.default_rng(rows).normal(size=(rows, 4))
    table = np.column_stack([X[:, :3], X @ [40, -15, 5, 8]])
    np.savetxt(directory / "houses.csv", table, delimiter=",", header="area,age,rooms,price", comments="")


def write_book(directory):
    """Create the project, with its inputs outside `docs`. Return the path of the nested chapter page."""
    (directory / "docs/part one").mkdir(parents=True)
    (directory / "scenes").mkdir()
    (directory / "docs/index.md").write_text("# Book\n")
    (directory / "docs/part one/houses.md").write_text(CHAPTER)
    (directory / "scenes/blot.py").write_text(SCENE)
    (directory / "scenes/words.py").write_text(f"ALT = {ALT!r}\n")
    (directory / "steps.py").write_text(STEPS)
    write_table(directory, 50)
    return directory / "docs/part one/houses.md"


def build_mkdocs(directory, **config_overrides):
    if not (directory / "mkdocs.yml").exists():
        (directory / "mkdocs.yml").write_text(MKDOCS_CONFIG)
    config = load_config(str(directory / "mkdocs.yml"), strict=True, **config_overrides)
    build(config)
    return directory / config.site_dir


def get_sphinx_arguments(directory, builder):
    """Use one doctree directory for all builders, as `make html` does."""
    return ["-b", builder, "-d", f"{directory}/trees", f"{directory}/docs", f"{directory}/out/{builder}"]


def build_sphinx(directory, builder="html"):
    if not (directory / "docs/conf.py").exists():
        (directory / "docs/conf.py").write_text(SPHINX_CONFIG)
    with docutils_namespace():
        assert build_main(["-W", *get_sphinx_arguments(directory, builder)]) == 0
    return directory / "out" / builder


BUILD_FUNCTIONS = {"mkdocs": build_mkdocs, "sphinx": build_sphinx}


def format_figure_block(arguments):
    return f"<!-- figure: {arguments} -->\n<!-- /figure -->\n"


def replace_in_file(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def get_modification_times(directory):
    """Return the modification time of each source file and figure."""
    subdirectories = [directory / "docs", directory / "pictures", directory / "scenes"]
    return {
        file: file.stat().st_mtime_ns
        for subdirectory in subdirectories
        for file in subdirectory.rglob("*")
        if file.is_file()
    }


def check_in_browser(browser, url, directory):
    """Assert that the markers were evaluated, the images load and the player steps."""
    with open_page(browser, url) as page:
        assert "It trains on 30 rows." in page.inner_text("body")
        assert page.locator("pre").first.inner_text().strip() == "first_version = 2"
        still = page.locator(".shrinkage-still")
        assert still.get_by_role("img", name=ALT, exact=True).bounding_box()["width"] > 300
        assert still.locator("svg").count()
        player = Player(page, directory / "docs/part one/figures/path.mp4")
        player.slider.press("End")
        player.slider.press("ArrowLeft")
        player.assert_fit(4)


def check_without_scripts(browser, url, directory):
    with open_page(browser, url, java_script_enabled=False) as page:
        poster = page.locator('a[href$=".mp4"] img')
        assert poster.evaluate("image => image.naturalWidth") == 480
        video = page.request.get(poster.evaluate("image => image.closest('a').href"))
        assert video.body() == (directory / "docs/part one/figures/path.mp4").read_bytes()


def add_invalid_markers(chapter):
    """Add a false claim and a misspelled key. Return their "file:line:" prefixes."""
    chapter.write_text(CHAPTER + "\nAll go.<!-- claim: len(lasso.kept) == 0 -->\n")
    chapter.with_name("typo.md").write_text("# Typo\n\nIt is 0.1<!--= lasso.test_r3 -->.\n")
    return f"houses.md:{len(CHAPTER.splitlines()) + 2}:", "typo.md:3:"
