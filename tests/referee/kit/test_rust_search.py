"""What test_search_starters.py leaves to be shown of the Rust search starter."""

import re
import subprocess
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

from mexican_train import make_rules, play
from mexican_train.bots.chains import longest_chain
from mexican_train.protocol.formatter import comma_list
from mexican_train.protocol.parser import read_tiles
from tests.support import need, run


def answers(source, text, *flags):
    subprocess.run([need("rustc"), "--edition=2021", *flags, source, "-o", "program"], check=True)
    return subprocess.check_output(["./program"], input=text, text=True, timeout=120)


def size(ends):
    return len(ends), sum(map(sum, pairwise(ends)))


@pytest.mark.slow
def test_a_kept_chain_is_as_good_as_a_fresh_one():
    cases = []

    def watched(view, legal):
        if len(view.hand) <= 15:  # in a larger hand the search may run out of steps
            cases.append((view.hand, view.ends[view.seat]))
        return legal[view.seed % len(legal)]

    play([watched, "greedy", "random"], make_rules(3, "hub"), seed=1)
    sent = "".join(f"chain {comma_list(hand)} {start}\n" for hand, start in cases)
    said = answers(Path(__file__).with_name("search_driver.rs"), sent, "-Dwarnings").split()
    for chain, (hand, start) in zip(said, cases, strict=True):
        ends = [start, *map(int, re.findall(r"-(\d+)", chain))]
        assert chain == comma_list(f"{near}-{far}" for near, far in pairwise(ends))
        assert Counter(read_tiles(chain)) <= Counter(hand)
        assert size(ends) == size([start, *longest_chain(hand, start)])


@pytest.mark.slow
@pytest.mark.parametrize("clock", ["movetime 86400000", "time 9000 inc 0"])
def test_it_searches_under_either_clock_and_stops(clock):
    run("new-bot", "rust", ".", "--search")
    play(["planner"] * 2, make_rules(2, "hub", {"rounds": 1}), seed=1, log="game.mtlog")
    sent = run("replay", "game.mtlog", "--seat", 0, "--wire").stdout
    said = answers("bot.rs", re.sub(r"(?m)^(go id \d+) .* legal", rf"\1 {clock} legal", sent))
    assert said.count("bestmove") == sent.count("\ngo ")
    assert max(map(int, re.findall(r"(\d+) deals", said))) > 0
