"""`new-bot --search`: the starters' own rules are held to the engine, and the bots are played.

A driver for each copy of the rules reads protocol lines, and answers these:

    rules ...   known yes, or known no KEY=VALUE ...
    hands ...   (nothing; with the `position` before it and the `yard` after it, it sets up a round)
    yard ...    legal ...
    play MOVE   result ..., and unless the round is over, legal ...
    sample      hands ..., and yard ...
"""

import os
import re
import subprocess
from collections import Counter
from functools import cache
from itertools import combinations, product
from pathlib import Path
from random import Random

import pytest

from mexican_train import make_rules, play
from mexican_train.engine.game import Game
from mexican_train.engine.rules import KEYS
from mexican_train.engine.tiles import MEXICAN
from mexican_train.protocol.formatter import comma_list, format_message
from mexican_train.referee.system.shell import split
from mexican_train.referee.workbench.languages import SEARCH_KEYS, find_language, write_starter
from tests.support import ROOT, need, run, run_json

STARTERS = ROOT / "referee/workbench/starters/search"
HERE = Path(__file__).parent
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
SANITIZED = ["-O1", *STRICT, "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
C_DRIVER = [f"-I{STARTERS}", HERE / "search_driver.c"]
#: How to build each driver, but for `-o`.
DRIVERS = {
    "c": ["cc", "-O1", *C_DRIVER],
    "rust": ["rustc", "--edition=2021", "-Dwarnings", HERE / "search_driver.rs"],
    "c99-sanitized": ["cc", "-std=c99", *SANITIZED, *C_DRIVER],
    "no-builtins": ["c++", "-std=c++17", "-xc++", "-DMT_NO_BUILTINS", *STRICT, *C_DRIVER],
}
LANGUAGES = ["c", "cpp", "rust"]

PRESETS = ("classic", "hub")
#: Each is a preset and changes to it.
KNOWN = [
    *PRESETS,
    "classic engine=highest hunt=turns after_double=anywhere blank=50 tiebreak=rounds",
    "hub engine=aside after_double=cover round_order=up first_engine=2 blank=25",
]
MORE_KNOWN = ["classic engine=dealt first_engine=4 blank=50", "hub engine=unused blank=1000"]
#: Players, set and hand. Small sets are full of stalls and dead doubles, and some have no yard.
TABLES = [(2, 6, 5), (3, 6, 8), (4, 6, 6), (3, 6, 9), (5, 6, 1), (6, 6, 2), (8, 9, 6), (4, 12, 15)]
LARGE_TABLES = [(2, 9, 27), (10, 12, 8), (12, 15, 11), (16, 18, 9), (2, 18, 94), (16, 9, 3)]
NEVER_LATE = ("--movetime", 20_000)


def quick(names, *in_the_quick_tests):
    return [
        pytest.param(n, marks=[pytest.mark.slow] * (n not in in_the_quick_tests)) for n in names
    ]


@pytest.fixture(scope="module", params=quick(DRIVERS, "c", "rust"))
def ask(request, tmp_path_factory):
    tool, *words = DRIVERS[request.param]
    driver = tmp_path_factory.mktemp("driver") / "driver"
    subprocess.run([need(tool), *words, "-o", driver], check=True)
    return lambda lines: answers([driver], "\n".join([*lines, ""])).splitlines()


def answers(command, text):
    # A sandbox or a debugger may forbid the tracing that the search for leaks needs.
    environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}
    done = subprocess.run(command, input=text, capture_output=True, text=True, env=environment)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def line(message):
    return format_message(message).decode().rstrip()


def rules_of(preset, table):
    players, top, hand = table
    name, *changes = preset.split()
    changes = dict(change.split("=") for change in changes)
    return make_rules(players, name, {"set": top, "hand": hand, **changes})


def rounds(rules, count):
    """Rounds of as many games as it takes, just dealt. The caller plays each to its end."""
    game = None
    for number in range(count):
        if game is None or game.is_over:
            game = Game(rules, f"search {number}", True)
        game.deal()
        yield game.round
        game.score_round()


def hands(round):
    return "hands " + "/".join(comma_list(round.hand(seat)) for seat in range(round.players))


def legal(round):
    return " ".join(["legal", *map(str, round.legal_moves())])


def can_play(round):
    while not round.legal_moves() and round.step():
        pass
    return not round.is_over


