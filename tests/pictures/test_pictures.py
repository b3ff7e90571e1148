from random import Random
from xml.etree import ElementTree

import pytest

import qlearn
from qlearn.app.pictures import colours
from qlearn.app.pictures.chart import Chart, Trace, chart_picture, y_range
from qlearn.app.pictures.grid import grid_picture
from qlearn.app.pictures.svg import save_svg
from qlearn.app.pictures.views import VIEWS, Scene, Shading
from tests.helpers import random_world, steer, world_of


def texts(picture):
    save_svg(picture, "out.svg")
    return [node.text for node in ElementTree.parse("out.svg").iter() if node.tag.endswith("text")]


def scene_of(run):
    return Scene(run.now, run.q, run.visits, qlearn.solve(run.now), run.state)


def test_what_each_view_shows_of_a_cell():
    run = qlearn.Run(world_of("S . +10"))
    steer(run, "EE")
    looks = {
        view: [Shading.whole(scene_of(run), view).look(s, True) for s in (0, 1)] for view in VIEWS
    }
    assert [(look.number, look.arrows) for look in looks["values"]] == [(0, ()), (10, ((0, 1),))]
    assert [(look.number, look.wrong) for look in looks["error"]] == [(9, True), (0, False)]
    assert [look.number for look in looks["exact"] + looks["visits"]] == [9, 10, 1, 1]
    assert looks["q"][1].wedge_numbers == (0, 10, 0, 0)
    assert (looks["plain"][1].fill, looks["plain"][1].arrows) == (colours.PAPER, ())


def test_a_tint_is_never_a_rewards_colour_and_shows_the_faintest_value():
    tint = colours.Tint(-5, 10)
    assert not {colours.GAIN, colours.LOSS} & set(tint.colours)
    assert len({tint.colour(value) for value in (-5, -1e-13, 0, 1e-13, 5, 10)}) == 6


@pytest.mark.parametrize("view", VIEWS)
def test_any_world_exports_in_any_view(view):
    rng = Random(14)
    for _ in range(15):
        run = qlearn.Run(random_world(rng))
        run.train(100)
        title, *_ = texts(grid_picture(scene_of(run), view, run.now.starts[0]))
        assert title.startswith(VIEWS[view].title)


def test_a_title_stays_text():
    title = '<script>&"</text>'
    assert title in texts(chart_picture(Chart(title + "\x01", "x", "y", [Trace("a", [(1, 1)])])))


def test_one_early_outlier_does_not_flatten_the_scale():
    points = [(1, -5000.0)] + [(x, -20.0 - x % 9) for x in range(2, 100)]
    low, high, clipped = y_range(Chart("", "", "", [Trace("", points, optimum=-13)]))
    assert -100 < low < -28 and -13 < high < 0 and clipped


@pytest.mark.parametrize(
    "values", [[], [0], [5, 5], [1e-310, 0], [1e12, 1e12 + 1e-3], [-1e300, 1e300]]
)
def test_awkward_numbers_still_make_a_chart(values):
    assert "y" in texts(chart_picture(Chart("", "x", "y", [Trace("", list(enumerate(values)))])))


def test_lines_differ_in_more_than_colour():
    traces = [Trace(str(n), [(0, n), (1, n)]) for n in range(4)]
    shapes = chart_picture(Chart("", "", "", traces)).shapes
    assert len({s.dash for s in shapes if s.kind == "line" and s.colour in colours.SERIES}) == 4


@pytest.mark.parametrize(
    ("grid", "cost", "colour"),
    [
        ("S -1", -1, colours.GAIN),
        ("S -1.5", -1, colours.LOSS),
        ("S -1", 0, colours.LOSS),
        ("S H", -1, colours.GAIN),
        ("S H +5", -1, colours.DEEP),
        ("S H", 0, colours.DEEP),
    ],
)
def test_an_ending_that_costs_no_more_than_a_step_is_a_goal(grid, cost, colour):
    scene = scene_of(qlearn.Run(world_of(grid, step_reward=cost)))
    assert Shading.whole(scene, "plain").look(1, False).fill == colour


def test_the_scale_spans_the_values_that_are_on_screen():
    tint = colours.Tint(0, 24, sizes=[16, 20, 24])
    assert [tint.number_at(share) for share in (0, 0.5, 1)] == [15, 20, 25]
    assert len({tint.colour(value) for value in (0, 16, 16.5, 17, 17.5, 24)}) == 6
