from .drawing.alpha_vectors import plot_alpha_vectors as plot_alpha_vectors
from .drawing.bayes import plot_bayes_net as plot_bayes_net
from .drawing.boards import board as board
from .drawing.graphs import plot_proof as plot_proof, plot_states as plot_states
from .drawing.painting import plot_picture as plot_picture
from .drawing.values import plot_values as plot_values
from .markup import html_table as html_table
from .networks import plot_fitness as plot_fitness, plot_network as plot_network
from .replays.queries import replay_query as replay_query
from .replays.replay import Replay as Replay, replay as replay
from .replays.solvers import replay_search as replay_search, replay_trace as replay_trace
from .sounds import plot_clip as plot_clip
