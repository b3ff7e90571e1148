"""Notices that a student has saved a file."""

from __future__ import annotations

import codeop
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from qlearn.plugins.source import PACKAGE


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None  # some editors remove a file for a moment as they save it


class Watch:
    def __init__(self, path: Path, imported: Iterable[Path] = ()) -> None:
        self.path = path
        self.loaded = {file: _stamp(file) for file in (path, PACKAGE / "learner.py", *imported)}
        self.seen = self.loaded
        self.saved: list[Path] = []

    def also(self, files: Iterable[Path]) -> None:
        self.loaded = {**{file: _stamp(file) for file in files}, **self.loaded}

    def was_saved(self) -> bool:
        """True once for each change, and only when the files have stopped changing."""
        before, self.seen = self.seen, {file: _stamp(file) for file in self.loaded}
        if self.seen == self.loaded or self.seen != before or self.seen[self.path] is None:
            return False
        self.saved = [file for file in self.seen if self.seen[file] != self.loaded[file]]
        self.loaded = self.seen
        return True


def is_half_written(path: Path, last_good: str) -> bool:
    """Does the file simply stop short, rather than hold a mistake?"""
    try:
        text = path.read_text("utf-8-sig", "replace")
        code, good = text.rstrip(), "\n".join(last_good.splitlines()).rstrip()
        if not code or (code != good and good.startswith(code)):
            return True
        if text.endswith("\n") and code.count("\n") >= good.count("\n"):
            return False
        return codeop.compile_command(code, symbol="exec") is None
    except SyntaxError as error:
        return (error.lineno or 0) > code.count("\n")
    except (OSError, ValueError):
        return True
