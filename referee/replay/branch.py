"""Begins a new game with the play of a transcript, up to a position."""

import os

from mexican_train.engine.errors import InputError
from mexican_train.engine.events import is_call, move_of
from mexican_train.engine.tiles import Move
from mexican_train.protocol.match import Match
from mexican_train.protocol.transcript import FROM_TAG, FaultPolicy, Header, Player
from mexican_train.referee.common.game_options import Clocks
from mexican_train.referee.common.spelling import read_move_option
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.transcripts.moments import find_moment
from mexican_train.referee.transcripts.notes import resumed_note
from mexican_train.referee.transcripts.status import Status


class Branch:
    """The position `place` of the transcript at `path`, and a `move` to make there, if any.

    With no `place`, it is the position at which the transcript stops.
    """

    def __init__(self, path: str, place: str | None, move: str | None) -> None:
        verdict = Verdict(path)
        if verdict.typed is not None:
            raise InputError(
                f"{path} is a typed game, with no seed to deal from; give a transcript"
            )
        if verdict.match is None or verdict.status == Status.FAILED:
            raise InputError(f"{path} does not verify, so it cannot go on: {verdict.discrepancy}")
        self.header: Header = verdict.match.header
        if place is None and verdict.status == Status.VERIFIED:
            raise InputError(f"{path} is a whole game; give the position, as in --at 3:17")
        moments = verdict.moments
        index = (
            len(moments) - 1 if moments and place is None else find_moment(moments, place or "1")
        )
        self._before = moments[:index]
        self._moment = moments[index]
        self._move = None if move is None else self._legal_move(move)
        origin = f"{os.path.basename(path)} at {self._moment.place}"
        origin += f" move {self._move}" if self._move else ""
        origin += f" digest {verdict.match.digest}" if verdict.match.digest else ""
        self._origin = origin

    def clocks_under(self, given: Clocks, bots: int) -> Clocks:
        """The new game's clocks. Unless a limit is given, each seat keeps that of the old game."""
        old = self.header
        if bots != len(old.players):
            raise InputError(f"that game has {len(old.players)} seats; give a BOT for each")
        own = [(seat, each.clock) for seat, each in enumerate(old.players) if each.clock]
        kept = () if given.common else tuple(own)
        return given.over(Clocks(old.clock, old.margin, kept))

    def header_for(self, players: tuple[Player, ...], on_fault: FaultPolicy | None) -> Header:
        """The new game's header, without its clock. With no policy, the old game's is kept."""
        old, tags = self.header, {FROM_TAG: self._origin}
        return Header(old.rules, old.seed, players, on_fault=on_fault or old.on_fault, tags=tags)

    def match(self, header: Header) -> Match:
        """A match at the position. Faults stay behind: the fallback's moves become choices."""
        match = Match(header)
        for moment in self._before:
            if not match.in_round:
                match.deal()
            if moment.round.is_over:
                match.score_round()
            elif not match.step():
                event = moment.events[0]
                match.answer(move_of(event), is_call(event))
        if not match.in_round:
            match.deal()
        if self._move is not None and not match.step():
            match.answer(self._move, True)
        match.unwritten.append(resumed_note())
        return match

    def _legal_move(self, text: str) -> Move:
        round = self._moment.round
        move = read_move_option("--move", text, self.header.names, round)
        if not (explanation := round.explain(move, self.header.names)).legal:
            place = self._moment.place
            look = f"`replay --at {place}` lists the moves and the turn's actions"
            raise InputError(f"at {place}, {move} is not legal: {explanation}.\n{look}.")
        return round.find(move) or move
