"""Folders and archives as bots: what is inferred, how hand-ins are read, and the kept builds."""

import io
import os
import shutil
import stat
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.programs.cache import cache_folder
from mexican_train.referee.programs.entries import read_entry
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.seating import Launcher
from tests.contest.commands import call, call_json, refusal
from tests.programs.bots import PYTHON, SHORT, entrant, played, shell, strategy, write
from tests.support import COMMAND, ROOT, need, need_sandbox, run

BUILT = {
    "entry.toml": 'build = "./make.sh"\nrun = "./bot"\nenv = { WORD = "hello" }\n',
    "make.sh": '#!/bin/sh\ncp src/b\u00e9.txt bot\nchmod +x bot\necho >> "${COUNT:-count}"\n',
    "src/b\u00e9.txt": shell("$WORD"),
}
GUARDED = "if __name__ == '__main__': print('mtiok')"


def starter(language):
    return next((ROOT / "referee/workbench/starters" / language).glob("[bB]ot.*")).read_text()


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def write_tar(path, *members):
    """A member is a name, a kind, and the content or where the link leads."""
    with tarfile.open(path, "w:gz") as archive:
        for name, kind, text in members:
            item = tarfile.TarInfo(name)
            item.type = kind
            item.size, item.linkname = (
                (len(text.encode()), "") if kind == tarfile.REGTYPE else (0, text)
            )
            archive.addfile(item, io.BytesIO(text.encode()))
    return path


@pytest.mark.parametrize(
    ("files", "build", "run"),
    [
        ({"my bot.py": "", "README.md": "", "w.json": ""}, "", "./my bot.py"),
        ({"play.py": PYTHON, "strategy.py": "", "plot.py": "", "test_a.py": ""}, "", "./play.py"),
        ({"bot.py": GUARDED, "train.py": "import bot"}, "", "./bot.py"),
        ({"main.py": "import bot", "bot.py": "mtiok"}, "", "./main.py"),
        ({"p/__init__.py": "", "p/__main__.py": "", "p/a.py": ""}, "", "python3 -m p"),
        ({"a.c": "int main()", "b.c": "", "b.h": ""}, "cc -O2 -o bot ./a.c ./b.c -lm", "./bot"),
        (
            {"A.java": "package x; void main("},
            "javac -encoding UTF-8 -d classes ./A.java",
            "java -cp classes x.A",
        ),
        ({"Makefile": "", "a.c": ""}, "make -B", ""),
        ({"package.json": '{"main": "index.js"}', "a.js": ""}, "", "./a.js"),
        (
            {"package.json": '{"scripts": {"start": "node d/a.js", "build": "tsc"}}'},
            "npm run build",
            "node d/a.js",
        ),
        ({"entry.toml": 'author = "Ann"', "a.sh": ""}, "", "./a.sh"),
    ],
)
def test_a_recipe_is_inferred(files, build, run):
    assert read_entry(write(files, "b")).recipe[:2] == (build, run)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"notes.txt": ""}, "it has no script"),
        ({"bot.py": GUARDED, "bot_v2.py": GUARDED}, "any of bot.py, bot_v2.py could be"),
        ({"a.c": "main()", "b.c": "main()"}, "a.c, b.c each have a main"),
        ({"a.c": "main()", "bot.py": GUARDED}, "both a.c and bot.py"),
        ({"Cargo.toml": "", "go.mod": ""}, "both Cargo.toml and go.mod"),
        ({"package.json": "[1]"}, "unusual shape"),
        ({"package.json": "{"}, "b.package.json is not JSON"),
    ],
)
def test_a_folder_that_leaves_doubt_is_refused(files, words):
    with pytest.raises(InputError, match=words):
        read_entry(write(files, "b"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("run.sh", "exec python3 bot.py --depth 9\n"),
        ("run.sh", "python3 bot.py < in.txt\n"),
        ("run.bat", "python bot.py %1 %2 & pause\r\n"),
        ("run.bat", "set PYTHONUNBUFFERED=1\r\ntitle bot.py\r\npython bot.py\r\n"),
        ("run.bat", "copy bot.py backup.py\r\n"),
        ("run.ps1", "python bot.py $args\r\n"),
    ],
)
def test_a_launcher_leaves_a_script_the_command_that_releases_have_recorded(name, text):
    write({"bot.py": GUARDED, name: text}, "b")
    assert entrant("b").settings()["bot"] == "./bot.py"


