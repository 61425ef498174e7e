"""Judges and scores a game that a person typed, with its hands and draws and no seed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice, takewhile
from typing import NamedTuple

from mexican_train.engine import objections
from mexican_train.engine.codes import MUST_PASS
from mexican_train.engine.deal import pick_engine
from mexican_train.engine.errors import InputError
from mexican_train.engine.events import SILENT_MOVES, face_down
from mexican_train.engine.round import Round
from mexican_train.engine.rulebook import Explanation, train_name
from mexican_train.engine.rules import (
    Rules,
    RulesError,
    deal_picks_engine,
    engine_of,
    make_rules,
    preset_keys,
)
from mexican_train.engine.scores import RoundResult, total_range
from mexican_train.engine.tiles import END, PASS, Move, Tile, full_set, tile_code, train_word
from mexican_train.protocol.match import Match
from mexican_train.protocol.transcript import Header, Player, TranscriptError
from mexican_train.referee.common.findings import Claim, Finding
from mexican_train.referee.common.spelling import laying, move_words, split_move
from mexican_train.referee.transcripts.discrepancy import Discrepancy
from mexican_train.referee.transcripts.moments import Moment, add_moment, find_moment
from mexican_train.referee.transcripts.status import Status
from mexican_train.referee.typed.text import Action, Line, TypedHand, TypedRound, TypedText
from mexican_train.referee.typed.unknown_tiles import (
    UnknownTiles,
    could_hold,
    has_unknown,
    unknown_count,
)

#: The `end` of a round that has only its scores. Its `engine` is -1 if nothing shows it.
UNCHECKED = "unchecked"
#: Stands for whatever shows that a turn is over, such as the round's scores.
_GOING_ON = Action(0, "", None, "")


class UnknownCount(NamedTuple):
    """A seat's tiles that were still unknown when its round ended, or the text did."""

    round: int
    seat: int
    tiles: int


class _Guess(NamedTuple):
    """An action that was read after `skipped` untyped ones, and could also come after more."""

    line: int = 0
    nth: int = 0
    skipped: int = 0


