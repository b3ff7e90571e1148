"""An experiment whose every figure can be worked out by hand.

The robot is beside +10, and bumps a wall (seed + episodes so far) times, at -2 each, first:

    seed    lengths    returns
    0       1 2 3 4    10 8 6 4
    1       2 3 4 5     8 6 4 2
    2       3 4 5 6     6 4 2 0

Across the seeds, lengths have a standard deviation of 1, and returns of 2.
"""

import csv
from pathlib import Path

import pytest
from pytest import approx

from qlearn.app.analysis.compare import Experiment
from qlearn.app.analysis.statistics import can_tell_apart, t_95
from qlearn.app.analysis.trial import Schedule, best_level
from qlearn.app.pictures.comparison import comparison_chart
from tests.analysis.test_compare import tally
from tests.helpers import subclass, world_of, write

DAWDLER = """
bumps = episodes = 0
def choose(self, state):
    self.bumps += 1
    return 0 if self.bumps <= self.settings.seed + self.episodes else 1
def end_episode(self):
    self.bumps, self.episodes = 0, self.episodes + 1
"""
MARGIN = 4.303 / 3**0.5  # of three values with a standard deviation of 1


@pytest.fixture
def compare(qgrid):
    write(Path("map.txt"), "step_reward: -2\nS +10")
    subclass(Path("dawdler.py"), DAWDLER)
    words = ("compare", "map.txt", "--learner", "dawdler.py", "--jobs", 1)
    return lambda line: qgrid(*words, *line.split())


def test_means_and_intervals_in_json_and_csv(compare):
    (series,) = compare("--runs 3 --episodes 4 --json --csv out.csv").data["series"]
    assert (series["mean_return"], series["return_margin"]) == approx((5, 2 * MARGIN))
    assert (series["mean_length"], series["length_margin"]) == approx((3.5, MARGIN))
    with open("out.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    for key, column, shift in [("mean", "mean", 0), ("low", "low_95", -2), ("high", "high_95", 2)]:
        expected = approx([mean + shift * MARGIN for mean in (8, 6, 4, 2)])
        assert series["curve"][key] == expected
        assert [float(row[column]) for row in rows] == expected


@pytest.mark.parametrize("measure", ["return", "length"])
def test_the_summary_has_each_mean_under_its_heading(compare, measure):
    said = " ".join(compare(f"--runs 3 --episodes 4 --measure {measure}").out.split())
    assert "runs mean return mean length 1 dawdler.py 3 5 +/- 5 3.5 +/- 2.5" in said


@pytest.mark.parametrize(
    ("line", "means"),
    [
        ("--episodes 4 --measure length", [1, 2, 3, 4]),
        ("--episodes 5 --smooth 3", [10, 9, 8, 6, 4]),
        ("--steps 6 --measure return", [10, 10, 8, 8, 8, 6]),
        ("--steps 6 --measure episodes", [1, 1, 2, 2, 2, 3]),
        ("--steps 6 --measure total", [10, 8, 18, 16, 14, 24]),
    ],
)
def test_the_curve_of_one_run(compare, line, means):
    curve = compare(f"--runs 1 --json {line}").data["series"][0]["curve"]
    assert (curve["x"], curve["mean"]) == (list(range(1, len(means) + 1)), approx(means))


def test_the_chart_begins_once_most_runs_have_a_value_and_has_the_whole_band():
    learner = str(subclass(Path("dawdler.py"), DAWDLER))
    experiment = Experiment(world_of("S +10", step_reward=-2), learner, [], Schedule(3), 3)
    experiment.perform(1, lambda: None, with_optima=True)
    (trace,) = comparison_chart(experiment).traces
    # The latest returns are 10 after one step; 10 and 8 after two; 8, 8 and 6 after three.
    assert (trace.points, trace.optimum) == ([(2, 9), (3, approx(22 / 3))], 10)
    assert trace.band[0] == approx((2, 9 - 12.706, 9 + 12.706))


def test_the_best_level_of_each_measure():
    world = world_of("S . +10", step_reward=-1)
    measures = ("return", "greedy", "length", "share", "total")
    assert [best_level(world, measure) for measure in measures] == [9, 9, 2, 1, None]


def test_students_t_for_few_runs_matches_the_printed_tables():
    printed = [4.303, 3.182, 2.776, 2.571, 2.447, 2.365]
    assert [t_95(freedom) for freedom in range(2, 8)] == approx(printed, abs=0.002)


def test_many_steady_runs_lend_no_certainty_to_a_few_wild_ones():
    # The gap's standard error is 5.78, nearly all from three runs: so t must pass 4.303.
    wild = tally(0, 10, 20)
    assert not can_tell_apart(wild, tally(*[27, 29] * 5))  # t is 3.11
    assert can_tell_apart(wild, tally(*[36, 38] * 5))  # t is 4.67
