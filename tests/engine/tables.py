"""Ways to get a round to test: a position set out by hand, or a seeded random one."""

from random import Random

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from mexican_train.engine.codes import MUST_DRAW, MUST_PASS
from mexican_train.engine.deal import seed_key, shuffled
from mexican_train.engine.round import Round
from mexican_train.engine.rules import KEYS, LATER_KEYS, MAX_PLAYERS, every_key, make_rules
from mexican_train.engine.tiles import TILES, Move, Tile, full_set, tile_code
from mexican_train.engine.view import build_view
from tests.naive.referee import NaiveRound

# A train, as far ends, that holds every five but 5-5 and 5-0, and ends in a five.
ELEVEN_FIVES = "5 11 10 5 9 8 5 7 6 5 4 3 5 2 1 5"


def tiles(text):
    return [Tile.parse(word) for word in text.split()]


def position(
    preset,
    hands,
    trains=None,
    *,
    yard="",
    rest=None,
    markers=(),
    doubles=(),
    number=1,
    phase="normal",
    further="",
    **changes,
):
    """A round with seat 0, the starter, on turn.

    `trains` gives each train as its tiles' far ends. `doubles` is in the order of covering. The
    tiles not named go under the `yard`, or into the hand of seat `rest`. `further` has the
    further keys of its `position` line that are not as when a turn begins.
    """
    rules = make_rules(len(hands), preset, changes)
    engine = rules.set + 1 - number
    laid = []
    for name in [*range(len(hands)), "m"]:
        ends = [engine, *(trains or {}).get(name, "").split()]
        laid.append([Move.parse(f"{ends[i]}-{far}@{name}") for i, far in enumerate(ends[1:])])
    hands, yard = [tiles(hand) for hand in hands], tiles(yard)
    named = {(engine, engine), *yard, *flat(hands), *(move.tile for move in flat(laid))}
    (yard if rest is None else hands[rest]).extend(t for t in full_set(rules.set) if t not in named)
    counts, totals = [len(hand) for hand in hands], [0] * len(hands)
    table = (counts, len(yard), laid, markers, doubles, totals, phase)
    round = Round()
    words = f"engine {engine} used - mexican open drawn no idle 0 {further}".split()
    keys = dict(zip(words[::2], words[1::2], strict=True))
    view = build_view(rules, 0, number, hands[0], *table, 0, None, (), keys)
    round.assume(view, flat(hands[1:]) + yard)
    return round


def dealt(preset, hands, yard="", *, bottom="", number=1, **changes):
    """A recorded round just after this deal. The other tiles lie between `yard` and `bottom`."""
    hands = [tiles(hand) for hand in hands]
    rules = make_rules(len(hands), preset, {"hand": len(hands[0]), **changes})
    top, bottom = flat(hands) + tiles(yard), tiles(bottom)
    aside = [(rules.set + 1 - number,) * 2] if rules.engine == "aside" else []
    between = [tile for tile in full_set(rules.set) if tile not in top + bottom + aside]
    return deal(rules, number, top + between + bottom)


def deal(rules, number, order, earlier_engines=()):
    round = Round()
    used = sum(1 << engine for engine in earlier_engines)
    round.deal(rules, number, (0,) * rules.players, list(map(tile_code, order)), True, used)
    return round


def deal_naively(rules, number, order, earlier_engines=()):
    size, players = rules.hand, rules.players
    hands = [order[seat * size : (seat + 1) * size] for seat in range(players)]
    return NaiveRound(every_key(rules), number, hands, order[players * size :], earlier_engines)


def flat(lists):
    return [item for items in lists for item in items]


def legal(round):
    return [str(move) for move in round.legal_moves()]


def play(round, moves, call=True):
    for move in moves.split():
        round.play(Move.parse(move), call)


def draw_and_pass(round):
    for action in (MUST_DRAW, MUST_PASS):
        assert round.must == action
        round.step()


def told(round):
    """The events that go on the wire, with every drawn tile shown."""
    events = [event for event in round.events if event.kind not in ("turn", "ended", "declined")]
    return [str(event).removesuffix(" last") for event in events]


def choose_rules(random):
    """Any legal setting of every key, with odd hand sizes far more often than by chance."""
    changes = {key: random.choice(each.values) for key, each in KEYS.items()}
    top = changes["set"] = random.choice((6, 6, 6, 9, 9, 12, 12, 15, 18))
    # Many of the later keys keep their defaults, so that each is also tried nearly alone.
    changes |= {key: value for key, value in LATER_KEYS.items() if random.random() < 0.4}
    players = random.choice((2, 3, random.randint(2, 8), random.randint(2, MAX_PLAYERS)))
    most = (len(full_set(top)) - (changes["engine"] == "aside")) // players
    usual = random.randint(1, most)
    changes["hand"] = random.choice((1, 2, 3, most, most - 1, usual, usual, most * 2 // 3))
    changes["hand"] = min(max(changes["hand"], 1), most)
    if changes["engine"] in ("highest", "unused"):
        changes |= {"first_engine": None, "round_order": "down"}
    engines = top + 1
    if changes.pop("first_engine") is not None:
        first = changes["first_engine"] = random.randint(0, top)
        engines = top + 1 - first if changes["round_order"] == "up" else first + 1
    changes["rounds"] = min(random.choice((1, 2, 3, random.randint(1, top + 1))), engines)
    changes["blank"] = random.choice((0, 25, changes["blank"]))
    return make_rules(players, random.choice(("classic", "hub")), changes)


def some_deal(rules, seed):
    """Some round of a game: its number and its tiles in the order dealt."""
    number = seed % (rules.set + 1 if rules.first_engine is None else rules.rounds) + 1
    return number, [TILES[code] for code in shuffled(seed_key(str(seed)), rules, number)]


def states(rules, seed):
    """One round of random play with missed calls, yielded again after each single action."""
    random = Random(seed)
    round = deal(rules, *some_deal(rules, seed))
    yield round
    while not round.is_over:
        if not round.step():
            round.play(random.choice(round.legal_moves()), random.random() < 0.6)
        yield round


any_rules = st.randoms(use_true_random=False).map(choose_rules)
any_seed = st.integers(0, 2**32)


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],
    )
