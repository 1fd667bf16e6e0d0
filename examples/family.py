"""A knowledge base that answers, changes its mind, and explains itself."""

from peaslab.logic import KnowledgeBase

kb = KnowledgeBase.from_text(r"""
    parent(ann, bob).  parent(bob, cy).  parent(bob, di).

    ancestor(X, Y) :- parent(X, Y).
    ancestor(X, Z) :- ancestor(X, Y), parent(Y, Z).
    youngest(X) :- parent(_, X), \+ parent(X, _).
""")

print(list(kb.ask("ancestor(ann, Who)")))
print(kb.why("ancestor(ann, di)"))

kb.tell("parent(di, ed)")
print(list(kb.ask("youngest(Who)")))
print(kb.why_not("youngest(di)"))
