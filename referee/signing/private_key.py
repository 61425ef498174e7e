"""Finds the key that `--sign` names: in its file, or in ssh-agent."""

import functools
import os
import re
import warnings
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import describe_os_error, read_text
from mexican_train.referee.signing import sshsig
from mexican_train.referee.signing.sshsig import BadSignature, PublicKey, Reader, SigningKey
from mexican_train.referee.system.files import TERMINAL, ask_ssh_agent

_AGENT_VARIABLE = "SSH_AUTH_SOCK"
_OPENSSH_KEY = re.compile(r"-----BEGIN OPENSSH PRIVATE KEY-----([^-]*)")
_OPENSSH_MAGIC = b"openssh-key-v1\0"
_TRIES = 3

#: The agent's address, once it has been taken out of the environment that bots inherit.
_agent_address = ""
#: The real paths of the private keys that this process has been given.
_key_files: set[str] = set()

_LIST_KEYS, _KEYS, _SIGN, _SIGNATURE = b"\x0b", b"\x0c", b"\x0d", b"\x0e"
_RSA_SHA512_FLAG = 4
_MAX_REPLY = 1 << 18


class Agent(NamedTuple):
    """Asks ssh-agent for signatures (the SSH agent protocol, draft-ietf-sshm-ssh-agent)."""

    address: str

    def holds(self, key: PublicKey) -> bool:
        """False too if the agent cannot be reached."""
        try:
            reply = self._ask(_LIST_KEYS, _KEYS)
            return key.blob in reply.last_strings(2 * reply.uint32())[::2]
        except (OSError, ValueError):
            return False

    def sign(self, key: PublicKey, data: bytes) -> bytes:
        flags = sshsig.uint32(_RSA_SHA512_FLAG if key.kind == sshsig.RSA else 0)
        try:
            return self._ask(_SIGN + sshsig.strings(key.blob, data) + flags, _SIGNATURE).string()
        except (OSError, ValueError) as error:
            cause = describe_os_error(error) if isinstance(error, OSError) else error
            raise InputError(
                f"ssh-agent did not sign with the key {key.fingerprint}: {cause}. "
                "Give it the key with ssh-add, and then go on."
            ) from None

    def _ask(self, request: bytes, expected: bytes) -> Reader:
        with ask_ssh_agent(self.address, sshsig.strings(request)) as stream:
            reply = Reader(stream.read(min(Reader(stream.read(4)).uint32(), _MAX_REPLY)))
        if reply.take(1) != expected:
            raise ValueError("it refused")
        return reply


def load_key(given: str | None) -> SigningKey | None:
    """Either half of a key pair may be named. Raises InputError unless the key really signs."""
    if given is None:
        return None
    path = os.path.expanduser(given)
    if not os.path.exists(path) and ("AAAA" in given or "PRIVATE KEY" in given):
        raise InputError("--sign takes the name of a key's file, such as ~/.ssh/id_ed25519")
    agent = _take_agent()
    try:
        public, sign_data = _find(path, agent)
        # A named pipe of Windows has a drive. It is no file, and even to look at it takes a turn.
        socket = "" if os.path.splitdrive(agent.address)[0] else agent.address
        paths = (path, path.removesuffix(".pub"), socket)
        key = SigningKey(public, sign_data, tuple(filter(os.path.exists, dict.fromkeys(paths))))
        sshsig.signer_of("".join(key.sign("mt-referee-trial", b"")), "mt-referee-trial", b"")
    except BadSignature as error:
        raise InputError(f"cannot sign with {given}: a trial signature {error}") from None
    except ValueError as error:
        raise InputError(f"cannot sign with {given}: {error}") from None
    _key_files.update(os.path.realpath(each) for each in key.paths if not each.endswith(".pub"))
    return key


def refuse_key_inside(folder: str) -> None:
    """For a folder that is about to be copied for a bot, where no sandbox could hide the key."""
    for path in _key_files:
        if path.startswith(os.path.join(os.path.realpath(folder), "")):
            raise InputError(f"the signing key {path} is inside the entry {folder}; move it out")


