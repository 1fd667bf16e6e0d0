from .adapters.arrays import TableWorld as TableWorld
from .adapters.decisions import DecisionWorld as DecisionWorld
from .adapters.from_gymnasium import from_gymnasium as from_gymnasium
from .adapters.pddl.examples import (
    AirCargo as AirCargo,
    BlocksWorld as BlocksWorld,
    ParkingValet as ParkingValet,
)
from .adapters.pddl.notation import ActionSchema as ActionSchema
from .adapters.pddl.world import PlanningWorld as PlanningWorld
from .adapters.pettingzoo import to_pettingzoo as to_pettingzoo
from .adapters.to_gymnasium import to_gymnasium as to_gymnasium
from .builtin.bandit import Bandit as Bandit
from .builtin.carpark.traffic import GridlockError as GridlockError
from .builtin.carpark.world import CarPark as CarPark
from .builtin.datasets.clips import Clip as Clip
from .builtin.datasets.labelled import LabelledData as LabelledData
from .builtin.games.boards import ConnectFour as ConnectFour, TicTacToe as TicTacToe
from .builtin.games.counting import Nim as Nim, Pig as Pig
from .builtin.games.dilemma import PrisonersDilemma as PrisonersDilemma
from .builtin.games.matrix import MatrixGame as MatrixGame
from .builtin.games.poker import KuhnPoker as KuhnPoker, LeducPoker as LeducPoker
from .builtin.games.trees import GameTree as GameTree
from .builtin.grids.cliff import CliffWalking as CliffWalking
from .builtin.grids.grid import GridWorld as GridWorld
from .builtin.grids.localisation import Localisation as Localisation
from .builtin.grids.parking import ParkingLot as ParkingLot
from .builtin.grids.walkers import Walkers as Walkers
from .builtin.hazards.caves import Cave as Cave
from .builtin.hazards.minesweeper import Minesweeper as Minesweeper
from .builtin.hazards.wumpus import WumpusWorld as WumpusWorld
from .builtin.mixture import Mixture as Mixture, ParkingLots as ParkingLots
from .builtin.pet import Pet as Pet
from .builtin.puzzles.jugs import WaterJugs as WaterJugs
from .builtin.puzzles.queens import QueensWorld as QueensWorld
from .builtin.puzzles.river import Missionaries as Missionaries, RiverCrossing as RiverCrossing
from .builtin.puzzles.sliding import SlidingPuzzle as SlidingPuzzle
from .builtin.puzzles.valet import Valet as Valet
from .builtin.routes import RouteWorld as RouteWorld
from .builtin.vacuum.team import VacuumTeam as VacuumTeam
from .builtin.vacuum.unreliable import (
    ErraticVacuum as ErraticVacuum,
    SlipperyVacuum as SlipperyVacuum,
)
from .builtin.vacuum.world import VacuumWorld as VacuumWorld
from .core.chance import (
    Belief as Belief,
    Distribution as Distribution,
    Stream as Stream,
    chance as chance,
    outcomes as outcomes,
    sampled as sampled,
    uniform as uniform,
    weighted as weighted,
)
from .core.conflicts import resolve_moves as resolve_moves
from .core.contract import Environment as Environment
from .core.games import Game as Game, WinLoseGame as WinLoseGame
from .core.many_agents import (
    ManyAgentEnvironment as ManyAgentEnvironment,
    ManyAgentSimulator as ManyAgentSimulator,
    Round as Round,
)
from .core.messages import Message as Message, send as send
from .core.peas import PEAS as PEAS
from .core.pictures import Cells as Cells, Network as Network, heat_map as heat_map
from .core.worlds import Simulator as Simulator, World as World
from .derived.beliefs import BeliefWorld as BeliefWorld
from .derived.checking import check as check
from .derived.possibilities import Sensorless as Sensorless
from .derived.tables import Tables as Tables, tabulate as tabulate
from .timed.clock import at_random as at_random, every as every
from .timed.clocked import Timed as Timed
from .timed.queueing import erlang_b as erlang_b, mmc_wait as mmc_wait
