% Lists and pairs.

% The helper looks one item ahead, so that the last answer leaves no choice behind.
member(X, [First | Rest]) :- member_(Rest, First, X).
member_(_, X, X).
member_([Next | Rest], _, X) :- member_(Rest, Next, X).

memberchk(X, [First | Rest]) :- ( X = First -> true ; memberchk(X, Rest) ).

append([], Ys, Ys).
append([X | Xs], Ys, [X | Zs]) :- append(Xs, Ys, Zs).

append(Lists, Whole) :- must_be(list, Lists), concatenation_(Lists, Whole).
concatenation_([], []).
concatenation_([List | Lists], Whole) :- append(List, Rest, Whole), concatenation_(Lists, Rest).

prefix(Part, Whole) :- append(Part, _, Whole).

select(X, [X | Xs], Xs).
select(X, [Y | Xs], [Y | Ys]) :- select(X, Xs, Ys).
select(X, [X | Xs], Y, [Y | Xs]).
select(X, [Z | Xs], Y, [Z | Ys]) :- select(X, Xs, Y, Ys).
selectchk(X, Xs, Rest) :- select(X, Xs, Found), !, Rest = Found.
selectchk(X, Xs, Y, Ys) :- select(X, Xs, Y, Ys), !.

nextto(X, Y, [X, Y | _]).
nextto(X, Y, [_ | Rest]) :- nextto(X, Y, Rest).

last([X | Xs], Last) :- last_(Xs, X, Last).
last_([], Last, Last).
last_([X | Xs], _, Last) :- last_(Xs, X, Last).

same_length([], []).
same_length([_ | Xs], [_ | Ys]) :- same_length(Xs, Ys).

proper_length(List, Length) :- is_list(List), length(List, Length).

% The last argument keeps count, so that it also ends when only the reversed list is known.
reverse(Xs, Ys) :- reverse_(Xs, [], Ys, Ys).
reverse_([], Ys, Ys, []).
reverse_([X | Xs], Done, Ys, [_ | Count]) :- reverse_(Xs, [X | Done], Ys, Count).

permutation(Xs, Ys) :- same_length(Xs, Ys), arrangement_(Xs, Ys).
arrangement_([], []).
arrangement_([X | Xs], [Y | Ys]) :- select(Y, [X | Xs], Rest), arrangement_(Rest, Ys).

nth0(Index, List, X) :- nth_(0, Index, List, X).
nth1(Index, List, X) :- nth_(1, Index, List, X).
nth_(Base, Index, List, X) :-
    (   var(Index)
    ->  List = [First | Rest], each_nth_(Rest, First, X, Base, Index)
    ;   must_be(integer, Index), Skip is Index - Base, Skip >= 0, skip_(Skip, List, X)
    ).
skip_(N, [First | Rest], X) :- ( N =:= 0 -> X = First ; M is N - 1, skip_(M, Rest, X) ).
each_nth_(_, X, X, Index, Index).
each_nth_([Next | Rest], _, X, N, Index) :- M is N + 1, each_nth_(Rest, Next, X, M, Index).

nth0(Index, List, X, Rest) :-
    ( var(Index) -> true ; must_be(nonneg, Index) ),
    take_nth_(List, 0, Index, X, Rest).
nth1(Index, List, X, Rest) :-
    ( var(Index) -> true ; must_be(nonneg, Index), Index > 0 ),
    take_nth_(List, 1, Index, X, Rest).
take_nth_(List, N, Index, X, Rest) :- N == Index, !, List = [X | Rest].
take_nth_([X | Rest], Index, Index, X, Rest).
take_nth_([Y | List], N, Index, X, [Y | Rest]) :- M is N + 1, take_nth_(List, M, Index, X, Rest).

delete([], _, []).
delete([X | Xs], Unwanted, Kept) :-
    ( X \= Unwanted -> Kept = [X | Rest] ; Kept = Rest ),
    delete(Xs, Unwanted, Rest).

flatten(Nested, Flat) :- flatten_(Nested, Found, []), Flat = Found.
flatten_(X, Flat, Rest) :-
    (   X == [] -> Flat = Rest
    ;   nonvar(X), X = [First | Others] -> flatten_(First, Flat, Next), flatten_(Others, Next, Rest)
    ;   Flat = [X | Rest]
    ).

numlist(Low, High, List) :-
    must_be(integer, Low), must_be(integer, High), Low =< High, count_up_(Low, High, List).
