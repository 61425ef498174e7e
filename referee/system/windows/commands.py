"""Command lines, programs and the names of files, as Windows has them.

The names that posix/commands.py has too are described there.
"""

import errno
import glob
import os
import re
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

assert sys.platform == "win32"

_WINDOWS = os.environ.get("SYSTEMROOT", "C:\\Windows")
SHELL = "cmd /c"
OWN_INTERPRETERS: tuple[str, ...] = ("cmd", "powershell", "pwsh")
SYSTEM_FOLDERS: tuple[str, ...] = (f"{_WINDOWS}\\",)
NOT_EXECUTABLE = "is no program for Windows; build it here, or give a command in quotes"
TOOL_ADVICE: dict[str, str] = {
    "sh": "Windows has no sh of its own. Git for Windows brings one.",
    "cc": "Any of gcc, clang and cl will do. A Developer Command Prompt has cl on its PATH.",
    "c++": "Any of g++, clang++ and cl will do. A Developer Command Prompt has cl on its PATH.",
}
#: The second is conda's.
VENV_PYTHONS: tuple[str, ...] = ("Scripts\\python.exe", "python.exe")
TEMPORARY_FOLDER: str | None = os.environ.get("TEMP")
FULL_PATH = r"(?:~|[A-Za-z]:)[/\\][\w.+@~/\\-]+"
#: Many compilers cannot open a path of more than 260 characters.
LABEL_LENGTH = 12

#: ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, ERROR_DIR_NOT_EMPTY
_HELD = (5, 32, 145)
_BATCH = (".bat", ".cmd")
_PROGRAMS = (".exe", *_BATCH)
#: No AutoRun commands, no `!name!`, and only the outer quotes of the line are dropped.
_CMD = [os.path.join(_WINDOWS, "System32", "cmd.exe"), "/d", "/e:on", "/v:off", "/s", "/c"]
#: What the programs that manifests name are called here, best first.
_OTHER_NAMES = {
    "python3": ("python3", "python"),
    "cc": ("cc", "gcc", "clang", "cl"),
    "c++": ("c++", "g++", "clang++", "cl"),
    "make": ("make", "mingw32-make"),
}
#: A backslash is never an escape, and the apostrophe of O'Brien is no quote.
_PIECE = r"""(?:"[^"]*"|(?<![^\s="])'[^']*'|[^\s"])"""
#: Python has a test for these only from 3.13.
_RESERVED = re.compile(
    r'(?is).*[<>:"|?*\x00-\x1f].*|.*[. ]'
    r"|(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\..*)?"
)


def arguments() -> list[str]:
    """No shell here expands `*` or `~`, so we do. Both have expanded variables already."""
    words = sys.argv[1:]
    if any('"' in word for word in words):
        import win32api

        line = win32api.GetCommandLine()
        if any(_lost_its_quote(word, line) for word in words):
            typed = re.findall(r'(?:"[^"]*"|\S)+', line)
            words = [word.replace('"', "") for word in typed[len(sys.orig_argv) - len(words) :]]
    expanded = []
    for before, word in zip(["", *words], words, strict=False):
        word = os.path.expanduser(word) if word.startswith(("~/", "~\\")) else word
        # In `--no-clock *` the star means every bot.
        is_text = before == "--seed" or (word == "*" and before.startswith("--"))
        is_pattern = not is_text and ("*" in word or "?" in word)
        found = glob.glob(word.replace("[", "[[]")) if is_pattern else []
        expanded += sorted(found) or [word]
    return expanded


def _lost_its_quote(word: str, line: str) -> bool:
    r"""Tab completion gives ".\my bot\", whose last quote is taken for text, with what follows."""
    found = re.match(r'(?:[^\s=\\"]+=)?([^"]*[^\s"])"(\s|$)', word)
    is_unpaired = word.count('"') == 1 and line.count('"') % 2 == 0
    return found is not None and (is_unpaired or os.path.isdir(found[1]))


