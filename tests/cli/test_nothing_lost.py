"""No command loses a file, and a bad file is refused without stopping the others."""

import gzip
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

import mexican_train as mt
from mexican_train.engine.errors import InputError
from mexican_train.referee.common import files
from mexican_train.referee.common.toml_file import load_json, load_toml
from mexican_train.referee.programs.cache import cache_folder
from mexican_train.referee.programs.entries import read_entry
from mexican_train.referee.programs.find import find_bots
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.seating import Launcher
from mexican_train.referee.workbench.suite import read_suite
from tests.contest.commands import call, call_json, refusal

COMMAND = [sys.executable, "-m", "mexican_train"]
SHORT = ["--rule", "rounds=1", "--seed", "1"]
FEW = [*SHORT, "--games", "4", "--jobs", "1"]
BOT = "#!/bin/sh\necho mtiok\n"


@pytest.fixture(autouse=True)
def own_homes(tmp_path_factory, monkeypatch):
    for name in ("XDG_CACHE_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp("home")))


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode())
    os.chmod(path, 0o755)


def kept(part):
    return [each for each in Path(cache_folder(part)).iterdir() if not each.suffix]


@pytest.mark.slow
@pytest.mark.parametrize("flag", ["--csv", "--html"])
def test_an_export_replaces_only_its_own_events(flag):
    export = [flag, "out.html", "--pages", "1"]
    call("tournament", "greedy", "random", *FEW, "--db", "one.db", *export, "--choices", "0")
    call("results", "one.db", *export, "--choices", "0")
    before = Path("out.html").read_bytes()
    for command in ("tournament", "compare"):
        assert "one.db" in refusal(command, "greedy", "random", *FEW, "--db", "two.db", *export)
        assert not os.path.exists("two.db")
    # Of a file from another machine, only the kind is known.
    shutil.copy("out.html", "copy.html")
    assert "kind of event" in refusal("compare", "greedy", "random", *FEW, flag, "copy.html")
    assert Path("out.html").read_bytes() == Path("copy.html").read_bytes() == before
    assert not os.path.exists("copy-games")


def test_the_same_command_without_a_db_renews_its_export():
    for _ in range(2):
        call("compare", "greedy", "random", *FEW, "--csv", "out.csv")
    assert "another event" in refusal("compare", "planner", "random", *FEW, "--csv", "out.csv")


def test_a_game_that_was_taken_out_and_annotated_is_not_replaced():
    call("tournament", "greedy", "random", *FEW, "--db", "cup.db")
    for _ in range(2):
        call("results", "cup.db", "--game", "1", "-o", "game")
    write("game", Path("game").read_text() + "# Ann disputes this.\n")
    assert "exists" in refusal("results", "cup.db", "--game", "1", "-o", "game")


CASE = """case {0}
avoid 6-0@m
rules set 6 hand 4
position seat 0 round 1 engine 6 hand 6-0,2-2,2-0 counts 3,5 yard 18 ends 1,6,6 markers 1 \
doubles - trains 6-1/-/- totals 0,0 phase normal starter 0 owed -
go id {0} movetime 1000 legal 6-0@1 6-0@m
"""
SAVER = """
import sys
from mexican_train.referee.workbench.suite import read_suite, save_cases
cases = read_suite("all", open("all").read())
print(flush=True)
sys.stdin.read()
for case in cases[int(sys.argv[1]) :: 3]:
    save_cases("shared", [case])
"""


def test_saves_at_once_all_reach_the_suite():
    write("all", "mtsuite 1\n" + "".join(CASE.format(number) for number in range(1, 31)))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    savers = [subprocess.Popen([sys.executable, "-c", SAVER, str(n)], **pipes) for n in range(3)]
    for saver in savers:
        saver.stdout.readline()
    for saver in savers:
        saver.stdin.close()
    for saver in savers:
        with saver:
            assert saver.wait() == 0
    due, saved = (read_suite(name, Path(name).read_text()) for name in ("all", "shared"))
    assert len(due) == 30
    assert sorted(case.name for case in saved) == sorted(case.name for case in due)


BAD_TOML = {
    "hex": ("author = 0x" + "f" * 4000, "1000 digits"),
    "decimal": ("author = " + "9" * 5000, "1000 digits"),
    "key": ("a." * 30_000 + "a = 1", "32 deep"),
    "quoted": ("\"a\" . 'b'." * 15_000 + "a = 1", "32 deep"),
    "curled": ("\u201ca\u201d." * 20_000 + "a = 1", "32 deep"),
    "table": ("[[" + "a." * 30_000 + "a]]", "32 deep"),
    "inline": ("env = {b = 1, " + "a." * 30_000 + "a = 1}", "32 deep"),
    "lists": ("author = " + "[" * 5000 + "]" * 5000, "32 deep"),
    "tables": ("env = " + "{a.a.a.a.a.a = " * 200 + "1" + "}" * 200, "32 deep"),
}


