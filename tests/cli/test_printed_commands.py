"""Every command that is printed for the user runs in a shell as it stands."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.support import COMMAND, need, need_sandbox, run

# It crashes only with its option, so a command that loses that does not repeat the fault.
BOT = """\
import sys
is_set = False
for words in map(str.split, sys.stdin):
    is_set |= words[0] == "setoption"
    if words[0] == "go":
        assert not is_set
        print("bestmove", words[words.index("legal") + 1], "id", words[2], flush=True)
    elif words[0] == "mti":
        print("option name Depth type spin default 1 min 1 max 9\\nmtiok", flush=True)
    elif words[0] == "isready":
        print("readyok", flush=True)
"""
SHORT = [
    "--rule",
    "rounds=1",
    "--rule",
    "set=6",
    "--rule",
    "hand=4",
    "--seed",
    "printed",
    "--movetime",
    60_000,
]
ODD = '-it\'s a "$(touch oops)"\t'


def commands_in(text):
    return re.findall(r"(?:: +|^ +)((?:\(cd .* && )?mt-referee .*)", text, re.MULTILINE)


def shell(command):
    program = f'mt-referee() {{ {shlex.join(COMMAND)} "$@"; }}\nset -o pipefail\n{command}'
    done = subprocess.run([need("bash"), "-c", program], capture_output=True, text=True)
    assert done.returncode in (0, 1), (command, done.stderr)
    assert not list(Path().rglob("oops"))
    return done


@pytest.mark.slow
@pytest.mark.posix
@pytest.mark.parametrize("confined", [False, True])
def test_those_of_a_tournament_its_feedback_and_its_site(confined):
    if confined:
        need_sandbox()
    bot, db = f"{ODD}.py", f"{ODD}.db"
    Path(bot).write_text(BOT)
    flags = ["--startup-time", "44000", *["--sandbox", "--sandbox-memory", "300"] * confined]
    event = [*SHORT, *flags, "--games", 2, f"--db={db}", "--option=*:Depth=2", "--html", "s.html"]
    shown = run("tournament", f"0={bot}", "1=greedy", *event).stdout
    shown += run("results", f"./{db}", "--bot", "0").stdout
    shown += run("analyse", "--nodes", 500, "--", db).stdout
    pages = "".join(page.read_text() for page in Path().rglob("*.html"))
    assert os.getcwd() not in pages
    commands = commands_in(shown)
    repeats = [
        each for each in commands if each.startswith("mt-referee replay") and "--bot" in each
    ]
    assert len(repeats) == 2
    assert len(commands) >= 4
    for command in commands:
        done = shell(command.removesuffix(" | mt-referee view -"))
        if command in repeats:
            assert command.endswith(" ".join(flags))
            assert "makes the same fault again" in done.stdout
        else:
            assert done.returncode == 0


@pytest.mark.slow
@pytest.mark.posix
def test_a_bot_that_was_given_in_another_folder_is_found():
    Path(ODD).mkdir()
    Path(ODD, "bot.py").write_text(BOT)
    Path(ODD, "t.toml").write_text('bots = ["python3 bot.py", "greedy"]\n')
    event = [*SHORT, "--games", 2, "--db", "t.db", "--option", "bot:Depth=2"]
    [repeat, _] = commands_in(run("tournament", f"./{ODD}/t.toml", *event).stdout)
    assert "makes the same fault again" in shell(repeat).stdout


@pytest.mark.slow
@pytest.mark.posix
def test_those_of_check_new_bot_and_analyse():
    Path(f"{ODD}.py").write_text(BOT)
    options = ["--option", "0:Depth=2", "--startup-time", 44000, "--", f"{ODD}.py"]
    [again] = commands_in(run("check", *options, status=1).stdout)
    assert "--startup-time 44000" in again
    assert "Fault (exit)" in shell(again).stderr
    play, _ = commands_in(run("new-bot", "--", "python", ODD).stdout)
    assert shell(play).returncode == 0
    run("1=random", "0=random", *SHORT, f"--log={ODD}.mtlog")
    [look] = commands_in(run("analyse", "--nodes", 2000, "--", f"{ODD}.mtlog").stdout)
    assert shell(look).returncode == 0


@pytest.mark.posix
def test_those_of_an_interrupted_game():
    log, bot = f"{ODD}.mtlog", Path(f"{ODD}.py")
    bot.write_text(BOT)
    game = ["human", f"ann={bot}", *SHORT, f"--log={log}", "--option", "ann:Depth=2"]
    stopped = subprocess.run([*COMMAND, *map(str, game)], input="", capture_output=True, text=True)
    [resume] = commands_in(stopped.stderr)
    [again] = commands_in(shell(f"{resume} --startup-time 44000 </dev/null || true").stderr)
    assert again == f"{resume} --startup-time 44000"
    bot.write_text(BOT + "# edited\n")
    [go_on] = commands_in(run("resume", "--", log, status=2).stderr)
    shell(f"{go_on} --log new.mtlog </dev/null || true")
    assert re.search(r"~ option 1 Depth 2", Path("new.mtlog").read_text())


@pytest.mark.slow
def test_a_rerun_waits_for_a_slow_start_as_its_game_did():
    Path("bot.py").write_text(BOT)
    run("bot.py", "greedy", *SHORT, "--startup-time", 44000, "--log", "g.mtlog")
    text = Path("g.mtlog").read_text()
    Path("g.mtlog").write_text(text[: len(text) // 2].replace("time 44000", "time 1"))
    again = ["replay", "g.mtlog", "--seat", 0, "--bot", "bot.py"]
    assert "in 0.001 s" in run(*again, status=2).stderr
    run(*again, "--startup-time", 44000)


@pytest.mark.wine
@pytest.mark.windows
def test_those_of_new_bot_and_of_a_fault_in_another_folder_run_in_cmd(monkeypatch):
    Path("bin").mkdir()
    Path("bin/mt-referee.cmd").write_text(f"@{subprocess.list2cmdline(COMMAND)} %*\n")
    monkeypatch.setenv("PATH", os.path.abspath("bin"), prepend=os.pathsep)
    odd = "-it's a, b; c"
    play, _ = commands_in(run("new-bot", "--", "python", odd).stdout)
    subprocess.run(f"{play} --rule rounds=1 --movetime 60000", shell=True, check=True)
    Path(odd, "bot.py").write_text(BOT)
    Path(odd, "t.toml").write_text('bots = ["python3 bot.py", "greedy"]\n')
    event = [*SHORT, "--games", 2, "--jobs", 1, "--db", "t.db", "--option", "bot:Depth=2"]
    repeat = re.search(
        r"pushd .*\n.*\n *popd\n", run("tournament", f"./{odd}/t.toml", *event).stdout
    )[0]
    Path("again.cmd").write_text(repeat)
    done = subprocess.run("again.cmd", shell=True, capture_output=True, text=True)
    assert "makes the same fault again" in done.stdout
