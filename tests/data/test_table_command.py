import re

import pytest

from shrinkage.cli import main


@pytest.fixture
def table_cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        status = main(["table", *arguments])
        stdout, stderr = capsys.readouterr()
        return status, re.sub(" +", " ", stdout), stderr

    return run_command


def test_example_is_written_without_overwriting(table_cli, tmp_path, root):
    status, stdout, _ = table_cli("--example")
    assert status == 0
    assert "zone text 0 3 levels: 'centre', 'north', 'south'" in stdout
    assert (tmp_path / "houses.csv").read_bytes() == (root / "houses.csv").read_bytes()
    (tmp_path / "houses.csv").write_text("user content")
    assert table_cli("--example")[0] == 2
    assert (tmp_path / "houses.csv").read_text() == "user content"


def test_summary_lists_excluded_and_unresolved_columns(table_cli, tmp_path):
    rows = "1,2.862,4,x\n2,988,,x\n3,1.063,9,x\n4,513,2,x\nTotal,5.426,15,\n"
    (tmp_path / "t.csv").write_text('Survey\nID,"area, m²",b,c\n' + rows, encoding="utf-8")
    status, stdout, stderr = table_cli("t.csv")
    assert status == 2
    for expected_message in (
        "ID excluded 0 a row counter",
        "area, m² unresolved",
        "b number 1 2 to 9",
        "one level only",
    ):
        assert expected_message in stdout
    for expected_message in "'Survey'", "line 7 ('Total'): a total", "'b' has no value on line 4":
        assert expected_message in stdout
    assert """--read '"area, m²=decimal-comma"'""" in stderr
    status, stdout, _ = table_cli("t.csv", "--read", '"area, m²=decimal-comma"')
    assert status == 0
    assert "area, m² number 0 513 to 2862" in stdout


@pytest.mark.parametrize(
    ("read_option", "expected_message"),
    [("zone=txt", "Did you mean 'text'"), ("zon=text", "Did you mean 'zone'"), ("zone", "COLUMN=KIND")],
)
def test_invalid_read_option_is_rejected(table_cli, read_option, expected_message):
    status, _, stderr = table_cli("--example", "--read", read_option)
    assert status == 2
    assert expected_message in stderr
