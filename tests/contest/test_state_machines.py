"""Random seasons and contests, held after each step against a plain model of who plays and which
games count. The model follows the manual and the specification, and shares no code with the
product. It does not know the schedule, so it judges each game when that appears in the file.
"""

import csv
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from mexican_train.engine.errors import InputError
from tests.contest.bots import plain_script
from tests.contest.commands import call, call_json, figures, refusal, sql
from tests.contest.sites import first_writing, game_pages, listed_games, tree, words

DB, FRONT = "t.db", "site/index.html"
TINY = ("--rule", "rounds=1", "--rule", "set=6", "--rule", "hand=3", "--movetime", 60000)
TINY += ("--jobs", 1, "--no-sandbox")
REASON = ("--reason", "an appeal")
#: Nothing happens to these, so that a table can always be filled.
REGULARS = ("yan", "zoe", "greedy")
PEOPLE = ("ann", "bob", "amy")
#: Runs a command that sends itself SIGKILL just before a given save of the results file.
DIE_AT_A_SAVE = f"""\
import itertools, os, runpy, sys
last, saves, replace = int(sys.argv.pop(1)), itertools.count(1), os.replace
def replace_or_die(source, target):
    if os.path.basename(target) == {DB!r} and next(saves) == last:
        os.kill(os.getpid(), 9)
    replace(source, target)
os.replace = replace_or_die
runpy.run_module("mexican_train", run_name="__main__")
"""

people = st.sampled_from(PEOPLE)
#: Two people who hand in "copied" have the same files.
hand_ins = st.sampled_from(["first", "second", "broken", "absent", "copied", "third", "retire"])
#: The save of the results file that the command does not live to make.
kills = st.sampled_from([None, None, None, 1, 2, 3, 4, 6])
ruling_kills = st.sampled_from([None, None, None, None, 1, 2])
picks = st.integers(0, 40)


class Killed(BaseException):
    pass


def stop_in_process(arguments, last):
    """Returns whether the command was stopped. From then on, it can save nothing."""
    replace, saves = os.replace, 0

    def replace_or_die(source, target):
        nonlocal saves
        saves += os.path.basename(target) == DB
        if saves >= last:
            raise Killed
        replace(source, target)

    with mock.patch("os.replace", replace_or_die):
        try:
            call(*arguments)
        except Killed:
            return True
    return False


def stop_by_signal(arguments, last):
    command = [sys.executable, "-c", DIE_AT_A_SAVE, *map(str, (last, *arguments))]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode in (0, 9, -9), done.stderr
    return done.returncode != 0


def deals_of(seed):
    """The seeds of the games that follow from a secret, by spec/COMMITMENT.md."""
    return {n: sha256(f"mti deal {n} of {seed}".encode()).hexdigest()[:32] for n in range(1, 400)}


def with_beacon(seed):
    return sha256(f"mti beacon 42 with {seed}".encode()).hexdigest()


def files_of(name, hand_in):
    return hand_in if hand_in in ("copied", "broken") else f"{name}'s {hand_in}"


@dataclass
class Person:
    name: str
    #: The files of each version by its row, oldest first.
    versions: dict = field(default_factory=dict)
    current: str | None = None
    state: str = "broken"
    is_out: bool = False

    def hands_in(self, files):
        if self.state == "retired":
            return
        if files == "broken":
            self.state = "broken"
        elif self.state != "playing" or files != self.versions[self.current]:
            new = f"{self.name}@{len(self.versions) + 1}" if self.versions else self.name
            self.current = next((row for row, was in self.versions.items() if was == files), new)
            self.versions[self.current] = files
            self.state = "playing"


class Game(NamedTuple):
    names: tuple
    totals: tuple
    digest: str
    seed: str

    @property
    def lineup(self):
        return tuple(re.sub(r"greedy \(stand-in for (.*)\)", r"\1", name) for name in self.names)


