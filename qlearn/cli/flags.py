"""The flags that commands share. Those for the settings come from settings.py."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn

from qlearn.cli.result import tell
from qlearn.errors import InputError, did_you_mean
from qlearn.files.disk import check_writable
from qlearn.run import STEP_BUDGET
from qlearn.settings import RULES, Settings, as_text, whole_number
from qlearn.text import is_number, quote
from qlearn.world import World


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str, about: str) -> None:
        layout = argparse.RawDescriptionHelpFormatter
        super().__init__(name, description=about, formatter_class=layout, allow_abbrev=False)
        self.add_argument("--set", action="append", default=[], metavar="NAME=VALUE",
                          help="set a learner's own number")  # fmt: skip

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")

    def read(self, words: list[str]) -> argparse.Namespace:
        """Parse. Settings and learners' numbers are gathered in `options`, still as text."""
        settings = self.add_argument_group("settings (a flag beats the file, which beats these)")
        for name, rule in RULES.items():
            help = f"{rule.help} ({as_text(getattr(Settings, name))})"
            shown = "|".join(rule.choices) or "N"
            settings.add_argument("--" + name.replace("_", "-"), metavar=shown, help=help)

        arguments, unknown = self.parse_known_args(self._joined(words))
        given = vars(arguments)
        arguments.options = {name: given[name] for name in RULES if given[name] is not None}
        for word in unknown:
            flag, equals, value = word.partition("=")
            if not (flag.startswith("--") and equals):
                raise self.refusal(flag)
            arguments.options[flag[2:].replace("-", "_")] = value  # perhaps a learner's number
        for assignment in arguments.set:
            name, equals, value = assignment.partition("=")
            if not equals:
                raise InputError(f"--set takes NAME=VALUE, such as n=4, not {quote(assignment)}.")
            arguments.options[name.strip()] = value
        return arguments

    def refusal(self, flag: str) -> InputError:
        ending = did_you_mean(flag, self._option_string_actions)
        return InputError(f"{self.prog} does not take {quote(flag)}{ending}")

    def _joined(self, words: list[str]) -> list[str]:
        """Tie each number to its flag, or argparse would take -1e3 for a flag itself."""
        joined: list[str] = []
        for word in words:
            flag = joined[-1] if joined and joined[-1].startswith("--") else "="
            action = self._option_string_actions.get(flag)
            if "=" not in flag and is_number(word) and not (action and action.nargs == 0):
                joined[-1] += "=" + word
            elif word.startswith("--"):
                name, equals, value = word.partition("=")
                joined.append(name.replace("_", "-") + equals + value)
            else:
                joined.append(word)
        return joined


def whole(flag: str, low: int = 0, high: float = 1e15) -> Callable[[str], int]:
    def read(text: str) -> int:
        try:
            return whole_number(flag, text.replace("_", ""), low, high)
        except InputError as problem:  # argparse would reword a ValueError
            raise argparse.ArgumentTypeError(str(problem).removeprefix(flag + " ")[:-1]) from None

    return read


def add_world(parser: Parser, optional: bool = False) -> None:
    parser.add_argument(
        "world",
        metavar="WORLD",
        nargs="?" if optional else None,
        help="a built-in name, a map file or a saved run",
    )
    parser.add_argument("--legend", default="", help='what symbols mean, as in "1=# 2=S 3=+10"')


def add_learner(parser: Parser) -> None:
    parser.add_argument("--learner", metavar="L", help="a built-in learner's name, or a file")


def add_length(parser: Parser, default_steps: int) -> None:
    length = parser.add_mutually_exclusive_group()
    help = f"how many steps to make ({default_steps:,})"
    length.add_argument("--steps", type=whole("--steps"), metavar="N", help=help)
    length.add_argument("--episodes", type=whole("--episodes"), metavar="N", help="or episodes")
    parser.add_argument(
        "--step-budget",
        type=whole("--step-budget", 1),
        default=STEP_BUDGET,
        metavar="N",
        help=f"with --episodes, give up after this many steps ({STEP_BUDGET:,})",
    )


def add_exports(parser: Parser, csv: str, svg: str) -> None:
    parser.add_argument("--csv", metavar="F", help=f"write {csv} as CSV")
    parser.add_argument("--svg", metavar="F", help=f"draw {svg} as SVG")


def note_unused(worlds: Iterable[World], options: Iterable[str]) -> None:
    """Changing epsilon under the Boltzmann rule does nothing, which is easy to overlook."""
    rules = {world.settings.explore for world in worlds}
    for name in options:
        rule = name.partition("_")[0]
        if rule in RULES["explore"].choices and rule not in rules:
            tell(f"Note: {name} is used only with --explore {rule}.")


def check_outputs(outputs: list[str | None], inputs: list[str | Path | None]) -> None:
    """Before any long work: each output can be written, and destroys no input."""
    taken = {Path(name).resolve() for name in inputs if name}
    for name in filter(None, outputs):
        check_writable(Path(name))
        if Path(name).resolve() in taken:
            raise InputError(f"{name} is already used by this command: choose another name.")
        taken.add(Path(name).resolve())
