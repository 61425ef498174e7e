"""Finishes a game that was interrupted, from its transcript."""

import os
import re
from collections.abc import Sequence

from mexican_train.bots.catalogue import SUMMARIES
from mexican_train.engine.errors import InputError
from mexican_train.protocol.transcript import Header, TranscriptError
from mexican_train.referee.common.files import write_file
from mexican_train.referee.common.seat_names import seat_word
from mexican_train.referee.play.hosting import HostedGame, HostOptions, host_game
from mexican_train.referee.programs.command import builtin
from mexican_train.referee.programs.find import find_again, find_bots, trust_flags
from mexican_train.referee.programs.found_bot import FoundBot
from mexican_train.referee.programs.program import recorded_fingerprint
from mexican_train.referee.results.logs import is_results_file
from mexican_train.referee.signing.games import SIGNER_TAG
from mexican_train.referee.signing.private_key import load_key
from mexican_train.referee.signing.sshsig import SigningKey
from mexican_train.referee.system.shell import command_line, in_folder, path_word
from mexican_train.referee.table.conditions import Conditions, is_signed_here
from mexican_train.referee.table.log_file import LogFile
from mexican_train.referee.table.trial import resumable
from mexican_train.referee.transcripts.notes import resumed_note
from mexican_train.referee.transcripts.replay import Replay, read_log
from mexican_train.referee.transcripts.status import Status


def resume_game(path: str, bots: Sequence[str], hosting: HostOptions) -> HostedGame:
    """With no `bots`, those that the transcript names are started, if it is this user's own."""
    if not os.path.isfile(path):
        raise InputError(f"there is no file {path}; give the transcript that `play` wrote")
    if is_results_file(path):
        raise InputError(f"{path} is a results file; to resume it, repeat the command that made it")
    log = LogFile.reopen(path)
    text = read_log(path)
    replay = _unfinished_replay(path, text)
    key = _same_key(replay.header, hosting.sign, path)
    match = replay.match
    launcher = hosting.launcher(replay.header, [path, *(key.paths if key else ())])
    entrants = _entrants(replay.header, bots, path, launcher.is_confined)
    # The header cannot change, and would say that the whole game was confined.
    is_freed = Conditions.of_header(replay.header).sandbox and not launcher.is_confined
    match.unwritten.append(resumed_note()[:-1] + (b" unconfined\n" if is_freed else b"\n"))
    whole_lines = text[: text.rfind("\n") + 1].encode()
    with open(path, "rb") as file:
        is_as_written = file.read(len(whole_lines)) == whole_lines
    if not is_as_written:
        # It was saved in another encoding, and is replaced by the same lines in ours.
        if path.lower().endswith(".gz"):
            raise InputError(f"{path} is compressed; run gunzip on it first")
        log.close()  # Windows replaces no file that is open.
        write_file(path, whole_lines, private=True)
        log = LogFile.reopen(path)

    def open_log() -> LogFile:
        log.cut_to(len(whole_lines))
        return log

    elapsed = replay.asked[-1].until if replay.asked else 0
    return host_game(match, launcher.build(entrants), open_log, hosting, launcher, elapsed, key)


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
        raise InputError(
            f"{path} is a finished game; see it with: {command_line('replay', path_word(path))}"
        )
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


def _entrants(header: Header, bots: Sequence[str], path: str, is_confined: bool) -> list[FoundBot]:
    players = header.players
    if bots and len(bots) != len(players):
        raise InputError(f"this game has {len(players)} seats; give a BOT for each, or none")
    is_built_in = "directory" not in header.tags and all(each.bot in SUMMARIES for each in players)
    if not (bots or is_built_in or is_signed_here(header)):
        raise InputError(
            f"you did not begin {path} on this machine, so the commands in it are not run.\n"
            f"Give the bots yourself: add one for each of its {len(players)} seats to this command."
        )
    texts = [each.program.text for each in find_bots(bots, people=True)]
    directory = os.getcwd() if bots or is_built_in else header.tags["directory"]
    entrants, changed = [], []
    for seat, player in enumerate(players):
        text, recorded = texts[seat] if bots else player.bot, recorded_fingerprint(header, seat)
        # A file or folder of a built-in's name may have been made since.
        if text in SUMMARIES and (is_built_in or recorded == builtin(text, "").fingerprint):
            text = f"builtin:{text}"
        if entrant := resumable(
            find_again(text, player, directory), header, seat, path, is_confined
        ):
            entrants.append(entrant)
        else:
            changed.append(player.name)
    if changed:
        again = _going_on(header, path, texts or [each.bot for each in players], directory)
        raise InputError(
            f"{path} was begun with another program, or other files, for {', '.join(changed)}.\n"
            f"Put that back to resume, or go on in a new transcript: {again}"
        )
    return entrants


def _going_on(header: Header, path: str, bots: Sequence[str], directory: str) -> str:
    """The command for a new game from here. `--from` brings the clocks and the sandbox along."""
    is_here = directory == os.getcwd()
    words = ["play", "--from", path if is_here else os.path.abspath(path)]
    for player, bot in zip(header.players, bots, strict=True):
        # A name that a folder gave, such as v1/bot, cannot be typed, and comes by itself.
        is_plain = re.fullmatch(r"\w[\w.@~^{}-]*", player.name) and not player.name.isupper()
        words.append(f"{player.name}={bot}" if is_plain else path_word(bot))
    for seat, player in enumerate(header.players):
        who = seat_word(seat, header.names)
        for whose, options in (("*", player.options_if_offered), (who, player.options)):
            words += [f"--option={whose}:{name}={value}" for name, value in options]
        words += ["--no-clock", who] * player.untimed
    command = command_line(*words, *trust_flags(bots, "sandbox" in header.tags, directory))
    return command if is_here else in_folder(directory, command)
