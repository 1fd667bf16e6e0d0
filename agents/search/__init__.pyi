from .algorithms import SearchProblem as SearchProblem
from .contingent import ContingentPlan as ContingentPlan, and_or_search as and_or_search
from .names import METHODS as METHODS
from .online import lrta_star as lrta_star
from .plans import Plan as Plan, search as search
