"""What one platform stored opens on the others.

Python for Windows made samples/windows, under Wine, from BOTs typed with backslashes. Never
regenerate them. The samples that Linux made are in test_stored.py.
"""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest

from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.shell import relative
from tests.contest.bots import write_bot
from tests.contest.commands import call, call_json
from tests.signing.keys import sample_key
from tests.support import run

pytestmark = pytest.mark.wine

TERMS = ("--rule", "rounds=1", "--movetime", 60000, "--seed", "s")
EVENT = ("tournament", "own/bot.py", "./class/ann", "greedy", "--players", 2, "--games", 4, *TERMS)
EVENT += ("--startup-time", 60000, "--jobs", 1, "--no-sandbox")


@pytest.fixture(autouse=True)
def samples():
    shutil.copytree(Path(__file__).parent / "samples/windows", ".", dirs_exist_ok=True)


def digests(path):
    with ResultsFile(path) as results:
        return {game.id: (game.names, game.digest) for game in results.games()}


def test_an_event_resumes_with_its_signature_and_its_folder():
    before = digests("out/cup.db")
    summary = call_json(*EVENT, "--db", "out/cup.db", "--sign", sample_key())
    assert (len(before), summary["games"], summary["due"]) == (3, 4, 0)
    assert before.items() < digests("out/cup.db").items()
    evidence = ("--signer", "organiser.pub", "--entry", "class/ann")
    assert call_json("contest", "verify", "out/cup.db", *evidence)["verified"]


def test_the_same_seed_gives_the_same_schedule_and_games():
    call(*EVENT, "--db", "here.db")
    assert digests("out/cup.db").items() < digests("here.db").items()
    with ResultsFile("out/cup.db") as results:
        assert results.folders() == [os.path.realpath(".")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"], ids=["as written", "by PowerShell"])
def test_a_game_verifies_and_resumes(encoding):
    whole = Path("out/game.mtlog").read_text("utf-8")
    line_end = "\n" if encoding == "utf-8" else "\r\n"
    Path("whole.mtlog").write_text(whole, encoding, newline=line_end)
    call("replay", "whole.mtlog", "--signer", "organiser.pub")
    begun = "".join(whole.splitlines(keepends=True)[:70])
    assert "\ndigest " not in begun
    Path("begun.mtlog").write_text(begun, encoding, newline=line_end)
    run("resume", "begun.mtlog", "own/bot.py", "greedy", "--sign", sample_key())
    resumed = Path("begun.mtlog").read_bytes()
    assert resumed.startswith(begun.encode())
    assert re.search(r"\ndigest \w+\n", whole)[0].encode() in resumed


def test_a_site_has_names_and_links_that_every_platform_takes():
    bots = ("con=greedy", "nul=random", f"aux={write_bot('a')}")
    site = ("--html", os.path.join("my site", "index.html"), "--choices", 0)
    call("tournament", *bots, *TERMS, "--players", 3, "--games", 3, "--jobs", 1, *site)
    pages = list(Path("my site").rglob("*.html"))
    assert sorted(
        re.sub("-[0-9a-f]{12}", "-HASH", relative(str(it), "my site")) for it in pages
    ) == [
        *[f"index-bots/{name}-HASH.html" for name in ("aux", "con", "nul")],
        *[f"index-games/{id}.html" for id in (1, 2, 3)],
        "index.html",
    ]
    for page in pages:
        text = page.read_bytes()
        assert b"\r" not in text
        links = re.findall(r'href="([^"#:]+)[#"]', text.decode())
        assert links
        assert all(
            "\\" not in unquote(it) and (page.parent / unquote(it)).is_file() for it in links
        )


@pytest.mark.windows
def test_folders_on_another_drive_are_kept_whole():
    other = "Y:" if os.getcwd().startswith("X:") else "X:"
    shutil.copy(Path(__file__).parent / "samples/v1/cup.db", "t.db")
    with ResultsFile("t.db", write=True) as results:
        results.set_folders([other + r"\class\bots"])
        assert results.stored("folders") == [other + "/class/bots"]
        assert results.folders() == [other + r"\class\bots"]
