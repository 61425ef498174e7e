"""The costliest moves over the games of a results file, for a bounded amount of work."""

import heapq
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from mexican_train.engine.board import COMPILED
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.results.logs import seats_by_game
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.transcripts.moments import Moment
from mexican_train.referee.transcripts.status import Status
from mexican_train.referee.workbench.coach import Mark, choices_among, mark

#: About how many choices are looked at.
BUDGET = 3000 if COMPILED else 500
#: How many of them are then valued in full.
SHORTLIST = 100
#: A first look searches this many times less than a full one.
_GLANCE = 16


class CostlyMove(NamedTuple):
    game: int
    name: str
    mark: Mark

    def as_json(self) -> dict[str, Any]:
        return {"game": self.game, "name": self.name, **self.mark.as_json()}


class Review(NamedTuple):
    #: The mistakes among the choices that were valued in full, the costliest first.
    costliest: list[CostlyMove]
    #: The numbers of the games that were looked at.
    games: list[int]
    #: How many games there were to choose from.
    out_of: int
    choices: int
    valued: int
    #: The games that were passed over, because they do not verify.
    left_out: list[int]

    def coverage(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if key != "costliest"}


def costliest_moves(
    results: ResultsFile,
    seat: str | dict[int, list[int]] | None,
    budget: int = BUDGET,
    *,
    games: int | None = None,
    shortlist: int = SHORTLIST,
    nodes: int | None = None,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Review:
    """`seat` is a bot's name, a seat's number, None for everyone, or the seats by game.

    Whole games are taken, spread evenly over the file: `games` of them, or else as many as hold
    about `budget` choices. Each choice gets a quick look, and the `shortlist` that look worst are
    valued as in the analysis of one game. The same arguments give the same result.
    """
    from mexican_train.bots.champion.player import DEFAULT_NODES

    seats = seat if isinstance(seat, dict) else seats_by_game(results, seat)
    seats = {game.id: seats[game.id] for game in results.counting_games() if game.id in seats}
    asked = {
        game.id: sum([game.questions[each] for each in seats[game.id]])
        for game in results.games()
        if game.id in seats
    }
    chosen = _spread(list(seats), games or budget * len(asked) // max(sum(asked.values()), 1))
    expected = sum([asked[game] for game in chosen])
    work = max(expected + _GLANCE * min(shortlist, expected), 1)
    glance = max((nodes or DEFAULT_NODES) // _GLANCE, 1)
    left_out: list[int] = []
    looked_at = 0

    def first_looks() -> Iterator[tuple[CostlyMove, Moment]]:
        nonlocal looked_at
        for game in chosen:
            text = (results.transcript(game) or b"").decode("utf-8", "replace")
            verdict = Verdict(results.path, text=text, game_number=game)
            if verdict.match is None or verdict.status != Status.VERIFIED:
                left_out.append(game)
                continue
            for number in seats[game]:
                for choice in choices_among(verdict.moments, number):
                    name = verdict.match.header.names[number]
                    yield CostlyMove(game, name, mark(choice, glance)), choice
                    looked_at += 1
                    on_progress(looked_at / work)

    worst = heapq.nlargest(max(shortlist, 1), first_looks(), key=lambda each: each[0].mark.cost)
    valued = []
    for move, choice in worst:
        valued.append(move._replace(mark=mark(choice, nodes)))
        on_progress((looked_at + _GLANCE * len(valued)) / work)
    mistakes = [each for each in valued if each.mark.is_mistake]
    mistakes.sort(key=lambda each: -each.mark.cost)
    covered = [game for game in chosen if game not in left_out]
    return Review(mistakes, covered, len(seats), looked_at, len(valued), left_out)


def _spread(numbers: list[int], wanted: int) -> list[int]:
    """One from each of `wanted` equal stretches, and at least one.

    Its place in the stretch moves on by the golden ratio. A fixed step could keep time with the
    schedule, and find the bot in the same seat in every game.
    """
    wanted = min(max(wanted, 1), len(numbers))
    starts = [len(numbers) * index // wanted for index in range(wanted)]
    stretches = zip(starts, [*starts[1:], len(numbers)], strict=False)
    return [
        numbers[start + int((end - start) * (index * 0.618034 % 1))]
        for index, (start, end) in enumerate(stretches)
    ]
