from .base import Agent as Agent, PureAgent as PureAgent, because as because
from .classic.baselines import RandomAgent as RandomAgent, TableDrivenAgent as TableDrivenAgent
from .classic.goal import GoalBasedAgent as GoalBasedAgent
from .classic.reflex import (
    ModelBasedAgent as ModelBasedAgent,
    Rule as Rule,
    SimpleReflexAgent as SimpleReflexAgent,
)
from .classic.specialists import (
    model_based_driver as model_based_driver,
    model_based_vacuum as model_based_vacuum,
    reflex_driver as reflex_driver,
    reflex_vacuum as reflex_vacuum,
)
from .classic.utility import UtilityBasedAgent as UtilityBasedAgent
from .learning import (
    ByVisits as ByVisits,
    ExpectedSarsaAgent as ExpectedSarsaAgent,
    ExponentialDecay as ExponentialDecay,
    GreedyAgent as GreedyAgent,
    LinearDecay as LinearDecay,
    MonteCarloAgent as MonteCarloAgent,
    QLearningAgent as QLearningAgent,
    SarsaAgent as SarsaAgent,
)
from .mdp import (
    RewardLoopError as RewardLoopError,
    Solution as Solution,
    policy_iteration as policy_iteration,
    solve as solve,
    value_iteration as value_iteration,
)
from .search.plans import Plan as Plan
from .storage import load_agent as load_agent, save_agent as save_agent
