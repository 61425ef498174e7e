"""Fuzzes the protocol's parser, which must be uncompiled for coverage to guide it.

make dev && .venv-dev/bin/pip install atheris
.venv-dev/bin/python -m tests.fuzz.fuzz_protocol -max_total_time=60
"""

import re
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["mexican_train"]):
    from tests.fuzz.protocol_target import check_line

SPEC = Path(__file__).resolve().parents[2] / "spec/PROTOCOL.md"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        examples = re.findall(r"^[<>] (.*)|^\| `(.*?)`", SPEC.read_text("utf-8"), re.M)
        for number, example in enumerate(examples):
            Path(corpus, str(number)).write_text("".join(example))
        atheris.Setup([*sys.argv, corpus], check_line)
        atheris.Fuzz()
