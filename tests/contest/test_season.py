"""Leagues that grow, and contests that start from a folder of hand-ins."""

import json
import shutil
from pathlib import Path

import pytest

from mexican_train.referee.results.jobs import deal_seed
from mexican_train.referee.results.plan import TournamentPlan
from mexican_train.referee.results.results_file import ResultsFile
from tests.contest.bots import write_bot, write_entry
from tests.contest.commands import call, call_json, figures, refusal, round_robin, sql

TINY = ("--rule", "rounds=1", "--rule", "hand=4", "--movetime", 60000, "--jobs", 1)
LEAGUE = ("--db", "t.db", "--players", 2, *TINY)
REASON = ("--reason", "a reason")


@pytest.fixture
def bots():
    return [write_bot(name) for name in "abc"]


def play(*arguments):
    summary = call_json("tournament", *arguments)
    assert figures(call_json("contest", "verify", summary["db"])) == figures(summary)
    return summary


def games_of(summary):
    return {row["name"]: row["games"] for row in summary["standings"]}


def hand_in(name, **commands):
    """A zip with one script in it."""
    shutil.rmtree("work", ignore_errors=True)
    Path("work").mkdir()
    write_bot("work/bot", **commands)
    shutil.make_archive(f"cup/{name}", "zip", "work")


@pytest.fixture
def cup():
    for name in ("ann", "bob", "cy"):
        hand_in(name, on_game=f": {name}")


def break_four():
    Path("cup/torn.zip").write_bytes(b"PK\x03\x04 and no more")
    Path("cup/odd.rar").write_bytes(b"Rar!")
    write_entry("cup/typo", "typo", build="exit 3")
    hand_in("rude", on_start="exit 1")
    return {"torn", "odd.rar", "typo", "rude"}


@pytest.mark.slow
def test_three_commands_take_a_folder_of_zips_to_a_site(cup):
    broken = break_four()
    write_entry("cup/dee", "dee")
    with open("cup/dee/entry.toml", "a") as manifest:
        manifest.write('author = "Dee Dee"\n')
    terms = ("cup", "--games", 4, *TINY)
    report = call_json("contest", "check", *terms, status=1)
    assert {each["name"] for each in report["entries"] if not each["passed"]} == broken
    said = refusal("contest", "commit", *terms)
    assert all(name in said.splitlines()[-1] for name in broken)
    assert not list(Path().glob("cup*.*"))
    call("contest", "commit", *terms, "--skip-broken")
    left_out = json.loads(Path("cup-commitment.json").read_text("utf-8"))["settings"]["left_out"]
    assert (set(left_out), left_out["typo"]) == (
        broken,
        "typo did not build: it exited with status 3.",
    )
    summary = call_json("tournament", *terms, "--html", "cup.html")
    assert games_of(summary) == dict.fromkeys(["ann", "bob", "cy", "dee"], 4)
    assert summary["left_out"] == left_out
    assert not call_json("results", "cup.db", "--bot", "typo", "--choices", 0)["check"]["passed"]
    assert "Left out: typo." in call("contest", "verify", "cup.db", "cup-commitment.json").stdout
    with ResultsFile("cup.db") as results:
        dee = results.plan.entry("dee")
    assert (dee.author, dee.check["passed"]) == ("Dee Dee", True)


@pytest.mark.slow
def test_check_judges_by_the_contests_rules_and_table(bots):
    picky = write_bot(
        "picky", on_game="game=$rest", on_go='[ "${game#*players 2 }" = "$game" ] && exit'
    )
    strict = write_bot("strict", on_game='[ "${rest#*players 2 }" = "$rest" ] && exit')
    assert call_json("contest", "check", picky, strict, *TINY)["passed"]
    failed = call_json("contest", "check", picky, *bots[:2], *TINY, status=1)["entries"][0]
    assert [each["name"] for each in failed["checks"] if each["failure"]] == ["contest-rules"]