@pytest.mark.posix
@pytest.mark.slow
def test_a_built_program_keeps_its_command_and_its_launcher_is_named():
    need("make")
    make = "bot:\n\tcp a.txt bot\n\tchmod +x bot\n"
    write({"Makefile": make, "a.txt": shell("given $#"), "run.sh": "./bot --depth 9\n"}, "b")
    says, errors = played("b")
    assert says == "given 0"
    assert "run.sh" in errors
    text = Path("g.mtlog").read_text()
    Path("g.mtlog").write_text(text[: text.index("\n1:2 ") + 1])
    assert "run.sh" in run("resume", "g.mtlog").stderr
    assert "given 2" not in Path("g.mtlog").read_text()


@pytest.mark.posix
def test_a_launcher_that_is_itself_the_bot_is_not_said_to_be_passed_over():
    files = {"run.sh": "#!/bin/sh\nexec sh play.sh deep\n", "run.bat": "sh play.sh deep\r\n"}
    says, errors = played(write(files | {"play.sh": shell("$1")}, "b"))
    assert says == "deep"
    assert "run.bat" not in errors


@pytest.mark.posix
def test_every_command_takes_a_folder_or_an_archive_and_the_build_is_kept(monkeypatch):
    monkeypatch.setenv("COUNT", os.path.abspath("count"))
    write(BUILT, "b")
    assert played("b")[0] == "hello"
    assert "makes the same" in run("replay", "g.mtlog", "--seat", 0, "--bot", "b").stdout
    text = Path("g.mtlog").read_text()
    Path("g.mtlog").write_text(text[: text.index("\n1:2 ") + 1])
    run("resume", "g.mtlog")
    call("compare", "b", "greedy", *SHORT, "--games", 2, "--jobs", 1)
    assert (Path("count").read_text(), sorted(os.listdir("b"))) == (
        "\n",
        ["entry.toml", "make.sh", "src"],
    )
    write({"src/b\u00e9.txt": shell("edited")}, "b")
    assert played(shutil.make_archive("b", "gztar", "b"))[0] == "edited"


def test_hand_ins_from_any_system_have_the_hash_of_their_folder():
    expected = read_entry(write(BUILT, "b")).sha256
    windows = {f"My Bot\\final\\{name}".replace("/", "\\"): text for name, text in BUILT.items()}
    write_zip("windows.ZIP", windows | {"My Bot\\Thumbs.db": "x", "My Bot\\Report.pdf": "x"})
    mac = {f"b/{name}".replace("\u00e9", "e\u0301"): text for name, text in BUILT.items()}
    write_zip("mac.zip", mac | {"__MACOSX/b/._make.sh": "x", "b/.DS_Store": "x"})
    members = [(f"./{name}", tarfile.REGTYPE, text) for name, text in mac.items()]
    venv = [("b/.venv/pyvenv.cfg", tarfile.REGTYPE, ""), ("b/.venv/python", tarfile.SYMTYPE, "/x")]
    write_tar("mac.tgz", *members, ("./._b", tarfile.REGTYPE, "x"), *venv)
    for path in ("windows.ZIP", "mac.zip", "mac.tgz"):
        assert read_entry(path).sha256 == expected


@pytest.mark.posix
def test_a_zip_from_a_mac_builds_and_plays():
    mac = {f"b/{name}".replace("\u00e9", "e\u0301"): text for name, text in BUILT.items()}
    assert played(write_zip("mac.zip", mac))[0] == "hello"


