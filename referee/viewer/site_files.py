"""Puts a site on disk in place of its earlier pages, and leaves every other file alone."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import write_file
from mexican_train.referee.common.plural import counted
from mexican_train.referee.competitions.exports import REPORT_START, write_export
from mexican_train.referee.viewer.page_file import PAGE_START

#: Every entrant's page begins with this, so that we know what we may replace.
ENTRANT_START = "<!DOCTYPE html>\n<!-- An entrant's page written by mt-referee. -->\n"
#: How the names of a site's two folders end.
GAMES, BOTS = "-games", "-bots"
#: What `write_file` leaves if it is killed.
_DRAFTS = ".mt-referee-" + "[0-9a-f]" * 16 + ".tmp"


class SiteFiles:
    """A page is the site's own if its name, its first lines and its link to the front page all say
    so. No list of pages is kept, since a kill or a copy could part it from them."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._folders = {end: Path(os.path.splitext(path)[0] + end) for end in (GAMES, BOTS)}
        #: The front page's address from beside it, and from within a folder.
        self.front = _address(path)
        self.way_back = f"../{self.front}"
        # Drafts are noted now, so that one that another command is writing is gone by the end.
        self._stale = set(self._earlier_files())

    def address(self, folder: str, name: str) -> str:
        return f"{_address(self._folders[folder])}/{name}"

    def reserve(self, names: Mapping[str, Iterable[str]]) -> None:
        """Raise InputError if any of these pages, by folder, would replace another's file."""
        wanted = {self._folders[folder] / name for folder in names for name in names[folder]}
        taken = [it for it in wanted - self._stale if os.path.lexists(it) and it.lstat().st_size]
        if taken:
            raise InputError(
                f"the site needs the place of {counted(len(taken), 'file')} that it did not write: "
                f"{', '.join(sorted(map(str, taken))[:10])}; move them, or give --html another name"
            )
        self._stale -= wanted

    def write(self, folder: str, name: str, page: str) -> None:
        self._folders[folder].mkdir(exist_ok=True)
        write_file(str(self._folders[folder] / name), page.encode())

    def finish(self, front_page: str, notice: Callable[[str], None]) -> None:
        """Pages are removed last, so that a kill leaves no link without its page."""
        write_export(self._path, (REPORT_START + front_page).encode(), REPORT_START, "a report")
        for folder in self._folders.values():
            stale = {file for file in self._stale if file.parent == folder}
            if stale and folder.is_symlink():
                notice(f"Warning: {folder} is a link, so its outdated pages are not removed:")
                notice(" ".join(sorted(file.name for file in stale)))
                self._stale -= stale
        # Writing a site takes minutes, in which somebody may have saved a file over a page.
        for file in self._stale and self._stale.intersection(self._earlier_files()):
            file.unlink(missing_ok=True)
        for folder in self._folders.values():
            with suppress(OSError):  # It goes only if it is empty.
                folder.rmdir()

    def _earlier_files(self) -> Iterator[Path]:
        for file in self._folders[GAMES].glob("*.html"):
            if _holds(file, PAGE_START, f'href="{self.way_back}#game-{file.stem}"'):
                yield file
        for file in self._folders[BOTS].glob("*.html"):
            is_named = re.fullmatch(r"[a-z0-9-]+-[0-9a-f]{12}", file.stem)
            if is_named and _holds(file, ENTRANT_START, f'href="{self.way_back}"'):
                yield file
        for folder in self._folders.values():
            yield from [file for file in folder.glob(_DRAFTS) if _holds(file)]
        for file in Path(self._path).parent.glob(_DRAFTS):
            if _holds(file, REPORT_START) or (_holds(file) and not os.path.getsize(file)):
                yield file


def _holds(file: Path, start: str = "", text: str = "") -> bool:
    """Whether it is a plain file that begins with `start`, and has that `text`."""
    with suppress(OSError):
        if file.is_file() and not file.is_symlink():
            with file.open("rb") as opened:
                return opened.read(len(start)) == start.encode() and text.encode() in opened.read()
    return False


def _address(path: str | Path) -> str:
    return quote(os.fsencode(os.path.basename(path)))
