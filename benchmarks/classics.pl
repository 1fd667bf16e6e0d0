% Seven classic Prolog benchmarks. Each has a goal job(Name, Answer).

job(reverse, Reversed) :- numlist(1, 30, List), naive_reverse(List, Reversed).
job(queens, Count) :- numlist(1, 8, Rows), findall(Qs, queens(Rows, [], Qs), All), length(All, Count).
job(zebra, Owners) :- findall(Owner, zebra(Owner), Owners).
job(crypt, All) :- findall(Digits, money(Digits), All).
job(deriv, D) :- derivative(((x + 1) * (x ^ 2 + 2) * (x ^ 3 + 3)) / log(log(x * x)) - exp(x / 2), x, D).
job(quicksort, Sorted) :- numbers(List), quicksort(List, Sorted, []).
job(tak, A) :- tak(18, 12, 6, A).

naive_reverse([], []).
naive_reverse([X | Xs], Reversed) :- naive_reverse(Xs, Rest), join(Rest, [X], Reversed).
join([], Ys, Ys).
join([X | Xs], Ys, [X | Zs]) :- join(Xs, Ys, Zs).

queens([], Placed, Placed).
queens(Free, Placed, Qs) :- pick(Q, Free, Rest), safe(Placed, Q, 1), queens(Rest, [Q | Placed], Qs).
safe([], _, _).
safe([P | Ps], Q, Gap) :- Q =\= P + Gap, Q =\= P - Gap, Next is Gap + 1, safe(Ps, Q, Next).
pick(X, [X | Xs], Xs).
pick(X, [Y | Xs], [Y | Ys]) :- pick(X, Xs, Ys).

% A house is h(Colour, Owner, Pet, Drink, Smoke).
zebra(Owner) :-
    Houses = [h(_, norwegian, _, _, _), _, h(_, _, _, milk, _), _, _],
    among(h(red, english, _, _, _), Houses),
    among(h(_, spanish, dog, _, _), Houses),
    among(h(green, _, _, coffee, _), Houses),
    among(h(_, ukrainian, _, tea, _), Houses),
    left_of(h(ivory, _, _, _, _), h(green, _, _, _, _), Houses),
    among(h(_, _, snails, _, old_gold), Houses),
    among(h(yellow, _, _, _, kools), Houses),
    beside(h(_, _, _, _, chesterfield), h(_, _, fox, _, _), Houses),
    beside(h(_, _, _, _, kools), h(_, _, horse, _, _), Houses),
    among(h(_, _, _, juice, lucky_strike), Houses),
    among(h(_, japanese, _, _, parliament), Houses),
    beside(h(_, norwegian, _, _, _), h(blue, _, _, _, _), Houses),
    among(h(_, Owner, zebra, _, _), Houses).
among(X, [X | _]).
among(X, [_ | Xs]) :- among(X, Xs).
left_of(A, B, [A, B | _]).
left_of(A, B, [_ | Xs]) :- left_of(A, B, Xs).
beside(A, B, Xs) :- left_of(A, B, Xs).
beside(A, B, Xs) :- left_of(B, A, Xs).

% SEND + MORE = MONEY, a column at a time.
money([S, E, N, D, M, O, R, Y]) :-
    pick(D, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], L1), pick(E, L1, L2), column(0, D, E, Y, C1), pick(Y, L2, L3),
    pick(N, L3, L4), pick(R, L4, L5), column(C1, N, R, E, C2),
    pick(O, L5, L6), column(C2, E, O, N, C3),
    pick(S, L6, L7), S > 0, pick(M, L7, _), M > 0, column(C3, S, M, O, M).
column(CarryIn, A, B, Digit, Carry) :- Sum is CarryIn + A + B, Digit is Sum mod 10, Carry is Sum // 10.

derivative(U + V, X, DU + DV) :- !, derivative(U, X, DU), derivative(V, X, DV).
derivative(U - V, X, DU - DV) :- !, derivative(U, X, DU), derivative(V, X, DV).
derivative(U * V, X, DU * V + U * DV) :- !, derivative(U, X, DU), derivative(V, X, DV).
derivative(U / V, X, (DU * V - U * DV) / V ^ 2) :- !, derivative(U, X, DU), derivative(V, X, DV).
derivative(U ^ N, X, DU * N * U ^ M) :- !, integer(N), M is N - 1, derivative(U, X, DU).
derivative(exp(U), X, exp(U) * DU) :- !, derivative(U, X, DU).
derivative(log(U), X, DU / U) :- !, derivative(U, X, DU).
derivative(X, X, 1) :- !.
derivative(_, _, 0).

numbers([41, 7, 93, 58, 12, 76, 30, 85, 3, 64, 49, 21, 99, 37, 70, 15, 54, 88, 26, 61, 9, 45, 80, 33, 67,
         18, 96, 52, 1, 73, 39, 83, 24, 59, 11, 91, 47, 28, 78, 5, 63, 35, 87, 20, 56, 97, 43, 14, 69, 31]).
quicksort([], Sorted, Sorted).
quicksort([X | Xs], Sorted, Rest) :-
    split(Xs, X, Low, High), quicksort(High, Later, Rest), quicksort(Low, Sorted, [X | Later]).
split([], _, [], []).
split([Y | Ys], X, [Y | Low], High) :- Y =< X, !, split(Ys, X, Low, High).
split([Y | Ys], X, Low, [Y | High]) :- split(Ys, X, Low, High).

tak(X, Y, Z, A) :- X =< Y, Z = A.
tak(X, Y, Z, A) :-
    X > Y, X1 is X - 1, tak(X1, Y, Z, A1), Y1 is Y - 1, tak(Y1, Z, X, A2), Z1 is Z - 1, tak(Z1, X, Y, A3),
    tak(A1, A2, A3, A).

% Both Prologs time themselves, on the CPU clock, and write their answer.
timed(Name, Times) :-
    once(job(Name, Answer)), statistics(cputime, Start),
    ( between(1, Times, _), once(job(Name, _)), fail ; true ),
    statistics(cputime, End), Seconds is (End - Start) / Times, writeq(Seconds), nl, writeq(Answer).
