"""Where tables run. On a busy machine a table may be slow to gather, so tests play until it has."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import count
from pathlib import Path

import pytest

from mexican_train.engine.rules import make_rules
from mexican_train.engine.view import Clock
from mexican_train.referee.common.game_options import Terms
from mexican_train.referee.competitions.run.game_runner import GameRunner
from mexican_train.referee.results.jobs import Job
from mexican_train.referee.system import cores, placement
from mexican_train.referee.system.child import Child
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.seating import Launcher
from tests.contest.bots import wait_until
from tests.support import COMMAND, find_programs, run

SEATING = Launcher(Conditions()).seating([])
HOME = cores.usable_cores()
TERMS = Terms(make_rules(2), Clock(60_000), "strikes")
DEALS = count(1)

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(HOME) < 2, reason="placing needs Linux and two cores"
)


@pytest.fixture(autouse=True)
def no_other_runs(monkeypatch):
    """The tables of this process do not see those of other tests."""
    monkeypatch.setattr(cores, "_NAME", f"test-core-of-{os.getpid()}")


def bot(name, deed=""):
    shutil.copy(Path(__file__).with_name("roaming_bot.py"), ".")
    return f"{name}={sys.executable} roaming_bot.py {name} {deed}"


def lines(name):
    text = Path(name).read_text() if os.path.exists(name) else ""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def gathered_on(name):
    """The cores that a bot has had to share with the referee alone, in order."""
    return [own[0] for own, referee in lines(f"{name}.log") if len(own) == 1 and own == referee]


class Games:
    def __init__(self, *bots, terms=TERMS):
        self.programs, self.terms = tuple(find_programs(bots)), terms
        self.runner = GameRunner(SEATING)
        self.close = self.runner.close
        self.faults = 0

    def play(self, games=1):
        for _ in range(games):
            deal = next(DEALS)
            self.faults += sum(
                self.runner.play(Job.of(self.terms, deal, self.programs, "s", deal)).faults
            )
            assert cores.usable_cores() == HOME

    def play_until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            self.play()


def places_held():
    sockets = {os.readlink(each) for each in Path("/proc/self/fd").iterdir() if each.exists()}
    rows = [line.split() for line in Path("/proc/net/unix").read_text().splitlines()]
    return [row[-1] for row in rows if f"socket:[{row[6]}]" in sockets and "-core-" in row[-1]]


def test_quick_bots_start_and_end_on_every_core_and_play_on_one():
    held = places_held()
    with closing(Games(bot("a"), bot("b"))) as games:
        games.play_until(lambda: gathered_on("a") and gathered_on("b"))
    assert lines("a.log")[0] == [HOME, HOME]
    assert lines("a.start.log") == lines("a.end") == [HOME]
    assert places_held() == held


def test_only_the_calling_thread_is_moved(monkeypatch):
    def play():
        monkeypatch.setenv("REFEREE_THREAD", str(threading.get_native_id()))
        with closing(Games(bot("a"), bot("b"))) as games:
            games.play_until(lambda: gathered_on("a"))

    with ThreadPoolExecutor() as pool:
        playing = pool.submit(play)
        while not playing.done():
            assert cores.usable_cores() == HOME
            time.sleep(0.002)
        playing.result()


@pytest.mark.parametrize(
    "deed",
    [
        "threads",
        pytest.param("child", marks=pytest.mark.slow),
        pytest.param("orphan", marks=pytest.mark.slow),
        pytest.param("background", marks=pytest.mark.slow),
    ],
)
def test_work_that_begins_on_the_tables_core_gets_every_core(deed):
    with closing(Games(bot("a", deed), bot("b"))) as games:
        games.play_until(lambda: lines("a.deed"))
        games.play()
        times = len(gathered_on("a"))
        games.play(3)
    assert {tuple(each) for each in lines("a.deed")} == {tuple(HOME)}
    assert (len(gathered_on("a")), games.faults) == (times, 0)


@pytest.mark.slow
@pytest.mark.parametrize("deed", ["threads", "child"])
def test_a_bot_that_thinks_from_its_first_move_is_left_alone(deed):
    with closing(Games(bot("a", f"{deed}-at-once"), bot("b"))) as games:
        games.play(3)
    assert lines("a.deed")[0] == HOME
    assert lines("a.log") == lines("b.log") == [[HOME, HOME]]


@pytest.mark.parametrize("in_turn", [True, False])
def test_a_thread_may_be_moved_only_if_it_works_in_turn(in_turn):
    child = Child([sys.executable, "-c", "while True: pass"], ".")
    try:
        placed = placement.PlacedBot(child, time.perf_counter_ns if in_turn else lambda: 0)
        placed.measure()
        wait_until(lambda: placed.measure() and placed.thread == (child.pid if in_turn else None))
    finally:
        child.kill()


@pytest.mark.slow
@pytest.mark.parametrize("deed", ["choose", "choose-at-once"])
def test_a_bot_keeps_the_cores_that_it_chooses(deed):
    with closing(Games(bot("a", deed), bot("b"))) as games:
        games.play_until(lambda: lines("a.deed"))
        games.play(3)
    assert lines("a.end") == lines("a.deed") == [lines("a.log")[-1][0]]
    assert lines("b.end") == [HOME]


def test_a_bot_that_is_restarted_starts_on_every_core():
    with closing(Games(bot("a", "crash"), bot("b"))) as games:
        games.play_until(lambda: lines("a.deed"))
    assert (lines("a.start.log"), games.faults) == ([HOME, HOME], 1)


def test_a_bot_that_joins_a_gathered_table_starts_on_every_core():
    with closing(Games(bot("a"), bot("b"))) as games:
        games.play_until(lambda: gathered_on("a"))
        games.programs = (games.programs[0], *find_programs([bot("c")]))
        games.play_until(lambda: gathered_on("c"))
    assert lines("c.start.log") == lines("b.end") == [HOME]
    assert lines("c.log")[0] == [HOME, HOME]


def hold(core, stack):
    """Another run's table, which is idle."""
    code = f"import {cores.__name__} as cores; cores._NAME = {cores._NAME!r}\n"
    code += f"cores.pin_to_core({core}); print(flush=True); input()"
    other = subprocess.Popen([sys.executable, "-c", code], stdin=-1, stdout=-1, stderr=-1)
    stack.enter_context(other).stdout.readline()


