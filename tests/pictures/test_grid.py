"""Reads the grid as a person would: what is where, and which way it points."""

from math import dist
from xml.etree import ElementTree

import pytest
from pytest import approx

import qlearn
from qlearn.app.pictures import colours
from qlearn.app.pictures.grid import grid_picture
from qlearn.app.pictures.shapes import Picture, Shape, text
from qlearn.app.pictures.svg import save_svg
from qlearn.app.pictures.views import Scene, Shading
from tests.helpers import world_of

ON_THE_PAGE = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}


def corners(shape):
    return list(zip(shape.points[::2], shape.points[1::2]))


def middle(shape):
    return tuple((min(along) + max(along)) / 2 for along in zip(*corners(shape)))


def darkness(colour):
    return 765 - sum(colours.rgb(colour))


def pointing(shape):
    """An arrow or a chevron ends in one corner at its tip, and in two at its tail."""

    def is_sharp(right, down):
        reach = [round(x * right + y * down, 3) for x, y in set(corners(shape))]
        return reach.count(max(reach)) == 1

    return [way for way, (x, y) in ON_THE_PAGE.items() if is_sharp(x, y) and not is_sharp(-x, -y)]


def scene_of(grid, rows=None):
    """`rows` has the Q values of some states; the rest are 0."""
    world = world_of(grid)
    q = [(rows or {}).get(state, (0, 0, 0, 0)) for state in range(len(world.cells))]
    return Scene(world, q, [1] * len(q), qlearn.solve(world))


class Page:
    """A picture whose cells are found by the numbers along its top and its left side."""

    def __init__(self, scene, view, route_from=None):
        self.shapes = list(grid_picture(scene, view, route_from).shapes)
        numbers = [shape for shape in grid_picture(scene, "plain").shapes if shape.text.isdigit()]
        left, top = map(min, zip(*(shape.points for shape in numbers)))
        self.x = {int(s.text): s.points[0] for s in numbers if s.points[1] == top}
        self.y = {int(s.text): s.points[1] for s in numbers if s.points[0] == left}
        self.size = self.x[1] - self.x[0]

    def cell_at(self, point):
        for row, y in self.y.items():
            for column, x in self.x.items():
                if max(abs(point[0] - x), abs(point[1] - y)) < self.size / 2:
                    return row, column
        return None

    def inside(self, row, column, kind):
        found = [shape for shape in self.shapes if shape.kind == kind]
        return [shape for shape in found if self.cell_at(middle(shape)) == (row, column)]

    def side(self, row, column, shape):
        """The side of a cell that a shape is nearest."""
        x, y = middle(shape)
        x, y = x - self.x[column], y - self.y[row]
        return max(ON_THE_PAGE, key=lambda way: x * ON_THE_PAGE[way][0] + y * ON_THE_PAGE[way][1])

    def fill(self, row, column):
        return next(shape.colour for shape in self.inside(row, column, "rectangle") if shape.colour)


def test_cells_are_drawn_where_the_map_has_them():
    scene = scene_of(". . +5 / -3 # .")
    scene.robot = 5
    page = Page(scene, "plain")
    assert sorted(page.x, key=page.x.get) == [0, 1, 2] and sorted(page.y, key=page.y.get) == [0, 1]
    assert [s.text for s in page.inside(0, 2, "text") + page.inside(1, 0, "text")] == ["+5", "-3"]
    fills = [page.fill(0, 2), page.fill(1, 0), page.fill(1, 1)]
    assert fills == [colours.GAIN, colours.LOSS, colours.WALL]
    assert page.inside(1, 2, "oval")


@pytest.mark.parametrize(("action", "way"), list(enumerate(["up", "right", "down", "left"])))
def test_an_arrow_points_the_way_of_the_best_move(action, way):
    row = tuple(5 if move == action else 1 for move in range(4))
    (arrow,) = Page(scene_of(". . . / . . +1", {1: row}), "values").inside(0, 1, "polygon")
    assert pointing(arrow) == [way]


def test_the_exact_view_has_the_true_arrows_whatever_was_learned():
    page = Page(scene_of(". +1 . / # . #", dict.fromkeys((0, 2, 4), (0, 0, 7, 0))), "exact")
    arrows = [arrow for cell in [(0, 0), (0, 2), (1, 1)] for arrow in page.inside(*cell, "polygon")]
    assert list(map(pointing, arrows)) == [["right"], ["left"], ["up"]]


def test_each_q_value_and_its_tint_are_on_the_side_of_its_move():
    page = Page(scene_of(". . . / . . +1", {1: (2, 9, 4, 6)}), "q")
    numbers = {page.side(0, 1, shape): shape.text for shape in page.inside(0, 1, "text")}
    assert numbers == {"up": "2", "right": "9", "down": "4", "left": "6"}
    wedges = sorted(page.inside(0, 1, "polygon"), key=lambda wedge: darkness(wedge.colour))
    assert [page.side(0, 1, wedge) for wedge in wedges] == ["up", "down", "left", "right"]


def test_a_value_that_is_too_high_is_an_error_too():
    shaded = Shading.whole(scene_of("S . +10", {0: (0, 12, 0, 0), 1: (0, 6, 0, 0)}), "error")
    assert [shaded.look(state, True).number for state in (0, 1)] == [12 - 9, 10 - 6]


