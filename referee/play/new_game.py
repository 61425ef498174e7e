"""Sets a new game up from its options, and plays it."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.protocol.match import Match
from mexican_train.protocol.transcript import FaultPolicy, Header
from mexican_train.referee import VERSION
from mexican_train.referee.common.game_options import NO_CLOCKS, Clocks, Terms, choose_seed
from mexican_train.referee.common.rules_file import choose_rules
from mexican_train.referee.common.timestamps import timestamp
from mexican_train.referee.play.hosting import HostedGame, HostOptions, host_game
from mexican_train.referee.programs.find import find_bots
from mexican_train.referee.programs.program import Program, ProgramKind, program_tags
from mexican_train.referee.table.conditions import signed
from mexican_train.referee.table.log_file import LogFile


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
