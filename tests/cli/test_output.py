"""Commands do their work whatever becomes of their output, and write files all or nothing."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import write_file
from tests.contest.bots import write_bot
from tests.support import COMMAND, ROOT, run

GOOD = ROOT / "tests/transcripts/v1-faults.mtlog"
CUP = ROOT / "tests/contest/samples/v1/cup.db"
SHORT = ["--rule", "rounds=1", "--movetime", "60000", "--startup-time", "60000"]
UNREAD = ["broken", pytest.param("closed", marks=pytest.mark.posix)]


def redirected(redirection, *arguments):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *COMMAND, *map(str, arguments)]
    return subprocess.run(command, input="", capture_output=True, text=True)


def unread(how, *arguments, stderr=subprocess.STDOUT):
    if how == "closed":
        return redirected("<&- >&- 2>&-", *arguments)
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.run(command, input="", stdout=pipe, stderr=stderr, text=True)


@pytest.mark.parametrize("how", UNREAD)
@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["replay", GOOD, "--times"], 0),
        (["replay", GOOD, "--wire", "--seat", 0], 0),
        (["replay", GOOD.with_name("v1-aborted.mtlog")], 3),
        (["replay", "-"], 2),
        (["view", GOOD, "-o", "-"], 0),
        (["export", GOOD], 0),
        (["results", CUP, "--list"], 0),
        (["rules"], 0),
        (["--version"], 0),
    ],
)
def test_the_status_is_the_commands_own_when_nobody_reads(how, arguments, status):
    assert unread(how, *arguments).returncode == status


@pytest.mark.parametrize("how", UNREAD)
@pytest.mark.slow
def test_games_are_played_and_files_written_when_nobody_reads(how):
    bots = [write_bot("a"), write_bot("b"), *SHORT]
    assert unread(how, "play", *bots, "--log", "a.mtlog").returncode == 0
    run("replay", "a.mtlog")
    event = ["tournament", *bots, "--games", 2, "--jobs", 2, "--csv", "x.csv"]
    assert unread(how, *event).returncode == 0
    assert len(Path("x.csv").read_text().splitlines()) == 3


@pytest.mark.wine
def test_export_stops_when_its_reader_has_left():
    done = unread("broken", "export", GOOD, "missing.mtlog", stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.linux
def test_output_that_is_lost_is_an_error_but_a_lost_message_is_none():
    done = redirected(">/dev/full", "replay", GOOD)
    assert done.returncode == 2
    assert done.stderr == "mt-referee: cannot write to standard output: no space left on device\n"
    assert redirected("2>/dev/full", "view", GOOD, "-o", "a.html").returncode == 0


@pytest.mark.parametrize(
    "arguments",
    [
        ["results", "cup.db", "--pages", 0, "--choices", 0, "--html"],
        ["results", "cup.db", "--csv"],
        ["results", "cup.db", "--game", 1, "-o"],
        ["view", GOOD, "-o"],
    ],
)
@pytest.mark.slow
@pytest.mark.posix
def test_a_failed_write_leaves_the_file_that_was_there(arguments):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    shutil.copy(CUP, ".")
    run(*arguments, "out.html")
    before = Path("out.html").read_bytes(), sorted(Path().rglob("*"))
    assert "cannot write out" in run(*arguments, "out.html", status=2, preexec_fn=limit).stderr
    assert (Path("out.html").read_bytes(), sorted(Path().rglob("*"))) == before


@pytest.mark.posix
def test_a_file_keeps_its_permissions_and_its_links():
    write_file("real", b"old")
    os.chmod("real", 0o640)
    os.symlink("real", "link")
    write_file("link", b"new")
    write_file("real", b"later", replace=False)
    assert (Path("real").read_bytes(), os.stat("real").st_mode & 0o777) == (b"new", 0o640)
    assert sorted(os.listdir()) == ["link", "real"]
    with pytest.raises(InputError, match="cannot write no/file: no such file or directory; mend"):
        write_file("no/file", b"", remedy="mend")


@pytest.mark.posix
def test_a_file_that_is_standard_output_is_not_replaced():
    assert redirected(">all", "view", GOOD, "-o", "/dev/stdout", "--overwrite").returncode == 0
    assert Path("all").read_text().startswith("<!DOCTYPE html>")
