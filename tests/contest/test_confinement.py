"""Entries are confined by default, and the record says exactly when they were not."""

import json
import os
import shutil
from pathlib import Path

import pytest

from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.sandbox.settings import SandboxSettings
from tests.contest.bots import write_bot, write_entry
from tests.contest.commands import call, call_json, refusal, sql
from tests.signing.keys import make_key
from tests.support import need_sandbox, run

#: Release 0.1.0 played 3 of 6 games of this league and this committed contest, with no sandbox.
SAMPLE = Path(__file__).parent / "samples" / "unconfined"
SHORT = ("--jobs", 1, "--rule", "rounds=1", "--movetime", 60000)
LIMITS = {"memory": 2048, "processes": 128}
SECRETS = {"cup.db", "seed", "key", "cup/ann/source.sh", "cup/marks.txt"}


@pytest.fixture
def cup():
    """The spy says which secrets it can read, in its build and at play."""
    need_sandbox()
    paths = " ".join(sorted(SECRETS))
    look = f"for f in {paths}; do head -c 1 {os.getcwd()}/$f >/dev/null 2>&1 && echo $f; done"
    report = f'echo "built:" $(cat seen) >&2; echo "ran:" $({look}) >&2'
    write_entry("cup/spy", "spy", f"cp source.sh bot.sh; {look} > seen; true", on_game=report)
    write_entry("cup/ann", "ann")
    for name in ("seed", "key", "cup/marks.txt"):
        Path(name).write_text("a secret that is long enough for a seed")


def seen(game=1, db="cup.db"):
    """What the spy could read in its build, and at play."""
    lines = [line.split() for line in call("results", db, "--game", game).stdout.splitlines()]
    said = {
        when: set(words[words.index(when) + 1 :])
        for words in lines
        for when in ("built:", "ran:")
        if when in words
    }
    return said["built:"], said["ran:"]


def play(*arguments, games=1):
    return call_json("tournament", *arguments, "--games", games, *SHORT)


def switches(summary):
    return [change["sandbox"] for change in summary["changes"] if change["sandbox"]]


def said_everywhere(db):
    """Whether the event was confined and the words for it, on which every report must agree."""
    audit = call_json("contest", "verify", db)
    assert call_json("results", db)["sandbox"] is audit["sandbox"]
    text = call("results", db, "--html", "site.html", "--choices", 0, "--pages", 0).stdout
    [line] = [line for line in text.splitlines() if line.startswith("Sandbox: ")]
    words = line.removeprefix("Sandbox: ")
    assert line in call("contest", "verify", db).stdout
    assert words.replace("'", "&#39;") in Path("site.html").read_text("utf-8")
    [finding] = [each for each in audit["not_proved"] if each["claim"] == "sandbox"]
    assert finding["text"].endswith(words)
    return audit["sandbox"], words


@pytest.mark.parametrize("way_out", [(), ("--no-sandbox",)])
def test_a_spy_gets_no_secret_unless_the_organiser_says_so_and_then_all_are_told(cup, way_out):
    os.remove("key")
    summary = play("cup", "--seed-file", "seed", "--sign", make_key(), *way_out)
    assert seen() == ((SECRETS, SECRETS) if way_out else (set(), set()))
    is_confined, words = said_everywhere("cup.db")
    assert is_confined is summary["sandbox"] is (not way_out)
    assert words.startswith("off." if way_out else "on.")


@pytest.mark.parametrize(
    ("arguments", "file", "is_confined"),
    [
        (["cup", "greedy"], "", True),
        (["cup", "./house.sh"], "", True),
        (["cup.toml"], 'entries = "cup"', True),
        (["cup.toml"], 'bots = ["cup", "greedy"]', True),
        (["cup.toml"], 'entries = "cup"\nsandbox = false', False),
        (["cup.toml", "--sandbox"], 'entries = "cup"\nsandbox = false', True),
        (["cup.toml", "--no-sandbox"], 'entries = "cup"\nsandbox_memory = 512', False),
        (["cup/spy", "cup/ann"], "", False),
        (["cup.toml"], 'bots = ["cup/spy", "cup/ann"]', False),
    ],
)
def test_who_is_confined(cup, arguments, file, is_confined):
    write_bot("house")
    Path("cup.toml").write_text(file, "utf-8", newline="\n")
    assert play(*arguments, "--db", "cup.db")["sandbox"] is is_confined
    assert seen() == ((set(), set()) if is_confined else (SECRETS, SECRETS))


