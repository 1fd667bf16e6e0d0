% Negation, collecting answers, and calling a goal on each item of a list.
% Here and in the other files, a name that ends in _ is a helper.

'\\+'(Goal) :- \+ call(Goal).
not(Goal) :- \+ call(Goal).
once(Goal) :- call(Goal), !.
ignore(Goal) :- ( call(Goal) -> true ; true ).
forall(Condition, Goal) :- \+ ( call(Condition), \+ call(Goal) ).
'^'(_, Goal) :- call(Goal).
apply(Goal, Extra) :- Call =.. [call, Goal | Extra], call(Call).
time(Goal) :- call(Goal).
setup_call_cleanup(Setup, Goal, Cleanup) :- once(Setup), call_cleanup(Goal, Cleanup).

% Unlike forall/2, this keeps what the goal binds.
foreach(Generator, Goal) :-
    term_variables(Generator, Own), term_variables(Own - Goal, All), append(Own, Shared, All),
    findall(Shared - Goal, Generator, Cases), each_case_(Cases, Shared).
each_case_([], _).
each_case_([Shared - Goal | Cases], Shared) :- call(Goal), each_case_(Cases, Shared).

limit(Most, Goal) :- Most > 0, call_nth(Goal, Nth), ( Nth =:= Most -> ! ; true ).
offset(Skipped, Goal) :- call_nth(Goal, Nth), Nth > Skipped.
distinct(Goal) :- distinct(Goal, Goal).

% Sorting is stable, so the last key is sorted on first.
order_by(Keys, Goal) :-
    findall(Keys - Goal, Goal, Found), length(Keys, Count), sorted_on_(Count, Keys, Found, Sorted),
    member(Keys - Goal, Sorted).
sorted_on_(0, _, Rows, Rows) :- !.
sorted_on_(N, Keys, Rows, Sorted) :-
    nth1(N, Keys, Key),
    ( Key = asc(_) -> Order = (@=<) ; Key = desc(_) -> Order = (@>=) ; domain_error(order_specifier, Key) ),
    map_list_to_pairs(nth_key_(N), Rows, Pairs), sort(1, Order, Pairs, InOrder), pairs_values(InOrder, Next),
    M is N - 1, sorted_on_(M, Keys, Next, Sorted).
nth_key_(N, Keys - _, Key) :- nth1(N, Keys, Key).

when(Condition, Goal) :-
    must_be(nonvar, Condition),
    ( call(Condition) -> call(Goal) ; '$wait_when'(Condition, Goal) ).

% bagof gives a list for each value of the goal's free variables, which together are its witness.
bagof(Template, Quantified, Bag) :-
    unquantified_(Quantified, Goal, Template, Hidden),
    term_variables(Hidden, Bound),
    term_variables(Bound - Goal, All),
    append(Bound, Free, All),
    (   Free == []
    ->  findall(Template, Goal, Bag), Bag \== []
    ;   findall(Free - Template, Goal, Pairs),
        share_variables_(Pairs, _),
        keysort(Pairs, Sorted),
        group_pairs_by_key(Sorted, Groups),
        member(Free - Bag, Groups)
    ).

setof(Template, Goal, Set) :- bagof(Template, Goal, Bag), sort(Bag, Set).

unquantified_(Goal, Inner, Hidden0, Hidden) :-
    (   nonvar(Goal), Goal = Variables ^ Rest
    ->  unquantified_(Rest, Inner, Hidden0 - Variables, Hidden)
    ;   Inner = Goal, Hidden = Hidden0
    ).

% Witnesses that differ only in the names of their variables become identical.
share_variables_([], _).
share_variables_([Witness - _ | Pairs], Shared) :-
    term_variables(Witness, Variables),
    append(Variables, _, Shared),
    share_variables_(Pairs, Shared).

aggregate_all(Kind, Goal, Result) :-
    aggregated_(Kind, Item), findall(Item, Goal, Items), total_(Kind, Items, Total), !, Result = Total.

aggregate_all(Kind, Key, Goal, Result) :-
    aggregated_(Kind, Item), findall(Key - Item, Goal, Pairs), sort(Pairs, Set),
    pairs_values(Set, Items), total_(Kind, Items, Total), !, Result = Total.

aggregate(Kind, Goal, Result) :-
    aggregated_(Kind, Item), bagof(Item, Goal, Items), once(total_(Kind, Items, Total)), Result = Total.

aggregated_(Kind, Item) :-
    must_be(nonvar, Kind),
    (   Kind == count -> Item = 1
    ;   Kind =.. [Name, Item], memberchk(Name, [count, sum, max, min, bag, set]) -> true
    ;   Kind =.. [Name, Value, Witness], memberchk(Name, [max, min]) -> Item = Value - Witness
    ;   Kind =.. [_, First | Rest] -> Item = row(Items), maplist(aggregated_, [First | Rest], Items)
    ;   domain_error('count, sum(X), max(X), min(X), bag(X) or set(X)', Kind)
    ).

total_(Kind, Rows, Total) :-  % several at once, as in r(count, sum(X))
    Kind =.. [Name | Kinds], \+ memberchk(Name, [count, sum, max, min, bag, set]), !,
    foldl(column_total_(Rows), Kinds, Totals, 1, _), Total =.. [Name | Totals].
