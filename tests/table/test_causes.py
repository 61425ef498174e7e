"""A diagnosis names the cause, and no other."""

import os
import subprocess
from pathlib import Path

import pytest

from mexican_train.engine.view import Clock
from mexican_train.referee.common.limits import TAIL_LINES
from mexican_train.referee.system.confined import remedy_for_refusal
from tests.misbehaving import play
from tests.support import need, need_sandbox, run, run_json

# It starts to answer a given time after `stop` is sent, without reading that.
LATE = """\
import os, select, sys, time
def await_input():
    if sys.platform != "win32":
        return select.select([0], [], [])
    import _winapi
    while not _winapi.PeekNamedPipe(_winapi.GetStdHandle(_winapi.STD_INPUT_HANDLE))[0]:
        time.sleep(0.001)
pending = b""
while data := os.read(0, 65536):
    *lines, pending = (pending + data).split(b"\\n")
    for words in (line.decode().split() for line in lines):
        if words[0] == "go":
            await_input()
            time.sleep({seconds})
            print("bestmove", words[words.index("legal") + 1], "id", words[2], flush=True)
        elif words[0] in ("mti", "isready"):
            print("mtiok" if words[0] == "mti" else "readyok", flush=True)
"""


@pytest.mark.parametrize("seconds", [0, 0.01, 0.04, 0.12, 3.3])
def test_a_late_answer_is_not_blamed_on_flushing(seconds):
    Path("late.py").write_text(LATE.format(seconds=seconds))
    [fault] = play(["late.py", "late.py"], clock=Clock(100), policy="abort").match.faults
    assert (fault.kind, fault.hint) == ("timeout", "")


@pytest.mark.slow
@pytest.mark.parametrize("reads_first", ["", "input(); "])
@pytest.mark.wine
def test_a_slow_start_is_not_blamed_on_flushing(reads_first):
    Path("slow.py").write_text(f"import time; {reads_first}time.sleep(1.5); print('mtiok')")
    refusal = run("slow.py", "greedy", "--startup-time", 1000, status=2).stderr
    assert "did not answer `mti`" in refusal
    assert "flush" not in refusal


CRASHES = {
    "Bot.java": (
        "java",
        'class Bot { static void f(int n) { if (n > 0) f(n - 1); throw new Error("THE CAUSE"); }'
        " public static void main(String[] a) { f(40); } }",
    ),
    "bot.go": (
        "go",
        'package main\nfunc f(n int) { if n > 0 { f(n-1) }; panic("THE CAUSE") }\n'
        "func main() { f(40) }",
    ),
    "bot.rs": (
        "rustc",
        'fn main() { std::env::set_var("RUST_BACKTRACE", "full"); panic!("THE CAUSE"); }',
    ),
    "bot.js": (
        "node",
        "Error.stackTraceLimit = 50; const f = n => n ? f(n - 1) : x(); f(40);"
        "function x() { throw new TypeError('THE CAUSE') }",
    ),
    "bot.py": (
        "python3",
        "import sys, traceback\ntry: {}['THE CAUSE']\n"
        "except KeyError: traceback.print_exc(); sys.exit('.\\n' * 30)",
    ),
}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name.endswith((".js", ".py")) else [pytest.mark.slow])
        for name in CRASHES
    ],
)
def test_the_evidence_of_a_crash_has_its_cause(name):
    tool, source = CRASHES[name]
    need(tool)
    Path("a").mkdir()
    Path("a", name).write_text(source)
    stderr = run_json("check", "./a", status=1)["checks"][0]["failure"]["stderr"]
    assert "..." in stderr
    assert "THE CAUSE" in "".join(stderr)
    assert len([line for line in stderr if line != "..."]) <= TAIL_LINES


@pytest.mark.linux
def test_a_sanitizers_report_is_kept_and_the_sandbox_says_why_it_cannot_start():
    Path("m.c").write_text("int main(int n, char **v) { int a[2] = {0}; return a[n + 1]; }")
    subprocess.run([need("gcc"), "-fsanitize=address", "m.c", "-o", "bot"], check=True)
    failure = run_json("check", "./bot", status=1)["checks"][0]["failure"]
    assert "stack-buffer-overflow" in "".join(failure["stderr"])
    assert "terabytes" not in failure["fix"]
    need_sandbox()
    failure = run_json("check", "./bot", "--sandbox", status=1)["checks"][0]["failure"]
    assert "Build without -fsanitize" in failure["fix"]


DOCKER = {
    "seccomp=unconfined": ("proc/self/status", "Seccomp:\t2\nCapEff:\t00000000a80425fb\n"),
    "apparmor=unconfined": ("proc/self/attr/current", "docker-default (enforce)\n"),
    "systempaths=unconfined": ("proc/self/mountinfo", "9 8 0:5 /null /proc/kcore rw - tmpfs\n"),
    "sysctl -w": ("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n"),
}


@pytest.mark.parametrize("lifted", [None, *DOCKER])
@pytest.mark.linux
def test_in_a_container_the_remedy_names_each_thing_that_blocks(lifted, monkeypatch):
    need("bwrap")
    Path(".dockerenv").touch()
    for path, text in [DOCKER[each] for each in DOCKER if each != lifted]:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    remedy = remedy_for_refusal(".")
    assert {each for each in DOCKER if each not in remedy} == {lifted} - {None}
    assert "apparmor_parser" not in remedy
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert ("--user" in remedy_for_refusal(".")) == (lifted != "seccomp=unconfined")
