"""Projects are built by their own tools, which are asked what they made."""

import os
import shutil
import subprocess

import pytest

from tests.contest.commands import call, call_json, refusal
from tests.programs.bots import SHORT, played, posix, shell, write
from tests.support import ROOT, need, need_sandbox


def starter(language):
    return next((ROOT / "referee/workbench/starters" / language).glob("[bB]ot.*")).read_text()


def host():
    return subprocess.check_output(["rustc", "-vV"], text=True).split("host: ")[1].split()[0]


def crate(name):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n'


def pom(more=""):
    return f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>a</groupId><artifactId>b</artifactId><version>1</version>
<properties><maven.compiler.source>17</maven.compiler.source>
<maven.compiler.target>17</maven.compiler.target><exec.mainClass>p.Bot</exec.mainClass></properties>
{more}</project>"""


MAIN = "int main(void) { return 0; }\n"
#: It cannot start without its resource, and takes its name from that.
JAVA = {
    "src/main/java/p/Bot.java": """package p;
public class Bot { public static void main(String[] a) throws Exception {
  var name = new String(Bot.class.getResourceAsStream("/name").readAllBytes());
  for (var in = new java.util.Scanner(System.in); in.hasNextLine(); ) {
    var line = in.nextLine();
    if (line.matches("mti( .*)?")) System.out.println("id name " + name + "\\nmtiok");
    if (line.equals("isready")) System.out.println("readyok");
    if (line.startsWith("go "))
      System.out.println("bestmove " + line.split("legal ")[1].split(" ")[0]);
  } } }""",
    "src/main/resources/name": "${project.artifactId}",
}
FILTERED = """<build><resources><resource><directory>src/main/resources</directory>
<filtering>true</filtering></resource></resources></build>"""
JUNIT = """<dependencies><dependency><groupId>org.junit.jupiter</groupId><scope>test</scope>
<artifactId>junit-jupiter</artifactId><version>5.0.99</version></dependency></dependencies>"""
CMAKE = "cmake_minimum_required(VERSION 3.14)\nproject(p C)\n"
TYPESCRIPT = {
    "bot.ts": 'import { Level } from "./level";\nLevel.Low;\n' + starter("javascript"),
    "level.ts": "export enum Level { Low }\n",
    "tsconfig.json": "{}",
}
PROJECTS = {
    "cargo with a target": lambda: {
        "Cargo.toml": crate("ferris"),
        ".cargo/config.toml": f'[build]\ntarget = "{host()}"\n',
        "build.rs": "fn main() {}",
        "src/main.rs": starter("rust"),
    },
    "cargo workspace": lambda: {
        "Cargo.toml": '[workspace]\nmembers = ["ferris", "plot"]\n',
        "ferris/Cargo.toml": crate("ferris"),
        "ferris/src/main.rs": starter("rust"),
        "plot/Cargo.toml": crate("plot"),
        "plot/src/main.rs": "fn main() {}",
    },
    "go with an ignored file": lambda: {
        "go.mod": "module gopher\ngo 1.19\n",
        "cmd/g/main.go": starter("go"),
        "gen.go": "//go:build ignore\n\npackage main\nfunc main() {}\n",
    },
    "go with no module": lambda: {
        "main.go": starter("go"),
        "gen.go": "//go:build ignore\n\npackage main\nfunc main() {}\n",
    },
    "cmake with tests and an earlier build": lambda: {
        "CMakeLists.txt": CMAKE + "add_executable(player a.c)\nadd_executable(checks b.c)\n"
        "target_compile_definitions(player PRIVATE BY_CMAKE)\nenable_testing()\n"
        "add_test(NAME c COMMAND checks)\n",
        "a.c": "#ifndef BY_CMAKE\n#error\n#endif\n" + starter("c"),
        "b.c": MAIN,
        "Makefile": "# CMAKE generated file: DO NOT EDIT!\nall:\n\tfalse\n",
        "CMakeCache.txt": "CMAKE_HOME_DIRECTORY:INTERNAL=/elsewhere\n",
        "CMakeFiles/3.25/CompilerIdC/CMakeCCompilerId.c": MAIN,
    },
    "cmake behind a Makefile": lambda: {
        "CMakeLists.txt": CMAKE + "add_executable(player a.c)\n",
        "Makefile": "all:\n\tcmake -B out\n\tMAKEFLAGS= cmake --build out\n",
        "a.c": starter("c"),
    },
    "cmake that is too old": lambda: {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 99.0)\n",
        "a.c": starter("c"),
    },
    "meson with tests": lambda: {
        "meson.build": "project('p', 'c')\nexecutable('player', 'a.c')\n"
        "test('t', executable('unit_tests', 'b.c'))\n",
        "a.c": starter("c"),
        "b.c": MAIN,
    },
    "javac for Gradle": lambda: JAVA | {"build.gradle": "", "gradlew": "#!/bin/sh\n"},
    "node in its folder": lambda: {
        "package.json": '{"main": "a.js", "scripts": {"start": "node ."}}',
        "a.js": starter("javascript"),
    },
    "node with modules": lambda: {
        "package.json": '{"type": "module"}',
        "bot.js": starter("javascript"),
    },
    "npm with prestart": lambda: {
        "package.json": '{"scripts": {"prestart": "cp a.txt a.js", "start": "true && node a.js"}}',
        "a.txt": starter("javascript"),
    },
    "tsx with an enum": lambda: TYPESCRIPT,
    "tsx by npm": lambda: TYPESCRIPT | {"package.json": '{"scripts": {"start": "tsx bot.ts"}}'},
}


@pytest.fixture(params=["--no-sandbox", "--sandbox"])
def where(request):
    if request.param == "--sandbox":
        need_sandbox()
    return request.param


@pytest.mark.slow
@pytest.mark.parametrize("project", PROJECTS)
def test_a_project_plays(project, where):
    need(project.split()[0])
    played(write(PROJECTS[project](), "project"), where)


def maven_project(more):
    need("mvn")
    return write(JAVA | {"pom.xml": pom(more)}, "project")


@pytest.mark.slow
def test_maven_builds_in_the_sandbox_from_debians_repository_and_outside_from_the_entrys():
    need_sandbox()
    maven_project(FILTERED + JUNIT)
    write({"src/main/java/p/Tool.java": "package p; class Tool { void main() {} }"}, "project")
    says, errors = played("project", "--sandbox")
    assert says == "b"
    built = errors.split("Building project in ")[1].splitlines()[0].removesuffix(".")
    shutil.copytree(f"{built}/.m2", "project/.m2")
    write({".mvn/maven.config": "--offline"}, "project")
    assert played("project")[0] == "b"


@pytest.mark.slow
def test_the_compiler_stands_in_for_a_maven_that_lacks_a_plugin():
    need_sandbox()
    plugin = "<artifactId>maven-compiler-plugin</artifactId><version>99</version>"
    maven_project(f"<build><plugins><plugin>{plugin}</plugin></plugins></build>")
    assert "mvn cannot build project" in played("project", "--sandbox")[1]


@pytest.mark.slow
def test_a_dependency_that_maven_cannot_fetch_is_named_with_what_to_hand_in():
    need_sandbox()
    project = maven_project(JUNIT.replace("<scope>test</scope>", ""))
    error = refusal("play", project, "greedy", "--sandbox")
    assert all(words in error for words in ("$ mvn ", "junit-jupiter", "hand in .m2"))


def test_a_failed_build_shows_its_command_and_is_not_tried_another_way():
    need("cmake")
    write({"CMakeLists.txt": "message(FATAL_ERROR oops)", "a.c": starter("c")}, "b")
    error = refusal("play", "b", "greedy")
    assert "  $ cmake -S . -B " in error
    assert "oops" in error


@pytest.mark.posix
def test_the_manifest_that_is_advised_for_several_programs_works():
    write({"Makefile": "all:\n\tcp src one\n\tcp src two\n", "src": shell("mine")}, "b")
    advice = refusal("play", "b", "greedy").split("with the lines ")[1]
    write({"entry.toml": advice.strip().removesuffix(".").replace(" and ", "\n")}, "b")
    assert played("b")[0] == "mine"


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.ipynb": "{}"}, "nbconvert"),
        ({"a.ipynb": '"mtiok"', "helpers.py": ""}, "nbconvert"),
        ({"a.csproj": "", "A.cs": ""}, "dotnet publish"),
        ({"build.gradle.kts": "", "gradlew": "#!/bin/sh\n", "A.kt": ""}, "java -jar"),
        posix({"bot.exe": "MZ"}, "for Windows"),
    ],
)
def test_what_cannot_be_built_says_what_to_hand_in(files, words):
    assert words in refusal("play", write(files, "b"), "greedy")
    assert words in refusal("play", f"b/{next(iter(files))}", "greedy")


@pytest.mark.parametrize("bot", ["b", "b/bot.py"])
def test_a_script_whose_inline_dependency_is_missing_is_told_so(bot):
    block = '# /// script\n# dependencies = [\n#   "absent_package>=1",\n# ]\n# ///\n'
    write({"b/bot.py": block + "import absent_package\n"})
    assert "PEP 723" in refusal("play", bot, "greedy")


@pytest.mark.slow
def test_a_league_and_a_contest_that_9f13236_began_go_on_with_the_same_versions():
    need_sandbox()
    for tool in ("cargo", "go", "npm", "make", "cmake", "javac"):
        need(tool)
    shutil.copytree(ROOT / "tests/programs/samples/projects", ".", dirs_exist_ok=True)
    league = (
        "class",
        "--db",
        "league.db",
        "--sandbox",
        "--new-versions",
        "--games",
        6,
        "--jobs",
        1,
    )
    for event, games in ((league, 2), (("cup.toml",), 1)):
        rows = call_json("tournament", *event, *SHORT)["standings"]
        assert sorted((row["name"], row["games"], row["faults"]) for row in rows) == [
            (name, games, 0) for name in sorted(os.listdir("class"))
        ]
    call("contest", "verify", "cup.db", *[f"--entry=class/{name}" for name in os.listdir("class")])


def test_a_tools_answer_is_not_read_through_a_link_out_of_the_build():
    need_sandbox()
    write({"private": "hunter2"})
    go = f"#!/bin/sh\n/bin/ln -sf {os.path.abspath('private')} .mt-build/answer\n[ $1 = list ]\n"
    write({"go.mod": "", "bin/go": go, "entry.toml": 'env.PATH = "bin"'}, "b")
    error = refusal("play", "b", "greedy", "--sandbox")
    assert "$ go build" in error
    assert "hunter2" not in error