class Competition(RuleBasedStateMachine):
    """The rulings, and all that must hold of a league and of a contest alike."""

    stop = staticmethod(stop_in_process)
    evidence = ()
    #: If the class is a download from Moodle, the number that it has this week.
    assignment = 0

    def __init__(self):
        super().__init__()
        self.home = Path.cwd()
        os.chdir(tempfile.mkdtemp(dir=self.home))
        self.people = {}
        #: The files that each person now has in the folder of entries.
        self.folder = {}
        self.games = {}
        self.voided = set()
        self.rulings = []
        #: The lineup of each game that a ruling wants played again.
        self.owed = {}
        #: Those of them that a retirement then dropped.
        self.dropped = set()
        #: The deals that have been played, or that follow from a file that could be published.
        self.known_deals = set()
        self.is_finished = False
        #: How many games get a page, from one writing of the site to the next.
        self.pages = itertools.cycle([6, 6, 2])

    def teardown(self):
        os.chdir(self.home)

    # The model

    def rows(self):
        return {row: person for person in self.people.values() for row in person.versions}

    def out(self):
        return {row for row, person in self.rows().items() if person.is_out}

    def retired(self):
        rows = self.rows().items()
        return {row for row, each in rows if (each.current, each.state) != (row, "playing")}

    def playing(self):
        return self.rows().keys() - self.out() - self.retired()

    def counts(self, number, lineup):
        return number not in self.voided and len(set(lineup) - self.out()) >= 2

    def counting(self):
        return {n: game for n, game in self.games.items() if self.counts(n, game.lineup)}

    def totals_of(self, row):
        games = self.counting().values()
        return [game.totals[game.names.index(row)] for game in games if row in game.names]

    def admit(self, name, files):
        self.people.setdefault(name, Person(name)).hands_in(files)

    # Running commands

    def folder_of(self, name):
        return f"{name}_{self.assignment}_assignsubmission_file" if self.assignment else name

    def put(self, name, files):
        folder = Path("class", self.folder_of(name))
        shutil.rmtree(folder, ignore_errors=True)
        self.folder.pop(name, None)
        if files:
            self.folder[name] = files
            folder.mkdir(parents=True)
            (folder / "entry.toml").write_text('run = "bot.sh"\n', "utf-8", newline="\n")
            script = "exit 1\n" if files == "broken" else plain_script(files)
            (folder / "bot.sh").write_text(script, "utf-8", newline="\n")

    def found(self, players, *founders):
        self.terms = ("class", "greedy", "--db", DB, "--players", players, *TINY)
        for name in (*founders, *REGULARS):
            self.admit(name, files_of(name, "first"))
            if name != "greedy":
                self.put(name, files_of(name, "first"))

    def run(self, *arguments, kill):
        """Returns whether the command came to its end."""
        if kill:
            return not self.stop(arguments, kill)
        call(*arguments)
        return True

    def stored_games(self):
        listed = call_json("results", DB, "--list")["list"]
        return {each["game"]: each for each in listed}

    def take_new_games(self, is_finished):
        """Each must seat only those who play, and have a deal that nobody could know."""
        new = {n: each for n, each in self.stored_games().items() if n not in self.games}
        stand_ins = {f"greedy (stand-in for {row})" for row in self.out() - self.retired()}
        for number, each in new.items():
            names, totals = zip(*[(p["name"], p["total"]) for p in each["players"]], strict=True)
            transcript = call("results", DB, "--game", number).stdout
            game = Game(names, totals, each["digest"], re.search("\nseed (.*)", transcript)[1])
            assert set(names) <= self.playing() | stand_ins, f"game {number} seats {names}"
            assert self.counts(number, game.lineup), f"game {number} was played for nothing"
            assert game.seed not in self.known_deals, f"the deal of game {number} may be known"
            assert game.lineup == self.owed.pop(number, game.lineup)
            self.known_deals.add(game.seed)
            self.games[number] = game
        self.dropped |= {n for n, rows in self.owed.items() if self.retired().intersection(rows)}
        self.owed = {n: rows for n, rows in self.owed.items() if n not in self.dropped}
        self.is_finished = is_finished
        if is_finished:
            assert not [n for n, lineup in self.owed.items() if self.counts(n, lineup)]
        return [self.games[number] for number in new]

    def decide(self, kind, subject, *options, kill=None):
        """Returns whether the ruling was made. A kill leaves all of it or nothing."""
        if not self.run("contest", kind, DB, subject, *options, *REASON, kill=kill):
            made = len(call_json("results", DB)["rulings"]) - len(self.rulings)
            if not made:
                return False
            self.is_finished = False
        self.rulings.append(kind)
        self.is_finished &= kind in ("void", "disqualify")
        return True

    def refuses(self, *arguments):
        before = Path(DB).read_bytes()
        said = refusal(*arguments)
        assert Path(DB).read_bytes() == before
        return said

    def set_aside(self, number):
        self.owed[number] = self.games.pop(number).lineup

    # The rulings

    @rule(pick=picks, kill=ruling_kills)
    def void(self, pick, kill=None):
        if self.games:
            number = sorted(self.games)[pick % len(self.games)]
            if number in self.voided:
                self.refuses("contest", "void", DB, number, *REASON)
            elif self.decide("void", number, kill=kill):
                self.voided.add(number)

    @rule(pick=picks, kill=ruling_kills)
    def rerun(self, pick, kill=None):
        if self.games:
            number = sorted(self.games)[pick % len(self.games)]
            if self.retired().intersection(self.games[number].lineup):
                self.refuses("contest", "rerun", DB, number, *REASON)
            elif self.decide("rerun", number, kill=kill):
                self.voided.discard(number)
                self.set_aside(number)

    @rule()
    def void_or_rerun_the_next_game(self):
        """It is unplayed, and the model cannot know whether it is scheduled at all."""
        number = min(self.voided - self.games.keys(), default=max(self.games, default=0) + 1)
        try:
            self.decide("rerun" if number in self.voided else "void", number)
        except InputError:
            return
        self.voided ^= {number}

    @rule(name=people, pick=picks, kill=ruling_kills)
    def disqualify(self, name, pick=0, kill=None):
        """The name of any version stands for the person."""
        person = self.people.get(name)
        if person is None or person.is_out:
            self.refuses("contest", "disqualify", DB, name, *REASON)
        elif rows := list(person.versions):
            person.is_out = self.decide("disqualify", rows[pick % len(rows)], kill=kill)

    @rule(pick=picks, kill=ruling_kills)
    def reinstate(self, pick=0, kill=None):
        entered = [each for each in self.people.values() if each.versions]
        away = [each for each in entered if each.is_out or each.state != "playing"]
        if not away:
            self.refuses("contest", "reinstate", DB, "zoe", *REASON)
            return
        person = away[pick % len(away)]
        if not self.decide("reinstate", person.name, kill=kill):
            return
        if person.is_out:
            person.is_out = False
            for number, game in list(self.games.items()):
                stood_in = person.versions.keys() & set(game.lineup) - set(game.names)
                if stood_in and self.retired().isdisjoint(game.lineup):
                    self.set_aside(number)
        else:
            person.state = "playing"

    @rule(name=people, hand_in=st.sampled_from(["first", "copied"]), kill=ruling_kills)
    def add(self, name, hand_in="first", kill=None):
        before = self.folder.get(name)
        self.put(name, files_of(name, hand_in))
        if name in self.rows():
            self.refuses("contest", "add", DB, f"class/{name}", *REASON)
        elif self.decide("add", f"class/{name}", "--games", 2, kill=kill):
            self.admit(name, self.folder[name])
            return
        self.put(name, before)

    # What holds after every step

    @invariant()
    def everything_agrees(self):
        stored = Path(DB).read_bytes()
        options = ("--pages", next(self.pages), "--choices", 0)
        summary = call_json("results", DB, "--csv", "t.csv", "--html", FRONT, *options)
        assert tree("site") == first_writing(DB, *options)
        self.check_site(summary, options[1])
        self.check_entrants(summary)
        self.check_games(summary)
        self.check_reruns(summary)
        self.check_exports(summary)
        self.check_feedback(summary)
        self.check_verdict(summary)
        assert Path(DB).read_bytes() == stored
        if self.games and not summary["due"]:
            self.publish()

    def secrets(self):
        text = str([sql(DB, f"SELECT * FROM {table}") for table in ("facts", "rulings")])
        return set(re.findall(r"\b[0-9a-f]{32}\b", text))

    def publish(self):
        """Whoever has the file can try every secret in it."""
        for secret in self.secrets():
            self.known_deals.update(deals_of(secret).values())
            self.known_deals.update(deals_of(with_beacon(secret)).values())

    def check_entrants(self, summary):
        entrants = {each["name"]: each for each in summary["entrants"]}
        assert {
            name: (each["state"], each["current"], each["versions"])
            for name, each in entrants.items()
        } == {
            name: ("disqualified" if each.is_out else each.state, each.current, list(each.versions))
            for name, each in self.people.items()
        }
        assert set(summary["disqualified"]) == self.out()
        assert set(summary["retired"]) == self.retired()
        broken = {name for name, each in self.people.items() if each.state == "broken"}
        assert set(summary["left_out"]) == broken
        assert [each["ruling"] for each in summary["rulings"]] == self.rulings
        playing = [self.rows()[row] for row in self.playing()]
        for name, person in self.people.items():
            alike = set(entrants[name]["same_files_as"])
            for other in self.people.values():
                if other is person or not {*person.versions.values()} & {*other.versions.values()}:
                    assert other.name not in alike
                elif person in playing and other in playing:
                    is_same = person.versions[person.current] == other.versions[other.current]
                    assert other.name in alike or not is_same

    def check_games(self, summary):
        assert {n: each["digest"] for n, each in self.stored_games().items()} == {
            n: game.digest for n, game in self.games.items()
        }
        assert summary["games"] == len(self.counting())
        assert summary["due"] >= sum(self.counts(*each) for each in self.owed.items())
        assert not (self.is_finished and summary["due"])
        assert (summary["seed"] is None) == bool(summary["due"])
        expected = {}
        for row, person in self.rows().items():
            if not person.is_out:
                totals = self.totals_of(row)
                mean = round(sum(totals) / len(totals), 2) if totals else None
                state = person.state if row == person.current else "retired"
                expected[row] = [person.name, state, len(totals), mean, 0]
        keys = ("entrant", "state", "games", "mean_total", "faults")
        assert {row["name"]: [row[key] for key in keys] for row in summary["standings"]} == expected

    def check_reruns(self, summary):
        reruns = {each["game"] for each in summary["rulings"] if each["ruling"] == "rerun"}
        for text in (call("results", DB).stdout, Path(FRONT).read_text("utf-8")) if reruns else ():
            said = set(map(int, re.findall(r"game (\d+) is played again", text)))
            # The model does not know who was to sit in a game that it has never seen.
            assert reruns & {*self.games, *self.owed} <= said <= reruns - self.dropped

    def check_exports(self, summary):
        keys = ("name", "place", "games", "entrant", "state")
        with open("t.csv", encoding="utf-8-sig") as file:
            written = [[row[key] for key in keys] for row in csv.DictReader(file)]
        assert written == [[str(row[key]) for key in keys] for row in summary["standings"]]
        page = Path(FRONT).read_text("utf-8")
        table = re.search(r'<table id="versions-table">(.*?)</table>', page, re.S)[1]
        head, *lines = [re.findall(r"<t[hd]\b.*?</t[hd]>", x, re.S) for x in table.split("</tr>")]
        column = next(index for index, cell in enumerate(head) if ">Games<" in cell)
        firsts = {it["name"]: f"{it['name']}@1" for it in summary["entrants"] if it["versions"][1:]}
        assert [
            (
                re.search("<bdi>(.*?)</bdi>", cells[0].replace("<wbr>", ""))[1],
                re.sub("<.*?>", "", cells[column]),
            )
            for cells in lines
            if cells
        ] == [
            (firsts.get(row["name"], row["name"]), str(row["games"]))
            for row in summary["standings"]
        ]

    def check_site(self, summary, most):
        def assert_lists(page, numbers):
            listed = {n: "not counted: " not in row for n, row in listed_games(page).items()}
            assert listed == {n: n in counting for n in numbers}
            if lost := len(numbers - counting.keys()):
                assert f", of which {len(numbers) - lost} count" in words(
                    Path(page).read_text("utf-8")
                )

        counting, pages = self.counting(), game_pages("site/index-games")
        assert_lists(FRONT, self.games.keys())
        front = Path(FRONT).read_text("utf-8")
        links = {row: to for to, row in re.findall(r'"(index-bots/.*?)"><bdi>(.*?)<', front)}
        for row in (self.rows().keys() - self.people.keys()) & links.keys() | set(REGULARS):
            own = {n for n, game in self.games.items() if row in game.names}
            assert_lists(Path("site", links[row]), own)
        assert len(pages) == min(most, len(self.games))
        for number, page in pages.items():
            assert self.games[number].digest in page
            assert ("This game does not count: " in words(page)) != (number in counting)
        # Only a finished contest gives out a seed from which other games' deals follow.
        text = front + "".join(pages.values())
        shown = {secret for secret in self.secrets() if secret in text}
        assert shown <= ({summary["seed"]} if self.evidence else set())

    def check_feedback(self, summary):
        standings = {row["name"]: row for row in summary["standings"]}
        for name, person in self.people.items():
            if name in REGULARS or not person.versions:
                continue
            asked = {name: person.current}
            if len(person.versions) > 1:
                asked |= {f"{name}@{n}": row for n, row in enumerate(person.versions, 1)}
            for word, row in asked.items():
                feedback = call_json("results", DB, "--bot", word, "--choices", 0)
                assert (feedback["name"], feedback["entrant"]) == (row, name)
                assert feedback["versions"] == list(person.versions)
                assert feedback["standing"] == standings.get(row)
                assert {each["game"]: each["counts"] for each in feedback["games"]} == {
                    n: self.counts(n, game.lineup)
                    for n, game in self.games.items()
                    if row in game.names
                }

    def check_verdict(self, summary):
        verdict = call_json("contest", "verify", DB, *self.evidence, status=None)
        if summary["due"]:
            assert (verdict["verified"], verdict["proved"]) == (False, [])
        elif not (self.is_finished or verdict["verified"]):
            # A kill may come between the last change and the announcement of the standings.
            [problem] = verdict["problems"]
            assert "to finish it" in problem
        else:
            assert (verdict["verified"], verdict["problems"]) == (True, [])
            for key in ("games", "entrants", "disqualified", "retired"):
                assert verdict[key] == summary[key]
            assert figures(verdict) == figures(summary)
            claims = [{each["claim"] for each in verdict[key]} for key in ("proved", "not_proved")]
            self.check_claims(verdict, *claims)

    def check_claims(self, verdict, proved, not_proved):
        assert proved == {"rules"}
        assert "commitment" in not_proved


