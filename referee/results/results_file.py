"""The results file: an event's settings, games, transcripts and rulings, in SQLite."""

import json
import os
import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from enum import StrEnum
from typing import Any, Self

from mexican_train.engine.errors import InputError, NotVerified, RefereeError
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.results.database import Database
from mexican_train.referee.results.jobs import JobResult, stated_result
from mexican_train.referee.results.statement import EVENT_NAMESPACE, FACT, Signed, Statement
from mexican_train.referee.signing.games import has_signature, stored_game_signer, with_signature
from mexican_train.referee.signing.signers import Signers
from mexican_train.referee.signing.sshsig import BadSignature, SigningKey
from mexican_train.referee.system.host import default_file_mode
from mexican_train.referee.system.locks import Claim

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SCHEMA_VERSION = 1
# The same tables, in a file that a reader of version 1 would spoil by ignoring one of these facts.
_GUARDED_VERSION = 2
_LEAGUE = "league"
#: Says that every save was signed, so that no game may follow those of the statement.
_SAVES_SIGNED = "every_save_signed"
_GUARDED_FACTS = (FACT, "beacon", _LEAGUE)
_APPLICATION_ID = int.from_bytes(b"MTRF")
_MAX_TRANSCRIPT = 128 << 20
_PRIVATE = 0o600
_MAX_NUMBER = 1 << 63
_LISTS = ("names", "totals", "ranks", "faults", "forfeits", "thinking", "questions")

#: Who signed each file that has been checked, by its `_stamp`. A command may open one many times.
_signers_found: dict[object, str | None] = {}
_COARSEST_FILE_CLOCK = 2.0

