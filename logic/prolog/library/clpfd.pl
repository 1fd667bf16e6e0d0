% The parts of library(clpfd) that are made of other constraints. See clpfd/predicates.py.

label(Xs) :- labeling([], Xs).
indomain(X) :- labeling([], [X]).

sum(Xs, Relation, Total) :-
    must_be(list, Xs), fd_ones_(Xs, Ones), scalar_product(Ones, Xs, Relation, Total).
fd_ones_([], []).
fd_ones_([_ | Xs], [1 | Ones]) :- fd_ones_(Xs, Ones).

chain(Xs, Relation) :-
    must_be(list, Xs), must_be(nonvar, Relation),
    ( memberchk(Relation, [#=, #<, #=<, #>, #>=]) -> true ; domain_error(chain_relation, Relation) ),
    ( Xs = [First | Rest] -> fd_chain_(Rest, First, Relation) ; true ).
fd_chain_([], _, _).
fd_chain_([Y | Ys], X, Relation) :- call(Relation, X, Y), fd_chain_(Ys, Y, Relation).

transpose(Rows, Columns) :-
    must_be(list, Rows), maplist(must_be(list), Rows),
    ( Rows = [First | _] -> fd_columns_(First, Rows, Columns) ; Columns = [] ).
fd_columns_([], Rows, []) :- maplist(=([]), Rows).
fd_columns_([_ | More], Rows, [Column | Columns]) :-
    fd_heads_(Rows, Column, Tails), fd_columns_(More, Tails, Columns).
fd_heads_([], [], []).
fd_heads_([[X | Xs] | Rows], [X | Column], [Xs | Tails]) :- fd_heads_(Rows, Column, Tails).

zcompare(Order, A, B) :-
    (   integer(A), integer(B), var(Order) -> compare(Order, A, B)
    ;   A == B, var(Order) -> Order = (=)
    ;   '$fd_on_order'(Order, A, B),
        ( var(Order) -> fd_sign_(A #< B, Order, <), fd_sign_(A #> B, Order, >), fd_sign_(A #= B, Order, =) ; true )
    ).
fd_sign_(Comparison, Order, Sign) :- Comparison #<==> Holds, '$fd_if'(Holds, Order, Sign).

global_cardinality(Xs, Counts) :- '$fd_cardinality'(Xs, Counts, domain).
global_cardinality(Xs, Counts, Options) :-
    must_be(list, Options),
    ( memberchk(consistency(How), Options) -> true ; How = domain ),
    '$fd_cardinality'(Xs, Counts, How),
    (   memberchk(cost(Total, Matrix), Options)
    ->  pairs_keys(Counts, Keys), maplist(fd_cost_(Keys), Xs, Matrix, Costs), sum(Costs, #=, Total)
    ;   true
    ).
fd_cost_(Keys, X, Prices, Cost) :- element(Place, Keys, X), element(Place, Prices, Cost).

% ---- scheduling and packing

serialized(Starts, Durations) :-
    must_be(list, Durations), maplist(must_be(integer), Durations), maplist(=<(0), Durations),
    pairs_keys_values(Tasks, Starts, Durations), fd_each_pair_(Tasks, fd_one_first_).
fd_one_first_(S - D, T - E) :- S + D #=< T #\/ T + E #=< S.

disjoint2(Rectangles) :- must_be(list, Rectangles), fd_each_pair_(Rectangles, fd_clear_of_).
fd_clear_of_(A, B) :-
    A =.. [_, X, W, Y, H], B =.. [_, U, V, Z, G],
    fd_no_corner_(X, W, U, Y + H #=< Z #\/ Z + G #=< Y), fd_no_corner_(U, V, X, Y + H #=< Z #\/ Z + G #=< Y),
    fd_no_corner_(Y, H, Z, X + W #=< U #\/ U + V #=< X), fd_no_corner_(Z, G, Y, X + W #=< U #\/ U + V #=< X).
% If one starts within the other along one axis, they are apart along the other.
fd_no_corner_(Start, Length, Other, Apart) :- Start #=< Other #/\ Other #< Start + Length #==> Apart.

fd_each_pair_([], _).
fd_each_pair_([X | Xs], Goal) :- maplist(call(Goal, X), Xs), fd_each_pair_(Xs, Goal).

cumulative(Tasks) :- cumulative(Tasks, []).
cumulative(Tasks, Options) :-
    must_be(list, Tasks), must_be(list, Options),
    (   Options = [] -> Limit = 1
    ;   Options = [limit(Limit)] -> must_be(integer, Limit)
    ;   domain_error(cumulative_options_empty_or_limit, Options)
    ),
    (   Tasks = [task(Start, _, End, _, _) | _]
    ->  foldl(fd_task_, Tasks, span(Start, End, 0), span(Starts, Ends, Work)),
        First #= Starts, Last #= Ends, Area #= Work,
        Shortest #= (Area + Limit - 1) // Limit, First + Shortest #=< Last,
        fd_inf(First, From), fd_sup(Last, To),
        ( integer(From), integer(To) -> fd_load_(From, To, Tasks, Limit) ; instantiation_error(Tasks) )
    ;   Tasks = []
    ).
fd_task_(task(S, D, E, Use, _), span(First, Last, Work), span(min(S, First), max(E, Last), Work + Area)) :-
    D #> 0, Use #>= 0, E #= S + D, Area #= D * Use.
fd_load_(Time, To, Tasks, Limit) :-
    (   Time < To
    ->  maplist(fd_use_at_(Time), Tasks, Uses), sum(Uses, #=<, Limit),
        Next is Time + 1, fd_load_(Next, To, Tasks, Limit)
    ;   true
    ).
fd_use_at_(Time, task(S, _, E, Use, _), Now) :- S #=< Time #/\ Time #< E #<==> Running, Now #= Running * Use.

% ---- a sequence that a finite automaton accepts

automaton(Symbols, Nodes, Arcs) :-
    must_be(list, Symbols), must_be(list, Nodes), must_be(list, Arcs),
    findall(Node, ( member(arc(A, _, B), Arcs), member(Node, [A, B]) ; member(End, Nodes), arg(1, End, Node) ), All),
    list_to_set(All, Names),
    findall([I, Symbol, J], ( member(arc(A, Symbol, B), Arcs), nth0(I, Names, A), nth0(J, Names, B) ), Moves),
    findall([I], ( member(source(A), Nodes), nth0(I, Names, A) ), Sources),
    findall([I], ( member(sink(A), Nodes), nth0(I, Names, A) ), Sinks),
    foldl(fd_move_, Symbols, Steps, First, Last),
    tuples_in([[First]], Sources), tuples_in([[Last]], Sinks), tuples_in(Steps, Moves).
fd_move_(Symbol, [From, Symbol, To], From, To).
