"""A game to be played and its result, in forms that can travel between processes."""

from collections.abc import Sequence
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple

from mexican_train.protocol.match import Match
from mexican_train.referee.common.game_options import Terms
from mexican_train.referee.programs.program import Program

if TYPE_CHECKING:
    from mexican_train.referee.transcripts.replay import Replay

# No bot's own name has a space, so none can pass for a stand-in.
_STAND_IN = "greedy (stand-in for "


def stand_in_name(name: str) -> str:
    """What the built-in is called that takes the seat of the bot `name`."""
    return f"{_STAND_IN}{name})"


def scheduled_name(name: str) -> str:
    """The bot for which a seat was scheduled, whether that or a stand-in sat there."""
    return name[len(_STAND_IN) : -1] if name.startswith(_STAND_IN) else name


class Job(NamedTuple):
    #: The game's number in its competition, from 1.
    id: int
    #: By seat.
    programs: tuple[Program, ...]
    terms: Terms
    seed: str

    @classmethod
    def of(
        cls, terms: Terms, id: int, programs: tuple[Program, ...], seed: str, deal: int
    ) -> "Job":
        """The game on that `deal` of a competition with that `seed`."""
        return cls(id, programs, terms, deal_seed(seed, deal))


class JobResult(NamedTuple):
    """Each tuple but `forfeits` is by seat."""

    id: int
    names: tuple[str, ...]
    totals: tuple[int, ...]
    #: Empty for an aborted game.
    ranks: tuple[int, ...]
    faults: tuple[int, ...]
    #: The seats that forfeited, earliest first.
    forfeits: tuple[int, ...]
    #: Microseconds in all, over the number of `questions`.
    thinking: tuple[int, ...]
    questions: tuple[int, ...]
    #: None for an aborted game.
    digest: str | None
    #: Left empty where a results file lists its games.
    transcript: bytes = b""

    @property
    def lineup(self) -> tuple[str, ...]:
        """The names in the schedule, which has no stand-ins."""
        return tuple([scheduled_name(str(name)) for name in self.names])

    def as_dict(self) -> dict[str, Any]:
        players = [
            {
                "seat": seat,
                "name": name,
                "total": self.totals[seat],
                "rank": self.ranks[seat],
                "faults": self.faults[seat],
                "forfeited": seat in self.forfeits,
            }
            for seat, name in enumerate(self.names)
        ]
        return {"game": self.id, "players": players, "digest": self.digest}


def deal_seed(seed: str, deal: int) -> str:
    """The seed of one deal. It reveals nothing of the competition's `seed` or its other deals."""
    text = f"mti deal {deal} of {seed}"
    return sha256(text.encode("utf-8", "surrogateescape")).hexdigest()[:32]


def result_of(id: int, match: Match, thinking: Sequence[int]) -> JobResult:
    """The result of a match that has ended, without its transcript."""
    players = match.header.players
    return JobResult(
        id,
        tuple([player.name for player in players]),
        tuple(match.game.totals),
        () if match.aborted else match.ranks(),
        tuple([match.faults_of(seat) for seat in range(len(players))]),
        tuple(match.forfeits),
        tuple(thinking),
        tuple(match.game.answered),
        match.digest,
    )


def replayed_result(id: int, replay: "Replay") -> JobResult:
    """The same for a transcript that has been replayed."""
    thinking = [0] * len(replay.header.players)
    for asked in replay.asked:
        thinking[asked.seat] += asked.took
    return result_of(id, replay.match, thinking)
