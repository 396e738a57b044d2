import pytest

from shrinkage.data import load_table
from shrinkage.errors import UsageError
from shrinkage.settings.data import DataOptions


@pytest.fixture
def loader(tmp_path):
    """A function that loads a source. A str or bytes source is first written to a file."""

    def load_source(source, **options):
        if isinstance(source, str | bytes):
            path = tmp_path / "table.csv"
            path.write_bytes(source.encode() if isinstance(source, str) else source)
            source = path
        return load_table(DataOptions(source, **options))

    return load_source


@pytest.fixture
def error_message(loader):
    """A function that returns the message of the UsageError that loading a source raises."""

    def capture_error(source, **options):
        with pytest.raises(UsageError) as error_info:
            loader(source, **options)
        return str(error_info.value)

    return capture_error
