"""What a LOG argument holds: one game's text, or the games of a results file."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.plural import counted
from mexican_train.referee.common.seat_names import find_bot_or_seat
from mexican_train.referee.replay.verdict import Unreadable, Verdict
from mexican_train.referee.system.shell import command_line, path_word
from mexican_train.referee.transcripts.replay import read_log
from mexican_train.referee.workbench.suite import Case, is_suite, read_suite

if TYPE_CHECKING:
    from mexican_train.referee.results.results_file import ResultsFile
    from mexican_train.referee.signing.signers import Signers

_SQLITE = b"SQLite format 3\0"


class LoggedGame(NamedTuple):
    path: str
    text: str
    #: Its number in a results file.
    game: int | None = None
    is_void: bool = False
    #: Raises NotVerified unless one of these signed the results file, and so its rulings.
    require_signer: Callable[["Signers | None"], None] | None = None


class Judge(NamedTuple):
    """Gives the verdicts on LOG arguments, under the options that say how."""

    #: Chooses a game of each results file.
    game: int | None = None
    #: The `--rules` and `--rule` of typed games.
    base: str | None = None
    settings: tuple[str, ...] = ()
    hashes: Mapping[str, str] = {}
    signers: "Signers | None" = None

    def of(self, logged: LoggedGame) -> Verdict:
        if is_suite(logged.text):
            remedy = "give suites alone, as in `replay SUITE --bot BOT`"
            raise InputError(f"{logged.path} is a suite, not a game; {remedy}")
        verdict = Verdict(logged.path, self.base, self.settings, logged.text, logged.game)
        verdict.is_void = logged.is_void
        verdict.check_hashes(self.hashes)
        verdict.check_signer(self.signers)
        if verdict.signer_matches and logged.require_signer:
            logged.require_signer(self.signers)
        return verdict

    def one(self, path: str) -> Verdict:
        return self.of(one_game_of(path, self.game))

    def each(self, games: Iterable[LoggedGame | Unreadable]) -> Iterator[Verdict | Unreadable]:
        for logged in games:
            try:
                yield logged if isinstance(logged, Unreadable) else self.of(logged)
            except InputError as error:
                yield Unreadable(logged.path, error)


def one_game_of(path: str, game: int | None) -> LoggedGame:
    if game is None and is_results_file(path):
        raise InputError(
            f"{path} is a results file; choose one of the games that `{_listing(path)}` shows, "
            "with --game N"
        )
    [logged] = games_of(path, game)
    return logged


def games_in(
    paths: Iterable[str], game: int | None = None, seat: str | None = None
) -> Iterator[LoggedGame | Unreadable]:
    """`games_of` each LOG. One that cannot be read does not stop the others."""
    for path in paths:
        try:
            yield from games_of(path, game, seat)
        except InputError as error:
            yield Unreadable(path, error)


def suites_in(files: Iterable[LoggedGame | Unreadable]) -> dict[str, list[Case]]:
    """The cases of each file. One InputError has the problems of them all."""
    suites, problems = {}, []
    for each in files:
        try:
            if isinstance(each, Unreadable):
                raise each.error
            if not is_suite(each.text):
                raise InputError(f"{each.path} is not a suite; give suites or games, not both")
            suites[each.path] = read_suite(each.path, each.text)
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(dict.fromkeys(problems)))
    return suites


def games_of(path: str, game: int | None = None, seat: str | None = None) -> Iterator[LoggedGame]:
    """The games of a LOG. Of a results file, `game` chooses one, or `seat` those of one bot."""
    if not is_results_file(path):
        text = read_log(path)
        if game is not None:
            raise InputError(f"--game is for a results file, and {path} is not one")
        yield LoggedGame(path, text)
        return
    with _opened(path) as results:
        void = results.plan.void if results.rulings else ()
        for id in seats_by_game(results, seat) if game is None else [game]:
            if (data := results.transcript(id)) is None:
                listing = f"`{_listing(path)}` shows its {counted(results.count(), 'game')}"
                raise InputError(f"{path} has no game {id}; {listing}")
            text = data.decode("utf-8", "replace")
            yield LoggedGame(path, text, id, id in void, results.require_signer)


def _opened(path: str) -> "ResultsFile":
    # Most LOGs are one game's text, and need not wait for this import.
    from mexican_train.referee.results.results_file import ResultsFile

    return ResultsFile(path)


def _listing(path: str) -> str:
    return command_line("results", path_word(path), "--list")


def is_results_file(path: str) -> bool:
    # Only a regular file is looked into, since a pipe cannot be read twice.
    if path != "-" and os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.read(len(_SQLITE)) == _SQLITE
    return False


def versions_of(path: str, game: int) -> Iterator[str]:
    """Every transcript of a game that a LOG has, even one that a ruling set aside."""
    if not is_results_file(path):
        return
    with _opened(path) as results:
        for ruling in range(len(results.rulings) + 1):
            if (data := results.transcript(game, ruling)) is not None:
                yield data.decode("utf-8", "replace")


def as_version(paths: Sequence[str], game: int | None, seat: str | None) -> str | None:
    """`--seat` for all the games of one league, where an entrant's name is its current version."""
    if seat is None or game is not None or len(paths) != 1 or not is_results_file(paths[0]):
        return seat
    with suppress(InputError), _opened(paths[0]) as results:  # It is reported in its turn.
        plan = results.plan
        find_bot_or_seat(seat, [*plan.bots, *map(plan.label, plan.bots)], plan.terms.rules.players)
        if len(plan.versions(version := plan.find_version(seat))) > 1:
            return f"name:{version}"
    return seat


def seats_by_game(results: "ResultsFile", seat: str | None) -> dict[int, list[int]]:
    """The games that a bot played, each with its seats. `seat` is its name, or a seat's number, or
    None for every seat."""
    tables = {game.id: game.names for game in results.games()}
    if not tables:
        raise InputError(f"{results.path} has no games yet")
    if seat is None:
        return {game: list(range(len(names))) for game, names in tables.items()}
    bots = sorted({name for names in tables.values() for name in names})
    bot = find_bot_or_seat(seat, bots, min(map(len, tables.values())))
    if isinstance(bot, int):
        return {game: [bot] for game in tables}
    return {
        game: [at for at, name in enumerate(names) if name == bot]
        for game, names in tables.items()
        if bot in names
    }