total_(count, Items, Count) :- length(Items, Count).
total_(count(_), Items, Count) :- length(Items, Count).
total_(sum(_), Items, Sum) :- sum_list(Items, Sum).
total_(max(_), [First | Items], Max) :- Start is First, max_list([Start | Items], Max).
total_(min(_), [First | Items], Min) :- Start is First, min_list([Start | Items], Min).
total_(bag(_), Items, Items).
total_(set(_), Items, Set) :- sort(Items, Set).
total_(max(_, _), [First | Pairs], max(Value, Witness)) :- best_(Pairs, 1, First, Value - Witness).
total_(min(_, _), [First | Pairs], min(Value, Witness)) :- best_(Pairs, -1, First, Value - Witness).

column_total_(Rows, Kind, Total, N, Next) :-
    findall(Item, (member(row(Items), Rows), nth1(N, Items, Item)), Column),
    total_(Kind, Column, Total), Next is N + 1.

best_([], _, Best, Best).
best_([Value - Witness | Pairs], Sign, Value0 - Witness0, Best) :-
    (   Sign * Value > Sign * Value0
    ->  best_(Pairs, Sign, Value - Witness, Best)
    ;   best_(Pairs, Sign, Value0 - Witness0, Best)
    ).

maplist(_, []).
maplist(Goal, [A | As]) :- call(Goal, A), maplist(Goal, As).
maplist(_, [], []).
maplist(Goal, [A | As], [B | Bs]) :- call(Goal, A, B), maplist(Goal, As, Bs).
maplist(_, [], [], []).
maplist(Goal, [A | As], [B | Bs], [C | Cs]) :- call(Goal, A, B, C), maplist(Goal, As, Bs, Cs).
maplist(_, [], [], [], []).
maplist(Goal, [A | As], [B | Bs], [C | Cs], [D | Ds]) :-
    call(Goal, A, B, C, D), maplist(Goal, As, Bs, Cs, Ds).
maplist(_, [], [], [], [], []).
maplist(Goal, [A | As], [B | Bs], [C | Cs], [D | Ds], [E | Es]) :-
    call(Goal, A, B, C, D, E), maplist(Goal, As, Bs, Cs, Ds, Es).
maplist(_, [], [], [], [], [], []).
maplist(Goal, [A | As], [B | Bs], [C | Cs], [D | Ds], [E | Es], [F | Fs]) :-
    call(Goal, A, B, C, D, E, F), maplist(Goal, As, Bs, Cs, Ds, Es, Fs).

foldl(_, [], Value, Value).
foldl(Goal, [A | As], V0, V) :- call(Goal, A, V0, V1), foldl(Goal, As, V1, V).
foldl(_, [], [], Value, Value).
foldl(Goal, [A | As], [B | Bs], V0, V) :- call(Goal, A, B, V0, V1), foldl(Goal, As, Bs, V1, V).
foldl(_, [], [], [], Value, Value).
foldl(Goal, [A | As], [B | Bs], [C | Cs], V0, V) :-
    call(Goal, A, B, C, V0, V1), foldl(Goal, As, Bs, Cs, V1, V).

scanl(_, [], Value, [Value]).
scanl(Goal, [A | As], V0, [V0 | Values]) :- call(Goal, A, V0, V1), scanl(Goal, As, V1, Values).

include(Goal, Items, Kept) :- partition(Goal, Items, Kept, _).
exclude(Goal, Items, Kept) :- partition(Goal, Items, _, Kept).

partition(_, [], [], []).
partition(Goal, [X | Xs], In, Out) :-
    ( call(Goal, X) -> In = [X | In1], Out = Out1 ; In = In1, Out = [X | Out1] ),
    partition(Goal, Xs, In1, Out1).

partition(_, [], [], [], []).
partition(Goal, [X | Xs], Less, Equal, Greater) :-
    call(Goal, X, Order),
    (   Order == (<) -> Less = [X | L], Equal = E, Greater = G
    ;   Order == (=) -> Less = L, Equal = [X | E], Greater = G
    ;   Less = L, Equal = E, Greater = [X | G]
    ),
    partition(Goal, Xs, L, E, G).

convlist(_, [], []).
convlist(Goal, [X | Xs], Ys) :- ( call(Goal, X, Y) -> Ys = [Y | Rest] ; Ys = Rest ), convlist(Goal, Xs, Rest).

% A merge sort. Of two items that the goal calls equal, the second is dropped.
predsort(Goal, Items, Sorted) :-
    must_be(list, Items), length(Items, Length),
    (   Length < 2
    ->  Sorted = Items
    ;   Half is Length // 2, length(Front, Half), append(Front, Back, Items),
        predsort(Goal, Front, Left), predsort(Goal, Back, Right),
        merge_by_(Left, Right, Goal, Merged), !, Sorted = Merged
    ).

merge_by_([], Ys, _, Ys) :- !.
merge_by_(Xs, [], _, Xs) :- !.
merge_by_([X | Xs], [Y | Ys], Goal, Merged) :-
    call(Goal, Order, X, Y), !,
    (   Order = (<) -> Merged = [X | Rest], merge_by_(Xs, [Y | Ys], Goal, Rest)
    ;   Order = (>) -> Merged = [Y | Rest], merge_by_([X | Xs], Ys, Goal, Rest)
    ;   Order = (=), merge_by_([X | Xs], Ys, Goal, Merged)
    ).
