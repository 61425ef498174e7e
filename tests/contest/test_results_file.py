"""The results file is whole by itself, and damage to it gets a plain message."""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from mexican_train.engine.errors import Error
from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.results.waiting import newest
from tests.contest.bots import diary, wait_until, write_bot
from tests.contest.commands import QUICK, call, call_json, figures, refusal, round_robin, sql
from tests.support import COMMAND, ROOT, WINDOWS, need, run

SAMPLES = Path(__file__).parent / "samples"
#: With these, the last release played the samples in v1-wal.
OLD = ("ann.sh", "bob.sh", "--players", 2, *QUICK[:-2], "--jobs", 1)

# It saves after every game, and so spends nearly all of its time in the middle of a save.
WRITER = """
import os
from tests.contest.test_results_file import ResultsFile, game
with ResultsFile("t.db", write=True) as results:
    for id in range(results.count() + 1, 10**6):
        results.add(game(id))
        os.write(1, b"%d\\n" % results.count())
"""


def game(id):
    text = random.Random(id).randbytes(20_000)
    return JobResult(id, ("a", "b"), (0, id), (1, 2), (0, 0), (), (5, 5), (1, 1), "digest", text)


def begun(path="t.db"):
    results = ResultsFile(path, create=True)
    results.begin("s", round_robin("ab", 2, 10**6))
    return results


def games_in_a_copy(path="t.db"):
    """By SQLite itself, from the one file."""
    if WINDOWS:
        shutil.copyfile(path, "copy.db")
    else:
        subprocess.run(["cp", path, "copy.db"], check=True)  # Reading it here would drop our locks.
    assert sql("copy.db", "PRAGMA integrity_check") == [("ok",)]
    assert sql("copy.db", "PRAGMA journal_mode") == [("delete",)]
    return sql("copy.db", "SELECT count(*) FROM games JOIN transcripts USING (row)")[0][0]


def start_writer():
    """On Windows, `sys.executable` may only start the real Python, which a kill would miss."""
    python = sys._base_executable if WINDOWS else sys.executable
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    environment |= {"__PYVENV_LAUNCHER__": sys.executable} if WINDOWS else {}
    return subprocess.Popen([python, "-P", "-c", WRITER], stdout=subprocess.PIPE, env=environment)


def client(kind, path="t.db"):
    db = sqlite3.connect(path, isolation_level=None)
    if kind == "reading":
        db.execute("BEGIN")
    if kind != "none":
        db.execute("SELECT count(*) FROM games").fetchall()
    return closing(db)


def without_root():
    """The start of a command for which permissions count."""
    return [] if WINDOWS or os.geteuid() else [need("setpriv"), "--bounding-set=-dac_override"]


@pytest.mark.parametrize(
    "kind",
    [
        "none",
        pytest.param("idle", marks=pytest.mark.slow),
        pytest.param("reading", marks=pytest.mark.slow),
    ],
)
def test_a_copy_has_every_counted_game_after_a_kill_in_the_middle_of_a_save(kind):
    begun().close()
    chance = random.Random(kind)
    for _ in range(3):
        with client(kind), start_writer() as p:
            counts = [int(p.stdout.readline()) for _ in range(4)]
            time.sleep(chance.uniform(0, 0.02))
            p.kill()
            counts += map(int, p.stdout)
            last = newest(os.path.realpath("t.db")) if WINDOWS else "t.db"
            assert counts[-1] <= games_in_a_copy(last) <= counts[-1] + 1
    with ResultsFile("copy.db") as results:
        assert results.transcript(counts[-1]) == game(counts[-1]).transcript


@pytest.mark.posix
def test_the_file_under_the_real_name_is_never_written():
    with begun() as results:
        for id in range(1, 6):
            with open("t.db", "rb") as before:
                content = before.read()
                results.add(game(id))
                assert results.count() == games_in_a_copy() == id
                before.seek(0)
                assert before.read() == content
    assert sorted(os.listdir()) == ["copy.db", "t.db"]


@pytest.mark.slow
def test_quick_games_are_saved_together_and_do_not_wait_for_a_slow_one():
    with begun() as results:
        id = 0
        while results.unsaved < 2:
            results.add(game(id := id + 1))
        assert all(map(results.has, range(1, id + 1)))
        assert id - results.unsaved <= games_in_a_copy()
        wait_until(lambda: not results.unsaved)
        assert games_in_a_copy() == id


