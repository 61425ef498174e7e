"""Reads single keys from the terminal, even when standard input is a pipe."""

import sys

if sys.platform == "win32":
    from mexican_train.referee.system.windows import terminal
else:
    from mexican_train.referee.system.posix import terminal

keyboard = terminal.keyboard
forget_typed_ahead = terminal.forget_typed_ahead
typed_within = terminal.typed_within
