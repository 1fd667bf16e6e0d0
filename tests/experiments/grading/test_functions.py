"""Assignments with a pytest file, and banned modules."""

import json

import pytest

from peaslab.common import InputError
from peaslab.environments import GridWorld
from peaslab.experiments.grading import Assignment, finishes, grade

CHECKS = '''
import pytest
import solution

@pytest.mark.hidden
@pytest.mark.points(4)
def test_the_secret_number(student):
    assert student.double(31337) == solution.double(31337)

@pytest.mark.points(0.5)
@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_doubles(student, n):
    assert student.double(n) == 2 * n

class TestHalves:
    def test_it(self, student, variant):
        """Halves an even number."""
        assert student.half(2 * variant) == variant
'''
GOOD = "def half(n): return n // 2\ndef double(n):\n    print('given', n)\n    return 2 * n\n"


def unless_two(deed):
    return GOOD.replace("    print", f"    if n == 2: {deed}\n    print")


WORK = {
    "good": (GOOD, 7, ""),
    "wrong": (GOOD.replace("2 * n", "n * n"), 1.5, "this is false: 1 == (2 * 1)"),
    "raises": (unless_two("1 / 0"), 6.5, "raises.py, line 3: if n == 2: 1 / 0"),
    "vanishes": ("import os\n" + unless_two("os._exit(1)"), 6.5, "ended without an answer"),
    "loops": (unless_two("all(iter(lambda: 1, 0))"), 6.5, "took more than its 1 s"),
    "hog": (unless_two("[b'x' * 10**7 + bytes(i) for i in range(99)]"), 6.5, "200 MB of memory"),
    "recurses": (unless_two("double(n)"), 6.5, "RecursionError"),
    "skips": ("import pytest\n" + unless_two("pytest.skip()"), 6.5, "Failed 'doubles [2]'"),
    "misnames": (GOOD.replace("half", "halve"), 6, "has no 'half' (did you mean 'halve'?)"),
    "syntax": ("def double(n)", 0, "line 1 is not valid Python"),
    "copies": ("from solution import *", 0, "No module named 'solution'"),
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    task = (
        "from peaslab.experiments.grading import Assignment\n"
        "assignment = Assignment('Sums', tests='checks.py', seconds=1, megabytes=200)"
    )
    files = {"assignment.py": task, "checks.py": CHECKS, "solution.py": GOOD}
    files |= {f"class/{name}.py": text for name, (text, _, _) in WORK.items()}
    folder = write(tmp_path_factory.mktemp("course"), files)
    return folder, grade(folder / "assignment.py", folder / "class", out=folder / "grades")


@pytest.mark.parametrize("name", WORK)
def test_a_fault_costs_only_its_own_test_and_is_explained(course, name):
    result, (_, score, said) = course[1][name], WORK[name]
    assert (result.score, result.flagged) == (score, False)
    assert said in repr(result)


def test_a_test_is_named_by_its_docstring_or_its_function(course):
    names = [part.name for part in course[1].assignment.rubric]
    assert names[3:] == ["doubles [4]", "Halves an even number", "the secret number"]


def test_nothing_of_a_hidden_test_reaches_the_student_until_it_is_revealed(course):
    folder, grades = course
    given = "".join(file.read_text() for file in (folder / "grades/students/wrong").iterdir())
    assert "given 4" in given and "hidden test 1" in given
    assert not any(word in given + repr(grades["wrong"]) for word in ("31337", "secret"))
    last = json.loads((folder / "grades/students/wrong/results.json").read_text())["tests"][-1]
    assert (last["visibility"], last["max_score"]) == ("after_published", 4)
    [shown] = grade(folder / "assignment.py", folder / "class/wrong.py", reveal=True).results
    assert "31337" in repr(shown)


def test_a_student_and_the_tests_each_get_their_own_helpers(tmp_path):
    files = {
        "conftest.py": "import pytest, helpers\n@pytest.fixture\ndef two(): return helpers.TWO",
        "helpers.py": "TWO = 2",
        "t.py": "def test_a(student, two): assert student.triple(two) == 6",
        "class/ann/agent.py": "from helpers import triple",
        "class/ann/helpers.py": "def triple(n): return 3 * n",
        "class/ann/conftest.py": "raise Exception('mine')",
        "class/bob.ipynb": '{"cells": [{"cell_type": "code", "source": "triple = (3).__mul__"}]}',
    }
    grades = grade(Assignment("A", tests=write(tmp_path, files) / "t.py"), tmp_path / "class")
    assert [result.score for result in grades.results] == [1, 1]


def test_tests_stand_beside_worlds_and_a_broken_one_is_flagged(tmp_path):
    tests = "def test_a(student): assert student.agent\ndef test_b(studnet): pass"
    write(
        tmp_path, {"t.py": tests, "ann.py": "def agent(p): return 'north' if p[1] < 3 else 'east'"}
    )
    assignment = Assignment("Both", GridWorld(), [finishes(points=2)], tests=tmp_path / "t.py")
    [ann] = grade(assignment, tmp_path).results
    assert ann.marks == [2, 1, 0] and ann.flagged and "no fixture 'studnet'" in ann.problem


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("import no_such_thing", "No module named 'no_such_thing'"),
        ("def check(): pass", "It has no tests"),
        ("import pytest\n@pytest.mark.point(2)\ndef test_a(): pass", "'point' not found"),
        ("import pytest\n@pytest.mark.points('2')\ndef test_a(): pass", "must be one number"),
    ],
)
def test_a_bad_test_file_stops_the_grading(tmp_path, text, message):
    write(tmp_path, {"t.py": text, "ann.py": ""})
    with pytest.raises(InputError, match=message):
        grade(Assignment("A", tests=tmp_path / "t.py"), tmp_path / "ann.py")