@pytest.mark.slow
@pytest.mark.posix
def test_the_count_on_the_terminal_is_never_ahead_of_the_file():
    import pexpect

    arguments = ["tournament", "greedy", "random", *QUICK, "--games", "100000", "--jobs", "1"]
    child = pexpect.spawn(COMMAND[0], [*COMMAND[1:], *arguments], timeout=120)
    try:
        for _ in range(6):
            child.expect(r"(\d+)/100000 games, about")
        child.kill(signal.SIGKILL)
        child.wait()
    finally:
        child.close(force=True)
    assert games_in_a_copy() >= int(child.match[1]) > 0


def test_a_reader_keeps_its_view_and_does_not_hold_up_the_writer():
    with begun() as results, client("reading") as reader, client("idle") as idle:
        for id in range(1, 6):
            results.add(game(id))
            assert results.count() == id
        for each in (reader, idle):
            assert each.execute("SELECT count(*) FROM games").fetchall() == [(0,)]
    ResultsFile("t.db").close()
    assert games_in_a_copy() == 5


@pytest.mark.posix
def test_an_idle_client_sees_the_end():
    with begun() as results, client("idle") as idle:
        for id in range(1, 4):
            results.add(game(id))
            assert results.count() == id
        results.close()
        assert idle.execute("SELECT count(*) FROM games").fetchall() == [(3,)]


def test_a_change_by_another_program_or_a_lost_spare_splits_nothing():
    with begun() as results:
        for id in range(1, 8):
            results.add(game(id))
            assert results.count() == id
            if id == 2:
                sql("t.db", "CREATE TABLE mine AS SELECT 7")
            elif id == 5:
                os.unlink("t.db-spare")
            if id >= 2:
                assert sql("t.db", "SELECT * FROM mine") == [(7,)]


@pytest.mark.posix
def test_a_link_stays_a_link_and_the_seed_stays_private():
    os.mkdir("far")
    os.symlink("far/real.db", "t.db")
    with begun() as results:
        results.add(game(1))
        assert results.count() == 1
        assert {path.stat().st_mode & 0o777 for path in Path("far").iterdir()} == {0o600}
    assert (os.readlink("t.db"), os.listdir("far")) == ("far/real.db", ["real.db"])


@pytest.mark.linux
def test_a_file_that_is_a_mount_point_is_written_in_place():
    Path("outside.db").touch()
    Path("t.db").touch()
    box = [need("bwrap"), "--dev-bind", "/", "/", "--bind", "outside.db", os.path.abspath("t.db")]
    if subprocess.run([*box, "true"]).returncode:
        pytest.skip("bubblewrap is refused here")
    arguments = ["compare", write_bot("a"), write_bot("b"), *QUICK, "--games", "4", "--jobs", "1"]
    subprocess.run([*box, *COMMAND, *arguments], check=True)
    assert games_in_a_copy("outside.db") == 4


@pytest.mark.slow
@pytest.mark.posix
def test_a_full_disk_stops_the_run_and_loses_nothing():
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (70_000, 70_000))

    arguments = ["tournament", write_bot("a"), write_bot("b"), *QUICK, "--games", 24, "--jobs", 1]
    assert "The games in it are safe" in run(*arguments, status=2, preexec_fn=limit).stderr
    assert games_in_a_copy() < 24
    assert call_json(*arguments)["games"] == 24


