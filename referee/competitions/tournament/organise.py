"""What an organiser does to a tournament: commit to it before play, and rule on it afterwards.

Each ruling is checked, recorded for good with its reason, and returns the new standings.
`sign` is the path of the key that a signed tournament needs.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.game_options import NO_CLOCKS, Clocks, choose_seed
from mexican_train.referee.common.timestamps import timestamp
from mexican_train.referee.competitions.exports import check_export, write_export
from mexican_train.referee.competitions.figures.standings import Standings, final_standings
from mexican_train.referee.competitions.reporter import SILENT, Reporter
from mexican_train.referee.competitions.tournament.hand_ins import known_as, record_of
from mexican_train.referee.competitions.tournament.league import refuse_too_many
from mexican_train.referee.competitions.tournament.play import Tournament
from mexican_train.referee.programs.downloads import holder_of
from mexican_train.referee.programs.find import find_bots
from mexican_train.referee.programs.folders import composed
from mexican_train.referee.results import commitment
from mexican_train.referee.results.beacon import normal_source
from mexican_train.referee.results.jobs import stand_in_name
from mexican_train.referee.results.plan import TournamentPlan
from mexican_train.referee.results.programs import settings_of
from mexican_train.referee.results.records import Add, AnyRuling, Disqualify, Reinstate, Rerun, Void
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.signing.private_key import load_key
from mexican_train.referee.table.seating import warn_of_short_seed

MAX_REASON = 2000


def commit(
    tournament: Tournament, output: str | None = None, reporter: Reporter = SILENT
) -> tuple[str, str]:
    """Start the results file and write its commitment. Returns that file's hash and path."""
    output = output or os.path.splitext(tournament.path)[0] + "-commitment.json"
    # These two change a league that is being played, so they are no part of a commitment.
    options = tournament.options = replace(tournament.options, retire=(), new_versions=False)
    beacon = None if options.beacon is None else normal_source(options.beacon)
    with tournament.open(reporter) as results:
        tournament.admit(committing=True)
        if results.is_committed:
            commitment.refuse_other_beacon(results, beacon, options.beacon_value)
        else:
            if options.beacon_value is not None:
                raise InputError(
                    "a beacon whose value is known proves nothing; commit with --beacon alone, "
                    "and give --beacon-value to `tournament` once the value exists"
                )
            if results.kind and (results.count() or results.rulings or tournament.plan.changes):
                raise InputError(
                    f"play has begun in {results.path}, so a commitment would prove nothing; "
                    "choose another --db"
                )
            # No text begins with a zero byte, so any that has content is refused.
            check_export(output, b"\0", "this commitment")
        results.sign_with(options.key)
        tournament.put_on_record()
        text = commitment.bind(results, beacon)
        write_export(output, text, text, "this commitment")
        warn_of_short_seed(results.seed, reporter.notice)
    return commitment.document_hash(text), output


def void(path: str, game: int, reason: str, sign: str | None = None) -> Standings:
    with _opened(path, sign) as results:
        if game in _plan_with_game(results, game).void:
            raise InputError(f"game {game} is void already; `contest rerun` has it played again")
        return _record(results, Void(game, **_grounds(reason)))


def rerun(path: str, game: int, reason: str, sign: str | None = None) -> Standings:
    with _opened(path, sign) as results:
        plan, was_played = _plan_with_game(results, game), results.has(game)
        if game not in plan.void and not was_played:
            raise InputError(f"game {game} is still to be played; run the tournament again")
        lineup = dict(plan.lineups(lambda ids, _: game in ids))[game]
        if retired := [name for name in lineup if name in plan.retired]:
            raise InputError(f"{retired[0]} has retired, so game {game} cannot be played again")
        seed = _fresh_seed(was_played or _may_be_known(results))
        return _record(results, Rerun(game, was_played, seed, **_grounds(reason)))


def disqualify(path: str, bot: str, reason: str, sign: str | None = None) -> Standings:
    with _opened(path, sign) as results:
        plan = results.plan
        name = plan.entrant_of(plan.find_played(bot))
        if not (versions := [it for it in plan.versions(name) if it not in plan.disqualified]):
            raise InputError(f"{name} is disqualified already")
        return _record(results, Disqualify(name, versions, **_grounds(reason)))


