"""The process that a submission runs in. It answers the grader's requests, one at a time.

The grader's requests are pickled, since the grader is trusted. Each answer is one line of JSON.
"""

import json
import os
import pickle
import sys
import threading
import time
import traceback
from typing import Any

from peaslab.experiments.grading.student.explaining import explain, own_lines
from peaslab.experiments.grading.student.player import Player
from peaslab.experiments.grading.student.work import Work

PULSE = 0.2  # seconds between reports of the line that is running


class RequestReader(pickle.Unpickler):
    """A percept's class comes with its first instance, and after that by number."""

    classes: dict[int, type] = {}

    def persistent_load(self, pid: tuple[int, bytes | None]) -> type:
        number, pickled = pid
        if pickled is not None:
            self.classes[number] = pickle.loads(pickled)
        return self.classes[number]


def main() -> None:
    # The pipes move out of the way, so that print() and input() cannot reach them.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    turn, student, dumps = threading.Lock(), threading.get_ident(), json.dumps

    def answer(kind: str, value: Any) -> None:
        with turn:
            answers.write(dumps([kind, value]).encode() + b"\n")
            answers.flush()

    def pulse() -> None:
        """Tell the grader where an endless loop is, and stop if the grader has gone."""
        while True:
            time.sleep(PULSE)
            lines = own_lines(traceback.extract_stack(sys._current_frames()[student]))
            try:
                answer("at", lines[-1] if lines else "")
            except OSError:
                os._exit(1)

    def serve(servant: Work, greeting: Any = None) -> None:
        """Answer each request with the method of that name, until the grader has no more."""
        answer("ok", greeting)
        while requests.peek(1):
            try:
                method, *arguments = RequestReader(requests).load()
                with servant.guard:
                    reply = "ok", getattr(servant, method)(*arguments)
            except BaseException as error:
                reply = "fault", explain(error)
            answer(*reply)
        os._exit(0)  # without waiting for any thread that the student started

    threading.Thread(target=pulse, daemon=True).start()
    if len(sys.argv) == 1:
        serve(Player())
    else:
        from peaslab.experiments.grading.student.testing import run_pytest

        answer("ok", run_pytest(sys.argv[1], serve))  # it returns only to say what is wrong


if __name__ == "__main__":
    main()
