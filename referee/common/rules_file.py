"""Turns `--rules` and `--rule` into a rule set."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.engine.rules import (
    MAX_PLAYERS,
    PRESETS,
    Rules,
    RulesError,
    make_rules,
    preset_keys,
    preset_names,
    read_rule,
    suggest,
)
from mexican_train.referee.common.toml_file import load_toml

MAX_RULES_FILE = 64 << 10

_BARE_WORD = re.compile(r"^([^=#\n]*=[ \t]*)([a-z_]+)(?=[ \t]*(#.*)?$)", re.MULTILINE)


class RuleChoice(NamedTuple):
    """A preset and changes to it, not yet settled for a number of players."""

    preset: str = "classic"
    changes: Mapping[str, object] = {}

    def for_players(self, players: int) -> Rules:
        return make_rules(players, self.preset, self.changes)

    def for_any_table(self) -> dict[int, Rules]:
        """The rules for each number of players that they suit. It is an error if there is none."""
        tables, errors = {}, {}
        for players in range(2, MAX_PLAYERS + 1):
            try:
                tables[players] = self.for_players(players)
            except RulesError as error:
                errors[players] = error
        if not tables:
            hands = self.changes.get("hand")
            raise errors[min(hands) if isinstance(hands, dict) else 2]
        return tables


def choose_rules(base: str | None, settings: Iterable[str] = ()) -> RuleChoice:
    """`base` is a preset or a file, and each setting is `key=value`."""
    choice = _read_base("classic" if base is None else base)
    changes = dict(choice.changes)
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--rule takes key=value, such as blank=50, not {setting!r}")
        changes.update([read_rule(key, value)])
    return RuleChoice(choice.preset, changes)


def rules_from_table(table: Mapping[str, object], source: str) -> RuleChoice:
    """The choice in a table of rule keys and an optional `preset`."""
    values = {key.lower(): value for key, value in table.items()}
    preset = str(values.pop("preset", "classic")).strip().lower()
    try:
        preset_keys(preset)
        given = [read_rule(key, value) for key, value in values.items()]
    except RulesError as error:
        raise InputError(f"{source}: {error}") from None
    changes: dict[str, object] = {}
    for name, settled in given:
        if changes.setdefault(name, settled) != settled:
            raise InputError(f"{source}: rule {name} is given twice; keep one")
    return RuleChoice(preset, changes)


def name_of_rules(rules: Rules) -> str:
    """As in "hub, with blank=50". Only the keys are stored, so this is the nearest preset, with
    any others that give the same rules at this table."""
    own = rules._asdict()
    presets: dict[tuple[str, ...], list[str]] = {}
    for name in preset_names():
        with suppress(RulesError):  # It may not seat so many with the set that it has.
            keys = make_rules(rules.players, name)._asdict()
            changes = tuple(f"{key}={it}" for key, it in own.items() if it != keys[key])
            presets.setdefault(changes, []).append(name)
    if not presets:
        return " ".join(f"{key}={it}" for key, it in rules.as_dict().items())
    changes = min(presets, key=len)
    first, *alike = presets[changes]
    words = first + f" (the same as {', '.join(alike)})" * bool(alike)
    return words + f", with {' '.join(changes)}" * bool(changes)


def means_preset(base: str, path: str) -> bool:
    """`path` is where a file called `base` would be. One there comes before a ready file."""
    name = base.strip().lower()
    return name in PRESETS or (name in preset_names() and not os.path.isfile(path))


def _read_base(base: str) -> RuleChoice:
    name = base.strip().lower()
    if means_preset(base, base):
        return RuleChoice(name)
    is_path = name.endswith(".toml") or os.path.dirname(base)
    stem = os.path.basename(name).removesuffix(".toml")
    if not os.path.exists(base) and (not is_path or stem in preset_names()):
        raise InputError(f"{base!r} is no preset or file; {suggest(stem, preset_names())}")
    table = load_toml(base, MAX_RULES_FILE, "may_pass = drawn, one word on each side", _quote_words)
    section = table.get("rules")
    if isinstance(section, dict):
        del table["rules"]
        if twice := sorted(table.keys() & section.keys()):
            raise InputError(f"{base}: {twice[0]!r} is given twice; keep one")
        table |= section
    return rules_from_table(table, base)


def _quote_words(text: str) -> str:
    """Every key and value is a lower-case word or a number, so case and quotes carry no meaning."""
    return _BARE_WORD.sub(r'\1"\2"', text.lower())
