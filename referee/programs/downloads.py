"""Reads a learning platform's download of a class's work: who handed in what.

The path `download.zip/Ann_Lee` means one person's hand-in, although no file has that path.
"""

import functools
import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.protocol.text import printable
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.programs.archives import names_in, unpacked_class
from mexican_train.referee.programs.cache import family_of, kept_copy
from mexican_train.referee.programs.command import is_archive, is_entry
from mexican_train.referee.programs.entries import Entry, has_manifest, read_entry
from mexican_train.referee.programs.folders import (
    MANIFEST_NAME,
    composed,
    files_in,
    hash_files,
    sha256_of,
)
from mexican_train.referee.programs.outputs import head, is_ignored, is_ours
from mexican_train.referee.programs.program import MAX_NAME, hash_file, in_words
from mexican_train.referee.programs.recipes import SPEAKS
from mexican_train.referee.programs.sources import DOCUMENT, code_in, is_code
from mexican_train.referee.system.shortage import raise_if_shortage

# Moodle turns each _ of a name into a space. Its default group has no number.
_MOODLE = re.compile(
    r"(?s)(?P<name>.+?)(_(?P<number>\d+))?_assignsubmission_(?P<kind>[a-z0-9]+)(_(?P<file>.*))?"
)
# Canvas keeps the combining marks of a name, which \w does not cover.
_CANVAS = re.compile(
    r"(?s)((?P<name>[\w\x80-\U0010ffff]*?)_)??(?P<late>LATE_)?"
    r"((?P<id>\d+)|anon_(?P<number>[^\W_]+))_(\d+_(?P<file>.+)|(?P<kind>text|link)\.html)"
)
#: What Canvas adds to a file's name when its author has uploaded one of that name before.
_AGAIN = re.compile(r"-(\d{1,2}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.[A-Za-z]\w*)*$)")
_METADATA = "submission_metadata.yml"
_MOST_WRAPPERS = 3
_MAX_CODE = 1 << 20


#: Each author's name, id and e-mail address.
People = tuple[tuple[str, str, str], ...]


class Part(NamedTuple):
    """A file or a folder at the top of a download."""

    name: str
    people: People
    #: Tells apart those who have no id, in this download alone.
    number: str = ""
    #: The name that its author gave it. The folder that holds all of a hand-in has none.
    own_name: str = ""
    #: Such as `onlinetext`, for what is no upload.
    kind: str = "file"
    late: bool = False


class Download(NamedTuple):
    path: str
    platform: str
    #: The folders that wrap the parts, with a last slash.
    inside: str
    #: By label, such as `Ann_Lee`. Namesakes are `leeann#1` and `leeann#2`, as no entrant is.
    hand_ins: dict[str, list[Part]]
    #: The names of what belongs to nobody.
    strays: list[str]

    def read(self, label: str, shown: str) -> tuple[Entry, list[str]]:
        """A hand-in's entry, and what is to be said of its other files. Messages are published, so
        none has the platform's names for the files, which hold ids."""
        if not (everything := self.hand_ins.get(label)):
            labels = [shown + it.removeprefix(label) for it in self.hand_ins if _bare(it) == label]
            raise InputError(f"several hand-ins are called {label}; give {' or '.join(labels)}")
        parts = [each for each in everything if each.kind == "file"]
        if (count := len({each.number for each in everything})) > 1:
            raise InputError(
                f"{count} people in {os.path.dirname(shown)} are called "
                f"{printable(everything[0].people[0][0])}, and {self.platform} gives nothing that "
                "tells them apart from week to week; change a name there, or end anonymous marking"
            )
        if not parts:
            raise InputError(f"{shown} is only text or a link; upload the bot's files")
        root, refused = self.unpacked()
        try:
            for part in parts:
                if cause := refused.get(self.inside + part.name):
                    raise InputError(cause)
            paths = {os.path.join(root, self.inside, it.name): it.own_name for it in parts}
            path = os.path.join(self.path, label)
            folder = _gathered(paths, path) if any(paths.values()) else next(iter(paths))
            entry, remarks = _read_bot(folder, shown)
        except (InputError, OSError) as error:
            raise_if_shortage(error)
            cause = str(error)
            if isinstance(error, OSError):
                cause = f"cannot read {shown}: {describe_os_error(error)}"
            for part in parts:
                own = os.path.join(shown, part.own_name).rstrip(os.sep)
                cause = cause.replace(self.inside + part.name, own)
            raise InputError(cause) from None
        return entry._replace(name=_bare(label), path=path), remarks

    def unpacked(self) -> tuple[str, dict[str, str]]:
        """The folder that has it, and the cause for each part that is not there."""
        if os.path.isdir(self.path):
            return self.path, {}
        return _unpacked(self.path, hash_file(self.path), self.inside.count("/") + 1)


