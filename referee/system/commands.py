"""Runs a command that takes no input, such as a build, to its end."""

from collections import deque

from mexican_train.protocol.text import readable
from mexican_train.referee.system.channel import Channel
from mexican_train.referee.system.child import Child


def run_to_end(child: Child, seconds: float) -> tuple[str | None, str]:
    """Returns what went wrong, as in "exited with status 1", or None; and the last output."""
    tail: deque[bytes] = deque(maxlen=20)
    try:
        channel = Channel(child, tail.append, None)
        channel.close_input()
        for line in channel.lines_until_exit(1000 * seconds):
            tail.append(line)
        ending = child.ending()
        channel.finish_errors()
    finally:
        child.kill()
    problem = channel.flood or ending or f"did not finish in {seconds:g} s"
    output = "\n".join(readable(line[:500]) for line in tail)
    if child.status() == 0 and problem == ending:
        return None, output
    child.rule_out_shortage()
    return problem, output
