"""On a Python that lacks what Windows lacks, each command works or points to WSL."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

AS_ON_WINDOWS = """
import os, select, signal, socket, subprocess, sys
sys.modules |= dict.fromkeys(["fcntl", "termios", "tty", "pty", "resource", "grp"])
del os.killpg, os.fork, os.geteuid, os.fchmod, os.statvfs, os.sched_getaffinity, select.poll
del signal.SIGKILL, signal.SIGHUP, signal.SIGSTOP, signal.SIGPIPE, socket.AF_UNIX
from mexican_train.referee.cli.main import main
main()
"""
REFUSED = [
    "play greedy random",
    "resume g.mtlog",
    "replay g.mtlog --seat 0 --bot greedy",
    "check greedy",
    "compare greedy random",
    "tournament greedy random",
    "contest check cup.toml",
    "contest commit cup.toml",
    "contest void cup.db 1 --reason x",
    "contest rerun cup.db 1 --reason x",
    "contest disqualify cup.db ann --reason x",
]
WORKING = [
    "replay g.mtlog",
    "view g.mtlog --output g.html",
    "export g.mtlog",
    "new-bot python mine",
    "results cup.db",
    "contest verify cup.db",
    "rules",
    "bots",
    "analyse --help",
]


@pytest.mark.parametrize("command", REFUSED + WORKING)
@pytest.mark.slow
def test_a_command_works_or_points_to_wsl(command):
    shutil.copytree(ROOT / "tests/contest/samples/v1", ".", dirs_exist_ok=True)
    shutil.copy(ROOT / "tests/transcripts/v1-classic.mtlog", "g.mtlog")
    before = sorted(os.listdir())
    words = [sys.executable, "-P", "-c", AS_ON_WINDOWS, *command.split()]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == (2 if command in REFUSED else 0), done.stderr
    if command in REFUSED:
        assert "use mt-referee in WSL" in done.stderr
        assert sorted(os.listdir()) == before
