"""The vectors that need no shuffle catch every mistake that is planted in tests/naive/."""

import pytest

from tests.spec.mutants import MISREADINGS, Naive, mutants
from tests.spec.reader import Vector, cases_in, stored
from tests.support import run

_CLOSED = "stalled: self.rules['mexican'] == 'all_started' and (not self.mexican_is_open())"
_TWO_LAPS = "self.turns[-two_laps:] == [(True, False)] * two_laps"
_LAID = "[tile for _, tile in self.laid]"

#: The mutants that play exactly as the rules say, and why.
EQUIVALENT = {
    "Rule 17 is about a double on a train. That is not the engine, which so lacks its number.": [
        f"all_on_table: [(self.engine, self.engine)] + {_LAID} -> {_LAID}",
        "all_on_table: [(self.engine, self.engine)] -> []",
        "all_on_table: (self.engine, self.engine) -> (self.engine,)",
    ],
    "The value is replaced before it is read.": [
        "__init__: self.engine = None -> pass",
        "__init__: rules['engine'] in ('aside', 'dealt') -> True",
        "__init__: self.starter = None -> pass",
        "__init__: self.end = None -> pass",
        "__init__: self.winners = [] -> pass",
    ],
    "The two ends of a double are the same.": [
        "doubles: 0 -> -1 #2",
        "doubles: 0 -> 1 #2",
        "engines_held: 0 -> -1",
        "engines_held: 0 -> 1",
        "engines_held: 0 -> -1 #2",
        "engines_held: 0 -> 1 #2",
        "find_starter: 0 -> -1",
        "find_starter: 0 -> 1",
    ],
    "A round's first tile bears the engine's number, so it is no double.": ["doubles: 0 -> 1"],
    "No tile has the end -1.": ["moves: 1 -> 2"],
    "After a lap of forced passes every train is marked, so the next lap has a play or a stall.": [
        f"stalled: self.rules['may_pass'] != 'no' and {_TWO_LAPS} -> {_TWO_LAPS}"
    ],
    "While the Mexican train is closed, some train is not started and takes the same tiles.": [
        f"{_CLOSED} -> False",
        f"{_CLOSED} -> not self.mexican_is_open()",
        "stalled: self.rules['mexican'] == 'all_started' -> self.rules['mexican'] != 'all_started'",
        "stalled: trains.remove('m') -> pass",
    ],
    "A call that comes with a pass is ignored.": ["ask: False -> True"],
    "This is compared only between seats that both have no score above zero.": [
        "ranks: 0 -> -1 #2",
        "ranks: 0 -> 1 #2",
    ],
    "Every round has as many scores.": ["ranks: 0 -> -1 #3", "ranks: 0 -> 1 #3"],
}


def survivors(sources, vectors, failure=Exception):
    naive, left = Naive(), set()
    for label, source in sources:
        index = naive.first_failure(source, vectors, failure)
        if index is None:
            left.add(label)
        else:
            vectors.insert(0, vectors.pop(index))  # It is likely to fail the next mutant too.
    return left


def misreadings():
    return [each for each, _ in zip(mutants(), MISREADINGS, strict=False)]


@pytest.mark.slow
def test_every_mutant_fails_a_vector_unless_it_is_equivalent():
    equivalent = {label for labels in EQUIVALENT.values() for label in labels}
    assert survivors(mutants(), stored()) == equivalent


@pytest.mark.slow
def test_misreadings_show_without_the_house_files():
    # Each must give a wrong answer. One that merely crashed would prove nothing.
    assert not survivors(misreadings(), stored([""]), AssertionError)


def test_printed_vectors_catch_mistakes_with_rule_17_and_stalls():
    printed = run("rules", "--vectors", 100, "--rule", "set=9", "--players", 3).stdout
    rare = [each for each in misreadings() if "rule 17" in each[0] or "a stall needs" in each[0]]
    assert len(rare) == 5
    assert not survivors(rare, [Vector(case) for case in cases_in(printed)])
