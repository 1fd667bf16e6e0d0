"""Minimax, and the same search with bounds."""

from math import inf


def minimax(game, state):
    player = game.to_move(state)

    def search(state):
        if game.terminal(state):
            return game.utility(state, player), None
        options = [(search(game.result(state, move))[0], move) for move in game.moves(state)]
        choose = max if game.to_move(state) == player else min
        return choose(options, key=lambda option: option[0])

    return search(state)


def alphabeta(game, state):
    player = game.to_move(state)

    def search(state, alpha, beta):
        if game.terminal(state):
            return game.utility(state, player), None
        is_max = game.to_move(state) == player
        best, choice = -inf if is_max else inf, None
        for move in game.moves(state):
            value, _ = search(game.result(state, move), alpha, beta)
            if is_max and value > best:
                best, choice, alpha = value, move, max(alpha, value)
            elif not is_max and value < best:
                best, choice, beta = value, move, min(beta, value)
            if alpha >= beta:
                break
        return best, choice

    return search(state, -inf, inf)
