from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import pytest

from tests.contest.bots import write_bot
from tests.contest.commands import QUICK, call, call_json, refusal

NASTY = "<img&src>{{7}}"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.words = [], []
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.words.append(data)

    def values(self, tag, attribute):
        return [found[attribute] for name, found in self.tags if name == tag]


@pytest.fixture
def summary():
    flaky = write_bot("flaky", on_go="[ $games = 5 ] && echo bestmove nonsense && continue")
    bots = [f"{NASTY}={write_bot('a')}", write_bot("b"), flaky]
    call("tournament", *bots, "--games", 6, "--jobs", 1, *QUICK)
    return call_json("contest", "void", "t.db", 1, "--reason", "<script>alert(1)</script>")


def test_the_report_plots_the_standings_and_links_to_games_with_faults_first(summary):
    call("results", "t.db", "--html", "my #1.html", "--pages", 2, "--choices", 0)
    page = Page("my #1.html")
    links = [unquote(link) for link in page.values("a", "href") if "-games/" in link]
    assert links == [f"my #1-games/{game}.html" for game in (1, 1, 5)]  # A ruling's is the first.
    assert all(NASTY in Page(link).words for link in links)
    assert NASTY in page.words
    assert any("<script>alert(1)</script>" in words for words in page.words)
    assert not {"img", "img&src"} & {tag for tag, _ in page.tags}
    assert page.values("script", "type") == ["module"]
    dots = [float(at.rstrip("%")) for at in page.values("circle", "cx")]
    first, second, third = [row["rating"] for row in summary["standings"]]
    assert len(dots) == 6
    assert dots[0] > dots[2]
    expected = (first - second) / (first - third)
    assert (dots[0] - dots[1]) / (dots[0] - dots[2]) == pytest.approx(expected, abs=0.01)


@pytest.mark.slow
def test_exports_replace_only_their_own_kind(summary):
    for _ in range(2):
        call("results", "t.db", "--csv", "s.csv", "--html", "r.html", "--pages", 1, "--choices", 0)
        call("results", "t.db", "--game", 2, "-o", "g.mtlog")
    assert "is not a report" in refusal("results", "t.db", "--html", "s.csv")
    assert "is not a CSV" in refusal("results", "t.db", "--csv", "r.html")
    assert "is not this game" in refusal("results", "t.db", "--game", 3, "-o", "g.mtlog")
    assert len(Path("s.csv").read_text("utf-8").splitlines()) == 4
