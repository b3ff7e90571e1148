"""qgrid train"""

from __future__ import annotations

import threading
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from math import fsum
from typing import Any

from qlearn.cli import flags, grids
from qlearn.cli.result import BAD_INPUT, INTERRUPTED, ProgressLine, Result, stop_on_ctrl_c, tell
from qlearn.errors import InputError
from qlearn.files.opening import open_world
from qlearn.files.saved_run import save_run
from qlearn.files.svg import save_svg
from qlearn.files.tables import cell_table, episode_table, save_csv
from qlearn.jobs import finish
from qlearn.options import apply_options, check_episodes_can_end
from qlearn.pictures.grid import grid_picture
from qlearn.pictures.learning_curve import CURVES, curve_picture
from qlearn.pictures.views import VIEWS, Scene
from qlearn.plugins.learner_code import load_learner
from qlearn.run import Run
from qlearn.stride import Stride
from qlearn.table import move_letter
from qlearn.text import count, quote, short
from qlearn.tutor.diagnose import diagnosing
from qlearn.tutor.drive import driving
from qlearn.tutor.explain import explain
from qlearn.tutor.history import History
from qlearn.tutor.progress import Answers, Progress, measuring, train_and_score
from qlearn.world import ACTION_LETTERS

DEFAULT_STEPS = 100_000
TRACED_STEPS = 20  # the default with --trace
MOST_TRACED = 100_000
ARROW_OF = dict(zip(ACTION_LETTERS + "-", grids.ARROWS + "."))


def add_flags(parser: flags.Parser) -> None:
    flags.add_world(parser)
    flags.add_learner(parser)
    flags.add_length(parser, DEFAULT_STEPS)
    add = parser.add_argument
    add("--moves", default="", metavar="EENNW", help="first steer the robot through these moves")
    add("--trace", action="store_true", help="print each step's arithmetic")
    add("--evaluate", type=flags.whole("--evaluate", 1), metavar="N", help="then N greedy episodes")
    add("--save", metavar="F", help="save the run, to hand in or carry on")
    flags.add_exports(parser, csv="the --table", svg="the --view")
    add("--table", choices=("cells", "episodes"), default="cells", help="for --csv (cells)")
    add("--view", choices=(*VIEWS, "curve", *CURVES), default="values", help="for --svg (values)")
    add("--route", action="store_true", help="draw the greedy route in the SVG")


def perform(arguments: Namespace) -> Result:
    opened = open_world(arguments.world, arguments.legend)
    code = load_learner(arguments.learner or opened.own_learner())
    outputs = [arguments.csv, arguments.svg, arguments.save]
    flags.check_outputs(outputs, [code.path, None if opened.saved else opened.path])
    flags.check_outputs(outputs[:2], [opened.path])
    moves = _read_moves(arguments.moves)
    run = opened.start(code, apply_options(opened.world, arguments.options, [code]))
    if arguments.episodes:
        check_episodes_can_end(run.world, run.state)
    flags.note_unused([run.world], arguments.options)
    for note in opened.notes:
        tell(note)

    result, answers, stop = Result(), Answers(), threading.Event()
    with stop_on_ctrl_c(stop):
        Training(run, arguments, moves, answers).go(stop, result)
    run.rows(range(len(run.now.cells)))  # a value that is no number must not be saved
    result.write(arguments.save, lambda path: save_run(run, path))

    progress = finish(measuring(run, answers.to(run.now)))
    if progress.share is not None:
        run.curve.add_share(run.steps, progress.share)
    diagnoses = finish(diagnosing(run, progress))
    result.lines += _summary(run, progress, opened.path.stem)
    result.data.update(_data(run, progress), diagnoses=[found._asdict() for found in diagnoses])
    if arguments.evaluate:
        drive = finish(driving(progress.answer.model, run.now, progress.q, arguments.evaluate))
        result.lines += ["", *drive.lines()]
        result.data["evaluation"] = drive.as_data()
    result.lines += [line for found in diagnoses for line in ("", f"[{found.id}] {found.message}")]
    _export(run, progress, arguments, result)
    return result


def _read_moves(text: str) -> list[int]:
    letters = [letter for letter in text.upper() if letter not in " ,"]
    if wrong := [letter for letter in letters if letter not in ACTION_LETTERS]:
        raise InputError(f"--moves takes the letters N, E, S and W, not {quote(wrong[0])}.")
    return [ACTION_LETTERS.index(letter) for letter in letters]