def split(text: str) -> list[str]:
    """Single quotes count too, so that one manifest serves every system."""
    if '"' in re.sub(_PIECE, "", text):
        raise ValueError("No closing quotation")
    return [_unquoted(word) for word in re.findall(f"{_PIECE}+", text)]


def _unquoted(word: str) -> str:
    return "".join([piece[1:-1] if piece[1:] else piece for piece in re.findall(_PIECE, word)])


def quoted(word: str) -> str:
    """cmd and PowerShell read it alike, unless it has `$`, a backtick or two `%`. Then it is
    spelled for the one that started us."""
    if re.fullmatch(r"--?[\w-]*|[\w./\\][\w./\\:=+@-]*", word):
        return word
    word = "".join([letter if letter.isprintable() else "?" for letter in word])
    # PowerShell takes curly quotes for straight ones.
    if "PROMPT" not in os.environ:  # cmd sets it.
        return _in_quotes(re.sub("[$`\u201c-\u201e]", r"`\g<0>", word))
    # A caret works only outside quotes. A `$` goes there too, in case it is pasted in PowerShell.
    pieces = re.split("([$%])" if word.count("%") > 1 else "([$])", word)
    return "".join([{"$": "$", "%": "^%"}.get(piece) or _in_quotes(piece) for piece in pieces])


def _in_quotes(word: str) -> str:
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'


def in_folder(folder: str, command: str) -> str:
    folder = folder.replace("/", "\\")  # cmd takes a slash for a switch.
    # No way of joining commands in one line suits both cmd and Windows PowerShell.
    return f"pushd {quoted(folder)}\n  {command}\n  popd"


def in_shell(command: str) -> list[str]:
    """A simple line for sh is adapted: its single quotes, `./tool`, and names such as `cc`."""
    steps: list[list[str]] = [[]]
    lines = filter(str.strip, command.splitlines())
    for word in re.findall(f'(?:{_PIECE}|")+', " && ".join(lines)):
        if word == "&&":
            steps.append([])
        else:
            is_for_sh = re.fullmatch(r"(\./)?'.*'", word)
            steps[-1].append(_for_cmd(_unquoted(word.removeprefix("./"))) if is_for_sh else word)
    return [*_CMD, " && ".join(map(_adapted, filter(None, steps)))]


def _adapted(words: list[str]) -> str:
    tool, rest = words[0], " ".join(["", *words[1:]])
    found = find_program(tool) if tool in (*_OTHER_NAMES, "python", "sh", "bash") else None
    if found is None:
        return (tool.replace("/", "\\") if tool.startswith(("./", "../")) else tool) + rest
    if tool in ("cc", "c++"):  # The C library here has the mathematics in it.
        rest = re.sub(r" -lm(?!\S)", "", rest)
    if program_name(found) == "cl":
        rest = re.sub(r" -o (\S+)", r" /Fe:\1", rest).replace(" -std=", " /std:")
        rest = " /nologo /utf-8 " + ("/std:c11" if tool == "cc" else "/EHsc") + rest
    return _for_cmd(found) + rest


def _for_cmd(word: str) -> str:
    """As text. Quotes do not stop `%name%`, so an empty part of `%cd%` follows each `%`."""
    if re.fullmatch(r"[\w./\\:+@-]+", word):
        return word
    return _in_quotes(word).replace("%", "%%cd:~,%")


def invocation(argv: Sequence[str]) -> tuple[str, str]:
    """The program and the command line for CreateProcess, which left to itself would look in our
    working folder, and let cmd read a batch file's arguments as commands. Raises OSError."""
    program = argv[0] if os.path.isabs(argv[0]) else find_program(argv[0])
    if program is None:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), argv[0])
    program = os.path.abspath(program)  # This drops the dots and spaces that may hide a suffix.
    if list(argv[:-1]) == _CMD:
        line = argv[-1]
    elif program.lower().endswith(_BATCH):
        line = " ".join(map(_for_cmd, [program, *argv[1:]]))
        if "\n" in line or "\r" in line:
            raise OSError(errno.EINVAL, "a batch file takes no line break in an argument", argv[0])
    else:
        return program, subprocess.list2cmdline([program, *argv[1:]])
    return _CMD[0], f'{subprocess.list2cmdline(_CMD)} "{line}"'


