% Checking arguments, and throwing ISO's errors.

must_be(Type, X) :-
    (   is_of_type(Type, X) -> true
    ;   var(X) -> instantiation_error(X)
    ;   Type == list, is_of_type(list_or_partial_list, X) -> instantiation_error(X)
    ;   Type == ground -> instantiation_error(X)
    ;   memberchk(Type, [nonneg, positive_integer]), \+ integer(X) -> type_error(integer, X)
    ;   memberchk(Type, [oneof(_), between(_, _)]) -> domain_error(Type, X)
    ;   type_error(Type, X)
    ).

is_of_type(integer, X) :- integer(X).
is_of_type(nonvar, X) :- nonvar(X).
is_of_type(list, X) :- is_list(X).
is_of_type(assoc, X) :- is_assoc(X).
is_of_type(nonneg, X) :- integer(X), X >= 0.
is_of_type(positive_integer, X) :- integer(X), X > 0.
is_of_type(callable, X) :- callable(X).
is_of_type(atom, X) :- atom(X).
is_of_type(atomic, X) :- atomic(X).
is_of_type(number, X) :- number(X).
is_of_type(ground, X) :- ground(X).
is_of_type(boolean, X) :- ( X == true -> true ; X == false ).
is_of_type(oneof(Values), X) :- nonvar(X), memberchk(X, Values).
is_of_type(between(Low, High), X) :- number(X), X >= Low, X =< High.
is_of_type(list_or_partial_list, X) :- \+ \+ ( append(X, [], _) -> true ).
is_of_type(Type, X) :- other_type_(Type, X).
other_type_(var, X) :- var(X).
other_type_(float, X) :- float(X).
other_type_(string, X) :- string(X).
other_type_(compound, X) :- compound(X).
other_type_(any, _).
other_type_(list(Type), Xs) :- is_list(Xs), all_of_type_(Xs, Type).
all_of_type_([], _).
all_of_type_([X | Xs], Type) :- is_of_type(Type, X), !, all_of_type_(Xs, Type).

instantiation_error(_) :- throw(error(instantiation_error, _)).
type_error(Type, X) :- throw(error(type_error(Type, X), _)).
domain_error(Domain, X) :- throw(error(domain_error(Domain, X), _)).
existence_error(Kind, X) :- throw(error(existence_error(Kind, X), _)).
permission_error(Action, Kind, X) :- throw(error(permission_error(Action, Kind, X), _)).
assertion(Goal) :- ( \+ \+ call(Goal) -> true ; throw(error(assertion_failed(Goal), _)) ).
