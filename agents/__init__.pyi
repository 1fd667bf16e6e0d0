from .builtin.carpark import (
    guided_parker as guided_parker,
    model_based_parker as model_based_parker,
    reflex_parker as reflex_parker,
)
from .builtin.dilemma import (
    always_cooperate as always_cooperate,
    always_defect as always_defect,
    grudger as grudger,
    pavlov as pavlov,
    tit_for_tat as tit_for_tat,
)
from .builtin.minesweeper import MinesweeperAgent as MinesweeperAgent
from .builtin.parking import (
    model_based_driver as model_based_driver,
    reflex_driver as reflex_driver,
)
from .builtin.pet import reflex_keeper as reflex_keeper
from .builtin.vacuum import model_based_vacuum as model_based_vacuum, reflex_vacuum as reflex_vacuum
from .builtin.vacuum_logic import logic_vacuum as logic_vacuum
from .builtin.vacuum_team import team_vacuum as team_vacuum
from .builtin.valet import solving_valet as solving_valet
from .builtin.wumpus import WumpusAgent as WumpusAgent
from .builtin.wumpus_odds import UtilityWumpusAgent as UtilityWumpusAgent
from .core.baselines import RandomAgent as RandomAgent, TableDrivenAgent as TableDrivenAgent
from .core.contract import Agent as Agent, PureAgent as PureAgent, because as because
from .core.learner import Learner as Learner
from .core.reflex import (
    ModelBasedAgent as ModelBasedAgent,
    Rule as Rule,
    SimpleReflexAgent as SimpleReflexAgent,
)
from .core.seating import AnySeat as AnySeat
from .equilibria.strategies import StrategyAgent as StrategyAgent
from .knowledge.agent import (
    KnowledgeBasedAgent as KnowledgeBasedAgent,
    percept_facts as percept_facts,
)
from .language.agent import LanguageModelAgent as LanguageModelAgent
from .learning.approximate.classifiers import ClassifierAgent as ClassifierAgent
from .learning.approximate.deepq import DeepQAgent as DeepQAgent
from .learning.approximate.imitation import ImitationAgent as ImitationAgent
from .learning.approximate.linear import (
    LinearAgent as LinearAgent,
    LinearQAgent as LinearQAgent,
    LinearSarsaAgent as LinearSarsaAgent,
)
from .learning.approximate.neat_agent import NeatAgent as NeatAgent
from .learning.approximate.policy import NetworkAgent as NetworkAgent
from .learning.approximate.reinforce import ReinforceAgent as ReinforceAgent
from .learning.approximate.tiles import TileCoding as TileCoding
from .learning.networks.activations import activation as activation
from .learning.networks.multilayer import (
    DivergedError as DivergedError,
    NeuralNetwork as NeuralNetwork,
)
from .learning.networks.neat import evolve as evolve
from .learning.networks.perceptron import Perceptron as Perceptron
from .learning.networks.scaling import MinMax as MinMax
from .learning.perception.sounds import MFCCs as MFCCs
from .learning.perception.words import BagOfWords as BagOfWords
from .learning.tabular.greedy import GreedyAgent as GreedyAgent
from .learning.tabular.learners import TabularLearner as TabularLearner
from .learning.tabular.methods import (
    DoubleQLearningAgent as DoubleQLearningAgent,
    DynaQAgent as DynaQAgent,
    ExpectedSarsaAgent as ExpectedSarsaAgent,
    MonteCarloAgent as MonteCarloAgent,
    QLearningAgent as QLearningAgent,
    SarsaAgent as SarsaAgent,
    SarsaLambdaAgent as SarsaLambdaAgent,
)
from .learning.tabular.passive import (
    PassiveADPAgent as PassiveADPAgent,
    PassiveTDAgent as PassiveTDAgent,
)
from .learning.tabular.schedules import (
    ByReversals as ByReversals,
    ByVisits as ByVisits,
    ExponentialDecay as ExponentialDecay,
    HarmonicDecay as HarmonicDecay,
    LinearDecay as LinearDecay,
)
from .learning.tabular.textbook import (
    TextbookQLearningAgent as TextbookQLearningAgent,
    TextbookSarsaAgent as TextbookSarsaAgent,
)
from .mdp import (
    RewardLoopError as RewardLoopError,
    Solution as Solution,
    policy_iteration as policy_iteration,
    solve as solve,
    value_iteration as value_iteration,
)
from .planning.game_players import (
    AlphaBetaAgent as AlphaBetaAgent,
    ExpectiminimaxAgent as ExpectiminimaxAgent,
    MCTSAgent as MCTSAgent,
    MinimaxAgent as MinimaxAgent,
)
from .planning.goal_based import GoalBasedAgent as GoalBasedAgent
from .planning.goal_online import LRTAStarAgent as LRTAStarAgent
from .planning.optimising import OptimisingAgent as OptimisingAgent
from .planning.rewards import LearnsFromRewards as LearnsFromRewards
from .planning.solvers.contract import UtilitySolver as UtilitySolver
from .planning.solvers.online import OnlineSolver as OnlineSolver
from .planning.utility_based import UtilityBasedAgent as UtilityBasedAgent
from .pomdp.pomcp import pomcp as pomcp
from .pomdp.textbook import alpha_vectors as alpha_vectors
from .search.candidates import Choices as Choices, Problem as Problem, Queens as Queens
from .search.game_trees import (
    alphabeta as alphabeta,
    expectiminimax as expectiminimax,
    iterative_alphabeta as iterative_alphabeta,
    minimax as minimax,
)
from .search.local import optimise as optimise
from .search.mcts import mcts as mcts
from .search.minimax import alphabeta_search as alphabeta_search, minimax_search as minimax_search
from .search.planning.satplan import satplan as satplan
from .search.plans import Plan as Plan
from .shields.shielded import Shielded as Shielded
from .storage import load_agent as load_agent, save_agent as save_agent
