"""Works out how to build and run a folder that does not say, if it leaves no doubt."""

import os
import re
import shlex
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.toml_file import MAX_TOML, load_json, load_toml
from mexican_train.referee.programs.command import MANIFEST
from mexican_train.referee.programs.interpreters import INTERPRETERS, NEEDS_BUILDING
from mexican_train.referee.programs.program import Variables, in_words
from mexican_train.referee.programs.sources import Sources, starts_a_program

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_MOST_SCRIPTS = 50
#: What a bot's code has, and a tool beside it has not.
_SPEAKS = r"mtiok|\bserve\("
_NOT_A_BOT = re.compile(
    r"(.*/)?(tests?|docs?|examples?|node_modules|vendor|\.[^/]+)/.*"
    r"|(.*/)?(test_.*|.*[_.]test\.\w+|conftest\.py|setup\.py|__init__\.py|\..*)"
)


class Recipe(NamedTuple):
    #: A shell command, or empty.
    build: str = ""
    #: A BOT, as typed in the folder. If empty, it is the one program that the build makes.
    run: str = ""
    env: Variables = ()
    #: What it was inferred from, in words. Empty if the manifest gave it.
    evidence: str = ""


def infer_recipe(folder: str, files: Collection[str], shown: str) -> Recipe:
    """`files` are relative paths. The user calls the folder `shown`."""
    projects = {
        "Cargo.toml": _cargo,
        "go.mod": _go,
        "package.json": _npm,
        "pyproject.toml": _python,
    }
    markers = [name for name in projects if name in files]
    if len(markers) > 1:
        raise in_doubt(shown, f"it has both {' and '.join(markers)}")
    try:
        if markers and (recipe := projects[markers[0]](folder, files, shown)):
            if b"\0" in (recipe.build + recipe.run).encode():
                raise ValueError("no command can hold it")
            return recipe._replace(evidence=markers[0])
    except (AttributeError, TypeError, LookupError, ValueError):
        raise in_doubt(shown, f"its {markers[0]} has an unusual shape") from None
    makefile = next((name for name in _MAKEFILES if name in files), None)
    if makefile and "pyproject.toml" not in files:
        # A program that came with the folder may be older than its source, whatever its date.
        return Recipe("make -B", evidence=makefile)
    return infer_from_sources(folder, files, shown)


def in_doubt(shown: str, why: str, built: str | None = None) -> InputError:
    """`built` is one of the programs that a build made, which exist only in our copy."""
    remedy = "Add" if built else "Give the bot's file, or add"
    return InputError(
        f"cannot tell how to run {shown}: {why}.\n"
        f'{remedy} an {MANIFEST} with a line like run = "./{built or "bot"}".'
    )


def infer_from_sources(folder: str, files: Collection[str], shown: str) -> Recipe:
    own = sorted(name for name in files if not _NOT_A_BOT.fullmatch(name))
    compiled = [name for name in own if name.endswith((*NEEDS_BUILDING, ".java"))]
    scripts = [name for name in own if name not in compiled and _is_script(folder, name)]
    if compiled:
        rivals = [name for name in scripts if _sources(folder, name).mentions(_SPEAKS)]
        if rivals:
            raise in_doubt(shown, f"it has both {compiled[0]} and {rivals[0]}")
        return _compile(folder, compiled, shown)._replace(evidence=in_words(compiled))
    scripts = scripts or [name for name in own if starts_a_program(_head(folder, name))]
    if not scripts:
        raise in_doubt(shown, "it has no script, source file or project file")
    script = scripts[0] if len(scripts) == 1 else _main_script(folder, scripts, shown)
    package, name = os.path.split(script)
    if name == "__main__.py" and package:
        root, module = os.path.split(package)
        return Recipe("", f"python3 -m {shlex.quote(module)}", _python_path(root), script)
    return Recipe("", f"./{script}", evidence=script)


def _is_script(folder: str, name: str) -> bool:
    suffix = os.path.splitext(name)[1].lower()
    return suffix in INTERPRETERS or _head(folder, name).startswith(b"#!")


def _head(folder: str, name: str, size: int = 4) -> bytes:
    path = os.path.join(folder, name)
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read(size)


def _sources(folder: str, script: str) -> Sources:
    sources = Sources(folder, [".", "src"])
    sources.add([os.path.join(folder, script)])
    return sources


def _main_script(folder: str, scripts: Sequence[str], shown: str) -> str:
    """The one script that leads to the protocol, and is not just a part or a user of another."""
    mains = [name for name in scripts if os.path.basename(name) == "__main__.py"]
    if len(mains) == 1 and all(name.startswith(os.path.dirname(mains[0])) for name in scripts):
        return mains[0]
    if len(scripts) > _MOST_SCRIPTS:
        scripts = [name for name in scripts if "/" not in name][:_MOST_SCRIPTS] or scripts[:2]
    sources = {name: _sources(folder, name) for name in scripts}
    bots = [name for name in scripts if sources[name].mentions(_SPEAKS)] or list(scripts)

    def users(name: str) -> list[str]:
        path = os.path.normpath(os.path.join(folder, name))
        return [other for other in bots if other != name and path in sources[other].code]

    tops = [name for name in bots if not users(name)]
    usual = [name for name in bots if re.fullmatch(r"(src/)?(bot|main|index)\.\w+", name.lower())]
    usual = [name for name in usual if name in tops or b"__main__" in _head(folder, name, MAX_TOML)]
    usual = [name for name in usual if name in tops] or usual
    if len(usual) == 1 and set(tops) <= {*usual, *users(usual[0])}:
        return usual[0]
    if len(tops) != 1:
        raise in_doubt(shown, f"any of {in_words(tops or bots)} could be the bot")
    return tops[0]


