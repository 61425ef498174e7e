"""What the organiser of a competition signs: hashes of all that its results file holds.

It is made from the stored rows, so it covers facts and rulings of any kind.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

from mexican_train.referee.common.timestamps import timestamp
from mexican_train.referee.results.database import Database
from mexican_train.referee.signing.sshsig import BadSignature, SigningKey, signer_of

#: The fact that holds the statement and its signature.
FACT = "signature"
EVENT_NAMESPACE = "mt-referee-event"
_FACTS = f"SELECT key, value FROM facts WHERE key IS NOT '{FACT}' ORDER BY key"
_RULINGS = "SELECT number, ruling FROM rulings ORDER BY number"
_GAMES = """SELECT row, id, replaced_by, names, totals, ranks, faults, forfeits, thinking,
    questions, digest, zstd FROM games LEFT JOIN transcripts USING (row)
    WHERE row >= ? ORDER BY row LIMIT ?"""
_LOWEST_ROW = -(1 << 63)
_STATEMENT = re.compile(
    r"mt-referee event 1\ndate (\S+)\nfacts .*\nrulings ([0-9]{1,18}) .*\ngames ([0-9]{1,18}) .*\n"
)
_CHANGED = {
    "facts": "the seed, the settings or the announced result",
    "rulings": "the rulings",
    "games": "the games",
}


class Signed(NamedTuple):
    """A statement whose signature is right, and which is true of the file."""

    #: The key's fingerprint.
    key: str
    #: By the signer's own clock.
    date: str
    rulings: int
    games: int


class _Rows:
    def __init__(self, rows: Iterable[tuple[Any, ...]] = ()) -> None:
        self._count = 0
        self._hash = sha256()
        for row in rows:
            self.add(row)

    def add(self, row: tuple[Any, ...]) -> None:
        self._count += 1
        self._hash.update(json.dumps(row, separators=(",", ":"), default=_blob).encode() + b"\n")

    def __str__(self) -> str:
        return f"{self._count} {self._hash.hexdigest()}"


def _blob(data: bytes) -> list[str]:
    return [sha256(data).hexdigest()]


class Statement:
    """Hashes each game once, however often the file is signed."""

    def __init__(self, db: Database, schema: Iterable[str]) -> None:
        self._db = db
        self._tables = {text for text in schema if text.startswith("CREATE TABLE")}
        self.forget_games()

    def forget_games(self) -> None:
        """For after a game's row has been changed."""
        self._games = _Rows()
        self._next_row = _LOWEST_ROW

    def sign(self, key: SigningKey) -> dict[str, str]:
        """The value of `FACT` for the file as it is now."""
        text = self._text(timestamp())
        lines = key.sign(EVENT_NAMESPACE, text.encode())
        return {"statement": text, "signature": "\n".join(lines) + "\n"}

    def is_current(self, key: str) -> bool:
        """A quick `check` for a writer: this key signed the file, and nothing has been added."""
        with suppress(BadSignature):
            signed, text = self._stored()
            return signed.key == key and text == self._text(signed.date)
        return False

    def check(self) -> Signed:
        """Hold `FACT` against the file, but for `later_games`. Raises BadSignature."""
        signed, text = self._stored()
        self._check_structure()
        self.forget_games()
        actual = self._text(signed.date, signed.games).splitlines()
        changed = [_CHANGED[line.split()[0]] for line in actual if line not in text.splitlines()]
        if changed:
            raise BadSignature(f"does not match: {' and '.join(changed)} changed after the signing")
        return signed

    def later_games(self) -> list[tuple[Any, ...]]:
        """The rows that were stored after the statement just checked, from `id` to `digest`."""
        return [row[1:-1] for row in self._db.execute(_GAMES, (self._next_row, -1))]

    def _stored(self) -> tuple[Signed, str]:
        query = f"SELECT CAST(value AS BLOB) FROM facts WHERE key = '{FACT}'"
        try:
            stored = json.loads(self._db.execute(query).fetchone()[0])
            text, signature = stored["statement"], stored["signature"]
            key = signer_of(signature, EVENT_NAMESPACE, text.encode("ascii"))
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            raise BadSignature("cannot be read") from None
        if (found := _STATEMENT.fullmatch(text)) is None:
            raise BadSignature("is of a later format; upgrade mt-referee")
        return Signed(key, found[1], int(found[2]), int(found[3])), text

    def _text(self, date: str, most_games: int = -1) -> str:
        for row in self._db.execute(_GAMES, (self._next_row, most_games)):
            self._games.add(row)
            self._next_row = row[0] + 1
        facts, rulings = (_Rows(self._db.execute(query)) for query in (_FACTS, _RULINGS))
        lines = ["mt-referee event 1", f"date {date}", f"facts {facts}", f"rulings {rulings}"]
        return "\n".join([*lines, f"games {self._games}", ""])

    def _check_structure(self) -> None:
        """Another schema or a doctored index could show other queries other rows."""
        found = self._db.execute("SELECT type, sql FROM sqlite_master").fetchall()
        if (
            any(kind not in ("table", "index") for kind, _ in found)
            or not self._tables <= {text for _, text in found}
            or self._db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",)
        ):
            raise BadSignature("does not match: the file's tables changed after the signing")
