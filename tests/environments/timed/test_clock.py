import pytest
import simpy

from peaslab.agents import (
    Agent,
    GoalBasedAgent,
    QLearningAgent,
    RandomAgent,
    UtilityBasedAgent,
    reflex_vacuum,
)
from peaslab.common import BudgetError, InputError, WorldError
from peaslab.environments import (
    Environment,
    GridWorld,
    ParkingLot,
    TicTacToe,
    Timed,
    VacuumWorld,
    at_random,
    every,
    uniform,
)
from peaslab.environments.timed import clock
from peaslab.experiments import classify, compare, simulate, train


class Count(Environment):
    actions = ("add", "rest")

    def start(self):
        return 0

    def transition(self, state, action):
        return state + (action == "add")

    def reward(self, state, action, next_state):
        return 1

    def legal(self, state):
        return self.actions if state < 100 else ("rest",)

    def terminal(self, state):
        return state < 0


def add(count):
    return "add" if count < 100 else "rest"


def log(episode):
    return [event for step in episode.steps for event in step.next_state.events]


def times(episode):
    return [step.next_state.time for step in episode.steps]


@pytest.mark.parametrize("world", [GridWorld(), ParkingLot(slip=0.2), VacuumWorld(noise=0.2)])
@pytest.mark.parametrize("agent", [RandomAgent(), GoalBasedAgent(), UtilityBasedAgent(depth=1)])
def test_a_clock_alone_changes_nothing(world, agent):
    plain, timed = simulate(world, agent, 20, seed=3), simulate(Timed(world), agent, 20, seed=3)
    assert [step[1:4] for step in timed.steps] == [step[1:4] for step in plain.steps]
    assert (timed.score, timed.last_state.time) == (plain.score, plain.length)


def test_actions_and_thought_take_their_time():
    class Thinker(Agent):
        def act(self, count):
            self.expanded = 10 * count
            return "add"

    world = Timed(Count(), duration={"add": 2}, think=0.5, per_node=0.1)
    assert times(simulate(world, Thinker(), 3)) == [2.5, 6, 10.5]


def test_the_episode_ends_on_time_and_an_unfinished_action_has_no_effect():
    episode = simulate(Timed(Count(), duration=2, until=5), add)
    assert (episode.terminated, episode.last_state[:2]) == (True, (5, 2))
    assert simulate(Timed(Count(), duration=0.1, until=3), add).score == 30


def test_the_default_step_limit_leaves_time_for_the_quickest_action():
    world = Timed(Count(), duration={"rest": 0.25}, until=100)
    assert simulate(world, lambda count: "rest", world.enough_steps).terminated


def test_the_rules_keep_ticking_through_many_short_thoughts():
    episode = simulate(Timed(Count(), think=0.25, idle="rest"), add, 8)
    assert episode.score == episode.last_state.time == 10


def test_a_choice_that_the_world_has_overtaken_lapses():
    world = Timed(Count(), think=1, processes=[every(0.9, lambda count: 100)])
    episode = simulate(world, add, 2)
    assert [step.percept for step in episode.steps] == [0, 100]
    assert "add lapsed: it is no longer legal" in [event.what for event in log(episode)]
    assert episode.score == 1


def test_an_event_can_end_the_episode():
    episode = simulate(Timed(Count(), processes=[every(2.5, lambda count: -1)]), add)
    assert (episode.terminated, episode.score, episode.last_state.time) == (True, 2, 2.5)


def test_one_seed_repeats_a_run_event_for_event_and_agents_meet_the_same_events():
    def spill(state):
        return uniform(state._replace(dirt=state.dirt | {square}) for square in "AB")

    world = Timed(VacuumWorld(), think=0.3, until=50, processes=[at_random(0.5, spill)])
    one, again, other = (log(simulate(world, RandomAgent(), seed=seed)) for seed in (1, 1, 2))
    assert one == again != other
    reflex = log(simulate(world, reflex_vacuum(), seed=1))
    spills = [[event for event in events if event.what == "spill"] for events in (one, reflex)]
    assert spills[0] == spills[1] and 10 < len(spills[0]) < 45


def test_a_users_process_competes_with_the_agent_for_a_resource():
    def use_lift(run, action):
        with run.resources["lift"].request() as turn:
            yield turn
            yield run.env.timeout(1)

    def porter(run, rng):
        with run.resources["lift"].request() as turn:
            yield turn
            yield run.env.timeout(4)
        run.pay(-10)

    world = Timed(Count(), duration=use_lift, processes=[porter], resources={"lift": 1})
    episode = simulate(world, add, 2)
    assert (times(episode), episode.score) == ([5, 6], -8)


def test_a_reflex_beats_a_slow_planner_once_the_world_changes_fast_enough():
    def planners_lead(rate):
        floor = VacuumWorld((1, 6), dirt_return=rate)
        world = Timed(floor, per_node=0.1, idle="NoOp", until=60)
        agents = {"planner": GoalBasedAgent(), "reflex": reflex_vacuum(floor)}
        return compare(world, agents, episodes=15).differences[0]

    assert planners_lead(0)["low"] > 0 > planners_lead(0.2)["high"]


def test_a_planner_pays_the_same_in_any_episode_order():
    world = Timed(VacuumWorld((1, 4)), per_node=0.1, idle="NoOp", until=20)
    scores = compare(world, [GoalBasedAgent()], episodes=12).frame["score"]
    assert list(scores) == [simulate(world, GoalBasedAgent(), episode=n).score for n in range(12)]


def test_a_paced_run_waits_for_the_wall_clock(monkeypatch):
    wall = [0.0]
    monkeypatch.setattr(simpy.rt, "monotonic", lambda: wall[0])
    monkeypatch.setattr(simpy.rt, "sleep", lambda seconds: wall.__setitem__(0, wall[0] + seconds))
    simulate(Timed(Count(), duration=2, pace=0.5), add, 7)
    assert wall == [7]


def test_learners_and_classify_take_a_timed_world():
    world = Timed(Count(), duration={"rest": 5}, until=5)
    assert simulate(world, train(world, QLearningAgent(), episodes=300).agent).score == 5
    assert classify(world).static is False


def test_a_stuck_or_spinning_run_is_reported(monkeypatch):
    def never(run, action):
        yield run.env.event()

    def spin(run, rng):
        while True:
            yield run.env.timeout(0)

    with pytest.raises(WorldError, match="can never happen"):
        simulate(Timed(Count(), duration=never), add)
    monkeypatch.setattr(clock, "MAX_EVENTS", 1000)
    with pytest.raises(BudgetError, match="1,000 events"):
        simulate(Timed(Count(), processes=[spin]), add)


def test_an_error_in_a_process_arrives_as_it_was_raised():
    def broken(run, rng):
        yield run.env.timeout(1)
        raise BudgetError("Mine", 1, "try", "tries")

    with pytest.raises(BudgetError, match=r"^Mine used up"):
        simulate(Timed(Count(), processes=[broken]), add)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"duration": -1}, "duration must be"),
        ({"duration": {"Add": 1}}, "did you mean 'add'"),
        ({"duration": lambda action: 1}, r"\(run, action\)"),
        ({"idle": "wait"}, "no action 'wait'"),
        ({"think": float("nan")}, "think must be"),
        ({"processes": [add]}, "not a process"),
        ({"pace": 0}, "pace must be"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(InputError, match=words):
        Timed(Count(), **options)


def test_a_game_goes_on_the_clock_through_against():
    with pytest.raises(WorldError, match="against"):
        Timed(TicTacToe())
