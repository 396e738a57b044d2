"""examples/lasso.ipynb runs from top to bottom."""

import importlib.metadata
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager
from nbclient import NotebookClient


@pytest.fixture
def notebook(root):
    return nbformat.read(root / "examples/lasso.ipynb", as_version=4)


def get_code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_every_cell_displays_its_result(notebook, tmp_path):
    nbformat.validate(notebook)
    assert not any(cell.outputs for cell in get_code_cells(notebook))
    importlib.metadata.version("shrinkage")  # otherwise the first cell would run pip
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    setup, *outputs = (cell.outputs for cell in get_code_cells(notebook))
    assert setup == []
    (player,), (plot,), (two_classes,), (results,) = (
        [output.data for output in cell_outputs if "data" in output] for cell_outputs in outputs
    )
    assert "data-shrinkage-" in player["text/html"]
    assert "image/png" in plot
    assert "deviance" in two_classes["text/html"]
    assert '<th scope="col">lasso</th>' in results["text/html"]
    assert "Warning" not in "".join(output.get("text", "") for cell in outputs for output in cell)


@pytest.mark.parametrize("imported_version", ["3.10.0", "3.11.0"])
def test_first_cell_installs_and_requests_restart(notebook, monkeypatch, imported_version):
    version = Mock(side_effect=[importlib.metadata.PackageNotFoundError(), "3.11.0"])
    monkeypatch.setattr(importlib.metadata, "version", version)
    monkeypatch.setitem(sys.modules, "matplotlib", SimpleNamespace(__version__=imported_version))
    shell, source = Mock(), TransformerManager().transform_cell(get_code_cells(notebook)[0].source)
    if imported_version == "3.11.0":
        exec(source, {"get_ipython": lambda: shell})
    else:
        with pytest.raises(SystemExit, match="Restart the session"):
            exec(source, {"get_ipython": lambda: shell})
    shell.run_line_magic.assert_called_once_with("pip", 'install --quiet "git+{REPOSITORY}"')
