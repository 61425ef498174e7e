"""Evidence as it arrives: in a message, as an excerpt, in two versions, or as one pasted line."""

import re
import shutil
import textwrap
from email.message import EmailMessage
from pathlib import Path

import pytest

from mexican_train import read_choices
from mexican_train.engine.errors import InputError
from mexican_train.referee.replay.verdict import Verdict
from tests.fuzz.transcript_target import seal_of
from tests.replay.test_typed import FRIDAY
from tests.support import ROOT, run, run_json

SAMPLE = ROOT / "tests/transcripts/v1-from.mtlog"
LOG = SAMPLE.read_text()
LINES = LOG.splitlines()
PLAY = next(at for at, line in enumerate(LINES) if " played " in line and at > 60)
POSITION = (
    "position seat 0 round 1 engine 6 hand 6-1,5-4,3-0 counts 3,3 yard 19 ends 3,5,6 markers - "
    "doubles - trains 6-3/6-5/- totals 0,0 phase normal starter 0 owed -"
)


def quoted(text, mark="> "):
    return "".join(mark + line + "\n" for line in text.splitlines())


def wrapped(text):
    lines = [
        textwrap.wrap(line, 60, break_long_words=False, break_on_hyphens=False)
        for line in text.splitlines()
    ]
    return "".join(piece + "\n" for pieces in lines for piece in pieces)


def verdict_of(text):
    Path("mail.txt").write_text(text)
    return Verdict("mail.txt")


def resealed(text):
    return re.sub(r"seal \w+", f"seal {seal_of(text)}", text)


@pytest.mark.parametrize(
    "text",
    [
        quoted(LOG),
        quoted(LOG, ">> "),
        quoted(quoted(LOG)),
        LOG + "Thanks,",
        f"Hi Ann,\n\nround 3 is wrong:\n```\n{LOG}```\nThanks,\n~ Bob\n",
        f"On Friday Bob wrote:\n> Here it is.\n>\n{quoted(LOG)}\nIt looks right to me.",
        quoted("\n".join(LINES[:PLAY])) + "\nWhy this?\n\n" + quoted("\n".join(LINES[PLAY:])),
        wrapped(LOG) + "Thanks,\n",
        quoted(wrapped(LOG)),
    ],
    ids=range(9),
)
def test_a_transcript_in_a_message_has_the_same_seal(text):
    verdict = verdict_of(text)
    assert (verdict.status, verdict.match.seal) == ("verified", LINES[-1].split()[1])
    assert len(read_choices("mail.txt")) == len(read_choices(SAMPLE))


def test_what_is_around_a_game_is_named_as_unchecked():
    done = run("replay", "-", input=f"Hi,\n\n{LOG}Ann really won.\n")
    assert f"not checked: lines 1, {len(LINES) + 3}." in done.stdout


def test_a_message_hides_no_change():
    forged = LOG.replace("~ player 0 ", "~ player 0 x")
    assert verdict_of("Hi,\n" + quoted(forged) + "Thanks").status == "failed"
    assert verdict_of(LOG + "Thanks\n" + LINES[PLAY] + "\n").status == "failed"
    damaged = verdict_of("Hi,\n" + quoted(LOG.replace(LINES[PLAY], "oops")))
    assert (damaged.status, damaged.discrepancy.line) == ("failed", PLAY + 2)
    assert verdict_of("\n".join(LINES[:PLAY]) + "\n\nThanks,\n").status == "unfinished"


def test_a_typed_game_may_be_quoted_too():
    assert verdict_of(f"Ann wrote:\n{quoted(FRIDAY)}Was 5-2 legal?").status == "verified"


@pytest.mark.parametrize("first", [1, 8, PLAY, len(LINES) - 3])
def test_an_excerpt_is_called_one(first):
    with pytest.raises(InputError, match="is an excerpt"):
        verdict_of("Look:\n" + quoted("\n".join(LINES[first : first + 30])))


@pytest.mark.slow
def test_an_excerpt_is_checked_against_the_whole():
    Path("true.txt").write_text("Look:\n" + quoted("\n".join(LINES[PLAY : PLAY + 6])))
    done = run("replay", "true.txt", SAMPLE)
    assert f"an excerpt that matches {SAMPLE}, lines {PLAY + 1} to {PLAY + 6}\n" in done.stdout
    Path("gap.txt").write_text(wrapped("\n".join([*LINES[:20], "[...]", *LINES[PLAY:]])))
    Path("false.txt").write_text(f"{LINES[PLAY - 1]}\n{LINES[PLAY].replace('@', '0@')}\n")
    _, gap, false = run_json("replay", SAMPLE, "gap.txt", "false.txt", status=1)["logs"]
    assert (gap["status"], gap["verified"], gap["excerpt"]["left_out"]) == (
        "excerpt",
        False,
        PLAY - 20,
    )
    assert (false["excerpt"]["matches"], false["excerpt"]["wrong"][0]) == (False, 2)
    assert false["excerpt"]["nearest"] == [PLAY + 1, LINES[PLAY]]


def test_two_versions_of_a_game_are_not_both_verified():
    Path("forged.mtlog").write_text(resealed(LOG.replace("~ player 0 ", "~ player 0 x")))
    done = run("replay", SAMPLE, "forged.mtlog", status=1)
    assert "verified" not in done.stdout
    assert "at most one of them is true" in done.stdout
    assert re.search(r"who played:\n.* \| ~ player 0 \w+\n.* \| ~ player 0 x", done.stdout)
    other = SAMPLE.with_name("v1-forfeits.mtlog")
    many = run_json("replay", "-", other, "forged.mtlog", input=LOG, status=1)
    [found] = many["versions"]
    assert (many["verified"], [each["part"] for each in found["differences"]]) == (False, ["names"])


