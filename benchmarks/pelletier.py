"""Problems 1 to 46 of F. J. Pelletier's seventy-five for testing theorem provers, and translations.

In each problem the last sentence is the conclusion. The tests also use these.
"""

from peaslab.logic.firstorder import parse
from peaslab.logic.firstorder.terms import TermVariable

PROBLEMS = {
    1: ["(P => Q) <=> (~Q => ~P)"],
    2: ["~~P <=> P"],
    3: ["~(P => Q) => (Q => P)"],
    4: ["(~P => Q) <=> (~Q => P)"],
    5: ["(P | Q => P | R) => P | (Q => R)"],
    6: ["P | ~P"],
    7: ["P | ~~~P"],
    8: ["((P => Q) => P) => P"],
    9: ["(P | Q) & (~P | Q) & (P | ~Q) => ~(~P | ~Q)"],
    10: ["Q => R", "R => P & Q", "P => Q | R", "P <=> Q"],
    11: ["P <=> P"],
    12: ["((P <=> Q) <=> R) <=> (P <=> (Q <=> R))"],
    13: ["P | (Q & R) <=> (P | Q) & (P | R)"],
    14: ["(P <=> Q) <=> (Q | ~P) & (~Q | P)"],
    15: ["(P => Q) <=> ~P | Q"],
    16: ["(P => Q) | (Q => P)"],
    17: ["(P & (Q => R) => S) <=> (~P | Q | S) & (~P | ~R | S)"],
    18: ["∃y ∀x (F(y) => F(x))"],
    19: ["∃x ∀y ∀z ((P(y) => Q(z)) => (P(x) => Q(x)))"],
    20: [
        "(∀x ∀y ∃z ∀w (P(x) & Q(y) => R(z) & S(w))) => ((∃x ∃y (P(x) & Q(y))) => (∃z R(z)))",
    ],
    21: ["∃x (P => F(x))", "∃x (F(x) => P)", "∃x (P <=> F(x))"],
    22: ["(∀x (P <=> F(x))) => (P <=> (∀x F(x)))"],
    23: ["(∀x (P | F(x))) <=> P | (∀x F(x))"],
    24: [
        "~∃x (S(x) & Q(x))",
        "∀x (P(x) => Q(x) | R(x))",
        "~(∃x P(x)) => (∃x Q(x))",
        "∀x (Q(x) | R(x) => S(x))",
        "∃x (P(x) & R(x))",
    ],
    25: [
        "∃x P(x)",
        "∀x (F(x) => ~G(x) & R(x))",
        "∀x (P(x) => G(x) & F(x))",
        "(∀x (P(x) => Q(x))) | (∃x (P(x) & R(x)))",
        "∃x (Q(x) & P(x))",
    ],
    26: [
        "(∃x P(x)) <=> (∃x Q(x))",
        "∀x ∀y (P(x) & Q(y) => (R(x) <=> S(y)))",
        "(∀x (P(x) => R(x))) <=> (∀x (Q(x) => S(x)))",
    ],
    27: [
        "∃x (F(x) & ~G(x))",
        "∀x (F(x) => H(x))",
        "∀x (J(x) & I(x) => F(x))",
        "(∃x (H(x) & ~G(x))) => (∀x (I(x) => ~H(x)))",
        "∀x (J(x) => ~I(x))",
    ],
    28: [
        "∀x (P(x) => (∀y Q(y)))",
        "(∀x (Q(x) | R(x))) => (∃x (Q(x) & S(x)))",
        "(∃x S(x)) => (∀x (F(x) => G(x)))",
        "∀x (P(x) & F(x) => G(x))",
    ],
    29: [
        "(∃x F(x)) & (∃x G(x))",
        "(∀x (F(x) => H(x))) & (∀x (G(x) => J(x))) <=> (∀x ∀y (F(x) & G(y) => H(x) & J(y)))",
    ],
    30: ["∀x (F(x) | G(x) => ~H(x))", "∀x ((G(x) => ~I(x)) => F(x) & H(x))", "∀x I(x)"],
    31: [
        "~∃x (F(x) & (G(x) | H(x)))",
        "∃x (I(x) & F(x))",
        "∀x (~H(x) => J(x))",
        "∃x (I(x) & J(x))",
    ],
    32: [
        "∀x (F(x) & (G(x) | H(x)) => I(x))",
        "∀x (I(x) & H(x) => J(x))",
        "∀x (K(x) => H(x))",
        "∀x (F(x) & K(x) => J(x))",
    ],
    33: [
        "(∀x (P(a) & (P(x) => P(b)) => P(c)))"
        " <=> (∀x ((~P(a) | P(x) | P(c)) & (~P(a) | ~P(b) | P(c))))",
    ],
    34: [
        "((∃x ∀y (P(x) <=> P(y))) <=> ((∃x Q(x)) <=> (∀y Q(y))))"
        " <=> ((∃x ∀y (Q(x) <=> Q(y))) <=> ((∃x P(x)) <=> (∀y P(y))))",
    ],
    35: ["∃x ∃y (P(x, y) => (∀x ∀y P(x, y)))"],
    36: [
        "∀x ∃y F(x, y)",
        "∀x ∃y G(x, y)",
        "∀x ∀y (F(x, y) | G(x, y) => (∀z (F(y, z) | G(y, z) => H(x, z))))",
        "∀x ∃y H(x, y)",
    ],
    37: [
        "∀z ∃w ∀x ∃y ((P(x, z) => P(y, w)) & P(y, z) & (P(y, w) => (∃u Q(u, w))))",
        "∀x ∀z (~P(x, z) => (∃y Q(y, z)))",
        "(∃x ∃y Q(x, y)) => (∀x R(x, x))",
        "∀x ∃y R(x, y)",
    ],
    38: [
        "(∀x (P(a) & (P(x) => (∃y (P(y) & R(x, y)))) => (∃z ∃w (P(z) & R(x, w) & R(w, z)))))"
        " <=> (∀x ((~P(a) | P(x) | (∃z ∃w (P(z) & R(x, w) & R(w, z))))"
        " & (~P(a) | ~(∃y (P(y) & R(x, y))) | (∃z ∃w (P(z) & R(x, w) & R(w, z))))))",
    ],
    39: ["~∃x ∀y (F(y, x) <=> ~F(y, y))"],
    40: ["(∃y ∀x (F(x, y) <=> F(x, x))) => ~(∀x ∃y ∀z (F(z, y) <=> ~F(z, x)))"],
    41: ["∀z ∃y ∀x (F(x, y) <=> F(x, z) & ~F(x, x))", "~∃z ∀x F(x, z)"],
    42: ["~∃y ∀x (F(x, y) <=> ~(∃z (F(x, z) & F(z, x))))"],
    43: ["∀x ∀y (Q(x, y) <=> (∀z (F(z, x) <=> F(z, y))))", "∀x ∀y (Q(x, y) <=> Q(y, x))"],
    44: [
        "∀x (F(x) => (∃y (G(y) & H(x, y))) & (∃y (G(y) & ~H(x, y))))",
        "∃x (J(x) & (∀y (G(y) => H(x, y))))",
        "∃x (J(x) & ~F(x))",
    ],
    45: [
        "∀x (F(x) & (∀y (G(y) & H(x, y) => J(x, y))) => (∀y (G(y) & H(x, y) => K(y))))",
        "~∃y (L(y) & K(y))",
        "∃x (F(x) & (∀y (H(x, y) => L(y))) & (∀y (G(y) & H(x, y) => J(x, y))))",
        "∃x (F(x) & ~(∃y (G(y) & H(x, y))))",
    ],
    46: [
        "∀x (F(x) & (∀y (F(y) & H(y, x) => G(y))) => G(x))",
        "(∃x (F(x) & ~G(x))) => (∃x (F(x) & ~G(x) & (∀y (F(y) & ~G(y) => J(x, y)))))",
        "∀x ∀y (F(x) & F(y) & H(x, y) => ~J(y, x))",
        "∀x (F(x) => G(x))",
    ],
}

