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
from .streams import Stream as Stream
from .tables import Tables as Tables, tabulate as tabulate
from .worlds import Simulator as Simulator, World as World