@pytest.mark.posix
def test_a_contest_takes_zips_from_windows_and_two_entries_of_one_name():
    os.mkdir("entries")
    for name in ("ann", "bob"):
        files = BUILT | {"entry.toml": '\ufeffname = "bot"\n' + BUILT["entry.toml"], "by": name}
        files["Entry.toml.txt"] = files.pop("entry.toml")
        write_zip(f"entries/{name}.zip", {n: t.replace("\n", "\r\n") for n, t in files.items()})
    Path("cup.toml").write_text('entries = "entries"\ngames = 2\njobs = 1\n')
    rows = call_json("tournament", "cup.toml", *SHORT)["standings"]
    assert sorted((row["name"], row["faults"]) for row in rows) == [("ann/bot", 0), ("bob/bot", 0)]
    shutil.unpack_archive("entries/bob.zip", "mine")
    call("contest", "verify", "cup.db", "--entry", "entries/ann.zip", "--entry", "mine")


def zip_with_link(target):
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    return write_zip("a.zip", {link: target, "a.sh": ""})


def tar_that_claims(size):
    item = tarfile.TarInfo("big")
    item.size = size
    Path("a.tar").write_bytes(item.tobuf() + bytes(1024))
    return "a.tar"


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda out: write_zip("a.zip", {"../x": ""}), "outside its folder"),
        (lambda out: write_zip("a.zip", {"a\\..\\..\\x": ""}), "outside its folder"),
        (lambda out: write_zip("a.zip", {f"{out}/x": ""}), "outside its folder"),
        (lambda out: zip_with_link(out), "link that leaves"),
        (
            lambda out: write_tar(
                "a.tgz", ("d", tarfile.SYMTYPE, out), ("d/x", tarfile.REGTYPE, "")
            ),
            "two things called d|link that leaves",
        ),
        (lambda out: write_tar("a.tgz", ("x", tarfile.LNKTYPE, f"{out}/x")), "is damaged"),
        (lambda out: write_tar("a.tgz", ("x", tarfile.FIFOTYPE, "")), "not an ordinary file"),
        (lambda out: tar_that_claims(2 << 30), "past an entry's limit"),
        (lambda out: write_zip("a.zip", {"d/" * 200 + "x": ""}), "deep"),
        (lambda out: Path("a.zip").write_text("PK, cut short") and "a.zip", "is damaged"),
    ],
)
def test_a_bad_archive_is_refused_and_writes_nothing_outside(make, words):
    os.mkdir("outside")
    with pytest.raises(InputError, match=words):
        read_entry(make(os.path.abspath("outside")))
    assert os.listdir("outside") == []
    assert "x" not in os.listdir(cache_folder("unpacked"))


def test_an_archive_with_too_many_files_is_refused(monkeypatch):
    monkeypatch.setattr("mexican_train.referee.programs.archives.MAX_FILES", 3)
    with pytest.raises(InputError, match="past an entry's limit"):
        read_entry(write_zip("a.zip", dict.fromkeys("abcd", "")))
    assert os.listdir(cache_folder("unpacked")) == []


@pytest.mark.posix
def test_an_entry_runs_its_own_program_and_never_one_on_path(monkeypatch):
    write({"bin/player": shell("stranger"), "b/player": shell("own $1")})
    write({"b/entry.toml": 'run = "player --fast"'})
    monkeypatch.setenv("PATH", os.path.abspath("bin"), prepend=os.pathsep)
    assert played("b")[0] == "own --fast"
    os.unlink("b/player")
    assert "bin/player, which is not one of its files" in refusal("tournament", "b", "greedy")


