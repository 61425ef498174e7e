"""What a game with no wrong line proves, given what its reader knows from elsewhere."""

from collections.abc import Collection, Iterator

from mexican_train.protocol.transcript import FROM_TAG
from mexican_train.referee.common.findings import Claim, Finding
from mexican_train.referee.signing.games import SIGNER_TAG
from mexican_train.referee.transcripts.replay import Replay
from mexican_train.referee.transcripts.status import Status
from mexican_train.referee.typed.game import TypedGame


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