class Season(Competition):
    @initialize(players=st.sampled_from([3, 2]), kill=kills, is_download=st.booleans())
    def begin(self, players, kill=None, is_download=False):
        self.assignment = int(is_download)
        self.found(players, "ann", "bob")
        self.size = 5
        self.changes = 0
        if not self.run("tournament", *self.terms, "--games", self.size, kill=kill):
            call("tournament", *self.terms, "--games", self.size)
        assert len(self.take_new_games(True)) == self.size

    @rule(name=people, hand_in=hand_ins, kill=kills)
    def one_hands_in(self, name, hand_in, kill=None):
        self.week({name: hand_in}, kill=kill)

    @rule(news=st.dictionaries(people, hand_ins), more=st.sampled_from([0, 2, 3]), kill=kills)
    def week(self, news, more=0, kill=None):
        for name, hand_in in news.items():
            if hand_in != "retire":
                self.put(name, None if hand_in == "absent" else files_of(name, hand_in))
        playing = [self.rows()[row].name for row in sorted(self.playing()) if row != "greedy"]
        absent = [name for name in playing if name not in self.folder]
        away = []
        if self.assignment:
            self.assignment += 1
            for name in self.folder:
                [old] = Path("class").glob(f"{name}_*")
                old.rename(Path("class", self.folder_of(name)))
            expected = [
                it for it in self.people.values() if it.state != "retired" and not it.is_out
            ]
            away = [it.name for it in expected if it.name not in (*self.folder, "greedy")]
            absent = []
        entered = self.rows().keys() - self.out()
        told = [name for name in news if news[name] == "retire" and name in entered]
        leaving = sorted({*absent, *told})
        command = ["tournament", *self.terms, "--new-versions", "--skip-broken"]
        command += ["--games", self.size + more]
        if absent:
            assert absent[0] in self.refuses(*command)
        command += [word for name in leaving for word in ("--retire", name)]
        is_finished = self.run(*command, kill=kill)
        changes = len(call_json("results", DB)["changes"])
        rows = set(self.rows())
        # A kill leaves all of the week's change or nothing.
        if is_finished or changes > self.changes:
            self.size += more
            for name in away:
                self.people[name].state = "absent"
            for name in leaving:
                self.people[name].state = "retired"
            for name, files in self.folder.items():
                if name not in leaving and not self.people.get(name, Person(name)).is_out:
                    self.admit(name, files)
        self.changes = changes
        new = self.take_new_games(is_finished)
        if is_finished:
            assert len(new) >= more
            assert self.rows().keys() - rows <= {name for game in new for name in game.names}

    @rule(top=st.integers(2, 4))
    def final(self, top):
        self.week({})
        shutil.rmtree("final", ignore_errors=True)
        os.mkdir("final")
        command = ["tournament", "class", "greedy", "--top", top, "--from", DB, *TINY]
        command += ["--db", "final/final.db", "--games", 1]
        standings = call_json("results", DB)["standings"]
        rows = [row for row in standings if row["name"] in self.playing()]
        if top > len(rows) or (top < len(rows) and rows[top - 1]["place"] == rows[top]["place"]):
            self.refuses(*command)
            return
        finalists = {row["name"] for row in call_json(*command)["standings"]}
        assert finalists == {self.rows()[row["name"]].name for row in rows[:top]}
        assert call_json("contest", "verify", "final/final.db", "--from", DB)["verified"]


