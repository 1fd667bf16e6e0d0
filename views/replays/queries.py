"""The replay of a Prolog query: its search tree, as it grows."""

from typing import Any

from peaslab.common import InputError, brief
from peaslab.views.notes import TreeLines
from peaslab.views.replays.frames import Frame, Track
from peaslab.views.replays.replay import Replay

DOING = {
    "goal": "The next goal is called.",
    "clause": "The head of this clause matches the goal.",
    "result": "The goal succeeds without a clause: it is built in, or its answer is known.",
    "fork": "There are two ways on. The left side of ; is tried first.",
    "cut": "This commits to the choices made so far. The branches marked ✂ will not be tried.",
    "answer": "No goals are left, so this is an answer.",
    "failure": "The goal fails, so the search goes back to the latest choice.",
    "error": "An error stops the search.",
}


def replay_query(tree: Any) -> Replay:
    """The `tree` from `KnowledgeBase.search_tree`, a node at a time. It opens at the end."""
    if not getattr(tree, "lines", None) or not hasattr(tree, "query"):
        raise InputError(f"{brief(tree)} is not a search tree; pass kb.search_tree(query).")
    steps = {line.time - 1: line for line in tree.lines if line.kind != "removed"}

    def frame(t: int) -> Frame:
        rows = [
            (line.stem, line.text, line.kind + " now" * (line is steps[t]))
            for line in tree.lines
            if line.time <= t + 1
        ]
        return Frame({"Step": DOING[steps[t].kind], "Tree": TreeLines(rows)})

    remark = f"the first {len(steps):,} steps of a longer search" if tree.truncated else ""
    return Replay([Track("search", len(steps), frame)], f"?- {tree.query}", remark, len(steps) - 1)
