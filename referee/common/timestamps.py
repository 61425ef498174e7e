"""The date and time, as files store it and as people read it."""

import time


def timestamp() -> str:
    """The present moment in UTC, such as 2026-03-01T18:30:00Z."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def date_in_words(stamp: str) -> str:
    """Such as 2026-03-01 18:30 UTC."""
    return f"{stamp[:16].replace('T', ' ')} UTC" if "T" in stamp else stamp
