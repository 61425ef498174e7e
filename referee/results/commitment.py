"""What an organiser publishes before play, and is held to afterwards."""

import json
import os
import re
from hashlib import sha256

from mexican_train.referee.results.beacon import Beacon
from mexican_train.referee.results.plan import TournamentPlan
from mexican_train.referee.results.results_file import ResultsFile

#: Format 2 is format 1 with a beacon.
FORMAT_VERSIONS = (1, 2)


def bind(results: ResultsFile, beacon: str | None = None) -> bytes:
    """Bind the file to its seed, settings and beacon, unless it is bound. Returns the document."""
    if results.fact("salt") is None:
        if beacon is not None:
            results.set_fact("beacon", beacon)
        # Without a salt, a weak seed could be found by trying seeds against the document.
        results.set_fact("salt", os.urandom(16).hex())
    return document(results)


def is_committed(results: ResultsFile) -> bool:
    return results.fact("salt") is not None


def has_whole_salt(results: ResultsFile) -> bool:
    """Were its length free, one hash would fit a choice of seeds: each end of a long one."""
    salt = results.fact("salt")
    return isinstance(salt, str) and re.fullmatch("[0-9a-f]{32}", salt) is not None


def document(results: ResultsFile) -> bytes:
    """The commitment's text. It holds no secret, and no ruling changes it."""
    schedule = sha256()
    for id, lineup in TournamentPlan(results.settings).lineups():
        schedule.update(f"{id} {' '.join(lineup)}\n".encode())
    secret = f"{results.fact('salt')} {results.seed}".encode("utf-8", "surrogateescape")
    content = {
        "mt_referee_commitment": 1,
        "seed_sha256": sha256(secret).hexdigest(),
        "schedule_sha256": schedule.hexdigest(),
        "settings": results.settings,
    }
    if (beacon := Beacon.of_file(results)) is not None:
        content |= {"mt_referee_commitment": 2, "beacon": beacon.source}
    return json.dumps(content, indent=2, sort_keys=True).encode() + b"\n"


def document_hash(text: bytes) -> str:
    return sha256(text).hexdigest()
