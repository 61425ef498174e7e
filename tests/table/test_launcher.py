"""One launcher's sandbox holds for the builds and for the bots; and a game's terms."""

from pathlib import Path

import pytest

from mexican_train.engine.rules import make_rules
from mexican_train.engine.view import Clock
from mexican_train.protocol.transcript import FaultPolicy
from mexican_train.referee.common.game_options import Terms
from mexican_train.referee.programs.find import find_bots
from mexican_train.referee.sandbox.settings import SandboxSettings
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.seating import Launcher
from tests.support import need_sandbox

BOT = """\
while read -r word rest; do case $word in
  mti) echo "option name Built type string default $(cat seen)"
       echo "option name Run type string default $(cat {secret} || echo nothing)"
       echo mtiok ;;
  isready) echo readyok ;;
esac; done
"""


@pytest.mark.parametrize(("sandbox", "seen"), [(None, "secret"), (SandboxSettings(), "nothing")])
@pytest.mark.posix
def test_a_build_and_its_bot_are_confined_alike(sandbox, seen):
    if sandbox:
        need_sandbox()
    secret = Path("seed.txt").resolve()
    secret.write_text("secret\n")
    Path("ann").mkdir()
    Path("ann/bot.sh").write_text(BOT.format(secret=secret))
    Path("ann/entry.toml").write_text(
        f'build = "(cat {secret} || echo nothing) > seen"\nrun = "sh bot.sh"\n'
    )
    launcher = Launcher(Conditions(sandbox), [str(secret)])
    [program] = launcher.build(find_bots(["ann"]))
    options = launcher.seating([program]).options_of(program)
    assert [option.default for option in options] == [seen, seen]


@pytest.mark.parametrize(
    "change",
    [{"rules": make_rules(3)}, {"clock": Clock(5)}, {"on_fault": FaultPolicy.ABORT}, {"margin": 1}],
)
def test_a_header_states_each_of_the_terms(change):
    usual = Terms(make_rules(2))
    header = usual._replace(**change).header("s", (), {})
    assert usual._replace(**change).are_those_of(header._replace(version=1))
    assert not usual.are_those_of(header)
