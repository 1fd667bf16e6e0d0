"""Games: tic-tac-toe, Connect Four, Nim, Pig and the prisoner's dilemma."""