class TypedGame:
    """Raises TranscriptError for text that cannot be read or that makes no game.

    `preset` replaces the one that the text names, and `changes` go on top of the text's own.
    `outside` has the lines around a game that is quoted in a message.
    `retry` is for a second reading, which allows any untyped pass and takes that action later.
    """

    def __init__(
        self,
        text: str,
        preset: str | None = None,
        changes: Mapping[str, object] | None = None,
        outside: Iterable[Line] = (),
        retry: _Guess | None = None,
    ) -> None:
        typed = TypedText(text)
        typed.refuse_any_part(outside)
        self._names = typed.names
        self._rules = _settle_rules(typed, preset, changes or {})
        players = tuple(Player(name, "") for name in typed.names)
        #: Holds the score. Its game is as long as the text, whichever rounds those are.
        self.match = Match(Header(self._rules._replace(rounds=len(typed.rounds)), "", players))
        self.status = Status.UNFINISHED
        self.discrepancy: Discrepancy | None = None
        #: The numbers of the lines that are no part of the game.
        self.left_out = typed.left_out
        #: What could not be judged, for each round and seat that had tiles which stayed unknown.
        self.gaps: list[UnknownCount] = []
        self.has_unknown_tiles = False
        #: The numbers of the rounds that have only their scores, and count on the table's word.
        self.unchecked: list[int] = []
        #: Those that are not typed, though a later round or the rule `rounds` calls for them.
        self.missing: list[int] = []
        #: The mask of the doubles that can no longer be the engine.
        self._used = 0
        self.moments: list[Moment] = []
        self._retry = retry
        self._guesses: list[_Guess] = []
        try:
            for each in typed.rounds:
                round, is_last = None, each is typed.rounds[-1]
                number, self._guesses = self._number(each), [_Guess()]
                if each.is_blank and each.scores:
                    self._take_on_trust(each, number)
                else:
                    round, unknown = self._deal(each, number)
                    self._play_round(each, round, unknown, is_last)
                    if not round.is_over:
                        return
                self._check_claims(each, is_last)
        except Discrepancy as discrepancy:
            for guess in self._guesses if retry is None else []:
                with suppress(TranscriptError):
                    other = TypedGame(text, preset, changes, retry=guess).discrepancy
                    if other is not None and other.line <= discrepancy.line:
                        continue
                raise _in_doubt(discrepancy.cause, discrepancy.line) from None
            discrepancy.position = round
            self.status, self.discrepancy = Status.FAILED, discrepancy
            return
        is_whole = not (self.gaps or self.unchecked or self.has_hole)
        self.status = Status.VERIFIED if is_whole else Status.INCOMPLETE
        if "rounds" in {*typed.changes, *(changes or {})}:
            self.missing += range(self.match.game.results[-1].number + 1, self._rules.rounds + 1)

    @property
    def has_hole(self) -> bool:
        """Whether a round is missing between two that are typed."""
        typed = [result.number for result in self.match.game.results]
        return bool(typed) and any(typed[0] < each < typed[-1] for each in self.missing)

    @property
    def has_winner(self) -> bool:
        return self.status == Status.VERIFIED and not self.missing

    @property
    def doubts(self) -> list[str]:
        """What was not checked of whole rounds, as clauses."""
        words = "taken on the table's word, and not checked", "not in the file"
        pairs = zip((self.unchecked, self.missing), words, strict=True)
        return [f"{_rounds_are(numbers)} {what}" for numbers, what in pairs if numbers]

    @property
    def findings(self) -> list[Finding]:
        extent = "" if self.status != Status.UNFINISHED else ", as far as they go"
        extent = ", as far as can be known" if self.gaps else extent
        moves = "The moves that are typed" if self.doubts else "The moves"
        proved = [Finding(Claim.RULES, True, f"{moves} follow the rules{extent}.")]
        doubts = [Finding(Claim.VERDICT, False, f"Who won: {each}.") for each in self.doubts]
        doubt = "That these people played this game: it is only the word of whoever typed it."
        return [*proved * bool(self.moments), *doubts, Finding(Claim.PLAYED, False, doubt)]

    def go_on(self, place: str | None, why: str | None, seat: int | None) -> None:
        """Where the text stops in a turn that may be over, end it if the question is about later.

        `place`, `why` and `seat` are those of `--at`, `--why` and `--seat`.
        """
        if self.status != Status.UNFINISHED:
            return
        round = self.match.game.round
        for _ in range(3 * round.players):
            if not _may_go_untyped(round, _GOING_ON) or not self._is_later(round, place, why, seat):
                break
            self._skip(round, 1)
            self._pass_if_forced(round)

    def _is_later(self, round: Round, place: str | None, why: str | None, seat: int | None) -> bool:
        if place is not None:
            with suppress(InputError):
                find_moment(self.moments, place)
                return False
            return True
        if seat is not None or why is None:
            return seat not in (None, round.to_move)
        try:
            tile, _ = split_move(move_words(why, self._names))
        except ValueError:
            return False
        return tile not in round.hand(round.to_move) and not could_hold(round, round.to_move, tile)

    def known(self, scores: Sequence[int], number: int | None = None) -> list[int | None]:
        """A round's scores, or with no `number` the totals, with None where tiles are unknown."""
        unknown = {gap.seat for gap in self.gaps if number in (None, gap.round)}
        return [None if seat in unknown else score for seat, score in enumerate(scores)]

    def _take_on_trust(self, typed: TypedRound, number: int) -> None:
        rules, game = self._rules, self.match.game
        points = {seat: claim.points or 0 for seat, claim in typed.scores.items()}
        if lacking := [name for seat, name in enumerate(self._names) if seat not in points]:
            who = ", ".join(lacking)
            reason = f"round {number} has no moves, so it needs a score for {who} too"
            raise TranscriptError(reason, max(claim.line for claim in typed.scores.values()))
        least, most = total_range(rules._replace(rounds=1))
        for claim in typed.scores.values():
            if not least <= (claim.points or 0) <= most:
                reason = f"a round of these rules scores from {least} to {most}, not {claim.points}"
                raise TranscriptError(f"{reason}; mend it, or add a `rules` line", claim.line)
        engine = typed.engine if deal_picks_engine(rules) else engine_of(rules, number)
        if engine is not None and deal_picks_engine(rules):
            self._check_named_engine(typed, engine)
            self._used |= (rules.engine == "unused") << engine
        for claim in typed.actions:
            score = points.get(claim.seat, min(points.values()))
            if score > 0:
                raise _false(claim, objections.scored_on(self._who(claim.seat), score))
        if rules.engine == "aside":
            self._check_starter(typed, number, (number - 1) % rules.players)
        scores = tuple([points[seat] for seat in range(rules.players)])
        game.totals = tuple(map(sum, zip(game.totals, scores, strict=True)))
        engine = -1 if engine is None else engine
        game.results.append(RoundResult(number, engine, UNCHECKED, (), scores, game.totals))
        self.unchecked.append(number)

    def _check_claims(self, typed: TypedRound, is_last: bool) -> None:
        """Those about the end of the round that was just scored."""
        result = self.match.game.results[-1]
        scores, totals = self.known(result.scores, result.number), self.known(result.totals)
        for claim in typed.claims:
            assert claim.seat is not None
            if claim.prize not in (None, "game", "round", f"round {result.number}"):
                reason = f"this line stands in round {result.number}; move it to {claim.prize}"
                raise TranscriptError(reason, claim.line)
            # A bare win at the end of the text is that of the game.
            is_final = claim.kind != "score" and not claim.prize and is_last and not self.missing
            is_of_game = is_final or claim.kind == "total" or claim.prize == "game"
            if is_of_game and self.missing:
                cause = f"{_rounds_are(self.missing)} not in the file"
                raise TranscriptError(f"this cannot be checked, since {cause}", claim.line)
            known = totals if is_of_game else scores
            refusal = None
            if claim.points is not None and known[claim.seat] not in (None, claim.points):
                refusal = (objections.misadded if is_of_game else objections.miscounted)(known)
            if claim.kind == "wins":
                refusal = self._objection_to_win(claim, is_of_game, None in known) or refusal
            if refusal is not None:
                raise _false(claim, refusal)

    def _objection_to_win(
        self, claim: Action, is_of_game: bool, has_gaps: bool
    ) -> Explanation | None:
        result = self.match.game.results[-1]
        lowest = [seat for seat, score in enumerate(result.scores) if score == min(result.scores)]
        winners = of_round = result.winners or lowest
        if is_of_game:
            winners = [seat for seat, rank in enumerate(self.match.ranks()) if rank == 1]
        if claim.seat in winners or (has_gaps and (is_of_game or result.end != "out")):
            return None
        names = [self._names[seat] for seat in winners]
        refusal = objections.other_winners(names, None if is_of_game else result.number)
        if claim.seat in of_round and not claim.prize:
            reason = f"{refusal.reason}; if only the round is meant, write `wins the round`"
            raise TranscriptError(reason, claim.line)
        return refusal

    def _check_starter(self, typed: TypedRound, number: int, starter: int) -> None:
        for claim in typed.starters:
            if claim.seat != starter:
                raise _false(
                    claim, objections.other_starter(self._rules, number, self._names[starter])
                )

    def _play_round(
        self, typed: TypedRound, round: Round, unknown: UnknownTiles, is_last: bool
    ) -> None:
        add_moment(self.moments, round)
        self._check_start(typed, round, _engine_claim(typed))
        for index, action in enumerate(typed.actions):
            is_hunt = not round.turn
            self._take(round, action, unknown, index)
            if is_hunt:
                self._check_start(typed, round, action)
            # Where anyone may pass, only the hands tell when the round has stalled.
            if _passes_leave_no_trace(round) and has_unknown(round):
                reason = "a round whose yard runs out needs every hand and draw"
                raise TranscriptError(f"under may_pass always, {reason}", action.line)
        counts = [unknown_count(round, seat) for seat in range(round.players)]
        self.gaps += [UnknownCount(round.round, *each) for each in enumerate(counts) if each[1]]
        is_closed = bool(typed.claims) or not is_last
        # Passes need not be typed, so those that end the round are taken as made.
        *_, (skipped, final) = _implied(
            round, _GOING_ON if is_closed else None, is_closed and self._retry is not None
        )
        self._skip(round, skipped * final.is_over)
        self._pass_if_forced(round)
        if round.is_over:
            self.match.game.score_round()
            self._used = round.engines_used()
        elif is_closed:
            blamed = [*typed.claims, *typed.actions[-1:], Action(typed.line, "", None, "")][0]
            raise _refused(
                blamed, objections.not_over(round, self._names), _passes_leave_no_trace(round)
            )

    def _pass_if_forced(self, round: Round) -> None:
        while round.must == MUST_PASS and not unknown_count(round, round.to_move):
            self._skip(round, 1)

    def _deal(self, typed: TypedRound, number: int) -> tuple[Round, UnknownTiles]:
        rules = self._rules
        pool = dict.fromkeys(full_set(rules.set))
        hands = [self._hand(typed, seat, number, pool) for seat in range(rules.players)]
        value = self._engine(typed, number, hands, pool)
        engine = Tile(value, value)
        if rules.engine == "aside":
            del pool[engine]
        counts = [rules.hand - len(hand) for hand in hands]
        draws = [action for action in typed.actions if action.kind == "drew"]
        if any(counts) or any(draw.tile is None for draw in draws):
            self.has_unknown_tiles = True
            if nameless := [action.line for action in typed.actions if action.seat is None]:
                reason = "with tiles unknown, begin each line with a name"
                raise TranscriptError(reason, nameless[0])
        unknown = UnknownTiles(list(pool), counts, typed.actions, self.moments, self._names)
        for seat, hand in enumerate(hands):
            hand += unknown.reveal(seat, 0, engine)
        rest = iter(unknown.pool)
        full = [[*hand, *islice(rest, rules.hand - len(hand))] for hand in hands]
        round = self.match.game.round = Round()
        order = [tile_code(tile) for tile in chain(*full, rest)]
        round.deal(rules, number, self.match.game.totals, order, True, self._used, value)
        unknown.drop_stand_ins(round)
        return round, unknown

    def _engine(
        self, typed: TypedRound, number: int, hands: list[list[Tile]], pool: dict[Tile, None]
    ) -> int:
        """Where the deal picks the engine, it is the one that the text names, or that it shows."""
        rules = self._rules
        if not deal_picks_engine(rules):
            return engine_of(rules, number)
        is_unnamed = any(result.engine < 0 for result in self.match.game.results)
        if rules.engine == "unused" and (self.missing or is_unnamed):
            reason = f"under `engine unused`, the engine of round {number} depends on all before it"
            raise TranscriptError(
                f"{reason}; type those with their engines, or use `engine highest`", typed.line
            )
        # A double can be the first tile of a round only as its engine.
        if (named := _engine_claim(typed).tile) and named.is_double:
            self._check_named_engine(typed, named.high)
            return named.high
        hunt = list(takewhile(lambda action: action.kind == "drew", typed.actions))
        drawn = list(takewhile(pool.__contains__, [action.tile for action in hunt]))
        order = [tile_code(tile) for tile in chain(*hands, drawn) if tile is not None]
        if all(len(hand) == rules.hand for hand in hands):
            with suppress(ValueError):
                return pick_engine(rules, order, self._used)
        reason = "the tiles that are typed do not show this round's engine"
        raise TranscriptError(f"{reason}; name it above the hands, as in `engine 9-9`", typed.line)

    def _check_named_engine(self, typed: TypedRound, named: int) -> None:
        self._require_in_set(Tile(named, named), typed.line)
        if self._used >> named & 1:
            raise _false(_engine_claim(typed), objections.reused_engine(named))

    def _require_in_set(self, tile: Tile | None, line: int) -> None:
        if tile is not None and tile.high > self._rules.set:
            reason = f"{tile} is not in the double-{self._rules.set} set"
            raise TranscriptError(f"{reason}; name the set, as in `rules set=15`", line)

    def _check_start(self, typed: TypedRound, round: Round, blamed: Action) -> None:
        """Check the engine and the starter, after the deal and after each draw of a hunt."""
        rules = self._rules
        is_mid_lap = rules.hunt == "laps" and round.to_move != round.starter and round.yard
        if deal_picks_engine(rules) and not is_mid_lap:
            is_whole = not has_unknown(round)
            if refusal := objections.objection_to_engine(round, self._used, is_whole, self._names):
                raise _false(blamed, refusal)
        if round.turn or round.is_over:
            self._check_starter(typed, round.round, round.starter)

    def _hand(
        self, typed: TypedRound, seat: int, number: int, pool: dict[Tile, None]
    ) -> list[Tile]:
        """A seat's known tiles, which are taken out of the pool."""
        rules = self._rules
        hand = typed.hands.get(seat)
        if hand is None or not hand.size:
            return []
        if refusal := objections.objection_to_hand(rules, self._names[seat], hand.size):
            raise _false(hand, refusal)
        for tile in hand.tiles:
            self._require_in_set(tile, hand.line)
            if refusal := objections.objection_to_dealing(rules, number, tile, tile not in pool):
                raise _false(hand, refusal)
            del pool[tile]
        return list(hand.tiles)

    def _number(self, typed: TypedRound) -> int:
        rules, results = self._rules, self.match.game.results
        previous = results[-1].number if results else 0
        number = previous + 1 if typed.number is None else typed.number
        if typed.engine is not None and not deal_picks_engine(rules):
            steps = typed.engine - engine_of(rules, 1)
            number = 1 + (steps if rules.round_order == "up" else -steps)
            if typed.number not in (None, number):
                reason = f"round {typed.number} of the double-{rules.set} set has another engine"
                raise TranscriptError(f"{reason}; name the set, as in `rules set=9`", typed.line)
        if not 1 <= number <= rules.rounds:
            first = engine_of(rules, 1)
            start = "" if deal_picks_engine(rules) else f", from engine {first}-{first}"
            raise TranscriptError(f"these rules have rounds 1 to {rules.rounds}{start}", typed.line)
        if number <= previous:
            raise TranscriptError(f"round {number} cannot follow round {previous}", typed.line)
        self.missing += range(previous + 1, number)
        return number

    def _take(self, round: Round, action: Action, unknown: UnknownTiles, index: int) -> None:
        self._require_in_set(action.tile, action.line)
        if action.kind == "out":
            self._check_out(round, action)
        elif action.kind == "unmarked":
            self._check_unmarked(round, action)
        elif not (_lays_engine(round, action) or self._is_done(round, action)):
            self._act(round, action, unknown, index)

    def _act(self, round: Round, action: Action, unknown: UnknownTiles, index: int) -> None:
        """Take an action, after as few untyped passes and ends as make it legal."""
        if action.kind == "marked":
            action = action._replace(kind="passed")
        if action.kind == "drew":
            unknown.put_on_top(round, action.tile)
        elif not round.turn and has_unknown(round):
            example = f"`{self._names[0]} {round.engine}-{round.engine}`"
            reason = f"with tiles unknown, say who laid the engine, as in {example}"
            raise TranscriptError(reason, action.line)
        positions = _implied(round, action, self._retry is not None)
        if is_same_turn := action.follows and action.seat is not None:
            positions = islice(positions, 1 + _declines(round, action))
        elif self._retry and self._retry[:2] == (action.line, index):
            positions = islice(positions, self._retry.skipped + 1, None)
        refusals = []
        for skipped, position in positions:
            if _declines(position, action):
                continue
            if _may_have_declined(position, action):
                self._skip(round, skipped)
                return
            move, refusal = _judge(position, action, self._names)
            if refusal is None:
                if action.kind == "played" and not is_same_turn and _may_come_round(position):
                    self._guesses.append(_Guess(action.line, index, skipped))
                self._skip(round, skipped)
                self._apply(round, action, move, unknown, index)
                return
            refusals.append((skipped, refusal, _is_actor(position, action)))
        skipped, refusal, _ = next((each for each in refusals if each[2]), refusals[-1])
        is_in_doubt = _passes_leave_no_trace(round) and _may_follow_passes(round, action)
        self._skip(round, skipped)
        raise _refused(action, unknown.explained(refusal, round, action), is_in_doubt)

    def _apply(
        self, round: Round, action: Action, move: Move | None, unknown: UnknownTiles, index: int
    ) -> None:
        if move is not None:
            round.play(move, action.call)
        elif action.kind == "drew":
            unknown.draw(round, index)
        else:
            round.step()
        add_moment(self.moments, round)
        if action.kind == "drew" and action.tile is None:
            drew, *rest = self.moments[-2].events
            self.moments[-2] = self.moments[-2]._replace(events=(face_down(drew), *rest))

    def _check_out(self, round: Round, action: Action) -> None:
        seat = action.seat
        if seat is None and action.follows and self.moments[1:]:
            seat = self.moments[-2].round.to_move
        elif seat is None and 0 in round.counts:
            seat = round.counts.index(0)
        if seat is None or round.counts[seat]:
            raise _false(action, objections.not_out(self._who(seat)))
        if seat == round.to_move and not round.is_over:
            raise _false(action, objections.still_owes(self._who(seat)))

    def _check_unmarked(self, round: Round, action: Action) -> None:
        """The seat's last turn, which may still be going on, took its marker off."""
        events = round.events or []
        seat = action.seat
        if seat is None:
            seat = next((each.seat for each in reversed(events) if each.kind == "played"), 0)
        kinds = [each.kind for each in events if each.seat == seat]
        kinds = kinds[:-1] if kinds[-1:] == ["turn"] else kinds
        if "unmarked" not in takewhile(lambda kind: kind != "turn", reversed(kinds)):
            raise _refused(
                action, objections.not_unmarked(self._who(seat)), _passes_leave_no_trace(round)
            )

    def _who(self, seat: int | None) -> str:
        return "everyone" if seat is None else self._names[seat]

    def _is_done(self, round: Round, action: Action) -> bool:
        """Whether the last action brought this with it: a pass its marker, or a tile the end."""
        if len(self.moments) < 2 or (last := self.moments[-2]).round.round != round.round:
            return False
        event = last.events[0]
        if action.seat not in (None, event.seat):
            return False
        if action.kind == "marked":
            return event.kind == "passed"
        if event.move is None or action.kind != "ended" or round.find(END) is not None:
            return False
        is_optional = event.move.is_double and round.rules.after_double == "optional"
        return is_optional or last.round.phase == "opening"

    def _skip(self, round: Round, count: int) -> None:
        for _ in range(count):
            _take_implied(round)
            add_moment(self.moments, round)


