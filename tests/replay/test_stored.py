"""The transcripts in tests/transcripts must verify in every release. Never write them again."""

import codecs
import gzip
import json
import re
from hashlib import sha256
from pathlib import Path

import pytest

from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.transcripts.replay import Replay
from tests.replay.logs import STORED, cleaned, digest_of, path_of, seal_of, stored
from tests.support import ROOT, run_json

EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.mark.parametrize("name", sorted(path.name for path in STORED.glob("*.mtlog")))
def test_a_stored_transcript_gives_what_it_always_gave(name):
    replay = Replay.of_file(str(STORED / name)).run()
    assert EXPECTED[name] == {
        "status": replay.status,
        "totals": list(replay.match.game.totals),
        "digest": replay.match.digest,
        "seal": replay.match.seal,
        "wire": sha256(b"".join(b"".join(pieces) for pieces in replay.wire)).hexdigest(),
    }


@pytest.mark.parametrize("name", EXPECTED)
def test_the_words_of_the_specification_give_the_same_hashes(name):
    text = (STORED / name).read_text(encoding="utf-8").replace("\n", " \r\n\r\n")
    lines = cleaned(text)
    assert seal_of(text) == EXPECTED[name]["seal"]
    assert EXPECTED[name]["digest"] in (None, digest_of(text))
    records = dict(line.split(" ", 1) for line in lines if line[0].isalpha())
    escapes = r"\\(\\|x..)"
    seed = re.sub(
        escapes, lambda m: m[1] if m[1] == "\\" else chr(int(m[1][1:], 16)), records["seed"]
    )
    words = records["rules"].split()
    rules = dict(zip(words[::2], words[1::2], strict=True))
    terms = "commit {} {set} {hand} {engine} {rounds}".format(records["players"], **rules)
    key = sha256(f"mti seed {seed}".encode()).digest()
    assert sha256(key + terms.encode()).hexdigest() == records["commit"]


def test_the_specification_has_a_true_example_and_names_every_kind_of_line():
    page = (ROOT / "spec/TRANSCRIPT.md").read_text(encoding="utf-8")
    assert Replay(re.search("```mtlog\n(.*?)```", page, re.S)[1]).run().status == "verified"
    for name in EXPECTED:
        for line in cleaned((STORED / name).read_text(encoding="utf-8")):
            kind = re.match(r"(?:~ |[0-9]+:[0-9]+ )?(\S+)", line)[1]
            assert re.search(f"`(~ )?{kind}[ `]", page), line


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
    "trailing": lambda text: text.replace("\n", " \t\n").encode(),
    "indented": lambda text: text.replace("\n", "\n  ").encode(),
    "blank": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "unended": lambda text: text.rstrip().encode(),
    "ctrl-z": lambda text: text.encode() + b"\x1a",
    "spaced": lambda text: text.replace(" played ", "\tplayed  ").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_keep_it_gives_the_same_verdict(form):
    Path("game").write_bytes(SAVED_AS[form](stored("faults")))
    clean = Verdict(str(path_of("faults"))).as_json()
    assert Verdict("game").as_json() == clean | {"transcript": "game"}
    assert clean["verified"]


def test_a_gzipped_transcript_may_be_piped_in():
    result = run_json("replay", "-", input=gzip.compress(stored("hub").encode()), text=False)
    assert result["digest"] == EXPECTED["v1-hub.mtlog"]["digest"]


@pytest.mark.parametrize(
    ("place", "seat", "flag"),
    [("1:6", None, True), ("1:6", 2, True), ("1:6", 0, None), ("1:1", None, False)],
)
def test_a_positions_json_says_which_moves_were_the_referees(place, seat, flag):
    view = [] if seat is None else ["--seat", seat]
    position = run_json("replay", path_of("forfeits"), "--at", place, *view)["position"]
    assert len(position["by_fallback"]) == len(position["actions"])
    assert position["by_fallback"][0] is flag
