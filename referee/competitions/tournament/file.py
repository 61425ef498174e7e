"""A tournament in a TOML file. Its keys are the options of the command line."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.rules_file import means_preset, rules_from_table
from mexican_train.referee.common.toml_file import as_text, read_toml, with_known_keys
from mexican_train.referee.programs.command import MANIFEST, is_archive
from mexican_train.referee.programs.downloads import read_download
from mexican_train.referee.programs.entries import entries_in
from mexican_train.referee.system.shell import relative

_OWN_KEYS = ("bots", "entries", "format")
#: Not every command that reads the file has these.
_EXPORT_KEYS = ("csv", "html", "title", "pages", "choices")
_NOT_KEYS = ("json", "gauntlet", "output")
_PATH_KEYS = (
    "db",
    "csv",
    "html",
    "seed_file",
    "sandbox_read",
    "sign",
    "from",
    "roster",
    "gradebook",
)
_LIST_KEYS = ("rule", "option", "movetime", "time", "no_clock", "sandbox_read", "retire")


class TournamentFile(NamedTuple):
    path: str
    bots: tuple[str, ...]
    #: The folders of entries and the downloads that some of those come from.
    entries: tuple[str, ...]
    #: Each option's values by its key, as they would be typed on the command line.
    values: dict[str, list[str]]
    #: The changes of a `[rules]` table, as for `--rule`. `--rules` replaces them.
    rule_table: tuple[str, ...]


def read_tournament_file(arguments: Sequence[str], keys: Sequence[str]) -> TournamentFile | None:
    """The file among a tournament's arguments, if there is one. `keys` are the options' names."""
    files = [argument for argument in arguments if _is_tournament_file(argument)]
    if not files:
        return None
    if len(arguments) > 1:
        raise InputError(f"give {files[0]} alone, and list the bots in it")
    path = files[0]
    if os.path.basename(path) == MANIFEST:
        raise InputError(f"{path} is an entry's manifest; give the entry's folder, and other bots")
    known = [key for key in (*_OWN_KEYS, *_EXPORT_KEYS, *keys) if key not in _NOT_KEYS]
    table = read_toml(path, dict.fromkeys(known))
    folders = [as_text(each, "entries", path) for each in _as_list(table.get("entries", []))]
    entries = tuple(_beside(path, folder) for folder in folders)
    bots, own_values = _read_bots(table, entries, path)
    rule_table = _read_rules(table, path)
    values = {"db": [os.path.splitext(path)[0] + ".db"]}
    values["gauntlet"] = [str(_is_gauntlet(table, path))]
    values |= {key: _read_values(key, value, path) for key, value in table.items() if key in keys}
    values |= {key: own + values.get(key, []) for key, own in own_values.items()}
    return TournamentFile(path, tuple(bots), entries, values, rule_table)


def _is_tournament_file(argument: str) -> bool:
    """A bot's command may end in a file of its own: `"./bot --config fast.toml"`."""
    is_one_word = len(argument.split()) == 1 or os.path.isfile(argument)
    return argument.lower().endswith(".toml") and is_one_word


def _read_bots(
    table: dict[str, Any], entries: Sequence[str], path: str
) -> tuple[list[str], dict[str, list[str]]]:
    """The BOT arguments, and the values of the options that their tables stand for."""
    bots = []
    own: dict[str, list[str]] = {"option": [], "movetime": [], "time": []}
    for item in _as_list(table.get("bots", [])):
        if not isinstance(item, dict):
            bots.append(as_text(item, "each of bots", path))
            continue
        item = with_known_keys(
            item, ("name", "bot", "options", "movetime", "time"), f"{path}, in bots"
        )
        if "bot" not in item or not isinstance(item.get("options", {}), dict):
            raise InputError(
                f'{path}: write a bot as {{name = "sam", bot = "./sam", options = {{Depth = 3}}}}'
            )
        name = "_".join(as_text(item.get("name", ""), "name", path).split())
        clocks = [key for key in ("movetime", "time") if key in item]
        if (item.get("options") or clocks) and not name:
            what = "its own clock" if clocks else "options"
            raise InputError(f"{path}: a bot with {what} needs a name; add one")
        target = f"name:{name}" if name.isdigit() else name
        for key in clocks:
            own[key].append(f"{target}:{as_text(item[key], key, path)}")
        for key, value in item.get("options", {}).items():
            own["option"].append(f"{target}:{key}={as_text(value, key, path)}")
        bots.append((name and f"{name}=") + as_text(item["bot"], "bot", path))
    for folder in entries:
        found = [folder] if is_archive(folder) or read_download(folder) else entries_in(folder)
        paths = [relative(each, os.path.dirname(path) or ".") for each in found]
        bots += [each if os.path.isabs(each) else f"./{each}" for each in paths]
    if entries and not bots:
        raise InputError(f"{entries[0]} has no entries; put each bot in a folder of its own there")
    if not bots:
        raise InputError(f'{path} has no bots; add bots = ["planner", "./mybot"], or entries')
    return bots, own


def _read_rules(table: dict[str, Any], path: str) -> tuple[str, ...]:
    """Leave `rules` as the value of `--rules`, and return a table's changes as for `--rule`."""
    if isinstance(table.get("rule"), dict):
        table["rule"] = [f"{key}={value}" for key, value in table["rule"].items()]
    if isinstance(table.get("rules"), dict):
        for key in ("games", "bots", "players", "seed", "entries"):
            if key in table["rules"]:
                raise InputError(f"{path}: {key} is no rule; move it above the line [rules]")
        table["rules"], changes = rules_from_table(table["rules"], path)
        return tuple(f"{key}={value}" for key, value in changes.items())
    if "rules" in table:
        base = as_text(table["rules"], "rules", path)
        file = _beside(path, base)
        is_file = base.lower().endswith(".toml") or os.path.exists(file)
        table["rules"] = file if is_file and not means_preset(base, file) else base
    return ()


def _is_gauntlet(table: dict[str, Any], path: str) -> bool:
    format = as_text(table.get("format", "round-robin"), "format", path)
    letters = "".join(filter(str.isalpha, format.lower()))
    if letters not in ("roundrobin", "gauntlet"):
        raise InputError(f'{path}: format is "round-robin" or "gauntlet", not {format[:40]!r}')
    return letters == "gauntlet"


def _read_values(key: str, value: object, path: str) -> list[str]:
    texts = [
        as_text(each, key, path) for each in (_as_list(value) if key in _LIST_KEYS else [value])
    ]
    return [_beside(path, text) for text in texts] if key in _PATH_KEYS else texts


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _beside(path: str, other: str) -> str:
    return os.path.join(os.path.dirname(path), os.path.expanduser(other))
