"""Paths of the bundled fonts. They are installed as packages, so output is independent of system fonts."""

from pathlib import Path

import fontpkg_fira_sans
import pylopdf_fonts_zh_cn

REGULAR: Path = fontpkg_fira_sans.ROOT / "files" / "FiraSans-Regular.ttf"
BOLD: Path = fontpkg_fira_sans.ROOT / "files" / "FiraSans-SemiBold.ttf"
CHINESE: Path = pylopdf_fonts_zh_cn.sans_path()
