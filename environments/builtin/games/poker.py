"""Two tiny pokers, on which the methods for games with hidden information are taught."""

from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any, NamedTuple

from peaslab.environments.core.many_agents import ManyAgentEnvironment
from peaslab.environments.core.pictures import Cells
from peaslab.probability.distributions import uniform

RANKS = "JQK"  # from the lowest
ANTE = 1


class PokerHand(NamedTuple):
    """The state. `cards` and `paid` go by player."""

    cards: tuple[str, str]
    board: str | None = None  # the card that both players share, once it is dealt
    rounds: tuple[tuple[str, ...], ...] = ((),)  # the actions in each round of betting
    paid: tuple[int, int] = (ANTE, ANTE)

    @property
    def turn(self) -> int:
        """0 or 1. The first player opens every round."""
        return len(self.rounds[-1]) % 2

    @property
    def folded(self) -> bool:
        return self.rounds[-1][-1:] == ("fold",)

    @property
    def settled(self) -> bool:
        """Whether both players have spoken in this round, and have paid the same."""
        return len(self.rounds[-1]) >= 2 and self.paid[0] == self.paid[1]


class PokerView(NamedTuple):
    """What a player knows: its own card, the shared card or None, and every action so far."""

    card: str
    board: str | None
    bets: tuple[str, ...]

    def __str__(self) -> str:
        cards = f"{self.card} with {self.board}" if self.board else self.card
        return f"{cards} after {' '.join(self.bets)}" if self.bets else cards


class Poker(ManyAgentEnvironment):
    """Limit poker for two, with one private card each."""

    deck: str
    bet_sizes: tuple[int, ...]  # one for each round
    raises: int  # how many may follow the bet in one round

    players = ("first", "second")
    rivals = True
    performance = "The chips that the player wins from the other."
    declared = {"single_agent": False, "observable": False, "static": True, "discrete": True}

    def start(self) -> Any:
        return uniform(PokerHand(cards) for cards in permutations(self.deck, 2))

    def acting(self, state: PokerHand) -> Sequence[str]:
        return (self.players[state.turn],)

    def percept(self, state: PokerHand, player: str) -> PokerView:
        card = state.cards[self.players.index(player)]
        return PokerView(card, state.board, sum(state.rounds, ()))

    def legal(self, state: PokerHand, player: str) -> Sequence[str]:
        if state.paid[0] == state.paid[1]:
            return "check", "bet"
        may_raise = state.rounds[-1].count("raise") < self.raises
        return ("fold", "call", "raise") if may_raise else ("fold", "call")

    def transition(self, state: PokerHand, actions: Mapping[str, str]) -> Any:
        (action,) = actions.values()
        cards, board, rounds, paid = state
        if action != "fold":
            more = self.bet_sizes[len(rounds) - 1] if action in ("bet", "raise") else 0
            stake = max(paid) + more
            paid = (paid[0], stake) if state.turn else (stake, paid[1])
        rounds = (*rounds[:-1], (*rounds[-1], action))
        after = PokerHand(cards, board, rounds, paid)
        if not after.settled or len(rounds) == len(self.bet_sizes):
            return after
        rest = self.deck.replace(cards[0], "", 1).replace(cards[1], "", 1)
        return uniform(PokerHand(cards, card, (*rounds, ()), paid) for card in rest)

    def terminal(self, state: PokerHand) -> bool:
        return state.folded or state.settled

    def rewards(self, state: Any, actions: Any, next_state: PokerHand) -> Mapping[str, int]:
        if not self.terminal(next_state):
            return {}
        won = self._winnings(next_state)
        return {"first": won, "second": -won}

    def _winnings(self, hand: PokerHand) -> int:
        """The first player's. The winner takes what the loser paid, which is never the more."""
        if hand.folded:
            return -min(hand.paid) if hand.turn else min(hand.paid)
        first, second = ((card == hand.board, RANKS.index(card)) for card in hand.cards)
        return min(hand.paid) * ((first > second) - (first < second))

    def picture(self, state: PokerHand) -> Cells:
        """A row for each player, with its card and its chips, and the shared card between them."""
        width = ANTE + sum(self.bet_sizes) * (1 + self.raises)
        rows = [
            [seat, card, " ", *("o" * chips).ljust(width, ".")]
            for seat, card, chips in zip(("1st", "2nd"), state.cards, state.paid, strict=True)
        ]
        if len(self.bet_sizes) > 1:
            rows.insert(1, [" ", state.board or "?", *" " * (width + 1)])
        notes = [" / ".join(" ".join(bets) for bets in state.rounds if bets) or "no bets yet"]
        if self.terminal(state):
            won = self._winnings(state)
            notes.append(f"{self.players[won < 0]} wins {abs(won)}" if won else "the pot is split")
        legend = dict.fromkeys(RANKS, "card") | {"?": "card to come", "o": "chip in the pot"}
        return Cells(rows, legend | {".": "empty"}, "; ".join(notes))


class KuhnPoker(Poker):
    """Each player pays 1 chip, gets one of a jack, a queen and a king, and may bet 1 more.

    The higher card wins, unless its holder folds.
    """

    actions = ("check", "bet", "fold", "call")
    deck, bet_sizes, raises = "JQK", (1,), 0


class LeducPoker(Poker):
    """Poker with two jacks, two queens and two kings: one card each, and then one that is shared.

    Each player pays 1 chip. Bets are 2 chips before the shared card and 4 after it, and each may be
    raised once. A pair wins, and otherwise the higher card.
    """

    actions = ("check", "bet", "fold", "call", "raise")
    deck, bet_sizes, raises = "JJQQKK", (2, 4), 1
