"""A student's id or e-mail address, as it is compared and as a results file keeps it."""

import re
from hashlib import sha256


def plain_id(text: str) -> str:
    """A spreadsheet may have taken `01004` for a number, and saved `1,004` or `1004.0`."""
    if re.fullmatch(r"[\d,.\s]+", text):
        text = re.sub(r"[.,]00?$|\D", "", text)
    return text.strip().casefold().lstrip("0")


def hashed_id(id: str, name: str) -> str:
    """The person's stored `name` is the salt."""
    return id and sha256(f"{name}\0{plain_id(id)}".encode(errors="replace")).hexdigest()[:32]
