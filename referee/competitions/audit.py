"""Holds a results file against its signature, commitment, schedule and own transcripts, and says
what that has proved."""

import itertools
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec import ValidationError, convert

from mexican_train.engine.errors import InputError, NotVerified
from mexican_train.protocol.transcript import Header, TranscriptError
from mexican_train.referee.common.findings import Claim, Finding, findings_as_json
from mexican_train.referee.common.plural import counted
from mexican_train.referee.common.toml_file import load_json
from mexican_train.referee.competitions.figures.standings import (
    Standings,
    qualifiers,
    sandbox_in_words,
)
from mexican_train.referee.competitions.reporter import SILENT, Reporter
from mexican_train.referee.programs.command import is_entry
from mexican_train.referee.programs.entries import Entry
from mexican_train.referee.programs.find import find_bots, read_entry_or_hand_in
from mexican_train.referee.programs.folders import fingerprint_of_files
from mexican_train.referee.programs.found_bot import FoundBot
from mexican_train.referee.programs.program import recorded_fingerprint, setup_settings
from mexican_train.referee.results import commitment
from mexican_train.referee.results import earlier as earlier_releases
from mexican_train.referee.results.beacon import Beacon, normal_value
from mexican_train.referee.results.jobs import (
    JobResult,
    deal_seed,
    replayed_result,
    scheduled_name,
    stand_in_name,
)
from mexican_train.referee.results.plan import Lineup, TournamentPlan
from mexican_train.referee.results.programs import entered_on
from mexican_train.referee.results.records import (
    CompetitionKind,
    Disqualify,
    Qualified,
    TournamentSettings,
)
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.results.settings import differences
from mexican_train.referee.results.statement import EVENT_NAMESPACE, Signed
from mexican_train.referee.signing.games import stored_game_signer
from mexican_train.referee.signing.signers import Signers
from mexican_train.referee.signing.sshsig import BadSignature
from mexican_train.referee.transcripts.replay import Replay

MOST_PROBLEMS = 20
_MAX_COMMITMENT = 4 << 20
# Another machine's arithmetic may round a rating's last digit the other way.
_RATING_SLACK = 0.11


class FoundEntry(NamedTuple):
    folder: str
    name: str
    sha256: str
    #: A ruling admitted it or it joined a league, so no commitment has it.
    late: bool
    disqualified: bool
    entrant: str
    #: Its number among the entrant's, and that of the one that plays or played last.
    version: int
    current_version: int
    entered: str | None


@dataclass
class Audit:
    commitment_checked: bool
    problems: list[str] = field(default_factory=list)
    games: int = 0
    #: None if a problem was found before they were worked out, or this is no tournament.
    standings: Standings | None = None
    #: The key whose signature on the file is right. It need not be the organiser's.
    signed: Signed | None = None
    beacon: Beacon | None = None
    entries: list[FoundEntry] = field(default_factory=list)
    #: Empty if there is a problem with the results.
    findings: list[Finding] = field(default_factory=list)
    #: Whether the file says that every game was confined. None if the results have a problem.
    sandbox: bool | None = None
    is_concluded: bool = True
    #: The games that count and that no commitment covers, as they came of later decisions.
    uncovered: Sequence[int] = ()
    #: The problems which say only that a given entry was left out. The results may verify still.
    left_out: list[str] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        return {
            "verified": not self.problems,
            "problems": self.problems,
            "commitment_checked": self.commitment_checked,
            "signature": self.signed and self.signed._asdict(),
            "beacon": self.beacon and self.beacon._asdict(),
            "sandbox": self.sandbox,
            "uncovered_games": list(self.uncovered),
            "entries": [entry._asdict() for entry in self.entries],
            **findings_as_json([] if self.problems else self.findings),
            **(self.standings.as_dict() if self.standings else {}),
        }


