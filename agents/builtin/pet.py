"""A reflex agent for the pet, written as rules, for learned ones to be measured against."""

from peaslab.agents.core.reflex import Rule, SimpleReflexAgent
from peaslab.environments.core.peas import PEAS


def reflex_keeper() -> SimpleReflexAgent:
    """Meets a need once it is above 7, since an action takes 7 off and a need of 0 does harm."""
    rules = [
        Rule("sleep when tired", lambda needs: needs.sleepiness > 7, "sleep"),
        Rule("feed when hungry", lambda needs: needs.hunger > 7, "feed"),
        Rule("play when restless", lambda needs: needs.playfulness > 7, "play"),
        Rule("otherwise leave it be", lambda needs: True, "nothing"),
    ]
    needs = PEAS(sensors=("hunger", "sleepiness", "playfulness"))
    return SimpleReflexAgent(rules, peas=needs, name="reflex")
