"""The date and time, as files store it."""

import time


def timestamp() -> str:
    """The present moment in UTC, such as 2026-03-01T18:30:00Z."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
