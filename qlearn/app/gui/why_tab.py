"""The Why tab: the last step's arithmetic, or what went wrong in a student's code."""

from __future__ import annotations

import re

from qlearn.app.analysis.explain import Explanation
from qlearn.app.gui.theme import Theme
from qlearn.app.gui.widgets import Page, paragraphs
from qlearn.app.loading.faults import LearnerFault

BAR = 18  # blocks, for a chance of 1


class WhyTab(Page):
    def fit(self, theme: Theme) -> None:
        self.text.configure(tabs=(theme.em(7.5), "right", theme.em(8.2), "left"))

    def show_story(self, story: Explanation | list[str]) -> None:
        if not isinstance(story, Explanation):
            self.show([(story[0] + "\n", "heading"), *paragraphs(story[1:])])
            return
        passage = [(story.heading + "\n", "heading")]
        if story.chances:
            passage.append(("The chance of each move:\n", "faded"))
        for name, chance in story.chances.items():
            passage += [
                (f"{name}\t{chance:.1%}\t", ""),
                ("█" * round(round(chance, 3) * BAR) + "\n", "bar"),
            ]
        passage += [("\n", "gap"), (story.move + "\n", ""), ("\n", "gap")]
        passage += [(_laid_out(story.update[0]) + "\n", "bold item"), *paragraphs(story.update[1:])]
        self.show(passage)

    def show_fault(self, fault: LearnerFault) -> None:
        passage = [((fault.place or "The learner") + "\n", "heading alarm")]
        passage += [(fault.problem[:1].upper() + fault.problem[1:] + "\n", "bold"), ("\n", "gap")]
        if fault.code:
            passage += [(fault.code + "\n", "block"), ("\n", "gap")]
        advice = "Your map is kept. Mend the file and save it, and qgrid carries on."
        self.show([*passage, *paragraphs([fault.inputs, advice])])


def _laid_out(update: str) -> str:
    """A formula gets a line for each of its parts, and a short max(...) is kept in one piece."""
    name, equals, rest = update.partition(" = ")
    rest = re.sub(
        r"max\([^)]{,30}\)( - \S+)?", lambda m: m[0].replace(" ", "\u00a0"), equals + rest
    )
    return name + rest.replace(" = ", "\n  = ")
