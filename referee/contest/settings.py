"""What an event's games depend on, as a results file stores it, and how two sets differ."""

import json
import os
from collections.abc import Iterator, Mapping
from hashlib import file_digest
from typing import Any, NamedTuple

from mexican_train.engine.rules import Rules, make_rules
from mexican_train.engine.view import Clock
from mexican_train.referee.contest.jobs import Job, deal_seed
from mexican_train.referee.errors import InputError, describe_os_error
from mexican_train.referee.table.programs import Program

CODE_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".java", ".jar", ".pl", ".rb", ".sh", ".lua")


class Terms(NamedTuple):
    """What all games of an event share."""

    rules: Rules
    clock: Clock
    on_fault: str

    def job(self, id: int, programs: tuple[Program, ...], event_seed: str, deal: int) -> Job:
        return Job(id, programs, self.rules, deal_seed(event_seed, deal), self.clock, self.on_fault)

    def as_settings(self) -> dict[str, Any]:
        return {
            "players": self.rules.players,
            "rules": self.rules.as_dict(),
            "clock": {"ms": self.clock.limit, "increment": self.clock.increment},
            "on_fault": self.on_fault,
        }

    @classmethod
    def of_settings(cls, settings: Mapping[str, Any]) -> "Terms":
        rules = make_rules(settings["players"], changes=settings["rules"])
        clock = Clock(settings["clock"]["ms"], settings["clock"]["increment"])
        return cls(rules, clock, settings["on_fault"])


def bot_settings(program: Program) -> dict[str, Any]:
    """What makes a bot the same bot: its code, arguments and options, but not where it lies."""
    code = code_files(program)
    if program.kind == "command":
        words = [os.path.basename(program.argv[0]), *program.argv[1:]]
        what = " ".join([os.path.basename(word) if word in code else word for word in words])
    else:
        what = os.path.basename(program.text) if program.kind == "file" else program.text
    return {
        "bot": what,
        "options": dict(program.options),
        "sha256": [hash_file(os.path.join(program.directory, word)) for word in code],
    }


def code_files(program: Program) -> list[str]:
    """The words of a bot's command that name its own code. Its data and imports are unknown."""
    if program.kind == "builtin":
        return []
    if program.kind == "file":
        return [program.argv[-1]]
    scripts = [word for word in program.argv if word.lower().endswith(CODE_SUFFIXES)]
    is_own = os.sep in program.text.split()[0] and not scripts
    words = [program.argv[0]] if is_own else scripts
    return [word for word in words if os.path.isfile(os.path.join(program.directory, word))]


def hash_file(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot read {path}: {describe_os_error(error)}") from None


def differences(stored: Any, given: Any, where: str = "") -> Iterator[str]:
    """Each place where settings differ from those stored, in words."""
    if isinstance(stored, dict) and isinstance(given, dict):
        for key in stored | given:
            place = f"{where}.{key}" if where else key
            if key in stored and key in given:
                yield from differences(stored[key], given[key], place)
            else:
                yield f"{place} is {'missing now' if key in stored else 'new'}"
    elif stored != given and where.endswith(".sha256"):
        yield f"the files of {where.removesuffix('.sha256').partition('bots.')[2]} have changed"
    elif stored != given:
        yield f"{where} was {_shown(stored)} and is now {_shown(given)}"


def _shown(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return "not set" if value is None else text if len(text) < 80 else text[:77] + "..."
