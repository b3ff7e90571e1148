"""The strip under the grid: the reward field, the buttons and the delay slider."""

from __future__ import annotations

import tkinter as tk
from collections.abc import Callable, Mapping
from tkinter import ttk

from qlearn.app.gui.theme import PANEL, Theme
from qlearn.app.pictures.colours import INK, ROBOT, RULE

# Seconds, notch by notch: finer near 0, so that every power of ten is easy to reach.
DELAYS = (0, 1e-4, 2e-4, 5e-4, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5, 1)


class Strip(ttk.Frame):
    def __init__(
        self,
        parent: tk.Misc,
        commands: Mapping[str, Callable[[], object]],
        on_delay: Callable[[float], None],
        delay: float,
    ) -> None:
        super().__init__(parent)
        self.on_delay = on_delay
        ttk.Label(self, text="Reward").pack(side="left")
        self.reward = ttk.Entry(self, width=6, justify="right")
        self.reward.insert(0, "10")
        self.reward.pack(side="left", padx=("3p", "8p"))
        self.buttons = {
            name: ttk.Button(self, text=name, command=command, width=6)
            for name, command in commands.items()
        }
        for button in self.buttons.values():
            button.pack(side="left", padx="1.5p")

        ttk.Label(self, text="Delay").pack(side="left", padx=("8p", "3p"))
        self.speed = ttk.Label(self, width=14, font="small")
        self.speed.pack(side="right", padx=("4p", 0))
        self.slider = tk.Scale(
            self, to=len(DELAYS) - 1, orient="horizontal", showvalue=False, takefocus=True
        )
        self.slider.configure(background=ROBOT, activebackground=ROBOT, foreground=INK)
        self.slider.configure(troughcolor=RULE, highlightbackground=PANEL, highlightcolor=ROBOT)
        self.slider.configure(borderwidth=0, sliderrelief="flat", command=self._slid)
        self.slider.set(DELAYS.index(delay))
        self.slider.pack(side="left", fill="x", expand=True)
        self._show_delay(delay)

    def fit(self, theme: Theme) -> None:
        self.slider.configure(width=theme.em(1.2), sliderlength=theme.em(1.3), length=theme.em(6))

    def nudge(self, notches: int) -> None:
        self.slider.set(self.slider.get() + notches)

    def _slid(self, notch: str) -> None:
        delay = DELAYS[int(float(notch))]
        self._show_delay(delay)
        self.on_delay(delay)

    def _show_delay(self, delay: float) -> None:
        rate = f"{1 / delay:,.0f} step{'s' * (delay < 1)}/s" if delay else "flat out"
        self.speed.configure(text=f"{delay:g} s\n{rate}")

    def show(self, running: bool, can_go_back: bool) -> None:
        self.buttons["Start"].configure(text="Pause" if running else "Start")
        self.buttons["Back"].state(["!disabled" if can_go_back else "disabled"])