def test_a_table_keeps_off_the_cores_of_other_runs(monkeypatch):
    with ExitStack() as stack:
        hold(HOME[0], stack)
        monkeypatch.setattr(cores, "_current_core", lambda: HOME[0])
        games = stack.enter_context(closing(Games(bot("a"), bot("b"))))
        games.play_until(lambda: gathered_on("a"))
        games.play(3)
    assert HOME[0] not in gathered_on("a")


def test_a_table_leaves_a_core_that_other_work_needs():
    with closing(Games(bot("a"), bot("b"))) as games, ExitStack() as stack:
        games.play_until(lambda: gathered_on("a") and places_held())
        core, seen = gathered_on("a")[-1], len(lines("a.log"))
        code = f"import os\nos.sched_setaffinity(0, [{core}])\nwhile True: pass"
        # There are several, so that the core is the busiest even beside other tests.
        for _ in range(4):
            stack.callback(Child([sys.executable, "-c", code], ".").kill)
        games.play_until(lambda: [HOME, HOME] in lines("a.log")[seen:])
        games.play_until(lambda: gathered_on("a")[-1] != core)


def test_a_small_margin_leaves_the_table_alone():
    with closing(Games(bot("a"), bot("b"), terms=TERMS._replace(margin=5))) as games:
        games.play(3)
    assert lines("a.log") == [[HOME, HOME]]


def refuse(*arguments):
    raise PermissionError


@pytest.mark.parametrize(
    "broken", [(os, "sched_setaffinity"), (placement, "hold_free_core"), (os, "listdir")]
)
def test_a_failure_to_place_goes_unnoticed(broken, monkeypatch):
    with closing(Games(bot("a"), bot("b"))) as games, monkeypatch.context() as patch:
        patch.setattr(*broken, refuse)
        games.play(3)
    assert (lines("a.log"), games.faults) == ([[HOME, HOME]], 0)


def test_a_table_stays_within_the_users_cores():
    allowed = HOME[1:]
    run(bot("a"), bot("b"), preexec_fn=lambda: os.sched_setaffinity(0, allowed))
    assert {core for pair in lines("a.log") for each in pair for core in each} <= set(allowed)
    assert lines("a.end") == [allowed]


@pytest.mark.slow
def test_a_clusters_worker_places_its_table_and_gets_its_cores_back():
    from tests.contest.test_cluster import Cluster  # Dask may be missing on other systems.

    with closing(Cluster()) as cluster:
        (worker,) = cluster.add_workers({})
        for attempt in range(20):
            options = ("--games", 20, "--db", f"{attempt}.db", "--scheduler", cluster.address)
            run("tournament", bot("a"), bot("b"), *options)
            if has_moved := any(len(own) == 1 for own, _ in lines("a.log")):
                break
        assert has_moved
        for thread in os.listdir(f"/proc/{worker.pid}/task"):
            with suppress(ProcessLookupError):
                assert sorted(os.sched_getaffinity(int(thread))) == HOME


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "play --no-log",
        "play",
        "tournament --games 20 --jobs 1",
        "tournament --games 20 --jobs 2",
        "compare --games 20 --players 2 --jobs 1",
    ],
)
def test_commands_place_their_tables(command):
    name, *options = command.split()
    deadline = time.monotonic() + 120
    for attempt in count():
        fresh = ["--db", f"{attempt}.db"] * (name != "play")
        subprocess.run([*COMMAND, name, bot("a"), bot("b"), *options, *fresh], capture_output=True)
        assert lines("a.log")
        if gathered_on("a"):
            break
        assert time.monotonic() < deadline
    assert {tuple(each) for each in lines("a.start.log")} == {tuple(HOME)}
