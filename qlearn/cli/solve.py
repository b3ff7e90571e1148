"""qgrid solve"""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from qlearn.cli import flags, grids
from qlearn.cli.result import LEARNER_FAULT, Result, tell
from qlearn.errors import InputError
from qlearn.files.opening import open_world
from qlearn.files.svg import save_svg
from qlearn.files.tables import cell_table, save_csv
from qlearn.jobs import finish
from qlearn.options import apply_options
from qlearn.pictures.grid import grid_picture
from qlearn.pictures.views import Scene
from qlearn.planning import iteration
from qlearn.planning.evaluate import evaluating
from qlearn.planning.improve import too_far_cells
from qlearn.planning.model import AT_RANDOM, Model, modelling
from qlearn.plugins.planner_code import load_planner
from qlearn.solver import Solution, describing, solving
from qlearn.text import count, percent, short
from qlearn.world import World

PATIENCE = 1_000_000  # cell updates, for a method that may never settle
LONGEST_ROUTE_SHOWN = 60


def add_flags(parser: flags.Parser) -> None:
    flags.add_world(parser)
    add = parser.add_argument
    add("--sweeps", type=flags.whole("--sweeps"), metavar="K", help="stop after K batch sweeps")
    add("--planner", metavar="F", help="use the sweep function in this file")
    add(
        "--policy",
        choices=("optimal", "random", "iteration"),
        default="optimal",
        help="value the random policy, or find the optimal one by policy iteration",
    )
    flags.add_exports(parser, csv="values, policy and Q", svg="the --view")
    add("--view", choices=("values", "q", "plain"), default="values", help="for --svg (values)")
    add("--route", action="store_true", help="draw the route in the SVG")


def perform(arguments: Namespace) -> Result:
    opened = open_world(arguments.world, arguments.legend)
    flags.check_outputs([arguments.csv, arguments.svg], [opened.path, arguments.planner])
    if arguments.planner and arguments.policy != "optimal":
        raise InputError("Give either --planner or --policy, not both.")
    steps = opened.saved.counters["steps"] if opened.saved else 0
    world = apply_options(opened.world, arguments.options).at_step(steps)
    for note in opened.notes:
        tell(note)

    model, result = finish(modelling(world)), Result()
    is_final = arguments.sweeps is None and not arguments.planner
    is_optimal = is_final and arguments.policy != "random"
    if is_optimal and arguments.policy == "optimal":
        solution = finish(solving(model))
        how = f"the exact answer, after {count(solution.iterations, 'sweep')}"
    else:
        solution, how = _iterate(model, arguments, result)

    result.lines[:0] = [
        f"{grids.heading(world, opened.path.stem)}: {how}.",
        *_tables(world, solution),
    ]
    result.data.update(
        grid=grids.symbols(world),
        values=grids.json_table(world, solution.values),
        q=grids.json_table(world, solution.q),
        policy=grids.json_table(world, solution.policy),
        iterations=solution.iterations,
        too_far=[divmod(state, world.columns) for state in sorted(solution.too_far)],
    )
    if is_optimal:
        _add_outlook(world, solution, result)

    result.write(
        arguments.csv, lambda path: save_csv(cell_table(world, solution.q, solution), path)
    )
    scene = Scene(world, solution.q, [], solution, planned=solution)
    view = "exact" if is_optimal and arguments.view == "values" else arguments.view
    origin = world.starts[0] if arguments.route else None
    result.write(arguments.svg, lambda path: save_svg(grid_picture(scene, view, origin), path))
    return result


def _iterate(model: Model, arguments: Namespace, result: Result) -> tuple[Solution, str]:
    methods: dict[str, iteration.Method] = {
        "optimal": iteration.ValueIteration(),
        "random": iteration.RandomPolicy(),
        "iteration": iteration.PolicyIteration(),
    }
    method = methods[arguments.policy]
    if arguments.planner:
        method = iteration.StudentPlanner(load_planner(arguments.planner))

    # Unbounded values are found out here, rather than by sweeping for ever.
    sweeps, exact = arguments.sweeps, None
    if sweeps is None and arguments.policy == "random":
        exact = finish(evaluating(model, [AT_RANDOM] * len(model.landings)))
    elif sweeps is None:
        exact = finish(solving(model)).values

    work = iteration.Iteration(model, method)
    most = PATIENCE // len(model.world.states) if sweeps is None else sweeps
    if sweeps is None and arguments.policy != "random":
        most = max(most, 2 * len(model.world.states))
    while work.count < most and not (work.settled and (sweeps is None or not work.largest_change)):
        finish(work.advancing())
    how = f"{method.name}, {'settled ' * work.settled}after {count(work.count, method.unit)}"

    values = work.values
    if exact and arguments.policy == "random":
        values = exact
        if not work.settled:
            how = f"{method.name}, solved outright ({work.count:,} sweeps did not settle)"
    elif exact and arguments.planner:
        gap = max(abs(ours - theirs) for ours, theirs in zip(exact, values))
        result.data["largest_error"] = gap
        result.lines += ["", f"Largest difference from the exact answer: {short(gap, 2)}."]
        if not work.settled:
            result.fail(
                f"{method.name} had not settled after {work.count:,} sweeps.", LEARNER_FAULT
            )
    solution = finish(describing(model, values, work.count))
    if exact and arguments.policy == "iteration":
        solution.mark_too_far(finish(too_far_cells(model, values)))
    return solution, how


def _tables(world: World, solution: Solution) -> list[str]:
    lines = ["", "Values:", *grids.text_table(world, lambda state: short(solution.values[state]))]
    lines += ["", "Best moves for these values (. where all four tie):"]
    lines += grids.text_table(world, lambda state: grids.arrows(solution.best[state]))
    if solution.too_far:
        lines.append(
            f"{count(len(solution.too_far), 'cell')} (?) too far for this gamma: floats cannot"
            " tell their moves apart. Raise gamma."
        )
    return lines


def _add_outlook(world: World, solution: Solution, result: Result) -> None:
    outlook, route = solution.outlook(), solution.route()
    places = [world.place(state) for state in route[:LONGEST_ROUTE_SHOWN]]
    ending = " ..." if len(route) > len(places) or world.can_stand(route[-1]) else ""
    if world.settings.slip and ending and route[-1] == route[-2]:
        ending = ", where it pushes against the edge until a slip carries it on"
    unslipped = ", if it never slips" if world.settings.slip else ""
    lines = ["", f"Route from {places[0]}{unslipped}: {' '.join(places[1:])}{ending}"]
    if len(world.starts) > 1:
        lines.append(f"On average over the {len(world.starts):,} cells where an episode can start:")
    if outlook.steps is not None:
        lines.append(f"Expected steps: {short(outlook.steps)}.")
    likeliest = sorted(outlook.endings.items(), key=lambda end: -end[1])
    for state, chance in likeliest[:10]:
        reward = world.cells[state].symbol
        lines.append(f"Chance of ending at {reward} {world.place(state)}: {percent(chance)}.")
    if outlook.never_arrives:
        lines.append(f"Chance of never ending: {percent(outlook.never_arrives)}.")

    endings: list[dict[str, Any]] = [
        {"cell": divmod(state, world.columns), "reward": world.cells[state].value, "chance": chance}
        for state, chance in likeliest
    ]
    cells = [divmod(state, world.columns) for state in route]
    result.lines += lines
    result.data.update(route=cells, expected_steps=outlook.steps, endings=endings)
