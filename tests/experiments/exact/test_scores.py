import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest
import sympy

from peaslab.agents import (
    Agent,
    ModelBasedAgent,
    QLearningAgent,
    RandomAgent,
    SimpleReflexAgent,
    UtilityBasedAgent,
    because,
    model_based_vacuum,
    reflex_vacuum,
)
from peaslab.common import AgentError, BudgetError, InputError, NotExactError
from peaslab.environments import (
    Environment,
    GridWorld,
    ParkingLot,
    VacuumWorld,
    chance,
    outcomes,
    uniform,
    weighted,
)
from peaslab.experiments import best_reflex, break_even, evaluate, optimum, regret, simulate, verify
from peaslab.experiments.exact import chains, exact_if_cheap
from peaslab.experiments.running.loop import runner

p = sympy.Symbol("p")


class Foggy(Environment):
    """A small random world with noisy sensors. State 4 is terminal."""

    actions = ("a", "b")

    def __init__(self, seed):
        rng = random.Random(seed)

        def either(values):
            return chance(rng.choice([1, 0.5, 0.8]), *rng.sample(values, 2))

        pairs = list(itertools.product(range(4), self.actions))
        self.moves = {pair: either(range(5)) for pair in pairs}
        self.pay = {pair: rng.randint(-3, 3) for pair in pairs}
        self.readings = [either("xyz") for _ in range(5)]
        self.first, self.discount = either(range(5)), rng.choice([1, 0.9])

    def start(self):
        return self.first

    def transition(self, state, action):
        return self.moves[state, action]

    def percept(self, state):
        return self.readings[state]

    def reward(self, state, action, next_state):
        return self.pay[state, action] + next_state

    def terminal(self, state):
        return state == 4


def update(memory, last_action, percept):
    return (memory + "xyz".index(percept) + (last_action == "a")) % 3


def program(memory):
    return ["a", "b", chance(0.3, "a", "b")][memory]


def histories(world, update, program, steps):
    """Every episode, as (probability, score, states), with no states merged."""

    def go_on(state, memory, action, left):
        if left == 0 or world.terminal(state):
            yield 1, 0, (state,)
            return
        for percept, seen in outcomes(world.percept(state)):
            kept = update(memory, action, percept)
            for choice, chosen in outcomes(program(kept)):
                for after, moved in outcomes(world.transition(state, choice)):
                    for odds, score, states in go_on(after, kept, choice, left - 1):
                        total = world.reward(state, choice, after) + world.discount * score
                        yield seen * chosen * moved * odds, total, (state, *states)

    return [
        (first * odds, score, states)
        for state, first in outcomes(world.start())
        for odds, score, states in go_on(state, 0, None, steps)
    ]


def best_by_history(world, weights, left):
    """The best score over all plans that branch on the percepts."""
    seen = {}
    for state, odds in weights if left else ():
        for percept, q in () if world.terminal(state) else outcomes(world.percept(state)):
            seen.setdefault(percept, []).append((state, odds * q))

    def worth(group, action):
        moves = [(s, n, w * q) for s, w in group for n, q in outcomes(world.transition(s, action))]
        later = best_by_history(world, [(n, w) for _, n, w in moves], left - 1)
        return sum(w * world.reward(s, action, n) for s, n, w in moves) + world.discount * later

    return sum(max(worth(group, action) for action in world.actions) for group in seen.values())


@pytest.mark.parametrize(
    ("move_cost", "expected"),
    [(0, [1999.25] * 5), (1, [1000.25, 1998.25, 1749.125, 1998.25, 1998.75])],
)
def test_the_vacuum_table(move_cost, expected):
    world = VacuumWorld(move_cost=move_cost)
    reflex, best = best_reflex(world, 1000), optimum(world, 1000)
    scores = [evaluate(world, a, 1000).score for a in (reflex_vacuum(), model_based_vacuum())]
    assert [*scores, reflex.score, best.score, best.bound] == pytest.approx(expected, abs=1e-9)
    assert best.attainable
    assert evaluate(world, best.agent, 1000).score == pytest.approx(expected[3], abs=1e-9)
    assert evaluate(world, reflex.agent, 1000).score == pytest.approx(expected[2], abs=1e-9)
    assert regret(world, reflex_vacuum(), 1000) == pytest.approx(expected[3] - expected[0])
    assert regret(world, UtilityBasedAgent(), 1000) == 0


