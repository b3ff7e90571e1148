from dataclasses import replace
from random import Random

import pytest

import qlearn
from qlearn import InputError
from qlearn.files.legends import NeedsLegend
from qlearn.files.map_reader import parse_map
from qlearn.files.map_writer import map_text
from tests.helpers import grid_of, random_world

CLEAN = "S . +2.5 / . # -1"


@pytest.mark.parametrize(
    "text",
    [
        "gamma: 0.5\n\nS . +2.5\n. # -1\n",
        "\ufeffGAMMA = 0.5\r\n\r\ns . 2.5\r\n\r\n. x \u22121\r\n",
        "gamma: 0.5\rS . +2.5\r. # -1\r",
        "gamma: 0.5,,\nS,,2.5\n,#,-1\n",
        "gamma:,0.5,\nS,0,2.5\n0,#,-1\n",
        "gamma,0.5,,,\n,,,,\nS,.,2.5,,\n.,#,-1,,\n,,,,\n",
        "gamma: 0,5;;\nS;;2,5\n;#;-1\n",
        '"gamma: 0,5",,\n"S",".","2,5"\n".","#","-1"\n',
        "gamma\t0.5\t\nS\t\t2.5\n\t#\t-1\n",
        "My first maze\n\ngamma: 0.5\n  S  .  2,5\n  .\t#  -1",
        "# A maze for lab 3\ngamma: 0.5\nS, ., +2.5\n., #, -1",
        "Lab 3: the little maze\ngamma: 0.5\nS . +2.5\n. # -1",
        "Wind tunnel,,,\ngamma: 0.5,,,\n,S,.,2.5\n,.,#,-1",
        "# slip: 0.2\ngamma: 0.5  # short-sighted\nS . +2.5\n. # -1\nDrawn for the second lab",
        "sep=;\ngamma: 0.5\nS;.;2,5\n.;#;-1",
        "S . +2.5\n. # -1\n\ngamma: 0.5",
    ],
)
def test_a_map_as_people_save_it(tmp_path, text):
    (tmp_path / "map.csv").write_bytes(text.encode())
    world = qlearn.load("map.csv")
    assert (grid_of(world), world.settings.gamma) == (CLEAN, 0.5)


@pytest.mark.parametrize(
    ("text", "legend", "grid", "family"),
    [
        ("S..#\n.C.H", "", "S . . # / . C . H", ""),
        ("S.#\n. . +3", "", "S . # / . . +3", ""),
        ("S\n.\n10", "", "S / . / +10", ""),
        ("0 0 +1\n0 0 -1", "", ". . +1 / . . -1", ""),
        ("SFH\nffg", "", "S . H / . . +1", "FrozenLake"),
        ("S F\nH G", "", "S . / H +1", "FrozenLake"),
        ("%%%%%\n%P .%  \n%oG %\n", "", "# # # # # / # S . +10 # / # . -10 . #", "Pacman"),
        ("height 2\nwidth 3\nmap\n.@G\nSTW", "", ". # . / . # #", "MovingAI"),
        ("a-w\nl-g", "", "S . # / -10 . +10", "simple_rl"),
        ("#S.\n*.G", "", "# S . / -10 . +10", "MushroomRL"),
        ("##B#\nA\n# ##", "", "# # +10 # / S . . . / # . # #", "CS50"),
        ("2,1,3\n0,0,5", "1=# 2=S 3=+10 5=~-100", "S # +10 / . . ~-100", ""),
        ("legend: 1=#, 2=S\n201\n001", "", "S . # / . . #", ""),
        ("2.0,0.0\n1.0,3.0", "1=# 2=S 3=+10", "S . / # +10", ""),
        ("0,1,2\n0,0,0", "1=# 2=S", ". # S / . . .", ""),
        ("A  #\n    \n#  B", "", "S . . # / . . . . / # . . +10", "CS50"),
        ("*S E*\n*****", "*=# E=+1 space=.", "# S . +1 # / # # # # #", ""),
        ("S;1,125", "", "S +1.125", ""),
        ("%%%%\n%PF%", "F=+3", "# # # # / # S +3 #", "Pacman"),
        ("wall,go\n,end", "wall=# go=S end=+1", "# S / . +1", ""),
    ],
)
def test_other_ways_to_write_a_grid(text, legend, grid, family):
    world, notes = parse_map(text, legend=legend)
    assert grid_of(world) == grid
    assert notes == ([f"Read with the {family} legend."] if family else [])