def test_wind_is_drawn_blowing_north_in_its_own_columns():
    page = Page(scene_of("wind: 0 2 1 / . . . / . . . / +1 . ."), "plain")
    for row in (0, 1):
        gusts = [list(map(pointing, page.inside(row, column, "line"))) for column in range(3)]
        assert gusts == [[], [["up"], ["up"]], [["up"]]]


def pointer(page, colour):
    """The cells that a line passes through, once its head is seen to point onward."""
    line, head = (
        next(shape for shape in page.shapes if (shape.kind, shape.colour) == (kind, colour))
        for kind in ("line", "polygon")
    )
    before, end = corners(line)[-2:]
    tip = max(corners(head), key=lambda corner: dist(corner, before))
    assert abs(dist(before, tip) - dist(before, end) - dist(end, tip)) < 0.01 < dist(end, tip) < 9
    return list(map(page.cell_at, corners(line)))


def test_a_jump_points_at_where_it_lands():
    page = Page(scene_of("jump: 0 2 to 1 0 reward 1 / . . . / . . ."), "plain")
    assert pointer(page, colours.JUMP) == [(0, 2), (1, 0)]


def test_the_route_follows_the_best_moves_from_the_start():
    rows = {0: (0, 1, 0, 0), 1: (0, 0, 1, 0), 4: (0, 1, 0, 0)}
    page = Page(scene_of("S . . / . . +1", rows), "plain", route_from=0)
    assert pointer(page, colours.ROUTE) == [(0, 0), (0, 1), (1, 1), (1, 2)]


@pytest.mark.parametrize("sign", [1, -1])
def test_a_tint_deepens_away_from_zero(sign):
    tint = colours.Tint(-10, 10)
    depths = [darkness(tint.colour(sign * value)) for value in (0, 1, 4, 10)]
    assert depths == sorted(set(depths))


def test_the_ends_of_the_legend_match_the_lowest_and_highest_cells():
    page = Page(scene_of(". . . / . . +1", {0: (-5,) * 4, 1: (10,) * 4}), "values")
    below = [shape for shape in page.shapes if middle(shape)[1] > page.y[1] + page.size / 2]
    labels = {shape.text: shape.points[0] for shape in below if shape.text}
    bar = [shape for shape in below if shape.kind == "rectangle" and shape.colour]
    assert labels["-5"] < labels["0"] < labels["10"]

    def likest_cell(label):
        patch = colours.rgb(min(bar, key=lambda part: abs(middle(part)[0] - labels[label])).colour)
        return min(range(3), key=lambda column: dist(patch, colours.rgb(page.fill(0, column))))

    assert list(map(likest_cell, ["-5", "10", "0"])) == [0, 1, 2]


def test_the_svg_puts_shapes_where_they_are():
    shapes = [
        Shape("rectangle", (10, 20, 40, 70), "#111111", "#222222"),
        Shape("polygon", (1, 2, 3, 4, 5, 7), "#333333"),
        text(30, 60, "begins here", 10, anchor="w"),
        text(30, 60, "ends here", 10, anchor="e"),
    ]
    save_svg(Picture(200, 100, "", shapes), "out.svg")
    root = ElementTree.parse("out.svg").getroot()
    *_, box, polygon, begins, ends = root
    assert root.get("viewBox") == "0 0 200 100"
    assert [float(box.get(name)) for name in ("x", "y", "width", "height")] == [10, 20, 30, 50]
    assert (box.get("fill"), box.get("stroke")) == ("#111111", "#222222")
    assert list(map(float, polygon.get("points").replace(",", " ").split())) == [1, 2, 3, 4, 5, 7]
    assert (begins.get("text-anchor"), ends.get("text-anchor")) == ("start", "end")
    assert (float(begins.get("x")), float(begins.get("y"))) == (30, approx(60, abs=5))


def test_a_value_that_has_spread_looks_more_like_its_source_than_like_zero():
    page = Page(scene_of("S . +10 / . . -10", {1: (0, 10, 0, 0), 4: (9, 0, 0, 0)}), "values")
    assert darkness(page.fill(1, 1)) > 0.8 * darkness(page.fill(0, 1)) > darkness(page.fill(0, 0))


def test_walls_and_rewards_do_not_stretch_the_scale_to_zero():
    scene = scene_of(". . +10 / # # #", {0: (0, 9, 0, 0), 1: (0, 10, 0, 0)})
    assert Shading.whole(scene, "values").tint.number_at(0) == 9


def test_visits_are_marked_in_whole_numbers_where_their_colours_are():
    scene = scene_of(". . . / . . +1")
    scene.visits = [0, 1, 1, 2, 50, 0]
    assert not [shape for shape in Page(scene, "visits").shapes if "." in shape.text]
    tint = Shading.whole(scene, "visits").tint
    ticks = tint.ticks(4, whole=True)
    assert list(map(tint.number_at, ticks.values())) == approx([0, 3, 12, 28, 50])


def test_the_route_stops_where_nothing_is_known():
    def route(rows):
        return Shading.whole(scene_of(". . . / S . +1", rows), "values").route(3)

    assert route({}) == [3] and route({3: (0, 1, 0, 0)}) == [3, 4]
    assert route({3: (2, 2, 2, 2)}) == [3, 0]  # all four are known to be as good


def test_the_ice_key_is_shown_only_where_ice_is_drawn():
    scene = scene_of("slip: 0.2 / S . . / . . +1")
    for view, is_shown in {"values": True, "q": False}.items():
        assert any(shape.text.startswith("ice") for shape in Page(scene, view).shapes) == is_shown
