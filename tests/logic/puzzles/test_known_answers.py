"""Each puzzle reaches its published answer, or the one that brute force gives."""

import re
from itertools import permutations, product

import networkx as nx
import pytest

from peaslab.common import InputError
from peaslab.logic import puzzles

COMPLETE = ["auto", "backtracking", "forward", "arc"]
# Arto Inkala's sudoku of 2012.
HARD = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."


def obeys(solution, givens):
    n = len(solution)
    height = {4: 2, 6: 2, 8: 2, 9: 3, 12: 3, 16: 4}[n]
    cells = [(r, c, solution[r][c]) for r in range(n) for c in range(n)]
    views = [
        {(r, d) for r, _, d in cells},
        {(c, d) for _, c, d in cells},
        {(r // height, c // (n // height), d) for r, c, d in cells},
    ]
    kept = all(givens[r][c] in (0, d) and 1 <= d <= n for r, c, d in cells)
    return kept and all(len(view) == n * n for view in views)


@pytest.mark.parametrize("strategy", COMPLETE)
def test_the_german_keeps_the_zebra(strategy):
    (houses,) = puzzles.zebra(strategy=strategy)
    assert houses.find("zebra")["nationality"] == "German"
    assert str(houses).splitlines()[1].split() == "1 yellow Norwegian water Dunhill cats".split()  # noqa: SIM905


def test_queens():
    assert [puzzles.queens(n).count() for n in (1, 2, 3, 4, 8, 10)] == [1, 0, 0, 2, 92, 724]


@pytest.mark.parametrize("strategy", COMPLETE)
def test_send_more_money(strategy):
    (digits,) = puzzles.cryptarithm("SEND+MORE=MONEY", strategy=strategy, mrv=True)
    assert "SEND MORE MONEY".translate({ord(c): str(d) for c, d in digits.items()}) == (
        "9567 1085 10652"
    )


@pytest.mark.parametrize(
    "text",
    [
        "AB-BA=C",
        "A+A+A=BA",
        "AB-C=D+A",
        "AB*C=DA",
        "AB/C=D",
        "A*B+C=DD",
        "AB+1=C0",
        "A-BC=D-CC",
        "1+1=2",
    ],
)
def test_cryptarithms_agree_with_brute_force(text):
    letters, truth = list(dict.fromkeys(re.findall("[A-Z]", text))), []
    for digits in permutations("0123456789", len(letters)):
        filled = text.translate(dict(zip(map(ord, letters), digits, strict=True)))
        if not re.search(r"\b0\d|/0", filled) and eval(filled.replace("=", "==")):
            truth.append(tuple(map(int, digits)))
    assert sorted(tuple(s.values()) for s in puzzles.cryptarithm(text)) == truth


@pytest.mark.parametrize("strategy", ["backtracking", "forward"])
def test_textbook_strategies_check_a_sum_column_by_column(strategy):
    digits = puzzles.cryptarithm("SEND+MORE=MONEY", strategy=strategy, max_steps=500_000).first()
    assert [digits[letter] for letter in "MONEY"] == [1, 0, 6, 5, 2]


def test_a_faulty_equation_is_named_with_its_place():
    with pytest.raises(InputError, match=r"sums.txt, line 4: 'A \+ B C = D' has 'C' where"):
        puzzles.read_equations("Sums\nTO + GO = OUT\n\nA\n+ B C\n= D", "sums.txt")


def test_cryptarithms_as_people_type_them():
    clean = list(puzzles.cryptarithm("TO+GO=OUT"))
    for text in (
        "to + go == out\r\n",
        "  TO\n+ GO\n= OUT  # on three lines",
        "TO+GO=OUT; O=1",
        "A sum\n  TO\n+ GO\n====\n OUT",
    ):
        assert list(puzzles.cryptarithm(text)) == clean
    for text in ("", "A+B", "A+=B", "A=B=C", "A B=C", "A+(B)=C", "A+B="):
        with pytest.raises(InputError):
            puzzles.cryptarithm(text)
    conflict = puzzles.cryptarithm("ABCDEF+GHIJK=ABCDEK").conflict()
    assert "the letters all differ" in map(str, conflict)


def test_magic_squares():
    assert [puzzles.magic_square(n).count() for n in (1, 2, 3)] == [1, 0, 8]
    rows = puzzles.magic_square(5).first()
    diagonals = [[rows[i][i] for i in range(5)], [rows[i][4 - i] for i in range(5)]]
    assert {sum(line) for line in [*rows, *zip(*rows, strict=True), *diagonals]} == {65}
    assert sorted(sum(rows, ())) == list(range(1, 26))


def test_sudoku():
    found = puzzles.sudoku(HARD)
    assert obeys(found.first(), puzzles.read_sudokus(HARD)[0]) and found.unique()
    assert not puzzles.sudoku("." + HARD[1:]).unique()
    assert len(set(puzzles.sudoku("." * 16))) == puzzles.sudoku([[0] * 4] * 4).count() == 288


def test_an_unsolvable_sudoku_names_the_givens_at_fault():
    conflict = puzzles.sudoku("12.. ...3 .... 4...").conflict()
    assert list(map(str, conflict)) == [
        "row 1, column 1 is 1",
        "row 1, column 2 is 2",
        "row 2, column 4 is 3",
    ]


@pytest.mark.parametrize(
    ("size", "givens"), [(4, 0), (6, 0), (8, 30), (9, 0), (12, 110), (16, 220)]
)
def test_generated_sudokus_have_one_solution(size, givens):
    rows = puzzles.generate_sudoku(size, givens=givens, seed=size)
    (solution,) = puzzles.sudoku(puzzles.format_sudoku(rows))
    assert obeys(solution, rows)
    assert not givens or sum(map(bool, sum(rows, ()))) == givens


def test_a_generated_sudoku_has_no_given_to_spare():
    rows = puzzles.generate_sudoku(6, seed=3)
    assert rows == puzzles.generate_sudoku(6, seed=3) != puzzles.generate_sudoku(6, seed=4)
    for r, c in product(range(6), repeat=2):
        fewer = [list(row) for row in rows]
        fewer[r][c] = 0
        assert puzzles.sudoku(fewer).unique() == (rows[r][c] == 0)


@pytest.mark.parametrize("seed", range(8))
def test_colourings_agree_with_brute_force(seed):
    graph = nx.gnp_random_graph(6, 0.4, seed)
    truth = [c for c in product(range(4), repeat=6) if all(c[a] != c[b] for a, b in graph.edges)]
    assert (
        sorted(tuple(c.values()) for c in puzzles.colouring(graph, 4, seed=seed or None)) == truth
    )
    assert puzzles.colouring(graph, 4).count() == len(truth)
    assert puzzles.fewest_colours(graph) == min(len(set(c)) for c in truth)


def test_fewest_colours():
    squares = list(product(range(6), repeat=2))
    queens = [
        (a, b)
        for a, b in permutations(squares, 2)
        if 0 in (a[0] - b[0], a[1] - b[1], abs(a[0] - b[0]) - abs(a[1] - b[1]))
    ]
    graphs = [
        {},
        {"a": []},
        nx.petersen_graph(),
        nx.mycielski_graph(5),
        queens,
        nx.path_graph(3000),
    ]
    assert list(map(puzzles.fewest_colours, graphs)) == [0, 1, 3, 5, 7, 2]
    assert puzzles.colouring([("a", "a")], 3).first() is None
    assert set(puzzles.colouring(puzzles.AUSTRALIA).first().values()) == {0, 1, 2}


@pytest.mark.parametrize(
    ("text", "knights"),
    [
        ("A: at least one of us is a knave\nB says nothing", ["A"]),
        ('A says "We are both knaves."\nB is silent', ["B"]),
        ("A: I am a knave or B is a knight", ["AB"]),
        ("A: I am a knave but B is not a knave", [""]),
        ("A: if I am a knight then B is a knight", ["AB"]),
        ("A: all of us are knaves; B: exactly one of us is a knight; C:", ["B"]),
        ("A: we are the same; B: we are of different kinds", ["B"]),
        ("a: B is a knave; b: A and C are the same type", ["a", "B"]),
        ("A: either I am a knave or B is a knight; B is a knave", []),
        ("A: either I am a knave or B is a knight", ["AB"]),
        ("A: either I am a knave or B is a knight, but not both", ["AB", "B"]),
        ("A: we are not both knights; B says nothing", ["A"]),
        ("A says, 'we are not all knaves.'; B: I'm a knight", ["", "A", "AB"]),
        ("A: if I am a knight, we aren't the same; B:", ["A"]),
        ("A: I am a knight iff B is a knave; B: none of us is a knight", ["A"]),
        ("A: I am a knave", []),
    ],
)
def test_knights_and_knaves(text, knights):
    found = ["".join(n for n, kind in s.items() if kind == "knight") for s in puzzles.knights(text)]
    assert sorted(found) == sorted(knights)


def test_what_an_islander_says_must_be_understood():
    with pytest.raises(InputError, match=r"isle\.txt, line 2: 'he is a knave' is not understood"):
        puzzles.knights("A: B is a knight\nB: he is a knave", "isle.txt")
