% Course-style CLP(FD) programs, which bench_clpfd.py runs unchanged here and in SWI-Prolog.
:- use_module(library(clpfd)).

sudoku(Name, Rows) :-
    grid(Name, Text), atom_chars(Text, Chars), maplist(cell, Chars, Cells), Cells ins 1..9,
    length(Rows, 9), maplist(same_length(Rows), Rows), append(Rows, Cells),
    transpose(Rows, Columns), maplist(all_distinct, Rows), maplist(all_distinct, Columns),
    bands(Rows), labeling([ff], Cells).
weak_sudoku(Name, Rows) :-
    grid(Name, Text), atom_chars(Text, Chars), maplist(cell, Chars, Cells), Cells ins 1..9,
    length(Rows, 9), maplist(same_length(Rows), Rows), append(Rows, Cells),
    transpose(Rows, Columns), maplist(all_different, Rows), maplist(all_different, Columns),
    boxes(Rows, Boxes), maplist(all_different, Boxes), labeling([ff], Cells).
cell('.', _) :- !.
cell(Char, N) :- atom_number(Char, N).
bands(Rows) :- boxes(Rows, Boxes), maplist(all_distinct, Boxes).
boxes([], []).
boxes([[], [], [] | Rows], Boxes) :- boxes(Rows, Boxes).
boxes([[A, B, C | R1], [D, E, F | R2], [G, H, I | R3] | Rows], [[A, B, C, D, E, F, G, H, I] | Boxes]) :-
    boxes([R1, R2, R3 | Rows], Boxes).
grid(easy, '..3.2.6..9..3.5..1..18.64....81.29..7.......8..67.82....26.95..8..2.3..9..5.1.3..').
grid(hard, '8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4..').

queens(N, Options, Qs) :- length(Qs, N), Qs ins 1..N, safe(Qs), labeling(Options, Qs).
safe([]).
safe([Q | Qs]) :- no_attack(Qs, Q, 1), safe(Qs).
no_attack([], _, _).
no_attack([Q | Qs], Q0, D) :- Q0 #\= Q, abs(Q0 - Q) #\= D, E #= D + 1, no_attack(Qs, Q0, E).

send(Letters) :-
    Letters = [S, E, N, D, M, O, R, Y], Letters ins 0..9, all_different(Letters), S #\= 0, M #\= 0,
    1000*S + 100*E + 10*N + D + 1000*M + 100*O + 10*R + E #= 10000*M + 1000*O + 100*N + 10*E + Y,
    label(Letters).
donald(Letters) :-
    Letters = [D, O, N, A, L, G, E, R, B, T], Letters ins 0..9, all_different(Letters),
    D #\= 0, G #\= 0, R #\= 0,
    100000*D + 10000*O + 1000*N + 100*A + 10*L + D + 100000*G + 10000*E + 1000*R + 100*A + 10*L + D
        #= 100000*R + 10000*O + 1000*B + 100*E + 10*R + T,
    label(Letters).

magic_square(Cells) :-
    length(Rows, 4), maplist(same_length(Rows), Rows), append(Rows, Cells), Cells ins 1..16,
    all_different(Cells), transpose(Rows, Columns),
    Rows = [[A, _, _, E], [_, B, F, _], [_, G, C, _], [H, _, _, D]],
    append([Rows, Columns, [[A, B, C, D], [E, F, G, H]]], Lines),
    maplist(line, Lines), labeling([ff], Cells).
line(Cells) :- sum(Cells, #=, 34).

golomb(N, Marks) :-
    length(Marks, N), Marks = [0 | _], Top is N * N, Marks ins 0..Top, chain(Marks, #<),
    gaps(Marks, Gaps), all_different(Gaps), last(Marks, Last), labeling([min(Last)], Marks).
gaps([], []).
gaps([M | Ms], Gaps) :- maplist(gap(M), Ms, Mine), gaps(Ms, Others), append(Mine, Others, Gaps).
gap(A, B, Gap) :- Gap #= B - A.

magic_series(N, Xs) :- length(Xs, N), Top is N - 1, Xs ins 0..Top, counts(Xs, 0, Xs), label(Xs).
counts([], _, _).
counts([C | Cs], I, Xs) :- maplist(is_it(I), Xs, Bs), sum(Bs, #=, C), J is I + 1, counts(Cs, J, Xs).
is_it(I, X, B) :- X #= I #<==> B.
