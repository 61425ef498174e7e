"""`check`: each check is proved by a bot that has just that defect."""

import re
import sys
from pathlib import Path

import pytest

from mexican_train.engine.rules import make_rules
from mexican_train.engine.tiles import END
from mexican_train.engine.view import Clock
from mexican_train.protocol.match import Match
from mexican_train.referee.common.game_options import Terms
from mexican_train.referee.system.shell import is_running, split
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.seating import Launcher
from mexican_train.referee.workbench.check import FLOOD_SECTION, CheckReport, check_bot
from mexican_train.referee.workbench.checklist import CHECKS
from tests.support import ROOT, command_line, find_programs, need_sandbox, run, run_json

SPEC = (ROOT / "spec/PROTOCOL.md").read_text("utf-8")
HEADINGS = set(re.findall(r"^#+ (.*)", SPEC, re.MULTILINE))
SEATING = Launcher(Conditions()).seating([])
ROOMY = Clock(20_000)
ROOMY_BANK = Clock(100_000, 20_000)
MINIMAL = """\
while read -r word rest; do case $word in
  mti) echo mtiok ;;
  isready) echo readyok ;;
  go) set -- ${rest#*legal }; echo "bestmove $1" ;;
esac; done
"""


def defective(defect):
    return command_line(sys.executable, "-IS", Path(__file__).parent / "defective.py", defect)


def check(defect, clock=ROOMY, **arguments):
    seating, terms = SEATING._replace(**arguments), Terms(make_rules(2), clock)
    checks = check_bot(*find_programs([defective(defect)]), seating, terms)
    return CheckReport(tuple(checks))


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


DEFECTS = [
    ("crashes-at-once", ["handshake"]),
    ("illegal", ["classic"]),
    slow("unreadable", ["classic"]),
    slow("floods", ["classic"]),
    slow("no-hunt", ["hub"]),
    ("end-is-a-tile", ["hub", "opening-chains"]),
    slow("blank-is-zero", ["house-rules"]),
    ("needs-two-moves", ["announce"]),
    slow("third-seat", ["two-seats"]),
    slow("seven-seats", ["eight-seats"]),
    slow("thirteen-numbers", ["large-sets"]),
    slow("strict-lines", ["unknown-lines"]),
    ("legal-by-place", ["unknown-keys"]),
    slow("needs-bank", ["movetime"]),
    slow("needs-movetime", ["time-bank"]),
    slow("one-game", ["several-games"]),
    slow("stop-is-quit", ["stop"]),
    ("counts-ids", ["restart"]),
    slow("hangs-on-quit", ["quit"]),
    slow("waits-after-input", ["end-of-input"]),
    slow("too-slow-for-movetime", ["movetime"]),
]


@pytest.mark.parametrize(("defect", "names"), DEFECTS)
def test_a_defect_fails_only_its_check(defect, names):
    clock = {"needs-bank": ROOMY_BANK, "too-slow-for-movetime": Clock(100_000, 0)}
    report = check(defect, clock.get(defect, ROOMY))
    assert not report.passed
    assert [result.name for result in report.failed] == names
    for result in report.failed:
        assert any(line.startswith("> ") for line in result.failure.exchange)
        assert result.failure.section in HEADINGS


def test_every_check_has_a_defect():
    proved = {name for case in DEFECTS for name in getattr(case, "values", case)[1]}
    assert proved == {each.name for each in CHECKS if not each.is_advice}


@pytest.mark.slow
def test_a_bot_that_takes_pass_for_a_tile_gets_advice_and_passes():
    report = check("pass-is-a-tile")
    assert report.passed
    assert [result.name for result in report.checks if result.advice] == ["rare-rules"]


def test_every_section_is_a_heading_of_the_spec():
    assert {FLOOD_SECTION, *(each.section for each in CHECKS)} <= HEADINGS


@pytest.mark.posix
def test_the_minimal_bot_passes_with_advice():
    Path("minimal.sh").write_text(MINIMAL)
    output = run("check", "minimal.sh", "--movetime", 20_000).stdout
    assert f"minimal passed all {len(CHECKS)} checks." in output
    for advice in ("without `id N`", "does not add `last`", "passes over `quit`"):
        assert output.count(advice) == 1


def test_the_first_bot_of_the_spec_passes():
    Path("first.py").write_text(re.search(r"```python\n(.*?)```", SPEC, re.DOTALL)[1])
    report = run_json("check", "first.py", "--time", "100+20")
    assert report["passed"] is True
    assert [each["name"] for each in report["checks"]] == [each.name for each in CHECKS]
    assert all(each["passed"] and each["failure"] is None for each in report["checks"])


