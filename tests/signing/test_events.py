"""A signed results file: every change to it shows, and none is left unsigned."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.results.records import Void
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.signing.private_key import load_key
from tests.contest.bots import wait_until, write_bot
from tests.contest.commands import QUICK, call, call_json, refusal, sql
from tests.signing.keys import (
    SAMPLES,
    documented,
    fingerprint,
    make_key,
    need_openssh_and_shell,
    openssh_accepts_game,
)
from tests.support import COMMAND

EVENT = ("tournament", "greedy", "random", "--games", 3, "--jobs", 1, *QUICK)
SIGN = ("--sign", "key")
VERIFY = ("contest", "verify", "t.db", "--signer", "key.pub")


@pytest.fixture
def stored():
    """A contest with a beacon, and rulings of each kind."""
    shutil.copy(SAMPLES / "cup.db", "t.db")
    shutil.copy(SAMPLES / "organiser.pub", "key.pub")


@pytest.fixture
def signed():
    make_key()
    call(*EVENT, *SIGN)


def rule(*words):
    return ("contest", words[0], "t.db", *words[1:], "--reason", "a reason")


def openssh_accepts_event():
    """Run the specification's program and commands."""
    need_openssh_and_shell()
    shutil.copy("t.db", "cup.db")
    Path("statement.py").write_text(
        documented("spec/SIGNATURES.md", "python", "QUERIES"), "utf-8", newline="\n"
    )
    Path("allowed_signers").write_text(
        "organiser " + Path("key.pub").read_text("utf-8"), "utf-8", newline="\n"
    )
    commands = documented("spec/SIGNATURES.md", "sh", "statement.py")
    return subprocess.run(["sh", "-c", commands.replace("python3", sys.executable)]).returncode == 0


def test_the_stored_contest_still_verifies(stored):
    verdict = call_json(*VERIFY, SAMPLES / "cup-commitment.json", "--beacon-value", "4 8 15 16")
    assert [each["ruling"] for each in verdict["rulings"]] == ["rerun", "add", "void", "disqualify"]
    assert verdict["signature"]["key"] == fingerprint("key")
    assert [each["claim"] for each in verdict["not_proved"]] == [
        "entry",
        "deals_unpicked",
        "sandbox",
    ]
    assert verdict["uncovered_games"] == [1]  # It was played again on deals that were known.
    assert openssh_accepts_event()


def test_a_game_keeps_its_signature_when_it_is_taken_out(stored):
    for game in (["--game", 2], ["--game", 1, "--before-ruling", 1]):
        Path("game.mtlog").unlink(missing_ok=True)
        call("results", "t.db", *game, "-o", "game.mtlog")
        call("replay", "game.mtlog", "--signer", "key.pub")
        assert openssh_accepts_game("key")


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM games WHERE row = (SELECT max(row) FROM games)",
        "DELETE FROM games WHERE id = 2",
        "DELETE FROM rulings WHERE number = 4",
        "UPDATE rulings SET ruling = replace(ruling, 'a reason', 'no reason')",
        "UPDATE games SET names = replace(names, 'ann', 'eve')",
        "UPDATE games SET thinking = '[1, 1]' WHERE id = 2",
        "UPDATE games SET replaced_by = 1 - replaced_by + 2 WHERE id = 1",
        "UPDATE facts SET value = replace(value, '\"place\": 2', '\"place\": 1')",
        "UPDATE facts SET value = replace(value, 'date 2', 'date 3') WHERE key = 'signature'",
        "UPDATE facts SET value = '[1]' WHERE key = 'signature'",
        "DELETE FROM facts WHERE key = 'signature'",
        "DELETE FROM facts WHERE key = 'beacon_value'",
        "INSERT INTO facts VALUES ('later', '1')",
    ],
)
def test_any_change_fails_with_or_without_a_signer(stored, statement):
    before = Path("t.db").read_bytes()
    sql("t.db", statement)
    assert Path("t.db").read_bytes() != before
    assert "signature" in call_json(*VERIFY, status=1)["problems"][0]
    verdict = call_json(*VERIFY[:3], status=1)
    assert (verdict["signature"], verdict["proved"]) == (None, [])
    assert not openssh_accepts_event()


def test_a_view_cannot_stand_in_for_a_table(stored):
    sql("t.db", "ALTER TABLE rulings RENAME TO hidden")
    sql("t.db", "CREATE VIEW rulings AS SELECT * FROM hidden")
    assert "tables changed" in call_json(*VERIFY, status=1)["problems"][0]


