"""No command shows or uses anything in a signed results file that the signature does not cover."""

import json
import random
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from mexican_train.engine.errors import Error, NotVerified
from mexican_train.referee.cli.exit_status import of_error
from mexican_train.referee.results import waiting
from mexican_train.referee.results.earlier import stated_result
from mexican_train.referee.results.jobs import replayed_result
from mexican_train.referee.results.records import Void
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.signing.private_key import load_key
from mexican_train.referee.transcripts.replay import Replay
from tests.contest.commands import QUICK, call, call_json, sql
from tests.contest.test_tune import HERE, TINY
from tests.signing.keys import SAMPLES, make_key, sample_key
from tests.support import COMMAND, ROOT

SIGN = ("--sign", "key")
EVENT = ("tournament", "greedy", "random", "--games", 3, "--jobs", 1, *QUICK)
#: Release 0.1 was killed in this, so the statement of killed.db has none of its games.
KILLED = ("tournament", "greedy", "random", "--games", 12, "--jobs", 1, *QUICK, *SIGN)
READERS = [
    ("results", "t.db", "--json"),
    ("results", "t.db", "--list"),
    ("results", "t.db", "--game", 2),
    ("results", "t.db", "--csv", "out"),
    ("replay", "t.db", "--json"),
    ("replay", "t.db", "--game", 2, "--signer", "key.pub"),
    ("view", "t.db", "--game", 2, "-o", "-"),
    ("export", "t.db", "--game", 2),
]
FORGE = "UPDATE games SET totals = '[0, 500]', ranks = '[1, 2]' WHERE id = 2"


def outcome(command):
    """The exit status, and all that is shown."""
    Path("out").unlink(missing_ok=True)
    try:
        done = call(*command, status=None)
    except Error as error:
        return of_error(error), ""
    return done.return_value or 0, done.stdout + (
        Path("out").read_text("utf-8") if "out" in command else ""
    )


def stored():
    shutil.copy(SAMPLES / "cup.db", "t.db")
    shutil.copy(SAMPLES / "organiser.pub", "key.pub")


def killed():
    shutil.copy(SAMPLES / "killed.db", "t.db")
    sample_key()


def due_again():
    call(*EVENT, "--sign", make_key())
    call("contest", "rerun", "t.db", 1, "--reason", "a reason", *SIGN)


def compared():
    call("compare", "greedy", "random", "--players", 2, *EVENT[3:], "--sign", make_key())


def changed(value, chance):
    if isinstance(value, int):
        return value + chance.choice([-100, 1, 100])
    if isinstance(value, bytes):
        return chance.choice([each for [each] in sql("t.db", "SELECT zstd FROM transcripts")])
    places = [at for at, each in enumerate(value) if each.isalnum()]
    if not places:
        return "[0]"
    at = chance.choice(places)
    return value[:at] + ("2" if value[at] == "1" else "1") + value[at + 1 :]


def edits(chance):
    """For each row of each table: change each cell, delete the row, and copy it."""
    for [table] in sql("t.db", "SELECT name FROM sqlite_master WHERE type = 'table'"):
        columns = [each[1] for each in sql("t.db", f"PRAGMA table_info({table})")]
        for number, *row in sql("t.db", f"SELECT rowid, * FROM {table}"):
            where = f"WHERE rowid = {number}"
            yield (f"DELETE FROM {table} {where}",)
            for column, value in zip(columns, row, strict=True):
                yield f"UPDATE {table} SET {column} = ? {where}", changed(value, chance)
            keys = 2 if table == "games" else 1
            copy = [changed(each, chance) for each in row[:keys]] + row[keys:]
            yield f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", *copy
        yield (f"DROP TABLE {table}",)
        yield (f"ALTER TABLE {table} RENAME COLUMN {columns[-1]} TO other",)


