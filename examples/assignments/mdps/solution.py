"""Value iteration. To evaluate a policy, solve the MDP that has only its actions."""


def q_value(outcomes, discount, values):
    return sum(p * (reward + discount * values[after]) for p, after, reward in outcomes)


def value_iteration(moves, discount):
    values = dict.fromkeys(moves, 0)
    while True:
        updated = {
            state: max((q_value(row[action], discount, values) for action in row), default=0)
            for state, row in moves.items()
        }
        change = max(abs(updated[state] - values[state]) for state in moves)
        if change * discount < 1e-4 * (1 - discount):
            return updated
        values = updated


def policy_evaluation(moves, discount, policy):
    chosen = {state: {action: moves[state][action]} for state, action in policy.items()}
    return value_iteration(moves | chosen, discount)


def best_policy(moves, discount):
    values = value_iteration(moves, discount)
    return {
        state: max(row, key=lambda action: q_value(row[action], discount, values))
        for state, row in moves.items()
        if row
    }
