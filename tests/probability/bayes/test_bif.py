import random

import numpy as np
import pytest
from pytest import approx

from peaslab.common import InputError
from peaslab.probability import BayesNet

TEXT = """\
network lungs { property "made up; for tests"; }
variable Scan { type discrete [ 2 ] { Asy/Patch, <5 }; }
variable Ill { type discrete [ 2 ] { True, False }; }
variable Age { type discrete [ 2 ] { 1, 0 }; }
probability ( Scan | Age, Ill ) {
  (0, False) 0.1, 0.9;
  (1, True) 0.8, 0.2;
  (0, True) 0.6, 0.4;
  (1, False) 0.3, 0.7;
}
probability ( Ill ) { table 0.25, 0.75; }
probability ( Age ) { table 0.5, 0.4999999; }
"""
ROWS = TEXT[TEXT.index("  (0, False)") : TEXT.index("}\nprobability ( Ill")]


def tables(net):
    return {name: (n.states, n.parents, n.table.tolist()) for name, n in net.nodes.items()}


def test_names_and_the_order_of_parents_are_read_as_written():
    net = BayesNet.from_text(TEXT)
    assert net.query("Scan", {"Ill": True, "Age": 0}).probability("Asy/Patch") == approx(0.6)
    assert net.query("Scan", {"Ill": "False", "Age": "1"}).probability("<5") == approx(0.7)
    assert net.nodes["Age"].table.sum() == approx(1, abs=1e-15)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", " // a note\r"),
        TEXT.replace(",", " ").replace("|", ""),
        TEXT.replace("Scan", '"Scan"').replace("table", "/* all */ TABLE"),
        TEXT.replace("(1, False)", "default"),
        TEXT.replace("0.75;", "0.75/* a */;").replace("0.2;", "0.2// b\n;"),
        TEXT.replace(ROWS, "table 0.8 0.3 0.6 0.1 0.2 0.7 0.4 0.9;"),
    ],
)
def test_other_ways_to_write_it_give_the_same_net(text, tmp_path):
    (path := tmp_path / "net.bif").write_bytes(text.encode())
    assert tables(BayesNet.from_file(path)) == tables(BayesNet.from_text(TEXT))


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("0.6, 0.4", "0.5, 0.4", 8, "sum to 0.9,"),
        ("0.6, 0.4", "1.6, -0.6", 8, "from 0 to 1"),
        ("0.6, 0.4", "nan, 0.4", 8, "from 0 to 1"),
        ("0.6, 0.4", "0,6, 0,4", 8, "needs 2 numbers"),
        ("0.6, 0.4;", "0.6, 0.4", 8, "semicolon"),
        ("(0, True)", "(0, False)", 8, "second time"),
        ("(0, True)", "(0, Treu)", 8, "Ill has no state"),
        ("(0, True) 0.6, 0.4;", "", 5, "is not given"),
        ("probability ( Ill ) { table 0.25, 0.75; }", "", 3, "no probability block"),
        ("( Ill ) { table", "( Ill | Scan ) { default", 5, "circle"),
        ("network lungs", '<?xml version="1.0"?>', 1, "XML"),
    ],
)
def test_a_mistake_is_named_with_its_line(old, new, line, message):
    with pytest.raises(InputError, match=message) as caught:
        BayesNet.from_text(TEXT.replace(old, new))
    assert caught.value.line == line


def test_a_short_file_cannot_ask_for_a_huge_table():
    names = [f"V{i}" for i in range(40)]
    text = "".join(f"variable {name} {{ type discrete [2] {{ a, b }}; }}" for name in names)
    with pytest.raises(InputError, match="over the limit"):
        BayesNet.from_text(f"{text} probability ( {', '.join(names)} ) {{ default 0.5 0.5; }}")


def test_a_saved_net_reads_back_the_same(generated, tmp_path):
    odd = BayesNet({"a b": {"x, y": 0.5, "//": 0.25, "": 0.125, "p//q": 0.125}})
    for count, net in enumerate([odd, *(generated(seed, 0.2).net for seed in range(20))]):
        net.save(path := tmp_path / f"{count}.bif")
        for name, node in BayesNet.from_file(path).nodes.items():
            assert (node.states, node.parents) == (net.nodes[name].states, net.nodes[name].parents)
            assert node.table == approx(net.nodes[name].table, rel=1e-14)


def test_damaged_text_is_a_sound_net_or_a_clear_error():
    rng, read = random.Random(0), 0
    pieces = [*'{}()[];,|" \n', "", "/*", "//", "1e999", "table", "default", "property", "Ill"]
    for _ in range(3000):
        text = TEXT
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 1, 2, 9]) :]
        try:
            net = BayesNet.from_text(text)
        except InputError as error:
            assert error.line
        else:
            read += 1
            assert all(np.allclose(node.table.sum(axis=-1), 1) for node in net.nodes.values())
    assert read > 50
