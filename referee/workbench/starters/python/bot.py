"""A Mexican Train bot. Change choose(); the rest speaks the protocol."""

import sys
from dataclasses import dataclass

MEXICAN = -1  # the Mexican train; any other train is its owner's seat

# For `--option` and `mt-referee tune`: each name's default, lowest and highest value.
OFFERED = {"unmark": (30, 0, 60), "double": (0, -20, 20)}
options = {name: default for name, (default, _, _) in OFFERED.items()}
rules: dict[str, str] = {}  # this game's, such as rules["set"]
seed = 0  # this game's, for our own random choices


@dataclass
class Move:
    word: str  # as on the wire: 12-5@m, or `end` or `pass`, which lay no tile
    near: int = 0  # the end that touches the train
    far: int = 0  # the train's new end
    train: int | None = None  # None for `end` and `pass`


@dataclass
class Position:
    seat: int
    hand: list[tuple[int, ...]]  # (high, low)
    counts: list[int]  # tiles held, by seat
    yard: int
    ends: list[int]  # open numbers by seat, then the Mexican train's: ends[MEXICAN]
    markers: list[int]  # the seats whose trains are open to all
    totals: list[int]  # by seat, over the finished rounds
    keys: dict[str, str]  # the whole line, such as keys["trains"]


def choose(position: Position, legal: list[Move]) -> Move:
    """Play the heaviest tile, with a bonus for taking our marker off and for a double."""
    print(f"info string {len(position.hand)} tiles, my end is {position.ends[position.seat]}")
    marked = position.seat in position.markers

    def value(move: Move) -> int:
        if move.train is None:
            return -1000
        pips = move.near + move.far or int(rules["blank"])
        unmarks = marked and move.train == position.seat
        return pips + options["unmark"] * unmarks + options["double"] * (move.near == move.far)

    # The seed settles ties, in a way that a replay or a restart repeats.
    first = (seed + position.yard) % len(legal)
    return max(legal[first:] + legal[:first], key=value)


def items(text: str) -> list[str]:
    return [] if text == "-" else text.split(",")


def parse_position(keys: dict[str, str]) -> Position:
    return Position(
        seat=int(keys["seat"]),
        hand=[tuple(map(int, tile.split("-"))) for tile in items(keys["hand"])],
        counts=[int(item) for item in items(keys["counts"])],
        yard=int(keys["yard"]),
        ends=[int(item) for item in items(keys["ends"])],
        markers=[int(item) for item in items(keys["markers"])],
        totals=[int(item) for item in items(keys["totals"])],
        keys=keys,
    )


def parse_move(word: str) -> Move:
    if "@" not in word:
        return Move(word)
    near, far, train = word.replace("@", "-").split("-")
    return Move(word, int(near), int(far), MEXICAN if train == "m" else int(train))


def main() -> None:
    global rules, seed
    for line in sys.stdin:
        command, *words = line.split() or [""]
        keys = dict(zip(words[::2], words[1::2], strict=False))
        if command == "mti":
            for name, (default, low, high) in OFFERED.items():
                print(f"option name {name} type spin default {default} min {low} max {high}")
            print("mtiok", flush=True)
        elif command == "setoption" and "value" in keys and keys["name"].lower() in options:
            options[keys["name"].lower()] = int(keys["value"])
        elif command == "newgame":
            seed = int(keys["seed"])
        elif command == "rules":
            rules = keys
        elif command == "isready":
            print("readyok", flush=True)
        elif command == "position":
            position = parse_position(keys)
        elif command == "go":
            legal = [parse_move(word) for word in words[words.index("legal") + 1 :]]
            # `last` calls our last tile, and is ignored when no call is due.
            print(f"bestmove {choose(position, legal).word} id {keys['id']} last", flush=True)
        elif command == "quit":
            break


if __name__ == "__main__":
    main()
