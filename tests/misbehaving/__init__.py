"""Bots that misbehave, as real processes, and a table to seat them at."""

import os
import subprocess
import sys
import time
from pathlib import Path

from mexican_train.engine.rules import make_rules
from mexican_train.engine.view import Clock
from mexican_train.protocol.match import Match
from mexican_train.protocol.transcript import Header
from mexican_train.referee.common.limits import Timeouts
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.process_seat import ProcessSeat as ProcessSeat
from mexican_train.referee.table.seat import close_seats
from mexican_train.referee.table.seating import Launcher
from mexican_train.referee.table.table import Table
from mexican_train.referee.transcripts.replay import Replay
from tests.support import WINDOWS, command_line, find_programs

BOT = Path(__file__).with_name("bot.py")
# On Windows a virtual environment's Python is a launcher, which would keep the bot's pipes open.
PYTHON = str(Path(sys.base_prefix, "python.exe")) if WINDOWS else sys.executable
SECOND = Clock(1000)
QUICK = Timeouts(grace=1500)


def bot(*words):
    """The BOT argument for bot.py with these arguments."""
    return command_line(PYTHON, "-I", "-S", BOT, *words)


HONEST = bot("none")


def play(
    bots,
    rules=None,
    seed="s",
    clock=SECOND,
    policy="strikes",
    timeouts=QUICK,
    strict=True,
    **header,
):
    """Play a game, by default of one round, and return the replay of its transcript."""
    programs = find_programs(bots)
    rules = rules or make_rules(len(bots), changes={"rounds": 1})
    players = tuple(program.as_player() for program in programs)
    match = Match(Header(rules, seed, players, clock, policy, **header))
    seating = Launcher(Conditions()).seating(programs)._replace(timeouts=timeouts)
    seats = [seating.seat(program) for program in programs]
    pieces = []
    try:
        table = Table(match, seats)
        table.seat_players(strict=strict)
        table.play(pieces.append, live=True, dismiss=True)
    finally:
        close_seats(seats, politely=False)
    text = b"".join(pieces).decode()
    replay = Replay(text).run()
    assert replay.status == ("aborted" if match.aborted else "verified"), replay.discrepancy
    assert replay.match.faults == match.faults
    return replay


def is_wine():
    import ctypes

    return WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")


def is_running(pid):
    if WINDOWS:
        import win32process

        return pid in win32process.EnumProcesses()
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return False
    return state != "Z"


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def press(pid, event):
    """Send Ctrl-C (0) or Ctrl-Break (1) to all on the Windows console that this process has."""
    code = f"""import ctypes, signal
for number in (signal.SIGINT, signal.SIGBREAK): signal.signal(number, signal.SIG_IGN)
kernel = ctypes.windll.kernel32
assert kernel.AttachConsole({pid}) and kernel.GenerateConsoleCtrlEvent({event}, 0)
"""
    flags = subprocess.DETACHED_PROCESS
    done = subprocess.run([PYTHON, "-c", code], creationflags=flags, capture_output=True, input=b"")
    assert b"Traceback" not in done.stderr, done.stderr


def read_pids(path):
    return [int(pid) for pid in Path(path).read_text().split()] if os.path.exists(path) else []


def assert_all_gone(path, count):
    pids = read_pids(path)
    assert len(pids) >= count
    wait_until(lambda: not any(map(is_running, pids)))
