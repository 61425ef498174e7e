"""The choices in a transcript, each with what its seat saw and how things turned out."""

import json
from dataclasses import dataclass

from mexican_train.engine.errors import NotVerified
from mexican_train.engine.events import move_of
from mexican_train.engine.round import Round
from mexican_train.engine.scores import RoundResult
from mexican_train.engine.tiles import Move, train_word
from mexican_train.engine.view import View, further_keys
from mexican_train.referee.transcripts.replay import Replay
from mexican_train.referee.transcripts.status import Status

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Choice:
    """One answer by one seat. Forced moves and the referee's fallback moves are no choices."""

    #: The game's digest.
    game: str
    #: The name of the bot.
    player: str
    #: The id of the question, which counts this seat's questions from 1.
    id: int
    view: View
    legal: list[Move]
    move: Move
    #: How this round ended.
    round: RoundResult
    #: The game's final totals and ranks, by seat.
    totals: tuple[int, ...]
    ranks: tuple[int, ...]

    def to_json(self) -> str:
        """The line that `mt-referee export` prints, without its line end."""
        seat = self.view.seat
        outcome = {
            "score": self.round.scores[seat],
            "total": self.totals[seat],
            "rank": self.ranks[seat],
            "end": self.round.end,
            "winners": self.round.winners,
            "scores": self.round.scores,
            "totals": self.totals,
            "ranks": self.ranks,
        }
        line = {
            "version": FORMAT_VERSION,
            "game": self.game,
            "player": self.player,
            "id": self.id,
            "view": _view_as_dict(self.view),
            "legal": [str(move) for move in self.legal],
            "choice": str(self.move),
            "outcome": outcome,
        }
        return json.dumps(line, separators=(",", ":"))


def choices_in(replay: Replay) -> list[Choice]:
    """Run a replay and list its choices in order, or raise NotVerified."""
    match, game = replay.match, replay.match.game
    questions: list[tuple[View, list[Move], int, int]] = []
    rounds: dict[int, Round] = {}
    for _ in replay.steps():
        round = game.round
        if match.in_round and round.is_choice() and not match.needs_fallback():
            rounds[round.round] = round
            id = game.answered[round.to_move] + 1
            questions.append((game.question(), round.legal_moves(), id, len(round.events or [])))
    if replay.status != Status.VERIFIED or match.digest is None:
        problems = {
            Status.ABORTED: "the game was aborted",
            Status.UNFINISHED: "the game is unfinished",
        }
        raise NotVerified(problems.get(replay.status, f"it does not verify: {replay.discrepancy}"))
    faulted = {(fault.seat, fault.id) for fault in match.faults}
    ranks = match.ranks()
    events = {number: round.events or [] for number, round in rounds.items()}
    return [
        Choice(
            game=match.digest,
            player=replay.header.players[view.seat].name,
            id=id,
            view=view,
            legal=legal,
            move=move_of(events[view.round][following]),
            round=game.results[view.round - 1],
            totals=game.totals,
            ranks=ranks,
        )
        for view, legal, id, following in questions
        if (view.seat, id) not in faulted
    ]


def _view_as_dict(view: View) -> dict[str, object]:
    """The keys of `position` in its spelling, with the rules and the round's events."""
    return {
        "seat": view.seat,
        "round": view.round,
        "engine": view.engine,
        "hand": [str(tile) for tile in view.hand],
        "counts": view.counts,
        "yard": view.yard,
        "ends": view.ends,
        "markers": view.markers,
        "doubles": [train_word(train) for train in view.doubles],
        "trains": [[f"{move.near}-{move.far}" for move in train] for train in view.trains],
        "totals": view.totals,
        "phase": view.phase,
        "starter": view.starter,
        "owed": None if view.owed is None else train_word(view.owed),
        **further_keys(view),
        "rules": view.rules.as_dict(),
        "events": [str(event) for event in view.events],
    }