def read_download(path: str) -> Download | None:
    """None if the folder or archive has no platform's layout."""
    return _read(os.path.abspath(path), "")


def holder_of(path: str) -> Download | None:
    """The download, if the path means one of its hand-ins."""
    parent, label = os.path.split(os.path.abspath(path))
    download = None if os.path.lexists(path) else read_download(parent)
    labels = download.hand_ins if download else {}
    return download if composed(label) in {*labels, *map(_bare, labels)} else None


def read_hand_in(path: str, shown: str) -> Entry | None:
    """None for a path that has nothing to do with a download. A whole download is refused."""
    if download := holder_of(path):
        return download.read(composed(os.path.basename(os.path.abspath(path))), shown)[0]
    if download := read_download(path):
        one = os.path.join(shown, next(iter(download.hand_ins)))
        raise InputError(f"{shown} is a download from {download.platform}; give one bot, as {one}")
    return None


def entrant_name(part: Part) -> str:
    """It can stand in `name=BOT`, in a path and before an option."""
    names = printable("+".join(sorted(name for name, *_ in part.people)))
    words = re.findall(r"[^\s=/\\:@#]+", re.sub(r"['\"]", "", composed(names)))
    return "_".join(words).lstrip("-.")[: MAX_NAME - 4] or "student"


def _bare(label: str) -> str:
    return label.partition("#")[0]


def is_same(first: People, second: People, keep: Callable[[str, str], str]) -> bool:
    """Ids decide where both sides have one of a kind, and otherwise names do. `keep` puts an id
    as the `second` side has it under a name, and gives "" for one that says nothing there."""

    def is_one(one: tuple[str, str, str], other: tuple[str, str, str]) -> bool:
        ids = [(keep(one[at], other[0]), other[at]) for at in (1, 2) if other[at]]
        matches = [mine == theirs for mine, theirs in ids if mine]
        return any(matches or [composed(one[0]).casefold() == composed(other[0]).casefold()])

    return len(first) == len(second) and all(any(is_one(a, b) for b in second) for a in first)


# Layouts. A download is read for each of its students, so the answers are kept by its `digest`.


def _read(path: str, inside: str) -> Download | None:
    try:
        if is_archive(path):
            names = _listed(path, digest := hash_file(path), inside)
        else:
            names = tuple(os.listdir(os.path.join(path, inside)))
            digest = hash_file(os.path.join(path, inside, _METADATA))
    except (OSError, ValueError, InputError) as error:
        raise_if_shortage(error)
        return None  # If it is an entry, reading it as one gives the cause.
    download, wrapper = _recognised(path, digest, inside, names)
    is_wrapped = wrapper and inside.count("/") < _MOST_WRAPPERS
    return download or (_read(path, f"{inside}{wrapper}/") if is_wrapped else None)


@functools.lru_cache(maxsize=16)
def _listed(path: str, digest: str, inside: str) -> tuple[str, ...]:
    below = (name.removeprefix(inside) for name in names_in(path, path) if name.startswith(inside))
    return tuple({name.partition("/")[0] for name in below} - {""})