def verify_tournament(
    path: str,
    published: str | None = None,
    entries: Sequence[str] = (),
    reporter: Reporter = SILENT,
    signers: Signers | None = None,
    beacon_value: str | None = None,
    earlier: str | None = None,
) -> Audit:
    """`published` is the commitment's file or hash, and `entries` are paths. No bot is run.

    `earlier` is the results file of the tournament whose top bots this one took.
    """
    expected = None if published is None else _read_commitment(published)
    value = None if beacon_value is None else normal_value(beacon_value)
    handed_in = {path: _read_hand_in(path) for path in entries}
    audit = Audit(commitment_checked=expected is not None)
    try:
        results = ResultsFile(path, unchecked=True)
    except NotVerified as error:
        audit.problems.append(str(error))
        return audit
    with results:
        audit.games, audit.is_concluded = results.count(), results.is_concluded
        _check_signature(audit, results, signers)
        is_signed = audit.signed or audit.problems
        only_signature = expected is None and value is None and not (handed_in or earlier)
        try:
            if results.kind != CompetitionKind.TOURNAMENT and is_signed and only_signature:
                _audit_unscheduled(audit, results, reporter)
            else:
                _audit_tournament(audit, results, expected, value, handed_in, reporter)
                _audit_qualifiers(audit, results.plan, earlier, reporter)
        except InputError as error:
            if not audit.problems:
                raise
            audit.problems.append(str(error))
    audit.findings.append(_signature_finding(audit.signed, signers is not None))
    if audit.problems:
        audit.findings, audit.sandbox = [], None
    audit.problems += audit.left_out
    return audit


def _check_signature(audit: Audit, results: ResultsFile, signers: Signers | None) -> None:
    try:
        audit.signed = signed = results.signature()
    except BadSignature as error:
        audit.problems.append(f"the file's signature {error}")
        return
    if signers and (problem := signers.problem(signed and signed.key, EVENT_NAMESPACE)):
        audit.problems.append(problem)


def _audit_tournament(
    audit: Audit,
    results: ResultsFile,
    expected: str | dict[str, Any] | None,
    value: str | None,
    handed_in: dict[str, Entry | FoundBot],
    reporter: Reporter,
) -> None:
    plan, problems, late = results.plan, audit.problems, _late(results.plan)
    audit.beacon, audit.sandbox = results.beacon, plan.always_confined
    if expected is not None:
        problems += _commitment_problems(results, expected)
    problems += _beacon_problems(audit.beacon, value)
    for folder, entry in handed_in.items():
        matches = [_found(results, folder, it) for it in plan.bots if _is_its(results, it, entry)]
        audit.entries += matches
        if not matches:
            left_out = list(_left_out(results, folder, entry))
            audit.left_out += left_out
            if not left_out:
                problems.append(f"no bot in the tournament has the files of {folder}")
    if (seed := commitment.dealing_seed(results)) is not None:
        with reporter.progress(0, results.count()) as advance:
            found = _game_problems(results, seed, audit.signed, advance)
            problems += itertools.islice(found, MOST_PROBLEMS)
    if problems:
        return
    audit.standings = Standings.of_file(results)
    problems += _standings_problems(results, audit.standings)
    audit.uncovered = plan.uncovered(game.id for game in results.counting_games())
    audit.findings = [
        Finding(Claim.RULES, True, "Every game follows the rules, and the standings follow."),
        *_commitment_findings(audit, late),
        *_deal_findings(audit, value is not None),
        *_entry_findings(audit, plan),
        _sandbox_finding(sandbox_in_words(plan)),
    ]


def _audit_qualifiers(
    audit: Audit, plan: TournamentPlan, earlier: str | None, reporter: Reporter
) -> None:
    if earlier is not None:
        found = verify_tournament(earlier, reporter=reporter).problems
        problems = [f"in {earlier}, {problem}" for problem in found]
        audit.problems += problems or _qualifier_problems(plan.settings, earlier)
    if plan.settings.qualified and not audit.problems:
        audit.findings.append(_qualifier_finding(plan, plan.settings.qualified, earlier))


def _audit_unscheduled(audit: Audit, results: ResultsFile, reporter: Reporter) -> None:
    """A signed comparison, say. It has no schedule to hold its games against."""
    with reporter.progress(0, results.count()) as advance:
        for game in results.games():
            if problem := _game_problem(results, audit.signed, game):
                audit.problems.append(f"game {game.id}: {problem}")
            if len(audit.problems) >= MOST_PROBLEMS:
                break
            advance()
    if not results.is_concluded:
        audit.problems.append("it has not been concluded; run it again to finish it")
    doubt = f"That the outcome follows from the games. It is what `{results.kind}` stored."
    audit.sandbox = results.conditions().sandbox is not None
    audit.findings = [
        Finding(Claim.RULES, True, "Every game follows the rules."),
        Finding(Claim.VERDICT, False, doubt),
        _sandbox_finding("on." if audit.sandbox else "off."),
    ]


