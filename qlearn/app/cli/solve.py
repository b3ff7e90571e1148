"""qgrid solve"""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from qlearn.app.analysis import iteration
from qlearn.app.analysis.answers import model_of
from qlearn.app.analysis.evaluate import Chain, outlook, policy_values
from qlearn.app.analysis.exact import Solution, describe, solve_model
from qlearn.app.analysis.prize import diagnose_world
from qlearn.app.cli import flags, grids
from qlearn.app.cli.result import LEARNER_FAULT, Result, tell
from qlearn.app.files.tables import cell_table, save_csv
from qlearn.app.loading.options import LEARNING_SETTINGS, apply_options, idle_settings
from qlearn.app.loading.planner_code import find_planner, planner_in
from qlearn.app.loading.source import Source
from qlearn.app.pictures.grid import grid_picture
from qlearn.app.pictures.svg import save_svg
from qlearn.app.pictures.views import Scene
from qlearn.app.text import count, percent, short
from qlearn.app.worlds import arrives, symbol
from qlearn.settings import InputError
from qlearn.solver import largest_change, random_policy
from qlearn.world import World

PATIENCE = 1_000_000  # cell updates, for a method that may never settle
LONGEST_ROUTE_SHOWN = 60
METHODS = {
    "optimal": iteration.VALUE_ITERATION,
    "random": iteration.RANDOM_POLICY,
    "iteration": iteration.POLICY_ITERATION,
}


def add_flags(parser: flags.Parser) -> None:
    flags.add_world(parser)
    add = parser.add_argument
    add("--sweeps", type=flags.whole("--sweeps"), metavar="K", help="stop after K batch sweeps")
    add("--planner", metavar="F", help="use the sweep function in this file")
    add(
        "--policy",
        choices=METHODS,
        default="optimal",
        help="value the random policy, or find the optimal one by policy iteration",
    )
    flags.add_exports(parser, csv="values, policy and Q", svg="the --view")
    add("--view", choices=("values", "q", "plain"), default="values", help="for --svg (values)")
    add("--route", action="store_true", help="draw the route in the SVG")


def perform(arguments: Namespace) -> Result:
    opened = flags.open_named(arguments)
    if arguments.planner and arguments.policy != "optimal":
        raise InputError("Give either --planner or --policy, not both.")
    steps = opened.saved.counters["steps"] if opened.saved else 0
    world = apply_options(opened.world, arguments.options).at_step(steps)
    for note in opened.notes:
        tell(note)

    for_learning = dict.fromkeys([*LEARNING_SETTINGS, "max_steps"], "solving makes no episodes")
    flags.note_idle({**idle_settings(world, {}, True), **for_learning}, arguments.options)

    result = Result()
    is_final = arguments.sweeps is None and not arguments.planner
    is_optimal = is_final and arguments.policy != "random"
    if is_optimal and arguments.policy == "optimal":
        solution = solve_model(model_of(world))
        how = f"the exact answer, after {count(solution.iterations, 'sweep')}"
    else:
        solution, how = _iterate(world, arguments, result)

    result.lines[:0] = [
        f"{grids.heading(world, opened.path.stem)}: {how}.",
        *_tables(world, solution),
    ]
    result.data.update(
        grid=grids.symbols(world),
        actions=world.actions,
        values=grids.json_table(world, solution.values),
        q=grids.json_table(world, solution.q),
        policy=grids.json_table(world, solution.policy),
        iterations=solution.iterations,
        too_far=[divmod(state, world.columns) for state in sorted(solution.too_far)],
    )
    if is_optimal:
        _add_outlook(world, solution, result)

    table = cell_table(world, solution.q, solution.values, solution.best)
    result.write(arguments.csv, lambda path: save_csv(table, path))
    scene = Scene(world, solution.q, [], solution, planned=solution)
    view = "exact" if is_optimal and arguments.view == "values" else arguments.view
    origin = world.starts[0] if arguments.route else None
    made_by = "optimal policy" if is_optimal else how
    result.write(
        arguments.svg,
        lambda path: save_svg(grid_picture(scene, view, origin, arguments.title, made_by), path),
    )
    return result