def test_a_sound_bot_gets_no_advice_and_leaves_no_process():
    children = []

    def launch(program):
        children.append(SEATING.launch(program))
        return children[-1]

    report = check("none", launch=launch)
    assert report.passed
    assert not any(result.advice for result in report.checks)
    assert len(children) > len(CHECKS)
    assert not any(is_running(child.pid) for child in children)


def test_a_doubled_answer_is_advised_against():
    report = check("answers-twice")
    assert report.passed
    assert "Answer each `go` once" in report.checks[1].advice[0]


@pytest.mark.slow
def test_a_failure_shows_the_exchange_the_section_the_fix_and_a_command_that_repeats_it():
    output = run("check", defective("end-is-a-tile"), "--movetime", 20_000, status=1).stdout
    assert re.search(r"^FAIL +opening-chains", output, re.MULTILINE)
    assert re.search(r"> go id \d+ movetime 20000 legal .* end\n", output)
    assert "| IndexError" in output
    assert 'Spec: spec/PROTOCOL.md, section "The question"' in output
    assert "What this check needs: From the second tile" in output
    assert "Likely fix" not in output
    again = split(re.findall(r"Play it again: mt-referee (.*)", output)[-1])
    assert "IndexError" in run(*again, "--on-fault", "abort", status=3).stderr


@pytest.mark.posix
@pytest.mark.parametrize(
    ("words", "fix"),
    [
        ("", ""),
        pytest.param("5%\\r9%", "", marks=pytest.mark.slow),
        pytest.param("No module named x", "A module", marks=pytest.mark.slow),
    ],
)
def test_a_fix_is_named_only_when_the_bots_words_point_to_one(words, fix):
    Path("bot.sh").write_text(MINIMAL.replace("go)", f"go) printf %b '{words}' >&2; exit 1;"))
    assert run_json("check", "bot.sh", status=1)["checks"][1]["failure"]["fix"][:8] == fix
    assert ("Likely fix" in run("check", "bot.sh", status=1).stdout) == bool(fix)


def test_a_bot_that_does_not_start_fails_and_its_words_stay_text():
    output = run("check", defective("crashes-at-once"), status=1).stdout
    assert "| cannot open \\x1b[31mweights.bin" in output
    assert len(re.findall(r"^skip", output, re.MULTILINE)) == len(CHECKS) - 1


@pytest.mark.slow
def test_a_missing_flush_is_named():
    report = run_json("check", defective("no-flush"), "--startup-time", 3000, status=1)
    assert "not flushed" in report["checks"][0]["failure"]["fix"]


@pytest.mark.slow
def test_options_reach_the_bot_and_wrong_ones_are_refused():
    report = run_json("check", defective("none"), "--option", "0:Depth=9", status=1)
    assert "illegal move" in report["checks"][1]["failure"]["reason"]
    refusal = run("check", defective("none"), "--option", "0:Width=2", status=2)
    assert "has no option Width" in refusal.stderr
    assert "no bot 'nobody'" in run("check", "nobody", status=2).stderr


@pytest.mark.slow
def test_a_confined_bot_is_checked_and_is_confined_in_the_command_that_repeats_a_game():
    need_sandbox()
    Path("entry").mkdir()
    Path("seen").touch()
    script = Path("entry/bot.sh")
    script.write_text(MINIMAL.replace("go)", f"go) [ -e '{Path('seen').resolve()}' ] || exit;"))
    assert run_json("check", script, "--movetime", 20_000)["passed"]
    report = run_json("check", script, "--movetime", 20_000, "--sandbox", status=1)
    assert report["checks"][1]["failure"]["command"].endswith(" --sandbox")
    script.write_text(MINIMAL)
    assert run_json("check", script, "--movetime", 20_000, "--sandbox")["passed"]


def questions(scenario, pick):
    """The round, the legal moves and the hand's size for each question to the bot on trial."""
    match = Match(scenario.header(Terms(make_rules(2), ROOMY)))
    asked = []
    while not match.game.is_over:
        match.deal()
        round = match.game.round
        while match.advance():
            legal = round.legal_moves()
            if round.to_move == scenario.seat:
                asked.append((round.round, legal, round.counts[scenario.seat]))
                match.answer(legal[pick(len(asked)) % len(legal)], True)
            else:
                match.answer(max(legal, key=lambda move: move.pips), True)
        match.score_round()
    return asked


@pytest.mark.parametrize("style", range(12))
def test_each_game_brings_up_its_subject_however_the_bot_plays(style):
    for each in CHECKS:
        for scenario in each.scenarios:
            asked = questions(scenario, lambda count: style + count * (style // 4))
            last_round = [legal for number, legal, _ in asked if number == scenario.rounds]
            assert len(last_round) > 2 if scenario.staged_fault else asked, each.name
            if each.name in ("hub", "opening-chains"):
                assert any(END in legal for _, legal, _ in asked), each.name
            if each.name == "announce":
                assert any(len(legal) == 1 and size == 2 for _, legal, size in asked)
