"""Other actions, slips, the exit move, and rules of one's own."""

import json
import random
from pathlib import Path

import pytest

import qlearn
from qlearn import solver
from qlearn.app.files.map_reader import parse_map
from qlearn.app.files.opening import open_world
from qlearn.app.loading.learner_code import built_in_learners
from qlearn.app.pictures.cell import cell_shapes
from qlearn.app.pictures.grid import grid_picture
from qlearn.app.pictures.views import VIEWS, Look, Scene
from qlearn.app.session.session import Session
from qlearn.world import Cell
from tests.helpers import write

RULES = "def outcomes(world, state, action):\n    return {}\n"
DOUBLED = RULES.format("[(p, s, 2 * r, d) for p, s, r, d in world.outcomes(state, action)]")


def world_of(rows, **settings):
    return parse_map(rows.replace("/", "\n"))[0].with_settings(**settings)


def start_value(world):
    return qlearn.solve(world).values[world.starts[0]]


def test_with_an_exit_move_the_4x3_world_has_the_values_of_cs188():
    world = qlearn.load("russell_norvig", gamma=0.9, step_reward=0, exit_move=True)
    assert round(start_value(world), 2) == 0.49
    values = [0.0] * world.size
    for _ in range(5):
        values = solver.best_sweep(world, values)
    assert [round(value, 2) for value in values[:4]] == [0.51, 0.72, 0.84, 1]


def test_kings_moves_cross_the_wind_in_seven():
    assert len(qlearn.solve(qlearn.load("windy_king")).route()) - 1 == 7


@pytest.mark.parametrize(("slip", "value"), [(0.1, 13.78), (0.2, 7.48), (0.3, 1.90)])
def test_a_slip_in_any_direction_gives_the_published_values(slip, value):
    world = world_of(". . -50 +20 / S . -50 . / +2 . . .", gamma=1, slip=slip, slip_to="any")
    assert round(start_value(world), 2) == value


def test_a_diagonal_goes_across_first_and_staying_is_no_bump():
    world = world_of(". # / S . / # +1", actions="ne SE stay W", bump_reward=-7)
    assert [world.outcomes(2, action) for action in range(4)] == [
        [(1, 3, 0, False)],
        [(1, 5, 1, True)],
        [(1, 2, 0, False)],
        [(1, 2, -7, False)],
    ]


def test_every_ending_leads_to_one_extra_state_whose_row_is_zero():
    world = world_of(". . +5", exit_move="yes", step_reward=-1, initial_q=3)
    assert (world.states, world.starts) == ([0, 1, 2], [0, 1])
    assert world.outcomes(1, 1) == [(1, 2, -1, False)]
    assert world.outcomes(2, 0) == [(1, 3, 5, True)]
    assert qlearn.Run(world).q[2:] == [(3, 3, 3, 3), (0, 0, 0, 0)]


@pytest.mark.parametrize("text", ["", "N N", "king NE", "north", "4"])
def test_bad_actions_are_refused(text):
    with pytest.raises(qlearn.InputError, match="actions must be king or some of"):
        qlearn.Settings(actions=text)


@pytest.mark.parametrize("seed", range(12))
def test_any_mixture_is_solved_learned_drawn_and_saved(seed):
    rng = random.Random(seed)
    names = ["E", *rng.sample(["N", "S", "W", "NE", "SE", "SW", "NW", "stay"], rng.randrange(9))]
    rules = rng.choice([None, "gusty_wind", "sometimes_mud"])
    write(Path("map.txt"), "wind: 0 1 0 0\nS ~-2 . +5\n. # . .\n. . C -3")
    settings = {"slip_to": rng.choice(["sideways", "any"]), "exit_move": seed % 2 == 0}
    world = qlearn.load("map.txt", "", rules, actions=" ".join(names), slip=0.2, **settings)
    solution = qlearn.solve(world)
    assert solution.values == pytest.approx(solver.value_iteration(world, 1e-12), abs=1e-8)

    learners = list(built_in_learners())
    run = qlearn.Run(world.with_settings(learning_rate=0.3), learners[seed % len(learners)])
    run.train(500)
    assert (len(run.q), len(run.q[0])) == (12 + bool(rules or seed % 2 == 0), len(names))
    for view in VIEWS:
        assert grid_picture(Scene(world, run.q, run.visits, solution), view, 0).shapes
    qlearn.save_run(run, "run.json")
    again = qlearn.load_run("run.json", rules=rules)
    assert (again.q, again.world.settings) == (run.q, run.world.settings)


def test_other_actions_are_parted_by_spaces(qgrid):
    write(Path("map.txt"), "actions: E SE stay\nS . .\n. . +1")
    solved = qgrid("solve", "map.txt", "--json").data
    assert (solved["actions"], solved["policy"][0][:2]) == (["E", "SE", "stay"], ["E SE", "SE"])
    trained = qgrid("train", "map.txt", "--moves", "stay se E", "--json").data
    assert trained["q"][1][1] == [1, 0, 0]