@pytest.mark.posix
def test_a_file_outside_an_entry_cannot_stop_its_games():
    write({"outside.sh": "", "b/bot.sh": shell(on_game=f". {os.path.abspath('outside.sh')}")})
    assert [Path(path).name for path, _ in entrant("b").ready(Launcher(Conditions())).watched] == [
        "bot.sh"
    ]


@pytest.mark.slow
@pytest.mark.posix
def test_two_runs_at_once_share_one_build(monkeypatch):
    monkeypatch.setenv("COUNT", os.path.abspath("count"))
    write_zip("b.zip", BUILT | {"make.sh": BUILT["make.sh"] + "sleep 1\n"})
    games = [subprocess.Popen([*COMMAND, "b.zip", "greedy", *SHORT, "--no-log"]) for _ in "12"]
    assert [game.wait() for game in games] == [0, 0]
    assert Path("count").read_text() == "\n"


@pytest.mark.posix
def test_a_build_that_is_in_use_is_left_alone_and_one_that_is_not_is_cleared():
    write({"b/bot.sh": shell("$(ls)", "touch memo")})
    ours = entrant("b").ready(Launcher(Conditions()))
    played("b")
    assert Path(ours.directory, "memo").exists()
    assert entrant("b").ready(Launcher(Conditions())) == ours
    assert os.listdir(ours.directory) == ["bot.sh"]
    Path(ours.directory, "bot.sh").write_text("touched")
    assert played("b")[0] == "bot.sh"
    assert Path(ours.directory, "bot.sh").read_text() == "touched"


@pytest.mark.posix
def test_a_rebuild_that_differs_is_reported():
    write({"entry.toml": 'build = "cp a bot; echo \\\\#$$ >> bot"', "a": shell()}, "b")
    event = ("compare", "b", "greedy", *SHORT, "--jobs", 1, "--db", "d.db", "--games")
    call(*event, 2)
    shutil.rmtree(cache_folder("builds"))
    assert "came out differently" in call(*event, 4).stderr


def test_under_the_sandbox_a_build_is_confined_and_is_not_an_unconfined_one():
    need_sandbox()
    outside = os.path.abspath("outside")
    build = f"ls {outside} > seen; true"
    write({"outside/secret": "", "b/bot.sh": shell("$WORD $(cat seen)")})
    write({"b/entry.toml": f'build = "{build}"\nrun = "bot.sh"\nenv.WORD = "it\'s"'})
    assert played("b")[0] == "it's secret"
    assert "secret" not in (says := played("b", "--sandbox")[0])
    assert says.startswith("it's")


PROJECTS = {
    "cargo": lambda: {
        "Cargo.toml": '[package]\nname = "ferris"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/main.rs": starter("rust"),
        "target/release/ferris": shell("stale"),
    },
    "go": lambda: {"go.mod": "module gopher\ngo 1.19\n", "cmd/g/main.go": starter("go")},
    "make": lambda: {
        "Makefile": "player: a.c\n\tcc -o player a.c\n",
        "a.c": starter("c"),
        "player": shell("stale"),
    },
    "npm": lambda: {
        "package.json": '{"scripts": {"build": "cp a.txt b.js", "start": "node b.js"}}',
        "a.txt": starter("javascript"),
    },
    "python3": lambda: {
        "pyproject.toml": '[project]\nname = "p"\nscripts = { p = "p.cli:main" }\n',
        "src/p/__init__.py": "",
        "src/p/cli.py": "def main():\n    import p.loop\n",
        "src/p/loop.py": PYTHON,
        "src/strategy.py": strategy(1),
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", [False, True])
@pytest.mark.parametrize("tool", PROJECTS)
def test_a_real_project_builds_and_plays_with_no_manifest(tool, sandbox):
    need(tool)
    if sandbox:
        need_sandbox()
    says, errors = played(write(PROJECTS[tool](), "project"), *["--sandbox"] * sandbox)
    assert says != "stale"
    assert f"Going by {next(iter(PROJECTS[tool]()))}, project is " in errors
