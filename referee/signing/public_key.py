"""Public keys, finding them in text, and SSH's binary encoding (RFC 4251, section 5)."""

import re
from base64 import b64decode, b64encode
from hashlib import sha256
from typing import NamedTuple

MAX_KEY_FILE = 1 << 16
ED25519, RSA = b"ssh-ed25519", b"ssh-rsa"
ECDSA = (b"ecdsa-sha2-nistp256", b"ecdsa-sha2-nistp384", b"ecdsa-sha2-nistp521")
_RSA_BITS = range(2048, 16385)
_KEY_LINE = re.compile(
    r"^(.*?)(?<![\w-])((?:ssh|ecdsa|sk)-[\w@.-]{1,60})\s++(?=AAAA)", re.MULTILINE
)
_COMMENT_OR_QUOTING = re.compile(r"^[> \t]*+(?:#.*|[\"'`](?=ssh-|ecdsa-))?", re.MULTILINE)
_MOST_PIECES = 100


class PublicKey(NamedTuple):
    #: As SSH encodes it: the long word of a .pub file, decoded.
    blob: bytes

    @classmethod
    def of_blob(cls, blob: bytes) -> "PublicKey":
        """Raises ValueError for one that is damaged, and UnusableKey for one of another kind."""
        reader = Reader(blob)
        kind = reader.string()
        if kind not in (ED25519, RSA, *ECDSA):
            name = kind[:60].decode("ascii", "replace")
            raise UnusableKey(f"it is of the kind {name!r}, not a plain Ed25519, RSA or ECDSA key")
        parts = reader.last_strings(1 if kind == ED25519 else 2)
        if kind == RSA and (bits := int.from_bytes(parts[1]).bit_length()) not in _RSA_BITS:
            raise UnusableKey(f"it has {bits} bits, and an RSA key needs 2048 to 16384")
        return cls(blob)

    @property
    def kind(self) -> bytes:
        return Reader(self.blob).string()

    @property
    def fingerprint(self) -> str:
        """As `ssh-keygen -l` shows it."""
        return "SHA256:" + b64encode(sha256(self.blob).digest()).decode().rstrip("=")


class UnusableKey(ValueError):
    """A whole key, of a kind or size that is not accepted."""


def keys_in(text: str) -> list[tuple[PublicKey, str]]:
    """The first key of each line, and what stands before it. Raises ValueError if there is none."""
    keys, problem = [], ValueError("it has no line like `ssh-ed25519 AAAA...`")
    text = _COMMENT_OR_QUOTING.sub("", text)
    for found in _KEY_LINE.finditer(text):
        try:
            key = _unwrapped(text[found.end() :].split(maxsplit=_MOST_PIECES))
            if key.kind != found[2].encode():
                raise ValueError("the key is not of the kind that its line says")
            keys.append((key, found[1]))
        except ValueError as error:
            problem = error
    if not keys:
        raise problem
    return keys


def _unwrapped(words: list[str]) -> PublicKey:
    """A mail program may have cut the key into pieces, and a comment may follow them."""
    for count in range(1, min(len(words), _MOST_PIECES) + 1):
        try:
            return PublicKey.of_blob(
                b64decode("".join(words[:count]).rstrip("\"'`.,"), validate=True)
            )
        except UnusableKey:
            raise
        except ValueError:
            continue
    raise ValueError("the key is damaged or cut short")


def uint32(number: int) -> bytes:
    return number.to_bytes(4)


def strings(*values: bytes) -> bytes:
    return b"".join([uint32(len(value)) + value for value in values])


def positive_number(number: int) -> bytes:
    """The content of an `mpint`, whose first bit is its sign."""
    return number.to_bytes(number.bit_length() // 8 + 1)


class Reader:
    """Takes values from the front of some bytes, or raises ValueError."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._at = 0

    def take(self, size: int) -> bytes:
        start, self._at = self._at, self._at + size
        if self._at > len(self._data):
            raise ValueError("it ends too soon")
        return self._data[start : self._at]

    def uint32(self) -> int:
        return int.from_bytes(self.take(4))

    def string(self) -> bytes:
        return self.take(self.uint32())

    def last_strings(self, count: int) -> list[bytes]:
        values = [self.string() for _ in range(count)]
        if self._at < len(self._data):
            raise ValueError("it goes on too long")
        return values