def test_a_mistyped_bot_is_never_skipped(cup):
    assert "planer" in refusal("tournament", "cup", "planer", "--skip-broken", *TINY)


def test_a_loose_file_among_the_entries_is_pointed_out(cup, bots):
    write_bot("cup/loose")
    done = call("tournament", "cup", bots[0], "--games", 1, *TINY)
    assert "cup/loose.sh is no entry" in done.output
    assert "of 4 bots" in done.output


def test_entries_that_break_after_the_commitment_go_in_one_round(cup):
    for name in ("dee", "eve"):
        write_entry(f"cup/{name}", name, on_start=f"test -e {Path.cwd()}/spoilt && exit 1")
    terms = ("cup", "--games", 5, *TINY, "--no-sandbox")
    call("contest", "commit", *terms)
    Path("spoilt").touch()
    assert "dee, eve cannot play" in refusal("tournament", *terms)
    summary = play(*terms, "--skip-broken")
    assert summary["disqualified"] == ["dee", "eve"]
    assert "eve did not start" in summary["rulings"][1]["reason"]


@pytest.mark.slow
def test_more_games_give_the_standings_of_one_longer_run(bots):
    play(*bots, *LEAGUE, "--games", 2, "--seed", "s")
    longer = play(*bots, *LEAGUE, "--games", 6, "--seed", "s")
    whole = play(*bots, *LEAGUE, "--games", 6, "--seed", "s", "--db", "u.db")
    assert figures(longer) == figures(whole) == figures(play(*bots, *LEAGUE))
    assert "games was 6 and is now 3" in refusal("tournament", *bots, *LEAGUE, "--games", 3)
    assert sql("t.db", "PRAGMA user_version") == [(3,)]


def test_new_games_are_not_dealt_from_the_seed_that_was_published(bots):
    seed = play(*bots, *LEAGUE, "--games", 1)["seed"]
    summary = play(*bots, *LEAGUE, "--games", 2)
    assert deal_seed(seed, 1) in call("results", "t.db", "--game", 1).stdout
    assert deal_seed(seed, 2) not in call("results", "t.db", "--game", 2).stdout
    assert "seed" not in summary["changes"][0]
    assert f"{seed} (games added later have other seeds)" in call("results", "t.db").stdout


def test_bots_join_with_no_ruling_and_catch_up(bots):
    play(*bots, *LEAGUE, "--games", 6)
    more = [write_bot("d"), *bots, write_bot("e")]
    summary = play(*more, *LEAGUE, "--games", 6)
    games = games_of(summary)
    assert (summary["rulings"], len(games)) == ([], 5)
    assert max(games.values()) - min(games.values()) <= 2
    assert play(*more, *LEAGUE, "--games", 6)["changes"] == summary["changes"]


def test_a_newcomer_gets_about_as_many_games_as_the_others():
    names = [f"bot{number}" for number in range(12)]
    plan = TournamentPlan(round_robin(names, 4, 12))
    # The others have 4 each, and share 15 more seats.
    assert plan.catch_up(names) == 5


@pytest.mark.slow
def test_a_slip_changes_nothing(bots):
    play(*bots, *LEAGUE, "--games", 3)
    before = Path("t.db").read_bytes()
    assert "c is missing" in refusal("tournament", *bots[:2], *LEAGUE)
    assert "c is missing, cc is new" in refusal("tournament", *bots[:2], "cc=c.sh", *LEAGUE)
    assert "one of a, b, c" in refusal("tournament", *bots, *LEAGUE, "--retire", "cc")
    assert "cannot play" in refusal("tournament", *bots, write_bot("d", on_start="exit"), *LEAGUE)
    write_bot("c", on_go="true")
    assert "--new-versions" in refusal("tournament", *bots, *LEAGUE)
    assert Path("t.db").read_bytes() == before


