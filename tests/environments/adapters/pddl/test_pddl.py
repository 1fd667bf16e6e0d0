"""Reading PDDL and PPDDL, and the worlds that they make."""

import pickle
import random
import re
from pathlib import Path

import pytest

from benchmarks.pddl_problems import OddProblem
from peaslab.agents import QLearningAgent, UtilityBasedAgent
from peaslab.agents.search import search
from peaslab.common import BudgetError, InputError, PeaslabError
from peaslab.environments import ActionSchema, BlocksWorld, ParkingValet, PlanningWorld, outcomes
from peaslab.experiments import evaluate, optimum, simulate, train

EXAMPLES = Path(__file__).parents[4] / "examples" / "pddl"
DOMAIN, PROBLEM = ((EXAMPLES / "delivery" / f"{n}.pddl").read_text() for n in ("domain", "books"))


def tiny(actions, init="", goal="(q)", more=""):
    return PlanningWorld.from_text(
        f"(define (domain d) (:constants a b) (:predicates (p) (q) (r ?x) (s ?x ?y)) {actions})",
        f"(define (problem x) (:domain d) (:init {init}) (:goal {goal}) {more})",
    )


def test_the_world_steps_as_an_independent_interpreter_does():
    def fluents(state, world):
        return {f"({' '.join(fact)})" for fact in state} & set(world.task.facts)

    for seed in range(60):
        problem, rng = OddProblem(seed), random.Random(seed)
        world = PlanningWorld.from_text(*problem.texts())
        theirs, ours = problem.start, world.start()
        for _ in range(8):
            assert fluents(theirs, world) == ours
            steps = list(problem.successors(theirs))
            assert sorted(world.legal(ours)) == sorted(s[0] for s in steps) or not steps
            if steps:
                action, theirs, cost = rng.choice(steps)
                before, ours = ours, world.transition(ours, action)
                assert world.cost(before, action, ours) == cost


@pytest.mark.parametrize(
    "change",
    [
        str.upper,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.replace(" ", "\t"),
        lambda text: re.sub(r"\(:requirements.*?\)", "", text),
        lambda text: text.replace(" - ", " -").replace("van-at ?", "van-at?"),
        lambda text: '(in-package "PDDL")\n' + text,
    ],
)
def test_files_as_people_write_them(change, tmp_path):
    for name, text in (("domain", DOMAIN), ("books", PROBLEM)):
        (tmp_path / f"{name}.pddl").write_bytes(change(text).encode() + b"; caf\xe9")
    assert search(PlanningWorld.from_file(tmp_path / "books.pddl")).cost == 12


def test_the_add_wins_and_two_parameters_may_be_one_object():
    move = "(:action m :parameters (?x ?y) :precondition (r ?x) :effect (and (r ?y) (not (r ?x))))"
    world = tiny(move, "(r a)")
    assert world.transition(world.start(), "(m a a)") == {"(r a)"}


def test_a_precondition_of_many_facts_is_tested_whole():
    facts = [f"P{i}" for i in range(400)]
    for given, possible in ((facts, True), (facts[:-1], False)):
        world = PlanningWorld([ActionSchema("Make", "", given), ActionSchema("Use", facts, "Q")])
        assert ("Use" in world.actions) == possible


