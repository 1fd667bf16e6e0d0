"""AC-3, and backtracking that keeps the arcs consistent."""


def ac3(domains, allowed):
    domains, waiting = dict(domains), set(allowed)
    while waiting:
        x, y = waiting.pop()
        kept = {a for a in domains[x] if any((a, b) in allowed[x, y] for b in domains[y])}
        if not kept:
            return None
        if kept != domains[x]:
            domains[x] = kept
            waiting |= {(z, other) for z, other in allowed if other == x}
    return domains


def solve(domains, allowed):
    domains = ac3(domains, allowed)
    if domains is None:
        return None
    undecided = [x for x in domains if len(domains[x]) > 1]
    if not undecided:
        return {x: min(values) for x, values in domains.items()}
    x = min(undecided, key=lambda x: len(domains[x]))
    for value in sorted(domains[x]):
        if found := solve(domains | {x: {value}}, allowed):
            return found
    return None
