"""Writes the vector files again from the engine: `python spec/vectors/generate.py [FOLDER]`."""

import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path

from mexican_train.engine.deal import seed_key, shuffled
from mexican_train.engine.game import Game
from mexican_train.engine.round import Round
from mexican_train.engine.rules import Rules, make_rules
from mexican_train.engine.scores import RoundResult, rank
from mexican_train.engine.tiles import TILES, Tile
from mexican_train.protocol.formatter import comma_list
from mexican_train.referee.results.beacon import mixed_seed, normal_value
from mexican_train.referee.results.jobs import deal_seed
from mexican_train.referee.workbench import vectors
from mexican_train.referee.workbench.vectors import heading, roundover

Table = tuple[int, str, Mapping[str, object]]

SMALL = {"set": 6, "hand": 5}
POSITION_TABLES: list[Table] = [
    (4, "classic", {}),
    (4, "hub", {}),
    (3, "classic", SMALL),
    (3, "hub", SMALL),
    (3, "hub", SMALL | {"double_order": "newest", "opening_draw": "yes"}),
    (3, "classic", SMALL | {"own_first": "yes", "blank": 50}),
    (2, "classic", SMALL | {"out_on_double": "no", "empty_yard": "end"}),
    (2, "hub", SMALL | {"announce": "player"}),
]
DEALS: list[tuple[str, Table]] = [
    ("demo", (2, "classic", {"set": 6})),
    ("1", (4, "classic", {})),
    ("1", (4, "hub", {"rounds": 2})),
    ("two words", (8, "hub", {"rounds": 2})),
    ("dominó", (3, "classic", {"set": 9, "rounds": 2})),
    ("0f" * 16, (12, "hub", {"set": 15, "rounds": 2})),
    ("large", (16, "classic", {"set": 18, "rounds": 2})),
]
TIES = SMALL | {"hand": 2, "rounds": 2}
GAMES: list[tuple[str, Table]] = [
    *[(f"game-{number}", table) for number, table in enumerate(POSITION_TABLES, 1)],
    ("eight", (8, "hub", {"rounds": 3})),
    ("large", (16, "classic", {"set": 18, "rounds": 2})),
    ("tie-7", (4, "classic", TIES)),
    ("tie-7", (4, "classic", TIES | {"tiebreak": "rounds"})),
]
# The later keys have files of their own, so that code which lacks them still passes the others.
HOUSE_TABLES: list[Table] = [
    (2, "classic", SMALL | {"engine": "highest", "hand": 3, "after_double": "doubles"}),
    (3, "hub", SMALL | {"engine": "unused", "hunt": "turns", "opening_end": "no_double"}),
    (3, "classic", SMALL | {"after_double": "optional", "may_pass": "drawn", "unmark": "any"}),
    (3, "classic", SMALL | {"after_double": "nothing", "open_double": "free", "blank_half": 25}),
    (3, "classic", SMALL | {"mexican": "all_started", "draws": "once", "out_bonus": 10}),
    (2, "classic", SMALL | {"mexican": "second_lap", "may_pass": "always", "first_engine": 3}),
    (3, "hub", SMALL | {"may_pass": "opening", "opening_draw": "yes", "round_order": "up"}),
]
HOUSE_DEALS: list[tuple[str, Table]] = [
    ("demo", (2, "classic", {"set": 6, "first_engine": 2})),
    ("demo", (2, "classic", {"set": 6, "round_order": "up"})),
    ("demo", (2, "classic", {"set": 6, "first_engine": 4, "round_order": "up"})),
    ("demo", (2, "classic", {"set": 6, "engine": "highest", "rounds": 2})),
    ("demo", (2, "classic", {"set": 6, "engine": "unused", "rounds": 2})),
    ("ten", (10, "classic", {"rounds": 2})),
]
HOUSE_GAMES = [(f"house-{number}", table) for number, table in enumerate(HOUSE_TABLES, 1)]
GAMES_SEARCHED = 40
CASES_FOR_A_TOPIC = 2
# Stored cases never change, so the first of each file go without the topics that came after them.
LATER_TOPICS = {
    "one-cover-left",
    "lap-of-passes",
    "stalled-on-the-engines-number",
    "several-winners",
    "opening-ends",
    "stalled-in-the-opening",
    "stalled-with-a-match",
    "one-match-from-a-stall",
    "second-double",
    "cover-chosen",
    "pass-in-a-chain",
    "call-missed-with-few-to-draw",
    "yard-runs-out",
}
# What mutants of tests/naive/ showed to be missing: a table, a seed for `mixed_rounds`, and each
# case's ROUND:MOVE among those, from 0. Add only to the ends.
PICKED: list[tuple[Table, str, str]] = [
    ((2, "classic", {}), "picked", "0:31 1:57 5:72 5:73 5:82"),
    ((3, "classic", SMALL), "picked", "12:18"),
    ((3, "hub", SMALL), "picked", "0:2 0:10 1:4 28:7 56:19"),
    ((3, "hub", SMALL | {"hand": 9}), "picked", "26:19"),
    ((4, "hub", SMALL | {"hand": 2}), "picked", "10:18"),
    ((3, "hub", SMALL | {"double_order": "newest", "opening_draw": "yes"}), "picked", "2:9 11:11"),
    (
        (3, "classic", SMALL | {"hand": 8, "announce": "player", "out_on_double": "no"}),
        "picked",
        "0:18 1:24",
    ),
    ((9, "classic", SMALL | {"hand": 3, "own_first": "yes"}), "picked", "0:0"),
    ((2, "hub", SMALL | {"hand": 14}), "picked", "1:20"),
    ((4, "classic", SMALL | {"hand": 6, "own_first": "yes"}), "picked", "82:16"),
    ((4, "classic", SMALL | {"hand": 6, "own_first": "yes"}), "picked 16", "4:14"),
]
HOUSE_PICKED: list[tuple[Table, str, str]] = [
    ((2, "classic", SMALL | {"hand": 9, "after_double": "doubles"}), "picked", "0:3 1:14 11:20"),
    (
        (3, "hub", SMALL | {"opening_end": "no_double", "may_pass": "always"}),
        "picked",
        "0:24 0:31 1:4 2:6 2:21 6:2 27:26",
    ),
    (
        (2, "hub", SMALL | {"opening_end": "no_double", "may_pass": "opening"}),
        "picked",
        "11:6 11:13",
    ),
    (
        (3, "classic", SMALL | {"hand": 8, "after_double": "optional", "may_pass": "always"}),
        "picked",
        "0:5",
    ),
    ((2, "classic", SMALL | {"hand": 13, "mexican": "all_started"}), "picked", "13:17"),
    ((9, "classic", SMALL | {"hand": 3, "may_pass": "always"}), "picked", "0:0"),
]

