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
from .classic.valet import solving_valet as solving_valet
from .evolution.agent import NeatAgent as NeatAgent
from .evolution.neat import evolve as evolve
from .games import (
    AlphaBetaAgent as AlphaBetaAgent,
    ExpectiminimaxAgent as ExpectiminimaxAgent,
    MCTSAgent as MCTSAgent,
    MinimaxAgent as MinimaxAgent,
    alphabeta as alphabeta,
    always_cooperate as always_cooperate,
    always_defect as always_defect,
    expectiminimax as expectiminimax,
    grudger as grudger,
    iterative_alphabeta as iterative_alphabeta,
    mcts as mcts,
    minimax as minimax,
    pavlov as pavlov,
    team_vacuum as team_vacuum,
    tit_for_tat as tit_for_tat,
)
from .games.drivers import (
    guided_parker as guided_parker,
    model_based_parker as model_based_parker,
    reflex_parker as reflex_parker,
)
from .knowledge.deducing import (
    KnowledgeBasedAgent as KnowledgeBasedAgent,
    percept_facts as percept_facts,
)
from .knowledge.gambling import UtilityWumpusAgent as UtilityWumpusAgent
from .knowledge.minesweeper import MinesweeperAgent as MinesweeperAgent
from .knowledge.vacuum import logic_vacuum as logic_vacuum
from .knowledge.wumpus import WumpusAgent as WumpusAgent
from .learning import (
    ByReversals as ByReversals,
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
from .networks.activations import activation as activation
from .networks.classifiers import ClassifierAgent as ClassifierAgent
from .networks.deepq import DeepQAgent as DeepQAgent
from .networks.imitation import ImitationAgent as ImitationAgent
from .networks.keeper import reflex_keeper as reflex_keeper
from .networks.multilayer import DivergedError as DivergedError, NeuralNetwork as NeuralNetwork
from .networks.perceptron import Perceptron as Perceptron
from .networks.policy import NetworkAgent as NetworkAgent
from .networks.scaling import MinMax as MinMax
from .optimising.agent import OptimisingAgent as OptimisingAgent
from .optimising.methods import optimise as optimise
from .optimising.problems import Choices as Choices, Problem as Problem, Queens as Queens
from .search.plans import Plan as Plan
from .storage import load_agent as load_agent, save_agent as save_agent
