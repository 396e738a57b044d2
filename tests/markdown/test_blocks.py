"""`sync` never overwrites text that it did not generate."""

import random

import pytest

from tests.markdown.book import SMALL_SIZE_OPTIONS, format_figure_block, replace_in_file

BLOCKS = {"figure": "tiny.py", "code": "a.py", "table": "ols"}


@pytest.fixture(autouse=True)
def source_files(write_file, tiny_scene):
    write_file("a.py", "x = 1\ny = 2\n")


@pytest.mark.parametrize("kind", BLOCKS)
@pytest.mark.parametrize(
    "user_text",
    [
        "*Figure 1: my caption.*",
        "\n![My picture](mine.png)\n",
        "\n![Ours](figures/tiny.png) <!-- still -->\n\nA paragraph.\n",
        "\n```python\nx = 1\n```\n\nA paragraph.\n\n```python\ny = 2\n```\n",
        "```python\nmine = 1\n```",
        "\n| a | b |\n|---|---|\n| 1 | 2 |\n",
        "<!-- a note to myself -->",
    ],
)
def test_sync_rejects_user_text_in_block(cli, write_file, snapshot_files, kind, user_text):
    write_file(
        "page.md", f"{SMALL_SIZE_OPTIONS}\n<!-- {kind}: {BLOCKS[kind]} -->\n{user_text}\n<!-- /{kind} -->\n"
    )
    before = snapshot_files()
    status, _, stderr = cli("sync", "page.md", "--force")
    assert (status, snapshot_files()) == (2, before)
    assert stderr.startswith(f"page.md:3: This {kind} block contains text that sync did not generate")
    assert "outside the markers" in stderr


@pytest.mark.parametrize("name", ["page.md", "page.qmd"])
def test_sync_preserves_random_insertions_in_generated_block(cli, write_file, name):
    blocks = [f"> <!-- {kind}: {arguments} -->\n> <!-- /{kind} -->\n" for kind, arguments in BLOCKS.items()]
    page = write_file(name, SMALL_SIZE_OPTIONS + "\n" + "\n".join(blocks))
    assert cli("sync", page, "--jobs", 1)[0] == 0
    synced_text, rng = page.read_text(encoding="utf-8"), random.Random(0)
    write_file("a.py", "x = 3\n")
    for _ in range(60):
        offset = rng.randrange(len(SMALL_SIZE_OPTIONS), len(synced_text))
        page.write_text(
            synced_text[:offset] + rng.choice([" MINE ", "\n> MINE\n> "]) + synced_text[offset:],
            encoding="utf-8",
        )
        cli("sync", page, "--jobs", 1)
        assert "MINE" in page.read_text(encoding="utf-8")


def test_sync_accepts_identical_edit_in_page_and_source(cli, write_file):
    page = write_file("page.md", "<!-- code: a.py -->\n<!-- /code -->\n")
    assert cli("sync", page)[0] == 0
    replace_in_file(page, "x = 1", "x = 5")
    assert cli("sync", page)[0] == 2
    replace_in_file(write_file("a.py", "x = 1\ny = 2\n"), "x = 1", "x = 5")
    assert cli("sync", page)[0] == 0
    write_file("a.py", "z = 0\n")
    assert (cli("sync", page)[0], "z = 0" in page.read_text()) == (0, True)


def test_checksum_ignores_formatter_whitespace(cli, write_file):
    page = write_file(
        "page.md",
        SMALL_SIZE_OPTIONS + format_figure_block("tiny.py") + "<!-- table: ols -->\n<!-- /table -->\n",
    )
    assert cli("sync", page, "--jobs", 1)[0] == 0
    synced_text = page.read_text(encoding="utf-8")
    formatted = synced_text.replace("| :-- | --: |", "| :------ | -----: |").replace("| age |", "| age    |")
    page.write_text(formatted.replace("-->\n<!-- /", "-->  \n\n<!-- /"), encoding="utf-8")
    assert cli("sync", page, "--check")[0] == cli("sync", page)[0] == 0
    assert "| age    |" in page.read_text(encoding="utf-8")
