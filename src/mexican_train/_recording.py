"""Plays a game between functions, and writes its transcript."""

import os
from collections.abc import Sequence
from time import perf_counter_ns

from mexican_train.bots.in_process import Bot
from mexican_train.bots.serve import reporting_to
from mexican_train.engine.game import Game
from mexican_train.engine.rules import Rules
from mexican_train.engine.tiles import Move
from mexican_train.protocol.match import Match
from mexican_train.protocol.messages import PROTOCOL_VERSION
from mexican_train.protocol.text import printable
from mexican_train.protocol.transcript import Header, Player, note_line
from mexican_train.referee.system.files import sync, sync_folder_of

# A transcript's reader has limits, so a talkative bot is cut short.
_LONGEST_NAME, _LONGEST_INFO, _MOST_INFO_BYTES = 60, 1000, 1 << 20


def play_recorded(
    bots: Sequence[Bot], rules: Rules, seed: str, path: str | os.PathLike[str]
) -> Game:
    """If a bot raises, the file holds the game up to that choice."""
    if len(bots) != rules.players:
        raise ValueError(f"these rules are for {rules.players} players, not {len(bots)}")
    players = tuple([Player(name, "", untimed=True) for name in _names(bots)])
    match = Match(Header(rules, seed, players))
    # With these, `replay --wire` gives all that a program in the seat would have been sent.
    for seat in range(len(bots)):
        for sent in (f"mti {PROTOCOL_VERSION}", "newgame"):
            match.unwritten.append(note_line("sent", seat, sent))
    with open(os.fspath(path), "xb") as file:
        try:
            _play(match, bots)
            file.write(match.take_sealed_text())
        finally:
            file.write(match.take_text())
        file.flush()
        sync(file.fileno())
    sync_folder_of(os.fspath(path))
    return match.game


def _play(match: Match, bots: Sequence[Bot]) -> None:
    began = perf_counter_ns()
    room = [_MOST_INFO_BYTES] * len(bots)
    notes: list[bytes] = []

    def keep_info(text: str) -> None:
        seat = match.game.round.to_move
        if room[seat] > 0:
            notes.append(note_line("info", seat, printable(f"string {text}"[:_LONGEST_INFO])))
            room[seat] -= len(notes[-1])

    with reporting_to(keep_info):
        while not match.game.is_over:
            match.deal()
            while match.advance():
                view = match.game.question()
                asked = (perf_counter_ns() - began) // 1000
                move = bots[view.seat](view, match.game.round.legal_moves())
                answered = (perf_counter_ns() - began) // 1000
                if type(move) is not Move:
                    raise TypeError(
                        f"seat {view.seat} returned {move!r}, not one of its legal moves"
                    )
                if match.game.round.find(move) is not None:
                    match.note_question(view.seat, asked, answered, answered - asked)
                    match.unwritten.extend(notes)
                    notes.clear()
                match.answer(move, True)
            match.score_round()
    match.finish()


def _names(bots: Sequence[Bot]) -> list[str]:
    """Each function's name, numbered if an earlier seat has it."""
    names: list[str] = []
    for bot in bots:
        stem = str(getattr(bot, "__name__", ""))[:_LONGEST_NAME]
        name = stem = stem if stem.isidentifier() else "bot"
        count = 1
        while name in names:
            count += 1
            name = f"{stem}-{count}"
        names.append(name)
    return names