@pytest.mark.parametrize(
    "kind",
    [
        "none",
        pytest.param("idle", marks=pytest.mark.slow),
        pytest.param("reading", marks=pytest.mark.slow),
    ],
)
@pytest.mark.parametrize("has_log", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_file_that_the_last_release_left_in_wal_mode_resumes(has_log, kind):
    shutil.copytree(SAMPLES / "v1-wal", ".", dirs_exist_ok=True)
    if not has_log:
        os.unlink("killed.db-wal")
    arguments = ("tournament", *OLD, "--games", 6, "--db")
    with client(kind, "killed.db"):
        resumed = call_json(*arguments, "killed.db")
        assert games_in_a_copy("killed.db") == 6
    assert len(diary()) == 2 * (3 if has_log else 6)
    assert figures(resumed) == figures(call_json(*arguments, "unbroken.db"))
    assert call_json("contest", "verify", "killed.db")["verified"]
    assert not list(Path().glob("killed.db-*"))


@pytest.mark.parametrize(
    ("names", "games"),
    [
        (["compared.db"], 10),
        pytest.param(["killed.db"], 0, marks=pytest.mark.slow),
        pytest.param(["killed.db", "killed.db-wal"], 3, marks=pytest.mark.slow),
    ],
)
def test_a_file_opens_from_a_folder_that_cannot_be_written(names, games):
    os.mkdir("shut")
    for name in names:
        Path(shutil.copy(SAMPLES / "v1-wal" / name, "shut")).chmod(0o444)
    os.chmod("shut", 0o555)
    command = [*without_root(), *COMMAND, "results", f"shut/{names[0]}", "--list"]
    assert len(subprocess.check_output(command).splitlines()) == games
    assert sorted(os.listdir("shut")) == names


@pytest.mark.slow
def test_a_read_only_file_is_not_replaced():
    shutil.copy(SAMPLES / "v1" / "cup.db", "t.db")
    os.chmod("t.db", 0o444)
    if WINDOWS:
        with suppress(PermissionError), open("t.db", "r+b"):
            pytest.skip("under Wine, root may write any file")
    command = [*without_root(), *COMMAND, "contest", "void", "t.db", "1", "--reason", "none"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "t.db" in done.stderr) == (2, True)
    assert Path("t.db").read_bytes() == (SAMPLES / "v1" / "cup.db").read_bytes()


def test_a_damaged_index_hides_no_game():
    call("tournament", write_bot("a"), write_bot("b"), *QUICK, "--games", 2, "--jobs", 1)
    [(page,)] = sql("t.db", "SELECT rootpage FROM sqlite_master WHERE name LIKE '%index_games%'")
    with open("t.db", "r+b") as file:
        file.seek((page - 1) * 8192 + 4)
        file.write(b"\1")  # The count of its entries.
    assert "t.db is damaged" in refusal("results", "t.db")


RULE = ("--reason", "a reason")
READERS = {
    "v1/cup.db": [
        (
            "results",
            "cup.db",
            "--csv",
            "out.csv",
            "--html",
            "out.html",
            "--pages",
            1,
            "--choices",
            0,
        ),
        ("results", "cup.db", "--json"),
        ("results", "cup.db", "--list"),
        ("results", "cup.db", "--game", 1),
        ("contest", "verify", "cup.db", "cup-commitment.json", "--entry", "entries/ann"),
        ("contest", "verify", "cup.db"),
        ("contest", "void", "cup.db", 1, *RULE),
        ("contest", "rerun", "cup.db", 1, *RULE),
        ("contest", "disqualify", "cup.db", "ann", *RULE),
        ("contest", "add", "cup.db", "greedy", *RULE),
        ("contest", "commit", "cup.toml"),
        ("tournament", "cup.toml"),
    ],
    "v1-wal/compared.db": [
        ("results", "compared.db"),
        ("compare", *OLD, "--games", 10, "--db", "compared.db"),
    ],
}


@pytest.mark.parametrize("flips", [12, pytest.param(200, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("sample", "command"), [(sample, each) for sample in READERS for each in READERS[sample]]
)
def test_a_flipped_bit_gets_an_answer_or_a_plain_error(sample, command, flips):
    sample = SAMPLES / sample
    shutil.copytree(sample.parent, ".", dirs_exist_ok=True)
    whole, chance = sample.read_bytes(), random.Random(f"{command} {flips}")
    # Most of the file is empty, and most of the rest is transcripts.
    used = [place for place, byte in enumerate(whole) if byte]
    words = [place for place in used if whole[place : place + 12].isascii()]
    for place in chance.sample(used, flips // 3) + chance.sample(words, flips - flips // 3):
        flipped = bytearray(whole)
        flipped[place] ^= 1 << chance.randrange(8)
        Path(sample.name).write_bytes(flipped)
        with suppress(Error):
            call(*command, status=None)
        with suppress(FileNotFoundError):
            os.unlink(f"{sample.name}-wal")
    Path(sample.name).write_bytes(bytes([whole[0] ^ 1]) + whole[1:])
    with pytest.raises(Error):
        call(*command, status=None)


@pytest.mark.parametrize("key", ["options", "sha256", "ms", "games", "order", "was_played"])
def test_a_flipped_bit_in_a_key_is_called_damage(key):
    shutil.copytree(SAMPLES / "v1", ".", dirs_exist_ok=True)
    whole = Path("cup.db").read_bytes()
    flipped = key[:-1] + chr(ord(key[-1]) ^ 1)
    Path("cup.db").write_bytes(whole.replace(f'"{key}":'.encode(), f'"{flipped}":'.encode()))
    for command in READERS["v1/cup.db"]:
        if not {"--list", "--game"} & set(command):
            assert "cup.db is damaged" in refusal(*command)
