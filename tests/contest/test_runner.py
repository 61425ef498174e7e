import itertools
import os
import subprocess
from contextlib import closing

import pytest

from mexican_train.engine.rules import make_rules
from mexican_train.engine.view import Clock
from mexican_train.referee.common.game_options import Terms
from mexican_train.referee.competitions.run.game_runner import Executor, GameRunner
from mexican_train.referee.competitions.run.local_pool import LocalPool
from mexican_train.referee.results.jobs import Job
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.seat import BotDidNotStart
from mexican_train.referee.table.seating import Launcher
from mexican_train.referee.transcripts.replay import Replay
from tests.contest.bots import diary, is_alive, wait_until, write_bot
from tests.support import find_programs

SEATING = Launcher(Conditions()).seating([])
TERMS = Terms(make_rules(2, changes={"rounds": 1}), Clock(60_000), "strikes")


def jobs(programs, deals):
    return (Job.of(TERMS, id, tuple(programs), "s", deal) for id, deal in enumerate(deals, 1))


def test_a_result_agrees_with_its_transcript():
    with closing(GameRunner(SEATING)) as runner:
        result = runner.play(next(jobs(find_programs([write_bot("a"), write_bot("b")]), [1])))
    replay = Replay(result.transcript.decode()).run()
    assert replay.status == "verified"
    assert (result.totals, result.digest) == (replay.match.game.totals, replay.match.digest)
    assert sum(result.thinking) == sum(asked.took for asked in replay.asked)
    assert sum(result.questions) == len(replay.asked)


def test_processes_are_reused_but_never_see_a_deal_twice():
    (program,) = find_programs([write_bot("a")])
    with closing(GameRunner(SEATING)) as runner:
        for job in jobs([program, program], [1, 1, 2, 2, 3, 1]):
            assert runner.play(job).faults == (0, 0)
    seen = diary()
    assert len(seen) == len(set(seen)) == 12
    assert len({pid for pid, _ in seen}) == 6


@pytest.mark.slow
def test_no_more_processes_are_alive_than_the_bound():
    programs = find_programs([write_bot(name) for name in "abcdef"])
    alive = []
    with closing(GameRunner(SEATING, max_bots=3)) as runner:
        for id, pair in enumerate(itertools.pairwise(programs), 1):
            runner.play(Job.of(TERMS, id, pair, "s", id))
            alive.append(sum(map(is_alive, {pid for pid, _ in diary()})))
    assert alive == [2, 3, 3, 3, 3]
    assert not any(is_alive(pid) for pid, _ in diary())


def test_a_bot_that_does_not_start_fails_the_check_but_only_forfeits_a_game():
    write_bot("dead", on_start="echo no brain >&2; exit 1")
    programs = find_programs([write_bot("a"), "dead.sh"])
    with closing(Executor(GameRunner(SEATING))) as executor:
        with pytest.raises(BotDidNotStart, match=r"(?s)dead did not start.*no brain"):
            executor.check(programs)
        assert [each.forfeits for each in executor.play(jobs(programs, [1, 2]))] == [(1,), (1,)]


def test_results_do_not_depend_on_the_number_of_tables():
    programs = find_programs([write_bot("a"), write_bot("b")])
    digests = []
    for executor in (
        Executor(GameRunner(SEATING)),
        LocalPool(GameRunner(SEATING), [None] * 3, print),
    ):
        with closing(executor):
            results = executor.play(jobs(programs, range(20)))
            digests.append(sorted((each.id, each.digest) for each in results))
    assert digests[0] == digests[1]
    assert len({digest for _, digest in digests[0]}) == 20


def test_an_endless_stream_can_be_stopped():
    programs = find_programs([write_bot("a"), write_bot("b")])
    with closing(LocalPool(GameRunner(SEATING), [None] * 2, print)) as executor:
        results = list(itertools.islice(executor.play(jobs(programs, itertools.count())), 5))
    assert len(results) == 5
    wait_until(lambda: not any(is_alive(pid) for pid, _ in diary()))


@pytest.mark.slow
@pytest.mark.posix  # It finds the worker with ps.
def test_the_games_of_a_killed_worker_are_played_again():
    programs = find_programs([write_bot("a"), write_bot("b")])
    with closing(LocalPool(GameRunner(SEATING), [None] * 2, print)) as executor:
        results = executor.play(jobs(programs, range(30)))
        first = next(results)
        query = ["ps", "-o", "ppid=", "-p", str(diary()[0][0])]
        worker = int(subprocess.check_output(query))
        assert worker not in (1, os.getpid())
        os.kill(worker, 9)
        played = [first, *results]
    assert sorted(each.id for each in played) == list(range(1, 31))
    assert all(each.faults == (0, 0) for each in played)