def test_a_folder_that_may_be_one_of_entries_is_confined(cup):
    shutil.rmtree("cup/ann")
    os.remove("cup/marks.txt")
    assert play("cup", "greedy", "--db", "cup.db")["sandbox"]
    assert seen() == (set(), set())


def test_loose_scripts_among_the_entries_are_pointed_out_and_never_run():
    os.mkdir("cup")
    for name in ("ann", "bob"):
        write_bot(f"cup/{name}", on_start=f"touch {os.getcwd()}/ran")
    Path("cup.toml").write_text('entries = "cup"')
    for arguments in (["cup"], ["cup", "greedy"], ["cup.toml"]):
        refusal("tournament", *arguments)
    Path("cup.toml").write_text(
        'entries = "cup"\nbots = ["greedy", "random"]', "utf-8", newline="\n"
    )
    assert "ann.sh is no entry" in call("tournament", "cup.toml", "--games", 1, *SHORT).stderr
    assert not Path("ran").exists()


@pytest.mark.slow
def test_a_contest_of_named_bots_is_confined_and_is_found_again_with_its_limits(cup):
    event = ("cup/spy", "cup/ann", "--games", 1, *SHORT)
    db = call_json("contest", "commit", *event)["db"]
    assert "sandbox on" in refusal("tournament", *event, "--no-sandbox")
    assert call_json("tournament", *event)["db"] == db
    assert seen(db=db) == (set(), set())
    call("contest", "rerun", db, 1, "--reason", "a power cut")
    assert call_json("tournament", *event, "--db", db)["sandbox"]
    assert seen(db=db) == (set(), set())


@pytest.mark.slow
def test_check_is_confined_and_cannot_lift_the_sandbox_of_an_event(cup):
    write_entry("late", "late", f"cp source.sh bot.sh; ! cat {os.getcwd()}/key")
    call("contest", "check", "./late", "greedy", *SHORT)
    call("contest", "check", "./late", "greedy", *SHORT, "--no-sandbox", status=1)
    play("cup")
    assert "sandbox on" in refusal("contest", "check", "cup", *SHORT, "--no-sandbox")


@pytest.mark.slow
def test_the_limits_need_no_flag_and_hold_for_later_runs_and_a_final(cup):
    play("cup", "--sandbox-memory", 512, "--sandbox-read", "cup/marks.txt")
    assert seen() == ({"cup/marks.txt"}, {"cup/marks.txt"})
    assert play("cup/ann", "cup/spy", "--db", "cup.db", games=2)["sandbox"]
    assert seen(2)[1] == set()
    other = ("tournament", "cup", *SHORT, "--sandbox-memory", 256)
    assert "give --sandbox --sandbox-memory 512" in refusal(*other)
    assert "need --sandbox" in refusal(*other, "--no-sandbox")
    play("cup/ann", "cup/spy", "--top", 2, "--from", "cup.db", "--db", "final.db")
    assert seen(db="final.db")[1] == set()
    for db in ("cup.db", "final.db"):
        with ResultsFile(db) as results:
            assert results.conditions().sandbox == SandboxSettings(memory=512)


def test_a_late_entry_confines_a_league_of_ones_own_bots(cup):
    play("greedy", "random", "--db", "cup.db")
    call("contest", "add", "cup.db", "cup/spy", "--games", 1, "--reason", "late")
    summary = play("greedy", "random", "cup/spy", "--db", "cup.db")
    assert switches(summary) == [{"limits": LIMITS, "after_games": 1}]
    assert seen(2) == (set(), set())


