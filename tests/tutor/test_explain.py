from random import Random

import pytest
from pytest import approx

import qlearn
from qlearn import Run
from qlearn.cells import WALL
from qlearn.tutor.explain import explain
from qlearn.tutor.history import STEPS_KEPT, History
from tests.helpers import EAST, need, steer, subclass, world_of


def next_step(run, action=None):
    moment = History(run).step(action)
    return explain(moment, moment.lesson, run.code.name)


def test_the_short_and_the_long_formula():
    run = Run(world_of("S . +9"))
    steer(run, "EE")
    assert next_step(run, EAST).update == ["Q((0,0), east) = 0 + 0.9 × max(0, 9, 0, 0) = 8.1"]
    run.edit(run.world.with_settings(learning_rate=0.5, step_reward=-1))
    long = "Q((0,1), west) = 0 + 0.5 × (-1 + 0.9 × max(0, 8.1, 0, 0) - 0) = 3.145"
    assert next_step(run, 3).update == [long]


def test_a_slip_and_a_cut_are_told():
    assert "cuts the episode" in next_step(Run(world_of("S .", max_steps=1))).move
    assert "Steered east, slipped " in next_step(Run(world_of("S .", slip=1)), EAST).move


def test_a_wrong_update_shows_both_numbers_and_never_the_formula(tmp_path):
    body = "def learn(self, s, a, r, n, done):\n    self.q[s][a] = r + max(self.q[n])"
    run = Run(world_of("S . +9"), subclass(tmp_path / "mine.py", body))
    agreeing = next_step(run, EAST).update  # 0 = 0, but only by chance
    assert agreeing == ["Q((0,0), east): mine.py left it at 0.", "Q-learning would give the same."]
    steer(run, "E")
    assert next_step(run, EAST).update == [
        "Q((0,0), east): mine.py changed it from 0 to 9.",
        "Q-learning would give 8.1.",
    ]


@pytest.mark.parametrize(
    ("body", "odds"),
    [
        ("pass", [1 / 5.718, 2.718 / 5.718, 1 / 5.718, 1 / 5.718]),
        ("def choose(self, s):\n  return 3 if self.rng.random() < 0.3 else 0", [0.7, 0, 0, 0.3]),
        ("def choose(self, s):\n  return self.rng.choice([0, 1, 1, 2])", [0.25, 0.5, 0.25, 0]),
        (
            "def choose(self, s):\n  return super().epsilon_greedy(self.q[s])",
            [0.025, 0.925, 0.025, 0.025],
        ),
        ("def learn(self, *s):\n  self.kept = 2\ndef choose(self, s):\n  return self.kept", None),
        ("seen = []\ndef choose(self, s):\n  self.seen.append(s)\n  return 0", None),
        ("def choose(self, s):\n  import random\n  return random.randrange(4)", None),
    ],
)
def test_the_chances_shown_are_the_learners_own_or_none(tmp_path, body, odds):
    run = Run(world_of("S +2"), subclass(tmp_path / "mine.py", body))
    steer(run, "E")
    assert next_step(run).odds == (odds and approx(odds, abs=2e-4))
    assert len(getattr(run.learner, "seen", [0])) == 1  # measuring did not touch the real one


def test_sarsas_move_was_drawn_earlier_so_no_chances_are_shown():
    need("sarsa")
    run = Run(qlearn.load("cliff"), "sarsa")
    run.train(3)
    explanation = next_step(run)
    assert explanation.odds is None and "max" not in explanation.update[0]


@pytest.mark.parametrize("learner", ["q", "dyna_q", "monte_carlo"])
def test_going_back_shows_each_moment_and_changes_nothing(learner):
    need(learner)
    rng, world = Random(13), world_of(". . . +5 / . . . . / -1 . . .", slip=0.2)
    run, twin = Run(world, learner), Run(world, learner)
    history, seen = History(run), {}
    for number in range(60):
        for each in (run, twin):
            if number == 20:
                each.train(500)  # not recorded
            if number == 40:
                each.edit(each.world.painted({5: WALL}))
        moment = history.step()
        explain(moment, moment.lesson, learner)
        twin.train(1)
        seen[id(moment)] = (list(map(list, run.q)), list(run.visits), run.state, run.now)
        for _ in range(rng.randrange(25)):
            rng.choice((history.back, history.back, history.forward))()
            moment = history.moment
            if moment.lesson:
                assert (history.q, history.visits, moment.robot, moment.world) == seen[id(moment)]
    assert (run.q, run.state) == (twin.q, twin.state)


def test_only_the_last_thousand_steps_are_kept():
    history = History(Run(world_of("S . +1")))
    for _ in range(STEPS_KEPT + 50):
        history.step()
    while history.can_go_back:
        history.back()
    assert history.moment.steps == 50
