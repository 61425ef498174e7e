"""Whatever the reader does, the move and its card are on screen afterwards."""

import re
from functools import cache
from itertools import pairwise

import pytest

from mexican_train.referee.transcripts.moments import moments_of
from mexican_train.referee.transcripts.replay import Replay
from tests.page.browsing import (
    assert_in_view,
    both_sizes,
    follow,
    link,
    place,
    press,
    probe,
    show_whole_table,
    tap,
    words_of,
)
from tests.page.games import marks_of, render_page, transcript

pytestmark = pytest.mark.slow


def eight():
    """A table that is taller than either window."""
    return transcript(players=8, set=15, info="musing", faulty=5, preset="classic", rounds=3)


@cache
def ranked():
    return sorted(marks_of(eight()), key=lambda mark: -mark.cost)


def focused(page):
    return page.evaluate("document.activeElement.id")


@both_sizes
def test_a_row_of_any_list_brings_its_move_into_view(open_page, size):
    page = open_page(eight(), size=size, marks=ranked())
    show_whole_table(page)
    assert page.evaluate("felt.scrollHeight > felt.clientHeight")
    for row, words in [
        ("#faults a >> nth=1", "Fault (illegal)"),
        ("#marks a >> nth=0", "It was better"),
        ("#marks a >> nth=-1", "It was better"),
        ("#scores a >> nth=1", "Total"),
        ("#history a >> nth=30", "Round 2"),
    ]:
        due = page.get_attribute(row, "href")
        page.click(row)
        assert link(page) == due
        assert words in page.inner_text("#move")
        assert_in_view(page)
        assert focused(page) == "move"


@both_sizes
def test_the_header_leads_to_the_lists_and_a_key_leads_back(open_page, size):
    page = open_page(eight(), "#2:30", size, ranked())
    for section in ("marks", "faults", "sheet"):
        page.click(f"[data-section={section}]")
        assert 0 <= page.locator(f"#{section} h2").bounding_box()["y"] < size[1] / 2
        assert focused(page) == section
        press(page, "ArrowRight")
        assert_in_view(page)


@both_sizes
def test_the_table_stays_put_when_a_control_gets_the_focus(open_page, size):
    page = open_page(eight(), "#2:30", size)
    where = probe(page, "whereabouts()")
    for _ in range(7):
        press(page, "Tab")
        assert probe(page, "whereabouts()") == where
    # By its place in the window, since in Firefox `page.click` first scrolls to what it clicks.
    box = page.locator("#pace").bounding_box()
    page.mouse.click(box["x"] + 9, box["y"] + 9)
    assert focused(page) == "pace"
    press(page, "Escape")
    assert probe(page, "whereabouts()") == where
    assert place(page) == "#2:30"
    assert_in_view(page)


@both_sizes
@pytest.mark.parametrize("how", ["autoplay", "keys"])
def test_the_view_follows_into_a_round_with_a_shorter_table(open_page, size, how):
    text = transcript(players=8, set=15, preset="classic", seed="short8")
    turns = int(re.findall(r"^1:(\d+) ", text, re.M)[-1])
    page = open_page(text, f"#1:{turns - 5}", size)
    show_whole_table(page)
    height = page.locator("#board").bounding_box()["height"]
    probe(page, "watch('#2:6')")
    if how == "autoplay":
        page.select_option("#pace", "100")
        page.click("#play")
    else:
        while place(page) != "#2:6":
            press(page, "ArrowRight")
            assert_in_view(page)
    watched = page.evaluate("watched")
    assert watched["found"] == []
    assert len(watched["places"]) > 12
    assert page.locator("#board").bounding_box()["height"] < height


