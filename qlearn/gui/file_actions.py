"""The menu items that open, save or export something."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qlearn import catalogue
from qlearn.errors import InputError
from qlearn.files.disk import read_text, write_text
from qlearn.files.legends import NeedsLegend
from qlearn.files.opening import Opened, open_world
from qlearn.files.svg import save_svg
from qlearn.files.tables import cell_table, episode_table, save_csv
from qlearn.gui import dialogs
from qlearn.gui.reader import Reader, find_reader, from_markdown
from qlearn.gui.theme import Theme
from qlearn.jobs import finish
from qlearn.mazes import blank, maze
from qlearn.pictures.grid import grid_picture
from qlearn.pictures.learning_curve import curve_picture
from qlearn.pictures.views import VIEWS
from qlearn.settings import whole_number
from qlearn.workbench.bench import Bench
from qlearn.world import LARGEST_SIDE

LEGEND_HELP = (
    "Say what each symbol means: # wall, . floor, S start, C cliff, a number such as +10 for a"
    " reward, ~-5 for mud. The line below is only a suggestion."
)


class FileActions:
    def __init__(
        self, theme: Theme, bench: Bench, act: Callable[[Callable[[], object]], None]
    ) -> None:
        self.theme, self.root, self.bench = theme, theme.root, bench
        self.act = act  # runs something, shows any trouble, and redraws

    def may_discard(self) -> bool:
        if not self.bench.desk.has_unsaved_drawing:
            return True
        answer = dialogs.ask_to_save(self.root)
        return self.save_map() if answer else answer is not None

    # Worlds

    def open(self, name: str | Path | None = None, options: dict[str, str] | None = None) -> None:
        which = name or dialogs.ask_to_open(self.root, "Open a map or a saved run")
        if which is None:
            return
        try:
            self._replace(open_world(which), options)
        except NeedsLegend as unclear:
            dialogs.Form(
                self.theme,
                "What do the symbols mean?",
                f"{unclear.cause}\n\n{LEGEND_HELP}",
                {"Legend": unclear.suggestion},
                lambda typed: self._replace(open_world(which, typed[0]), options),
            )
        except InputError as problem:
            dialogs.complain(self.root, str(problem))

    def _replace(self, opened: Opened, options: dict[str, str] | None = None) -> None:
        if self.may_discard():
            self.act(lambda: self.bench.open(opened, options or {}))

    def new_world(self, as_maze: bool) -> None:
        def accept(typed: list[str]) -> None:
            rows = whole_number("Rows", typed[0], 1, LARGEST_SIDE)
            columns = whole_number("Columns", typed[1], 1, LARGEST_SIDE)
            seed = whole_number("The seed", typed[2], 0) if as_maze else 0
            world = maze(rows, columns, seed) if as_maze else blank(rows, columns)
            self._replace(Opened(world, [], Path("untitled")))

        size = "21" if as_maze else "20"
        fields = {"Rows": size, "Columns": size, **({"Seed": "1"} if as_maze else {})}
        prompt = "The same seed gives the same maze." if as_maze else "An empty grid."
        title = "Random maze" if as_maze else "New world"
        dialogs.Form(self.theme, title, f"{prompt} Up to {LARGEST_SIDE} a side.", fields, accept)

    def _save(self, title: str, ending: str, write: Callable[[Path], object]) -> bool:
        path = dialogs.save_as(self.root, title, self.bench.desk.path.stem + ending, write)
        if path:
            self.bench.notice.say(f"Saved {path}.")
        return path is not None

    def save_map(self) -> bool:
        return self._save("Save map", ".txt", partial(self.bench.desk.save, with_learning=False))

    def save_run(self) -> bool:
        return self._save("Save run", ".json", partial(self.bench.desk.save, with_learning=True))

    # Pictures and tables

    def export_grid(self, view: str, with_route: bool) -> None:
        scene = finish(self.bench.scene())
        if VIEWS[view].needs_answer and not scene.solution:
            raise InputError("This view needs the exact answer, and there is none yet.")
        picture = grid_picture(scene, view, scene.world.starts[0] if with_route else None)
        self._save("Export the grid", f"-{view}.svg", partial(save_svg, picture))

    def export_curve(self, which: str) -> None:
        answer = self.bench.analyst.answer
        picture = curve_picture(self.bench.run, which, answer.optimum if answer else None)
        self._save("Export the curve", f"-{which}.svg", partial(save_svg, picture))

    def export_cells(self, view: str) -> None:
        scene = finish(self.bench.scene())
        solved = (scene.solution if view == "exact" else None) or scene.planned
        rows = cell_table(scene.world, solved.q if solved else scene.q, solved)
        self._save("Export values, policy and Q", "-cells.csv", partial(save_csv, rows))

    def export_episodes(self) -> None:
        curve = self.bench.run.curve
        self._save(
            "Export episodes", "-episodes.csv", lambda to: save_csv(episode_table(curve), to)
        )

    # Code

    def open_code(self, as_planner: bool) -> None:
        title = f"Open a {'planner' if as_planner else 'learner'} (this runs the file)"
        if path := dialogs.ask_to_open(self.root, title, only=".py"):
            self._pick(path, as_planner)

    def copy_code(self, original: Path, name: str, over: Reader | None = None) -> None:
        text = read_text(original)
        write = partial(write_text, text=text)
        if path := dialogs.save_as(over or self.root, "Save your copy", name, write):
            self._pick(path, as_planner="\ndef sweep(" in text)

    def _pick(self, path: Path, as_planner: bool) -> None:
        code = self.bench.code
        (code.pick_planner if as_planner else code.pick_learner)(path.resolve())

    def show_saved_code(self) -> None:
        passage = []
        for saved in reversed(self.bench.run.earlier_learners):
            heading = f"{saved['name']}, as saved with this run. It is shown, never run.\n\n"
            passage += [(heading, "bold"), (saved["source"][:100_000] + "\n", "code")]
        if not passage:
            raise InputError("No other learner's code came with this run.")
        Reader(self.theme, "Saved code", passage)

    # Reading

    def read(self, page: catalogue.Entry) -> None:
        if reader := find_reader(self.root, page.title):
            reader.deiconify()
            reader.lift()
            return

        def copy_starter(starter: Path) -> None:
            self.act(
                lambda: self.copy_code(starter, starter.name, find_reader(self.root, page.title))
            )

        if (world := catalogue.lab_world(page.path)) and self.may_discard():
            # A lab begins with Q-learning, not with the last lab's homework.
            self.bench.open(open_world(world), {}, keep_learner=False)
        starter = catalogue.lab_starter(page.path)
        buttons = {"Copy the starter file…": partial(copy_starter, starter)} if starter else {}
        Reader(self.theme, page.title, from_markdown(read_text(page.path)), buttons)
