from .bayes.decisions import DecisionNetwork as DecisionNetwork
from .bayes.network import BayesNet as BayesNet
from .bayes.tuned.exact import ImpossibleEvidenceError as ImpossibleEvidenceError
from .beliefs import Belief as Belief
from .distributions import (
    Distribution as Distribution,
    chance as chance,
    outcomes as outcomes,
    sampled as sampled,
    uniform as uniform,
    weighted as weighted,
)
from .filtering import forward as forward, update_belief as update_belief
from .hmm.model import HMM as HMM
from .kalman import Gaussian as Gaussian, KalmanFilter as KalmanFilter
from .particles import LostWarning as LostWarning, ParticleFilter as ParticleFilter
from .streams import Stream as Stream