@both_sizes
def test_mistakes_are_ranked_by_cost_and_each_can_be_tapped(open_page, size):
    page = open_page(eight(), size=size, marks=ranked()[::-1])
    assert page.locator("#marks .cost").all_inner_texts() == [f"{m.cost:.1f}" for m in ranked()]
    assert len(ranked()) == 68
    assert page.locator("#marks a").first.bounding_box()["height"] >= 44
    tap(page, page.locator("#to-marks").bounding_box())
    tap(page, page.locator("#marks a").first.bounding_box())
    for number, mark in enumerate(ranked()[:4], 1):
        assert place(page) == f"#{mark.at}"
        assert f"No. {number} of 68" in page.inner_text("#move")
        assert_in_view(page)
        page.locator("#mistake-on").scroll_into_view_if_needed()
        tap(page, page.locator("#mistake-on").bounding_box())

    flags = page.locator("#flags a")
    boxes = dict(
        flags.evaluate_all("(all) => all.map((a) => [a.hash, a.getBoundingClientRect().toJSON()])")
    )
    lefts = sorted(box["x"] for box in boxes.values())
    assert len(lefts) >= 8
    assert all(b - a > 23.9 for a, b in pairwise(lefts))
    for address, box in list(boxes.items())[:4]:
        for across in (0.1, 0.9):
            tap(page, box, across)
            assert link(page) == address
        assert_in_view(page)
    assert page.locator("#flags .mark").count() == 68

    page.select_option("#viewer", "3")
    assert page.locator("#marks a").count() == sum(mark.seat == 3 for mark in ranked())


@both_sizes
def test_the_better_move_is_in_words_and_on_the_table(open_page, size):
    page = open_page(eight(), size=size, marks=ranked())
    elsewhere = next(m for m in ranked() if m.better.train == -1 != m.played.train)
    same_train = next(m for m in ranked() if m.better.train == m.played.train == m.seat)
    for mark, train in [(elsewhere, "the Mexican train"), (same_train, "their own train")]:
        follow(page, f"#{mark.at}")
        tile, lane = f"{mark.better.near}-{mark.better.far}", f"[data-train='{mark.better.train}']"
        advice = f"It was better to play {tile} on {train}, by {mark.cost:.1f} ± 1.5 points."
        assert advice in words_of(page, "#move")
        assert page.inner_text(f"{lane} .ribbon .better") == f"better: {tile} here"
        assert page.locator(".ghost").count() == (mark is elsewhere)
        assert page.get_attribute(".chip.chosen", "data-move") == str(mark.played)
        assert_in_view(page)
        page.click(".chip.better")
        assert page.get_attribute(f"{lane} .ghost.better.proposed", "data-tile") == tile
        held = page.get_attribute(f"[data-train='{mark.seat}'] .rack .better", "data-tile")
        assert held == str(mark.better.tile)
        assert_in_view(page)


@both_sizes
def test_the_position_before_a_move_has_its_legal_moves(open_page, size):
    moment = max(moments_of(eight()), key=lambda it: len({m.train for m in it.round.legal_moves()}))
    round, legal = moment.round, moment.round.legal_moves()
    page = open_page(eight(), f"#{moment.place}", size)
    show_whole_table(page)
    after = probe(page, "table()")["lanes"]
    page.click("#before")
    assert link(page) == f"#{moment.place}&before"
    assert_in_view(page)
    lanes = probe(page, "table()")["lanes"]
    assert lanes[str(round.to_move)]["rack"] == [str(tile) for tile in round.hand(round.to_move)]
    for train in (*range(8), -1):
        assert lanes[str(train)]["train"] == [f"{m.near}-{m.far}" for m in round.trains[train]]

    def read(selector, value):
        return set(page.eval_on_selector_all(selector, f"(all) => all.map((it) => {value})"))

    assert read(".chip", "it.dataset.move") == {str(move) for move in legal}
    assert read(".rack .legal", "it.dataset.tile") == {str(move.tile) for move in legal}
    lit = read(".end.legal, .ghost", "it.closest('.lane').dataset.train")
    assert lit == {str(move.train) for move in legal}
    for move in legal[:: len(legal) - 1]:
        page.click(f"[data-move='{move}']")
        ghost = page.get_attribute(f"[data-train='{move.train}'] .proposed", "data-tile")
        assert ghost == f"{move.near}-{move.far}"
        assert probe(page, "flaws()") == []
        assert_in_view(page)
    press(page, "b")
    assert probe(page, "table()")["lanes"] == after

    follow(page, f"#{moment.place}&seat={(round.to_move + 1) % 8}&before")
    assert page.locator(".chip, .legal, .idle").count() == 0
    assert_in_view(page)


