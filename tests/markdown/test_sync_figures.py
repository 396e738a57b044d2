import json
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest

from shrinkage.markdown.builders import Builder
from shrinkage.markdown.refresh import refresh_pages
from tests.markdown.book import SMALL_SIZE_OPTIONS, format_figure_block


def get_image_paths(page):
    return [
        (page.parent / unquote(url)).resolve() for url in re.findall(r"\]\(([^)]+\.png)\)", page.read_text())
    ]


def read_record(image_path):
    return json.loads(image_path.with_suffix(".json").read_text())


def test_sweep_block_links_poster_to_video(cli, write_file, snapshot_files):
    page = write_file(
        "book/part one/page.md", SMALL_SIZE_OPTIONS + format_figure_block("lasso_path --out '../my media'")
    )
    status, stdout, _ = cli("sync", "book")
    [poster] = get_image_paths(page)
    assert status == 0
    assert poster.parent.name == "my media"
    assert f"](../my%20media/{poster.stem}.mp4) <!-- player -->" in page.read_text()
    assert {Path(line).resolve() for line in stdout.splitlines()} == {page, *poster.parent.iterdir()}
    before = snapshot_files()
    assert cli("sync", "book")[:2] == cli("sync", "book", "--check")[:2] == (0, "")
    assert snapshot_files() == before


@pytest.mark.parametrize("change", ["data", "helper", "scene", "theme", "deletion"])
def test_figure_is_rebuilt_when_dependency_changes(
    cli, write_file, write_table, tiny_scene, snapshot_files, change
):
    write_table()
    write_file("words.py", "TITLE = 'First'")
    tiny_scene.write_text("from words import TITLE\n" + tiny_scene.read_text().replace('"Tiny"', "TITLE"))
    page = write_file(
        "page.md",
        SMALL_SIZE_OPTIONS + format_figure_block("tiny.py --data houses.csv --target price --name shown"),
    )
    assert cli("sync", page)[0] == 0
    [image_path] = get_image_paths(page)
    first = image_path.read_bytes(), page.read_text()
    {
        "data": lambda: write_table(features=5),
        "helper": lambda: write_file("words.py", "TITLE = 'Other'"),
        "scene": lambda: tiny_scene.write_text(tiny_scene.read_text().replace("(TITLE)", "(TITLE * 2)")),
        "theme": lambda: page.write_text(page.read_text().replace("--points", "--theme dark --points")),
        "deletion": image_path.unlink,
    }[change]()
    before = snapshot_files()
    status, _, stderr = cli("sync", "--check", "page.md")
    assert (status, snapshot_files()) == (1, before)
    assert stderr.startswith(
        f"page.md:2: The figure shown is {'missing' if change == 'deletion' else 'stale'}"
    )
    assert cli("sync", page)[0] == cli("sync", "--check", page)[0] == 0
    assert ((image_path.read_bytes(), page.read_text()) == first) == (change == "deletion")
    assert change != "data" or "5 features" in page.read_text()


def test_distinct_blocks_get_distinct_files_across_runs(cli, write_file, write_table, tiny_scene):
    write_table("houses.csv"), write_table("old/houses.csv", features=4)
    write_file("other/tiny.py", tiny_scene.read_text())
    blocks = [
        *("tiny.py", "other/tiny.py", "tiny.py --seed 1", "tiny.py --theme dark", "tiny.py --format svg"),
        *(f"tiny.py --data {table} --target price" for table in ("houses.csv", "old/houses.csv")),
        "tiny.py --data houses.csv --target a",
    ]
    pages = [
        write_file(f"{index}.md", SMALL_SIZE_OPTIONS + format_figure_block(block))
        for index, block in enumerate(blocks)
    ]
    assert [cli("sync", page)[0] for page in pages] == [0] * len(pages)
    assert len({image_path for page in pages for image_path in get_image_paths(page)}) == len(pages)
    assert cli("sync", "--check", ".")[0] == 0


def test_conflicting_output_name_is_rejected(cli, write_file, tiny_scene, snapshot_files):
    write_file("a.md", SMALL_SIZE_OPTIONS + format_figure_block("tiny.py --name same"))
    assert cli("sync", "a.md")[0] == 0
    write_file(
        "part/b.md",
        SMALL_SIZE_OPTIONS + format_figure_block("../tiny.py --name same --seed 1 --out ../figures"),
    )
    before = snapshot_files()
    for pages in ["part/b.md"], ["a.md", "part/b.md"]:
        status, _, stderr = cli("sync", *pages)
        assert (status, snapshot_files()) == (2, before)
        assert re.search(r"b\.md:2: .*a\.md:2 uses the output name 'same'", stderr)


def test_equal_figures_are_rendered_once(cli, write_file, tiny_scene, rendered_stems):
    for index in range(20):
        write_file(
            f"part{index % 4}/{index}.md",
            SMALL_SIZE_OPTIONS
            + format_figure_block("../tiny.py")
            + format_figure_block("../tiny.py --theme dark"),
        )
    assert cli("sync", ".", "--jobs", 1)[0] == cli("sync", ".", "--check")[0] == 0
    assert len(rendered_stems) == 2


def test_moved_project_is_up_to_date(cli, write_file, write_table, tiny_scene, tmp_path):
    write_table("book/data/houses.csv"), write_file("book/tiny.py", tiny_scene.read_text())
    write_file(
        "book/one/page.md",
        SMALL_SIZE_OPTIONS + format_figure_block("../tiny.py --data ../data/houses.csv --target price"),
    )
    assert cli("sync", "book")[0] == 0
    shutil.move(tmp_path / "book", tmp_path / "elsewhere" / "clone")
    assert cli("sync", "--check", "elsewhere")[0] == 0


