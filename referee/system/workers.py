"""Worker processes that cannot outlive the referee."""

import sys

if sys.platform == "win32":
    from mexican_train.referee.system.windows import workers
else:
    from mexican_train.referee.system.posix import workers

Connection = workers.Connection
WorkerProcess = workers.WorkerProcess
wait_for_any = workers.wait_for_any
connect_to_parent = workers.connect_to_parent
die_with_parent = workers.die_with_parent
ignore_interrupt = workers.ignore_interrupt
