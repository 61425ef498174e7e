"""What the tests share: running the command, and needing a program."""

import functools
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mexican_train.referee.programs.find import find_bots

ROOT = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-P", "-m", "mexican_train"]
WINDOWS = sys.platform == "win32"


def command_line(*words):
    """The words as one BOT, quoted as a user of this system quotes them."""
    return (subprocess.list2cmdline if WINDOWS else shlex.join)(list(map(str, words)))


def in_venv(venv, program):
    """Where a virtual environment keeps a program."""
    return Path(venv, f"Scripts/{program}.exe" if WINDOWS else f"bin/{program}").absolute()


def run(*arguments, status=0, **options):
    """Run `mt-referee` as a user does, and check its exit status."""
    if options.setdefault("text", True):
        options.setdefault("encoding", "utf-8")
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, **options)
    assert "Traceback (most recent call last)" not in str(done.stderr).splitlines(), done.stderr
    need_sandbox_if_refused(str(done.stderr))
    assert done.returncode == status, (done.returncode, done.stdout[-2000:], done.stderr[-2000:])
    return done


def run_json(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


def find_programs(*arguments, **options):
    """The programs of bots that need no build."""
    bots = find_bots(*arguments, **options)
    assert not any(bot.entry for bot in bots)
    return [bot.program for bot in bots]


def need(program):
    """The path of a program. Without it the test is skipped, or in CI fails."""
    path = shutil.which(program)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return path


def need_sandbox():
    """Where bubblewrap is missing, too old or refused, the test is skipped, or in CI fails."""
    if sys.platform != "linux":
        pytest.skip("the sandbox is only for Linux")
    if refusal := _sandbox_refusal():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(refusal)


def need_sandbox_if_refused(message):
    """Contests are confined by default, so a test of one may need the sandbox without asking."""
    if "sandbox needs" in message or "sandbox cannot start" in message:
        need_sandbox()


@functools.cache
def _sandbox_refusal():
    # It asks bubblewrap itself, so that a fault in our sandbox cannot skip its own tests.
    if shutil.which("bwrap") is None:
        return "bwrap is not installed"
    command = "bwrap --unshare-all --ro-bind / / --proc /proc --size 4096 --tmpfs /tmp /bin/true"
    done = subprocess.run(command.split(), capture_output=True, text=True)
    return done.returncode and f"bubblewrap does not work here: {done.stderr.strip()}"
