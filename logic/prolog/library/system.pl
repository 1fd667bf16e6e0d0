% Declarations, terms as text, random choices and counters.

% All predicates share one module, and these have nothing to do.
module(_, Exports) :- forall(member(op(Priority, Kind, Name), Exports), op(Priority, Kind, Name)).
use_module(Library, _) :- use_module(Library).
meta_predicate(_).
mode(_).
arithmetic_function(_).
style_check(_).
encoding(_).
garbage_collect.
debug(_, _, _).
initialization(Goal) :- once(Goal).

print_message(Kind, Message) :-
    (   memberchk(Kind, [silent, informational, debug]) -> true
    ;   Message = format(Text, Arguments) -> format(user_error, Text, Arguments), nl(user_error)
    ;   print(user_error, Message), nl(user_error)
    ).

current_output(user_output).
current_input(user_input).
flush_output(_) :- flush_output.
read_term(Term, _) :- read(Term).
read(user_input, Term) :- read(Term).
get_code(Code) :- get_char(Char), ( Char == end_of_file -> Code = -1 ; char_code(Char, Code) ).
get0(Code) :- get_code(Code).
read_line_to_codes(Stream, Codes) :-
    read_line_to_string(Stream, Line), ( string(Line) -> string_codes(Line, Codes) ; Codes = Line ).

term_to_atom(Term, Atom) :-
    (   var(Atom)
    ->  '$text_of_term'(Term, Atom)
    ;   atom_to_term(Atom, Read, _), Term = Read
    ).
term_string(Term, String) :-
    ( var(String) -> term_to_atom(Term, Atom), atom_string(Atom, String) ; term_to_atom(Term, String) ).
read_term_from_atom(Atom, Term, _) :- atom_to_term(Atom, Term, _).
text_concat(A, B, Whole) :-
    ( ( string(A) ; string(B) ; string(Whole) ) -> string_concat(A, B, Whole) ; atom_concat(A, B, Whole) ).
string_to_list(String, Codes) :- string_codes(String, Codes).
atomics_to_string(Parts, String) :- atomic_list_concat(Parts, Atom), atom_string(Atom, String).
normalize_space(Output, Text) :-
    split_string(Text, " \t\n", " \t\n", Words), atomic_list_concat(Words, ' ', Spaced),
    format(Output, "~w", [Spaced]).

compound_name_arguments(Term, Name, Arguments) :-
    ( var(Term) -> true ; must_be(compound, Term) ), Term =.. [Name | Arguments].
compound_name_arity(Term, Name, Arity) :-
    ( var(Term) -> true ; must_be(compound, Term) ), functor(Term, Name, Arity).
numbervars(Term) :- numbervars(Term, 0, _).
sub_term(Term, Term).
sub_term(Part, Term) :- compound(Term), arg(_, Term, Argument), sub_term(Part, Argument).
current_predicate(Name, Head) :-
    ( nonvar(Head) -> functor(Head, Name, Arity) ; true ),
    current_predicate(Name / Arity), functor(Head, Name, Arity).
divmod(N, D, Quotient, Remainder) :- Quotient is N div D, Remainder is N mod D.

write_canonical(Term) :-
    \+ \+ ( lettered_(Term), write_term(Term, [quoted(true), ignore_ops(true), numbervars(true)]) ).
display(Term) :- write_term(Term, [quoted(true), ignore_ops(true)]).

% The forerunner of format/2, which older courses use.
writef(Text) :- writef(Text, []).
writef(Text, Arguments) :- atom_chars(Text, Chars), writef_(Chars, Arguments).
writef_([], _).
writef_([Char | Chars], Arguments) :-
    (   Char == '%', writef_directive_(Chars, Rest, Arguments, Left) -> writef_(Rest, Left)
    ;   Char == '\\', Chars = [Letter | Rest],
        memberchk(Letter - Meant, [n - '\n', l - '\n', r - '\r', t - '\t', '\\' - '\\', '%' - '%'])
    ->  write(Meant), writef_(Rest, Arguments)
    ;   write(Char), writef_(Chars, Arguments)
    ).
writef_directive_([f | Rest], Rest, Left, Left).
writef_directive_([r | Rest], Rest, [X, Times | Left], Left) :- forall(between(1, Times, _), write(X)).
writef_directive_([Letter | Rest], Rest, [X | Left], Left) :-
    memberchk(Letter - As, [w - "~w", t - "~p", d - "~q", p - "~p", s - "~s", n - "~c"]), format(As, [X]).
