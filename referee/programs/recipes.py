"""Works out how to build and run a folder that does not say, if it leaves no doubt."""

import json
import os
import posixpath
import re
import shlex
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.toml_file import MAX_TOML, load_json, load_toml
from mexican_train.referee.programs.command import MANIFEST
from mexican_train.referee.programs.interpreters import INTERPRETERS, NEEDS_BUILDING, instead_of
from mexican_train.referee.programs.outputs import head
from mexican_train.referee.programs.program import Variables, in_words
from mexican_train.referee.programs.sources import WINDOWS_SCRIPTS, Sources, starts_a_program
from mexican_train.referee.system.shell import find_program, own_command

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
#: These come after a Makefile that was written by hand, which may well call them.
_OTHER_TOOLS = {"CMakeLists.txt": "cmake", "meson.build": "meson", "pom.xml": "mvn"}
_MOST_SCRIPTS = 50
#: What a bot's code has, and a tool beside it has not.
SPEAKS = r"mtiok|\bserve\("
_NOT_A_BOT = re.compile(
    r"(.*/)?(tests?|docs?|examples?|node_modules|vendor|CMakeFiles|gradle/wrapper|\.[^/]+)/.*"
    r"|(.*/)?(gradlew|mvnw|.*\.d\.ts)"
    r"|(.*/)?(test_.*|.*[_.]test\.\w+|conftest\.py|setup\.py|__init__\.py|\..*)"
)


class Recipe(NamedTuple):
    #: A shell command, a tool that `tools.py` drives, or empty.
    build: str = ""
    #: A BOT, as typed in the folder. If empty, it is the one program that the build makes.
    run: str = ""
    env: Variables = ()
    #: What it was inferred from, in words. Empty if the manifest gave it.
    evidence: str = ""


