"""How a league has grown, as its results file keeps it. The schedule is rebuilt from this."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mexican_train.referee.results.results_file import ResultsFile


class Change(NamedTuple):
    """What one run of `tournament` changed. Its parts take effect in the order of the fields."""

    date: str
    #: How many rulings had been made.
    after_rulings: int
    retired: Sequence[str] = ()
    #: The games of those bots that had not been played, and now never will be.
    dropped: Sequence[int] = ()
    #: The settings of each new row.
    joined: Mapping[str, Any] = {}
    #: For each of those that is a new version, the row that it follows.
    follows: Mapping[str, str] = {}
    #: The games that are scheduled for each new row, so that it catches up.
    catch_up: int = 0
    #: By how much `--games` rose.
    games: int = 0
    #: The cause for each entry that cannot play. It replaces the earlier list.
    left_out: Mapping[str, str] = {}
    #: The new games are dealt from this, since the league's own seed may have been published.
    seed: str | None = None
    #: If the sandbox went on or off: its `limits` or None, and `after_games`, the games until then.
    sandbox: Mapping[str, Any] | None = None

    def as_stored(self) -> dict[str, Any]:
        """Release 0.1 refuses a change with the key `sandbox`, and so cannot add unconfined games
        to a league that is on record as confined."""
        return {key: value for key, value in self._asdict().items() if value or key != "sandbox"}

    def as_dict(self) -> dict[str, Any]:
        """What may be shown while games are due."""
        shown = self._asdict() | {"joined": list(self.joined)}
        return {key: value for key, value in shown.items() if key != "seed"}

    @classmethod
    def of_dict(cls, stored: Any) -> "Change":
        """Raises ValueError or TypeError for what no run could have stored."""
        change = cls(**stored)
        kinds = (str, int, list, list, dict, dict, int, int, dict, str | None, dict | None)
        texts = [*change.retired, *dict(change.follows).values(), *dict(change.left_out).values()]
        if not (
            all(map(isinstance, change, kinds))
            and all(type(id) is int for id in change.dropped)
            and all(type(text) is str for text in texts)
            and change.games >= 0
            and (change.sandbox is None or type(change.sandbox.get("after_games")) is int)
        ):
            raise ValueError("a change to the league cannot be read")
        return change


def changes_of(results: ResultsFile) -> list[Change]:
    return list(map(Change.of_dict, results.league_changes()))
