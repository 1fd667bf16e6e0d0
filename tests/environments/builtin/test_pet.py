from functools import cache

from peaslab.environments import Pet
from peaslab.environments.builtin.pet import PetState
from peaslab.experiments import evaluate, optimum, simulate


def test_doing_nothing_lives_57_ticks():
    assert simulate(Pet(), lambda needs: "nothing").score == 57
    assert evaluate(Pet(), lambda needs: "nothing").score == 57


def test_a_tick_clamps_after_every_change():
    # Feeding cannot take the weight past 10, so the loss for an empty stomach leaves 9.
    after = Pet().transition(PetState(50, 5, 10, 4, 1, 10), "feed")
    assert after == PetState(46, hunger=3, sleepiness=10, playfulness=6, wellbeing=0, weight=9)


def test_the_agent_senses_only_the_needs():
    assert Pet().peas.sensors == ("hunger", "sleepiness", "playfulness")
    assert "health" in Pet(full_view=True).peas.sensors


def test_the_optimum_of_a_short_life_matches_plain_recursion():
    pet = Pet(9, full_view=True)

    @cache
    def longest(state):
        return state.health > 0 and 1 + max(longest(pet.transition(state, a)) for a in pet.actions)

    assert optimum(pet).score == longest(pet.start())
