"""Reads the TOML of rules, tournaments and entries, as people type it, and JSON files."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from mexican_train.engine.errors import InputError
from mexican_train.engine.rules import suggest
from mexican_train.referee.common.files import read_text

MAX_TOML = 256 << 10
_MAX_DEPTH, _MAX_DIGITS = 32, 1000
_TOO_LARGE = 10**_MAX_DIGITS

# The time and memory that tomllib takes for a key grow with the square of its parts.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\."""
_LONG_KEY = rf"(?m)(?:^|[\[{{,])(?:{_KEY_PART}){{{_MAX_DEPTH}}}"

_STRING_OR_COMMENT = r"""#.*|'{3}(?s:.*?)'{3}|'[^'\n]*'?|"(?:[^"\\\n]|\\.)*+"?"""
#: An escape that is surely part of a Windows path, as in "src\bot.py" and "bots\new.py".
_PATH_ESCAPE = r"\\[bf]|\\r(?!\\n)|[\w.]\\[nt][\w-]*+\.[a-z]{1,4}\b"
_BACKSLASH = "in double quotes a backslash is an escape, so write a path with / or in single quotes"

_TYPOGRAPHY = str.maketrans("\u201c\u201d\u2018\u2019\u00a0", "\"\"'' ", "\u200b\x1a")


def read_toml(path: str, known: Collection[str], shown: str = "") -> dict[str, Any]:
    """Messages call the file `shown`, if that is given."""

    def without_path_escapes(text: str) -> str:
        for found in re.finditer(_STRING_OR_COMMENT, text):
            if found[0][0] == '"' and re.search(_PATH_ESCAPE, found[0].replace("\\\\", "/")):
                line = text.count("\n", 0, found.start()) + 1
                raise InputError(f"{shown or path}, line {line}: {_BACKSLASH}")
        return text

    table = load_toml(path, MAX_TOML, 'key = "text", with the quotes', without_path_escapes, shown)
    return with_known_keys(table, known, shown or path)


def load_toml(
    path: str, limit: int, example: str, tidy: Callable[[str], str] = str, shown: str = ""
) -> dict[str, Any]:
    """`tidy` turns what this kind of file allows beyond TOML into TOML."""
    import tomllib

    def parse(text: str) -> dict[str, Any]:
        if re.search(_LONG_KEY, text):
            raise RecursionError
        return tomllib.loads(tidy(text))

    text, shown = read_text(path, limit), shown or path
    try:
        try:
            table = parse(text)
        except ValueError:  # A word processor may have curled the quotes.
            table = parse(text.translate(_TYPOGRAPHY))
        _check_limits(table)
    except tomllib.TOMLDecodeError as error:
        is_escape = re.match(r"Unescaped|Invalid hex", str(error))
        advice = _BACKSLASH if is_escape else f"write lines like {example}"
        raise InputError(f"{shown} is not TOML: {error}; {advice}") from None
    except (ValueError, RecursionError) as error:
        raise _past_a_limit(shown, error) from None
    return table


def load_json(path: str, limit: int, shown: str = "") -> Any:
    import json

    text, shown = read_text(path, limit), shown or path
    try:
        _check_limits(value := json.loads(text))
    except json.JSONDecodeError as error:
        raise InputError(f"{shown} is not JSON: {error}") from None
    except (ValueError, RecursionError) as error:
        raise _past_a_limit(shown, error) from None
    return value


def _check_limits(value: object, depth: int = 0) -> None:
    """Raises as the parsers do at their own limits, which are too high to print what passes."""
    if depth > _MAX_DEPTH:
        raise RecursionError
    if isinstance(value, int) and abs(value) >= _TOO_LARGE:
        raise ValueError
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            _check_limits(each, depth + 1)


def _past_a_limit(shown: str, error: Exception) -> InputError:
    if isinstance(error, RecursionError):
        return InputError(f"{shown} has keys or lists more than {_MAX_DEPTH} deep")
    return InputError(f"{shown} has a number of more than {_MAX_DIGITS} digits")


def with_known_keys(table: Mapping[str, Any], known: Collection[str], where: str) -> dict[str, Any]:
    """Letter case and `-` for `_` make no difference."""
    settled = {}
    for key, value in table.items():
        name = key.strip().lower().replace("-", "_")
        if name not in known:
            raise InputError(f"{where}: unknown key {key[:40]!r}; {suggest(name, known)}")
        if name in settled:
            raise InputError(f"{where}: {name} is given twice; keep one")
        settled[name] = value
    return settled


def as_text(value: object, key: str, where: str) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str | int | float) or "\0" in str(value):
        raise InputError(f"{where}: {key} takes one text or number")
    return str(value).strip()
