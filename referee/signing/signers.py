"""The keys that `--signer` names: .pub lines, or those of an allowed_signers file.

The format is that of ALLOWED SIGNERS in ssh-keygen(1). A line that is in doubt allows nothing.
"""

import os
import re
import time
from collections.abc import Iterator
from datetime import datetime
from fnmatch import fnmatchcase
from typing import NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import read_text
from mexican_train.referee.signing.sshsig import MAX_KEY_FILE, keys_in

_OPTION = re.compile(r'cert-authority|(namespaces|valid-after|valid-before)="([^"\\]*)"', re.I)
_FIELDS = re.compile(
    rf'(?P<principals>"[^"]*"|[^"\s]+)[ \t]+'
    rf"(?:(?P<options>(?:{_OPTION.pattern})(?:,(?:{_OPTION.pattern}))*)[ \t]+)?",
    re.I | re.ASCII,
)
_TIME = re.compile(r"([0-9]{8}|[0-9]{12}|[0-9]{14})(Z|UTC)?", re.I)
_LONGEST_PATTERN = 1022  # As in OpenSSH.
_MOST_PRINCIPALS_TRIED = 100


class Signers(NamedTuple):
    #: Each key's fingerprint, with what stands before the key on its line.
    lines: tuple[tuple[str, str], ...]

    def problem(self, signed_by: str | None, namespace: str) -> str | None:
        """Why a file that this key signed fails `--signer`, if it does."""
        if signed_by is None:
            return "it has no signature"
        refusals = [_refusal(fields, namespace) for key, fields in self.lines if key == signed_by]
        if None in refusals:
            return None
        if refusals:
            return f"it is signed with the key {signed_by}, whose line in --signer {refusals[0]}"
        return f"it is signed with the key {signed_by}, which is not the one that you gave"


def read_signers(given: str) -> Signers:
    """`given` is a file's name, or the text itself."""
    path = os.path.expanduser(given)
    is_pasted = not os.path.exists(path) and "AAAA" in given
    text = given[:MAX_KEY_FILE] if is_pasted else read_text(path, MAX_KEY_FILE)
    if "PRIVATE KEY-----" in text:
        raise InputError("--signer was given a private key; give the public one, its .pub file")
    try:
        return Signers(tuple([(key.fingerprint, fields) for key, fields in keys_in(text)]))
    except ValueError as error:
        raise InputError(
            f"cannot use {'the text' if is_pasted else given} as --signer: {error}"
        ) from None


def _refusal(fields: str, namespace: str) -> str | None:
    """Validity is judged by this machine's clock, since a stolen key can sign any date."""
    if not fields:
        return None
    found = _FIELDS.fullmatch(fields)
    # On a line with options and no principal, the options must not be read as the principal.
    if found is None or _OPTION.fullmatch(found["principals"]):
        return "is not in OpenSSH's format, or has an unknown option"
    given = _OPTION.findall(found["options"] or "")
    options = {name.lower(): value for name, value in given}
    if "" in options:
        return "is marked cert-authority, so that it may sign only certificates"
    if len(options) < len(given):
        return "has an option twice"
    principals = found["principals"].strip('"')
    if not any(_matches(name, principals) for name in _examples(principals)):
        return "allows no principal"
    if not _matches(namespace, options.get("namespaces", "*")):
        return f"does not have {namespace} among its namespaces"
    after, before, now = options.get("valid-after"), options.get("valid-before"), int(time.time())
    try:
        if after is not None and now < _seconds(after):
            return f"is not valid until {after}"
        if before is not None and now > _seconds(before):
            return f"expired at {before}"
    except (ValueError, OverflowError):
        return "has a time that cannot be read"
    return None


def _examples(patterns: str) -> Iterator[str]:
    """For each pattern, a name that fits it and as few others as can be."""
    for pattern in patterns.split(",")[:_MOST_PRINCIPALS_TRIED]:
        if pattern and not pattern.startswith("!"):
            yield pattern.replace("*", "\0" * 9).replace("?", "\0")


def _matches(name: str, patterns: str) -> bool:
    """Some pattern of the list fits, and none that begins with `!` does."""
    listed = patterns.split(",")
    are_negated = {
        each.startswith("!")
        for each in listed
        if fnmatchcase(name, each.removeprefix("!").replace("[", "[[]"))
    }
    return are_negated == {False} and max(map(len, listed)) <= _LONGEST_PATTERN


def _seconds(text: str) -> float:
    if (found := _TIME.fullmatch(text)) is None:
        raise ValueError(text)
    digits = found[1].ljust(14, "0")
    seconds = datetime.fromisoformat(f"{digits[:8]}T{digits[8:]}{'Z' * bool(found[2])}").timestamp()
    if seconds <= 0:
        raise ValueError(text)
    return seconds
