"""Follows the recipe of engine/README.md in a copy of the source: old files must not notice."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

GAME = ("greedy", "greedy", "--seed", "1", "--rule", "rounds=1", "--movetime", "60000", "--json")
RECIPE = {
    "\n    def as_dict(": "    jokers: int = 0\n    polite: bool = True\n",
    "}\n\n_CLASSIC:": '    "jokers": Key(range(3), "jokers in the set", changes_deal=True),\n'
    '    "polite": Key((False, True), "players say please"),\n',
}


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Runs Python on a copy of the source that has two more keys."""
    folder = tmp_path_factory.mktemp("source")
    package, layers = folder / "mexican_train", ("engine", "protocol", "bots", "referee")
    shutil.copytree(ROOT / "src/mexican_train", package, ignore=shutil.ignore_patterns(*layers))
    for layer in (*layers, "rules"):
        shutil.copytree(ROOT / layer, package / layer)
    source = (package / "engine/rules.py").read_text("utf-8")
    for place, addition in RECIPE.items():
        assert source.count(place) == 1
        source = source.replace(place, addition + place)
    (package / "engine/rules.py").write_text(source, "utf-8")

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(folder)}
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert "jokers" in run("-m", "mexican_train", "rules")
    return run


def test_stored_transcripts_verify_with_the_same_lines_on_the_wire(python):
    test = "tests/replay/test_stored.py::test_a_stored_transcript_gives_what_it_always_gave"
    assert " passed" in python("-m", "pytest", "-q", "-p", "no:cacheprovider", ROOT / test)


def test_the_stored_results_file_verifies_against_its_commitment(python, tmp_path):
    sample = shutil.copytree(ROOT / "tests/contest/samples/v1", tmp_path / "v1")
    files = (sample / "cup.db", sample / "cup-commitment.json")
    report = python("-m", "mexican_train", "contest", "verify", *files, "--json")
    assert json.loads(report)["standings"]
    assert "jokers" not in report


def test_a_key_is_written_only_when_set_and_the_commit_binds_one_that_deals(python, tmp_path):
    records = {}
    for rule in ("jokers=0", "jokers=2", "polite=no"):
        log = tmp_path / f"{rule}.mtlog"
        python("-m", "mexican_train", *GAME, "--rule", rule, "--log", log)
        python("-m", "mexican_train", "replay", log)
        records[rule] = dict(line.partition(" ")[::2] for line in log.read_text().splitlines())
    usual, jokers, rude = records.values()
    assert usual["rules"].endswith(" tiebreak shared")
    assert jokers["rules"] == usual["rules"] + " jokers 2"
    assert rude["rules"] == usual["rules"] + " polite no"
    assert usual["commit"] == rude["commit"] != jokers["commit"]


def test_rules_are_built_from_the_arguments_of_format_1(python):
    code = "from mexican_train import *; r = make_rules(4); print(Rules(*r[:15]) == r, r.polite)"
    assert python("-c", code) == "True True\n"
