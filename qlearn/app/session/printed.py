"""Keeps the end of what a student's code prints, on its way to the terminal."""

from __future__ import annotations

from typing import Any, TextIO

KEPT = 4000  # characters


class Printed:
    def __init__(self, terminal: TextIO | None) -> None:
        self.terminal = terminal  # there is none after a double click on Windows
        self.text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text)[-KEPT:]
        return self.terminal.write(text) if self.terminal else len(text)

    def flush(self) -> None:
        if self.terminal:
            self.terminal.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.terminal, name)
