"""`--sign` and `--signer` on one game."""

import gzip
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.contest.bots import write_bot, write_entry
from tests.contest.commands import call, call_json, refusal
from tests.signing.keys import (
    SAMPLES,
    agent_with,
    fingerprint,
    make_key,
    openssh_accepts_game,
    resealed,
)
from tests.support import COMMAND, need_sandbox, run, run_json

SHORT = ("--rule", "rounds=1", "--movetime", "60000", "--seed", "s", "--log", "game.mtlog")
BOTS = ("ann=greedy", "bob=random")
LOG = Path("game.mtlog")
SIGNER = ("replay", LOG, "--signer", "key.pub")


@pytest.fixture
def text():
    """A stored game, signed with key.pub."""
    shutil.copy(SAMPLES / "organiser.pub", "key.pub")
    shutil.copy(SAMPLES / "game.mtlog", LOG)
    return LOG.read_text("utf-8")


def cut_short():
    LOG.write_text(
        "".join(LOG.read_text("utf-8").splitlines(keepends=True)[:40]), "utf-8", newline="\n"
    )


@pytest.mark.parametrize(
    "kind",
    [
        "ed25519",
        pytest.param("rsa", marks=pytest.mark.slow),
        pytest.param("ecdsa", marks=pytest.mark.slow),
    ],
)
def test_a_signed_game_satisfies_us_and_openssh(kind):
    played = run_json(*BOTS, *SHORT, "--sign", make_key("key", "-t", kind))
    verdict = call_json(*SIGNER)
    assert played["signature"] == verdict["signature"] == {"key": fingerprint("key")}
    assert verdict["matches"] == {"signer": True}
    assert openssh_accepts_game("key")
    assert not openssh_accepts_game(make_key("other"))
    assert max(map(len, re.findall("^~ signature .*", LOG.read_text("utf-8"), re.M))) < 70


def test_the_stored_game_still_verifies(text):
    call(*SIGNER)
    call("replay", LOG, "--signer", Path("key.pub").read_text("utf-8"))
    assert openssh_accepts_game("key")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("\n", "  \n\n").encode("utf-8-sig"),
        lambda text: text.strip().encode(),
        lambda text: text.encode() + b"\x1a",
        lambda text: text.strip().encode() + b"\x1a",
        lambda text: gzip.compress(text.encode()),
        lambda text: f"Hi,\n\n{re.sub('(?m)^', '> ', text)}\n\nThanks,\nAnn\n".encode(),
        lambda text: f"{text}\n-- \nAnn\n".encode(),
    ],
)
def test_the_signature_survives_mail_and_editors(text, save):
    LOG.write_bytes(save(text))
    assert call_json(*SIGNER)["verified"]


@pytest.mark.parametrize(
    "forge",
    [
        lambda text: resealed(text.replace("~ player 0 ann", "~ player 0 eve")),
        lambda text: resealed(re.sub(r"took \d+", "took 0", text, count=1)),
        lambda text: resealed(text.replace("~ tag date 2", "~ tag date 1")),
        lambda text: re.sub(r"~ signature U1NI.*\n", "", text),
        lambda text: text[: text.rindex("~ signature")],
        lambda text: text + "~ info 0 string I resign\n",
    ],
)
def test_a_wrong_signature_fails_with_or_without_a_signer(text, forge):
    LOG.write_text(forge(text), "utf-8", newline="\n")
    assert call_json(*SIGNER, status=1)["status"] == "failed"
    verdict = call_json("replay", LOG, status=1)
    assert (verdict["status"], verdict["signature"], verdict["proved"]) == ("failed", None, [])
    assert not openssh_accepts_game("key")


def test_an_unsigned_game_or_another_keys_fails_the_signer(text):
    assert "not the one that you gave" in call(*SIGNER[:3], make_key("k") + ".pub", status=1).stdout
    LOG.write_text(text[: text.index("~ signature")], "utf-8", newline="\n")
    assert "failed, it has no signature" in call(*SIGNER, status=1).stdout
    assert "signature has been cut off" in " ".join(call("replay", LOG).stdout.split())
    call("view", LOG, "--signer", "key.pub", status=1)
    assert "It has no signature" in Path("game.html").read_text("utf-8")
    cut_short()
    assert call_json(*SIGNER, status=1)["status"] == "failed"


def test_format_1_takes_no_signature(text):
    old = (SAMPLES.parent.parent / "transcripts/v1-forfeits.mtlog").read_text("utf-8")
    LOG.write_text(old + text[text.index("~ signature") :], "utf-8", newline="\n")
    assert "nothing may follow the seal" in call("replay", LOG, status=1).stdout


