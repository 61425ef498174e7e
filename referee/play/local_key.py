"""Lets `resume` tell the commands that this user gave from those in a stranger's file."""

import errno
import os
from contextlib import suppress
from hashlib import blake2b

from mexican_train.engine.errors import InputError
from mexican_train.protocol.transcript import Header, header_notes
from mexican_train.referee.common.files import write_file
from mexican_train.referee.system.host import state_home
from mexican_train.referee.system.shortage import raise_if_shortage

_TAG = "signature"
_KEY_SIZE = 32


def signed(header: Header) -> Header:
    """The header with a signature, if the user's key can be read or made."""
    signature = _signature(header, create_key=True)
    return header if signature is None else header._replace(tags={**header.tags, _TAG: signature})


def is_signed_here(header: Header) -> bool:
    signature = _signature(header, create_key=False)
    return signature is not None and signature == header.tags.get(_TAG)


def _signature(header: Header, create_key: bool) -> str | None:
    path = os.path.join(state_home(), "key")
    try:
        if create_key and not os.path.exists(path):
            _make_key(path)
        with open(path, "rb") as file:
            key = file.read(_KEY_SIZE)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):  # A full home folder stops no game.
            raise_if_shortage(error)
        return None
    if len(key) != _KEY_SIZE:
        return None
    tags = {name: value for name, value in header.tags.items() if name != _TAG}
    # The first line is left out, since it names the format's version.
    notes = header_notes(header._replace(tags=tags))[1:]
    return blake2b(b"".join(notes), key=key, digest_size=16).hexdigest()


def _make_key(path: str) -> None:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    # Two first games at once end up with one key.
    with suppress(InputError):  # Opening the key will then fail too.
        write_file(path, os.urandom(_KEY_SIZE), private=True, replace=False)