@pytest.mark.parametrize("seed", range(12))
def test_exact_brute_force_and_sampled_answers_agree(seed):
    world, agent = Foggy(seed), ModelBasedAgent(0, update, program)
    every, exact = histories(world, update, program, 4), evaluate(world, agent, 4)
    assert exact.score == pytest.approx(sum(odds * score for odds, score, _ in every), abs=1e-12)
    assert exact.ends == pytest.approx(sum(odds for odds, _, states in every if states[-1] == 4))
    assert exact.length == pytest.approx(sum(odds * (len(s) - 1) for odds, _, s in every))

    hits = [states.index(2) for _, _, states in every if 2 in states]
    never, always = (
        verify(world, agent, steps=4, **{k: (2).__eq__}) for k in ("never", "eventually")
    )
    chance_of_2 = pytest.approx(sum(odds for odds, _, states in every if 2 in states))
    assert (never.holds, never.probability) == (not hits, chance_of_2)
    assert (always.holds, always.probability) == (len(hits) == len(every), chance_of_2)
    assert never.holds or never.counterexample.length == min(hits)
    if not always.holds:
        shown = (*(s.state for s in always.counterexample.steps), always.counterexample.last_state)
        assert any(2 not in states and states[: len(shown)] == shown for _, _, states in every)

    with runner(world, agent, 30) as run:
        scores = [run(seed, number).score for number in range(300)]
    error = np.std(scores) / math.sqrt(300)
    assert evaluate(world, agent, 30).score == pytest.approx(np.mean(scores), abs=4 * error + 1e-9)
    if world.discount < 1:
        assert evaluate(world, agent).score == pytest.approx(evaluate(world, agent, 400).score)


@pytest.mark.parametrize("seed", range(12))
def test_the_optimum_and_the_best_reflex_match_brute_force(seed):
    world = Foggy(seed)
    best = optimum(world, 4)
    assert best.score == pytest.approx(best_by_history(world, outcomes(world.start()), 4))
    assert evaluate(world, best.agent, 4).score == pytest.approx(best.score)
    tables = [dict(zip("xyz", acts, strict=True)) for acts in itertools.product("ab", repeat=3)]
    scores = [evaluate(world, lambda seen, t=table: t[seen], 25).score for table in tables]
    assert best_reflex(world, 25).score == pytest.approx(max(scores))


def test_too_many_beliefs_give_two_bounds_and_an_agent():
    world = VacuumWorld(noise=0.2, dirt_return=0.1, move_cost=1)
    best = optimum(world, 50, max_work=2000)
    assert not best.attainable and best.high <= best.bound + 1e-8
    assert best.low - 1e-9 <= evaluate(world, best.agent, 50).score <= best.high == best.score
    assert best.score > evaluate(world, model_based_vacuum(world), 50).score


def test_a_hidden_state_that_can_be_tracked_needs_no_beliefs():
    world = VacuumWorld((2, 2), dirt=1, location=(0, 0), location_sensor=False, move_cost=1)
    best = optimum(world, 20, max_work=1)
    assert best.attainable
    assert simulate(world, best.agent, 20).score == best.score == best.bound


def test_a_start_can_be_chosen():
    world = GridWorld()
    best = optimum(world, start=(4, 1))
    assert best.score == pytest.approx(0.427925, abs=1e-6)
    assert evaluate(world, best.agent, start=(3, 3)).score == pytest.approx(0.957808, abs=1e-6)
    assert evaluate(world, best.agent, start=(4, 3)).score == 0


def test_an_agent_that_never_ends_has_an_infinite_score_or_none():
    stuck = evaluate(GridWorld(slip=0), lambda percept: "west")
    assert (stuck.score, stuck.ends, stuck.length) == (-math.inf, 0, math.inf)
    assert evaluate(VacuumWorld(), reflex_vacuum()).score == math.inf
    assert evaluate(GridWorld(slip=0, step=0), lambda percept: "west").score == 0
    both = VacuumWorld().with_performance(lambda state: 1 if state.location == "A" else -1)
    for agent in (lambda percept: "NoOp", reflex_vacuum()):
        with pytest.raises(NotExactError, match="does not converge"):
            evaluate(both, agent)


