import random
import sys
from collections import Counter
from typing import NamedTuple

import pytest

from peaslab.agents import (
    Agent,
    AlphaBetaAgent,
    GoalBasedAgent,
    RandomAgent,
    SimpleReflexAgent,
    UtilityBasedAgent,
    because,
    model_based_vacuum,
    reflex_vacuum,
    team_vacuum,
)
from peaslab.common import AgentError, InputError, WorldError
from peaslab.environments import (
    PEAS,
    ManyAgentEnvironment,
    Nim,
    TicTacToe,
    VacuumTeam,
    VacuumWorld,
    Walkers,
    outcomes,
    resolve_moves,
    send,
    uniform,
)
from peaslab.experiments import against, compare, evaluate, optimum, simulate
from peaslab.probability.streams import Stream


class Heard(NamedTuple):
    me: str
    round: int
    messages: tuple = ()


class Party(ManyAgentEnvironment):
    """Guests are paid for each round that they stay. Di comes in round 2."""

    players, actions = ("ann", "bob", "cy", "di"), ("stay", "go")

    def start(self):
        return 0, ("ann", "bob", "cy")

    def present(self, state):
        return state[1]

    def transition(self, state, actions):
        staying = tuple(guest for guest in state[1] if actions.get(guest) != "go")
        return state[0] + 1, staying + ("di",) * (state[0] == 1)

    def percept(self, state, player):
        return Heard(player, state[0])

    def rewards(self, state, actions, next_state):
        return {guest: 1 if action == "stay" else 10 for guest, action in actions.items()}

    def terminal(self, state):
        return state[0] == 6 or not state[1]


class TurnTakingParty(Party):
    def acting(self, state):
        return (state[1][state[0] % len(state[1])],)


def stay(heard):
    return "stay"


class Recorder(Agent):
    def __init__(self, inner):
        self.inner = inner
        self.belief = []

    def act(self, percept):
        return self.inner(percept)

    def learn(self, percept, action, reward, next_percept, terminated):
        self.belief.append((reward, terminated))
        LESSONS.write(f"{getattr(percept, 'me', action)} {reward:g} {terminated}")


class Notebook(list):
    __shared__ = True
    write = list.append


LESSONS = Notebook()


def test_when_one_leaves_in_mid_round_every_other_still_acts_exactly_once():
    episode = simulate(Party(), lambda heard: "go" if heard[:2] == ("bob", 1) else "stay")
    rounds = [[turn.player for turn in episode.steps if turn.time == time] for time in range(4)]
    assert rounds == [["ann", "bob", "cy"]] * 2 + [["ann", "cy", "di"]] * 2
    assert episode.scores == {"ann": 6, "bob": 11, "cy": 6, "di": 4}
    assert episode.score == 27 == sum(turn.reward for turn in episode.steps)


def test_two_who_want_one_square_have_equal_chances_whatever_their_order():
    for robots in ([(0, 0), (0, 2)], [(0, 2), (0, 0)]):
        world = VacuumTeam(robots, (1, 3), dirt=0)
        inward = {
            name: "Left" if at[1] else "Right"
            for name, at in zip(world.players, robots, strict=True)
        }
        after = outcomes(world.transition(outcomes(world.start())[0][0], inward))
        assert {state.locations.index((0, 1)): p for state, p in after} == {0: 0.5, 1: 0.5}