def working_folder(program: str, folder: str) -> str:
    """cmd would start in the Windows folder in place of a share, so it needs a drive's letter."""
    path = os.path.abspath(folder)
    if program != _CMD[0] or not path.startswith("\\\\"):
        return path
    import win32api

    # A path that has been resolved names the share, even if the user typed the drive.
    for drive in win32api.GetLogicalDriveStrings().split("\0")[:-1]:
        with suppress(OSError, ValueError):
            if not (inner := os.path.relpath(path, os.path.realpath(drive))).startswith(".."):
                return os.path.join(drive, inner)
    cause = f"cmd cannot work in {path}; map that share to a drive with `net use`"
    raise OSError(errno.EINVAL, cause, folder)


def find_program(word: str, search_path: str | None = None) -> str | None:
    """Unlike `shutil.which`, it never looks in the working folder unasked."""
    if os.path.dirname(word):
        return path if is_executable(path := completed(word)) else None
    name = program_name(word)
    folders = (os.environ.get("PATH", "") if search_path is None else search_path).split(";")
    folders = [folder.strip('"') for folder in folders]
    # Git keeps its shell off PATH, and the bash that is on it is WSL's, which has other paths.
    if name in ("sh", "bash") and (git := find_program("git", search_path)):
        folders.insert(0, os.path.normpath(os.path.join(git, "..", "..", "bin")))
    suffixes = ("",) if word.lower().endswith(_PROGRAMS) else _PROGRAMS
    for folder in filter(os.path.isabs, folders):
        for each in _OTHER_NAMES.get(word, (word,)):
            for path in [os.path.join(folder, each + suffix) for suffix in suffixes]:
                if os.path.lexists(path) and not os.path.isdir(path) and not _is_store_stub(path):
                    return path
    return sys.executable if name in ("python", "python3") else None


def _is_store_stub(path: str) -> bool:
    """Until the Microsoft Store's Python is installed, its name is that of an advertisement."""
    folder, name = os.path.split(os.path.normcase(path))
    is_alias = os.path.basename(folder) == "windowsapps" and name.startswith("python")
    return is_alias and not glob.glob("PythonSoftwareFoundation.*", root_dir=folder)


def program_name(word: str) -> str:
    name = os.path.basename(word).lower()
    return name[:-4] if name.endswith(_PROGRAMS) else name


def completed(path: str) -> str:
    paths = (path + suffix for suffix in (*_PROGRAMS, ".ps1"))
    return path if is_executable(path) else next(filter(os.path.isfile, paths), path)


def as_listed(path: str) -> str:
    folder, name = os.path.split(path)
    if not (name and os.path.exists(path)):
        return path
    import pywintypes
    import win32api

    with suppress(pywintypes.error, LookupError):
        name = win32api.FindFiles(path)[0][8]
    return os.path.join(folder, name)


def local_interpreter(word: str) -> str:
    if os.path.splitdrive(word)[0]:
        return word
    name = os.path.basename(word)
    return "python3" if re.fullmatch(r"python[\d.]+", name) and not find_program(name) else name


