"""Builds an entry in a copy, which is kept for as long as the entry stays the same."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path

from mexican_train.engine.errors import InputError
from mexican_train.referee.files import describe_os_error
from mexican_train.referee.programs.arguments import is_runner, remote_runner
from mexican_train.referee.programs.builder import Builder, BuildFailed
from mexican_train.referee.programs.cache import cache_folder, held, is_stale, remove
from mexican_train.referee.programs.command import locate
from mexican_train.referee.programs.entries import Entry
from mexican_train.referee.programs.fingerprint import in_words
from mexican_train.referee.programs.folders import copy_files, files_in, hash_files, make_runnable
from mexican_train.referee.programs.interpreters import own_venv
from mexican_train.referee.programs.program import Program, ProgramKind
from mexican_train.referee.programs.recipes import in_doubt, infer_from_sources
from mexican_train.referee.programs.settle import settle
from mexican_train.referee.system.shortage import raise_if_shortage, require_disk_space

_VERSIONS_KEPT = 5
_NOT_A_PROGRAM = re.compile(r".*\.(so|dylib|o|a)(\.\d+)*|target/.*/.*/.*|node_modules/.*")

#: By relative path, a file's size and the time of its last change.
_Listing = dict[str, list[int]]


def build_entry(entry: Entry, name: str, builder: Builder) -> Program:
    """The entry's program, in a build that is as it was when it was made."""
    label = re.sub(r"\W", "_", os.path.basename(entry.path), flags=re.ASCII)[:40]
    family = os.path.join(cache_folder("builds"), f"{label}-{_short_hash(entry.path)[:6]}")
    version = _short_hash([entry.sha256, entry.recipe, builder.is_confined, os.uname().machine])
    try:
        with held(family):
            for number in count():
                build = _Build(f"{family}-{version}" + f"-{number}" * (number > 0))
                if (run := build.reuse()) is not None:
                    break
                if not build.is_in_use():
                    run = build.make(entry, name, builder)
                    _clear_old_builds(family)
                    break
            build.use()
    except OSError as error:
        raise_if_shortage(error)
        raise InputError(f"cannot build {name} in {family}: {describe_os_error(error)}") from None
    assert run is not None
    if entry.recipe.evidence:
        built = f"built with `{entry.recipe.build}` and " * bool(entry.recipe.build)
        builder.warn(f"Going by {entry.recipe.evidence}, {name} is {built}run as `{run}`.")
    try:
        return _program(entry, run, build.folder)
    except InputError as error:
        raise BuildFailed(f"{name} cannot be run: {error}") from None


def _program(entry: Entry, run: str, folder: str) -> Program:
    program = locate(run, folder, in_entry=True)
    if program.kind == ProgramKind.BUILTIN:
        if program.is_person:
            raise InputError("human is no bot")
        return program._replace(directory=folder, env=entry.recipe.env)
    program = program._replace(env=(*entry.recipe.env, *program.env), directory=folder)
    venv = own_venv([entry.folder])
    # Through a link, an entry could have the sandbox show it another's environment.
    program = settle(program, folder, "" if os.path.islink(venv) else venv)
    inside = os.path.join(folder, "")
    named = [os.path.abspath(os.path.join(folder, word)) for word in program.argv if word]
    paths = [*filter(os.path.isfile, named), *dict(program.watched)]
    is_opaque = is_runner(program.argv[0]) and not program.watched
    if not any(path.startswith(inside) for path in paths) and not is_opaque:
        outside = program.watched[0][0] if program.watched else program.argv[0]
        if remote_runner(program) is None:
            raise InputError(f"`{run}` would start {outside}, which is not one of its files")
    # Otherwise an entry could stop a contest, by naming a file that is sure to change.
    watched = tuple(each for each in program.watched if each[0].startswith(inside))
    return program._replace(watched=watched)