@pytest.mark.slow
def test_a_copy_or_another_game_on_the_same_deals_is_no_conflict():
    assert "agree" in run("replay", SAMPLE, "-", input=quoted(LOG)).stdout
    assert "agree" in run("replay", SAMPLE, "-", input="\n".join(LINES[:PLAY]), status=1).stdout
    later = resealed(re.sub(r"took \d+", "took 0", LOG))
    assert "as two playings would" in run("replay", SAMPLE, "-", input=later).stdout


@pytest.mark.parametrize(
    "text", [POSITION, f"0 > {POSITION}\n0 > go id 2 legal 3-0@0 6-1@m", wrapped(f"See {POSITION}")]
)
def test_a_position_line_is_enough_for_why(text):
    answer = run_json("replay", "-", "--why", "4-5 on 1", input=text)
    assert (answer["why"]["legal"], answer["why"]["rule"]) == (False, 8)
    assert (answer["verified"], answer["assumed_rules"]) == (False, "classic")


@pytest.mark.slow
def test_a_position_is_judged_under_the_rules_that_are_given_and_fit():
    unstarted = POSITION.replace("ends 3,", "ends 6,").replace("6-3/", "-/").replace(" 19 ", " 20 ")
    assert "6-1@m is legal" in run("replay", unstarted, "--why", "6-1 m").stdout
    pasted = f"rules set 6 hand 3 own_first yes\n{unstarted}"
    assert "(rule 9" in run("replay", "-", "--why", "6-1 m", input=pasted).stdout
    done = run("replay", "-", input=f"{unstarted}\ngo id 1 legal 6-1@0", status=2)
    assert "not those that these rules allow" in done.stderr


def test_options_take_names_and_explanations_give_them():
    done = run("replay", "-", "--at", "1:1", "--seat", "ANN", "--why", "5-6 on bob", input=FRIDAY)
    assert "not legal: Bob's train is another player's" in done.stdout
    assert "Bob     holds" not in done.stdout
    done = run("replay", "-", "--at", "1:1", "--seat", "cy", input=FRIDAY, status=2)
    assert "nobody is called 'cy'; give a seat from 0 to 1, or one of Ann, Bob" in done.stderr


SIGNED = ROOT / "tests/signing/samples"


def as_mail(text, encoding):
    message = EmailMessage()
    message["Subject"] = "The game"
    message.set_content(f"Hi,\n{text}Thanks", cte=encoding)
    return message.as_string()


@pytest.mark.slow
@pytest.mark.parametrize("form", ["wrapped", "quoted-printable", "base64"])
def test_a_signature_survives_mail(form):
    text = (SIGNED / "game.mtlog").read_text()
    text = wrapped(text) + "Thanks\n" if form == "wrapped" else as_mail(text, form)
    assert run_json("replay", "-", "--signer", SIGNED / "organiser.pub", input=text)["verified"]


def test_a_file_without_its_seal_is_not_called_right():
    forged = LOG.replace("~ player 0 ", "~ player 0 x").rpartition("seal ")[0]
    said = run("replay", "-", input=forged, status=1).stdout
    assert "the seal is missing" in said
    assert "is right" not in said


def test_mail_is_blamed_only_for_what_it_can_do():
    doctored = LOG.replace("gameover totals ", "gameover totals 1")
    broken = LOG.replace(LINES[PLAY], LINES[PLAY].replace(" played", "\nplayed"))
    for text, is_advised in ((doctored, False), (broken, True)):
        said = run("replay", "-", input=f"Hi,\n{text}", status=1).stdout
        assert ("attachment" in said) == is_advised


@pytest.mark.parametrize("encoding", ["quoted-printable", "base64"])
def test_a_line_number_in_an_encoded_message_says_what_it_counts(encoding):
    mail = as_mail(LOG.replace(LINES[PLAY], "oops"), encoding)
    said = run("replay", "-", input=mail, status=1).stdout
    assert f"failed, line {PLAY + 2} (as numbered in the decoded message)" in said


def test_a_claim_below_a_quoted_game_is_seen_in_an_encoded_message():
    with pytest.raises(InputError, match=r"line 10: .*not quoted.*decoded message"):
        verdict_of(as_mail(quoted(FRIDAY) + "scores 0 5\n", "base64"))


def test_a_seal_says_which_version_is_true():
    forged = resealed(LOG.replace("~ player 0 ", "~ player 0 x"))
    done = run("replay", "-", SAMPLE, "--seal", LINES[-1], input=forged, status=1)
    assert f"{SAMPLE} is the one that" in done.stdout


@pytest.mark.slow
def test_a_void_game_is_called_void():
    shutil.copy(ROOT / "tests/contest/samples/v1/cup.db", "cup.db")
    run("contest", "void", "cup.db", 3, "--reason", "a power cut")
    assert "void, so it does not count" in run("replay", "cup.db", "--game", 3).stdout
    run("contest", "rerun", "cup.db", 3, "--reason", "it can be played after all")
    assert not run_json("replay", "cup.db", "--game", 4)["void"]


def test_a_forced_pass_is_not_called_a_foul():
    text = FRIDAY.replace("6-4 4-1", "4-4 4-1").partition("Bob 6-4@m")[0] + "Bob draws 0-0"
    why = run_json("replay", "-", "--at", "1:2.2", "--why", "pass", input=text, status=1)["why"]
    assert (why["legal"], why["rule"]) == (True, 12)
