"""Mistakes in a model that other parts of the solver need to tell apart."""

from unification import Var

from peaslab.common import InputError, brief


class UnsolvedError(InputError):
    """A constraint was used in `if`, `and`, `or`, `not`, `in` or a chain such as `0 < x < 9`."""

    def __init__(self, rule: object) -> None:
        super().__init__(
            f"{brief(rule)} is neither true nor false until it is solved; write &, | and ~ for "
            "and, or and not, with brackets round each comparison, as in (0 < x) & (x < 9). "
            "For max and min, write max_of and min_of."
        )


class NoDomainError(InputError):
    def __init__(self, variable: Var) -> None:
        super().__init__(f"{variable} has no domain; add domain({variable}, values).")


class NoElementError(InputError):
    def __init__(self) -> None:
        super().__init__("An element has no value, since its index is not among those given.")


NO_VALUE = (ZeroDivisionError, NoElementError)  # a comparison that meets one of these is false
