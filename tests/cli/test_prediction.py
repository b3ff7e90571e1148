"""Prediction: a learner that predicts, the values of a given policy, and counts of sweeps."""

from pathlib import Path

import pytest
from pytest import approx

import qlearn
from qlearn.app.analysis.drive import take_drive
from qlearn.app.analysis.iteration import VALUE_ITERATION
from qlearn.app.files.policy import read_policy
from qlearn.app.session import reports
from tests.helpers import EAST, NORTH, SOUTH, WEST, need, work_until, world_of, write

SIXTHS = [1 / 6, 2 / 6, 3 / 6, 4 / 6, 5 / 6]  # Sutton and Barto's Example 6.2
WALK = ("train", "random_walk", "--learner", "td")


@pytest.fixture
def td():
    need("td")


def test_td_nears_the_true_values_of_the_walk(qgrid, td):
    data = qgrid(*WALK, "--learning-rate", 0.002, "--json").data
    assert [row[0] for row in data["q"][0][1:6]] == approx(SIXTHS, abs=0.04)
    assert (data["optimal_share"], data["greedy_return"], data["diagnoses"]) == (None, None, [])
    assert qlearn.solve(qlearn.load("random_walk"), "random").values[1:6] == approx(SIXTHS)


def test_train_shows_a_predictors_values_and_their_error(qgrid, td):
    out = qgrid(*WALK, "--moves", "E E E", "--trace").out
    assert "V(0,3) = 0.5 + 0.1 * (0 + 1 * 0.5 - 0.5) = 0.5" in out and "changed too" not in out
    assert "[H]  0.5  0.5  S:0.5  0.5  0.55  [+1]" in out and "ptimal" not in out
    squares = 1 / 9 + 1 / 36 + 0 + 1 / 36 + (5 / 6 - 0.55) ** 2
    assert f"Error: {(squares / 5) ** 0.5:.3}." in out


def test_a_predictor_is_told_of_its_rate_and_not_of_its_route(qgrid, td):
    words = ("train", "cliff", "--learner", "td", "--steps", 20_000, "--json", "--learning-rate")
    assert [it["id"] for it in qgrid(*words, 1).data["diagnoses"]] == ["noisy"]
    assert qgrid(*words, 0.05).data["diagnoses"] == []


def test_the_window_holds_a_predictor_against_the_random_policy(open_session, td):
    session = open_session("random_walk", "td")
    work_until(session, lambda: session.analyst.progress)
    assert session.scene().solution.values[1:6] == approx(SIXTHS)
    chart, lines, _ = reports.progress(session, "share")
    assert chart.traces[0].points == [(0, approx(18**-0.5))] and lines[0] == "Error: 0.236."
    session.plan(VALUE_ITERATION)  # a planner still aims for the best
    work_until(session, lambda: session.scene().solution)
    assert session.scene().solution.values[1:6] == approx([1] * 5)


def test_a_predictors_test_drive_is_random(qgrid, td):
    drive = qgrid(*WALK, "--steps", 0, "--evaluate", 2000, "--json").data["evaluation"]
    assert drive["discounted_return"] == approx(0.5, abs=0.04)
    assert drive["mean_length"] == approx(9, abs=0.5)  # 3 cells from either end: 3 * 3


@pytest.mark.parametrize(
    ("grid", "gamma", "discounted"),
    [("S . +8", 0.5, -1 + 0.5 * 8), ("S . #", 0.9, -1 / (1 - 0.9)), ("S . #", 1, None)],
)
def test_a_test_drives_discounted_return(grid, gamma, discounted):
    drive = take_drive(world_of(grid, gamma=gamma, step_reward=-1), [(0, 1, 0, 0)] * 3, 3)
    assert drive.discounted_return == (discounted and approx(discounted, rel=1e-3))


@pytest.mark.parametrize(
    ("flags", "sweeps"),
    [("", None), ("--tolerance 0", 4), ("--tolerance 3", 3), ("--tolerance 4", 3)]
    + [("--tolerance 4.1", 2), ("--tolerance 0 --sweeps 2", 2), ("--policy random", None)],
)
def test_only_the_books_sweeps_are_counted(qgrid, flags, sweeps):
    write(Path("row.txt"), "gamma: 0.5\nS . . +8")  # the sweeps change a value by 8, 4, 2 and 0
    assert qgrid("solve", "row.txt", "--json", *flags.split()).data["iterations"] == sweeps


def test_a_tolerance_that_is_not_met_is_not_passed_off_as_met(qgrid, monkeypatch):
    monkeypatch.setattr("qlearn.app.cli.solve.PATIENCE", 500)
    result = qgrid("solve", "frozen_lake", "--tolerance", 1e-9)
    assert result.status == 2 and "had not settled" in result.err


def test_a_policy_is_valued_as_it_stands(qgrid):
    write(Path("mine.txt"), "v > +10\n> ^> -10")
    values = qgrid("solve", "tiny", "--policy", "mine.txt", "--json").data["values"]
    assert values[0][:2] + values[1][:2] == approx([-0.405, 10, -0.45, (9 - 10) / 2])


def test_all_that_train_prints_is_a_policy_even_with_kings_moves(qgrid):
    write(Path("out.txt"), qgrid("train", "windy_king", "--steps", 30_000).out)
    result = qgrid("solve", "windy_king", "--policy", "out.txt", "--sweeps", 20, "--json")
    assert result.data["values"][3][0] == -7


@pytest.mark.parametrize(
    "text",
    [
        "S:> v +1\n^ # <",
        "My policy\n\ne,s,\n\nn,,w\nby me",
        "RIGHT;Down;+1\nup;#;left",
        ">v>\n^#<",
        "| → | ↓ | +1 |\n|---|---|---|\n| ↑ | # | ← |",
        "[['R', 'D', 'R'],\n ['U', 'U', 'L']]",
    ],
)
def test_ways_to_write_a_policy(text):
    policy = read_policy(write(Path("mine.txt"), text), world_of("S . +1 / . # ."))
    assert [policy[state] for state in (0, 1, 3, 5)] == [(EAST,), (SOUTH,), (NORTH,), (WEST,)]


def test_ne_is_a_diagonal_only_where_there_is_one():
    path = write(Path("mine.txt"), "NE N/E +1")
    assert read_policy(path, world_of("S . +1"))[:2] == [(0, 1), (0, 1)]
    assert read_policy(path, world_of("S . +1", actions="king"))[:2] == [(4,), (0, 1)]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("S > +10\n^ ^ -10", "line 1: S could be the start or south"),
        ("> > +10\n^ q -10", "line 2: 'q' is not a move for (1,1)"),
        ("> > +10\n^ ↗ -10", "is not a move"),
        ("e,,e\nn,n,n", "a blank is not a move for (0,1)"),
        ("1 1 0\n0 0 0", "no moves here"),
        ("> > +10", "has 1 row of moves, and the world has 2"),
        ("> > > >\n^ ^ ^", "this row has 4 cells"),
        ("> > >\n^ ^ ^\nor else\n> > >\n> ^ ^", "lines 1 and 4: keep only one"),
    ],
)
def test_a_doubtful_policy_gets_one_sentence(qgrid, text, said):
    result = qgrid("solve", "tiny", "--policy", write(Path("mine.txt"), text))
    assert (result.status, result.err.count("\n")) == (2, 1) and said in result.err