TINY = {"set": 6, "hand": 2}
START_TABLES: list[Table] = [
    (4, "classic", {}),
    (4, "hub", {}),
    (3, "classic", TINY),
    (3, "hub", TINY),
    (3, "hub", TINY | {"hand": 1, "opening_draw": "yes"}),
    (3, "classic", TINY | {"engine": "dealt", "hand": 8}),
    (5, "classic", TINY | {"engine": "dealt", "hand": 4}),
]
HOUSE_START_TABLES: list[Table] = [
    (3, "classic", TINY | {"engine": "highest"}),
    (3, "hub", TINY | {"engine": "unused"}),
    (3, "classic", TINY | {"engine": "unused", "hunt": "turns"}),
    (3, "hub", TINY | {"hunt": "turns", "round_order": "up", "first_engine": 2}),
    (2, "classic", TINY | {"first_engine": 3, "mexican": "second_lap", "may_pass": "always"}),
    (3, "hub", TINY | {"hand": 1, "out_bonus": 10, "blank_half": 25, "draws": "once"}),
    (9, "classic", TINY | {"hand": 3, "may_pass": "always"}),
]
# Each seat's scores in three rounds.
SHEETS = [
    [(0, 9, 20), (7, 0, 5), (3, 30, 0)],
    [(0, 0, 12), (4, 8, 0), (6, 5, 1), (9, 9, 9)],
    [(0, 5, 7), (3, 0, 9), (11, 1, 0), (2, 10, 0)],
    [(0, 4, 8), (8, 0, 4), (1, 1, 0), (20, 3, 1)],
    [(1, 2, 9), (0, 5, 7)],
    [(0, 0, 0), (0, 0, 0), (0, 0, 1)],
]
BONUS_SHEETS = [[(-10, 5, 15), (0, 4, 6), (12, -10, 8), (-10, 30, -10), (3, 3, 4)]]


def deals(seeds: list[tuple[str, Table]]) -> Iterator[list[str]]:
    for seed, table in seeds:
        game = Game(make_rules(*table), seed)
        lines = [*heading(game.rules), f"seed {seed}", f"key {seed_key(seed).hex()}"]
        lines += [f"commit {game.commit}", f"seeds {comma_list(game.bot_seeds)}"]
        while not game.is_over:
            order = comma_list(TILES[code] for code in game.deal())
            lines.append(f"shuffle {game.round.round} {order}")
            play_first_moves(game)
        yield lines


def games(seeds: list[tuple[str, Table]]) -> Iterator[list[str]]:
    for seed, table in seeds:
        game = Game(make_rules(*table), seed)
        lines = [*heading(game.rules), f"seed {seed}"]
        while not game.is_over:
            game.deal()
            play_first_moves(game)
            lines.append(roundover(game.round))
        ranks = rank(game.rules, game.results)
        yield [*lines, f"gameover totals {comma_list(game.totals)} ranks {comma_list(ranks)}"]