def _read_hand_in(path: str) -> Entry | FoundBot:
    is_script = os.path.isfile(path) and not is_entry(path)
    return (
        find_bots([os.path.join(".", path)])[0] if is_script else read_entry_or_hand_in(path, path)
    )


def _is_its(results: ResultsFile, version: str, given: Entry | FoundBot) -> bool:
    stored = results.plan.bots[version]
    if isinstance(given, Entry):
        return earlier_releases.has_the_files(stored, results.facts.programs.get(version), given)
    # A script may have played as itself, or as an entry of loose files.
    as_entry = fingerprint_of_files(given.files(), is_entry=False)
    return stored.fingerprint == given.fingerprint or stored.sha256 == [as_entry]


def _left_out(results: ResultsFile, path: str, given: Entry | FoundBot) -> Iterator[str]:
    files = given.files if isinstance(given, Entry) else given.files()
    fingerprint = fingerprint_of_files(files, isinstance(given, Entry))
    for name, cause in results.plan.left_out.items():
        failure = results.facts.failures.get(name)
        if fingerprint and failure and failure.fingerprint == fingerprint:
            yield (
                f"the results file records that the files of {path} were handed in as {name}, "
                f"and left out: {cause}"
            )


def _found(results: ResultsFile, path: str, name: str) -> FoundEntry:
    plan = results.plan
    entrant, versions = plan.entrant_of(name), plan.versions(name)
    return FoundEntry(
        path,
        name,
        plan.bots[name].sha256[0],
        name in _late(plan),
        name in plan.disqualified,
        entrant,
        versions.index(name) + 1,
        versions.index(plan.current(entrant)) + 1,
        entered_on(results, name),
    )


def _late(plan: TournamentPlan) -> list[str]:
    return [name for name in plan.bots if name not in plan.settings.bots]


# What may be wrong


def _beacon_problems(beacon: Beacon | None, value: str | None) -> Iterator[str]:
    if beacon is None:
        if value is not None:
            yield "the deals do not depend on any beacon"
    elif beacon.value is None:
        yield f"no value has been given for the beacon: {beacon.source}"
    elif value not in (None, beacon.value):
        yield f"the deals follow from the beacon value {beacon.value}, and not from {value}"


def _read_commitment(given: str) -> str | dict[str, Any]:
    """A commitment's hash, or the document in the file of that name."""
    if re.fullmatch(r"[0-9a-fA-F]{64}", given.strip()):
        return given.strip().lower()
    if not os.path.exists(given):
        raise InputError(f"{given} is neither a commitment's file nor its hash of 64 hex digits")
    content = load_json(given, _MAX_COMMITMENT)
    if not isinstance(content, dict) or "mt_referee_commitment" not in content:
        raise InputError(f"{given} is not a commitment; give the file from `contest commit`")
    if content["mt_referee_commitment"] not in commitment.FORMAT_VERSIONS:
        raise InputError(f"{given} is of a later format; upgrade mt-referee")
    return content


def _commitment_problems(results: ResultsFile, published: str | dict[str, Any]) -> Iterator[str]:
    if not results.is_committed:
        yield "no commitment was made for this tournament"
        return
    if not commitment.has_whole_salt(results):
        yield "the salt is not 32 hexadecimal digits, so the commitment does not fix the seed"
    actual = commitment.document(results)
    if isinstance(published, str):
        if commitment.document_hash(actual) != published:
            yield "the seed, the settings or an entry is not what the commitment's hash binds"
        return
    if published != (now := json.loads(actual)):
        found = list(_commitment_differences(published, now, results.plan.settings))
        for words in dict.fromkeys(found or ["the file differs in what no option sets"]):
            yield f"against the commitment, {words}"


def _commitment_differences(
    published: dict[str, Any], now: dict[str, Any], settings: TournamentSettings
) -> Iterator[str]:
    for key in ("seed_sha256", "schedule_sha256", "beacon"):
        if published.get(key) != now.get(key):
            yield f"the {key.removesuffix('_sha256')} differs"
    try:
        yield from map(
            str, differences(convert(published.get("settings"), type(settings)), settings)
        )
    except ValidationError as error:
        yield f"the settings differ, and those that were published cannot be read: {error}"


