"""From a tournament's options to its results file and built bots."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.game_options import choose_seed
from mexican_train.referee.common.timestamps import timestamp
from mexican_train.referee.competitions.figures.qualifiers import qualifiers
from mexican_train.referee.competitions.run.driver import CompetitionOptions
from mexican_train.referee.competitions.tournament import league
from mexican_train.referee.competitions.tournament.hand_ins import (
    Broken,
    causes,
    failed_starts,
    file_name_of,
    find_hand_ins,
    kept_checks,
    key_of,
    may_hold_entries,
    refusal_of,
    stray_notes,
)
from mexican_train.referee.programs.builder import BuildFailed
from mexican_train.referee.programs.command import builtin
from mexican_train.referee.programs.program import Program
from mexican_train.referee.programs.roster import FoundBot
from mexican_train.referee.results.jobs import stand_in_name
from mexican_train.referee.results.plan import State, TournamentPlan, first_block
from mexican_train.referee.results.programs import (
    as_recorded,
    record_programs,
    refuse_changed_programs,
    settings_of,
)
from mexican_train.referee.results.records import (
    Add,
    BotSettings,
    Change,
    Disqualify,
    EntryRecord,
    Limits,
    Qualified,
    SandboxSwitch,
    TournamentFormat,
    TournamentSettings,
)
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.results.settings import default_path, refuse_other_settings
from mexican_train.referee.sandbox.settings import SandboxChoice, SandboxSettings
from mexican_train.referee.system.host import require_posix
from mexican_train.referee.table.seating import Launcher, Warn

_USUAL_TABLE = 4


@dataclass(frozen=True, kw_only=True)
class TournamentOptions(CompetitionOptions):
    bots: tuple[str, ...]
    #: The TOML file that gave the bots, whose paths are then relative to it.
    file: str | None = None
    #: The folders that its key `entries` names.
    entries: tuple[str, ...] = ()
    #: `TournamentSetup` works out `sandbox` from this.
    sandbox_choice: SandboxChoice = SandboxChoice()  # noqa: RUF009
    games: int | None = None
    players: int | None = None
    gauntlet: bool = False
    build_time: int = 300
    #: An unnamed results file is then made in the working folder, beside its commitment.
    is_contest: bool = False
    beacon: str | None = None
    beacon_value: str | None = None
    skip_broken: bool = False
    retire: tuple[str, ...] = ()
    new_versions: bool = False
    top: int | None = None
    #: `--from`.
    earlier: str | None = None

    @property
    def directory(self) -> str:
        return os.path.dirname(self.file or "")


class TournamentSetup:
    """Making one finds the bots and the name of the results file, and runs none of their code."""

    def __init__(self, options: TournamentOptions) -> None:
        require_posix()
        directory = options.directory
        self.entrants, self.unreadable, folders, notes = find_hand_ins(
            options.bots, options, directory
        )
        self._handed_in = {each.name: each for each in self.entrants}
        folders = [os.path.join(directory, each) for each in folders]
        entries = [each.entry.path for each in self.entrants if each.entry]
        secrets = filter(None, [*options.secrets, options.file, options.earlier, *entries])
        self.options = replace(options, secrets=tuple(secrets))
        self._seed = options.given_seed()
        #: What to say before anything is done.
        self.notices = notes + [note for each in options.entries for note in stray_notes(each)]
        #: Those that have been built.
        self._programs: dict[str, Program] = {}
        self._left_out: Broken = {}
        #: What `begin` is to add to a file that has been begun.
        self._rulings: list[Disqualify] = []
        self._change: Change | None = None
        self._qualified = self._take_qualifiers()
        #: The sandbox of a new event, unless the organiser says otherwise.
        self._usual_sandbox = self._sandbox_for_strangers(folders)
        self._launcher: Launcher | None = None
        self.path = options.db or self._default_path(folders)
        if options.earlier and os.path.realpath(options.earlier) == os.path.realpath(self.path):
            raise InputError(f"{self.path} is the earlier event; give this one another --db")

    def plan_for(
        self, results: ResultsFile, warn: Warn, *, committing: bool = False
    ) -> TournamentPlan:
        """See who can play. The plan is what `begin` will make of the file."""
        if not results.kind:
            self._settle_sandbox(None)
            return self._start(warn, committing)
        results.settings_of(TournamentSettings)
        plan = results.draft_plan()
        self._settle_sandbox(plan, is_bound=results.is_committed)
        self._resume(results, plan, warn)
        return plan

    def plan_to_check(self, results: ResultsFile, warn: Warn) -> TournamentPlan:
        """The same, for any bots at all: one may be checked before it is admitted."""
        if not results.kind:
            self._settle_sandbox(None)
            if self._qualified:
                self._keep_only(list(self._qualified.bots), warn)
            names = [*self._by_name(), *self.unreadable]
            unknown = BotSettings(bot="", options={}, sha256=[])
            return TournamentPlan(self._settings(dict.fromkeys(names, unknown)))
        results.settings_of(TournamentSettings)
        plan = results.plan
        # A check leaves no record of the sandbox, so it may add one but not lift one.
        self._settle_sandbox(plan, is_bound=plan.sandboxes[-1] is not None)
        self._refuse_other_settings(results, plan, {})
        return plan

    def begin(self, results: ResultsFile) -> bool:
        """Put on record what `plan_for` settled. Returns whether there was anything."""
        rulings, change, is_new = self._rulings, self._change, not results.kind
        self._rulings, self._change = [], None
        if is_new:
            results.begin(choose_seed(self._seed, None), self._new_settings())
        for ruling in rulings:
            results.add_ruling(ruling)
        if change is not None:
            results.add_league_change(change)
        if is_news := bool(is_new or rulings or change):
            self.record(results, {})
        return is_news

    def record(
        self, results: ResultsFile, programs: Mapping[str, Program], warn: Warn = lambda line: None
    ) -> None:
        """Keep the bots' files, authors and checks, and the builds of those among `programs`."""
        plan = results.plan
        playing = {each.name: each for each in self.playing(plan)}
        record_programs(results, playing, programs, warn)
        # The author of an entry that was left out needs its check most of all.
        names = (plan.left_out.keys() - plan.bots.keys()) & self._handed_in.keys()
        left_out = {name: self._handed_in[name] for name in sorted(names)}
        self._record_entries(results, left_out | playing)

    def record_checks(self, results: ResultsFile) -> None:
        """A signed file gets them at the next run that has its key."""
        if results.kind and (self.options.key or results.signature() is None):
            results.sign_with(self.options.key if results.signature() else None)
            known = [it for it in self._as_versions(results) if it.name in results.plan.bots]
            same = {each.name: each for each in known if not league.has_changed(each, results)}
            self._record_entries(results, same)

    def playing(self, plan: TournamentPlan) -> list[FoundBot]:
        names = set(plan.playing())
        return [entrant for entrant in self.entrants if entrant.name in names]

    def programs(self, plan: TournamentPlan, launcher: Launcher) -> dict[str, Program]:
        """Whoever sits in each bot's seat."""
        playing = self.playing(plan)
        if unbuilt := [each for each in playing if each.name not in self._programs]:
            self._programs |= {each.name: each for each in launcher.build(unbuilt)}
        programs = {each.name: self._programs[each.name] for each in playing}
        return programs | {name: stand_in(name) for name in plan.disqualified}

    def launcher(self, warn: Warn) -> Launcher:
        """Raises InputError if the sandbox is on and cannot start."""
        launcher = self.options.launcher(self.path, warn)
        # Reading the results file may have turned the sandbox on since the last call.
        if self._launcher is None or self._launcher.conditions != launcher.conditions:
            launcher.seating([], quiet=True)
            self._launcher = launcher
        return self._launcher

    def _sandbox_for_strangers(self, folders: Sequence[str]) -> SandboxSettings | None:
        """None if the bots are the user's own."""
        options = self.options
        if options.earlier:
            with ResultsFile(options.earlier) as earlier:
                if limits := earlier.conditions().sandbox:
                    return limits
        if folders or options.entries or options.is_contest:
            return SandboxSettings()
        doubtful = [each.name for each in self.entrants if may_hold_entries(each)]
        if doubtful and options.sandbox_choice.wanted is None:
            self.notices.append(
                f"{', '.join(doubtful)} is taken for one bot, but may be a folder of entries, so "
                "the sandbox is on by default. If it is your own, give --no-sandbox."
            )
        return SandboxSettings() if doubtful else None

    def _settle_sandbox(self, plan: TournamentPlan | None, *, is_bound: bool = False) -> None:
        """An event that is confined stays so by default. One that `is_bound` cannot change."""
        limits, usual = plan.sandboxes[-1] if plan else None, self._usual_sandbox
        stored = limits.as_sandbox() if limits else None
        if plan and any(isinstance(it, Add) and it.settings.sha256 for it in plan.rulings):
            usual = usual or SandboxSettings()  # `contest add` has admitted somebody's files.
        sandbox = self.options.sandbox_choice.settings(stored if is_bound else stored or usual)
        self.options = replace(self.options, sandbox=sandbox)
        if is_bound and (stored is None) != (sandbox is None):
            flag = "--no-sandbox" if stored else "--sandbox"
            raise InputError(
                f"{self.path} is bound to have the sandbox {'on' if stored else 'off'}.\n"
                f"Leave out {flag}, or choose another --db to start afresh."
            )

    def _as_versions(self, results: ResultsFile) -> list[FoundBot]:
        rows = {each.name: each for each in league.as_their_versions(self.entrants, results.plan)}
        return list(as_recorded(results, rows, is_confined=bool(self.options.sandbox)).values())

    def _by_name(self) -> dict[str, FoundBot]:
        return {entrant.name: entrant for entrant in self.entrants}

    def _new_settings(self) -> TournamentSettings:
        return self._settings({each.name: settings_of(each) for each in self.entrants})

    def _default_path(self, folders: Sequence[str]) -> str:
        """The event of a folder of entries is named after it, and so is found as they change."""
        if len(folders) == 1:
            folder = os.path.normpath(folders[0])
            is_bare = os.path.basename(folder) in (".", "..")
            stem = os.path.basename(os.path.abspath(folder)) if is_bare else folder
            return stem + (f"-top{self.options.top}.db" if self._qualified else ".db")
        if self.unreadable and len(self.entrants) < (self.options.players or 2):
            raise refusal_of(self.unreadable)
        # The name depends on the sandbox, which the event may have been begun with or without.
        choice, found = self.options.sandbox_choice, []
        confined = choice._replace(wanted=True).settings(self._usual_sandbox)
        is_confined = bool(self._usual_sandbox) if choice.wanted is None else choice.wanted
        for sandbox in (confined, None) if is_confined else (None, confined):
            self.options = replace(self.options, sandbox=sandbox)
            settings, here = self._new_settings(), self.options.is_contest
            found.append(
                default_path(
                    self._seed,
                    settings,
                    self._by_name(),
                    here=here,
                    is_confined=is_confined or bool(sandbox),
                )
            )
        path, notices = next((each for each in found if os.path.exists(each[0])), found[0])
        self.notices += notices
        return path

    def _take_qualifiers(self) -> Qualified | None:
        top, earlier = self.options.top, self.options.earlier
        if top is None and earlier is None:
            return None
        if top is None or earlier is None:
            raise InputError("--top N and --from DB go together")
        return qualifiers(earlier, top)

    def _keep_only(self, names: Sequence[str], warn: Warn) -> None:
        if others := [name for name in (*self._by_name(), *self.unreadable) if name not in names]:
            warn(f"Not among those who qualified: {', '.join(others)}.")
            warn("An entrant that has retired, or whose last hand-in was broken, cannot qualify.")
        self.entrants = [each for each in self.entrants if each.name in names]
        self.unreadable = {name: why for name, why in self.unreadable.items() if name in names}

    def _start(self, warn: Warn, committing: bool) -> TournamentPlan:
        if self.options.retire:
            raise InputError(f"--retire is for a league that has begun, and {self.path} is new")
        if self._qualified:
            names = list(self._qualified.bots)
            self._keep_only(names, warn)
            if absent := [
                name for name in names if name not in (*self._by_name(), *self.unreadable)
            ]:
                raise InputError(
                    f"the top {len(names)} of {self.options.earlier} must all be among the bots, "
                    f"under the same names; add {', '.join(absent)}"
                )
        if not self.unreadable:
            self._new_settings()  # A slip in these is better found before any build.
        broken = dict(self.unreadable)
        has_entries = broken or any(each.entry for each in self.entrants)
        if committing or has_entries or self.options.skip_broken:
            broken |= self._try_out(self.entrants, warn)
        self._go_on_without(broken, warn)
        self._left_out = broken
        self.entrants = [each for each in self.entrants if each.name not in broken]
        return TournamentPlan(self._new_settings())

    def _resume(self, results: ResultsFile, plan: TournamentPlan, warn: Warn) -> None:
        self.entrants = self._as_versions(results)
        self.unreadable = {plan.current(name): why for name, why in self.unreadable.items()}
        if plan.settings.qualified:
            self._keep_only([*plan.bots, *plan.left_out], warn)
        self.entrants = [each for each in self.entrants if each.name not in plan.disqualified]
        for name in plan.disqualified:
            self.unreadable.pop(name, None)
        if results.is_committed:
            self._resume_contest(results, plan, warn)
        else:
            self._resume_league(results, plan, warn)

    def _resume_contest(self, results: ResultsFile, plan: TournamentPlan, warn: Warn) -> None:
        """Only a ruling changes a contest."""
        if self.options.retire or self.options.new_versions:
            raise InputError(
                f"{results.path} is committed, so it is no league; change it with "
                "`mt-referee contest add` or `mt-referee contest disqualify`"
            )
        playing = plan.playing()
        self.entrants = [
            each
            for each in self.entrants
            if each.name in playing
            or plan.left_out.keys().isdisjoint([each.name, file_name_of(each)])
        ]
        broken = {
            n: why for n, why in self.unreadable.items() if n in playing or n not in plan.left_out
        }
        given = [*self._by_name(), *broken]
        found = [f"{name} is new" for name in given if name not in playing]
        if found := found + [f"{name} is missing" for name in playing if name not in given]:
            raise InputError(
                f"{results.path} has other bots: {', '.join(found)}.\n"
                "Put them back, choose another --db, or rule on it with "
                "`mt-referee contest add` or `mt-referee contest disqualify`."
            )
        self._refuse_other_settings(results, plan, self._by_name())
        if results.progress(plan)[1] > 0:
            if self.options.sandbox is None and self.options.sandbox_choice.wanted is None:
                warn(f"Warning: {results.path} is committed without the sandbox, so it stays off.")
            broken |= self._try_members(self.entrants, results, warn)
        self._go_on_without(broken, warn)
        self._disqualify(broken, plan)

    def _resume_league(self, results: ResultsFile, plan: TournamentPlan, warn: Warn) -> None:
        options = self.options
        retire = [plan.find_version(name) for name in options.retire]
        roster = league.sort_out(
            self.entrants,
            self.unreadable,
            results,
            retire,
            new_versions=options.new_versions,
            is_confined=bool(options.sandbox),
        )
        try:
            self._refuse_other_settings(results, plan, {each.name: each for each in roster.members})
        except InputError as error:
            if not any(league.has_changed(each, results) for each in roster.members):
                raise
            raise InputError(
                f"{error}\nOr give --new-versions: each bot that has changed then gets a row of "
                "its own, and its old one retires."
            ) from None
        for note in roster.notes:
            warn(note)
        for name in retire:
            if (current := plan.current(plan.entrant_of(name))) not in (*retire, *plan.retired):
                warn(f"{name} had retired already, and {current} plays on.")
        more = (options.games or plan.regular_games) - plan.regular_games
        is_due, is_tried = results.progress(plan)[1] > 0, bool(roster.arriving)
        broken = roster.unreadable | self._try_out(roster.arriving, warn)
        roster.arriving = [each for each in roster.arriving if each.name not in broken]
        left_out = {plan.entrant_of(roster.follows.get(n, n)): why for n, why in broken.items()}
        failing: Broken = {}
        if more or roster.arriving or is_due:
            failing = self._try_members(roster.members, results, warn)
        unheard = {name: why for name, why in left_out.items() if name not in plan.left_out}
        self._go_on_without(unheard | failing, warn)
        # An entrant whose last hand-in was broken stays so while it is absent.
        present = {*self._by_name(), *self.unreadable, *retire}
        out = causes(left_out) | {
            name: cause
            for name, cause in plan.left_out.items()
            if (version := plan.current(name)) in plan.bots.keys() - present
            and plan.state_of(version) == State.BROKEN
        }
        self._disqualify(failing, plan)
        self.entrants = [*roster.members, *roster.arriving]
        switch = self._sandbox_switch(results, plan) if more or is_tried or is_due else None
        if (
            switch
            or more
            or roster.arriving
            or roster.retiring
            or out.keys() != plan.left_out.keys()
        ):
            seed = None if self._seed else choose_seed(None, None)
            self._change = league.growth(plan, results, roster, more, out, seed)
            self._change.sandbox = switch
            plan.apply_change(self._change)

    def _sandbox_switch(self, results: ResultsFile, plan: TournamentPlan) -> SandboxSwitch | None:
        """What a league must keep if this run turns its sandbox on or off."""
        if (plan.sandboxes[-1] is None) == (self.options.sandbox is None):
            return None
        games = results.count() + results.count_set_aside()
        return SandboxSwitch(Limits.of(self.options.sandbox), games)

    def _try_members(self, members: Sequence[FoundBot], results: ResultsFile, warn: Warn) -> Broken:
        """Once play has begun, a bot that does not start just forfeits."""
        if not (self.options.skip_broken or any(each.entry for each in members)):
            return {}
        return self._try_out(members, warn, start=not results.count())

    def _try_out(self, entrants: Sequence[FoundBot], warn: Warn, start: bool = True) -> Broken:
        """Build each and shake hands with it, except that a cluster's bots may start only there."""
        if not entrants:
            return {}
        launcher = self.launcher(warn)
        broken: Broken = {}
        for entrant in entrants:
            try:
                self._programs[entrant.name] = launcher.build_entry(entrant)
            except BuildFailed as error:
                broken[entrant.name] = error
        built = [self._programs[each.name] for each in entrants if each.name not in broken]
        if built and start and self.options.scheduler is None:
            broken |= failed_starts(built, launcher.seating(built, quiet=True))
        return broken

    def _go_on_without(self, broken: Broken, warn: Warn) -> None:
        if broken and not self.options.skip_broken:
            raise refusal_of(broken)
        for name, error in broken.items():
            first, *evidence = str(error).split("\n")
            for line in (f"Going on without {name}: {first}", *evidence):
                warn(line)

    def _disqualify(self, broken: Broken, plan: TournamentPlan) -> None:
        for name, cause in causes(broken).items():
            # It is no misconduct, so the entrant's other versions keep their rows.
            self._rulings.append(Disqualify(name, [name], reason=cause, date=timestamp()))
            plan.apply_ruling(self._rulings[-1])

    def _record_entries(self, results: ResultsFile, entrants: Mapping[str, FoundBot]) -> None:
        """An entry that has no new check keeps the one that it has."""
        checks, records = kept_checks(self.path), dict(results.facts.entries)
        for name, each in entrants.items():
            author, check = each.entry.author if each.entry else "", checks.get(key_of(each))
            if author or check:
                records[name] = EntryRecord(author, check or results.plan.entry(name).check)
        if records != results.facts.entries:
            results.set_fact("entries", records)

    def _settings(self, bots: dict[str, BotSettings]) -> TournamentSettings:
        if len(bots) < 2:
            raise InputError(
                "a tournament needs at least 2 bots, as in: mt-referee tournament planner greedy"
            )
        players = self.options.players or min(len(bots), _USUAL_TABLE)
        if players > len(bots):
            raise InputError(
                f"tables of {players} need {players} bots, and there are {len(bots)}; "
                "lower --players, or give a bot more than once"
            )
        return self.options.as_settings(
            TournamentSettings,
            players,
            bots=bots,
            order=list(bots),
            format=self._format(),
            games=first_block(list(bots), self._format(), players, self.options.games).games,
            left_out=causes(self._left_out),
            qualified=self._qualified,
        )

    def _format(self) -> TournamentFormat:
        return TournamentFormat.GAUNTLET if self.options.gauntlet else TournamentFormat.ROUND_ROBIN

    def _refuse_other_settings(
        self, results: ResultsFile, plan: TournamentPlan, members: Mapping[str, FoundBot]
    ) -> None:
        """Without `--games`, `--players` or `--top`, the file's own value holds."""
        refuse_changed_programs(results, plan.bots, members)
        options, first = self.options, plan.settings.order
        games, limits = options.games or plan.regular_games, Limits.of(options.sandbox)
        stored = structs.replace(
            plan.settings,
            bots={name: plan.bots[name] for name in members},
            order=[name for name in first if name in members],
            games=plan.regular_games,
            # Whether it is on has been settled. While it stays on, its limits cannot change.
            sandbox=limits and (plan.sandboxes[-1] or limits),
        )
        given = options.as_settings(
            TournamentSettings,
            options.players or stored.players,
            bots={name: settings_of(each, plan.bots[name]) for name, each in members.items()},
            order=[name for name in members if name in first],
            format=self._format(),
            games=games if results.is_committed else min(games, plan.regular_games),
            left_out=stored.left_out,
            qualified=self._qualified or stored.qualified,
        )
        refuse_other_settings(results, self._seed, given, stored)


def stand_in(name: str) -> Program:
    """A built-in that plays for a bot that is out, so that the others still get their games."""
    return builtin("greedy", os.getcwd())._replace(name=stand_in_name(name))