def play_first_moves(game: Game) -> None:
    while game.round.advance():
        game.round.play(game.round.legal_moves()[0])
    game.score_round()


def positions(tables: list[Table]) -> Iterator[list[str]]:
    """From random games, the first few positions of each topic under each set of rules."""
    for table in tables:
        rules = make_rules(*table)
        seen: Counter[str] = Counter()
        for number in range(GAMES_SEARCHED):
            game = Game(rules, f"vectors {number}", True)
            for _ in range(rules.rounds):
                for step in vectors.play_round(game, Round.legal_moves):
                    about = [topic for topic in vectors.topics(step) if topic not in LATER_TOPICS]
                    if any(seen[topic] < CASES_FOR_A_TOPIC for topic in about):
                        seen.update(about)
                        yield vectors.case(step, about)


def picked(tables: list[tuple[Table, str, str]]) -> Iterator[list[str]]:
    for table, seed, words in tables:
        places = [tuple(map(int, word.split(":"))) for word in words.split()]
        rounds = list(islice(vectors.mixed_rounds(make_rules(*table), seed), max(places)[0] + 1))
        for step in [rounds[round][move] for round, move in places]:
            yield vectors.case(step, vectors.topics(step) or ["plain"])


def starts(tables: list[Table]) -> Iterator[list[str]]:
    """The beginnings of a game's first seven rounds."""
    for table in tables:
        rules, used, earlier = make_rules(*table), 0, []
        for number in range(1, min(rules.rounds, 7) + 1):
            round, order = Round(), shuffled(seed_key("starts"), rules, number)
            round.deal(rules, number, (0,) * rules.players, order, True, used)
            hands = "/".join(map(comma_list, dealt(order, rules)))
            yard = [TILES[code] for code in order[rules.players * rules.hand :]]
            lines = [*heading(rules), f"round {number}", f"earlier {comma_list(earlier)}"]
            vectors.run_to_a_legal_move(round)
            lines += [f"hands {hands}", f"yard {comma_list(yard)}"]
            yield lines + vectors.outcome(round.events or [], round)
            used = round.engines_used()
            earlier.append(round.engine)


def dealt(order: list[int], rules: Rules) -> Iterator[list[Tile]]:
    for seat in range(rules.players):
        codes = order[seat * rules.hand : (seat + 1) * rules.hand]
        yield sorted([TILES[code] for code in codes], reverse=True)


def ranks(sheets: list[list[tuple[int, int, int]]], bonus: int) -> Iterator[list[str]]:
    for sheet in sheets:
        for tiebreak in ("shared", "rounds"):
            changes = {"rounds": 3, "tiebreak": tiebreak, "out_bonus": bonus}
            rules, rounds = (
                make_rules(len(sheet), "classic", changes),
                list(zip(*sheet, strict=True)),
            )
            places = rank(rules, [RoundResult(0, 0, "out", (), scores, ()) for scores in rounds])
            lines = [*heading(rules), *[f"scores {comma_list(scores)}" for scores in rounds]]
            yield [
                *lines,
                f"gameover totals {comma_list(map(sum, sheet))} ranks {comma_list(places)}",
            ]


def beacons() -> Iterator[list[str]]:
    drand = "0a3f9c27d1e84b56" * 4
    for seed, typed in [
        ("s", "3 11 19 27 34 42"),
        ("s", "03, 11, 19, 27, 34 + 42."),
        ("s", "3 11 19 27 34 43"),
        ("s", "\uff13\u00a011\u201319\u200b 27 34 42"),
        ("5f0c2a9e7b1d48c3a6e09f27d4b8153c", drand),
        ("5f0c2a9e7b1d48c3a6e09f27d4b8153c", f'"0x{drand[:32].upper()} {drand[32:]}"'),
        ("d\u00e9j\u00e0 vu", "Dow 0,042.50 A07 000"),
    ]:
        value = normal_value(typed)
        mixed = mixed_seed(seed, value)
        games = [f"game {number} {deal_seed(mixed, number)}" for number in (1, 2, 400)]
        yield [f"seed {seed}", f"typed {typed}", f"value {value}", f"mixed {mixed}", *games]


def main(folder: Path) -> None:
    files = {
        "deals": deals(DEALS),
        "positions": chain(positions(POSITION_TABLES), picked(PICKED)),
        "starts": starts(START_TABLES),
        "ranks": ranks(SHEETS, 0),
        "games": games(GAMES),
        "house-deals": deals(HOUSE_DEALS),
        "house-positions": chain(positions(HOUSE_TABLES), picked(HOUSE_PICKED)),
        "house-starts": starts(HOUSE_START_TABLES),
        "house-ranks": ranks(BONUS_SHEETS, 10),
        "house-games": games(HOUSE_GAMES),
        "beacons": beacons(),
    }
    for name, cases in files.items():
        (folder / f"{name}.txt").write_bytes(b"".join(vectors.numbered(cases)))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
