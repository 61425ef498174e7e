"""The starter bots: where each is kept, and how it is built and run."""

import os
from importlib.resources import files
from typing import NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.engine.rules import suggest
from mexican_train.referee.common.files import describe_os_error, write_file
from mexican_train.referee.programs.command import MANIFEST
from mexican_train.referee.system.shell import slashed


class Language(NamedTuple):
    """`run` and `build` are as in an entry's manifest."""

    name: str
    source: str
    run: str
    build: str = ""
    #: What must be on PATH to build it and play.
    tools: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()

    def manifest(self) -> str:
        lines = ['# name = "ann"', '# author = "Ann Example"']
        lines += [f'build = "{self.build}"'] * bool(self.build)
        return "\n".join([*lines, f'run = "./{self.run}"', '# env = { DEPTH = "3" }', ""])


LANGUAGES = (
    Language("python", "bot.py", "bot.py", aliases=("py", "python3")),
    Language("javascript", "bot.js", "bot.js", "", ("node",), ("js", "node", "nodejs")),
    Language("c", "bot.c", "bot", "cc -O2 -o bot bot.c", ("cc",)),
    Language("cpp", "bot.cpp", "bot", "c++ -std=c++17 -O2 -o bot bot.cpp", ("c++",), ("c++",)),
    Language("rust", "bot.rs", "bot", "rustc --edition 2021 -O -o bot bot.rs", ("rustc",), ("rs",)),
    Language("go", "bot.go", "bot", "go build -o bot bot.go", ("go",), ("golang",)),
    Language(
        "java",
        "Bot.java",
        "bot.jar",
        "javac -d classes Bot.java && jar cfe bot.jar Bot -C classes .",
        ("javac", "jar", "java"),
    ),
    Language("shell", "bot.sh", "bot.sh", "", ("sh",), ("sh", "bash")),
)

#: The files in starters/search/ that each search starter has beside its source.
SEARCH_FILES: dict[str, tuple[str, ...]] = {
    "python": (),
    "c": ("mexican_train.h",),
    "cpp": ("mexican_train.h",),
    "rust": ("mexican_train.rs",),
}
#: The rule keys that those files know at every value.
SEARCH_KEYS = (
    *("set", "hand", "rounds", "engine", "hunt"),
    *("first_engine", "round_order", "tiebreak", "blank"),
)


def find_language(word: str) -> Language:
    wanted = word.strip().lower()
    for language in LANGUAGES:
        if wanted in (language.name, *language.aliases):
            return language
    remedy = suggest(wanted, [language.name for language in LANGUAGES])
    raise InputError(f"there is no starter for {word[:40]!r}; {remedy}")


def as_argument(folder: str) -> str:
    """A path that cannot be taken for an option, a command, a built-in or a program on PATH."""
    return (
        folder
        if os.path.isabs(folder) or slashed(folder).startswith(("/", "./", "../"))
        else os.path.join(".", folder)
    )


def write_starter(language: Language, folder: str, search: bool = False) -> list[str]:
    """Write the sources and a manifest in a folder, which may be new. Returns the sources."""
    if search and language.name not in SEARCH_FILES:
        raise InputError(
            f"there is no search starter for {language.name}; "
            f"choose from {', '.join(SEARCH_FILES)}, or leave out --search"
        )
    if not folder:
        raise InputError("DIR cannot be empty; name a folder, such as mybot")
    starters = files("mexican_train.referee.workbench") / "starters"
    kept = starters / ("search" if search else language.name)
    names = [language.source, *(SEARCH_FILES[language.name] if search else ())]
    paths, manifest = [os.path.join(folder, name) for name in names], os.path.join(folder, MANIFEST)
    for taken in (*paths, manifest, os.path.join(folder, language.run)):
        if os.path.lexists(taken):
            raise InputError(f"{taken} exists, and is left as it is; choose another folder")
    try:
        os.makedirs(folder, exist_ok=True)
    except FileExistsError:
        raise InputError(f"{folder} is not a folder; choose another name") from None
    except OSError as error:
        cause = describe_os_error(error)
        raise InputError(f"cannot write {paths[0]}: {cause}; choose another folder") from None
    for name, path in zip(names, paths, strict=True):
        write_file(path, (kept / name).read_bytes(), remedy="choose another folder")
    write_file(manifest, language.manifest().encode(), remedy="choose another folder")
    return paths
