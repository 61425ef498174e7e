"""A public value that comes to exist after the commitment, so that nobody can pick the deals."""

import re
import unicodedata
from hashlib import sha256
from typing import NamedTuple

from mexican_train.engine.errors import InputError

MAX_TEXT = 2000
_LONG_HEX = re.compile(r"(?:0x)?((?=[0-9]*[a-f])[0-9a-f]{32,})")


class Beacon(NamedTuple):
    #: The organiser's words for where and when the value will appear.
    source: str
    #: In its normal form, or None until it is supplied.
    value: str | None = None


def normal_source(text: str) -> str:
    source = " ".join(text.split())
    if not (0 < len(source) <= MAX_TEXT and source.isprintable()):
        raise InputError(
            f"--beacon takes 1 to {MAX_TEXT} printable characters that name a future public "
            'value, as in "the randomness of drand quicknet round 41000000"'
        )
    return source


def normal_value(text: str) -> str:
    """One spelling for all the ways to type a value, so that the spelling picks no deals."""
    if len(text) > MAX_TEXT:
        raise InputError(f"--beacon-value takes at most {MAX_TEXT} characters")
    text = unicodedata.normalize("NFKC", text)
    # Letters of other scripts can look just like those of the true value.
    odd = [each for each in text if not each.isascii() and unicodedata.category(each)[0] in "LNM"]
    if odd:
        raise InputError(f"--beacon-value takes only the letters a to z and digits, not {odd[0]!a}")
    words = re.findall("[0-9a-z]+", text.lower())
    if not words:
        raise InputError("--beacon-value has no letter or digit; give the value that was published")
    if found := _LONG_HEX.fullmatch("".join(words)):
        return found[1]
    return " ".join([word.lstrip("0") or "0" if word.isdigit() else word for word in words])


def mixed_seed(seed: str, value: str) -> str:
    return sha256(f"mti beacon {value} with {seed}".encode("utf-8", "surrogateescape")).hexdigest()


def is_normal(value: str) -> bool:
    try:
        return normal_value(value) == value
    except InputError:
        return False