def infer_recipe(folder: str, files: Collection[str], shown: str) -> Recipe:
    """`files` are relative paths. The user calls the folder `shown`."""
    projects: dict[str, Callable[[str, Collection[str], str], Recipe | None]] = {
        "Cargo.toml": lambda *_: Recipe("cargo"),
        "go.mod": lambda *_: Recipe("go"),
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
    if "pyproject.toml" not in files:
        if makefile and not head(f"{folder}/{makefile}", 20).startswith(b"# CMAKE generated"):
            # A program that came with the folder may be older than its source, whatever its date.
            return Recipe("make -B", evidence=makefile)
        for name, tool in _OTHER_TOOLS.items():
            if name in files and not _has_ready_bot(folder, files):
                return Recipe(tool, evidence=name)
    return infer_from_sources(folder, files, shown)


def _has_ready_bot(folder: str, files: Collection[str]) -> bool:
    """Whether it is a jar or a script that came with a project file, and without the sources."""
    is_source = re.compile(r"(?i).*\.(c|cc|cpp|cxx|java|kt|scala|rs|f90|cu)").fullmatch
    return not any(map(is_source, files)) and any(_is_script(folder, name) for name in files)


def in_doubt(shown: str, why: str, build: str = "", run: str = "./bot") -> InputError:
    """With `run`, nothing is inferred, so an entry that is built must give `build` too."""
    lines = f"the lines build = {json.dumps(build)} and" if build else "a line like"
    remedy = "Add" if build else "Give the bot's file, or add"
    return InputError(
        f"cannot tell how to run {shown}: {why}.\n"
        f'{remedy} an {MANIFEST} with {lines} run = "{run}".'
    )


def infer_from_sources(folder: str, files: Collection[str], shown: str) -> Recipe:
    own = sorted(name for name in files if not _NOT_A_BOT.fullmatch(name))
    compiled = [name for name in own if name.endswith((*NEEDS_BUILDING, ".java"))]
    scripts = [name for name in own if name not in compiled and _is_script(folder, name)]
    if compiled:
        rivals = [name for name in scripts if _sources(folder, name).mentions(SPEAKS)]
        if rivals:
            raise in_doubt(shown, f"it has both {compiled[0]} and {rivals[0]}")
        return _compile(folder, compiled, shown)._replace(evidence=in_words(compiled))
    if not any(name.endswith(".sh") for name in scripts):  # One may start the bot, as run.sh does.
        batches = [name for name in own if name.lower().endswith(WINDOWS_SCRIPTS)]
        scripts += [name for name in batches if own_command(os.path.join(folder, name))]
    scripts = scripts or [name for name in own if starts_a_program(head(f"{folder}/{name}", 4))]
    scripts = scripts or [name for name in own if own_command(os.path.join(folder, name))]
    notebooks = [name for name in own if name.endswith(".ipynb")]
    is_in_notebook = any(b"mtiok" in head(f"{folder}/{name}", 1 << 24) for name in notebooks)
    if not scripts or (is_in_notebook and not _any_speaks(folder, scripts)):
        for name in notebooks if is_in_notebook else own:
            if remedy := instead_of(name):
                raise InputError(f"{shown} cannot be run: {name} is {remedy}")
        raise in_doubt(shown, "it has no script, source file or project file")
    script = scripts[0] if len(scripts) == 1 else _main_script(folder, scripts, shown)
    package, name = os.path.split(script)
    if name == "__main__.py" and package:
        root, module = os.path.split(package)
        return Recipe("", f"python3 -m {shlex.quote(module)}", _python_path(root), script)
    return Recipe("", f"./{script}", evidence=script)


def _is_script(folder: str, name: str) -> bool:
    suffix = os.path.splitext(name)[1].lower()
    return suffix in INTERPRETERS or head(f"{folder}/{name}", 4).startswith(b"#!")


def _any_speaks(folder: str, scripts: Sequence[str]) -> bool:
    return any(_sources(folder, name).mentions(SPEAKS) for name in scripts[:_MOST_SCRIPTS])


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
    bots = [name for name in scripts if sources[name].mentions(SPEAKS)] or list(scripts)

    def users(name: str) -> list[str]:
        path = os.path.normpath(os.path.join(folder, name))
        return [other for other in bots if other != name and path in sources[other].code]

    tops = [name for name in bots if not users(name)]
    usual = [name for name in bots if re.fullmatch(r"(src/)?(bot|main|index)\.\w+", name.lower())]
    usual = [
        name for name in usual if name in tops or b"__main__" in head(f"{folder}/{name}", MAX_TOML)
    ]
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
    if suffixes == {".go"} and len(sources) > 1:
        return Recipe("go")
    mains = [
        name for name in sources if re.search(rb"\bmain\s*\(", head(f"{folder}/{name}", 1 << 20))
    ]
    if len(mains) != 1:
        raise in_doubt(shown, f"{in_words(mains)} each have a main" if mains else "it has no main")
    every = shlex.join(f"./{name}" for name in sources)
    if suffixes == {".java"}:
        main = [*java_mains(folder, mains), os.path.basename(mains[0])[:-5]][0]
        # Gradle and Maven put a project's resources beside its classes.
        resources = re.sub(r"(?<=src/main/)java/.*", "resources", mains[0])
        has_some = os.path.isdir(os.path.join(folder, resources))
        run = shlex.join(["java", "-cp", "classes" + f"{os.pathsep}{resources}" * has_some, main])
        return Recipe(f"javac -encoding UTF-8 -d classes {every}", run)
    # A folder may have the program's usual name.
    program = "bot.out" if os.path.isdir(os.path.join(folder, "bot")) else "bot"
    commands = {
        ".c": f"cc -O2 -o {program} {every} -lm",
        ".cpp": f"c++ -std=c++20 -O2 -o {program} {every}",
        ".go": f"go build -o {program} {every}",
        ".rs": f"rustc --edition 2021 -O --crate-name bot -o {program} ./{shlex.quote(mains[0])}",
    }
    return Recipe(commands[suffixes.pop()], f"./{program}")


def java_mains(folder: str, files: Collection[str]) -> list[str]:
    """The full names of the classes that have a main."""
    mains = []
    for name in files:
        text = head(f"{folder}/{name}", 1 << 20).decode(errors="replace") * name.endswith(".java")
        if re.search(r"\bvoid\s+main\s*\(", text):
            package = re.findall(r"(?m)^\ufeff?[ \t]*package\s+([\w.]+)", text)
            mains.append(".".join([*package[:1], os.path.basename(name)[:-5]]))
    return mains


def _npm(folder: str, files: Collection[str], shown: str) -> Recipe:
    package = load_json(
        os.path.join(folder, "package.json"), MAX_TOML, os.path.join(shown, "package.json")
    )
    scripts, steps = package.get("scripts", {}), []
    start = scripts.get("start", "")
    prepares = [name for name in ("build", "prestart") if name in scripts]
    uses_tools = prepares or not find_program([*start.split(), "node"][0])
    has_needs = package.get("dependencies") or (uses_tools and package.get("devDependencies"))
    if has_needs and not any(name.startswith("node_modules/") for name in files):
        steps.append("npm ci" if "package-lock.json" in files else "npm install")
    # A confined bot cannot write, so what npm would do before each start is done once.
    steps += [f"npm run {name}" for name in prepares]
    programs = package.get("bin", {})
    programs = [programs] if isinstance(programs, str) else list(programs.values())
    main = programs[0] if len(programs) == 1 else package.get("main", "")
    if re.fullmatch(r"tsx [\w./-]+\.m?ts", start):
        run = posixpath.join(".", start.split()[1])
    elif start:
        # npm would only pass a plain command on, and stay in memory beside it.
        is_plain = re.fullmatch(r"node [\w./= -]+", start)
        run = (
            start
            if is_plain
            else "npm --silent start" + " --ignore-scripts" * ("prestart" in scripts)
        )
    elif main and ("build" in scripts or posixpath.normpath(main) in files):
        run = posixpath.join(".", main)
    else:  # `npm init` names an index.js whether or not there is one.
        run = infer_from_sources(folder, files, shown).run
    return Recipe(" && ".join(steps), run)


def _python(folder: str, files: Collection[str], shown: str) -> Recipe | None:
    table = load_toml(os.path.join(folder, "pyproject.toml"), MAX_TOML, 'name = "bot"')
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