@both_sizes
def test_forfeits_are_on_the_table_and_in_the_result(open_page, size):
    text = transcript(players=3, set=9, absent=(0, 2), rounds=1, seed="f2")
    totals = re.search(r"gameover totals (\S+) ranks 3,1,2", text)[1].split(",")
    assert int(totals[1]) > min(map(int, totals))
    page = open_page(text, "#1:5", size)
    assert page.locator(".ribbon").all_inner_texts().count("forfeited") == 2
    assert probe(page, "gold()") == ["1"]
    for view in ("", "1"):
        page.select_option("#viewer", view)
        press(page, "End")
        assert "bot1 wins the game. A seat that forfeited ranks below" in words_of(page, "#move")
        rows = page.locator(".standings td:first-child").all_text_contents()
        assert rows == ["1. bot1", "2. bot2forfeited", "3. bot0forfeited"]
        ribbons = [page.inner_text(f"[data-train='{seat}'] .ribbon") for seat in range(3)]
        assert ribbons == ["forfeited", "wins the game", "forfeited"]
        assert page.locator("#ranks .tag:visible").count() == 2
        assert probe(page, "gold()") == ["lane 1", "wins the game", f"1. bot1+{totals[1] * 2}", "1"]
        assert_in_view(page)


def test_nobody_wins_when_every_seat_forfeits(open_page):
    page = open_page(transcript(players=2, set=6, absent=(0, 1)), "#2:end")
    assert "Every seat forfeited, so nobody wins." in page.inner_text("#move")
    assert probe(page, "gold()") == []


@both_sizes
def test_a_links_text_gives_the_same_view(open_page, size):
    page = open_page(eight(), "#2:30", size)
    press(page, "v", "v", "n", "b")
    assert link(page) == page.get_attribute("#link", "href") == "#2:30&seat=1&before&numbers"
    shown = probe(page, "table()")
    copy = open_page(eight(), link(page), size)
    assert probe(copy, "table()") == shown
    assert copy.is_checked("#numerals")
    assert copy.is_hidden("#notice")
    assert_in_view(copy)


def test_the_places_of_replay_at_are_links(open_page):
    text = transcript(preset="classic")
    turn, seat, move = re.search(r"^2:(\d+) drew .*\n2:\1 played (\d) (\S+)@", text, re.M).groups()
    page = open_page(text, f"#2:{turn}.2")
    assert f"bot{seat} plays {move} on" in words_of(page, ".sentence")
    assert page.get_attribute("#board .latest", "data-tile") == move
    for address, due in {
        "2": "2:deal",
        "1:7": "1:7",
        "1:8.1": "1:8",
        "1:0": "1:deal",
        "1:start": "1:start",
        "2:END": "2:end",
        "2%3A3%26seat%3D1": "2:3&seat=1",
        "1:7&seat=3": "1:7&seat=3",
        "seat=2": "1:deal&seat=2",
        "": "1:deal",
    }.items():
        follow(page, address)
        assert link(page) == f"#{due}"
        assert page.is_hidden("#notice")
        assert_in_view(page)


