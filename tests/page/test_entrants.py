"""The standings and the entrants' pages in a browser, for a dozen long and similar names."""

import os
from contextlib import chdir

import pytest

from mexican_train.bots.champion import player
from mexican_train.referee.competitions.figures.feedback import Entrants
from mexican_train.referee.viewer.site import file_name
from tests.contest.bots import write_bot
from tests.contest.commands import QUICK, call
from tests.page.browsing import PHONE, assert_in_view, both_sizes, place, words_of
from tests.page.test_site import violations

pytestmark = pytest.mark.slow

NAMES = [f"autumn_class_team_{team}_bot_v{n}" for team in ("north", "south") for n in range(1, 7)]
#: The elements of a selector that are cut off, or lie partly outside the window's width.
CUT = """(found) => found.filter((it) => {
    const box = it.getBoundingClientRect();
    return box.left < 0 || box.right > innerWidth || it.scrollWidth > it.clientWidth + 1;
}).map((it) => it.textContent)"""
#: The letters of each element that come before the place where it is cut, and its ellipsis.
LEGIBLE = """(found) => found.map((it) => [...it.textContent].filter((_, index) => {
    const letter = new Range();
    letter.setStart(it.firstChild, index);
    letter.setEnd(it.firstChild, index + 1);
    const edge = it.getBoundingClientRect().right - 16;
    return it.scrollWidth <= it.clientWidth || letter.getBoundingClientRect().right <= edge;
}).join(""))"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setattr(player, "DEFAULT_NODES", 16)
        reviews = Entrants.reviews
        # The coach is slow, and one bot's mistakes are enough.
        patch.setattr(Entrants, "reviews", lambda self, _, *rest: reviews(self, NAMES[1:2], *rest))
        broken = write_bot("broken", on_go=f"echo 'no file {os.getcwd()}/weights' >&2; exit 1")
        bots = [
            f"{name}={bot}" for name, bot in zip(NAMES, [broken, *["random"] * 11], strict=True)
        ]
        options = ["--games", 12, "--jobs", 1, "--rule", "set=9", "--choices", 20]
        call("tournament", *bots, *options, *QUICK, "--html", "index.html")
    return folder


def test_names_stay_whole_and_in_view_on_a_phone(open_file, site):
    page = open_file(site / "index.html", size=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for table in ("#versions-table", "#pairs"):
        assert (
            page.eval_on_selector(
                table, "(it) => (it.parentNode.scrollBy(9999, 0), it.parentNode.scrollLeft)"
            )
            > 100
        )
        assert sorted(page.locator(f"{table} a").all_inner_texts()) == NAMES
        assert (
            page.eval_on_selector_all(f"{table} .held, {table} a, {table} td:last-child", CUT) == []
        )
        assert page.locator(f"{table} .held").last.bounding_box()["width"] < PHONE[0] / 2
    assert page.locator(".name").count() == 2 * len(NAMES)
    assert page.eval_on_selector_all(".name", CUT) == []


@pytest.mark.parametrize("width", [320, 390, 660, 980, 1280])
def test_axis_labels_do_not_collide(open_file, site, width):
    page = open_file(site / "index.html", size=(width, 720))
    assert page.locator(".axis").count() == 2
    assert page.locator(".plot .axis").is_visible()
    for axis in page.locator(".axis:visible").all():
        edges = axis.evaluate("""(it) => [...it.children].flatMap((text) =>
            [text.getBoundingClientRect().left - 2, text.getBoundingClientRect().right + 2])""")
        assert len(edges) >= 4
        assert [0, *edges, width] == sorted([0, *edges, width])


@both_sizes
def test_a_costly_move_leads_to_its_place_in_the_game(open_file, site, size):
    pages = [site / "index-bots" / file_name(name) for name in NAMES]
    page = open_file(
        next(each for each in pages if "The coach would" in each.read_text("utf-8")), size=size
    )
    game, at = words_of(page, "#costliest a").split(", at ")
    page.click("#costliest a")
    page.wait_for_selector("#link")
    assert (page.inner_text("h1"), place(page)) == (game, f"#{at}")
    assert "It was better to" in words_of(page, "body")
    assert_in_view(page)


def test_similar_names_stay_distinct_on_a_game_page(open_file, site):
    page = open_file(site / "index-games/1.html", "#1:end", size=PHONE)
    assert len(set(page.eval_on_selector_all(".lane[data-train] .name", LEGIBLE))) == 5
    assert len(set(page.eval_on_selector_all(".standings .name", LEGIBLE))) == 4
    labels = page.locator(".series text").all_text_contents()
    assert len({label.partition(" ")[2] for label in labels}) == 4


@both_sizes
def test_an_entrants_page_shows_its_faults_and_leads_back(open_file, site, axe, size):
    page = open_file(site / "index.html", size=size)
    assert violations(page, axe) == []
    page.click(f"#standings a:has-text('{NAMES[0]}')")
    assert page.inner_text("h1") == NAMES[0]
    assert "stderr: no file …/weights" in words_of(page, "#faults")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert violations(page, axe) == []
    page.click("#faults a")
    page.wait_for_selector("#link")
    assert_in_view(page)
    page = open_file(site / "index-bots" / file_name(NAMES[1]), size=size)
    page.emulate_media(color_scheme="dark")
    assert violations(page, axe) == []
    page.click(".bar a:text('Standings')")
    assert page.is_visible("#standings")
