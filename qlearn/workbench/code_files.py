"""Which learner and planner files are in use, and what happens when one is chosen or saved."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

from qlearn.errors import LearnerFault
from qlearn.files.opening import Opened
from qlearn.options import apply_options
from qlearn.planning.iteration import StudentPlanner
from qlearn.plugins.learner_code import LearnerCode, find_learner, load_learner
from qlearn.plugins.planner_code import load_planner
from qlearn.settings import RULES
from qlearn.text import parse_number
from qlearn.workbench.desk import Desk
from qlearn.workbench.watch import Watch, is_half_written

if TYPE_CHECKING:
    from qlearn.workbench.bench import Bench

LOOK_EVERY = 0.25  # seconds


class NoLearner:
    """Stands in while no learner can be loaded, so that the map can still be shown and edited."""

    def __init__(self, q: object, settings: object, rng: object) -> None:
        self.q = q

    def choose(self, state: int) -> int:
        raise LearnerFault("No learner is running: mend its file and save it, or choose another.")

    def learn(self, state: int, *rest: object) -> None:
        self.choose(state)


class CodeFiles:
    learner: Watch

    def __init__(self, bench: Bench, picked: Path | None) -> None:
        self.bench = bench
        self.picked = picked  # a learner that the person chose outlasts a change of world
        self.planner: Watch | None = None
        self.keeps_q = False  # when the learner's file is saved
        self._planner_text = ""
        self._next_look = 0.0

    @property
    def running(self) -> str:
        code = self.bench.run.code
        return "no learner" if code.kind is NoLearner else code.path.name

    def set_up(
        self, opened: Opened, options: Mapping[str, object], picked: Path | None
    ) -> tuple[Desk, LearnerFault | None]:
        """A desk for what was opened, even if its learner does not load."""
        watch, fault = Watch(picked or find_learner(opened.own_learner())), None
        try:
            code = load_learner(watch.path, fresh=True)
            watch.also(code.files)
            desk = Desk(opened, code, apply_options(opened.world, options, [code]))
        except LearnerFault as broken:
            # Until the learner loads, any name that is no setting may be one of its numbers.
            settings = {name: options[name] for name in options if name in RULES}
            numbers = {n: parse_number(str(options[n]), n) for n in options if n not in RULES}
            world = replace(opened.world, tuning={**opened.world.tuning, **numbers})
            text = watch.path.read_text("utf-8", "replace") if watch.path.is_file() else ""
            code = LearnerCode(watch.path, text, [], NoLearner)  # a saved run keeps even this text
            desk = Desk(opened, code, world.with_settings(**settings))
            fault = broken
        self.learner, self.picked = watch, picked
        return desk, fault

    def reload_if_saved(self) -> bool:
        if perf_counter() < self._next_look:
            return False
        self._next_look = perf_counter() + LOOK_EVERY
        if self.planner and self.planner.was_saved():
            self._reload_planner(self.planner)
        elif self.learner.was_saved():
            self._reload_learner()
        else:
            return False
        return True

    # Learners

    def pick_learner(self, path: Path) -> None:
        self.picked, self.learner = path, Watch(path)
        awaited = self.bench.run.earlier_learners  # a saved run carries on with its own learner
        carries_on = bool(awaited and awaited[-1]["name"] == path.name != self.running)
        self._take_up(load_learner(path, fresh=True), keep_q=carries_on)
        self.bench.notice.say(f"Now running {path}. Save that file, and it reloads here.")

    def _reload_learner(self) -> None:
        saved, notice = self.learner.saved, self.bench.notice
        names = ", ".join(file.name for file in saved)
        try:
            code = load_learner(self.learner.path, fresh=True)
        except LearnerFault as fault:
            code = self.bench.run.code
            if self.bench.fault or not any(is_half_written(file, code.text) for file in saved):
                raise
            notice.warn(f"{names} seems half written, so the old code stays. {fault.headline}")
            return
        self._take_up(code, self.keeps_q)
        then = "Q is kept" if self.bench.run.steps else "learning starts again with the same seed"
        notice.say(f"Reloaded {names}: {then}.")

    def _take_up(self, code: LearnerCode, keep_q: bool) -> None:
        bench, run = self.bench, self.bench.run
        self.learner.also(code.files)
        bench.learning.history.to_newest()
        if keep_q or (run.code.kind is NoLearner and run.steps):
            run.use_learner(code, [bench.learning.row(s) for s in range(len(run.now.cells))])
            run.curve.mark(run.steps, "learner")
        else:
            bench.desk.restart(code, new_seed=False)
        resume = bench.was_running and not self.planner
        bench.begin()
        if resume:
            bench.player.start()

    # Planners

    def pick_planner(self, path: Path) -> None:
        self.planner = Watch(path)
        self._load_planner(self.planner, resume=False)
        self.bench.notice.say(f"Now watching {path}. Save that file, and it reloads here.")

    def _reload_planner(self, watch: Watch) -> None:
        bench = self.bench
        if not bench.fault and is_half_written(watch.path, self._planner_text):
            bench.notice.warn(f"{watch.path.name} seems half written, so the old code stays.")
        else:
            self._load_planner(watch, resume=bench.was_running or bench.player.running)
            bench.notice.say(f"Reloaded {watch.path.name}: the sweeps start again.")

    def _load_planner(self, watch: Watch, resume: bool) -> None:
        code = load_planner(watch.path, fresh=True)
        watch.also(code.files)
        self._planner_text = code.text
        self.bench.plan(StudentPlanner(code))
        if resume:
            self.bench.player.start()
