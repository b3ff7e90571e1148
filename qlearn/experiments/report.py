"""An experiment's results: as a table, as a chart, and as rows for a spreadsheet."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil

from qlearn.experiments.compare import Experiment, Series
from qlearn.experiments.statistics import Tally
from qlearn.experiments.trial import MEASURES, PER_EPISODE
from qlearn.pictures.chart import Chart, Trace
from qlearn.text import columns, count, short

Point = tuple[int, float, float, float, int]  # x, mean, low, high, runs


def points(experiment: Experiment, series: Series) -> list[Point]:
    return [
        (x, tally.mean, tally.mean - margin, tally.mean + margin, tally.count)
        for x, tally in zip(experiment.schedule.checkpoints(), series.points)
        if tally.count
        for margin in [tally.margin or 0.0]
    ]


def _with_margin(tally: Tally) -> str:
    if not tally.count:
        return "-"
    return short(tally.mean) + ("" if tally.margin is None else f" +/- {short(tally.margin, 2)}")


def summary(experiment: Experiment) -> list[str]:
    measure = experiment.schedule.measure
    extra = [] if measure in PER_EPISODE else [f"final {measure}"]
    number = {id(series): str(n) for n, series in enumerate(experiment.series, 1)}
    table = [["", "series", "runs", "mean return", "mean length", *extra, "too close to"]]
    notes = []
    for series in experiment.series:
        tallies = [series.returns, series.lengths, *[series.score] * len(extra)]
        close = " ".join(number[id(other)] for other in experiment.too_close(series))
        table.append(
            [number[id(series)], series.label, str(series.runs), *map(_with_margin, tallies), close]
        )
        if series.fault:
            notes.append(f"{series.label} failed. {series.fault}")
        elif series.out_of_steps:
            notes.append(
                f"{series.label}: {count(series.out_of_steps, 'run')} used up the step budget"
                " before the last episode; raise --step-budget, or set max_steps."
            )
        elif series.returns.count < series.runs:
            silent = count(series.runs - series.returns.count, "run")
            notes.append(f"{series.label}: {silent} finished no episode, so had no mean to add.")

    basis = extra[0] if extra else f"mean {measure}"
    if any(row[-1] for row in table[1:]):
        notes.insert(0, f"Series that are too close cannot be told apart on {basis} by these runs.")
    else:
        table = [row[:-1] for row in table]
        if sum(series.score.count > 0 for series in experiment.series) > 1:
            notes.insert(0, f"Every series can be told from the others on {basis}.")
    return [*columns(table), "", "+/- is the 95% interval of the mean.", *notes]


def _trace(experiment: Experiment, series: Series, most_points: int) -> Trace:
    # Until most runs have finished an episode, their mean is only that of the lucky ones.
    found = [point for point in points(experiment, series) if point[4] * 2 > series.runs]
    found = found[:: ceil(len(found) / most_points) or 1]
    band = [(x, low, high) for x, _, low, high, _ in found]
    return Trace(series.label, [point[:2] for point in found], band, series.optimum)


def chart(experiment: Experiment, most_points: int = 1000) -> Chart:
    schedule = experiment.schedule
    traces = [_trace(experiment, s, most_points) for s in experiment.series if not s.fault]
    runs = sorted({series.runs for series in experiment.series if not series.fault}) or [0]
    how_many = count(runs[0], "run") if len(runs) == 1 else f"{runs[0]} to {runs[-1]} runs"
    caption = f"Mean of {how_many}, with its 95% band"
    if schedule.smooth > 1:
        caption += f"; moving average of {schedule.smooth} points"
    change = experiment.world.change
    result = Chart(
        experiment.world.title or "Comparison",
        schedule.unit.capitalize(),
        MEASURES[schedule.measure],
        traces,
        marks=[(change.step, "map changes")] if change and schedule.unit == "step" else [],
        caption=caption,
        last_x=schedule.length,
    )
    if result.optima_differ:
        result.caption += "; level lines are each series' optimum"
    return result


def table(experiment: Experiment) -> Iterator[list[object]]:
    """Tidy: one row for each point of each series."""
    schedule = experiment.schedule
    yield ["series", schedule.unit, "measure", "mean", "low_95", "high_95", "runs"]
    for series in experiment.series:
        for x, mean, low, high, runs in points(experiment, series):
            band = [low, high] if runs > 1 else ["", ""]
            yield [series.label, x, schedule.measure, mean, *band, runs]
