"""Ctrl-C inside PySAT is a KeyboardInterrupt, every time, and spoils nothing."""

import signal
import subprocess
import sys
import time

import psutil
import pytest

SCRIPT = """
import time
from peaslab.logic.propositional import Cnf, PropositionalKB

holes = [[f"P{bird}_{hole}" for hole in range(14)] for bird in range(15)]
rules = [f"Hard => {' | '.join(row)}" for row in holes]
rules += [f"atmost(1, {', '.join(hole)})" for hole in zip(*holes)]
kb, cnf = PropositionalKB(rules, max_conflicts=10**9), Cnf.from_formulas([*rules, "Hard"])

def spin():
    while True:
        pass

for work in (lambda: kb.ask("~Hard"), lambda: cnf.solve(max_conflicts=10**9), spin):
    try:
        print("working", flush=True)
        work()
    except KeyboardInterrupt:
        print("stopped", flush=True)
kb.tell("P0_0", "P1_1 | P1_0")
print(kb.ask("P1_1"), kb.ask("P2_0"), kb.ask("P2_2"))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_each_ctrl_c_stops_the_work_and_the_base_still_answers():
    def listen():  # a shell starts background jobs with SIGINT ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [sys.executable, "-c", SCRIPT]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=listen) as child:
        try:
            for _ in range(3):
                assert child.stdout.readline() == "working\n"
                began = child.cpu_times().user
                while child.cpu_times().user < began + 0.1:  # until it is well inside the solver
                    time.sleep(0.01)
                child.send_signal(signal.SIGINT)
                assert child.stdout.readline() == "stopped\n"
            assert child.stdout.read() == "True False None\n" and child.wait() == 0
        finally:
            if child.poll() is None:
                child.kill()
