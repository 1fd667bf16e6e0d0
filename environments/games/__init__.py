"""Games, and the contract that game-tree search rests on."""

from peaslab.environments.games.boards import ConnectFour, TicTacToe
from peaslab.environments.games.contract import Game, WinLoseGame
from peaslab.environments.games.counting import Nim, Pig
from peaslab.environments.games.dilemma import PrisonersDilemma

__all__ = ["ConnectFour", "Game", "Nim", "Pig", "PrisonersDilemma", "TicTacToe", "WinLoseGame"]