def own_command(path: str) -> tuple[str, ...]:
    if path.lower().endswith(".ps1"):
        usual = os.path.join(_WINDOWS, r"System32\WindowsPowerShell\v1.0\powershell.exe")
        # By default Windows runs no script, not even one that the user has named.
        flags = ("-NoLogo", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File")
        return (find_program("pwsh") or usual, *flags, path)
    return (path,) if is_executable(path) else ()


def is_executable(path: str) -> bool:
    """`go build -o bot` makes a program that has no suffix."""
    if not os.path.isfile(path):
        return False
    if (suffix := os.path.splitext(path)[1].lower()) in ("", ".out"):
        with suppress(OSError), open(path, "rb") as file:
            return file.read(2) == b"MZ"
    return suffix in _PROGRAMS


def is_readable(path: str) -> bool:
    """`os.access` knows neither who may read a file, nor that another program has locked it."""
    try:
        with open(path, "rb") as file:
            file.read(1)
    except OSError:
        return False
    return True


def is_real_folder(item: os.DirEntry[str] | os.stat_result) -> bool:
    status = item if isinstance(item, os.stat_result) else item.stat(follow_symlinks=False)
    is_junction = status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return stat.S_ISDIR(status.st_mode) and not is_junction


def long_path(path: str, limit: int = 240) -> str:
    full = os.path.abspath(path)
    if len(full) < limit or full.startswith("\\\\?\\"):
        return path
    return f"\\\\?\\UNC{full[1:]}" if full.startswith("\\\\") else f"\\\\?\\{full}"


def changed_ns(path: str, status: os.stat_result) -> int:
    """`st_ctime` is when the file was made."""
    import pywintypes
    import win32file

    with suppress(pywintypes.error, OverflowError, ValueError):  # FAT keeps no such time.
        # With no access asked for, the file is in nobody's way.
        file = win32file.CreateFile(path, 0, 0, None, win32file.OPEN_EXISTING, 0, None)
        times = win32file.GetFileInformationByHandleEx(int(file), win32file.FileBasicInfo)
        file.Close()
        return int(times["ChangeTime"].timestamp() * 1e9)
    return status.st_ctime_ns


def stand_in(source: str, target: str) -> None:
    import _winapi  # noqa: PLC2701  Nothing public makes a junction.

    (_winapi.CreateJunction if os.path.isdir(source) else shutil.copy2)(source, target)


def can_name_a_file(name: str) -> bool:
    return _RESERVED.fullmatch(name) is None


def venv_packages(venv: str) -> tuple[list[str], bool]:
    version = r"(?m)^version\w* *= *{}\.{}\b".format(*sys.version_info).encode()
    is_suited = False
    with suppress(OSError), open(os.path.join(venv, "pyvenv.cfg"), "rb") as file:
        is_suited = re.search(version, file.read(1 << 16)) is not None
    return [os.path.join(venv, "Lib", "site-packages")], is_suited


def user_id() -> int:
    """Python gives every file this owner. Each user has a temporary folder of their own."""
    return 0


def is_running(pid: int) -> bool:
    import pywintypes
    import win32api
    import win32con
    import win32event

    try:
        process = win32api.OpenProcess(win32con.SYNCHRONIZE, False, pid)
    except pywintypes.error:
        return False
    return bool(win32event.WaitForSingleObject(process, 0) == win32event.WAIT_TIMEOUT)


def remove_trees(paths: list[str]) -> None:
    """A program that has just ended, or that a virus scanner is reading, is held for a moment."""
    from mexican_train.referee.system.windows.files import patiently

    for path, is_folder in _deepest_first([long_path(path, 0) for path in paths]):
        with suppress(OSError):
            if not os.lstat(path).st_mode & stat.S_IWRITE and not os.path.islink(path):
                os.chmod(path, stat.S_IWRITE)
        with suppress(FileNotFoundError):
            patiently(partial(os.rmdir if is_folder else os.unlink, path), path, busy=_HELD)


def _deepest_first(paths: list[str]) -> Iterator[tuple[str, bool]]:
    """Each path, and whether it is a folder. Links and junctions are not followed."""
    found = []
    while paths:
        with suppress(FileNotFoundError):
            is_folder = is_real_folder(os.lstat(path := paths.pop()))
            found.append((path, is_folder))
            paths += [f"{path}\\{name}" for name in os.listdir(path)] if is_folder else []
    return reversed(found)
