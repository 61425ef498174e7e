"""A bot that runs the code in its first argument at its second question, and reports the value."""

import os
import socket  # noqa: F401
import sys
import time  # noqa: F401


def attempt(action, *arguments):
    try:
        return action(*arguments)
    except (OSError, MemoryError, RuntimeError) as error:
        return type(error).__name__


def read(path):
    with open(path) as file:
        return file.read()


def write(path, text="x"):
    with open(path, "w") as file:
        file.write(text)
    return "written"


for line in sys.stdin:
    words = line.split()
    if words[0] in ("mti", "isready"):
        print("mtiok" if words[0] == "mti" else "readyok", flush=True)
    elif words[0] == "go":
        if words[2] == "2":
            result = None
            exec(sys.argv[1])
            print("info", repr(result))
        print("bestmove", words[words.index("legal") + 1], "id", words[2], flush=True)
os._exit(0)
