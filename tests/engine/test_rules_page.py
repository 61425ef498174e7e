"""docs/rules.md and spec/RULE-KEYS.md say what the engine does."""

import re
import tomllib

from mexican_train.engine.rulebook import TITLES
from mexican_train.engine.rules import (
    KEYS,
    PRESETS,
    RulesError,
    describe_values,
    every_key,
    make_rules,
)
from tests.support import ROOT

PAGE = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
SPEC = (ROOT / "spec/RULE-KEYS.md").read_text(encoding="utf-8")


def table(heading):
    section = SPEC.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("|")]
    return [[cell.strip(" `") for cell in row] for row in rows[2:]]


def default_hand(players, preset, top):
    try:
        return str(make_rules(players, preset, {"set": top}).hand)
    except RulesError:
        return ""


def test_the_headings_are_the_rulebooks():
    headings = re.findall(r"^### (\d+)\. (.*)$", PAGE, re.MULTILINE)
    assert [(int(number), title) for number, title in headings] == list(TITLES.items())


def test_the_keys_table():
    rows = table("Keys")
    assert [row[:2] for row in rows] == [[key, describe_values(key)] for key in KEYS]
    for column, preset in enumerate(PRESETS, 2):
        values = every_key(make_rules(2, preset)) | {"hand": "by table", "rounds": "set + 1"}
        values["first_engine"] = "set"
        assert [row[column] for row in rows] == [str(value) for value in values.values()]


def test_each_key_is_explained_in_the_rule_that_its_row_cites():
    for key, *_, meaning in table("Keys"):
        number = re.search(r"\(rule (\d+)\)", meaning)[1]
        assert key in PAGE.split(f"\n### {number}. ")[1].split("\n#")[0]


def test_the_default_hands():
    stated = {}
    for top, presets, *hands in table("Default hands"):
        for preset in PRESETS if presets == "both" else presets.split()[:1]:
            stated[int(top), preset] = hands
    assert stated == {
        (top, preset): [default_hand(players, preset, top) for players in range(2, 17)]
        for top in KEYS["set"].values
        for preset in PRESETS
    }


def test_the_example_file():
    changes = tomllib.loads(re.search(r"```toml\n(.*?)```", SPEC, re.DOTALL)[1])
    rules = make_rules(2, changes.pop("preset"), changes)
    assert (rules.opening, rules.set, rules.blank, rules.own_first) == ("chain", 9, 25, True)
