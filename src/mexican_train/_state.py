"""The whole state of a round, for search."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import NoReturn

from mexican_train._games import bot_functions, builtin, checked_seat, seed_text
from mexican_train.bots.arguments import checked_view
from mexican_train.bots.guess import draw_seeds, guess_round
from mexican_train.bots.in_process import Bot, play_round
from mexican_train.engine.codes import MAX_SEATS
from mexican_train.engine.deal import seed_key, shuffled
from mexican_train.engine.game import Game, result_of
from mexican_train.engine.round import Round
from mexican_train.engine.rules import Rules, checked_rules
from mexican_train.engine.tiles import Move, Tile
from mexican_train.engine.view import View, ask

Hands = Mapping[int, Iterable[Tile] | None] | Sequence[Iterable[Tile] | None]

_ALL_AT_RANDOM: list[Bot | None] = [builtin("random")] * MAX_SEATS


class State:
    """A round with its hidden tiles. It is always at a choice or at the round's end.

    Draws, passes and lone moves happen by themselves, and a last tile is always called.

    >>> from mexican_train import make_rules
    >>> state = State(make_rules(2), seed="demo")
    >>> guess = State.sample(state.view())
    >>> guess.legal_moves() == state.legal_moves()
    True
    >>> while not guess.is_over:
    ...     guess.play(guess.legal_moves()[0])
    >>> guess.is_over, state.is_over
    (True, False)
    """

    __slots__ = ("_answered", "_bot_seeds", "_key", "_round")

    def __init__(self, rules: Rules, *, seed: str | int | None = None) -> None:
        """The first round of the game that `play` deals from this seed."""
        game = Game(checked_rules(rules), seed_text(seed))
        game.deal()
        self._round: Round = game.round
        self._key = seed_key(game.seed)
        self._bot_seeds: list[int] = game.bot_seeds
        self._answered: list[int] = game.answered
        self._round.advance()

    @classmethod
    def sample(
        cls, view: View, random: Random | None = None, *, hands: Hands | None = None
    ) -> "State":
        """A state behind the view of the seat on turn, which fits all that the seat has seen.

        `random` is `view.random` unless given, so each call gives another state and a game still
        repeats. `hands` is a dict or a list that has, by seat, some or all of the tiles that it is
        to hold, or None. The rest are sampled around them, and the yard is shuffled. A tile that
        is not unseen, is chosen twice or is ruled out by the events raises ValueError.
        """
        view = checked_view(view)
        random = _checked_random(random or view.random)
        state: State = cls.__new__(cls)
        state._round = guess_round(view, random, [] if hands is None else _held(view, hands))
        state._key = seed_key(str(random.getrandbits(64)))
        state._bot_seeds = draw_seeds(random, view.players)
        state._answered = [0] * view.players
        state._round.advance()
        return state

    def copy(self) -> "State":
        """An independent state that is the same in every way, the yard's order included."""
        twin: State = type(self).__new__(type(self))
        twin._round = self._round.copy()
        twin._key = self._key
        twin._bot_seeds = self._bot_seeds
        twin._answered = self._answered.copy()
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> "State":
        return self.copy()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a State cannot be pickled; send its view, and call State.sample there")

    @property
    def is_over(self) -> bool:
        """Whether the round has ended."""
        return self._round.is_over

    @property
    def to_move(self) -> int:
        """The seat that has to choose, or at the round's end the one that acted last."""
        return self._round.to_move

    @property
    def scores(self) -> tuple[int, ...]:
        """What each seat's hand counts now. At the round's end these are its scores."""
        return self._round.scores()

    @property
    def totals(self) -> tuple[int, ...]:
        """Each seat's total over the finished rounds, with this one once it has ended."""
        return result_of(self._round).totals if self._round.is_over else self._round.totals

    @property
    def yard_tiles(self) -> tuple[Tile, ...]:
        """The yard, in the order of drawing."""
        return self._round.yard_tiles

    def view(self, seat: int | None = None) -> View:
        """What a seat sees, by default the one on turn."""
        seat = self._round.to_move if seat is None else checked_seat(seat, self._round.players)
        view = self._round.view(seat)
        ask(view, self._bot_seeds[seat], self._answered[seat] + 1, None)
        return view

    def legal_moves(self) -> list[Move]:
        """The moves in the protocol's order. There are none at the round's end."""
        return self._round.legal_moves()

    def play(self, move: Move) -> None:
        """Make a move and go on to the next choice. IllegalMove leaves the state as it was."""
        if type(move) is not Move:
            raise TypeError(f"{move!r} is not a Move; take one from legal_moves() or Move.parse")
        seat = self._round.to_move
        self._round.play(move)
        self._answered[seat] += 1
        self._round.advance()

    def play_out(
        self, policy: Bot | str | Sequence[Bot | str] | None = None, random: Random | None = None
    ) -> None:
        """Finish the round, much faster than a loop over `play`.

        A policy is a built-in's name or a function, and by default the built-in `random`. Give one
        for all seats, or a list by seat. Randomness follows from the generator `random`, if given.

        >>> from mexican_train import make_rules
        >>> state = State(make_rules(2), seed="demo")
        >>> state.play_out("planner")
        >>> state.is_over
        True
        """
        if policy is None:
            bots = _ALL_AT_RANDOM
        elif isinstance(policy, str) or callable(policy):
            bots = [builtin(policy) if isinstance(policy, str) else policy] * len(self._answered)
        elif isinstance(policy, Sequence):
            bots = [*bot_functions(policy)]
            if len(bots) != self._round.players:
                raise ValueError(f"{self._round.players} seats need a policy each, not {len(bots)}")
        else:
            raise TypeError(
                f"a policy is a built-in's name or a function, not {policy!r}; "
                "give one, or a list by seat"
            )
        seeds = self._bot_seeds
        if random:
            seeds = draw_seeds(_checked_random(random), len(seeds))
        play_round(self._round, bots, seeds, self._answered, None)

    def next_round(self) -> bool:
        """Deal the next round once this one has ended. Returns False if it was the game's last."""
        round = self._round
        if round.end is None:
            raise ValueError("the round is not over; play until is_over")
        rules, number, totals = round.rules, round.round + 1, result_of(round).totals
        if number > rules.rounds:
            return False
        order = shuffled(self._key, rules, number)
        self._round = Round()
        self._round.deal(rules, number, totals, order, False, round.engines_used())
        self._round.remember(round)
        self._round.advance()
        return True

    def __repr__(self) -> str:
        stage = "over" if self.is_over else f"seat {self.to_move} to move"
        return f"<State round {self._round.round}, {stage}, counts {self._round.counts}>"


