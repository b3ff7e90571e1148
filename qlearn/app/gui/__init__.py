"""The window: the only code that imports tkinter. docs/code.md follows a step through it."""
