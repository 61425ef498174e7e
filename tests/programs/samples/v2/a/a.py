import json
import os
import sys

WEIGHTS = json.load(open("w.json"))
SAVED = json.load(open("saved.json", mode="r"))
for line in sys.stdin:
    words = line.split() or [""]
    if words[0] == "mti":
        print("mtiok", flush=True)
    elif words[0] == "setoption":
        print(f"info string book={os.path.exists(words[-1])}", flush=True)
    elif words[0] == "isready":
        print("readyok", flush=True)
    elif words[0] == "go":
        print("bestmove", words[words.index("legal") + 1], flush=True)