def _checked_random(random: Random) -> Random:
    if not hasattr(random, "getrandbits"):
        raise TypeError(f"`random` is a random.Random, not {random!r}")
    return random


def _held(view: View, hands: Hands) -> list[tuple[int, Tile]]:
    """The other seats' chosen tiles. The ValueError names every one that the table rules out."""
    if isinstance(hands, str) or not isinstance(hands, Mapping | Sequence):
        raise TypeError(f"`hands` is a dict or a list by seat, not {hands!r}")
    holders: dict[Tile, int] = {}
    problems = []
    own, unseen = set(view.hand), set(view.unseen)
    for key, hand in hands.items() if isinstance(hands, Mapping) else enumerate(hands):
        seat = checked_seat(key, view.players)
        tiles = [] if hand is None else list(hand)
        if len(tiles) > view.counts[seat]:
            problems.append(f"seat {seat} holds {view.counts[seat]} tiles, not {len(tiles)}")
        for given in tiles:
            if type(given) is not Tile:
                raise TypeError(f"a hand is a list of Tiles, as from Tile.parse, not {hand!r}")
            tile = Tile(max(given), min(given))
            if tile in holders:
                problems.append(f"{tile} is chosen twice")
            elif tile not in (own if seat == view.seat else unseen):
                where = "the view's own hand" if seat == view.seat else "`view.unseen`"
                problems.append(f"seat {seat} cannot hold {tile}, which is not in {where}")
            holders[tile] = seat
    if problems:
        raise ValueError("; ".join(problems))
    return [(holders[tile], tile) for tile in view.unseen if tile in holders]
