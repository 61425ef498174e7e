"""A public value that comes to exist after the commitment, so that nobody can pick the deals."""

import re
import unicodedata
from hashlib import sha256
from typing import NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.results.results_file import ResultsFile

MAX_TEXT = 2000
_LONG_HEX = re.compile(r"(?:0x)?((?=[0-9]*[a-f])[0-9a-f]{32,})")


class Beacon(NamedTuple):
    #: The organiser's words for where and when the value will appear.
    source: str
    #: In its normal form, or None until it is supplied.
    value: str | None = None

    @classmethod
    def of_file(cls, results: ResultsFile) -> "Beacon | None":
        if not results.kind:
            return None
        source, value = results.fact("beacon"), results.fact("beacon_value")
        if source is None and value is None:
            return None
        if not isinstance(source, str) or not (value is None or _is_normal(value)):
            raise results.damaged("its beacon cannot be read")
        return cls(source, value)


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


def dealing_seed(results: ResultsFile) -> str | None:
    """The seed that the event's deals follow from, or None while the beacon's value is awaited."""
    beacon = Beacon.of_file(results)
    if beacon is None:
        return results.seed
    return beacon.value and mixed_seed(results.seed, beacon.value)


def refuse_other_beacon(results: ResultsFile, source: str | None, value: str | None) -> None:
    """Raise InputError unless what is given agrees with what the file was committed to."""
    stored = Beacon.of_file(results)
    if stored is None:
        if source is not None or value is not None:
            raise InputError(
                f"{results.path} is not committed to a beacon. Name one with `contest "
                "commit --beacon TEXT`, in a new results file, before its value exists."
            )
    elif source is not None and normal_source(source) != stored.source:
        raise InputError(f"{results.path} is committed to another beacon: {stored.source}")
    elif value is not None and stored.value not in (None, normal_value(value)):
        raise InputError(
            f"{results.path} has the beacon value {stored.value} already, and it cannot be "
            "changed. Leave out --beacon-value to go on."
        )


def beacon_for_play(results: ResultsFile, source: str | None, value: str | None) -> Beacon | None:
    """The file's beacon with its value, stored or given. Raises InputError if that is lacking."""
    refuse_other_beacon(results, source, value)
    stored = Beacon.of_file(results)
    if stored is None or stored.value is not None:
        return stored
    if value is None:
        raise InputError(
            f"the deals of {results.path} wait for a beacon: {stored.source}\n"
            "Once its value is published, give it with --beacon-value TEXT."
        )
    return stored._replace(value=normal_value(value))


def _is_normal(value: object) -> bool:
    try:
        return isinstance(value, str) and normal_value(value) == value
    except InputError:
        return False
