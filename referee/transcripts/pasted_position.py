"""A `position` line from a bot's log, which is enough to judge one move."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from mexican_train.bots.guess import any_round
from mexican_train.engine.errors import InputError
from mexican_train.engine.round import Round
from mexican_train.engine.rules import KEYS, PRESETS, Rules, make_rules
from mexican_train.engine.view import View
from mexican_train.protocol.messages import Go, ProtocolError
from mexican_train.protocol.parser import parse_command
from mexican_train.referee.common.rules_file import choose_rules

MAX_PASTE = 8 << 20

# A log may put anything before a line, and mail may wrap it between any two words.
_POSITION = re.compile(
    r"\bposition\s+seat\s+[0-9]+\s+round\s(?s:.{0,4000}?)\sowed\s+[0-9m-]+"
    r"(?:\s+(?:used|mexican|drawn|idle)\s+[a-z0-9,-]+){0,4}"
)
_BEGINNING = re.compile(r"\bposition\s+seat\s+[0-9]+\s+round\s")
_RULES = re.compile(r"\brules\s+set\s+[0-9]+(?:\s+[a-z_]+\s+[a-z0-9_]+){0,60}")
_GO = re.compile(r"\bgo\s+id\s[^@]{0,100}?\slegal(?:\s+(?:[0-9]+-[0-9]+@[0-9m]+|end|pass)\b)+")


def is_position(text: str) -> bool:
    return _BEGINNING.search(text, 0, MAX_PASTE) is not None


class PastedPosition:
    """The last `position` line of a text, under the `rules` line before it if there is one.

    Otherwise `base` and `settings` give the rules. Without those, it is the first preset that
    allows the moves on the `go` line after it.
    """

    def __init__(self, path: str, text: str, base: str | None, settings: Sequence[str]) -> None:
        self.path = path
        if len(text) > MAX_PASTE:
            raise InputError(f"a paste has at most {MAX_PASTE >> 20} MiB; keep only its end")
        start = max(found.start() for found in _BEGINNING.finditer(text))
        if (found := _POSITION.match(text, start)) is None:
            raise InputError("its `position` line is cut short; paste it through the key `owed`")
        self._line = " ".join(found[0].split())
        go = _GO.search(text, found.end())
        #: The preset that was assumed, if nothing gave the rules.
        self.assumed: str | None = None
        try:
            asked = go and parse_command(go[0].encode())
            candidates = list(self._candidates(_RULES.findall(text, 0, start), base, settings))
        except ProtocolError as error:
            raise InputError(f"{error}; paste it as the bot got it") from None
        self.go = asked if isinstance(asked, Go) else None
        for assumed, round in candidates:
            if self.go is None or set(self.go.legal) == set(round.legal_moves()):
                self.assumed, self.round = assumed, round
                return
        raise InputError(
            "the moves on its `go` line are not those that these rules allow; "
            "paste the game's `rules` line above it, or give --rules and --rule"
        )

    def _candidates(
        self, rules_lines: list[str], base: str | None, settings: Sequence[str]
    ) -> Iterator[tuple[str | None, Round]]:
        players = self._line.partition(" counts ")[2].partition(" ")[0].count(",") + 1
        if rules_lines and base is None and not settings:
            words = rules_lines[-1].split()[1:]
            pairs = zip(words[::2], words[1::2], strict=True)
            changes = {key: value for key, value in pairs if key in KEYS}
            yield None, self._round_under(make_rules(players, changes=changes))
            return
        for name in PRESETS if base is None and not settings else [base]:
            preset, changes_given = choose_rules(name, settings)
            # The size of the deal no longer matters, and only one set fits the line's tiles.
            sets = [changes_given["set"]] if "set" in changes_given else KEYS["set"].values
            for top, hand in product(sets, [{}, {"hand": 1}]):
                with suppress(ValueError):
                    rules = make_rules(players, preset, {**hand, **changes_given, "set": top})
                    yield None if base or settings else preset, self._round_under(rules)
                    break
            else:
                self._round_under(make_rules(players, preset, {"hand": 1, **changes_given}))

    def _round_under(self, rules: Rules) -> Round:
        view = parse_command(self._line.encode(), rules.players, rules)
        assert isinstance(view, View)
        return any_round(view)