def test_the_lots_are_fair_when_there_are_too_many_to_list():
    places, wishes = range(30), [100 + number // 3 for number in range(30)]
    lots, rng, wins = resolve_moves(places, wishes), Stream(), Counter()
    for _ in range(600):
        moved = lots.sample(rng)
        assert len(set(moved)) == 30
        wins.update(number % 3 for number, place in enumerate(moved) if place >= 100)
    assert wins.total() == 6000 and all(abs(count - 2000) < 150 for count in wins.values())


def test_nobody_enters_a_square_that_was_held():
    assert resolve_moves("abc", "bad") == ("a", "b", "d")


def test_each_player_gets_its_final_reward_once():
    LESSONS.clear()
    first_free = Recorder(lambda board: board.index(".") + 1)
    episode = simulate(TicTacToe(), [first_free, first_free])
    assert episode.scores == {"X": 1, "O": -1} and episode.score == 1
    assert [(turn.player, turn.reward) for turn in episode.steps if turn.reward] == [
        ("O", -1),
        ("X", 1),
    ]
    assert sorted(LESSONS) == [*(f"{n} 0 False" for n in range(1, 6)), "6 -1 True", "7 1 True"]
    assert [len(turn.belief) for turn in episode.steps] == [0, 0, 1, 1, 2, 2, 3]


def test_a_player_who_never_moves_is_still_paid():
    assert simulate(Nim([1]), AlphaBetaAgent()).scores == {"first": 1, "second": -1}


def test_learners_are_terminated_by_leaving_and_not_by_the_step_limit():
    LESSONS.clear()
    simulate(Party(), Recorder(lambda heard: "go" if heard.me == "bob" else "stay"), steps=1)
    assert sorted(LESSONS) == ["ann 1 False", "bob 10 True", "cy 1 False"]


def test_a_score_is_discounted_by_the_players_own_steps():
    world = TurnTakingParty()
    world.discount = 0.5
    scores = simulate(world, stay).scores
    assert scores["ann"] == 1.5
    assert evaluate(against(world, stay, "ann"), stay).score == 1.5


@pytest.mark.parametrize("world", [Party(), TurnTakingParty()])
def test_a_message_arrives_once_at_its_hearers_next_turn(world):
    def talk(heard):
        if heard[:2] == ("ann", 0):
            return send("stay", "hello")
        return because(send("stay", "psst", to="ann"), "shy") if heard[:2] == ("bob", 1) else "stay"

    episode = simulate(world, talk)
    heard = Counter(
        (turn.player, *message) for turn in episode.steps for message in turn.percept.messages
    )
    expected = [(name, "ann", "hello") for name in ("ann", "bob", "cy")] + [("ann", "bob", "psst")]
    assert heard == Counter(expected)
    assert [turn.reason for turn in episode.steps if turn.sent == "psst"] == ["shy"]


def counter():
    count = 0

    def act(heard):
        nonlocal count
        count += 1
        return because("stay", count)

    return act


def collector(heard, seen=[]):  # noqa: B006
    seen.append(heard)
    return because("stay", len(seen))


@pytest.mark.parametrize("agent", [counter(), collector])
def test_copies_of_one_function_do_not_share_its_memory(agent):
    for _ in range(2):
        reasons = [turn.reason for turn in simulate(Party(), agent, steps=2).steps]
        assert reasons == [1, 1, 1, 2, 2, 2]


@pytest.mark.parametrize(
    "agent",
    [RandomAgent(), lambda at: random.choice(Walkers.actions), lambda at: uniform(Walkers.actions)],
)
def test_a_seed_repeats_a_run_and_players_draw_apart(agent):
    one, again, other = (simulate(Walkers(4), agent, 20, seed) for seed in (1, 1, 2))
    assert one.steps == again.steps != other.steps
    assert len({tuple(t.action for t in one.steps if t.player == n) for n in range(4)}) == 4


def test_walkers_wrap_round_and_pay_for_company():
    episode = simulate(Walkers(3, 2, 2), lambda at: "west", 1, start=[(0, 0), (0, 0), (1, 1)])
    assert episode.last_state == ((1, 0), (1, 0), (0, 1))
    assert episode.scores == {0: -1, 1: -1, 2: 0}


def test_the_work_for_one_action_does_not_grow_with_the_team():
    def calls_per_action(robots, side):
        world, calls = VacuumTeam(robots, (side, side), dirt=0.5), Counter()
        sys.setprofile(lambda frame, event, _: calls.update([event]))
        try:
            simulate(world, lambda seen: send(random.choice(world.actions), 1), 10, record=False)
        finally:
            sys.setprofile(None)
        return calls.total() / robots

    assert calls_per_action(400, 40) < 1.2 * calls_per_action(100, 20)


def test_a_team_of_one_scores_as_the_lone_robot_does():
    options = {"dirt": [(0, 1), (1, 1)], "move_cost": 1}
    alone = VacuumWorld((2, 2), location=(0, 0), **options)
    team = VacuumTeam(1, (2, 2), **options)
    agent = model_based_vacuum(alone)
    assert simulate(team, agent, 20).score == simulate(alone, agent, 20).score


def test_all_four_types_of_agent_clean_as_a_team_and_never_collide():
    world = VacuumTeam(2, (2, 3), dirt=1)
    for agent in reflex_vacuum(world), team_vacuum(world), GoalBasedAgent(), UtilityBasedAgent():
        episode = simulate(world, agent, 60)
        assert not episode.last_state.dirt
        assert all(len(set(turn.state.locations)) == 2 for turn in episode.steps)


def test_robots_that_talk_do_better():
    world = VacuumTeam(3, (4, 4), move_cost=1)
    agents = {"talk": team_vacuum(world), "silent": model_based_vacuum(world)}
    assert compare(world, agents, episodes=20, steps=40).differences[0]["low"] > 0


def test_the_general_planners_play_games():
    assert compare(Nim((2, 3)), [UtilityBasedAgent()], 50).summary[0]["mean"] == 1
    assert simulate(TicTacToe(), GoalBasedAgent(), start="XO.OX....").steps[0].action == 9


def test_reading_the_peas_does_not_disturb_a_run():
    class Curious(RandomAgent):
        def first_memory(self, world, steps):
            assert world.peas.sensors == ("x", "y")

    class Incurious(RandomAgent):
        pass

    assert simulate(Walkers(3), Curious(), 3).steps == simulate(Walkers(3), Incurious(), 3).steps


def test_a_lone_agent_in_a_game_meets_random_play():
    summary = compare(TicTacToe(), [AlphaBetaAgent(), RandomAgent()], episodes=100).summary
    assert summary[0]["low"] > 0.9 > summary[1]["high"]


class Forgetful(Party):
    def rewards(self, state, actions, next_state):
        return 1


class Returning(Party):
    def present(self, state):
        return ("ann", "bob") if state[0] % 2 == 0 else ("ann",)


@pytest.mark.parametrize(
    ("world", "agents", "error", "words"),
    [
        (Party(), lambda heard: "Stay", AgentError, r"as ann, chose 'Stay' \(did you mean 'stay'"),
        (Party(), lambda heard: ["stay"], AgentError, "legal actions"),
        (Party(), lambda heard: heard.dirty, AgentError, "percept.dirty"),
        (Party(), SimpleReflexAgent(stay, peas=PEAS(sensors="dirty")), AgentError, "sensor"),
        (Party(), lambda heard: send("stay", 1, to="Ann"), AgentError, "did you mean 'ann'"),
        (Party(), lambda heard: send("stay", []), AgentError, "use tuples"),
        (TicTacToe(), [lambda board: send(1, "hi")] * 2, AgentError, "cannot carry"),
        (TicTacToe(), [lambda board: 1] * 2, AgentError, "as O, chose 1"),
        (TicTacToe(), [stay], InputError, "2 players, but got 1"),
        (TicTacToe(), {"X": stay}, InputError, "agent for 'O'"),
        (TicTacToe(), {"x": stay, "O": stay}, InputError, "did you mean 'X'"),
        (Forgetful(), stay, WorldError, "must be a dict"),
        (Returning(), stay, WorldError, "joined Returning twice"),
    ],
)
def test_mistakes_are_named(world, agents, error, words):
    with pytest.raises(error, match=words):
        simulate(world, agents)


def test_one_player_methods_point_to_against():
    with pytest.raises(WorldError, match=r"against\(TicTacToe"):
        optimum(TicTacToe())


def test_a_crowd_of_random_agents_draws_each_move_apart():
    episode = simulate(Walkers(1000), RandomAgent(), steps=2)
    first, second = ([turn.action for turn in episode.steps if turn.time == t] for t in (0, 1))
    pairs = Counter(zip(first, second, strict=True))
    assert len(pairs) == 25 and 20 < min(pairs.values()) <= max(pairs.values()) < 65
    assert episode.steps[0].reason == "chosen at random"


def test_a_crowd_of_reflex_agents_keeps_its_reasons():
    rules = [("edge", lambda at: at.x == 0, "east"), ("rest", lambda at: True, "stay")]
    episode = simulate(Walkers(2), SimpleReflexAgent(rules), steps=1, start=[(0, 0), (5, 5)])
    assert [(turn.action, str(turn.reason)) for turn in episode.steps] == [
        ("east", "rule: edge"),
        ("stay", "rule: rest"),
    ]


def test_reflex_agents_whose_rules_keep_notes_do_not_share_them():
    met = []
    rules = [("first", lambda at: met.append(at) or len(met) == 1, "east"), ("later", bool, "stay")]
    episode = simulate(Walkers(3), SimpleReflexAgent(rules), steps=2)
    assert [turn.action for turn in episode.steps] == ["east"] * 3 + ["stay"] * 3