def _qualifier_problems(settings: TournamentSettings, earlier: str) -> Iterator[str]:
    """Where the later tournament, with these settings, is not one of the top of the `earlier`."""
    stored = settings.qualified
    if stored is None:
        yield "it was not begun with --top and --from, so it names no earlier event"
        return
    try:
        actual = qualifiers(earlier, stored.top)
    except InputError as error:
        yield str(error)
        return
    entered = {*settings.bots, *settings.left_out}
    if actual.event_sha256 != stored.event_sha256:
        yield f"{earlier} is not the event that it was drawn from, or has changed since"
    elif actual != stored or entered != set(actual.bots):
        yield f"its bots are not the top {stored.top} of {earlier}: {', '.join(actual.bots)}"


def _game_problems(
    results: ResultsFile, seed: str, signed: Signed | None, tick: Callable[[], None]
) -> Iterator[str]:
    """Replay every game. `tick` is called after each one that has not been set aside."""
    plan = results.plan
    set_aside: dict[int, list[tuple[int, JobResult]]] = {}
    for number, ruling in enumerate(plan.rulings, 1):
        if ruling.set_aside():
            earlier = list(results.games(replaced_by=number))
            if [game.id for game in earlier] != ruling.set_aside():
                yield f"the game that ruling {number} set aside is missing"
            for game in earlier:
                set_aside.setdefault(game.id, []).append((number, game))
    if results.count_set_aside() > sum(map(len, set_aside.values())):
        yield "a game has been set aside with no ruling"
    dropped_for = {id: change.retired for change in plan.changes for id in change.dropped}
    stored = results.games()
    found = next(stored, None)
    for id, lineup in plan.lineups():
        while found is not None and found.id < id:
            yield f"game {found.id} is not in the schedule"
            found = next(stored, None)
        versions = set_aside.get(id, [])
        if id in dropped_for and found is not None and found.id == id:
            yield f"game {id} was played, and has been dropped with no ruling"
        elif id in dropped_for and set(dropped_for[id]).isdisjoint(lineup):
            yield f"game {id} has been dropped, though none of its bots retired"
        if found is not None and found.id == id:
            versions.append((0, found))
            found = next(stored, None)
            tick()
        elif plan.counts(id, lineup):
            yield f"game {id} is missing"
        for replaced_by, game in versions:
            due = lineup, deal_seed(plan.seed_of(id, replaced_by) or seed, id)
            if problem := _game_problem(results, signed, game, replaced_by, due):
                yield f"game {id}: {problem}"
    if found is not None:
        yield f"game {found.id} is not in the schedule"


def _standings_problems(results: ResultsFile, standings: Standings) -> Iterator[str]:
    announced = results.facts.outcome
    if announced is None:
        yield "the tournament has not been concluded; run it again to finish it"
        return
    actual = json.loads(json.dumps(standings.as_dict()))
    if not (_agree(announced, actual) and announced.get("standings") is not None):
        yield "the standings stored in the file are not those that its games and rulings give"


def _agree(announced: Any, actual: Any, slack: float = 0) -> bool:
    """Keys that a later release adds are not held against an older file."""
    if isinstance(announced, dict) and isinstance(actual, dict):
        return all(
            _agree(value, actual.get(key), _RATING_SLACK if key in ("rating", "interval") else 0)
            for key, value in announced.items()
        )
    if isinstance(announced, list) and isinstance(actual, list):
        pairs = zip(announced, actual, strict=False)
        return len(announced) == len(actual) and all(_agree(*pair, slack) for pair in pairs)
    if isinstance(announced, float) and isinstance(actual, float):
        return abs(announced - actual) <= slack
    return bool(announced == actual)


