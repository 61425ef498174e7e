"""Keys and an agent that the tests make for themselves, with OpenSSH's own programs."""

import os
import re
import subprocess
import tempfile
from base64 import b64decode, b64encode
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

from tests.contest.bots import wait_until
from tests.support import ROOT, WINDOWS, need

SAMPLES = Path(__file__).parent / "samples"


def resealed(text):
    """A forger's transcript: the seal is made to fit, and whatever follows it is kept."""
    before, rest = text.split("\nseal ")
    return f"{before}\nseal {sha256(before.encode() + bytes([10])).hexdigest()}{rest[64:]}"


def make_key(name="key", *options, passphrase=""):
    if WINDOWS and not (options or passphrase):  # Wine has no OpenSSH.
        return _saved(Ed25519PrivateKey.generate(), name)
    options = options or ("-t", "ed25519")
    # One round of the passphrase's hash keeps the test quick.
    command = [need("ssh-keygen"), "-q", *options, "-a", "1", "-N", passphrase, "-f", name]
    subprocess.run([*command, "-C", "an organiser"], check=True)
    return name


def sample_key(name="key"):
    """The key of samples/killed.db, which is no secret."""
    return _saved(Ed25519PrivateKey.from_private_bytes(bytes(32)), name)


def _saved(key, name):
    Path(name).write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption()))
    public = key.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH)
    Path(f"{name}.pub").write_bytes(public)
    return name


def fingerprint(name):
    if WINDOWS:
        blob = b64decode(Path(f"{name}.pub").read_bytes().split()[1])
        return "SHA256:" + b64encode(sha256(blob).digest()).decode().rstrip("=")
    return subprocess.check_output(["ssh-keygen", "-lf", f"{name}.pub"], text=True).split()[1]


@contextmanager
def agent_with(monkeypatch, *keys):
    """Yields the socket's path, which has to be short."""
    if WINDOWS:
        pytest.skip("Windows' ssh-agent is one service, which a test must not give keys to")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        address = f"{folder}/agent"
        command = [need("ssh-agent"), "-D", "-a", address]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as agent:
            try:
                wait_until(lambda: os.path.exists(address))
                monkeypatch.setenv("SSH_AUTH_SOCK", address)
                for key in keys:
                    subprocess.run(["ssh-add", "-q", key], check=True)
                yield address
            finally:
                agent.terminate()


def documented(page, language, words):
    """The block of code on a page that has these words."""
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    [block] = [each for each in blocks if words in each]
    return block


def need_openssh_and_shell():
    if WINDOWS:
        pytest.skip("the manual's commands are for a POSIX shell")
    need("ssh-keygen")


def openssh_accepts_game(key):
    """Run the manual's commands on game.mtlog."""
    need_openssh_and_shell()
    Path("organiser.pub").write_bytes(Path(f"{key}.pub").read_bytes())
    commands = documented("spec/SIGNATURES.md", "sh", "-n mt-referee-game")
    done = subprocess.run(["sh", "-c", commands], capture_output=True, text=True)
    good = 'Good "mt-referee-game" signature for organiser' in done.stdout
    assert good == (done.returncode == 0)
    return good
