"""Fuzzes the readers of transcripts and typed games, uncompiled so that coverage guides it.

pip install atheris && make source
PYTHONPATH=build/source python -m tests.fuzz.fuzz_transcript -max_total_time=60
"""

import random
import re
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["mexican_train"]):
    from tests.fuzz.transcript_target import check_file

ROOT = Path(__file__).resolve().parents[2]


def samples():
    yield from (path.read_bytes()[:4000] for path in ROOT.glob("tests/transcripts/*.mtlog"))
    for page in ("spec/TRANSCRIPT.md", "docs/disputes.md"):
        yield from re.findall(rb"```(?:mtlog|text)\n(.*?)```", (ROOT / page).read_bytes(), re.S)
    yield (
        b"players A B\nrules hub set=6 announce=player\nround 1 engine 6-6\n"
        b"hand A [6|5] 5-1 1-1\nhand B 6-2 2-2 0-0\nA draws 6-6\nB drew 3-3\n"
        b"A 6-5 on own, 5-1 last ends\nB plays 6-2@B's\npasses\nscores 1 2\n"
    )


LINES = [line for sample in samples() for line in sample.splitlines()]


def mutate(data, size, seed):
    """Mostly change whole lines or one line's bytes, since a game is a matter of lines."""
    chance = random.Random(seed)
    lines = data.split(b"\n")
    index, action = chance.randrange(len(lines)), chance.randrange(8)
    if action == 0:
        return atheris.Mutate(data, size)
    if action == 1:
        del lines[index]
    elif action < 4:
        lines.insert(index, chance.choice(lines if action == 2 else LINES))
    else:
        lines[index] = atheris.Mutate(lines[index] or b" ", len(lines[index]) + 40)
    return b"\n".join(lines)[:size]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for number, sample in enumerate(samples()):
            Path(corpus, str(number)).write_bytes(sample)
        atheris.Setup([*sys.argv, corpus], check_file, custom_mutator=mutate)
        atheris.Fuzz()
