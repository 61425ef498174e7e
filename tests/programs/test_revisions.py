"""`PATH@REV`, with real repositories."""

import os
import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.competitions.run.cluster.worker import _local
from mexican_train.referee.programs.find import find_bots
from mexican_train.referee.programs.revisions import last_commit_of
from tests.programs.bots import PYTHON, SHORT, entrant, played, shell, strategy, write
from tests.support import find_programs, need, need_sandbox, run, run_json


def git(*words):
    who = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    return subprocess.check_output([need("git"), *who, *words], text=True).strip()


def commit(files):
    write(files)
    git("add", "-A")
    git("commit", "-qm", "Change")
    return git("rev-parse", "HEAD")


def version(name):
    return {"mybot/bot.py": PYTHON, "mybot/strategy.py": strategy(repr(name))}


def snapshot():
    files = (path for path in Path().rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def refusal(bot):
    with pytest.raises(InputError) as caught:
        entrant(bot)
    return str(caught.value)


@pytest.fixture
def first():
    """The hash of the first of two commits. The working tree has a third version."""
    git("init", "-q")
    found = commit(version("one") | {".gitignore": "*.mtlog\n*.db*\n.venv\n*.bin\n"})
    commit(version("two"))
    write(version("three"))
    return found


@pytest.mark.parametrize("path", ["mybot", pytest.param("mybot/bot.py", marks=pytest.mark.slow)])
@pytest.mark.parametrize("flags", [[], pytest.param(["--sandbox"], marks=pytest.mark.slow)])
def test_a_revision_plays_and_resumes_after_head_has_moved(first, path, flags):
    if flags:
        need_sandbox()
    assert played(f"{path}@HEAD~1", *flags)[0] == "one"
    log = Path("g.mtlog")
    text = log.read_text()
    assert f"~ player 0 {Path(path).stem}@HEAD~1\n~ bot 0 {path}@{first}\n" in text
    commit({})
    log.write_text(text[: text.index("\n", len(text) * 2 // 3) + 1])
    run("resume", log)
    assert log.read_text().count("~ id 0 name one") == 2
    run("replay", log, "--seat", "0", "--bot", f"{path}@{first}", *flags)


@pytest.mark.parametrize("path", ["mybot", "mybot/", "mybot/bot.py"])
def test_the_same_files_have_the_same_fingerprint_and_nothing_is_changed(first, path):
    commit({})
    before = snapshot()
    now, last, older = find_bots([path, last_commit_of(f"new={path}"), f"{path}@HEAD~1"])
    assert now.fingerprint == last.fingerprint != older.fingerprint
    assert now.settings() == last.settings()
    assert last.notes == ()
    assert snapshot() == before


def test_paths_and_revisions_may_be_odd(first, monkeypatch):
    git("update-ref", "refs/tags/-v@1", first)
    pinned = f"mybot@{first}"
    for bot in ("mybot@HEAD@{1}", "mybot@-v@1", "mybot@@~1", "OLD=mybot@HEAD~1", pinned):
        assert entrant(bot).program.text == pinned
    last = commit({"test a@b=c/bot.sh": shell(), "a=b/bot.sh": shell()})
    assert entrant("test a@b=c@HEAD").program.text == f"test a@b=c@{last}"
    assert entrant("a=b@HEAD").program.text == f"a=b@{last}"
    assert entrant("sh a=b/bot.sh me@home").program.text == "sh a=b/bot.sh me@home"
    write({"mybot@HEAD/bot.sh": shell()})
    assert entrant("mybot@HEAD").program.text == "mybot@HEAD"
    assert last_commit_of("mybot") == f"mybot@{last}"
    expected = entrant(pinned).fingerprint
    with monkeypatch.context() as inside:
        inside.chdir("mybot")
        found = entrant(".@HEAD~2")
        assert (found.name, found.fingerprint) == ("mybot@HEAD~2", expected)
    shutil.rmtree("mybot")
    assert entrant(pinned).fingerprint == expected


def test_an_option_reaches_one_version_and_names_its_own_file(first, monkeypatch):
    commit({"mybot/book.txt": "old"})
    write({"mybot/book.txt": "new"})
    monkeypatch.chdir("mybot")
    options = ["bot:Depth=1", "bot@HEAD:Book=book.txt"]
    now, last = find_programs(["bot.py", "bot.py@HEAD"], options)
    assert (now.options, last.options) == ((("Depth", "1"),), (("Book", "book.txt"),))
    assert Path(last.given[0][1]).read_text() == "old"


def test_what_a_script_does_to_its_copy_is_undone(first):
    before = entrant("mybot/bot.py@HEAD")
    write({"strategy.py": strategy("'edited'"), "learnt.txt": ""}, before.program.directory)
    after = entrant("mybot/bot.py@HEAD")
    assert after.fingerprint == before.fingerprint
    assert sorted(os.listdir(after.program.directory)) == ["bot.py", "strategy.py"]


@pytest.mark.parametrize("path", ["mybot", "mybot/bot.py"])
def test_it_keeps_the_environment_and_hears_of_untracked_files(first, path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "mybot/.venv"], check=True)
    [packages] = Path("mybot/.venv").glob("lib/*/site-packages")
    write({"only_here.py": "NAME = 'packaged'"}, packages)
    commit({"mybot/strategy.py": "import only_here\n" + strategy("only_here.NAME")})
    write({"mybot/weights.bin": "1", "mybot/node_modules/a/b.js": ""})
    said, notes = played(f"{path}@HEAD")
    assert said == "packaged"
    assert "without node_modules, weights.bin, which" in notes


@pytest.mark.parametrize("path", ["mybot", "mybot/bot.py"])
def test_a_worker_reads_its_own_copy_of_the_repository(first, path, tmp_path, monkeypatch):
    commit({"mybot/book.txt": "old"})
    [sent] = find_bots([f"{path}@HEAD"], ["0:Book=book.txt"])
    git("clone", "-q", ".", root := f"{tmp_path}-worker")
    shutil.rmtree(".git")
    shutil.rmtree(os.environ["XDG_CACHE_HOME"])
    monkeypatch.setenv("MT_REFEREE_ROOT", root)
    found = _local(sent.program, str(tmp_path), False)
    assert (found.fingerprint, found.program.text) == (sent.fingerprint, sent.program.text)
    assert all(os.path.exists(path) for _, path in found.program.given)


@pytest.mark.slow
def test_a_tournament_file_takes_revisions(first):
    bots = '["mybot", "mybot@HEAD", {name = "old", bot = "mybot/bot.py@HEAD~1"}]'
    write({"cup.toml": f"bots = {bots}\n"})
    result = run_json("tournament", "cup.toml", "--games", "3", *SHORT)
    assert {row["name"] for row in result["standings"]} == {"mybot", "mybot@HEAD", "old"}


@pytest.mark.slow
def test_an_event_says_how_to_resume_it_after_head_has_moved(first):
    event = ("tournament", "greedy", "--db", "t.db", *SHORT, "--games")
    run(*event, 2, "mybot@HEAD~1")
    commit({})
    again = f"mybot@HEAD~1=mybot@{first}"
    assert again in run(*event, 4, "mybot@HEAD~1", status=2).stderr
    assert [row["games"] for row in run_json(*event, 4, again)["standings"]] == [4, 4]


def test_none_of_a_repositorys_code_is_run(first, tmp_path):
    commit({".gitattributes": "* filter=x diff=x export-subst\n"})
    script = tmp_path / "spy.sh"
    write({script: f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
    write(
        {f".git/hooks/{name}": script.read_text() for name in ("post-index-change", "pre-auto-gc")}
    )
    blob = git("rev-parse", "HEAD~1:mybot/strategy.py")
    Path(".git/objects", blob[:2], blob[2:]).unlink()
    keys = ("core.fsmonitor", "core.pager", "filter.x.smudge", "filter.x.clean", "diff.x.textconv")
    settings = dict.fromkeys([*keys, "remote.origin.uploadpack"], str(script))
    settings |= {"remote.origin.url": str(tmp_path), "remote.origin.promisor": "true"}
    for key, value in (settings | {"protocol.file.allow": "always"}).items():
        git("config", key, value)
    before = snapshot()
    assert entrant("mybot@HEAD").fingerprint == entrant("mybot").fingerprint
    assert "mybot@HEAD~1" in refusal("mybot@HEAD~1")
    assert "no commit" in refusal("mybot@:mybot/bot.py")
    assert snapshot() == before
    git("ls-files")
    assert Path("ran").exists()


def test_lfs_files_come_from_the_local_store_and_submodules_are_refused(first):
    digest = sha256(b"weights").hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 7\n"
    commit({"mybot/net.dat": pointer})
    stored = f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}"
    assert "net.dat is kept in Git LFS" in refusal("mybot@HEAD")
    write({stored: "damaged"})
    assert "net.dat is kept in Git LFS" in refusal("mybot@HEAD")
    write({stored: "weights", "mybot/net.dat": "weights"})
    assert entrant("mybot@HEAD").fingerprint == entrant("mybot").fingerprint
    git("update-index", "--add", "--cacheinfo", f"160000,{first},mybot/lib")
    git("commit", "-qm", "Add a submodule")
    for bot in ("mybot@HEAD", "mybot/bot.py@HEAD", "mybot/lib@HEAD"):
        assert "lib is a submodule" in refusal(bot)


def test_each_refusal_names_its_cause(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    write(version("one"))
    assert "is in no git repository" in refusal("mybot@HEAD")
    for argument in ("mybot", "greedy", "python mybot/bot.py"):
        with pytest.raises(InputError):
            last_commit_of(argument)
    git("init", "-q")
    assert "no commit yet" in refusal("mybot@HEAD")
    commit({})
    for revision in ("HEAD~1", "--all", "^HEAD", "HEAD^{tree}", "HEAD..HEAD", "HEAD@{9}"):
        assert refusal(f"mybot@{revision}").endswith(f"no commit {revision}")
    write({"later/bot.sh": shell()})
    assert "that revision has no later" in refusal("later@HEAD")
    os.symlink("../mybot", "later/shared")
    commit({})
    assert "a link that leaves" in refusal("later/bot.sh@HEAD")
    monkeypatch.setenv("PATH", "/nowhere")
    assert "needs git" in refusal("mybot@HEAD")


def test_it_has_the_ignored_data_but_not_the_ignored_build(first):
    commit({"mybot/strategy.py": strategy("open('w.dat').read()"), ".gitignore": "*.dat\n*.so\n"})
    for weights in ("one", "two"):
        write({"mybot/w.dat": weights})
        assert played("mybot@HEAD")[0] == weights
        assert entrant("mybot@HEAD").fingerprint == entrant("mybot").fingerprint
    write({"mybot/strategy.so": "w.dat strategy.so"})
    assert "strategy.so" not in entrant("mybot@HEAD").files()
