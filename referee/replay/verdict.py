"""One answer for any file: a transcript, a damaged one or a typed game."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from mexican_train.engine.errors import InputError, NotVerified
from mexican_train.protocol.match import Match
from mexican_train.protocol.transcript import (
    FROM_TAG,
    DamagedHeader,
    TranscriptError,
    numbered_lines,
)
from mexican_train.referee.common.findings import Claim, Finding, findings_as_json
from mexican_train.referee.common.rules_file import choose_rules
from mexican_train.referee.common.seat_names import find_seat
from mexican_train.referee.common.summary import summarise
from mexican_train.referee.signing.games import GAME_NAMESPACE, SIGNER_TAG
from mexican_train.referee.transcripts.discrepancy import Discrepancy
from mexican_train.referee.transcripts.excerpt import Excerpt, is_excerpt
from mexican_train.referee.transcripts.mail import unpack
from mexican_train.referee.transcripts.moments import Moment, moments_of, seen_by, turn_of
from mexican_train.referee.transcripts.pasted_position import is_position
from mexican_train.referee.transcripts.replay import Replay, read_log
from mexican_train.referee.transcripts.status import Status
from mexican_train.referee.transcripts.versions import Versions, compare_versions, playing_of
from mexican_train.referee.typed.game import UNCHECKED, TypedGame
from mexican_train.referee.typed.text import is_typed, lines_among


def findings_of(game: Replay | TypedGame, matching: Collection[str] = ()) -> list[Finding]:
    """`matching` has those of `signer`, `seal`, `receipt` and `commit` that were given and hold."""
    if game.status == Status.FAILED:
        return []
    if isinstance(game, TypedGame):
        return game.findings
    extent = "" if game.status == Status.VERIFIED else ", as far as they go"
    text = f"The deals, moves and scores follow from the seed and the rules{extent}."
    findings = [Finding(Claim.RULES, True, text), *_origin(game, matching), *_deals(matching)]
    if FROM_TAG in game.header.tags:
        text = "Who made the first moves. They were copied from another game."
        findings.append(Finding(Claim.BEGINNING, False, text))
    return findings


def _origin(replay: Replay, matching: Collection[str]) -> Iterator[Finding]:
    if "signer" in matching:
        text = f"The holder of the key that was given as --signer signed it: {replay.signed_by}"
        yield Finding(Claim.SIGNER, True, text)
    if "signer" in matching or "seal" in matching:
        since = "it was signed" if "signer" in matching else "the seal that you gave was made"
        text = f"No line has changed since {since}, names and times included."
        yield Finding(Claim.NAMES, True, text)
    else:
        yield _names_in_doubt(replay)
    if "receipt" in matching:
        text = "Seat by seat, the moves, faults and scores are those of your receipt's game."
        yield Finding(Claim.PLAYED, True, text)
    elif "signer" not in matching and "seal" not in matching:
        text = "That this game was really played: anyone can write a consistent file."
        if replay.status == Status.VERIFIED:
            text += " A bot's --receipt would settle it."
            yield Finding(Claim.PLAYED, False, text, ("--receipt",))
        else:
            yield Finding(Claim.PLAYED, False, text)


def _names_in_doubt(replay: Replay) -> Finding:
    options: tuple[str, ...] = ("--seal",)
    remedy = "It is not signed, so only the --seal from whoever ran it would settle that."
    if replay.match.seal is None:
        options, remedy = (), "Only the whole file could settle that."
    elif replay.signed_by is not None:
        options = ("--signer", "--seal")
        remedy = (
            f"It is signed with the key {replay.signed_by}, which could be anyone's. "
            "Give --signer with the organiser's public key."
        )
    elif SIGNER_TAG in replay.header.tags:
        options = ("--signer", "--seal")
        remedy = "Its signature has been cut off. Get the whole file, and give --signer."
    return Finding(Claim.NAMES, False, f"Who sat in each seat, and the times. {remedy}", options)


def _deals(matching: Collection[str]) -> Iterator[Finding]:
    doubt = "That the organiser did not pick the deals. Only a contest's beacon shows that."
    if "commit" in matching:
        text = "The deals were fixed before the first move, when your commit was sent."
        yield Finding(Claim.DEALS_FIXED, True, text)
        yield Finding(Claim.DEALS_UNPICKED, False, doubt)
    else:
        text = f"{doubt} A bot's --commit shows that they were fixed before the first move."
        yield Finding(Claim.DEALS_UNPICKED, False, text)


if TYPE_CHECKING:
    from mexican_train.referee.signing.signers import Signers

_HAS_RULES = "a transcript holds its own rules; --rules and --rule are for typed games"
_NO_GAME = (
    "this is not a transcript, which begins with `mtlog`, nor a typed game, which "
    "begins with `hand`, `players`, `rules`, `round` or a # comment"
)


class IsExcerpt(InputError):
    def __init__(self, excerpt: Excerpt) -> None:
        super().__init__(
            f"{excerpt.path} is an excerpt of a transcript, and proves nothing by itself; "
            "give `replay` the whole file together with it"
        )
        self.excerpt = excerpt


class IsPosition(InputError):
    def __init__(self, path: str, text: str) -> None:
        super().__init__(
            f"{path} has a `position` line and no game; `replay` takes it alone, or with --why"
        )
        self.text = text


class Verdict:
    """Raises InputError for a file that is no game. `base` and `settings` are a typed game's
    `--rules` and `--rule`. `text` stands for the file's, as that of one game of a results file."""

    def __init__(
        self,
        path: str,
        base: str | None = None,
        settings: tuple[str, ...] = (),
        text: str | None = None,
        game_number: int | None = None,
    ) -> None:
        self.path = path
        self.game_number = game_number
        self.name = path if game_number is None else f"{path}, game {game_number}"
        self.replay: Replay | None = None
        self.typed: TypedGame | None = None
        #: None if the header cannot be read.
        self.match: Match | None = None
        self.discrepancy: Discrepancy | None = None
        #: For each hash that was given: whether it matches, or None if the file stops before it.
        self.hashes: dict[str, bool | None] = {}
        #: Whether the key of `--signer` signed it, or None if none was given.
        self.signer_matches: bool | None = None
        self.signer_problem: str | None = None
        #: Whether its results file has a ruling that it does not count.
        self.is_void = False
        #: The seat whose knowledge it is narrowed to, if any.
        self.viewer: int | None = None
        #: The numbers of the lines around the game, which are not checked.
        self.left_out: list[int] = []
        #: What follows a line's number, if that does not count the lines of the file itself.
        self.counted_in = ""
        try:
            game = self._judge(read_log(path) if text is None else text, base, settings)
        except DamagedHeader as error:
            self.status = Status.UNFINISHED if error.cut_short else Status.FAILED
            self.discrepancy = Discrepancy(error.line or 1, error.found, error.reason)
        except TranscriptError as error:
            where = self.counted_in if error.line else ""
            raise InputError(f"{path}: {error}{where}") from None
        else:
            self.match, self.status, self.discrepancy = game.match, game.status, game.discrepancy

    def _judge(self, whole: str, base: str | None, settings: Sequence[str]) -> Replay | TypedGame:
        text, left_out, decoded = unpack(whole)
        if decoded is not None:
            whole, self.counted_in = decoded, " (as numbered in the decoded message)"
        self.left_out = list(left_out)
        number, first = next(numbered_lines(text), (None, ""))
        is_transcript = first.startswith("mtlog")
        if not is_transcript and is_position(text):
            raise IsPosition(self.path, text)
        if is_excerpt(text):
            raise IsExcerpt(Excerpt(self.path, text))
        if is_transcript:
            if base is not None or settings:
                raise TranscriptError(_HAS_RULES)
            self.replay = Replay(text).run()
            return self.replay
        if not is_typed(text):
            raise TranscriptError(_NO_GAME if first else "the file is empty", number)
        preset, changes = choose_rules(base, settings)
        self.typed = TypedGame(text, base and preset, changes, lines_among(whole, set(left_out)))
        self.left_out = sorted(self.left_out + self.typed.left_out)
        return self.typed

    @cached_property
    def moments(self) -> list[Moment]:
        if self.typed is not None:
            return self.typed.moments
        return [] if self.replay is None else moments_of(self.replay.text)

    def seen_by(self, seat: int | None) -> "Verdict":
        """A copy whose moments, JSON and line hold nothing that was hidden from the seat."""
        seen = copy(self)
        seen.viewer, seen.moments = seat, seen_by(self.moments, seat, self.typed is not None)
        return seen

    @property
    def origin(self) -> str | None:
        """Where the game's beginning was taken from, if it was."""
        return self.match.header.tags.get(FROM_TAG) if self.match else None

    def go_on(self, place: str | None, why: str | None, seat: int | None) -> None:
        """Call before looking at a position, with `--at`, `--why` and `--seat`."""
        if self.typed is not None:
            self.require_moves()
            self.typed.go_on(place, why, seat)

    def require_moves(self) -> None:
        if self.typed is not None and self.typed.unchecked and not self.typed.moments:
            raise InputError(
                f"{self.path} is a score pad, with no hands or moves to look at; "
                "`replay` with no option adds it up"
            )

    def replay_for(self, option: str) -> Replay:
        if self.replay is None:
            raise InputError(f"{option} needs a transcript; {self.path} is a typed game")
        return self.replay

    def seat(self, given: str | None) -> int | None:
        """The seat that `--seat` names."""
        if self.match is None or given is None:
            return None
        return find_seat(given, self.match.header.names)

    def require_all_tiles(self, command: str) -> None:
        self.require_moves()
        if self.typed is not None and self.typed.has_unknown_tiles:
            raise InputError(
                f"{command} needs every hand and draw, and {self.path} leaves some unknown; "
                "type them in, or look at it with `replay --step`"
            )

    def check_hashes(self, given: Mapping[str, str]) -> None:
        """Compare with a `commit`, `receipt` or `seal` that was kept apart from the file."""
        own: dict[str, str | None] = {}
        if self.replay is not None:
            match = self.replay.match
            own = {"commit": match.game.commit, "receipt": match.digest, "seal": match.seal}
        is_whole = self.typed is not None or self.status in (Status.VERIFIED, Status.ABORTED)
        for name, value in given.items():
            self.hashes[name] = own.get(name) == value if own.get(name) or is_whole else None
        if False in self.hashes.values():
            self.status = Status.FAILED

    def check_signer(self, signers: "Signers | None") -> None:
        """Fail unless one of these keys signed the file."""
        if signers is not None:
            problem = signers.problem(self.signed_by, GAME_NAMESPACE)
            self.signer_matches = problem is None
            if self.discrepancy is None or self.status != Status.FAILED:
                self.signer_problem = problem
            if not self.signer_matches:
                self.status = Status.FAILED

    @property
    def signed_by(self) -> str | None:
        return self.replay.signed_by if self.replay else None

    @property
    def matches(self) -> dict[str, bool | None]:
        """`hashes`, and the signer if one was given."""
        signer = {} if self.signer_matches is None else {"signer": self.signer_matches}
        return self.hashes | signer

    @property
    def findings(self) -> list[Finding]:
        game = self.replay or self.typed
        if game is None or self.status == Status.FAILED:
            return []
        return findings_of(game, [name for name, matches in self.matches.items() if matches])

    @property
    def names_are_proved(self) -> bool:
        return any(each.proved and each.claim == Claim.NAMES for each in self.findings)

    @property
    def unjudged(self) -> dict[str, list[int]]:
        """The rounds of a typed game that could not be checked, as JSON."""
        if self.typed is None:
            return {}
        return {"unchecked_rounds": self.typed.unchecked, "missing_rounds": self.typed.missing}

    def as_json(self) -> dict[str, Any]:
        summary: dict[str, Any] = {"transcript": self.path}
        if self.match is not None:
            summary = summarise(self.match, self.path)
        if self.typed is not None:
            summary = _as_far_as_known(summary, self.typed) | self.unjudged
        if self.game_number is not None:
            summary["game"] = self.game_number
        problem = None
        if (found := self.discrepancy) is not None:
            problem = {
                "line": found.line,
                "text": found.found,
                "at": found.position and turn_of(found.position),
                "reason": found.reason,
                "rule": found.rule,
            }
        summary |= {
            "verified": self.status == Status.VERIFIED,
            "status": self.status,
            "typed": self.typed is not None,
            "from": self.origin,
            "problem": problem,
            "matches": self.matches,
            "signature": self.signed_by and {"key": self.signed_by},
            **findings_as_json(self.findings),
            "left_out": self.left_out,
            "void": self.is_void,
        }
        return summary if self.viewer is None else _known_to(self.viewer, summary)


