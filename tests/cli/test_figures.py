"""What train and solve print and export, on maps small enough to work by hand."""

import csv
from pathlib import Path

from pytest import approx

from tests.helpers import write


def map_of(grid):
    return write(Path("map.txt"), grid.replace(" / ", "\n"))


def squeezed(result):
    return " / ".join(" ".join(line.split()) for line in result.out.splitlines())


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_text_arrows_point_at_the_reward(qgrid):
    said = squeezed(qgrid("solve", map_of("# . # # / . +10 . S / # . # #")))
    assert "# v # # / > +10 < < / # ^ # #" in said
    assert "# 10 # # / 10 [+10] 10 9 / # 10 # #" in said
    assert "(3x4)" in said and "Route from (1,3): (1,2) (1,1)" in said


def test_the_likeliest_ending_comes_first(qgrid):
    # South arrives 80% of the time, falls 10% and stays 10%.
    data = qgrid("solve", map_of("S -1 / +10 #"), "--slip", 0.2, "--json").data
    assert data["endings"] == [
        {"cell": [1, 0], "reward": 10, "chance": approx(8 / 9)},
        {"cell": [0, 1], "reward": -1, "chance": approx(1 / 9)},
    ]


def test_the_summary_averages_the_last_hundred_episodes(qgrid):
    moves = "NNNE" * 20 + "NE" + "E" * 99
    result = qgrid("train", map_of("S +5"), "--step-reward", -1, "--moves", moves)
    assert "Last 100 episodes: mean return 4.99, mean length 1.01." in result.out


def test_a_test_drive_reports_the_greedy_episode(qgrid):
    words = ("--step-reward", -1, "--moves", "EEEE", "--evaluate", 3, "--json")
    drive = qgrid("train", map_of("S . +10"), *words).data["evaluation"]
    assert (drive["mean_return"], drive["mean_length"], drive["loops"]) == (9, 2, 0)
    assert drive["reached"] == [{"cell": [0, 2], "reward": 10, "times": 3}]


def test_each_column_of_the_cell_table_is_what_its_heading_says(qgrid):
    grid = map_of("# # +1 # / # +4 S +2 / # # -3 #")
    qgrid("train", grid, "--moves", "NESW", "--csv", "out.csv")
    (row,) = rows_of("out.csv")
    assert row.pop("policy") == "W"
    assert {name: float(value) for name, value in row.items()} == {
        "row": 1,
        "column": 2,
        "value": 4,
        "q_north": 1,
        "q_east": 2,
        "q_south": -3,
        "q_west": 4,
    }


def test_each_column_of_the_episode_table_is_what_its_heading_says(qgrid):
    qgrid("train", map_of("S +5"), "--moves", "NNE", "--csv", "out.csv", "--table", "episodes")
    assert rows_of("out.csv") == [{"episode": "1", "return": "5.0", "length": "3"}]
