import gzip
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.engine.rules import make_rules
from mexican_train.referee.common.rules_file import choose_rules

CLEAN = 'preset = "hub"\nblank = 50\nown_first = "yes"\n'


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        ("# Zoë's table\n" + CLEAN).encode("cp1252"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.upper().encode(),
        CLEAN.replace('"', "").replace("\n", "  # why\n").encode(),
        CLEAN.replace('"yes"', "True").replace("50", '"50"').replace("_", "-").encode(),
        CLEAN.replace('"hub"', "\u201chub\u201d").replace(" ", "\u00a0").encode(),
        CLEAN.replace("blank", "[Rules]\nblank").rstrip().encode(),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
    ids=range(12),
)
def test_a_file_as_people_save_it_gives_the_same_rules(data):
    Path("house.toml").write_bytes(data)
    expected = make_rules(5, "hub", {"blank": 25, "own_first": True})
    assert choose_rules("house.toml", ["BLANK = 25"]).for_players(5) == expected
    assert choose_rules("house.toml").for_players(5).blank == 50


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("blank: 50", "house.toml is not TOML.*line 1"),
        ("blank = 50\nBlank = 25\n", "not TOML.*line 2"),
        ("own-first = yes\nown_first = no", "given twice"),
        ("blank = 5\n[rules]\nblank = 6", "given twice"),
        ("blnak = 50", "house.toml: unknown rule 'blnak'; did you mean blank"),
        ("blank = [50]", "rule blank cannot be"),
        ("blank = true", "rule blank cannot be"),
        ("preset = 7", "unknown preset"),
        ("a = " + "[" * 30_000, "32 deep"),
        ("#" * 70_000, "larger than the limit of 64 KiB"),
    ],
    ids=range(10),
)
def test_a_bad_file_gets_its_cause(text, words):
    Path("house.toml").write_text(text)
    with pytest.raises(InputError, match=words):
        choose_rules("house.toml")
