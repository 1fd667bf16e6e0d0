% Ordered sets, which are sorted lists without repeats, and association lists, which are AVL trees.

list_to_ord_set(List, Set) :- sort(List, Set).
is_ordset(Set) :- is_list(Set), sort(Set, Sorted), Set == Sorted.
ord_empty([]).
ord_memberchk(X, [Y | Ys]) :- ( X == Y -> true ; X @> Y, ord_memberchk(X, Ys) ).
ord_add_element(Set, X, More) :- ord_union(Set, [X], More).
ord_insert(Set, X, More) :- ord_union(Set, [X], More).
ord_del_element(Set, X, Fewer) :- ord_subtract(Set, [X], Fewer).
ord_selectchk(X, Set, Fewer) :- ord_memberchk(X, Set), ord_del_element(Set, X, Fewer).
ord_union(Xs, Ys, Either) :- append(Xs, Ys, All), sort(All, Either).
ord_union(Sets, Any) :- append(Sets, All), sort(All, Any).
ord_union(Xs, Ys, Either, New) :- ord_union(Xs, Ys, Either), ord_subtract(Ys, Xs, New).
ord_intersection(Xs, Ys, Both) :- ord_split_(Xs, Ys, Both, _).
ord_subtract(Xs, Ys, Left) :- ord_split_(Xs, Ys, _, Left).
ord_subset(Xs, Ys) :- ord_split_(Xs, Ys, _, []).
ord_disjoint(Xs, Ys) :- ord_split_(Xs, Ys, [], _).
ord_intersect(Xs, Ys) :- \+ ord_disjoint(Xs, Ys).
ord_seteq(Xs, Ys) :- Xs == Ys.
ord_symdiff(Xs, Ys, Apart) :-
    ord_subtract(Xs, Ys, Left), ord_subtract(Ys, Xs, Right), ord_union(Left, Right, Apart).

% The items of the first set that are in the second, and those that are not.
ord_split_([], _, [], []).
ord_split_([X | Xs], Ys, In, Out) :-
    (   Ys = [Y | Later], X @>= Y
    ->  (   X == Y
        ->  In = [X | Rest], ord_split_(Xs, Later, Rest, Out)
        ;   ord_split_([X | Xs], Later, In, Out)
        )
    ;   Out = [X | Rest], ord_split_(Xs, Ys, In, Rest)
    ).

% A tree is t, or t(Key, Value, Height, Left, Right).

empty_assoc(t).
is_assoc(Tree) :- nonvar(Tree), height_(Tree, _).

get_assoc(Key, Tree, Value) :- must_be(assoc, Tree), look_up_(Tree, Key, Value).
look_up_(t(K, V, _, Left, Right), Key, Value) :-
    ( Key == K -> Value = V ; Key @< K -> look_up_(Left, Key, Value) ; look_up_(Right, Key, Value) ).

put_assoc(Key, Tree, Value, New) :- must_be(assoc, Tree), put_(Tree, Key, Value, New).
put_(t, Key, Value, t(Key, Value, 1, t, t)).
put_(t(K, V, Height, Left, Right), Key, Value, New) :-
    (   Key == K -> New = t(K, Value, Height, Left, Right)
    ;   Key @< K -> put_(Left, Key, Value, Side), balanced_(K, V, Side, Right, New)
    ;   put_(Right, Key, Value, Side), balanced_(K, V, Left, Side, New)
    ).

del_assoc(Key, t(K, V, _, Left, Right), Value, New) :-
    (   Key @< K -> del_assoc(Key, Left, Value, Side), balanced_(K, V, Side, Right, New)
    ;   Key @> K -> del_assoc(Key, Right, Value, Side), balanced_(K, V, Left, Side, New)
    ;   del_min_assoc(Right, K1, V1, Side) -> Value = V, balanced_(K1, V1, Left, Side, New)
    ;   Value = V, New = Left
    ).

