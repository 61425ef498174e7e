"""From a class list and a results file to a gradebook."""

import csv
import io
import re
import shutil
import zipfile
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.student_ids import hashed_id
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.competitions.gradebook.book import HEADINGS, Gradebook
from mexican_train.referee.results.records import HandIn, Person
from mexican_train.referee.results.results_file import ResultsFile
from tests.contest.bots import write_bot, write_entry
from tests.contest.commands import QUICK, call, call_json, refusal
from tests.contest.test_downloads import IDS, LAYOUTS, WEEKLY, bot, save
from tests.contest.test_downloads import download as platforms_download
from tests.support import need, need_sandbox, run, run_json

SMALL = (*QUICK, "--players", "2", "--games", "6", "--jobs", "1")
BOOK = ("--roster", "class.csv", "--gradebook", "grades.csv")


def table(path="grades.csv", encoding="utf-8-sig", delimiter=","):
    text = Path(path).read_bytes().decode(encoding)
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def column(name):
    top, *rows = table()
    return [row[top.index(f"Referee {name}")] for row in rows]


def download(platform="Moodle", **hand_ins):
    """A results file as if its entrants had come from that platform."""
    bots = [f"{name}=random" for name in hand_ins]
    call("tournament", *bots, "planner", *SMALL)
    records = {
        name: HandIn(
            platform, [Person(who, *[hashed_id(id, who) for id in ids]) for who, *ids in people]
        )
        for name, people in hand_ins.items()
    }
    with ResultsFile("t.db", create=True) as results:
        results.set_fact("hand_ins", records)


def grade(roster):
    Path("class.csv").write_text(roster, "utf-8", newline="\n")
    return call("results", "t.db", *BOOK).stderr


CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Bot (77),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Lee, Ann",5502,007,al2,A,,
"Lee, Ann",5501,008,al1,A,9.50,95
"Ray, Bob",5503,009,br,A,,
"Student, Test",5599,,f00d,A,,
"""


@pytest.mark.parametrize(
    ("platform", "hand_ins", "roster", "versions"),
    [
        (
            "Canvas",
            {"a": [("leeann", "5501")], "b": [("raybob", "6000")]},
            CANVAS,
            ["", "", "", "a", "", ""],
        ),
        (  # A school's own numbers are not Canvas's.
            "Canvas",
            {"a": [("leeann", "1")], "b": [("delacruzjose", "2")]},
            "ID,Name\n1,José de la Cruz\n2,Ann Lee\n",
            ["b", "a"],
        ),
        (
            "Moodle",
            {"a": [("Ann Lee",)], "b": [("Zoë Ó Sé",)], "c": [("Red team",)]},
            '"First name","Last name","Email address",Groups\nAnn,Lee,a@x.org,\nZoe,O Se,z@x.org,\n'
            'Cy,Young,c@x.org,"Lab 1, Red team"\nDi,Fox,d@x.org,Red team\nEd,Po,e@x.org,Lab 1\n',
            ["a", "b", "c", "c", ""],
        ),
        (
            "GitHub Classroom",
            {"a": [("Octo-Ann", "Octo-Ann")], "b": [("team-002", "team-002")]},
            '"identifier","github_username","github_id","name","group_name"\n'
            '"a@x.org","octo-ann","1","",""\n"b@x.org","bb","2","Octo Ann","team 002"\n'
            '"c@x.org","","","",""\n',
            ["a", "b", ""],
        ),
        (
            "Gradescope",
            {"a": [("Annie Lee", "0042", "a@x.org"), ("Bob Ray", "", "B@x.org")]},
            "First Name,Last Name,SID,Email,Role\nAnn,Lee,42.0,,Student\n"
            "Rob,Ray,43,b@x.org,Student\nBob,Ray,44,r@x.org,Student\n",
            ["a", "a", ""],
        ),
    ],
)
def test_each_platforms_list_is_matched_and_kept(platform, hand_ins, roster, versions):
    download(platform, **hand_ins)
    grade(roster)
    assert column("version") == versions
    assert [row[: -len(HEADINGS)] for row in table()] == table("class.csv")


def test_rows_that_are_no_students_stay_blank():
    download("Canvas", a=[("leeann", "5501")], t=[("studenttest", "5599")])
    said = grade(CANVAS)
    assert "matches nobody" not in said
    assert "no place in the class: planner, t." in said
    assert column("state") == ["", "", "absent", "playing", "absent", ""]
    assert column("place") == ["", "", "", "1", "", ""]


def test_nobody_gets_a_result_that_may_be_anothers():
    download("Gradescope", a=[("Ann Lee",)], b=[("Bob Ray",)], c=[("Ray Bob",)], d=[("Di Fox",)])
    said = grade("Name\nAnn Lee\nAnn Lee\nBob Ray\nDi\nplanner\n")
    assert column("state") == ["unclear"] * 3 + ["absent"] * 2
    assert column("games") == [""] * 5
    assert "Ann Lee (row 2) and Ann Lee (row 3)" in said
    assert "b and c" in said
    assert "The hand-in d matches nobody" in said
    said = grade("Name,Entrant\nAnn Lee,\nAnn Lee,a\nBob Ray,c\nDi,d\nEd,e\n")
    assert column("version") == ["", "a", "c", "d", ""]
    assert "no entrant e" in said


@pytest.mark.parametrize(
    ("encoding", "delimiter", "written"),
    [("cp1252", ";", "utf-8-sig"), ("utf-16", "\t", "utf-16"), ("utf-8-sig", ",", "utf-8-sig")],
)
def test_a_spreadsheets_list_comes_back_as_it_was(encoding, delimiter, written):
    download(a=[("Zoë Müller",)])
    rows = [["Class 7b"], [], ["Vorname", "Name", "Note"], ["Zoë", "Müller", '1,5; "gut"\nx'], []]
    with open("class.csv", "w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    call("results", "t.db", *BOOK)
    found = table(encoding=written, delimiter=delimiter)
    assert [row[:3] for row in found] == rows
    assert found[3][3] == "playing"


def test_the_figures_are_those_of_the_standings():
    download(a=[("Ann Lee",)], b=[("Bob Ray",)], c=[("Cy Young",)])
    call("contest", "disqualify", "t.db", "c", "--reason", '=HYPERLINK("x");=1')
    grade("Name\nAnn Lee\nBob Ray\nCy Young\n")
    rows = {row["name"]: row for row in call_json("results", "t.db")["standings"]}
    a, b = rows["a"], rows["b"]
    assert column("overall place") == [str(a["place"]), str(b["place"]), ""]
    assert column("place")[:2] == [str(1 + (x["place"] > y["place"])) for x, y in [(a, b), (b, a)]]
    assert column("rating") == [str(round(a["rating"])), str(round(b["rating"])), ""]
    assert column("games") == [str(a["games"]), str(b["games"]), ""]
    assert column("state")[2] == "disqualified"
    assert column("cause") == ["", "", '\'=HYPERLINK("x");=1']


def test_a_bad_roster_stops_the_run_with_all_its_problems():
    command = "tournament", "greedy", "random", *SMALL, *BOOK
    Path("class.csv").write_text(
        "Name,Email\nLee, Ann,a@x.org\nBob,b@x.org\nRob,B@x.org\n", "utf-8", newline="\n"
    )
    first, second = refusal(*command).splitlines()
    assert "row 2 has more cells" in first
    assert "Bob (row 3) and Rob (row 4)" in second
    for text, cause in [
        (b"", "no row of headings"),
        (b"Ann Lee\nBob Ray\n", "no row of headings"),
        (b"Name\n", "no student"),
        (b'Name\n"Ann\nBob\n', "row 2: mend its quotes"),
        (b"PK\x03\x04\x14\0\0\0", "CSV UTF-8"),
    ]:
        Path("class.csv").write_bytes(text)
        assert cause in refusal(*command)
    assert [path.name for path in Path().iterdir()] == ["class.csv"]


def test_no_file_and_no_mark_of_the_teachers_is_lost():
    download(a=[("Ann Lee",)])
    grade("Name,Seen,Mark\nAnn Lee,Monday,\n")
    grade("Name,Seen,Mark\nAnn Lee,Friday,\nBob Ray,,\n")  # A newer roster.
    assert "not a gradebook" in refusal("results", "t.db", "--gradebook", "class.csv")
    book = Path("grades.csv")
    book.write_text(
        book.read_text("utf-8").replace("Friday,,playing", "Friday,A+,stale"), "utf-8", newline="\n"
    )
    assert "would be lost" in refusal("results", "t.db", *BOOK)
    call("results", "t.db", "--roster", book, "--gradebook", book)
    assert table()[0] == ["Name", "Seen", "Mark", *HEADINGS]
    assert table()[1][:4] == ["Ann Lee", "Friday", "A+", "playing"]
    assert "would be lost" in refusal("results", "t.db", *BOOK)
    assert "would be lost" in refusal("results", "t.db", "--gradebook", book)


def test_marks_typed_during_the_games_are_kept():
    download(a=[("Ann Lee",)])
    grade("Name,Mark\nAnn Lee,\n")
    book, path = Gradebook("grades.csv", "grades.csv"), Path("grades.csv")
    path.write_text(path.read_text("utf-8").replace("Lee,,", "Lee,A+,"), "utf-8", newline="\n")
    with ResultsFile("t.db") as results, pytest.raises(InputError, match="would be lost"):
        book.write(results, Standings.of_file(results), print)
    assert table()[1][1] == "A+"


def test_an_untouched_gradebook_is_renewed_from_any_roster_and_in_a_copy():
    download(a=[("Ann Lee",)])
    grade("Name,Seen\nAnn Lee,Monday\n")
    call("results", "t.db", "--roster", "grades.csv", "--gradebook", "grades.csv")
    shutil.copy("grades.csv", "copy.csv")
    Path("week2.csv").write_text("Name,Seen\nAnn Lee,Friday\n", "utf-8", newline="\n")
    for path in ("grades.csv", "copy.csv"):
        call("results", "t.db", "--roster", "week2.csv", "--gradebook", path)
        assert table(path)[1][:3] == ["Ann Lee", "Friday", "playing"]


def test_without_a_roster_it_lists_those_who_handed_in():
    download("Gradescope", a=[("=Ann", "42", "a@x.org"), ("Bob Ray", "43")])
    for _ in range(2):
        call("results", "t.db", "--gradebook", "grades.csv")
    assert [row[:3] for row in table()[1:]] == [
        ["'=Ann", "a", "playing"],
        ["Bob Ray", "a", "playing"],
    ]
    grade("Name,SID\nBob Ray,43\n")
    assert column("version") == ["a"]


def test_plain_folders_match_by_their_names_or_authors():
    authors = {"ann_lee": "", "x": "Ray, Bob & Cy <c@x.org>", "df1": "Ed Po", "gus_orr": ""}
    for folder, author in authors.items():
        write_entry(f"cup/{folder}", f"bot-{folder}", *["false"] * (folder == "gus_orr"))
        with open(f"cup/{folder}/entry.toml", "a") as file:
            file.write(f'author = "{author}"\n')
    Path("class.csv").write_text(
        "Name,Email\nAnn Lee,\nBob Ray,\nC Young,c@x.org\nDi Fox,df1@x.org\nEd Po,\nGus Orr,\n",
        "utf-8",
        newline="\n",
    )
    Path("cup.toml").write_text(
        'entries = "cup"\nbots = ["planner"]\nroster = "class.csv"\ngradebook = "grades.csv"\n',
        "utf-8",
        newline="\n",
    )
    here = Path.cwd()
    Path("elsewhere").mkdir()
    run("tournament", here / "cup.toml", *SMALL, "--no-sandbox", "--skip-broken", cwd="elsewhere")
    assert column("version") == ["bot-ann_lee", "bot-x", "bot-x", "", "", ""]
    assert column("state")[3:] == ["unclear", "unclear", "broken"]
    assert "bot-gus_orr" in column("cause")[5]


@pytest.mark.slow
@pytest.mark.parametrize("line", ["Bo Ng", "Ann Lee and Bo Ng", "Bo Ng, Cy Young"])
def test_an_author_line_takes_nothing_from_one_who_has_their_own_folder(line):
    for folder, author in {"ann_lee": line, "bo_ng": "", "x": "Bo Ng"}.items():
        write_entry(f"cup/{folder}", folder)
        with open(f"cup/{folder}/entry.toml", "a") as file:
            file.write(f'author = "{author}"\n')
    Path("class.csv").write_text("Name\nAnn Lee\nBo Ng\nCy Young\n", "utf-8", newline="\n")
    said = call("tournament", "cup", *SMALL, "--no-sandbox", *BOOK).stderr
    assert column("version") == ["" if "Cy" in line else "ann_lee", "bo_ng", ""]
    assert "ann_lee names Bo Ng (row 3)" in said


def test_a_manifests_name_takes_nothing_from_the_student_of_that_name():
    for folder in ("ann_lee", "bo_ng"):
        write_entry(f"cup/{folder}", "bo_ng")
    manifest = Path("cup/bo_ng/entry.toml")
    manifest.write_text(
        manifest.read_text("utf-8").replace('name = "bo_ng"', ""), "utf-8", newline="\n"
    )
    Path("class.csv").write_text("Name\nAnn Lee\nBo Ng\n", "utf-8", newline="\n")
    call("tournament", "cup", *SMALL, "--no-sandbox", *BOOK)
    assert column("version") == ["ann_lee/bo_ng", "cup/bo_ng"]


@pytest.mark.slow
def test_confined_bots_cannot_read_either_file_and_do_not_change_with_them():
    need_sandbox()
    write_entry("ann", "ann", on_start="[ -s ann/class.csv -o -s class.csv ] && exit;")
    house = write_bot("house", on_start="cat *.csv */*.csv 2>/dev/null | grep -q Lee && exit;")
    command = "tournament", "ann", house, *SMALL, "--sandbox", "--jobs", "2"
    command += "--roster", "ann/class.csv", "--gradebook", "grades.csv"
    Path("ann/class.csv").write_text("Name,Login\nAnn Lee,ann\n", "utf-8", newline="\n")
    run(*command)
    Path("ann/class.csv").write_text(
        "Name,Login\nAnn Lee,ann\nBob Ray,bob\n", "utf-8", newline="\n"
    )
    summary = run_json(*command, "--games", "8")
    assert [(row["games"], row["faults"]) for row in summary["standings"]] == [(8, 0)] * 2
    assert column("version") == ["ann", ""]
    assert b"class.csv" not in Path("t.db").read_bytes()


def test_neither_file_may_lie_in_a_sites_folder():
    download(a=[("Ann Lee",)])
    Path("site/more").mkdir(parents=True)
    Path("site/class.csv").write_text("Name\nAnn Lee\n", "utf-8", newline="\n")
    command = "results", "t.db", "--pages", "0", "--choices", "0", "--html"
    for option in [("--gradebook", "site/more/g.csv"), ("--roster", "site/class.csv")]:
        assert "would be published" in refusal(*command, "site/index.html", *option)
    assert sorted(path.name for path in Path("site").rglob("*")) == ["class.csv", "more"]
    for page in ("site/index.html", "index.html"):
        call(*command, page, "--gradebook", "site.csv")


def test_the_fingerprint_is_the_text_that_check_and_the_feedback_print():
    for name in ("ann", "bob"):
        write_entry(f"cup/{name}", name)
    call("tournament", "cup", *SMALL, "--no-sandbox", "--gradebook", "grades.csv")
    shown = column("fingerprint")[0]
    assert re.fullmatch("fp-[0-9a-f]{16}", shown)
    assert f"the fingerprint {shown}." in run("check", "cup/ann").stdout
    assert shown in call("results", "t.db", "--bot", "ann", "--choices", "0").stdout


@pytest.mark.parametrize("layout", ["moodle", "canvas", "classroom", "gradescope"])
def test_a_real_download_finds_its_students(layout):
    Path("class.csv").write_text(
        "Name,SID,GitHub\nZoë Ng,5503,zoëng-x\nBo O'Neil,5502,booneil-x\nAnn Lee,5501,annlee-x\n",
        "utf-8",
        newline="\n",
    )
    work = {who: bot(who) for who in IDS} | {"Zoë Ng": {"report.pdf": "%PDF"}}
    call("tournament", platforms_download(layout, 1, work), *WEEKLY, *BOOK)
    assert column("state") == ["broken", "playing", "playing"]
    del work["Bo O'Neil"]
    call("tournament", platforms_download(layout, 2, work), *WEEKLY, *BOOK)
    assert column("state") == ["broken", "absent", "playing"]
    assert [version[:2].lower() for version in column("version")] == ["", "bo", "an"]
    assert ("late" in column("remarks")[2]) == (layout == "canvas")


def test_namesakes_in_moodle_get_no_result():
    Path("class.csv").write_text("Name\nAnn Lee\nAnn Lee\nZoë Ng\n", "utf-8", newline="\n")
    files = {
        LAYOUTS["moodle"](who, number, name): text
        for number, who in enumerate(["Ann Lee", "Ann Lee", "Zoë Ng"])
        for name, text in bot(number).items()
    }
    call("tournament", save("d.zip", files), *WEEKLY, *BOOK)
    assert column("version") == ["", "", "Zoë_Ng"]
    assert "absent" not in column("state")


def test_namesakes_who_hand_in_by_turns_are_unclear_until_moodle_renames_them():
    def week(names, hand_ins, entrant=""):
        Path("class.csv").write_text(
            f"Identifier,Full name,Entrant\nParticipant 1,{names[0]},{entrant}\n"
            f"Participant 2,{names[1]},\nParticipant 3,Zoë Ng,\n",
            "utf-8",
            newline="\n",
        )
        files = {
            f"{[*names, 'Zoë Ng'][number - 1]}_{number}_assignsubmission_file/{name}": text
            for number, own in (hand_ins | {3: bot(3)}).items()
            for name, text in own.items()
        }
        call("tournament", save("d.zip", files), *WEEKLY, *BOOK)
        return [*zip(column("state"), column("version"), strict=True)][:2]

    same, unclear = ["Ann Lee"] * 2, [("unclear", "")] * 2
    assert week(same, {1: bot(1)}) == unclear
    assert week(same, {2: {"report.pdf": "%PDF"}}) == unclear
    assert week(same, {1: bot(1), 2: bot(2)}, "Ann_Lee") == unclear
    renamed = week(["Ann A Lee", "Ann B Lee"], {1: bot(1), 2: bot(2)})
    assert renamed == [("playing", "Ann_A_Lee"), ("playing", "Ann_B_Lee")]


def test_a_broken_hand_in_is_told_with_this_weeks_cause_and_its_own_fingerprint():
    need("sh")
    for work in (bot(1), {"bot.sh": "exit 3\n"}, {"bot.sh": "echo oops >&2; exit 4\n"}):
        download = platforms_download("canvas", 1, {"Ann Lee": work, "Zoë Ng": bot(2)})
        call("tournament", download, *WEEKLY, "--gradebook", "grades.csv")
    assert "status 4" in column("cause")[0]
    told = call("results", "t.db", "--bot", "annlee", "--choices", "0").stdout
    checked = call("check", f"{download}/annlee", "--no-sandbox", status=None).stdout
    assert re.search(r"latest +(fp-\w+) +broken", told)[1] in checked
    assert re.search(column("fingerprint")[0] + ".* last that worked", told)
    assert "oops" in told
    assert "retired" not in told


def test_one_who_changes_groups_gets_the_new_groups_result():
    Path("class.csv").write_text("Name,SID\nAnn,1\nBob,2\nCy,3\n", "utf-8", newline="\n")
    for groups in (["12", "3"], ["1", "23"]):
        files = {f"submission_{it}/{name}": text for it in groups for name, text in bot(it).items()}
        files["submission_metadata.yml"] = "".join(
            f"submission_{it}:\n  :submitters:\n"
            + "".join(f"  - :name: s{id}\n    :sid: '{id}'\n" for id in it)
            for it in groups
        )
        call("tournament", save("d.zip", files), *WEEKLY, *BOOK)
    assert column("version") == ["s1", "s2+s3", "s2+s3"]


@pytest.mark.slow
def test_one_command_a_week():
    need_sandbox()
    Path("class.csv").write_text(
        "First name,Last name,ID number,Email address\nAnn,Lee,s90001,al@school.example\n"
        "Bob,Ray,s90002,br@school.example\nZoë,Fox,s90003,zf@school.example\n"
        "Cy,Young,s90004,cy@school.example\nNever,Seen,s90005,ns@school.example\n",
        "utf-8",
        newline="\n",
    )
    good = Path(shutil.move(write_bot("bot"), "bot.log")).read_text("utf-8")
    first = dict.fromkeys(["Ann Lee", "Bob Ray", "Zoë Fox", "Cy Young", "Odd One"], good)
    second = first | {"Ann Lee": good + "# better\n", "Bob Ray": "echo =1+1 >&2; exit 3\n"}
    del second["Zoë Fox"]
    seen = []
    for week, hand_ins in enumerate([first, second, first | {"Ann Lee": second["Ann Lee"]}], 1):
        with zipfile.ZipFile("download.zip", "w") as archive:
            for number, (name, text) in enumerate(hand_ins.items(), 100 * week):
                archive.writestr(f"{name}_{number}_assignsubmission_file/bot.sh", text)
        done = run(
            *("tournament", "download.zip", "planner", "--db", "class.db", "--new-versions"),
            *("--skip-broken", *BOOK, "--html", "site/index.html", "--rule", "rounds=1"),
            *("--movetime", "60000", "--games", "6", "--choices", "0", "--pages", "1"),
        )
        assert "The hand-in Odd_One matches nobody" in done.stderr
        seen.append(
            [*zip(column("state"), column("version"), map(bool, column("cause")), strict=True)]
        )
        assert sorted(column("place"))[:2] == ["", "1"]
    bob, zoe, cy = [("playing", name, False) for name in ("Bob_Ray", "Zoë_Fox", "Cy_Young")]
    ann, never = ("playing", "Ann_Lee@2", False), ("absent", "", True)
    assert seen == [
        [("playing", "Ann_Lee", False), bob, zoe, cy, never],
        [ann, ("broken", "Bob_Ray", True), ("absent", "Zoë_Fox", True), cy, never],
        [ann, bob, zoe, cy, never],
    ]
    for path in [Path("class.db"), *Path("site").rglob("*.html")]:
        data = path.read_bytes()
        assert not any(word in data for word in (b"school.example", b"s9000", b"Never Seen")), path
