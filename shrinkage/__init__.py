"""Animations and figures for chapters on the lasso, ridge and the elastic net."""

import sys
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036 (a checkout can be run by any Python)
    raise SystemExit("Shrinkage needs Python 3.11 or later. Run `make`, which finds one.")

# A wheel holds models, scenes and assets inside this package; a checkout keeps them beside it.
_here = Path(__file__).parent
if not (_here / "models").is_dir():
    __path__.append(str(_here.parent))

from shrinkage.api import Rendered, SceneDisplay, plot_scene, render  # noqa: E402
from shrinkage.errors import ShrinkageError, UsageError  # noqa: E402

__all__ = ["Rendered", "SceneDisplay", "ShrinkageError", "UsageError", "plot_scene", "render"]