def result(round):
    if not can_play(round):
        return [f"result scores {comma_list(round.scores())}"]
    _, *words = line(round.view(round.to_move)).split()
    keys = dict(zip(words[::2], words[1::2], strict=True))
    table = [
        f"{key} {keys[key]}" for key in ("yard", "ends", "markers", "doubles", "phase", "owed")
    ]
    return [f"result seat {round.to_move} {hands(round)} {' '.join(table)}", legal(round)]


@cache
def exam(preset, table, count):
    """Questions and the engine's answers: each move from its own position, then whole rounds."""
    rules, random = rules_of(preset, table), Random(1)
    questions, expected = [line(rules)], ["known yes"]
    for round in rounds(rules, count):
        steps = []
        while can_play(round):
            set_up = [line(round.view(round.to_move)), hands(round)]
            set_up.append(f"yard {comma_list(round.yard_tiles)}")
            moves, move = legal(round), random.choice(round.legal_moves())
            round.play(move)
            steps.append((set_up, moves, f"play {move}", result(round)))
        for is_whole in (False, True):
            for at, (set_up, moves, move, after) in enumerate(steps):
                is_read = at == 0 or not is_whole
                questions += [*set_up * is_read, move]
                expected += [*[moves] * is_read, *after]
    return questions, expected


def assert_agrees(ask, preset, table, count):
    questions, expected = exam(preset, table, count)
    assert len(expected) > count
    for said, due in zip(ask(questions), expected, strict=True):
        assert said == due


@pytest.mark.parametrize("preset", KNOWN)
def test_the_rules_are_the_engines(ask, preset):
    for table in TABLES:
        assert_agrees(ask, preset, table, 14 if table[1] == 6 else 2)
    for table in LARGE_TABLES:
        assert_agrees(ask, preset, table, 1)


@pytest.mark.slow
@pytest.mark.parametrize("preset", KNOWN + MORE_KNOWN)
def test_the_rules_are_the_engines_in_many_more_positions(ask, preset):
    for table in TABLES + LARGE_TABLES:
        assert_agrees(ask, preset, table, 150 if table[1] == 6 else 8)


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
def test_the_rules_pass_the_vectors_of_rare_positions(ask, preset):
    text = run("rules", "--vectors", 500, "--rules", preset, "--rule", "set=6", "--seed", 1).stdout
    cases = [dict(re.findall(r"(?m)^(\w+) (.*)", case)) for case in text.split("\n\n")]
    asked = ("rules", "position", "hands", "yard", "play")
    said = iter(ask([f"{key} {case[key]}" for case in cases for key in asked]))
    assert len(cases) == 500
    for case in cases:
        assert [next(said), next(said)] == ["known yes", f"legal {case['legal']}"]
        shown = re.findall(r"(\w+) (\S+)", next(said).removeprefix("result "))
        assert all(
            f" {key} {value} " in f"{case['result']} " for key, value in shown if key != "hands"
        )
        if case["result"].startswith("position"):
            next(said)


def test_the_keys_that_new_bot_lists_are_known_and_any_other_is_named(ask):
    mixed = ["opening=single", "opening=chain", "after_double=cover", "after_double=anywhere"]
    questions, due = [], []
    for preset, (key, about) in product(PRESETS, KEYS.items()):
        for value in about.values[:5]:
            usual, rules = make_rules(2, preset), make_rules(2, preset, {key: value})
            change = f"{key}={rules.as_dict().get(key)}"
            is_known = key in SEARCH_KEYS or change in mixed or rules == usual
            questions.append(line(rules))
            due.append("known yes" if is_known else f"known no {change}")
    questions.append(line(make_rules(2, "hub", {"draws": "once"})) + " later_rule yes")
    assert ask(questions) == [*due, "known no draws=once later_rule=yes"]


def open_numbers(round):
    ends = dict(zip([*range(round.players), MEXICAN], round.ends, strict=True))
    if round.phase == "opening":
        return {round.engine}
    if round.owed is not None and round.rules.after_double == "cover":
        return {ends[round.owed]}
    if round.owed is None and round.doubles:
        return {ends[round.doubles[0]]}
    return {ends[train] for train in (*round.markers, round.to_move, MEXICAN)}


