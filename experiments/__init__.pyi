from .comparing import compare as compare
from .episodes import Episode as Episode, Step as Step
from .exact import (
    Classification as Classification,
    Evaluation as Evaluation,
    Optimum as Optimum,
    Verdict as Verdict,
    analyze as analyze,
    best_reflex as best_reflex,
    break_even as break_even,
    classify as classify,
    diagnose as diagnose,
    evaluate as evaluate,
    optimum as optimum,
    regret as regret,
    verify as verify,
)
from .labels import Confusion as Confusion, confusion as confusion
from .multi.responses import against as against
from .multi.tournaments import tournament as tournament
from .running import simulate as simulate
from .sweeps.files import sweep_file as sweep_file
from .sweeps.results import Results as Results
from .sweeps.store import load_results as load_results
from .sweeps.sweeping import sweep as sweep
from .training import Training as Training, train as train
