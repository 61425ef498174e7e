"""Everything that is derived from a game's seed. spec/PROTOCOL.md specifies each step."""

from functools import cache
from hashlib import sha256

from mexican_train.engine.rules import Rules
from mexican_train.engine.tiles import full_set, tile_code


def seed_key(seed: str) -> bytes:
    return sha256(b"mti seed " + seed.encode("utf-8", "surrogateescape")).digest()


def shuffled(key: bytes, rules: Rules, number: int) -> list[int]:
    """The tile codes of round `number`: each seat's hand in turn, then the yard from its top."""
    aside = rules.set + 1 - number if rules.engine == "aside" else -1
    order = list(_unshuffled(rules.set, aside))
    prefix = key + b"deal %d " % number
    block = b""
    blocks = 0
    used = 32
    last = len(order) - 1
    while last > 0:
        if used == 32:
            block = sha256(prefix + b"%d" % blocks).digest()
            blocks += 1
            used = 0
        word = block[used] << 8 | block[used + 1]
        used += 2
        # Words past the last whole multiple would favour the low positions.
        if word < 65536 - 65536 % (last + 1):
            other = word % (last + 1)
            order[last], order[other] = order[other], order[last]
            last -= 1
    return order


def commitment(key: bytes, rules: Rules) -> str:
    """The hash that binds the referee to every deal of a game."""
    terms = f"commit {rules.players} {rules.set} {rules.hand} {rules.engine} {rules.rounds}"
    return sha256(key + terms.encode()).hexdigest()


def bot_seed(key: bytes, seat: int) -> int:
    """The number below 2**31 that a seat gets for its own random choices."""
    return int.from_bytes(sha256(key + b"seat %d" % seat).digest()[:4], "big") >> 1


@cache
def _unshuffled(top: int, aside: int) -> tuple[int, ...]:
    return tuple([tile_code(tile) for tile in full_set(top) if tile != (aside, aside)])