def test_a_key_that_cannot_sign_is_refused_before_a_bot_starts():
    bot = write_bot("a", on_start="touch started")
    Path(make_key()).unlink()
    assert "cannot sign with" in refusal("play", bot, "greedy", *SHORT, "--sign", "key.pub")
    assert "leave out --no-log" in refusal("play", *BOTS, "--no-log", "--sign", "key.pub")
    assert not LOG.exists()
    assert not Path("started").exists()


def test_a_signed_game_resumes_only_with_its_key():
    run(*BOTS, *SHORT, "--sign", make_key())
    cut_short()
    before = LOG.read_text("utf-8")
    assert fingerprint("key") in run("resume", LOG, status=2).stderr
    assert fingerprint("key") in run("resume", LOG, "--sign", make_key("other"), status=2).stderr
    assert LOG.read_text("utf-8") == before
    assert f"Signed by:  {fingerprint('key')}" in run("resume", LOG, "--sign", "key").stdout
    call(*SIGNER)
    assert openssh_accepts_game("key")


def test_a_game_that_began_unsigned_is_not_signed_on_resuming():
    run(*BOTS, *SHORT)
    cut_short()
    assert "begun unsigned" in refusal("resume", LOG, "--sign", make_key())


def test_an_aborted_game_is_signed_and_a_game_from_it_is_not():
    bot = write_bot("a", on_go="exit")
    run(bot, bot, *SHORT, "--on-fault", "abort", "--sign", make_key(), status=3)
    assert call_json(*SIGNER, status=3)["matches"] == {"signer": True}
    run(*BOTS, "--from", LOG, "--at", "1", "--log", "next.mtlog")
    assert "sign" not in re.sub(
        "~ tag (from|directory) .*", "", Path("next.mtlog").read_text("utf-8")
    )


@pytest.mark.slow
@pytest.mark.posix
def test_the_passphrase_is_asked_for_once_and_only_at_a_terminal():
    import pexpect

    make_key(passphrase="s\u00e9same")
    event = ["tournament", "greedy", "random", "--games", "2", "--jobs", "1", *SHORT[:6]]
    event += ["--db", "t.db", "--sign", "key"]
    assert "no terminal" in run(*event, status=2, start_new_session=True).stderr
    child = pexpect.spawn(COMMAND[0], [*COMMAND[1:], *event], encoding="utf-8", timeout=300)
    child.expect("Passphrase for key: ")
    child.sendline("wrong")
    child.expect("Try again: ")
    child.sendline("s\u00e9same")
    assert child.expect([pexpect.EOF, "assphrase", "s\u00e9same"]) == 0
    child.close()
    assert child.exitstatus == 0
    call("contest", "verify", "t.db", "--signer", "key.pub")


@pytest.mark.slow
@pytest.mark.parametrize("command", ["play", "tournament"])
def test_a_confined_bot_finds_no_key_even_in_its_own_folder(command, monkeypatch):
    need_sandbox()
    Path("spy").mkdir()
    Path("spy/notes").write_text("in-sight")
    with agent_with(monkeypatch, make_key("spy/key")) as address:
        look = f"cat notes key; ls {address}; echo $SSH_AUTH_SOCK"
        bot = write_bot("spy/bot", on_game=f'echo "saw [$( ({look}) 2>/dev/null)]" >&2')
        where = SHORT[6:] if command == "play" else ("--games", 1, "--db", "t.db")
        run(command, bot, "greedy", *SHORT[:6], *where, "--sandbox", "--sign", "spy/key.pub")
    text = (
        LOG.read_text("utf-8") if command == "play" else call("results", "t.db", "--game", 1).stdout
    )
    assert "saw [in-sight]" in text
    assert "spy/key" not in text


@pytest.mark.parametrize("command", ["play", "tournament", "compare"])
def test_a_key_inside_an_entry_is_refused_since_the_entry_is_copied(command):
    key = make_key(write_entry("ann", "ann") + "/key")
    assert "is inside the entry" in refusal(command, "ann", "greedy", "--sign", key)


def test_no_bot_is_told_where_the_agent_is(monkeypatch):
    with agent_with(monkeypatch, make_key()):
        Path("key").unlink()
        bot = write_bot("a", on_game='echo "saw [$SSH_AUTH_SOCK]" >&2')
        subprocess.run([*COMMAND, bot, "greedy", *SHORT, "--sign", "key.pub"], check=True)
    assert "saw []" in LOG.read_text("utf-8")
    call(*SIGNER)
