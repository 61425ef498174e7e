"""Quotas, and the choice of a core for a table."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from mexican_train.referee.system import cgroups, cores

V1 = "31 25 0:27 {root} {top} rw,nosuid shared:9 - cgroup cgroup rw,cpu,cpuacct\n"
V2 = "30 25 0:26 {root} {top} rw,nosuid - cgroup2 cgroup2 rw,nsdelegate\n"


def process_in(membership, mounts, files, root="/"):
    """A folder that stands for /proc/self."""
    os.mkdir("self")
    Path("self/cgroup").write_text(membership)
    top = os.path.abspath("the groups").replace(" ", "\\040")
    Path("self/mountinfo").write_text(
        "20 1 8:1 / / rw - ext4 /dev/sda rw\n" + mounts.format(root=root, top=top)
    )
    for name, text in files.items():
        Path("the groups", name).parent.mkdir(parents=True, exist_ok=True)
        Path("the groups", name).write_text(f"{text}\n")
    return "self"


def v1(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": quota, f"{folder}/cpu.cfs_period_us": 100000}


@pytest.mark.parametrize(
    ("membership", "mounts", "root", "files", "quota"),
    [
        ("0::/\n", V2, "/", {"cpu.max": "150000 100000"}, 1.5),
        ("0::/\n", V2, "/", {"cpu.max": "max 100000"}, None),
        ("0::/a/b\n", V2, "/", {"a/b/cpu.max": "200000 100000", "c/cpu.max": "1000 100000"}, 2),
        ("0::/a/b\n", V2, "/", {"a/cpu.max": "300000 100000", "a/b/cpu.max": "max 100000"}, 3),
        ("0::/a/b\n", V2, "/", {"a/cpu.max": "100000 100000", "a/b/cpu.max": "9000 1000"}, 1),
        ("4:cpuset:/x\n3:cpu,cpuacct:/a/b\n0::/\n", V1 + V2, "/", v1("a", 250000), 2.5),
        ("3:cpu,cpuacct:/a\n", V1, "/", v1("a", -1), None),
        ("3:cpu,cpuacct:/docker/1f\n", V1, "/docker/1f", v1(".", 50000), 0.5),
        ("3:cpu,cpuacct:/elsewhere\n", V1, "/docker/1f", v1(".", 50000), None),
        ("", "", "/", {}, None),
    ],
)
@pytest.mark.linux
def test_the_tightest_quota_above_the_process_counts(membership, mounts, root, files, quota):
    assert cgroups.cpu_quota(process_in(membership, mounts, files, root)) == quota


@pytest.mark.linux
def test_the_tightest_limit_on_processes_counts():
    files = {"a/pids.max": 100, "a/pids.current": 97, "a/b/pids.max": "max", "a/b/pids.current": 2}
    assert cgroups.spare_tasks(process_in("0::/a/b\n", V2, files)) == 3


@pytest.mark.parametrize(("quota", "jobs"), [(None, 8), (0.5, 1), (2.5, 2), (64, 8)])
def test_a_quota_bounds_the_default_jobs(quota, jobs, monkeypatch):
    monkeypatch.setattr(cgroups, "cpu_quota", lambda: quota)
    monkeypatch.setattr(cores, "usable_cores", lambda: list(range(8)))
    assert cores.available_cores() == jobs


# Cores that this machine lacks, and that differ from run to run, so that no real table is on them.
TABLE = """
import sys
from mexican_train.referee.system import cores
cores.usable_cores = lambda: list(range(int(sys.argv[1]), int(sys.argv[1]) + 3))
print(cores.table_core().hold() - int(sys.argv[1]), flush=True)
sys.stdin.read()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps a table on a core")
def test_tables_of_separate_runs_spread_evenly_and_a_dead_one_frees_its_core():
    def start(count):
        command = [sys.executable, "-c", TABLE, str(10_000 + 3 * os.getpid())]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        runs = [stack.enter_context(subprocess.Popen(command, **pipes)) for _ in range(count)]
        return {run: int(run.stdout.readline()) for run in runs}

    with ExitStack() as stack:
        tables = start(6)
        assert sorted(tables.values()) == [0, 0, 1, 1, 2, 2]
        for run in [run for run, core in tables.items() if core == 1]:
            run.kill()
            run.wait()
        assert list(start(2).values()) == [1, 1]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps a table on a core")
def test_a_table_keeps_one_core_until_its_last_bot_has_gone(monkeypatch):
    first = 10_000 + 3 * os.getpid()
    monkeypatch.setattr(cores, "usable_cores", lambda: [first, first + 1])
    table = cores.TableCore()
    assert [table.hold(), table.hold()] == [first, first]
    table.release()
    assert cores.emptiest_cores() == [first + 1, first]
    table.release()
    assert cores.emptiest_cores() == [first, first + 1]
