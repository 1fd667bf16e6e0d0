from .assignments import Assignment as Assignment, load_assignment as load_assignment
from .criteria import (
    Criterion as Criterion,
    Verdict as Verdict,
    always as always,
    at_least as at_least,
    finishes as finishes,
    never as never,
    within as within,
)
from .grader import grade as grade
from .reports import Grades as Grades
