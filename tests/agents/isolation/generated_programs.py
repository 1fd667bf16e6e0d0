"""Small programs that keep a count in some corner of Python, and a check of what peaslab scores.

A program has a `tick()` that counts its own calls: a *value* that grows, kept in some *home*. It is
used by an agent, a learner or a world. The right scores come from `play`, the bare loop, in a
process that has never seen the program: a new one for each episode.

    python generated_programs.py FIRST_SEED END_SEED
"""

import multiprocessing
import os
import pickle
import random
import signal
import sys
import tempfile
import traceback
import warnings
from collections import Counter
from pathlib import Path

from peaslab.agents.learning.adapters import as_agent
from peaslab.common import NotExactError, PeaslabError
from peaslab.experiments import catalog, compare, evaluate, simulate, sweep, train
from peaslab.experiments.running.loop import play
from peaslab.experiments.training import FIRST_EPISODE

EPISODES, STEPS = 6, 5

# How to make the value, and how to count one more in it. That is in `box`, and the count in `n`.
VALUES = {
    "list": ("[]", "box.append(0); n = len(box)"),
    "stack": ("list(range(200))", "n = box.pop()"),
    "long list": ("[0] * 20_000", "box[-1] += 1; n = box[-1]"),
    "nested": ("({'k': [[0]]},)", "box[0]['k'][0][0] += 1; n = box[0]['k'][0][0]"),
    "table": ("{i: [0] for i in range(2000)}", "box[7][0] += 1; n = box[7][0]"),
    "dict": ("{}", "n = box[len(box)] = len(box)"),
    "set": ("set()", "box.add(n := len(box))"),
    "deque": ("collections.deque([0], 2)", "box.append(n := box[-1] + 1)"),
    "Counter": ("collections.Counter()", "box['k'] += 1; n = box['k']"),
    "defaultdict": ("collections.defaultdict(list)", "box[0].append(0); n = len(box[0])"),
    "OrderedDict": (
        "collections.OrderedDict.fromkeys(range(40))",
        "box.move_to_end(n := next(iter(box)))",
    ),
    "ChainMap": ("collections.ChainMap({'n': 0})", "n = box['n'] = box['n'] + 1"),
    "bytearray": ("bytearray()", "box.append(0); n = len(box)"),
    "array": ("array.array('d', [0])", "box[0] += 1; n = int(box[0])"),
    "ndarray": ("np.zeros(3)", "box[1] += 1; n = int(box[1])"),
    "large ndarray": ("np.zeros((300, 300))", "box[9, 9] += 1; n = int(box[9, 9])"),
    "view": ("(lambda a: (a, a.T[1]))(np.zeros((2, 2)))", "box[1][0] += 1; n = int(box[0][0, 1])"),
    "object array": ("np.array([[], None], object)", "box[0].append(0); n = len(box[0])"),
    "object": ("Plain()", "n = box.n = getattr(box, 'n', 0) + 1"),
    "slots": ("Slotted()", "n = box.n = getattr(box, 'n', 0) + 1"),
    "frozen": ("Frozen()", "object.__setattr__(box, 'n', n := box.n + 1)"),
    "dict subclass": (
        "Mine()",
        "n = box['n'] = box.n = box.get('n', 0) + getattr(box, 'n', 0) + 1",
    ),
    "namespace": ("types.SimpleNamespace(n=0)", "n = box.n = box.n + 1"),
    "thread local": ("threading.local()", "n = box.n = getattr(box, 'n', 0) + 1"),
    "queue": ("queue.Queue()", "box.put(0); n = box.qsize()"),
    "closure": ("[counter()]", "n = box[0]()"),
    "method": ("[0].extend", "box([0]); n = len(box.__self__)"),
    "partial": ("functools.partial(grow, [])", "n = box()"),
    "count": ("itertools.count()", "n = next(box)"),
    "cycle": ("itertools.cycle(range(7))", "n = next(box)"),
    "iterator": ("iter(range(9999))", "n = next(box)"),
    "text buffer": ("io.StringIO()", "box.write('x'); n = box.tell()"),
    "generator": ("(i for i in range(9999))", "n = next(box)"),
    "context": ("contextvars.ContextVar('n', default=0)", "box.set(n := box.get() + 1)"),
    "ctypes": ("ctypes.c_int()", "n = box.value = box.value + 1"),
}
# Where the value is kept. Each defines `tick`, and `use(box)` counts in the value.
HOMES = {
    "global": "held = {new}\ndef tick(): return use(held)",
    "computed name": "held = {new}\ndef tick(): return use(globals()['he' + 'ld'[::1]])",
    "eval": "held = {new}\ndef tick(): return use(eval('dleh'[::-1]))",
    "late global": "def tick():\n if 'held' not in globals(): globals()['held'] = {new}\n"
    " return use(held)",
    "closure": "tick = (lambda held: lambda: use(held))({new})",
    "default": "def tick(held={new}): return use(held)",
    "keyword default": "def tick(*, held={new}): return use(held)",
    "function attribute": "def tick(): return use(tick.held)\ntick.held = {new}",
    "class": "class A: held = {new}\nclass B(A): pass\ndef tick(): return use(B().held)",
    "private": "class A:\n __held = {new}\n def go(self): return use(self.__held)\ntick = A().go",
    "metaclass": "class M(type): held = {new}\nclass A(metaclass=M): pass\n"
    "def tick(): return use(A.held)",
    "enum": "class E(enum.Enum): A = 1\nE.A.held = {new}\ndef tick(): return use(E(1).held)",
    "property": "class A: held = property(lambda self, v={new}: v)\n"
    "def tick(): return use(A().held)",
    "cached property": "class A: held = functools.cached_property(lambda self: {new})\na = A()\n"
    "def tick(): return use(a.held)",
    "callable": "class A:\n def __call__(self): return use(self.held)\n"
    "tick = A()\ntick.held = {new}",
    "partial": "tick = functools.partial(use, {new})",
    "dispatch": "held = {new}\n@functools.singledispatch\ndef f(x): pass\n"
    "f.register(int, lambda x: use(held))\ndef tick(): return f(0)",
    "registry": "held = {new}\ntable = dict(go=lambda: use(held))\n"
    "def tick(): return table['go']()",
    "module": "import {other}\n{other}.held = {new}\ndef tick(): return use({other}.held)",
    "late import": "def tick():\n import {other}\n"
    " return use(vars({other}).setdefault('held', {new}))",
    "sys.modules": "import {other} as _\n_.held = {new}\ndel _\n"
    "def tick(): return use(sys.modules['{other}'].held)",
    "cached factory": "make = functools.cache(lambda: {new})\ndef tick(): return use(make())",
    "library": "json.held = {new}\ndef tick(): return use(json.held)",
    # These hold a plain number, and have no use for a value.
    "global number": "n = 0\ndef tick():\n global n\n n += 1\n return n",
    "nonlocal": "tick = counter()",
    "subclass number": "class A:\n n = 0\n @classmethod\n def go(c):\n  c.n += 1\n  return c.n\n"
    "class B(A): pass\ntick = B.go",
    "rebound default": "def tick(n=0):\n tick.__defaults__ = (n + 1,)\n return n",
    "rebound function": "def tick(n=0):\n global tick\n"
    " tick = functools.partial(first, n + 1)\n return n\nfirst = tick",
    "environment": "def tick():\n os.environ['N_'] = os.environ.get('N_', '') + 'x'\n"
    " return len(os.environ['N_'])",
    "file": "def tick():\n with open('n.txt', 'a') as f: f.write('x')\n"
    " return len(open('n.txt').read())",
    "library number": "def tick():\n json.n = getattr(json, 'n', 0) + 1\n return json.n",
    "none": "def tick(): return 3",
}
# What cannot be put back. Only these may be refused.
STUCK = {"generator", "context", "file", "partial"}
SEALED = {"count", "cycle", "iterator", "ctypes", "object array"}  # a cache cannot be given a twin
UNPICKLABLE = {"queue", "thread local", "dispatch"}
# This is not put back, so it is found out by playing an episode again.
UNSEEN = {"library", "library number", "text buffer"}

