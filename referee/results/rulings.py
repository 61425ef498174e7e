"""An organiser's rulings, and the JSON in which a results file keeps them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from mexican_train.referee.common.timestamps import timestamp


class RulingKind(StrEnum):
    VOID = "void"
    RERUN = "rerun"
    DISQUALIFY = "disqualify"
    ADD = "add"
    REINSTATE = "reinstate"


#: The fields that each kind uses, in their stored order.
_DETAILS = {
    RulingKind.VOID: ("game",),
    RulingKind.RERUN: ("game", "was_played"),
    RulingKind.DISQUALIFY: ("bot",),
    RulingKind.ADD: ("bot", "games", "settings"),
    RulingKind.REINSTATE: ("bot", "replayed"),
}


@dataclass(frozen=True)
class Ruling:
    kind: RulingKind
    reason: str
    date: str = field(default_factory=timestamp)
    game: int = 0
    #: Whether the file had the game, which a rerun then set aside.
    was_played: bool = False
    bot: str = ""
    games: int = 0
    settings: Mapping[str, Any] | None = None
    #: The games in which a stand-in had played for a bot that is reinstated.
    replayed: Sequence[int] = ()

    def set_aside(self) -> Sequence[int]:
        """The games that were in the file, and that it made due again."""
        return [self.game] if self.was_played else self.replayed

    def as_dict(self) -> dict[str, Any]:
        details = {key: getattr(self, key) for key in _DETAILS[self.kind]}
        return {"ruling": self.kind, **details, "reason": self.reason, "date": self.date}

    @classmethod
    def of_dict(cls, stored: Mapping[str, Any]) -> "Ruling":
        kind, reason, date = stored["ruling"], stored["reason"], stored["date"]
        if not (isinstance(reason, str) and isinstance(date, str)):
            raise ValueError("a ruling lacks its reason or date")
        if kind not in _DETAILS:
            raise ValueError(f"a ruling of the kind {kind!r} cannot stand there")
        return cls(RulingKind(kind), reason, date, **{key: stored[key] for key in _DETAILS[kind]})