class Training:
    """Makes the steps in short stretches, so that Ctrl-C can stop between two of them."""

    def __init__(self, run: Run, arguments: Namespace, moves: list[int], answers: Answers) -> None:
        self.run, self.moves, self.answers = run, moves, answers
        self.episodes: int | None = arguments.episodes
        self.history = History(run) if arguments.trace else None
        self.trace: list[list[str]] = []
        self.follows_share = bool(arguments.svg) and arguments.view == "share"
        default = 0 if moves else TRACED_STEPS if arguments.trace else DEFAULT_STEPS
        self.steps: int = default if arguments.steps is None else arguments.steps
        if self.episodes is not None:
            self.steps = min(arguments.step_budget, MOST_TRACED if self.history else 10**15)
        if self.history and self.steps > MOST_TRACED:
            raise InputError(f"--trace can show at most {MOST_TRACED:,} steps.")

    def go(self, stop: threading.Event, result: Result) -> None:
        run, line = self.run, ProgressLine("steps" if self.episodes is None else "episodes")
        for move in self.moves:
            self._one_step(move)
        first_episode = run.episodes
        for made in self._stretches():
            if stop.is_set():
                result.fail(f"Stopped by Ctrl-C after {count(run.steps, 'step')}.", INTERRUPTED)
                break
            line.show(
                run.episodes - first_episode if self.episodes else made, self.episodes or self.steps
            )
        line.clear()
        if self.episodes and run.episodes - first_episode < self.episodes and not stop.is_set():
            result.fail(
                f"Only {run.episodes - first_episode:,} of {count(self.episodes, 'episode')} ended"
                f" within the budget of {self.steps:,} steps; the robot may have learned to avoid"
                " the rewards. Raise --step-budget, set --max-steps, or use --steps.",
                BAD_INPUT,
            )
        if self.history:
            result.data["trace"] = self.trace
            for heading, *rest in self.trace:
                result.lines += [heading, *("  " + text for text in rest), ""]

    def _stretches(self) -> Iterator[int]:
        run, stride = self.run, Stride(0.05)
        first_step = run.steps
        last_episode = None if self.episodes is None else run.episodes + self.episodes
        while (made := run.steps - first_step) < self.steps and run.episodes != last_episode:
            yield made
            episodes = None if last_episode is None else last_episode - run.episodes
            if self.history:
                self._one_step(None)
            elif self.follows_share:
                train_and_score(run, self.answers.to(run.now), self.steps - made, episodes)
            else:
                stride.take(run, partial(run.train, episodes=episodes), self.steps - made)

    def _one_step(self, steer: int | None) -> None:
        if self.history is None:
            self.run.train(steps=1, steer=steer)
        elif (moment := self.history.step(steer)).lesson:
            lines = explain(moment, moment.lesson, self.run.code.path.name).lines()
            self.trace.append([line.replace("×", "*") for line in lines])


def _summary(run: Run, progress: Progress, name: str) -> list[str]:
    world, q = run.now, progress.q
    lines = [
        f"{grids.heading(world, name)}, learner {run.code.name}, seed {world.settings.seed}:"
        f" {count(run.steps, 'step')}, {count(run.episodes, 'episode')}."
    ]
    if recent := run.curve.returns[-100:]:
        length = sum(run.curve.lengths[-100:]) / len(recent)
        lines.append(
            f"Last {count(len(recent), 'episode')}: mean return"
            f" {short(fsum(recent) / len(recent))}, mean length {short(length)}."
        )
    lines += ["", "Best learned moves (. where nothing tells them apart):"]
    lines += grids.text_table(world, lambda state: ARROW_OF[move_letter(q[state])])
    return [*lines, "", *progress.lines()]


def _data(run: Run, progress: Progress) -> dict[str, Any]:
    return {
        "grid": grids.symbols(run.now),
        "learner": run.code.name,
        "settings": {**run.world.settings.as_dict(), **run.code.numbers(run.world.tuning)},
        "steps": run.steps,
        "episodes": run.episodes,
        "returns": run.returns,
        "lengths": run.lengths,
        "q": grids.json_table(run.now, progress.q),
        "optimal_share": progress.share,
        "greedy_return": progress.greedy.mean_return,
        "greedy_steps": progress.greedy.steps,
    }


def _export(run: Run, progress: Progress, arguments: Namespace, result: Result) -> None:
    by_cell = arguments.table == "cells"
    table = cell_table(run.now, progress.q) if by_cell else episode_table(run.curve)
    result.write(arguments.csv, lambda path: save_csv(table, path))

    def draw(path: str) -> None:
        view, answer = arguments.view, progress.answer
        if view not in VIEWS:
            picture = curve_picture(run, "return" if view == "curve" else view, answer.optimum)
        elif VIEWS[view].needs_answer and answer.unbounded:
            raise answer.unbounded
        else:
            scene = Scene(run.now, progress.q, run.visits, answer.solution)
            picture = grid_picture(scene, view, run.now.starts[0] if arguments.route else None)
        save_svg(picture, path)

    result.write(arguments.svg, draw)
