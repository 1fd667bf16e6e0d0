"""`peaslab solve` covers every kind of puzzle, with every flag."""

import json

import pytest

COUNTS = {
    ("zebra",): 1,
    ("grid", "who: Ann, Bo\npet: cat, dog"): 2,
    ("sudoku", "1... ..2. .3.. ...."): 3,
    ("queens", "6"): 4,
    ("magic",): 8,
    ("cryptarithm", "SEND", "+", "MORE", "=", "MONEY"): 1,
    ("coloring", "--colours", "red,green,blue"): 18,
    ("knights", "A: B is a knave"): 2,
    ("sat", "p cnf 2 1\n1 -2 0"): 3,
    ("river",): 2,
    ("missionaries",): 4,
    ("jugs", "5", "3", "4"): 1,
    ("valet", "4"): 1,
    ("queens", "3"): 0,
    ("sat", "p cnf 1 2\n1 0\n-1 0"): 0,
    ("jugs", "6,4,3"): 0,
}


@pytest.mark.parametrize("puzzle", COUNTS, ids=str)
def test_every_kind_with_every_flag(puzzle, peaslab):
    def result(*flags):
        (found,) = json.loads(peaslab("solve", *puzzle, "--json", *flags).out)["puzzles"]
        return found

    count, every = COUNTS[puzzle], result("--all")
    assert result("--count")["count"] == every["count"] == len(every["solutions"]) == count
    assert result()["solutions"] == every["solutions"][:1]
    assert result("--explain").keys() & {"steps", "explanation"}
    plain, explained = peaslab("solve", *puzzle), peaslab("solve", *puzzle, "--explain")
    assert plain.code == explained.code == 0 and len(explained.out) > len(plain.out)
    assert ("No solution." in plain.out) == (count == 0)


def test_the_zebra(peaslab):
    assert peaslab("solve", "zebra").out.endswith("The German keeps the zebra.\n")


def test_a_file_of_sudokus(peaslab, tmp_path):
    path = tmp_path / "two.txt"
    path.write_text("1.....2..3.....4\n1.....2..3......\n12.....3....4...", encoding="utf-8-sig")
    one, several, none = peaslab("solve", "sudoku", path).out.split("Puzzle ")[1:]
    assert "1 2 | 4 3" in one and "more than one" not in one
    assert "more than one solution" in several
    assert "No solution." in none and "row 2, column 4 is 3" in none


def test_a_generated_sudoku_can_be_solved(peaslab):
    made = peaslab("solve", "sudoku", 6, 20, "--generate", "--seed", 5).out
    assert sum(map(str.isdigit, made)) == 20
    assert peaslab("solve", "sudoku", made, "--count").out == "1 solution.\n"


def test_fewest_colours_of_a_dimacs_file(peaslab, tmp_path):
    (tmp_path / "ring.col").write_text("p edge 5 5\ne 1 2\ne 2 3\ne 3 4\ne 4 5\ne 5 1\n")
    assert peaslab("solve", "colouring", tmp_path / "ring.col").out.startswith("Fewest colours: 3")


def test_names_stay_text(peaslab):
    assert "\x1b" not in peaslab("solve", "grid", "a: \x1b[2J, b", "--explain").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sudoko"], "did you mean 'sudoku'"),
        (["sudoku"], "needs an INPUT"),
        (["sudoku", "missing.txt"], "missing.txt"),
        (["queens", "eight"], "the number of queens"),
        (["queens", "0"], "from 1 to"),
        (["queens", "--generate"], "--generate is for sudoku"),
        (["queens", "--strategy", "min-conflicts", "--count"], "finds one solution"),
        (["grid", "my_clues"], "my_clues"),
        (["river", "--strategy", "arc"], "not a constraint model"),
        (["magic", "7", "--max-steps", "100"], "budget of 100 steps"),
    ],
)
def test_mistakes(arguments, message, peaslab):
    code, out, err = peaslab("solve", *arguments)
    assert code == 1 and message in err and "No solution" not in out