def _settle_rules(typed: TypedText, preset: str | None, given: Mapping[str, object]) -> Rules:
    # Unless the rules say otherwise, the first hand shows how many tiles this table deals.
    sizes = [hand.size for round in typed.rounds for hand in round.hands.values() if hand.size]
    preset = preset or typed.preset
    try:
        shown = {"hand": sizes[0]} if sizes and "hand" not in preset_keys(preset) else {}
        return make_rules(len(typed.names), preset, shown | typed.changes | dict(given))
    except RulesError as error:
        raise TranscriptError(str(error), typed.rounds[0].line) from None


def _false(claim: Action | TypedHand, refusal: Explanation) -> Discrepancy:
    return Discrepancy.of(claim.line, claim.text, refusal)


def _refused(action: Action, refusal: Explanation, may_lack_passes: bool) -> InputError:
    """A line is not called false if passes that were left out could make it true."""
    if not may_lack_passes:
        return _false(action, refusal)
    return _in_doubt(str(refusal), action.line)


def _in_doubt(reason: str, line: int) -> TranscriptError:
    doubt = "a pass or an `ends` before this line cannot be guessed, so type each one"
    return TranscriptError(f"{doubt}; if none is missing, this is wrong: {reason}", line)


def _may_come_round(round: Round) -> bool:
    """Whether the seat on turn could stop, and be on turn again with nothing typed in between."""
    later = (each for _, each in _implied(round, any_pass=True) if each.turn != round.turn)
    return not _passes_leave_no_trace(round) and round.to_move in (each.to_move for each in later)


