from .base import Agent as Agent, PureAgent as PureAgent, because as because
from .classic.baselines import RandomAgent as RandomAgent, TableDrivenAgent as TableDrivenAgent
from .classic.reflex import (
    ModelBasedAgent as ModelBasedAgent,
    Rule as Rule,
    SimpleReflexAgent as SimpleReflexAgent,
)