class Ruin(Environment):
    actions = ("bet",)

    def __init__(self, top):
        self.top = top

    def start(self):
        return 1

    def transition(self, state, action):
        return chance(0.25, state + 1, state - 1)

    def terminal(self, state):
        return state in (0, self.top)


@pytest.mark.parametrize("top", [10, 60, 450])
def test_a_rare_event_keeps_its_digits(top):
    verdict = verify(Ruin(top), RandomAgent(), never=lambda state: state == top)
    assert verdict.probability == pytest.approx(float(Fraction(2, 3**top - 1)), rel=1e-6, abs=0)
    limited = verify(Ruin(top), RandomAgent(), never=lambda state: state == top, steps=top)
    assert limited.probability == pytest.approx(0.25 ** (top - 1), rel=1e-6, abs=0)
    assert "below 1e-300" in str(verify(Ruin(800), RandomAgent(), never=lambda state: state == 800))


def test_a_function_may_give_reasons_and_read_percepts_that_are_dicts():
    class Dicts(Ruin):
        def percept(self, state):
            return {"money": [state]}

    def better(percept):
        return because(uniform(["bet"]), f"I have {percept['money']}")

    verdict = verify(Dicts(3), better, never=lambda state: state == 3)
    assert [step.reason for step in verdict.counterexample.steps] == ["I have [1]", "I have [2]"]


def impure_agents():
    seen, flag, rng, own = [], [False], random.Random(1), np.random.default_rng(1)

    def flipping(percept):
        flag[0] = not flag[0]
        return "Suck"

    def noting(memory, action, percept):
        seen.append(percept)
        return percept

    class Counter(Agent):
        def act(self, percept):
            return "Suck"

    return [
        (lambda percept: random.choice(["Suck", "Suck"]), "random numbers"),
        (lambda percept: "Suck" if np.random.random() < 2 else "Left", "random numbers"),
        (lambda percept: "Suck" if rng.random() < 2 else "Left", "generator of its own"),
        (lambda percept: "Suck" if own.random() < 2 else "Left", "generator of its own"),
        (lambda p: "Suck" if p.dirty or p.location == "A" else seen.append(p) or "Left", "hidden"),
        (lambda p: random.Random().choice(["Suck", "Suck", "Left"]), "own random numbers"),
        (lambda p: random.SystemRandom().choice(["Suck", "Suck", "Left"]), "For the same input"),
        (flipping, "hidden state"),
        (ModelBasedAgent(None, noting, lambda memory: "Suck"), "hidden state"),
        (ModelBasedAgent([], lambda m, a, p: m, lambda memory: "Suck"), "not hashable"),
        (Counter(), "ordinary object"),
        (QLearningAgent(), "learns"),
    ]


@pytest.mark.parametrize(("agent", "words"), impure_agents())
def test_an_impure_agent_is_refused_with_the_fix(agent, words):
    before = random.getstate()
    with pytest.raises(NotExactError, match=f"{words}.*simulate or compare"):
        evaluate(VacuumWorld(), agent, 10)
    assert random.getstate() == before


def test_a_world_that_draws_is_blamed_rather_than_the_agent():
    class Dicey(Ruin):
        def percept(self, state):
            return random.random() < 2

    with pytest.raises(NotExactError, match="Dicey draws its own"):
        evaluate(Dicey(3), RandomAgent())


def test_an_agents_mistakes_are_named():
    with pytest.raises(AgentError, match="did you mean 'Suck'"):
        evaluate(VacuumWorld(), lambda percept: "suck", 5)
    with pytest.raises(AgentError, match=r"reads percept\.around"):
        evaluate(VacuumWorld(), lambda percept: percept.around, 5)


