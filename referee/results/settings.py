"""What an event's games depend on, as a results file stores it, and how two sets differ."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.engine.rules import Rules, make_rules
from mexican_train.engine.view import Clock
from mexican_train.protocol.timing import MARGIN
from mexican_train.protocol.transcript import FaultPolicy
from mexican_train.referee.programs.program import Program
from mexican_train.referee.results.jobs import Job, deal_seed
from mexican_train.referee.results.results_file import ContestKind, ResultsFile

_DIFFERENCES_SHOWN = 4


class Terms(NamedTuple):
    """What all games of an event share."""

    rules: Rules
    clock: Clock
    on_fault: FaultPolicy
    margin: int = MARGIN
    #: Whether each game has new processes.
    fresh: bool = False

    def job(self, id: int, programs: tuple[Program, ...], event_seed: str, deal: int) -> Job:
        seed = deal_seed(event_seed, deal)
        return Job(
            id, programs, self.rules, seed, self.clock, self.on_fault, self.margin, self.fresh
        )

    def as_settings(self) -> dict[str, Any]:
        return {
            "players": self.rules.players,
            "rules": self.rules.as_dict(),
            "clock": {"ms": self.clock.limit, "increment": self.clock.increment},
            "on_fault": self.on_fault,
            # These have a key only when they are unusual, so that older files still match.
            **({} if self.margin == MARGIN else {"time_margin": self.margin}),
            **({"fresh": True} if self.fresh else {}),
        }

    @classmethod
    def of_settings(cls, settings: Mapping[str, Any]) -> "Terms":
        rules = make_rules(settings["players"], changes=settings["rules"])
        clock = Clock(settings["clock"]["ms"], settings["clock"]["increment"])
        margin, fresh = settings.get("time_margin", MARGIN), settings.get("fresh", False)
        return cls(rules, clock, FaultPolicy(settings["on_fault"]), margin, fresh)


class Difference(NamedTuple):
    #: The path of keys, such as `clock.ms`.
    key: str
    in_words: str


def differences(stored: Any, given: Any, where: str = "") -> Iterator[Difference]:
    """Each place where settings differ from those stored."""
    if isinstance(stored, dict) and isinstance(given, dict):
        for key in stored | given:
            place = f"{where}.{key}" if where else key
            if key in stored and key in given:
                yield from differences(stored[key], given[key], place)
            else:
                yield Difference(place, f"{place} is {'missing now' if key in stored else 'new'}")
    elif stored != given and where.endswith((".sha256", ".fingerprint")):
        bot = where.rpartition(".")[0].partition("bots.")[2]
        yield Difference(where, f"the files of {bot} have changed")
    elif stored != given:
        yield Difference(where, f"{where} was {_shown(stored)} and is now {_shown(given)}")


def refuse_other_settings(
    results: ResultsFile,
    kind: ContestKind,
    seed: str | None,
    settings: Mapping[str, Any],
    amended: Mapping[str, Any] | None = None,
) -> None:
    """Raise InputError unless the file is of this event. With no seed, the file's is taken.

    `amended` stands for the file's settings, where rulings have changed them.
    """
    if results.kind != kind:
        found = [f"it is of `{results.kind}`, not `{kind}`"]
    else:
        changes = differences(amended or results.settings, json.loads(json.dumps(settings)))
        found = list(dict.fromkeys(change.in_words for change in changes))
        found += ["the seed differs"] if seed not in (None, results.seed) else []
    if found:
        more = len(found) - _DIFFERENCES_SHOWN
        listed = "; ".join(found[:_DIFFERENCES_SHOWN]) + (f"; and {more} more" if more > 0 else "")
        raise InputError(
            f"{results.path} has other settings: {listed}.\n"
            "Put them back to resume, or choose another --db to start afresh."
        )


def _shown(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return "not set" if value is None else text if len(text) < 80 else text[:77] + "..."
