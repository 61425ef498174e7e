"""Reads a site that a command has written."""

import html
import re
import tempfile
from pathlib import Path

from tests.contest.commands import call


def tree(folder):
    """Every file's bytes and every folder, by its path within."""
    found = Path(folder).rglob("*")
    return {str(it.relative_to(folder)): it.is_file() and it.read_bytes() for it in found}


def first_writing(db, *options, name="index.html"):
    with tempfile.TemporaryDirectory() as folder:
        call("results", db, "--html", Path(folder, name), *options)
        return tree(folder)


def words(markup):
    markup = re.sub(r"<(style|script)\b.*?</\1>", "", markup, flags=re.S)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def listed_games(page):
    """The words of each row in a page's list of games."""
    rows = re.findall(r'<tr id="game-(\d+)">(.*?)</tr>', Path(page).read_text("utf-8"), re.S)
    return {int(number): words(row) for number, row in rows}


def game_pages(folder):
    return {int(page.stem): page.read_text("utf-8") for page in Path(folder).glob("*.html")}
