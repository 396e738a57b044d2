"""Import Manim without side effects, or report the commands that install it."""

import logging
import shlex
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from importlib import import_module
from importlib.util import find_spec

from shrinkage.errors import ShrinkageError

REQUIREMENT = "manim[typst]>=0.22,<0.23"
# Build dependencies of Manim's Cairo and Pango bindings, which pip compiles on Linux and macOS.
_SYSTEM_PACKAGES = {
    "apt-get": "sudo apt-get install build-essential pkg-config python3-dev libcairo2-dev libpango1.0-dev",
    "dnf": "sudo dnf install gcc pkgconf-pkg-config python3-devel cairo-devel pango-devel",
    "pacman": "sudo pacman -S --needed base-devel cairo pango",
    "zypper": "sudo zypper install gcc pkg-config python3-devel cairo-devel pango-devel",
    "apk": "sudo apk add build-base pkgconf python3-dev cairo-dev pango-dev",
}


def require_manim() -> None:
    """Import Manim and Typst.

    Raises
    ------
    ShrinkageError
        If either is missing, or Manim's version is not 0.22. The message lists the install commands.
    """
    try:
        if "manim" not in sys.modules:
            # On import, Manim reads manim.cfg from the working directory and reconfigures the root logger.
            with (
                tempfile.TemporaryDirectory() as empty_directory,
                chdir(empty_directory),
                preserve_logging(),
                warnings.catch_warnings(action="ignore"),
            ):
                import_module("manim")
        version = import_module("manim").__version__
        import_module("typst")
    except ImportError as error:
        raise ShrinkageError(
            f"Films require Manim, which failed to import ({error}). {_format_install_hint()}"
        ) from None
    if not version.startswith("0.22."):
        raise ShrinkageError(
            f"Films require Manim 0.22, but version {version} is installed. {_format_install_hint()}"
        )


def _get_install_commands() -> list[str]:
    if sys.platform == "darwin":
        system_commands = ["brew install cairo pango pkg-config"]
    else:
        system_commands = [command for program, command in _SYSTEM_PACKAGES.items() if shutil.which(program)][
            :1
        ]
    python = sys.executable
    if find_spec("pip"):
        pip_commands = [[python, "-m", "pip", "install", REQUIREMENT]]
    elif shutil.which("uv"):
        pip_commands = [["uv", "pip", "install", "--python", python, REQUIREMENT]]
    else:
        pip_commands = [[python, "-m", "ensurepip"], [python, "-m", "pip", "install", REQUIREMENT]]
    if sys.platform == "win32":
        return [
            subprocess.list2cmdline(command).replace(REQUIREMENT, f'"{REQUIREMENT}"')
            for command in pip_commands
        ]
    return system_commands + [shlex.join(command) for command in pip_commands]


def _format_install_hint() -> str:
    commands = "".join(f"    {command}\n" for command in _get_install_commands())
    return f"Install it with:\n{commands}In a checkout, `make films` runs these commands."


@contextmanager
def preserve_logging() -> Iterator[None]:
    """Restore the levels and handlers of the loggers that Manim modifies."""
    loggers = map(logging.getLogger, (None, "manim", "PIL", "matplotlib", "libav"))
    saved_states = [(logger, logger.level, logger.handlers[:]) for logger in loggers]
    try:
        yield
    finally:
        for logger, level, handlers in saved_states:
            logger.setLevel(level)
            logger.handlers[:] = handlers
