"""What `contest verify` has proved of a results file in which it found nothing wrong."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mexican_train.referee.common.findings import Claim, Finding
from mexican_train.referee.common.plural import counted
from mexican_train.referee.results.beacon import Beacon
from mexican_train.referee.results.plan import TournamentPlan
from mexican_train.referee.results.statement import Signed


class FoundEntry(NamedTuple):
    folder: str
    name: str
    sha256: str
    #: A ruling admitted it, so no commitment has it.
    late: bool
    disqualified: bool


def signature_finding(signed: Signed | None, has_signer: bool) -> Finding:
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


def sandbox_in_words(plan: TournamentPlan) -> str:
    switches = [(each.date, each.sandbox) for each in plan.changes if each.sandbox]
    words = ("on" if plan.sandboxes[0] else "off") + " at first" * bool(switches)
    for date, switch in switches:
        state, games = "on" if switch.limits else "off", counted(switch.after_games, "game")
        words += f"; {state} from {date}, after {games}"
    risk = " Without it, a bot could read the seed, the other bots and the organiser's files."
    return f"{words}." + risk * (not plan.always_confined)


def sandbox_finding(words: str) -> Finding:
    """No file can show how a process was run, so it is never proved."""
    text = f"That the bots were confined. By the organiser's record, the sandbox was {words}"
    return Finding(Claim.SANDBOX, False, text)


def _in_runs(ids: Sequence[int]) -> str:
    """As in "games 2, 7 to 12"."""
    groups = itertools.groupby(enumerate(ids), lambda each: each[1] - each[0])
    runs = [[id for _, id in group] for _, group in groups]
    words = [f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return f"game{'s' * (len(ids) > 1)} {', '.join(words)}"


def deal_findings(
    has_commitment: bool,
    beacon: Beacon | None,
    has_value: bool,
    late: Sequence[str],
    uncovered: Sequence[int],
) -> Iterator[Finding]:
    """`has_value` is whether the reader gave the beacon's value too. `late` are the entries, and
    `uncovered` the games, that came or were dealt after the start."""
    later = f"Scheduled, dealt or played again after the start: {_in_runs(uncovered)}."
    if has_commitment:
        text = "The seed, rules, schedule and entries are those of the commitment."
        if late or uncovered:
            text = "It began with the seed, rules, schedule and entries of the commitment."
        yield Finding(Claim.COMMITMENT, True, text)
        if late:
            text = f"That these were fixed before play: {', '.join(late)}. A ruling admitted each."
            yield Finding(Claim.ENTRY, False, f"{text} The commitment does not have them.")
    else:
        text = (
            "No commitment was given, so the seed, rules and entries are taken on trust. "
            "Add the one that was published, if there is one."
        )
        yield Finding(Claim.COMMITMENT, False, text, ("COMMITMENT",))
    doubt = "That the organiser did not try seeds to pick the deals."
    if beacon is None:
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


def entry_findings(entries: list[FoundEntry], has_commitment: bool) -> Iterator[Finding]:
    for entry in entries:
        source = "commitment" if has_commitment and not entry.late else "results file"
        text = f"Found the entry {entry.folder}: the {source} lists its files as {entry.name}"
        text += (
            ", admitted by a ruling" * entry.late + ", who was disqualified" * entry.disqualified
        )
        yield Finding(Claim.ENTRY, True, text + ".")
    if entries:
        text = "That the organiser ran that code. `replay --bot` compares it with a game's moves."
        yield Finding(Claim.CODE, False, text)


def qualifier_finding(
    top: int, earlier: str | None, changed: list[str], late: list[str]
) -> Finding:
    """`changed` did not qualify with the same program, and `late` did not qualify at all."""
    if earlier is None:
        text = f"That its bots are the top {top} of an earlier event. Give that event with --from."
        return Finding(Claim.QUALIFIED, False, text, ("--from",))
    text = f"It began with the top {top} of {earlier}, whose games replay too."
    text += " Retired and broken entrants are passed over."
    if changed:
        text += f" Other files or options qualified for {', '.join(changed)}."
    if late:
        text += f" Admitted later, without qualifying: {', '.join(late)}."
    return Finding(Claim.QUALIFIED, True, text)
