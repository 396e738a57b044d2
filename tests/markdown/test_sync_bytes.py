"""`sync` preserves every byte outside blocks and marked numbers."""

import codecs
import random

import pytest

SPANISH = "El análisis de regresión añade una penalización según el tamaño — “así” queda."
CHINESE = "套索回归通过在损失函数中加入惩罚项，把不重要的特征的系数压缩到零。"
SOURCE_PAGE = "{prose}  \n\n- Item\t\n\n  <!-- code: a.py -->  \n  <!-- /code -->\n\n{prose}"
CHECKSUM_COMMENT = "  <!-- written by sync: 41d01237 -->\n"
SYNCED_PAGE = SOURCE_PAGE.replace("-->  \n", "-->  \n\n  ```python\n  x = 1\n  ```\n\n" + CHECKSUM_COMMENT)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("bom", "encoding", "prose"),
    [
        (b"", "utf-8", SPANISH + CHINESE),
        (codecs.BOM_UTF8, "utf-8", "Plain"),
        (codecs.BOM_UTF16_LE, "utf-16-le", SPANISH),
        (codecs.BOM_UTF16_BE, "utf-16-be", CHINESE),
        (b"", "utf-16-le", SPANISH),
        (b"", "cp1252", SPANISH),
        (b"", "gb18030", CHINESE),
    ],
    ids=lambda part: ascii(part)[:12],
)
def test_encoding_and_line_endings_are_preserved(cli, write_file, bom, encoding, prose, line_end):
    def encode_page(text):
        return bom + text.format(prose=prose).replace("\n", line_end).encode(encoding)

    write_file("a.py", "x = 1\n")
    page = write_file("page.md", encode_page(SOURCE_PAGE))
    status, _, stderr = cli("sync", page)
    assert (status, page.read_bytes()) == (0, encode_page(SYNCED_PAGE))
    assert ("not UTF-8" in stderr) == (encoding != "utf-8")
    assert cli("sync", page)[:2] == (0, "")


def test_mixed_line_endings_and_random_prose_are_preserved(cli, write_file):
    rng = random.Random(0)
    fragments = [
        "Text",
        "# Title",
        "> quote",
        "- item",
        "`",
        "é\x0c\u2028",
        "<b>",
        "<!-- note -->",
        "$$",
        "\t",
        "!",
    ]
    expected = {}
    for index in range(100):
        before, after = (
            "".join(rng.choice(fragments) + rng.choice(["\n", "\r\n", "\r", " "]) for _ in range(8))
            for _ in range(2)
        )
        text = f"{before}\r\n\r\nIt has {{}}<!--= rows.train --> rows.\n\r{after}"
        expected[write_file(f"{index}.md", text.format(1))] = text.format(265).encode()
    assert cli("sync", ".")[0] == 0
    assert {page: page.read_bytes() for page in expected} == expected


def test_unencodable_alt_text_uses_character_references(cli, write_file, tiny_scene):
    tiny_scene.write_bytes(b"def still(page):\n    page.describe('\\u03bb peque\\xf1o')\n")
    block = "\n\n<!-- figure: tiny.py --size 320x180 -->\n<!-- /figure -->"
    page = write_file("page.md", (SPANISH + block).encode("cp1252"))
    assert cli("sync", page)[0] == cli("sync", page, "--check")[0] == 0
    assert b"![&#955; peque\xf1o]" in page.read_bytes()


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (SOURCE_PAGE.format(prose=SPANISH).encode("cp1252"), "λ = 1"),
        (SOURCE_PAGE.format(prose=SPANISH).encode() + b"\x81\xff", "x = 1"),
        (SOURCE_PAGE.format(prose=SPANISH).encode("utf-16") + b"\x00\xd8!", "x = 1"),
        (SOURCE_PAGE.format(prose=SPANISH).encode() + b"\0", "x = 1"),
    ],
    ids=["code outside cp1252", "invalid UTF-8", "invalid UTF-16", "NUL"],
)
def test_lossy_encoding_is_rejected(cli, write_file, data, code):
    write_file("a.py", code)
    page = write_file("page.md", data)
    status, _, stderr = cli("sync", "page.md")
    assert (status, page.read_bytes()) == (2, data)
    assert "as UTF-8" in stderr
