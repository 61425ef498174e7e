"""`serve` replies the same however its input is cut up, and whatever its streams are."""

import io
import re
import subprocess
import sys

import pytest

from mexican_train import serve
from mexican_train.bots.responder import Responder
from tests.support import ROOT

SPEC = (ROOT / "spec/PROTOCOL.md").read_text("utf-8")
EXAMPLE = SPEC[SPEC.index("```mti") : SPEC.index("> quit")]
SENT = "".join(re.findall(r"^> (.*\n)", EXAMPLE, re.M)).encode()
REPLIES = b"id name first\n" + "".join(re.findall(r"^< (.*\n)", EXAMPLE, re.M)).encode()


def first(view, legal):
    return legal[0]


@pytest.mark.parametrize("size", [1, 7, 100, 10_000])
@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    ("last", "reply"), [(b"isready", b"readyok\n"), (b"quit\nisready\n", b""), (b"", b"")]
)
def test_lines_may_come_and_go_in_pieces(size, end, last, reply):
    source, output = io.BytesIO(SENT.replace(b"\n", end) + last), io.BytesIO()
    Responder(first, "first").converse(
        source.read(size), lambda _: source.read(size), lambda text: output.write(text[:size])
    )
    assert output.getvalue() == REPLIES + reply


def test_streams_that_are_no_files(monkeypatch):
    output = io.TextIOWrapper(io.BytesIO())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SENT)))
    monkeypatch.setattr(sys, "stdout", output)
    serve(first)
    assert output.buffer.getvalue() == REPLIES


@pytest.mark.parametrize("flags", [[], ["-u"]])
def test_what_the_buffers_hold_already_is_not_lost(flags):
    script = (
        "import sys; from mexican_train import serve; "
        "sys.stdout.buffer.write(sys.stdin.buffer.readline()); "
        "serve(lambda view, legal: legal[0], name='first')"
    )
    text = b"hello\n" + b"unknown\n" * 2000 + SENT
    done = subprocess.run([sys.executable, *flags, "-c", script], input=text, capture_output=True)
    assert done.stdout == b"hello\n" + REPLIES
