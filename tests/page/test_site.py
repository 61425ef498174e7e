"""A tournament's report with its game pages, and what axe-core finds in both."""

import pytest

from tests.page.browsing import assert_in_view, both_sizes, follow, press
from tests.page.games import marks_of, transcript
from tests.support import run

#: It starts, and leaves at its first question.
MUTE = """\
import sys
for line in sys.stdin:
    if line.startswith(("go", "quit")):
        break
    if reply := {"mti": "mtiok", "isready": "readyok"}.get(line.partition(" ")[0].strip()):
        print(reply, flush=True)
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "mute.py").write_text(MUTE, "utf-8", newline="\n")
    bots = ["planner", "greedy", "random", "mute.py"]
    options = ["--games", "4", "--rule", "rounds=1", "--rule", "set=9", "--seed", "site"]
    run("tournament", *bots, *options, "--choices", "0", "--html", "week #1.html", cwd=folder)
    return folder / "week #1.html"


def violations(page, axe):
    page.evaluate(axe)
    return page.evaluate("""async () => (await axe.run()).violations.flatMap(({ id, nodes }) =>
        nodes.slice(0, 3).map((node) => `${id}: ${node.target}: ${node.failureSummary}`))""")


@pytest.mark.slow
@both_sizes
def test_a_game_page_has_its_number_and_a_way_back(open_file, report, size):
    page = open_file(report, size=size)
    page.click("#games a:text-is('Game 3')")
    page.wait_for_selector("#link")
    assert page.inner_text("h1") == "Game 3"
    assert page.title().startswith("Game 3: ")
    assert_in_view(page)
    page.click(".bar a:text-is('Games')")
    page.wait_for_selector("#games a:text-is('Game 3')", state="visible")


@pytest.mark.slow
@both_sizes
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_in_the_report(open_file, report, axe, size, scheme):
    page = open_file(report, "#game-1", size)
    assert page.is_visible("tr:target .flag")
    page.emulate_media(color_scheme=scheme)
    if not page.evaluate(f"matchMedia('(prefers-color-scheme: {scheme})').matches"):
        pytest.skip("this browser cannot be told which colours to prefer")
    assert violations(page, axe) == []
    page.click("#games a")
    page.wait_for_selector("#link")
    assert violations(page, axe) == []


@pytest.mark.slow
@both_sizes
def test_axe_finds_nothing_in_a_game_page(open_page, axe, size):
    text = transcript(info="musing", faulty=1, set=9)
    marks = marks_of(text, 12)
    page = open_page(text, f"#{marks[-1].at}&before", size, marks)
    assert violations(page, axe) == []
    for address in (page.get_attribute("#faults a", "href"), "#2:end&numbers", "#1:3&seat=9"):
        follow(page, address)
        assert violations(page, axe) == []
    page = open_page(text.replace("\n2:3 ", "\n2:4 ", 1), size=size)
    press(page, "End")
    assert violations(page, axe) == []

    page.evaluate(
        "document.querySelector('#play').removeAttribute('aria-label') || (play.title = '')"
    )
    assert [found.partition(":")[0] for found in violations(page, axe)] == ["button-name"]
