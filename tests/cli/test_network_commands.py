import json

import pytest


@pytest.mark.parametrize("agent", ["neat", "deep-q", "imitation"])
def test_a_network_is_trained_saved_run_and_drawn(peaslab, tmp_path, agent):
    saved, drawing = tmp_path / "agent.json", tmp_path / "network.svg"
    options = ("--episodes", 5, "--steps", 10)
    assert peaslab("train", "vacuum", "-a", agent, *options, "-o", saved).code == 0
    assert peaslab("run", "vacuum", "-a", saved, "--steps", 3).code == 0
    assert peaslab("network", "vacuum", saved, "-o", drawing).code == 0
    assert "Suck" in drawing.read_text(encoding="utf-8")


def test_a_table_gives_a_confusion_matrix(peaslab, tmp_path):
    table = tmp_path / "fruit.csv"
    rows = (
        f"{'plum' if grams < 20 else 'melon'},{grams + 90 * (grams >= 20)}" for grams in range(40)
    )
    table.write_text("\n".join(["fruit,grams", *rows]))
    found = json.loads(peaslab("confusion", table, "-s", "label=fruit", "--json").out)
    assert (found["labels"], found["counts"]) == (["melon", "plum"], [[5, 0], [0, 5]])
    assert "which column is the label" in peaslab("confusion", table).err