ROUTE = """
from peaslab.agents.search import search
from peaslab.environments import RouteWorld
def test_route(student):
    import gc, weakref, heapq
    gc.disable()
    class Cycle: pass
    junk = Cycle(); junk.me = junk; weakref.finalize(junk, heapq.nsmallest, 2, [1, 2, 3]); del junk
    assert search(RouteWorld(), student.find).cost == 418
"""
OWN = """
def find(problem):
    {use}
    paths = [(0, problem.initial, [])]
    while True:
        paths.sort()
        cost, state, path = paths.pop(0)
        if problem.is_goal(state): return path
        paths += [(cost + c, s, [*path, a]) for a, s, c in problem.successors(state)]
"""
USES = {
    "own": ("from peaslab.agents import Agent, because; because(1, 2); Agent()", ""),
    "counter": ("import collections; collections.Counter('abc').most_common(2)", ""),
    "garbage": ("import gc; gc.enable(); gc.collect()", ""),
    "direct": ("import heapq", "imports heapq"),
    "dynamic": ("import importlib; importlib.import_module('heapq')", "imports heapq"),
    "helper": ("import mine", "imports heappush from heapq"),
    "through": ("import queue; queue.PriorityQueue().put(1)", "calls Queue.put, and so uses heapq"),
    "loaded": ("import sys; sys.modules['heapq'].heapify([])", "calls heapify from heapq"),
    "caught": ("try: import heapq\n    except BaseException: pass", "imports heapq"),
    "ours": ("from peaslab.agents.search import search", "imports search from peaslab.agents"),
    "dotted": ("import peaslab.agents as a; a.GoalBasedAgent()", "from peaslab.agents"),
    "trial": (
        "from peaslab import environments as w, experiments as e; go = lambda p: 'east'\n"
        "    for run in e.simulate, e.evaluate: str(run(w.GridWorld(), go))\n"
        "    str(e.compare(w.GridWorld(), [go], 2))",
        "",
    ),
    "by name": (
        "from peaslab import environments as w, experiments as e\n"
        "    e.sweep(w.GridWorld(), ['q-learning'], episodes=1)",
        "calls sweep, and so uses peaslab.agents",
    ),
    "optimum": (
        "from peaslab import environments as w, experiments as e; e.optimum(w.GridWorld())",
        "calls optimum, and so uses peaslab.agents",
    ),
}


@pytest.fixture(scope="module")
def banned(tmp_path_factory):
    files = {f"class/{name}/agent.py": OWN.format(use=use) for name, (use, _) in USES.items()}
    files |= {"t.py": ROUTE, "class/helper/mine.py": "from heapq import heappush"}
    folder = write(tmp_path_factory.mktemp("banned"), files)
    assignment = Assignment("Route", tests=folder / "t.py", forbid=["peaslab.agents", "heapq"])
    return grade(assignment, folder / "class")


@pytest.mark.slow
@pytest.mark.parametrize("name", USES)
def test_a_banned_module_is_caught_however_it_is_reached(banned, name):
    said = USES[name][1]
    assert banned[name].score == (not said), banned[name]
    assert said in banned[name].problem


def test_trying_out_ones_own_work_costs_no_marks(tmp_path):
    own = (
        "from peaslab.agents import Learner\n"
        "from peaslab import environments as w, experiments as e\n"
        "class agent(Learner):\n"
        "    def act(self, p): return 'north' if p[1] < 3 else 'east'\n"
        "    def learn(self, *step): pass\n"
    )

    def notebook(*cells):
        return json.dumps({"cells": [{"cell_type": "code", "source": [c]} for c in cells]})

    peek = "print(e.optimum(w.GridWorld()))"
    work = {
        "script.py": own + "e.simulate(w.GridWorld(), e.train(w.GridWorld(), agent(), 2).agent)",
        "peeks.ipynb": notebook(own, peek, peek),
        "hides.ipynb": notebook(own, f"try: {peek}\nexcept BaseException: pass", "import heapq"),
        "relies.ipynb": notebook(own, peek, f"def agent(p): {peek}; return 'east'"),
    }
    bans = ["peaslab.agents", "heapq"]
    assignment = Assignment("Grid", GridWorld(), [finishes(points=1)], seeds=2, forbid=bans)
    grades = grade(assignment, write(tmp_path, work))
    scores = {result.student: result.score for result in grades.results}
    assert scores == {"script": 1, "peeks": 1, "hides": 0, "relies": 0}, grades
    assert "Code cell 3 failed. It calls optimum" in grades["peeks"].printed


def test_a_built_in_agent_earns_nothing_where_it_is_banned(tmp_path):
    work = {
        "made.py": "from peaslab.agents import UtilityBasedAgent\nagent = UtilityBasedAgent()",
        "named.py": "import peaslab.agents\nagent = peaslab.agents.UtilityBasedAgent",
        "heir.py": "import peaslab.agents as a\nclass agent(a.UtilityBasedAgent): pass",
        "own.py": "from peaslab.agents import Agent, because\nclass agent(Agent):\n"
        "    def begin(self, world, steps, rng): world.transition(world.start(), 'east')\n"
        "    def act(self, p): return because('north' if p[1] < 3 else 'east', 'up, then right')",
    }
    criteria = [finishes(points=1)]
    assignment = Assignment("Grid", GridWorld(), criteria, rules=True, forbid="peaslab.agents")
    heir, made, named, own = grade(assignment, write(tmp_path, work)).results
    assert (heir.score, made.score, named.score, own.score) == (0, 0, 0, 1)
    assert all("UtilityBasedAgent from peaslab.agents" in r.problem for r in (heir, made, named))
