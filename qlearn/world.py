"""The world: its cells, and what a move does. Learning and solving both ask `World.move`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from qlearn.cells import FLOOR, STANDABLE, Cell
from qlearn.errors import InputError
from qlearn.settings import Settings

ACTIONS = (0, 1, 2, 3)
ACTION_NAMES = ("north", "east", "south", "west")
ACTION_LETTERS = "NESW"
OFFSETS = ((-1, 0), (0, 1), (1, 0), (0, -1))  # in rows and columns
LEFT_OF = {0: 3, 1: 0, 2: 1, 3: 2}
RIGHT_OF = {0: 1, 1: 2, 2: 3, 3: 0}

LARGEST_SIDE = 256
ANY_START = -1  # where a fall lands, when there are several places to start

Move = tuple[int, float, bool]  # next_state, reward, done
Outcome = tuple[float, int, float, bool]  # probability, next_state, reward, done


class Jump(NamedTuple):
    target: int
    reward: float


class Change(NamedTuple):
    """A second grid, which replaces the first at a given step."""

    step: int
    cells: tuple[Cell, ...]


@dataclass(frozen=True, repr=False)
class World:
    """Everything that a map file says. A world never changes: an edit makes a new one."""

    columns: int
    cells: tuple[Cell, ...]  # indexed by state, which is row * columns + column
    settings: Settings = field(default_factory=Settings)
    wind: tuple[int, ...] = ()  # one push north for each column, or nothing
    jumps: Mapping[int, Jump] = field(default_factory=dict)  # by the state jumped from
    change: Change | None = None
    title: str = ""
    about: str = ""
    learner: str = ""  # the learner that the map asks for, if any
    tuning: Mapping[str, float] = field(default_factory=dict)  # a learner's own numbers
    seed_given: bool = False  # if not, the window draws a new seed at each Reset

    def __post_init__(self) -> None:
        for cells in self.grids:
            if not any(cell.kind in STANDABLE for cell in cells):
                raise InputError("The robot needs at least one free cell to stand on.")

    def __repr__(self) -> str:
        return f"<World {self.title!r}, {self.rows}x{self.columns}>"

    # The lie of the land

    @property
    def rows(self) -> int:
        return len(self.cells) // self.columns

    @property
    def grids(self) -> list[tuple[Cell, ...]]:
        return [self.cells, self.change.cells] if self.change else [self.cells]

    @cached_property
    def states(self) -> list[int]:
        """The cells where the robot can stand."""
        return [state for state, cell in enumerate(self.cells) if cell.kind in STANDABLE]

    @cached_property
    def starts(self) -> list[int]:
        """Where an episode can begin: the start cells or, if there are none, any free cell."""
        marked = [state for state, cell in enumerate(self.cells) if cell.kind == "start"]
        return marked or self.states

    def can_stand(self, state: int) -> bool:
        return self.cells[state].kind in STANDABLE

    def place(self, state: int) -> str:
        """A state as people see it: (row,column)."""
        return "({},{})".format(*divmod(state, self.columns))

    # What a move does

    def move(self, state: int, direction: int) -> Move:
        """The result of really going in `direction`, after any slip has been decided."""
        jump = self.jumps.get(state)
        landing, blocked = (jump.target, False) if jump else self.travel(state, direction)
        kind, value = self.cells[landing]

        if jump:
            reward = jump.reward
        elif blocked and self.settings.bump_reward is not None:
            reward = self.settings.bump_reward
        elif kind == "cliff":
            reward = self.settings.cliff_reward
        elif kind == "reward" or kind == "mud":
            reward = value
        else:
            reward = self.settings.step_reward

        if kind == "cliff":
            landing = self.starts[0] if len(self.starts) == 1 else ANY_START
        return landing, reward, kind == "reward"

    def travel(self, state: int, direction: int) -> tuple[int, bool]:
        """Where walls, wind and the border let the robot get to, and whether it was blocked."""
        cells, columns = self.cells, self.columns
        column = state % columns
        down, across = OFFSETS[direction]
        if self.wind:
            down -= self.wind[column]

        # Across first, then up or down a cell at a time, so as never to pass through a wall.
        landing = state
        if across and 0 <= column + across < columns and cells[state + across].kind != "wall":
            landing += across
        stride = columns if down > 0 else -columns
        for _ in range(abs(down)):
            if not 0 <= landing + stride < len(cells) or cells[landing + stride].kind == "wall":
                break
            landing += stride
        return landing, landing == state and (down != 0 or across != 0)

    def directions(self, action: int) -> list[tuple[float, int]]:
        """Each way that the robot may really go when it tries `action`, with its chance."""
        slip = self.settings.slip
        ways = [(1 - slip, action), (slip / 2, LEFT_OF[action]), (slip / 2, RIGHT_OF[action])]
        return [(chance, direction) for chance, direction in ways if chance > 0]

    def outcomes(self, state: int, action: int) -> list[Outcome]:
        """All that `action` can lead to, as (probability, next_state, reward, done)."""
        chances: dict[Move, float] = {}
        for chance, direction in self.directions(action):
            landing, reward, done = self.move(state, direction)
            landings = self.starts if landing == ANY_START else [landing]
            for next_state in landings:
                move = (next_state, reward, done)
                chances[move] = chances.get(move, 0.0) + chance / len(landings)
        return [(chance, *move) for move, chance in chances.items()]

    def route(self, state: int, choose: Callable[[int], int]) -> list[int]:
        """The cells that `choose` leads through with no slip, until it ends or comes round."""
        cells, seen = [state], set()
        while self.can_stand(state) and state not in seen:
            seen.add(state)
            state = self.move(state, choose(state))[0]
            if state == ANY_START:
                break
            cells.append(state)
        return cells

    # Other worlds, made from this one

    def with_settings(self, **changes: object) -> World:
        seed_given = self.seed_given or "seed" in changes
        return replace(self, settings=self.settings.but(**changes), seed_given=seed_given)

    def at_step(self, step: int) -> World:
        """The world as it stands after so many steps, with no change still to come."""
        if self.change is None:
            return self
        cells = self.change.cells if step >= self.change.step else self.cells
        return replace(self, cells=cells, change=None)

    def painted(self, paint: Mapping[int, Cell], step: int = 0) -> World:
        """A copy with some cells replaced, in the grid that stands at `step`."""
        later = self.change if self.change and step >= self.change.step else None
        cells = list(later.cells if later else self.cells)
        for state, cell in paint.items():
            cells[state] = cell
        jumps = {
            source: jump for source, jump in self.jumps.items() if can_jump(cells, source, jump)
        }
        if later:
            return replace(self, change=Change(later.step, tuple(cells)), jumps=jumps)
        return replace(self, cells=tuple(cells), jumps=jumps)

    def cleared(self) -> World:
        """Bare floor of the same size, with the same settings."""
        floor = (FLOOR,) * len(self.cells)
        return replace(self, cells=floor, wind=(), jumps={}, change=None, title="", about="")


def letters(moves: Iterable[int]) -> str:
    return "".join(ACTION_LETTERS[move] for move in moves)


def can_jump(cells: tuple[Cell, ...] | list[Cell], source: int, jump: Jump) -> bool:
    return cells[source].kind in STANDABLE and cells[jump.target].kind != "wall"


def check_size(rows: int, columns: int) -> None:
    if rows > LARGEST_SIDE or columns > LARGEST_SIDE:
        raise InputError(f"A map can have at most {LARGEST_SIDE} rows and {LARGEST_SIDE} columns.")
    if rows < 1 or columns < 1 or rows * columns < 2:
        raise InputError("A map needs at least two cells.")
