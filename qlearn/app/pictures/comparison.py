"""The chart of an experiment."""

from __future__ import annotations

from math import ceil

from qlearn.app.analysis.compare import Experiment, Series
from qlearn.app.analysis.report import points
from qlearn.app.analysis.trial import MEASURES
from qlearn.app.pictures.chart import Chart, Trace
from qlearn.app.text import count


def _trace(experiment: Experiment, series: Series, most_points: int) -> Trace:
    # Until most runs have finished an episode, their mean is only that of the lucky ones.
    found = [point for point in points(experiment, series) if point.runs * 2 > series.runs]
    found = found[:: ceil(len(found) / most_points) or 1]
    band = [(point.x, point.low, point.high) for point in found]
    return Trace(series.label, [(point.x, point.mean) for point in found], band, series.optimum)


def comparison_chart(experiment: Experiment, most_points: int = 1000) -> Chart:
    schedule = experiment.schedule
    traces = [_trace(experiment, s, most_points) for s in experiment.series if not s.fault]
    runs = sorted({series.runs for series in experiment.series if not series.fault}) or [0]
    how_many = count(runs[0], "run") if len(runs) == 1 else f"{runs[0]} to {runs[-1]} runs"
    caption = f"Mean of {how_many}, with its 95% band"
    if schedule.smooth > 1:
        caption += f"; moving average of {schedule.smooth} points"
    if stuck := sum(series.stuck for series in experiment.series):
        caption += f"; {count(stuck, 'stuck run')} included"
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
