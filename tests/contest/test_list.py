"""`results --list`"""

from tests.contest.commands import QUICK, call, call_json


def test_the_list_and_the_feedback_mark_a_void_game_alike():
    call("tournament", "greedy", "random", "--games", 4, "--jobs", 1, *QUICK)
    call("contest", "void", "t.db", 2, "--reason", "a power cut")
    lines = call("results", "t.db", "--list").stdout.splitlines()
    assert [line.endswith(" (not counted)") for line in lines] == [False, True, False, False]
    feedback = call("results", "t.db", "--bot", "greedy", "--choices", 0).stdout
    assert feedback.splitlines()[-4:] == lines
    listed = call_json("results", "t.db", "--list")["list"]
    assert [game["counts"] for game in listed] == [True, False, True, True]
