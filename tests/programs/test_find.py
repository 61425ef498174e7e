"""What a BOT means: names, variables, interpreters, and those that are refused."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import venv
from getpass import getuser
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.programs.find import find_bots
from tests.contest.bots import wait_until
from tests.programs.bots import PYTHON, entrant, played, posix, python, shell, strategy, write
from tests.support import WINDOWS, need, need_sandbox, run


@pytest.mark.parametrize(
    ("bots", "names"),
    [
        ("v1/bot.py|v2/bot.py|v1/bot.py", "v1/bot v2/bot v1/bot-2"),
        ("a/x/bot.py|b/x/bot.py", "a/x/bot b/x/bot"),
        ("v1/target/release/bot|v2/target/release/bot", "v1/bot v2/bot"),
        posix("bot.sh|bot.py", "bot.sh bot.py"),
        ("python3 v1/bot.py a|python3 v1/bot.py b", "bot bot-2"),
        ("a/x|b/x|x.zip", "a/x b/x {here}/x"),
        ("ann|bob", "ann/mine bob/mine"),
        posix("make -s -C v1 run|python3 -m mybot", "v1 mybot"),
        ("s=v1/bot.py|s=v2/bot.py|greedy|greedy", "s s-2 greedy greedy-2"),
    ],
)
def test_default_names_tell_bots_apart(bots, names):
    paths = ["bot.py", "bot.sh", "v1/target/release/bot", "v2/target/release/bot"]
    paths += [f"{folder}/bot.py" for folder in ("v1", "v2", "a/x", "b/x", "ann", "bob")]
    write(dict.fromkeys(paths, "#!/usr/bin/env python3"))
    write(dict.fromkeys(["ann/entry.toml", "bob/entry.toml"], 'name = "mine"'))
    shutil.make_archive("x", "zip", "a")
    found = " ".join(each.name for each in find_bots(bots.split("|")))
    assert found == names.format(here=Path.cwd().name)


@pytest.mark.parametrize(("target", "seats"), [("v2/bot", [1]), ("bot", [0, 1]), ("v1", [2])])
def test_an_option_takes_a_bots_own_name_or_one_that_bots_share(target, seats):
    write({"v1/bot.py": python(), "v2/bot.py": python()})
    found = find_bots(["v1/bot.py", "v2/bot.py", "python3 -m v1"], [f"{target}:A=1"])
    assert [seat for seat, each in enumerate(found) if each.program.options] == seats


@pytest.mark.parametrize(
    "bot", ["A=3 ./b.py", "ann=A=3 python3 b.py", "B=1 A=3 b.py", posix("env A=3 ./b.sh")]
)
def test_a_command_may_begin_with_variables(bot):
    write({"b.py": PYTHON, "strategy.py": "import os\n" + strategy("os.environ['A']")})
    write({"b.sh": shell("$A")})
    assert played(bot)[0] == "3"


def test_capitals_before_an_interpreter_are_still_a_name():
    write({"b.py": python()})
    assert (entrant("NEW=python3 b.py").name, entrant("NEW=./b.py --fast").name) == ("NEW", "NEW")


@pytest.mark.parametrize(
    ("bot", "words"),
    [
        posix("player --fast", "write ./player or "),
        ("random", "write ./random or builtin:random"),
        posix("DEBUG=true ./player", "could set a variable or name a bot"),
        posix("DEPTH=3", "write 'env DEPTH=3 COMMAND'"),
        posix("depth=3 ./player", "write 'env depth=3 ./player'"),
        ("python3", "put a whole command in quotes"),
        posix("./player 2> log", "write: sh -c './player 2> log'"),
        ("greedy --fast", "set them with --option"),
        ("./random --fast", "put them in its entry.toml"),
        ("random/entry.toml", "give its folder"),
    ],
)
def test_what_is_ambiguous_or_a_slip_is_refused_with_the_remedy(bot, words, monkeypatch):
    write(
        {"player": shell(), "bin/player": shell(), "random/b.py": shell(), "random/entry.toml": ""}
    )
    monkeypatch.setenv("PATH", os.path.abspath("bin"), prepend=os.pathsep)
    with pytest.raises(InputError) as refused:
        entrant(bot)
    assert words in str(refused.value)


def test_a_built_in_can_be_told_from_a_file_or_folder_of_its_name():
    write({"greedy": "#!/usr/bin/env python3", "random/b.py": python(), "planner/notes.txt": ""})
    assert "write builtin:greedy" in entrant("greedy").notes[0]
    for bot in ("builtin:greedy", "builtin:random", "planner"):
        assert entrant(bot).program.description == f"built-in {bot.removeprefix('builtin:')}"


@pytest.mark.parametrize("bot", ["planner", "folder", "b.py"])
def test_stray_spaces_around_a_bot_do_not_matter(bot):
    write({"folder/bot.py": python(), "b.py": python()})
    for typed in (f" {bot}", f"{bot} "):
        assert entrant(typed).program.name == entrant(bot).program.name


def test_every_bad_argument_is_named_in_one_run():
    errors = run("play", "nothing", "greedy", "missing.py", status=2).stderr
    assert "'nothing'" in errors
    assert "'missing.py'" in errors


def test_a_tcl_file_is_a_bot():
    need("tclsh")
    bot = """fconfigure stdout -buffering line
    while {[gets stdin line] >= 0} {
      switch [lindex $line 0] {
        mti {puts "id name tcl"; puts mtiok}
        isready {puts readyok}
        go {puts "bestmove [lindex $line [lsearch $line legal]+1]"}
      }
    }"""
    write({"bot.tcl": bot})
    assert played("bot.tcl")[0] == "tcl"


@pytest.mark.posix
@pytest.mark.parametrize(
    ("tools", "start"),
    [
        ({"node": "v22.6.0"}, "node"),
        ({"node": "v20.1.0", "tsx": ""}, "tsx"),
        ({"node": "v20.1.0"}, ""),
    ],
)
def test_typescript_gets_a_runner_or_the_remedy(tools, start, monkeypatch):
    write({f"bin/{name}": f"#!/bin/sh\necho {says}" for name, says in tools.items()} | {"b.ts": ""})
    monkeypatch.setenv("PATH", os.path.abspath("bin"))
    if start:
        assert entrant("b.ts").program.argv[0] == os.path.abspath(f"bin/{start}")
    else:
        with pytest.raises(InputError, match="npm install --global tsx"):
            entrant("b.ts")


def make_venv(folder, says):
    venv.create(folder, symlinks=not WINDOWS)
    packages = sysconfig.get_path("purelib", "venv", {"base": os.path.abspath(folder)})
    write({"installed.py": f"WORD = {says!r}"}, packages)
    return os.path.abspath(folder)


USES_A_PACKAGE = "import installed\n" + strategy("installed.WORD")


@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("bot", ["b/bot.py", "b"])
def test_a_python_bot_runs_in_its_own_environment_or_else_the_active_one(bot, sandbox, monkeypatch):
    options = ["--sandbox"] * sandbox
    if sandbox:
        need_sandbox()
    write({"bot.py": PYTHON, "strategy.py": USES_A_PACKAGE}, "b")
    monkeypatch.setenv("VIRTUAL_ENV", make_venv("active", "active"))
    assert played(bot, *options)[0] == "active"
    make_venv("b/.venv", "own")
    assert played(bot, *options)[0] == "own"


def test_a_bot_that_imports_the_library_has_both_it_and_its_packages():
    write({"bot.py": PYTHON, "strategy.py": "import mexican_train\n" + USES_A_PACKAGE}, "b")
    make_venv("b/.venv", "own")
    assert entrant("b/bot.py").program.argv[0] == sys.executable
    assert played("b/bot.py")[0] == "own"


@pytest.mark.posix
@pytest.mark.slow
def test_a_bot_plays_over_ssh(tmp_path):
    sshd, ssh = need("/usr/sbin/sshd"), need("ssh")
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    server = f"""ListenAddress 127.0.0.1:{port}
        HostKey {tmp_path}/host
        AuthorizedKeysFile {tmp_path}/user.pub
        PidFile {tmp_path}/pid
        StrictModes no
        PasswordAuthentication no
        KbdInteractiveAuthentication no
        """
    client = f"""Host box
        HostName 127.0.0.1
        Port {port}
        User {getuser()}
        IdentityFile {tmp_path}/user
        IdentitiesOnly yes
        IdentityAgent none
        UserKnownHostsFile {tmp_path}/known
        BatchMode yes
        """
    known = f"[127.0.0.1]:{port} {Path('host.pub').read_text()}"
    write({"server": server, "client": client, "known": known, "far/bot": shell("$SSH_CLIENT")})
    with subprocess.Popen([sshd, "-D", "-e", "-f", tmp_path / "server"]) as daemon:
        try:
            wait_until(lambda: Path("pid").exists() or daemon.poll() is not None)
            says, errors = played(f"{ssh} -F client box {tmp_path}/far/bot")
        finally:
            daemon.terminate()
    assert says.startswith("127.0.0.1 ")
    assert "cannot see what ssh runs, so it will not notice a change to bot" in errors
