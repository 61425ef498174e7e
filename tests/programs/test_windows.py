"""A BOT as it is typed, built and unpacked on Windows."""

import json
import os
import shutil
import stat
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.programs.archives import unpacked_class
from mexican_train.referee.programs.cache import remove
from mexican_train.referee.programs.entries import read_entry
from mexican_train.referee.programs.find import find_bots
from mexican_train.referee.programs.program import hash_file
from mexican_train.referee.programs.sources import Sources
from mexican_train.referee.system import shell
from mexican_train.referee.system.child import CannotRun, Child
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.seating import Launcher
from tests.programs.bots import PYTHON, entrant, played, python, strategy, write
from tests.programs.test_entries import write_tar, write_zip

pytestmark = pytest.mark.wine
windows = pytest.mark.windows
FILES = {
    "bot.py": "import lib.Zeta\nopen('data/b\u00e9.json')\nprint('mtiok')\n",
    "lib/Zeta.py": "",
    "lib0.txt": "0 sorts between the two slashes\r\n",
    "data/b\u00e9.json": "{}",
}
SAYS_ARGUMENTS = {"bot.py": PYTHON, "strategy.py": "import sys\n" + strategy("sys.argv[1:]")}
ECHO = "import json, sys; json.dump(sys.argv[1:], open('said.json', 'w'))"


def said():
    return json.loads(Path("said.json").read_text())


def test_hashes_are_those_that_linux_gave_before_windows_was_supported():
    write(FILES, "b")
    archives = [shutil.make_archive("b", format, "b") for format in ("zip", "gztar")]
    for path in ("b", *archives):
        assert (
            read_entry(path).sha256
            == "cf6634d347bfe19a06bb5ff3ec0cee5e62d3093417b6a9645e3937bb29528f27"
        )
    for bot in (os.path.join("b", "bot.py"), "python3 b/bot.py"):
        assert (
            entrant(bot).fingerprint
            == "79aeaf4f6b79b12ccfb1f4ee88f48237c39ba75e0ddca4b6d5936494f24d54c8"
        )


def test_a_hard_link_in_a_tar_file_is_a_copy():
    links = [(name, tarfile.LNKTYPE, "bot.py") for name in ("a.txt", "b.txt")]
    write_tar("a.tgz", ("bot.py", tarfile.REGTYPE, "x"), *links)
    expected = read_entry(write(dict.fromkeys(["bot.py", "a.txt", "b.txt"], "x"), "b"))
    assert read_entry("a.tgz").files == expected.files


@windows
@pytest.mark.parametrize(
    "bot",
    [
        r"O'Brien\my bots\bot.py",
        r".\o'brien\MY BOTS\BOT.PY",
        r"ann={here}\O'Brien\my bots\bot.py",
        r'''python "O'Brien\my bots\bot.py"''',
        r'''"{python}" "{here}\O'Brien\my bots\Bot.py"''',
        r"python3.exe O'Brien\near\bot.py",
        r"python 'near\bot.py'",
    ],
)
def test_however_a_script_is_typed_it_is_the_same_bot(bot):
    for folder in ("O'Brien/my bots", "O'Brien/near", "near"):
        write(FILES, folder)
    found = entrant(bot.format(here=os.getcwd(), python=sys.executable))
    assert found.fingerprint == entrant("near/bot.py").fingerprint


@windows
def test_a_drive_letter_and_a_last_backslash_are_part_of_a_path():
    folder = os.path.abspath(write(FILES, "my bot")) + "\\"
    write({"book.txt": ""})
    [bot] = find_bots([folder], [f"{folder}:Book={os.path.abspath('book.txt')}"])
    assert (bot.name, bot.entry.recipe.run) == ("my_bot", "./bot.py")
    assert [path for _, path in bot.program.given] == [os.path.abspath("book.txt")]


@windows
def test_a_suffix_may_be_left_out_but_nothing_here_is_run_by_surprise():
    write(dict.fromkeys(["bot.exe", "python.exe", "greedy.exe", "node.cmd", "a.py"], "MZ"))
    write({"bot": b"\x7fELF", "linux": b"\x7fELF"})
    for typed in ("bot", r".\BOT", "bot --fast"):
        assert entrant(typed).program.argv[0] == os.path.abspath("bot.exe")
    assert entrant("greedy").program.description == "built-in greedy"
    assert os.path.dirname(entrant("python a.py").program.argv[0]) != os.getcwd()
    assert shell.find_program("node", ".;;") is None
    with pytest.raises(InputError, match="no program for Windows"):
        entrant("linux")


@windows
def test_the_stores_stub_is_no_python_until_python_is_installed():
    stub = os.path.abspath("WindowsApps/python3.exe")
    write({stub: ""})
    assert shell.find_program("python3", os.path.dirname(stub)) == sys.executable
    os.mkdir("WindowsApps/PythonSoftwareFoundation.Python.3.12_qbz5n2kfra8p0")
    assert shell.find_program("python3", os.path.dirname(stub)) == stub


