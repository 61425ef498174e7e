"""Runs commands in the test's own process, which then imports the rating library only once."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from click.testing import CliRunner

from mexican_train.engine.errors import Error
from mexican_train.engine.rules import make_rules
from mexican_train.referee.cli.main import find_command
from mexican_train.referee.common.game_options import Terms
from mexican_train.referee.results.records import BotSettings, TournamentSettings
from mexican_train.referee.table.conditions import Conditions
from tests.support import need, need_sandbox_if_refused

QUICK = ("--rule", "rounds=1", "--movetime", "60000", "--seed", "s", "--db", "t.db")


def call(*arguments, status=0):
    name, *words = map(str, arguments)
    command = find_command(name)
    try:
        done = CliRunner().invoke(command, words, standalone_mode=False, catch_exceptions=False)
    except Error as error:
        need_sandbox_if_refused(str(error))
        if "needs the interpreter sh," in str(error):
            need("sh")
        raise
    assert status in (None, done.return_value or 0), done.output
    return done


def call_json(*arguments, status=0):
    return json.loads(call(*arguments, "--json", status=status).stdout)


def refusal(*arguments):
    try:
        output = call(*arguments).output
    except Error as error:
        return str(error)
    raise AssertionError(f"it was accepted: {output}")


def sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement, values).fetchall()


def figures(summary):
    """The standings without the thinking times, which differ from run to run."""
    return [row | {"thinking_ms": None} for row in summary["standings"]]


def unnamed_files(pattern="*.db"):
    """The results files of events that were begun in this folder with no --db."""
    folders = f"mt-referee/results/{Path.cwd().name}-*"
    return list(Path(os.environ["XDG_STATE_HOME"]).glob(f"{folders}/{pattern}"))


def round_robin(names, players, games):
    """The settings of a tournament that no command began."""
    bots = dict.fromkeys(names, BotSettings(bot="greedy", options={}, sha256=[]))
    own = {"bots": bots, "order": list(names), "format": "round-robin", "games": games}
    return TournamentSettings.of(Terms(make_rules(players)), Conditions(), **own)
