"""A bot's data on a cluster."""

import os
import shutil

import pytest

from tests.contest.commands import QUICK, call
from tests.contest.test_cluster import cluster  # noqa: F401
from tests.programs.bots import write
from tests.programs.test_data_files import BOOKISH
from tests.support import run


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["b/bot.sh", "b"])
def test_a_worker_gives_a_bot_its_own_copy_of_a_file_and_only_the_same(cluster, bot):  # noqa: F811
    write({"b/bot.sh": BOOKISH, "book.json": "last"})
    shutil.copytree("b", "far/b")
    cluster.add_workers({"MT_REFEREE_ROOT": os.path.abspath("far")})
    event = ("tournament", bot, "greedy", "--games", 2, *QUICK, "--option", "0:Book=book.json")
    event += ("--scheduler", cluster.address)
    write({"far/book.json": "first"})
    assert "book.json" in run(*event, status=2).stderr
    write({"far/book.json": "last"})
    call(*event)
    assert "book=last" in call("results", "t.db", "--game", 1).stdout
