"""Asks ssh-agent for signatures (the SSH agent protocol, draft-ietf-sshm-ssh-agent)."""

import socket

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.signing.public_key import RSA, PublicKey
from mexican_train.referee.signing.wire import Reader, strings, uint32

_LIST_KEYS, _KEYS, _SIGN, _SIGNATURE = b"\x0b", b"\x0c", b"\x0d", b"\x0e"
_RSA_SHA512_FLAG = 4
_MAX_REPLY = 1 << 18
# An agent may ask its user to confirm.
_SECONDS = 120


class Agent:
    def __init__(self, address: str) -> None:
        self.address = address

    def holds(self, key: PublicKey) -> bool:
        """False too if the agent cannot be reached."""
        try:
            reply = self._ask(_LIST_KEYS, _KEYS)
            return key.blob in reply.last_strings(2 * reply.uint32())[::2]
        except (OSError, ValueError):
            return False

    def sign(self, key: PublicKey, data: bytes) -> bytes:
        flags = uint32(_RSA_SHA512_FLAG if key.kind == RSA else 0)
        try:
            return self._ask(_SIGN + strings(key.blob, data) + flags, _SIGNATURE).string()
        except (OSError, ValueError) as error:
            cause = describe_os_error(error) if isinstance(error, OSError) else error
            raise InputError(
                f"ssh-agent did not sign with the key {key.fingerprint}: {cause}. "
                "Give it the key with ssh-add, and then go on."
            ) from None

    def _ask(self, request: bytes, expected: bytes) -> Reader:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(_SECONDS)
            connection.connect(self.address)
            connection.sendall(strings(request))
            with connection.makefile("rb") as stream:
                reply = Reader(stream.read(min(Reader(stream.read(4)).uint32(), _MAX_REPLY)))
        if reply.take(1) != expected:
            raise ValueError("it refused")
        return reply
