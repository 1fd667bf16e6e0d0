"""The compiler, which turns clauses into Python functions for the machine to run.

`length_of([_ | T], N) :- length_of(T, M), N is M + 1.` becomes two: one matches the head and makes
the call, and the other is its continuation, which does the sum. To read them, see `source_of`.
"""

from peaslab.logic.prolog.compiler.predicates import compile_clause, compile_predicate, source_of

__all__ = ["compile_clause", "compile_predicate", "source_of"]
