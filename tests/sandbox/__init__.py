"""Runs probe.py, a bot that tries something and reports what happened."""

import ast
import shlex
import shutil
import sys
from pathlib import Path

from mexican_train.referee.transcripts.replay import Replay
from tests.support import run_json

GAME = ["--rule", "rounds=1", "--movetime", "60000", "--seed", "hush-seed"]
PROBE = Path(__file__).with_name("probe.py")


def prober(code, path="a/probe.py"):
    Path(path).parent.mkdir(exist_ok=True)
    shutil.copy(PROBE, path)
    return shlex.join([sys.executable, "-S", path, code])


def infos(log="g.mtlog"):
    return [note.text for note in Replay.of_file(log).run().notes if note.kind == "info"]


def results(log="g.mtlog"):
    return [ast.literal_eval(text) for text in infos(log)]


def probe(code, *more, other="greedy", sandbox=True, path="a/probe.py", log="g.mtlog", **options):
    flags = [*GAME, "--log", log, "--overwrite", *more, *["--sandbox"] * sandbox]
    assert run_json(prober(code, path), other, *flags, **options)["faults"] == []
    return results(log)[0]
