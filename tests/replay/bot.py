"""A bot that plays its last legal move. Each argument, such as `exit:3`, is a misdeed at an id.

`tee:FILE` appends all that it reads to a file. `once:FILE` refuses to start if the file exists.
"""

import os
import sys
import time

settings = [argument.split(":", 1) for argument in sys.argv[1:]]
misdeeds = {int(value): name for name, value in settings if value.isdigit()}
files = {name: value for name, value in settings if not value.isdigit()}

if "once" in files:
    if os.path.exists(files["once"]):
        sys.exit("not again")
    open(files["once"], "x").close()

for line in sys.stdin.buffer:
    if "tee" in files:
        with open(files["tee"], "ab") as copy:
            copy.write(line)
    words = line.decode().split()
    if words[0] == "mti":
        print("id name Tëst\noption name Depth type spin default 1\nmtiok", flush=True)
    elif words[0] == "isready":
        print("readyok", flush=True)
    elif words[0] == "go":
        misdeed, move = misdeeds.get(int(words[2])), words[-1]
        print(f"info string weighing {len(words) - words.index('legal') - 1} moves", flush=True)
        if misdeed == "exit":
            sys.exit("out of \x1b[31mcheese")
        if misdeed == "slow":
            time.sleep(int(words[4]) / 1000 + 0.5)
        first = words[words.index("legal") + 1]
        move = {"illegal": "0-0@15", "unreadable": "what", "first": first}.get(misdeed, move)
        print(f"bestmove {move} id {words[2]}", flush=True)
    elif words[0] == "quit":
        break
