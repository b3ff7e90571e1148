"""A message that stands in the status line for a while."""

from __future__ import annotations

from time import perf_counter


class Notice:
    def __init__(self) -> None:
        self.say("")

    def say(self, text: str) -> None:
        self.text, self.is_warning = text, False
        self._since = perf_counter()

    def warn(self, text: str) -> None:
        self.say(text)
        self.is_warning = True

    def dismiss(self) -> None:
        """The click that leaves a field must not also wipe out the complaint about it."""
        if not self.is_warning or perf_counter() > self._since + 0.7:
            self.say("")

    def has_just_expired(self) -> bool:
        if self.text and perf_counter() > self._since + 5 + len(self.text) / 15:  # time to read it
            self.say("")
            return True
        return False
