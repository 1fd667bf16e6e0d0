"""Planning. Check your work: peaslab grade assignment.py handout.py

Part 1. A ferry carries one car at a time between ports. Add two actions to the domain, each with
the parameters (?c - car ?p - port). `board` drives a car from the port onto the ferry, and `leave`
drives it off. Both need the ferry to be at that port.

Part 2. An action is a triple: the set of facts that it needs, the set that it adds, and its cost.
Deletes are left out. A fact costs 0 if it is in `state`. Otherwise it costs the least that it takes
to meet an action's needs and then do that action, or math.inf if no action can add it.
"""

DOMAIN = """
(define (domain ferry)
  (:types car port)
  (:predicates (ferry-at ?p - port) (at ?c - car ?p - port) (on ?c - car) (empty))
  (:action sail
    :parameters (?from ?to - port)
    :precondition (ferry-at ?from)
    :effect (and (ferry-at ?to) (not (ferry-at ?from))))
)
"""


def h_max(actions, state, goal):
    """The cost of the set `goal`, where a set of facts costs as much as its most costly fact."""
    raise NotImplementedError


def h_add(actions, state, goal):
    """The cost of the set `goal`, where a set of facts costs the sum of its facts' costs."""
    raise NotImplementedError
