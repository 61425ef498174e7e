import json
import os
import shutil
import subprocess
from hashlib import sha256
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.programs.cache import cache_folder
from mexican_train.referee.programs.entries import read_entry
from mexican_train.referee.results.results_file import ResultsFile
from tests.contest.bots import write_entry
from tests.contest.commands import call, call_json, figures, refusal, sql
from tests.support import need, need_sandbox

SAMPLE = Path(__file__).parent / "samples" / "v1"
FILE = 'entries = "entries"\ngames = 6\njobs = 1\nmovetime = 60000\nrule = ["rounds=1"]\n'
VERIFY = ("contest", "verify", "cup.db", "cup-commitment.json")


@pytest.fixture
def cup():
    for name in ("ann", "bob", "cy"):
        write_entry(f"entries/{name}", name)
    Path("cup.toml").write_text(FILE, "utf-8", newline="\n")


@pytest.fixture
def played(cup):
    call("contest", "commit", "cup.toml")
    return call_json("tournament", "cup.toml")


def rule(*arguments):
    return call_json("contest", arguments[0], "cup.db", *arguments[1:], "--reason", "a reason")


def games_of(summary):
    return {row["name"]: row["games"] for row in summary["standings"]}


@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_check_builds_and_checks_every_entry(sandbox):
    write_entry("entries/good", "good")
    write_entry("entries/rude", "rude", on_start="echo no thanks >&2; exit 1")
    write_entry("entries/typo", "typo", build=(build := "echo syntax error&& exit 3"))
    write_entry("entries/void", "void", build="echo")
    Path("cup.toml").write_text(FILE + f"sandbox = {str(sandbox).lower()}", "utf-8", newline="\n")
    report = call_json("contest", "check", "cup.toml", status=1)
    good, rude, typo, void = report["entries"]
    assert [each["passed"] for each in report["entries"]] == [True, False, False, False]
    assert good["sha256"] == read_entry("entries/good").sha256
    assert rude["checks"][0]["failure"]["stderr"] == ["no thanks"]
    assert typo["error"].split("\n") == [
        "typo did not build: it exited with status 3.",
        f"  $ {build}",
        "  | syntax error",
    ]
    assert "void cannot be run: no bot 'bot.sh'" in void["error"]
    assert 0 < report["estimate"]["seconds"] < report["estimate"]["longest_seconds"]
    assert sorted(os.listdir("entries/good")) == ["entry.toml", "source.sh"]
    assert not Path("cup.db").exists()


def test_a_sandboxed_build_and_bot_see_no_other_entry(cup):
    need_sandbox()
    here, builds = os.getcwd(), cache_folder("builds")
    look = f"ls {here}/cup.toml {here}/cup.db {here}/entries/* {builds}/ann* 2>/dev/null"
    build = f"cp source.sh bot.sh; {look} > seen; true"
    write_entry("entries/spy", "spy", build, on_game=f'echo "saw [$(cat seen; {look})]" >&2')
    call("tournament", "cup.toml", "--games", 1)
    assert "saw []" in call("results", "cup.db", "--game", 1).stdout


@pytest.mark.slow
def test_a_build_is_stopped_at_its_limit(cup):
    write_entry("entries/a-slow", "slow", build="sleep 600")
    assert "did not finish in 1 s" in refusal("tournament", "cup.toml", "--build-time", 1)


@pytest.mark.posix
def test_a_build_is_reused_until_it_is_touched(cup):
    write_entry("entries/dee", "dee", build=f"cp source.sh bot.sh; echo >> {os.getcwd()}/builds")
    Path("cup.toml").write_text(FILE + "sandbox = false", "utf-8", newline="\n")
    call("tournament", "cup.toml")
    (built,) = Path(cache_folder("builds")).glob("dee-*/bot.sh")
    for builds in (1, 2):
        rule("rerun", 1)
        assert sum(row["faults"] for row in call_json("tournament", "cup.toml")["standings"]) == 0
        assert len(Path("builds").read_text("utf-8")) == builds
        built.write_text("exit 1\n", "utf-8", newline="\n")


