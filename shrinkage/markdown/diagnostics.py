"""An error with its location in a page."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class PageDiagnostic:
    """An error `message` at the 1-based `line` of `file`."""

    file: Path
    line: int
    message: str
    exit_status: int = 2  # 2: invalid input; 1: a false claim, stale output or a failed render

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"
