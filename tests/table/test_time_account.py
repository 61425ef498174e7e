"""A timeout has one account of its time, which adds up and is the same wherever it is shown."""

import os
import re
import subprocess
import sys
from decimal import Decimal

import pytest

from mexican_train.engine.view import Clock
from mexican_train.referee.system.proc import CpuReading
from tests.misbehaving import HONEST, bot, play
from tests.support import run, run_json

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells CPU time")


def account_in(text):
    return re.findall(r"(?m)(?:time:   took|^ +[+=]) (\d+\.\d{3}) ", text)


@pytest.mark.slow
def test_the_account_adds_up_and_is_the_same_everywhere():
    slow = bot("late", 2, "seconds=1.5")
    clocks = ("--movetime", 60000, "--movetime", "0:400", "--time-margin", 100)
    live = run(slow, HONEST, *clocks, "--rule", "rounds=1", "--log", "g").stderr
    [fault, *_] = run_json("replay", "g")["faults"]
    figures = account_in(live)[:5]
    took, own, waited, more, late = map(Decimal, figures)
    assert (took + own, waited + more) == (waited, late)
    assert took >= 500
    assert late >= 1500
    assert f"400 ms and the margin of 100 ms; its answer came after {late} ms" in live
    place = f"{fault['round']}:{fault['turn']}"
    for look in (["--faults"], ["--at", place]):
        assert account_in(run("replay", "g", *look).stdout)[:5] == figures
    row = re.search(r".*timeout", run("replay", "g", "--times").stdout)[0].split()
    assert row[4:9] == [*figures[:3], figures[4], "400"]
    time = next(each for each in run_json("replay", "g", "--times")["times"] if each["fault"])
    assert fault["time"].items() <= time.items()
    keys = ("took", "uncharged", "waited", "answered", "limit", "margin")
    assert [time[key] / Decimal(1000) for key in keys] == [took, own, waited, late, 400, 100]


@pytest.mark.slow
def test_a_question_that_was_never_answered_has_no_time_of_answer():
    run(bot("skip", 2), HONEST, "--movetime", 500, "--rule", "rounds=1", "--log", "g")
    assert re.search(r" -  +500 timeout", run("replay", "g", "--times", "--seat", 0).stdout)


@linux_only
@pytest.mark.parametrize("limit", [1, 600])
def test_a_sleeper_is_seen_to_use_no_processor(limit):
    replay = play([bot("skip", 1), HONEST], clock=Clock(limit), margin=0, policy="forfeit")
    time = next(fault.time for fault in replay.match.faults if fault.id == 1 and not fault.seat)
    assert time.cpu.span > 0
    assert time.cpu.ran < 50_000


@linux_only
def test_a_childs_work_and_its_wait_for_a_core_are_counted():
    spin = "import sys, time\nwhile time.process_time() < 0.3: pass\nprint(flush=True)"
    spin += "\nsys.stdin.read()"
    core = str(min(os.sched_getaffinity(0)))
    # Two children of one shell take turns on one core.
    python = f"taskset -c {core} {sys.executable} -I -S -c '{spin}'"
    script = f"exec 3<&0; for n in 1 2; do {python} <&3 & done; wait"
    with subprocess.Popen(
        ["sh", "-c", f"read go; {script}"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as shell:
        before = CpuReading(shell.pid)
        shell.stdin.write(b"\n")
        shell.stdin.flush()
        assert shell.stdout.read(2) == b"\n\n"
        cpu = CpuReading(shell.pid).since(before)
    assert 600_000 <= cpu.ran < 1_000_000
    assert cpu.queued > 100_000
