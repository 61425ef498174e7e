"""What a check has proved and what it has not, for a reader who is no expert."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple


class Claim(StrEnum):
    """What a finding is about. These are promised, and the findings' words are not."""

    RULES = "rules"
    PLAYED = "played"
    NAMES = "names"
    SIGNER = "signer"
    DEALS_FIXED = "deals_fixed"
    DEALS_UNPICKED = "deals_unpicked"
    BEGINNING = "beginning"
    COMMITMENT = "commitment"
    BEACON = "beacon"
    ENTRY = "entry"
    CODE = "code"
    QUALIFIED = "qualified"
    VERDICT = "verdict"
    SANDBOX = "sandbox"


class Finding(NamedTuple):
    claim: Claim
    proved: bool
    #: Whole sentences. If it is not proved, they say what would settle it.
    text: str
    #: The options or arguments that would settle it, any one of them.
    options: tuple[str, ...] = ()


def findings_as_json(findings: Sequence[Finding]) -> dict[str, Any]:
    return {
        "proved": [{"claim": each.claim, "text": each.text} for each in findings if each.proved],
        "not_proved": [
            {"claim": each.claim, "text": each.text, "options": list(each.options)}
            for each in findings
            if not each.proved
        ],
    }