def _known_to(seat: int, summary: dict[str, Any]) -> dict[str, Any]:
    """Another seat's fault shows that it had a choice, and a line's number counts such choices."""
    for player in summary["players"]:
        if player["seat"] != seat:
            player |= {"faults": None, "forfeited": player["rank"] and player["forfeited"]}
    return summary | {
        **dict.fromkeys(["seed", "seal", "left_out"]),
        "faults": [fault for fault in summary["faults"] if fault["seat"] == seat],
        "from": summary["from"] and summary["from"].rpartition(" at ")[0],
        "problem": summary["problem"] and dict.fromkeys(summary["problem"]),
    }


def _as_far_as_known(summary: dict[str, Any], typed: TypedGame) -> dict[str, Any]:
    game = typed.match.game
    is_ranked = not (typed.gaps or typed.has_hole or typed.status == Status.FAILED)
    for player, total in zip(summary["players"], typed.known(game.totals), strict=True):
        player |= {"total": total, "rank": player["rank"] if is_ranked else None}
    for round, result in zip(summary["rounds"], game.results, strict=True):
        round |= {"number": result.number, "scores": typed.known(result.scores, result.number)}
        if result.end == UNCHECKED or (None in round["scores"] and result.end != "out"):
            round["winners"] = None
        if result.engine < 0:
            round["engine"] = None
    return summary | {
        "unknown": [gap._asdict() for gap in typed.gaps],
        "seed": None,
        "commit": None,
    }


