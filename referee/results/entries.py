"""Each entry's author and latest check. They are a fact, and no commitment binds them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from mexican_train.referee.results.results_file import ResultsFile

_FACT = "entries"


class EntryRecord(NamedTuple):
    author: str = ""
    #: An entry of `contest check --json` with its `date`, or None if it was never checked.
    check: dict[str, Any] | None = None


def entry_records(results: ResultsFile) -> dict[str, EntryRecord]:
    """By name. A file of an earlier release has none."""
    try:
        stored = results.fact(_FACT) or {}
        records = {
            name: EntryRecord(each["author"], each["check"]) for name, each in stored.items()
        }
    except (AttributeError, LookupError, TypeError):
        raise results.damaged("its record of the entries cannot be read") from None
    for author, check in records.values():
        if not (isinstance(author, str) and isinstance(check, dict | None)):
            raise results.damaged("its record of the entries cannot be read")
    return records


def record_entries(results: ResultsFile, given: Mapping[str, EntryRecord]) -> None:
    """An entry that is given without a check keeps the one that it has."""
    stored = entry_records(results)
    records = stored | {
        name: each._replace(check=each.check or stored.get(name, each).check)
        for name, each in given.items()
    }
    if records != stored:
        results.set_fact(_FACT, {name: each._asdict() for name, each in records.items()})
