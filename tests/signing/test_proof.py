"""A verdict says what it proved, and never presents a name as proved when it is not."""

import re
import shutil
from pathlib import Path

import pytest

from tests.contest.commands import call, call_json
from tests.signing.keys import SAMPLES, resealed
from tests.support import ROOT, run

LOG = Path("game.mtlog")


@pytest.fixture
def true():
    """The verdict on a signed game between ann and bob."""
    shutil.copy(SAMPLES / "game.mtlog", LOG)
    shutil.copy(SAMPLES / "organiser.pub", "key.pub")
    return call_json("replay", LOG)


def claims(verdict):
    return [{each["claim"] for each in verdict[kind]} for kind in ("proved", "not_proved")]


def page(*options, status=0):
    call("view", LOG, *options, status=status)
    return re.sub(r"(?s)<(script|style).*?</\1>|<.*?>", "", Path("game.html").read_text("utf-8"))


def test_swapped_names_with_the_true_receipt_and_commit_are_not_proved(true):
    text = re.sub("~ (signature|tag signer) .*\n", "", LOG.read_text("utf-8"))
    swap = {"ann": "bob", "bob": "ann"}
    LOG.write_text(
        resealed(re.sub(r"(?<=~ player \d )\w+", lambda name: swap[name[0]], text)),
        "utf-8",
        newline="\n",
    )
    hashes = ("--receipt", true["digest"], "--commit", true["commit"])
    said = call("replay", LOG, *hashes).stdout
    [winner] = [player for player in true["players"] if player["rank"] == 1]
    assert re.search(f"Winner: {swap[winner['name']]} .*seat {winner['seat']}.*not proved", said)
    assert "the receipt matches; the commit matches; the names are not proved" in said
    assert "Who sat in each seat" in said.split("Not proved:")[1]
    assert claims(call_json("replay", LOG, *hashes)) == [
        {"rules", "played", "deals_fixed"},
        {"names", "deals_unpicked"},
    ]
    assert call("replay", LOG, LOG, *hashes).stdout.count("the names are not proved") == 2
    assert "names not proved" in page()
    call("replay", LOG, *hashes, "--signer", "key.pub", status=1)
    call("replay", LOG, *hashes, "--seal", true["seal"], status=1)


def test_a_right_signature_proves_nothing_until_the_key_is_known(true):
    assert claims(true) == [{"rules"}, {"names", "played", "deals_unpicked"}]
    assert "could be anyone" in page()
    signer = ("--signer", "key.pub")
    assert claims(call_json("replay", LOG, *signer)) == [
        {"rules", "signer", "names"},
        {"deals_unpicked"},
    ]
    assert "not proved" not in call("replay", LOG, *signer).stdout.split("Proved:")[0]
    assert "names not proved" not in page(*signer)
    assert true["signature"]["key"] in page(*signer)


def test_each_option_that_is_offered_settles_its_claim(true):
    values = {"--signer": "key.pub", "--seal": true["seal"], "--receipt": true["digest"]}
    offers = [(each["claim"], option) for each in true["not_proved"] for option in each["options"]]
    assert {option for _, option in offers} == set(values)
    for claim, option in offers:
        assert claim in claims(call_json("replay", LOG, option, values[option]))[0]


def test_a_casual_game_shows_no_hash():
    played = run("greedy", "random", "--rule", "rounds=1", "--movetime", 60000, "--log", LOG).stdout
    assert not re.search("[0-9a-f]{64}", played + call("replay", LOG).stdout)


def test_verify_says_which_entry_it_found():
    shutil.copytree(ROOT / "tests/contest/samples/v1", ".", dirs_exist_ok=True)
    verify = ("contest", "verify", "cup.db", "cup-commitment.json", "--entry", "entries/ann")
    said = " ".join(call(*verify).stdout.split())
    assert "Found the entry entries/ann: the commitment lists its files as ann" in said
    verdict = call_json(*verify)
    assert verdict["entries"][0]["name"] == "ann"
    assert claims(verdict) == [
        {"rules", "commitment", "entry"},
        # A ruling admitted one of its entries, which the commitment therefore lacks.
        {"signer", "deals_unpicked", "code", "sandbox", "entry"},
    ]
