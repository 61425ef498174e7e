"""Holds a results file against its signature, commitment, schedule and own transcripts."""

import itertools
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from mexican_train.engine.errors import InputError, NotVerified
from mexican_train.protocol.transcript import Header, TranscriptError
from mexican_train.referee.common.findings import Claim, Finding, findings_as_json
from mexican_train.referee.common.toml_file import load_json
from mexican_train.referee.competitions.figures.qualifiers import (
    changed_since_qualifying,
    qualifier_problems,
)
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.competitions.findings import (
    FoundEntry,
    deal_findings,
    entry_findings,
    qualifier_finding,
    sandbox_finding,
    sandbox_in_words,
    signature_finding,
)
from mexican_train.referee.competitions.reporter import SILENT, Reporter
from mexican_train.referee.programs.entries import Entry, read_entry
from mexican_train.referee.programs.fingerprint import setup_settings
from mexican_train.referee.programs.program import recorded_fingerprint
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
from mexican_train.referee.results.plan import TournamentPlan
from mexican_train.referee.results.records import CompetitionKind, Disqualify
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.results.schedule import Lineup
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


class Audit(NamedTuple):
    problems: list[str]
    games: int
    commitment_checked: bool
    #: None if a problem was found before they were worked out, or the event is no tournament.
    standings: Standings | None = None
    #: The key whose signature on the file is right. It need not be the organiser's.
    signed: Signed | None = None
    beacon: Beacon | None = None
    entries: Sequence[FoundEntry] = ()
    #: Empty if there is a problem.
    findings: Sequence[Finding] = ()
    #: Whether the file says that every game was confined. None if there is a problem.
    sandbox: bool | None = None
    is_concluded: bool = True
    #: The games that count and that no commitment covers, as they came of later decisions.
    uncovered: Sequence[int] = ()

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
            **findings_as_json(self.findings),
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

    `earlier` is the results file of the event whose top bots this one took.
    """
    expected = None if published is None else _read_commitment(published)
    value = None if beacon_value is None else normal_value(beacon_value)
    handed_in = {folder: read_entry(folder) for folder in entries}
    try:
        results = ResultsFile(path, unchecked=True)
    except NotVerified as error:
        return Audit([str(error)], 0, expected is not None)
    with results:
        signed, problems = _check_signature(results, signers)
        audit = Audit(problems, results.count(), expected is not None, signed=signed)
        audit = audit._replace(is_concluded=results.is_concluded)
        only_signature = expected is None and value is None and not (handed_in or earlier)
        try:
            if (
                results.kind != CompetitionKind.TOURNAMENT
                and (signed or problems)
                and only_signature
            ):
                audit = _audit_other_event(audit, results, reporter)
            else:
                audit = _audit_tournament(audit, results, expected, value, handed_in, reporter)
                audit = _audit_qualifiers(audit, results, earlier, reporter)
        except InputError as error:
            if not problems:
                raise
            problems.append(str(error))
    findings = [*audit.findings, signature_finding(signed, signers is not None)]
    if problems:
        return audit._replace(findings=[], sandbox=None)
    return audit._replace(findings=findings)


def _check_signature(
    results: ResultsFile, signers: Signers | None
) -> tuple[Signed | None, list[str]]:
    try:
        signed = results.signature()
    except BadSignature as error:
        return None, [f"the file's signature {error}"]
    problem = signers.problem(signed and signed.key, EVENT_NAMESPACE) if signers else None
    return signed, [problem] if problem else []


def _audit_tournament(
    audit: Audit,
    results: ResultsFile,
    expected: str | dict[str, Any] | None,
    value: str | None,
    handed_in: dict[str, Entry],
    reporter: Reporter,
) -> Audit:
    plan, beacon, problems = results.plan, results.beacon, audit.problems
    late = [name for name in plan.bots if name not in plan.settings.bots]
    if expected is not None:
        problems += _commitment_problems(results, expected)
    problems += _beacon_problems(beacon, value)
    entries = []
    for folder, entry in handed_in.items():
        names = [
            name for name, bot in plan.bots.items() if earlier_releases.has_the_files(bot, entry)
        ]
        for name in names:
            [sha256] = plan.bots[name].sha256
            entries.append(
                FoundEntry(folder, name, sha256, name in late, name in plan.disqualified)
            )
        if not names:
            problems.append(f"no bot in the tournament has the files of {folder}")
    if (seed := commitment.dealing_seed(results)) is not None:
        with reporter.progress(0, results.count()) as advance:
            found = _game_problems(results, plan, seed, audit.signed, advance)
            problems += itertools.islice(found, MOST_PROBLEMS)
    standings = None if problems else Standings.of_file(results)
    if standings is not None:
        problems += _standings_problems(results, standings)
    counting = results.counting_games() if standings else ()
    uncovered = plan.uncovered(game.id for game in counting)
    findings = [
        Finding(Claim.RULES, True, "Every game follows the rules, and the standings follow."),
        *deal_findings(expected is not None, beacon, value is not None, late, uncovered),
        *entry_findings(entries, expected is not None),
        sandbox_finding(sandbox_in_words(plan)),
    ]
    audit = audit._replace(sandbox=plan.always_confined, uncovered=uncovered)
    return audit._replace(standings=standings, beacon=beacon, entries=entries, findings=findings)


def _audit_qualifiers(
    audit: Audit, results: ResultsFile, earlier: str | None, reporter: Reporter
) -> Audit:
    settings, changed = results.plan.settings, []
    if earlier is not None:
        found = verify_tournament(earlier, reporter=reporter).problems
        problems = [f"in {earlier}, {problem}" for problem in found]
        problems = problems or list(qualifier_problems(settings, earlier))
        audit.problems.extend(problems)
        changed = [] if problems else changed_since_qualifying(settings, earlier)
    if settings.qualified is None or audit.standings is None:
        return audit
    late = [name for name in results.plan.bots if name not in settings.bots]
    finding = qualifier_finding(settings.qualified.top, earlier, changed, late)
    return audit._replace(findings=[*audit.findings, finding])


def _audit_other_event(audit: Audit, results: ResultsFile, reporter: Reporter) -> Audit:
    """A signed comparison, say. It has no schedule to hold its games against."""
    with reporter.progress(0, results.count()) as advance:
        for game in results.games():
            found = _replayed(results, game, 0, audit.signed)
            if problem := found if isinstance(found, str) else _result_problem(game, found):
                audit.problems.append(f"game {game.id}: {problem}")
            if len(audit.problems) >= MOST_PROBLEMS:
                break
            advance()
    if not results.is_concluded:
        audit.problems.append("it has not been concluded; run it again to finish it")
    doubt = f"That the outcome follows from the games. It is what `{results.kind}` stored."
    is_confined = results.conditions().sandbox is not None
    return audit._replace(
        sandbox=is_confined,
        findings=[
            Finding(Claim.RULES, True, "Every game follows the rules."),
            Finding(Claim.VERDICT, False, doubt),
            sandbox_finding("on." if is_confined else "off."),
        ],
    )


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
    found = differences(published, json.loads(actual))
    for words in dict.fromkeys("the seed differs" if k == "seed_sha256" else w for k, w in found):
        yield f"against the commitment, {words}"


def _game_problems(
    results: ResultsFile,
    plan: TournamentPlan,
    seed: str,
    signed: Signed | None,
    tick: Callable[[], None],
) -> Iterator[str]:
    """Replay every game. `tick` is called after each one that has not been set aside."""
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
            replay = _replayed(results, game, replaced_by, signed)
            own_seed = plan.seed_of(id, replaced_by) or seed
            problem = (
                replay
                if isinstance(replay, str)
                else _game_problem(plan, lineup, own_seed, game, replay, replaced_by)
            )
            if problem is not None:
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


def _replayed(
    results: ResultsFile, game: JobResult, replaced_by: int, signed: Signed | None
) -> Replay | str:
    """The game, or why it does not verify."""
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
    return replay


def _game_problem(
    plan: TournamentPlan,
    lineup: Lineup,
    seed: str,
    game: JobResult,
    replay: Replay,
    replaced_by: int,
) -> str | None:
    # A reinstatement has a stand-in's games played again, unless a bot of theirs has retired.
    for name, seated in zip(lineup, game.names, strict=False):
        if seated == stand_in_name(name) and name not in plan.disqualified:
            stays = replaced_by or any(set(it.retired).intersection(lineup) for it in plan.changes)
            was_out = (isinstance(it, Disqualify) and name in it.versions for it in plan.rulings)
            if not (stays and any(was_out)):
                return f"a stand-in played for {name}, which no ruling has disqualified"
    if problem := _header_problem(replay.header, plan, lineup, deal_seed(seed, game.id)):
        return problem
    if plan.terms.fresh and any(replay.kept):
        return "a bot's process had played before, though each game was to have new ones"
    return _result_problem(game, replay)


def _result_problem(game: JobResult, replay: Replay) -> str | None:
    actual = replayed_result(game.id, replay)
    wrong = [key for key in JobResult._fields if getattr(actual, key) != getattr(game, key)]
    return f"its transcript gives other {' and '.join(wrong)}" if wrong else None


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
