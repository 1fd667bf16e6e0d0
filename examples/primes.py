"""Primes as a relation: one goal tests numbers, lists them, and finds pairs."""

from peaslab.logic import addo, betweeno, factorso, membero, primeo, run, var

p, q = var(), var()

numbers = (12, 14, 15, 19, 20, 21, 22, 23, 29, 30, 41, 44, 52, 62, 65, 85)
print("Primes in the list:", run(0, p, membero(p, numbers), primeo(p)))
print("The first fifteen: ", run(15, p, primeo(p)))
print("Twin primes:       ", run(5, (p, q), primeo(p), addo(p, 2, q), primeo(q)))

goldbach = primeo(p), primeo(q), addo(p, q, 100), betweeno(2, 50, p)  # in any order
print("Pairs that make 100:", run(0, (p, q), *goldbach))
print("The factors of 561:", run(1, q, factorso(561, q))[0])
