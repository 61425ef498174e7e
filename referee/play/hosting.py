"""Begins one game, seats its bots and people, and shows it while it is played."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, redirect_stdout
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.protocol.match import Match
from mexican_train.protocol.transcript import FaultPolicy, Header
from mexican_train.referee import VERSION
from mexican_train.referee.common.game_options import NO_CLOCKS, Clocks, Terms, choose_seed
from mexican_train.referee.common.rules_file import choose_rules
from mexican_train.referee.common.summary import summarise
from mexican_train.referee.common.timestamps import timestamp
from mexican_train.referee.programs.find import find_bots, seats_named, trust_flags
from mexican_train.referee.programs.program import (
    Program,
    ProgramChanged,
    ProgramKind,
    program_tags,
)
from mexican_train.referee.reports.commentary import Commentary
from mexican_train.referee.reports.score_sheet import ScoreSheet
from mexican_train.referee.reports.terminal import warn
from mexican_train.referee.sandbox.settings import SandboxChoice
from mexican_train.referee.system.cores import pin_to_core
from mexican_train.referee.system.shell import command_line, path_word
from mexican_train.referee.system.shortage import as_shortage
from mexican_train.referee.table.conditions import Conditions, hidden_in, is_signed_here, signed
from mexican_train.referee.table.log_file import LogFile
from mexican_train.referee.table.process_seat import ProcessSeat
from mexican_train.referee.table.seat import Seat, SeatLeft, close_seats
from mexican_train.referee.table.seating import (
    Launcher,
    check_options,
    check_some_bot_offers,
    warn_of_short_seed,
)

if TYPE_CHECKING:
    from mexican_train.referee.play.people import People
    from mexican_train.referee.signing.sshsig import SigningKey


class HostOptions(NamedTuple):
    """How a game is run and shown, which `resume` may choose anew."""

    watch: bool = False
    debug: bool = False
    #: The names or seats of the bots whose output is shown beside the play.
    follow: tuple[str, ...] = ()
    #: Standard output is kept for the caller's JSON.
    as_json: bool = False
    #: None is as in the game on record, or else the default.
    startup_time: int | None = None
    pin: int | None = None
    sandbox: SandboxChoice = SandboxChoice()
    #: The path of the key.
    sign: str | None = None

    def launcher(self, earlier: Header | None, secrets: Sequence[str]) -> Launcher:
        """It starts the bots as in the `earlier` part of the game, unless these options differ.
        The `secrets` are what a sandbox hides: the log, the seed's file and the key's."""
        recorded = Conditions.of_header(earlier) if earlier else Conditions()
        hidden = [*secrets, *(hidden_in(earlier) if earlier else ())]
        return Launcher(recorded.under(self.sandbox, self.startup_time), hidden, warn)


class HostedGame(NamedTuple):
    """A game that has ended, or that a person has left."""

    match: Match
    transcript: str | None
    #: Whether the play was shown in place of the score sheet's rows.
    showed_play: bool
    #: The fingerprint of the key that signed the transcript.
    signed_by: str | None = None

    def as_json(self) -> dict[str, Any]:
        """A game that a person has left can go on, so its seed and the bots' moves stay hidden."""
        signature = self.signed_by and {"key": self.signed_by}
        summary = summarise(self.match, self.transcript) | {"signature": signature}
        return summary if self.match.seal else summary | {"seed": None, "faults": []}


def host_game(
    match: Match,
    programs: Sequence[Program],
    open_log: Callable[[], LogFile | None],
    hosting: HostOptions,
    launcher: Launcher,
    elapsed: int = 0,
    key: "SigningKey | None" = None,
) -> HostedGame:
    """Play a match to its end.

    The log is opened once every bot has started, so that one that does not leaves no file.
    """
    if hosting.pin is not None:
        pin_to_core(hosting.pin)
    bots = [program for program in programs if not program.is_person]
    seating = launcher.seating(bots)
    if seating.is_confined:
        warn_of_short_seed(match.header.seed, warn)
    sheet = None if hosting.as_json else ScoreSheet(match.header)
    people = _people(match, hosting) if len(bots) < len(programs) else None
    players: list[Program | Seat] = [
        people.seat(number) if people is not None and program.is_person else program
        for number, program in enumerate(programs)
    ]
    watch = hosting.watch or bool(hosting.follow)
    commentary = Commentary(match, sheet, watch, hosting.debug)
    named = [seats_named("--follow", target, programs) for target in hosting.follow]
    for number in set().union(*named):
        players[number] = followed = seating.seat(programs[number], commentary.trace(number))
        followed.follow(partial(commentary.bot_wrote, number))
    table = seating.table(match, players, people or commentary, elapsed)
    shows_play = watch or people is not None
    to_resume = partial(_resume_command, match.header, programs, hosting, launcher.conditions)
    log: LogFile | None = None

    def write(text: bytes) -> None:
        if key and match.seal:
            from mexican_train.referee.signing.games import with_signature

            # Until the seal is written with its signature, the game can still be resumed.
            text = with_signature(text, key)
        if log is not None:
            try:
                log.write(text)
            except InputError as error:
                remedy = f"Make room, then finish the game with: {to_resume(log.path)}"
                raise InputError(f"{error}\n{remedy}") from None

    try:
        table.seat_players(strict=True)
        started = [seat for seat in table.seats if isinstance(seat, ProcessSeat) and seat.is_open]
        for seat in started:
            for warning in check_options(seat):
                warn(warning)
        if all(seat.is_open for seat in table.seats):
            check_some_bot_offers(started)
        log = open_log()
        if sheet is not None and not shows_play:
            sheet.print_rounds(match.game.results)
        with redirect_stdout(sys.stderr if hosting.as_json else sys.stdout), ExitStack() as stack:
            if people is not None:
                people.can_resume = log is not None
                stack.callback(people.hide_hand)
            table.play(write, live=log is not None, dismiss=True)
        if log is not None:
            log.finish()
    except BaseException as stop:
        is_interrupted = isinstance(stop, KeyboardInterrupt | SeatLeft | ProgramChanged)
        if log and (is_interrupted or as_shortage(stop)):
            warn(f"Stopped. Finish the game with: {to_resume(log.path)}")
        if not isinstance(stop, SeatLeft):
            raise
    finally:
        close_seats(table.seats, politely=False)
        if log is not None:
            log.close()
    signed_by = key.fingerprint if key and match.seal else None
    return HostedGame(match, log.path if log else None, shows_play, signed_by)


