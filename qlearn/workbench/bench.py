"""Everything behind the window, in one place. Each button and menu item calls a method here."""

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
from qlearn.plugins.learner_code import LearnerCode, built_in_name, find_learner, load_learner
from qlearn.plugins.planner_code import load_planner
from qlearn.run import Run
from qlearn.settings import RULES
from qlearn.solver import Solution
from qlearn.text import parse_number
from qlearn.tutor.drive import Drive
from qlearn.tutor.progress import question
from qlearn.workbench.activities import Activity, Learning, Planning, TestDrive
from qlearn.workbench.analyst import Analyst
from qlearn.workbench.desk import Desk
from qlearn.workbench.notice import Notice
from qlearn.workbench.player import SKIP, Player
from qlearn.workbench.watch import Watch, is_half_written
from qlearn.world import World

LOOK_AT_FILES = 0.25  # seconds
DRIVE_DELAY = 0.1


class NoLearner:
    """Stands in while no learner can be loaded, so that the map can still be shown and edited."""

    def __init__(self, q: object, settings: object, rng: object) -> None:
        self.q = q

    def choose(self, state: int) -> int:
        raise LearnerFault("No learner is running: mend its file and save it, or choose another.")

    def learn(self, state: int, *rest: object) -> None:
        self.choose(state)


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
        self.keeps_q = False  # when the learner's file is saved
        self.drive: Drive | None = None  # the last test drive
        self.picked = find_learner(learner) if learner else None  # this outlasts a change of world
        self.planner_watch: Watch | None = None
        self._resume = False  # was it running when a fault stopped it?
        self._next_look = 0.0
        self.open(opened, options or {})

    @property
    def run(self) -> Run:
        return self.desk.run

    @property
    def learner_file(self) -> str:
        return "no learner" if self.run.code.kind is NoLearner else self.run.code.path.name

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Trouble with the person's input or code is shown, and nothing is lost."""
        try:
            yield
        except LearnerFault as fault:
            self._resume = self._resume or self.player.running
            self.player.pause()
            self.fault = fault
            self.notice.say("")
        except InputError as problem:
            self.notice.warn(str(problem))

    # Opening, and starting over

    def open(self, opened: Opened, options: Mapping[str, object]) -> None:
        """If this raises InputError, the work that was open is still there."""
        # A learner that the person picked stays, unless a file opened later selects a built-in.
        selects = hasattr(self, "desk") and built_in_name(opened.world.learner)
        picked = None if selects else self.picked
        path = picked or find_learner(opened.own_learner())
        watch, fault = Watch(path), None
        try:
            code = load_learner(path, fresh=True)
            watch.also(code.files)
            self.desk = Desk(opened, code, apply_options(opened.world, options, [code]))
        except LearnerFault as broken:
            # Until the learner loads, any name that is no setting may be one of its numbers.
            settings = {name: options[name] for name in options if name in RULES}
            numbers = {n: parse_number(str(options[n]), n) for n in options if n not in RULES}
            world = replace(opened.world, tuning={**opened.world.tuning, **numbers})
            self.desk = Desk(opened, load_learner(NoLearner), world.with_settings(**settings))
            fault = broken
        self.watch, self.picked = watch, picked
        self.player.pause()
        self._begin()
        self.notice.say(" ".join(opened.notes))
        if fault:
            with self.catching():
                raise fault

    def _begin(self) -> None:
        self.activity = self.learning = Learning(self.run, self.analyst)
        self.fault = self.drive = self.planner_watch = None
        self._resume = False

    def reset(self) -> None:
        self.player.pause()
        if isinstance(self.activity, Planning):
            self.plan(self.activity.method)
        else:
            self.desk.restart(self.run.code, new_seed=True)
            self._begin()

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
        if self.fault and self.run.code.path != self.watch.path and self.run.code.text:
            self.notice.warn(f"{self.watch.path.name} did not load: this is {self.run.code.name}.")
        self.fault, self._resume = None, False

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
            planning = self.activity
            if isinstance(planning, Planning) and question(planning.world) != question(
                self.run.now
            ):
                self.activity = Planning(self.run.now, self.run.state, planning.method)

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
            self._begin()

    # Learners and planners

    def pick_learner(self, path: Path) -> None:
        self.picked, self.watch = path, Watch(path)
        self._take_up(load_learner(path, fresh=True), keep_q=False)
        self.notice.say(f"Now running {path}. Save that file, and it reloads here.")

    def _take_up(self, code: LearnerCode, keep_q: bool) -> None:
        self.watch.also(code.files)
        resume, planning = self._resume, self.activity
        if keep_q and self.run.code.kind is not NoLearner:
            self.run.use_learner(
                code, [self.learning.row(s) for s in range(len(self.run.now.cells))]
            )
            self.run.curve.mark(self.run.steps, "learner")
        elif self.run.code.kind is NoLearner and self.run.steps:  # a saved run, not yet touched
            self.run.use_learner(code, self.run.q)
        else:
            self.desk.restart(code, new_seed=False)
        self._begin()
        if resume and not isinstance(planning, Planning):
            self.player.start()

    def _reload_learner(self) -> None:
        names = ", ".join(file.name for file in self.watch.saved)
        try:
            code = load_learner(self.watch.path, fresh=True)
        except LearnerFault as fault:
            if not any(is_half_written(file, self.run.code.text) for file in self.watch.saved):
                raise
            first_line = str(fault).splitlines()[0]
            self.notice.warn(f"{names} seems half written, so the old code stays. {first_line}")
            return
        self.learning.history.to_newest()
        self._take_up(code, self.keeps_q)
        then = "Q is kept" if self.keeps_q else "learning starts again with the same seed"
        self.notice.say(f"Reloaded {names}: {then}.")

    def plan(self, method: Method | None) -> None:
        """Watch a planner in the grid; or, given None, the robot again."""
        self.player.pause()
        self.fault = None
        if not isinstance(method, StudentPlanner):
            self.planner_watch = None
        self.activity = Planning(self.run.now, self.run.state, method) if method else self.learning

    def pick_planner(self, path: Path) -> None:
        self.planner_watch = Watch(path)
        self._load_planner(self.planner_watch)
        self.notice.say(f"Now watching {path}. Save that file, and it reloads here.")

    def _load_planner(self, watch: Watch) -> None:
        resume = self._resume or self.player.running and isinstance(self.activity, Planning)
        code = load_planner(watch.path, fresh=True)
        watch.also(code.files)
        self.plan(StudentPlanner(code))
        self._resume = False
        if resume:
            self.player.start()

    def _reload_planner(self, watch: Watch) -> None:
        if is_half_written(watch.path, ""):
            self.notice.warn(f"{watch.path.name} seems half written, so the old code stays.")
        else:
            self._load_planner(watch)
            self.notice.say(f"Reloaded {watch.path.name}: the sweeps start again.")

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
            if perf_counter() >= self._next_look:
                self._next_look = perf_counter() + LOOK_AT_FILES
                if self.planner_watch and self.planner_watch.was_saved():
                    self._reload_planner(self.planner_watch)
                    return True
                if self.watch.was_saved():
                    self._reload_learner()
                    return True
            began = perf_counter()
            news = not self.fault and self.analyst.work(self.run, self.player.is_active)
            if perf_counter() - began < 0.004:  # never two full slices in one frame
                news = self._play() or news
            return self.notice.has_just_expired() or news
        return True

    def wait(self) -> float:
        """Seconds until there is work again."""
        self.analyst.follow(self.run)
        if not self.fault and self.analyst.is_busy(self.run):
            return min(self.player.wait(self._delay), self.analyst.rest(self.player.is_active))
        return min(self.player.wait(self._delay), LOOK_AT_FILES)

    # What to show

    def solution_for(self, world: World) -> Solution | None:
        self.analyst.follow(self.run)
        answer = self.analyst.answer if world is self.run.now else self.analyst.answers.known(world)
        return answer.solution if answer else None

    def scene(self) -> Job[Scene]:
        scene = yield from self.activity.scene()
        scene.solution = self.solution_for(scene.world)
        return scene
