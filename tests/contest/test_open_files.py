"""Another program that has a file open costs no result, although Windows lets nobody replace it."""

import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import write_file
from mexican_train.referee.results import waiting
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.files import cache_home, make_home, state_home, updating
from mexican_train.referee.table.log_file import LogFile
from tests.contest.commands import QUICK, call, call_json, refusal
from tests.contest.test_results_file import begun, game, games_in_a_copy, start_writer
from tests.support import WINDOWS

pytestmark = pytest.mark.wine

HOLDERS = {
    "scanner": "held = open(path, 'rb')",
    "sqlite": "import sqlite3; held = sqlite3.connect(path, isolation_level=None)\n"
    "held.execute('BEGIN'); held.execute('SELECT * FROM games').fetchall()",
    "referee": "from mexican_train.referee.results.results_file import ResultsFile\n"
    "import atexit; atexit.register(ResultsFile(path).close)",
    # It lets others read, but not write.
    "excel": "import _winapi; held = _winapi.CreateFile(path, 1 << 31, 1, 0, 3, 0, 0)",
}
EXCEL = pytest.param("excel", marks=pytest.mark.windows)


@contextmanager
def held(path, by="scanner"):
    code = f"import sys; path = sys.argv[1]\n{HOLDERS[by]}\nprint(flush=True); sys.stdin.read()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-P", "-c", code, path], **pipes) as holder:
        assert holder.stdout.readline()
        yield


def play(results, count):
    for _ in range(count):
        results.add(game(id := results.count() + 1))
        assert results.count() == id


def games_read():
    with ResultsFile("t.db") as results:
        assert results.transcript(results.count()) == game(results.count()).transcript
        return results.count()


def latest():
    return waiting.newest(os.path.realpath("t.db"))


@pytest.mark.slow
@pytest.mark.parametrize("by", ["scanner", "sqlite", "referee", EXCEL])
def test_saves_go_on_while_the_file_is_held_and_then_take_its_place(by):
    begun().close()
    with ExitStack() as stack:
        stack.enter_context(held("t.db", by))
        with ResultsFile("t.db", write=True) as results:
            play(results, 5)
            assert games_read() == games_in_a_copy(latest()) == 5
            assert games_in_a_copy() == (0 if WINDOWS else 5)
            stack.close()
            play(results, 2)
            assert games_in_a_copy() == 7
    assert sorted(os.listdir()) == ["copy.db", "t.db"]


def test_a_reader_that_outlasts_the_run_puts_the_results_in_place(capsys):
    begun().close()
    with held("t.db", "referee"):
        with ResultsFile("t.db", write=True) as results:
            play(results, 3)
        assert (latest() in capsys.readouterr().err) == WINDOWS
    assert os.listdir() == ["t.db"]
    assert games_in_a_copy() == 3


@pytest.mark.parametrize("by", ["scanner", EXCEL])
@pytest.mark.slow
def test_the_spare_and_the_waiting_saves_may_be_held_too(by, capsys):
    with ExitStack() as stack:
        with begun() as results:
            play(results, 2)
            stack.enter_context(held("t.db-spare", by))
            for _ in range(3):
                play(results, 1)
                stack.enter_context(held(latest()))
            play(results, 2)
        assert games_read() == 7
    assert games_read() == games_in_a_copy() == 7
    assert sorted(os.listdir()) == ["copy.db", "t.db"]
    assert "has changed" not in capsys.readouterr().err


@pytest.mark.slow
def test_a_kill_while_the_file_is_held_loses_no_counted_game():
    begun().close()
    with held("t.db"):
        for pause in random.Random(1).sample(range(30), 2):
            with start_writer() as writer:
                counts = [int(writer.stdout.readline()) for _ in range(4)]
                time.sleep(pause / 1000)
                writer.kill()
                counts += map(int, writer.stdout)
            assert counts[-1] <= games_read() == games_in_a_copy(latest()) <= counts[-1] + 1
    assert games_read() == games_in_a_copy() >= counts[-1]


def with_a_waiting_save():
    """As Windows leaves it, with one game in the file and three in the save."""
    with begun() as results:
        play(results, 1)
    shutil.copy("t.db", "later.db")
    with ResultsFile("later.db", write=True) as results:
        play(results, 2)
    os.rename("later.db", name := waiting.next_name(os.path.realpath("t.db")))
    return name


def test_a_waiting_save_is_used_on_any_platform():
    with_a_waiting_save()
    with ResultsFile("t.db", write=True) as results:
        play(results, 1)
    assert os.listdir() == ["t.db"]
    assert games_in_a_copy() == 4


def test_a_waiting_save_is_neither_used_nor_lost_when_the_file_is_begun_afresh(capsys):
    save = with_a_waiting_save()
    os.unlink("t.db")
    with begun() as results:
        play(results, 1)
    assert (games_read(), games_in_a_copy(save)) == (1, 3)
    assert save in capsys.readouterr().err


def test_a_cursor_of_our_own_does_not_hold_the_file():
    with begun() as results:
        play(results, 3)
        next(unfinished := results.games())
        play(results, 1)
        assert games_in_a_copy() == 4
        unfinished.close()


def test_an_event_ends_and_is_reported_while_its_file_is_held():
    event = ("tournament", "greedy", "random", *QUICK, "--games", 4, "--jobs", 1)
    first = call_json(*event)
    call("contest", "rerun", "t.db", 1, "--reason", "a power cut")
    with held("t.db", "sqlite"):
        again = call_json(*event)
        assert (again["games"], again["due"]) == (first["games"], 0)
        assert call_json("results", "t.db")["due"] == 0