def _game_problem(
    results: ResultsFile,
    signed: Signed | None,
    game: JobResult,
    replaced_by: int = 0,
    due: tuple[Lineup, str] | None = None,
) -> str | None:
    """`due` are the lineup and the seed that a schedule gives it."""
    try:
        text = results.transcript(game.id, replaced_by)
        if text is None:
            return "it has no transcript"
        replay = Replay(text.decode("utf-8", "replace")).run()
    except (InputError, TranscriptError) as error:
        return f"its transcript cannot be read: {error}"
    if replay.status != "verified":
        return f"its transcript does not verify: {replay.discrepancy or replay.status}"
    signed_by = None
    with suppress(BadSignature):
        signed_by = stored_game_signer(text)
    if signed is not None and signed_by != signed.key:
        return "it is not signed with the file's key"
    if signed_by is not None and not results.claims_signature():
        return "it is signed, and the file's own signature has been removed"
    if due is not None:
        plan, (lineup, seed) = results.plan, due
        problem = _stand_in_problem(plan, lineup, game, replaced_by)
        if problem := problem or _header_problem(replay.header, plan, lineup, seed):
            return problem
        if plan.terms.fresh and any(replay.kept):
            return "a bot's process had played before, though each game was to have new ones"
    actual = replayed_result(game.id, replay)
    wrong = [key for key in JobResult._fields if getattr(actual, key) != getattr(game, key)]
    return f"its transcript gives other {' and '.join(wrong)}" if wrong else None


def _stand_in_problem(
    plan: TournamentPlan, lineup: Lineup, game: JobResult, replaced_by: int
) -> str | None:
    # A reinstatement has a stand-in's games played again, unless a bot of theirs has retired.
    for name, seated in zip(lineup, game.names, strict=False):
        if seated == stand_in_name(name) and name not in plan.disqualified:
            stays = replaced_by or any(set(it.retired).intersection(lineup) for it in plan.changes)
            was_out = (isinstance(it, Disqualify) and name in it.versions for it in plan.rulings)
            if not (stays and any(was_out)):
                return f"a stand-in played for {name}, which no ruling has disqualified"
    return None


def _header_problem(header: Header, plan: TournamentPlan, lineup: Lineup, seed: str) -> str | None:
    if header.seed != seed:
        return "its deals are not those of the tournament's seed"
    if tuple(scheduled_name(player.name) for player in header.players) != lineup:
        return f"the schedule seats {', '.join(lineup)}"
    if not plan.terms.are_those_of(header):
        return "it was played under other rules, another clock or another fault policy"
    for seat, (player, name) in enumerate(zip(header.players, lineup, strict=True)):
        if player.name != name:
            if player.name != stand_in_name(name):
                return f"the schedule seats {', '.join(lineup)}"
        elif plan.bots[name].fingerprint not in (None, recorded_fingerprint(header, seat)):
            return f"another program played as {name}"
        if player.name == name and name not in plan.disqualified:
            due, found = plan.bots[name].as_dict(), setup_settings(player)
            if any(due.get(key) != found.get(key) for key in ("options", "options_if_offered")):
                return f"{player.name} was given other options"
            if any(due.get(key) != found.get(key) for key in ("clock", "untimed")):
                return f"{player.name} was given another clock"
    return None


# What has been proved, if nothing is wrong


def _signature_finding(signed: Signed | None, has_signer: bool) -> Finding:
    doubt = "Who ran it, and that its games, names, times and rulings are the true ones."
    if signed is None:
        return Finding(Claim.SIGNER, False, f"{doubt} The file is not signed.")
    if not has_signer:
        remedy = f"It is signed with the key {signed.key}, which could be anyone's. Give --signer"
        text = f"{doubt} {remedy} with the organiser's public key."
        return Finding(Claim.SIGNER, False, text, ("--signer",))
    rulings = counted(signed.rulings, "ruling")
    return Finding(
        Claim.SIGNER,
        True,
        f"The holder of the key that you gave signed this file, dated {signed.date} and with "
        f"{rulings}. No game, name, time, ruling or result in it has changed since.",
    )


def _sandbox_finding(words: str) -> Finding:
    """No file can show how a process was run, so it is never proved."""
    text = f"That the bots were confined. By the organiser's record, the sandbox was {words}"
    return Finding(Claim.SANDBOX, False, text)


