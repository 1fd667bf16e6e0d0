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
from .exact.equilibria import (
    Equilibrium as Equilibrium,
    equilibria as equilibria,
    equilibrium as equilibrium,
    exploitability as exploitability,
)
from .exact.responses import against as against
from .running.confusion import Confusion as Confusion, confusion as confusion
from .running.episodes import Episode as Episode, Step as Step
from .running.loop import simulate as simulate
from .sweeps.comparing import compare as compare
from .sweeps.files import sweep_file as sweep_file
from .sweeps.results import Results as Results
from .sweeps.store import load_results as load_results
from .sweeps.sweeping import sweep as sweep
from .sweeps.tournaments import tournament as tournament
from .training import Training as Training, train as train
