sibling(X, Y) :- parent(P, X), parent(P, Y), X \= Y.

ancestor(X, Y) :- parent(X, Y).
ancestor(X, Z) :- parent(X, Y), ancestor(Y, Z).

childless(X) :- parent(_, X), \+ parent(X, _).

interleave([], [], []).
interleave([X | Xs], [Y | Ys], [X, Y | Zs]) :- interleave(Xs, Ys, Zs).
