"""Rule sets: the presets, the keys that change them, and the checks on both."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from operator import index
from typing import Any, NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.engine.tiles import tile_count


class RulesError(InputError, ValueError):
    """A preset, key, value or number of players that makes no game."""


class Rules(NamedTuple):
    """Every rule key with its value, settled for one number of players.

    The keys are those of docs/rules.md; `yes` and `no` are True and False here.
    """

    # The keys of format 1 have no default. A later key goes last, and its default is how the game
    # was played without it.

    players: int
    set: int
    hand: int
    engine: str
    opening: str
    after_double: str
    rounds: int
    opening_draw: bool
    own_first: bool
    double_order: str
    out_on_double: bool
    empty_yard: str
    announce: str
    blank: int
    tiebreak: str
    hunt: str = "laps"
    #: None is the usual one: the set's highest, or 0 with `round_order up`.
    first_engine: int | None = None
    round_order: str = "down"
    mexican: str = "open"
    open_double: str = "binds"
    draws: str = "each"
    may_pass: str = "no"
    unmark: str = "own"
    opening_end: str = "any"
    blank_half: int = 0
    out_bonus: int = 0

    def as_dict(self) -> dict[str, int | str]:
        """The keys and values as the `rules` line and JSON give them.

        A later key is left out at its default, so that what was stored before it stays the same.
        """
        values = {key: getattr(self, key) for key in KEYS}
        return {key: _word(value) for key, value in values.items() if value != LATER_KEYS.get(key)}


#: The keys that came after format 1, with their defaults.
LATER_KEYS = Rules._field_defaults


class Key(NamedTuple):
    values: tuple[Any, ...] | range
    meaning: str
    #: Set this on a later key that changes a deal, so that the commit binds it.
    changes_deal: bool = False


_NO_YES = (False, True)

#: In the order of the `rules` line. The first word of a choice is the classic value.
KEYS = {
    "set": Key((6, 9, 12, 15, 18), "the highest double"),
    "hand": Key(range(1, 96), "tiles dealt to each player"),
    "engine": Key(
        ("aside", "dealt", "highest", "unused"),
        "the engine is set aside, dealt with the rest, or the highest (unused) double dealt",
    ),
    "opening": Key(("single", "chain"), "a first turn is one tile, or a chain on one's own train"),
    "after_double": Key(
        ("cover", "anywhere", "doubles", "optional", "nothing"), "what a double owes"
    ),
    "rounds": Key(range(1, 20), "rounds in a game"),
    "opening_draw": Key(_NO_YES, "in an opening lap, a player with no match draws one"),
    "own_first": Key(_NO_YES, "one's own train must be started before playing elsewhere"),
    "double_order": Key(("oldest", "newest"), "which open double is covered first"),
    "out_on_double": Key((True, False), "a player may go out on a double"),
    "empty_yard": Key(("play", "end"), "play goes on with an empty yard, or the round ends"),
    "announce": Key(("referee", "player"), "who calls the last tile"),
    "blank": Key(range(1001), "what 0-0 scores in a hand"),
    "tiebreak": Key(("shared", "rounds"), "equal totals share a rank, or best rounds decide"),
    "hunt": Key(("laps", "turns"), "a hunt for the engine finishes its lap, or stops at the find"),
    "first_engine": Key(range(19), "the engine of round 1", changes_deal=True),
    "round_order": Key(("down", "up"), "each engine is one lower, or higher", changes_deal=True),
    "mexican": Key(("open", "second_lap", "all_started"), "when the Mexican train opens"),
    "open_double": Key(("binds", "free"), "the others must cover a double, or need not"),
    "draws": Key(("each", "once"), "a draw for each tile owed, or one in a turn"),
    "may_pass": Key(("no", "drawn", "opening", "always"), "when a player who can play may pass"),
    "unmark": Key(("own", "any"), "the train on which its owner plays to take a marker off"),
    "opening_end": Key(("any", "no_double"), "what an opening chain may end in"),
    "blank_half": Key(range(1001), "what the blank half of any tile but 0-0 scores in a hand"),
    "out_bonus": Key(range(1001), "what is taken off the score of a player who goes out"),
}

_CLASSIC: dict[str, Any] = {
    key: each.values[0] for key, each in KEYS.items() if key not in ("hand", "rounds")
}
_CLASSIC |= {"set": 12, **LATER_KEYS}
PRESETS: dict[str, dict[str, Any]] = {
    "classic": _CLASSIC,
    "hub": _CLASSIC | {"engine": "dealt", "opening": "chain", "after_double": "anywhere"},
}

#: Each file there is a further preset, with changes to `classic`. In a checkout, engine/ is linked.
READY_FOLDER = os.path.join(os.path.dirname(os.path.dirname(os.path.realpath(__file__))), "rules")

MAX_PLAYERS = 16

# The default hand for 2, 3, 4 ... players.
_HANDS = {
    6: (9, 8, 6),
    9: (9, 9, 9, 7, 7, 7, 6),
    12: (15, 15, 15, 11, 11, 8, 8, 8, 8),
    15: (15, 15, 15, 15, 15, 13, 13, 11, 11, 11, 11),
    18: (15, 15, 15, 15, 15, 13, 13, 11, 11, 11, 11, 11, 11, 10, 9),
}
_HUB_HANDS = _HANDS | {12: (15, 15, 15, 12, 12, 10, 10, 8, 8)}


def make_rules(
    players: int, preset: str = "classic", changes: Mapping[str, object] | None = None
) -> Rules:
    """Settle a preset and changes to it for a number of players, or raise RulesError.

    >>> make_rules(5, "hub", {"blank": 50}).hand
    12
    """
    if not isinstance(preset, str) or not hasattr(changes or {}, "items"):
        raise TypeError("make_rules takes a number of players, a preset's name and a dict of keys")
    players, preset = whole_number("players", players), preset.strip().lower()
    values = preset_keys(preset) | dict(read_rule(*change) for change in (changes or {}).items())
    top = values["set"]
    if not 2 <= players <= MAX_PLAYERS:
        limit = "needs at least 2" if players < 2 else f"seats at most {MAX_PLAYERS}"
        raise RulesError(f"a game {limit} players, not {players}")
    values["hand"] = _settle_hand(values.get("hand"), players, preset, top)
    _settle_rounds(values)
    available = tile_count(top) - (values["engine"] == "aside")
    if players * values["hand"] > available:
        raise RulesError(
            f"{players} hands of {values['hand']} need {players * values['hand']} tiles, but the "
            f"double-{top} set has {available} to deal; choose a smaller `hand` or a larger `set`"
        )
    return Rules(players=players, **values)


@cache
def preset_names() -> tuple[str, ...]:
    """`classic`, `hub`, and the ready files in rules/."""
    files = [os.path.splitext(name) for name in sorted(os.listdir(READY_FOLDER))]
    return (*PRESETS, *[name for name, suffix in files if suffix == ".toml"])


def ready_text(name: str) -> str:
    """The file of a preset in rules/."""
    with open(os.path.join(READY_FOLDER, f"{name}.toml"), encoding="utf-8") as file:
        return file.read()


@cache
def preset_keys(name: str) -> dict[str, Any]:
    """The keys that a preset sets. The result is shared, so leave it unchanged."""
    if name in PRESETS:
        return PRESETS[name]
    if name not in preset_names():
        raise RulesError(f"unknown preset {name[:40]!r}; {suggest(name, preset_names())}")
    import tomllib

    return _CLASSIC | dict(read_rule(*each) for each in tomllib.loads(ready_text(name)).items())


def whole_number(name: str, value: Any) -> int:
    """An argument as an `int`. NumPy's integers count, but 2.0 and "2" do not."""
    try:
        return index(value)
    except TypeError:
        raise TypeError(f"{name} is a whole number, not {value!r}") from None


