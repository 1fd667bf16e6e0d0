from .adapters.exporting import to_gymnasium as to_gymnasium
from .adapters.importing import from_gymnasium as from_gymnasium
from .adapters.pettingzoo import to_pettingzoo as to_pettingzoo
from .beliefs import Belief as Belief, BeliefWorld as BeliefWorld
from .checking import check as check
from .classic.grid import GridWorld as GridWorld
from .classic.parking import ParkingLot as ParkingLot
from .classic.routes import RouteWorld as RouteWorld
from .classic.sliding import SlidingPuzzle as SlidingPuzzle
from .classic.vacuum import VacuumWorld as VacuumWorld
from .contract import Environment as Environment
from .distributions import (
    Distribution as Distribution,
    chance as chance,
    outcomes as outcomes,
    sampled as sampled,
    uniform as uniform,
    weighted as weighted,
)
from .games import (
    ConnectFour as ConnectFour,
    Game as Game,
    Nim as Nim,
    Pig as Pig,
    PrisonersDilemma as PrisonersDilemma,
    TicTacToe as TicTacToe,
    WinLoseGame as WinLoseGame,
)
from .hazards.caves import Cave as Cave
from .hazards.minesweeper import Minesweeper as Minesweeper
from .hazards.wumpus import WumpusWorld as WumpusWorld
from .life.labelled import LabelledData as LabelledData
from .life.mixture import Mixture as Mixture, ParkingLots as ParkingLots
from .life.pet import Pet as Pet
from .life.queens import QueensWorld as QueensWorld
from .multi import (
    ManyAgentEnvironment as ManyAgentEnvironment,
    ManyAgentSimulator as ManyAgentSimulator,
    Message as Message,
    Round as Round,
    VacuumTeam as VacuumTeam,
    Walkers as Walkers,
    resolve_moves as resolve_moves,
    send as send,
)
from .peas import PEAS as PEAS
from .pictures import Cells as Cells, Network as Network
from .practice import Bandit as Bandit, CliffWalking as CliffWalking
from .riddles import (
    Missionaries as Missionaries,
    RiverCrossing as RiverCrossing,
    Valet as Valet,
    WaterJugs as WaterJugs,
)
from .streams import Stream as Stream
from .tables import Tables as Tables, tabulate as tabulate
from .timed import (
    CarPark as CarPark,
    GridlockError as GridlockError,
    Timed as Timed,
    at_random as at_random,
    erlang_b as erlang_b,
    every as every,
    mmc_wait as mmc_wait,
)
from .worlds import Simulator as Simulator, World as World