def _resume_command(
    header: Header,
    programs: Sequence[Program],
    hosting: HostOptions,
    conditions: Conditions,
    path: str,
) -> str:
    """The command, with all that `resume` cannot take from the transcript."""
    is_own = is_signed_here(header)
    recorded = Conditions.of_tags(header.tags, is_own)
    words = [] if conditions == recorded else conditions.flags()
    words += ["--no-sandbox"] if recorded.sandbox and not conditions.sandbox else []
    words += ["--sign", hosting.sign] if hosting.sign else []
    words += [] if hosting.pin is None else ["--pin", str(hosting.pin)]
    have_moved = [each.bot for each in header.players] != [each.text for each in programs]
    if (have_moved or not is_own) and any(p.kind != ProgramKind.BUILTIN for p in programs):
        bots = [path_word(program.text) for program in programs]
        words += trust_flags(bots, bool(conditions.sandbox or recorded.sandbox)) + bots
    return command_line("resume", path_word(path), *words)


def _people(match: Match, hosting: HostOptions) -> "People":
    if hosting.debug or hosting.follow:
        raise InputError(
            f"--{'debug' if hosting.debug else 'follow'} would show a person the bots' tiles; "
            "afterwards, use `replay --seat S` with --wire or --step"
        )
    from mexican_train.referee.play.people import People

    return People(match.header)


class PlayOptions(NamedTuple):
    """The arguments of `mt-referee play`. What is None has its default, or that of `origin`."""

    bots: Sequence[str]
    base: str | None = None
    settings: Sequence[str] = ()
    seed: str | None = None
    seed_file: str | None = None
    options: Sequence[str] = ()
    clocks: Clocks = NO_CLOCKS
    on_fault: FaultPolicy | None = None
    log: str | None = None
    no_log: bool = False
    overwrite: bool = False
    #: The transcript to go on from, the position in it, and a move to make there.
    origin: str | None = None
    at: str | None = None
    move: str | None = None


def play_game(game: PlayOptions, hosting: HostOptions) -> HostedGame:
    if game.no_log and game.log is not None:
        raise InputError("give --log or --no-log, not both")
    if game.no_log and hosting.sign is not None:
        raise InputError("--sign signs the transcript; leave out --no-log")
    if game.origin is None and (game.at is not None or game.move is not None):
        raise InputError("--at and --move are for --from LOG")
    has_own_deals = game.settings or {game.base, game.seed, game.seed_file} != {None}
    if game.origin is not None and has_own_deals:
        raise InputError("--from keeps the rules and the seed of its game; give no others")
    branch, clocks = None, game.clocks
    if game.origin is not None:
        from mexican_train.referee.replay.branch import Branch

        branch = Branch(game.origin, game.at, game.move)
        clocks = branch.clocks_under(clocks, len(game.bots))
    entrants = find_bots(game.bots, game.options, people=True, clocks=clocks)
    if len(entrants) < 2:
        raise InputError("a game needs at least 2 bots, as in: mt-referee planner greedy random")
    players = tuple(entrant.program.as_player() for entrant in entrants)
    if branch is None:
        rules = choose_rules(game.base, game.settings).for_players(len(players))
        seed = choose_seed(game.seed, game.seed_file)
        header = Header(rules, seed, players, on_fault=game.on_fault or FaultPolicy.STRIKES)
    else:
        header = branch.header_for(players, game.on_fault)
    terms = clocks.on(Terms(header.rules, on_fault=header.on_fault))
    make_match = Match if branch is None else branch.match
    secrets = [path for path in (game.seed_file, game.log, game.origin) if path is not None]
    key, signer = None, {}
    if hosting.sign is not None:
        from mexican_train.referee.signing.games import SIGNER_TAG
        from mexican_train.referee.signing.private_key import load_key

        key = load_key(hosting.sign)
        signer = {SIGNER_TAG: key.fingerprint} if key else {}
    key_paths = key.paths if key else ()
    launcher = hosting.launcher(branch.header if branch else None, [*secrets, *key_paths])
    programs = launcher.build(entrants)
    hidden = [path for path in launcher.hidden if path not in key_paths]
    tags = {**header.tags, **launcher.conditions.tags(hidden), **signer}
    header = terms.header(header.seed, players, tags)
    return host_game(
        make_match(header if game.no_log else _with_provenance(header, programs)),
        programs,
        lambda: None if game.no_log else LogFile.create(game.log, game.overwrite),
        hosting,
        launcher,
        key=key,
    )


def _with_provenance(header: Header, programs: Sequence[Program]) -> Header:
    """Add when, where and by what the game was played, which `resume` needs to find the bots."""
    tags = {"referee": VERSION, "date": timestamp(), **header.tags, **program_tags(programs)}
    if all(program.kind == ProgramKind.BUILTIN for program in programs):
        return header._replace(tags=tags)
    return signed(header._replace(tags=tags | {"directory": os.getcwd()}))
