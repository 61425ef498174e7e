"""Whose code a download holds, and that it is confined even if its layout is unknown."""

import json
from pathlib import Path

import pytest

from mexican_train.referee.programs.find import find_bots
from tests.contest.bots import plain_script
from tests.contest.commands import call, call_json, refusal
from tests.contest.test_downloads import TINY, bot, on_record, play, save, states, zipped
from tests.support import need_sandbox

PLAIN = plain_script()
ATTEMPT = "HW1_{}_attempt_2026-01-05-10-00-00"


def run(*bots):
    need_sandbox()
    done = call("tournament", *bots, *TINY, "--json")
    summary = json.loads(done.stdout)
    return summary["sandbox"], {row["name"] for row in summary["standings"]}, done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("house", [(), ("greedy",)])
def test_a_zip_of_a_folder_of_entries_is_that_folder(house):
    files = {"class/ann/bot.sh": PLAIN, "class/bo.zip": zipped(bot("bo", "")), "class/x.txt": ""}
    files["class/cy.zip"] = zipped(bot("cy", ""))
    is_confined, names, said = run(save("class.zip", files), *house)
    assert (is_confined, names) == (True, {"ann", "bo", "cy", *house})
    assert "class.zip/x.txt" in said
    assert Path("class.db").exists()


def test_a_tournament_file_s_entries_may_be_zipped_and_no_cause_names_the_cache():
    save("class.zip", {"ann/bot.sh": PLAIN, "bo/bot.sh": PLAIN, "cy/report.pdf": ""})
    Path("cup.toml").write_text('entries = "class.zip"\nbots = ["greedy"]\n', "utf-8", newline="\n")
    summary = call_json("tournament", "cup.toml", "--skip-broken", "--no-sandbox", *TINY)
    assert set(states(summary)) == {"ann", "bo", "cy", "greedy"}
    assert "class.zip/cy:" in summary["left_out"]["cy"]


@pytest.mark.slow
def test_an_unknown_download_is_confined_and_what_stayed_packed_is_named():
    files = {f"{ATTEMPT.format(who)}.txt": "" for who in ("ann", "bo", "cy")}
    packed = {f"{ATTEMPT.format(who)}_bot.zip": zipped(bot(who)) for who in ("bo", "cy")}
    is_confined, _, said = run(save("b.zip", files | packed | {"bot.sh": PLAIN}), "greedy")
    assert is_confined
    assert all(name in said for name in packed)
    assert run(save("one.zip", {f"{ATTEMPT.format('ann')}_bot.sh": PLAIN}), "greedy")[0]


def test_one_canvas_student_beside_notes_is_a_download():
    files = {"leeann_5501_9001_bot.sh": PLAIN, "notes.txt": ""}
    assert run(save("c.zip", files), "greedy")[:2] == (True, {"leeann", "greedy"})


def test_one_s_own_zip_is_confined_only_in_a_class():
    path = save("old.zip", {"old/bot.sh": PLAIN, "old/data/book.txt": ""})
    assert run(path, "greedy")[:2] == (False, {"old", "greedy"})
    assert run(path, "greedy", "--gradebook", "g.csv", "--db", "class.db")[0]


def test_a_zip_that_has_played_as_one_bot_goes_on_so():
    terms = ("old.zip", "greedy", "--db", "t.db", "--new-versions")
    save("old.zip", {"bot.sh": PLAIN})
    run(*terms)
    save("old.zip", {"bot.sh": PLAIN, "a.zip": zipped(bot("a")), "b.zip": zipped(bot("b"))})
    assert run(*terms)[:2] == (False, {"old", "old@2", "greedy"})


@pytest.mark.slow
def test_a_hand_in_s_path_is_confined_in_every_command():
    mark = Path("ran.log").absolute()
    script = f"#!/bin/sh\n(: > '{mark}') 2>/dev/null\n{PLAIN}"
    save("a.zip", {f"{it}_1_assignsubmission_file/bot.sh": script for it in ("Ann", "Bo")})
    assert run("a.zip/Ann", "a.zip/Bo")[0]
    short = TINY[:8]
    call("play", "x=a.zip/Ann", "greedy", *short, "--no-log")
    call("play", "greedy", "greedy", *short, "--log", "g.mtlog")
    call("replay", "g.mtlog", "--bot", "a.zip/Ann", "--seat", 0, status=None)
    call("compare", "greedy", "a.zip/Ann", *TINY[:-1], 2, status=None)
    call("check", "a.zip/Ann", "--movetime", 60000, status=None)
    assert not mark.exists()
    call("play", "a.zip/Ann", "greedy", *short, "--no-log", "--no-sandbox")
    assert mark.exists()


def test_namesakes_have_paths_that_no_entrant_has():
    def canvas(*ids):
        return save("c.zip", {f"leeann_{id}_9001_bot.zip": zipped(bot(id)) for id in ids})

    play(canvas(5502))
    assert "leeann-2" in states(play(canvas(5501, 5502)))
    assert "Canvas gives a group" not in str(on_record())
    assert "c.zip/leeann#1 or c.zip/leeann#2" in refusal("check", "c.zip/leeann", "--no-sandbox")
    late = ("contest", "add", "t.db", "--reason", "late")
    assert "already, as leeann-2" in refusal(*late, "x=c.zip/leeann#1")


def test_a_canvas_group_whose_id_changes_is_explained():
    for id in (5501, 5502):
        play(save("c.zip", {f"teama_{id}_9001_bot.zip": zipped(bot(id))}))
    assert "write teama-2 in the roster" in on_record()["teama-2"].remarks[0]


def test_a_week_with_too_few_bots_says_what_to_add():
    play(save("c.zip", {"ann_1_9_bot.zip": zipped(bot(1))}))
    save("c.zip", {"ann_1_9_bot.zip": zipped(bot(2))})
    again = ("tournament", "c.zip", "--db", "t.db", "--new-versions", "--no-sandbox", *TINY)
    assert "add 1 to the command" in refusal(*again, "--retire", "greedy")


@pytest.mark.parametrize(("loose", "played"), [("print(1)", "bot.sh"), ("# mtiok", "train.py")])
def test_the_archive_is_the_bot_unless_the_loose_files_speak(loose, played):
    save("c.zip", {"ann_1_9_bot.zip": zipped(bot("a")), "ann_1_10_train.py": loose})
    assert played in find_bots(["c.zip/ann"])[0].entry.recipe.run


def test_a_canvas_name_may_have_combining_marks():
    save("c.zip", {"शर्माराम_5503_9001_bot.zip": zipped(bot("a"))})
    assert "शर्माराम" in states(call_json("tournament", "c.zip", "greedy", "--no-sandbox", *TINY))


@pytest.mark.slow
def test_a_student_is_told_why_their_latest_hand_in_failed():
    def week(text):
        play(save("c.zip", {"ann_1_9_bot.sh": text}), "planner", "--html", "index.html")
        return call_json("results", "t.db", "--bot", "ann", "--choices", 0)

    assert week(PLAIN)["failure"] is None
    for word in ("first", "second"):
        told = week(f"#!/bin/sh\nseq 500 >&2; echo {word} slip in $PWD/x >&2; exit 1\n")
        assert f"{word} slip" in told["failure"]["lines"][-1]
        assert len(told["failure"]["lines"]) <= 40
        assert told["failure"]["fingerprint"] == find_bots(["c.zip/ann"])[0].fingerprint
        assert told["failure"]["fingerprint"] != told["history"][0]["fingerprint"]
    assert week(PLAIN)["failure"] is None
