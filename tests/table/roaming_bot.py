"""Plays the first legal move at once, and writes down where it may run.

Usage: roaming_bot.py NAME [DEED]. NAME.log gets a line whenever its cores or the referee's change.
The deed is done once: at the first move if it ends in `-at-once`, and else when the bot finds
itself on one core. What its workers then find goes to NAME.deed.
"""

import hashlib
import json
import os
import subprocess
import sys
import threading
import time

name, deed = [*sys.argv[1:], ""][:2]
HOME = os.sched_getaffinity(0)
WORKER = """
import os, sys, time
end = time.monotonic() + 20
while len(os.sched_getaffinity(0)) == 1 and time.monotonic() < end:
    pass
end = time.process_time() + 0.03
while time.process_time() < end:
    pass
print(sorted(os.sched_getaffinity(0)))
"""


def write(suffix, value):
    with open(name + suffix, "a") as file:
        file.write(json.dumps(value) + "\n")


def work(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        hashlib.sha256(bytes(4096))


def work_until_free():
    end = time.monotonic() + 20
    while len(os.sched_getaffinity(0)) == 1 and time.monotonic() < end:
        work(0.001)
    work(0.03)
    write(".deed", sorted(os.sched_getaffinity(0)))


def threads():
    workers = [threading.Thread(target=work_until_free) for _ in range(3)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


def child():
    write(".deed", json.loads(subprocess.check_output([sys.executable, "-Ic", WORKER])))


def orphan():
    """Its parent ends at once, and it is in a session of its own."""
    reading, writing = os.pipe()
    if not (middle := os.fork()):
        os.setsid()
        if not os.fork():
            work_until_free()
        os._exit(0)
    os.close(writing)
    os.waitpid(middle, 0)
    os.read(reading, 1)


def background():
    threading.Thread(target=work_until_free, daemon=True).start()


def choose():
    """Moves to a core that it is not on."""
    chosen = {max(HOME - os.sched_getaffinity(0) or HOME)}
    os.sched_setaffinity(0, chosen)
    write(".deed", sorted(chosen))


def crash():
    if not os.path.exists(name + ".deed"):
        write(".deed", "crashed")
        os._exit(1)


seen, referee = None, int(os.environ.get("REFEREE_THREAD") or os.getppid())
write(".start.log", sorted(HOME))
for line in sys.stdin:
    words = line.split()
    if words[0] == "mti":
        print("mtiok", flush=True)
    elif words[0] == "isready":
        print("readyok", flush=True)
    elif words[0] == "quit":
        write(".end", sorted(os.sched_getaffinity(0)))
        break
    elif words[0] == "go":
        now = [sorted(os.sched_getaffinity(each)) for each in (0, referee)]
        if now != seen:
            write(".log", seen := now)
        if deed.endswith("-at-once") or (deed and len(now[0]) == 1):
            globals()[deed.removesuffix("-at-once")]()
            deed = ""
        print("bestmove", words[words.index("legal") + 1], "id", words[2], flush=True)
