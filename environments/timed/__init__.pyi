from .carpark.traffic import GridlockError as GridlockError
from .carpark.world import CarPark as CarPark
from .clock import at_random as at_random, every as every
from .clocked import Moment as Moment, Timed as Timed
from .queueing import erlang_b as erlang_b, mmc_wait as mmc_wait
