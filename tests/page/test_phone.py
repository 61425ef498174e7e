"""A small screen shows the whole position at once, tiles fill their room, and they move."""

from itertools import pairwise

import pytest

from mexican_train.referee.transcripts.moments import moments_of
from mexican_train.referee.transcripts.replay import Replay
from mexican_train.referee.viewer.page_file import Site
from mexican_train.referee.viewer.render import page_of
from tests.page.browsing import LAPTOP, PHONE, both_sizes, follow, place, press, probe, tap
from tests.page.games import random_game, transcript

SMALL, SIDEWAYS, SMALL_SIDEWAYS = (360, 640), (720, 390), (640, 360)
SIZES = [PHONE, SMALL, SIDEWAYS, SMALL_SIDEWAYS]


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def long_names(players):
    return tuple(f"{seat}{'W' * 40}" for seat in range(players))


def actions_of(text):
    """Each action's place, with its moment and the round after it."""
    # The engine takes a hunt's last draw and the laying of the engine as one; the page has two.
    pairs = [(a, b) for a, b in pairwise(moments_of(text)) if a.round.turn or not b.round.turn]
    return {f"#{each.place}": (each, then.round) for each, then in pairs if each.events}


def trains_of(round):
    return {
        str(train): {
            "end": str(round.ends[train]),
            "marker": train in round.markers,
            "open": train in round.doubles,
            "last": next((f"{m.near}-{m.far}" for m in reversed(round.trains[train])), None),
            "count": str(len(round.hand(train))) if train >= 0 else None,
        }
        for train in (*range(round.players), -1)
    }


def check_glances(open_page, text, size, count):
    """Compares what can be seen with the engine at `count` steps, and gives those glances."""
    actions = actions_of(text)
    glances = probe(open_page(text, size=size), f"glances({count})")
    for seen in glances:
        assert (seen["hidden"], seen["isScrolled"]) == ([], False), seen["place"]
    glances = [seen for seen in glances if seen["place"] in actions]
    # With hands of one tile, laying the engine can be the whole game.
    assert glances or not actions
    for seen in glances:
        moment, round = actions[seen["place"]]
        assert seen["trains"] == trains_of(round), seen["place"]
        assert seen["yard"] == str(len(round.yard_tiles))
        assert seen["hand"] == [str(tile) for tile in round.hand(moment.events[0].seat)]
    return glances


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "top", "preset", "size"),
    [
        (4, 12, "hub", PHONE),
        (8, 18, "classic", SMALL),
        *[
            slow(players, top, preset, size)
            for players, top, preset in [(2, 18, "hub"), (6, 15, "classic"), (8, 18, "hub")]
            for size in SIZES
        ],
    ],
)
def test_up_to_eight_are_seen_at_once_by_name_and_legibly(open_page, players, top, preset, size):
    text = transcript(players, preset, names=long_names(players), set=top, rounds=1)
    for seen in check_glances(open_page, text, size, 25):
        assert seen["named"]
        assert seen["smallest"] >= (15 if size[0] < size[1] else 12)


@pytest.mark.slow
@pytest.mark.parametrize("size", [SMALL, *map(slow, [PHONE, SIDEWAYS, SMALL_SIDEWAYS])])
def test_sixteen_are_seen_at_once(open_page, size):
    text = transcript(16, names=long_names(16), set=18, rounds=1)
    assert min(seen["smallest"] for seen in check_glances(open_page, text, size, 12)) >= 14


@pytest.mark.slow
@pytest.mark.parametrize("number", [*range(3), *map(slow, range(3, 12))])
def test_the_position_is_seen_at_once_under_any_rules(open_page, number):
    check_glances(open_page, random_game(number), SIZES[number % 4], 25)


@pytest.mark.slow
@pytest.mark.parametrize("size", [SMALL, slow(SMALL_SIDEWAYS)])
def test_a_sites_bar_and_a_warning_leave_room_for_the_position(open_file, tmp_path, size):
    def open_in_site(text, size):
        site = Site("A league " * 9, [("Games", "index.html")], "This game is void. " * 9)
        (tmp_path / "7.html").write_text(page_of(Replay(text).run(), number=7, site=site), "utf-8")
        return open_file(tmp_path / "7.html", size=size)

    text = transcript(8, names=long_names(8), set=15, rounds=1, faulty=2)
    assert min(seen["smallest"] for seen in check_glances(open_in_site, text, size, 12)) >= 12


@pytest.mark.slow
def test_a_tap_shows_a_whole_train_and_its_hand_and_another_goes_back(open_page):
    text = transcript(6, set=15, rounds=1)
    at, (_, round) = list(actions_of(text).items())[-10]
    page = open_page(text, at, PHONE)
    overview = probe(page, "glance()")
    for seat in (0, 3, 5):
        lane = f".lane[data-train='{seat}']"
        tap(page, page.locator(lane).bounding_box())
        seen = page.eval_on_selector_all(
            f"{lane} [data-tile]",
            """(all) => all.filter((it) => probes.isClear(it.querySelector("rect"), it))
                .map((it) => it.dataset.tile)""",
        )
        train = [f"{move.near}-{move.far}" for move in round.trains[seat]]
        assert seen == [*map(str, round.hand(seat)), *train]
        tap(page, page.locator(lane).bounding_box())
        assert probe(page, "glance()") == overview


