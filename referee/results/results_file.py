"""The one reader and writer of results files: a competition's settings, games and rulings."""

import json
import os
import re
import sqlite3
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Self, TypeVar

import msgspec

from mexican_train.engine.errors import InputError, NotVerified, RefereeError
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.results import earlier, waiting
from mexican_train.referee.results.beacon import Beacon
from mexican_train.referee.results.database import LOCK, Database
from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.results.plan import TournamentPlan
from mexican_train.referee.results.records import (
    SETTINGS,
    AnyRuling,
    Change,
    Facts,
    Settings,
    TournamentSettings,
    game_of,
)
from mexican_train.referee.results.statement import EVENT_NAMESPACE, FACT, Signed, Statement
from mexican_train.referee.signing.games import has_signature, with_signature
from mexican_train.referee.signing.signers import Signers
from mexican_train.referee.signing.sshsig import BadSignature, SigningKey
from mexican_train.referee.system.files import LockFile, open_file, require_writable
from mexican_train.referee.system.shell import relative
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.transcripts.replay import Replay

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SCHEMA_VERSION = 1
# The tables never changed. A higher version keeps out the readers that would spoil the file: those
# of version 1 know no signature or beacon, and those of version 2 no entrants or fresh deals.
_VERSION_FOR_FACT = {FACT: 2, "beacon": 2, "league": 3}
_VERSION_FOR_RULINGS = _LATEST_VERSION = 3
#: Says that every save was signed, so that no game may follow those of the statement.
_SAVES_SIGNED = "every_save_signed"
_APPLICATION_ID = int.from_bytes(b"MTRF")
_MAX_TRANSCRIPT = 128 << 20
_LISTS = ("names", "totals", "ranks", "faults", "forfeits", "thinking", "questions")

#: Who signed each file that has been checked, by its `_stamp`. A command may open one many times.
_signers_found: dict[object, str | None] = {}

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


Kind = TypeVar("Kind", bound=Settings)
Decoded = TypeVar("Decoded")


