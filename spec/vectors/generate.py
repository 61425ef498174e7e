"""Writes the vector files again from the engine: `python spec/vectors/generate.py [FOLDER]`."""

import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from mexican_train.engine.board import mexican_is_open
from mexican_train.engine.deal import seed_key
from mexican_train.engine.events import SILENT_MOVES, Event
from mexican_train.engine.game import Game, result_of
from mexican_train.engine.round import Round
from mexican_train.engine.rules import Rules, make_rules
from mexican_train.engine.scores import rank
from mexican_train.engine.tiles import END, MEXICAN, PASS, TILES, Move
from mexican_train.protocol.formatter import comma_list, format_message
from mexican_train.protocol.messages import Command, RoundOver
from mexican_train.referee.results.beacon import mixed_seed, normal_value
from mexican_train.referee.results.jobs import deal_seed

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


def line(message: Command) -> str:
    return format_message(message).decode().rstrip()


def heading(rules: Rules) -> list[str]:
    return [f"players {rules.players}", line(rules)]


def hands(round: Round) -> str:
    return "/".join(comma_list(round.hand(seat)) for seat in range(round.players))


def roundover(round: Round) -> str:
    number, _, end, winners, scores, totals = result_of(round)
    left = tuple(round.hand(seat) for seat in range(round.players))
    return line(RoundOver(number, end, winners, scores, totals, left))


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
            for before, move, call, after in random_moves(Game(rules, f"vectors {number}", True)):
                about = topics(before, move, call, after)
                if any(seen[topic] < CASES_FOR_A_TOPIC for topic in about):
                    seen.update(about)
                    yield [f"topics {comma_list(about)}", *case(before, move, call, after)]


def random_moves(game: Game) -> Iterator[tuple[Round, Move, bool, Round]]:
    """Each move, with the round before it and at the next legal move or the end."""
    while not game.is_over:
        game.deal()
        round = game.round
        run_to_a_legal_move(round)
        while not round.is_over:
            before, legal, chance = round.copy(), round.legal_moves(), game.question().seed
            move = legal[chance % len(legal)]
            call = call_is_due(round, move) and chance >> 16 & 1 == 1
            game.count_answer()
            round.play(move, call)
            run_to_a_legal_move(round)
            yield before, move, call, round
        game.score_round()


def run_to_a_legal_move(round: Round) -> None:
    while not round.legal_moves() and round.step():
        pass


def call_is_due(round: Round, move: Move) -> bool:
    has_two = round.counts[round.to_move] == 2
    return round.rules.announce == "player" and has_two and move.is_play


def new_events(before: Round, after: Round) -> list[Event]:
    events = (after.events or [])[len(before.events or []) :]
    return [event for event in events if event.kind not in ("turn", *SILENT_MOVES)]


def topics(before: Round, move: Move, call: bool, after: Round) -> list[str]:
    seat, normal = before.to_move, before.phase == "normal"
    kinds = {(event.kind, event.seat == seat) for event in new_events(before, after)}
    left_open = [train for train in before.doubles if train != move.train]
    unstarted = normal and not before.trains[seat]
    own_only = before.rules.unmark == "own"
    applies = {
        "first-tile": not any(before.trains),
        "own-train-unstarted": unstarted and any(before.trains),
        "marked-train": move.train != seat and move.train in before.markers,
        "marker-off": ("unmarked", True) in kinds,
        "marker-stays": seat in before.markers and move.train == MEXICAN and own_only,
        "marker-off-elsewhere": seat in before.markers and move.train == MEXICAN and not own_only,
        "marker-off-and-on": {("unmarked", True), ("marked", True)} <= kinds,
        "draw-and-pass": {("drew", False), ("passed", False)} <= kinds,
        "tile-owed": before.owed is not None,
        "draw-for-a-double": move.is_double and ("drew", True) in kinds,
        "open-double": normal and before.owed is None and bool(before.doubles),
        "several-doubles": normal and before.owed is None and len(before.doubles) > 1,
        "double-cannot-be-covered": move.is_double and is_exhausted(after, move.far),
        "double-closes": any(is_exhausted(after, before.ends[train]) for train in left_open),
        "chain": not normal and END in before.legal_moves() and move is not END,
        "chain-ended": move is END and not normal,
        "cover-declined": move is END and normal,
        "pass-and-draw": move is PASS and ("drew", True) in kinds,
        "pass-and-mark": move is PASS and ("marked", True) in kinds,
        "mexican-closed": not mexican_is_open(before),
        "mexican-opens": mexican_is_open(after) and not mexican_is_open(before),
        "two-idle-laps": move is PASS and after.end == "stalled",
        "double-in-a-chain": not normal and move.is_double,
        "out-in-the-opening": not normal and after.end == "out",
        "empty-yard": before.yard == 0,
        "last-tile": ("lasttile", True) in kinds,
        "call-missed": call_is_due(before, move) and not call,
        "double-is-last-tile": move.is_double and before.counts[seat] == 1,
        f"end-{after.end}": after.is_over,
    }
    return [topic for topic, holds in applies.items() if holds]


def is_exhausted(round: Round, number: int) -> bool:
    view = round.view(0)
    return not any(number in tile for tile in (*view.hand, *view.unseen))


def case(before: Round, move: Move, call: bool, after: Round) -> list[str]:
    return [
        *heading(before.rules),
        line(before.view(before.to_move)),
        f"hands {hands(before)}",
        f"yard {comma_list(before.yard_tiles)}",
        f"legal {' '.join(map(str, before.legal_moves()))}",
        f"play {move}" + (" last" if call else ""),
        *[f"event {str(event).removesuffix(' last')}" for event in new_events(before, after)],
        f"result {roundover(after) if after.is_over else line(after.view(after.to_move))}",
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
        "positions": positions(POSITION_TABLES),
        "games": games(GAMES),
        "house-deals": deals(HOUSE_DEALS),
        "house-positions": positions(HOUSE_TABLES),
        "house-games": games(HOUSE_GAMES),
        "beacons": beacons(),
    }
    for name, cases in files.items():
        blocks = ["\n".join([f"case {n}", *lines, ""]) for n, lines in enumerate(cases, 1)]
        (folder / f"{name}.txt").write_bytes("\n".join(blocks).encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