class _Build:
    """A folder, with a record beside it of what the build left there and of who is using it."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._record = Path(folder + ".json")
        self._users = Path(folder + ".users")

    def reuse(self) -> str | None:
        """What to run, if the build is whole. What the bot wrote in an earlier run is cleared."""
        try:
            record = json.loads(self._record.read_text())
            found = _list(self.folder)
            if any(found.get(name) != status for name, status in record["files"].items()):
                return None
        except (FileNotFoundError, PermissionError, ValueError, LookupError):
            return None
        if not self.is_in_use():
            for name in found.keys() - record["files"].keys():
                os.unlink(os.path.join(self.folder, name))
        return str(record["run"])

    def make(self, entry: Entry, name: str, builder: Builder) -> str:
        self.discard()
        try:
            copy_files(entry.folder, self.folder, entry.files)
            if hash_files(self.folder, entry.files) != entry.files:
                raise InputError(f"{name} was edited while it was being read; try again")
            make_runnable(self.folder, entry.files)
            before, recipe = _list(self.folder), entry.recipe
            if recipe.build:
                builder.warn(f"Building {name} in {self.folder}.")
                argv = ["/bin/sh", "-c", recipe.build]
                problem, output = builder.run(argv, self.folder, recipe.env)
                if problem is not None:
                    require_disk_space(self.folder)
                    lines = [f"  | {line}" for line in output.splitlines()]
                    lines += _advice(problem, output, builder)
                    raise BuildFailed("\n".join([f"{name} did not build: it {problem}.", *lines]))
            after = _list(self.folder)
            run = recipe.run or _made_program(self.folder, before, after, name)
            self._record.write_text(json.dumps({"run": run, "files": after}))
        except BaseException:
            self.discard()
            raise
        return run

    def discard(self) -> None:
        self._record.unlink(missing_ok=True)
        remove(self.folder)
        remove(str(self._users))

    def use(self) -> None:
        """Keep other runs from clearing the build for as long as this process lives."""
        self._users.mkdir(exist_ok=True)
        (self._users / f"{os.getpid()}@{os.uname().nodename}").touch()
        self._record.touch()

    def is_in_use(self, by_us: bool = False) -> bool:
        for mark in self._users.glob("*@*"):
            pid, _, host = mark.name.partition("@")
            try:
                if host == os.uname().nodename:
                    os.kill(int(pid), 0)
                    if by_us or int(pid) != os.getpid():
                        return True
                elif not is_stale(str(mark)):
                    return True
            except (ProcessLookupError, PermissionError):
                mark.unlink(missing_ok=True)
        return False


def _clear_old_builds(family: str) -> None:
    """Keep an entry's last few versions, and the builds of others unless they are stale."""
    home, prefix = os.path.split(family)
    with suppress(OSError):  # Another run may be clearing too.
        records = sorted(Path(home).glob("*.json"), key=os.path.getmtime, reverse=True)
        surplus = [each for each in records if each.name.startswith(prefix)][_VERSIONS_KEPT:]
        for record in records:
            build = _Build(str(record.with_suffix("")))
            if (record in surplus or is_stale(str(record))) and not build.is_in_use(by_us=True):
                build.discard()


def _list(folder: str) -> _Listing:
    names = files_in(folder, lambda item: item.name == "__pycache__")
    statuses = ((name, os.lstat(os.path.join(folder, name))) for name in names)
    return {name: [status.st_size, status.st_mtime_ns] for name, status in statuses}


def _made_program(folder: str, before: _Listing, after: Mapping[str, list[int]], name: str) -> str:
    made = [each for each in sorted(after) if before.get(each) != after[each]]
    made = [each for each in made if not _NOT_A_PROGRAM.fullmatch(each)]
    programs = [
        each
        for each in made
        if os.access(os.path.join(folder, each), os.X_OK) or each.endswith(".jar")
    ]
    usual = [each for each in programs if os.path.basename(each) == "bot"]
    if len(programs) == 1 or len(usual) == 1:
        return f"./{(usual or programs)[0]}"
    if programs:
        why = f"its build made several programs ({in_words(programs)})"
        likeliest = min(programs, key=lambda each: "test" in each.lower())
        raise BuildFailed(str(in_doubt(name, why, likeliest)))
    for files in (made, list(after)):
        with suppress(InputError):
            if not (recipe := infer_from_sources(folder, files, name)).build:
                return recipe.run
    raise BuildFailed(str(in_doubt(name, "its build made no program")))


def _advice(problem: str, output: str, builder: Builder) -> list[str]:
    if not builder.is_confined:
        return ["Install the tool that was not found."] if problem.endswith("status 127") else []
    if missing := re.search(r"([\w+.-]+): (?:command )?not found", output):
        import shutil

        if found := shutil.which(missing[1]):
            home = os.path.dirname(os.path.dirname(os.path.realpath(found)))
            return [f"The sandbox hides {found}; add --sandbox-read {home}"]
        return [f"Install {missing[1]}."]
    if re.search(r"(?i)resolve|network|download|dial tcp|EAI_AGAIN|name resolution", output):
        return [
            "A sandboxed build has no network, so an entry must bring its dependencies: run "
            "`cargo vendor`, `go mod vendor` or `npm install` in it first. See docs/bots.md."
        ]
    return []


def _short_hash(value: object) -> str:
    return sha256(json.dumps(value).encode()).hexdigest()[:16]
