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
    "compare": f"{ROOMY} --seed 1 --games 200 --jobs 1",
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


def follow_the_guide(*, measuring):
    """The output of each command, by its line."""
    outputs = {}
    for language, text in blocks(GUIDE):
        if language == "python":
            bot = Path("mybot/bot.py")
            before, _, rest = bot.read_text().partition("def choose(")
            bot.write_text(before + text + rest[rest.index("\n\ndef ") :])
        elif measuring or " compare " not in text:
            outputs |= {line: shell(line) for line in text.splitlines()}
    return outputs


def test_the_guide_leads_to_a_sound_bot_that_can_be_debugged():
    outputs = follow_the_guide(measuring=False)
    assert "passed all" in outputs["mt-referee check mybot"]
    assert "string chain" in outputs["mt-referee replay second.mtlog --at 1:7 --seat 0"]
    assert "is not legal" in outputs["mt-referee replay second.mtlog --at 1:7 --why 12-12@m"]
    answers = outputs["python3 mybot/bot.py < seat0.txt"].count("bestmove")
    assert answers == Path("second.mtlog").read_text().count("~ asked 0 ") > 0
    assert Path("second.html").exists()


@pytest.mark.slow
def test_the_guides_bot_beats_greedy_and_the_starter():
    outputs = follow_the_guide(measuring=True)
    verdicts = [output for line, output in outputs.items() if " compare " in line]
    assert len(verdicts) == 2
    assert all("Verdict: better" in verdict for verdict in verdicts)


def test_the_guide_lists_every_check_and_language():
    for each in (*CHECKS, *LANGUAGES):
        assert f"`{each.name}`" in GUIDE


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
