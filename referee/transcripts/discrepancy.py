"""The first thing wrong with a game, and the words and the rule for it."""

from collections.abc import Sequence

from mexican_train.engine.errors import InputError
from mexican_train.engine.events import SILENT_MOVES
from mexican_train.engine.objections import objection
from mexican_train.engine.round import Round
from mexican_train.engine.rulebook import CONSEQUENCE_RULES, ENDING_RULES, Explanation
from mexican_train.engine.tiles import Move
from mexican_train.protocol.text import printable

#: The records that begin an action. Those that follow from one are in `CONSEQUENCE_RULES`.
ACTIONS = ("played", *SILENT_MOVES, "drew", "passed")
_SEATS = frozenset(map(str, range(16)))


class Discrepancy(InputError):
    """The first line that is not what the rules and the seed require."""

    def __init__(self, line: int, found: str, reason: str, rule: int | None = None) -> None:
        self.line = line
        self.found = printable(found[:200])
        self.reason = printable(reason)
        self.rule = rule
        #: The round as it stood before the line, if one was in play.
        self.position: Round | None = None
        super().__init__(f"line {line}: {self.cause}")

    @classmethod
    def of(cls, line: int, found: str, explanation: Explanation) -> "Discrepancy":
        return cls(line, found, explanation.reason, explanation.rule)

    @property
    def cause(self) -> str:
        """The reason, with its rule."""
        return str(Explanation(False, self.rule, self.reason)) if self.rule else self.reason


def objection_to_record(round: Round, words: list[str], names: Sequence[str]) -> Explanation | None:
    """The rules' objection to the words of a record after its `R:T`, if they are an action."""
    if len(words) < 2 or words[0] not in ACTIONS or words[1] not in _SEATS:
        return None
    move = SILENT_MOVES.get(words[0])
    if words[0] == "played":
        try:
            move = Move.parse("".join(words[2:3]))
        except ValueError:
            return None
    return objection(round, int(words[1]), words[0], move, names=names)


def mismatch(
    found: str, due: str, before: Round | None, names: Sequence[str]
) -> tuple[str, int | None]:
    """The reason and the rule, when `found` stands where `due` must.

    `before` is the position before the action that `due` is a record of.
    """
    words, wanted = found.split(None, 20), due.split()
    should = f"this line should be `{due}`"
    if wanted[0] == "commit" and words[0] == "commit":
        return "the commitment does not match the seed and the rules: one was changed", 2
    if wanted[0] == "digest" and words[0] == "digest":
        return "the digest does not match the records above it: one was changed", None
    if wanted[0] in ("hand", "yard"):
        return _misdeal(words, wanted, names) or should, 2
    if wanted[0] == "gameover":
        return should, 24
    if wanted[0] == "roundover":
        if words[:4] != wanted[:4]:
            return f"the round is over, so {should}", ENDING_RULES[wanted[3]]
        return f"the hands that are left score otherwise: {should}", 23
    if wanted[1] in CONSEQUENCE_RULES:
        return should, CONSEQUENCE_RULES[wanted[1]]
    if wanted[1] not in ACTIONS or before is None:
        return should, 1 if wanted[0] == "round" else None
    return _wrong_action(words, wanted, before, should, names)


def _wrong_action(
    words: list[str], wanted: list[str], before: Round, should: str, names: Sequence[str]
) -> tuple[str, int | None]:
    if (explanation := objection_to_record(before, words[1:], names)) is not None:
        return explanation.reason, explanation.rule
    if words[0] == "roundover":
        return f"the round is not over: {should}", 20
    if words[1:2] and words[1] in CONSEQUENCE_RULES:
        return should, CONSEQUENCE_RULES[words[1]]
    if words[:3] == wanted[:3] and wanted[1] == "drew":
        return f"by the seed, the tile on top of the yard is {wanted[3]}", 11
    # Any other choice is read from the line, so only the fallback's can be legal and yet not due.
    if wanted[1] == "played" and words[1:] and words[1] in ("played", *SILENT_MOVES):
        others = {str(move) for move in before.legal_moves()} - {wanted[3]}
        if str(SILENT_MOVES.get(words[1], "".join(words[3:4]))) in others:
            return f"the fallback makes the first legal move, so {should}", None
    return should, None


def _misdeal(words: list[str], wanted: list[str], names: Sequence[str]) -> str | None:
    if words[:-1] != wanted[:-1]:
        return None
    place = "the yard" if wanted[0] == "yard" else names[int(wanted[1])]
    listed, dealt = words[-1].split(",", 200), wanted[-1].split(",")
    extra = [tile[:10] for tile in listed if tile not in dealt]
    missing = [tile for tile in dealt if tile not in listed]
    if not missing:
        return f"the seed does not deal {place} {extra[0]}" if extra else None
    return f"the seed deals {place} {missing[0]}" + (f", not {extra[0]}" if extra else " too")