@windows
@pytest.mark.parametrize("line", ["#!/usr/bin/env python3", "#!/usr/bin/python3.4"])
def test_a_first_line_for_linux_means_our_python(line):
    write({"bot.py": line + "\r\n"})
    assert entrant("bot.py").program.argv[0] == sys.executable


@windows
def test_the_arguments_of_a_batch_file_stay_text():
    write(SAYS_ARGUMENTS | {"run.cmd": f'@"{sys.executable}" "%~dp0bot.py" %*\r\n'}, "a (b) & c")
    words = ["a&echo>oops", "x y", "^|<", "!OS!", "a=b,c", "d e\\"]
    quoted = " ".join(f'"{word}"' for word in words)
    assert played(rf'"a (b) & c\run" {quoted}')[0] == str(words)
    assert not list(Path().rglob("oops"))


@windows
def test_a_manifest_for_linux_builds_in_cmd():
    build = "python3 'make it.py' && ./tools/step.bat && echo done> log.txt"
    files = {"entry.toml": f'build = "{build}"\nrun = "python3 made.py \'a b\'"'}
    files |= {"make it.py": "import shutil; shutil.copy('bot.py', 'made.py')"}
    write(SAYS_ARGUMENTS | files | {"tools/step.bat": "@echo x> step.txt\r\n"}, "b")
    built = entrant("b").ready(Launcher(Conditions())).directory
    assert {"step.txt", "log.txt"} <= set(os.listdir(built))
    assert played("b")[0] == "['a b']"


@windows
@pytest.mark.parametrize(
    ("compiler", "arguments"),
    [
        ("gcc", "-O2 -o bot ./a.c"),
        ("cl", "/nologo /utf-8 /std:c11 -O2 /Fe:bot ./a.c"),
    ],
)
def test_cc_is_whichever_compiler_there_is(compiler, arguments, monkeypatch):
    write({f"my bin/{compiler}.cmd": "@echo %*> bot.exe\r\n", "b/a.c": "int main()"})
    monkeypatch.setenv("PATH", os.path.abspath("my bin"))
    [program] = entrant("b").ready(Launcher(Conditions())).argv
    assert Path(program).read_text().split() == arguments.split()


@windows
@pytest.mark.parametrize(
    "names",
    [
        ["C:x"],
        ["a.py:stream"],
        ["con"],
        ["d/NUL.txt"],
        ["a.py."],
        [".. /x"],
        ["a.py", "A.py"],
        ["lib/a.py", "Lib/b.py"],
    ],
)
def test_an_archive_with_names_that_windows_would_change_is_refused(names):
    with pytest.raises(InputError, match="on this system"):
        read_entry(write_zip("a.zip", dict.fromkeys(["bot.py", *names], "")))


@windows
def test_one_hand_in_cannot_write_in_another_by_the_case_of_its_name():
    folder, refused = unpacked_class(write_zip("a.zip", {"ann/a": "", "ANN/b": ""}), "a.zip")
    assert (os.listdir(f"{folder}/ann"), list(refused)) == (["a"], ["ANN"])


@windows
def test_read_only_and_deep_folders_are_removed():
    write({"a/b/c.txt": ""})
    os.makedirs("\\\\?\\" + os.path.abspath("a") + "\\deeper" * 50)
    os.chmod("a/b/c.txt", stat.S_IREAD)
    remove("a")
    assert os.listdir() == []


def test_an_entry_with_long_paths_is_hashed_and_copied(monkeypatch):
    monkeypatch.setattr(os.path, "realpath", os.path.abspath)  # Wine 8 resolves no long path.
    name = "deeper/" * 40 + "a.txt"
    write({"b/bot.py": python(), shell.long_path(f"b/{name}"): "deep"})
    assert name in read_entry("b").files
    built = entrant("b").ready(Launcher(Conditions())).directory
    assert Path(shell.long_path(f"{built}/{name}")).read_text() == "deep"
    remove("b", built)


def test_an_edit_that_keeps_size_and_time_is_seen():
    write({"w": "1"})
    os.utime("w", (1e9, 1e9))
    time.sleep(0.2)  # The hash of a new file is not remembered.
    before = hash_file(os.path.abspath("w"))
    write({"w": "2"})
    os.utime("w", (1e9, 1e9))
    assert hash_file(os.path.abspath("w")) != before


@windows
def test_a_python_bot_speaks_utf_8(monkeypatch):
    monkeypatch.delenv("PYTHONUTF8", raising=False)
    write({"bot.py": python("a\u2192\u00e9")})
    assert played("bot.py")[0] == "a\u2192\u00e9"


@windows
def test_env_sets_a_variable_though_there_is_no_such_program():
    write({"bot.py": ""})
    assert ("depth", "3") in entrant("env depth=3 python bot.py").program.env


