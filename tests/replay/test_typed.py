import random
import re
from itertools import zip_longest
from pathlib import Path

import pytest

from mexican_train.engine.game import Game
from mexican_train.engine.rules import KEYS, make_rules
from mexican_train.protocol.transcript import TranscriptError
from mexican_train.referee.transcripts.discrepancy import ACTIONS
from mexican_train.referee.typed.game import TypedGame
from tests.support import run, run_json

HANDS = "rules set=6\nhand Ann 6-5 5-5 5-2 3-1\nhand Bob 6-4 4-1 3-3 2-0\n"
FRIDAY = HANDS + "Ann 6-5\nBob 6-4@m\nAnn 5-5 5-2\nBob 4-1\nAnn 1-3\n"


def terse_lines(events, names):
    """No passes, and no end of a chain unless the same player is the next to play."""
    events = [event for event in events if event.kind != "passed"]
    for event, following in zip_longest(events, events[1:]):
        kind, _, *rest = str(event).split()
        if kind != "ended" or (following and following.seat == event.seat):
            yield " ".join([names[event.seat], *([] if kind == "played" else [kind]), *rest])


def typed_out(seed, terse, **fixed):
    """A random game under random rules, as a person would type it, and its results."""
    chance = random.Random(seed)
    keys = [key for key in KEYS if isinstance(KEYS[key].values, tuple) and key != "set"]
    changes = {key: chance.choice(KEYS[key].values) for key in keys}
    changes |= {"set": chance.choice([6, 9]), "hand": chance.randint(1, 6), "rounds": 3}
    changes["out_bonus"] = chance.choice([0, 10])
    if changes["engine"] in ("highest", "unused"):
        del changes["round_order"]
    rules = make_rules(chance.randint(2, 4), changes=changes | fixed)
    names = ["Ann", "Bob", "Cy", "Dée"]
    lines = ["rules " + " ".join(f"{key}={value}" for key, value in rules.as_dict().items())]
    game = Game(rules, str(seed), True)
    while not game.is_over:
        order = game.deal()
        lines.append(f"round {game.round.round}")
        for seat in range(rules.players):
            codes = order[seat * rules.hand : (seat + 1) * rules.hand]
            lines.append(f"hand {names[seat]} " + " ".join(f"{c & 31}|{c >> 5}" for c in codes))
        while game.round.advance():
            game.round.play(chance.choice(game.round.legal_moves()), chance.random() < 0.7)
        events = [each for each in game.round.events if each.kind in ACTIONS]
        lines += terse_lines(events, names) if terse else map(str, events)
        game.score_round()
    return "\n".join(lines), game.results


@pytest.mark.slow
@pytest.mark.parametrize("terse", [False, True])
def test_random_games_under_all_rules_are_scored_as_the_engine_scored_them(terse):
    for seed in range(80):
        text, results = typed_out(seed, terse)
        game = TypedGame(text)
        assert (game.status, game.discrepancy) == ("verified", None), seed
        assert game.match.game.results == results


@pytest.mark.parametrize(
    "text",
    [
        FRIDAY.upper(),
        FRIDAY.replace("set=6", "double-6"),
        FRIDAY.replace("set=6", "classic, double six set, blank=0"),
        FRIDAY.replace("hand Ann", "my hand:").replace("Ann", "I played"),
        FRIDAY.replace("hand Bob", "Uncle Bob's hand:").replace("\nBob", "\nUncle Bob"),
        FRIDAY.replace("-", "\u2013").replace(" ", "\u00a0"),
        FRIDAY.replace("-", " | "),
        FRIDAY.replace("-", ":"),
        FRIDAY.replace("6-5", "[5|6]").replace("5-5", "(5, 5)").replace("@m", " @ M"),
        FRIDAY.replace("Ann ", "Ann: ").replace("5-5 ", "5-5, ").replace("\nBob", ". # so\nbob"),
        "Players: Ann, Bob\n" + FRIDAY.replace("set=6\n", "classic, set = 6\nengine 6-6\n"),
        FRIDAY.replace("Ann", "Mark").replace("Bob", "Drew"),
        "Friday dominoes, 12/5\nrules set=6\nAnn: 6-5 5-5 5-2 3-1\nBob has 6-4 4-1 3-3 2-blank\n"
        "- Ann: six-five\n- Bob: 6-4 to the Mexican train\n- Ann: double five, 5-2\n* Bob 4-1\n"
        "Ann 1-3 and goes out!\nScore: Bob 8, Ann 0\nThanks,\nAnn",
        HANDS + "1. Ann 6-5\n2) Bob 6-4@m\nTurn 3: Ann 5-5 5-2\n4. 4-1\n5. Ann 1-3 out",
        HANDS + "0. 6-5\n1. 6-4@m\n0: 5-5 5-2\n1. 4-1\n0. 1-3",
        HANDS + "6-5 6-4@m 5-5 5-2 4-1 1-3\nscores 0 8",
        HANDS + "Ann 6-6\nAnn plays 6-5 on own\nBob 4-6 on the Mexican train\n"
        "Ann 5-5 and 5-2 on Ann's train\n1 4-1@m\nplayed 0 1-3@m",
    ],
)
def test_spellings_give_the_same_game(text):
    game = TypedGame(text)
    assert (game.status, game.match.game.totals) == ("verified", (0, 8))
    assert game.moments[-1].round.ends == (2, 6, 3)


