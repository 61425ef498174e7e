"""The process behind one table of `--jobs`: it gets a GameRunner and a core, and then jobs."""

from contextlib import suppress

from mexican_train.engine.errors import Error
from mexican_train.referee.system.cores import pin_to_core
from mexican_train.referee.system.shortage import naming_shortages
from mexican_train.referee.system.signals import unwind_on_termination
from mexican_train.referee.system.workers import (
    Connection,
    connect_to_parent,
    die_with_parent,
    ignore_interrupt,
)


def serve(parent: Connection) -> None:
    try:
        with naming_shortages():
            die_with_parent()
            _play_jobs(parent)
    except (Error, OSError) as error:
        parent.send(error)


def _play_jobs(parent: Connection) -> None:
    runner, core = parent.recv()
    try:
        if core is not None:
            pin_to_core(core)
        while (job := parent.recv()) is not None:
            parent.send(runner.play(job))
        runner.close()
    finally:
        runner.close(politely=False)


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        try:
            unwind_on_termination()
            serve(connect_to_parent())
        finally:
            # With the bots gone there is nothing left to unwind, and Python would complain.
            ignore_interrupt()