def fits(hand, story):
    """Whether a seat can hold this hand after its plays, draws and passes. It undoes each."""
    if not story:
        return True
    *earlier, (kind, value) = story
    if kind == "played":
        return fits([*hand, value], earlier)
    if kind == "passed":
        return not any(value & set(tile) for tile in hand) and fits(hand, earlier)

    def last_ruled_out(tile):
        times = [at for at, (kind, v) in enumerate(story) if kind != "played" and v & set(tile)]
        return max(times, default=-1)

    before = sorted(hand, key=last_ruled_out)[:-1]
    return fits(before, [*earlier, ("passed", value)])


def choices_of_seat_0(rules, count):
    """The lines since the last choice, the round, and what each seat has done in it."""
    random = Random(2)
    lines = [f"newgame seat 0 players {rules.players} rounds 1 seed 1 commit 0", line(rules)]
    for round in rounds(rules, count):
        lines.append(f"round {round.round} engine {round.engine}")
        stories, told = [[] for _ in range(rules.players)], 0
        while not round.is_over:
            seat, moves, yard = round.to_move, round.legal_moves(), round.yard
            if seat == 0 and len(moves) > 1:
                events = round.view(0).events
                yield [*lines, *map(str, events[told:]), line(round.view(0))], round, stories
                lines, told = [], len(events)
            if moves:
                round.play(move := random.choice(moves))
                stories[seat] += [("played", (move.near, move.far))] * move.is_play
            elif round.turn:  # past the hunt for the engine
                numbers = open_numbers(round)
                round.step()
                stories[seat].append(("drew" if round.yard < yard else "passed", numbers))
            else:
                round.step()


def tiles_in(text):
    return [(int(high), int(low)) for high, low in re.findall(r"(\d+)-(\d+)", text)]


@pytest.mark.parametrize("preset", KNOWN)
@pytest.mark.parametrize("table", [(3, 6, 5), (4, 6, 6), (4, 12, 15), (16, 18, 9)])
def test_a_sample_is_a_whole_deal_that_fits_every_draw_and_pass(ask, preset, table):
    questions, due = [], []
    count = 40 if table[1] == 6 else 2
    for lines, round, stories in choices_of_seat_0(rules_of(preset, table), count):
        questions += [*lines, *["sample"] * 5]
        due += [(round.view(0), [list(story) for story in stories])] * 5
    _, *said = ask(questions)
    assert due
    for (view, stories), dealt, yard in zip(due, said[::2], said[1::2], strict=True):
        own, *others = [tiles_in(hand) for hand in dealt.split("/")]
        assert own == list(map(tuple, view.hand))
        assert tuple(map(len, [own, *others])) == view.counts
        assert Counter(sum(others, tiles_in(yard))) == Counter(map(tuple, view.unseen))
        assert all(map(fits, others, stories[1:]))


@pytest.mark.parametrize("preset", KNOWN)
def test_every_hand_that_fits_is_sampled(ask, preset):
    questions, due, narrowed = [], [], 0
    for lines, round, stories in choices_of_seat_0(rules_of(preset, (2, 6, 6)), 60):
        questions += lines
        view = round.view(0)
        if view.counts[1] <= 3 and view.yard <= 9:
            every = list(combinations(sorted(map(tuple, view.unseen))[::-1], view.counts[1]))
            due.append({hand for hand in every if fits(hand, stories[1])})
            questions += ["sample"] * 20 * len(due[-1])
            narrowed += len(due[-1]) < len(every)
    said = iter(ask(questions)[1::2])
    assert narrowed > 5
    for possible in due:
        texts = {next(said).split("/")[1] for _ in range(20 * len(possible))}
        assert {tuple(tiles_in(text)) for text in texts} == possible


@pytest.fixture(scope="module", params=quick(LANGUAGES, "c"))
def bot(request, tmp_path_factory):
    """A starter, built by the command in its manifest."""
    language, folder = find_language(request.param), tmp_path_factory.mktemp("bot")
    need(language.tools[0])
    write_starter(language, str(folder), search=True)
    built = subprocess.run(language.build, shell=True, cwd=folder, capture_output=True, text=True)
    assert (built.returncode, built.stderr) == (0, "")
    return folder / language.run


def wire(rules, playouts, seed=1):
    """What seat 0 is sent in a game of `planner`s."""
    play(["planner"] * rules.players, rules, seed=seed, log=(log := f"{len(os.listdir())}.mtlog"))
    sent = run("replay", log, "--seat", 0, "--wire").stdout
    return sent.replace("newgame", f"setoption name Playouts value {playouts}\nnewgame", 1)


