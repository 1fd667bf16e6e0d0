"""Timetable six talks, finish as early as possible, and see why one more wish cannot be met."""

from peaslab.logic import Model, all_different, clue, domain, max_of, minimise, unknowns

logic, search, games, learning, robots, ethics = talks = unknowns(
    "logic search games learning robots ethics"
)
day = Model(
    domain(talks, range(9, 17)),
    all_different(logic, search, games),  # these share one room, and the rest another
    all_different(learning, robots, ethics),
    clue("search comes before games", search < games),
    clue("robots builds on search and on learning", robots > search, robots > learning),
    clue("one speaker gives logic and ethics, with a break", abs(logic - ethics) >= 2),
    clue("the search speaker arrives at 10", search >= 10),
)

best = Model(day.constraints, minimise(max_of(talks))).solve()
for talk, hour in sorted(best.first().items(), key=lambda pair: pair[1]):
    print(f"{hour:2}:00  {talk}")
print(f"{best.count()} timetables finish that early.\n")

day.add(clue("the robots go home after 10", robots <= 10))
print("These wishes cannot all be met:", *day.solve().conflict(), sep="\n  ")
