"""Keeps the folders of the organiser's machine out of pages that are to be published."""

import os
import re
from typing import Any

from mexican_train.protocol.transcript import Fault

_HIDDEN = "…/"
_WORD = r"""[^\s/\\"':,;]{1,255}+"""
# A path begins a word, or follows a compiler's flag or an escape such as `\n` or `\x1b[1m`.
_START = r"(?:(?<![\w/.…-])|(?<=\\[nrt])|(?<=[\d\[][mK])|(?<=-[IL]))"
_FOLDERS = re.compile(rf"(?:file://|{_START}~?)/(?:{_WORD}(?: (?!-[IL]/){_WORD}){{0,4}}/+)+")
# Windows' begin with a drive or a server. Where a program quotes one, each backslash is doubled.
_WINDOWS_FOLDERS = re.compile(
    rf"(?:file:///|{_START})(?:(?:\\{{2,4}}[?.]\\{{1,2}})?[A-Za-z]:[\\/]|(?<!\\)\\\\(?:\?\\)?)"
    rf"[\\/]{{0,2}}(?:{_WORD}(?: (?!-[IL]){_WORD}){{0,4}}[\\/]+)+"
)


def without_folders(text: str) -> str:
    """`/home/kim/class/ann/bot.py` becomes `…/bot.py`, wherever it stands in the text."""
    if "/" not in text and "\\" not in text:
        return text
    # These may have names that the pattern would stop in, or be the last part of a path.
    for folder in (os.getcwd(), os.path.expanduser("~")):
        if "\\" in folder.rstrip("\\") and not folder.startswith("/"):
            spelled = r"[\\/]{1,2}".join(map(re.escape, folder.split("\\")))
            text = re.sub(rf"(?i:{spelled})(?![\w.-])[\\/]*", r"C:\\_\\", text)
        elif folder.startswith("/") and folder != "/" and folder in text:
            text = re.sub(rf"{_START}{re.escape(folder)}(?![\w.-])/?", "/_/", text)
    return _FOLDERS.sub(_HIDDEN, _WINDOWS_FOLDERS.sub(_HIDDEN, text))


def hide_folders(facts: dict[str, Any]) -> None:
    """Rewrites what bots wrote among the facts of a game page's step."""
    if notes := facts.get("notes"):
        facts["notes"] = [(seat, kind, without_folders(text)) for seat, kind, text in notes]
    for fault in facts.get("faults", ()):
        fault |= {key: without_folders(fault[key]) for key in ("reason", "got", "hint")}
        fault["stderr"] = [without_folders(line) for line in fault["stderr"]]


def fault_without_folders(fault: Fault) -> Fault:
    return fault._replace(
        reason=without_folders(fault.reason),
        got=without_folders(fault.got),
        hint=without_folders(fault.hint),
        stderr=tuple(map(without_folders, fault.stderr)),
    )
