"""Leaving out the actions that cannot help, by working backwards from the goal."""

from collections import defaultdict

from peaslab.environments.adapters.pddl.task import PlanningTask, Signed


def relevant_part(task: PlanningTask) -> PlanningTask:
    """The task with only the actions that give something that the goal, or one of them, needs.

    Any plan is still a plan without the others, so no cheapest plan is lost.
    """
    givers: dict[Signed, list[int]] = defaultdict(list)
    for number, (_, precondition, effect, _) in enumerate(task.actions):
        for _, part in effect.parts():
            for fact, sign in part.literals():
                if fact not in (precondition.true if sign else precondition.false):
                    givers[fact, sign].append(number)

    useful, wanted = set(), list(task.goal.literals())
    while wanted:
        for number in givers.pop(wanted.pop(), ()):
            if number not in useful:
                useful.add(number)
                _, precondition, effect, _ = task.actions[number]
                wanted += precondition.literals()
                # It may matter that an effect happens, or that it does not.
                wanted += [(fact, sign) for fact in effect.tested() for sign in (True, False)]
    return task._replace(actions=tuple(task.actions[number] for number in sorted(useful)))