del_min_assoc(Tree, Key, Value, New) :- min_assoc(Tree, Key, Value), without_min_(Tree, New).
without_min_(t(K, V, _, Left, Right), New) :-
    ( Left == t -> New = Right ; without_min_(Left, Side), balanced_(K, V, Side, Right, New) ).
del_max_assoc(Tree, Key, Value, New) :- max_assoc(Tree, Key, Value), del_assoc(Key, Tree, _, New).

min_assoc(t(K, V, _, Left, _), Key, Value) :-
    ( Left == t -> Key = K, Value = V ; min_assoc(Left, Key, Value) ).
max_assoc(t(K, V, _, _, Right), Key, Value) :-
    ( Right == t -> Key = K, Value = V ; max_assoc(Right, Key, Value) ).

height_(t, 0).
height_(t(_, _, Height, _, _), Height).

node_(K, V, Left, Right, t(K, V, Height, Left, Right)) :-
    height_(Left, L), height_(Right, R), Height is max(L, R) + 1.

% A node, rotated if one side is two higher than the other.
balanced_(K, V, Left, Right, Tree) :-
    height_(Left, L), height_(Right, R),
    (   L > R + 1 -> rotate_right_(Left, K, V, Right, Tree)
    ;   R > L + 1 -> rotate_left_(Right, K, V, Left, Tree)
    ;   Height is max(L, R) + 1, Tree = t(K, V, Height, Left, Right)
    ).

rotate_right_(t(K1, V1, _, Outer, Inner), K, V, Right, Tree) :-
    height_(Outer, O), height_(Inner, I),
    (   O >= I
    ->  node_(K, V, Inner, Right, New), node_(K1, V1, Outer, New, Tree)
    ;   Inner = t(K2, V2, _, A, B),
        node_(K1, V1, Outer, A, Low), node_(K, V, B, Right, High), node_(K2, V2, Low, High, Tree)
    ).

rotate_left_(t(K1, V1, _, Inner, Outer), K, V, Left, Tree) :-
    height_(Outer, O), height_(Inner, I),
    (   O >= I
    ->  node_(K, V, Left, Inner, New), node_(K1, V1, New, Outer, Tree)
    ;   Inner = t(K2, V2, _, A, B),
        node_(K, V, Left, A, Low), node_(K1, V1, B, Outer, High), node_(K2, V2, Low, High, Tree)
    ).

list_to_assoc(Pairs, Tree) :-
    must_be(list, Pairs), pairs_keys(Pairs, Keys),
    ( is_set(Keys) -> put_all_(Pairs, t, Tree) ; domain_error(unique_key_pairs, Pairs) ).
ord_list_to_assoc(Pairs, Tree) :- list_to_assoc(Pairs, Tree).
put_all_([], Tree, Tree).
put_all_([K - V | Pairs], Tree0, Tree) :- put_(Tree0, K, V, Tree1), put_all_(Pairs, Tree1, Tree).

assoc_to_list(Tree, Pairs) :- must_be(assoc, Tree), in_order_(Tree, Pairs, []).
in_order_(t, Pairs, Pairs).
in_order_(t(K, V, _, Left, Right), Pairs, Rest) :-
    in_order_(Left, Pairs, [K - V | Later]), in_order_(Right, Later, Rest).

assoc_to_keys(Tree, Keys) :- assoc_to_list(Tree, Pairs), pairs_keys(Pairs, Keys).
assoc_to_values(Tree, Values) :- assoc_to_list(Tree, Pairs), pairs_values(Pairs, Values).
gen_assoc(Key, Tree, Value) :- assoc_to_list(Tree, Pairs), member(Key - Value, Pairs).
map_assoc(Goal, Tree) :- assoc_to_values(Tree, Values), maplist(Goal, Values).
map_assoc(_, t, t).
map_assoc(Goal, t(K, V, Height, L, R), t(K, W, Height, L1, R1)) :-
    map_assoc(Goal, L, L1), call(Goal, V, W), map_assoc(Goal, R, R1).
