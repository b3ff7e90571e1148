from qlearn.learner import QLearner
from qlearn.run import Run
from tests.helpers import EAST, NORTH, world_of


def test_visits_count_each_move_from_a_cell_and_each_arrival_at_a_reward():
    run = Run(world_of("S . +1"), QLearner)
    for action in (NORTH, NORTH, EAST, NORTH, EAST):
        run.step(action)
    assert run.visits == [3, 2, 1]


def test_no_two_seeds_share_luck_and_nor_do_a_world_and_its_learner():
    runs = [Run(world_of("S +1", seed=seed), QLearner) for seed in range(4)]
    assert len({rng.random() for run in runs for rng in (run.world_rng, run.learner_rng)}) == 8


def test_the_floor_of_decay_never_raises_epsilon():
    run = Run(world_of("S +1", epsilon=0.1, epsilon_decay=0.5, epsilon_min=0.3), QLearner)
    run.step(EAST)
    assert (run.episodes, run.settings.epsilon) == (1, 0.1)