@pytest.mark.posix
def test_an_entrys_hash_is_that_of_the_documented_command(cup):
    need("sha256sum")
    os.mkdir("entries/ann/lib")
    Path("entries/ann/lib/Data file").write_text("1")
    recipe = "find . -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum"
    expected = subprocess.check_output(recipe, shell=True, cwd="entries/ann", text=True)[:64]
    os.mkdir("entries/ann/__pycache__")
    Path("entries/ann/__pycache__/x.pyc").write_text("1")
    assert read_entry("entries/ann").sha256 == expected


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda: os.symlink("../bob/source.sh", "entries/ann/x"), "a link that leaves its entry"),
        pytest.param(
            lambda: os.mkfifo("entries/ann/x"), "not an ordinary file", marks=pytest.mark.posix
        ),
        (lambda: os.mkdir("entries/empty"), "cannot tell how to run entries/empty"),
        (lambda: write_entry("entries/odd", "../x"), "a name has up to"),
        (lambda: Path("entries/ann/entry.toml").write_text('env = "A=1"'), "write the variables"),
    ],
)
def test_a_malformed_entry_is_named(cup, spoil, words):
    spoil()
    assert words in refusal("tournament", "cup.toml")


def test_the_commitment_holds_no_secret_and_the_results_verify(played):
    text = Path("cup-commitment.json").read_bytes()
    assert played["seed"].encode() not in text
    assert json.loads(text)["settings"]["bots"]["ann"]["sha256"] == [
        read_entry("entries/ann").sha256
    ]
    assert figures(call_json(*VERIFY, "--entry", "entries/bob")) == figures(played)
    assert "Verified: all 6 games" in call(*VERIFY[:3], sha256(text).hexdigest().upper()).stdout
    assert "is not what the commitment" in call(*VERIFY[:3], "0" * 64, status=1).stdout
    Path("cup-commitment.json").write_text(json.dumps(json.loads(text)), "utf-16")
    call(*VERIFY)


@pytest.mark.slow
def test_a_commitment_after_play_is_refused(cup):
    call("tournament", "cup.toml")
    assert "would prove nothing" in refusal("contest", "commit", "cup.toml")
    assert "No commitment was given" in call(*VERIFY[:3]).stdout


def test_an_edited_entry_is_noticed(cup):
    call("contest", "commit", "cup.toml")
    Path("entries/bob/weights").write_text("1")
    assert "the files of bob have changed" in refusal("tournament", "cup.toml")
    problems = call_json(*VERIFY, "--entry", "entries/bob", status=1)["problems"]
    assert problems[:2] == [
        "no bot in the tournament has the files of entries/bob",
        "game 1 is missing",
    ]


def change_fact(key, old, new):
    return f"UPDATE facts SET value = replace(value, '{old}', '{new}') WHERE key = '{key}'"


def add_to_last_row(column, amount):
    """A contest's seed is drawn afresh, so no place or rating can be known beforehand."""
    path = f"'$.standings[2].{column}'"
    changed = f"json_set(value, {path}, json_extract(value, {path}) + {amount})"
    return f"UPDATE facts SET value = {changed} WHERE key = 'outcome'"


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("UPDATE games SET totals = '[1, 2, 999]' WHERE id = 2", "gives other totals"),
        pytest.param(
            "UPDATE games SET thinking = '[0, 0, 0]' WHERE id = 2",
            "gives other thinking",
            marks=pytest.mark.slow,
        ),
        pytest.param("DELETE FROM games WHERE id = 2", "game 2 is missing", marks=pytest.mark.slow),
        pytest.param(
            "UPDATE games SET replaced_by = 1 WHERE id = 2",
            "set aside with no ruling",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "UPDATE games SET id = 7 WHERE id = 2",
            "game 7 is not in the schedule",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "UPDATE games SET id = 0 WHERE id = 2",
            "game 0 is not in the schedule",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "DELETE FROM transcripts WHERE row = 2",
            "game 2: it has no transcript",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "UPDATE transcripts SET zstd = x'00' WHERE row = 2",
            "cannot be read",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "UPDATE transcripts SET zstd = (SELECT zstd FROM transcripts WHERE row = 1)",
            "game 2: its deals are not those of the tournament's seed",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "UPDATE facts SET value = '\"other\"' WHERE key = 'seed'",
            "the seed differs",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            change_fact("settings", '"games": 6', '"games": 5'),
            "the number of games was 6 and is now 5",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            change_fact("settings", "60000", "50000"), "another clock", marks=pytest.mark.slow
        ),
        pytest.param(
            change_fact("settings", '["ann", "bob"', '["bob", "ann"'),
            "the schedule seats",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            change_fact("settings", '"sha256": ["', '"sha256": ["0'),
            "the files of ann have changed",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            add_to_last_row("place", -1), "the standings stored in the file", marks=pytest.mark.slow
        ),
        pytest.param(
            add_to_last_row("rating", 50),
            "the standings stored in the file",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "UPDATE facts SET value = '{}' WHERE key = 'outcome'",
            "the standings stored in the file",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "DELETE FROM facts WHERE key = 'salt'", "no commitment was made", marks=pytest.mark.slow
        ),
    ],
)
def test_tampering_is_caught(played, statement, words):
    sql("cup.db", statement)
    assert words in "\n".join(call_json(*VERIFY, status=1)["problems"])


