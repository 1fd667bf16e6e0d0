from .comparing import compare as compare
from .episodes import Episode as Episode, Step as Step
from .running import simulate as simulate
from .sweeps.results import Results as Results
from .training import Training as Training, train as train