def _passes_leave_no_trace(round: Round) -> bool:
    """Whether anyone may pass at will, with no draw to show for it."""
    return round.rules.may_pass == "always" and not round.yard


def _may_follow_passes(round: Round, action: Action) -> bool:
    """Passes change the turn and the markers, but no hand and no end of a train."""
    if round.is_over or action.kind == "drew":
        return False
    if action.tile is None:
        return True
    seats = range(round.players) if action.seat is None else [action.seat]
    ends = round.ends if action.train is None else [round.ends[action.train]]
    is_held = any(action.tile in round.hand(seat) for seat in seats)
    return is_held and any(end in action.tile for end in ends)


def _rounds_are(numbers: Sequence[int]) -> str:
    *most, last = map(str, numbers)
    if len(most) > 1 and numbers[-1] - numbers[0] == len(most):
        return f"rounds {most[0]} to {last} are"
    return f"rounds {', '.join(most)} and {last} are" if most else f"round {last} is"


def _engine_claim(typed: TypedRound) -> Action:
    """A round's `engine` line, or else its first play."""
    if typed.engine is not None:
        tile = Tile(typed.engine, typed.engine)
        return Action(typed.line, f"engine {tile}", None, "played", tile)
    plays = (action for action in typed.actions if action.kind == "played")
    return next(plays, Action(typed.line, "", None, ""))


