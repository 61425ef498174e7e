"""A Mexican Train bot. Change choose(); the rest speaks the protocol."""

import sys
from dataclasses import dataclass

MEXICAN = -1  # the Mexican train; any other train is its owner's seat


@dataclass
class Move:
    word: str  # as on the wire: 12-5@m, or `end`, which ends an opening chain
    near: int = 0  # the end that touches the train
    far: int = 0  # the train's new end
    train: int | None = None  # None for `end`


@dataclass
class Position:
    seat: int
    hand: list[tuple[int, ...]]  # (high, low)
    counts: list[int]  # tiles held, by seat
    yard: int
    ends: list[int]  # open numbers by seat, then the Mexican train's: ends[MEXICAN]
    markers: list[int]  # the seats whose trains are open to all
    keys: dict[str, str]  # the whole line, such as keys["trains"]


def choose(position: Position, legal: list[Move]) -> Move:
    """Take our marker off if we can, and otherwise play the heaviest tile."""
    print(f"info string {len(position.hand)} tiles, my end is {position.ends[position.seat]}")
    marked = position.seat in position.markers

    def value(move: Move) -> int:
        unmarks = marked and move.train == position.seat
        return move.near + move.far + (100 if unmarks else 0)

    return max(legal, key=value)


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
        keys=keys,
    )


def parse_move(word: str) -> Move:
    if word == "end":
        return Move(word)
    near, far, train = word.replace("@", "-").split("-")
    return Move(word, int(near), int(far), MEXICAN if train == "m" else int(train))


def main() -> None:
    for line in sys.stdin:
        command, *words = line.split() or [""]
        keys = dict(zip(words[::2], words[1::2], strict=False))
        if command == "mti":
            print("mtiok", flush=True)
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
