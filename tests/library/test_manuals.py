"""Follows docs/writing-a-bot.md and docs/library.md as a reader does."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from mexican_train.referee.workbench.checklist import CHECKS
from mexican_train.referee.workbench.languages import LANGUAGES
from tests.support import COMMAND, ROOT, WINDOWS, command_line

GUIDE = (ROOT / "docs/writing-a-bot.md").read_text("utf-8")
LIBRARY = (ROOT / "docs/library.md").read_text("utf-8")
# A busy machine must not cause a fault, and chance must not change a verdict.
ROOMY = "--movetime 20000"
ADDED = {
    "check": ROOMY,
    "compare": f"{ROOMY} --games 200 --jobs 1",
    "heavy.py": ROOMY,
    "mybot": ROOMY,
    "planner": ROOMY,
}


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def shell(line):
    command = f"{line} {ADDED.get(line.split()[1], '')}" if line.startswith("mt-referee") else line
    command = re.sub(r"^mt-referee", lambda _: command_line(*COMMAND), command)
    command = re.sub(r"^python3", lambda _: command_line(sys.executable), command)
    if WINDOWS:  # PowerShell knows `cp -r`, but this shell is cmd.
        command = re.sub(r"^cp -r", "xcopy /e /i", command)
    done = subprocess.run(
        command, shell=True, capture_output=True, encoding="utf-8", errors="replace"
    )
    assert done.returncode == 0, (line, done.stdout[-2000:], done.stderr[-2000:])
    return done.stdout


@pytest.mark.slow
def test_the_guide_prints_what_it_shows_and_its_bot_is_better():
    printed = ""
    for language, text in blocks(GUIDE):
        if language == "python":
            bot = Path("mybot/bot.py")
            before, _, rest = bot.read_text().partition("def choose(")
            bot.write_text(before + text + rest[rest.index("\n\ndef ") :])
        elif language == "sh":
            printed = "".join(map(shell, text.splitlines()))
        else:
            assert [line for line in text.splitlines() if line not in printed] == []
    assert printed.count("Verdict: better") == 2
    assert Path("game.html").exists()

    debugging = blocks((ROOT / "docs/debugging.md").read_text("utf-8"))
    (by_hand,) = [text for _, text in debugging if "--wire" in text]
    answers = "".join(map(shell, by_hand.splitlines())).count("bestmove")
    assert answers == Path("game.mtlog").read_text().count("~ asked 0 ") > 0


def test_the_manual_lists_every_check_and_language():
    page = (ROOT / "docs/testing.md").read_text("utf-8")
    assert [each.name for each in CHECKS if f"`{each.name}`" not in page] == []
    assert [each.name for each in LANGUAGES if not re.search(rf"\b{each.name}[` ]", GUIDE)] == []


def test_the_librarys_examples_run():
    outputs = []
    for language, text in blocks(LIBRARY):
        if language == "sh":
            outputs += [shell(line) for line in text.splitlines()]
        elif "serve(heavy)" in text:
            Path("heavy.py").write_text(text)
        else:
            Path("example.py").write_text(text)
            outputs.append(shell("python3 example.py"))
    piped, in_process, search, *_, agreement = outputs
    totals = re.search(r"^Total(.*)", piped, re.MULTILINE)[1].split()
    assert in_process.startswith(f"({', '.join(totals)})")
    assert re.fullmatch(r"\(\d+, \d+\)\n", search)
    assert f"of {Path('choices.jsonl').read_text().count('planner')} choices" in agreement
