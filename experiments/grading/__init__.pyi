from .assignments import Assignment as Assignment, load_assignment as load_assignment
from .checks.answers import check_function as check_function
from .checks.beliefs import check_filter as check_filter, check_posterior as check_posterior
from .checks.decisions import check_policy as check_policy, check_values as check_values
from .checks.games import check_minimax as check_minimax
from .checks.searching import check_heuristic as check_heuristic, check_search as check_search
from .checks.sentences import check_formula as check_formula, check_prolog as check_prolog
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
from .sites.gradebooks import Gradebook as Gradebook, fill_gradebook as fill_gradebook
from .sites.gradescope import write_autograder as write_autograder
