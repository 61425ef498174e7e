"""A listener's short cuts read every line as the general parser does."""

import re
from random import Random

import pytest

from mexican_train.engine.view import Clock
from mexican_train.protocol import listener as listener_module
from mexican_train.protocol.match import Match
from mexican_train.protocol.scanner import Scanner
from mexican_train.protocol.transcript import Header, Player
from tests.engine.tables import choose_rules
from tests.fuzz.protocol_target import check_short_cuts, contents, listening_under

PIECES = [
    *b"0 1 2 3 6 7 12 15 16 18 19 00 01 -0 -1 191 65536 10000000 10000001 4294967296".split(),
    *b"- , / @ | m M end pass opening open closed now hand 0,0 1,m 1-1 \xff \xc2\xa0".split(b" "),
    *(b"", b" ", b"\r", b"\n", b"\0", b" yard 0", b"9" * 18, b"9" * 19),
]


def questions(seed):
    """A match at each choice of a random game under some house rules, and the lines that ask it."""
    random = Random(seed)
    rules = choose_rules(random)
    rules = rules._replace(rounds=min(rules.rounds, 2))
    clock = random.choice((Clock(1000), Clock(60_000, 100)))
    match = Match(Header(rules, str(seed), (Player("bot", ""),) * rules.players, clock))
    while not match.game.is_over:
        match.deal()
        while match.advance():
            yield match, match.question().splitlines(keepends=True)
            match.answer(random.choice(match.game.round.legal_moves()), random.random() < 0.6)
        match.score_round()


def damaged(line, random):
    pieces = re.findall(rb"(?s)\d+|[a-z]+|.", line)
    for _ in range(random.choice((1, 1, 1, 2))):
        at, other = random.randrange(len(pieces)), random.choice(pieces)
        pieces[at] = random.choice(
            (other, random.choice(PIECES), pieces[at] + random.choice(PIECES))
        )
    return b"".join(pieces)


@pytest.mark.parametrize("seed", range(40))
def test_the_referees_own_lines_take_the_short_cuts_to_the_games_own_views(seed, monkeypatch):
    listeners, scanner, pairs = None, Scanner(), []
    for match, lines in questions(seed):
        round = match.game.round
        if listeners is None:
            listeners = [listening_under(round.rules) for _ in range(round.players)]
            monkeypatch.delattr(listener_module, "parse_command")
        listener = listeners[round.to_move]
        scanner.start(b"".join(lines))
        *_, view = [listener.hear_next(scanner) for _ in lines]
        assert listener.legal == round.legal_moves()
        pairs.append((view, match.game.question()))
    # Views share their records, so they are compared only once those have grown.
    for heard, own in pairs:
        assert contents(heard)[::2] == contents(own)[::2]


@pytest.mark.parametrize("seed", range(40))
def test_damaged_lines_give_the_same_view_or_error(seed):
    random = Random(seed)
    asked = [(match.header.rules, lines) for match, lines in questions(seed)]
    by_kind = {line.split()[0]: line for _, lines in asked for line in lines}
    for rules, (*_, position, go) in random.sample(asked, min(len(asked), 2)):
        for line in (*by_kind.values(), position, position):
            pieces = [position + damaged(line, random) + go for _ in range(4)]
            check_short_cuts(b"".join([*pieces, line, position, go]), rules)
