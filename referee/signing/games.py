"""A game's signature: the lines after its seal."""

from collections.abc import Sequence
from hashlib import sha256

from mexican_train.referee.signing.sshsig import BadSignature, SigningKey, signer_of

#: The tag by which `resume` knows that a game is to be signed, and with which key.
SIGNER_TAG = "signer"
NOTE = "~ signature "
MOST_LINES = 200
GAME_NAMESPACE = "mt-referee-game"
_SEAL = b"\nseal "


def with_signature(text: bytes, key: SigningKey) -> bytes:
    """`text` is a transcript, or its last piece. It ends with the seal."""
    seal = text[text.rfind(b"\n", 0, -1) + 1 :]
    assert seal.startswith(b"seal ")
    return text + "".join([f"{NOTE}{line}\n" for line in key.sign(GAME_NAMESPACE, seal)]).encode()


def has_signature(text: bytes) -> bool:
    """Whether a transcript, exactly as it was written, has one, right or wrong."""
    return f"\n{NOTE}".encode() in text.rpartition(_SEAL)[2]


def game_signer(seal: str, lines: Sequence[str]) -> str:
    """The fingerprint of the key that signed this seal. Raises BadSignature."""
    armoured = "".join([line.removeprefix(NOTE) for line in lines])
    return signer_of(armoured, GAME_NAMESPACE, f"seal {seal}\n".encode())


def stored_game_signer(text: bytes) -> str:
    """The same for a transcript exactly as it was written, without replaying it."""
    sealed, _, rest = text.rpartition(_SEAL)
    seal, *lines = rest.decode("ascii", "replace").split("\n")
    if seal != sha256(sealed + b"\n").hexdigest():
        raise BadSignature("is not of this text")
    return game_signer(seal, lines)
