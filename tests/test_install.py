"""Every way to install gives a command that works, and `make dev` runs the source in place."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import tarfile
import zipfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import jedi
import pytest

from tests.support import ROOT, in_venv, need, run_json

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

LAYERS = ("engine", "protocol", "bots", "referee")
GAME = ["planner", "greedy", "random", "--seed", "s", "--movetime", "60000"]
INHERITED = ("PYTHONPATH", "PYTHON", "MAKEFLAGS", "MT_REFEREE_UNCOMPILED")
# Bytecode for the dependencies, and optimised C, only make an install slow.
CLEAN = {key: value for key, value in os.environ.items() if key not in INHERITED}
CLEAN |= {"PIP_COMPILE": "0", "CFLAGS": "-O0"}
UNCOMPILED = CLEAN | {"MT_REFEREE_UNCOMPILED": "1"}


def call(*command, env=UNCOMPILED, status=0, **options):
    words = list(map(str, command))
    done = subprocess.run(words, capture_output=True, text=True, env=env, **options)
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout + done.stderr if status else done.stdout


def make(folder, *words, **options):
    need("make")
    return call("make", "-C", folder, f"PYTHON={sys.executable}", *words, **options)


def stand_in(script):
    """The argument with which make takes a shell script for its Python."""
    python = Path("python").absolute()
    python.write_text(f"#!/bin/sh\n{script}\n")
    python.chmod(0o755)
    return f"PYTHON={python}"


def build(source, form, **options):
    shutil.rmtree("dist", ignore_errors=True)
    call(sys.executable, "-m", "build", f"--{form}", "-o", "dist", source, **options)
    (package,) = Path("dist").iterdir()
    return package


@pytest.fixture
def source(tmp_path):
    """A repository of the files and links that git would keep, as they are now."""
    need("git")
    source = tmp_path / "source"
    listing = call("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT)
    for name in filter(None, listing.split("\0")):
        if (ROOT / name).exists():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, source / name, follow_symlinks=False)
    call("git", "init", "-q", cwd=source)
    call("git", "add", ".", cwd=source)
    call("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-qm", "test", cwd=source)
    return source


@pytest.fixture
def without_links(tmp_path, source):
    """A checkout in which git wrote each link as a text file, as it does on Windows."""
    checkout = tmp_path / "checkout"
    call("git", "clone", "-q", "-c", "core.symlinks=false", source, checkout)
    assert (checkout / "src/mexican_train/engine").read_text() == "../../engine"
    return checkout


@pytest.fixture
def light(source):
    """The source without the dependencies that one game does not need and that install slowly."""
    project = source / "pyproject.toml"
    project.write_text(re.sub(r'(?m)^    "(choix|numpy)\W.*\n', "", project.read_text()))
    return source


def install_and_use(package, source, kind, env):
    call(sys.executable, "-m", "venv", "venv")
    call(in_venv("venv", "pip"), "install", package, env=env)
    source.rename(source.with_name("gone"))

    def installed(*arguments):
        return call(in_venv("venv", "mt-referee"), *arguments)

    assert f"({kind}" in installed("--version")
    played = json.loads(installed(*GAME, "--log", "g.mtlog", "--json"))
    assert played["digest"] == run_json(*GAME)["digest"]
    assert json.loads(installed("replay", "g.mtlog", "--json"))["verified"]
    installed("view", "g.mtlog", "-o", "g.html")
    named = json.loads(installed("rules", "--rules", "mexicantrain-com", "--json"))
    assert named["rules"]["after_double"] == "doubles"
    installed("new-bot", "python", "mine")
    assert "<script" in Path("g.html").read_text("utf-8")
    (packages,) = Path("venv").rglob("site-packages")
    assert not {*LAYERS, "src"} & set(os.listdir(packages))


def test_a_compiled_wheel_has_nothing_from_an_earlier_build(source):
    need("cc")
    (source / "bots/deleted.py").write_text("")
    (source / "bots/replaced.py").write_text("OLD = 1\n")
    build(source, "wheel")
    (source / "bots/deleted.py").unlink()
    (source / "bots/replaced.py").write_text("NEW = 1\n")
    os.utime(source / "bots/replaced.py", (1e9, 1e9))  # As when an older file is moved over it.
    (built,) = source.glob("build/lib*/mexican_train")
    (unpacked,) = source.glob("build/bdist.*")
    staged = source / "build/cython/mexican_train/bots/deleted.pxd"
    once_compiled = built / f"bots/deleted{EXTENSION_SUFFIXES[0]}"
    for leftover in (once_compiled, staged, unpacked / "wheel/mexican_train/deleted.py"):
        leftover.parent.mkdir(parents=True, exist_ok=True)
        leftover.touch()

    package = build(source, "wheel", env=CLEAN)
    with zipfile.ZipFile(package) as wheel:
        assert [name for name in wheel.namelist() if "deleted" in name] == []
        assert wheel.read("mexican_train/bots/replaced.py") == b"NEW = 1\n"
    assert not staged.exists()
    install_and_use(package, source, "compiled", CLEAN)


def test_a_change_to_the_engines_layout_has_every_module_translated_again(source, monkeypatch):
    monkeypatch.chdir(source)
    monkeypatch.setattr("setuptools.setup", lambda **_: None)
    stage = runpy.run_path("setup.py")["stage"]
    stage()
    translation = Path("build/cython/mexican_train/protocol/parser.c")
    translation.touch()
    for changed, is_kept in ("bots/chains.pxd", True), ("engine/board.pxd", False):
        Path(changed).write_text(Path(changed).read_text() + "\n")
        stage()
        assert translation.exists() == is_kept


def test_an_sdist_holds_each_file_once_and_compiles(source):
    need("cc")
    package = build(source, "sdist")
    with tarfile.open(package) as archive:
        names = [each.name.partition("/")[2] for each in archive if not each.isdir()]
    kept = call("git", "ls-files", "-z", *LAYERS, "src", cwd=source).split("\0")
    assert sorted(name for name in names if name.split("/")[0] in (*LAYERS, "src")) == sorted(
        name for name in kept if (source / name).is_file()
    )
    install_and_use(package, source, "compiled", CLEAN)


def test_a_git_url_installs_without_a_compiler(source):
    environment = CLEAN | {"CC": "/no/such/compiler"}
    install_and_use(f"git+{source.as_uri()}", source, "uncompiled", environment)


def test_a_checkout_without_links_installs(without_links):
    install_and_use(without_links, without_links, "uncompiled", UNCOMPILED)


def test_an_editable_install_restores_the_links(without_links):
    call(sys.executable, "-m", "venv", "venv")
    call(in_venv("venv", "pip"), "install", "--no-deps", "--editable", without_links)
    found = call(
        in_venv("venv", "python"), "-c", "import mexican_train.engine as e; print(e.__file__)"
    )
    assert Path(found.strip()).resolve() == without_links / "engine/__init__.py"
    assert call("git", "status", "--porcelain", cwd=without_links) == ""


@pytest.mark.posix
def test_make_dev_runs_the_source_in_place(source):
    make(source, "dev", env=CLEAN)
    tools = source / ".venv-dev/bin"
    assert "(uncompiled" in call(tools / "mt-referee", "--version")
    assert call("git", "status", "--porcelain", cwd=source) == ""

    (source / "engine/added.py").write_text('def word() -> str:\n    return "edited"\n')
    line = "from mexican_train.engine.added import word"
    edited = source / "referee/__init__.py"
    edited.write_text(f"{edited.read_text()}\n{line}\nVERSION = word()\nWRONG: int = word()\n")
    (source / "tests/test_added.py").write_text(f"{line}\ndef test(): assert word() == 'edited'\n")

    project = jedi.Project(source, environment_path=tools.parent)
    script = jedi.Script(line, path=source / "referee/new.py", project=project)
    (definition,) = script.goto(1, len(line), follow_imports=True)
    assert definition.module_path.resolve() == source / "engine/added.py"
    assert "edited" in call(tools / "mt-referee", "--version")
    assert "1 passed" in call(tools / "pytest", "tests/test_added.py", cwd=source)
    assert 'expression has type "str"' in call(tools / "mypy", cwd=source, status=1)
    assert "pip" not in make(source, "dev")


def empty(venv):
    shutil.rmtree(venv)
    venv.mkdir()


def without_pip(venv):
    shutil.rmtree(next(venv.glob("lib/*/site-packages/pip")))


def half_installed(venv):
    """pip would take click for installed, since its metadata is there."""
    shutil.rmtree(next(venv.glob("lib/*/site-packages/click")))
    (venv / "installed").unlink()


def of_a_python_that_is_gone(venv):
    for python in venv.glob("bin/python*"):
        python.unlink()
        python.symlink_to("/no/such/python")


def of_another_python(venv):
    (venv / "made").write_text(f"{venv} 3.9.2\n")


def moved(venv):
    return venv.parent.rename(venv.parent.with_name("moved"))


@pytest.mark.posix
def test_make_play_recovers_from_a_broken_environment(light):
    assert "Winner" in make(light, "play")
    whole = shutil.copytree(light / ".venv", "whole", symlinks=True)
    # This Python cannot make environments, so it shows make's decision without a slow install.
    python = stand_in(f'[ "$1" = -c ] && exec "{sys.executable}" "$@"')
    assert "Winner" in make(light, "play", python)
    damages = (empty, without_pip, half_installed, of_a_python_that_is_gone, of_another_python)
    for damage in (*damages, moved):
        light = damage(light / ".venv") or light
        assert "Making a fresh .venv" in make(light, "play", python, status=2), damage.__name__
        shutil.rmtree(light / ".venv")
        shutil.copytree(whole, light / ".venv", symlinks=True)
    for damage in damages[1:]:
        damage(light / ".venv")
    assert "Winner" in make(light, "play")


@pytest.mark.posix
def test_make_installs_again_only_when_the_source_has_changed(light):
    (light / "bots/before.py").write_text("")
    make(light, "install")
    assert "Installing" not in make(light, "install")
    (light / "bots/before.py").rename(light / "bots/after.py")
    assert "fresh" not in make(light, "install")
    (bots,) = light.glob(".venv/lib/*/site-packages/mexican_train/bots")
    assert {"before.py", "after.py"} & set(os.listdir(bots)) == {"after.py"}


@pytest.mark.parametrize(
    ("script", "advice"), [("exit 1", "Python 3.11 or later"), ('[ "$1" = -c ]', "python3-venv")]
)
@pytest.mark.posix
def test_make_says_what_an_unfit_python_lacks(source, script, advice):
    assert advice in make(source, "play", stand_in(script), status=2)