@both_sizes
def test_a_bad_link_gives_a_notice_and_no_hands(open_page, size):
    page = open_page(eight(), "#2:30&seat=8", size)
    assert "There is no seat “8”: they go from 0 to 7." in page.inner_text("#notice")
    page.reload()
    assert page.is_visible("#notice")
    for address, words in {
        "2:30&seat=": "no seat",
        "2:30&seat=1x": "no seat",
        "2:30&seat=-1": "no seat",
        "2:30&seat=1&seat=2": "not understood",
        "2:30&amp;seat=1": "not understood",
        "2:30?seat=1": "no move",
        "2:30.9": "no move “2:30.9”, so it is shown at 2:30",
        "1:9999&seat=1": "no move “1:9999”, so it is shown at 1:end",
        "99:1": "no move",
        "%zz<b>&seat=99": "no move “%zz",
    }.items():
        follow(page, address)
        assert words in page.inner_text("#notice")
        assert page.locator(".rack [data-tile], .chip, .secret:visible").count() == 0, address
        assert_in_view(page)
    press(page, "ArrowRight")
    assert link(page).endswith("&seat=none")
    page.select_option("#viewer", "")
    assert page.is_hidden("#notice")
    assert page.locator(".rack .face-down").count() == 0


@both_sizes
def test_with_only_the_keyboard(open_page, size):
    page = open_page(eight(), "#2:30", size, ranked())
    order = []
    for _ in range(6):
        press(page, "Tab")
        order.append(focused(page))
    assert order == ["round-back", "back", "play", "on", "round-on", "pace"]

    press(page, "ArrowUp")
    assert page.input_value("#pace") == "1600"
    for is_playing in ("true", "false"):
        press(page, " ")
        assert page.get_attribute("#play", "aria-pressed") == is_playing
    assert press(page, "Home", "ArrowRight") == "#1:start"
    assert (focused(page), page.input_value("#pace")) == ("pace", "1600")
    assert press(page, "Shift+Tab", " ") == "#2:deal"
    assert_in_view(page)

    page.focus("#marks a >> nth=0")
    assert press(page, "Enter") == f"#{ranked()[0].at}"
    assert focused(page) == "move"
    assert_in_view(page)
    assert press(page, "Tab", "Tab", "Enter", "Enter") == f"#{ranked()[2].at}"
    assert focused(page) == "mistake-on"
    page.focus("#before")
    press(page, " ")
    assert (focused(page), link(page)) == ("before", f"#{ranked()[2].at}&before")
    assert_in_view(page)


def test_space_is_for_autoplay_after_a_click(open_page):
    page = open_page(eight())
    for control in ("#round-on", "#numerals"):
        page.click(control)
        shown = link(page)
        press(page, " ")
        assert page.get_attribute("#play", "aria-pressed") == "true"
        press(page, " ")
        assert page.get_attribute("#play", "aria-pressed") == "false"
        assert link(page).startswith("#2:")
        assert ("numbers" in link(page)) == ("numbers" in shown)


@both_sizes
def test_back_leaves_the_page_and_forward_finds_it_as_it_was(open_file, tmp_path, size):
    (tmp_path / "game.html").write_text(render_page(Replay(eight()), ranked()), "utf-8")
    (tmp_path / "index.html").write_text(
        "<!DOCTYPE html><meta charset=utf-8><a href=game.html>A</a>"
    )
    page = open_file(tmp_path / "index.html", size=size)
    page.click("a")
    for control in ("#faults a >> nth=0", "#on", "#numerals", "#scores a >> nth=0", "#marks a"):
        page.click(control)
    shown = link(page)
    assert shown == f"#{ranked()[0].at}&numbers"
    page.wait_for_function("(due) => location.hash === due", arg=shown)
    page.evaluate("setTimeout(() => history.back())")
    page.wait_for_selector("a[href='game.html']")
    page.evaluate("setTimeout(() => history.forward())")
    page.wait_for_selector("#numerals", state="attached")
    assert link(page) == shown
    assert page.is_checked("#numerals")
    assert page.locator(".tile text").count() > 0 == page.locator(".half path").count()
    assert_in_view(page)
    follow(page, "#1:3")
    assert not page.is_checked("#numerals")
    assert page.locator(".half path").count() > 0 == page.locator(".tile text").count()
