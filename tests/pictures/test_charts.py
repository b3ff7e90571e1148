"""Reads values back off a chart, by the numbers on its axes."""

import pytest
from pytest import approx

import qlearn
from qlearn.app.analysis.answers import answer_to
from qlearn.app.pictures import colours
from qlearn.app.pictures.chart import Chart, Trace, chart_picture, tick_label
from qlearn.app.pictures.learning_curve import learning_curve
from tests.helpers import steer, world_of


class Plot:
    def __init__(self, *traces, **more):
        self.shapes = chart_picture(Chart("", "x", "y", traces, **more)).shapes
        numbers = [shape for shape in self.shapes if shape.text.lstrip("-").isdigit()]
        left = min(shape.points[0] for shape in numbers)
        bottom = max(shape.points[1] for shape in numbers)
        self.x = sorted((int(s.text), s.points[0]) for s in numbers if s.points[1] == bottom)
        self.y = sorted((int(s.text), s.points[1]) for s in numbers if s.points[0] == left)

    def read(self, shape):
        """The x values and the y values of a shape's corners."""

        def along(ticks, pixels):
            (low, start), *_, (high, end) = ticks
            return [round(low + (high - low) * (at - start) / (end - start)) for at in pixels]

        return along(self.x, shape.points[::2]), along(self.y, shape.points[1::2])

    def line(self, colour):
        return next(s for s in self.shapes if s.kind == "line" and s.colour == colour)


POINTS = [(10, -20), (40, 50), (100, 30)]


def test_more_is_higher_and_later_is_to_the_right():
    plot = Plot(Trace("", POINTS))
    assert plot.x[0][1] < plot.x[-1][1] and plot.y[0][1] > plot.y[-1][1]  # pixels count downward
    assert plot.read(plot.line(colours.SERIES[0])) == ([10, 40, 100], [-20, 50, 30])


def test_a_band_runs_along_its_lows_and_back_along_its_highs():
    plot = Plot(Trace("", POINTS, band=[(10, -20, -5), (40, 35, 50), (100, 10, 45)]))
    (band,) = (shape for shape in plot.shapes if shape.faint)
    assert plot.read(band) == ([10, 40, 100, 100, 40, 10], [-20, 35, 10, 45, 50, -5])


def test_the_optimum_and_a_mark_are_ruled_at_their_values():
    plot = Plot(Trace("", POINTS, optimum=70), marks=[(25, "map")])
    ruled = [plot.read(shape) for shape in plot.shapes if shape.dash]
    assert [ys for xs, ys in ruled if xs[0] != xs[1]] == [[70, 70]]
    assert [xs for xs, ys in ruled if ys[0] != ys[1]] == [[25, 25]]


def test_each_name_in_the_key_is_beside_the_colour_of_its_own_line():
    plot = Plot(Trace("rising", [(0, 0), (100, 60)]), Trace("falling", [(0, 50), (100, 10)]))
    for name, values in {"rising": [0, 60], "falling": [50, 10]}.items():
        x, y = next(shape.points for shape in plot.shapes if shape.text == name)
        before = [
            s for s in plot.shapes if s.kind == "line" and s.points[1] == y and s.points[0] < x
        ]
        sample = max(before, key=lambda shape: shape.points[0])
        assert plot.read(plot.line(sample.colour))[1] == values


def test_large_ticks_keep_their_size():
    assert list(map(tick_label, [500, 20_000, -250_000, 3e6])) == ["500", "20k", "-250k", "3M"]


def curve(moves, which):
    run = qlearn.Run(world_of("S . +10", step_reward=-1))
    steer(run, moves)
    run.curve.add_score(run.steps, 0.5)
    return learning_curve(run, which, answer_to(run.now).optimum)


@pytest.mark.parametrize(
    ("which", "label", "points", "optimum"),
    [
        ("return", "Return", [(1, 7), (2, 8)], 9),
        ("length", "Steps", [(1, 4), (2, 3)], 2),
        ("share", "%", [(7, 50)], 100),
    ],
)
def test_a_runs_curves(which, label, points, optimum):
    chart = curve("NNEE" + "NEE", which)
    assert label in chart.y_label
    assert (chart.traces[0].points, chart.traces[0].optimum) == (points, approx(optimum))


def test_a_long_curve_averages_as_many_episodes_as_it_says():
    chart = curve("EE" * 40 + "NNNEE" + "EE" * 49, "length")
    assert "average of 3 episodes" in chart.caption
    assert chart.traces[0].points[39:44] == [(40, 2), (41, 3), (42, 3), (43, 3), (44, 2)]


def test_the_optimum_is_named_clear_of_the_curve():
    plot = Plot(Trace("", POINTS, optimum=30))
    label = next(shape for shape in plot.shapes if "optimal mean 30" in shape.text)
    assert label.points[1] + label.size / 2 < min(plot.line(colours.SERIES[0]).points[1::2])


def test_a_study_spans_its_own_values_and_leaves_none_out():
    points = [(-100, -900), *((x, 10) for x in range(-90, 30, 10))]
    plot = Plot(Trace("", points), is_study=True)
    assert list(zip(*plot.read(plot.line(colours.SERIES[0])))) == points


def test_a_study_of_values_far_apart_has_a_log_scale():
    plot = Plot(Trace("", [(1, 0), (10, 5), (1000, 9)]), is_study=True)
    assert [number for number, _ in plot.x] == [1, 10, 100, 1000]
    one, ten, thousand = plot.line(colours.SERIES[0]).points[::2]
    assert one == plot.x[0][1] and thousand - ten == approx(2 * (ten - one), abs=0.3)