@functools.lru_cache(maxsize=16)
def _unpacked(path: str, digest: str, depth: int) -> tuple[str, dict[str, str]]:
    return unpacked_class(path, os.path.basename(path), depth)


@functools.lru_cache(maxsize=16)
def _recognised(
    path: str, digest: str, inside: str, listed: tuple[str, ...]
) -> tuple[Download | None, str]:
    """The download that lies `inside`, or else the name of the only thing there."""
    names = sorted(name for name in listed if name[0] != "." and not is_ignored(name))
    names = [name for name in names if not is_ours(os.path.join(path, inside, name))]
    if any(map(MANIFEST_NAME.fullmatch, names)):
        return None, ""
    for platform, layout in _LAYOUTS.items():
        if parts := layout(names, Download(path, platform, inside, {}, [])):
            strays = sorted({*names} - {_METADATA, *[each.name for each in parts]})
            return Download(path, platform, inside, _by_person(parts, strays), strays), ""
    return None, names[0] if len(names) == 1 else ""


def _by_person(parts: Sequence[Part], strays: Sequence[str]) -> dict[str, list[Part]]:
    groups: dict[People, list[Part]] = {}
    for people, own in groupby(sorted(parts, key=lambda it: it.people), lambda it: it.people):
        same = (each for each in groups if is_same(people, each, lambda id, _: id))
        groups.setdefault(next(same, people), []).extend(own)
    names = [entrant_name(each[0]) for each in groups.values()]
    counts = Counter([*names, *strays])
    labels = [
        f"{it}#{names[:at].count(it) + 1}" if counts[it] > 1 else it for at, it in enumerate(names)
    ]
    return dict(zip(labels, groups.values(), strict=True))


def _moodle(names: Sequence[str], _: Download) -> list[Part]:
    return [
        Part(it[0], ((it["name"], "", ""),), it["number"] or "", it["file"] or "", it["kind"])
        for it in filter(None, map(_MOODLE.fullmatch, names))
    ]


def _canvas(names: Sequence[str], _: Download) -> list[Part]:
    parts = []
    for it in filter(None, map(_CANVAS.fullmatch, names)):
        person = it["name"] or "anonymous", it["id"] or "", ""
        facts = it["number"] or "", it["file"] or "", it["kind"] or "file", bool(it["late"])
        if person[0] == person[0].lower() and (it["name"] or it["number"]):
            parts.append(Part(it[0], (person,), *facts))
    # Only numbers mark this layout, and a bot's data or a dated hand-in may have such names too.
    people = {each.people[0][:2] for each in parts}
    others = _others(names, parts)
    is_a_class = not others or (len(dict(people)) > 1 and len(parts) >= others)
    return parts if is_a_class and len({id for _, id in people}) == len(people) else []


def _classroom(names: Sequence[str], download: Download) -> list[Part]:
    """`gh classroom clone student-repos` makes SLUG-submissions/SLUG-LOGIN."""
    folder = os.path.normpath(os.path.join(download.path, download.inside))
    named = re.match(r"(.+-)submissions\b", os.path.basename(folder))
    logins = [re.fullmatch(rf"{re.escape(named[1])}([\w-]+)", it) for it in names] if named else []
    parts = [Part(it[0], ((it[1], it[1].lower(), ""),)) for it in filter(None, logins)]
    return parts if len(parts) > _others(names, parts) else []


def _others(names: Sequence[str], parts: Sequence[Part]) -> int:
    rest = {*names} - {each.name for each in parts}
    return sum(not (DOCUMENT.fullmatch(name) or name.endswith((".txt", ".csv"))) for name in rest)


