"""The installed program, outside the checkout, in a project that has its own models/ directory."""

import itertools
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.tags import compatible_tags, cpython_tags
from packaging.utils import parse_wheel_filename

SOURCE = ("assets", "models", "scenes", "shrinkage")


def run_command(*command, **settings):
    result = subprocess.run(command, capture_output=True, text=True, **settings)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def uv(root):
    return shutil.which("uv", path=root / ".tools/bin") or "uv"


@pytest.fixture(scope="module")
def checkout(root, tmp_path_factory):
    directory = tmp_path_factory.mktemp("checkout")
    for name in SOURCE:
        shutil.copytree(root / name, directory / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(root / name, directory)
    run_command("git", "init", cwd=directory)
    run_command("git", "add", ".", cwd=directory)
    run_command(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "commit",
        "-m",
        "Copy",
        cwd=directory,
    )
    return directory


@pytest.fixture(scope="module")
def wheel(uv, checkout, tmp_path_factory):
    directory = tmp_path_factory.mktemp("dist")
    run_command(uv, "build", "--python", sys.executable, "--out-dir", directory, checkout)  # via the sdist
    return next(directory.glob("*.whl"))


def test_wheel_contains_every_source_file_in_one_package(wheel, checkout):
    tracked = [
        name
        for name in run_command("git", "ls-files", *SOURCE, cwd=checkout).split()
        if not name.endswith(".pyi")
    ]
    expected = {name if name.startswith("shrinkage/") else f"shrinkage/{name}" for name in tracked}
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == expected


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_package_does_not_shadow_local_models(uv, wheel, checkout, tmp_path, source):
    environment, book = tmp_path / "environment", tmp_path / "book"
    run_command(sys.executable, "-m", "venv", "--without-pip", environment)
    package = wheel if source == "wheel" else f"git+{checkout.as_uri()}"
    run_command(uv, "pip", "install", "--no-deps", "--python", environment / "bin/python", package)
    # Reuse this environment's libraries; its editable install of the checkout is not inherited.
    (next(environment.glob("lib/*/site-packages")) / "libraries.pth").write_text(
        sysconfig.get_path("purelib")
    )
    (book / "models").mkdir(parents=True)
    (book / "models/__init__.py").write_text("IS_LOCAL = True\n")
    output = run_command(
        environment / "bin/shrinkage", "lasso_path", "--size", "320x180", "--points", "5", cwd=book
    )
    assert [(book / name).stat().st_size > 0 for name in output.split()] == [True] * 3
    script = "import models, shrinkage.models as installed; print(models.IS_LOCAL, installed.__file__)"
    assert run_command(environment / "bin/python", "-c", script, cwd=book).startswith(f"True {environment}")


def test_lock_has_wheels_for_every_supported_python(uv, root):
    last_environment = tomllib.loads((root / "pyproject.toml").read_text())["tool"]["uv"]["environments"][-1]
    newest = int(re.search(r"3\.(\d+)", last_environment)[1])
    locked = tomllib.loads((root / "uv.lock").read_text())["package"]
    wheels = {
        (package["name"], package["version"]): [
            Path(wheel["url"]).name for wheel in package.get("wheels", ())
        ]
        for package in locked
    }
    exported = run_command(
        uv, "export", "--frozen", "--no-hashes", "--no-emit-project", cwd=root
    ).splitlines()
    requirements = [Requirement(line) for line in exported if line[0].isalpha()]
    for minor, machine in itertools.product(range(11, newest + 1), ("x86_64", "aarch64")):
        platforms = [f"manylinux_2_{glibc}_{machine}" for glibc in range(17, 37)]  # up to Debian 12's
        supported_tags = {
            *cpython_tags((3, minor), [f"cp3{minor}"], platforms),
            *compatible_tags((3, minor), None, platforms),
        }
        python = {
            "python_version": f"3.{minor}",
            "python_full_version": f"3.{minor}.0",
            "sys_platform": "linux",
        }
        for requirement in (item for item in requirements if not item.marker or item.marker.evaluate(python)):
            names = wheels[requirement.name, str(requirement.specifier).removeprefix("==")]
            assert any(parse_wheel_filename(name)[3] & supported_tags for name in names), (
                requirement,
                minor,
                machine,
            )


def test_the_lock_names_only_pypi(root):
    hosts = set(re.findall(r'"\w+://([^/"]*)', (root / "uv.lock").read_text()))
    assert hosts == {"pypi.org", "files.pythonhosted.org"}


def test_make_passes_python_to_uv(root, tmp_path):
    shutil.copy(root / "Makefile", tmp_path)
    (tmp_path / ".tools/bin").mkdir(parents=True)
    (tmp_path / ".tools/bin/uv").write_text('#!/bin/sh\necho "uv uses $UV_PYTHON"; exit 1\n')
    (tmp_path / ".tools/bin/uv").chmod(0o755)
    for name in "pyproject.toml", "uv.lock":
        (tmp_path / name).touch()
    result = subprocess.run(["make", "PYTHON=/opt/python3.15"], cwd=tmp_path, capture_output=True, text=True)
    assert "uv uses /opt/python3.15" in result.stdout


def test_find_chrome_searches_macos_applications(root, tmp_path):
    chrome = tmp_path / "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
    chrome.parent.mkdir(parents=True)
    chrome.touch(mode=0o755)
    output = run_command(
        "/bin/sh", root / "scripts/find-chrome.sh", env={"HOME": str(tmp_path), "PATH": str(tmp_path)}
    )
    assert output.startswith((str(chrome), "/Applications/"))  # on macOS, the system Chrome takes precedence
