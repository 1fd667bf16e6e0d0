"""The ferry domain; h-max and h-add, which differ only in how they combine costs."""

from math import inf

DOMAIN = """
(define (domain ferry)
  (:types car port)
  (:predicates (ferry-at ?p - port) (at ?c - car ?p - port) (on ?c - car) (empty))
  (:action sail
    :parameters (?from ?to - port)
    :precondition (ferry-at ?from)
    :effect (and (ferry-at ?to) (not (ferry-at ?from))))
  (:action board
    :parameters (?c - car ?p - port)
    :precondition (and (at ?c ?p) (ferry-at ?p) (empty))
    :effect (and (on ?c) (not (at ?c ?p)) (not (empty))))
  (:action leave
    :parameters (?c - car ?p - port)
    :precondition (and (on ?c) (ferry-at ?p))
    :effect (and (at ?c ?p) (empty) (not (on ?c)))))
"""


def relaxed_cost(actions, state, goal, combine):
    costs, changed = dict.fromkeys(state, 0), True

    def cost_of(facts):
        return combine([0, *(costs.get(fact, inf) for fact in facts)])

    while changed:
        changed = False
        for needs, adds, cost in actions:
            total = cost_of(needs) + cost
            for fact in adds:
                if total < costs.get(fact, inf):
                    costs[fact], changed = total, True
    return cost_of(goal)


def h_max(actions, state, goal):
    return relaxed_cost(actions, state, goal, max)


def h_add(actions, state, goal):
    return relaxed_cost(actions, state, goal, sum)
