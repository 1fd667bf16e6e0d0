"""Results of queueing theory, to check a simulation against."""

import math

from peaslab.common.checks import require_counts, require_not_negative


def erlang_b(servers: int, load: float) -> float:
    """The share of arrivals that find every server busy and go away. `load` is rate × mean time.

    `servers` is how many there are. There is no queue.

    >>> erlang_b(2, 1.0)
    0.2
    """
    require_counts(servers=servers)
    require_not_negative(load=load)
    blocked = 1.0
    for count in range(1, servers + 1):
        blocked = load * blocked / (count + load * blocked)
    return blocked


def mmc_wait(servers: int, rate: float, service_time: float) -> float:
    """The mean wait in an M/M/c queue, before service starts.

    `servers` is how many there are, `rate` is the mean number of arrivals in a unit of time, and
    `service_time` is the mean time to serve one.

    >>> mmc_wait(1, rate=0.5, service_time=1)
    1.0
    """
    require_not_negative(rate=rate, service_time=service_time)
    load = rate * service_time
    blocked = erlang_b(servers, load)
    if load >= servers:
        return math.inf
    must_wait = servers * blocked / (servers - load * (1 - blocked))  # Erlang C
    return must_wait * service_time / (servers - load)


def settling_time(servers: int, rate: float, service_time: float) -> float:
    """Roughly how long an M/M/c queue takes to forget its length: its relaxation time."""
    busy = rate * service_time / servers
    return service_time / (servers * (1 - math.sqrt(busy)) ** 2) if busy < 1 else math.inf