@pytest.mark.slow
def test_a_seat_has_its_own_hand_before_it_whoever_moves(open_page):
    text = transcript(preset="classic")
    page = open_page(text, size=PHONE)
    for at, (_, round) in list(actions_of(text).items())[:8]:
        follow(page, f"{at}&seat=2")
        assert probe(page, "glance()")["hand"] == [str(tile) for tile in round.hand(2)]


@pytest.mark.slow
@pytest.mark.parametrize(("players", "size"), [(4, SMALL), (8, SMALL), (16, SMALL), (16, LAPTOP)])
def test_the_score_sheet_shows_every_player(open_page, players, size):
    page = open_page(transcript(players, names=long_names(players), set=18, rounds=1), size=size)
    page.click("[data-section=sheet]")
    clear = "(all) => all.filter((it) => probes.isClear(it) && it.scrollWidth <= it.clientWidth)"
    for cells in ("thead .badge", "tbody td", "#totals td", "#ranks td"):
        assert page.eval_on_selector_all(f"#scores {cells}", f"{clear}.length") == players


@pytest.mark.slow
def test_tiles_grow_with_the_window(open_page):
    def tile_at(size):
        page = open_page(transcript(players=2, set=9), "#1:6", size)
        assert page.evaluate("felt.scrollHeight <= felt.clientHeight")
        assert probe(page, "flaws()") == []
        box = probe(page, "boxes('.train .tile rect')")[0]
        return min(box["width"], box["height"])

    assert 20 < tile_at(SMALL) < tile_at((430, 932))
    assert 27 < tile_at(LAPTOP) < tile_at((1920, 1080)) / 1.3


def middle(box):
    return pytest.approx((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2), abs=1)


def lies_in(box, outer):
    x, y = middle(box).expected
    return outer["left"] <= x <= outer["right"] and outer["top"] <= y <= outer["bottom"]


def step(page, key, selector):
    """Presses a key, and gives the flight of a shape before any time has passed."""
    return page.evaluate("([k, s]) => (probes.press(k), probes.flight(s))", [key, selector])


@pytest.mark.slow
@both_sizes
@pytest.mark.parametrize("view", ["", "&seat=none"])
def test_a_tile_goes_from_hand_to_train_and_from_yard_to_hand(open_page, size, view):
    text = transcript(preset="classic", set=9, hand=6)
    actions = list(actions_of(text).items())
    page = open_page(text, size=size)
    for kind, source in [("played", ".rack"), ("drew", "[data-train=yard]")]:
        at = next(at for at, (moment, _) in actions[1:] if moment.events[0].kind == kind)
        follow(page, at + view)
        press(page, "ArrowLeft")
        probe(page, "settle()")
        start, between, end = step(page, "ArrowRight", "#board .latest rect")
        seat = dict(actions)[at][0].events[0].seat
        source = f"[data-train='{seat}'] .rack" if kind == "played" else source
        assert lies_in(start, probe(page, f'boxes("{source}")')[0])
        assert middle(start) != middle(between).expected != middle(end)
        assert probe(page, "boxes('#board .latest rect')") == [end]


@pytest.mark.slow
@both_sizes
def test_nothing_moves_on_a_jump_or_for_a_reader_who_prefers_so(open_page, size):
    page = open_page(transcript(preset="classic"), "#1:2", size)
    moving = "(key) => (probes.press(key), document.getAnimations().length)"
    assert page.evaluate(moving, "ArrowRight") > 0
    assert [page.evaluate(moving, key) for key in ("v", "End", "Home")] == [0, 0, 0]
    page.emulate_media(reduced_motion="reduce")
    if not page.evaluate("matchMedia('(prefers-reduced-motion: reduce)').matches"):
        pytest.skip("this browser cannot be told to prefer less motion")
    assert [page.evaluate(moving, "ArrowRight") for _ in range(5)] == [0] * 5


@pytest.mark.slow
@both_sizes
def test_hurried_steps_end_in_the_picture_that_a_link_gives(open_page, size):
    text = random_game(1, players=4, set=9)
    page = open_page(text, size=size)
    for keys in (["ArrowRight"] * 23, ["ArrowLeft", "b", "b", "ArrowLeft", "ArrowRight"] * 3):
        page.evaluate("(keys) => keys.forEach(probes.press)", keys)
        page.wait_for_function("() => document.getAnimations().length === 0")
        fresh = open_page(text, place(page), size)
        assert probe(page, "table()") == probe(fresh, "table()")
        assert probe(page, "boxes('#board rect')") == probe(fresh, "boxes('#board rect')")
        fresh.close()