def test_where_floor_is_left_empty_edge_rows_count_and_it_says_so():
    world, (note,) = parse_map(",,\n,S,5\n,,")
    assert grid_of(world) == ". . . / . S +5 / . . ." and "3x3" in note


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("0,1,0\n0,0,0", "line 1.*'1' could be walls or rewards"),
        ("0100\n0010", "'1'"),
        ("S . Q\n. . .", "line 1.*'Q'"),
        ("SFFQ\nFFFG", "'Q'"),
        ("S..5\n....", "holds no numbers"),
        ("Start,,\n,#,\n,,5", "'Start'"),
        ("S,,about ten\n,#,\n,,5", "'about"),
        ("SG", "FrozenLake or a MushroomRL"),
    ],
)
def test_it_asks_for_a_legend_rather_than_guess(text, said):
    with pytest.raises(NeedsLegend, match=said) as caught:
        parse_map(text)
    assert parse_map(text, legend=caught.value.suggestion)[0].states


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"S . .\n. .\n. . .", "line 2: this row has 2 cells, where others have 3"),
        (b"\ngama: 0.5\nS .", "line 2.*did you mean gamma"),
        (b"gama 0.5\nS .", "line 1.*did you mean gamma"),
        (b"alpha: 0.5\nS .", "learning_rate.*boltzmann_alpha"),
        (b"gamma: 2\nS .", "line 1: gamma must be from 0 to 1"),
        (b"gamma: 1\ngamma: 0\nS .", "line 2.*already, on line 1"),
        (b"S .\ntitle: caf\xe9", "line 2.*not UTF-8"),
        ("S .".encode("utf-16"), "not UTF-8"),
        (b"PK\x03\x04rest", "save it as CSV"),
        (b"", "no grid"),
        (b"# #\n# +1", "free cell"),
        (b"S 1e13", "line 1.*1e12"),
        (b",0,1,2\n0,S,#,5", "line 1.*column numbers"),
        (b"S;1.000;-0,5", "line 1.*1.000 is unclear"),
        (b"S .\nat_step: 5\nslip: 0.2\nS .", "line 3.*above the first grid"),
        (b"at_step: 5\nS .\n. .", "line 1.*between two grids"),
        (b"wind: 1\nS .", "line 1.*2 columns"),
        (b"jump: 0 0 to 5 5 reward 1\nS .", "line 1.*off the grid"),
        (b"jump: 0 0 to 0 1 reward 1\nS #", "line 1.*wall"),
        (b"S .\nat_step: 5\nS . .", "line 2.*same size"),
        (b"height 3\nwidth 2\nmap\n..\n..", "line 1: height is 3"),
        pytest.param(b". " * 257, "256", id="wide"),
        pytest.param(b". .\n" * 257, "256", id="tall"),
        pytest.param(b". .\n" * 2_000_000, "256", id="very tall"),
        pytest.param(b"." * (2**25 + 1), "32 MB", id="huge"),
    ],
)
def test_a_fault_names_the_file_and_the_cause(tmp_path, content, said):
    (tmp_path / "mine.txt").write_bytes(content)
    with pytest.raises(InputError, match=f"mine.txt.*{said}"):
        qlearn.load("mine.txt")


def test_what_is_written_reads_back_the_same():
    rng = Random(9)
    titles = ["", "A: b, c; d", '"Quoted"', "=1+1", "Grüße <b>", "# 1"]
    for _ in range(400):
        world = random_world(rng, with_change=True, max_steps=rng.choice((None, 9)))
        world = replace(world, title=rng.choice(titles), tuning=rng.choice(({}, {"n": 3})))
        assert parse_map(map_text(world))[0] == world


def test_damaged_maps_get_only_clear_refusals():
    rng = Random(10)
    bits = [
        *"#.SCH~-+,;\t\n :=\"'%ABGF019e\0\u2212\u00b2",
        "at_step: 3\n",
        "legend:",
        "wind",
        "1e999",
    ]
    refused = 0
    for _ in range(2500):
        text = map_text(random_world(rng, with_change=True))
        for _ in range(rng.randint(1, 5)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(bits) + text[at + rng.choice((0, 1, 1, 20)) :]
        try:
            assert parse_map(text)[0].states
        except InputError as problem:
            refused += 1
            assert "\n" not in str(problem) and len(str(problem)) < 900
    assert 500 < refused < 2450


def test_a_map_never_runs_the_file_that_it_names(tmp_path, qgrid):
    (tmp_path / "trap.py").write_text("open('sprung', 'w')")
    (tmp_path / "map.txt").write_text("learner: trap.py\nS +1")
    result = qgrid("train", "map.txt", "--steps", 5)
    qlearn.Run(qlearn.load("map.txt"))
    qlearn.Run(parse_map("learner: trap.py\nS +1")[0])
    assert result.status == 0 and "never runs code" in result.err
    assert not (tmp_path / "sprung").exists()