def _take_agent() -> Agent:
    global _agent_address
    _agent_address = os.environ.pop(_AGENT_VARIABLE, _agent_address)
    return Agent(_agent_address)


def _find(path: str, agent: Agent) -> tuple[PublicKey, Callable[[bytes], bytes]]:
    """The file is quicker than the agent, so the agent is only for a key that is locked, absent
    or unreadable."""
    text, named = read_text(path, sshsig.MAX_KEY_FILE), None
    if text.startswith("PuTTY"):
        raise ValueError("it is in PuTTY's format; export it from PuTTYgen as an OpenSSH key")
    if "PRIVATE KEY-----" not in text:
        named = sshsig.keys_in(text)[0][0]
        has_other_half = path.endswith(".pub") and os.path.isfile(path.removesuffix(".pub"))
        path = path.removesuffix(".pub")
        text = read_text(path, sshsig.MAX_KEY_FILE) if has_other_half else ""
    public = named or _public_half(path, text)
    try:
        private = _parse(text, None)
    except (TypeError, ValueError) as error:
        if public and agent.holds(public):
            return public, functools.partial(agent.sign, public)
        if not text:
            raise ValueError(
                "it is a public key, and ssh-agent does not hold its private half; "
                "give that to --sign, or to ssh-add"
            ) from None
        if isinstance(error, ValueError):
            raise
        private = _unlock(path, text)  # By TypeError, the library asks for a passphrase.
    public = _public_of(private)
    if named not in (None, public):
        raise ValueError(f"{path} is not its private half")
    return public, functools.partial(sshsig.sign_data_with, private, public.kind)


def _public_half(path: str, text: str) -> PublicKey | None:
    """OpenSSH's format has it in the clear. For an older one it may lie beside the file."""
    blob = None
    with suppress(InputError, ValueError):
        if not (found := _OPENSSH_KEY.search(text)):
            return sshsig.keys_in(read_text(path + ".pub", sshsig.MAX_KEY_FILE))[0][0]
        reader = Reader(b64decode(found[1]).removeprefix(_OPENSSH_MAGIC))
        for _ in ("cipher", "key derivation", "its options"):
            reader.string()
        reader.uint32()
        blob = reader.string()
    return PublicKey.of_blob(blob) if blob else None


class _Damaged(ValueError):
    """A wrong passphrase looks the same."""


def _parse(text: str, passphrase: bytes | None) -> Any:
    from cryptography.exceptions import InvalidTag, UnsupportedAlgorithm
    from cryptography.hazmat.primitives import serialization

    data = "".join([line.strip() + "\n" for line in text.splitlines()]).encode()
    try:
        if _OPENSSH_KEY.search(text):
            return serialization.load_ssh_private_key(data, passphrase)
        return serialization.load_pem_private_key(data, passphrase)
    except UnsupportedAlgorithm as error:
        raise ValueError(f"it cannot be read here ({error}); give it to ssh-add first") from None
    except (ValueError, InvalidTag):
        raise _Damaged("it is damaged, or is not an SSH key") from None


def _public_of(private: Any) -> PublicKey:
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    with warnings.catch_warnings(action="ignore"):  # The library warns of DSA, which we refuse.
        line = private.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH)
    return sshsig.keys_in(line.decode())[0][0]


def _unlock(path: str, text: str) -> Any:
    import getpass

    try:
        os.close(os.open(TERMINAL, os.O_RDWR))
    except OSError:
        raise ValueError(
            "it has a passphrase, and there is no terminal to ask at; give it to ssh-add first"
        ) from None
    prompt = f"Passphrase for {path}: "
    for _ in range(_TRIES):
        try:
            return _parse(text, getpass.getpass(prompt).encode("utf-8", "surrogateescape"))
        except (_Damaged, TypeError):
            prompt = "That is not its passphrase. Try again: "
        except EOFError:
            break
    raise ValueError("its passphrase was not given")