count_up_(N, High, [N | Rest]) :- ( N =:= High -> Rest = [] ; M is N + 1, count_up_(M, High, Rest) ).

sumlist(Numbers, Sum) :- sum_(Numbers, 0, Sum).
sum_list(Numbers, Sum) :- sum_(Numbers, 0, Sum).
sum_([], Sum, Sum).
sum_([X | Xs], Sum0, Sum) :- Sum1 is Sum0 + X, sum_(Xs, Sum1, Sum).

max_list([X | Xs], Max) :- max_(Xs, X, Max).
max_([], Max, Max).
max_([X | Xs], Max0, Max) :- Max1 is max(Max0, X), max_(Xs, Max1, Max).

min_list([X | Xs], Min) :- min_(Xs, X, Min).
min_([], Min, Min).
min_([X | Xs], Min0, Min) :- Min1 is min(Min0, X), min_(Xs, Min1, Min).

max_member(Max, Items) :- sort(0, @>=, Items, [Max | _]).
min_member(Min, Items) :- msort(Items, [Min | _]).
max_member(Before, Max, [X | Xs]) :- foldl(later_(Before), Xs, X, Max).
min_member(Before, Min, [X | Xs]) :- foldl(earlier_(Before), Xs, X, Min).
later_(Before, X, Max0, Max) :- ( call(Before, X, Max0) -> Max = Max0 ; Max = X ).
earlier_(Before, X, Min0, Min) :- ( call(Before, Min0, X) -> Min = Min0 ; Min = X ).

clumped([], []).
clumped([X | Xs], [X - Count | Clumps]) :- run_of_(Xs, X, 1, Count, Rest), clumped(Rest, Clumps).
run_of_([Y | Ys], X, N, Count, Rest) :- X == Y, !, M is N + 1, run_of_(Ys, X, M, Count, Rest).
run_of_(Rest, _, Count, Count, Rest).

% Lists as sets, in any order.

is_set(List) :- is_list(List), sort(List, Set), same_length(List, Set).

list_to_set(List, Set) :-
    must_be(list, List),
    numbered_(List, 1, Pairs), sort(1, @<, Pairs, Firsts), sort(2, @<, Firsts, InOrder),
    pairs_keys(InOrder, Set).
numbered_([], _, []).
numbered_([X | Xs], N, [X - N | Pairs]) :- M is N + 1, numbered_(Xs, M, Pairs).

subset([], _) :- !.
subset([X | Xs], Ys) :- memberchk(X, Ys), subset(Xs, Ys).

subtract([], _, Left) :- !, Left = [].
subtract([X | Xs], Ys, Left) :-
    ( memberchk(X, Ys) -> Left = Rest ; Left = [X | Rest] ), subtract(Xs, Ys, Rest).

intersection([], _, Both) :- !, Both = [].
intersection([X | Xs], Ys, Both) :-
    ( memberchk(X, Ys) -> Both = [X | Rest] ; Both = Rest ), intersection(Xs, Ys, Rest).

union(Xs, Ys, Either) :- subtract(Xs, Ys, New), append(New, Ys, Either).

% Pairs, written Key - Value.

pairs_keys_values([], [], []).
pairs_keys_values([K - V | Pairs], [K | Ks], [V | Vs]) :- pairs_keys_values(Pairs, Ks, Vs).
pairs_keys(Pairs, Keys) :- pairs_keys_values(Pairs, Keys, _).
pairs_values(Pairs, Values) :- pairs_keys_values(Pairs, _, Values).

transpose_pairs(Pairs, Transposed) :-
    pairs_keys_values(Pairs, Keys, Values),
    pairs_keys_values(Swapped, Values, Keys),
    keysort(Swapped, Transposed).

map_list_to_pairs(Goal, Values, Pairs) :-
    maplist(Goal, Values, Keys), pairs_keys_values(Pairs, Keys, Values).

group_pairs_by_key([], []).
group_pairs_by_key([Key - Value | Pairs], [Key - [Value | Values] | Groups]) :-
    same_key_(Pairs, Key, Values, Groups).
same_key_([], _, [], []).
same_key_([K - V | Pairs], Key, Values, Groups) :-
    (   K == Key
    ->  Values = [V | Vs], same_key_(Pairs, Key, Vs, Groups)
    ;   Values = [], Groups = [K - [V | Vs] | Later], same_key_(Pairs, K, Vs, Later)
    ).
