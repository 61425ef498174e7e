"""Our signatures against OpenSSH's, in both directions."""

import os
import pickle
import subprocess
from base64 import b64decode, b64encode
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.signing.games import GAME_NAMESPACE, game_signer
from mexican_train.referee.signing.private_key import load_key
from mexican_train.referee.signing.signers import read_signers
from mexican_train.referee.signing.sshsig import BadSignature, signer_of
from tests.signing.keys import agent_with, fingerprint, make_key
from tests.support import ROOT

KINDS = {
    "ed25519": ("-t", "ed25519"),
    "rsa": ("-t", "rsa", "-b", "2048"),
    "p256": ("-t", "ecdsa", "-b", "256"),
    "p384": ("-t", "ecdsa", "-b", "384"),
    "p521": ("-t", "ecdsa", "-b", "521"),
    "pem": ("-t", "rsa", "-b", "2048", "-m", "PEM"),
    "pkcs8": ("-t", "ecdsa", "-m", "PKCS8"),
}
VECTORS = [
    [line.partition(" ")[::2] for line in case.splitlines()]
    for case in (ROOT / "spec/vectors/signatures.txt").read_text("utf-8").split("\n\n")
]


def allowed(given):
    signers = read_signers(given)
    return {key for key, _ in signers.lines if signers.problem(key, GAME_NAMESPACE) is None}


def openssh_accepts(key, message):
    Path("allowed").write_text("me " + Path("key.pub").read_text("utf-8"), "utf-8", newline="\n")
    Path("sig").write_text("\n".join(key.sign("test", b"hello")) + "\n", "utf-8", newline="\n")
    command = ["ssh-keygen", "-Y", "verify", "-f", "allowed", "-I", "me", "-n", "test", "-s", "sig"]
    return subprocess.run(command, input=message, capture_output=True).returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_openssh_accepts_a_signature_from_a_file_or_the_agent(kind, monkeypatch):
    key = load_key(make_key("key", *KINDS[kind]))
    assert key.fingerprint == fingerprint("key")
    assert openssh_accepts(key, b"hello")
    assert not openssh_accepts(key, b"hello!")
    with agent_with(monkeypatch, "key"):
        Path("key").unlink()
        assert openssh_accepts(load_key("key.pub"), b"hello")


@pytest.mark.parametrize("case", VECTORS, ids=lambda case: case[0][1])
def test_the_vectors_that_openssh_made(case):
    values, lines = dict(case), [f"~ signature {text}" for key, text in case if key == "signature"]
    if values["valid"] == "yes":
        assert game_signer(values["seal"], lines) == values["fingerprint"]
        assert allowed(values["key"]) == {values["fingerprint"]}
    else:
        with pytest.raises(BadSignature):
            game_signer(values["seal"], lines)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["ed25519", "p256", "rsa"])
def test_no_byte_of_a_signature_can_be_changed_or_cut(kind):
    begin, *lines, end = load_key(make_key("key", *KINDS[kind])).sign("test", b"hello")
    data = b64decode("".join(lines))

    def check(data):
        return signer_of(begin + b64encode(data).decode() + end, "test", b"hello")

    assert check(data) == fingerprint("key")
    for at in range(len(data)):
        for spoilt in (data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]):
            with pytest.raises(BadSignature):
                check(spoilt)


def test_a_key_cannot_be_sent_to_another_process():
    with pytest.raises(TypeError, match="never leaves"):
        pickle.dumps(load_key(make_key()))


@pytest.mark.parametrize(
    "save",
    [
        lambda line: line.encode("utf-16"),
        lambda line: b"\xef\xbb\xbf" + line.replace("\n", " \r\n").encode(),
        lambda line: f'me@example.org namespaces="git,mt-*" {line}'.encode(),
        lambda line: f"Hello,\n\n> {line[:40]}\n> {line[40:]}\nThanks,\nAnn\n".encode(),
        lambda line: f"# mine\n{' '.join(line.split()[:2])}".encode(),
    ],
)
def test_a_signer_is_read_however_it_was_saved(save):
    Path("saved").write_bytes(save(Path(make_key() + ".pub").read_text("utf-8")))
    assert allowed("saved") == {fingerprint("key")}


def test_a_signer_may_be_pasted_or_be_several_keys():
    lines = [Path(make_key(name) + ".pub").read_text("utf-8") for name in ("a", "b", "c")]
    assert allowed(f" {lines[0]}") == {fingerprint("a")}
    Path("all").write_text(f"ann {lines[0]}bob {lines[1]}# cy {lines[2]}", "utf-8", newline="\n")
    assert allowed("all") == {fingerprint("a"), fingerprint("b")}


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("key", "a private key"),
        ("nothing.pub", "no such file"),
        ("ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIB", "damaged or cut short"),
        (os.devnull, "no line like"),
        pytest.param("/dev/zero", "larger than the limit", marks=pytest.mark.posix),
    ],
)
def test_a_signer_that_is_no_public_key_is_refused(given, words):
    make_key()
    with pytest.raises(InputError, match=words):
        read_signers(given)


@pytest.mark.parametrize(
    ("prepare", "given", "words"),
    [
        (lambda: None, "key", "no such file"),
        (lambda: Path("key").write_text("hello"), "key", "no line like"),
        (lambda: make_key("key", "-t", "rsa", "-b", "1024"), "key", "it has 1024 bits"),
        (lambda: Path(make_key()).unlink(), "key.pub", "ssh-agent does not hold"),
        (lambda: Path(make_key()).replace(make_key("other")), "other.pub", "not its private half"),
        (
            lambda: Path(make_key()).write_text(
                Path("key").read_text("utf-8")[:200], "utf-8", newline="\n"
            ),
            "key",
            "damaged",
        ),
        (lambda: None, "ssh-ed25519 AAAAC3Nz", "the name of a key's file"),
    ],
)
def test_a_key_that_cannot_sign_is_refused(prepare, given, words):
    prepare()
    with pytest.raises(InputError, match=words):
        load_key(given)


def test_a_private_key_is_read_however_it_was_saved():
    text = Path(make_key()).read_text("utf-8")
    for data in (
        text.encode("utf-16"),
        text.replace("\n", " \r\n").encode(),
        text.strip().encode(),
    ):
        Path("saved").write_bytes(data)
        assert load_key("saved").fingerprint == fingerprint("key")


def test_the_agent_saves_asking_for_a_passphrase_until_it_drops_the_key(monkeypatch):
    with agent_with(monkeypatch, make_key()) as address:
        subprocess.run(["ssh-keygen", "-qp", "-a", "1", "-N", "secret", "-f", "key"], check=True)
        key = load_key("key")
        assert openssh_accepts(key, b"hello")
        monkeypatch.setenv("SSH_AUTH_SOCK", address)
        subprocess.run(["ssh-add", "-qD"], check=True)
        with pytest.raises(InputError, match=r"ssh-agent did not sign.*it refused"):
            key.sign("test", b"hello")
