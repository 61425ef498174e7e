"""Hands a project to its own build tool, and asks the tool what it made."""

import glob
import json
import os
import re
import shlex
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from mexican_train.referee.common.toml_file import MAX_TOML, load_toml
from mexican_train.referee.programs.cache import remove
from mexican_train.referee.programs.outputs import head
from mexican_train.referee.programs.program import BuildFailed, in_words
from mexican_train.referee.programs.recipes import in_doubt, java_mains
from mexican_train.referee.system.shell import program_name, relative

#: Holds what a tool writes for us. A folder that came with the entry has another machine's paths.
_WORK = ".mt-build"
_MAVEN_LOG = f"{_WORK}/maven.log"
_MAX_READ = 64 << 20
_SETTINGS = "<settings><profiles>{}</profiles></settings>"
_PROFILE = """<profile><id>{0}</id><activation><file><exists>{1}</exists></file></activation>
<repositories><repository><id>{0}</id><url>file://{1}</url></repository></repositories>
<pluginRepositories><pluginRepository><id>{0}</id><url>file://{1}</url></pluginRepository>
</pluginRepositories></profile>"""


class Build(NamedTuple):
    name: str
    #: The copy that is built, and the entry's files in it.
    folder: str
    files: Collection[str]
    is_confined: bool
    #: Runs a shell command there, in the sandbox if it is on. Raises BuildFailed.
    run: Callable[[str], None]

    def read(self, name: str) -> str:
        """A confined build could leave a link to a secret, for a message to repeat."""
        path = os.path.realpath(os.path.join(self.folder, name))
        is_inside = path.startswith(os.path.join(self.folder, ""))
        return (
            head(path, _MAX_READ).decode(errors="replace").replace("\0", " ") if is_inside else ""
        )

    def write(self, name: str, text: str = "") -> None:
        """Only before the first command, which could leave a link in the way."""
        os.makedirs(os.path.dirname(path := os.path.join(self.folder, name)), exist_ok=True)
        with open(path, "x", encoding="utf-8") as file:
            file.write(text)

    def ask(self, command: str) -> str:
        self.run(f"{command} > {_WORK}/answer")
        return self.read(f"{_WORK}/answer")

    def logged_errors(self) -> list[str]:
        return re.findall(r"(?m)^\[ERROR\] \S[^\r\n]{,500}", self.read(_MAVEN_LOG))[:12]

    def relative(self, path: str) -> str:
        return relative(os.path.join(self.folder, path), self.folder)

    def choose(self, paths: Sequence[str], command: str) -> str:
        """The BOT for the one of these programs that is the bot. `command` makes them."""
        programs = _likeliest(sorted(set(map(self.relative, paths))))
        if len(programs) > 1:
            programs = [each for each in programs if "mtiok" in self.read(each)] or programs
        if len(programs) == 1:
            return f"./{programs[0]}"
        made = f"several programs ({in_words(programs)})" if programs else "no program"
        run = f"./{[*programs, 'bot'][0]}"
        raise BuildFailed(str(in_doubt(self.name, f"its build made {made}", command, run)))


def _likeliest(paths: Sequence[str]) -> list[str]:
    """Those called `bot`, or else those that are no tests or examples."""
    named = [each for each in paths if program_name(each) == "bot"]
    side = re.compile(r"(?i)(^|[/_.-])((unit)?tests?|examples?|docs?)($|[/_.-])")
    return named or [each for each in paths if not side.search(each)] or list(paths)


def _cargo(build: Build) -> str:
    table = load_toml(os.path.join(build.folder, "Cargo.toml"), MAX_TOML, 'name = "bot"')
    command = "cargo build --release --target-dir target"
    if chosen := table.get("package", {}).get("default-run"):
        command += f" --bin {shlex.quote(chosen)}"
    lines = build.ask(f"{command} --message-format json-render-diagnostics").split("\n")
    made = [json.loads(line)["executable"] for line in lines if '"compiler-artifact"' in line]
    return build.choose(list(filter(None, made)), command)


