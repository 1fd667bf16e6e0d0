"""Nine searches on one road map: what each finds, and how much work it takes."""

from peaslab.agents.search import METHODS, search
from peaslab.environments import RouteWorld

for method in METHODS:
    plan = search(RouteWorld(), method)
    print(f"{method:<20} {plan.cost:4.0f} km  {plan.expanded:3} nodes  {' > '.join(plan.states)}")