def test_types_may_have_several_parents_and_parameters_several_types():
    world = PlanningWorld.from_text(
        """(define (domain d) (:types car boat - vehicle duck - (either car boat) rock)
          (:predicates (wet ?x))
          (:action dip :parameters (?x - (either boat rock)) :effect (wet ?x)))
        (define (problem p) (:domain d) (:objects c - car d - duck r - rock) (:goal (wet d)))"""
    )
    assert world.legal(world.start()) == ["(dip d)", "(dip r)"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(:action load", "(:durative-action load", "line 14: .* needs durative actions"),
        (
            "(:action load",
            "(:derived (full) (and)) (:action load",
            "line 14: .* derived predicates",
        ),
        ("(not (full)))\n", "(< (length ?p ?p) 2))\n", "line 16: .* numeric fluents"),
        ("(full) (not (at", "(increase (length ?p ?p) 1) (not (at", "line 17: .* numeric fluents"),
        ("(full) (not (at", "(oneof (full) (and)) (not (at", "line 17: .* without probabilities"),
        ("(full) (not (at", "(or (full)) (not (at", "line 17: `or` is for conditions"),
        ("(carrying ?x) (full)", "(carying ?x) (full)", "line 17: .*did you mean 'carrying'"),
        ("(carrying ?x) (full)", "(carrying ?z) (full)", r"line 17: there is no variable \?z"),
        ("(carrying ?x) (full)", "(carrying) (full)", "line 17: carrying takes 1 argument,"),
        ("(total-cost) 1)))\n", "(total-cost) 1))\n", r"line 14: a \) is missing"),
        ("(total-cost) 1)))\n", "(total-cost) -1)))\n", "line 17: .* never negative"),
        ("(:action unload", "(:action load", "line 19: this is a second action"),
        (":precondition (and (van-at ?p) (c", ":pre (and (van-at ?p) (c", "line 21: there is no"),
        ("- place\n", "- plaice\n", "line 3: there is no type plaice"),
        ("- place\n", "– place\n", "line 3: '–' cannot be a name"),
        ("(van-at depot)", "(at 10 (van-at depot))", "line 5: .* timed facts"),
        ("(van-at depot)", "(full) (not (full))", "line 5: .* contradicts"),
        ("(at books school)", "(at book school)", "line 11: there is no object book"),
        ("(at books school)", "(preference (full))", "line 11: .* preferences"),
        ("minimize", "maximize", "line 12: .* metric other than"),
        ("school) 7", "school) -7", r"\(length depot school\) is -7"),
        ("(:domain delivery)", "(:domain blocks)", "line 2: this problem is for the domain blocks"),
        ("(:goal (and", "(:goal (full)) (:goal (and", "line 11: this is a second :goal"),
        ("(:goal (and", "(:goal " + "(and " * 100_000, "nested over the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_wrong_or_unsupported_is_refused_by_name_and_line(old, new, message):
    assert old in DOMAIN + PROBLEM
    with pytest.raises(InputError, match=message):
        PlanningWorld.from_text(DOMAIN.replace(old, new), PROBLEM.replace(old, new))


def test_damaged_text_gives_a_world_or_a_message():
    rng, sources = random.Random(0), [DOMAIN + PROBLEM, (EXAMPLES / "stream.pddl").read_text()]
    extras = ["()", "-", "?", "=", "not", "either", "forall", "when", "1/0", "-1", "(and)", "(())"]
    read = 0
    for _ in range(500):
        words = re.findall(r"\([^()]*\)|[()]|[^\s()]+", re.sub(";.*", "", rng.choice(sources)))
        place = rng.choice([i for i, word in enumerate(words) if word not in "()"])
        words[place] = rng.choice(["", rng.choice(extras), rng.choice(words), words[place] * 2])
        try:
            read += bool(search(PlanningWorld.from_text(" ".join(words))))
        except PeaslabError:
            continue
    assert read > 20


def test_costs_count_only_under_their_metric_and_that_is_said(caplog):
    world = PlanningWorld.from_text(DOMAIN, PROBLEM.replace("(:metric minimize (total-cost))", ""))
    assert search(world).cost == 6
    assert "total-cost does not count" in caplog.text


def test_an_action_whose_cost_has_no_value_cannot_be_done_and_that_is_said(caplog):
    world = PlanningWorld.from_text(DOMAIN, PROBLEM.replace("(= (length depot market) 2)", ""))
    assert search(world).cost == 14
    assert "(length depot market) has no value" in caplog.text
    assert "has no value" in world.validate("(drive depot market)").fault


@pytest.mark.parametrize(
    "action",
    [
        ":parameters (?a ?b ?c ?d ?e ?f) :effect (p)",
        ":precondition (forall (?a ?b ?c ?d ?e ?f) (not (p))) :effect (p)",
    ],
)
def test_a_problem_that_grounds_past_the_limit_is_refused(action):
    objects = " ".join(f"o{i}" for i in range(100))
    with pytest.raises(BudgetError, match="max_actions"):
        PlanningWorld.from_text(
            f"(define (domain d) (:predicates (p)) (:action a {action}))",
            f"(define (problem x) (:domain d) (:objects {objects}) (:goal (p)))",
        )


def test_probabilistic_effects_are_independent_and_may_nest():
    world = tiny(
        "(:action a :effect (and (probabilistic 1/4 (p))"
        " (probabilistic 0.5 (and (q) (when (r a) (probabilistic 0.2 (r b)))))))",
        "(r a)",
    )
    chances = dict(outcomes(world.transition(world.start(), "(a)")))
    assert chances[frozenset({"(r a)", "(p)", "(q)", "(r b)"})] == pytest.approx(0.25 * 0.5 * 0.2)
    assert chances[frozenset({"(r a)"})] == pytest.approx(0.75 * 0.5)
    with pytest.raises(InputError, match="sum to at most 1"):
        tiny("(:action a :effect (probabilistic 0.6 (p) 0.6 (q)))")


def test_without_rewards_the_score_is_the_chance_of_the_goal():
    jump = "(:action a :precondition (p) :effect (and (not (p)) (probabilistic 0.7 (q))))"
    world = tiny(jump, "(probabilistic 0.5 (p))")
    assert evaluate(world, UtilityBasedAgent()).score == pytest.approx(0.35)


def test_exact_analysis_and_a_learner_work_on_one_ppddl_file():
    world = PlanningWorld.from_file(EXAMPLES / "stream.pddl")
    by_ferry = 100 - 5 - 2 * 4  # it takes four turns in the queue on average
    assert optimum(world).score == pytest.approx(by_ferry)
    learned = train(world, QLearningAgent(), episodes=3000).agent
    assert evaluate(world, learned).score == pytest.approx(by_ferry)


def test_getting_stuck_is_no_way_to_save_costs():
    world = tiny(
        "(:action give-up :precondition (r a) :effect (not (r a)))"
        "(:action one :precondition (r a) :effect (p)) (:action two :precondition (p) :effect (q))",
        "(r a)",
    )
    assert [step.action for step in simulate(world, UtilityBasedAgent()).steps] == [
        "(one)",
        "(two)",
    ]


@pytest.mark.parametrize(
    ("plan", "fault"),
    [
        ("(load books depot)\n(load apples depot)", "Step 2.* precondition .at apples depot. is"),
        ("1: (DRIVE depot school) [7]\n(drive school depot)", r"\(road school depot\) is false"),
        ("load books depot", r"the goal \(at books school\) is false"),
        ("(lod books depot)", "did you mean 'load'"),
        ("(load books)", "takes 2 arguments"),
        ("(load depot depot)", "depot is not of the type parcel"),
    ],
)
def test_validation_names_the_first_fault(plan, fault):
    verdict = PlanningWorld.from_text(DOMAIN, PROBLEM).validate(plan)
    assert not verdict and re.search(fault, str(verdict))


def test_validation_finds_the_case_of_a_quantifier_that_fails():
    needs = "(forall (?x) (imply (r ?x) (exists (?y) (s ?x ?y))))"
    world = tiny(f"(:action go :precondition {needs} :effect (q))", "(r a) (r b) (s a a)")
    assert "(or (not (r b)) (exists (?y - object) (s b ?y))) is" in world.validate("(go)").fault


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        (("Go(a, b)", "At(a)", "At(c)"), "c is neither a parameter nor an object"),
        (("Go(a, b)", "at(a)", "At(b)"), r"At\(Home\) and at\(a\) do not agree"),
        (("Go(a, b)", "At(a, b)", "At(b)"), "do not agree"),
        (("Go(a, b)", "At(a) | At(b)", "At(b)"), "cannot be read"),
        (("Go(a, b)", "At(a)", "a = b"), "cannot be read"),
        (("Go(a, a)", "At(a)", "At(a)"), "cannot name an action"),
        (("Go(a: Town)", "", "At(a)"), "there is no type Town"),
        (("Go(a)", "", "At(a)", -1), "cost must be"),
    ],
)
def test_slips_in_python_schemas_are_named(schema, message):
    with pytest.raises(InputError, match=message):
        PlanningWorld([ActionSchema(*schema)], "At(Home)", "At(Shop)")


def test_the_built_in_examples_and_their_copies():
    assert len(search(pickle.loads(pickle.dumps(BlocksWorld("ABCD", "DCBA"))))) == 8
    assert len(search(ParkingValet("AB ..", "B"))) == 4
    with pytest.raises(InputError, match="goal has Z"):
        BlocksWorld("AB", "AZ")