@pytest.mark.slow
def test_a_new_version_gets_its_own_row_and_the_old_one_retires(bots):
    play(*bots, *LEAGUE, "--games", 3)
    for count, row in enumerate(["c@2", "c@3"]):
        write_bot("c", on_go=f": {count}")
        summary = play(*bots, *LEAGUE, "--new-versions")
        assert games_of(summary)[row] > 0
    assert (summary["retired"], games_of(summary)["c"]) == (["c", "c@2"], 2)
    assert games_of(play(*bots, *LEAGUE)) == games_of(summary)
    assert "c has retired" in refusal("contest", "rerun", "t.db", 2, *REASON)


@pytest.mark.slow
def test_a_gauntlets_new_version_takes_its_place(bots):
    play(*bots, *LEAGUE, "--gauntlet", "--games", 4)
    assert "cannot retire" in refusal("tournament", *bots, *LEAGUE, "--gauntlet", "--retire", "a")
    write_bot("a", on_go="true")
    summary = play(*bots, *LEAGUE, "--gauntlet", "--new-versions")
    assert games_of(summary) == {"a": 4, "a@2": 4, "b": 4, "c": 4}


def test_a_retired_bots_unplayed_games_are_dropped_and_no_others(bots):
    play(*bots, *LEAGUE, "--games", 3)
    with ResultsFile("t.db") as results:
        own, other = (
            [g.id for g in results.games() if ("c" in g.names) == is_in] for is_in in (1, 0)
        )
    call("contest", "rerun", "t.db", own[0], *REASON)
    summary = play(*bots[:2], *LEAGUE, "--retire", "c", "--games", 5)
    assert (summary["games"], games_of(summary)["c"]) == (4, 1)
    assert play(*bots, *LEAGUE, "--retire", "c")["changes"] == summary["changes"]
    forged = f"""replace(value, '"dropped": [', '"dropped": [{other[0]}, ')"""
    sql("t.db", f"UPDATE facts SET value = {forged} WHERE key = 'league'")
    assert "dropped with no ruling" in call("contest", "verify", "t.db", status=1).stdout


@pytest.mark.slow
def test_a_broken_new_version_is_left_out_until_it_is_mended(cup):
    terms = ("cup", "--players", 2, "--games", 3, *TINY)
    play(*terms)
    hand_in("cy", on_start="exit 1")
    assert "cy cannot play" in refusal("tournament", *terms, "--new-versions")
    summary = play(*terms, "--new-versions", "--skip-broken")
    assert (list(summary["left_out"]), summary["retired"]) == (["cy"], ["cy"])
    assert play(*terms)["changes"] == summary["changes"]
    hand_in("cy", on_go="true")
    summary = play(*terms)
    assert (summary["left_out"], "cy@2" in games_of(summary)) == ({}, True)


@pytest.mark.slow
def test_a_committed_contest_does_not_grow(bots):
    call("contest", "commit", *bots, *LEAGUE, "--games", 3)
    assert "games was 3" in refusal("tournament", *bots, *LEAGUE, "--games", 4)
    assert "d is new" in refusal("tournament", *bots, write_bot("d"), *LEAGUE)
    assert "is no league" in refusal("tournament", *bots, *LEAGUE, "--retire", "a")
    play(*bots, *LEAGUE, "--games", 1, "--db", "u.db")
    play(*bots, *LEAGUE, "--games", 2, "--db", "u.db")
    [change] = sql("u.db", "SELECT * FROM facts WHERE key = 'league'")
    sql("t.db", "INSERT INTO facts VALUES (?, ?)", *change)
    assert "changed without a ruling" in refusal("contest", "verify", "t.db")


@pytest.mark.slow
def test_a_reinstated_bot_plays_the_games_of_its_stand_in(bots):
    terms = (*bots, *TINY, "--games", 3, "--seed", "s")
    call("contest", "commit", *terms, "--db", "t.db")
    assert "neither disqualified" in refusal("contest", "reinstate", "t.db", "a", *REASON)
    call("contest", "disqualify", "t.db", "a", *REASON)
    play(*terms, "--db", "t.db")
    said = call("contest", "reinstate", "t.db", "a", *REASON).stdout
    assert "a enters the standings" in said
    assert "Due: 3." in said
    assert "Rating" not in said
    assert games_of(play(*terms, "--db", "t.db")) == dict.fromkeys("abc", 3)
    assert deal_seed("s", 1) not in call("results", "t.db", "--game", 1).stdout


