import pytest

from qlearn.app.analysis.iteration import VALUE_ITERATION
from qlearn.app.files.opening import open_world
from qlearn.app.loading import workers
from qlearn.app.loading.learner_code import find_learner
from qlearn.app.session import reports
from qlearn.world import WALL
from tests.helpers import EAST, grid_of, subclass, work_until


def trained(session):
    session.set_option("gamma", "0.5")
    for _ in range(3):
        session.steer(EAST)
    return session


@pytest.mark.parametrize(
    "start_over",
    [
        lambda session: session.reset(),
        lambda session: session.open(open_world("cliff"), {}),
        lambda session: session.pick_learner(find_learner("q")),
    ],
)
def test_undo_brings_the_run_back_and_redo_puts_it_by(open_session, start_over):
    session = trained(open_session())
    session.paint({3: WALL})
    start_over(session)
    assert session.run.steps == 0
    session.undo()
    assert (session.run.steps, session.run.q[0][EAST], session.run.settings.gamma) == (3, 5, 0.5)
    session.undo()
    assert grid_of(session.run.now) == "S . +10 / . . -10" and session.run.steps == 3
    session.undo(forward=True), session.undo(forward=True)
    assert session.run.steps == 0


def test_a_run_that_comes_back_runs_the_file_as_it_now_is(open_session, tmp_path):
    path = subclass(tmp_path / "mine.py", "version = 1")
    session = trained(open_session("tiny", path))
    subclass(path, "version = 2")
    work_until(session, lambda: session.run.steps == 0)
    session.undo()
    assert (session.run.q[0][EAST], session.run.learner.version) == (5, 2)
    assert [author.source.split()[-1] for author in session.run.authors] == ["1"]


def test_a_drawing_outlives_a_crash_but_not_a_proper_end(open_session):
    crashed = open_session()
    crashed.paint({3: WALL})
    crashed.work()
    later = open_session("cliff")
    later.recover_draft()
    assert grid_of(later.run.now) == "S . +10 / # . -10" and later.document.has_unsaved_drawing
    assert len(open_session().draft.left_behind) == 1  # it is this window's to keep now
    later.close()
    assert open_session().draft.left_behind == []


def test_a_planners_values_q_and_progress_are_of_one_sweep(open_session):
    session = open_session()
    session.plan(VALUE_ITERATION)
    session.step()
    work_until(session, lambda: session.activity.frame.stage.count and session.analyst.answer)
    scene = session.scene()
    assert scene.planned.values == [max(row) for row in scene.q] == [0, 10, 0, 0, 0, 0]
    assert session.made_by == "Value iteration, after 1 sweep"
    lines = reports.progress(session, "return")[1]
    assert "sweep 1" in lines[0] and "1 of 4" in lines[1] and lines[2].endswith(": 9.")


def test_an_answer_for_an_earlier_map_is_never_shown(open_session):
    session = open_session()
    session.work()
    session.paint({1: WALL})
    work_until(session, lambda: session.analyst.answer)
    assert session.analyst.answer.solution.values[0] == 0


def test_without_a_worker_learning_goes_on_and_the_window_says_why(open_session, monkeypatch):
    monkeypatch.setattr(workers, "BOOT", "raise SystemExit('no room')")
    session = trained(open_session())
    work_until(session, lambda: not session.is_analysing)
    message, is_warning = reports.message(session, "", needs_answer=False)
    assert "could not start" in message and is_warning and session.run.q[0][EAST] == 5