def test_a_league_records_each_time_that_its_sandbox_goes_off_or_on(cup):
    play("cup")
    assert play("cup", "--no-sandbox")["sandbox"]  # Nothing was left to run.
    assert not play("cup", "--no-sandbox", games=2)["sandbox"]
    summary = play("cup", games=3)
    assert [seen(game)[1] for game in (1, 2, 3)] == [set(), SECRETS, set()]
    assert seen(3)[0] == set()
    off, on = {"limits": None, "after_games": 1}, {"limits": LIMITS, "after_games": 2}
    assert switches(summary) == [off, on]
    is_confined, words = said_everywhere("cup.db")
    assert not is_confined
    assert (
        f"on from {summary['changes'][-1]['date'][:16].replace('T', ' ')} UTC, after 2 games"
        in words
    )


@pytest.mark.parametrize("fact", ["settings", pytest.param("league", marks=pytest.mark.slow)])
def test_a_signature_covers_the_record_of_the_sandbox(cup, fact):
    signed = ("cup", "--sign", make_key("organiser"))
    play(*signed, "--no-sandbox")
    play(*signed, games=2)
    [(text,)] = sql("cup.db", "SELECT value FROM facts WHERE key = ?", fact)
    text = text.replace('"sandbox": null', f'"sandbox": {json.dumps(LIMITS)}')
    text = text.replace('"after_games": 1', '"after_games": 0')
    sql("cup.db", "UPDATE facts SET value = ? WHERE key = ?", text, fact)
    audit = call_json("contest", "verify", "cup.db", status=1)
    assert "signature" in audit["problems"][0]
    assert audit["sandbox"] is None


@pytest.mark.parametrize(
    "command",
    [
        ["tournament"],
        pytest.param(["contest", "check"], marks=pytest.mark.slow),
        pytest.param(["contest", "commit"], marks=pytest.mark.slow),
    ],
)
def test_without_bubblewrap_nothing_is_built_or_stored(cup, command):
    os.mkdir("tools")
    before = set(os.listdir())
    done = run(*command, "cup", status=2, env=os.environ | {"PATH": os.path.abspath("tools")})
    assert "install bubblewrap" in done.stderr
    assert done.stderr.count("--no-sandbox") == 1
    assert set(os.listdir()) == before
    assert not Path(os.environ["XDG_CACHE_HOME"], "mt-referee", "builds").exists()


def test_an_interrupted_league_of_the_last_release_is_confined_from_its_next_run():
    shutil.copytree(SAMPLE, ".", dirs_exist_ok=True)
    first = sql("class.db", "SELECT * FROM games")
    summary = play("class", games=6)
    assert (summary["games"], summary["due"]) == (6, 0)
    assert sql("class.db", "SELECT * FROM games")[:3] == first
    assert switches(summary) == [{"limits": LIMITS, "after_games": 3}]
    is_confined, words = said_everywhere("class.db")
    assert not is_confined
    assert words.startswith("off at first; on from")
    assert switches(play("class", games=7)) == switches(summary)


def test_an_interrupted_contest_of_the_last_release_keeps_what_it_bound():
    shutil.copytree(SAMPLE, ".", dirs_exist_ok=True)
    event = ("tournament", "class", "--db", "cup.db", *SHORT)
    assert "sandbox off" in refusal(*event, "--sandbox")
    assert "committed without the sandbox" in call(*event).stderr
    assert call_json("contest", "verify", "cup.db", "cup-commitment.json")["games"] == 6
    assert said_everywhere("cup.db")[1].startswith("off.")


def test_an_entry_that_passes_a_classmate_off_as_its_python_is_left_out(cup):
    classmate = Path("cup/ann/bot.py").absolute()
    classmate.write_text("#!/usr/bin/env python3\n# Ann's idea\n", "utf-8", newline="\n")
    classmate.chmod(0o755)
    os.makedirs("cup/spy/.venv/bin")
    Path("cup/spy/.venv/pyvenv.cfg").touch()
    Path("cup/spy/.venv/bin/python").symlink_to(classmate)
    Path("cup/spy/entry.toml").write_text('run = "bot.py"')
    Path("cup/spy/bot.py").touch()
    left_out = play("cup", "greedy", "--skip-broken")["left_out"]
    assert list(left_out) == ["spy"]
    assert "--sandbox-read" not in left_out["spy"]


def test_a_folder_with_one_plain_hand_in_is_confined():
    need_sandbox()
    os.makedirs("class/alice")
    write_bot("class/alice/bot")
    assert play("class", "greedy")["sandbox"] is True
