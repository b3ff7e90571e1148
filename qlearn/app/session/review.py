"""Asks the checker about a student's learner, on behalf of the diagnoses."""

from __future__ import annotations

from concurrent.futures import Future

from qlearn.app.analysis.evidence import Review
from qlearn.app.analysis.prize import ABOUT_THE_WORLD, Diagnosis
from qlearn.app.check.batch import check_alone
from qlearn.app.loading.learner_code import LearnerCode, built_in_learners
from qlearn.app.loading.source import Listing
from qlearn.app.loading.workers import Pool


def needs_review(code: LearnerCode, diagnoses: list[Diagnosis]) -> bool:
    """Checking takes a while, so it waits for trouble that the student's code could explain."""
    return not code.built_in and any(found.id not in ABOUT_THE_WORLD for found in diagnoses)


def ask_for_review(code: LearnerCode, pool: Pool) -> Future[Review]:
    """Nobody has said what the code is meant to be, so try what it extends, then the usual."""
    modules = [parent.__module__ for parent in code.kind.__mro__]
    extended = [name for name in built_in_learners() if f"qlearn.learners.{name}" in modules]
    algorithms = list(dict.fromkeys([*extended, "q", "sarsa", "expected_sarsa"]))
    return pool.submit(review, code.source.listing, algorithms)


def review(listing: Listing, algorithms: list[str]) -> Review:
    """Judge the code as whichever algorithm it is nearest to. For a worker of its own."""
    tried = []
    for algorithm in algorithms:
        findings = check_alone((listing.path.name, listing), algorithm).findings
        errors = [it for it in findings if it.severity == "error"]
        mistakes = [it.message for it in errors if not it.id.endswith("-instead")]
        ties = [it.message for it in findings if it.id == "ties-not-random"]
        tried.append((len(errors), Review(algorithm, "".join(mistakes[:1]), "".join(ties[:1]))))
        if not errors:
            break
    return min(tried, key=lambda pair: pair[0])[1]