def _iterate(world: World, arguments: Namespace, result: Result) -> tuple[Solution, str]:
    method = METHODS[arguments.policy]
    if arguments.planner:
        method = iteration.students_method(planner_in(Source(find_planner(arguments.planner))))

    # Unbounded values are found out here, rather than by sweeping for ever.
    model, sweeps, exact = model_of(world), arguments.sweeps, None
    most = PATIENCE // len(world.states) if sweeps is None else sweeps
    if sweeps is None and arguments.policy == "random":
        exact = policy_values(model, random_policy(world))[:-1]
    elif sweeps is None:
        exact, most = solve_model(model).values, max(most, 2 * len(world.states))

    first = iteration.Stage.first(world)
    stage = iteration.advance(world, method, first, most, exactly=sweeps is not None)
    how = f"{method.name}, {'settled ' * stage.is_settled}after {count(stage.count, method.unit)}"

    values = stage.values
    if exact and arguments.policy == "random":
        values = exact
        if not stage.is_settled:
            how = f"{method.name}, solved outright ({stage.count:,} sweeps did not settle)"
    elif exact and arguments.planner:
        gap = result.data["largest_error"] = largest_change(exact, values)
        result.lines += ["", f"Largest difference from the exact answer: {short(gap, 2)}."]
        if not stage.is_settled:
            result.fail(
                f"{method.name} had not settled after {stage.count:,} sweeps.", LEARNER_FAULT
            )
    is_optimal = bool(exact) and arguments.policy == "iteration"
    return describe(model, model.with_any_start(values), stage.count, is_optimal), how


def _tables(world: World, solution: Solution) -> list[str]:
    lines = ["", "Values:", *grids.text_table(world, lambda state: short(solution.values[state]))]
    lines += ["", "Best moves for these values (. where all tie):"]
    lines += grids.text_table(world, lambda state: grids.arrows(world, solution.best[state]))
    if solution.too_far:
        lines.append(
            f"{count(len(solution.too_far), 'cell')} (?) too far for this gamma: floats cannot"
            " tell their moves apart. Raise gamma."
        )
    return lines


def _add_outlook(world: World, solution: Solution, result: Result) -> None:
    ahead, route = outlook(Chain(model_of(world), solution.choice, world.starts)), solution.route()
    places = [world.place(state) for state in route[:LONGEST_ROUTE_SHOWN]]
    ending = " ..." if len(route) > len(places) or not arrives(world, route) else ""
    if world.settings.slip and ending and route[-1] == route[-2]:
        ending = ", where it pushes against the edge until a slip carries it on"
    unslipped = ", if it never slips" if world.settings.slip else ""
    unslipped = ", by each move's likeliest outcome" if world.rules else unslipped
    lines = ["", f"Route from {places[0]}{unslipped}: {' '.join(places[1:])}{ending}"]
    if len(world.starts) > 1:
        lines.append(f"On average over the {len(world.starts):,} cells where an episode can start:")
    if ahead.steps is not None:
        lines.append(f"Expected steps: {short(ahead.steps)}.")
    likeliest = sorted(ahead.endings.items(), key=lambda end: -end[1])
    for state, chance in likeliest[:10]:
        reward = symbol(world.cells[state])
        lines.append(f"Chance of ending at {reward} {world.place(state)}: {percent(chance)}.")
    if ahead.never_arrives:
        lines.append(f"Chance of never ending: {percent(ahead.never_arrives)}.")

    endings: list[dict[str, Any]] = [
        {"cell": divmod(state, world.columns), "reward": world.cells[state].value, "chance": chance}
        for state, chance in likeliest
    ]
    cells = [divmod(state, world.columns) for state in route]
    result.lines += lines
    result.data.update(route=cells, expected_steps=ahead.steps, endings=endings)
    result.add_diagnoses(diagnose_world(model_of(world), solution, ahead))
