"""Who keeps the zebra? The five-house puzzle, written as kanren textbooks write it.

A house is (nationality, smoke, drink, pet, colour).
"""

from peaslab.logic import conde, eq, lall, membero, run, var


def left_of(a, b, houses):
    # This slices the houses, so it can run only once they are known. Until then it waits.
    return membero((a, b), zip(houses, houses[1:], strict=False))  # noqa: RUF007


def next_to(a, b, houses):
    return conde([left_of(a, b, houses)], [left_of(b, a, houses)])


def house(nationality=None, smoke=None, drink=None, pet=None, colour=None):
    return tuple(known or var() for known in (nationality, smoke, drink, pet, colour))


houses = var()
clues = lall(
    (eq, (var(), var(), var(), var(), var()), houses),
    (membero, house("Englishman", colour="red"), houses),
    (membero, house("Swede", pet="dog"), houses),
    (membero, house("Dane", drink="tea"), houses),
    (left_of, house(colour="green"), house(colour="white"), houses),
    (membero, house(drink="coffee", colour="green"), houses),
    (membero, house(smoke="Pall Mall", pet="birds"), houses),
    (membero, house(smoke="Dunhill", colour="yellow"), houses),
    (eq, (var(), var(), house(drink="milk"), var(), var()), houses),
    (eq, (house("Norwegian"), var(), var(), var(), var()), houses),
    (next_to, house(smoke="Blend"), house(pet="cats"), houses),
    (next_to, house(smoke="Dunhill"), house(pet="horse"), houses),
    (membero, house(smoke="Blue Master", drink="beer"), houses),
    (membero, house("German", smoke="Prince"), houses),
    (next_to, house("Norwegian"), house(colour="blue"), houses),
    (next_to, house(smoke="Blend"), house(drink="water"), houses),
    (membero, house(pet="zebra"), houses),
)

(street,) = run(0, houses, clues)
for each in street:
    print("".join(f"{value:13}" for value in each).rstrip())
owner = next(each[0] for each in street if "zebra" in each)
print(f"\nThe {owner} keeps the zebra.")
