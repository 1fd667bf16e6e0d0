"""A prisoner's dilemma tournament, and then the most that any agent could get from each entrant."""

from peaslab.agents import always_cooperate, always_defect, grudger, pavlov, tit_for_tat
from peaslab.environments import PrisonersDilemma
from peaslab.experiments import against, optimum, tournament

game = PrisonersDilemma(rounds=20)
entrants = [tit_for_tat(), grudger(), pavlov(), always_cooperate(), always_defect()]
print(tournament(game, entrants, games=1), end="\n\n")
for entrant in entrants:
    print(f"The best response to {entrant.name} scores {optimum(against(game, entrant)).score:g}.")
