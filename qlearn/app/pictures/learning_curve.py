"""The charts of a single run."""

from __future__ import annotations

from collections.abc import Sequence

from qlearn.app.analysis.evaluate import Outlook
from qlearn.app.analysis.trial import MEASURES, smoothed
from qlearn.app.loading.run import Run
from qlearn.app.pictures.chart import Chart, Trace, chart_picture
from qlearn.app.pictures.shapes import Picture

CURVES = ("return", "length", "share")


def curve_picture(run: Run, which: str, optimum: Outlook | None, title: str = "") -> Picture:
    chart = learning_curve(run, which, optimum)
    usual = f"{chart.title or 'Learning curve'}: {run.code.name}, seed {run.settings.seed}"
    chart.title = title or usual
    return chart_picture(chart)


def change_chart(changes: Sequence[float], unit: str) -> Chart:
    """How a planner is settling."""
    points = list(enumerate(changes, 1))[:: len(changes) // 400 + 1]
    return Chart("", unit.capitalize(), "Largest change", [Trace("", points)], last_x=len(changes))


def learning_curve(run: Run, which: str, optimum: Outlook | None) -> Chart:
    curve = run.curve
    if which == "share":
        marks = [(step, what) for step, _, what in curve.marks]
        trace = Trace("", [(step, 100 * share) for step, share in curve.shares], optimum=100)
        label = "Optimal cells, %"
        return Chart(run.world.title, "Step", label, [trace], marks, last_x=run.steps)

    means = curve.means(of_lengths=which == "length")
    width = max(1, len(means) // 30)
    values = smoothed([mean for _, mean in means], width)
    trace = Trace("", [(x, y) for (x, _), y in zip(means, values) if y is not None])
    best = None
    if optimum:
        best = optimum.steps if which == "length" else optimum.mean_return
    averaged = width * curve.bin_size
    return Chart(
        run.world.title,
        "Episode",
        MEASURES[which],
        [trace._replace(optimum=best)],
        [(episode, what) for _, episode, what in curve.marks],
        caption=f"Moving average of {averaged:,} episodes" if averaged > 1 else "",
        last_x=run.episodes,
    )
