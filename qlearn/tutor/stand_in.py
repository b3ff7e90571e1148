"""A harmless double of a learner, to try things on without disturbing the real run.

It has the learner's code, but of the learner's surroundings only plain numbers and `math`.
Code that needs anything more fails, and then we say that we do not know.
"""

from __future__ import annotations

import builtins
import math
import random
from types import CellType, FunctionType
from typing import Any, NamedTuple

PLAIN = (int, float, str, bool, type(None))
BUILTINS = {
    name: thing
    for name, thing in vars(builtins).items()
    if name not in ("open", "input", "breakpoint", "exec", "eval", "__import__")
} | {"print": lambda *things, **options: None}


class Memory(NamedTuple):
    """What a learner knew at some moment, apart from its table."""

    kind: type
    own: dict[str, object]  # its attributes; those that are not plain values are HIDDEN
    shared: list[object]  # the plain values in its class and its module


HIDDEN = object()


def remember(learner: object) -> Memory:
    attributes = getattr(learner, "__dict__", {})
    own = {name: value if type(value) in PLAIN else HIDDEN for name, value in attributes.items()}
    return Memory(type(learner), own, shared_values(type(learner)))


def shared_values(kind: type) -> list[object]:
    module = getattr(getattr(kind, "choose", None), "__globals__", {})
    return [value for value in (*vars(kind).values(), *module.values()) if type(value) in PLAIN]


class Doubler:
    """Copies classes and functions. In the copies, `rng` takes the `random` module's place."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.modules: dict[int, dict[str, Any]] = {}
        self.classes: dict[type, type] = {object: object}

    def double(self, kind: type) -> Any:
        if kind not in self.classes:
            bases = tuple(self.double(base) for base in kind.__bases__)
            copy = self.classes[kind] = type(kind.__name__, bases, {})
            for name, thing in vars(kind).items():
                if isinstance(thing, FunctionType) or not name.startswith("__"):
                    setattr(copy, name, self._copy(thing, copy))
        return self.classes[kind]

    def _copy(self, thing: Any, owner: type | None = None) -> Any:
        if type(thing) in (*PLAIN, range) or thing is math or getattr(thing, "__self__", 0) is math:
            return thing
        if type(thing) in (tuple, list) and len(thing) <= 4:
            return tuple(self._copy(part) for part in thing)
        if thing is random:
            return self.rng
        if isinstance(thing, staticmethod):
            return staticmethod(self._copy(thing.__func__))
        if isinstance(thing, FunctionType) and set(thing.__code__.co_freevars) <= {"__class__"}:
            closure = tuple(CellType(owner) for _ in thing.__code__.co_freevars)  # for super()
            defaults = self._copy(thing.__defaults__)
            return FunctionType(thing.__code__, self._module(thing), None, defaults, closure)
        return HIDDEN

    def _module(self, function: FunctionType) -> dict[str, Any]:
        real = function.__globals__
        if id(real) not in self.modules:
            copy = self.modules[id(real)] = {"__builtins__": BUILTINS}
            for name, thing in list(real.items()):
                is_imported = isinstance(thing, FunctionType) and thing.__globals__ is not real
                if not name.startswith("__") and not is_imported:
                    copy[name] = self._copy(thing)
        return self.modules[id(real)]