def reinstate(path: str, bot: str, reason: str, sign: str | None = None) -> Standings:
    """Lift a disqualification, or else a retirement. What a stand-in played is due again."""
    with _opened(path, sign) as results:
        plan = results.draft_plan()
        name = plan.entrant_of(plan.find_played(bot))
        versions = [each for each in plan.versions(name) if each in plan.disqualified]
        if not versions and plan.current(name) not in plan.retired:
            raise InputError(f"{name} is neither disqualified nor retired")
        was_playing, is_known = plan.playing(), _may_be_known(results)
        ruling = Reinstate(name, [], versions or [plan.current(name)], **_grounds(reason))
        plan.apply_ruling(ruling)
        playing, current = plan.playing(), plan.current(name)
        refuse_too_many(len(playing))
        stand_ins = set(map(stand_in_name, ruling.versions))
        ruling.replayed = [
            game.id
            for game in results.games()
            if stand_ins.intersection(game.names) and plan.retired.keys().isdisjoint(game.lineup)
        ]
        if current not in was_playing and current in playing:
            if len(playing) >= plan.terms.rules.players:
                ruling.games = plan.catch_up(playing, back=current)
            unplayed = plan.unplayed(results.ids()) if is_known else ()
            ruling.redealt = [id for id, lineup in unplayed if current in lineup]
        ruling.seed = _fresh_seed(
            bool(ruling.replayed or (is_known and (ruling.redealt or ruling.games)))
        )
        return _record(results, ruling)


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
        plan = results.plan
        own = ((0, clocks.common), *clocks.own) if clocks.common else clocks.own
        # The tournament's own options for every bot hold for a newcomer too.
        shared = next(iter(plan.bots.values())).options_if_offered
        options = [*[f"*:{name}={value}" for name, value in shared.items()], *options]
        [entrant] = find_bots([bot], options, clocks=Clocks(plan.terms.clock, own=own))
        name = entrant.name
        if name in plan.bots:
            raise InputError(f"{path} has a bot named {name} already; give this one another")
        playing, players = plan.playing(), plan.terms.rules.players
        refuse_too_many(len(playing) + 1)
        if len({*playing, *plan.fixed}) + 1 < players:
            raise InputError(f"too few bots are left to fill a table of {players} with {name}")
        games, seed = games or plan.catch_up(playing), _fresh_seed(_may_be_known(results))
        ruling = Add(name, games, settings_of(entrant), seed, **_grounds(reason))
        if entrant.entry and (download := holder_of(entrant.entry.path)):
            label, known = composed(os.path.basename(entrant.entry.path)), results.facts.hand_ins
            # The next run knows the person by this, so they may have only the one name.
            same = set(known_as(download, label, known))
            if played := same & plan.bots.keys():
                raise InputError(f"{path} has that person already, as {min(played)}")
            others = {other: it for other, it in known.items() if other not in same}
            results.set_fact("hand_ins", others | {name: record_of(download, label)})
        return _record(results, ruling)


@contextmanager
def _opened(path: str, sign: str | None) -> Iterator[ResultsFile]:
    with ResultsFile(path, write=True) as results:
        results.sign_with(load_key(sign))
        yield results


def _plan_with_game(results: ResultsFile, game: int) -> TournamentPlan:
    plan = results.plan
    if not 1 <= game <= plan.scheduled:
        raise InputError(f"there is no game {game}; the games are 1 to {plan.scheduled}")
    plan.refuse_dropped(game)
    return plan


def _may_be_known(results: ResultsFile) -> bool:
    """Whether the deals of unplayed games may be. The seeds are given out whenever no game is
    due, and after that only a change or a ruling can make one due."""
    plan = results.plan
    has_reopened = any(isinstance(each, Add | Rerun | Reinstate) for each in plan.rulings)
    has_begun = results.count() or results.count_set_aside()
    was_over = plan.has_other_seeds or plan.changes or (has_begun and has_reopened)
    return results.progress(plan)[1] <= 0 or bool(was_over)


def _fresh_seed(is_needed: bool) -> str | None:
    return choose_seed(None, None) if is_needed else None


def _grounds(reason: str) -> dict[str, Any]:
    if not 0 < len(reason.strip()) <= MAX_REASON:
        raise InputError(f"a ruling needs a --reason of 1 to {MAX_REASON} characters")
    return {"reason": reason.strip(), "date": timestamp()}


def _record(results: ResultsFile, ruling: AnyRuling) -> Standings:
    results.add_ruling(ruling)
    return final_standings(results)
