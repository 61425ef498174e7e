"""SSH's public keys, and the signatures that `ssh-keygen -Y` reads (OpenSSH's PROTOCOL.sshsig).

The cryptography is the `cryptography` package's, which is loaded only to sign or to check.
"""

import functools
import hashlib
import re
from base64 import b64decode, b64encode
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from mexican_train.engine.errors import InputError

MAX_KEY_FILE = 1 << 16
ED25519, RSA = b"ssh-ed25519", b"ssh-rsa"
ECDSA = (b"ecdsa-sha2-nistp256", b"ecdsa-sha2-nistp384", b"ecdsa-sha2-nistp521")
_RSA_BITS = range(2048, 16385)
_KEY_LINE = re.compile(
    r"^(.*?)(?<![\w-])((?:ssh|ecdsa|sk)-[\w@.-]{1,60})\s++(?=AAAA)", re.MULTILINE
)
_COMMENT_OR_QUOTING = re.compile(r"^[> \t]*+(?:#.*|[\"'`](?=ssh-|ecdsa-))?", re.MULTILINE)
_MOST_PIECES = 100

_BEGIN, _END = "-----BEGIN SSH SIGNATURE-----", "-----END SSH SIGNATURE-----"
_MAGIC = b"SSHSIG"
_MAGIC_AND_VERSION = _MAGIC + b"\0\0\0\1"
# With `~ signature ` before it and a mail's `> ` before that, a line is still too short to wrap.
_LINE = 56
_RSA_SHA256, _RSA_SHA512 = b"rsa-sha2-256", b"rsa-sha2-512"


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
        return "SHA256:" + b64encode(hashlib.sha256(self.blob).digest()).decode().rstrip("=")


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


class BadSignature(InputError):
    """Its text completes the words "the signature ..."."""


class SigningKey:
    """`sign_data` gives a signature as SSH encodes one. `paths` are what a sandbox must hide."""

    def __init__(
        self, public: PublicKey, sign_data: Callable[[bytes], bytes], paths: tuple[str, ...] = ()
    ) -> None:
        self.fingerprint = public.fingerprint
        self.paths = paths
        self._public = public
        self._sign_data = sign_data

    def __reduce__(self) -> NoReturn:
        raise TypeError("a signing key never leaves the referee's own process")

    def sign(self, namespace: str, message: bytes) -> list[str]:
        """The signature's lines, from BEGIN to END."""
        fields = (namespace.encode(), b"", b"sha512")
        signature = self._sign_data(_signed_data(*fields, message))
        data = _MAGIC_AND_VERSION + strings(self._public.blob, *fields, signature)
        text = b64encode(data).decode()
        return [_BEGIN, *[text[at : at + _LINE] for at in range(0, len(text), _LINE)], _END]


def signer_of(armoured: str, namespace: str, message: bytes) -> str:
    """The fingerprint of the key that signed this message. Raises BadSignature."""
    text, begin, end = ("".join(each.split()) for each in (armoured, _BEGIN, _END))
    if not (text.startswith(begin) and text.endswith(end)):
        raise BadSignature("is not whole")
    text = text[len(begin) : -len(end)]
    try:
        reader = Reader(data := b64decode(text, validate=True))
        start = reader.take(len(_MAGIC_AND_VERSION))
        blob, purpose, reserved, hash_name, signature = reader.last_strings(5)
        key = PublicKey.of_blob(blob)
        if start != _MAGIC_AND_VERSION or reserved or b64encode(data).decode() != text:
            raise ValueError("it is not in OpenSSH's format")
        if purpose != namespace.encode() or hash_name not in (b"sha256", b"sha512"):
            raise ValueError("it was made for another purpose")
        is_right = _verifies(key, signature, _signed_data(purpose, reserved, hash_name, message))
    except ValueError as error:
        raise BadSignature(f"cannot be read: {error}") from None
    if not is_right:
        raise BadSignature("does not match: something was changed after the signing")
    return key.fingerprint


def sign_data_with(private: Any, kind: bytes, data: bytes) -> bytes:
    """`private` is one of the library's keys, of that `kind`."""
    from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature

    algorithm = _RSA_SHA512 if kind == RSA else kind
    value = private.sign(data, *_scheme(algorithm))
    if kind in ECDSA:
        value = strings(*map(_positive_number, decode_dss_signature(value)))
    return strings(algorithm, value)


def _signed_data(namespace: bytes, reserved: bytes, hash_name: bytes, message: bytes) -> bytes:
    hashed = hashlib.new(hash_name.decode(), message).digest()
    return _MAGIC + strings(namespace, reserved, hash_name, hashed)


def _verifies(key: PublicKey, signature: bytes, data: bytes) -> bool:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature

    algorithm, value = Reader(signature).last_strings(2)
    if algorithm not in ((_RSA_SHA256, _RSA_SHA512) if key.kind == RSA else (key.kind,)):
        raise ValueError("its algorithm is not its key's")
    public = _loaded(key)
    if key.kind == RSA:  # Some agents leave out leading zeros, as OpenSSH allows.
        value = value.rjust((public.key_size + 7) // 8, b"\0")
    elif key.kind in ECDSA:
        value = encode_dss_signature(*map(int.from_bytes, Reader(value).last_strings(2)))
    try:
        public.verify(value, data, *_scheme(algorithm))
    except InvalidSignature:
        return False
    return True


@functools.lru_cache(maxsize=8)
def _loaded(key: PublicKey) -> Any:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.serialization import load_ssh_public_key

    try:
        return load_ssh_public_key(key.kind + b" " + b64encode(key.blob))
    except (ValueError, IndexError, NotImplementedError, UnsupportedAlgorithm):
        raise ValueError("its key is damaged") from None


def _scheme(algorithm: bytes) -> tuple[object, ...]:
    """What the library's `sign` and `verify` take after the data."""
    from cryptography.hazmat.primitives.asymmetric import ec, padding
    from cryptography.hazmat.primitives.hashes import SHA256, SHA384, SHA512

    if algorithm in ECDSA:
        return (ec.ECDSA((SHA256(), SHA384(), SHA512())[ECDSA.index(algorithm)]),)
    if algorithm == ED25519:
        return ()
    return padding.PKCS1v15(), SHA512() if algorithm == _RSA_SHA512 else SHA256()


# SSH's binary encoding (RFC 4251, section 5)


def uint32(number: int) -> bytes:
    return number.to_bytes(4)


def strings(*values: bytes) -> bytes:
    return b"".join([uint32(len(value)) + value for value in values])


def _positive_number(number: int) -> bytes:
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