def _go(build: Build) -> str:
    if "go.mod" not in build.files:
        build.run("go mod init bot")
    listing = "go list -buildvcs=false -e -f '{{if eq .Name `main`}}{{.Dir}}{{end}}' ./..."
    mains = [build.relative(line) for line in build.ask(listing).splitlines() if line]
    packages = ["."] if "." in mains else [f"./{each}" for each in _likeliest(mains)]
    command = f"go build -buildvcs=false -trimpath -o {_WORK}/bin/ {shlex.join(packages)}"
    build.run(command)
    return build.choose(glob.glob(f"{_WORK}/bin/*", root_dir=build.folder), command)


def _cmake(build: Build) -> str:
    build.write(f"{_WORK}/.cmake/api/v1/query/codemodel-v2")
    configure = f"cmake -S . -B {_WORK} -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF"
    build.run(configure)
    replies = glob.glob(f"{_WORK}/.cmake/api/v1/reply/target-*.json", root_dir=build.folder)
    targets = [json.loads(build.read(each)) for each in replies]
    # Visual Studio's projects have every configuration, and only the one that is built is there.
    build.run(command := f"cmake --build {_WORK} --config Release")
    paths = [each["artifacts"][0]["path"] for each in targets if each["type"] == "EXECUTABLE"]
    paths = [os.path.join(build.folder, _WORK, path) for path in paths]
    return build.choose(list(filter(os.path.isfile, paths)), f"{configure} && {command}")


def _meson(build: Build) -> str:
    build.run(command := f"meson setup --buildtype release {_WORK} && meson compile -C {_WORK}")
    targets = json.loads(build.ask(f"meson introspect --targets {_WORK}"))
    programs = [each["filename"][0] for each in targets if each["type"] == "executable"]
    return build.choose(programs, command)


def _maven(build: Build) -> str:
    from xml.sax.saxutils import escape

    command = "mvn -B -X compile"
    if build.is_confined or any(name.startswith(".m2/") for name in build.files):
        command += " -Dmaven.repo.local=.m2/repository"
    if build.is_confined:
        # Debian's repository takes the place of Central. The user's is there only if it is shown.
        places = [("central", "/usr/share/maven-repo"), ("user", "~/.m2/repository")]
        profiles = [_PROFILE.format(name, escape(os.path.expanduser(at))) for name, at in places]
        build.write(settings := f"{_WORK}/settings.xml", _SETTINGS.format("".join(profiles)))
        command += f" -s {settings}"
    # Only its debugging output has the class path, and that buries the errors.
    build.run(f"{command} > {_MAVEN_LOG}")
    lists = re.findall(
        r"\(f\) (?:compilePath|classpathElements) = \[(.+)\]", build.read(_MAVEN_LOG)
    )
    paths = dict.fromkeys(build.relative(path) for each in lists for path in each.split(", "))
    poms = "".join(build.read(name) for name in sorted(build.files) if name.endswith("pom.xml"))
    named = set(
        re.findall(r"[<.]mainClass>\s*([\w.]+)\s*<", re.sub(r"(?s)<!--.*?(-->|$)", "", poms))
    )
    found = java_mains(build.folder, [n for n in build.files if "src/test/" not in n])
    mains = sorted(named.intersection(found) or found or named)
    if len(mains) != 1:
        why = f"{in_words(mains)} each have a main" if mains else "it has no main"
        raise BuildFailed(
            f"cannot tell how to run {build.name}: {why}.\n"
            "Name the bot's class in pom.xml, as the property <exec.mainClass>."
        )
    return shlex.join(["java", "-cp", os.pathsep.join(paths), mains[0]])


#: Each returns the BOT that runs what it has built.
TOOLS = {"cargo": _cargo, "go": _go, "cmake": _cmake, "meson": _meson, "mvn": _maven}


def build_with(tool: str, build: Build) -> str:
    remove(os.path.join(build.folder, _WORK))
    os.mkdir(os.path.join(build.folder, _WORK))
    try:
        return TOOLS[tool](build)
    except (AttributeError, TypeError, LookupError, ValueError, RecursionError):
        why = f"its project, or what {tool} says of it, has an unusual shape"
        raise BuildFailed(str(in_doubt(build.name, why, f"{tool} ..."))) from None
