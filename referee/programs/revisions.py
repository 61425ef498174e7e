"""Reads `PATH@REV` as a folder, or a file in its folder, as git has it at that revision.

The repository may be a stranger's, so only raw objects are read: a checkout would run its filters.
"""

import os
import shutil
import stat
import subprocess
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from io import BytesIO, FileIO
from itertools import islice
from typing import IO, NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.programs.archives import Member, write_members
from mexican_train.referee.programs.cache import family_of, kept_copy
from mexican_train.referee.programs.folders import (
    MAX_BYTES,
    MAX_FILES,
    checked,
    entry_files,
    hash_files,
    past_the_limit,
)
from mexican_train.referee.programs.names import NAMED
from mexican_train.referee.programs.outputs import LFS_POINTER, mentions
from mexican_train.referee.programs.program import fingerprint_of, hash_file, in_words
from mexican_train.referee.programs.sources import code_in, is_code
from mexican_train.referee.system.shell import find_program, slashed
from mexican_train.referee.system.shortage import raise_if_shortage

_MAX_OUTPUT = 32 << 20
_SECONDS = 120
#: Nothing is fetched or written, and a commit means its own files. No protocol is allowed.
_VARIABLES = {
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
#: Git's other variables may point at another repository, as they do in a hook.
_INHERITED = ("GIT_CONFIG", "GIT_CEILING", "GIT_DISCOVERY", "GIT_EXEC")


class Revision(NamedTuple):
    #: The BOT, with the commit's hash for its revision.
    pinned: str
    #: The revision, for a name.
    label: str
    #: The file or folder in the working tree, which may lack it, and its copy in the cache.
    working: str
    copy: str
    #: What git does not track in the working folder, in words.
    untracked: str


def last_commit_of(argument: str) -> str:
    """The BOT for the last commit of a file or folder. It leaves out the name of a `name=BOT`."""
    named = NAMED.fullmatch(argument)
    text = named[2] if named and not os.path.exists(argument) else argument
    if not os.path.exists(os.path.expanduser(text)):
        raise InputError(f"{text} is no file or folder, so it has no last commit")
    pinned = read_revision(text, "HEAD", os.getcwd()).pinned
    return pinned if os.path.exists(os.path.expanduser(f"{text}@HEAD")) else f"{text}@HEAD"


def read_revision(path: str, revision: str, directory: str) -> Revision:
    """Copy `path`, as typed in `directory`, into the cache, unless it is there and untouched."""
    shown = f"{path}@{revision}"
    working = os.path.abspath(os.path.join(directory, os.path.expanduser(path)))
    near = real = os.path.realpath(working)
    while not os.path.isdir(near):
        near = os.path.dirname(near)
    git = _Git(near, shown)
    inner = slashed(os.path.normpath(os.path.join(git.prefix(), os.path.relpath(real, near))))
    commit = git.commit(revision)
    kind = "tree"
    if inner != ".":
        if not (found := git.ask("ls-tree", "--full-tree", commit, "--", inner)):
            raise InputError(f"cannot read {shown}: that revision has no {inner}")
        if (kind := found.split()[1]) == "commit":
            raise git.submodule(inner)
    folder, name = (real, "") if kind == "tree" else os.path.split(real)
    inner = "" if inner == "." else os.path.dirname(inner) if name else inner
    try:
        copy = _copy_of(git, git.ask("rev-parse", f"{commit}:{inner}"), folder)
        untracked = _untracked(_Git(folder, shown), copy) if os.path.isdir(folder) else ""
    except OSError as error:
        raise_if_shortage(error)
        raise InputError(f"cannot read {shown}: {describe_os_error(error)}") from None
    label = commit[:7] if revision == commit else revision
    copy = os.path.join(copy, name) if name else copy
    return Revision(f"{path}@{commit}", label, real if name else working, copy, untracked)


class _Git(NamedTuple):
    folder: str
    #: What the user calls the bot.
    shown: str

    @contextmanager
    def started(self, *words: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """Its input and output. If it has failed by the end of the block, its reason is raised."""
        import tempfile

        env = {k: v for k, v in os.environ.items() if k[:4] != "GIT_" or k.startswith(_INHERITED)}
        if (program := find_program("git")) is None:
            raise InputError(f"{self.shown} needs git, which is not on PATH")
        argv = [program, "-C", self.folder, "--no-pager", "-c", "core.fsmonitor=", *words]
        with tempfile.TemporaryFile() as errors:
            try:
                pipe = subprocess.PIPE
                git = subprocess.Popen(
                    argv, stdin=pipe, stdout=pipe, stderr=errors, env=env | _VARIABLES
                )
            except OSError as error:
                raise_if_shortage(error)
                cause = describe_os_error(error)
                raise InputError(f"{self.shown} needs git, which cannot be run: {cause}") from None
            assert git.stdin
            assert git.stdout
            timer = threading.Timer(_SECONDS, git.kill)
            timer.start()
            try:
                with git:
                    yield git.stdin, git.stdout
            finally:
                timer.cancel()
            errors.seek(0)
            said = errors.read(1000).decode(errors="replace").removeprefix("fatal: ").strip()
        if "not a git repository" in said:
            raise InputError(f"cannot read {self.shown}: {self.folder} is in no git repository")
        # Asked to be quiet, `rev-parse` gives no answer for what it does not know.
        if git.returncode and not (git.returncode > 0 and "--quiet" in words):
            raise InputError(f"git cannot read {self.shown}: {said or 'it was stopped'}")

    def ask(self, *words: str) -> str:
        with self.started(*words) as (_, output):
            if len(answer := output.read(_MAX_OUTPUT)) == _MAX_OUTPUT:
                raise past_the_limit(self.shown)
        return os.fsdecode(answer).removesuffix("\n")

    def prefix(self) -> str:
        """The folder's path from the top of its working tree."""
        answer = self.ask("rev-parse", "--is-inside-work-tree", "--show-prefix")
        if not answer.startswith("true\n"):
            raise InputError(f"cannot read {self.shown}: {self.folder} is in no working tree")
        return answer.removeprefix("true\n")

    def commit(self, revision: str) -> str:
        verify = partial(self.ask, "rev-parse", "--verify", "--quiet", "--end-of-options")
        # A search such as `:/text` would take `^{commit}` for more text.
        if (found := verify(revision)).isalnum() and (commit := verify(f"{found}^{{commit}}")):
            return commit
        if not verify("HEAD"):
            raise InputError(f"cannot read {self.shown}: its repository has no commit yet")
        raise InputError(f"cannot read {self.shown}: its repository has no commit {revision}")

    def submodule(self, name: str) -> InputError:
        return InputError(
            f"cannot read {self.shown}: {name} is a submodule, whose files that commit does not "
            "hold. Check the revision out with `git worktree add`, and give that folder."
        )


def _copy_of(git: _Git, tree: str, folder: str) -> str:
    """A script runs in its copy and may write there, so that is checked as a build is."""
    family, ignored = family_of(folder, "unpacked"), _ignored_data(_Git(folder, git.shown))
    version = fingerprint_of(hash_files(folder, ignored), tree)

    def make(kept: str) -> str:
        os.makedirs(copy := os.path.join(kept, os.path.basename(folder)))
        with closing(_members(git, tree)) as members:
            write_members(members, copy, git.shown)
        _lend(folder, copy, ignored)
        checked(copy, entry_files(copy), git.shown)
        return version

    return os.path.join(kept_copy(family, version[:16], make)[0], os.path.basename(folder))


def _ignored_data(git: _Git) -> list[str]:
    """The ignored files that the bot uses, which a checkout too would leave where they are.

    What was built from the working tree is not among them.
    """
    if not os.path.isdir(git.folder):
        return []
    ignored = set(git.ask("ls-files", "-z", "-o", "-i", "--exclude-standard").split("\0"))
    names, code = [], list(code_in(git.folder))
    with suppress(PermissionError):
        for name in filter(ignored.__contains__, islice(entry_files(git.folder), MAX_FILES)):
            path = os.path.join(git.folder, name)
            is_built = is_code(path) or name.endswith((".o", ".a", ".d"))
            is_used = "node_modules/" in name or (not is_built and mentions(code, name))
            names += [name] * (is_used and not os.path.islink(path))
    return checked(git.folder, names, git.shown)


def _lend(folder: str, copy: str, names: list[str]) -> None:
    for name in names:
        target = os.path.normpath(os.path.join(copy, name))
        # The revision may have the file itself, or a link on the way to it.
        if not os.path.lexists(target) and os.path.realpath(target) == target:
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.copy2(os.path.join(folder, name), target)


def _members(git: _Git, tree: str) -> Generator[Member, None, None]:
    listing = git.ask("ls-tree", "--full-tree", "-r", "-t", "-l", "-z", tree).split("\0")[:-1]
    rows = [(*head.split(), name) for head, name in (row.split("\t", 1) for row in listing)]
    if modules := [name for _, kind, _, _, name in rows if kind == "commit"]:
        raise git.submodule(modules[0])
    rows = [row for row in rows if row[1] == "blob"]
    if len(rows) > MAX_FILES or sum(int(row[3]) for row in rows if row[3].isdigit()) > MAX_BYTES:
        raise past_the_limit(git.shown)
    with git.started("cat-file", "--batch") as (requests, output):
        for mode, _, blob, size, name in rows:
            os.write(requests.fileno(), f"{blob}\n".encode())
            is_there = output.readline() == f"{blob} blob {size}\n".encode()
            data = output.read(int(size)) if is_there else b""
            if not is_there or output.read(1) != b"\n":
                raise InputError(f"cannot read {git.shown}: its repository lacks the file {name}")
            if pointer := LFS_POINTER.match(data):
                path = _in_lfs(git, pointer[1].decode(), name)
                yield Member(name, int(mode, 8), os.path.getsize(path), partial(FileIO, path))
            else:
                yield Member(name, int(mode, 8), len(data), partial(BytesIO, data))


def _in_lfs(git: _Git, digest: str, name: str) -> str:
    store = os.path.join(git.folder, git.ask("rev-parse", "--git-common-dir"), "lfs", "objects")
    path = os.path.join(store, digest[:2], digest[2:4], digest)
    with suppress(FileNotFoundError):
        if (status := os.stat(path)).st_size > MAX_BYTES:
            raise past_the_limit(git.shown)
        if stat.S_ISREG(status.st_mode) and hash_file(path) == digest:
            return path
    raise InputError(
        f"cannot read {git.shown}: {name} is kept in Git LFS, and that version of it is not on "
        "this machine; run `git lfs fetch` for that revision"
    )


def _untracked(git: _Git, copy: str) -> str:
    """Each is named by the outermost folder that the copy lacks."""
    tracked, lacking = set(git.ask("ls-files", "-z").split("\0")), set()
    with suppress(PermissionError):
        for name in islice(entry_files(git.folder), MAX_FILES):
            if name not in tracked and not os.path.lexists(os.path.join(copy, name)):
                while not os.path.lexists(os.path.join(copy, os.path.dirname(name))):
                    name = os.path.dirname(name)
                lacking.add(name)
    return in_words(sorted(lacking))
