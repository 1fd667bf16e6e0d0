"""Games. Check your work: peaslab grade assignment.py handout.py

A game has two players, and what one wins the other loses. It has:
    game.to_move(state)            the player whose turn it is
    game.moves(state)              the legal moves
    game.result(state, move)       the next state
    game.terminal(state)           whether the game is over
    game.utility(state, player)    what a finished game is worth to a player

Both functions return a pair: the value of `state` to the player whose turn it is, and a move that
gets that value. That player is not always the one who started the game.
"""


def minimax(game, state):
    """Try every line of play."""
    raise NotImplementedError


def alphabeta(game, state):
    """Try the moves in the order given, and skip all that cannot change the value."""
    raise NotImplementedError