@pytest.mark.parametrize(
    ("text", "line", "rule", "reason"),
    [
        (HANDS + "Bob 6-4", 4, 5, "it is Ann's turn"),
        (HANDS + "Ann 6-4", 4, 6, "does not hold"),
        (HANDS + "Ann 5-2", 4, 7, "ends in 6"),
        (HANDS + "Ann 6-5 on Bob", 4, 8, "no marker"),
        (HANDS + "Ann draws 1-1", 4, 10, "can play 6-5 on Ann's train"),
        (HANDS + "Ann passes", 4, 10, "can play"),
        (HANDS + "Ann 6-5\nBob 6-4\nAnn 5-5\nBob 4-1", 7, 14, "owes a tile"),
        (HANDS + "6-5 6-4 5-5 5-2 4-1\nAnn passes", 5, 11, "must draw first"),
        (HANDS + "6-5 6-4 5-5 5-2 4-1\nAnn draws 3-3", 5, 11, "not in the yard"),
        (HANDS + "6-5 6-4 5-5 5-2 4-1\nAnn draws 0-0 draws 1-1", 5, 11, "the one draw"),
        (HANDS + "6-5 6-4 5-5 5-2 4-1\nAnn draws 0-0\nAnn 3-1@1", 6, 8, "no marker"),
        (HANDS + "6-5 6-4 5-5 5-2 4-1\nAnn draws 2-2 passes", 5, 10, "can play 2-2 on"),
        (HANDS.replace("2-0", "6-5"), 3, 2, "dealt twice"),
        (HANDS.replace(" 2-0", ""), 3, 2, "Bob has 3 tiles, not 4"),
        (HANDS.replace("2-0", "6-6"), 3, 3, "set aside"),
        (FRIDAY + "Bob 3-3", 9, 20, "round is over"),
        (HANDS + "Ann 6-5 out", 4, 20, "Ann still holds a tile"),
        (FRIDAY + "scores Bob 0 Ann 8", 9, 23, "score 0 8"),
        (FRIDAY + "scores 0 6", 9, 23, "score 0 8"),
        (HANDS + "Ann 6-5\nhand Ann 1-1", 4, 20, "not over"),
    ],
)
def test_an_illegal_action_gets_its_line_and_rule(text, line, rule, reason):
    game = TypedGame(text)
    assert (game.status, game.discrepancy.line, game.discrepancy.rule) == ("failed", line, rule)
    assert reason in game.discrepancy.reason


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HANDS + "Anne 6-5", "line 4: `Anne` is not a player"),
        (HANDS + "Ann 6-5@x", "line 4: `x` is not a train"),
        (HANDS + "Ann 65", "line 4: '65' is not a tile"),
        (HANDS + "Ann 9-5", "line 4: 9-5 is not in the double-6 set"),
        (HANDS + "Ann drew nothing", "line 4: `nothing` is not a tile; write one like 6-5"),
        (HANDS + "I played 6-5", "line 4: `I` is not a player.*write your name"),
        (HANDS.replace("Bob", "Me") + "Ann 6-5 on my train", "line 4: .*`on Me` or `on own`"),
        ("players A Uncle Joe\nhand A 12-0\nUncle Joe 12-1", "line 3: .*`players A, Uncle Joe`"),
        (HANDS + "Ann plays", "line 4: name the tile"),
        (HANDS + "Ann\nAnn 6-5", "line 4: say what was done"),
        (HANDS + "rules hub", "line 4: the `rules` line belongs before"),
        (HANDS.replace("set=6", "blnk=5"), "line 1: .*did you mean blank"),
        (HANDS.replace("set=6", "house.toml"), "line 1: the rules are classic or hub"),
        (HANDS.replace("Bob", "ann"), "line 3: Ann already has a hand"),
        (HANDS.replace("Bob ", ""), "line 3: `6-4` cannot be a player's name"),
        ("round 14\nhand A 1-0\nhand B 2-0", "line 1: these rules have rounds 1 to 13"),
        ("hand A 1-0\nA draws\nB draws", "line 2: .*`players Ann Bob`"),
        ("players A B\nhand A 12-0\n12-0", "line 3: with tiles unknown, begin each line"),
        ("rules hub\nplayers A B\nhand A 12-0\nA 12-0", "line 4: .*who laid the engine"),
        ("rule set=6\nhand A 1-0\nhand B 2-0", "line 1: the hands come first"),
        ("hand A 1-0", "at least 2 players"),
        (
            "hand A 12-1 2-1\nhand B 3-0 12-2\nA 12-1@m\nB 12-2\nA 2-1\nB draws 4-4\n"
            + "#" * 2**20,
            "1 MiB",
        ),
        (
            "hand A 12-1 1-0 12-5\nhand B 3-0 4-0 5-0\nA 12-1\nB draws 4-4\nA 12-5",
            "line 5: 12-5 fits",
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_a_line_that_cannot_be_read_gets_its_number_and_the_cause(text, message):
    with pytest.raises(TranscriptError, match=message):
        TypedGame(text)


def test_one_run_reports_each_cause_once():
    text = HANDS.replace("set=6", "set=six") + "Anne 6-5\nBob 6-4@x\nAnne 5-5\nBob 4-1"
    said = run("replay", "-", input=text, status=2).stderr
    assert re.findall(r"line ([0-9]+):", said) == ["1", "4", "5"]
    assert len(said.splitlines()) == 3


def test_a_player_who_could_not_cover_has_passed():
    text = HANDS.replace("5-2", "2-1") + "Ann 6-5\nBob 6-4\nAnn 5-5\nAnn drew, "
    said, plain = TypedGame(text + "couldn't cover it"), TypedGame(text + "passes")
    assert said.discrepancy is None
    assert said.match.game.round.to_move == plain.match.game.round.to_move == 1


@pytest.mark.parametrize(
    "passing", ["", "B passes", "B marks", "B passes and marks", "B passes\nB marks", "pass mark"]
)
@pytest.mark.parametrize("ending", ["", "ends"])
def test_what_the_rules_imply_may_be_typed_or_not(passing, ending):
    hands = "rules hub set=6\nhand A 6-6 6-1 1-2 6-0\nhand B 5-5 5-4 4-4 3-3\n"
    game = TypedGame(f"{hands}A 6-6 6-1 1-2 {ending}\n{passing}\nA 6-0 on B")
    assert (game.status, game.match.game.totals) == ("verified", (0, 33))


@pytest.mark.slow
def test_a_true_game_without_its_passes_is_never_false_where_anyone_may_pass():
    outcomes = set()
    for seed in range(150):
        text, results = typed_out(seed, False, may_pass="always", set=6, hand=6)
        lines = [line for line in text.split("\n") if not re.match("passed|declined", line)]
        try:
            game = TypedGame("\n".join(lines))
        except TranscriptError as error:
            outcomes.add("in doubt" if "type each one" in str(error) else str(error))
            continue
        # A pass by choice in the opening lap may have no draw either, and has to be typed.
        if game.discrepancy is None or not game.discrepancy.position.yard:
            assert game.discrepancy is None, seed
            assert game.match.game.results == results[: len(game.match.game.results)]
            outcomes.add(game.status)
    assert {"in doubt", "verified"} <= outcomes <= {"in doubt", "verified", "unfinished"}


@pytest.mark.parametrize(
    ("line", "is_false"),
    [
        *[(line, False) for line in ("A 5-4", "B 5-3 on A", "A passes", "B unmarks", "A wins")],
        *[(line, True) for line in ("A 5-3", "B 1-0", "B 5-3@m", "B draws 6-5", "A out")],
    ],
)
def test_with_an_empty_yard_only_what_no_pass_explains_is_false(line, is_false):
    text = (
        "rules set=6 may_pass=always\n"
        "hand A 6-5 5-4 6-4 6-3 5-5 5-2 5-1 5-0 4-4 4-3 4-2 4-1 4-0\n"
        "hand B 6-2 6-1 6-0 5-3 3-3 3-2 3-1 3-0 2-2 2-1 2-0 1-1 1-0\n"
        f"A draws 0-0\nA 6-5\n{line}"
    )
    if is_false:
        assert TypedGame(text).discrepancy.line == 6
    else:
        with pytest.raises(TranscriptError, match=r"line 6: .*type each one"):
            TypedGame(text)


def test_one_later_round_has_its_own_engine_and_starter():
    game = TypedGame("engine 9\nhand Ann 0-0\nhand Bob 9-1\nBob 9-1", changes={"blank": 50})
    assert game.match.game.results == [(4, 9, "out", (1,), (50, 0), (50, 0))]


def test_the_command_judges_one_file_under_several_rules():
    Path("game.txt").write_bytes(FRIDAY.replace("\n", "\r\n").encode("utf-16"))
    result = run_json("replay", "game.txt", "--at", "1:3.2", "--why", "3-1@m")
    assert (result["verified"], result["typed"], result["seed"]) == (True, True, None)
    assert [player["total"] for player in result["players"]] == [0, 8]
    assert (result["why"]["legal"], result["why"]["rule"]) == (False, 14)
    assert (
        run_json("replay", "game.txt", "--rule", "own_first=yes", status=1)["problem"]["rule"] == 9
    )
    assert run_json("replay", "game.txt", "--rules", "hub", status=1)["problem"]["rule"] == 4
    assert not run_json("replay", "game.txt", "--receipt", "0" * 64, status=1)["verified"]


def test_why_is_about_the_position_where_the_typing_stops():
    done = run("replay", "-", "--why", "6-4@0", input=HANDS + "Ann 6-5", status=1)
    assert "At 1:2, 6-4@0 is not legal: Ann's train is another player's" in done.stdout
    assert "unfinished, legal so far" in done.stderr
