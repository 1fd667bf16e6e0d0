"""The examples on PyTorch reach their results, and nothing else depends on PyTorch."""

import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parent.parent


def test_the_core_never_imports_pytorch():
    folders = [f"peaslab.{link.name}" for link in (ROOT / ".typing" / "peaslab").iterdir()]
    graph = grimp.build_graph(*folders, include_external_packages=True, cache_dir=None)
    assert "numpy" in graph.modules
    assert graph.modules.isdisjoint({"torch", "transformers"})


@pytest.fixture
def run(tmp_path):
    """Run an example, and give the numbers on each line that it printed, by the line's label."""
    if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
        pytest.skip("the deep extra is not installed")

    def numbers(script, *options):
        command = [sys.executable, ROOT / "examples" / "deep" / script, *options]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stderr
        rows = (re.split(r"  +|: ", line, maxsplit=1) for line in done.stdout.splitlines())
        return {row[0]: list(map(float, re.findall(r"-?\d+\.?\d*", row[-1]))) for row in rows}

    return numbers


@pytest.mark.slow
def test_the_recurrent_agent_beats_the_best_reflex_agent(run):
    scores = run("recurrent_memory.py")
    majority = 0.8**3 + 3 * 0.8**2 * 0.2
    assert scores["optimum"] == pytest.approx([2 * majority - 1])
    assert scores["best reflex agent"] == [0]
    assert scores["recurrent agent"][0] > 0.6  # which is what remembering one sign gives


@pytest.mark.slow
def test_a_learner_does_well_on_the_autoencoders_code_and_not_on_pixels(run):
    scores = run("autoencoder.py")
    assert scores["180 pixels"][0] < 0 < 0.9 * scores["optimum"][0] < scores["8-bit code"][0]


@pytest.mark.slow
def test_the_gan_draws_better_lots_than_independent_squares_do(run):
    rows = run("gan_lots.py")
    (clear, alike, different), separate = rows["GAN"], rows["square by square"]
    assert rows["real"][:2] == [500, 500]
    assert clear >= alike > 2 * separate[1] and different > 20


@pytest.mark.slow
def test_the_transformer_reads_orders_better_than_tfidf(run):
    rows = run("transformer_valet.py", "--splits", "2")
    assert rows["transformer"][0] > rows["TF-IDF"][0]


@pytest.mark.slow
def test_a_real_language_model_has_less_regret_behind_the_shield_and_reruns_for_nothing(run):
    first, again = (run("language_model.py", "--episodes", "10") for _ in range(2))
    assert first["usage alone"][1] > 0 == again["usage alone"][1]
    assert first["shielded model"] == again["shielded model"]
    assert first["shielded model"][0] < first["model"][0]