class Contest(Competition):
    SIZE = 5

    @initialize(players=st.sampled_from([3, 2]), has_beacon=st.booleans(), kill=kills)
    def begin(self, players, has_beacon, kill=None):
        self.found(players, "ann", "bob")
        self.terms += ("--games", self.SIZE)
        self.has_beacon = has_beacon
        beacon = ("--beacon", "the next draw") * has_beacon
        call("contest", "commit", *self.terms, *beacon, "-o", "commitment.json")
        self.terms += ("--beacon-value", 42) * has_beacon
        self.evidence = ("commitment.json",) + ("--beacon-value", 42) * has_beacon
        self.play(kill)

    @rule(kill=kills)
    def play(self, kill=None):
        self.take_new_games(self.run("tournament", *self.terms, kill=kill))

    @rule()
    def play_to_the_end(self):
        self.play()

    @rule()
    def an_entry_is_edited(self):
        self.put("zoe", "zoe's second")
        assert "zoe" in self.refuses("tournament", *self.terms)
        self.put("zoe", "zoe's first")

    def check_claims(self, verdict, proved, not_proved):
        seed = call_json("results", DB)["seed"]
        committed = deals_of(with_beacon(seed) if self.has_beacon else seed)
        uncovered = [
            number
            for number, game in sorted(self.counting().items())
            if number > self.SIZE or game.seed != committed[number]
        ]
        assert verdict["uncovered_games"] == uncovered
        assert {"rules", "commitment"} <= proved
        is_unpicked = self.has_beacon and not uncovered
        assert ("deals_unpicked" in proved) == is_unpicked
        assert ("deals_unpicked" in not_proved) != is_unpicked
        if not {"rerun", "add", "reinstate"}.intersection(self.rulings):
            assert not uncovered
        if "amy" in self.playing():
            assert "entry" in not_proved
            published = json.loads(Path("commitment.json").read_text("utf-8"))
            assert "amy" not in published["settings"]["bots"]


