% Grammar rules. Each nonterminal gains two arguments: the words before it, and the words after it.

dcg_translate_rule((Left --> Body), (Head :- Goal)) :-
    (   nonvar(Left), Left = (Name, PutBack)
    ->  nonterminal_(Name, S0, S, Head), dcg_body_(Body, S0, S1, Read),
        dcg_body_(PutBack, S, S1, Back), Goal = (Read, Back)
    ;   nonterminal_(Left, S0, S, Head), dcg_body_(Body, S0, S, Goal)
    ).

dcg_body_(Body, S0, S, phrase(Body, S0, S)) :- var(Body), !.
dcg_body_((A, B), S0, S, (GA, GB)) :- !, dcg_body_(A, S0, S1, GA), dcg_body_(B, S1, S, GB).
dcg_body_((A ; B), S0, S, (GA ; GB)) :- !, dcg_body_(A, S0, S, GA), dcg_body_(B, S0, S, GB).
dcg_body_('|'(A, B), S0, S, Goal) :- !, dcg_body_((A ; B), S0, S, Goal).
dcg_body_((A -> B), S0, S, (GA -> GB)) :- !, dcg_body_(A, S0, S1, GA), dcg_body_(B, S1, S, GB).
dcg_body_(\+ A, S0, S, (\+ GA, S = S0)) :- !, dcg_body_(A, S0, _, GA).
dcg_body_({Goal}, S0, S, (Goal, S = S0)) :- !.
dcg_body_(!, S0, S, (!, S = S0)) :- !.
dcg_body_([], S0, S, S0 = S) :- !.
dcg_body_([Word | Words], S0, S, S0 = List) :- !, must_be(list, Words), append([Word | Words], S, List).
dcg_body_(Text, S0, S, Goal) :- string(Text), !, string_codes(Text, Codes), dcg_body_(Codes, S0, S, Goal).
dcg_body_(Name, S0, S, Goal) :- nonterminal_(Name, S0, S, Goal).

nonterminal_(Name, S0, S, Goal) :-
    must_be(callable, Name), Name =.. Parts, append(Parts, [S0, S], All), Goal =.. All.

phrase(Body, Words) :- phrase(Body, Words, []).
phrase(Body, Words, Rest) :-
    must_be(nonvar, Body), words_(Words), words_(Rest),
    dcg_body_(Body, S0, S, Goal), S0 = Words, S = Rest, call(Goal).
words_(List) :- ( ( var(List) ; List = [] ; List = [_ | _] ) -> true ; type_error(list, List) ).

expand_term(Term, Expanded) :-
    ( nonvar(Term), Term = (_ --> _) -> dcg_translate_rule(Term, Expanded) ; Expanded = Term ).
