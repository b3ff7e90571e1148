"""What the window is doing, and how each button changes that."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from time import perf_counter

from qlearn.errors import InputError, LearnerFault
from qlearn.files.opening import Opened
from qlearn.jobs import Job
from qlearn.options import apply_options
from qlearn.pictures.views import Scene
from qlearn.planning.iteration import Method, StudentPlanner
from qlearn.plugins.learner_code import built_in_name, find_learner
from qlearn.run import Run
from qlearn.solver import Solution
from qlearn.tutor.drive import Drive
from qlearn.tutor.progress import question
from qlearn.workbench.activities import Activity, Learning, Planning, TestDrive
from qlearn.workbench.analyst import Analyst
from qlearn.workbench.code_files import LOOK_EVERY, CodeFiles
from qlearn.workbench.desk import Desk
from qlearn.workbench.notice import Notice
from qlearn.workbench.player import SKIP, Player
from qlearn.world import World

DRIVE_DELAY = 0.1  # seconds


class Bench:
    desk: Desk
    learning: Learning
    activity: Activity

    def __init__(
        self,
        opened: Opened,
        learner: str | None = None,
        options: Mapping[str, object] | None = None,
    ) -> None:
        self.player, self.analyst, self.notice = Player(), Analyst(), Notice()
        self.fault: LearnerFault | None = None
        self.was_running = False  # when the fault stopped it
        self.drive: Drive | None = None  # the last test drive
        self.code = CodeFiles(self, find_learner(learner) if learner else None)
        self._open(opened, options or {}, self.code.picked)

    @property
    def run(self) -> Run:
        return self.desk.run

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Trouble with the person's input or code is shown, and nothing is lost."""
        try:
            yield
        except LearnerFault as fault:
            self.was_running = self.was_running or self.player.running
            self.player.pause()
            self.fault = fault
            self.notice.say("")
        except InputError as problem:
            self.notice.warn(str(problem))

    # Opening, and starting over

    def open(
        self, opened: Opened, options: Mapping[str, object], keep_learner: bool = True
    ) -> None:
        """If this raises InputError, the work that was open is still there."""
        keep_learner = keep_learner and not built_in_name(opened.world.learner)
        self._open(opened, options, self.code.picked if keep_learner else None)

    def _open(self, opened: Opened, options: Mapping[str, object], learner: Path | None) -> None:
        self.desk, fault = self.code.set_up(opened, options, learner)
        self.player.pause()
        self.begin()
        self.notice.say(" ".join(opened.notes))
        self.fault = fault

    def begin(self) -> None:
        """Turn to the desk's present run."""
        self.activity = self.learning = Learning(self.run, self.analyst)
        self.fault = self.drive = self.code.planner = None
        self.was_running = False

    def reset(self) -> None:
        self.player.pause()
        if isinstance(self.activity, Planning):
            self.plan(self.activity.method)
        else:
            self.desk.restart(self.run.code, new_seed=True)
            self.begin()

    # The strip

    def start_or_pause(self) -> None:
        if self.player.running:
            self.player.pause()
            self._end_drive()
        else:
            self._ready()
            self.player.start()

    def step(self) -> None:
        self.player.pause()
        if self.activity is self.learning and self.learning.history.behind:
            self.learning.history.forward()
        else:
            self._ready()
            self.player.owed = 1
            self._play()

    def skip(self) -> None:
        self._ready()
        self.player.owed += SKIP

    def back(self) -> None:
        if self.activity is self.learning:
            self.player.pause()
            self.learning.history.back()

    def steer(self, action: int) -> None:
        self.player.pause()
        self._ready()
        if self.activity is self.learning:
            self.learning.history.step(steer=action)

    def _ready(self) -> None:
        self._end_drive()
        if self.fault and (wanted := self.code.learner.path) != self.run.code.path:
            self.notice.warn(f"{wanted.name} did not load, so this is {self.code.running}.")
        self.fault, self.was_running = None, False

    # Changing the world

    @contextmanager
    def editing(self) -> Iterator[Desk]:
        """Edits belong to the present, and a planner starts again after one."""
        self._end_drive()
        self.learning.history.to_newest()
        try:
            yield self.desk
        finally:
            self.drive = None
            old, now = self.activity, self.run.now
            if isinstance(old, Planning) and question(old.world) != question(now):
                self.activity = Planning(now, self.run.state, old.method)

    def set_option(self, name: str, text: str) -> None:
        with self.editing():
            if name == "seed" and not text.strip():
                self.run.edit(replace(self.run.world, seed_given=False))
                return
            self.run.edit(apply_options(self.run.world, {name: text}, [self.run.code]))
        if name in ("seed", "initial_q") and self.run.steps:
            self.notice.say(
                f"{name} now applies to what is still to come; Reset starts over with it."
            )
        elif self.run.steps == 0 and name == "seed" and self.activity is self.learning:
            self.desk.restart(self.run.code, new_seed=False)
            self.begin()

    # Other activities

    def plan(self, method: Method | None) -> None:
        """Watch a planner in the grid; or, given None, the robot again."""
        self.player.pause()
        self.fault, self.was_running = None, False
        if not isinstance(method, StudentPlanner):
            self.code.planner = None
        self.activity = Planning(self.run.now, self.run.state, method) if method else self.learning

    def test_drive(self) -> None:
        self.plan(None)
        self.learning.history.to_newest()
        self.activity = TestDrive(self.learning)
        self.player.start()

    def _end_drive(self) -> None:
        if isinstance(self.activity, TestDrive):
            self.drive = self.activity.task.result
            self.player.pause()
            self.activity = self.learning

    # Between frames

    @property
    def _delay(self) -> float:
        return DRIVE_DELAY if isinstance(self.activity, TestDrive) else self.player.delay

    @property
    def is_analysing(self) -> bool:
        """After a fault the learner's table is left alone, but the exact answer is still found."""
        self.analyst.follow(self.run)
        return self.analyst.answer is None if self.fault else self.analyst.is_busy(self.run)

    def _play(self) -> bool:
        try:
            moved = self.player.play(self.activity, self._delay)
        except InputError:  # a planner has found the values unbounded
            self.player.pause()
            raise
        if self.activity.finished:
            self._end_drive()
        return moved

    def work(self) -> bool:
        """Do what is due, for a few milliseconds. Is there something new to show?"""
        with self.catching():
            if self.code.reload_if_saved():
                return True
            began = perf_counter()
            news = self.is_analysing and self.analyst.work(self.run, self.player.is_active)
            if perf_counter() - began < 0.004:  # never two full slices in one frame
                news = self._play() or news
            return self.notice.has_just_expired() or news
        return True

    def wait(self) -> float:
        """Seconds until there is work again."""
        if self.is_analysing:
            return min(self.player.wait(self._delay), self.analyst.rest(self.player.is_active))
        return min(self.player.wait(self._delay), LOOK_EVERY)

    # What to show

    def solution_for(self, world: World) -> Solution | None:
        self.analyst.follow(self.run)
        answer = self.analyst.answer if world is self.run.now else self.analyst.answers.known(world)
        return answer.solution if answer else None

    def scene(self) -> Job[Scene]:
        scene = yield from self.activity.scene()
        scene.solution = self.solution_for(scene.world)
        return scene
