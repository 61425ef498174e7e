"""The options with which `replay` looks into a game, and which of them go together."""

import re
from typing import NamedTuple

import click

from mexican_train.engine.errors import InputError
from mexican_train.referee.cli import options as shared
from mexican_train.referee.common.game_options import MAX_MILLISECONDS
from mexican_train.referee.sandbox.settings import SandboxChoice

_FOR_BOT = (
    "option",
    "all",
    "min-passed",
    "movetime",
    "no-clock",
    "wait-for-debugger",
    "startup-time",
    "sandbox",
)
_FOR_SAVE = ("best", "avoid", "name")
#: Each way of looking, and the other options that go with it.
_GOES_WITH = {
    "wire": ("seat",),
    "bot": ("seat", "at", *_FOR_BOT),
    "save": ("seat", "at", *_FOR_SAVE),
    "step": ("seat", "at"),
    "why": ("seat", "at"),
    "at": ("seat",),
    "faults": ("seat",),
    "times": ("seat",),
}

look_options = shared.together(
    click.option(
        "--at",
        metavar="R:T",
        help="Show round R as turn T begins. Also R:T.N and R:end. In a suite, a case's number.",
    ),
    click.option("--why", metavar="MOVE", help="Say why a move is or is not legal there."),
    shared.seat_option("Show only what this seat saw or did."),
    click.option("--step", is_flag=True, help="Step through the game with the keys."),
    click.option("--faults", is_flag=True, help="List each fault with its evidence."),
    click.option(
        "--times", is_flag=True, help="List when each question went out and was answered."
    ),
    click.option("--wire", is_flag=True, help="Print what --seat was sent, as input for its bot."),
    click.option(
        "--bot",
        metavar="BOT",
        help="Ask BOT for its move --at a position, compare its choices with those of --seat, "
        "or score it on a suite.",
    ),
    click.option("--option", metavar="NAME=VALUE", multiple=True, help="Set an option of --bot."),
    click.option("--all", is_flag=True, help="List every difference of --bot, not only the first."),
    click.option(
        "--min-passed", metavar="N|N%", help="How many of a suite's cases must pass. Default: all."
    ),
    click.option(
        "--movetime",
        type=click.IntRange(1, MAX_MILLISECONDS),
        metavar="MS",
        help="How long to wait for --bot. Default: as in the game.",
    ),
    shared.startup_choice,
    click.option("--no-clock", is_flag=True, help="Never time --bot out, and show its process id."),
    click.option(
        "--wait-for-debugger",
        is_flag=True,
        help="As --no-clock, and send it nothing until a debugger attaches or you press Enter.",
    ),
    click.option("--save", metavar="SUITE", help="Add the position to a suite file."),
    click.option("--best", metavar="MOVE", multiple=True, help="With --save: a move that passes."),
    click.option("--avoid", metavar="MOVE", multiple=True, help="With --save: a move that fails."),
    click.option("--name", metavar="TEXT", help="With --save: what to call the case."),
    shared.sandbox_choice,
)


class ReplayOptions(NamedTuple):
    """The values of `look_options`."""

    at: str | None
    why: str | None
    seat: str | None
    step: bool
    faults: bool
    times: bool
    wire: bool
    bot: str | None
    option: tuple[str, ...]
    all: bool
    min_passed: str | None
    movetime: int | None
    startup_time: int | None
    no_clock: bool
    wait_for_debugger: bool
    save: str | None
    best: tuple[str, ...]
    avoid: tuple[str, ...]
    name: str | None
    sandbox: SandboxChoice

    @property
    def given(self) -> list[str]:
        unset = (None, False, (), SandboxChoice())
        given = [name for name, value in self._asdict().items() if value not in unset]
        return [name.replace("_", "-") for name in given]

    @property
    def mode(self) -> str | None:
        return next((name for name in _GOES_WITH if name in self.given), None)

    def check(self, files: int, as_json: bool) -> None:
        given, mode = self.given, self.mode
        for owner, options in (("bot", _FOR_BOT), ("save", _FOR_SAVE)):
            if owner not in given:
                self.refuse(f"is for --{owner}", *options)
        if files > 1:
            one_game = ("at",) if mode == "bot" else given
            self.refuse("looks into one game; give one LOG", *one_game)
        if mode is None:
            self.refuse("goes with --at, --step, --wire, --bot, --faults or --times", "seat")
            return
        if clashing := [name for name in given if name not in (mode, *_GOES_WITH[mode])]:
            raise InputError(f"give --{mode} or --{clashing[0]}, not both")
        if as_json and mode in ("wire", "step"):
            raise InputError(f"give --{mode} or --json, not both")
        if self.seat is None and mode == "wire":
            raise InputError("--wire needs a seat, as in --seat 0")

    def refuse(self, reason: str, *options: str) -> None:
        for name in self.given:
            if name in options:
                raise InputError(f"--{name} {reason}")


def read_hashes(**given: str | None) -> dict[str, str]:
    """Each is the hash itself, or the whole line that it came in."""
    hashes = {}
    for name, text in given.items():
        if text is not None:
            found = re.findall(r"\b[0-9a-f]{64}\b", text.lower())
            if len(found) != 1:
                raise InputError(
                    f"--{name} takes a hash of 64 hexadecimal digits, not {text[:70]!r}"
                )
            hashes[name] = found[0]
    return hashes