def _declines(round: Round, action: Action) -> bool:
    """Whether an action is a draw or a pass that the seat on turn would make by choice."""
    is_own = action.seat in (None, round.to_move)
    return is_own and action.kind in ("drew", "passed") and round.find(PASS) is not None


def _may_go_untyped(round: Round, action: Action | None) -> bool:
    """A pass by choice is implied only by its own draw or pass, or by play going on after a draw.

    Otherwise a player whose turn was skipped would be taken to have passed.
    """
    if round.must == MUST_PASS or round.find(END) is not None:
        return True
    if action is None or round.find(PASS) is None:
        return False
    last = (round.events or [])[-1]
    return _declines(round, action) or (last.kind == "drew" and action.seat != last.seat)


def _implied(
    round: Round, action: Action | None = None, any_pass: bool = False
) -> Iterator[tuple[int, Round]]:
    """The round, and what it becomes by each action that need not be typed, with their count."""
    yield 0, round
    # With an empty yard two laps of passes can come before a play.
    for count in range(1, 3 * round.players + 2):
        if not (_may_go_untyped(round, action) or (any_pass and round.find(PASS) is not None)):
            return
        round = round.copy()
        _take_implied(round)
        yield count, round


def _take_implied(round: Round) -> None:
    if round.must == MUST_PASS:
        round.step()
    else:
        round.play(round.legal_moves()[-1])  # END or PASS


