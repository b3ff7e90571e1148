"""Every workaround for a platform, each with its reason."""

from __future__ import annotations

import shlex
import subprocess
import sys
import tkinter as tk
from collections.abc import Callable
from contextlib import suppress


def before_tk_starts() -> None:
    if sys.platform == "win32":
        import ctypes

        # Otherwise Windows stretches the window on a dense screen, and it blurs.
        with suppress(AttributeError, OSError):  # Windows 7 has no such call
            ctypes.windll.shcore.SetProcessDpiAwareness(1)


def system(widget: tk.Misc) -> str:
    """x11, win32 or aqua."""
    return str(widget.tk.call("tk", "windowingsystem"))


def second_button(widget: tk.Misc) -> list[str]:
    # Right click is button 2 on macOS with Tk 8.6, and 3 elsewhere; the virtual event knows.
    return ["<<ContextMenu>>", *["<Control-Button-1>"] * (system(widget) == "aqua")]


def wheel(widget: tk.Misc) -> list[str]:
    # Under X11, Tk 8.6 reports the wheel as buttons 4 and 5. Nothing depends on the wheel.
    as_buttons = system(widget) == "x11" and tk.TkVersion < 8.7
    return ["<Button-4>", "<Button-5>"] if as_buttons else ["<MouseWheel>"]


def command_key(widget: tk.Misc) -> str:
    return "Command" if system(widget) == "aqua" else "Control"


def menu_text(widget: tk.Misc, label: str, key: str) -> tuple[str, str]:
    """A menu item's label and accelerator."""
    # macOS acts on an accelerator itself: a second time, before Tk 8.6.13, and even while the
    # key is being typed into a field. So there the key is only mentioned.
    if key and system(widget) == "aqua":
        return f"{label} ({key.replace('Ctrl+', '⌘')})", ""
    return label, key


def modifier_mask(widget: tk.Misc) -> int:
    """The bits of event.state for Control, Alt and Command. On Windows, 0x8 is Num Lock."""
    return 0x4 | {"win32": 0x20000, "aqua": 0x18}.get(system(widget), 0x8)


def text_size(widget: tk.Misc) -> float:
    """The size of ordinary text, in pixels. macOS scales by itself, and reports 72 dpi."""
    return 13.0 if system(widget) == "aqua" else 13 * max(1.0, widget.winfo_fpixels("1i") / 96)


def handle_quit_menu(root: tk.Tk, close: Callable[[], None]) -> None:
    # Command-Q would otherwise end the program without asking about unsaved work.
    if system(root) == "aqua":
        root.createcommand("::tk::mac::Quit", close)


def shell_line(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
