import sys

for line in sys.stdin:
    word, _, rest = line.strip().partition(" ")
    if word in ("mti", "isready"):
        print("mtiok" if word == "mti" else "readyok", flush=True)
    elif word == "go":
        print("bestmove", rest.partition(" legal ")[2].split()[0], flush=True)
    elif word == "quit":
        break