def explore(machine, examples, steps):
    # Shrinking would replay hundreds of seasons. The steps of one that fails are printed.
    options = settings(
        max_examples=examples,
        stateful_step_count=steps,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(machine, settings=options)


@pytest.mark.slow
def test_random_seasons():
    explore(Season, examples=4, steps=8)


@pytest.mark.slow
def test_random_contests():
    explore(Contest, examples=4, steps=8)


@pytest.mark.slow
def test_long_random_seasons():
    explore(Season, examples=10, steps=16)


@pytest.mark.slow
def test_long_random_contests():
    explore(Contest, examples=14, steps=14)


@pytest.mark.slow
@pytest.mark.parametrize("machine", [Season, Contest])
def test_with_real_kills(machine, monkeypatch):
    monkeypatch.setattr(machine, "stop", staticmethod(stop_by_signal))
    explore(machine, examples=5, steps=8)


def follow(machine, *steps):
    """Take given steps, each a rule's name and its arguments, for stories that chance may miss."""
    for name, *arguments in steps:
        getattr(machine, name)(*arguments)
        machine.everything_agrees()
    return machine


@pytest.mark.slow
def test_a_newcomer_with_the_files_of_an_absent_entrant_is_another_person():
    season = follow(
        Season(),
        ("begin", 2),
        ("week", {"ann": "copied"}),
        ("week", {"ann": "absent", "amy": "copied"}),
    )
    entrants = {each["name"]: each for each in call_json("results", DB)["entrants"]}
    assert entrants["amy"]["same_files_as"] == ["ann"]
    assert season.playing() == {"amy", "bob", *REGULARS}


@pytest.mark.slow
def test_files_that_are_restored_after_a_broken_week_play_again_and_reach_the_final():
    steps = [("week", {"ann": "broken"}, 3), ("week", {"ann": "first"}), ("final", 5)]
    assert "ann" in follow(Season(), ("begin", 3), *steps).playing()


@pytest.mark.slow
def test_a_broken_entrant_that_is_retired_stays_so_until_it_is_reinstated():
    weeks = [("week", {"ann": each}) for each in ("broken", "retire", "broken", "second")]
    season = follow(Season(), ("begin", 2), *weeks)
    assert season.people["ann"].state == "retired"
    assert "ann@2" in follow(season, ("reinstate",), ("week", {})).playing()


@pytest.mark.slow
def test_a_broken_entrant_that_is_reinstated_is_no_longer_left_out():
    season = follow(Season(), ("begin", 2), ("week", {"ann": "broken"}), ("reinstate",))
    assert call_json("results", DB)["left_out"] == {}
    assert "ann" not in follow(season, ("week", {})).playing()


@pytest.mark.slow
def test_a_broken_entrant_is_still_broken_when_its_disqualification_is_lifted():
    steps = [("week", {"ann": "broken"}), ("disqualify", "ann"), ("week", {}), ("reinstate",)]
    assert "ann" in follow(Season(), ("begin", 2), *steps, ("week", {"ann": "first"})).playing()


@pytest.mark.slow
def test_a_rerun_that_is_dropped_is_not_said_to_be_played():
    season = follow(Season(), ("begin", 2))
    game = next(number for number, each in season.games.items() if "ann" in each.names)
    follow(season, ("rerun", game - 1), ("week", {"ann": "retire"}))
    assert season.dropped == {game}


@pytest.mark.slow
def test_a_disqualification_takes_every_version_out_of_the_final():
    steps = [("week", {"ann": "second"}), ("disqualify", "ann"), ("final", 4)]
    assert follow(Season(), ("begin", 3), *steps).out() == {"ann", "ann@2"}


@pytest.mark.slow
@pytest.mark.parametrize("leave", [("disqualify", "ann"), ("week", {"ann": "retire"})])
def test_a_reinstated_entrant_catches_up(leave):
    season = follow(Season(), ("begin", 2), leave, ("week", {}, 12), ("reinstate",), ("week", {}))
    others = [len(season.totals_of(row)) for row in ("bob", *REGULARS)]
    assert len(season.totals_of("ann")) == pytest.approx(sum(others) / 4, rel=0.3)


@pytest.mark.slow
@pytest.mark.parametrize("ruling", [("add", "amy"), ("rerun", 1)])
def test_a_ruling_after_publication_gets_deals_that_the_beacon_does_not_cover(ruling):
    follow(Contest(), ("begin", 2, True), ruling, ("play",))
    assert call_json("contest", "verify", DB, "commitment.json")["uncovered_games"]


@pytest.mark.slow
def test_a_game_that_was_void_and_unplayed_at_publication_gets_a_fresh_deal():
    contest = follow(Contest(), ("begin", 2, True, 1), ("void_or_rerun_the_next_game",), ("play",))
    assert (contest.voided, list(contest.games)) == ({1}, [2, 3, 4, 5])
    assert 1 in follow(contest, ("void_or_rerun_the_next_game",), ("play",)).games


@pytest.mark.slow
@pytest.mark.parametrize("stop", [stop_in_process, stop_by_signal])
def test_a_week_that_is_killed_at_one_save_after_another_is_finished_in_the_end(stop):
    season = follow(Season(), ("begin", 3))
    season.stop = stop
    follow(season, ("week", {"ann": "second", "bob": "broken", "amy": "first"}, 2, 1))
    assert season.playing() == {"ann", "bob", *REGULARS}
    follow(season, ("week", {}, 2, 2), ("week", {}, 0, 3), ("week", {}))
    assert season.playing() == {"ann@2", "amy", *REGULARS}