def checked_rules(rules: Rules) -> Rules:
    """Refuse rules that were put together by hand and make no game.

    The compiled engine trusts their numbers as the bounds of its arrays.
    """
    if not isinstance(rules, Rules):
        raise TypeError(f"rules come from make_rules(players, preset, changes), not {rules!r}")
    # Rules that an earlier release pickled lack the later fields.
    return _settled(Rules(*rules))


@cache
def _settled(rules: Rules) -> Rules:
    return make_rules(rules.players, changes=rules.as_dict())


def every_key(rules: Rules) -> dict[str, int | str]:
    """Like `as_dict`, with no key left out."""
    words = {key: _word(getattr(rules, key)) for key in KEYS}
    return words | {"first_engine": "-" if deal_picks_engine(rules) else engine_of(rules, 1)}


def deal_picks_engine(rules: Rules) -> bool:
    """Whether a round's engine depends on the hands, and not on the round's number."""
    return rules.engine in ("highest", "unused")


def engine_of(rules: Rules, number: int) -> int:
    """The number on the engine of round `number`, unless the deal picks it."""
    if rules.round_order == "up":
        return (rules.first_engine or 0) + number - 1
    return (rules.set if rules.first_engine is None else rules.first_engine) + 1 - number


def read_rule(key: str, value: object) -> tuple[str, Any]:
    """One key and value as a person may type them, in their settled form."""
    name = str(key).strip().lower().replace("-", "_")
    if name == "players":
        raise RulesError("players is no rule; leave it out, since the bots or people give it")
    if name not in KEYS:
        raise RulesError(f"unknown rule {str(key)[:40]!r}; {suggest(name, KEYS)}")
    if name == "hand" and isinstance(value, Mapping):
        return name, _read_hands(value)
    allowed = KEYS[name].values
    text = str(_word(value)).strip().lower()
    text = {"true": "yes", "false": "no"}.get(text, text)
    if isinstance(allowed[0], str | bool):
        for candidate in allowed:
            if _word(candidate) == text:
                return name, candidate
    elif text.isascii() and text.isdigit() and len(text) < 9 and int(text) in allowed:
        return name, int(text)
    raise RulesError(f"rule {name} cannot be {text[:40]!r}; its values are {describe_values(name)}")


