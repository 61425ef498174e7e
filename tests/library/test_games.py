"""`play` and `serve`: one function, the same game either way."""

import runpy
from pathlib import Path

import pytest

from mexican_train import END, IllegalMove, builtin, make_rules, play
from tests.support import run_json

# Its choice depends on all of its view, on its random numbers and on a sampled state.
BOT = """
import zlib
from mexican_train import Option, State, info, serve

def fussy(view, legal, salt=0):
    guess = State.sample(view)
    seen = [getattr(view, name) for name in dir(view) if name[0] != "_"
            and name not in ("clock", "random")]
    print("thinking")
    info("sampled")
    return legal[zlib.crc32(repr((seen, guess.scores, salt)).encode()) % len(legal)]

if __name__ == "__main__":
    serve(fussy, options=[Option("Salt", "spin", 0, 0, 9)])
"""


@pytest.mark.parametrize(
    ("preset", "changes", "salt"),
    [("classic", {}, 0), ("hub", {}, 0), ("hub", {"announce": "player", "set": 9}, 5)],
)
def test_a_function_plays_the_same_game_in_process_and_over_the_protocol(preset, changes, salt):
    Path("fussy.py").write_text(BOT)
    fussy = runpy.run_path("fussy.py")["fussy"]
    words = ["--seed", 5, "--rules", preset, "--movetime", 20_000]
    words += [f"--rule={key}={value}" for key, value in changes.items()]
    words += [f"--option=fussy:Salt={salt}"] if salt else []
    piped = run_json("random", "fussy.py", "planner", *words)

    bots = ["random", lambda view, legal: fussy(view, legal, salt), builtin("planner")]
    result = play(bots, make_rules(3, preset, changes), seed=5)
    assert piped["faults"] == []
    assert [each["scores"] for each in piped["rounds"]] == [list(r.scores) for r in result.rounds]
    assert tuple(player["total"] for player in piped["players"]) == result.totals
    assert tuple(player["rank"] for player in piped["players"]) == result.ranks


def test_a_game_without_a_seed_is_new_and_can_be_repeated():
    first, second = play(["greedy", "random"]), play(["greedy", "random"])
    assert first.rounds != second.rounds
    assert play(["greedy", "random"], seed=first.seed) == first


@pytest.mark.parametrize(
    ("bots", "rules", "error", "message"),
    [
        (["greedy", "gredy"], "classic", ValueError, "did you mean greedy"),
        (["greedy"], "classic", ValueError, "at least 2 players"),
        (["greedy"] * 2, "hubb", ValueError, "did you mean hub"),
        (["greedy"] * 2, make_rules(3), ValueError, "for 3 players, not 2"),
        (["greedy"] * 2, {"set": 9}, TypeError, "make_rules"),
        (["greedy"] * 2, make_rules(2)._replace(set=40), ValueError, "rule set cannot be"),
        ([lambda view, legal: END] * 2, "classic", IllegalMove, "end"),
        ([lambda view, legal: None] * 2, "classic", TypeError, "returned None"),
    ],
)
def test_mistakes_are_named(bots, rules, error, message):
    with pytest.raises(error, match=message):
        play(bots, rules, seed=1)