def test_an_ending_is_reported_at_its_reward_cell(qgrid):
    write(Path("mine.py"), DOUBLED)
    for flags in (["--exit-move", "yes"], ["--rules", "mine.py"]):
        write(Path("map.txt"), "S . +3")
        data = qgrid("solve", "map.txt", *flags, "--json").data
        assert data["endings"] == [{"cell": [0, 2], "reward": 3, "chance": 1}]
        assert data["route"] == [[0, 0], [0, 1], [0, 2]]


def test_the_examples_do_what_they_say():
    write(Path("map.txt"), "step_reward: -1\ngamma: 1\nS ~-9 . # +1")
    assert start_value(qlearn.load("map.txt", rules="wrapping")) == 1  # one move west
    mud = qlearn.load("map.txt", rules="sometimes_mud")
    assert mud.outcomes(0, 1) == [(0.25, 1, -9, False), (0.75, 1, -1, False)]
    gusts = qlearn.load("windy", rules="gusty_wind").outcomes(33, 1)
    assert [(round(p, 3), state) for p, state, _, _ in gusts] == [(0.333, s) for s in (34, 24, 14)]


def test_a_random_reward_is_drawn_afresh_at_each_step():
    write(Path("mine.py"), RULES.format("[(0.25, 1, 4, True), (0.75, 1, 0, True)]"))
    run = qlearn.Run(qlearn.load("tiny", rules="mine.py"))
    run.train(2000)
    assert set(run.returns) == {0, 4} and sum(run.returns) / 2000 == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(
    ("result", "words"),
    [
        ("[(0.5, state, 0, False)]", "add up to 0.5"),
        ("[(1, 1, 0, False)]", "lands on the wall at (0,1)"),
        ("[(1, -1, 0, False)]", "not a cell"),
        ("[(1, 0, 'x', False)]", "not a reward"),
        ("None", "a list of (chance"),
        ("1 / 0", "ZeroDivisionError"),
    ],
)
@pytest.mark.parametrize("command", ["solve", "train"])
def test_a_fault_in_the_rules_names_the_file_and_the_move(qgrid, command, result, words):
    write(Path("mine.py"), RULES.format(result))
    write(Path("map.txt"), "S # +1")
    failed = qgrid(command, "map.txt", "--rules", "mine.py")
    assert failed.status == 1
    assert all(part in failed.err for part in ("mine.py", words, "north from (0,0)"))


def test_a_file_names_its_rules_but_never_runs_them_or_does_without(qgrid):
    write(Path("mine.py"), DOUBLED + "open('ran', 'w').close()")
    qgrid("train", "tiny", "--rules", "mine.py", "--steps", 50, "--save", "run.json")
    Path("ran").unlink()
    for command in ("train", "solve", "compare"):
        refused = qgrid(command, "run.json")
        assert refused.status == 2 and "--rules mine.py" in refused.err
    assert not Path("ran").exists()
    qgrid("train", "run.json", "--rules", "mine.py", "--steps", 50, "--save", "run.json")
    assert json.loads(Path("run.json").read_text())["steps"] == 100


def test_a_saved_run_refuses_other_actions(qgrid):
    qgrid("train", "tiny", "--steps", 50, "--save", "run.json")
    assert "does not fit" in qgrid("train", "run.json", "--actions", "W S E N").err


def test_in_the_window_rules_reload_and_a_change_of_actions_can_be_undone():
    write(Path("map.txt"), "S +3")
    write(Path("mine.py"), DOUBLED)
    session = Session(open_world("map.txt"), None, {"rules": "mine.py"})
    try:
        session.steer(1)
        assert session.run.q[0][1] == 6
        write(Path("mine.py"), DOUBLED.replace("2 *", "3 *"))
        session.steer(1)
        assert (session.run.q[0][1], session.run.steps) == (9, 1)
        session.set_option("actions", "king")
        assert session.run.q[0] == (0,) * 8
        session.undo()
        assert session.run.q[0] == (0, 9, 0, 0)
    finally:
        session.close()


def test_a_diagonal_arrow_has_a_head():
    look = Look(Cell("floor"), "#ffffff", arrows=((-1, 1),))
    points = cell_shapes(look, 0, 0, 100, 10)[-1].points
    assert len({round(x + y) for x, y in zip(points[::2], points[1::2])}) == 5  # off its own line


@pytest.mark.parametrize("flags", [["--rules", "gusty_wind"], ["--exit-move", "yes"]])
def test_an_ending_by_the_extra_state_is_not_taken_for_a_fault(qgrid, flags):
    assert qgrid("solve", "windy_king", *flags, "--json").data["diagnoses"] == []
    assert qgrid("train", "tiny", *flags, "--steps", 20_000, "--json").data["diagnoses"] == []