def test_a_second_writer_is_refused():
    with begun():
        assert "in use" in refusal("contest", "void", "t.db", 1, "--reason", "none")


@pytest.mark.parametrize("name", ["a b#%41.db", "é骨.db"])
def test_any_name_is_taken_as_it_stands(name):
    with begun(("\\\\?\\" if WINDOWS else "") + os.path.abspath(name)) as results:
        play(results, 2)
    assert os.listdir() == [name]
    with ResultsFile(name) as results:
        assert results.count() == 2


def test_a_transcript_has_its_bytes_and_is_read_but_not_taken_while_it_is_written():
    log = LogFile.create("g.mtlog")
    log.write(b"one\ntwo\x1a")
    assert Path("g.mtlog").read_bytes() == b"one\ntwo\x1a"
    with pytest.raises(InputError, match="still running"):
        LogFile.create("g.mtlog", overwrite=True)
    log.close()
    log = LogFile.reopen("g.mtlog")
    log.cut_to(4)
    log.write(b"2\n")
    log.finish()
    log.close()
    assert Path("g.mtlog").read_bytes() == b"one\n2\n"


@pytest.mark.windows
@pytest.mark.parametrize("by", ["scanner", "excel"])
def test_a_file_that_another_program_has_open_is_left_whole(by):
    write_file("out", b"old")
    with held("out", by), pytest.raises(InputError, match="close the program"):
        write_file("out", b"new")
    assert (os.listdir(), Path("out").read_bytes()) == (["out"], b"old")


@pytest.mark.windows
def test_a_save_does_not_wait_for_a_place_that_is_denied_to_it():
    write_file("save", b"")
    os.mkdir("t.db")
    with pytest.raises(PermissionError):
        waiting.put_in_place("save", "t.db")


@pytest.mark.skipif(WINDOWS or os.getuid() != 0, reason="only root can give a file away")
def test_a_file_that_root_replaces_is_still_its_owners():
    write_file("out", b"old")
    os.chown("out", 1234, 5678)
    write_file("out", b"new")
    assert (os.stat("out").st_uid, os.stat("out").st_gid) == (1234, 5678)


def test_a_home_is_made_with_the_mode_that_leaves_it_to_the_user(monkeypatch):
    modes, mkdir = {}, os.mkdir
    monkeypatch.setattr(os, "mkdir", lambda path, mode: mkdir(path, modes.setdefault(path, mode)))
    make_home("home", "home/a")
    assert modes == {"home": 0o777 if WINDOWS else 0o700, "home/a": 0o777}


def test_what_is_thrown_away_does_not_reach_a_pipe():
    code = "import os, mexican_train.referee.common.files as f; f.write_file(os.devnull, b'x')"
    assert subprocess.check_output([sys.executable, "-P", "-c", code]) == b""


def test_updates_take_turns():
    code = """
from pathlib import Path
from mexican_train.referee.system.files import updating
print(flush=True)
for _ in range(100):
    with updating("count"):
        Path("count").write_text(str(int(Path("count").read_text()) + 1))
"""
    with ExitStack() as stack, updating("count"):
        for _ in range(2):
            other = subprocess.Popen([sys.executable, "-P", "-c", code], stdout=subprocess.PIPE)
            stack.enter_context(other).stdout.readline()
        Path("count").write_text("0")
    assert Path("count").read_text() == "200"


def others_may_read(path):
    if not WINDOWS:
        return bool(os.stat(path).st_mode & 0o044)
    import win32security as security

    found = security.GetFileSecurity(path, security.DACL_SECURITY_INFORMATION)
    entries = found.GetSecurityDescriptorDacl()
    everyone = security.ConvertStringSidToSid("S-1-1-0")
    return any(entries.GetAce(at)[2] == everyone for at in range(entries.GetAceCount()))


def test_secrets_are_private_in_a_folder_that_all_may_read():
    if WINDOWS:
        import win32security as security

        text = "D:(A;OICI;FA;;;WD)"
        shared = security.ConvertStringSecurityDescriptorToSecurityDescriptor(text, 1)
        security.SetFileSecurity(".", security.DACL_SECURITY_INFORMATION, shared)
    write_file("page", b"")
    write_file("old.mtlog", b"")
    is_shared = others_may_read("page")  # The umask may forbid it.
    assert is_shared or not WINDOWS
    write_file("key", b"", private=True)
    logs = [LogFile.create(name, overwrite=True) for name in ("old.mtlog", "new.mtlog")]
    with begun() as results, held("t.db"):
        play(results, 3)
        secret = set(os.listdir()) - {"page", "t.db-lock"}
        assert [name for name in secret if others_may_read(name)] == []
        results.conclude({})
    for log in logs:
        log.finish()
        log.close()
    assert {others_may_read(name) for name in ("t.db", "old.mtlog", "new.mtlog")} == {is_shared}


def test_state_and_caches_are_where_the_platform_keeps_them(monkeypatch):
    import platformdirs

    monkeypatch.delenv("XDG_STATE_HOME")
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.setenv("HOME", os.getcwd())
    assert state_home() == platformdirs.user_state_dir("mt-referee", False)
    assert cache_home() == os.path.realpath(platformdirs.user_cache_dir("mt-referee", False))


@pytest.mark.posix
def test_on_macos_what_is_stored_already_is_still_found(monkeypatch):
    monkeypatch.delenv("XDG_STATE_HOME")
    monkeypatch.setenv("HOME", os.getcwd())
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setitem(sys.modules, "platformdirs", None)
    os.makedirs(".local/state/mt-referee")
    assert state_home() == os.path.abspath(".local/state/mt-referee")
