"""What Start, Step and the slider can drive: learning, a planner, or a test drive."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Future
from time import perf_counter
from typing import Any, NamedTuple, Protocol

from qlearn.app.analysis.answers import Answer
from qlearn.app.analysis.drive import Drive, drive_greedily
from qlearn.app.analysis.exact import Solution
from qlearn.app.analysis.explain import Explanation, explain
from qlearn.app.analysis.history import History
from qlearn.app.analysis.iteration import Method, Stage, advance, as_watched
from qlearn.app.analysis.progress import optimal_cells, share_line
from qlearn.app.loading.run import Run
from qlearn.app.loading.table import Row
from qlearn.app.loading.workers import Pool
from qlearn.app.pictures.views import Scene
from qlearn.app.session.analyst import Analyst
from qlearn.app.text import short
from qlearn.solver import largest_change
from qlearn.world import World

SCORED_CELLS = 2000  # in a larger world, scoring is left to the analyst
DRIVEN_EPISODES = 100
SWEEPING_TIME = 0.1  # seconds between two pictures of a planner at full speed


class Spot(NamedTuple):
    """The moment on show."""

    world: World
    robot: int
    changed: tuple[int, int] | None = None  # the state and action just updated
    shows_robot: bool = True


class Activity(Protocol):
    @property
    def finished(self) -> bool: ...

    def advance(self, most: float, watched: bool, seconds: float) -> int:
        """Make some steps, for about so many seconds at most; return how many."""

    def spot(self) -> Spot: ...

    def scene(self) -> Scene: ...

    def counter(self) -> str: ...

    def story(self) -> Explanation | list[str]: ...


class LiveTable(Sequence[Row]):
    """A run's table, read only as far as it is looked at."""

    def __init__(self, run: Run) -> None:
        self.run = run

    def __len__(self) -> int:
        return len(self.run.now.cells)

    def __getitem__(self, which: Any) -> Any:
        if isinstance(which, slice):
            return self.run.readable_rows(range(len(self))[which])
        return self[which : which + 1][0]


def train_and_score(
    run: Run, answer: Answer, steps: int, episodes: int | None, seconds: float
) -> None:
    """Train, but stop to note the share of optimal cells when the run has grown 5% older."""
    shares, world = run.curve.shares, run.now
    due = int(shares[-1][0] * 1.05) + 10 if shares else 0
    run.train(max(1, min(steps, due - run.steps)), episodes, seconds=seconds)
    if run.steps >= due and run.now is world:
        right, judged = optimal_cells(answer, run.q, run.visits), len(answer.judged)
        run.curve.add_share(run.steps, right / judged if judged else 1.0)


class Learning:
    finished = False

    def __init__(self, run: Run, analyst: Analyst) -> None:
        self.run, self.analyst = run, analyst
        self.history = History(run)

    def advance(self, most: float, watched: bool, seconds: float) -> int:
        run, deadline = self.run, perf_counter() + seconds
        self.history.to_newest()
        first = run.steps
        while (left := int(min(first + most - run.steps, 10**9))) and seconds > 0:
            self.analyst.follow(run)
            answer = self.analyst.answer
            if watched:
                self.history.step()
            elif answer and answer.judged and len(run.now.cells) <= SCORED_CELLS:
                train_and_score(run, answer, left, None, seconds)
            else:
                run.train(left, seconds=seconds)
            seconds = deadline - perf_counter()
        run.curve.trim()
        return run.steps - first

    def spot(self) -> Spot:
        moment = self.history.moment
        if moment is None:
            return Spot(self.run.now, self.run.state)
        lesson = moment.lesson
        return Spot(moment.world, moment.robot, (lesson.state, lesson.action) if lesson else None)

    def scene(self) -> Scene:
        spot, history = self.spot(), self.history
        if history.behind:
            return Scene(spot.world, history.q, history.visits, robot=spot.robot)
        return Scene(spot.world, LiveTable(self.run), self.run.visits, robot=spot.robot)

    def counter(self) -> str:
        moment = self.history.moment
        if moment and self.history.behind:
            return f"Looking back at step {moment.steps:,} of {self.run.steps:,}"
        return f"Step {self.run.steps:,}   Episode {self.run.episodes + 1:,}"

    def story(self) -> Explanation | list[str]:
        moment, world = self.history.moment, self.run.world
        if moment and moment.lesson:
            return explain(moment.lesson, self.run.code.path.name, self.analyst.rules)
        if (moment or self.run).steps == 0:
            invitation = "Press Start, or Step for one move. Each move's arithmetic appears here."
            return [world.title or "A world of your own", world.about, invitation]
        return [
            f"Step {(moment or self.run).steps:,}",
            "Press Step, or run at 100 steps a second or slower, to see each move's arithmetic.",
        ]


