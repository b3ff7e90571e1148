"""What Start, Step and the slider can drive: learning, a planner, or a test drive."""

from __future__ import annotations

from collections.abc import Sequence
from time import perf_counter
from typing import NamedTuple, Protocol

from qlearn.errors import LearnerFault
from qlearn.jobs import Background, Job
from qlearn.pictures.views import Scene
from qlearn.planning.iteration import Iteration, Method
from qlearn.planning.model import modelling
from qlearn.run import Run
from qlearn.solver import describing
from qlearn.stride import Stride
from qlearn.text import short
from qlearn.tutor.drive import Drive, driving
from qlearn.tutor.explain import Explanation, explain
from qlearn.tutor.history import History
from qlearn.tutor.progress import copying_q, train_and_score
from qlearn.workbench.analyst import Analyst
from qlearn.world import World

ZEROS = (0.0,) * 4
SCORED_CELLS = 2000  # in a larger world, scoring is left to the background
DRIVEN_EPISODES = 100


class Spot(NamedTuple):
    """The moment on show."""

    world: World
    robot: int
    changed: tuple[int, int] | None = None  # the state and action just updated
    shows_robot: bool = True


class Activity(Protocol):
    @property
    def finished(self) -> bool: ...

    def advance(self, most: float, watched: bool, deadline: float) -> int:
        """Make some steps, stopping near `deadline`; return how many."""

    def spot(self) -> Spot: ...

    def row(self, state: int) -> Sequence[float]: ...

    def scene(self) -> Job[Scene]: ...

    def counter(self) -> str: ...

    def story(self) -> Explanation | list[str]: ...


class Learning:
    finished = False

    def __init__(self, run: Run, analyst: Analyst) -> None:
        self.run, self.analyst = run, analyst
        self.history = History(run)
        self.stride = Stride(0.003)

    def advance(self, most: float, watched: bool, deadline: float) -> int:
        self.history.to_newest()
        made = 0
        while made < most and (not made or perf_counter() < deadline):
            if watched:
                self.history.step()
                made += 1
            else:
                made += self.stride.take(self.run, self._train, most - made)
        self.run.curve.trim()
        return made

    def _train(self, steps: int) -> None:
        self.analyst.follow(self.run)
        answer = self.analyst.answer
        if answer and answer.solution and len(self.run.now.cells) <= SCORED_CELLS:
            train_and_score(self.run, answer, steps)
        else:
            self.run.train(steps)

    def spot(self) -> Spot:
        moment = self.history.moment
        if moment is None:
            return Spot(self.run.now, self.run.state)
        step = moment.lesson.step if moment.lesson else None
        return Spot(moment.world, moment.robot, (step.state, step.action) if step else None)

    def row(self, state: int) -> Sequence[float]:
        if self.history.behind:
            return self.history.q[state]
        try:
            return self.run.rows(range(state, state + 1))[0]
        except LearnerFault:
            return ZEROS  # the analyst comes upon it too, and reports it

    def visits(self) -> list[int]:
        return self.history.visits if self.history.behind else self.run.visits

    def scene(self) -> Job[Scene]:
        world, robot = self.spot()[:2]
        visits = self.visits().copy()
        if self.history.behind:
            return Scene(world, self.history.q.copy(), visits, robot=robot)
        try:
            q = yield from copying_q(self.run)
        except LearnerFault:
            q = [ZEROS] * len(world.cells)
        return Scene(world, q, visits, robot=robot)

    def counter(self) -> str:
        moment = self.history.moment
        if moment and self.history.behind:
            return f"Looking back at step {moment.steps:,} of {self.run.steps:,}"
        return f"Step {self.run.steps:,}   Episode {self.run.episodes + 1:,}"

    def story(self) -> Explanation | list[str]:
        moment, world = self.history.moment, self.run.world
        if moment and moment.lesson:
            return explain(moment, moment.lesson, self.run.code.path.name)
        if (moment or self.run).steps == 0:
            invitation = "Press Start, or Step for one move. Each move's arithmetic appears here."
            return [world.title or "A world of your own", world.about, invitation]
        return [
            f"Step {(moment or self.run).steps:,}",
            "Press Step, or run at 100 steps a second or slower, to see each move's arithmetic.",
        ]


class Planning:
    def __init__(self, world: World, robot: int, method: Method) -> None:
        self.world, self.robot, self.method = world, robot, method
        self.iteration: Iteration | None = None
        self._task: Background[None] | None = None

    @property
    def finished(self) -> bool:
        return bool(self.iteration and self.iteration.settled and not self._task)

    def advance(self, most: float, watched: bool, deadline: float) -> int:
        made = 0
        while made < most and not self.finished and perf_counter() < deadline:
            task, self._task = self._task or Background(self._iterate()), None
            if task.work_until(deadline):
                made += 1
            else:
                self._task = task
        return made

    def _iterate(self) -> Job[None]:
        if self.iteration is None:
            self.iteration = Iteration((yield from modelling(self.world)), self.method)
        yield from self.iteration.advancing()

    def spot(self) -> Spot:
        return Spot(self.world, self.robot, shows_robot=False)

    def row(self, state: int) -> Sequence[float]:
        if self.iteration and self.world.can_stand(state):
            return self.iteration.model.q_values(state, self.iteration.values)
        return ZEROS

    def scene(self) -> Job[Scene]:
        size, iteration = len(self.world.cells), self.iteration
        if iteration is None:
            return Scene(self.world, [ZEROS] * size, [0] * size)
        shown = yield from describing(iteration.model, iteration.values, iteration.count)
        return Scene(self.world, shown.q, [0] * size, planned=shown)

    def counter(self) -> str:
        count = self.iteration.count if self.iteration else 0
        return f"{self.method.name}: {self.method.unit} {count:,}"

    def story(self) -> Explanation | list[str]:
        lines = [self.counter(), self.method.about]
        if self.finished:
            lines.append("The values have settled.")
        elif self.iteration and self.iteration.count:
            lines.append(f"The largest change was {short(self.iteration.largest_change)}.")
        else:
            lines.append(f"Every value starts at 0. Press Step for one {self.method.unit}.")
        return [*lines, "To go back to the robot, choose Learner > Watch learning."]


class TestDrive:
    """Shows the first episode of a test drive, over the learning that it leaves untouched."""

    def __init__(self, learning: Learning) -> None:
        self.learning = learning
        self.world = learning.run.now
        self.task = Background(self._driving())
        self.path = [learning.run.state]
        self.position = 0
        self.row, self.scene = learning.row, learning.scene

    def _driving(self) -> Job[Drive]:
        q = yield from copying_q(self.learning.run)
        model = yield from modelling(self.world)
        return (yield from driving(model, self.world, q, DRIVEN_EPISODES))

    @property
    def finished(self) -> bool:
        return self.task.done and self.position >= len(self.path)

    def advance(self, most: float, watched: bool, deadline: float) -> int:
        if not self.task.done:
            if self.task.work_until(deadline) and self.task.result:
                self.path = self.task.result.first_path
            return int(self.task.done)
        self.position += 1 + len(self.path) // 40  # a long way is shown in a few seconds too
        return 1

    def spot(self) -> Spot:
        return Spot(self.world, self.path[min(self.position, len(self.path) - 1)])

    def counter(self) -> str:
        return f"Test drive: step {min(self.position, len(self.path) - 1):,}"

    def story(self) -> Explanation | list[str]:
        return ["Test drive", "The robot takes the best move it knows, and learns nothing."]
