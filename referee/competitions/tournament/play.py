"""A tournament: who may play, what its file must keep of that, and the games that it lacks."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from mexican_train.engine.errors import BotError, InputError
from mexican_train.referee.common.game_options import choose_seed
from mexican_train.referee.common.plural import counted
from mexican_train.referee.common.timestamps import timestamp
from mexican_train.referee.competitions.figures.standings import final_standings, qualifiers
from mexican_train.referee.competitions.run.driver import Competition, CompetitionOptions
from mexican_train.referee.competitions.tournament import league
from mexican_train.referee.competitions.tournament.hand_ins import (
    Broken,
    causes,
    failed_starts,
    failure_of,
    file_name_of,
    find_hand_ins,
    kept_checks,
    key_of,
    may_hold_entries,
    refusal_of,
    stray_notes,
)
from mexican_train.referee.programs.command import ARCHIVE, builtin, entry_stem, is_archive
from mexican_train.referee.programs.downloads import read_download
from mexican_train.referee.programs.find import is_hand_in
from mexican_train.referee.programs.found_bot import FoundBot
from mexican_train.referee.programs.outputs import lfs_notes
from mexican_train.referee.programs.program import BuildFailed, Program
from mexican_train.referee.results.commitment import beacon_for_play, dealing_seed
from mexican_train.referee.results.jobs import Job, JobResult, stand_in_name
from mexican_train.referee.results.plan import Lineup, TournamentPlan, first_block, for_reuse
from mexican_train.referee.results.programs import (
    as_recorded,
    record_programs,
    settings_of,
    stored_result_notice,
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
from mexican_train.referee.table.seating import Launcher

_USUAL_TABLE = 4


@dataclass(frozen=True, kw_only=True)
class TournamentOptions(CompetitionOptions):
    bots: tuple[str, ...]
    #: The TOML file that gave the bots, whose paths are then relative to it.
    file: str | None = None
    #: The folders that its key `entries` names.
    entries: tuple[str, ...] = ()
    #: `Tournament` works out `sandbox` from this.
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

    @property
    def format(self) -> TournamentFormat:
        return TournamentFormat.GAUNTLET if self.gauntlet else TournamentFormat.ROUND_ROBIN


class Tournament(Competition):
    """Making one finds the bots and the name of the results file."""

    options: TournamentOptions
    #: What `put_on_record` will make of the file.
    plan: TournamentPlan

    def __init__(self, options: TournamentOptions) -> None:
        found, self.unreadable, folders, notes, self._hand_ins, played = find_hand_ins(
            options.bots, options, lambda folders: [_path_for(options, folders), options.earlier]
        )
        #: By name: at first all that were found, and after `admit` those that play.
        self.bots = self._handed_in = {each.name: each for each in found}
        entries = [each.entry.path for each in found if each.entry]
        sources = [*folders, *map(os.path.dirname, filter(is_hand_in, entries))]
        entries += [each for each in sources if is_archive(each) or read_download(each)]
        secrets = filter(None, [*options.secrets, options.file, options.earlier, *entries])
        self.options = replace(options, secrets=tuple(secrets))
        self._seed = options.given_seed()
        plain = [it for it in options.entries if os.path.isdir(it) and not read_download(it)]
        self.notices: list[str] = notes + [
            note for each in plain for note in stray_notes(each, each)
        ]
        self._built: dict[str, Program] = {}
        self._left_out: Broken = {}
        #: From the results file, apart from its settings. All are refused together.
        self._differences: list[str] = []
        #: What `put_on_record` is to add to a file that has been begun.
        self._rulings: list[Disqualify] = []
        self._change: Change | None = None
        self._qualified = _qualifiers_for(options)
        is_a_class = bool(sources or options.secrets)  # Those are a roster and a gradebook.
        #: The sandbox of a new tournament, unless the organiser says otherwise.
        self._usual_sandbox = self._sandbox_for_strangers(is_a_class, played)
        self._launcher: Launcher | None = None
        self.path = _path_for(options, folders) or self._default_path()
        if options.earlier and os.path.realpath(options.earlier) == os.path.realpath(self.path):
            raise InputError(f"{self.path} is the earlier event; give this one another --db")

    # What the driver calls

    def prepare(self) -> None:
        self.admit()
        self._beacon = beacon_for_play(self.results, self.options.beacon, self.options.beacon_value)
        self._played, self._due = self.results.progress(self.plan)
        self._faults = 0

    def needs_bots(self) -> bool:
        return self._due > 0

    def build(self) -> tuple[Launcher, Sequence[Program]]:
        launcher, playing = self.launcher(), self._playing()
        if unbuilt := [bot for name, bot in playing.items() if name not in self._built]:
            self._built |= {each.name: each for each in launcher.build(unbuilt)}
        self._seated = {name: self._built[name] for name in playing}
        self._seated |= {name: stand_in(name) for name in self.plan.disqualified}
        return launcher, list(self._seated.values())

    def begin(self) -> tuple[int, int]:
        if self.put_on_record():
            self.notice(f"Playing {counted(self._due, 'game')} into {self.path}.")
        if self._beacon is not None and self._beacon != self.results.beacon:
            self.results.set_fact("beacon_value", self._beacon.value)
            self.notice(f"The beacon's value is now fixed as: {self._beacon.value}")
        self._record_bots(self._seated)
        return self._played, self._played + self._due

    def batches(self) -> Iterator[Iterable[Job]]:
        plan, seed, program = self.plan, dealing_seed(self.results), self._seated.__getitem__
        assert seed is not None
        games: Iterator[tuple[int, Lineup]] = (
            game for game in plan.unplayed(self.results.ids()) if plan.counts(*game)
        )
        kept = self.options.max_bots or 2 * plan.terms.rules.players
        if len(self._seated) > kept:
            games = for_reuse(games, kept)
        yield (
            Job.of(plan.terms, id, tuple(map(program, lineup)), plan.seed_of(id) or seed, id)
            for id, lineup in games
        )

    def take(self, result: JobResult) -> tuple[str, None]:
        self._faults += sum(result.faults)
        return counted(self._faults, "fault") if self._faults else "", None

    def conclude(self) -> None:
        # A league may change although no game is due, as when a bot retires.
        if not self.needs_bots() and not self.put_on_record():
            self.notice(stored_result_notice(self.results))
        if not self.results.is_concluded:
            final_standings(self.results)

    # Who plays

    def admit(self, *, committing: bool = False) -> None:
        """See who can play, and make the plan. Nothing is written."""
        if not self.results.kind:
            self._start(committing)
            return
        self.results.settings_of(TournamentSettings)
        self.plan = plan = self.results.draft_plan()
        self._choose_sandbox(plan, is_bound=self.results.is_committed)
        self.bots = self._as_versions()
        self.unreadable = {plan.current(name): why for name, why in self.unreadable.items()}
        if plan.settings.qualified:
            self._keep_qualifiers([*plan.bots, *plan.left_out])
        self._pass_over(plan.disqualified)
        if self.results.is_committed:
            self._resume_contest()
        else:
            self._resume_league()

    def plan_to_check(self) -> TournamentPlan:
        """For any bots at all: one may be checked before it is admitted."""
        if not self.results.kind:
            self._choose_sandbox(None)
            if self._qualified:
                self._keep_qualifiers(self._qualified.bots)
            unknown = BotSettings(bot="", options={}, sha256=[])
            return TournamentPlan(self._settings(dict.fromkeys(self._given(), unknown)))
        self.results.settings_of(TournamentSettings)
        self.plan = plan = self.results.plan
        # A check leaves no record of the sandbox, so it may add one but not lift one.
        self._choose_sandbox(plan, is_bound=plan.sandboxes[-1] is not None)
        self._refuse_other_settings({})
        return plan

    def _start(self, committing: bool) -> None:
        self._choose_sandbox(None)
        if self.options.retire:
            raise InputError(f"--retire is for a league that has begun, and {self.path} is new")
        if self._qualified:
            names = self._qualified.bots
            self._keep_qualifiers(names)
            if absent := [name for name in names if name not in self._given()]:
                raise InputError(
                    f"the top {len(names)} of {self.options.earlier} must all be among the bots, "
                    f"under the same names; add {', '.join(absent)}"
                )
        if not self.unreadable:
            self._new_settings()  # A slip in these is better found before any build.
        broken = dict(self.unreadable)
        if committing or broken or self._is_wary_of(self.bots.values()):
            broken |= self._try_out(self.bots.values())
        self._go_on_without(broken)
        self._left_out = broken
        self._pass_over(broken)
        self.plan = TournamentPlan(self._new_settings())

    def _resume_contest(self) -> None:
        """Only a ruling changes a contest."""
        plan, playing = self.plan, self.plan.playing()
        if self.options.retire or self.options.new_versions:
            raise InputError(
                f"{self.path} is committed, so it is no league; change it with "
                "`mt-referee contest add` or `mt-referee contest disqualify`"
            )
        mended = [name for name, bot in self.bots.items() if file_name_of(bot) in plan.left_out]
        self._pass_over({*plan.left_out, *mended}.difference(playing))
        found = [f"{name} is new" for name in self._given() if name not in playing]
        found += [f"{name} is missing" for name in playing if name not in self._given()]
        if found:
            self._differences.append(
                f"{', '.join(found)}: put the bots back, or rule on it with "
                "`mt-referee contest add` or `mt-referee contest disqualify`"
            )
        self._refuse_other_settings({n: bot for n, bot in self.bots.items() if n in playing})
        broken = dict(self.unreadable)
        if self.results.progress(plan)[1] > 0:
            if self.options.sandbox is None and self.options.sandbox_choice.wanted is None:
                self.notice(
                    f"Warning: {self.path} is committed without the sandbox, so it stays off."
                )
            broken |= self._try_members(self.bots.values())
        self._go_on_without(broken)
        self._disqualify(broken)

    def _resume_league(self) -> None:
        options, results, plan = self.options, self.results, self.plan
        retire = [plan.find_played(name) for name in options.retire]
        named, has_download = {*self._given(), *retire}, bool(self._hand_ins)
        absent = league.absentees(
            results, named, has_download=has_download, new_versions=options.new_versions
        )
        moves = league.sort_out(
            list(self.bots.values()),
            self.unreadable,
            results,
            retire,
            absent=absent,
            new_versions=options.new_versions,
            is_confined=bool(options.sandbox),
        )
        self._differences += moves.differences
        try:
            self._refuse_other_settings({each.name: each for each in moves.members})
        except InputError as error:
            if not any(league.has_changed(each, results) for each in moves.members):
                raise
            raise InputError(
                f"{error}\nOr give --new-versions: each bot that has changed then gets a row of "
                "its own, and its old one retires."
            ) from None
        for note in moves.notes:
            self.notice(note)
        for name in retire:
            if (current := plan.current(plan.entrant_of(name))) not in (*retire, *plan.retired):
                self.notice(f"{name} had retired already, and {current} plays on.")
        more = (options.games or plan.regular_games) - plan.regular_games
        has_games = more or results.progress(plan)[1] > 0
        switch = self._sandbox_switch() if has_games or moves.arriving else None
        broken = moves.unreadable | self._try_out(moves.arriving)
        moves.arriving = [each for each in moves.arriving if each.name not in broken]
        left_out = {plan.entrant_of(moves.follows.get(n, n)): why for n, why in broken.items()}
        failing = self._try_members(moves.members) if has_games or moves.arriving else {}
        unheard = {name: why for name, why in left_out.items() if name not in plan.left_out}
        self._go_on_without(unheard | failing)
        self._left_out = left_out
        # An entrant whose last hand-in was broken stays so while it is not named or disqualified.
        unnamed = plan.retired.keys() - named - {*map(plan.current, absent)}
        out = causes(left_out) | {
            name: cause for name, cause in plan.left_out.items() if plan.current(name) in unnamed
        }
        self._disqualify(failing)
        self.bots = {each.name: each for each in (*moves.members, *moves.arriving)}
        has_moves = moves.arriving or moves.retiring or out.keys() != plan.left_out.keys()
        if switch or more or has_moves or absent != plan.absent:
            seed = None if self._seed else choose_seed(None, None)
            self._change = league.growth(plan, results, moves, more, out, seed)
            self._change.sandbox, self._change.absent = switch, absent
            plan.apply_change(self._change)

    def _given(self) -> list[str]:
        return [*self.bots, *self.unreadable]

    def _playing(self) -> dict[str, FoundBot]:
        playing = set(self.plan.playing())
        return {name: bot for name, bot in self.bots.items() if name in playing}

    def _as_versions(self) -> dict[str, FoundBot]:
        people = {*self._hand_ins, *self.results.facts.hand_ins}
        found = league.as_their_versions(list(self.bots.values()), self.results.plan, people)
        by_name = {each.name: each for each in found}
        return as_recorded(self.results, by_name, is_confined=bool(self.options.sandbox))

    def _pass_over(self, names: Collection[str]) -> None:
        self.bots = {name: bot for name, bot in self.bots.items() if name not in names}
        self.unreadable = {name: why for name, why in self.unreadable.items() if name not in names}

    def _keep_qualifiers(self, names: Collection[str]) -> None:
        if others := [name for name in self._given() if name not in names]:
            self.notice(f"Not among those who qualified: {', '.join(others)}.")
            self.notice("The best of those who were still playing qualify, and nobody else.")
            self._pass_over(others)

    # Bots that cannot play

    def _is_wary_of(self, bots: Iterable[FoundBot]) -> bool:
        return self.options.skip_broken or any(each.entry for each in bots)

    def _try_members(self, members: Collection[FoundBot]) -> Broken:
        """Once play has begun, a bot that does not start just forfeits."""
        return self._try_out(members, not self.results.count()) if self._is_wary_of(members) else {}

    def _try_out(self, bots: Collection[FoundBot], start: bool = True) -> Broken:
        """Build each and shake hands with it, except that a cluster's bots may start only there."""
        if not bots:
            return {}
        launcher = self.launcher()
        broken: Broken = {}
        for bot in bots:
            try:
                self._built[bot.name] = launcher.build_entry(bot)
            except BuildFailed as error:
                broken[bot.name] = error
        built = [self._built[each.name] for each in bots if each.name not in broken]
        if built and start and self.options.scheduler is None:
            broken |= failed_starts(built, launcher.seating(built, quiet=True))
        for bot in [each for each in bots if each.name in broken]:
            for note in lfs_notes(bot.program.home, bot.files(), bot.name):
                broken[bot.name] = BotError(f"{note}\n{broken[bot.name]}")
        return broken

    def _go_on_without(self, broken: Broken) -> None:
        if broken and not self.options.skip_broken:
            raise refusal_of(broken)
        for name, error in broken.items():
            for line in f"Going on without {name}: {error}".split("\n"):
                self.notice(line)

    def _disqualify(self, broken: Broken) -> None:
        for name, cause in causes(broken).items():
            # It is no misconduct, so the entrant's other versions keep their rows.
            self._rulings.append(Disqualify(name, [name], reason=cause, date=timestamp()))
            self.plan.apply_ruling(self._rulings[-1])

    # The sandbox

    def launcher(self) -> Launcher:
        """Raises InputError if the sandbox is on and cannot start."""
        launcher = self.options.launcher(self.path, self.notice)
        # Reading the results file may have turned the sandbox on since the last call.
        if self._launcher is None or self._launcher.conditions != launcher.conditions:
            launcher.seating([], quiet=True)
            self._launcher = launcher
        return self._launcher

    def _sandbox_for_strangers(
        self, is_a_class: bool, played: Collection[str]
    ) -> SandboxSettings | None:
        """None if the bots are the user's own."""
        options, doubtful = self.options, []
        for name, bot in self.bots.items():
            is_new = bot.entry and (name not in played or os.path.isdir(bot.entry.path))
            if is_new and may_hold_entries(bot):
                doubtful.append(name)
                if packed := [each for each in bot.files() if ARCHIVE.search(each)]:
                    self.notices.append(f"In {name}, these stayed packed: {', '.join(packed)}.")
        if options.earlier:
            with ResultsFile(options.earlier) as earlier:
                if limits := earlier.conditions().sandbox:
                    return limits
        if is_a_class or options.entries or options.is_contest:
            return SandboxSettings()
        if doubtful and options.sandbox_choice.wanted is None:
            self.notices.append(
                f"{', '.join(doubtful)} is taken for one bot, but may be a folder of entries, so "
                "the sandbox is on by default. If it is your own, give --no-sandbox."
            )
        return SandboxSettings() if doubtful else None

    def _choose_sandbox(self, plan: TournamentPlan | None, *, is_bound: bool = False) -> None:
        """A confined tournament stays so by default. One that `is_bound` cannot change."""
        limits, usual = plan.sandboxes[-1] if plan else None, self._usual_sandbox
        stored = limits.as_sandbox() if limits else None
        if plan and any(isinstance(it, Add) and it.settings.sha256 for it in plan.rulings):
            usual = usual or SandboxSettings()  # `contest add` has admitted somebody's files.
        sandbox = self.options.sandbox_choice.settings(stored if is_bound else stored or usual)
        self.options = replace(self.options, sandbox=sandbox)
        if is_bound and (stored is None) != (sandbox is None):
            flag = "--no-sandbox" if stored else "--sandbox"
            state = "on" if stored else "off"
            self._differences.append(f"it is bound to have the sandbox {state}: leave out {flag}")

    def _sandbox_switch(self) -> SandboxSwitch | None:
        """What a league must keep if this run turns its sandbox on or off."""
        if (self.plan.sandboxes[-1] is None) == (self.options.sandbox is None):
            return None
        games = self.results.count() + self.results.count_set_aside()
        return SandboxSwitch(Limits.of(self.options.sandbox), games)

    # The results file

    def put_on_record(self) -> bool:
        """Write what `admit` decided. Returns whether there was anything."""
        results = self.results
        is_news = bool(not results.kind or self._rulings or self._change)
        if not results.kind:
            results.begin(choose_seed(self._seed, None), self.plan.settings)
        entrants = self.plan.entrants() if self._hand_ins else {}
        hand_ins = {name: each for name, each in self._hand_ins.items() if name in entrants}
        if (hand_ins := results.facts.hand_ins | hand_ins) != results.facts.hand_ins:
            results.set_fact("hand_ins", hand_ins)
        failures = {n: failure_of(why, self._handed_in.get(n)) for n, why in self._left_out.items()}
        if (failures := results.facts.failures | failures) != results.facts.failures:
            results.set_fact("failures", failures)
        for ruling in self._rulings:
            results.add_ruling(ruling)
        if self._change is not None:
            results.add_league_change(self._change)
        self._rulings, self._change = [], None
        if is_news:
            self._record_bots({})
        return is_news

    def record_checks(self) -> None:
        """A signed file gets them at the next run that has its key."""
        results = self.results
        if results.kind and (self.options.key or results.signature() is None):
            results.sign_with(self.options.key if results.signature() else None)
            known = [bot for name, bot in self._as_versions().items() if name in self.plan.bots]
            self._record_entries(
                {it.name: it for it in known if not league.has_changed(it, results)}
            )

    def _record_bots(self, built: Mapping[str, Program]) -> None:
        """Keep the bots' files, authors and checks, and the builds of those that are `built`."""
        record_programs(self.results, self._playing(), built, self.notice)
        # The author of an entry that was left out needs its check most of all.
        names = (self.plan.left_out.keys() - self.plan.bots.keys()) & self._handed_in.keys()
        left_out = {name: self._handed_in[name] for name in sorted(names)}
        self._record_entries(left_out | self._playing())

    def _record_entries(self, bots: Mapping[str, FoundBot]) -> None:
        """An entry that has no new check keeps the one that it has."""
        checks, records = kept_checks(self.path), dict(self.results.facts.entries)
        for name, bot in bots.items():
            author, check = bot.entry.author if bot.entry else "", checks.get(key_of(bot))
            is_renamed = bot.entry and bot.entry.name and not bot.is_named
            if (folder := file_name_of(bot) if is_renamed else "") or author or check:
                check = check or self.results.plan.entry(name).check
                records[name] = EntryRecord(author, check, folder)
        if records != self.results.facts.entries:
            self.results.set_fact("entries", records)

    def _default_path(self) -> str:
        if self.unreadable and len(self.bots) < (self.options.players or 2):
            raise refusal_of(self.unreadable)
        # The name depends on the sandbox, which the file may have been begun with or without.
        choice, found = self.options.sandbox_choice, []
        confined = choice._replace(wanted=True).settings(self._usual_sandbox)
        is_confined = bool(self._usual_sandbox) if choice.wanted is None else choice.wanted
        for sandbox in (confined, None) if is_confined else (None, confined):
            self.options = replace(self.options, sandbox=sandbox)
            where = {"here": self.options.is_contest, "is_confined": is_confined or bool(sandbox)}
            found.append(default_path(self._seed, self._new_settings(), self.bots, **where))
        path, notices = next((each for each in found if os.path.exists(each[0])), found[0])
        self.notices += notices
        return path

    def _new_settings(self) -> TournamentSettings:
        return self._settings({name: settings_of(bot) for name, bot in self.bots.items()})

    def _settings(self, bots: dict[str, BotSettings]) -> TournamentSettings:
        if len(bots) < 2:
            raise InputError(
                "a tournament needs at least 2 bots that can play; "
                "add house bots to the command, such as planner and greedy"
            )
        players = self.options.players or min(len(bots), _USUAL_TABLE)
        if players > len(bots):
            raise InputError(
                f"tables of {players} need {players} bots, and there are {len(bots)}; "
                "lower --players, add house bots such as planner, or give a bot more than once"
            )
        return self.options.as_settings(
            TournamentSettings,
            players,
            bots=bots,
            order=list(bots),
            format=self.options.format,
            games=first_block(list(bots), self.options.format, players, self.options.games).games,
            left_out=causes(self._left_out),
            qualified=self._qualified,
        )

    def _refuse_other_settings(self, members: Mapping[str, FoundBot]) -> None:
        """Without `--games`, `--players` or `--top`, the file's own value holds."""
        results, plan = self.results, self.plan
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
            format=self.options.format,
            games=games if results.is_committed else min(games, plan.regular_games),
            left_out=stored.left_out,
            qualified=self._qualified or stored.qualified,
        )
        refuse_other_settings(results, self._seed, given, stored, members, self._differences)


def _path_for(options: TournamentOptions, folders: Sequence[str]) -> str | None:
    """The file for a folder of entries is named after it, and so is found as they change."""
    if options.db or len(folders) != 1:
        return options.db
    folder = entry_stem(os.path.normpath(folders[0]))
    is_bare = os.path.basename(folder) in (".", "..")
    stem = os.path.basename(os.path.abspath(folder)) if is_bare else folder
    return stem + (f"-top{options.top}.db" if options.top else ".db")


def _qualifiers_for(options: TournamentOptions) -> Qualified | None:
    if options.top is None and options.earlier is None:
        return None
    if options.top is None or options.earlier is None:
        raise InputError("--top N and --from DB go together")
    return qualifiers(options.earlier, options.top)


def stand_in(name: str) -> Program:
    """A built-in that plays for a bot that is out, so that the others still get their games."""
    return builtin("greedy", os.getcwd())._replace(name=stand_in_name(name))
