"""The memory of the referee, and of the bots that it keeps alive."""

import subprocess
import time
from pathlib import Path

from .measuring import GAMES, built, tournament_command


def status_of(process, key):
    """A figure of a process's memory in MB, or 0 once it has ended."""
    try:
        lines = Path(f"/proc/{process}/status").read_text().splitlines()
    except OSError:
        return 0
    return sum(int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith(key))


def children_of(process):
    try:
        return Path(f"/proc/{process}/task/{process}/children").read_text().split()
    except OSError:
        return []


def memory():
    for games in (GAMES, 10 * GAMES):
        command, _ = tournament_command(games, "--jobs", "1")
        playing = at_end = 0
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            while run.poll() is None:
                peak = status_of(run.pid, "VmHWM")
                at_end = max(at_end, peak)
                if len(children_of(run.pid)) >= 4:
                    playing = max(playing, peak)
                time.sleep(0.01)
        assert run.returncode == 0
        print(
            f"Peak memory over {games:,} games: {playing:.1f} MB in play, "
            f"{at_end:.1f} MB with the ratings"
        )


def crowd():
    """Thirty bots that each hold 50 MB."""
    bot = f"{built('trivial_bot')} 50"
    command, _ = tournament_command(120, "--jobs", "1", "--players", "4", bot=bot, entrants=30)
    most = megabytes = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            sizes = [status_of(child, "VmRSS") for child in children_of(run.pid)]
            most = max(most, sum(size > 45 for size in sizes))
            megabytes = max(megabytes, sum(sizes))
            time.sleep(0.01)
    assert run.returncode == 0
    print(f"30 bots of 50 MB at one table: at most {most} alive, {megabytes:.0f} MB")
