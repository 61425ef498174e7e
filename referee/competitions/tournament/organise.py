"""What an organiser does to a tournament: commit to it before play, and rule on it afterwards.

Each ruling is checked, recorded for good with its reason, and returns the new standings.
`sign` is the path of the key that a signed tournament needs.
"""

import itertools
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.game_options import NO_CLOCKS, Clocks
from mexican_train.referee.common.seat_names import find_bot
from mexican_train.referee.competitions.exports import check_export, write_export
from mexican_train.referee.competitions.figures.standings import Standings, final_standings
from mexican_train.referee.competitions.reporter import SILENT, Reporter
from mexican_train.referee.competitions.tournament.setup import TournamentSetup
from mexican_train.referee.programs.find import find_entrants
from mexican_train.referee.programs.roster import MAX_BOTS
from mexican_train.referee.results import commitment
from mexican_train.referee.results.beacon import normal_source, refuse_other_beacon
from mexican_train.referee.results.jobs import stand_in_name
from mexican_train.referee.results.plan import TournamentPlan
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.results.rulings import Ruling, RulingKind
from mexican_train.referee.signing.private_key import load_key

MAX_REASON = 2000
_WEAK_SEED = 20


def commit(
    setup: TournamentSetup, output: str | None = None, reporter: Reporter = SILENT
) -> tuple[str, str]:
    """Start the results file and write its commitment. Returns that file's hash and path."""
    output = output or os.path.splitext(setup.path)[0] + "-commitment.json"
    options = setup.options
    beacon = None if options.beacon is None else normal_source(options.beacon)
    with setup.open(reporter, committing=True) as (results, plan):
        if results.kind and commitment.is_committed(results):
            refuse_other_beacon(results, beacon, options.beacon_value)
        else:
            if options.beacon_value is not None:
                raise InputError(
                    "a beacon whose value is known proves nothing; commit with --beacon alone, "
                    "and give --beacon-value to `tournament` once the value exists"
                )
            if results.kind and (results.count() or results.rulings() or plan.changes):
                raise InputError(
                    f"play has begun in {results.path}, so a commitment would prove nothing; "
                    "choose another --db"
                )
            # No text begins with a zero byte, so any that has content is refused.
            check_export(output, b"\0", "this commitment")
        results.sign_with(options.key)
        setup.begin(results)
        text = commitment.bind(results, beacon)
        write_export(output, text, text, "this commitment")
        if len(results.seed) < _WEAK_SEED:
            reporter.notice("Warning: a bot can guess so short a seed from its hand; give none.")
    return commitment.document_hash(text), output


def void(path: str, game: int, reason: str, sign: str | None = None) -> Standings:
    with _opened(path, sign) as results:
        if game in _plan_with_game(results, game).void:
            raise InputError(f"game {game} is void already; `contest rerun` has it played again")
        return _record(results, RulingKind.VOID, reason, game=game)


def rerun(path: str, game: int, reason: str, sign: str | None = None) -> Standings:
    with _opened(path, sign) as results:
        plan = _plan_with_game(results, game)
        if game not in plan.void and not results.has(game):
            raise InputError(f"game {game} is still to be played; run the tournament again")
        _, lineup = next(itertools.islice(plan.lineups(), game - 1, None))
        if retired := [name for name in lineup if name in plan.retired]:
            raise InputError(f"{retired[0]} has retired, so game {game} cannot be played again")
        return _record(results, RulingKind.RERUN, reason, game=game, was_played=results.has(game))


def disqualify(path: str, bot: str, reason: str, sign: str | None = None) -> Standings:
    with _opened(path, sign) as results:
        plan = TournamentPlan.of_file(results)
        bot = find_bot(bot, list(plan.bots))
        if bot in plan.disqualified:
            raise InputError(f"{bot} is disqualified already")
        return _record(results, RulingKind.DISQUALIFY, reason, bot=bot)


def reinstate(path: str, bot: str, reason: str, sign: str | None = None) -> Standings:
    """Lift a disqualification, or else a retirement. What a stand-in played is due again."""
    with _opened(path, sign) as results:
        plan = TournamentPlan.of_file(results)
        bot = find_bot(bot, list(plan.bots))
        if bot in plan.playing():
            raise InputError(f"{bot} is neither disqualified nor retired")
        replayed = [
            game.id
            for game in results.games()
            if stand_in_name(bot) in game.names and set(plan.retired).isdisjoint(game.lineup)
        ]
        return _record(results, RulingKind.REINSTATE, reason, bot=bot, replayed=replayed)


def add(
    path: str,
    bot: str,
    reason: str,
    games: int | None = None,
    options: Sequence[str] = (),
    clocks: Clocks = NO_CLOCKS,
    sign: str | None = None,
) -> Standings:
    """A limit in `clocks` is the newcomer's own, whether or not it names it."""
    with _opened(path, sign) as results:
        plan = TournamentPlan.of_file(results)
        own = ((0, clocks.common), *clocks.own) if clocks.common else clocks.own
        # The event's own options for every bot hold for a newcomer too.
        shared = next(iter(plan.bots.values())).get("options_if_offered", {})
        options = [*[f"*:{name}={value}" for name, value in shared.items()], *options]
        [entrant] = find_entrants([bot], options, clocks=Clocks(plan.terms.clock, own=own))
        name = entrant.name
        if name in plan.bots:
            raise InputError(f"{path} has a bot named {name} already; give this one another")
        if len(plan.bots) >= MAX_BOTS:
            raise InputError(f"a tournament takes up to {MAX_BOTS} bots")
        block = plan.late_block(name, games or plan.catch_up(plan.playing()))
        if len(block.fixed + block.field) < block.players:
            raise InputError(
                f"too few bots are left to fill a table of {block.players} with {name}"
            )
        details = {"bot": name, "games": block.games, "settings": entrant.settings()}
        return _record(results, RulingKind.ADD, reason, **details)


@contextmanager
def _opened(path: str, sign: str | None) -> Iterator[ResultsFile]:
    with ResultsFile(path, write=True) as results:
        results.sign_with(load_key(sign))
        yield results


def _plan_with_game(results: ResultsFile, game: int) -> TournamentPlan:
    plan = TournamentPlan.of_file(results)
    if not 1 <= game <= plan.scheduled:
        raise InputError(f"there is no game {game}; the games are 1 to {plan.scheduled}")
    if game in plan.dropped:
        raise InputError(f"game {game} was dropped when one of its bots retired")
    return plan


def _record(results: ResultsFile, kind: RulingKind, reason: str, **details: Any) -> Standings:
    if not 0 < len(reason.strip()) <= MAX_REASON:
        raise InputError(f"a ruling needs a --reason of 1 to {MAX_REASON} characters")
    ruling = Ruling(kind, reason.strip(), **details)
    results.add_ruling(ruling.as_dict(), replay=ruling.set_aside())
    return final_standings(results)