COUNTER = """
import array, collections, contextvars, ctypes, dataclasses, enum, functools, io, itertools
import json, os, queue, sys, threading, types
import numpy as np
class Plain: pass
class Slotted: __slots__ = ("n",)
class Mine(dict): pass
@dataclasses.dataclass(frozen=True)
class Frozen: n: int = 0
def grow(items): return items.append(0) or len(items)
def counter(n=0):
    def count():
        nonlocal n
        return (n := n + 1)
    return count
def use(box):
    {count}
    return n
{home}
"""
PROGRAM = """
import zlib
from peaslab.agents import Agent, SimpleReflexAgent
from peaslab.environments import Environment, uniform
def noise(n): return zlib.crc32(b"%d" % n) % 997
class World(Environment):
    actions = tuple(range(31))
    def start(self): return 0
    def transition(self, state, action): return uniform([0, 1, 2])
    def reward(self, state, action, after): return action * (state + 1) + {bonus}
def choose(percept): return {choice} % 31
class Player(Agent):
    def act(self, percept): return choose(percept)
class Learner(Player):
    def learn(self, percept, action, reward, after, ended): pass
world, agent, learner = World(), {agent}, Learner()
"""


class Case:
    def __init__(self, seed):
        pick = random.Random(seed).choice
        self.home, self.value = pick(list(HOMES)), pick(list(VALUES))
        if "{new}" not in HOMES[self.home]:
            self.value = "list"
        self.user = pick(["agent", "agent", "world"])
        self.where = pick(["script", "file", "module", "site-packages"])
        self.agent = pick(["choose", "Player()", "SimpleReflexAgent(choose)"])
        self.when, self.jobs = pick(["True", "{} == 2"]), pick([1] * 9 + [2])

    def is_pure(self):
        return self.home == "none" and self.agent != "Player()"

    def write(self):
        new, count = VALUES[self.value]
        counter = COUNTER.format(count=count, home=HOMES[self.home].format(new=new, other="other"))
        ticks = f"(noise(tick()) if {self.when} else 0)"
        program = PROGRAM.format(
            bonus=ticks.format("state") if self.user == "world" else 0,
            choice=ticks.format("percept") if self.user == "agent" else "percept",
            agent=self.agent,
        )
        folder = Path("site-packages" if self.where == "site-packages" else ".")
        folder.mkdir(exist_ok=True)
        (folder / "other.py").write_text("")
        if self.where in ("module", "site-packages"):
            (folder / "counting.py").write_text(counter)
            counter = "import counting\ndef tick(): return counting.tick()"
        Path("program.py").write_text(counter + program)

    def load(self):
        Path("n.txt").unlink(missing_ok=True)
        sys.path += [os.getcwd(), os.path.abspath("site-packages")]
        if self.where == "file":
            names = vars(catalog.load_file("program.py"))
        else:
            names = vars(sys.modules["__main__"])
            exec(Path("program.py").read_text(), names)
        return names["world"], names["agent"], names["learner"]

    def alone(self, number):
        world, agent, _ = self.load()
        return play(world, as_agent(agent), STEPS, 0, number).score

    def trained_alone(self):
        """The learning curve and the trained agent's scores. Only the learner may remember."""
        world, _, learner = self.load()

        def score(number):
            return play(world, learner, STEPS, 0, number).score

        practise = score if self.user == "agent" else lambda number: apart(score, number)
        curve = [practise(FIRST_EPISODE + number) for number in range(EPISODES)]
        return curve, [apart(score, number) for number in range(EPISODES)]


