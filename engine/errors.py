"""Every error that the package raises on purpose. Its branch says who has to put it right.

The command prints an `Error` as a plain message, and exits with status 2, or 1 for `NotVerified`.
"""


class Error(Exception):
    """The message names the cause, and the remedy where there is one."""


class InputError(Error):
    """The user's: an argument, a file or something typed cannot be used."""


class NotVerified(InputError, ValueError):
    """A file that is not the true record that it claims to be."""


class BotError(Error):
    """A bot's: it did not build or start, or it broke the protocol or the rules."""


class RefereeError(Error):
    """The referee's own, or its machine's. It never counts against a bot."""
