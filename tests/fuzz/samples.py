"""Small whole games for the fuzzer to start from."""

import random
import re
import textwrap
from time import perf_counter_ns

from mexican_train.engine.rules import make_rules
from mexican_train.engine.tiles import Move
from mexican_train.protocol.match import Match
from mexican_train.protocol.transcript import FaultKind, FaultPolicy, Header, Player
from mexican_train.referee.table.seat import Seat, SeatFault
from mexican_train.referee.table.table import Table
from tests.replay.logs import STORED, stored
from tests.replay.test_evidence import POSITION
from tests.replay.test_typed import typed_out
from tests.support import ROOT


class Erratic(Seat):
    def __init__(self, match, chance):
        super().__init__()
        self.game, self.chance = match.game, chance

    def join(self, greeting, story):
        self.notes.append(("sent", "newgame"))
        self.is_open = True

    def tell(self, lines):
        self.notes.append(("info", "string heard"))

    def ask(self, lines, question, limit):
        self.asked_at = self.answered_at = perf_counter_ns()
        self.called = self.chance.random() < 0.7
        if self.chance.random() < 0.1:
            raise SeatFault(FaultKind.UNREADABLE, "mumbled", "bestmove")
        if self.chance.random() < 0.1:
            return Move.parse("18-18@0")
        return self.chance.choice(self.game.round.legal_moves())


def small_transcript(seed):
    chance = random.Random(seed)
    changes = {"set": 6, "hand": 4, "rounds": 2, "announce": chance.choice(["referee", "player"])}
    rules = make_rules(chance.randint(2, 3), chance.choice(["classic", "hub"]), changes)
    players = tuple(Player(name, "greedy") for name in ["ann", "bob", "cy"][: rules.players])
    header = Header(rules, str(seed), players, on_fault=chance.choice(list(FaultPolicy)))
    match, pieces = Match(header._replace(version=1 + seed % 2)), []
    table = Table(match, [Erratic(match, chance) for _ in players])
    table.seat_players(strict=True)
    table.play(pieces.append, live=False, dismiss=False)
    return b"".join(pieces).decode()


def in_docs(*pages):
    for page in pages:
        yield from re.findall(
            r"```(?:mtlog|text)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S
        )


def transcript_samples():
    yield from map(small_transcript, range(12))
    yield from map(stored, ("aborted", "forfeits"))
    for name in ("clocks", "kept"):
        yield (STORED / f"v2-{name}.mtlog").read_text(encoding="utf-8")
    yield from in_docs("spec/TRANSCRIPT.md")
    yield "Hi,\n" + textwrap.indent(small_transcript(1), "> ") + "Thanks"
    yield small_transcript(2)[900:1500]
    yield f"rules set 6 hand 3\n{POSITION}\ngo id 2 legal 3-0@0 6-1@m"


def typed_samples():
    for seed in range(8):
        text = typed_out(seed, seed % 2)[0].partition("\nround 2")[0]
        yield text
        yield re.sub(r"(hand Bob|drew(?: \d)?) [-| \d]+", r"\1 ?", text)
    yield from in_docs("docs/typed-games.md")
    yield (
        "Friday\nplayers A B\nrules hub set=6 announce=player\nround 1 engine 6-6\n"
        "A: [6|5] 5-1 1-blank\nhand B 6-2 ? ?\nA draws double six\nB drew\n"
        "1. A 6-5 on own, 5-1 last ends\n2. B plays 6-2@B's\nA 1-0 out\nscores A 0 B 2\nThanks"
    )
