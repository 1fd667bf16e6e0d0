"""The forward algorithm, normalised at each step, and Viterbi in logarithms."""

from math import log


def belief(start, moves, sensor, percepts):
    prior = start
    for percept in percepts:
        weights = {state: prior[state] * sensor[state][percept] for state in start}
        total = sum(weights.values())
        now = {state: weight / total for state, weight in weights.items()}
        prior = {after: sum(now[state] * moves[state][after] for state in now) for after in now}
    return now


def viterbi(start, moves, sensor, percepts):
    best = {state: log(start[state] * sensor[state][percepts[0]]) for state in start}
    pointers = []
    for percept in percepts[1:]:
        ways = {to: {at: best[at] + log(moves[at][to]) for at in start} for to in start}
        pointers.append({to: max(start, key=ways[to].get) for to in start})
        best = {to: max(ways[to].values()) + log(sensor[to][percept]) for to in start}
    path = [max(best, key=best.get)]
    for came_from in reversed(pointers):
        path.append(came_from[path[-1]])
    return path[::-1]
