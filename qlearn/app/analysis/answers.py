"""The exact answer for a world, kept for a while, since most settings leave it the same."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from qlearn.app.analysis.evaluate import Chain, Outlook, Unbounded, outlook
from qlearn.app.analysis.exact import Solution, solve_model
from qlearn.app.analysis.model import Model
from qlearn.app.loading.options import LEARNING_SETTINGS
from qlearn.world import World

T = TypeVar("T")
CELLS_KEPT = 15_000


@dataclass
class Answer:
    """The exact answer, or the reason why there is none."""

    solution: Solution | None = None
    optimum: Outlook | None = None
    judged: list[int] = field(default_factory=list)  # reachable cells where a move can be wrong
    unbounded: Unbounded | None = None


def cache_key(world: World) -> tuple[object, ...]:
    """All that the answer depends on: worlds that agree on this share one."""
    settings = world.settings.as_dict()
    rules = [value for name, value in settings.items() if name not in LEARNING_SETTINGS]
    return (rules, world.columns, world.cells, world.wind, world.jumps, world.rules)


class Recent(Generic[T]):
    """Something about each of the last few worlds."""

    def __init__(self) -> None:
        self._kept: list[tuple[object, T]] = []

    def get(self, world: World) -> T | None:
        wanted = cache_key(world)
        return next((thing for key, thing in self._kept if key == wanted), None)

    def put(self, world: World, thing: T) -> T:
        room = min(32, CELLS_KEPT // len(world.cells))
        self._kept = [(cache_key(world), thing), *self._kept[:room]]
        return thing

    def get_or_make(self, world: World, make: Callable[[World], T]) -> T:
        return self.get(world) or self.put(world, make(world))


_models: Recent[Model] = Recent()
_answers: Recent[Answer] = Recent()


def model_of(world: World) -> Model:
    return _models.get_or_make(world, Model)


def answer_to(world: World) -> Answer:
    return _answers.get_or_make(world, _work_out)


def _work_out(world: World) -> Answer:
    model = model_of(world)
    try:
        solution = solve_model(model)
    except Unbounded as reason:
        return Answer(unbounded=reason.with_traceback(None))
    optimum = outlook(Chain(model, solution.choice, world.starts), world.settings.max_steps)
    judged = [s for s in model.reachable if 0 < len(solution.best[s]) < len(model.actions)]
    return Answer(solution, optimum, judged)