@pytest.mark.slow
def test_a_final_takes_the_top_of_the_heats_and_verify_checks_it(cup):
    terms = ("cup", "--games", 5, "--seed", "s", *TINY)
    best = list(games_of(play(*terms)))[:2]
    call("contest", "commit", *terms, "--top", 2, "--from", "cup.db")
    assert set(games_of(play(*terms, "--top", 2, "--from", "cup.db"))) == set(best)
    verify = ("contest", "verify", "cup-top2.db", "cup-top2-commitment.json")
    assert "qualified" in [each["claim"] for each in call_json(*verify)["not_proved"]]
    assert "qualified" in [
        each["claim"] for each in call_json(*verify, "--from", "cup.db")["proved"]
    ]
    # A final that claims the right heats, and has another bot.
    [loser] = {"ann", "bob", "cy"} - set(best)
    play(f"cup/{best[0]}.zip", f"cup/{loser}.zip", "--games", 1, *LEAGUE)
    claim = json.loads(Path(verify[3]).read_text("utf-8"))["settings"]["qualified"]
    [(settings,)] = sql("t.db", "SELECT value FROM facts WHERE key = 'settings'")
    forged = json.dumps(json.loads(settings) | {"qualified": claim})
    sql("t.db", "UPDATE facts SET value = ? WHERE key = 'settings'", forged)
    assert "are not the top 2" in call(*verify[:2], "t.db", "--from", "cup.db", status=1).stdout
    call("contest", "void", "cup.db", 1, *REASON)
    assert "has changed since" in call(*verify, "--from", "cup.db", status=1).stdout


def test_a_stored_league_still_verifies():
    """Release 0.1.0 began it and admitted d. It then grew, and d was out for a while."""
    shutil.copy(Path(__file__).parent / "samples" / "league" / "league.db", ".")
    verified = call_json("contest", "verify", "league.db")
    assert games_of(verified) == {"a": 7, "b@2": 5, "e": 5, "b": 4, "d": 9, "c": 4}
    assert (verified["retired"], verified["rulings"][0]["games"]) == (["b", "c"], 6)


@pytest.mark.slow
def test_a_tournament_file_has_keys_for_a_season(bots):
    Path("season").mkdir()
    text = 'bots = ["../a.sh", "../b.sh", "../c.sh"]\nplayers = 2\ngames = 3\n'
    Path("season/t.toml").write_text(text, "utf-8", newline="\n")
    play("season/t.toml", *TINY)
    write_bot("b", on_go="true")
    Path("season/t.toml").write_text(
        text + 'retire = ["c"]\nnew_versions = true\n', "utf-8", newline="\n"
    )
    assert play("season/t.toml", *TINY)["retired"] == ["b", "c"]
    Path("season/final.toml").write_text(
        text + 'top = 2\nfrom = "t.db"\nskip_broken = true\n', "utf-8", newline="\n"
    )
    assert set(games_of(play("season/final.toml", *TINY))) == {"a", "b"}
    assert (
        "Other files"
        not in call("contest", "verify", "season/final.db", "--from", "season/t.db").stdout
    )


def test_a_newcomer_with_an_absent_entrants_files_is_another_entrant():
    for name in ("ann", "bob"):
        hand_in(name)
    play("cup/ann.zip", "cup/bob.zip", *LEAGUE, "--games", 2)
    shutil.move("cup/ann.zip", "cup/amy.zip")
    week = ("cup/amy.zip", "cup/bob.zip", *LEAGUE, "--games", 4)
    assert "ann is missing, amy is new" in refusal("tournament", *week)
    games = games_of(play(*week, "--retire", "ann"))
    assert games["ann"] == 2 <= games["amy"]