@pytest.mark.parametrize(("text", "cause"), BAD_TOML.values(), ids=BAD_TOML)
def test_toml_past_a_limit_is_refused(text, cause):
    write("bad.toml", text)
    with pytest.raises(InputError, match=cause):
        load_toml("bad.toml", 1 << 20, "")


@pytest.mark.parametrize(
    "text", ["9" * 2000, "9" * 5000, "[" * 900 + "]" * 900, "[" * 9000 + "]" * 9000], ids=len
)
def test_json_past_a_limit_is_refused(text):
    write("bad.json", text)
    with pytest.raises(InputError, match=r"1000 digits|32 deep"):
        load_json("bad.json", 1 << 20)


def pack(path, *members):
    """Each member is a name with its content, or with the name that it is a hard link to."""
    with tarfile.open(path, "w:gz") as archive:
        for name, content in members:
            item = tarfile.TarInfo(name)
            if isinstance(content, str):
                item.type, item.linkname, content = tarfile.LNKTYPE, content, b""
            item.size = len(content)
            archive.addfile(item, io.BytesIO(content))


@pytest.mark.posix
def test_bad_entries_stop_nobody_else():
    for name in ("ann", "bob"):
        write(f"entries/{name}/entry.toml", 'run = "greedy"')
    for name, (text, _) in BAD_TOML.items():
        write(f"entries/{name}/entry.toml", text)
    write("entries/cargo/Cargo.toml", BAD_TOML["key"][0])
    write("entries/zero/package.json", json.dumps({"main": "\0", "scripts": {"build": ""}}))
    write("entries/half/package.json", json.dumps({"main": "\ud800", "scripts": {"build": ""}}))
    write("entries/cut/entry.toml", "")
    Path("entries/cut/entry.toml").write_bytes('run = "greedy"'.encode("utf-16")[:-1])
    pack("entries/dangling.tgz", ("bot", "nothing"))
    pack("entries/header.tgz", ("a" * (2 << 20), b""))
    write(
        "entries/deep/entry.toml",
        'run = "greedy"\nbuild = "mkdir -p $(yes a/ | head -3000 | tr -d \'\\\\n\')"',
    )
    write("entries/chain/entry.toml", 'run = "greedy"')
    for number in range(1500):
        os.symlink(str(number + 1), f"entries/chain/{number}")
    result = call_json("tournament", "entries", *FEW, "--skip-broken", "--no-sandbox")
    assert {row["name"] for row in result["standings"]} - {"chain"} == {"ann", "bob"}


def test_hard_links_in_any_order_take_one_more_pass(monkeypatch):
    members = [(f"f{n}", b"%d" % n * 9000) for n in range(50)] + [(".git/x", BOT.encode())]
    links = [(f"l{n}", f"./f{n}") for n in reversed(range(50))]
    pack("bot.tgz", *members, *links, ("again", "l7"), ("bot.sh", ".git/x"))
    steps_back, seek = [], gzip.GzipFile.seek

    def counted(file, offset, whence=0):
        steps_back.append(whence == 0 and offset < seek(file, 0, 1))
        return seek(file, offset, whence)

    monkeypatch.setattr(gzip.GzipFile, "seek", counted)
    hashes = read_entry("bot.tgz").files
    assert sum(steps_back) == 1
    assert all(hashes[f"l{n}"] == hashes[f"f{n}"] for n in range(50))
    assert (len(set(hashes.values())), len(hashes), hashes["again"]) == (51, 102, hashes["f7"])


def test_a_huge_suite_is_read_only_as_far_as_its_problems():
    import tracemalloc

    for filler, cause in ("case\n", "was not read"), ("mti;", "20,000 statements"):
        text = "mtsuite 1\ncase\n" + filler * 1_000_000
        tracemalloc.start()
        with pytest.raises(InputError, match=cause):
            read_suite("huge", text)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 3 * len(text)


def test_a_quoted_log_past_the_limit_is_told_so():
    call("play", "greedy", "random", *SHORT, "--log", "game")
    quoted = "Hello\n" + "".join(f"> {line}\n" for line in Path("game").read_text().splitlines())
    write("short", quoted)
    assert call_json("replay", "short")["status"] == "verified"
    write("long", quoted + ">\n" * 200_000)
    assert "200,000 lines" in refusal("replay", "long")


@pytest.mark.posix
def test_a_killed_build_is_cleared_and_a_running_one_is_not():
    os.mkfifo("began")
    write("slow/entry.toml", f'run = "greedy"\nbuild = "echo > {os.getcwd()}/began; sleep 60"')
    for name in ("one", "two"):
        write(f"{name}/bot.sh", BOT)
    with subprocess.Popen([*COMMAND, "play", "slow", "greedy"]) as referee:
        try:
            Path("began").read_text()
            Launcher(Conditions()).build(find_bots(["one"]))
            assert len(kept("builds")) == 2
        finally:
            referee.send_signal(signal.SIGKILL)
    Launcher(Conditions()).build(find_bots(["two"]))
    assert {name[:4] for name in os.listdir(cache_folder("builds"))} == {"one-", "two-"}


