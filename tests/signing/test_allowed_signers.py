"""`--signer` reads an allowed_signers file as `ssh-keygen -Y verify` does."""

import random
import shutil
import subprocess
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.signing.games import GAME_NAMESPACE
from mexican_train.referee.signing.private_key import load_key
from mexican_train.referee.signing.signers import read_signers
from tests.contest.commands import call, call_json, refusal
from tests.signing.keys import SAMPLES, fingerprint, make_key

#: If any name fits one of the lists of principals, one of these does.
NAMES = ("ann", "bob", "a b", "[a]")
PRINCIPALS = [
    *("ann", "ann,bob", "*", "a?n", '"a b"', "*,!ann", "!ann,bob", "ann,!ANN", "[a],!a"),
    *("!ann", "ann,!ann", "!*,ann", "ann,!a*", "a?n,!???", '"ann', "#ann", f"ann,{'x' * 1023}"),
]
NAMESPACES = [
    *("mt-referee-game", "git,mt-referee-game", "*", "mt-*", "mt-referee-gam?", "*,!git", "a b,*"),
    *("git", "", "mt-referee-event", "mt-referee", "MT-REFEREE-GAME", "!git", "*,!mt-*"),
    *("git, mt-referee-game", "[m]t-referee-game", "mt.referee.game"),
]
TIMES = [
    *("20000101", "200001011200", "20000101120000Z", "20000101z", "20000101UTC", "19700101Z"),
    *("29990101", "299901011200Z", "29991301", "2999", "2999010112", "2999-01-01", "", "0"),
]
OPTIONS = [
    *[f'namespaces="{each}"' for each in NAMESPACES],
    *[f'valid-{side}="{each}"' for side in ("after", "before") for each in TIMES],
    *("cert-authority", "CERT-AUTHORITY", 'NameSpaces="git"', 'NAMESPACES="*"', "namespaces=*"),
    *("no-touch-required", 'from="*"', 'namespaces="*', 'namespaces="*",', 'namespaces="*" x'),
    *("valid-before=29990101", 'namespaces="*",namespaces="*"', 'namespaces = "*"'),
]


@pytest.fixture
def agree():
    """Says whether OpenSSH accepts these lines, having checked that we say the same."""
    lines = load_key(make_key()).sign(GAME_NAMESPACE, b"hello")
    Path("sig").write_text("\n".join(lines) + "\n", "utf-8", newline="\n")
    key, other = (
        Path(f"{name}.pub").read_text("utf-8").strip() for name in ("key", make_key("other"))
    )
    signed_by = fingerprint("key")

    def check(text, names=NAMES):
        Path("allowed").write_text(
            text.format(key=key, other=other, blob=key.split()[1]) + "\n", "utf-8", newline="\n"
        )
        command = ["ssh-keygen", "-Y", "verify", "-f", "allowed", "-n", GAME_NAMESPACE, "-s", "sig"]
        theirs = any(
            not subprocess.run(
                [*command, "-I", name], input=b"hello", capture_output=True
            ).returncode
            for name in names
        )
        try:
            ours = read_signers("allowed").problem(signed_by, GAME_NAMESPACE) is None
        except InputError:
            ours = False
        assert ours == theirs, text
        return theirs

    return check


@pytest.mark.slow
def test_each_list_of_principals_and_each_option(agree):
    assert {agree(f"{each} {{key}}") for each in PRINCIPALS} == {True, False}
    assert {agree(f"ann {each} {{key}}", ["ann"]) for each in OPTIONS} == {True, False}


def test_only_the_key_of_a_line_counts_and_any_line_will_do(agree):
    assert agree('ann namespaces="git" {key}\nann bogus {key}\n\n \tann\t{key}')
    assert not agree("ann {other} {key}")
    assert not agree('ann namespaces="git" {key} {key}')
    assert not agree('ann namespaces="git" {key}\nann {other}')
    assert not agree('ann namespaces="{key}" {other}')
    assert not agree("ann ssh-rsa {blob}")
    assert not agree('namespaces="git" {key}')
    assert not agree("cert-authority {key}")
    assert not agree("@revoked * {key}")


@pytest.mark.slow
def test_random_files(agree):
    chance = random.Random(1)
    usual = ['namespaces="mt-*"', 'valid-after="20000101"', 'valid-before="29990101Z"']

    def line():
        options = [chance.choice(chance.choice([usual, usual, OPTIONS])) for _ in range(3)]
        fields = [chance.choice(PRINCIPALS), ",".join(options[: chance.randrange(4)]), "{key}"]
        return chance.choice(" \t").join(fields)

    files = ["\n".join(line() for _ in range(chance.randint(1, 2))) for _ in range(60)]
    assert set(map(agree, files)) == {True, False}


def test_a_time_is_local_unless_it_ends_in_z(agree, monkeypatch):
    soon = (datetime.now(UTC) + timedelta(hours=2)).strftime("%Y%m%d%H%M")
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", "EAST-5")
            time.tzset()
            assert not agree(f'ann valid-before="{soon}" {{key}}')
            assert agree(f'ann valid-before="{soon}Z" {{key}}')
    finally:
        time.tzset()


def allow(options):
    Path("allowed").write_text(
        f"ann {options} {(SAMPLES / 'organiser.pub').read_text('utf-8')}", "utf-8", newline="\n"
    )
    shutil.copy(SAMPLES / "cup.db", "t.db")
    return ("--signer", "allowed")


def test_the_date_that_the_signer_wrote_does_not_keep_a_key_valid(monkeypatch):
    signer = allow('valid-before="29990101"')
    assert call_json("contest", "verify", "t.db", *signer)["signature"]["date"] < "2999"
    monkeypatch.setattr(time, "time", datetime(2999, 6, 1, tzinfo=UTC).timestamp)
    [problem] = call_json("contest", "verify", "t.db", *signer, status=1)["problems"]
    assert "expired at 29990101" in problem
    assert "expired" in refusal("results", "t.db", *signer)
    assert "expired" in call("replay", SAMPLES / "game.mtlog", *signer, status=1).stdout


def test_a_game_and_a_results_file_each_need_their_own_namespace():
    signer = allow('namespaces="mt-referee-game"')
    call("replay", SAMPLES / "game.mtlog", *signer)
    call("contest", "verify", "t.db", *signer, status=1)
    assert "mt-referee-event" in refusal("results", "t.db", *signer)
    assert "mt-referee-event" in refusal("replay", "t.db", "--game", 2, *signer)
    signer = allow('namespaces="mt-referee-event"')
    call("replay", SAMPLES / "game.mtlog", *signer, status=1)
    call("contest", "verify", "t.db", *signer)
    call("results", "t.db", *signer)
