"""A refereed game as text: the transcript's lines, and the lines owed to each seat.

A live table and a replay both drive this class, so they cannot disagree on a byte.
"""

from hashlib import sha256

from mexican_train.engine import codes
from mexican_train.engine.codes import TURN, UNSEEN
from mexican_train.engine.game import Game
from mexican_train.engine.scores import RoundResult, rank
from mexican_train.engine.tiles import Move
from mexican_train.engine.view import Clock
from mexican_train.protocol import formatter
from mexican_train.protocol.buffer import Buffer
from mexican_train.protocol.formatter import TrainLists, comma_list, format_message
from mexican_train.protocol.messages import GameOver, NewGame, RoundOver
from mexican_train.protocol.transcript import (
    Fault,
    FaultKind,
    FaultPolicy,
    Header,
    evidence_notes,
    header_notes,
    header_records,
)

STRIKES = 3
_COMMA, _COLON, _SPACE = b",: "
# Room for what a seat is told in a usual game.
_STORY_BYTES = 1 << 15


class Match:
    def __init__(self, header: Header) -> None:
        self.header = header
        self.game = Game(header.rules, header.seed, True)
        self.faults: list[Fault] = []
        #: The seats that have forfeited, earliest first.
        self.forfeits: list[int] = []
        #: Whether a round has been dealt and not yet scored.
        self.in_round = False
        #: Whether the seat on turn has just lost its choice by a fault.
        self.fallback_due = False
        self.aborted = False
        self.digest: str | None = None
        self.seal: str | None = None
        #: The hash of the lines taken so far.
        self.seal_hash = sha256()

        self._commit = self.game.commit
        self._records = header_records(header, self._commit)
        #: Transcript lines that have not been taken.
        self.unwritten = header_notes(header) + self._records
        seats = range(header.rules.players)
        self._stories = [Buffer(_STORY_BYTES) for _ in seats]
        self._trains = TrainLists(header.rules.players)
        self._told = [0 for _ in seats]
        self._clocks = [header.clock_of(seat) for seat in seats]
        self._banks = [clock.limit * 1000 for clock in self._clocks]  # microseconds
        # An untimed seat's bank stays full, so that a pause in a debugger changes nothing for it.
        self._pays = [
            clock.increment is not None and not player.untimed
            for clock, player in zip(self._clocks, header.players, strict=True)
        ]
        self._events_seen = 0
        self._turn = 0
        self._stamp = Buffer()
        self._stamp.text(b"0:0 ")
        self._buffer = Buffer()

    # The game

    def deal(self) -> None:
        order = self.game.deal()
        round = self.game.round
        size = self.header.rules.hand
        self.in_round = True
        self._events_seen = 0
        self._trains.clear()
        self._begin_turn(0)
        opening = b"round %d engine %d\n" % (round.round, round.engine)
        self._record(opening)
        for seat, story in enumerate(self._stories):
            tiles = self._tile_list(sorted(order[seat * size : (seat + 1) * size], reverse=True))
            self._record(b"hand %d " % seat + tiles)
            story.text(opening)
            story.text(b"hand " + tiles)
        self._record(b"yard " + self._tile_list(order[round.players * size :]))
        self._absorb()

    def step(self) -> bool:
        """Do one forced action. Returns False at a choice or the round's end."""
        stepped = self.game.round.step()
        self._absorb()
        return stepped

    def advance(self) -> bool:
        """Do all that is forced. Returns True at a choice and False at the round's end."""
        at_choice = self.game.round.advance()
        self._absorb()
        return at_choice

    def answer(self, move: Move, call: bool) -> None:
        """Play the move that the seat on turn chose, or raise IllegalMove."""
        round = self.game.round
        seat = round.to_move
        round.play(move, call)
        self.game.answered[seat] += 1
        self._absorb()

    def needs_fallback(self) -> bool:
        return self.fallback_due or self.game.round.to_move in self.forfeits

    def play_fallback(self) -> None:
        round = self.game.round
        round.play(round.legal_moves()[0], True)
        self.fallback_due = False
        self._absorb()

    def score_round(self) -> RoundResult:
        result = self.game.score_round()
        self.in_round = False
        hands = tuple([self.game.round.hand(seat) for seat in range(len(self._stories))])
        number, _, end, winners, scores, totals = result
        line = format_message(RoundOver(number, end, winners, scores, totals, hands))
        self._record(line)
        for story in self._stories:
            story.text(line)
        return result

    def finish(self) -> None:
        """Record the result and work out the digest, once the last round is scored."""
        totals, ranks = self.game.totals, self.ranks()
        self._record(f"gameover totals {comma_list(totals)} ranks {comma_list(ranks)}\n".encode())
        self.digest = sha256(b"".join(self._records)).hexdigest()
        self.unwritten.append(f"digest {self.digest}\n".encode())
        line = format_message(GameOver(totals, ranks, self.digest))
        for story in self._stories:
            story.text(line)

    def ranks(self) -> tuple[int, ...]:
        return rank(self.header.rules, self.game.results, self.forfeits)

    # Faults

    def new_fault(self, seat: int, kind: FaultKind) -> Fault:
        """A fault by a seat at this point of the game, without its evidence."""
        if not self.in_round:
            return Fault(seat, 0, 0, kind, 0)
        return Fault(seat, self.game.round.round, self._turn, kind, self.game.answered[seat] + 1)

    def record_fault(self, fault: Fault) -> None:
        """Record a fault and apply the policy. The fallback's move is a further step."""
        seat = fault.seat
        self.faults.append(fault)
        self._record_now(b"fault %d %s id %d\n" % (seat, fault.kind.encode(), fault.id))
        self.unwritten.extend(evidence_notes(fault, self.header.version))
        if fault.id:
            self.game.answered[seat] += 1
            self.fallback_due = True
        if fault.kind == FaultKind.TIMEOUT:
            # With an empty bank every later move would be a fault too.
            self._banks[seat] = max(self._banks[seat], self._clocks[seat].limit * 100)
        if self.header.on_fault == FaultPolicy.ABORT:
            self.aborted = True
            self._record_now(b"aborted\n")
        elif (
            self.header.on_fault == FaultPolicy.FORFEIT
            or not fault.id
            or self.faults_of(seat) == STRIKES
        ):
            self.forfeit(seat)

    def forfeit(self, seat: int) -> None:
        self.forfeits.append(seat)
        self._record_now(b"forfeit %d\n" % seat)

    def faults_of(self, seat: int) -> int:
        return sum([fault.seat == seat for fault in self.faults])

    # Clocks

    def limit_of(self, seat: int) -> int:
        """The milliseconds that a seat has for its next choice."""
        return self._banks[seat] // 1000

    def _clock_of(self, seat: int) -> Clock:
        clock = self._clocks[seat]
        return Clock(self.limit_of(seat), clock.increment) if self._pays[seat] else clock

    def charge(self, seat: int, took: int) -> None:
        """Take microseconds of thinking from a seat's bank."""
        if self._pays[seat]:
            increment = self._clocks[seat].increment or 0
            self._banks[seat] = max(self._banks[seat] - took, 0) + increment * 1000

    def note_question(self, seat: int, asked: int, answered: int, took: int) -> None:
        """Charge a question and note its times, in microseconds since the game began."""
        self.charge(seat, took)
        out = self._buffer
        out.text(b"~ asked ")
        out.number(seat)
        out.text(b" id ")
        out.number(self.game.answered[seat] + 1)
        out.text(b" at ")
        out.number(asked)
        out.text(b" until ")
        out.number(answered)
        out.text(b" took ")
        out.number(took)
        out.text(b"\n")
        self.unwritten.append(out.take())

    # What a seat is sent

    def greeting(self, seat: int) -> bytes:
        """The `newgame` and `rules` lines."""
        game, rules = self.game, self.header.rules
        new_game = NewGame(seat, rules.players, rules.rounds, game.bot_seeds[seat], self._commit)
        return format_message(new_game) + format_message(rules)

    def news(self, seat: int) -> bytes:
        """The lines that a seat has not been told yet."""
        self._write_news(seat)
        return self._buffer.take()

    def story(self, seat: int) -> bytes:
        """The game so far, for a seat that has been restarted."""
        self._told[seat] = 0
        return self.news(seat)

    def question(self) -> bytes:
        """The news, `position` and `go` for the seat on turn."""
        round = self.game.round
        seat = round.to_move
        self._write_news(seat)
        formatter.write_position(self._buffer, round.view(seat), self._trains)
        question = self.game.answered[seat] + 1
        formatter.write_go(self._buffer, question, self._clock_of(seat), round.legal_moves())
        return self._buffer.take()

    # The transcript

    def take_text(self) -> bytes:
        """The transcript's text since the last call."""
        text = b"".join(self.unwritten)
        self.unwritten.clear()
        self.seal_hash.update(text)
        return text

    def take_sealed_text(self) -> bytes:
        """The rest of the transcript, through its last line."""
        text = self.take_text()
        self.seal = self.seal_hash.hexdigest()
        return text + f"seal {self.seal}\n".encode()

    def _absorb(self) -> None:
        """Fan the engine's new events out to the transcript and the seats."""
        record, out = self.game.round.record, self._buffer
        assert record is not None
        for index in range(self._events_seen, record.count):
            entry = record.entry(index)
            if codes.kind(entry) == TURN:
                self._begin_turn(self._turn + 1)
                continue
            out.rest_of(self._stamp, 0)
            start = out.size
            formatter.write_event(out, entry)
            for seat in range(len(self._stories)):
                story, seen = self._stories[seat], record.seen_by(index, seat)
                if seen == entry:
                    story.rest_of(out, start)
                elif seen != UNSEEN:
                    formatter.write_event(story, seen)
            self._record(out.take())
        self._events_seen = record.count

    def _begin_turn(self, turn: int) -> None:
        self._turn = turn
        stamp = self._stamp
        stamp.size = 0
        stamp.number(self.game.round.round)
        stamp.byte(_COLON)
        stamp.number(turn)
        stamp.byte(_SPACE)

    def _write_news(self, seat: int) -> None:
        story = self._stories[seat]
        self._buffer.rest_of(story, self._told[seat])
        self._told[seat] = story.size

    def _tile_list(self, tiles: list[int]) -> bytes:
        for code in tiles:
            self._buffer.pair(codes.near(code), codes.far(code), _COMMA)
        self._buffer.close_list()
        self._buffer.text(b"\n")
        return self._buffer.take()

    def _record_now(self, line: bytes) -> None:
        self._buffer.rest_of(self._stamp, 0)
        self._record(self._buffer.take() + line)

    def _record(self, line: bytes) -> None:
        self._records.append(line)
        self.unwritten.append(line)
