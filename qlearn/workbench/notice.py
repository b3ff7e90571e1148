"""A message that stands in the status line for a while."""

from __future__ import annotations

from time import perf_counter


class Notice:
    def __init__(self) -> None:
        self.text, self.is_warning, self._until = "", False, 0.0

    def say(self, text: str) -> None:
        self.text, self.is_warning = text, False
        self._until = perf_counter() + 5 + len(text) / 15  # time enough to read it

    def warn(self, text: str) -> None:
        self.say(text)
        self.is_warning = True

    def has_just_expired(self) -> bool:
        if self.text and perf_counter() > self._until:
            self.say("")
            return True
        return False
