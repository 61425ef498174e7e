"""OpenSSH's signature format, which `ssh-keygen -Y` reads (PROTOCOL.sshsig in its source).

The cryptography is the `cryptography` package's, which is loaded only to sign or to check.
"""

import functools
import hashlib
from base64 import b64decode, b64encode
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from mexican_train.engine.errors import InputError
from mexican_train.referee.signing.public_key import (
    ECDSA,
    ED25519,
    RSA,
    PublicKey,
    Reader,
    positive_number,
    strings,
    uint32,
)

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.hashes import HashAlgorithm
    from cryptography.hazmat.primitives.serialization import SSHPrivateKeyTypes, SSHPublicKeyTypes

_BEGIN, _END = "-----BEGIN SSH SIGNATURE-----", "-----END SSH SIGNATURE-----"
_MAGIC = b"SSHSIG"
_START = _MAGIC + uint32(1)
# With `~ signature ` before it and a mail's `> ` before that, a line is still too short to wrap.
_LINE = 56
_RSA_SHA512 = b"rsa-sha2-512"
_HASH_BITS = dict(zip(ECDSA, (256, 384, 512), strict=True)) | {
    b"rsa-sha2-256": 256,
    _RSA_SHA512: 512,
}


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
        text = b64encode(_START + strings(self._public.blob, *fields, signature)).decode()
        return [_BEGIN, *[text[at : at + _LINE] for at in range(0, len(text), _LINE)], _END]


def signer_of(armoured: str, namespace: str, message: bytes) -> str:
    """The fingerprint of the key that signed this message. Raises BadSignature."""
    text, begin, end = ("".join(each.split()) for each in (armoured, _BEGIN, _END))
    if not (text.startswith(begin) and text.endswith(end)):
        raise BadSignature("is not whole")
    text = text[len(begin) : -len(end)]
    try:
        reader = Reader(data := b64decode(text, validate=True))
        start = reader.take(len(_START))
        blob, purpose, reserved, hash_name, signature = reader.last_strings(5)
        key = PublicKey.of_blob(blob)
        if start != _START or reserved or b64encode(data).decode() != text:
            raise ValueError("it is not in OpenSSH's format")
        if purpose != namespace.encode() or hash_name not in (b"sha256", b"sha512"):
            raise ValueError("it was made for another purpose")
        is_right = _verifies(key, signature, _signed_data(purpose, reserved, hash_name, message))
    except ValueError as error:
        raise BadSignature(f"cannot be read: {error}") from None
    if not is_right:
        raise BadSignature("does not match: something was changed after the signing")
    return key.fingerprint


def sign_data_with(private: "SSHPrivateKeyTypes", kind: bytes, data: bytes) -> bytes:
    from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa, utils

    if isinstance(private, ed25519.Ed25519PrivateKey):
        return strings(ED25519, private.sign(data))
    if isinstance(private, rsa.RSAPrivateKey):
        return strings(_RSA_SHA512, private.sign(data, padding.PKCS1v15(), _hash(_RSA_SHA512)))
    assert isinstance(private, ec.EllipticCurvePrivateKey)
    numbers = utils.decode_dss_signature(private.sign(data, ec.ECDSA(_hash(kind))))
    return strings(kind, strings(*map(positive_number, numbers)))


def _signed_data(namespace: bytes, reserved: bytes, hash_name: bytes, message: bytes) -> bytes:
    hashed = hashlib.new(hash_name.decode(), message).digest()
    return _MAGIC + strings(namespace, reserved, hash_name, hashed)


def _verifies(key: PublicKey, signature: bytes, data: bytes) -> bool:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa, utils

    algorithm, value = Reader(signature).last_strings(2)
    if algorithm not in ((b"rsa-sha2-256", _RSA_SHA512) if key.kind == RSA else (key.kind,)):
        raise ValueError("its algorithm is not its key's")
    public = _loaded(key)
    try:
        if isinstance(public, ed25519.Ed25519PublicKey):
            public.verify(value, data)
        elif isinstance(public, rsa.RSAPublicKey):
            # Some agents leave out leading zeros, as OpenSSH allows.
            value = value.rjust((public.key_size + 7) // 8, b"\0")
            public.verify(value, data, padding.PKCS1v15(), _hash(algorithm))
        else:
            assert isinstance(public, ec.EllipticCurvePublicKey)
            numbers = map(int.from_bytes, Reader(value).last_strings(2))
            public.verify(utils.encode_dss_signature(*numbers), data, ec.ECDSA(_hash(algorithm)))
    except InvalidSignature:
        return False
    return True


@functools.lru_cache(maxsize=8)
def _loaded(key: PublicKey) -> "SSHPublicKeyTypes":
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.serialization import load_ssh_public_key

    try:
        return load_ssh_public_key(key.kind + b" " + b64encode(key.blob))
    except (ValueError, IndexError, NotImplementedError, UnsupportedAlgorithm):
        raise ValueError("its key is damaged") from None


def _hash(algorithm: bytes) -> "HashAlgorithm":
    from cryptography.hazmat.primitives.hashes import SHA256, SHA384, SHA512

    hashes: dict[int, HashAlgorithm] = {256: SHA256(), 384: SHA384(), 512: SHA512()}
    return hashes[_HASH_BITS[algorithm]]
