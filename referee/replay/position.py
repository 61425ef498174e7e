"""A choice as one seat was told of it: the protocol's lines up to a `go`, and no hidden tile."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mexican_train.bots.guess import any_round
from mexican_train.engine.errors import InputError
from mexican_train.engine.events import Event
from mexican_train.engine.game import result_of
from mexican_train.engine.round import Round
from mexican_train.engine.tiles import Tile
from mexican_train.engine.view import Clock, View
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.messages import Command, Go, Hand, NewGame, NewRound, RoundOver
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.transcripts.moments import Moment
from mexican_train.referee.transcripts.pasted_position import PastedPosition
from mexican_train.referee.typed.unknown_tiles import has_unknown, unknown_count

_USUAL_CLOCK = Clock(1000)
_NO_COMMIT = "0" * 64


class Position(NamedTuple):
    game: NewGame
    #: All that the seat was told between `rules` and `position`. Empty if that is not known.
    story: tuple[Command, ...]
    view: View
    go: Go

    @classmethod
    def of(
        cls,
        view: View,
        story: Iterable[Command] = (),
        game: NewGame | None = None,
        go: Go | None = None,
    ) -> "Position":
        """What is not given is filled in. The legal moves always come from the rules."""
        game = game or NewGame(view.seat, view.players, view.rules.rounds, 0, _NO_COMMIT)
        id, clock = (go.id, go.clock) if go else (1, None)
        legal = any_round(view).legal_moves()
        return cls(game, tuple(story), view, Go(id, clock or _USUAL_CLOCK, legal))

    @property
    def round(self) -> Round:
        return any_round(self.view)

    def lines(self) -> tuple[bytes, bytes, bytes]:
        """The greeting, the story and the question, as a restarted bot gets them.

        Without a story the round is said to begin here, for a bot that counts on those lines.
        """
        view = self.view
        greeting, question = _written([self.game, view.rules]), _written([view, self.go])
        beginning = _written([NewRound(view.round, view.engine), Hand(view.hand)])
        return greeting, _written(self.story) or beginning + b"start %d\n" % view.starter, question


def position_at(verdict: Verdict, index: int, seat: int | None = None) -> Position:
    """The position of the seat on turn at one of a game's moments, which must be a choice."""
    assert verdict.match is not None
    header, moments = verdict.match.header, verdict.moments
    moment = moments[index]
    _require_choice(moments, index, seat, header.names)
    seat = moment.round.to_move
    view = moment.round.view(seat)
    earlier = sum([_is_choice_of(each, seat) for each in moments[:index]])
    go = Go(earlier + 1, header.clock_of(seat), [])
    if moment.asked is not None:
        question, limit = moment.asked
        go = Go(question.id, header.clock_of(seat)._replace(limit=limit), [])
    rounds = [each.round for each in moments[:index] if each.round.is_over]
    if any(map(has_unknown, rounds)):
        raise InputError(
            f"the totals at {moment.place} are not known, since an earlier round ends with unknown "
            "tiles; type them in, or give this round alone"
        )
    story = [line for each in (*rounds, moment.round) for line in _story_of(each, seat)]
    own = [each for each in story if isinstance(each, Event) and each.seat == seat]
    if any(event.kind == "drew" and event.tile is None for event in own):
        story = []
    game = None
    if verdict.replay is not None:
        played = verdict.match.game
        game = NewGame(seat, view.players, view.rules.rounds, played.bot_seeds[seat], played.commit)
    return Position.of(view, story, game, go)


def position_of_paste(pasted: PastedPosition) -> Position:
    round = pasted.round
    if not round.is_choice():
        raise InputError(f"seat {round.to_move} has no choice there, so a bot would not be asked")
    return Position.of(round.view(round.to_move), go=pasted.go)


def _written(messages: Iterable[Command]) -> bytes:
    return b"".join(map(format_message, messages))


def _is_choice_of(moment: Moment, seat: int | None) -> bool:
    round = moment.round
    if round.is_over or seat not in (None, round.to_move):
        return False
    return round.is_choice() and not unknown_count(round, round.to_move)


def _require_choice(
    moments: Sequence[Moment], index: int, seat: int | None, names: Sequence[str]
) -> None:
    if _is_choice_of(moments[index], seat):
        return
    round = moments[index].round
    if round.is_over:
        cause = "the round is over"
    elif seat not in (None, round.to_move):
        cause = f"{names[round.to_move]} is on turn, not {names[seat or 0]}"
    elif unknown_count(round, round.to_move):
        cause = f"some of {names[round.to_move]}'s tiles are unknown"
    else:
        cause = f"{names[round.to_move]} has no choice, so a bot would not be asked"
    # The user most likely meant this seat, so another seat's choice would be no help.
    meant = round.to_move if seat is None and not round.is_over else seat
    choices = [at for at, each in enumerate(moments) if _is_choice_of(each, meant)]
    nearest = [at for at in choices if at < index][-1:] + [at for at in choices if at > index][:1]
    places = " or ".join([moments[at].place for at in nearest])
    raise InputError(f"at {moments[index].place} {cause}" + (f"; try --at {places}" * bool(places)))


def _story_of(round: Round, seat: int) -> list[Command]:
    view = round.view(seat)
    own = [event for event in view.events if event.seat == seat]
    held = {*view.hand, *[event.move.tile for event in own if event.move]}
    if view.rules.engine != "aside" and view.starter == seat:
        held.add(Tile(view.engine, view.engine))
    dealt = sorted(held - {event.tile for event in own}, reverse=True)
    story: list[Command] = [NewRound(view.round, view.engine), Hand(tuple(dealt)), *view.events]
    if round.is_over:
        number, _, end, winners, scores, totals = result_of(round)
        hands = tuple([round.hand(each) for each in range(round.players)])
        story.append(RoundOver(number, end, winners, scores, totals, hands))
    return story