def _compile(folder: str, sources: Sequence[str], shown: str) -> Recipe:
    suffixes = {os.path.splitext(name)[1].replace(".cc", ".cpp") for name in sources}
    if len(suffixes) > 1:
        raise in_doubt(shown, f"it has sources in several languages ({in_words(sources)})")
    texts = {name: _head(folder, name, 1 << 20) for name in sources}
    mains = [name for name in sources if re.search(rb"\bmain\s*\(", texts[name])]
    if len(mains) != 1:
        raise in_doubt(shown, f"{in_words(mains)} each have a main" if mains else "it has no main")
    every = shlex.join(f"./{name}" for name in sources)
    if suffixes == {".java"}:
        package = re.search(rb"(?m)^\s*package\s+([\w.]+)", texts[mains[0]])
        main = (package[1].decode() + "." if package else "") + os.path.basename(mains[0])[:-5]
        return Recipe(
            f"javac -encoding UTF-8 -d classes {every}", f"java -cp classes {shlex.quote(main)}"
        )
    # A folder may have the program's usual name.
    program = "bot.out" if os.path.isdir(os.path.join(folder, "bot")) else "bot"
    commands = {
        ".c": f"cc -O2 -o {program} {every} -lm",
        ".cpp": f"c++ -std=c++20 -O2 -o {program} {every}",
        ".go": f"go build -o {program} {every}",
        ".rs": f"rustc --edition 2021 -O --crate-name bot -o {program} ./{shlex.quote(mains[0])}",
    }
    return Recipe(commands[suffixes.pop()], f"./{program}")


def _toml(folder: str, name: str) -> dict[str, Any]:
    return load_toml(os.path.join(folder, name), MAX_TOML, 'name = "bot"')


def _cargo(folder: str, files: Collection[str], shown: str) -> Recipe:
    chosen = _toml(folder, "Cargo.toml").get("package", {}).get("default-run")
    only = f" --bin {shlex.quote(chosen)}" if chosen else ""
    return Recipe(f"cargo build --release --target-dir target{only}")


def _go(folder: str, files: Collection[str], shown: str) -> Recipe:
    sources = [name for name in files if name.endswith(".go") and not _NOT_A_BOT.fullmatch(name)]
    mains = sorted(
        {
            os.path.join(".", os.path.dirname(name))
            for name in sources
            if re.search(rb"(?m)^(\xef\xbb\xbf)?package main\b", _head(folder, name, 1 << 16))
        }
    )
    if len(mains) != 1 and "./" not in mains:
        raise in_doubt(shown, f"it has {len(mains)} main packages")
    program = "bot.out" if os.path.isdir(os.path.join(folder, "bot")) else "bot"
    return Recipe(f"go build -buildvcs=false -o {program} {shlex.quote(mains[0])}", f"./{program}")


def _npm(folder: str, files: Collection[str], shown: str) -> Recipe:
    package = load_json(
        os.path.join(folder, "package.json"), MAX_TOML, os.path.join(shown, "package.json")
    )
    scripts, steps = package.get("scripts", {}), []
    has_needs = package.get("dependencies") or (
        "build" in scripts and package.get("devDependencies")
    )
    if has_needs and not any(name.startswith("node_modules/") for name in files):
        steps.append("npm ci" if "package-lock.json" in files else "npm install")
    if "build" in scripts:
        steps.append("npm run build")
    programs = package.get("bin", {})
    programs = [programs] if isinstance(programs, str) else list(programs.values())
    main = programs[0] if len(programs) == 1 else package.get("main", "")
    if "start" in scripts:
        is_plain = re.fullmatch(r"node [\w./= -]+", scripts["start"])
        run = scripts["start"] if is_plain else "npm --silent start"
    elif main and ("build" in scripts or os.path.normpath(main) in files):
        run = os.path.join(".", main)
    else:  # `npm init` names an index.js whether or not there is one.
        run = infer_from_sources(folder, files, shown).run
    return Recipe(" && ".join(steps), run)


def _python(folder: str, files: Collection[str], shown: str) -> Recipe | None:
    table = _toml(folder, "pyproject.toml")
    scripts = table.get("project", {}).get("scripts")
    scripts = scripts or table.get("tool", {}).get("poetry", {}).get("scripts")
    if not scripts:
        return None
    if len(scripts) > 1 and "bot" not in scripts:
        raise in_doubt(shown, f"any of the scripts {in_words(list(scripts))} could be the bot")
    module, _, function = (scripts.get("bot") or next(iter(scripts.values()))).partition(":")
    code = f"import sys, {module}; sys.exit({module}.{function}())"
    root = "src" if any(name.startswith("src/") for name in files) else ""
    return Recipe("", f"python3 -c {shlex.quote(code)}", _python_path(root))


def _python_path(root: str) -> Variables:
    return (("PYTHONPATH", root),) if root else ()
