"""LM-cut and FF on arrays. `heuristics.py` explains them; this differs from it in two ways.

LM-cut is *incremental* (Pommerening and Helmert's idea). A landmark of one state is a landmark of
the next, unless the action taken is in it. So a node inherits nearly all of its estimate, and needs
one or two rounds in place of dozens. And a cut takes every rule that gives a fact of the goal zone
and needs none, without a pass from the start. That is still a landmark, since every relaxed plan
must enter the zone for a first time.
"""

from peaslab.agents.search.planning.tuned.arrays import Nodes, PackedTask, Scratch
from peaslab.agents.search.planning.tuned.heaps import pop, push
from peaslab.environments.adapters.pddl.relaxation import GOAL

UNREACHED = 1 << 62
MOST = 1 << 40  # h-add can double at every step, so its sums stop growing here


def explore(task: PackedTask, work: Scratch, additive: bool) -> int:
    """Find the h-max or h-add cost of each fact, at the prices in `work`. Returns the goal's."""
    cost, unmet, stack, frontier = work.cost, work.unmet, work.stack, work.frontier
    (first_user, users), (first_gift, gifts), price = task.needed_by, task.gives, work.price
    for rule, count in enumerate(task.need_count):
        unmet[rule] = count
    # Most rules are free by now, so facts of the current cost wait on a stack, not in the heap.
    level = first = last = frontier.size[0] = 0
    for fact, is_true in enumerate(work.true):
        cost[fact], stack[last] = 0 if is_true else UNREACHED, fact
        last += is_true

    while first < last or frontier.size[0]:
        if first < last:
            fact = stack[first]
            first += 1
        else:
            level, fact = pop(frontier)
            if level > cost[fact]:
                continue
        if fact == GOAL and (additive or level == 0):
            break
        for rule in users[first_user[fact] : first_user[fact + 1]]:
            unmet[rule] = left = unmet[rule] - 1
            if left:
                continue
            total = level
            if additive:
                total = 0
                for j in range(task.needs.starts[rule], task.needs.starts[rule + 1]):
                    total = min(total + cost[task.needs.items[j]], MOST)
            total += price[rule]
            for given in gifts[first_gift[rule] : first_gift[rule + 1]]:
                if total < cost[given]:
                    cost[given], work.achiever[given] = total, rule
                    if total == level:
                        stack[last] = given
                        last += 1
                    else:
                        push(frontier, total, given)
    return cost[GOAL]  # type: ignore[no-any-return]


def inherit(task: PackedTask, work: Scratch, nodes: Nodes, node: int) -> int:
    """Take the costs of a node's landmarks off the prices, and return their sum."""
    starts, items = nodes.landmarks
    price, taken, total = work.price, work.marked, 0
    for rule, full in enumerate(task.price):
        price[rule], taken[rule] = full, 0
    while True:
        place = int(starts[node])
        while place < starts[node + 1]:
            cost, first, end = items[place], place + 2, place + 2 + items[place + 1]
            place = end
            for rule in items[first:end]:
                if taken[rule]:
                    break
            else:
                total += cost
                for rule in items[first:end]:
                    price[rule] -= cost
        if node == 0:
            return total
        taken[nodes.rule[node]], node = 1, nodes.parent[node]


def add_landmark(task: PackedTask, work: Scratch, nodes: Nodes, node: int) -> int:
    """One round of LM-cut, after `explore`. The node keeps the landmark; returns its cost."""
    starts, items = nodes.landmarks
    given_by, price, in_zone, zone = task.given_by, work.price, work.in_zone, work.stack
    place = int(starts[node + 1])
    zone[0], in_zone[GOAL], done, size, end = GOAL, 1, 0, 1, place + 2
    while done < size:
        fact = zone[done]
        done += 1
        for i in range(given_by.starts[fact], given_by.starts[fact + 1]):
            rule = given_by.items[i]
            if work.unmet[rule]:  # it was not reached, or it is listed already
                continue
            if price[rule]:
                items[end], work.unmet[rule] = rule, 1
                end += 1
            elif not needs_zone(task, work, rule):
                zone[size] = dearest(task, work, rule)
                in_zone[zone[size]] = 1
                size += 1

    kept, least = place + 2, UNREACHED
    for i in range(place + 2, end):
        rule = items[i]
        if not needs_zone(task, work, rule):
            items[kept], least = rule, min(least, price[rule])
            kept += 1
    for i in range(place + 2, kept):
        price[items[i]] -= least
    for i in range(size):
        in_zone[zone[i]] = 0
    items[place], items[place + 1], starts[node + 1] = least, kept - place - 2, kept
    return least


def needs_zone(task: PackedTask, work: Scratch, rule: int) -> bool:
    for i in range(task.needs.starts[rule], task.needs.starts[rule + 1]):
        if work.in_zone[task.needs.items[i]]:
            return True
    return False


def dearest(task: PackedTask, work: Scratch, rule: int) -> int:
    """The fact of highest cost that a rule needs. Ties are broken to give small cuts, and so more.

    Among goals, one that no cut has made free comes first. Then comes the one with fewest givers.
    """
    (starts, needs), givers, is_goal = task.needs, task.given_by.starts, rule < task.first_rule[0]
    best, top = needs[starts[rule]], (-1, False, 0)
    for fact in needs[starts[rule] : starts[rule + 1]]:
        is_uncut = is_goal and work.price[work.achiever[fact]] > 0
        merit = work.cost[fact], is_uncut, MOST - (givers[fact + 1] - givers[fact])
        if merit > top:
            best, top = fact, merit
    return best  # type: ignore[no-any-return]


def relaxed_plan(task: PackedTask, work: Scratch) -> int:
    """FF, after `explore`: mark the rules of a relaxed plan, and return its cost."""
    wanted, is_wanted, needs = work.stack, work.in_zone, task.needs
    wanted[0], done, size, total = GOAL, 0, 1, 0
    while done < size:
        rule = work.achiever[wanted[done]]
        done += 1
        if not work.marked[rule]:
            work.marked[rule] = 1
            total += task.price[rule]
            for i in range(needs.starts[rule], needs.starts[rule + 1]):
                fact = needs.items[i]
                if not work.true[fact] and not is_wanted[fact]:
                    wanted[size], is_wanted[fact] = fact, 1
                    size += 1
    for i in range(size):
        is_wanted[wanted[i]] = 0
    return total
