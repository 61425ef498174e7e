"""A bot pays for its own time, and for nothing else."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from mexican_train.engine.rules import make_rules
from mexican_train.engine.view import Clock
from mexican_train.referee.transcripts.replay import Replay
from tests.misbehaving import HONEST, bot, play, wait_until
from tests.support import COMMAND, run


def banks(replay, seat):
    wire = b"".join(replay.wire[seat]).decode()
    return [int(bank) for bank in re.findall(r"^go id \d+ time (\d+) inc \d+ ", wire, re.M)]


@pytest.mark.slow
def test_start_up_and_catching_up_are_off_the_clock():
    slow_start, slow_restart = bot("slow-start", 0, "seconds=1"), bot("exit", 2, "ready=0.8")
    replay = play([slow_start, slow_restart], clock=Clock(500))
    assert [(fault.seat, fault.kind) for fault in replay.match.faults] == [(1, "exit")]


@pytest.mark.wine
def test_the_bank_pays_for_thinking_and_earns_the_increment():
    replay = play([bot("late", 2, "seconds=0.3"), HONEST], clock=Clock(30_000, 100))
    took = [asked.took for asked in replay.asked if asked.seat == 0]
    due = [(30_000_000 + 100_000 * n - sum(took[:n])) // 1000 for n in range(len(took))]
    assert banks(replay, 0) == due
    assert took[1] > 50_000


@pytest.mark.slow
def test_an_empty_bank_is_one_fault_and_is_then_refilled_to_a_tenth():
    replay = play([bot("skip", 2), HONEST], clock=Clock(2000, 0))
    assert [(fault.kind, fault.id) for fault in replay.match.faults] == [("timeout", 2)]
    assert banks(replay, 0)[2] == 200


@pytest.mark.slow
def test_a_neighbours_flood_costs_nothing():
    rules = make_rules(3, changes={"rounds": 1})
    bots = [bot("flood-stderr-off-turn", "all"), bot("late", "1,2,3", "seconds=0.3"), HONEST]
    assert {fault.seat for fault in play(bots, rules, clock=Clock(600)).match.faults} == {0}


@pytest.mark.slow
@pytest.mark.posix
def test_a_bot_does_not_pay_while_the_referee_is_stopped():
    thinker = bot("late", 2, "seconds=0.2", f"heard={Path('heard').absolute()}")
    arguments = [thinker, HONEST, "--time", "1+0", "--rule", "rounds=1", "--log", "g.mtlog"]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.DEVNULL) as referee:
        wait_until(lambda: os.path.exists("heard") and "go id 2 " in Path("heard").read_text())
        referee.send_signal(signal.SIGSTOP)
        time.sleep(2)
        referee.send_signal(signal.SIGCONT)
    replay = Replay.of_file("g.mtlog").run()
    assert (replay.status, replay.match.faults) == ("verified", [])
    assert banks(replay, 0)[2] > 500


@pytest.mark.slow
@pytest.mark.linux
def test_four_tables_on_one_core_have_no_faults():
    core = min(os.sched_getaffinity(0))
    sleeper = bot("late", "all", "seconds=0.1")
    arguments = [*[sleeper] * 4, "--movetime", "200", "--rule", "rounds=1", "--pin", str(core)]
    tables = [
        subprocess.Popen([*COMMAND, *arguments, "--log", f"{n}.mtlog"], stdout=subprocess.DEVNULL)
        for n in range(4)
    ]
    assert [table.wait() for table in tables] == [0] * 4
    for n in range(4):
        assert Replay.of_file(f"{n}.mtlog").run().match.faults == []


@pytest.mark.linux
def test_thinking_is_charged_on_a_shared_core():
    Path("busy.py").write_text(
        "import time\n"
        "from mexican_train import serve\n"
        "def busy(view, legal):\n"
        "    began = time.thread_time()\n"
        "    while time.thread_time() - began < 0.001: pass\n"
        "    return legal[0]\n"
        "serve(busy)\n"
    )
    core = min(os.sched_getaffinity(0))
    run("busy.py", "greedy", "--rule", "rounds=2", "--pin", core, "--log", "g.mtlog")
    assert (
        min(each.took for each in Replay.of_file("g.mtlog").run().asked if each.seat == 0) >= 1000
    )


@pytest.mark.wine
def test_times_are_finer_than_the_systems_tick():
    took = [asked.took for asked in play([HONEST, HONEST], clock=Clock(60_000)).asked]
    assert min(took) > 0
    assert len(set(took)) > 5
