"""`play`, `rules` and `bots`, as a user runs them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.misbehaving import BOT, HONEST, bot
from tests.support import COMMAND, WINDOWS, need, run, run_json

if not WINDOWS:  # tests/system/test_console.py has its console.
    import pexpect

SHORT = ["--rule", "rounds=2", "--movetime", "60000"]
SHELL_BOT = """while read -r word rest; do
  case $word in
    mti) echo mtiok ;;
    isready) echo readyok ;;
    go) set -- ${rest#*legal }; echo "bestmove $1" ;;
  esac
done
"""
PYTHON_BOT = f"import sys\nsys.argv[1:] = ['none']\nexec(open({str(BOT)!r}).read())\n"


def in_terminal(*arguments, columns=80, **variables):
    environment = {key: value for key, value in os.environ.items() if key != "NO_COLOR"}
    environment |= {"TERM": "xterm", "COLUMNS": str(columns), **variables}
    command = [*COMMAND[1:], *arguments]
    return pexpect.spawn(COMMAND[0], command, env=environment, encoding="utf-8", timeout=120)


def test_a_whole_game_prints_the_sheet_and_leaves_a_transcript_that_replays():
    output = run("planner", "greedy", "random", "--movetime", 60000).stdout
    (log,) = Path().glob("*.mtlog")
    result = run_json("replay", log)
    lines = output.splitlines()
    assert lines[0].split() == ["Round", "Engine", "planner", "greedy", "random"]
    assert [round["engine"] for round in result["rounds"]] == list(range(12, -1, -1))
    for line, round in zip(lines[1:14], result["rounds"], strict=True):
        cells = [f"{n}{'*' * (seat in round['winners'])}" for seat, n in enumerate(round["scores"])]
        assert line.split()[2:5] == cells
    assert lines[15].split() == ["Total", *(str(player["total"]) for player in result["players"])]
    winner = min(result["players"], key=lambda player: player["total"])
    assert re.search(f"Winners?: {winner['name']}.* with {winner['total']} points", output)
    assert re.fullmatch("[0-9a-f]{32}", result["seed"])
    assert result["seed"] in output
    assert log.name in output
    assert not re.search("[0-9a-f]{64}", output)
    assert "\x1b" not in output


def test_json_has_the_documented_keys_and_replay_agrees():
    done = run("greedy", "greedy", "sam=random", *SHORT, "--log", "g", "--json", "--watch")
    played = json.loads(done.stdout)
    assert [player["name"] for player in played["players"]] == ["greedy", "greedy-2", "sam"]
    assert set(played["players"][0]) >= {"seat", "name", "total", "rank", "faults", "forfeited"}
    assert set(played["rounds"][0]) >= {"engine", "end", "winners", "scores"}
    assert (played["rules"]["set"], played["transcript"]) == (12, "g")
    replayed = run_json("replay", "g")
    assert replayed["verified"] is True
    assert {key: replayed[key] for key in played} == played


@pytest.mark.parametrize(
    ("preset", "digest"),
    [
        ("classic", "c6923cc9ecf76ed6e81a79274d3cf12894d9f5176dc1f65ba04f96ec51027bdc"),
        ("hub", "35f11706710d757f2fd1f391140e731b6ebfbd5ee7609ccb6ac1bd36306ec86d"),
    ],
)
@pytest.mark.wine
def test_a_seed_gives_the_same_game_in_every_version_compiled_or_not(preset, digest):
    bots = ["planner", "greedy", "random", "--movetime", 60000]
    assert run_json(*bots, "--rules", preset, "--seed", "signature", "--no-log")["digest"] == digest
    assert os.listdir() == []


@pytest.mark.parametrize(
    "seed",
    [
        " two  words ",
        pytest.param("é\\x41\n\u2028", marks=pytest.mark.slow),
        pytest.param("#~", marks=pytest.mark.slow),
    ],
)
def test_any_text_is_a_seed(seed):
    run(HONEST, HONEST, *SHORT, "--seed", seed, "--log", "g")
    assert run_json("replay", "g")["seed"] == seed


def test_a_seed_file_may_come_from_windows():
    Path("seed").write_bytes("secret\r\n".encode("utf-16"))
    assert run_json(HONEST, HONEST, *SHORT, "--seed-file", "seed")["seed"] == "secret"


@pytest.mark.slow
def test_sixteen_players_sit_at_the_largest_set():
    result = run_json(*[HONEST] * 16, *SHORT, "--rule", "set=18", "--log", "g")
    assert (len(result["players"]), result["rules"]["hand"]) == (16, 9)
    run("replay", "g")


def test_watch_gives_a_fallback_move_to_the_referee():
    done = run(
        "ann=greedy", f"bob={bot('illegal')}", *SHORT, "--log", "g", "--watch", "--seed", "s"
    )
    told = re.findall(r"^ *(\d+:\d+)  (\w+) .*\(the referee's fallback\)", done.stdout, re.M)
    faults = re.findall(r"^(\d+:\d+) fault ", Path("g").read_text(), re.M)
    assert {name for _, name in told} == {"bob"}
    assert {place for place, _ in told} >= set(faults) != set()


def test_debug_shows_the_wire_and_watch_shows_the_play():
    done = run("ann=greedy", "bob=random", *SHORT, "--log", "g", "--debug", "--watch")
    sent = [line[4:] for line in done.stderr.splitlines() if line.startswith("1 > ")]
    assert sent == run("replay", "g", "--seat", 1, "--wire").stdout.splitlines()
    assert "1 < mtiok" in done.stderr
    plays = re.findall(r"^(\d+:\d+) played (\d) (\d+-\d+)", Path("g").read_text(), re.M)
    shown = [
        (stamp, "01"[name == "bob"], tile)
        for stamp, name, deeds in re.findall(r"^ *(\d+:\d+)  (\w+) (.*)", done.stdout, re.M)
        for tile in re.findall(r"plays (\d+-\d+)", deeds)
    ]
    assert shown == plays != []


@pytest.mark.posix
def test_in_a_terminal_the_sheet_fills_in_as_rounds_end():
    terminal = in_terminal(bot("hang", 60), "greedy", "--movetime", "600000", "--seed", "s")
    terminal.expect(r"\n +1 +12-12 .*\x1b\[32m")
    assert terminal.isalive()
    terminal.sendintr()
    terminal.expect("Finish the game with: mt-referee resume game-")
    terminal.expect(pexpect.EOF)
    terminal.close()
    assert terminal.exitstatus == 130


@pytest.mark.posix
def test_no_color_gives_plain_text_in_a_terminal():
    output = in_terminal("greedy", "random", *SHORT, NO_COLOR="1").read()
    assert "Winner" in output
    assert "\x1b" not in output


@pytest.mark.posix
def test_long_names_do_not_wrap_the_sheet():
    names = [f"a_very_long_name_{seat}={HONEST}" for seat in range(8)]
    lines = in_terminal(*names, *SHORT, NO_COLOR="1").read().splitlines()
    start = next(index for index, line in enumerate(lines) if line.startswith("Round"))
    assert "#7 a_very_long_name_7" in lines[start - 1]
    assert max(map(len, lines[start : start + 5])) <= 80


@pytest.mark.posix
def test_a_bots_text_reaches_a_terminal_only_as_text():
    output = in_terminal(bot("hostile-text"), "greedy", *SHORT, "--debug", NO_COLOR="1").read()
    assert "\\x1b[2J" in output
    assert output.replace("\r\n", "").isprintable()


def test_a_fault_is_reported_in_full_and_abort_exits_with_3():
    done = run("greedy", f"sam={bot('crash')}", *SHORT, "--on-fault", "abort", status=3)
    assert re.match(r"Fault \(exit\), round 1, turn \d+: sam in seat 1 exited with", done.stderr)
    assert "  sent:   go id 2 " in done.stderr
    assert "  stderr: RuntimeError: the bot's own bug" in done.stderr
    assert "aborted" in done.stdout


@pytest.mark.parametrize(
    ("name", "text", "mode"),
    [
        ("bot.py", PYTHON_BOT, 0o644),
        ("BOT.PY", "\ufeff#!/usr/bin/env python3\r\n" + PYTHON_BOT.replace("\n", "\r\n"), 0o755),
        pytest.param("my bot.sh", SHELL_BOT, 0o644, marks=pytest.mark.posix),
        pytest.param("a=b.sh", SHELL_BOT, 0o644, marks=pytest.mark.posix),
        pytest.param(
            "greedy", "#!/bin/sh\necho file >&2\n" + SHELL_BOT, 0o644, marks=pytest.mark.posix
        ),
    ],
)
def test_a_file_is_a_bot_however_it_was_saved(name, text, mode):
    Path(name).write_bytes(text.encode())
    os.chmod(name, mode)
    result = run_json(name, "random", *SHORT, "--log", "g")
    assert [player["faults"] for player in result["players"]] == [0, 0]
    assert ("~ stderr 0 file" in Path("g").read_text("utf-8")) == (name == "greedy")


@pytest.mark.posix
def test_a_file_runs_in_its_own_directory_and_a_command_in_the_callers(tmp_path, monkeypatch):
    os.mkdir("sub")
    Path("sub/where.sh").write_text('#!/bin/sh\necho "$PWD $*" >&2\n' + SHELL_BOT)
    shutil.copy("sub/where.sh", "sub/onpath")
    os.chmod("sub/onpath", 0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'sub'}:{os.environ['PATH']}")
    run("sub/where.sh", "sh sub/where.sh '$HOME;x'", "onpath", *SHORT, "--log", "g")
    text = Path("g").read_text()
    for seat, where in enumerate([f"{tmp_path}/sub", f"{tmp_path} $HOME;x", f"{tmp_path}"]):
        assert f"~ stderr {seat} {where}\n" in text


def test_a_file_in_the_callers_directory_cannot_hide_a_module_from_a_built_in():
    Path("hashlib.py").write_text("raise SystemExit(9)")
    assert run_json("random", "greedy", *SHORT)["faults"] == []


def test_options_reach_the_bot_by_name_or_seat():
    offer = "print('option name Depth type spin max 9', flush=True)\n"
    Path("deep.py").write_text(offer + PYTHON_BOT)
    bots = ["deep.py", "deep.py", *SHORT]
    run(*bots, "--option", "deep:Depth=5", "--option", "1:depth=7", "--log", "g")
    wire = run("replay", "g", "--seat", 1, "--wire").stdout
    assert wire.startswith("mti 1\nsetoption name Depth value 5\nsetoption name depth value 7\n")
    assert "up to 9, not '10'" in run(*bots, "--option", "0:Depth=10", status=2).stderr
    assert "it offers Depth" in run(*bots, "--option", "0:Deep=1", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("gredy random", "Did you mean greedy?\nThe built-ins are random, greedy, planner"),
        ("mybto.py random", "Did you mean mybot.py"),
        ("replya game.mtlog", "the command, it is `replay`"),
        ("greedy", "at least 2 bots"),
        ("greedy folder", "cannot tell how to run folder"),
        pytest.param("greedy plain", "not executable; run chmod +x", marks=pytest.mark.posix),
        ("greedy bot.c", "source code; build it"),
        pytest.param("greedy crlf.sh", "ends in CRLF", marks=pytest.mark.posix),
        pytest.param("greedy crlf", "ends in CRLF", marks=pytest.mark.posix),
        ("greedy exotic", "needs the interpreter no-such-language"),
        pytest.param("greedy junk", "not a program for this machine", marks=pytest.mark.posix),
        pytest.param("greedy missing.sh", "was not found", marks=pytest.mark.posix),
        pytest.param("greedy 'unclosed", "no closing quotation", marks=pytest.mark.posix),
        ("greedy greedy --rule blnk=5", "unknown rule 'blnk'; did you mean blank?"),
        ("greedy greedy --rule engine=big", "its values are aside, dealt"),
        ("greedy greedy --rule blank", "key=value"),
        ("greedy greedy --rules hubb", "did you mean hub?"),
        ("greedy greedy --rules absent.toml", "cannot read absent.toml: no such file"),
        ("greedy greedy --rule hand=50", "need 100 tiles, but the double-12 set has 90"),
        ("greedy " * 11, "2 to 10 players, not 11; use set=15"),
        ("greedy greedy --log folder", "is a directory"),
        ("greedy greedy --log absent/g", "cannot write the transcript absent/g"),
        pytest.param("greedy greedy --log /dev/full", "no space left", marks=pytest.mark.linux),
        ("greedy greedy --log plain", "plain exists"),
        ("greedy greedy --log x --no-log", "not both"),
        ("greedy greedy --time soon", "BASE+INC"),
        ("greedy greedy --time 1+1 --movetime 5", "not both"),
        ("greedy greedy --movetime 0", "--movetime"),
        ("greedy greedy --on-fault maybe", "strikes"),
        ("greedy greedy --option sam:A=1", "nobody is called 'sam'"),
        ("greedy greedy --option A=1", "BOT:NAME=VALUE"),
        ("greedy greedy --seed=", "a seed has 1 to"),
        ("greedy greedy --sandbox-memory 99", "need --sandbox"),
        ("greedy greedy --sed 1", "--seed"),
        ("bots gredy", "did you mean greedy?"),
    ],
)
def test_bad_input_is_refused_before_any_play(arguments, words):
    os.mkdir("folder")
    files = {"mybot.py": "", "plain": "keep me", "bot.c": "", "junk": "\x7fELF?"}
    files |= {"crlf.sh": "read x\r\n", "crlf": "#!/bin/sh\r\n", "missing.sh": "no-such-program\n"}
    files["exotic"] = "#!/usr/bin/env no-such-language\n"
    for name, text in files.items():
        Path(name).write_bytes(text.encode())
    os.chmod("junk", 0o755)
    done = run(*arguments.split(), status=2)
    assert words in done.stderr
    assert len(done.stderr.splitlines()) <= (4 if "missing.sh" in arguments else 2)
    assert "12-12" not in done.stdout
    assert sorted(os.listdir()) == sorted([*files, "folder"])
    assert Path("plain").read_text() == "keep me"


def test_a_bot_that_does_not_start_leaves_an_old_log_alone():
    Path("g").write_text("keep me")
    run("greedy", bot("dies-at-start"), "--log", "g", "--overwrite", status=2)
    assert Path("g").read_text() == "keep me"
    run("greedy", "random", *SHORT, "--log", "g", "--overwrite")
    run("replay", "g")


@pytest.mark.wine
def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "greedy", "random"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.slow
def test_a_javas_start_up_is_off_the_clock():
    need("java")
    Path("Bot.java").write_text("""
        public class Bot { public static void main(String[] arguments) throws Exception {
            var in = new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
            for (String line; (line = in.readLine()) != null; ) {
                if (line.startsWith("mti")) System.out.println("mtiok");
                if (line.equals("isready")) System.out.println("readyok");
                if (line.startsWith("go ")) {
                    System.out.print("bestmove ");
                    System.out.println(line.substring(line.indexOf("legal ") + 6).split(" ")[0]);
                }
        } } }""")
    slow = ["--movetime", 300, "--startup-time", 120_000]
    assert run_json("Bot.java", HONEST, "--rule", "rounds=1", *slow)["faults"] == []


def test_rules_and_bots_say_what_is_on_offer():
    assert re.search(r"after_double +cover +anywhere +cover, anywhere", run("rules").stdout)
    chosen = run_json("rules", "--rules", "HUB", "--rule", "Blank=50", "--players", 5)["rules"]
    assert (chosen["hand"], chosen["blank"], chosen["opening"]) == (12, 50, "chain")
    names = [line.split()[0] for line in run("bots").stdout.splitlines()]
    assert names[:3] == ["random", "greedy", "planner"]
    assert [each["name"] for each in run_json("bots")["bots"]] == names


def test_version_says_whether_the_engine_is_compiled():
    import mexican_train.engine.round as engine

    kind = "uncompiled" if engine.__file__.endswith(".py") else "compiled"
    assert re.fullmatch(rf"mt-referee [\d.]+ \({kind} engine\)\n", run("--version").stdout)


@pytest.mark.parametrize("bot", [HONEST, "greedy"])
def test_playing_imports_only_what_it_needs(bot):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], bot, bot, *SHORT]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    modules = {line.split("|")[-1].strip() for line in imports.splitlines()}
    ours = {name.removeprefix("mexican_train.referee.") for name in modules}
    assert "click" in modules
    assert "programs.find" in ours
    for_entries = {"archives", "builds", "cache", "entries", "folders", "recipes"}
    assert not ours & {f"programs.{name}" for name in for_entries}
    assert not ours & {
        "competitions",
        "play.people",
        "workbench",
        "viewer",
        "signing",
        "system.cgroups",
    }
    assert not modules & {"rich", "jinja2", "numpy", "scipy", "sqlite3", "asyncio", "distributed"}
