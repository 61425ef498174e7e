"""Follows a script or a command to the code that it loads, and to the paths that this spells."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence

from mexican_train.referee.programs.outputs import head
from mexican_train.referee.system.shell import (
    SYSTEM_FOLDERS,
    is_readable,
    is_real_folder,
    is_within,
    own_command,
)
from mexican_train.referee.system.shortage import raise_if_shortage

PYTHON = (".py", ".pyc", ".so")
_NODE = (".js", ".mjs", ".cjs", ".ts", ".mts", ".json")
#: By a script's suffix, the suffixes that it may leave out when it names another.
_IMPLIED = {
    **dict.fromkeys(_NODE[:-1], (*_NODE, "/index.js", "/index.ts")),
    **{suffix: (suffix,) for suffix in (".rb", ".lua", ".php", ".tcl")},
    **dict.fromkeys((".pl", ".pm"), (".pm",)),
}
CODE_SUFFIXES = (
    *(*PYTHON, *_IMPLIED, ".pyz", ".sh", ".bash", ".awk", ".r", ".jl", ".exs"),
    *(".java", ".class", ".jar", ".dll", ".dylib", ".node", ".wasm"),
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".rs", ".go", ".cs", ".kt", ".hs", ".zig"),
)
WINDOWS_SCRIPTS = (".bat", ".cmd", ".ps1")
_BUILD_FILES = ("Cargo.toml", "go.mod", "Makefile", "package.json", "pyproject.toml")
NOT_SOURCE = ("__pycache__", "node_modules", "target", "obj", "venv")
DOCUMENT = re.compile(r"(?i)(readme|licen[cs]e).*|.*\.(md|pdf|docx?|odt|rtf)")
SYSTEM = ("/bin/", "/dev/", "/etc/", "/lib", "/proc/", "/sbin/", "/sys/", "/usr/", *SYSTEM_FOLDERS)

_MAX_TEXT = 1 << 20
_MAX_BINARY = 64 << 20
_MAX_LINE = 1000
_MAX_ENTRIES = 5000

_PATH = re.compile(r"[\w.+@/-]+")
_QUOTED = re.compile(r"""["']([^"'\n]{1,200})["']""")
_IMPORT = re.compile(r"(?:^|[;:])\s*(?:from\s+(\w+)[\w.]*\s+import\b|import\s+([\w\s.,]+))")
_LOADS_CODE = re.compile(r"\b(require\w*|import\w*|__import__|from|use|source|dofile|include)\b")
#: How a name that is worked out ends, as in `f"{level}.json"` or `"*.npy"`.
_ENDING = re.compile(r"(?:^|[}*]|%\w+|\$\w+)(\.\w+)$")


def is_code(path: str) -> bool:
    if path.lower().endswith(CODE_SUFFIXES) or ".so." in os.path.basename(path):
        return True
    if own_command(path):
        return True
    return os.access(path, os.X_OK) and starts_a_program(head(path, 4))


def starts_a_program(start: bytes) -> bool:
    """Whether a file's first bytes are those of a script, or of a program for Linux or macOS."""
    return start.startswith((b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"))


def code_in(folder: str, suffixes: tuple[str, ...] = CODE_SUFFIXES) -> Iterator[str]:
    """The code in a folder, nearest first, among its first few thousand entries."""
    waiting, seen = [folder], 0
    while waiting and seen < _MAX_ENTRIES:
        inner = waiting.pop(0)
        try:
            with os.scandir(inner) as listing:
                items = sorted(listing, key=lambda item: item.name)
        except OSError as error:
            raise_if_shortage(error)
            continue
        if inner != folder and any(item.name == "pyvenv.cfg" for item in items):
            continue
        seen += len(items)
        for item in items:
            if item.name.startswith(".") or item.name in NOT_SOURCE:
                continue
            if is_real_folder(item):
                waiting.append(item.path)
            elif item.name.lower().endswith(suffixes) or item.name in _BUILD_FILES:
                yield item.path


class Sources:
    """The files that are reached from some first ones. `directory` is where the bot runs."""

    def __init__(self, directory: str, python_path: Sequence[str] = ()) -> None:
        self.code: set[str] = set()
        #: The top names of the Python modules that are imported, whether or not they were found.
        self.modules: set[str] = set()
        #: Every other path that the code spells, whether or not there is anything there.
        self.spelled: set[str] = set()
        #: The suffixes of the names that it works out.
        self.endings: set[str] = set()
        self._directory = directory
        self._roots = dict.fromkeys(os.path.join(directory, each) for each in python_path)
        self._lines: list[str] = []
        self._waiting: list[str] = []
        self._tried: set[str] = set()

    def add(self, paths: Iterable[str]) -> None:
        """Take code that is run, and all that it leads to."""
        paths = list(paths)
        self._roots |= dict.fromkeys(os.path.dirname(os.path.realpath(path)) for path in paths)
        self._take(paths)
        self._follow()

    def add_line(self, line: str) -> None:
        """Take what a line of code on the command line names, as after `sh -c` or `python -c`."""
        self._roots[self._directory] = None
        self._lines.append(line)
        self._read_python(line, self._directory)
        self._read_names(line, self._directory, _IMPLIED[".js"])
        self._follow()

    def mentions(self, pattern: str) -> bool:
        return any(re.search(pattern, line) for line in self._lines)

    def _take(self, paths: Iterable[str]) -> None:
        for path in map(os.path.normpath, paths):
            if path not in self.code and os.path.isfile(path):
                self.code.add(path)
                self._waiting.append(path)

    def _follow(self) -> None:
        while self._waiting:
            while self._waiting:
                self._read(self._waiting.pop())
            # A later line may have put another folder on Python's path.
            for root in list(self._roots):
                for name in self.modules:
                    self._import(root, name)

    def _read(self, path: str) -> None:
        folder, suffix = os.path.dirname(os.path.realpath(path)), os.path.splitext(path)[1].lower()
        data = head(path, _MAX_TEXT)
        if b"\0" in data[:1024]:
            names = set(re.findall(rb"lib[\w+-]{1,60}\.so[.\d]*", head(path, _MAX_BINARY)))
            self._take(os.path.join(folder, name.decode()) for name in names)
            for name in set(re.findall(rb"[\w.+@/-]{4,200}", data)):
                for base in {folder, self._directory} if b"." in name else ():
                    self._spell(os.path.join(base, name.decode()))
            return
        text = data.decode("utf-8", "replace").lstrip("\ufeff")
        if suffix in WINDOWS_SCRIPTS:
            text = text.replace("%~dp0", "./").replace("\\", "/")
        is_python = suffix == ".py" or "python" in text[:100].partition("\n")[0]
        for line in text.replace("\\\n", " ").splitlines():
            line = line[:_MAX_LINE]
            if line.lstrip().startswith(("#", "//")):
                continue
            self._lines.append(line)
            if is_python:
                self._read_python(line, folder)
            if suffix == ".java":
                self._try(folder, [f"{name}.java" for name in re.findall(r"\b[A-Z]\w+", line)])
            if not is_python or '"' in line or "'" in line:
                self._read_names(line, folder, _IMPLIED.get(suffix, ()))

    def _read_python(self, line: str, folder: str) -> None:
        names: list[str] = []
        if "import" in line:
            for single, several in _IMPORT.findall(line):
                names += [single] if single else several.split(",")
            if "import_module" in line or "__import__" in line:
                names += _QUOTED.findall(line)
        tops = {found[0] for name in names if (found := re.match(r"\w+", name.strip()))}
        self.modules |= tops
        if "sys.path" in line:
            named = os.path.join("", *[each.lstrip("/") for each in _QUOTED.findall(line)])
            places = [os.path.join(base, named) for base in (folder, os.path.dirname(folder))]
            places += [each for each in _QUOTED.findall(line) if os.path.isabs(each)]
            places = [each for each in places if self._is_near(each)]
            self._roots |= dict.fromkeys(map(os.path.normpath, places))
        for root in list(self._roots):
            for name in tops:
                self._import(root, name)

    def _import(self, root: str, name: str) -> None:
        path = os.path.join(root, name)
        if (key := f"import {path}") in self._tried:
            return
        self._tried.add(key)
        from importlib.machinery import all_suffixes

        self._take(path + suffix for suffix in all_suffixes())
        is_package = os.path.isfile(os.path.join(path, "__init__.py"))
        is_namespace = os.path.isdir(path) and name not in sys.stdlib_module_names
        if (is_package or is_namespace) and name != "mexican_train":
            self._take(code_in(path, PYTHON))

    def _read_names(self, line: str, folder: str, implied: Sequence[str]) -> None:
        quoted = _QUOTED.findall(line)
        self.endings.update(found[1] for found in map(_ENDING.search, quoted) if found)
        names = [name for name in _PATH.findall(line) if "." in name or "/" in name] + quoted
        # "$here/x" and os.path.join("data", "x") both name something beside the script.
        names += [name.partition("/")[2] for name in names if "/" in name]
        names += ["/".join(quoted)] if len(quoted) > 1 else []
        if implied and _LOADS_CODE.search(line):
            stems = names + re.findall(r"\buse\s+([\w:]+)", line)
            stems += [re.sub(r"::|(?<=\w)\.(?=\w)", "/", stem) for stem in stems]
            stems += [stem.removesuffix(".js") for stem in stems] + [f"lib/{s}" for s in stems]
            names += [stem + suffix for stem in stems for suffix in implied]
        for base in {folder, self._directory}:
            self._try(base, names)

    def _try(self, folder: str, names: Iterable[str]) -> None:
        for name in names:
            path = os.path.join(folder, name)
            if path in self._tried or name.startswith(SYSTEM) or not self._is_near(path):
                continue
            self._tried.add(path)
            if os.path.isfile(path) and is_readable(path) and is_code(path):
                self._take([path])
            elif name:
                self._spell(os.path.expanduser(name) if name.startswith("~/") else path)

    def _spell(self, path: str) -> None:
        if "\0" not in path and not path.startswith(SYSTEM) and self._is_near(path):
            self.spelled.add(os.path.normpath(path))

    def _is_near(self, path: str) -> bool:
        """Windows takes the `//host/path` of a URL for a share, and would sign in to that host."""
        drive = os.path.splitdrive(path)[0]
        own = (self._directory, *self._roots)
        return len(drive) <= len("C:") or any(is_within(each, drive) for each in own)
