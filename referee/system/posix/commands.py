"""Command lines, programs and the names of files, as Linux and macOS have them."""

import os
import shlex
import shutil
import stat
import sys

assert sys.platform != "win32"

#: How a user hands a line to the system's shell.
SHELL = "sh -c"
#: The interpreters that only this system has.
OWN_INTERPRETERS: tuple[str, ...] = ()
#: What is in these is no part of a bot.
SYSTEM_FOLDERS: tuple[str, ...] = ()
NOT_EXECUTABLE = "is not executable; run chmod +x on it, or give it a #! line"
#: Where to get a tool whose name does not say.
TOOL_ADVICE: dict[str, str] = {}
VENV_PYTHONS: tuple[str, ...] = ("bin/python",)
#: Python's own search for this folder would hide a shortage of files.
TEMPORARY_FOLDER: str | None = "/tmp"
#: The pattern of a full path in a program's text.
FULL_PATH = r"~?/[\w.+@/-]+"
#: How much of an entry's name goes into that of its build.
LABEL_LENGTH = 40


def arguments() -> list[str]:
    """The referee's own."""
    return sys.argv[1:]


def split(text: str) -> list[str]:
    """The words of a command. Raises ValueError."""
    return shlex.split(text)


def quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # A terminal is sent only printable text, and the shell must get the same bytes back from it.
    return "$'" + "".join([f"\\{byte:03o}" for byte in os.fsencode(word)]) + "'"


def in_folder(folder: str, command: str) -> str:
    """What to type to run a command elsewhere, and leave the user's shell where it is."""
    return f"(cd {quoted(folder)} && {command})"


def in_shell(command: str) -> list[str]:
    """The words that have the system's shell run a build."""
    return ["/bin/sh", "-c", command]


def find_program(word: str, search_path: str | None = None) -> str | None:
    """The program that has this path, or this name on PATH."""
    return shutil.which(word, path=search_path)


def program_name(word: str) -> str:
    """What a program is called on every system, such as `node`."""
    return os.path.basename(word)


def completed(path: str) -> str:
    """The file that is meant by a program's path, if the system lets a suffix be left out."""
    return path


def as_listed(path: str) -> str:
    """The path, with its last part spelled as its folder has it."""
    return path


def local_interpreter(word: str) -> str:
    """What the program of a `#!` line is called here."""
    return word


def own_command(path: str) -> tuple[str, ...]:
    """The words that run a file of a kind that only this system runs, or none."""
    return ()


def is_executable(path: str) -> bool:
    return os.access(path, os.X_OK)


def is_readable(path: str) -> bool:
    return os.access(path, os.R_OK)


def is_real_folder(item: os.DirEntry[str] | os.stat_result) -> bool:
    """Whether it is a folder, and no kind of link to one."""
    if isinstance(item, os.stat_result):
        return stat.S_ISDIR(item.st_mode)
    return item.is_dir(follow_symlinks=False)


def long_path(path: str) -> str:
    """The path, in a form that the system takes however long it is."""
    return path


def changed_ns(path: str, status: os.stat_result) -> int:
    """When the file was last touched, even if its modification time was then put back."""
    return status.st_ctime_ns


def stand_in(source: str, target: str) -> None:
    """Make a link, or where that takes a privilege, the nearest thing to one."""
    os.symlink(source, target)


def can_name_a_file(name: str) -> bool:
    return True


def venv_packages(venv: str) -> tuple[list[str], bool]:
    """A virtual environment's folders of packages, and whether the first suits our Python."""
    import glob

    ours = os.path.join(venv, "lib", "python{}.{}".format(*sys.version_info), "site-packages")
    every = glob.glob(os.path.join(glob.escape(venv), "lib", "python*", "site-packages"))
    return sorted(every, key=ours.__ne__), ours in every


def user_id() -> int:
    """The `st_uid` of our own files."""
    return os.getuid()


def is_running(pid: int) -> bool:
    """Whether the process that a file names as its user is still there, and is this user's."""
    try:
        os.kill(pid, 0)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def remove_trees(paths: list[str]) -> None:
    """A build or a bot may leave folders that are read-only, or deeper than Python can walk."""
    import subprocess

    script = 'rm -rf "$@" || { chmod -R u+rwX "$@"; rm -rf "$@"; }'
    command = ["/bin/sh", "-c", f"PATH=$PATH:{os.defpath}; {script}", "sh"]
    # So many names at a time fit on a command line.
    for at in range(0, len(paths), 100):
        if subprocess.run([*command, *paths[at : at + 100]], capture_output=True).returncode:
            raise OSError(f"cannot remove {paths[at]}")