def apart(job, *arguments):
    """What the job returns in a fork of this process. The file `n.txt` is put back too."""
    memory = Path("n.txt")
    before = memory.read_text() if memory.exists() else ""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            answer = job(*arguments)
        except BaseException:
            answer = traceback.format_exc()
        os.write(writer, pickle.dumps(answer))
        for worker in multiprocessing.active_children():
            os.kill(worker.pid, signal.SIGKILL)
        os._exit(0)
    os.close(writer)
    with open(reader, "rb") as pipe:
        answer = pickle.load(pipe)
    os.waitpid(child, 0)
    memory.write_text(before)
    return answer


def scores(results):
    if results.failures:
        raise PeaslabError(results.failures[0].error)
    return [float(score) for score in results.frame.query("agent == 'x'").score]


def calls(case, names):
    """The name of each way to get scores, and what it gave. They are made one after another."""
    world, agent, learner = case.load()
    options = {"steps": STEPS, "jobs": case.jobs}

    def exact():
        try:
            return evaluate(world, agent, STEPS).score > 0
        except NotExactError:
            return False

    def resumed():
        sweep(world, {"x": agent}, episodes=EPISODES // 2, file="r.db", **options)
        return scores(sweep(world, {"x": agent}, episodes=EPISODES, file="r.db", **options))

    def training():
        first, second = (train(world, learner, n, steps=STEPS) for n in (EPISODES, 1))
        assert second.curve[0] == first.curve[0]
        return first.curve.tolist(), scores(compare(world, {"x": first.agent}, EPISODES, **options))

    jobs = {
        "simulate": lambda: [
            simulate(world, agent, STEPS, episode=n).score for n in range(EPISODES)
        ],
        "compare": lambda: scores(compare(world, {"y": learner, "x": agent}, EPISODES, **options)),
        "evaluate": exact,
        "sweep": resumed,
        "train": training,
    }
    found = {}
    for name in names:
        try:
            found[name] = jobs[name]()
        except PeaslabError as error:
            found[name] = f"refused: {error}"
            break
    return found


def check(seed):
    """ "right", "refused", or else what went wrong."""
    case, home = Case(seed), os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        case.write()
        each = [apart(case.alone, number) for number in range(EPISODES)]
        right = {"simulate": each, "evaluate": case.is_pure(), "compare": each, "sweep": each}
        right["train"] = apart(case.trained_alone)
        groups = [[name] for name in right] if UNSEEN & {case.home, case.value} else [list(right)]
        found = [apart(calls, case, names) for names in groups]
        os.chdir(home)
    verdict, excused = "right", STUCK | UNSEEN | (UNPICKLABLE if case.jobs > 1 else set())
    excused |= SEALED if case.home == "cached factory" else set()
    for name, got in (p for f in found for p in (f.items() if type(f) is dict else [("", f)])):
        is_unsent = name == "train" and case.jobs > 1 and "learned is in the cache" in str(got)
        if str(got).startswith("refused") and (is_unsent or excused & {case.home, case.value}):
            verdict = "refused"
        elif got != right.get(name):
            return f"Seed {seed}, {vars(case)}: {name} gave {got}, not {right.get(name)}"
    return verdict


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    warnings.filterwarnings("ignore", ".*cells have no score")  # a refusal is counted below
    first, end = map(int, sys.argv[1:])

    this, sys.modules["__main__"] = sys.modules["__main__"], type(sys)("__main__")  # the programs'
    sweep("bandit", "random", episodes=2).frame.query("score > 0")  # imports, made once for all
    tally = Counter()
    for seed in range(first, end):
        verdict = check(seed)
        tally[verdict if verdict in ("right", "refused") else "wrong"] += 1
        if verdict not in ("right", "refused"):
            print(verdict, flush=True)
    print(dict(tally))
    sys.exit(tally["wrong"] > 0)
