"""Lays out the widgets, and shows the bench's state in them."""

from __future__ import annotations

import tkinter as tk
from tkinter import ttk
from typing import TYPE_CHECKING

from qlearn.errors import LearnerFault
from qlearn.gui.board import Board
from qlearn.gui.inset import Inset
from qlearn.gui.palette import Palette
from qlearn.gui.progress_tab import ProgressTab
from qlearn.gui.settings_tab import SettingsTab
from qlearn.gui.status import Status
from qlearn.gui.strip import Strip
from qlearn.gui.theme import HEIGHT, LOWEST, NARROWEST, WIDTH, Theme
from qlearn.gui.why_tab import WhyTab
from qlearn.jobs import Job
from qlearn.pictures.views import VIEWS
from qlearn.workbench.bench import Bench
from qlearn.workbench.brush import TOOLS

if TYPE_CHECKING:
    from qlearn.gui.window import Window


class Screen(ttk.Frame):
    def __init__(self, theme: Theme, bench: Bench, window: Window) -> None:
        super().__init__(theme.root, padding="5p")
        self.theme, self.bench = theme, bench
        self.view = tk.StringVar(self, "values")
        self.shows_route = tk.BooleanVar(self, False)
        self.learner = tk.StringVar(self)  # ticks the running one in the menu
        self._fault_shown: LearnerFault | None = None

        redraw, button = window.pacer.redraw, window.button
        self.palette = Palette(self, button(lambda: None))
        self.board = Board(self, theme, window.press, window.drag, self.show_pointed, redraw)
        self.side = ttk.Frame(self)
        self.inset = Inset(self.side)
        self.tabs = ttk.Notebook(self.side)
        self.why = WhyTab(self.tabs)
        self.progress = ProgressTab(
            self.tabs, theme, button(lambda: None), button(window.test_drive)
        )
        self.settings = SettingsTab(self.tabs, window.set_option)
        commands = {
            "Start": bench.start_or_pause,
            "Back": bench.back,
            "Step": bench.step,
            "Skip": bench.skip,
            "Reset": bench.reset,
            "Clear": window.clear,
        }
        buttons = {name: button(command) for name, command in commands.items()}
        self.strip = Strip(self, buttons, window.set_delay, bench.player.delay)
        self.status = Status(self)

        for tab, name in (
            (self.why, "Why"),
            (self.progress, "Progress"),
            (self.settings, "Settings"),
        ):
            self.tabs.add(tab, text=name)
        self.tabs.bind("<<NotebookTabChanged>>", lambda event: redraw())
        self.side.pack_propagate(False)
        self.inset.pack(fill="x")
        self.tabs.pack(fill="both", expand=True, pady=("5p", 0))
        self.palette.grid(row=0, column=0, sticky="n")
        self.board.grid(row=0, column=1, sticky="nsew", padx="5p")
        self.side.grid(row=0, column=2, sticky="ns")
        self.strip.grid(row=1, columnspan=3, sticky="ew", pady="4p")
        self.status.grid(row=2, columnspan=3, sticky="ew")
        self.columnconfigure(1, weight=1)
        self.rowconfigure(0, weight=1)
        self.pack(fill="both", expand=True)
        self._fit()

    def _fit(self) -> None:
        theme, root = self.theme, self.theme.root
        self.side.configure(width=theme.em(25))
        self.inset.configure(height=theme.em(13))
        for widget in (self.palette, self.strip, self.status, self.why):
            widget.fit(theme)
        # Leave room for the title bar, the menu and a task bar.
        width = min(theme.em(WIDTH), root.winfo_screenwidth() - 8)
        height = min(theme.em(HEIGHT), root.winfo_screenheight() - theme.em(2.3) - 60)
        root.minsize(min(theme.em(NARROWEST), width), min(theme.em(LOWEST), height))
        if root.state() != "zoomed":
            root.geometry(f"{width}x{height}")

    def scale_text(self, direction: int) -> None:
        self.theme.resize(self.theme.size + direction * max(1, self.theme.usual // 6))
        self._fit()

    def next_view(self) -> None:
        names = list(VIEWS)
        self.view.set(names[(names.index(self.view.get()) + 1) % len(names)])
        self.bench.notice.say(f"View: {VIEWS[self.view.get()].title}.")

    def next_tab(self) -> None:
        self.tabs.select((self.tabs.index("current") + 1) % 3)

    def is_open(self, tab: tk.Misc) -> bool:
        return str(self.tabs.select()) == str(tab)

    # Showing

    def drawing(self) -> Job[None]:
        """One whole frame. The quick parts come first; a large grid then takes a few slices."""
        self.show_robot_and_text()
        yield
        scene = yield from self.bench.scene()
        yield from self.board.drawing(scene, self.view.get())
        self.board.show_route(self.shows_route.get())
        if self.is_open(self.progress):
            yield
            self.progress.show(self.bench.run, self.bench.analyst, self.bench.drive)

    def show_robot_and_text(self) -> None:
        bench = self.bench
        spot, activity = bench.activity.spot(), bench.activity
        bench.analyst.follow(bench.run)
        self.board.fit(spot.world)
        self.board.show_robot(spot.robot if spot.shows_robot else None)
        self.inset.show(spot, activity.row)
        can_go_back = activity is bench.learning and bench.learning.history.can_go_back
        self.strip.show(bench.player.running, can_go_back)

        if bench.fault:
            self.why.show_fault(bench.fault)
            if bench.fault is not self._fault_shown:
                self.tabs.select(self.why)
        elif self.is_open(self.why):
            self.why.show_story(activity.story())
        if self.is_open(self.settings):
            self.settings.show(bench.run)
        self._fault_shown = bench.fault

        counter = activity.counter()
        if activity is bench.learning:
            counter += f"   Seed {bench.run.world.settings.seed}   {bench.code.running}"
        self.status.show(counter, *self._message())
        self._show_cell()
        self.learner.set(str(bench.run.code.path))
        name = bench.run.world.title or bench.desk.path.name
        title = f"{name}{' *' * bench.desk.has_unsaved_drawing} - qgrid"
        if title != self.theme.root.title():
            self.theme.root.title(title)

    def _message(self) -> tuple[str, bool]:
        bench, analyst = self.bench, self.bench.analyst
        if bench.notice.text:
            return bench.notice.text, bench.notice.is_warning
        if bench.fault:
            return f"Paused. {bench.fault.headline}", True
        if VIEWS[self.view.get()].needs_answer and not bench.solution_for(
            bench.activity.spot().world
        ):
            if analyst.answer and analyst.answer.unbounded:
                return str(analyst.answer.unbounded), True
            if analyst.answer:
                return "The exact answer is known only for the present map.", False
            return "Working out the exact answer…", False
        tool = TOOLS[self.palette.tool.get()]
        hint = f"Click or drag to {tool}; right-click to place a reward. Arrow keys steer."
        if analyst.diagnoses and bench.activity is bench.learning:
            first = analyst.diagnoses[0]
            return (
                (f"{first.message}\n{hint}", False)
                if first.id == "no-reward"
                else (first.message, True)
            )
        return hint, False

    def show_pointed(self) -> None:
        self._show_cell()
        if self.shows_route.get():
            self.board.show_route(True)

    def _show_cell(self) -> None:
        bench, state = self.bench, self.board.pointed
        world = bench.activity.spot().world
        if state is None or state >= len(world.cells) or not world.can_stand(state):
            self.status.hide_cell()
        else:
            q, visits = bench.activity.row(state), bench.learning.visits()[state]
            self.status.show_cell(world, state, q, visits, bench.solution_for(world))