def test_an_archive_keeps_one_unpacked_copy_besides_those_in_use():
    def edit(number):
        with zipfile.ZipFile("bot.zip", "w") as archive:
            archive.writestr("entry.toml", f'run = "greedy" # {number}')

    edit(0)
    ours = read_entry("bot.zip").folder
    for number in (1, 2, 3):
        edit(number)
        subprocess.run([*COMMAND, "play", "bot.zip", "random", *SHORT, "--no-log"], check=True)
    assert len(kept("unpacked")) == 2
    assert os.path.isdir(ours)


@pytest.mark.parametrize(
    "change",
    [
        "mkdir -p made/__pycache__ data/made; touch made/a; chmod 0 made",
        "ln -s data link; ln -s nothing dangling; mkfifo pipe",
        "chmod -x bot.sh",
        "chmod 500 . data",
        "rmdir empty",
        "rm -r data; ln -s empty data",
        "echo more >> data/book",
        "rm data/book; mkdir data/book",
    ],
)
@pytest.mark.posix
def test_a_run_starts_from_the_build_as_it_was_made(change):
    write("bot/bot.sh", BOT)
    write("bot/data/book", "moves")
    os.mkdir("bot/empty")

    def build():
        [program] = Launcher(Conditions()).build(find_bots(["bot"]))
        folder = Path(program.directory)
        paths = [folder, *folder.rglob("*")]
        return folder, {p: (p.lstat().st_mode, p.is_file() and p.read_text()) for p in paths}

    first = build()
    subprocess.run(["sh", "-ec", change], cwd=first[0], check=True)
    assert build() == first


@pytest.mark.posix
def test_a_run_does_not_get_what_a_running_bot_has_made():
    write("bot/bot.sh", BOT)
    [program] = Launcher(Conditions()).build(find_bots(["bot"]))
    Path(f"{program.directory}.users/{os.getppid()}@{os.uname().nodename}").touch()
    os.mkdir(f"{program.directory}/made")
    [second] = Launcher(Conditions()).build(find_bots(["bot"]))
    assert os.listdir(second.directory) == ["bot.sh"]
    assert os.path.isdir(f"{program.directory}/made")


@pytest.mark.posix
def test_a_mistyped_path_with_a_space_is_not_a_command():
    for path in ("mybot", "other", "mybot 12/bot.sh", "mybot new one/bot.sh", "data/book.py"):
        write(path, BOT)
    for text in (
        *("./mybot 13/bot.py", "./mybot 12/bto", "./mybot 13", "./other 13/bot", "./other 2.zip"),
        *("./mybot 12/bot.sh --fast", "sh mybot 12/bot.sh", "a=./mybot new one/bto.sh"),
    ):
        with pytest.raises(InputError, match="path with a space"):
            find_bots([text])
    for word in ("13", "1/2", "data/book.py", "data/out.txt", "--log=a/b", "'13/bot.py'"):
        [entrant] = find_bots([f"./other {word}"])
        assert entrant.program.argv[-1] == word.strip("'")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["José", "é", 'name = "€ ½"\n', "Àlex García\n"])
def test_short_texts_are_read_right(text, encoding):
    assert files.decode(text.replace("\n", "\r\n").encode(encoding), "file") == text


def test_a_game_that_is_cut_inside_a_character_resumes():
    call("play", "José=greedy", "random", *SHORT, "--log", "whole")
    lines = Path("whole").read_bytes().splitlines(keepends=True)
    Path("cut").write_bytes(b"".join(lines[:-20]) + "~ info 0 string é".encode()[:-1])
    report = call_json("replay", "cut", status=1)
    assert (report["status"], report["players"][0]["name"]) == ("unfinished", "José")
    call("resume", "cut")
    whole, cut = call_json("replay", "whole"), call_json("replay", "cut")
    assert cut["digest"] == whole["digest"]
    assert "José" in Path("cut").read_text("utf-8")


def test_a_seed_file_of_random_bytes_keeps_its_seed():
    Path("seed").write_bytes(b"a\x81\xe9\r\x90b")
    report = call_json("play", "greedy", "random", "--seed-file", "seed", "--rule", "rounds=1")
    assert report["seed"] == "a\ufffd\xe9\n\ufffdb"


@pytest.mark.posix
def test_finished_files_are_synced_with_their_folder(monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor)))
    os.mkdir("out")
    for path, make in {
        "out/game": lambda: call("play", "greedy", "random", *SHORT, "--log", "out/game"),
        "out/page": lambda: call("view", "out/game", "-o", "out/page"),
        "out/own": lambda: mt.play([lambda view, legal: legal[0]] * 2, seed="1", log="out/own"),
    }.items():
        make()
        file, folder = synced[-2:]
        assert (file.st_ino, file.st_size) == (os.stat(path).st_ino, os.path.getsize(path))
        assert folder.st_ino == os.stat("out").st_ino


@pytest.mark.posix
def test_macos_is_asked_for_a_full_sync(monkeypatch):
    import fcntl

    asked = []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda descriptor, request: asked.append(request))
    files.write_file("file", b"text")
    assert asked == [51, 51]
