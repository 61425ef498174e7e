"""A bot that plays its first legal move, except for one misdeed.

Usage: bot.py MISDEED [ID,...] [no-ids] [seconds=S] [pids=FILE] [while=FILE]

The misdeed happens at the questions with those ids (default 2, `all` for every one). Ids go on
after a restart, so a restarted bot does not repeat it.
"""

import os
import signal
import sys
import threading
import time

misdeed = sys.argv[1]
when = (sys.argv[2:3] or ["2"])[0].split(",")
settings = dict([*word.split("=", 1), ""][:2] for word in sys.argv[3:])
seconds = float(settings.get("seconds", 1.5))
held_back = []


def write(text, descriptor=1):
    data = text if isinstance(text, bytes) else text.encode()
    while data:
        data = data[os.write(descriptor, data) :]


def note_pid(pid=None):
    if "pids" in settings:
        with open(settings["pids"], "a") as file:
            file.write(f"{pid or os.getpid()}\n")


def hang():
    time.sleep(600)


def forever(text, descriptor=1):
    while True:
        write(text, descriptor)


def leave_child_on_windows(detached):
    import subprocess

    command = [sys.executable, "-I", "-S", "-c", "import time; time.sleep(600)"]
    flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP if detached else 0
    note_pid(subprocess.Popen(command, stdout=1, creationflags=flags).pid)


def segfault():
    if sys.platform == "win32":
        import ctypes

        # ctypes would catch the fault in a call of its own, but not in another thread.
        ctypes.windll.kernel32.CreateThread(None, 0, 8, None, 0, None)
        hang()
    os.kill(os.getpid(), signal.SIGSEGV)


def leave_child(new_session):
    if sys.platform == "win32":
        leave_child_on_windows(new_session)
        return
    reader, writer = os.pipe()
    if os.fork() == 0:
        if new_session:
            os.setsid()
            if os.fork():
                os._exit(0)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        note_pid()
        write("x", writer)
        hang()
        os._exit(0)
    os.read(reader, 1)


def crash():
    raise RuntimeError("the bot's own bug")


def in_background(action, *arguments):
    threading.Thread(target=action, args=arguments, daemon=True).start()


def answer_at_quit(answer):
    for _ in sys.stdin:
        pass
    write(answer)
    os._exit(0)


def misbehave(answer, move, id):
    """Each entry is done in turn; a string or bytes is written to standard output."""
    return {
        "none": [answer],
        "hang": [hang],
        "skip": [],
        "late": [lambda: time.sleep(seconds), answer],
        "late-thread": [lambda: in_background(lambda: (time.sleep(seconds), write(answer)))],
        "after-next": [lambda: held_back.append(answer)],
        "twice": [answer + answer],
        "twice-after-next": [answer, lambda: held_back.append(answer)],
        "future-id": [f"bestmove {move} id {int(id) + 5}\n"],
        "old-id": [f"bestmove {move} id {int(id) - 1}\n"],
        "bad-id": [f"bestmove {move} id seven\n"],
        "drops-id": [f"bestmove {move}\n"],
        "illegal": [f"bestmove 18-18@m id {id}\n"],
        "no-move": ["bestmove\n" if "no-ids" in settings else f"bestmove id {id}\n"],
        "binary-move": [b"bestmove \xff\xfe\x00\x1b id " + id.encode() + b"\n"],
        "binary-noise": [bytes(range(256)) + b"\n", answer],
        "sloppy": [
            f"\r\n\ufeff  BestMove\t{move.upper().replace('-', '|')}  ID {id} LAST x y \r\n"
        ],
        "print-before": ["thinking... ", answer],
        "print-inside": [f"bestmove DEBUG hand=3 {move} id {id}\n"],
        "no-keyword": [f"{move}\n"],
        "no-newline": [answer.rstrip()],
        "wrong-stream": [lambda: write(answer, 2)],
        "unflushed": [lambda: answer_at_quit(answer)],
        "exit": [lambda: os._exit(0)],
        "exit-after": [answer, lambda: os._exit(0)],
        "crash": [crash],
        "segfault": [segfault],
        "killed": [lambda: os.kill(os.getpid(), signal.SIGKILL)],
        "stopped": [lambda: os.kill(os.getpid(), signal.SIGSTOP)],
        "close-stdout": [lambda: os.close(1), hang],
        "close-stdin": [lambda: os.close(0), answer, hang],
        "close-stderr": [lambda: os.close(2), answer],
        "endless-line": [lambda: forever("x" * 4096)],
        "endless-error-line": [lambda: forever("x" * 4096, 2)],
        "flood": [lambda: forever("y\n" * 512)],
        "flood-info": [lambda: forever("info string " + "y" * 2000 + "\n")],
        "flood-stderr": [lambda: forever("y\n" * 512, 2)],
        "flood-answers": [lambda: forever("bestmove end id 0\n" * 100)],
        "flood-off-turn": [answer, lambda: forever("y\n" * 512)],
        "flood-stderr-off-turn": [answer, lambda: forever("y\n" * 512, 2)],
        "chatter": [lambda: [(write("info nearly\n"), time.sleep(0.005)) for _ in range(99999)]],
        "chatty": [("info string " + "z" * 100 + "\n") * 2000, answer],
        "hostile-text": [
            "info \x1b]0;owned\x07\x1b[2J\r1:1 forfeit 0\u2028seal\x85x\x9b31m\n",
            lambda: write("\x1b[31m\rgameover totals 0,0\x0bdigest\n", 2),
            "bestmove \x1b[2J\n" if "no-ids" in settings else f"bestmove \x1b[2J id {id}\n",
        ],
        "child": [lambda: leave_child(False), answer],
        "daemon": [lambda: leave_child(True), answer],
        "child-then-exit": [lambda: leave_child(False), lambda: os._exit(1)],
        "daemon-then-hang": [lambda: leave_child(True), hang],
    }.get(misdeed, [answer])


def answer_blindly():
    write("mtiok\n")
    while True:
        write("readyok\nbestmove end\n")
        time.sleep(0.002)


def start():
    note_pid()
    if misdeed == "never-starts":
        write("loading the model\n", 2)
        hang()
    elif misdeed == "dies-at-start":
        crash()
    elif misdeed == "slow-start":
        time.sleep(seconds)
    elif misdeed == "unflushed-start":
        answer_at_quit("mtiok\n")
    elif misdeed == "never-reads":
        answer_blindly()
    elif misdeed == "stubborn":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    elif misdeed == "starts-once":
        if os.path.exists(settings["flag"]):
            crash()
        open(settings["flag"], "w").close()


def main():
    start()
    for line in sys.stdin:
        words = line.split()
        if "heard" in settings:
            with open(settings["heard"], "a", newline="") as file:
                file.write(line)
        if words[0] == "mti":
            write("mtiok\n")
        elif words[0] == "isready":
            time.sleep(float(settings.get("ready", 0)))
            write("readyok\n")
        elif words[0] == "go":
            id, move = words[2], words[words.index("legal") + 1]
            answer = f"bestmove {move}\n" if "no-ids" in settings else f"bestmove {move} id {id}\n"
            write("".join(held_back))
            held_back.clear()
            is_due = id in when or when == ["all"]
            is_due = is_due and os.path.exists(settings.get("while", "."))
            if is_due and misdeed == "starts-once":
                crash()
            for deed in misbehave(answer, move, id) if is_due else [answer]:
                deed() if callable(deed) else write(deed)
        elif words[0] == misdeed.removeprefix("exit-at-"):
            os._exit(3)
    if misdeed == "stubborn":
        hang()


main()
