from .drawing.painting import plot_picture as plot_picture
from .markup import html_table as html_table
from .replays.replay import Replay as Replay, replay as replay
