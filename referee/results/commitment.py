"""What an organiser publishes before play, and is held to afterwards."""

import json
import os
import re
from hashlib import sha256

from mexican_train.engine.errors import InputError
from mexican_train.referee.results.beacon import Beacon, mixed_seed, normal_source, normal_value
from mexican_train.referee.results.plan import TournamentPlan
from mexican_train.referee.results.results_file import ResultsFile

#: Format 2 is format 1 with a beacon.
FORMAT_VERSIONS = (1, 2)


def bind(results: ResultsFile, beacon: str | None = None) -> bytes:
    """Bind the file to its seed, settings and beacon, unless it is bound. Returns the document."""
    if not results.is_committed:
        # Without a salt, a weak seed could be found by trying seeds against the document.
        salt = {"salt": os.urandom(16).hex()}
        results.set_facts(salt if beacon is None else salt | {"beacon": beacon})
    return document(results)


def has_whole_salt(results: ResultsFile) -> bool:
    """Were its length free, one hash would fit a choice of seeds: each end of a long one."""
    return re.fullmatch("[0-9a-f]{32}", results.facts.salt or "") is not None


def document(results: ResultsFile) -> bytes:
    """The commitment's text. It holds no secret, and no ruling changes it."""
    schedule = sha256()
    for id, lineup in TournamentPlan(results.plan.settings).lineups():
        schedule.update(f"{id} {' '.join(lineup)}\n".encode())
    secret = f"{results.facts.salt} {results.seed}".encode("utf-8", "surrogateescape")
    content = {
        "mt_referee_commitment": 1,
        "seed_sha256": sha256(secret).hexdigest(),
        "schedule_sha256": schedule.hexdigest(),
        "settings": results.stored("settings"),
    }
    if (beacon := results.beacon) is not None:
        content |= {"mt_referee_commitment": 2, "beacon": beacon.source}
    return json.dumps(content, indent=2, sort_keys=True).encode() + b"\n"


def document_hash(text: bytes) -> str:
    return sha256(text).hexdigest()


def dealing_seed(results: ResultsFile) -> str | None:
    """The seed that the deals follow from, or None while the beacon's value is awaited."""
    beacon = results.beacon
    if beacon is None:
        return results.seed
    return beacon.value and mixed_seed(results.seed, beacon.value)


def refuse_other_beacon(results: ResultsFile, source: str | None, value: str | None) -> None:
    """Raise InputError unless what is given agrees with what the file was committed to."""
    stored = results.beacon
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
    stored = results.beacon
    if stored is None or stored.value is not None:
        return stored
    if value is None:
        raise InputError(
            f"the deals of {results.path} wait for a beacon: {stored.source}\n"
            "Once its value is published, give it with --beacon-value TEXT."
        )
    return stored._replace(value=normal_value(value))
