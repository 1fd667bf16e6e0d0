"""Each kind of clue means what it says, in a file and in Python."""

from itertools import permutations

import pytest

from peaslab.common import InputError
from peaslab.logic.puzzles import LogicGrid, logic_grid

HEAD = "position: 1, 2, 3, 4\nperson: Ann, Bo, Cy, Di Lee\n"
MEANINGS = {
    "Ann is 2": lambda a, b, c, d: a == 2,
    "Ann is not at 2": lambda a, b, c, d: a != 2,
    "ann = Bo": lambda a, b, c, d: False,
    "Ann != 3": lambda a, b, c, d: a != 3,
    "Di Lee is last.": lambda a, b, c, d: d == 4,
    "3. The Ann is in position one": lambda a, b, c, d: a == 1,
    "Ann is left of Bo": lambda a, b, c, d: a < b,
    "Ann is not somewhere to the right of di  lee": lambda a, b, c, d: a < d,
    "Ann is directly left of Bo": lambda a, b, c, d: a == b - 1,
    "Ann immediately after Bo": lambda a, b, c, d: a == b + 1,
    "Ann is two places left of Bo": lambda a, b, c, d: a == b - 2,
    "Ann is next to Bo": lambda a, b, c, d: abs(a - b) == 1,
    "Ann is not next to Bo": lambda a, b, c, d: abs(a - b) != 1,
    "Ann is 2 apart from Bo": lambda a, b, c, d: abs(a - b) == 2,
    "Ann and Cy are 3 apart": lambda a, b, c, d: abs(a - c) == 3,
    "Ann is at 1 or 4": lambda a, b, c, d: a in (1, 4),
    "Ann is either 1 or 3": lambda a, b, c, d: a in (1, 3),
    "Either Ann or Bo is at 1": lambda a, b, c, d: 1 in (a, b),
    "Ann is not at 1 or 3": lambda a, b, c, d: a not in (1, 3),
    "Ann isn't next to Bo or Cy": lambda a, b, c, d: 1 not in (abs(a - b), abs(a - c)),
    "Ann and Bo are next to each other": lambda a, b, c, d: abs(a - b) == 1,
    "Clue 1: Ann is second": lambda a, b, c, d: a == 2,
    "Remember: Ann is not last": lambda a, b, c, d: a != 4,
    "(2) Ann is third or last": lambda a, b, c, d: a > 2,
    "Ann is neither 1 nor 3": lambda a, b, c, d: a not in (1, 3),
    "Neither Ann nor Bo is next to Cy": lambda a, b, c, d: 1 not in (abs(a - c), abs(b - c)),
    "Ann is left of Bo or Cy is at 2": lambda a, b, c, d: a < b or c == 2,
    "either Ann is left of Bo or Cy is at 2": lambda a, b, c, d: (a < b) != (c == 2),
}


def seatings(found):
    people = ("Ann", "Bo", "Cy", "Di Lee")
    return sorted(tuple(int(grid.find(p)["position"]) for p in people) for grid in found)


@pytest.mark.parametrize("sentence", MEANINGS)
def test_sentences(sentence):
    truth = [p for p in permutations((1, 2, 3, 4)) if MEANINGS[sentence](*p)]
    assert seatings(logic_grid(HEAD + sentence)) == truth


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("same", ("Ann", 2)),
        ("different", ("Ann", 2)),
        ("at", ("Ann", 3)),
        ("left_of", ("Ann", "Bo")),
        ("directly_left_of", ("Ann", "Bo")),
        ("next_to", ("Ann", "Bo")),
        ("apart", ("Ann", "Bo", 2)),
        ("either", ("Ann", 1, 4)),
    ],
)
def test_each_method_means_the_sentence_that_names_it(method, arguments):
    grid = getattr(LogicGrid.from_text(HEAD), method)(*arguments)
    assert 0 < len(seatings(grid.solve())) < 24
    assert seatings(grid.solve()) == seatings(logic_grid(HEAD + str(grid.clues[0])))


def test_rows_are_not_shuffled_unless_a_clue_is_about_position():
    grid = LogicGrid(person="Ann Bo", pet=["cat", "dog"]).same("Ann", "dog")
    assert [g.rows for g in grid.solve()] == [[["Ann", "dog"], ["Bo", "cat"]]]
    assert grid.next_to("cat", "dog").solve().count() == 2
    assert grid.add(grid["cat"] < grid["dog"]).solve().first().rows[0] == [1, "Bo", "cat"]


def test_one_name_in_two_categories():
    head = "colour: orange, red\ndrink: tea, orange\n"
    assert logic_grid(head + "drink orange is red").first().rows[0] == ["orange", "tea"]
    with pytest.raises(InputError, match=r"line 3: .* as in 'colour orange'"):
        logic_grid(head + "orange is red")


def test_a_file_as_people_save_it():
    clean = "who: Ann, Bo\npet: cat, dog\nAnn is dog\n"
    messy = (
        "\ufeffPets\r\n\r\nwho:Ann;Bo;\r\n pet :\tcat\tdog\r\nClues:\r\n- ANN  is the Dog. # so\r\n"
    )
    assert list(logic_grid(messy)) == list(logic_grid(clean))


def test_conflicting_clues_are_quoted():
    text = HEAD + "Ann is left of Bo\nCy is at 2\nBo is at 1"
    assert list(map(str, logic_grid(text).conflict())) == ["Ann is left of Bo", "Bo is at 1"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Anne is next to Bo", r"'Anne' is not in any category \(did you mean 'Ann'\?\)"),
        ("Ann is directly left of Zed", "'Zed' is not in any category"),
        ("Ann is either Bo or Zed", "'Zed' is not in any category"),
        ("Ann likes Bo", "'Ann likes Bo' is not understood"),
        ("Ann is at 5", "there is no position 5"),
        ("Ann is at the middle", "there is no position 'middle'"),
        ("Ann is neither Bo", "'Ann is neither Bo' offers no second choice"),
        ("pet: cat, dog", "'pet' has 2 items; give it 4"),
        ("pet: cat, dog, Cat, eel", "'pet' lists 'cat' twice"),
        ("Person: a, b, c, d", "there are two categories"),
        ("x " * 600, "a sentence has at most"),
    ],
)
def test_mistakes_are_named_with_their_place(line, message):
    with pytest.raises(InputError, match="clues.txt, line 3: " + message):
        LogicGrid.from_text(HEAD + line, "clues.txt")
