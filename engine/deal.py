"""Everything that is derived from a game's seed. spec/PROTOCOL.md specifies each step."""

import sys
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from mexican_train.engine import board as boards
from mexican_train.engine.rules import KEYS, Rules
from mexican_train.engine.tiles import TILES, full_set, tile_code

if TYPE_CHECKING:
    from hashlib import sha256
else:
    try:
        # Python's own SHA-256 takes half of OpenSSL's time for messages as short as these.
        sha256 = import_module("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
    except ImportError:
        from hashlib import sha256

_PLACES = bytes(range(256))


def seed_key(seed: str) -> bytes:
    return sha256(b"mti seed " + seed.encode("utf-8", "surrogateescape")).digest()


def shuffled(key: bytes, rules: Rules, number: int) -> list[int]:
    """The tile codes of round `number`: each seat's hand in turn, then the yard from its top."""
    switches = boards.switches_of(rules)
    tiles = _unshuffled(switches.top, switches.engines[number] if switches.engine_aside else -1)
    labels = _first_labels(number)
    # Compiled, `places` is a pointer, and bytes swap much faster than a list's items.
    store = bytearray(_PLACES)
    places = store
    block = b""
    blocks = 0
    used = 32
    last = len(tiles) - 1
    while last > 0:
        if used == 32:
            label = labels[blocks] if blocks < len(labels) else _label(number, blocks)
            block = sha256(key + label).digest()
            blocks += 1
            used = 0
        word = block[used] << 8 | block[used + 1]
        used += 2
        other = word % (last + 1)
        # Words past the last whole multiple would favour the low positions.
        if word - other + last < 65536:
            places[last], places[other] = places[other], places[last]
            last -= 1
    order = list(tiles)
    for index in range(len(order)):
        order[index] = tiles[places[index]]
    return order


def pick_engine(rules: Rules, order: list[int], used: int) -> int:
    """The engine that a deal comes to under `engine highest` or `unused` (rules 3 and 4).

    `used` is the mask of the doubles that do not count.
    """
    step = rules.players if rules.hunt == "laps" else 1
    for seen in range(rules.players * rules.hand, len(order) + step, step):
        tiles = [TILES[code] for code in order[:seen]]
        doubles = [high for high, low in tiles if high == low and not used >> high & 1]
        if doubles:
            return max(doubles)
    raise ValueError("every double has been the engine")


def commitment(key: bytes, rules: Rules) -> str:
    """The hash that binds the referee to every deal of a game."""
    terms = f"commit {rules.players} {rules.set} {rules.hand} {rules.engine} {rules.rounds}"
    for key_name, value in rules.as_dict().items():
        if KEYS[key_name].changes_deal:
            terms += f" {key_name} {value}"
    return sha256(key + terms.encode()).hexdigest()


def bot_seed(key: bytes, seat: int) -> int:
    """The number below 2**31 that a seat gets for its own random choices."""
    return int.from_bytes(sha256(key + b"seat %d" % seat).digest()[:4], "big") >> 1


@cache
def _first_labels(number: int) -> tuple[bytes, ...]:
    """The labels of a round's first blocks, which are the same for every seed."""
    return tuple([_label(number, block) for block in range(6)])


def _label(number: int, block: int) -> bytes:
    return b"deal %d %d" % (number, block)


@cache
def _unshuffled(top: int, aside: int) -> tuple[int, ...]:
    return tuple([tile_code(tile) for tile in full_set(top) if tile != (aside, aside)])