def plan_on(world: World, method: Method, stage: Stage, most: float) -> tuple[Stage, Solution]:
    return show_stage(world, advance(world, method, stage, most, SWEEPING_TIME), method.unit)


def show_stage(world: World, stage: Stage, unit: str) -> tuple[Stage, Solution]:
    return stage, as_watched(world, stage, unit)


class Planning:
    """Everything on show comes from one Solution, so it is all of the same sweep."""

    def __init__(self, world: World, robot: int, method: Method, pool: Pool, is_ours: bool) -> None:
        self.world, self.robot, self.method, self.pool = world, robot, method, pool
        self.is_ours = is_ours  # a student's sweeps are made here, where their debugger is
        self.stage = Stage.first(world)
        self.shown: Solution | None = None
        self._coming: Future[tuple[Stage, Solution]] | None = None

    @property
    def finished(self) -> bool:
        return self.stage.is_settled

    def advance(self, most: float, watched: bool, seconds: float) -> int:
        world, method, before = self.world, self.method, self.stage
        if self._coming is None and not self.finished:
            if self.is_ours:
                self._coming = self.pool.submit(plan_on, world, method, before, most)
            else:
                stage = advance(world, method, before, most, seconds)
                self._coming = self.pool.submit(show_stage, world, stage, method.unit)
        elif self._coming and self._coming.done():
            coming, self._coming = self._coming, None
            stage, shown = coming.result()
            if stage.count - before.count <= most:  # or else it was asked for before a pause
                self.stage, self.shown = stage, shown
        return self.stage.count - before.count

    def spot(self) -> Spot:
        return Spot(self.world, self.robot, shows_robot=False)

    def scene(self) -> Scene:
        size, zeros = len(self.world.cells), (0.0,) * len(self.world.actions)
        q = self.shown.q if self.shown else [zeros] * size
        return Scene(self.world, q, [0] * size, planned=self.shown)

    def counter(self) -> str:
        return f"{self.method.name}: {self.method.unit} {self.stage.count:,}"

    def story(self) -> Explanation | list[str]:
        lines = [self.counter(), self.method.about]
        if self.finished:
            lines.append("The values have settled.")
        elif self.stage.count:
            lines.append(f"The largest change was {short(self.stage.changes[-1])}.")
        else:
            lines.append(f"Every value starts at 0. Press Step for one {self.method.unit}.")
        return [*lines, "To go back to the robot, choose Learner > Watch learning."]

    def progress(self, answer: Answer) -> list[str]:
        if answer.solution is None:
            return [f"No exact answer. {answer.unbounded}"]
        lines = [f"{self.counter()}."]
        if shown := self.shown:
            optimal = answer.solution.best
            right = sum(set(shown.best[state]) <= set(optimal[state]) for state in answer.judged)
            lines.append(share_line(right, len(answer.judged)))
        gap = largest_change(self.stage.values, answer.solution.values)
        return [*lines, f"Largest difference from the exact answer: {short(gap, 2)}."]


class TestDrive:
    """Shows the first episode of a test drive, over the learning that it leaves untouched."""

    def __init__(self, learning: Learning, pool: Pool) -> None:
        run = learning.run
        self.world, self.path, self.scene = run.now, [run.state], learning.scene
        self.result: Drive | None = None
        self.position = 0
        self._coming = pool.submit(drive_greedily, run.now, run.q, DRIVEN_EPISODES)

    @property
    def finished(self) -> bool:
        return bool(self.result) and self.position >= len(self.path)

    def advance(self, most: float, watched: bool, seconds: float) -> int:
        if self.result:
            self.position += 1 + len(self.path) // 40  # a long way is shown in a few seconds too
        elif self._coming.done():
            self.result = self._coming.result()
            self.path = self.result.first_path
        return int(bool(self.result))

    def spot(self) -> Spot:
        return Spot(self.world, self.path[min(self.position, len(self.path) - 1)])

    def counter(self) -> str:
        return f"Test drive: step {min(self.position, len(self.path) - 1):,}"

    def story(self) -> Explanation | list[str]:
        return ["Test drive", "The robot takes the best move it knows, and learns nothing."]