def _in_runs(ids: Sequence[int]) -> str:
    """As in "games 2, 7 to 12"."""
    groups = itertools.groupby(enumerate(ids), lambda each: each[1] - each[0])
    runs = [[id for _, id in group] for _, group in groups]
    words = [f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return f"game{'s' * (len(ids) > 1)} {', '.join(words)}"


def _commitment_findings(audit: Audit, late: Sequence[str]) -> Iterator[Finding]:
    if not audit.commitment_checked:
        text = (
            "No commitment was given, so the seed, rules and entries are taken on trust. "
            "Add the one that was published, if there is one."
        )
        yield Finding(Claim.COMMITMENT, False, text, ("COMMITMENT",))
        return
    text = "The seed, rules, schedule and entries are those of the commitment."
    if late or audit.uncovered:
        text = "It began with the seed, rules, schedule and entries of the commitment."
    yield Finding(Claim.COMMITMENT, True, text)
    if late:
        text = f"That these were fixed before play: {', '.join(late)}. A ruling admitted each."
        yield Finding(Claim.ENTRY, False, f"{text} The commitment does not have them.")


def _deal_findings(audit: Audit, has_value: bool) -> Iterator[Finding]:
    """`has_value` is whether the reader gave the beacon's value too."""
    has_commitment, uncovered = audit.commitment_checked, audit.uncovered
    later = f"Scheduled, dealt or played again after the start: {_in_runs(uncovered)}."
    doubt = "That the organiser did not try seeds to pick the deals."
    if audit.beacon is None:
        text = f"{doubt} There was no beacon." + f" {later}" * bool(has_commitment and uncovered)
        yield Finding(Claim.DEALS_UNPICKED, False, text)
        return
    which = "The deals of the first schedule, unless redealt," if uncovered else "The deals"
    yield Finding(Claim.BEACON, True, f"{which} follow from the seed and the beacon's value.")
    if uncovered:
        text = f"{doubt} {later} The commitment and the beacon do not cover that."
        yield Finding(Claim.DEALS_UNPICKED, False, text)
        return
    if has_commitment and has_value:
        text = (
            "The value is the one that you gave. If you had the commitment before that value "
            "existed, nobody could pick the deals."
        )
        yield Finding(Claim.DEALS_UNPICKED, True, text)
        return
    lacking = ("COMMITMENT",) if has_value else ("--beacon-value",)
    remedy = (
        "" if has_value else " Look the beacon up, and compare its value or give --beacon-value."
    )
    remedy += "" if has_commitment else " It takes a COMMITMENT that is older than the value."
    yield Finding(Claim.DEALS_UNPICKED, False, doubt + remedy, lacking)


def _entry_findings(audit: Audit, plan: TournamentPlan) -> Iterator[Finding]:
    joined = {name for change in plan.changes for name in change.joined}
    for entry in audit.entries:
        source = "commitment" if audit.commitment_checked and not entry.late else "results file"
        name = entry.name
        if plan.versions(name)[1:]:
            name = f"version {entry.version} of {entry.entrant}"
        text = f"Found the entry {entry.folder}: the {source} lists its files as {name}"
        text += ", admitted by a ruling" * (entry.late and entry.name not in joined)
        text += ", who was disqualified" * entry.disqualified
        if plan.changes:
            text += f", entered on {entry.entered[:10]}" if entry.entered else ""
            is_current = entry.version == entry.current_version
            text += (
                f". The current version is {'that one' if is_current else entry.current_version}"
            )
        yield Finding(Claim.ENTRY, True, text + ".")
    if audit.entries:
        text = "That the organiser ran that code. `replay --bot` compares it with a game's moves."
        yield Finding(Claim.CODE, False, text)


def _qualifier_finding(plan: TournamentPlan, qualified: Qualified, earlier: str | None) -> Finding:
    top = qualified.top
    if earlier is None:
        text = f"That its bots are the top {top} of an earlier event. Give that event with --from."
        return Finding(Claim.QUALIFIED, False, text, ("--from",))
    text = f"It began with the top {top} of {earlier}, whose games replay too."
    text += " Retired and broken entrants are passed over."
    with ResultsFile(earlier) as results:
        before = results.plan.bots
    changed = []
    for name, bot in plan.settings.bots.items():
        was, now = before[qualified.bots[name]].as_dict(), bot.as_dict()
        if any(now.get(key, value) != value for key, value in was.items() if key != "bot"):
            changed.append(name)
    if changed:
        text += f" Other files or options qualified for {', '.join(changed)}."
    if late := _late(plan):
        text += f" Admitted later, without qualifying: {', '.join(late)}."
    return Finding(Claim.QUALIFIED, True, text)