_SCHEMA = (
    "CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    f"""CREATE TABLE games (
        row INTEGER PRIMARY KEY,
        id INTEGER NOT NULL,
        replaced_by INTEGER NOT NULL DEFAULT 0,
        {", ".join(f"{name} TEXT NOT NULL" for name in _LISTS)},
        digest TEXT NOT NULL,
        UNIQUE (replaced_by, id))""",
    "CREATE TABLE transcripts (row INTEGER PRIMARY KEY REFERENCES games, zstd BLOB NOT NULL)",
    "CREATE TABLE rulings (number INTEGER PRIMARY KEY, ruling TEXT NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {SCHEMA_VERSION}",
)
_COLUMNS = f"id, {', '.join(_LISTS)}, digest"
_INSERT = f"INSERT INTO games ({_COLUMNS}) VALUES (?, {'?, ' * len(_LISTS)}?)"


class ContestKind(StrEnum):
    TOURNAMENT = "tournament"
    COMPARE = "compare"
    TUNE = "tune"


class ResultsFile:
    """Opens a file to read, or to write with nobody else writing.

    A file that is written may be new: then `kind` is empty until `begin`. Every change is on the
    disk when its method returns, except that `add` may leave a few games `unsaved`.

    A file whose signature fails raises NotVerified, so nothing is shown or used that it does not
    cover. Only an audit, which reports that among its findings, opens it `unchecked`.
    """

    def __init__(
        self, path: str, *, write: bool = False, create: bool = False, unchecked: bool = False
    ) -> None:
        self.path = path
        #: A `ContestKind`, unless a later release wrote the file.
        self.kind = ""
        self.seed = ""
        #: Everything that the games depend on, as JSON values.
        self.settings: dict[str, Any] = {}
        options = zstd.CompressionParameter
        self._compressor = zstd.ZstdCompressor(
            options={options.compression_level: 1, options.checksum_flag: 1}
        )
        #: The ids of the games that may be unsaved.
        self._newest: set[int] = set()
        self._is_open = False
        self._key: SigningKey | None = None
        #: The fingerprint of the key whose signature has been checked or made.
        self.signed_by: str | None = None
        with ExitStack() as stack, self._guarded():
            self._connect(stack, write or create, create, unchecked)
            self._closing = stack.pop_all()
        self._is_open = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._guarded():
            self._closing.close()

    def begin(self, kind: ContestKind, seed: str, settings: Mapping[str, Any]) -> None:
        """Make a new file that of an event. Until `conclude`, only its owner may read the seed."""
        with self._guarded():
            self._set_mode(_PRIVATE)
            with self._change():
                for statement in _SCHEMA:
                    self._db.change(statement)
                for key, value in {"kind": kind, "seed": seed, "settings": settings}.items():
                    self._put_fact(key, value)
            self._read_facts()

    def conclude(self, outcome: Mapping[str, Any]) -> None:
        """Keep what the event showed. It is over, so the file holds no more secrets."""
        self.set_fact("outcome", outcome)
        self._set_mode(default_file_mode())

    def fact(self, key: str) -> Any:
        """A value that `set_fact` stored, or None."""
        with self._guarded():
            row = self._db.execute("SELECT value FROM facts WHERE key = ?", (key,)).fetchone()
            return row and json.loads(row[0])

    def set_fact(self, key: str, value: object) -> None:
        with self._guarded(), self._change():
            self._put_fact(key, value)

    # Signing

    def sign_with(self, key: SigningKey | None) -> None:
        """Have every change signed. Raises InputError if the file would end up partly signed."""
        if self.signed_by not in (None, key and key.fingerprint):
            raise InputError(
                f"{self.path} is signed with the key {self.signed_by}; "
                "give that key with --sign KEY"
            )
        is_first = key is not None and self.signed_by is None and bool(self.kind)
        if is_first and (self.count() or self.rulings()):
            raise InputError(
                f"{self.path} was begun unsigned, so a signature could not vouch for all of it; "
                "leave out --sign, or choose another --db"
            )
        self._key = key
        if is_first:
            with self._guarded(), self._change():
                pass

    def signature(self) -> Signed | None:
        """Who signed the file as it is, or None if it is unsigned. Raises BadSignature."""
        with self._guarded():
            if not self._has_fact(FACT):
                if self._has_fact(_SAVES_SIGNED) or self._has_signed_game():
                    raise BadSignature("has been removed")
                return None
            signed = self._statement.check()
            for id, replaced_by, *columns in self._statement.later_games():
                if replaced_by or not self._is_later_game(id, columns, signed.key):
                    raise BadSignature(
                        f"does not match: game {id} was put in or changed after the signing"
                    )
            if self._db.execute("PRAGMA foreign_key_check(transcripts)").fetchall():
                raise BadSignature("does not match: a transcript has lost its game")
        return signed

    def require_signer(self, signers: Signers | None) -> None:
        if signers and (problem := signers.problem(self.signed_by, EVENT_NAMESPACE)):
            raise NotVerified(f"{self.path} fails --signer: {problem}")

    def _checked_signer(self) -> str | None:
        try:
            signed = self.signature()
        except BadSignature as error:
            raise NotVerified(
                f"the signature of {self.path} {error}. Nothing in it is used; get another copy."
            ) from None
        return signed and signed.key

    def _has_signed_game(self) -> bool:
        """A file has all of its games signed or none, so the first and the last are enough."""
        ends = "(SELECT min(row) FROM games), (SELECT max(row) FROM games)"
        query = f"SELECT id, replaced_by FROM games WHERE row IN ({ends})"
        for id, replaced_by in self._db.execute(query).fetchall():
            with suppress(InputError):  # A damaged transcript is reported where it is needed.
                if has_signature(self.transcript(id, replaced_by) or b""):
                    return True
        return False

    def _is_later_game(self, id: int, columns: list[Any], key: str) -> bool:
        """Release 0.1 signed a run's games one by one, and the file only when the run stopped."""
        if self._has_fact(_SAVES_SIGNED) or self.fact("outcome") is not None:
            return False
        with suppress(InputError, ValueError):
            text = self.transcript(id) or b""
            if stored_game_signer(text) == key and f"\n~ tag game {id}\n".encode() in text:
                return columns == _columns(stated_result(id, text.decode()))
        return False

    @contextmanager
    def _signing(self) -> Iterator[None]:
        """Around every save, so that a change and its signature are kept together."""
        due = self.signed_by
        # What another program has changed meanwhile must not be signed for.
        if due and not self._statement.is_current(due) and self._checked_signer() != due:
            raise NotVerified(f"{self.path} was replaced while it was in use")
        yield
        if self._key is not None:
            self._put_fact(_SAVES_SIGNED, True)
            self._put_fact(FACT, self._statement.sign(self._key))

    # Games

    def add(self, result: JobResult) -> None:
        """Keep a finished game and its transcript: both or neither."""
        text = result.transcript
        if self._key is not None:
            text = with_signature(text, self._key)
        packed = self._compressor.compress(text, zstd.ZstdCompressor.FLUSH_FRAME)
        if not self.unsaved:
            self._newest.clear()
        self._newest.add(result.id)
        with self._guarded():
            self._db.save_soon(
                (_INSERT, (result.id, *_columns(result))),
                ("INSERT INTO transcripts VALUES (last_insert_rowid(), ?)", (packed,)),
            )

    @property
    def unsaved(self) -> int:
        """How many of the last games that were added a crash would lose. They must not be shown
        as counted. Reading the file, except with `has`, saves them first."""
        return len(self._db.unsaved)

    def count(self) -> int:
        with self._guarded():
            query = "SELECT count(*) FROM games WHERE replaced_by = 0"
            return int(self._db.execute(query).fetchone()[0])

    def count_set_aside(self) -> int:
        with self._guarded():
            query = "SELECT count(*) FROM games WHERE replaced_by != 0"
            return int(self._db.execute(query).fetchone()[0])

    def has(self, id: int) -> bool:
        with self._guarded():
            query = "SELECT 1 FROM games WHERE replaced_by = 0 AND id = ?"
            return id in self._newest or bool(self._db.read_saved(query, (id,)))

    def games(self, replaced_by: int = 0) -> Iterator[JobResult]:
        """The games by id, without their transcripts; or the one that a ruling had replayed."""
        query = f"SELECT {_COLUMNS} FROM games WHERE replaced_by = ? ORDER BY id"
        with self._guarded():
            for id, *lists, digest in self._db.execute(query, (replaced_by,)):
                yield _read_game(id, lists, digest, self.settings["players"])

    def transcript(self, id: int, replaced_by: int = 0) -> bytes | None:
        query = "SELECT zstd FROM games JOIN transcripts USING (row) WHERE replaced_by=? AND id=?"
        with self._guarded():
            row = self._db.execute(query, (replaced_by, id)).fetchone()
            if row is None:
                return None
            decompressor = zstd.ZstdDecompressor()
            text = decompressor.decompress(row[0], _MAX_TRANSCRIPT)
            if not decompressor.eof:
                raise ValueError(f"the transcript of game {id} has no end")
            return text

    # Rulings

    def rulings(self) -> list[dict[str, Any]]:
        """In the order in which they were made. They are numbered from 1."""
        with self._guarded():
            rows = self._db.execute("SELECT ruling FROM rulings ORDER BY number")
            rulings = [json.loads(text) for (text,) in rows]
            for ruling in rulings:
                if "settings" in ruling:
                    _check_bot(ruling["settings"])
            return rulings

    def add_ruling(self, ruling: Mapping[str, Any], replay: Iterable[int] = ()) -> None:
        """Record a ruling. The games to `replay` are set aside, so that they are due again."""
        with self._guarded(), self._change():
            insert = "INSERT INTO rulings (ruling) VALUES (?)"
            number = self._db.change(insert, (json.dumps(ruling),)).lastrowid
            update = "UPDATE games SET replaced_by = ? WHERE replaced_by = 0 AND id = ?"
            for id in replay:
                if self._db.change(update, (number, id)).rowcount:
                    self._statement.forget_games()
            self._newest.clear()
            self._reopen()

    def league_changes(self) -> list[dict[str, Any]]:
        """How a league has grown, oldest first."""
        with self._guarded():
            changes = list(self.fact(_LEAGUE) or [])
            for change in changes:
                for bot in dict(dict(change).get("joined", {})).values():
                    _check_bot(bot)
            return changes

    def add_league_change(self, change: Mapping[str, Any]) -> None:
        changes = [*self.league_changes(), change]
        with self._guarded(), self._change():
            self._put_fact(_LEAGUE, changes)
            self._reopen()

    def damaged(self, cause: str) -> InputError:
        return InputError(f"{self.path} is damaged ({cause}); use another copy")

    # Plumbing

    def _connect(self, stack: ExitStack, write: bool, create: bool, unchecked: bool) -> None:
        real = os.path.realpath(self.path)
        if os.path.exists(real) and not os.path.isfile(real):
            raise InputError(f"{self.path} is not a file; give the name of a results file")
        if not create:
            os.stat(real)
        if write:
            try:
                stack.callback(Claim(real + "-lock").release)
            except BlockingIOError:
                raise InputError(
                    f"{self.path} is in use by another run; wait for it, or choose another --db"
                ) from None
            if not os.path.exists(real):
                os.close(os.open(real, os.O_WRONLY | os.O_CREAT, _PRIVATE))
                stack.callback(self._remove_if_unused)
            # A save replaces the file, which its permissions would not prevent.
            os.close(os.open(real, os.O_WRONLY))
        stamp = _stamp(real)
        self._db = Database(real, write, self._signing)
        stack.callback(self._db.close)
        self._statement = Statement(self._db, _SCHEMA)
        if create and not self._db.execute("SELECT 1 FROM sqlite_master").fetchall():
            return
        self._check_version()
        if not unchecked:
            if write or stamp != _stamp(real):
                stamp = object()
            if stamp not in _signers_found:
                _signers_found[stamp] = self._checked_signer()
            self.signed_by = _signers_found[stamp]
        # A damaged index would hide games without an error. The transcripts are most of the file,
        # so they are gone through only before anything is written on top of them.
        for table in [""] if write else ["(facts)", "(games)", "(rulings)"]:
            found = self._db.execute(f"PRAGMA integrity_check{table}").fetchall()
            if found != [("ok",)]:
                raise ValueError(" ".join(found[0][0].split("\n")[:2]))
        self._read_facts()
        if write and self._db.execute("PRAGMA journal_mode").fetchall() == [("wal",)]:
            with self._db.transaction():
                pass  # An earlier release left it so, perhaps with games in its log.

    def _check_version(self) -> None:
        if self._db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise self._foreign()
        version = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version not in (SCHEMA_VERSION, _GUARDED_VERSION):
            raise InputError(
                f"{self.path} has schema version {version}, and this mt-referee reads up to "
                f"version {_GUARDED_VERSION}; upgrade mt-referee"
            )

    def _read_facts(self) -> None:
        self.kind, self.seed, self.settings = map(self.fact, ("kind", "seed", "settings"))
        if list(map(type, (self.kind, self.seed, self.settings))) != [str, str, dict]:
            raise ValueError("its settings are missing")
        if type(self.settings.get("players")) is not int:
            raise ValueError("its settings lack the number of players")
        if self.kind == ContestKind.TOURNAMENT and isinstance(self.settings.get("bots"), dict):
            for bot in self.settings["bots"].values():
                _check_bot(bot)

    def _remove_if_unused(self) -> None:
        if not self.kind:
            with suppress(OSError):
                os.unlink(os.path.realpath(self.path))

    def _reopen(self) -> None:
        """Games may be due again, so there is no outcome, and a seed may be a secret."""
        self._db.change("DELETE FROM facts WHERE key = 'outcome'")
        self._set_mode(_PRIVATE)

    def _set_mode(self, mode: int) -> None:
        with suppress(PermissionError):  # Some file systems have no permissions.
            os.chmod(self.path, mode)

    def _foreign(self) -> InputError:
        return InputError(f"{self.path} is not a results file of mt-referee; give another name")

    def _has_fact(self, key: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM facts WHERE key = ?", (key,)).fetchall())

    def _put_fact(self, key: str, value: object) -> None:
        self._db.change("REPLACE INTO facts VALUES (?, ?)", (key, json.dumps(value)))
        if key in _GUARDED_FACTS:
            self._db.change(f"PRAGMA user_version = {_GUARDED_VERSION}")

    @contextmanager
    def _change(self) -> Iterator[None]:
        """For every write but a new game."""
        if self._key is None:
            self.sign_with(None)
        with self._db.transaction():
            yield
        self.signed_by = self._key.fingerprint if self._key else None

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except NotVerified:
            raise
        except OSError as error:
            if self._is_open:
                raise self._unusable(describe_os_error(error)) from None
            raise InputError(f"cannot open {self.path}: {describe_os_error(error)}") from None
        except (sqlite3.Error, zstd.ZstdError, ValueError, TypeError, RecursionError) as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code == sqlite3.SQLITE_NOTADB:
                raise self._foreign() from None
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR):
                raise self.damaged(str(error)) from None
            raise self._unusable(str(error)) from None

    def _unusable(self, cause: str) -> RefereeError:
        return RefereeError(
            f"cannot use {self.path}: {cause}.\n"
            "The games in it are safe; put that right, and give the same command again."
        )


def _check_bot(settings: object) -> None:
    """Raises ValueError unless a bot's settings have what their readers count on."""
    match settings:
        case {"options": dict(), "sha256": list(), "clock": {"ms": int(), "increment": _}}:
            return
        case {"options": dict(), "sha256": list(), **rest} if "clock" not in rest:
            return
    raise ValueError("a bot's settings cannot be read")


def _stamp(path: str) -> object:
    """Two are equal only if the file cannot have changed between them."""
    found = os.stat(path)
    if time.time() - found.st_ctime < _COARSEST_FILE_CLOCK or os.path.exists(path + "-wal"):
        return object()
    return found.st_dev, found.st_ino, found.st_ctime_ns


def _columns(result: JobResult) -> list[str | None]:
    """Those after the id."""
    return [*map(json.dumps, result[1 : 1 + len(_LISTS)]), result.digest]


def _read_game(id: object, lists: list[str], digest: object, seats: int) -> JobResult:
    """Raises ValueError or TypeError for a row that no game could have left."""
    if type(id) is not int or type(digest) is not str:
        raise ValueError("a game lacks its number or its digest")
    names, *figures = map(tuple, json.loads(f"[{','.join(lists)}]"))
    totals, ranks, faults, forfeits, thinking, questions = figures
    numbers = sum(figures, ())
    if (
        set(map(len, (names, totals, ranks, faults, thinking, questions))) != {seats}
        or set(map(type, names)) != {str}
        or set(map(type, numbers)) != {int}
        or max(map(abs, numbers)) >= _MAX_NUMBER
        or not all(0 <= seat < seats for seat in forfeits)
    ):
        raise ValueError(f"game {id} does not fit a table of {seats}")
    return JobResult(id, names, totals, ranks, faults, forfeits, thinking, questions, digest)
