"""Puts shapes on a Canvas, touching only what changed since last time."""

from __future__ import annotations

import tkinter as tk
from collections.abc import Sequence
from typing import Any

from qlearn.app.gui.theme import Theme
from qlearn.app.pictures.chart import Chart, chart_shapes
from qlearn.app.pictures.colours import FADED, PAPER, paler
from qlearn.app.pictures.shapes import Shape, text


class Layer:
    """A list of shapes, and the canvas items that show it."""

    __slots__ = ("canvas", "family", "items", "shapes", "tag")

    def __init__(self, canvas: tk.Canvas, family: str, tag: str = "") -> None:
        self.canvas, self.family, self.tag = canvas, family, tag
        self.shapes: Sequence[Shape] = ()
        self.items: list[int] = []

    def show(self, shapes: Sequence[Shape]) -> None:
        # Calling Tk directly skips tkinter's option handling, which would take most of the time.
        call, canvas = self.canvas.tk.call, str(self.canvas)
        kept = 0
        for old, new, item in zip(self.shapes, shapes, self.items):
            if old.kind != new.kind:
                break
            if old.points != new.points:
                call(canvas, "coords", item, new.points)
            if old[2:] != new[2:]:
                call(canvas, "itemconfigure", item, *self._options(new))
            kept += 1
        if self.items[kept:]:
            call(canvas, "delete", *self.items[kept:])
        self.items[kept:] = [
            call(canvas, "create", new.kind, new.points, *self._options(new))
            for new in shapes[kept:]
        ]
        self.shapes = shapes

    def _options(self, shape: Shape) -> tuple[Any, ...]:
        fill = paler(shape.colour, 0.16) if shape.faint else shape.colour
        common = ("-fill", fill, "-tags", (self.tag, shape.tag))
        if shape.kind == "text":
            font = (self.family, -max(shape.size, 1), "bold" if shape.bold else "normal")
            words = ("-text", shape.text, "-font", font, "-anchor", shape.anchor)
            return (*common, *words, "-angle", 90 * shape.upright)
        if shape.kind == "line":
            return (*common, "-width", shape.width, "-dash", shape.dash)
        return (*common, "-outline", shape.edge, "-width", shape.width)


class ChartCanvas(tk.Canvas):
    def __init__(self, parent: tk.Misc, theme: Theme) -> None:
        super().__init__(parent, background=PAPER, highlightthickness=0, width=1, height=1)
        self.theme = theme
        self.layer = Layer(self, theme.family)
        self.chart: Chart | str = ""
        self.bind("<Configure>", lambda event: self.show(self.chart))

    def show(self, chart: Chart | str) -> None:
        """Draw a chart, or say why there is none."""
        self.chart = chart
        width, height = self.winfo_width(), self.winfo_height()
        if isinstance(chart, str):
            self.layer.show([text(width / 2, height / 2, chart, self.theme.size, FADED)])
        else:
            self.layer.show(chart_shapes(chart, width, height, self.theme.size))
