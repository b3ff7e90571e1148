"""qgrid compare"""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from qlearn.cli import flags
from qlearn.cli.result import (
    BAD_INPUT,
    INTERRUPTED,
    LEARNER_FAULT,
    ProgressLine,
    Result,
    stop_on_ctrl_c,
    tell,
)
from qlearn.errors import InputError
from qlearn.experiments import report
from qlearn.experiments.compare import (
    DEFAULT_RUNS,
    DEFAULT_STEPS,
    Experiment,
    Series,
    parse_variation,
)
from qlearn.experiments.statistics import Tally
from qlearn.experiments.trial import MEASURES, Schedule
from qlearn.experiments.workers import MOST_WORKERS, all_cores
from qlearn.files.opening import open_world
from qlearn.files.svg import save_svg
from qlearn.files.tables import save_csv
from qlearn.jobs import finish
from qlearn.pictures.chart import chart_picture
from qlearn.text import count


def add_flags(parser: flags.Parser) -> None:
    flags.add_world(parser)
    flags.add_learner(parser)
    add = parser.add_argument
    add("--vary", action="append", default=[], metavar="NAME=A,B", help="a setting, or learner")
    runs = f"seeded runs of each combination ({DEFAULT_RUNS})"
    add("--runs", type=flags.whole("--runs", 1), default=DEFAULT_RUNS, metavar="N", help=runs)
    flags.add_length(parser, DEFAULT_STEPS)
    add("--measure", choices=MEASURES, default="return", help="what the curves show (return)")
    smooth = "average each point with the N-1 before it"
    add("--smooth", type=flags.whole("--smooth", 1, 1000), default=1, metavar="N", help=smooth)
    jobs = flags.whole("--jobs", 1, MOST_WORKERS)
    add("--jobs", type=jobs, default=all_cores(), metavar="N", help="processes (one a core)")
    flags.add_exports(parser, csv="the curves", svg="the chart")


def perform(arguments: Namespace) -> Result:
    opened = open_world(arguments.world, arguments.legend)
    variations = [parse_variation(text) for text in arguments.vary]
    learners = dict(variations).get("learner") or [arguments.learner or opened.own_learner()]
    flags.check_outputs([arguments.csv, arguments.svg], [opened.path, *learners])
    if 0 in (arguments.steps, arguments.episodes):
        raise InputError("An experiment needs at least one step or episode.")
    unit = "episode" if arguments.episodes else "step"
    length = arguments.episodes or arguments.steps or DEFAULT_STEPS
    schedule = Schedule(length, unit, arguments.measure, arguments.smooth, arguments.step_budget)
    experiment = Experiment(
        opened.world, learners[0], variations, schedule, arguments.runs, arguments.options
    )
    worlds = [series.world for series in experiment.series]
    flags.note_unused(worlds, [*arguments.options, *experiment.names])
    for note in opened.notes:
        tell(note)

    line = ProgressLine("runs")
    with stop_on_ctrl_c(experiment.stop):
        for _ in experiment.running(arguments.jobs):
            line.show(experiment.finished, experiment.total)
    line.clear()

    name = opened.world.title or opened.path.stem
    result = Result([f"{name}: {count(length, unit)} a run.", "", *report.summary(experiment)])
    series = [_data(experiment, series) for series in experiment.series]
    result.data.update(unit=unit, measure=schedule.measure, series=series)
    if experiment.stop.is_set():
        result.fail(f"Stopped by Ctrl-C after {count(experiment.finished, 'run')}.", INTERRUPTED)
    if failed := [series.label for series in experiment.series if series.fault]:
        result.fail(f"The learner failed in: {'; '.join(failed)}.", LEARNER_FAULT)
    if any(series.out_of_steps for series in experiment.series):
        result.fail("Some runs used up the step budget before their last episode.", BAD_INPUT)

    def draw(path: str) -> None:
        finish(experiment.finding_optima())
        save_svg(chart_picture(report.chart(experiment)), path)

    result.write(arguments.csv, lambda path: save_csv(report.table(experiment), path))
    result.write(arguments.svg, draw)
    return result


def _mean(tally: Tally) -> float | None:
    return tally.mean if tally.count else None


def _data(experiment: Experiment, series: Series) -> dict[str, Any]:
    points = report.points(experiment, series)
    return {
        "label": series.label,
        "runs": series.runs,
        "mean_return": _mean(series.returns),
        "return_margin": series.returns.margin,
        "mean_length": _mean(series.lengths),
        "length_margin": series.lengths.margin,
        "too_close_to": [other.label for other in experiment.too_close(series)],
        "curve": {
            name: [point[number] for point in points]
            for number, name in enumerate(("x", "mean", "low", "high", "runs"))
        },
        "error": series.fault or None,
    }
