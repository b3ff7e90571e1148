"""Sends each key to its menu item, the robot or the cursor, unless it is being typed in a field."""

from __future__ import annotations

import tkinter as tk
from functools import partial
from tkinter import ttk
from typing import TYPE_CHECKING

from qlearn.gui import platform

if TYPE_CHECKING:
    from qlearn.gui.window import Window

ARROWS = {"up": 0, "right": 1, "down": 2, "left": 3}
SAME_KEYS = {"equal": "plus", "kp_add": "plus", "kp_subtract": "minus", "kp_enter": "return"}
SHIFT = 0x1


def bind_keys(window: Window) -> None:
    window.root.bind("<Key>", partial(_pressed, window, False))
    window.root.bind(f"<{platform.command_key(window.root)}-Key>", partial(_pressed, window, True))


def _pressed(window: Window, with_control: bool, event: tk.Event[tk.Misc]) -> None:
    widget, board, state = event.widget, window.screen.board, int(event.state)
    key = SAME_KEYS.get(event.keysym.lower(), event.keysym.lower())
    if not isinstance(widget, tk.Misc):  # Tk's own copy of the menu bar
        return
    if with_control:
        key = "y" if key == "z" and state & SHIFT else key
    elif state & platform.modifier_mask(board):
        return
    elif key == "escape" or (key == "return" and widget is window.screen.strip.reward):
        window.leave_field()
    elif _is_for(widget, key):
        return
    elif key in ARROWS and state & SHIFT:
        board.move_cursor(ARROWS[key], window.bench.run.state)
    elif key in ARROWS:
        window.act(partial(window.bench.steer, ARROWS[key]))
    elif key == "return" and board.pointed is not None:
        window.press(board.pointed, bool(state & SHIFT))
    if action := window.menu.shortcuts.get((with_control, key)):
        action()


def _is_for(widget: object, key: str) -> bool:
    """Does the widget with the focus use this key itself?"""
    if isinstance(widget, tk.Entry):
        return not (key.startswith("f") and key[1:].isdigit())
    if key in ARROWS:
        return isinstance(widget, (tk.Scale, ttk.Notebook, ttk.Radiobutton, tk.Text))
    return key == "space" and isinstance(widget, (ttk.Button, ttk.Radiobutton))
