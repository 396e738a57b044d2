"""The declared requirements and the CI workflow."""

import re
import tomllib

import yaml
from packaging.requirements import Requirement

# Colab's versions, except for markdown-it-py, which is the one that Jupyter Book 1 requires.
PREINSTALLED_VERSIONS = {
    "markdown-it-py": "3.0.0",
    "numpy": "2.1.3",
    "pandas": "2.2.3",
    "pillow": "11.3.0",
    "scikit-learn": "1.6.1",
    "scipy": "1.16.3",
}


def test_requirements_accept_preinstalled_versions(root):
    dependencies = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    specifiers = {requirement.name: requirement.specifier for requirement in map(Requirement, dependencies)}
    assert [name for name, version in PREINSTALLED_VERSIONS.items() if version not in specifiers[name]] == []


def test_workflow_runs_same_quick_tests_as_makefile(root):
    jobs = yaml.safe_load((root / ".github/workflows/tests.yml").read_bytes())["jobs"]
    recipe = re.search(r"^test-fast:.*?\n\n", (root / "Makefile").read_text("utf-8"), re.M | re.S)[0]
    expected_paths = re.findall(r"tests/\S+", recipe)
    assert expected_paths
    assert re.findall(r"tests/\S+", jobs["quick"]["steps"][-1]["run"]) == expected_paths