class Unreadable(NamedTuple):
    path: str
    error: InputError

    def as_json(self) -> dict[str, Any]:
        status = Status.FAILED if isinstance(self.error, NotVerified) else "error"
        error = str(self.error)
        return {"transcript": self.path, "verified": False, "status": status, "error": error}


Judged = Verdict | Unreadable | Excerpt | Versions


def judge_several(paths: Sequence[str], judge: Callable[[str], Verdict]) -> Iterator[Judged]:
    """Each file's verdict, where two files of one game differ, and at last the excerpts.

    Among more than two files, games that merely share their deals are not compared.
    """
    firsts: dict[object, str] = {}
    pipes: dict[str, Verdict] = {}  # Files are judged again, so that few are in memory at once.
    wholes: list[str] = []
    excerpts: list[IsExcerpt] = []
    for path in paths:
        try:
            verdict = judge(path)
        except IsExcerpt as found:
            excerpts.append(found)
            continue
        except InputError as error:
            yield Unreadable(path, error)
            continue
        yield verdict
        if (replay := verdict.replay) is None:
            continue
        wholes.append(path)
        key = replay.match.game.commit if len(paths) == 2 else playing_of(replay)
        if (first := firsts.get(key)) and (other := pipes.get(first) or judge(first)).replay:
            versions = compare_versions((first, path), other.replay, replay)
            vouched = [each.path for each in (other, verdict) if each.names_are_proved]
            yield versions._replace(vouched=vouched[0]) if len(vouched) == 1 else versions
        firsts.setdefault(key, path)
        if not os.path.isfile(path):
            pipes[path] = verdict
    for path in wholes if excerpts else ():
        replay = (pipes.get(path) or judge(path)).replay_for("an excerpt")
        for each in excerpts:
            each.excerpt.check_against(path, replay.text)
    for each in excerpts:
        yield each.excerpt if wholes else Unreadable(each.excerpt.path, each)
