"""How each bot played, counted from the records of the transcripts in a results file."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.results.results_file import ResultsFile

#: The most games read for a bot. More would hardly move the figures, and would hold up the output.
MOST_GAMES = 500

#: Each figure's key in JSON, and its name for a reader.
FIGURES = {
    "rounds_out": "Rounds gone out",
    "draws": "Draws",
    "turns_marked": "Turns marked",
    "uncovered_doubles": "Uncovered doubles",
    "pips_left": "Pips left",
}

# A replay would take many times as long. Turn 0 is the hunt for the engine, which is nobody's play.
_COUNTED = re.compile(
    rb"\n(?:\d+:(?P<turn>[1-9]\d*) (?:(?P<verb>drew|marked|unmarked) (?P<seat>\d+)"
    rb"|played (?P<player>\d+) (?P<end>\d+)-(?P=end)@(?P<train>\w+))"
    rb"|roundover (?P<round>\d+) end (?P<how>\w+) winners (?P<winners>\S+) .* hands (?P<hands>\S+))"
)
_NEXT_RECORD = re.compile(rb"\n(?:roundover|\d+:(\d+) (?:played \d+ \d+-\d+@(\w+))?)")
_NUMBER = re.compile(rb"\d+")


@dataclass
class PlayStyle:
    """Sums over `games`."""

    games: int = 0
    rounds_out: int = 0
    draws: int = 0
    #: Its own turns that ended with a marker on its train.
    turns_marked: int = 0
    #: Doubles that it laid and had not covered when the next player's turn came.
    uncovered_doubles: int = 0
    #: On the tiles in its hand when a round ended.
    pips_left: int = 0

    def add(self, other: "PlayStyle") -> None:
        for key in ("games", *FIGURES):
            setattr(self, key, getattr(self, key) + getattr(other, key))

    def as_dict(self) -> dict[str, float | None]:
        """`games`, and each figure's mean for a game."""
        means = {key: getattr(self, key) / self.games if self.games else None for key in FIGURES}
        return {"games": self.games, **means}


def play_styles(
    results: ResultsFile,
    games: Iterable[JobResult],
    names: Collection[str] | None = None,
    most: int = MOST_GAMES,
) -> defaultdict[str, PlayStyle]:
    """By name, for `names` or for all, over the first `most` of `games` that each bot played.

    A game that a bot forfeited is left out for that bot, since the referee played it.
    """
    styles: defaultdict[str, PlayStyle] = defaultdict(PlayStyle)
    for game in games:
        wanted = [
            (seat, styles[name])
            for seat, name in enumerate(game.names)
            if (names is None or name in names) and seat not in game.forfeits
        ]
        if wanted := [(seat, style) for seat, style in wanted if style.games < most]:
            try:
                seats = styles_in_game(results.transcript(game.id) or b"", len(game.names))
            except (ValueError, IndexError):
                raise results.damaged(f"the transcript of game {game.id} is not whole") from None
            for seat, style in wanted:
                style.add(seats[seat])
    return styles


def styles_in_game(transcript: bytes, players: int) -> list[PlayStyle]:
    """By seat, for a finished game exactly as the referee wrote it."""
    if b"\ngameover " not in transcript:
        raise ValueError("the game has no end")
    styles = [PlayStyle(games=1) for _ in range(players)]
    marked_since: dict[int, int] = {}
    for found in _COUNTED.finditer(transcript):
        turn, verb, seat, player = found.group("turn", "verb", "seat", "player")
        if verb == b"drew":
            styles[int(seat)].draws += 1
        elif player:
            styles[int(player)].uncovered_doubles += _stays_uncovered(transcript, found)
        elif verb == b"marked":
            marked_since[int(seat)] = int(turn)
        elif verb == b"unmarked":
            since = marked_since.pop(int(seat), int(turn))
            styles[int(seat)].turns_marked += (int(turn) - since) // players
        else:
            for marked, since in marked_since.items():
                turns = _last_turn(transcript, found) - since
                styles[marked].turns_marked += turns // players + 1
            marked_since.clear()
            if found["how"] == b"out":
                for winner in found["winners"].split(b","):
                    styles[int(winner)].rounds_out += 1
            for style, hand in zip(styles, found["hands"].split(b"/"), strict=True):
                style.pips_left += sum(map(int, _NUMBER.findall(hand)))
    return styles


def _stays_uncovered(transcript: bytes, double: re.Match[bytes]) -> bool:
    for record in _NEXT_RECORD.finditer(transcript, double.end()):
        turn, train = record.groups()
        if turn != double["turn"]:
            return turn is not None
        if train == double["train"]:
            break
    return False


def _last_turn(transcript: bytes, roundover: re.Match[bytes]) -> int:
    stamp = b"\n" + roundover["round"] + b":"
    start = transcript.rindex(stamp, 0, roundover.start()) + len(stamp)
    return int(transcript[start : transcript.index(b" ", start)])
