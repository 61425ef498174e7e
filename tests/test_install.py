"""A wheel, an sdist and a git URL each give a command that works outside the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, need, run_json

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

GAME = ["planner", "greedy", "random", "--seed", "s", "--movetime", "60000"]
CLEAN = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
# Optimising only makes the build slow.
QUICK = CLEAN | {"CFLAGS": "-O0"}


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """A repository of the files that git would keep, as they are now."""
    need("git")
    source = tmp_path / "source"
    listing = call("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT)
    for name in filter(None, listing.split("\0")):
        if (ROOT / name).exists():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, source / name)
    call("git", "init", "-q", cwd=source)
    call("git", "add", ".", cwd=source)
    call("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-qm", "test", cwd=source)
    return source


@pytest.mark.parametrize("form", ["wheel", "sdist", "git", "git without a compiler"])
def test_install(tmp_path, source, form):
    environment = QUICK | {"CC": "/no/such/compiler"} if "without" in form else QUICK
    if form.startswith("git"):
        package = f"git+{source.as_uri()}"
    else:
        need("cc")
        call(sys.executable, "-m", "build", f"--{form}", "-o", "dist", source, env=environment)
        (package,) = (tmp_path / "dist").iterdir()
    call(sys.executable, "-m", "venv", "venv", env=CLEAN)
    call("venv/bin/pip", "install", package, env=environment)
    shutil.rmtree(source)

    def installed(*arguments):
        return call(tmp_path / "venv/bin/mt-referee", *arguments, env=CLEAN)

    assert ("(uncompiled" if "without" in form else "(compiled") in installed("--version")
    played = json.loads(installed(*GAME, "--log", "g.mtlog", "--json"))
    assert played["digest"] == run_json(*GAME)["digest"]
    assert json.loads(installed("replay", "g.mtlog", "--json"))["verified"]
    installed("view", "g.mtlog", "-o", "g.html")
    installed("new-bot", "python", "mine")
    assert "<script" in (tmp_path / "g.html").read_text()
    packages = call(
        "venv/bin/python", "-c", "import site; print(site.getsitepackages()[0])"
    ).strip()
    assert not {"engine", "protocol", "referee", "bots", "library"} & set(os.listdir(packages))