def test_a_memory_that_never_repeats_needs_a_step_limit(monkeypatch):
    clock = ModelBasedAgent(0, lambda time, action, percept: time + 1, lambda time: "Suck")
    assert evaluate(VacuumWorld(), clock, 100).score == 150
    with pytest.raises(BudgetError, match="max_states"):
        evaluate(VacuumWorld(), clock, max_states=1000)
    monkeypatch.setattr(chains, "MAX_MEMORY", 10**6)
    diary = ModelBasedAgent((), lambda days, action, percept: (*days, 0), lambda days: "Suck")
    with pytest.raises(NotExactError, match="keeps growing"):
        evaluate(VacuumWorld(), diary)


def test_cheap_answers_leave_out_what_cannot_be_had():
    team = {"reflex": reflex_vacuum(), "learner": QLearningAgent()}
    found = exact_if_cheap(VacuumWorld(move_cost=1), team, 1000)
    assert found == {"reflex": (1000.25, 998), "learner": (None, None)}
    assert exact_if_cheap(VacuumWorld((5, 5)), team, 10)["reflex"] == (None, None)


def test_a_symbolic_reward_gives_a_formula():
    score = evaluate(VacuumWorld(move_cost=p), reflex_vacuum(), 1000).score
    assert score == sympy.Rational(7997, 4) - 999 * p


@pytest.mark.parametrize("steps", [None, 6])
@pytest.mark.parametrize("option", ["slip", "step", "discount"])
def test_a_formula_matches_the_numbers(option, steps):
    agent = optimum(GridWorld()).agent
    formula = evaluate(GridWorld(**{option: p}), agent, steps)
    number = evaluate(GridWorld(**{option: 0.3}), agent, steps)
    for name in ("score", "ends", "length"):
        at = sympy.sympify(getattr(formula, name)).subs(p, sympy.Rational(3, 10))
        assert float(at) == pytest.approx(getattr(number, name), abs=1e-9)


def test_an_agent_may_have_the_symbol():
    class Coin(Ruin):
        actions = ("bet", "quit")

        def transition(self, state, action):
            return weighted({state + 1: 1}) if action == "bet" else 0

        def reward(self, state, action, next_state):
            return next_state == 3

    assert evaluate(Coin(3), SimpleReflexAgent(lambda s: chance(p, "bet", "quit"))).score == p**2


def test_the_short_cut_stops_paying_at_some_slip():
    def lot(slip):
        return ParkingLot.from_text(".!!!.\n*...@\n.....\n.....", slip=slip)

    bold, careful = optimum(lot(0)).agent, optimum(lot(0.2)).agent
    (slip,) = break_even(lot(p), bold, careful)
    gaps = [
        evaluate(lot(s), bold).score - evaluate(lot(s), careful).score for s in (slip / 2, slip)
    ]
    assert gaps[0] > 0 and gaps[1] == pytest.approx(0, abs=1e-8)
    assert break_even(VacuumWorld(move_cost=p), reflex_vacuum(), model_based_vacuum(), 50) == [0]
    with pytest.raises(InputError, match="needs one"):
        break_even(lot(0.1), bold, careful)


def test_the_chance_of_a_mishap_may_be_a_formula():
    world = GridWorld(["*+", "-#"], slip=p)
    verdict = verify(world, lambda percept: "east", never=lambda state: state == (1, 1))
    assert sympy.simplify(verdict.probability - p / (2 - p)) == 0
    assert verdict.counterexample.length == 1


@pytest.mark.parametrize("world", [VacuumWorld(), GridWorld()])
def test_the_best_agent_for_no_steps_scores_nothing(world):
    assert evaluate(world, optimum(world, 0).agent, 0).score == 0


def test_a_percept_may_show_the_last_action():
    class Echo(Environment):
        actions = ("a", "b")

        def start(self):
            return 0

        def transition(self, state, action):
            return 0

        def percept(self, state, action):
            return action

        def reward(self, state, action, after):
            return action == "a"

    assert evaluate(Echo(), lambda last: "b" if last == "a" else "a", 5).score == 3


@pytest.mark.parametrize("run", [simulate, evaluate])
def test_a_percept_that_is_read_like_a_dict_is_explained(run):
    with pytest.raises(AgentError, match=r"write percept\.location"):
        run(VacuumWorld(), lambda percept: "Suck" if percept["dirty"] else "Left", 3)