def test_a_game_of_the_same_event_run_twice_cannot_be_swapped_in(signed):
    call(*EVENT, *SIGN, "--db", "twin.db")
    [row] = sql("twin.db", "SELECT thinking, zstd FROM games JOIN transcripts USING (row) LIMIT 1")
    sql("t.db", "UPDATE games SET thinking = ? WHERE row = 1", row[0])
    sql("t.db", "UPDATE transcripts SET zstd = ? WHERE row = 1", row[1])
    [problem] = call_json(*VERIFY, status=1)["problems"]
    assert "the games changed after the signing" in problem
    assert "games changed" in refusal(*rule("void", 2), *SIGN)


def test_an_unsigned_event_or_another_keys_fails_the_signer(signed):
    other = make_key("other") + ".pub"
    assert "not the one that you gave" in call(*VERIFY[:4], other, status=1).stdout
    assert "signer" in [each["claim"] for each in call_json(*VERIFY[:3])["not_proved"]]
    call(*EVENT, "--db", "plain.db")
    assert "no signature" in call("contest", "verify", "plain.db", *VERIFY[3:], status=1).stdout
    assert "begun unsigned" in refusal(*EVENT, "--db", "plain.db", *SIGN)
    assert "begun unsigned" in refusal("contest", "void", "plain.db", 1, "--reason", "x", *SIGN)


@pytest.mark.parametrize(
    "ruling",
    [("void", 1), ("rerun", 1), ("disqualify", "random"), ("add", "planner", "--games", 1)],
)
def test_a_ruling_needs_the_key_and_is_signed(signed, ruling):
    assert fingerprint("key") in refusal(*rule(*ruling))
    assert fingerprint("key") in refusal(*rule(*ruling), "--sign", make_key("other"))
    assert sql("t.db", "SELECT * FROM rulings") == []
    if call_json(*rule(*ruling), *SIGN)["due"]:
        event = (*EVENT, *["planner"] * (ruling[0] == "add"))
        assert fingerprint("key") in refusal(*event)
        call(*event, *SIGN)
    assert call_json(*VERIFY)["signature"]["rulings"] == 1
    assert openssh_accepts_event()


def test_a_fact_or_ruling_of_any_kind_is_signed_or_refused(signed):
    with ResultsFile("t.db", write=True) as results:
        with pytest.raises(InputError, match="--sign"):
            results.set_fact("new", 1)
        results.sign_with(load_key("key"))
        results.set_fact("new", 1)
        results.add_ruling(Void(1, reason="a reason", date=""))
        assert results.signature().rulings == 1
    assert openssh_accepts_event()


def test_a_commitment_may_come_before_the_key_and_the_file_holds_no_secret_of_it():
    Path("t.toml").write_text(
        'bots = ["greedy", "random"]\ngames = 4\nrule = "rounds=1"\n', "utf-8", newline="\n"
    )
    call("contest", "commit", "t.toml", "--movetime", 60000)
    Path("t.toml").write_text(
        Path("t.toml").read_text("utf-8") + f'sign = "{make_key("my-secret")}"\n',
        "utf-8",
        newline="\n",
    )
    call("tournament", "t.toml", "--movetime", 60000, "--jobs", 2)
    call(*VERIFY[:4], "my-secret.pub", "t-commitment.json")
    assert b"my-secret" not in Path("t.db").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
@pytest.mark.posix
def test_an_event_that_was_stopped_resumes_only_with_its_key(stop):
    hang = "[ $games = 3 ] && [ ! -e hung ] && touch hung && sleep 600; true"
    event = ["tournament", write_bot("a", on_game=hang), *map(str, EVENT[2:])]
    make_key()
    with subprocess.Popen([*COMMAND, *event, *SIGN]) as referee:
        wait_until(Path("hung").exists)
        referee.send_signal(signal.Signals[stop])
    assert fingerprint("key") in refusal(*event)
    [(fact,)] = sql("t.db", "SELECT value FROM facts WHERE key = 'signature'")
    assert "\ngames 2 " in json.loads(fact)["statement"]
    shutil.copy("t.db", "good.db")
    sql(
        "t.db", "UPDATE transcripts SET zstd = ?", sql("t.db", "SELECT zstd FROM transcripts")[0][0]
    )
    assert "games changed" in refusal(*event, *SIGN)
    shutil.copy("good.db", "t.db")
    call(*event, *SIGN)
    assert call_json(*VERIFY)["signature"]["games"] == 3


def test_a_comparison_is_signed_and_can_go_further():
    compare = ("compare", "greedy", "random", "--players", 2, "--jobs", 1, *QUICK)
    call(*compare, "--games", 2, "--sign", make_key())
    assert fingerprint("key") in refusal(*compare, "--games", 4)
    call(*compare, "--games", 4, *SIGN)
    verdict = call_json(*VERIFY)
    assert [each["claim"] for each in verdict["not_proved"]] == ["verdict", "sandbox"]
    assert verdict["signature"]["games"] == 4
    sql("t.db", "DELETE FROM games WHERE id = 4")
    call(*VERIFY, status=1)
