"""Pairs of games that look alike on one seat's wire, and differ in all else that they can."""

import re
from contextlib import contextmanager
from functools import cache
from random import Random
from typing import NamedTuple
from unittest.mock import patch

from mexican_train.engine.deal import seed_key, shuffled
from mexican_train.engine.rules import make_rules
from mexican_train.protocol.match import Match
from mexican_train.protocol.transcript import Header, Player, note_line
from mexican_train.referee.transcripts.replay import Replay
from tests.engine.tables import choose_rules

#: The house rules under which a player may lay no tile by choice. Each pair has one of them.
SILENT_RULES = (
    {"may_pass": "always"},
    {"may_pass": "drawn", "opening": "chain"},
    {"may_pass": "opening", "opening": "chain"},
    {"may_pass": "always", "after_double": "optional", "open_double": "free"},
)


class Twin(NamedTuple):
    text: str
    order: list[int]

    @contextmanager
    def dealt(self):
        """No two seeds are known to give such deals, so the shuffle is replaced."""
        with patch("mexican_train.engine.game.shuffled", lambda *_: list(self.order)):
            yield self

    def masked(self, shown, seat):
        """Without the three values on the wire that follow from the seed."""
        with self.dealt():
            match = Replay(self.text).run().match
        for value in (match.game.commit, match.digest, match.game.bot_seeds[seat]):
            shown = shown.replace(str(value), "*") if value else shown
        return shown

    def wire(self, seat):
        with self.dealt():
            return self.masked(b"".join(Replay(self.text).run().wire[seat]).decode(), seat)


@cache
def twins(number, is_cut=False):
    """The seat, and two games of one round. If `is_cut`, they stop between two of its questions."""
    random = Random(number)
    while True:
        rules = _small_rules(random, SILENT_RULES[number % len(SILENT_RULES)])
        seat, order = (
            random.randrange(rules.players),
            shuffled(seed_key(str(random.random())), rules, 1),
        )
        first, story = _play(rules, "first", order, seat, random)
        second, other = first, order
        for _ in range(60):
            swapped = list(other)
            i, j = random.randrange(rules.players * rules.hand), random.randrange(len(order))
            swapped[i], swapped[j] = other[j], other[i]
            text, told = _play(rules, "second", swapped, seat, random, story)
            if told == story and len(_silent(text) ^ _silent(first)) >= len(
                _silent(second) ^ _silent(first)
            ):
                second, other = text, swapped
        texts = _cut([first, second], seat) if is_cut else (first, second)
        if texts and _silent(first) != _silent(second):
            pair = Twin(texts[0], order), Twin(texts[1], other)
            assert pair[0].wire(seat) == pair[1].wire(seat)
            return seat, pair


def turns_that_differ(pair):
    return sorted({each.split()[0] for each in _silent(pair[0].text) ^ _silent(pair[1].text)})


def _silent(text):
    return set(re.findall(r"(?m)^\S+ (?:ended|declined) \d+$", text))


def _small_rules(random, changes):
    keys = choose_rules(random).as_dict() | {"set": 6, "hand": 5, "rounds": 1, **changes}
    keys.pop("first_engine", None)
    keys.pop("players", None)
    return make_rules(random.choice((2, 3)), "classic", keys)


def _cut(texts, seat):
    """At the first and the last question that the others get between two of the seat's."""
    gaps = [re.split(rf"(?m)^(?=~ asked {seat} )", text) for text in texts]
    for at in range(len(gaps[0]) - 2, 0, -1):
        first, second = [re.split(r"(?m)^(?=~ asked )", each[at])[1:] for each in gaps]
        if len(first) > 1 and len(second) > 2:
            return "".join(gaps[0][:at] + first[:1]), "".join(gaps[1][:at] + second[:-1])
    return None


def _play(rules, seed, order, seat, random, story=None):
    """A transcript and the seat's story. Given a story, the moves follow it as far as they can."""
    names = [f"bot{each}" for each in range(rules.players)]
    match = Match(Header(rules, seed, tuple(Player(name, "bot") for name in names)))
    for each in range(rules.players):
        match.unwritten.extend(note_line("sent", each, line) for line in ("mti 1", "newgame"))
    with Twin("", order).dealt():
        match.deal()
    while match.advance():
        round, told = match.game.round, match.story(seat).decode()
        mover, legal = round.to_move, round.legal_moves()
        if story is None:
            move = random.choice([*legal, legal[-1]])
        elif story.startswith(told):
            due = story[len(told) :].partition("\n")[0]
            move = next((each for each in legal if due == f"played {mover} {each}"), legal[-1])
        else:
            return "", None
        # The seat's own times and output are the same in both games.
        now = 1000 * match.game.answered[seat] + (1000 if mover == seat else 500)
        took = 100 if mover == seat else 0
        match.note_question(mover, now, now + took, took)
        match.unwritten.append(
            note_line("info", mover, "own" if mover == seat else f"{seed} {legal}")
        )
        if story and mover != seat and move == legal[0] and match.faults_of(mover) < 2:
            match.record_fault(match.new_fault(mover, "unreadable")._replace(reason=f"{legal}"))
            match.play_fallback()
        else:
            match.answer(move, True)
    match.score_round()
    told = match.story(seat).decode()
    match.finish()
    return match.take_sealed_text().decode(), told
