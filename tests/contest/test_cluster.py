"""`--scheduler`, with a real Dask scheduler and workers on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from distributed import Client

import mexican_train
from tests.contest.bots import diary, is_alive, wait_until, write_bot, write_entry
from tests.contest.commands import QUICK, call_json, figures, refusal, sql
from tests.support import COMMAND, need_sandbox, run, run_json

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster:
    def __init__(self, **environment):
        self.processes = []
        options = ("--port", "0", "--scheduler-file", "dask.json")
        self.scheduler = self._start("scheduler", *options, **environment)
        file = Path("dask.json")
        wait_until(lambda: file.exists() and file.read_text("utf-8").endswith("}"))
        self.address = json.loads(file.read_text("utf-8"))["address"]

    def add_workers(self, *environments):
        options = (self.address, "--no-nanny", "--nthreads", "1")
        workers = [self._start("worker", *options, **each) for each in environments]
        with Client(self.address) as client:
            alive = [each for each in self.processes[1:] if each.poll() is None]
            client.wait_for_workers(len(alive), timeout=120)
        return workers

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def _start(self, role, *arguments, **environment):
        command = [sys.executable, "-P", "-m", f"distributed.cli.dask_{role}", *arguments]
        with open("dask.log", "a") as log:
            process = subprocess.Popen(
                [*command, *LOOPBACK],
                env=os.environ | {"DASK_TEMPORARY_DIRECTORY": os.getcwd()} | environment,
                stdout=log,
                stderr=log,
            )
        self.processes.append(process)
        return process


@pytest.fixture
def cluster():
    with closing(Cluster()) as cluster:
        yield cluster


def start(*arguments):
    command = [*COMMAND, *map(str, arguments), "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def digests(path):
    return sql(path, "SELECT id, digest FROM games ORDER BY id")


@pytest.mark.slow
def test_a_tuning_plays_each_trial_with_its_own_options(cluster):
    cluster.add_workers({})
    bot = shutil.copy(Path(__file__).with_name("planted.sh"), ".")
    event = ("tune", bot, "--param", "Salt=0..99", "--players", 2, "--games", 48, *QUICK)
    event += ("--rule", "set=6", "--rule", "hand=9", "--compare-games", 2)
    local = call_json(*event, "--db", "local.db", "--jobs", 1)
    remote = call_json(*event, "--scheduler", cluster.address)
    assert (remote["best"], digests("t.db")) == (local["best"], digests("local.db"))
    assert len({digest for _, digest in digests("t.db")}) > 4
    assert digests(remote["compare"]["db"]) == digests(local["compare"]["db"])


@pytest.mark.slow
def test_killing_a_worker_changes_no_result(cluster):
    victim, _ = cluster.add_workers({}, {})
    # The bots of one worker hang once they are told to, so that it surely dies with a game.
    hang = f"[ -e hang.log -a $PPID = {victim.pid} ] && touch hanging.log && sleep 600"
    hold = "[ $games -gt 2 -a ! -e hanging.log -a -e hang.log ] && sleep 0.2"
    bots = (write_bot("first", on_game=f"{hang}; {hold}"), "greedy", "random")
    event = ("tournament", *bots, "--games", 60, *QUICK)
    local = call_json(*event, "--db", "local.db", "--jobs", 1)
    Path("hang.log").touch()
    remote = start(*event, "--scheduler", cluster.address)
    wait_until(Path("hanging.log").exists)
    victim.kill()
    output, errors = remote.communicate()
    assert remote.returncode == 0, errors
    assert "Lost the worker" in errors
    assert figures(json.loads(output)) == figures(local)
    assert digests("t.db") == digests("local.db")
    assert len(digests("t.db")) == 60
    run("contest", "verify", "t.db")
    wait_until(lambda: not any(is_alive(pid) for pid in {pid for pid, _ in diary()}))


@pytest.mark.slow
def test_workers_that_differ_are_refused(cluster):
    bot = write_bot("first")
    for folder in ("copied", "edited", "empty"):
        Path(folder).mkdir()
    shutil.copy(bot, "copied")
    write_bot("edited/first", on_go="true")
    shutil.copytree(Path(mexican_train.__file__).parent, "other/mexican_train")
    Path("other/mexican_train/referee/__init__.py").write_text(
        'VERSION = "9.9"\n', "utf-8", newline="\n"
    )
    cluster.add_workers(
        {"MT_REFEREE_ROOT": os.path.abspath("edited")},
        {"MT_REFEREE_ROOT": os.path.abspath("empty")},
        {"PYTHONPATH": os.path.abspath("other")},
    )
    event = ("tournament", bot, "greedy", "--games", 6, *QUICK, "--scheduler", cluster.address)
    errors = run(*event, status=2).stderr
    for cause in ("edited/first.sh differs", "has no", "mt-referee 9.9", "every worker"):
        assert cause in errors
    assert not Path("t.db").exists()

    cluster.add_workers({"MT_REFEREE_ROOT": os.path.abspath("copied")})
    assert run_json(*event)["games"] == 6
    assert len(Path("copied/diary").read_text("utf-8").splitlines()) == 6
    assert not Path("edited/diary").exists()


@pytest.mark.slow
def test_compare_and_the_sandbox_run_on_a_cluster(cluster):
    need_sandbox()
    cluster.add_workers({})
    Path("bots").mkdir()
    spy = write_bot("bots/spy", on_go=f"[ -e {os.getcwd()}/dask.json ] && exit")
    event = ("compare", spy, "greedy", "--games", 8, *QUICK, "--sandbox")
    remote = call_json(*event, "--scheduler", cluster.address)
    local = call_json(*event, "--db", "local.db", "--jobs", 1)
    assert remote["difference"] == local["difference"]
    assert sql("t.db", "SELECT DISTINCT forfeits FROM games") == [("[]",)]


@pytest.mark.slow
def test_a_worker_confines_a_folder_of_entries_by_default(cluster):
    need_sandbox()
    cluster.add_workers({})
    look = f"[ -e {os.getcwd()}/dask.json ] && exit 1"
    for name in ("ann", "bob"):
        write_entry(f"cup/{name}", name, f"{look}; cp source.sh bot.sh", on_go=look)
    assert call_json("tournament", "cup", "--games", 2, *QUICK, "--scheduler", cluster.address)[
        "sandbox"
    ]
    assert sql("t.db", "SELECT DISTINCT faults FROM games") == [("[0, 0]",)]


@pytest.mark.slow
def test_a_worker_finds_each_hand_in_of_a_download(cluster):
    cluster.add_workers({})
    for name in ("Ann Lee_1", "Bo Ng_2"):
        write_entry(f"cup/{name}_assignsubmission_file", name[:2])
    shutil.make_archive("download", "zip", "cup")
    event = ("download.zip", "--no-sandbox", "--games", 2, *QUICK, "--scheduler", cluster.address)
    rows = call_json("tournament", *event)["standings"]
    assert {(row["name"], row["games"]) for row in rows} == {("Ann_Lee", 2), ("Bo_Ng", 2)}


@pytest.mark.slow
def test_a_lost_scheduler_leaves_a_file_that_resumes(cluster):
    cluster.add_workers({})
    bot = write_bot("first", on_game="[ $games = 5 -a ! -e over ] && touch fifth && sleep 600")
    event = ("tournament", bot, "greedy", "--games", 12, *QUICK, "--startup-time", 600_000)
    remote = start(*event, "--scheduler", cluster.address)
    wait_until(Path("fifth").exists)
    cluster.scheduler.kill()
    _, errors = remote.communicate()
    assert remote.returncode == 2
    assert "lost the scheduler" in errors
    assert "Traceback" not in errors
    assert 0 < len(digests("t.db")) < 12
    Path("over").touch()
    assert call_json(*event, "--jobs", 1)["games"] == 12


@pytest.mark.parametrize(
    "address", ["", "nonsense://", "tcp://", "127.0.0.1", "127.0.0.1:x", "127.0.0.1:99999"]
)
def test_a_malformed_address_is_refused(address):
    error = refusal("tournament", "greedy", "random", *QUICK, "--scheduler", address)
    assert "is not a scheduler's address" in error


@pytest.mark.slow
def test_an_address_with_no_scheduler_is_named():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        done = run("tournament", "greedy", "random", *QUICK, "--scheduler", address, status=2)
    assert f"cannot reach a Dask scheduler at {address}" in done.stderr
    assert not Path("t.db").exists()


@pytest.mark.slow
def test_a_scheduler_with_another_dask_is_named_as_the_cause():
    # This is how 2025.1.0 meets a newer client.
    Path("old.py").write_text(
        """
import distributed
def dask_setup(scheduler):
    report = distributed.versions.get_versions()
    report["packages"]["distributed"] = "2025.1.0"
    scheduler.handlers["versions"] = lambda **_: report
    scheduler.handlers["identity"] = lambda comm, never_given: None
""",
        "utf-8",
        newline="\n",
    )
    preload = {"DASK_DISTRIBUTED__SCHEDULER__PRELOAD": json.dumps([os.path.abspath("old.py")])}
    with closing(Cluster(**preload)) as old:
        done = run("tournament", "greedy", "random", *QUICK, "--scheduler", old.address, status=2)
    assert f"because the scheduler {old.address} has distributed 2025.1.0, and" in done.stderr