@pytest.mark.parametrize("name", ["mine.png", "mine.json"])
@pytest.mark.parametrize("options", [[], ["--force"]])
def test_user_file_is_never_overwritten(cli, write_file, tiny_scene, name, options):
    user_file = write_file(f"b/figures/{name}", "{}")
    text = SMALL_SIZE_OPTIONS + format_figure_block("../tiny.py --name mine")
    first, second = write_file("a/page.md", text), write_file("b/page.md", text)
    status, _, stderr = cli("sync", "a", "b", "--jobs", 1, *options)
    assert (status, user_file.read_text(), second.read_text()) == (2, "{}", text)
    assert stderr.startswith("b/page.md:2: ")
    assert get_image_paths(first)[0].exists()


def test_options_apply_to_following_markers(cli, write_file, write_table, tiny_scene):
    write_table()
    page = write_file(
        "page.md",
        SMALL_SIZE_OPTIONS
        + format_figure_block("tiny.py")
        + "<!-- options: --data houses.csv --target price --drop c --lang es -->\n"
        + format_figure_block("tiny.py --lang zh")
        + format_figure_block("tiny.py --drop ''")
        + format_figure_block("tiny.py --data toy")
        + format_figure_block("fixed.py"),
    )
    write_file("fixed.py", tiny_scene.read_text() + "DATA = 'toy'\nANY_TABLE = False\n")
    assert cli("sync", page, "--jobs", 1)[0] == 0
    assert [
        (record["options"]["data"], record["options"]["lang"], record["alt"])
        for record in map(read_record, get_image_paths(page))
    ] == [
        ("diabetes", "en", "10 features"),
        ("houses.csv", "zh", "2 features"),
        ("houses.csv", "es", "3 features"),
        ("toy", "es", "12 features"),
        ("toy", "es", "12 features"),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("lasso_pth", "Did you mean 'lasso_path'?"),
        ("lasso", "one scene"),
        ("tiny.py --them dark", "Did you mean '--theme'?"),
        ("tiny.py --help", "unrecognized"),
        ("tiny.py --lang en,es", "one language"),
        ("tiny.py --format mp4", "is a still"),
        ("tiny.py --data none.csv", "no file"),
        ("tiny.py --target 'a", "quotation mark"),
        ("tiny.py --out tiny.py", "Cannot write to"),
    ],
)
def test_invalid_figure_marker_fails_before_writing(
    cli, write_file, tiny_scene, snapshot_files, arguments, message
):
    write_file("page.md", format_figure_block(arguments))
    before = snapshot_files()
    status, _, stderr = cli("sync", "page.md")
    assert (status, snapshot_files()) == (2, before)
    assert stderr.startswith("page.md:1: ")
    assert message in stderr


def test_failing_scene_does_not_affect_other_pages(cli, write_file, tiny_scene):
    write_file("broken.py", "def still(page):\n    1 / 0\n")
    valid_page, failing_page = (
        write_file("a.md", SMALL_SIZE_OPTIONS + format_figure_block("tiny.py")),
        write_file("b.md", SMALL_SIZE_OPTIONS + format_figure_block("broken.py")),
    )
    status, _, stderr = cli("sync", ".", "--jobs", 1)
    assert (status, len(get_image_paths(valid_page)), get_image_paths(failing_page)) == (1, 1, [])
    assert stderr.startswith("b.md:2: ZeroDivisionError")


def test_concurrently_modified_page_is_not_overwritten(cli, write_file, tiny_scene):
    tiny_scene.write_text(
        tiny_scene.read_text() + "\nwith open('page.md', 'a') as file:\n    file.write('New')\n"
    )
    page = write_file("page.md", text := SMALL_SIZE_OPTIONS + format_figure_block("tiny.py"))
    status, _, stderr = cli("sync", "page.md")
    assert (status, page.read_text()) == (1, text + "New")
    assert "modified while sync ran" in stderr


def test_builder_supplies_urls_and_receives_inputs(write_file, write_table, tiny_scene):
    table, helper, code = write_table(), write_file("words.py", ""), write_file("code.r", "x <- 1")
    tiny_scene.write_text("import words\n" + tiny_scene.read_text())
    text = SMALL_SIZE_OPTIONS + format_figure_block(
        "../tiny.py --data ../houses.csv --target price --name shown"
    )
    page = write_file("docs/page.md", text := text + "<!-- code: ../code.r -->\n<!-- /code -->")
    result = refresh_pages({page: text}, Builder(get_url=lambda _, file, version: f"/book/{file.name}"))
    assert (result.problems, page.read_text()) == ([], text)
    assert "(/book/shown.png)" in result.texts[page]
    assert result.inputs == {table, helper, code, tiny_scene}


def test_no_title_omits_finding_from_alt_text(cli, write_file, tiny_scene):
    page = write_file(
        "page.md",
        SMALL_SIZE_OPTIONS + format_figure_block("tiny.py --no-title") + format_figure_block("tiny.py"),
    )
    tiny_scene.write_text(tiny_scene.read_text().replace("page.describe", "page.mention"))
    assert cli("sync", page, "--jobs", 1)[0] == 0
    assert re.findall(r"!\[(.*?)\]", page.read_text()) == ["10 features", "Tiny. 10 features"]
