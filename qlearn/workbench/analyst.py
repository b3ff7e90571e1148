"""Keeps the exact answer, the progress figures and the diagnoses up to date, between frames."""

from __future__ import annotations

from time import perf_counter

from qlearn.jobs import Background, Job
from qlearn.run import Run
from qlearn.tutor.diagnose import Diagnosis, diagnosing
from qlearn.tutor.progress import Answer, Answers, Progress, measuring, question
from qlearn.world import World

SLICE = 0.008  # seconds
LEAST_REST = 0.3  # between assessments of a moving run


class Analyst:
    def __init__(self) -> None:
        self.answers = Answers()
        self.answer: Answer | None = None
        self.progress: Progress | None = None
        self.diagnoses: list[Diagnosis] = []
        self._run: Run | None = None
        self._world: World | None = None
        self._task: Background[None] | None = None
        self._rest_until = 0.0

    def follow(self, run: Run) -> None:
        """Drop at once whatever is about another run or world: stale is worse than missing."""
        if run is self._run and run.now is self._world:
            return
        if not self._world or question(run.now) != question(self._world) or self.answer:
            self.answer, self._task = self.answers.known(run.now), None
        self._run, self._world = run, run.now
        self.progress, self.diagnoses = None, []

    def is_busy(self, run: Run) -> bool:
        return self.progress is None or self.progress.steps != run.steps

    def rest(self, running: bool) -> float:
        """Seconds until the next slice of work."""
        return max(0.0, self._rest_until - perf_counter()) if running else 0.0

    def work(self, run: Run, running: bool) -> bool:
        """Do a slice of work, if any is due. Is there something new to show?"""
        self.follow(run)
        began = perf_counter()
        if not self.is_busy(run) or (running and began < self._rest_until):
            return False
        task = self._task or Background(self._assess(run) if self.answer else self._solve(run.now))
        self._task = None  # so that a job which fails is not taken up again
        solving = self.answer is None
        done = task.work_until(began + SLICE)
        self._task = None if done else task

        # Learning gets nearly all the time, except while the answer is still missing.
        rest = (perf_counter() - began) * (1 if solving else 40)
        self._rest_until = perf_counter() + (
            max(rest, LEAST_REST) if done and not solving else rest
        )
        return done

    def _solve(self, world: World) -> Job[None]:
        self.answer = yield from self.answers.finding(world)

    def _assess(self, run: Run) -> Job[None]:
        assert self.answer is not None
        progress = yield from measuring(run, self.answer)
        self.diagnoses = yield from diagnosing(run, progress)
        self.progress = progress
        shares = run.curve.shares
        if progress.share is not None and (not shares or shares[-1][0] <= progress.steps):
            run.curve.add_share(progress.steps, progress.share)
