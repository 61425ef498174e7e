"""What `check` tries, where the specification asks for it, and what a bot needs to pass.

The seeds are chosen so that each game brings up its subject, however the bot plays.
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from mexican_train.engine.rules import PRESETS, every_key, make_rules
from mexican_train.engine.view import Clock
from mexican_train.protocol.transcript import FaultKind, FaultPolicy, Header, Player
from mexican_train.referee.common.game_options import Terms

QUIT, END_OF_INPUT = "`quit`", "the end of its input"

_UNKNOWN_LINES = b"weather sunny wind 3\nping\n"
_KEYED_LINE = re.compile(rb"^(?:newgame|rules|round|position|roundover|gameover) .*", re.MULTILINE)


class Scenario(NamedTuple):
    """A short game between the bot and `greedy` in every other seat."""

    seed: str
    players: int = 3
    seat: int = 1
    preset: str = "classic"
    changes: Mapping[str, object] = {}
    rounds: int = 1
    #: Changes the lines that the bot is sent.
    rewrite: Callable[[bytes], bytes] | None = None
    #: The table acts as if the bot's second answer of the last round were this fault.
    staged_fault: FaultKind | None = None

    def header(self, terms: Terms) -> Header:
        rules = make_rules(self.players, self.preset, {"rounds": self.rounds, **self.changes})
        # Play must go on after a staged fault, whatever the contest's policy is.
        terms = terms._replace(rules=rules, on_fault=FaultPolicy.STRIKES)
        return terms.header(self.seed, (Player("greedy", "greedy"),) * self.players, {})


class Check(NamedTuple):
    name: str
    #: What a bot that passes does.
    summary: str
    #: A heading of spec/PROTOCOL.md.
    section: str
    #: What it takes to pass. A bot may fail for any other cause, so this is no diagnosis.
    needs: str
    #: The games, each in a new process unless `one_process`.
    scenarios: tuple[Scenario, ...] = ()
    one_process: bool = False
    #: The clock for the games, given the contest's.
    clock: Callable[[Clock], Clock] = lambda clock: clock
    #: How the bot is told to exit, if that is what is checked.
    exit_cue: str = ""
    #: The game that is announced to the bot, if none is played.
    greeting: Scenario = Scenario("greeting")
    #: If this fails, the later games could only fail in the same way.
    is_basic: bool = False
    #: A failure is only advice: it is about rules that came after bots were first checked.
    is_advice: bool = False


def _with_unknown_lines(lines: bytes) -> bytes:
    before, position, after = lines.rpartition(b"position ")
    if position:
        return before + _UNKNOWN_LINES + position + after
    return lines + _UNKNOWN_LINES


def _with_unknown_keys(lines: bytes) -> bytes:
    lines = _KEYED_LINE.sub(rb"\g<0> weather sunny", lines)
    return lines.replace(b" legal ", b" weather sunny legal ")


def _as_movetime(clock: Clock) -> Clock:
    return clock if clock.increment is None else Clock(max(1000, clock.increment))


def _as_bank(clock: Clock) -> Clock:
    """A bank in which a bot that keeps to the move time never runs out."""
    return Clock(5 * clock.limit, clock.limit) if clock.increment is None else clock


# A bot may think for its whole clock, so a game is no longer than its subject needs.
_SHORT = {"hand": 4}
_HOUSE_RULES = {
    "set": 6,
    "own_first": "yes",
    "after_double": "anywhere",
    "double_order": "newest",
    "out_on_double": "no",
    "empty_yard": "end",
    "blank": 50,
    "tiebreak": "rounds",
}
_RARE_RULES = {
    "set": 6,
    "hand": 3,
    "engine": "unused",
    "hunt": "turns",
    "after_double": "doubles",
    "mexican": "second_lap",
    "open_double": "free",
    "draws": "once",
    "may_pass": "always",
    "unmark": "any",
    "blank_half": 5,
    "out_bonus": 100,
}

HANDSHAKE = Check(
    "handshake",
    "answers `mti` and `isready`",
    "The handshake",
    "Answer `mti` with `mtiok` and `isready` with `readyok`, each on its own line, and flush.",
    is_basic=True,
)

CLASSIC = Check(
    "classic",
    "plays under the classic rules",
    "The question",
    "Answer every `go` in time with `bestmove MOVE id N`, where MOVE is a word after `legal`.",
    (Scenario("classic", players=4, rounds=2),),
    is_basic=True,
)

# A contest settles its own rules and size of table, and so has no use for these.
_OF_VARIANTS = (
    Check(
        "hub",
        "plays under the hub rules",
        "Events",
        "Under hub, `drew` lines may come before `start`, the starter lays the engine with no "
        "`played`, and the tile after a double may go anywhere. Choose from `legal`.",
        (Scenario("hub", preset="hub"),),
    ),
    Check(
        "opening-chains",
        "lays opening chains",
        "The question",
        "From the second tile of a chain, the last legal word is `end`. It is not a tile.",
        (Scenario("chain-4", changes={"opening": "chain", "hand": 8}),),
    ),
    Check(
        "house-rules",
        "plays with other values of the rule keys",
        "A game",
        "Any rule key may change. Read them from the `rules` line, and choose from `legal`.",
        (Scenario("house", changes=_HOUSE_RULES),),
    ),
    Check(
        "rare-rules",
        "is tried with `pass` and negative totals, for advice only",
        "The question",
        "Under `may_pass` the last legal word may be `pass`, which is not a tile. Under "
        "`out_bonus` a score or a total may be negative. Take the engine from `position`.",
        (Scenario("rare-1", changes=_RARE_RULES, rounds=2),),
        is_advice=True,
    ),
    Check(
        "announce",
        "plays under `announce player`",
        "The question",
        "Under `announce player` a `go` may list a single move. Answer it, and add `last` when "
        "the move leaves one tile.",
        (Scenario("announce-6", changes={"announce": "player", "hand": 2}, rounds=2),),
    ),
    Check(
        "two-seats",
        "plays at a table of 2",
        "The position",
        "Take the number of seats from `newgame`. The Mexican train is last in lists by train.",
        (Scenario("two", players=2, seat=0, changes=_SHORT),),
    ),
    Check(
        "eight-seats",
        "plays at a table of 8",
        "The position",
        "Take the number of seats from `newgame`. The Mexican train is last in lists by train.",
        (Scenario("eight", players=8, seat=7),),
    ),
    Check(
        "large-sets",
        "plays with the double-15 and double-18 sets",
        "Grammar",
        "Numbers run to 18, seats to 15 and a set to 190 tiles, and lines grow to match. Enlarge "
        "fixed arrays and buffers.",
        (
            Scenario("fifteen", changes={"set": 15, "hand": 6}),
            Scenario("eighteen", players=16, seat=12, changes={"set": 18}),
        ),
    ),
)

_OF_THE_PROTOCOL = (
    Check(
        "unknown-lines",
        "ignores lines that it does not know",
        "Lines",
        "Look at a line's first word, and pass over a line whose first word you do not know.",
        (Scenario("lines", changes=_SHORT, rewrite=_with_unknown_lines),),
    ),
    Check(
        "unknown-keys",
        "ignores keys that it does not know",
        "Versions",
        "Read a line as pairs of key and value, and find the moves by the word `legal`, not by "
        "their place.",
        (Scenario("keys", changes=_SHORT, rewrite=_with_unknown_keys),),
    ),
    Check(
        "movetime",
        "keeps to a limit for each move",
        "Clocks",
        "A `go` has either `movetime MS` or `time MS inc MS`. Answer within `movetime`.",
        (Scenario("movetime", changes=_SHORT),),
        clock=_as_movetime,
    ),
    Check(
        "time-bank",
        "keeps to a bank of time",
        "Clocks",
        "A `go` has either `movetime MS` or `time MS inc MS`. `time` is all that is left for the "
        "game, so spend a small part of it.",
        (Scenario("bank", changes=_SHORT),),
        clock=_as_bank,
    ),
    Check(
        "several-games",
        "plays several games in one process",
        "A game",
        "Keep reading after `gameover`. At `newgame` forget the last game: the seat changes, and "
        "ids begin again at 1.",
        (
            Scenario("first", seat=2, changes=_SHORT),
            Scenario("second", players=4, seat=0, changes=_SHORT),
        ),
        one_process=True,
    ),
    Check(
        "stop",
        "plays on after `stop` and `fault`",
        "After a fault",
        "`stop` ends a question, not the program: answer the `isready` that follows. The referee "
        "then moves for you, so trust `played` and `position`, not your own answer.",
        (Scenario("stop-2", changes=_SHORT, staged_fault=FaultKind.TIMEOUT),),
    ),
    Check(
        "restart",
        "picks up a game in mid-round after a restart",
        "The order of messages",
        "A restarted bot is told the game so far without the old `go` lines. Take the id from "
        "`go` and the hand from `position`, not from your own count of answers.",
        (Scenario("restart", changes=_SHORT, rounds=2, staged_fault=FaultKind.EXIT),),
    ),
    Check(
        "quit",
        "exits after `quit`",
        "The handshake",
        "Exit when you read `quit`, and stop any threads that would keep the process alive.",
        exit_cue=QUIT,
    ),
    Check(
        "end-of-input",
        "exits at the end of its input",
        "The handshake",
        "Leave the loop when a read finds the end of input, as you do on `quit`.",
        exit_cue=END_OF_INPUT,
    ),
)

CHECKS = (HANDSHAKE, CLASSIC, *_OF_VARIANTS, *_OF_THE_PROTOCOL)


def advice_line(check: str, fix: str) -> str:
    """Earlier releases stored what the check needs as the `fix`, whatever had gone wrong."""
    needs = next((each for each in CHECKS if each.name == check), CLASSIC).needs
    return f"What this check needs: {needs}" if fix in ("", needs) else f"Likely fix: {fix}"


def checks_under(terms: Terms) -> list[Check]:
    """The checks of what a bot will meet in one contest, all under its rules and at its table."""
    rules = terms.rules
    changes = {
        key: word
        for key, word in every_key(rules).items()
        if key != "rounds" and getattr(rules, key) != PRESETS["classic"].get(key)
    }

    def is_met(check: Check) -> bool:
        has_fault = any(scenario.staged_fault for scenario in check.scenarios)
        ends_at_a_fault = terms.on_fault in (FaultPolicy.FORFEIT, FaultPolicy.ABORT)
        if (check.one_process and terms.fresh) or (has_fault and ends_at_a_fault):
            return False
        return check.clock(terms.clock) == terms.clock

    def at_the_table(check: Check) -> Check:
        greeting, *scenarios = [
            each._replace(
                players=rules.players,
                seat=min(each.seat, rules.players - 1),
                changes=changes,
                rounds=min(each.rounds, rules.rounds),
            )
            for each in (check.greeting, *check.scenarios)
        ]
        return check._replace(greeting=greeting, scenarios=tuple(scenarios))

    own = CLASSIC._replace(
        name="contest-rules",
        summary=f"plays under the contest's rules at a table of {rules.players}",
        scenarios=(Scenario("first", seat=0, rounds=2), Scenario("last", seat=rules.players - 1)),
    )
    return list(map(at_the_table, [HANDSHAKE, own, *filter(is_met, _OF_THE_PROTOCOL)]))