TPTP = {"and": "&", "or": "|", "implies": "=>", "iff": "<=>", "xor": "<~>", "not": "~"}
TPTP |= {"forall": "! [{}] :", "exists": "? [{}] :", "variable": str.upper, "name": "s_{}".format}
NLTK = {"and": "&", "or": "|", "implies": "->", "iff": "<->", "not": "-"}
NLTK |= {"forall": "all {}.", "exists": "exists {}.", "variable": str, "name": "s_{}".format}


def translate(sentence, syntax):
    """A sentence in another prover's syntax. NLTK needs every predicate to have an argument."""

    def term(each):
        if isinstance(each, TermVariable):
            return syntax["variable"](each.token)
        name, *arguments = each[0], *map(term, each[1:])
        if name == "=":
            return f"({' = '.join(arguments)})"
        return syntax["name"](name) + (f"({','.join(arguments)})" if arguments else "")

    def formula(each):
        if each.op == "atom":
            return term(each.term if each.term[1:] else (*each.term, ("dummy",)))
        parts, sign = list(map(formula, each.args)), syntax[each.op]
        if each.op in ("forall", "exists"):
            return f"({' '.join(sign.format(term(x)) for x in each.variables)} {parts[0]})"
        return f"({sign} {parts[0]})" if each.op == "not" else f"({f' {sign} '.join(parts)})"

    return formula(parse(sentence))


def as_tptp(sentences):
    roles = ["axiom"] * (len(sentences) - 1) + ["conjecture"]
    return "".join(
        f"fof(f{number}, {role}, {translate(sentence, TPTP)}).\n"
        for number, (role, sentence) in enumerate(zip(roles, sentences, strict=True))
    )
