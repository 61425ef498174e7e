"""How work on a competition is reported while it goes on. Nothing in this package prints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Reporter:
    """This one is silent."""

    def notice(self, line: str) -> None:
        """A line that the user should read."""

    @contextmanager
    def progress(self, done: int, total: int, unit: str = "games") -> Iterator[Callable[..., None]]:
        """Yields a function to call after each step. It takes a short remark; how many of the
        last steps are not yet saved, and so are not to be counted; and for work that may stop
        early, the step at which it is likely to."""
        yield lambda remark="", unsaved=0, end=None: None


SILENT = Reporter()