def test_a_starter_passes_the_check(bot):
    report = run_json("check", bot, "--option", "*:playouts=2", *NEVER_LATE)
    assert report["passed"]
    assert not any(each["advice"] for each in report["checks"])


def test_under_other_rules_a_starter_says_so_once_and_plays_legally(bot):
    rules = ["--rules", ROOT / "rules/warp12.toml", "--rule", "may_pass=always"]
    rules += ["--rule", "announce=player", "--rule", "rounds=3"]
    assert (
        run_json(bot, "greedy", "random", *rules, *NEVER_LATE, "--log", "a.mtlog")["faults"] == []
    )
    (named,) = re.findall("unknown rules:(.*)", Path("a.mtlog").read_text())
    assert {"announce=player", "may_pass=always"} <= set(named.split())


def test_the_search_repeats_itself_and_overrules_the_policy(bot):
    rules = make_rules(3, "hub", {"rounds": 2, "blank": 50, "engine": "highest"})
    sent = wire(rules, 30)
    said = answers([bot], sent)
    assert said == answers([bot], sent)
    assert "unknown rules" not in said
    by_policy = answers([bot], sent.replace("tiebreak shared", "tiebreak shared later_rule yes"))
    assert re.findall(r"bestmove \S+", said) != re.findall(r"bestmove \S+", by_policy)


@pytest.mark.slow
def test_a_small_fixed_search_is_better_than_planner(bot):
    table = ["--players", 2, "--rule", "set=9", "--seed", 1, "--games", 200, "--jobs", 1]
    report = run_json("compare", bot, "planner", "--option", "*:playouts=100", *table, *NEVER_LATE)
    assert report["verdict"] == "better"


@pytest.mark.parametrize("clock", ["movetime 0", "time 0 inc 5000"])
def test_with_no_time_a_starter_answers_by_its_policy(bot, clock):
    sent = re.sub(r"(?m)^(go id \d+) .* legal", rf"\1 {clock} legal", wire(make_rules(4), 0))
    by_policy = answers([bot], sent.replace("tiebreak shared", "tiebreak shared later_rule yes"))
    moves = re.findall(r"bestmove \S+", answers([bot], sent))
    assert moves == re.findall(r"bestmove \S+", by_policy) != []


@pytest.mark.slow
@pytest.mark.parametrize(("compiler", "source"), [("cc", "bot.c"), ("c++", "bot.cpp")])
def test_a_starter_has_no_warnings_and_satisfies_the_sanitizers(compiler, source):
    standard = "-std=c99" if compiler == "cc" else "-std=c++17"
    subprocess.run(
        [need(compiler), standard, *SANITIZED, "-o", "bot", STARTERS / source], check=True
    )
    for preset, players, changes in [
        ("classic", 4, {}),
        ("hub", 2, {"set": 18, "hand": 95}),
        ("hub", 16, {"set": 18}),
        ("hub", 3, {"may_pass": "always", "engine": "highest", "after_double": "optional"}),
    ]:
        sent = wire(make_rules(players, preset, changes | {"rounds": 2}), 1)
        assert answers(["./bot"], sent).count("bestmove") == sent.count("\ngo ") > 0


@pytest.mark.slow
@pytest.mark.parametrize("language", quick(LANGUAGES, "c"))
def test_the_printed_commands_work(language):
    need(find_language(language).tools[0])
    output = run("new-bot", language, "my bot", "--search").stdout
    game, check, compare = [split(each)[1:] for each in re.findall(r"(?m)^  .*", output)]
    assert f"or a mix, with any {', '.join(SEARCH_KEYS)}." in " ".join(output.split())
    assert check[:2] == ["check", "./my bot"]
    short = ["--rule", "rounds=1", "--time-margin", 20_000]
    assert run_json(*game, *short, "--no-log")["faults"] == []
    assert run_json(*compare, *short, "--games", 2, "--jobs", 1)["games"] == 2


def test_a_language_without_a_search_starter_is_refused():
    message = run("new-bot", "go", "bot", "--search", status=2).stderr
    assert "no search starter for go; choose from python, c, cpp, rust" in message
    assert os.listdir() == []


def test_a_header_that_is_there_is_kept():
    Path("mexican_train.h").write_text("a week's work")
    assert "mexican_train.h exists" in run("new-bot", "c", ".", "--search", status=2).stderr
    assert os.listdir() == ["mexican_train.h"]
