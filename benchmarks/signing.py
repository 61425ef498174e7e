"""What `--sign` adds to a tournament of quick games: `python benchmarks/signing.py [GAMES]`.

It compares processor time, the bots' included, so that a busy machine matters little.

Each game takes one signature, and so does each save of a results file. One process signs for all
tables. On a busy AMD EPYC, a signature from a key's file cost 0.2 ms with Ed25519, 0.3 ms with
ECDSA and 6 ms with RSA of 3072 bits (the mean of 200). Checking reads the whole file: it added
0.45 s to `results --game` for 10,000 games of four players, which take 200 MB.
"""

import os
import subprocess
import sys
import tempfile
from time import process_time

from mexican_train.referee.signing.games import with_signature
from mexican_train.referee.signing.private_key import load_key

KINDS = ("ed25519", "ecdsa", "rsa")
SIGNATURES = 200


def tournament_seconds(games: int, db: str, *options: str) -> float:
    command = [sys.executable, "-P", "-m", "mexican_train", "tournament", *["greedy"] * 4]
    command += ["--games", str(games), "--jobs", "1", "--seed", "s", "--movetime", "60000"]
    before = os.times()
    subprocess.run([*command, "--db", db, *options], check=True, capture_output=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def main(games: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        plain = tournament_seconds(games, f"{folder}/plain.db")
        print(f"unsigned: {plain:.2f} s for {games} games")
        for kind in KINDS:
            path = f"{folder}/{kind}"
            subprocess.run(["ssh-keygen", "-q", "-t", kind, "-N", "", "-f", path], check=True)
            key = load_key(path)
            assert key is not None
            began = process_time()
            for number in range(SIGNATURES):
                with_signature(b"seal %064x\n" % number, key)
            each = (process_time() - began) / SIGNATURES
            ratio = tournament_seconds(games, f"{path}.db", "--sign", path) / plain
            print(f"{kind}: {each * 1000:.2f} ms a signature, {ratio:.2f} times the unsigned run")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
