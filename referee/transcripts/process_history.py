"""What a bot's process had been sent before one game of an event, and input that repeats it."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.messages import Hello
from mexican_train.protocol.transcript import GAME_TAG, KeptProcess, TranscriptError
from mexican_train.referee.common.plural import counted
from mexican_train.referee.transcripts.replay import Replay


class EarlierGame(NamedTuple):
    game: int
    seat: int
    text: str


def earlier_games(
    replay: Replay, seat: int, versions_of: Callable[[int], Iterable[str]]
) -> list[EarlierGame] | None:
    """Those of the process that began the game in a seat, from its first. None if one is lacking.

    `versions_of` gives the transcripts that are at hand for a game's number.
    """
    kept, wire = replay.kept[seat], replay.wire[seat]
    if kept is None:
        is_new = GAME_TAG not in replay.header.tags or not wire or wire[0].startswith(b"mti ")
        return [] if is_new else None
    games = []
    while kept is not None:
        earlier = _with_seal(versions_of(kept.game), kept)
        if earlier is None:
            return None
        games.append(EarlierGame(kept.game, kept.seat, earlier.text))
        if _starts(earlier.wire[kept.seat]):
            return games[::-1]
        kept = earlier.kept[kept.seat]
    return None


def input_for_new_process(
    replay: Replay,
    seat: int,
    versions_of: Callable[[int], Iterable[str]],
    warn: Callable[[str], None],
) -> Iterator[bytes]:
    """A seat's lines, after all that its process had been sent. `warn` hears of any shortfall."""
    wire, player = replay.wire[seat], replay.header.players[seat]
    asked = next((index for index, piece in enumerate(wire) if b"\ngo id " in piece), 0)
    # A process that was replaced before the first question had no part in the game.
    wire = wire[max(_starts(wire[:asked]), default=0) :]
    if wire and not wire[0].startswith(b"mti "):
        history = earlier_games(replay, seat, versions_of)
        if history:
            games = counted(len(history), "game")
            warn(f"The seat's process had played {games} before, so that input comes first.")
        else:
            own = {option.name.lower() for option in player.options}
            shared = [each for each in player.options_if_offered if each.name.lower() not in own]
            yield format_message(Hello())
            yield from map(format_message, (*shared, *player.options))
        if history is None:
            warn(
                "The seat's process had played earlier games, which this file does not give. So "
                "this input repeats the game only if the bot keeps nothing from game to game."
            )
        for earlier in history or ():
            pieces = Replay(earlier.text).run().wire[earlier.seat]
            yield from pieces[max(_starts(pieces), default=0) :]
    if any(_starts(wire)):
        warn(
            "The bot was started again in this game, so one process cannot repeat it: each `mti` "
            "line begins the input of a new one. --bot starts them as the referee did."
        )
    yield from wire


def _starts(wire: list[bytes]) -> list[int]:
    """Where the input of each new process begins."""
    return [index for index, piece in enumerate(wire) if piece.startswith(b"mti ")]


def _with_seal(texts: Iterable[str], kept: KeptProcess) -> Replay | None:
    for text in texts:
        try:
            replay = Replay(text).run()
        except TranscriptError:
            continue
        if replay.match.seal == kept.seal and kept.seat < len(replay.wire):
            return replay
    return None
