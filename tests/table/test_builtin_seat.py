"""A quick built-in plays inside the referee, and nothing but the times shows it."""

import re
import time
from contextlib import closing
from random import Random

import pytest

from mexican_train.engine.rules import make_rules
from mexican_train.engine.view import Clock
from mexican_train.protocol.messages import SetOption
from mexican_train.referee.common.game_options import Terms
from mexican_train.referee.competitions.run.game_runner import GameRunner
from mexican_train.referee.results.jobs import Job
from mexican_train.referee.sandbox.settings import SandboxSettings
from mexican_train.referee.table import builtin_seat
from mexican_train.referee.table.builtin_seat import BuiltinSeat
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.process_seat import ProcessSeat
from mexican_train.referee.table.seating import Launcher, Seating
from mexican_train.referee.transcripts.replay import Replay
from tests.engine.tables import choose_rules
from tests.support import find_programs, run, run_json

SEATING = Launcher(Conditions()).seating([])
QUICK = ["planner", "greedy", "random"]


class ProcessesOnly(Seating):
    quickest_seat = Seating.seat


def without_times(transcript):
    return re.sub(r" at \d+ until \d+ took \d+|seal \w+|~ tag (date|signature) .*", "", transcript)


def transcripts(seating, fresh):
    programs, random = tuple(find_programs(QUICK)), Random(1)
    every = [make_rules(3, changes={"rounds": 2, "announce": "player"})]
    while not fresh and len(every) < 6:
        if (rules := choose_rules(random)).players == 3 and rules.rounds <= 3:
            every.append(rules)
    with closing(GameRunner(seating)) as runner:
        for id, rules in enumerate(every, 1):
            job = Job.of(
                Terms(rules, Clock(60_000, 5), "strikes", fresh=fresh), id, programs, "s", id
            )
            yield runner.play(job).transcript.decode()


@pytest.mark.parametrize("fresh", [False, True])
def test_an_events_transcripts_are_those_of_processes(fresh):
    inside, outside = (
        list(transcripts(each, fresh)) for each in (SEATING, ProcessesOnly(*SEATING))
    )
    assert list(map(without_times, inside)) == list(map(without_times, outside))
    assert {Replay(text).run().status for text in inside} == {"verified"}


@pytest.mark.slow
def test_a_resumed_game_has_the_transcript_of_one_with_processes(tmp_path):
    whole = run_json(*QUICK, "--rule", "rounds=2", "--log", tmp_path / "whole.mtlog")
    text = (tmp_path / "whole.mtlog").read_text()
    resumed = []
    for flags in ([], ["--debug"]):
        log = tmp_path / "cut.mtlog"
        log.write_text(text[: text.rindex("~ asked")])
        assert run_json("resume", log, *flags)["digest"] == whole["digest"]
        run("replay", log)
        resumed.append(re.sub("~ resumed .*", "", without_times(log.read_text())))
    assert resumed[0] == resumed[1]
    assert "~ sent 2 story" in resumed[0]


def test_only_a_quick_built_in_with_nothing_to_confine_trace_or_set_up_sits_inside():
    planner, champion = find_programs(["planner", "champion"])
    option = (SetOption("Depth", "3"),)
    confined = SEATING._replace(launch=lambda program: None, sandbox=SandboxSettings())
    assert type(SEATING.quickest_seat(planner)) is BuiltinSeat
    for seat in (
        SEATING.quickest_seat(champion),
        SEATING.quickest_seat(planner._replace(kind="file")),
        SEATING.quickest_seat(planner._replace(options=option)),
        SEATING.quickest_seat(planner._replace(options_if_offered=option)),
        SEATING.quickest_seat(planner._replace(untimed=True)),
        SEATING.quickest_seat(planner, trace=print),
        confined.quickest_seat(planner),
    ):
        assert type(seat) is ProcessSeat


def test_it_does_not_pay_when_the_referee_is_held_up(monkeypatch):
    def slowly(view, legal):
        time.sleep(0.04)
        return legal[0]

    monkeypatch.setattr(builtin_seat, "load_builtin", lambda name: slowly)
    terms = Terms(make_rules(2, changes={"rounds": 1, "set": 6, "hand": 4}), Clock(1), "strikes")
    job = Job.of(terms._replace(margin=0), 1, tuple(find_programs(["greedy", "random"])), "s", 1)
    with closing(GameRunner(SEATING)) as runner:
        replay = Replay(runner.play(job).transcript.decode()).run()
    assert replay.status == "verified"
    assert {asked.took for asked in replay.asked} == {12_000}