@pytest.mark.parametrize(
    "prepare",
    [
        stored,
        pytest.param(killed, marks=pytest.mark.slow),
        pytest.param(due_again, marks=pytest.mark.slow),
        pytest.param(compared, marks=pytest.mark.slow),
    ],
)
def test_an_edit_changes_nothing_that_is_shown_or_fails_the_command(prepare):
    prepare()
    good, chance = Path("t.db").read_bytes(), random.Random(1)
    before = {command: outcome(command) for command in READERS}
    assert {status for status, _ in before.values()} == {0}
    failures = 0
    for edit in list(edits(chance)):
        Path("t.db").write_bytes(good)
        try:
            sql("t.db", *edit)
        except sqlite3.IntegrityError:
            continue
        for command in (READERS[0], chance.choice(READERS[1:])):
            found = outcome(command)
            assert found[0] or found == before[command], (edit, command)
            failures += found[0] == 1
    assert failures > 50


@pytest.mark.parametrize(
    "command",
    [
        *READERS,
        ("results", "t.db", "--html", "out"),
        ("results", "t.db", "--bot", "greedy"),
        ("replay", "t.db", "--bot", "greedy", "--seat", 0),
        ("replay", "t.db", "--game", 2, "--wire", "--seat", 0),
        ("analyse", "t.db"),
        ("analyse", "t.db", "--game", 2),
        ("contest", "void", "t.db", 1, "--reason", "a reason", *SIGN),
        ("contest", "verify", "t.db"),
        (*EVENT, *SIGN),
        (*EVENT, "--db", "final.db", "--top", 2, "--from", "t.db"),
    ],
    ids=lambda command: " ".join(map(str, command[:5])),
)
def test_every_command_fails_with_status_1(command):
    call(*EVENT, "--sign", make_key())
    sql("t.db", FORGE)
    forged = Path("t.db").read_bytes()
    assert outcome(command)[0] == 1
    assert Path("t.db").read_bytes() == forged
    assert not Path("out").exists()
    assert not Path("final.db").exists()


