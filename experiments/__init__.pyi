from .episodes import Episode as Episode, Step as Step
from .running import simulate as simulate
