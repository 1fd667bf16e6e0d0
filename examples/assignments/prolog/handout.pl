% Prolog. Check your work: peaslab grade assignment.py handout.pl
%
% The tests add facts such as parent(ann, bob), which says that ann is a parent of bob.
% Hand in only rules. Replace each `fail` with a body, and add more clauses where you need them.

% sibling(X, Y): X and Y are two different people with a parent in common.
sibling(_X, _Y) :- fail.

% ancestor(X, Y): X is a parent of Y, or a parent of a parent of Y, and so on.
ancestor(_X, _Y) :- fail.

% childless(X): X has a parent, and no child.
childless(_X) :- fail.

% interleave(Xs, Ys, Zs): Zs takes items from two lists of one length in turn, starting with Xs.
% So interleave([a, b], [1, 2], [a, 1, b, 2]) holds. It must also work when only Zs is given.
interleave(_Xs, _Ys, _Zs) :- fail.