def test_the_cause_is_named_and_nothing_is_printed():
    stored()
    sql("t.db", "UPDATE rulings SET ruling = replace(ruling, 'a reason', 'no reason')")
    done = subprocess.run([*COMMAND, "results", "t.db"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "the rulings changed after the signing" in done.stderr
    assert call_json("replay", "t.db", status=1)["logs"][0]["status"] == "failed"


def test_verify_goes_on_to_its_other_findings():
    stored()
    sql("t.db", "UPDATE games SET thinking = '[1, 1]' WHERE id = 2")
    signature, game = call_json("contest", "verify", "t.db", status=1)["problems"]
    assert "the games changed" in signature
    assert game == "game 2: its transcript gives other thinking"


def test_a_row_cannot_hide_from_the_statement_in_a_table_that_was_made_again():
    stored()
    with closing(sqlite3.connect("t.db")) as db:
        db.executescript("""
            CREATE TABLE other AS SELECT * FROM games;
            INSERT INTO other SELECT * FROM games WHERE id = 2;
            UPDATE other SET row = NULL WHERE rowid = last_insert_rowid();
            DROP TABLE games;
            ALTER TABLE other RENAME TO games""")
    assert outcome(READERS[1])[0] == 1


def test_an_index_or_a_vacuum_does_no_harm():
    stored()
    for statement in ("CREATE INDEX mine ON games (names)", "ANALYZE", "VACUUM"):
        sql("t.db", statement)
    call("results", "t.db", "--signer", "key.pub")


def test_a_signed_game_is_not_shown_with_the_rulings_of_another_signer():
    due_again()
    with ResultsFile("t.db", write=True, unchecked=True) as results:
        results.sign_with(None)
        results._key = load_key(make_key("forger"))
        results.add_ruling(Void(2, reason="forged", date=""))
    for command in (["results"], ["replay", "--game", 2], ["view", "--game", 2], ["replay"]):
        assert outcome([*command, "t.db", "--signer", "key.pub"])[0] == 1


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_check_that_is_remembered_does_not_outlast_an_edit(monkeypatch, journal):
    monkeypatch.setattr(waiting, "COARSEST_FILE_CLOCK", 0.05)
    stored()
    with closing(sqlite3.connect("t.db", isolation_level=None)) as db:
        db.execute(f"PRAGMA journal_mode = {journal}")
        time.sleep(0.1)
        assert outcome(READERS[1]) == outcome(READERS[1]) != (1, "")
        db.execute(FORGE)
        time.sleep(0.1)
        assert outcome(READERS[1]) == (1, "")


@pytest.mark.slow
def test_a_signed_tuning_shows_only_a_comparison_with_the_same_signature():
    shutil.copy(HERE / "planted.sh", ".")
    tune = ("tune", "planted.sh", "--param", "Depth", "--games", 60, *TINY, "--db", "t.db")
    path = call_json(*tune, "--sign", make_key())["compare"]["db"]
    call("results", "t.db", "--signer", "key.pub")
    sql(path, FORGE)
    assert outcome(READERS[0])[0] == outcome((*tune, *SIGN))[0] == 1
    sql(path, "DELETE FROM facts WHERE key LIKE '%sign%'")
    sql(path, "DELETE FROM games")
    with pytest.raises(NotVerified, match="lacks the signature"):
        call("results", "t.db")


def test_results_holds_a_file_to_its_signer():
    call(*EVENT)
    assert outcome(("results", "t.db", "--signer", make_key() + ".pub"))[0] == 1


def test_a_run_that_the_last_release_left_killed_is_read_whole_and_resumes():
    killed()
    digests = sql("t.db", "SELECT id, digest FROM games")
    assert call_json("results", "t.db", "--signer", "key.pub")["games"] == len(digests) > 1
    call(*KILLED)
    assert set(digests) < set(sql("t.db", "SELECT id, digest FROM games"))
    assert call_json("contest", "verify", "t.db", "--signer", "key.pub")["signature"]["games"] == 12


@pytest.mark.parametrize("name", ["v1-faults", "v1-forfeits", "v1-hub", "v2-clocks", "v2-kept"])
def test_the_row_that_a_transcript_states_is_the_one_that_its_replay_gives(name):
    text = (ROOT / f"tests/transcripts/{name}.mtlog").read_text("utf-8")
    assert stated_result(1, text) == replayed_result(1, Replay(text).run())


def test_a_game_of_another_run_with_the_same_key_cannot_fill_a_gap():
    due_again()
    call(*EVENT, *SIGN, "--db", "twin.db")
    with closing(sqlite3.connect("t.db")) as db:
        db.executescript("""
            ATTACH 'twin.db' AS twin;
            UPDATE twin.games SET row = 9 WHERE row = 1;
            INSERT INTO games SELECT * FROM twin.games WHERE row = 9;
            INSERT INTO transcripts SELECT 9, zstd FROM twin.transcripts WHERE row = 1""")
    assert outcome(READERS[0])[0] == 1


@pytest.mark.parametrize(
    "edit",
    [
        "INSERT INTO rulings VALUES (1, '{}')",
        "UPDATE facts SET value = '\"other\"' WHERE key = 'seed'",
        "DELETE FROM facts WHERE key LIKE '%sign%'",
    ],
)
def test_a_running_file_is_signed_whole_and_an_edit_to_it_is_not_signed_for(edit):
    call(*EVENT, "--db", "plain.db")
    with ResultsFile("plain.db") as plain:
        games = [each._replace(transcript=plain.transcript(each.id)) for each in plain.games()]
    with ResultsFile("t.db", create=True) as results:
        results.sign_with(load_key(make_key()))
        results.begin(plain.seed, plain.settings)
        results.add(games[0])
        assert results.count() == call_json("results", "t.db", "--signer", "key.pub")["games"] == 1
        [[fact]] = sql("t.db", "SELECT value FROM facts WHERE key = 'signature'")
        assert "\ngames 1 " in json.loads(fact)["statement"]
        sql("t.db", edit)
        with pytest.raises(NotVerified):
            results.conclude({})
    assert outcome(READERS[0])[0] == 1
