"""The error that every command reports as a plain message and exit status 2."""

from mexican_train.protocol.text import printable


class InputError(Exception):
    """Bad usage or input. The message names the cause and the remedy."""


def describe_os_error(error: OSError) -> str:
    return printable(error.strerror.lower() if error.strerror else str(error))
