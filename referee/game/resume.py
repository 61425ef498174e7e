"""Finishes a game that was interrupted, from its transcript."""

import os
import shlex
from collections.abc import Sequence

from mexican_train.bots.catalogue import SUMMARIES
from mexican_train.engine.errors import InputError
from mexican_train.protocol.transcript import Header, TranscriptError
from mexican_train.referee.contest.store.logs import is_results_file
from mexican_train.referee.files import read_text, write_file
from mexican_train.referee.game.hosting import HostedGame, HostOptions, host_game
from mexican_train.referee.game.local_key import is_signed_here
from mexican_train.referee.programs.command import builtin
from mexican_train.referee.programs.find import find_again, find_entrants
from mexican_train.referee.programs.program import recorded_fingerprint
from mexican_train.referee.programs.roster import Entrant, make_ready
from mexican_train.referee.replay.notes import resumed_note
from mexican_train.referee.replay.replay import MAX_TRANSCRIPT, Replay
from mexican_train.referee.replay.status import Status
from mexican_train.referee.sandbox.settings import read_sandbox_tags
from mexican_train.referee.signing.games import SIGNER_TAG
from mexican_train.referee.signing.private_key import load_key
from mexican_train.referee.signing.sshsig import SigningKey
from mexican_train.referee.table.log_file import LogFile, resume_command
from mexican_train.referee.table.seating import builder_for
from mexican_train.referee.text.terminal import warn


def resume_game(path: str, bots: Sequence[str], hosting: HostOptions) -> HostedGame:
    """With no `bots`, those that the transcript names are started, if it is this user's own."""
    if not os.path.isfile(path):
        raise InputError(f"there is no file {path}; give the transcript that `play` wrote")
    if is_results_file(path):
        raise InputError(f"{path} is a results file; to resume it, repeat the command that made it")
    log = LogFile.reopen(path)
    text = read_text(path, MAX_TRANSCRIPT)
    replay = _unfinished_replay(path, text)
    entrants = _entrants(replay.header, bots, path)
    key = _same_key(replay.header, hosting.sign, path)
    match = replay.match
    match.unwritten.append(resumed_note())
    whole_lines = text[: text.rfind("\n") + 1].encode()
    with open(path, "rb") as file:
        if file.read(len(whole_lines)) != whole_lines:
            log = _rewritten(log, whole_lines)

    def open_log() -> LogFile:
        log.cut_to(len(whole_lines))
        return log

    elapsed = replay.asked[-1].until if replay.asked else 0
    secrets = [path, *(key.paths if key else ())]
    if "sandbox" in replay.header.tags:
        # A game that began confined stays so, but only this user's own file may set the terms.
        tags = replay.header.tags if is_signed_here(replay.header) else {}
        settings, hidden = read_sandbox_tags(tags)
        hosting = hosting._replace(sandbox=hosting.sandbox or settings)
        secrets += hidden
    programs = make_ready(entrants, builder_for(hosting.sandbox, secrets, warn))
    return host_game(match, programs, open_log, hosting, secrets, elapsed, key)


def _unfinished_replay(path: str, text: str) -> Replay:
    try:
        replay = Replay(text).run()
    except TranscriptError as error:
        raise InputError(f"{path}: {error}") from None
    if replay.discrepancy is not None:
        raise InputError(f"{path} does not verify, so it cannot go on: {replay.discrepancy}")
    if replay.status == Status.ABORTED:
        raise InputError(f"{path} was aborted and sealed; go on from it with `play --from`")
    if replay.status != Status.UNFINISHED:
        raise InputError(f"{path} is a finished game; see it with `mt-referee replay`")
    return replay


def _same_key(header: Header, given: str | None, path: str) -> SigningKey | None:
    """A game is signed from its beginning or not at all."""
    due = header.tags.get(SIGNER_TAG) if header.version > 1 else None
    if due is None and given is not None:
        raise InputError(
            f"{path} was begun unsigned, so a signature could not vouch for all of it; "
            "leave out --sign"
        )
    key = load_key(given)
    if due != (key and key.fingerprint):
        raise InputError(f"{path} is to be signed with the key {due}; give that with --sign KEY")
    return key


def _entrants(header: Header, bots: Sequence[str], path: str) -> list[Entrant]:
    players = header.players
    if bots and len(bots) != len(players):
        raise InputError(f"this game has {len(players)} seats; give a BOT for each, or none")
    is_built_in = "directory" not in header.tags and all(each.bot in SUMMARIES for each in players)
    if not (bots or is_built_in or is_signed_here(header)):
        raise InputError(
            f"you did not begin {path} on this machine, so the commands in it are not run.\n"
            f"Give the bots yourself: {resume_command(path)}{' BOT' * len(players)}"
        )
    texts = [each.program.text for each in find_entrants(bots, people=True)]
    directory = os.getcwd() if bots or is_built_in else header.tags["directory"]
    entrants, changed = [], []
    for seat, player in enumerate(players):
        text, recorded = texts[seat] if bots else player.bot, recorded_fingerprint(header, seat)
        # A file or folder of a built-in's name may have been made since.
        if text in SUMMARIES and (is_built_in or recorded == builtin(text, "").fingerprint):
            text = f"builtin:{text}"
        entrants.append(find_again(text, player, directory))
        if recorded not in (None, entrants[-1].fingerprint):
            changed.append(player.name)
    if changed:
        again = shlex.join(
            ["mt-referee", "play", "--from", path, *(texts or [p.bot for p in players])]
        )
        raise InputError(
            f"{path} was begun with another program, or other files, for {', '.join(changed)}.\n"
            f"Put that back to resume, or go on in a new transcript: {again}"
        )
    return entrants


def _rewritten(log: LogFile, text: bytes) -> LogFile:
    """Replace a transcript that was saved in another encoding by the same lines in ours."""
    if log.path.lower().endswith(".gz"):
        raise InputError(f"{log.path} is compressed; run gunzip on it first")
    write_file(log.path, text, private=True)
    log.close()
    return LogFile.reopen(log.path)