def _lays_engine(round: Round, action: Action) -> bool:
    """The rules lay the engine, but a person may well type that too."""
    if action.kind != "played" or action.tile != (round.engine, round.engine):
        return False
    is_starter = action.seat in (None, round.starter) or round.rules.engine == "aside"
    return is_starter and (round.turn == 1 or round.is_over) and not any(round.trains)


def _may_have_declined(round: Round, action: Action) -> bool:
    """A pass that was chosen over an unknown tile goes on just as if no tile had fitted."""
    if action.kind != "declined" or round.rules.may_pass == "no" or not _is_actor(round, action):
        return False
    return not round.legal_moves() and unknown_count(round, round.to_move) > 0


def _is_actor(round: Round, action: Action) -> bool:
    if round.is_over:
        return False
    if action.seat is None and action.kind == "played":
        return action.tile in round.hand(round.to_move)
    return action.seat == round.to_move


def _judge(
    round: Round, action: Action, names: Sequence[str]
) -> tuple[Move | None, Explanation | None]:
    """The move that an action names, if any, and the objection to the action, if any."""
    seat = round.to_move if action.seat is None else action.seat
    move = SILENT_MOVES.get(action.kind)
    if action.kind == "played":
        assert action.tile is not None
        train = _likely_train(round, action, seat, names) if action.train is None else action.train
        move = laying(action.tile, train)
    return move, objections.objection(round, seat, action.kind, move, action.tile, names)


def _likely_train(round: Round, action: Action, seat: int, names: Sequence[str]) -> int:
    """A tile with no train goes on the only one that takes it, or else on the player's own."""
    if seat != round.to_move:
        return seat
    moves = [move for move in round.legal_moves() if move.is_play]
    trains = [move.train for move in moves if move.tile == action.tile]
    if seat in trains:
        return seat
    if len(trains) > 1:
        places = " and ".join([train_name(train, names) for train in trains])
        example = f"{action.tile}@{train_word(trains[0])}"
        raise TranscriptError(f"{action.tile} fits {places}; say which: {example}", action.line)
    return trains[0] if trains else seat
