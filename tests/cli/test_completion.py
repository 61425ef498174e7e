"""Tab in a real bash, at a terminal."""

import os
import shlex

import pytest

from tests.support import COMMAND, WINDOWS, need

if not WINDOWS:
    import pexpect

pytestmark = [pytest.mark.linux, pytest.mark.slow]

# What is typed before Tab, and the line after it.
LINES = {
    "tourn": "tournament ",
    "contest ver": "contest verify ",
    "gree": "greedy ",
    "--wat": "--watch ",
    "greedy plann": "greedy planner ",
    "greedy planner --movet": "greedy planner --movetime ",
    "compare champ": "compare champion ",
    "my_": "my_bot.py ",
    "greedy ./my_": "greedy ./my_bot.py ",
    "greedy ann=my_": "greedy ann=my_bot.py ",
    "greedy entr": "greedy entries/",
    "bo": "bot",  # the command `bots`, or bot.py
    "replay a": "replay a\\ game.mtlog ",
    "contest verify res": "contest verify results.db ",
    "rules --rules mexi": "rules --rules mexicantrain-com ",
    "rules --rules=hou": "rules --rules=house.toml ",
    "rules --rules=war": "rules --rules=warp12 ",
    "greedy greedy --rule after": "greedy greedy --rule after_double=",
    "rules --rule after_double=any": "rules --rule after_double=anywhere ",
    "rules --rule=draws=o": "rules --rule=draws=once ",
    "play --on-fault forf": "play --on-fault forfeit ",
    "new-bot pyt": "new-bot python ",
}


def test_tab_in_bash(tmp_path):
    for name in ("my_bot.py", "bot.py", "a game.mtlog", "house.toml", "results.db"):
        (tmp_path / name).touch()
    (tmp_path / "entries").mkdir()
    (folder := tmp_path / ".bin").mkdir()
    (folder / "mt-referee").write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    (folder / "mt-referee").chmod(0o755)
    settings = {"PATH": f"{folder}:{os.environ['PATH']}", "TERM": "dumb", "INPUTRC": os.devnull}
    settings["HISTFILE"] = os.devnull
    bash = pexpect.spawn(
        need("bash"), ["--norc"], env=os.environ | settings, encoding="utf-8", timeout=60
    )
    try:
        bash.sendline('eval "$(_MT_REFEREE_COMPLETE=bash_source mt-referee)"')
        # Ctrl-T prints the line as it stands, and clears it.
        bash.sendline("""bind -x '"\\C-t": echo "<""<$READLINE_LINE>"">"; READLINE_LINE='""")
        bash.sendline('echo "rea""dy"')
        bash.expect("ready")
        completed = {}
        for typed in LINES:
            bash.send(f"mt-referee {typed}\t\x14")
            bash.expect("<<mt-referee (.*?)>>")
            completed[typed] = bash.match[1]
    finally:
        bash.close(force=True)
    assert completed == LINES