writef_directive_(Chars, Rest, [X | Left], Left) :-
    append(Digits, [Side | Rest], Chars), \+ char_type(Side, digit), !, Digits \== [],
    number_chars(Width, Digits), downcase_atom(Side, Lower),
    format(atom(Text), "~w", [X]), atom_length(Text, Length), Room is max(Width - Length, 0),
    memberchk(Lower - After, [l - Room, r - 0, c - Room // 2]),
    tab(Room - After), write(Text), tab(After).

% Name the variables A, B, C and so on, but _ for one that is written only once.
lettered_(Term) :-
    findall(Term - Once, lone_variables_(Term, Once), [Term - Once]),
    maplist(=('$VAR'('_')), Once), numbervars(Term, 0, _).
lone_variables_(Term, Once) :-
    occurrences_(Term, All, []), msort(All, Sorted), clumped(Sorted, Counts),
    include([_ - N]>>(N =:= 1), Counts, Lone), pairs_keys(Lone, Once).
occurrences_(Term, All, Rest) :-
    ( var(Term) -> All = [Term | Rest] ; Term =.. [_ | Arguments], foldl(occurrences_, Arguments, All, Rest) ).

portray_clause(Clause) :- \+ \+ ( copy_term_nat(Clause, Copy), lettered_(Copy), portray_(Copy) ).
portray_(Clause) :-
    (   Clause = (Head :- Body), Body \== true
    ->  spaced_(Head), write(' :-\n    '), portray_body_(Body, 4)
    ;   Clause = (Head :- true) -> spaced_(Head)
    ;   spaced_(Clause)
    ),
    write('.\n').
portray_body_((A, B), Indent) :- !, portray_body_(A, Indent), write(',\n'), tab(Indent), portray_body_(B, Indent).
portray_body_(Goal, Indent) :-
    ( Goal = (_ ; _) ; Goal = (_ -> _) ), !,
    write('(   '), portray_branches_(Goal, Indent), nl, tab(Indent), write(')').
portray_body_(\+ Goal, Indent) :- Goal \= (_, _), !, write('\\+ '), portray_body_(Goal, Indent + 3).
portray_body_(Goal, _) :- spaced_(Goal).
portray_branches_((A ; B), Indent) :- !,
    portray_branches_(A, Indent), nl, tab(Indent), write(';   '), portray_branches_(B, Indent).
portray_branches_((A -> B), Indent) :- !,
    portray_body_(A, Indent + 4), nl, tab(Indent), write('->  '), portray_body_(B, Indent + 4).
portray_branches_(Goal, Indent) :- portray_body_(Goal, Indent + 4).
spaced_(Term) :- write_term(Term, [quoted(true), numbervars(true), spacing(next_argument), priority(999)]).

listing :- listing(_ / _).
listing(Wanted) :-
    ( Wanted = Name / Arity -> true ; Name = Wanted ),
    forall(current_predicate(Name / Arity), list_predicate_(Name, Arity)).
list_predicate_(Name, Arity) :-
    functor(Head, Name, Arity),
    ( predicate_property(Head, dynamic) -> format(":- dynamic ~q/~w.~n~n", [Name, Arity]) ; true ),
    forall(clause(Head, Body), portray_clause((Head :- Body))), nl.

random(X) :- X is random_float.
random(Low, High, X) :-
    (   integer(Low), integer(High)
    ->  Low < High, X is Low + random(High - Low)
    ;   X is Low + random_float * (High - Low)
    ).
random_between(Low, High, X) :- Low =< High, X is Low + random(High - Low + 1).
random_member(X, List) :- random_select(X, List, _).
random_select(X, List, Rest) :-
    length(List, Length), Length > 0, Index is random(Length), nth0(Index, List, X, Rest).
random_permutation(List, Shuffled) :-
    map_list_to_pairs([_, Key]>>random(Key), List, Pairs), keysort(Pairs, Sorted), pairs_values(Sorted, Shuffled).
maybe :- random_float < 0.5.

flag(Name, Old, New) :-
    atom_concat('$flag ', Name, Key),
    catch(nb_getval(Key, Held), error(existence_error(_, _), _), Held = 0),
    Old = Held, ( atom(New) -> Value = New ; Value is New ), nb_setval(Key, Value).
gensym(Base, Atom) :-
    atom_concat('$gensym ', Base, Name), flag(Name, N, N + 1), M is N + 1, atom_concat(Base, M, Atom).