def _gradescope(names: Sequence[str], download: Download) -> list[Part]:
    if _METADATA not in names:
        return []
    import yaml

    try:
        with open(os.path.join(download.unpacked()[0], download.inside, _METADATA), "rb") as file:
            # This loader makes nothing but text, so an id keeps its zeros.
            table = yaml.load(file, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        parts = []
        for name, facts in table.items():
            people = [
                (it[":name"].strip(), it.get(":sid", "").strip(), it.get(":email", "").lower())
                for it in facts[":submitters"]
            ]
            if people and re.fullmatch(r"\w[\w.-]*", name):
                parts.append(Part(name, tuple(people), name))
        return parts
    except (OSError, yaml.YAMLError, AttributeError, LookupError, TypeError, RecursionError) as why:
        raise_if_shortage(why)
        raise InputError(f"Gradescope's {_METADATA} is damaged; export it again") from None


_LAYOUTS = {
    "Gradescope": _gradescope,
    "Moodle": _moodle,
    "GitHub Classroom": _classroom,
    "Canvas": _canvas,
}


# One person's files


def _gathered(own_names: dict[str, str], path: str) -> str:
    """A folder in the cache that has the files at these paths, under their own names."""
    sources: dict[str, str] = {}
    for source, own in own_names.items():
        if os.path.isdir(source) and not os.path.islink(source):
            inner = files_in(source, lambda item: False)
            files = {os.path.join(own, name): os.path.join(source, name) for name in inner}
        else:
            files = {own: source}
        if twice := [name for name in files if name in sources or name in ("", ".", "..")]:
            raise InputError(f"two files called {twice[0]} were handed in; hand in one")
        sources |= files
    for name in list(sources):
        # A name that the other files spell is the author's own.
        plain, spelled = _AGAIN.sub("", name), os.fsencode(name)
        if plain != name and _CANVAS.fullmatch(os.path.basename(sources[name])):
            rivals = [each for each in sources if _AGAIN.sub("", each) == plain]
            others = [head(sources[each], _MAX_CODE) for each in sources if each != name]
            if rivals == [name] and not any(spelled in each for each in others):
                sources[plain] = sources.pop(name)

    def make(folder: str) -> str:
        for name, source in sources.items():
            os.makedirs(os.path.dirname(target := os.path.join(folder, name)), exist_ok=True)
            shutil.copy(source, target, follow_symlinks=False)
        return ""

    hashes = hash_files("", sources.values())
    version = sha256_of({name: hashes[source] for name, source in sources.items()})
    return kept_copy(family_of(path, "unpacked"), version[:16], make)[0]


def _read_bot(folder: str, shown: str) -> tuple[Entry, list[str]]:
    """The bot is in the one archive, unless the loose files speak the protocol themselves."""
    if os.path.islink(folder) or not os.path.isdir(folder):
        raise InputError(f"{shown} has no files of a bot; upload them")
    paths = [os.path.join(folder, it) for it in sorted(os.listdir(folder)) if not is_ignored(it)]
    packed = [it for it in paths if is_entry(it) and os.path.isfile(it) and not os.path.islink(it)]
    archives = list(map(os.path.basename, packed))
    loose = [os.path.basename(each) for each in paths if each not in packed]
    code = (it for it in [*paths, *code_in(folder)] if is_code(it) and it not in packed)
    speaks = (re.search(SPEAKS.encode(), head(each, _MAX_CODE)) for each in code)
    is_loose = not archives or has_manifest(folder) or any(speaks)
    if is_loose and not all(map(DOCUMENT.fullmatch, loose)):
        try:
            entry = read_entry(folder, shown)
            unopened = f"The loose files are the bot, so {in_words(archives)} stayed packed."
            return entry, [unopened] * bool(archives)
        except InputError:
            if not archives or has_manifest(folder):
                raise
    if not archives:
        raise InputError(f"{shown} has no bot, only {in_words(loose) or 'an empty folder'}")
    if len(archives) > 1:
        raise InputError(f"{shown} has several archives ({in_words(archives)}); hand in one")
    unused = f"The bot is in {archives[0]}, so it plays without {in_words(loose)}."
    return read_entry(packed[0], os.path.join(shown, archives[0])), [unused] * bool(loose)
