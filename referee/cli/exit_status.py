"""The exit statuses that the commands share."""

from mexican_train.engine.errors import Error, NotVerified
from mexican_train.referee.transcripts.status import Status

FAILED, ERROR, ABORTED = 1, 2, 3
#: As for a program that SIGPIPE ends. Work is left undone, so 0 would say too much.
READER_LEFT = 141

OF_STATUS = {
    Status.VERIFIED: 0,
    Status.FAILED: FAILED,
    Status.UNFINISHED: FAILED,
    Status.INCOMPLETE: FAILED,
    Status.ABORTED: ABORTED,
}


def of_error(error: Error) -> int:
    return FAILED if isinstance(error, NotVerified) else ERROR


def worst_of(statuses: set[int]) -> int:
    """The exit status for several files."""
    return min(statuses, key=(ERROR, FAILED, ABORTED, 0).index)
