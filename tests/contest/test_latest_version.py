"""Which version some files are, and how a command differs from the one that began an event.

Release 9f13236 made samples/vendored from the entries of `write_class`. Never regenerate them.
"""

import re
import shutil
from pathlib import Path

import pytest

from mexican_train.referee.system.shell import split
from tests.contest.commands import call, call_json, refusal
from tests.programs.bots import shell, write
from tests.programs.test_archives import POINTER
from tests.programs.test_entries import write_zip
from tests.support import need

SAMPLES = Path(__file__).parent / "samples/vendored"
TINY = ("--rule", "rounds=1", "--rule", "hand=4", "--movetime", 60000, "--jobs", 1)
LEAGUE = ("class", *TINY, "--no-sandbox", "--db", "league.db", "--new-versions")
GREEDY = 'run = "greedy"\n'


def write_class():
    vendored = dict.fromkeys(["a.js", "a.log", ".vscode/a.json"], "")
    write({"entry.toml": GREEDY} | {f"node_modules/a/{n}": "" for n in vendored}, "class/ann")
    path = Path(write_zip("class/bob.zip", {"entry.toml": GREEDY, "Jo#o.txt": ""}))
    path.write_bytes(path.read_bytes().replace(b"Jo#o", "João".encode("cp850")))


def history(bot):
    return call_json("results", "league.db", "--bot", bot, "--choices", 0)["history"]


def fingerprint(bot):
    return call_json("check", bot, "--movetime", 60000, status=None)["fingerprint"]


@pytest.mark.slow
def test_entries_whose_hashes_an_upgrade_changed_are_the_same_entries():
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)
    write_class()
    for games in (4, 6):
        summary = call_json("tournament", *LEAGUE, "--games", games)
        assert {row["name"]: row["games"] for row in summary["standings"]} == dict.fromkeys(
            ["ann", "bob"], games
        )
    assert history("ann") == [
        {"name": "ann", "fingerprint": fingerprint("class/ann"), "entered": None}
    ]
    assert call_json("tournament", "class", *TINY, "--no-sandbox", "--db", "cup.db")["games"] == 2
    entries = ("--entry", "class/ann", "--entry", "class/bob.zip")
    verdict = call_json("contest", "verify", "cup.db", "cup-commitment.json", *entries)
    assert [each["name"] for each in verdict["entries"]] == ["ann", "bob"]
    call("resume", "game.mtlog", "class/ann", "class/bob.zip")
    assert "not those" not in call("replay", "game.mtlog", "--seat", 0, "--bot", "class/ann").output
    write({"node_modules/a/a.log": "edited"}, "class/ann")
    call("tournament", *LEAGUE)
    assert [each["name"] for each in history("ann")] == ["ann", "ann@2"]


def test_a_vendored_log_cannot_be_added_to_a_committed_entry():
    write_class()
    Path("class/ann/node_modules/a/a.log").rename("a.log")
    shutil.rmtree("class/ann/node_modules/a/.vscode")
    cup = ("class", *TINY, "--no-sandbox", "--db", "cup.db", "--games", 2)
    call("contest", "commit", *cup)
    Path("a.log").rename("class/ann/node_modules/a/a.log")
    assert "node_modules/a/a.log is new" in refusal("tournament", *cup)


@pytest.mark.slow
def test_an_author_finds_which_version_their_files_are():
    need("sh")
    write({"entry.toml": GREEDY}, "class/bob")
    for week in ("one", "two"):
        write({"bot.sh": shell(week)}, week)
        write_zip("class/ann.zip", {"final/bot.sh": shell(week)})
        call("tournament", *LEAGUE, "--games", 2)
    first, second = history("ann")
    assert first["fingerprint"] == fingerprint("one") != second["fingerprint"]
    assert second["fingerprint"] == fingerprint("two/bot.sh") == fingerprint("class/ann.zip")
    assert "2" < first["entered"] <= second["entered"]
    call("results", "league.db", "--html", "index.html", "--choices", 0, "--pages", 0)
    [digits] = re.findall(r"fingerprint fp-(\w+)", call("check", "two", status=None).stdout)
    assert second["fingerprint"].startswith(digits)
    assert any(digits in page.read_text("utf-8") for page in Path("index-bots").glob("ann*"))
    verdict = call_json("contest", "verify", "league.db", "--entry", "one", "--entry", "two/bot.sh")
    found = [(it["entrant"], it["version"], it["current_version"]) for it in verdict["entries"]]
    assert found == [("ann", 1, 2), ("ann", 2, 2)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "own"), [("tournament", "--gauntlet"), ("compare", "--confidence 0.9")]
)
def test_the_options_that_a_refusal_gives_put_every_setting_right(command, own):
    event = (command, "a=planner", "b=greedy", "--db", "t.db", "--games", 2, "--jobs", 1)
    first = "--rule rounds=1 --rule hand=4 --time 60+1 --movetime b:50000 --time-margin 900 "
    first += f"--startup-time 50000 --on-fault forfeit --fresh --no-clock a {own}"
    call(*event, *first.split())
    message = refusal(*event)
    assert not re.search(r'[{}"\[]|null', message)
    remedies = re.findall(r": give (.*)", message)
    assert len(remedies) == 10
    call(*event, *split(" ".join(remedies)))


def test_changed_files_and_settings_are_told_in_one_run():
    write({"a.sh": shell("one")})
    event = ("compare", "a.sh", "greedy", "--db", "t.db", "--games", 2, *TINY)
    call(*event)
    write({"a.sh": shell("two")})
    assert refusal(*event, "--seed", "other", "--fresh").splitlines()[1:4] == [
        "  the files of a have changed (a.sh)",
        "  a bot's process was kept between games and is now new for each game: leave out --fresh",
        "  the seed differs: leave out --seed and --seed-file",
    ]


def test_a_git_lfs_pointer_is_the_cause_on_record():
    need("sh")
    write({"ann/entry.toml": GREEDY, "ann/unused.bin": POINTER, "bob/entry.toml": GREEDY}, "class")
    write({"entry.toml": 'run = "sh bot.sh"', "bot.sh": "exit 1", "w.bin": POINTER}, "class/cy")
    summary = call_json("tournament", *LEAGUE, "--games", 2, "--skip-broken")
    assert list(summary["left_out"]) == ["cy"]
    assert "Git LFS pointer in place of w.bin" in summary["left_out"]["cy"]


def test_a_missing_bot_is_told_with_the_other_differences():
    event = ("--db", "t.db", "--games", 2, "--players", 2, *TINY)
    call("tournament", "greedy", "random", "planner", *event)
    message = refusal("tournament", "greedy", "random", *event, "--fresh")
    assert "--retire planner" in message
    assert "leave out --fresh" in message
