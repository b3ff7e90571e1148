"""The main window: it joins the widgets (screen.py) to the state behind them (the Bench)."""

from __future__ import annotations

import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import ttk

from qlearn.cells import Cell, parse_reward
from qlearn.gui import platform
from qlearn.gui.file_actions import FileActions
from qlearn.gui.keyboard import bind_keys
from qlearn.gui.menus import MenuBar, all_menus
from qlearn.gui.pacer import Pacer
from qlearn.gui.screen import Screen
from qlearn.gui.theme import Theme
from qlearn.workbench.bench import Bench
from qlearn.workbench.brush import cells_between, paint_for


class Window:
    def __init__(self, root: tk.Tk, bench: Bench) -> None:
        self.root, self.bench = root, bench
        self.theme = Theme(root)
        self.keeps_q = tk.BooleanVar(root, False)
        self.pacer = Pacer(root, bench, lambda: self.screen.drawing())
        self.files = FileActions(self.theme, bench, self.act)
        self.screen: Screen = Screen(self.theme, bench, self)
        self.menu = MenuBar(root, all_menus(self), self.act)
        self._paint: Cell | None = None  # of the stroke being drawn
        self._last_cell = 0
        self._stroke_has_begun = False

        bind_keys(self)
        root.bind("<ButtonRelease-1>", self._clicked)
        root.protocol("WM_DELETE_WINDOW", self.close)
        platform.handle_quit_menu(root, self.close)
        self.screen.board.focus_set()
        self.pacer.redraw()

    def act(self, action: Callable[[], object]) -> None:
        """Do what the person asked, show any trouble, and redraw."""
        self.bench.notice.dismiss()
        self.screen.settings.apply_typing()
        with self.bench.catching():
            action()
        self.pacer.redraw()

    def button(self, action: Callable[[], object]) -> Callable[[], None]:
        return partial(self.act, action)

    def _clicked(self, event: tk.Event[tk.Misc]) -> None:
        """After a click on a button or a tab, the keys belong to the grid again."""
        if isinstance(event.widget, (ttk.Button, ttk.Radiobutton, ttk.Notebook, tk.Scale)):
            self.screen.board.focus_set()

    def leave_field(self) -> None:
        self.screen.board.focus_set()
        self.act(lambda: parse_reward(self.screen.strip.reward.get()))

    # Drawing on the map

    def press(self, state: int, second_button: bool) -> None:
        def begin() -> None:
            under = self.bench.run.now.cells[state]
            tool, reward = self.screen.palette.tool.get(), self.screen.strip.reward.get()
            self._paint = paint_for(tool, under, reward, second_button)
            self._stroke(state)

        self._paint, self._last_cell, self._stroke_has_begun = None, state, False
        if state < len(self.bench.run.now.cells):
            self.act(begin)

    def drag(self, state: int) -> None:
        size = len(self.bench.run.now.cells)
        if self._paint and state != self._last_cell and max(state, self._last_cell) < size:
            self.act(partial(self._stroke, state))

    def _stroke(self, state: int) -> None:
        cells = cells_between(self.bench.run.now, self._last_cell, state)
        self._last_cell = state
        if self._paint:
            with self.bench.editing() as desk:
                paint = dict.fromkeys(cells, self._paint)
                self._stroke_has_begun |= desk.paint(paint, self._stroke_has_begun)

    def undo(self) -> None:
        self._stroke_has_begun = False  # if a drag goes on, that is a new edit
        with self.bench.editing() as desk:
            desk.undo()

    def redo(self) -> None:
        with self.bench.editing() as desk:
            desk.redo()

    def clear(self) -> None:
        with self.bench.editing() as desk:
            desk.clear()
        self.bench.notice.say("Cleared. Edit > Undo brings the map back; Reset forgets its values.")

    # Other controls

    def set_option(self, name: str, text: str) -> None:
        with self.bench.catching():
            self.bench.notice.say("")
            self.bench.set_option(name, text)
        self.pacer.redraw()

    def set_delay(self, delay: float) -> None:
        self.bench.player.set_delay(delay)
        self.pacer.redraw()

    def keep_q(self) -> None:
        self.bench.code.keeps_q = self.keeps_q.get()

    def copy_learner(self) -> None:
        self.files.copy_code(self.bench.code.learner.path, "my_learner.py")

    def test_drive(self) -> None:
        self.bench.test_drive()
        self.screen.tabs.select(self.screen.progress)

    def check(self) -> None:
        from qlearn.gui.check_window import CheckWindow  # here, so that the window opens sooner

        planner, learner = self.bench.code.planner, self.bench.code.learner.path
        task = "planner" if planner else learner.stem.removeprefix("my_")
        CheckWindow(self.theme, planner.path if planner else learner, task)

    def compare(self) -> None:
        from qlearn.gui.compare_window import CompareWindow

        CompareWindow(self.theme, lambda: self.bench.desk)

    def close(self) -> None:
        if self.files.may_discard():
            self.pacer.stop()
            self.root.destroy()
