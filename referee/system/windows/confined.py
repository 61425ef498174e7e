"""Windows has no sandbox, so all that would use one is refused."""

import sys

assert sys.platform == "win32"

from typing import NoReturn

from mexican_train.engine.errors import RefereeError


class SandboxFailed(RefereeError):
    pass


class Confinement:
    def __init__(self, *settings: object) -> None:
        _refuse()


def missing_tool() -> str:
    return "the sandbox needs Linux, so run this on a Linux machine"


def lower_limits(memory: int, processes: int) -> dict[str, int]:
    _refuse()


def _refuse(*arguments: object) -> NoReturn:
    raise SandboxFailed(missing_tool())


ConfinedChild = remedy_for_refusal = return_to_owner = _refuse