@pytest.mark.slow
def test_standings_that_are_written_again_unchanged_still_verify(played):
    sql("cup.db", add_to_last_row("rating", 0))
    assert call_json(*VERIFY)["problems"] == []


@pytest.mark.slow
def test_a_changed_move_is_caught(played):
    with ResultsFile("cup.db", write=True) as results:
        game = next(results.games())._replace(transcript=results.transcript(1))
        sql("cup.db", "DELETE FROM games WHERE id = 1")
        results.add(game._replace(transcript=game.transcript.replace(b"played 0", b"played 1", 1)))
    assert "does not verify: line" in call_json(*VERIFY, status=1)["problems"][0]


@pytest.mark.slow
def test_a_void_game_drops_out_and_a_rerun_brings_it_back(played):
    voided = rule("void", 2)
    assert (voided["games"], voided["due"], voided["rulings"][0]["reason"]) == (5, 0, "a reason")
    assert "Ruling 1: game 2 is void" in call(*VERIFY).stdout
    first = call("results", "cup.db", "--game", 2).stdout
    assert rule("rerun", 2)["due"] == 1
    assert call_json(*VERIFY, status=1)["problems"] == ["game 2 is missing"]
    again = call_json("tournament", "cup.toml")
    assert (again["games"], again["due"]) == (played["games"], 0)
    assert call("results", "cup.db", "--game", 2, "--before-ruling", 2).stdout == first
    call(*VERIFY)
    sql("cup.db", "DELETE FROM games WHERE replaced_by = 2")
    assert "ruling 2 set aside is missing" in call(*VERIFY, status=1).stdout


def test_the_others_play_on_after_a_disqualification(cup):
    call("contest", "commit", "cup.toml")
    rule("disqualify", "ann")
    shutil.rmtree("entries/ann")
    summary = call_json("tournament", "cup.toml")
    assert (games_of(summary), summary["disqualified"]) == ({"bob": 6, "cy": 6}, ["ann"])
    assert sum(row["win_rate"] for row in summary["standings"]) == pytest.approx(1, abs=0.001)
    call(*VERIFY)


@pytest.mark.parametrize(
    ("format", "games"),
    [
        ("round-robin", {"abe": 12, "ann": 14, "bob": 14, "cy": 14}),
        pytest.param(
            "gauntlet", {"abe": 12, "ann": 18, "bob": 12, "cy": 12}, marks=pytest.mark.slow
        ),
    ],
)
def test_a_late_entry_needs_a_ruling_and_then_gets_its_games(cup, format, games):
    Path("cup.toml").write_text(FILE + f'format = "{format}"', "utf-8", newline="\n")
    call("contest", "commit", "cup.toml")
    call("tournament", "cup.toml")
    write_entry("entries/abe", "abe")
    assert "abe is new" in refusal("tournament", "cup.toml")
    assert rule("add", "entries/abe")["due"] == games["abe"]
    assert games_of(call_json("tournament", "cup.toml")) == games
    call(*VERIFY, "--entry", "entries/abe")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["void", 7], "the games are 1 to 6"),
        (["rerun", 1], "still to be played"),
        (["disqualify", "anne"], "one of ann, bob, cy"),
        (["add", "entries/ann"], "named ann already"),
    ],
)
def test_a_ruling_that_makes_no_sense_is_refused(cup, arguments, words):
    call("contest", "commit", "cup.toml")
    with pytest.raises(InputError, match=words):
        rule(*arguments)
    assert "needs a --reason" in refusal("contest", "void", "cup.db", 1, "--reason", " ")
    assert sql("cup.db", "SELECT * FROM rulings") == []


def test_the_files_of_version_1_still_open_verify_and_resume():
    shutil.copytree(SAMPLE, ".", dirs_exist_ok=True)
    expected = json.loads(Path("standings.json").read_text("utf-8"))
    verified = call_json(*VERIFY, "--entry", "entries/ann")
    assert [ruling["ruling"] for ruling in verified["rulings"]] == [
        *("void", "rerun", "add", "disqualify")
    ]
    assert [{key: row[key] for key in expected[0]} for row in verified["standings"]] == expected
    need("cp")
    rule("rerun", 4)
    again = call_json("tournament", "cup.toml")
    assert (again["games"], figures(again)) == (verified["games"], figures(call_json(*VERIFY)))
