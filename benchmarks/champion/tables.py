"""The mix of tables that the champion's weights are fitted on."""

from mexican_train.engine.round import Round
from mexican_train.engine.rules import make_rules
from mexican_train.engine.tiles import full_set, tile_code

# Share, players, preset, changes.
_MIX = [
    (44, 4, "classic", {}),
    (7, 2, "classic", {}),
    (4, 3, "classic", {}),
    (4, 6, "classic", {}),
    (8, 8, "classic", {}),
    (14, 4, "hub", {}),
    (3, 2, "hub", {}),
    (3, 7, "hub", {}),
    (2, 3, "classic", {"set": 6}),
    (2, 4, "classic", {"set": 9, "blank": 50}),
    (1, 2, "hub", {"set": 9}),
    (2, 6, "classic", {"set": 15, "own_first": "yes"}),
    (1, 12, "hub", {"set": 18}),
    (1, 4, "classic", {"set": 18}),
    (2, 5, "classic", {"after_double": "anywhere", "blank": 25}),
    (2, 4, "classic", {"opening": "chain"}),
]
_TABLES = [make_rules(*table) for share, *table in _MIX for _ in range(share)]
_CODES = {rules.set: [tile_code(tile) for tile in full_set(rules.set)] for rules in _TABLES}


def random_round(random):
    """A fresh deal at a table from the mix."""
    rules = random.choice(_TABLES)
    engine = random.randrange(rules.set + 1)
    aside = engine << 5 | engine if rules.engine == "aside" else None
    order = [code for code in _CODES[rules.set] if code != aside]
    order.sort(key=lambda _: random.random())
    round = Round()
    round.deal(rules, rules.set + 1 - engine, (0,) * rules.players, order, False)
    return round