class ResultsFile:
    """Opens a file to read, or to write with nobody else writing.

    A file that is written may be new: then `kind` is empty until `begin`. Every change is on the
    disk when its method returns, except that `add` may leave a few games `unsaved`.

    Opening it decodes all but the games, and applies the rulings, or raises InputError.

    A file whose signature fails raises NotVerified, so nothing is shown or used that it does not
    cover. Only an audit, which reports that among its findings, opens it `unchecked`.
    """

    #: A new file has none.
    settings: Settings

    def __init__(
        self, path: str, *, write: bool = False, create: bool = False, unchecked: bool = False
    ) -> None:
        self.path = path
        #: A `CompetitionKind`, unless a later release wrote the file.
        self.kind = ""
        self.seed = ""
        self.facts = Facts()
        #: In the order in which they were made. They are numbered from 1.
        self.rulings: list[AnyRuling] = []
        self._plan: TournamentPlan | None = None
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

    def begin(self, seed: str, settings: Settings) -> None:
        """Put a competition in a new file. Until `conclude`, only its owner may read the seed."""
        with self._guarded():
            self._db.set_private(True)
        with self._change():
            for statement in _SCHEMA:
                self._db.change(statement)
            self._put_facts({"kind": settings.kind, "seed": seed, "settings": settings})

    def conclude(self, outcome: Mapping[str, Any]) -> None:
        """Keep what the competition showed. It is over, so the file holds no more secrets."""
        self.set_fact("outcome", outcome)
        self._db.set_private(False)

    def set_fact(self, key: str, value: object) -> None:
        self.set_facts({key: value})

    def set_facts(self, facts: Mapping[str, object]) -> None:
        """All or none."""
        with self._change():
            self._put_facts(facts)

    def set_title(self, title: str | None) -> None:
        """None leaves it as it is."""
        if title not in (None, self.facts.title):
            self.set_fact("title", title)

    def stored(self, key: str) -> Any:
        """A fact's JSON as it is, or None. Hashes are made from this, and all else uses `facts`."""
        with self._guarded():
            row = self._db.execute("SELECT value FROM facts WHERE key = ?", (key,)).fetchone()
            return row and json.loads(row[0])

    def stored_rulings(self) -> list[Any]:
        with self._guarded():
            return list(map(json.loads, self._column("SELECT ruling FROM rulings ORDER BY number")))

    # What the records say

    def settings_of(self, kind: type[Kind]) -> Kind:
        if not isinstance(self.settings, kind):
            raise InputError(
                f"{self.path} has other settings: it is of `{self.kind}`, not `{kind.kind}`.\n"
                "Choose another --db to start afresh."
            )
        return self.settings

    @property
    def plan(self) -> TournamentPlan:
        """Each change to the file makes a new one."""
        if self._plan is None:
            raise InputError(f"{self.path} is of `{self.kind}`; give a tournament's file")
        return self._plan

    def draft_plan(self) -> TournamentPlan:
        """A copy of the plan, to which rulings and changes may be applied before they are kept."""
        return TournamentPlan(self.plan.settings, self.rulings, self.facts)

    @property
    def is_committed(self) -> bool:
        return self.facts.salt is not None

    @property
    def is_concluded(self) -> bool:
        return self.facts.outcome is not None

    @property
    def beacon(self) -> Beacon | None:
        source = self.facts.beacon
        return None if source is None else Beacon(source, self.facts.beacon_value)

    def conditions(self) -> Conditions:
        """How its bots were started, with the sandbox under which they last were, if ever.

        A league's entry is a stranger's in the games before it was confined too.
        """
        sandboxes = self._plan.sandboxes if self._plan else [self.settings.sandbox]
        limits = next(filter(None, reversed(sandboxes)), None)
        return Conditions(limits.as_sandbox() if limits else None, self.settings.startup_time)

    def folders(self) -> list[str]:
        """Where the bots were given, and then what the sandbox showed them. A stranger's file
        could name any, so they are only for showing."""
        home = os.path.dirname(os.path.realpath(self.path))
        paths = [os.path.normpath(os.path.join(home, each)) for each in self.facts.folders or "."]
        # Even to look for a folder on another machine, Windows would sign in there.
        near = re.compile(f"|[a-z]:|{re.escape(os.path.splitdrive(home)[0])}", re.IGNORECASE)
        return [each if near.fullmatch(os.path.splitdrive(each)[0]) else home for each in paths]

    def set_folders(self, folders: Sequence[str]) -> None:
        home = os.path.dirname(os.path.realpath(self.path))
        paths = [relative(os.path.realpath(each), home) for each in folders]
        if paths != (self.facts.folders or ["."]):
            self.set_fact("folders", paths)

    # Signing

    def sign_with(self, key: SigningKey | None) -> None:
        """Have every change signed. Raises InputError if the file would end up partly signed."""
        if self.signed_by not in (None, key and key.fingerprint):
            raise InputError(
                f"{self.path} is signed with the key {self.signed_by}; "
                "give that key with --sign KEY"
            )
        is_first = key is not None and self.signed_by is None and bool(self.kind)
        if is_first and (self.count() or self.rulings):
            raise InputError(
                f"{self.path} was begun unsigned, so a signature could not vouch for all of it; "
                "leave out --sign, or choose another --db"
            )
        self._key = key
        if is_first:
            with self._change():
                pass

    def signature(self) -> Signed | None:
        """Who signed the file as it is, or None if it is unsigned. Raises BadSignature."""
        with self._guarded():
            if not self.claims_signature():
                if self._has_fact(_SAVES_SIGNED) or self._has_signed_game():
                    raise BadSignature("has been removed")
                return None
            signed = self._statement.check()
            for id, replaced_by, *columns in self._statement.later_games():
                if replaced_by or not self._is_later_game(id, columns, signed.key):
                    raise BadSignature(
                        f"does not match: game {id} was put in or changed after the signing"
                    )
            if self._column("PRAGMA foreign_key_check(transcripts)"):
                raise BadSignature("does not match: a transcript has lost its game")
        return signed

    def claims_signature(self) -> bool:
        return self._has_fact(FACT)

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
        if not self._has_fact(_SAVES_SIGNED) and self.stored("outcome") is None:
            with suppress(InputError, ValueError):
                game = earlier.game_signed_by_itself(id, self.transcript(id) or b"", key)
                return game is not None and columns == _columns(game)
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
            self._put_facts({_SAVES_SIGNED: True})  # First, so that the statement covers it.
            self._put_facts({FACT: self._statement.sign(self._key)})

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
        return int(self._column("SELECT count(*) FROM games WHERE replaced_by = 0")[0])

    def count_set_aside(self) -> int:
        return int(self._column("SELECT count(*) FROM games WHERE replaced_by != 0")[0])

    def has(self, id: int) -> bool:
        with self._guarded():
            query = "SELECT 1 FROM games WHERE replaced_by = 0 AND id = ?"
            return id in self._newest or bool(self._db.read_saved(query, (id,)))

    def ids(self) -> set[int]:
        return set(self._column("SELECT id FROM games WHERE replaced_by = 0"))

    def games(self, replaced_by: int = 0) -> Iterator[JobResult]:
        """The games by id, without their transcripts; or the one that a ruling had replayed."""
        query = f"SELECT {_COLUMNS} FROM games WHERE replaced_by = ? ORDER BY id"
        with self._guarded():
            for id, *lists, digest in self._db.execute(query, (replaced_by,)):
                row = [id, *json.loads(f"[{','.join(lists)}]"), digest]
                yield game_of(row, self.settings.players)

    def counting_games(self, plan: TournamentPlan | None = None) -> Iterator[JobResult]:
        """The games that count: under the file's own plan, or under a draft."""
        plan = plan or self._plan
        for game in self.games():
            lineup = game.lineup
            if not (plan.bots.keys() >= set(lineup) if plan else self.settings.fits(game)):
                raise self.damaged(f"game {game.id} does not fit the competition")
            if plan is None or plan.counts(game.id, lineup):
                yield game

    def progress(self, plan: TournamentPlan) -> tuple[int, int]:
        """How many of the games that count are in the file, and how many are due."""
        if not self.kind:
            played = 0
        elif plan.disqualified:
            played = sum(1 for _ in self.counting_games(plan))
        else:
            played = self.count() - sum(map(self.has, plan.void | plan.dropped))
        return played, plan.total() - played

    def replay(self, game: int) -> Replay:
        """A game played through the rules again, whether or not it verifies."""
        try:
            return Replay((self.transcript(game) or b"").decode()).run()
        except ValueError as error:
            raise self.damaged(f"game {game}: {error}") from None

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

    def add_ruling(self, ruling: AnyRuling) -> None:
        """The games that it sets aside are due again."""
        with self._change():
            insert = "INSERT INTO rulings (ruling) VALUES (?)"
            number = self._db.change(insert, (json.dumps(ruling.as_dict()),)).lastrowid
            update = "UPDATE games SET replaced_by = ? WHERE replaced_by = 0 AND id = ?"
            for id in ruling.set_aside():
                if self._db.change(update, (number, id)).rowcount:
                    self._statement.forget_games()
            self._newest.clear()
            self._need_version(_VERSION_FOR_RULINGS)
            self._reopen()

    def add_league_change(self, change: Change) -> None:
        with self._change():
            self._put_facts({"league": [*(self.stored("league") or []), change]})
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
                stack.callback(_lock(real).release)
            except BlockingIOError:
                raise InputError(
                    f"{self.path} is in use by another run; wait for it, or choose another --db"
                ) from None
            if not os.path.exists(real):
                os.close(open_file(real, os.O_WRONLY | os.O_CREAT, private=True))
                stack.callback(self._remove_if_unused)
            require_writable(real)
        stamp = _stamp(real)
        self._db = Database(real, write, self._signing)
        stack.callback(self._db.close)
        self._statement = Statement(self._db, _SCHEMA)
        if create and not self._column("SELECT 1 FROM sqlite_master"):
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
            if (found := self._column(f"PRAGMA integrity_check{table}")) != ["ok"]:
                raise ValueError(" ".join(found[0].split("\n")[:2]))
        try:
            self._read_records()
        except ValueError:
            if unchecked:
                self._checked_signer()  # If it was edited after the signing, that is the cause.
            raise
        if write and self._column("PRAGMA journal_mode") == ["wal"]:
            with self._db.transaction():
                pass  # An earlier release left it so, perhaps with games in its log.

    def _check_version(self) -> None:
        if self._column("PRAGMA application_id") != [_APPLICATION_ID]:
            raise self._foreign()
        [version] = self._column("PRAGMA user_version")
        if not SCHEMA_VERSION <= version <= _LATEST_VERSION:
            raise InputError(
                f"{self.path} has schema version {version}, and this mt-referee reads up to "
                f"version {_LATEST_VERSION}; upgrade mt-referee"
            )

    def _read_records(self) -> None:
        rows = self._db.execute("SELECT key, value FROM facts WHERE key != ?", (FACT,))
        facts = earlier.lifted_facts({key: json.loads(value) for key, value in rows})
        numbered = [re.fullmatch("generation ([0-9]{1,9})", str(key)) for key in facts]
        facts["generations"] = {int(each[1]): facts[each[0]] for each in numbered if each}
        kind, seed = (_decoded(facts.get(key), str, key) for key in ("kind", "seed"))
        seed.encode("utf-8", "surrogateescape")  # As for a deal, so that a damaged one fails here.
        self.settings = _decoded(facts.get("settings"), SETTINGS.get(kind, Settings), "settings")
        self.facts = _decoded(facts, Facts, "facts")
        rulings = list(map(earlier.lifted_ruling, self.stored_rulings()))
        self.rulings = _decoded(rulings, list[AnyRuling], "rulings")
        if isinstance(self.settings, TournamentSettings):
            self._plan = TournamentPlan(self.settings, self.rulings, self.facts)
        self.kind, self.seed = kind, seed

    def _remove_if_unused(self) -> None:
        if not self.kind:
            with suppress(OSError):
                os.unlink(os.path.realpath(self.path))

    def _reopen(self) -> None:
        """Games may be due again, so there is no outcome, and a seed may be a secret."""
        self._db.change("DELETE FROM facts WHERE key = 'outcome'")
        self._db.set_private(True)

    def _foreign(self) -> InputError:
        return InputError(f"{self.path} is not a results file of mt-referee; give another name")

    def _column(self, query: str, *values: object) -> list[Any]:
        with self._guarded():
            return [row[0] for row in self._db.execute(query, values)]

    def _has_fact(self, key: str) -> bool:
        return bool(self._column("SELECT 1 FROM facts WHERE key = ?", key))

    def _put_facts(self, facts: Mapping[str, object]) -> None:
        for key, value in facts.items():
            text = json.dumps(value, default=msgspec.to_builtins)
            self._db.change("REPLACE INTO facts VALUES (?, ?)", (key, text))
            self._need_version(_VERSION_FOR_FACT.get(key, SCHEMA_VERSION))

    def _need_version(self, version: int) -> None:
        if version > self._column("PRAGMA user_version")[0]:
            self._db.change(f"PRAGMA user_version = {version}")

    @contextmanager
    def _change(self) -> Iterator[None]:
        """For every write but a new game."""
        if self._key is None:
            self.sign_with(None)
        with self._guarded(), self._db.transaction():
            yield
            self._read_records()  # So nothing is kept that could not be read again.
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
        except msgspec.ValidationError as error:
            raise self.damaged(f"a game cannot be read: {error}") from None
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


def _decoded(stored: object, kind: type[Decoded], what: str) -> Decoded:
    try:
        return msgspec.convert(stored, kind)
    except msgspec.ValidationError as error:
        raise ValueError(f"its {what} cannot be read: {error}") from None


def _lock(path: str) -> LockFile:
    """A reader has the lock for a moment when it puts a waiting save in place."""
    for _ in range(10):
        with suppress(BlockingIOError):
            return LockFile(path + LOCK)
        time.sleep(0.05)
    raise BlockingIOError


def _stamp(path: str) -> object:
    """Two are equal only if the file cannot have changed between them."""
    found = os.stat(path)
    # On Windows, ctime is when the file was made.
    is_recent = time.time() - max(found.st_ctime, found.st_mtime) < waiting.COARSEST_FILE_CLOCK
    if is_recent or os.path.exists(path + "-wal") or waiting.saves_beside(path):
        return object()
    return found.st_dev, found.st_ino, found.st_ctime_ns, found.st_mtime_ns


def _columns(result: JobResult) -> list[str | None]:
    """Those after the id."""
    return [*map(json.dumps, result[1 : 1 + len(_LISTS)]), result.digest]
