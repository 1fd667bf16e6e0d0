"""setup_call_cleanup/3: a goal that runs once, however another goal comes to its end.

That end is a failure, an error, a last answer, or a cut that removes the goal's choices. Each open
cleanup has a choice of its own, so its height tells which cuts and errors pass over it.
"""

from dataclasses import dataclass
from typing import Any

from peaslab.logic.prolog.cells import fresh


@dataclass(eq=False)
class Cleanup:
    goal: Any
    height: int  # of its choice
    older: "Cleanup | None"
    done: bool = False  # backtracking does not undo this


def clean_up(
    m: Any, height: int, then: tuple[Any, ...], quietly: bool = False
) -> tuple[Any, ...] | None:
    """A frame that runs the newest open cleanup at or above a height, and `then` another frame.

    It is None if there is none. A cleanup's failure is ignored, and with `quietly` its errors too.
    """
    while (cleanup := m.cleanups) and cleanup.height >= height:
        m.assign(m, "cleanups", cleanup.older)
        if not cleanup.done:
            cleanup.done = True
            goal = ("catch", cleanup.goal, fresh(), "true") if quietly else cleanup.goal
            return m.database.frame_for(m, ("ignore", goal), then)  # type: ignore[no-any-return]
    return None