@pytest.mark.parametrize("path", [r"src\bot.py", r"src\main.py", r"a\new.py", r"C:\Users\a.py"])
def test_a_backslash_in_a_manifest_is_named_as_the_cause(path):
    write({"b/bot.py": "", "b/entry.toml": f'run = "python {path}"'})
    with pytest.raises(InputError, match="backslash"):
        read_entry("b")
    for spelled in (f"'{path}'", json.dumps(path)):
        write({"b/entry.toml": f'build = "a\\nb" # "\\b"\nrun = {spelled}'})
        assert read_entry("b").recipe.run == path


@pytest.mark.parametrize(("typed", "near"), [("Txt/bot.py", "Txt/bot.py.txt"), ("Tx/a.py", "Txt")])
def test_a_slip_below_a_folder_with_a_space_gets_the_near_name(typed, near):
    write({"a b/Txt/bot.py.txt": ""})
    with pytest.raises(InputError) as refused:
        entrant(os.path.normpath(f"a b/{typed}"))
    assert "mean " + os.path.normpath(f"a b/{near}") in str(refused.value)


def test_a_script_in_utf_16_is_refused():
    write({"bot.py": python().encode("utf-16")})
    with pytest.raises(InputError, match="UTF-8"):
        entrant("bot.py")


@windows
def test_a_batch_file_that_starts_the_bot_is_what_runs():
    write(SAYS_ARGUMENTS | {"run.bat": '@python "%~dp0bot.py" --deep\r\n', "clean.bat": ""}, "b")
    assert read_entry("b").recipe.run == "./run.bat"


@windows
def test_cmd_works_on_a_share_only_through_a_drive(monkeypatch):
    write({"here/a": ""})
    drive, rest = os.path.splitdrive(os.path.abspath("here"))
    share, build = r"\\host.invalid\share", shell.in_shell("echo x> made")
    with pytest.raises(CannotRun, match="net use"):
        Child(build, share + rest)
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "realpath", lambda path: path.replace(drive.upper(), share))
        child = Child(build, share + rest)
    while child.status() is None:
        time.sleep(0.01)
    child.kill()
    assert os.path.exists("here/made")


@windows
def test_a_program_that_cannot_start_in_a_job_joins_it_before_it_runs(monkeypatch):
    from mexican_train.referee.system.windows import jobs

    def create(*arguments, real=jobs._create):
        if jobs._JOB_LIST in arguments[-1]:
            raise jobs.pywintypes.error(5, "", "Access is denied.")
        return real(*arguments)

    monkeypatch.setattr(jobs, "_create", create)
    child = Child([sys.executable, "-c", "import time; open('ran', 'w'); time.sleep(60)"], ".")
    while not os.path.exists("ran") and child.status() is None:
        time.sleep(0.01)
    assert shell.is_running(child.pid)
    child.kill()
    assert not shell.is_running(child.pid)


@windows
def test_a_url_in_a_bots_code_is_not_taken_for_a_share(monkeypatch):
    write({"bot.py": "URL = 'https://host.invalid/share/a.py'"})
    asked = []
    monkeypatch.setattr(os.path, "isfile", lambda path: asked.append(path) or path == bot)
    sources, bot = Sources(os.getcwd()), os.path.abspath("bot.py")
    sources.add([bot])
    assert sources.code == {bot}
    assert [path for path in (*asked, *sources.spelled) if path[:2] in ("//", "\\\\")] == []


@windows
def test_cmd_reads_a_printed_word_as_it_was(monkeypatch):
    monkeypatch.setenv("PROMPT", "$P$G")
    words = ["a b", "x&echo>oops", "it's", "$(a)", "50%", "a,b", "d e\\", "@a", "", 'py "a b"']
    write({"echo.py": ECHO})
    subprocess.run(" ".join(map(shell.quoted, [sys.executable, "echo.py", *words])), shell=True)
    assert said() == words


@windows
def test_patterns_are_expanded_and_a_quote_lost_to_tab_completion_is_mended():
    code = "from mexican_train.referee.system.shell import arguments\n"
    write({"echo.py": code + ECHO.replace("sys.argv[1:]", "arguments()")})
    write(dict.fromkeys(["a b/x", "c d/x", "g[1]/2.log", "g[1]/1.log"], ""))
    typed = r'".\a b\" n=".\c d\" g[1]\*.log --no-clock * $OS "e f"'
    subprocess.run(f'"{sys.executable}" echo.py {typed}', check=True)
    logs = [r"g[1]\1.log", r"g[1]\2.log"]
    assert said() == [".\\a b\\", "n=.\\c d\\", *logs, "--no-clock", "*", "$OS", "e f"]
    for typed, words in [(r'"new one\" -x', ["new one\\", "-x"]), (r'"5\"" -x', ['5"', "-x"])]:
        subprocess.run(f'"{sys.executable}" echo.py {typed}', check=True)
        assert said() == words
