from random import Random

import pytest
from pytest import approx

import qlearn
from qlearn.app.worlds import painted, reachable
from qlearn.world import WALL
from tests.helpers import EAST, NORTH, SOUTH, WEST, random_world, world_of


@pytest.mark.parametrize(
    ("grid", "settings", "state", "action", "result"),
    [
        ("S . +5", {"step_reward": -1}, 0, EAST, (1, -1, False)),
        ("S . +5", {"step_reward": -1}, 1, EAST, (2, 5, True)),
        ("S H", {"step_reward": -1}, 0, EAST, (1, 0, True)),
        ("S #", {"step_reward": -1}, 0, EAST, (0, -1, False)),
        ("S #", {"step_reward": -1, "bump_reward": 0}, 0, NORTH, (0, 0, False)),
        ("S ~-5", {"step_reward": -1}, 0, EAST, (1, -5, False)),
        ("S ~-5", {}, 1, EAST, (1, -5, False)),
        ("S . C", {}, 1, EAST, (0, -100, False)),
        (". . / . .", {}, 1, EAST, (1, 0, False)),
        ("jump: 0 0 to 0 2 reward 7 / . # ~-1", {"bump_reward": -9}, 0, WEST, (2, 7, False)),
        ("wind: 2 0 / . . / . . / . .", {}, 4, EAST, (1, 0, False)),
        ("wind: 0 2 / . . / . . / . .", {}, 4, EAST, (5, 0, False)),
        ("wind: 1 0 / . . / . .", {"bump_reward": -9}, 0, SOUTH, (0, 0, False)),
        ("wind: 1 0 / . . / . .", {"bump_reward": -9}, 0, NORTH, (0, -9, False)),
        ("wind: 1 0 / . . / +1 . / . .", {}, 4, NORTH, (0, 0, False)),
        ("wind: 2 0 / . . / # . / . . / . .", {}, 6, NORTH, (4, 0, False)),
    ],
)
def test_what_a_move_does(grid, settings, state, action, result):
    assert world_of(grid, **settings).outcomes(state, action) == [(1, *result)]


def test_slip_goes_half_to_each_side():
    world = world_of(". . . / . . +1", slip=0.2)
    outcomes = {to: (chance, pay, done) for chance, to, pay, done in world.outcomes(4, NORTH)}
    assert outcomes == {1: (0.8, 0, False), 3: (0.1, 0, False), 5: (0.1, 1, True)}


def test_a_fall_is_spread_over_the_starts():
    assert world_of("S C S").outcomes(0, EAST) == [(0.5, 0, -100, False), (0.5, 2, -100, False)]


def test_outcomes_always_add_up_and_land_somewhere_possible():
    rng = Random(1)
    for _ in range(200):
        world = random_world(rng)
        for state in world.states:
            outcomes = world.outcomes(state, rng.randrange(4))
            assert sum(outcome[0] for outcome in outcomes) == approx(1)
            assert all(world.can_stand(to) != done for _, to, _, done in outcomes)


def test_the_last_free_cell_cannot_be_built_over():
    with pytest.raises(qlearn.InputError, match="free cell"):
        painted(world_of(". +1"), {0: WALL})


def test_building_over_a_jump_removes_it():
    assert painted(world_of("jump: 0 0 to 0 2 reward 1 / . . ."), {2: WALL}).jumps == {}


def test_a_maze_is_always_solvable_and_its_seed_repeats_it():
    for rows in range(1, 10):
        for columns in range(2, 10):
            world = qlearn.maze(rows, columns, seed=rows)
            assert qlearn.solve(world).route()[-1] == rows * columns - 1
    assert qlearn.maze(9, 9, 1).cells == qlearn.maze(9, 9, 1).cells != qlearn.maze(9, 9, 2).cells


@pytest.mark.parametrize(("rows", "columns"), [(9, 9), (8, 11), (7, 10), (10, 10)])
def test_a_maze_has_one_way_between_any_two_cells(rows, columns):
    for seed in range(5):
        cells = qlearn.maze(rows, columns, seed).cells
        free = {divmod(state, columns) for state, cell in enumerate(cells) if cell != WALL}

        def beside(place, free=free):
            row, column = place
            return free & {
                (row - 1, column),
                (row + 1, column),
                (row, column - 1),
                (row, column + 1),
            }

        # All joined up, by one passage fewer than there are cells: a tree.
        assert set(reachable([(0, 0)], beside)) == free
        assert sum(len(beside(place)) for place in free) / 2 == len(free) - 1


def test_a_place_is_its_row_and_then_its_column():
    assert world_of(". . . / . . .").place(5) == "(1,2)"


def test_an_episode_can_be_cut_after_one_step_but_no_sooner():
    assert world_of("S +1", max_steps=1).settings.max_steps == 1
    with pytest.raises(qlearn.InputError, match="max_steps"):
        world_of("S +1", max_steps=0)
