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
from .peas import PEAS as PEAS
from .pictures import Cells as Cells, Network as Network
from .practice import Bandit as Bandit, CliffWalking as CliffWalking
from .streams import Stream as Stream
from .tables import Tables as Tables, tabulate as tabulate
from .worlds import Simulator as Simulator, World as World