def describe_values(key: str) -> str:
    allowed = KEYS[key].values
    if isinstance(allowed, range):
        return f"{allowed[0]} to {allowed[-1]}"
    return ", ".join(str(_word(value)) for value in allowed)


def suggest(word: str, known: Iterable[str]) -> str:
    """The remedy for a word that is not among the known ones."""
    import difflib

    choices = list(known)
    near = difflib.get_close_matches(word[:100], choices, n=1)
    return f"did you mean {near[0]}?" if near else f"choose from {', '.join(choices)}"


def _read_hands(table: Mapping[object, object]) -> dict[int, int]:
    """A hand for each number of players. A key may be a range, such as 2-4."""
    hands: dict[int, int] = {}
    for key, size in table.items():
        found = re.fullmatch(r"([0-9]{1,2})(?:-([0-9]{1,2}))?", str(key).strip())
        least, most = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        if not 2 <= least <= most <= MAX_PLAYERS or isinstance(size, Mapping):
            raise RulesError(
                f"the `hand` table cannot have {str(key)[:40]!r}; give a hand for numbers of "
                f"players from 2 to {MAX_PLAYERS}, as in {{ 2-4 = 15, 5 = 12 }}"
            )
        for players in range(least, most + 1):
            if players in hands:
                raise RulesError(f"the `hand` table has {players} players twice; keep one")
            hands[players] = read_rule("hand", size)[1]
    if not hands:
        raise RulesError("the `hand` table is empty; write one like { 2-4 = 15, 5 = 12 }")
    return hands


def _settle_hand(given: int | dict[int, int] | None, players: int, preset: str, top: int) -> int:
    if isinstance(given, dict):
        if players not in given:
            known = ", ".join(map(str, sorted(given)))
            raise RulesError(
                f"the `hand` table has no hand for {players} players, only for {known}; "
                "add one, or set `hand` to a number"
            )
        return given[players]
    hands = (_HUB_HANDS if preset == "hub" else _HANDS)[top]
    if given is None and players - 2 >= len(hands):
        larger = next(size for size, each in _HANDS.items() if players - 2 < len(each))
        raise RulesError(
            f"the double-{top} set has default hands for 2 to {len(hands) + 1} players, "
            f"not {players}; use set={larger} or a small `hand`"
        )
    return given or hands[players - 2]


def _settle_rounds(values: dict[str, Any]) -> None:
    """Check the order of the engines, and fill in `rounds`."""
    top, first, is_up = values["set"], values["first_engine"], values["round_order"] == "up"
    if values["engine"] in ("highest", "unused") and (first is not None or is_up):
        raise RulesError(
            f"with `engine {values['engine']}` the deal picks each engine; "
            f"leave out `{'round_order' if first is None else 'first_engine'}`"
        )
    usual = 0 if is_up else top
    first = usual if first is None else first
    if first > top:
        raise RulesError(f"the double-{top} set has no {first}-{first}; lower `first_engine`")
    values["first_engine"] = None if first == usual else first
    most = top + 1 - first if is_up else first + 1
    if values.setdefault("rounds", most) > most:
        start = "" if first == usual else f" {values['round_order']} from {first}-{first}"
        raise RulesError(
            f"the double-{top} set allows 1 to {most} rounds{start}, not {values['rounds']}"
        )


def _word(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value
