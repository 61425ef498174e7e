"""A seeded soak: many games between bots that misbehave at random.

`make soak` plays 1,000, four at a time. It fails on a hang, an exception, a transcript that does
not verify or is too large, or a process or descriptor that is left over.

Usage: python -m tests.soak [GAMES] [SEED]
"""

import os
import random
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mexican_train.engine.rules import make_rules
from mexican_train.engine.view import Clock
from mexican_train.protocol.transcript import FaultPolicy
from mexican_train.referee.common.limits import KEPT_GAME_BYTES, Timeouts
from tests.misbehaving import HONEST, bot, play, wait_until

MISDEEDS = """
    hang skip late late-thread after-next twice twice-after-next future-id old-id bad-id drops-id
    illegal no-move binary-move binary-noise sloppy print-before print-inside no-keyword no-newline
    wrong-stream unflushed exit exit-after crash segfault killed stopped close-stdout close-stdin
    close-stderr endless-line endless-error-line flood flood-info flood-stderr flood-answers
    flood-off-turn flood-stderr-off-turn chatter chatty hostile-text child daemon child-then-exit
    daemon-then-hang never-starts dies-at-start unflushed-start never-reads stubborn exit-at-round
    exit-at-played exit-at-roundover exit-at-stop
""".split()  # noqa: SIM905
TIMEOUTS = Timeouts(startup=1500, grace=200, farewell=100)
TABLES = 4
LONGEST_GAME = 300


def play_one(seed, mark):
    chance = random.Random(seed)
    players = chance.randint(2, 4)
    bots = [HONEST] * players
    for seat in chance.sample(range(players), chance.randint(1, 2)):
        when = ",".join(str(chance.randint(1, 12)) for _ in range(chance.randint(1, 4)))
        habits = ["seconds=0.25", f"mark={mark}", *["no-ids"] * (chance.random() < 0.3)]
        bots[seat] = bot(chance.choice(MISDEEDS), when, *habits)
    changes = {"rounds": 2, "announce": chance.choice(["referee", "player"])}
    rules = make_rules(players, chance.choice(["classic", "hub"]), changes)
    clock = chance.choice([Clock(100), Clock(300, 20)])
    policy = chance.choices(list(FaultPolicy), [8, 1, 1])[0]
    replay = play(bots, rules, seed, clock, policy, TIMEOUTS, strict=False)
    assert replay.match.aborted or replay.match.game.is_over
    assert len(replay.text) < 2 * KEPT_GAME_BYTES + 200_000
    return Counter([replay.status, *(fault.kind for fault in replay.match.faults)])


def strays(mark):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if mark.encode() in path.read_bytes():
                found.append(path.parent.name)
        except OSError:
            continue
    return found


def soak(games, seed):
    """Returns the counts of verdicts and of faults by kind."""
    mark = os.urandom(8).hex()
    play([HONEST, HONEST])  # Starts the guardian, which keeps one descriptor.
    descriptors = len(os.listdir("/proc/self/fd"))
    with ThreadPoolExecutor(TABLES) as tables:
        futures = [tables.submit(play_one, f"{seed}-{game}", mark) for game in range(games)]
        counts = sum((future.result(LONGEST_GAME) for future in futures), Counter())
    wait_until(lambda: not strays(mark))
    assert len(os.listdir("/proc/self/fd")) == descriptors
    return counts


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        print(dict(soak(int([*sys.argv[1:], 1000][0]), [*sys.argv[2:], "soak"][0])))
