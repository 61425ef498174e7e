"""The mix of tables that the champion's weights are fitted on."""

from functools import cache
from random import Random

from mexican_train.engine.round import Round
from mexican_train.engine.rules import KEYS, RulesError, make_rules
from mexican_train.engine.tiles import full_set, tile_code

USUAL = make_rules(4, "classic", {})
USUAL_SHARE = 0.45
PLAYERS = [2, 2, 2, 3, 3, 4, 4, 4, 4, 5, 6, 7, 8, 8, 12]
SETS = [6, 9, 9, 15, 18, *[12] * 15]
#: The house rules that change how a round is played.
_PLAY = ["opening", "after_double", "opening_draw", "own_first", "double_order", "out_on_double"]
_PLAY += ["empty_yard", "mexican", "open_double", "draws", "may_pass", "unmark", "opening_end"]
_NUMBERS = {"blank": (25, 50), "blank_half": (5, 25), "out_bonus": (10, 25), "hand": (7, 10, 12)}
HOUSE_RULES = {key: KEYS[key].values for key in _PLAY} | _NUMBERS


@cache
def other_tables():
    random, tables = Random("tables"), []
    while len(tables) < 5000:
        keys = random.sample(sorted(HOUSE_RULES), random.choice([0, 0, 0, 2, 4, 6]))
        changes = {key: random.choice(HOUSE_RULES[key]) for key in keys}
        changes["set"] = random.choice(SETS)
        preset = random.choice(["classic", "hub"])
        try:
            tables.append(make_rules(random.choice(PLAYERS), preset, changes))
        except RulesError:  # The hands do not fit the set.
            continue
    return tables


@cache
def tile_codes(top):
    return [tile_code(tile) for tile in full_set(top)]


def random_round(random, rules=None):
    """A fresh deal, by default at a table from the mix."""
    rules = rules or (USUAL if random.random() < USUAL_SHARE else random.choice(other_tables()))
    engine = random.randrange(rules.set + 1)
    aside = engine << 5 | engine if rules.engine == "aside" else None
    order = [code for code in tile_codes(rules.set) if code != aside]
    order.sort(key=lambda _: random.random())
    round = Round()
    round.deal(rules, rules.set + 1 - engine, (0,) * rules.players, order, False)
    return round
