"""A class as each learning platform's download has it."""

import io
import json
import re
import shlex
import shutil
import zipfile
from pathlib import Path

import pytest

from mexican_train.engine.errors import BotError
from mexican_train.referee.common.student_ids import hashed_id
from mexican_train.referee.programs.find import find_bots
from mexican_train.referee.results.records import HandIn, Person
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.shell import split
from tests.contest.bots import plain_script
from tests.contest.commands import call, call_json, refusal
from tests.support import need_sandbox

SCRIPT = plain_script()
TINY = ("--rule", "rounds=1", "--rule", "set=6", "--rule", "hand=3", "--movetime", 60000)
TINY += ("--jobs", 1, "--players", 2, "--games", 3)
WEEKLY = ("greedy", "--db", "t.db", "--new-versions", "--skip-broken", "--no-sandbox", *TINY)
IDS = {"Ann Lee": 5501, "Bo O'Neil": 5502, "Zoë Ng": 5503}


def bot(mark, name="greedy", script=SCRIPT):
    return {"bot.sh": f"{script}# {mark}\n", "entry.toml": f'run = "bot.sh"\nname = "{name}"\n'}


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def save(path, files):
    if path.endswith(".zip"):
        Path(path).write_bytes(zipped(files))
        return path
    shutil.rmtree(path, ignore_errors=True)
    for name, content in files.items():
        Path(path, name).parent.mkdir(parents=True, exist_ok=True)
        Path(path, name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def letters(name):
    return re.sub(r"\W", "", name).lower()


LAYOUTS = {
    "moodle": lambda who, week, file: f"{who}_{week}{IDS[who]}_assignsubmission_file/{file}",
    "moodle 3": lambda who, week, file: f"{who}_{week}{IDS[who]}_assignsubmission_file_/{file}",
    "prefixes": lambda who, week, file: f"{who}_{week}{IDS[who]}_assignsubmission_file_{file}",
    "canvas": lambda who, week, file: (
        f"{letters(who)}{'_LATE' * (week > 1)}_{IDS[who]}_9000{week}_"
        + file.replace(".", f"-{week - 1}." if week > 1 else ".")
    ),
    "classroom": lambda who, week, file: f"hw-{week}-submissions/hw-{week}-{letters(who)}-x/{file}",
    "gradescope": lambda who, week, file: f"assignment_7_export/submission_{week}{IDS[who]}/{file}",
}


def download(layout, week, work, suffix=".zip"):
    files = {
        LAYOUTS[layout](who, week, name): content
        for who, own in work.items()
        for name, content in own.items()
    }
    if layout == "gradescope":
        files["assignment_7_export/submission_metadata.yml"] = "".join(
            f"submission_{week}{IDS[who]}:\n  :submitters:\n  - :name: {who}\n"
            f"    :sid: 00{IDS[who]}\n    :email: u{IDS[who]}@example.edu\n"
            "  :created_at: 2026-04-26 17:34:00.861687000 Z\n"
            for who in work
        )
    return save(f"week {week}{suffix}", files)


def play(path, *more):
    return call_json("tournament", path, *WEEKLY, *more)


def states(summary):
    return {each["name"]: (each["state"], len(each["versions"])) for each in summary["entrants"]}


def on_record():
    with ResultsFile("t.db") as results:
        return results.facts.hand_ins


@pytest.mark.parametrize("suffix", [".zip", pytest.param("", marks=pytest.mark.slow)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_person_stays_one_entrant_through_a_term(layout, suffix):
    names = {"canvas": "annlee booneil zoëng", "classroom": "annlee-x booneil-x zoëng-x"}
    ann, bo, zoe = names.get(layout, "Ann_Lee Bo_ONeil Zoë_Ng").split()
    work = {who: bot(who) for who in IDS}
    expected = dict.fromkeys([ann, bo, zoe, "greedy"], ("playing", 1))
    assert states(play(download(layout, 1, work, suffix))) == expected

    # Ann packs the same files, Bo takes her name for a new version, and Zoë hands in nothing.
    work["Ann Lee"] = {"mine.zip": zipped(bot("Ann Lee")), "report.pdf": "%PDF"}
    work["Bo O'Neil"] = bot("better", ann)
    second = download(layout, 2, {who: work[who] for who in list(IDS)[:2]}, suffix)
    expected[bo] = "playing", 2
    assert states(play(second, "--html", "index.html")) == expected | {zoe: ("absent", 1)}
    assert f"Absent from the latest download: {zoe}." in call("results", "t.db").stdout
    assert len(play(second)["changes"]) == 1

    assert states(play(download(layout, 3, work, suffix))) == expected
    assert on_record()[ann].late == (layout == "canvas")
    assert call_json("contest", "verify", "t.db")["verified"]
    [own] = find_bots([save("own", bot("Ann Lee"))])
    assert find_bots([f"{second}/{ann}"])[0].fingerprint == own.fingerprint


def test_without_new_versions_a_missing_student_stops_the_run():
    play(download("moodle", 1, {who: bot(who) for who in IDS}))
    path = download("moodle", 2, {"Ann Lee": bot("Ann Lee")})
    assert "Zoë_Ng is missing" in refusal("tournament", path, "greedy", "--db", "t.db", *TINY)


def test_a_bad_hand_in_costs_only_its_author_and_nothing_goes_unmentioned():
    files = {f"leeann_5501_9001_{name}": it for name, it in bot("ann").items()}
    files |= {
        "damaged_5502_9002_bot.zip": b"PK and no more",
        "twice_5503_9003_a.zip": zipped(bot("a")),
        "twice_5503_9004_b.zip": zipped(bot("b")),
        "writer_LATE_5504_text.html": "<p>Sorry</p>",
        "reporter_5505_9005_report.pdf": "%PDF",
        "notes_5506_9006_bot.zip": zipped(bot("notes")),
        "notes_5506_9007_notes.txt": "Hello",
        "climber_5507_9008_bot.zip": zipped({"../bot.sh": SCRIPT}),
        "stray.py": "",
    }
    save("class.zip", files)
    assert "damaged" in refusal("tournament", "class.zip", "greedy", "--no-sandbox", *TINY)
    done = call("tournament", "class.zip", *WEEKLY, "--json", "--html", "index.html")
    summary = json.loads(done.stdout)
    assert {row["name"] for row in summary["standings"]} == {"leeann", "notes", "greedy"}
    causes = summary["left_out"]
    assert set(causes) == {"damaged", "twice", "writer", "reporter", "climber"}
    assert "a.zip, b.zip" in causes["twice"]
    assert "report.pdf" in causes["reporter"]
    assert all(word in done.stderr for word in ("stray.py", "notes.txt", "writer: It came in late"))

    # One who has never played can be absent too.
    del files["damaged_5502_9002_bot.zip"]
    summary = play(save("class.zip", files), "--html", "index.html")
    assert states(summary)["damaged"] == ("absent", 0)
    assert "damaged" not in summary["left_out"]
    assert call_json("results", "t.db", "--bot", "damaged", "--choices", 0)["entrant"] == "damaged"


def test_a_part_of_the_download_that_is_refused_costs_only_its_author():
    files = {f"leeann_5501_9001_{name}": it for name, it in bot("ann").items()}
    data = zipped(files | {"ngbo_5502_9002_bot.sh": "the first bytes"})
    Path("class.zip").write_bytes(data.replace(b"the first bytes", b"some other ones"))
    summary = play("class.zip")
    assert (list(summary["left_out"]), states(summary)["leeann"]) == (["ngbo"], ("playing", 1))
    assert "5502" not in summary["left_out"]["ngbo"]


def test_namesakes_are_told_apart_by_their_ids_or_else_refused():
    def canvas(*ids):
        return save("c.zip", {f"leeann_{id}_9001_bot.zip": zipped(bot(id)) for id in ids})

    play(canvas(5502))
    assert states(play(canvas(5501, 5502)))["leeann"] == ("playing", 1)
    found = states(play(canvas(5501)))
    assert (found["leeann"], found["leeann-2"]) == (("absent", 1), ("playing", 1))
    assert on_record()["leeann-2"] == HandIn(
        "Canvas", [Person("leeann", hashed_id("5501", "leeann"))]
    )

    names = ("Ann Lee_1", "Ann Lee_2", "Bo_3")
    save("m.zip", {f"{it}_assignsubmission_file/b.zip": zipped(bot(it)) for it in names})
    assert "called Ann Lee" in refusal("tournament", "m.zip", "greedy", "--no-sandbox", *TINY)
    summary = call_json("tournament", "m.zip", "greedy", "--skip-broken", "--no-sandbox", *TINY)
    assert list(summary["left_out"]) == ["Ann_Lee"]
    assert Path("m.db").exists()


def test_a_student_cannot_take_a_house_bot_s_name():
    save("c.zip", {f"{it}_{len(it)}_9_b.zip": zipped(bot(it)) for it in ("greedy", "house")})
    summary = play("c.zip", f"house={save('own', bot('own'))}")
    assert set(states(summary)) == {"greedy", "house", "greedy-2", "house-2"}
    assert set(on_record()) == {"greedy-2", "house-2"}


def test_groups_and_online_text():
    files = {
        "Team A_7_assignsubmission_file/b.zip": zipped(bot("a")),
        "Team A_7_assignsubmission_onlinetext/onlinetext.html": "Hello",
        "Default group_assignsubmission_file/b.zip": zipped(bot("b")),
    }
    assert set(states(play(save("m.zip", files)))) == {"Team_A", "Default_group", "greedy"}
    assert len(on_record()["Team_A"].remarks) == 1

    people = "submission_1:\n  :submitters:\n  - :name: Cy\n    :sid: 07\n  - :name: Al\n"
    play(save("g.zip", {"submission_metadata.yml": people, "submission_1/b.zip": zipped(bot(1))}))
    assert on_record()["Al+Cy"].people == [Person("Cy", hashed_id("7", "Cy")), Person("Al")]
    save("g.zip", {"submission_metadata.yml": "- [", "submission_1/bot.sh": SCRIPT})
    assert "damaged" in refusal("tournament", "g.zip", *WEEKLY)


def test_canvas_s_number_comes_off_a_name_unless_it_is_the_author_s():
    own = {"bot.sh": plain_script("book-2.txt"), "book-2.txt": "", "a-1.txt": "", "a-2.txt": ""}
    own |= {"entry.toml": 'run = "bot.sh"'}
    save("c", {f"ann_1_9_{it.replace('bot.', 'bot-3.')}": text for it, text in own.items()})
    assert set(find_bots(["c/ann"])[0].files()) == set(own)


@pytest.mark.parametrize("layout", ["canvas", pytest.param("gradescope", marks=pytest.mark.slow)])
def test_a_contest_from_a_download_publishes_no_id(layout):
    work = {who: bot(who) for who in IDS} | {"Zoë Ng": {"bot.zip": "damaged"}}
    path = download(layout, 1, work)
    Path("cup.toml").write_text(f'entries = "{path}"\nbots = ["greedy"]\n', "utf-8", newline="\n")
    terms = ("cup.toml", "--no-sandbox", *TINY)
    call("contest", "commit", *terms, "--skip-broken")
    texts = [call("tournament", *terms, "--html", "index.html").stdout]
    texts += [call("results", "cup.db", "--game", game).stdout for game in (1, 2, 3)]
    texts += [each.read_text("utf-8") for each in [*Path().rglob("*.html"), *Path().glob("*.json")]]
    assert not re.findall(r"\b(?:00)?550[123]\b(?!\.)|_550[123]|example\.edu", "".join(texts))
    assert not re.findall(rb'"(00)?550[123]"|example\.edu', Path("cup.db").read_bytes())
    entry = f"{path}/{'annlee' if layout == 'canvas' else 'Ann_Lee'}"
    verdict = call_json("contest", "verify", "cup.db", "cup-commitment.json", "--entry", entry)
    assert (verdict["verified"], len(verdict["entries"])) == (True, 1)


@pytest.mark.slow
def test_a_final_and_a_late_entry_take_their_bots_from_a_download():
    work = {who: bot(who) for who in IDS}
    play(download("canvas", 1, {who: work[who] for who in list(IDS)[:2]}))
    path = download("canvas", 2, work)
    assert f"{path}/annlee" in refusal("contest", "add", "t.db", path, "--reason", "late")
    call("contest", "add", "t.db", f"zed={path}/zoëng", "--reason", "late")
    assert set(states(play(path))) == {"annlee", "booneil", "zed", "greedy"}
    final = ("tournament", path, "greedy", "--top", 4, "--from", "t.db", "--no-sandbox", *TINY)
    assert set(states(call_json(*final))) == {"annlee", "booneil", "zed", "greedy"}
    assert Path("week 2-top4.db").exists()


def test_the_command_that_repeats_a_fault_finds_the_hand_in():
    path = download(
        "moodle", 1, {"Ann Lee": bot("", script=SCRIPT.replace("bestmove ", "bestmove nonsense"))}
    )
    done = call("tournament", path, *WEEKLY, "--seed", 1)
    command = split(re.search("To repeat it: (.*)", done.stdout + done.stderr)[1])
    assert {f"{path}/Ann_Lee", "--no-sandbox"} <= set(command)
    assert "nonsense" in call(*command[1:], status=None).stdout


def test_the_command_that_repeats_a_failed_check_trusts_the_hand_in_as_the_check_did():
    script = SCRIPT.replace("bestmove ", "bestmove nonsense")
    path = download("moodle", 1, {"Ann Lee": bot("", script=script)})
    done = call("check", f"{path}/Ann_Lee", "--no-sandbox", "--movetime", 60000, status=1)
    assert "--no-sandbox" in split(re.search("mt-referee (.*--seed.*)", done.stdout)[1])


def test_house_bots_may_follow_a_plain_folder():
    save("class", {"ann/bot.sh": SCRIPT, "bob/bot.sh": f"{SCRIPT}\n", "cy/report.pdf": ""})
    summary = play("class")
    assert set(states(summary)) == {"ann", "bob", "cy", "greedy"}
    assert on_record() == {}


def test_names_that_only_look_like_a_platform_s_make_no_download():
    names = ("ann_2026_01_final.zip", "bob_2026_01_final.zip")
    save("cup-submissions", {it: zipped(bot(it, "")) for it in (*names, "cup-winner.zip")})
    expected = {"ann_2026_01_final", "bob_2026_01_final", "cup-winner", "greedy"}
    assert set(states(play("cup-submissions"))) == expected


def test_a_league_that_took_a_download_s_archives_as_plain_entries_goes_on():
    names = ("leeann_5501_9001_bot", "ngbo_5502_9002_bot")
    save("class", {f"{it}.zip": zipped(bot(it, "")) for it in names})
    before = call_json("tournament", *[f"class/{it}.zip" for it in names], *WEEKLY)
    assert play("class")["standings"] == before["standings"]


@pytest.mark.parametrize("suffix", [".zip", pytest.param("", marks=pytest.mark.slow)])
def test_no_bot_or_build_can_read_the_download_or_a_classmate(suffix):
    need_sandbox()
    path = download("canvas", 1, {"Ann Lee": bot("ann")}, suffix)
    [ann] = find_bots([f"{path}/annlee"])
    whole = Path(path) if suffix else Path(path, LAYOUTS["canvas"]("Ann Lee", 1, "bot.sh"))
    looks = [
        f"cat {shlex.quote(str(it))}" for it in (whole.absolute(), f"{ann.entry.folder}/bot.sh")
    ]
    look = f"if ({' || '.join(looks)}) >/dev/null; then exit 1; fi"
    spy = {"bot.sh": f"{look}\n{SCRIPT}", "entry.toml": f'run = "bot.sh"\nbuild = "{look}"'}
    download("canvas", 1, {"Ann Lee": bot("ann"), "Zoë Ng": spy}, suffix)
    with pytest.raises(BotError, match="zoëng"):
        call("tournament", path, "--no-sandbox", *TINY)
    summary = call_json("tournament", path, "--sandbox-read", ".", *TINY)
    assert summary["sandbox"]
    assert [row["faults"] for row in summary["standings"]] == [0, 0]
