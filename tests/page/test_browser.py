"""What the page draws, and its controls, in real browsers."""

import re

import pytest

from mexican_train.engine.tiles import Tile
from mexican_train.referee.transcripts.moments import moments_of
from mexican_train.referee.transcripts.replay import Replay
from tests.page.browsing import both_sizes, place, press, probe, words_of
from tests.page.games import HOSTILE, transcript


def engine_states(text):
    """The round before each action, as the replay has it."""
    replay = Replay(text)
    return [replay.match.game.round.copy() for _ in replay.steps() if replay.match.in_round]


def picture_of(round, seat=None):
    """What the lanes should hold, for one seat or for someone who sees everything."""

    def rack(tiles, is_open):
        return [str(tile) if is_open else "?" for tile in tiles]

    lanes = {"yard": {"train": [], "rack": rack(round.yard_tiles, seat is None)}}
    lanes["yard"] |= {"end": None, "marker": False, "open": False}
    for train in (*range(round.players), -1):
        lanes[str(train)] = {
            "train": [f"{move.near}-{move.far}" for move in round.trains[train]],
            "rack": rack(round.hand(train), seat in (None, train)) if train >= 0 else [],
            "end": str(round.ends[train]),
            "marker": train in round.markers,
            "open": train in round.doubles,
        }
    return lanes


@pytest.mark.slow
@pytest.mark.parametrize("seat", [None, 1])
def test_the_table_follows_the_engine_and_a_seat_sees_only_its_own(open_page, seat):
    text = transcript(players=3, set=9, rounds=1, seed="hunt", info="musing", faulty=2)
    assert re.search(r"^1:0 drew .* ended [02]$.* fault 2 ", text, re.M | re.S)
    page = open_page(text, "" if seat is None else f"#1&seat={seat}")
    *tables, scored = probe(page, "everyTable()")
    remaining = iter(tables)
    table = next(remaining)
    for round in engine_states(text):
        while table["lanes"] != picture_of(round, seat):
            table = next(remaining)
        if seat is not None:
            named = {Tile.parse(name) for name in table["named"]}
            assert not named & set(round.view(seat).unseen) - {(9, 9)}, table["place"]
    if seat is None:
        places = [table["place"][1:] for table in tables if table["place"][-1].isdigit()]
        assert places == [moment.place for moment in moments_of(text) if moment.events]
    left = picture_of(round)
    assert [scored["lanes"][lane] for lane in "012"] == [left[lane] for lane in "012"]

    moves = [table["move"] for table in tables]
    others = [move for move in moves if re.search(r"^(The referee, for )?bot[02]", move, re.M)]
    for secret in ("musing", "legal move", "ends the turn", "Fault", "question"):
        assert any(secret in move for move in others) == (seat is None), secret
    assert any("musing 1/1" in move for move in moves)
    assert ("hunt" in page.inner_text(".reports")) == (seat is None)
    assert page.is_visible("#faults") == page.locator("#flags a").first.is_visible() == (not seat)


def check_layout(open_page, size, players, **rules):
    text = transcript(
        players=players, names=tuple("W" * 30 + str(n) for n in range(players)), **rules
    )
    page = open_page(text, size=size)
    for _ in range(2):
        report = probe(page, f"everyFlaw({rules['rounds']})")
        assert report["found"] == []
        assert report["places"] == [f"#{round + 1}:end" for round in range(rules["rounds"])]
        page.dispatch_event("#zoom", "click")


@pytest.mark.parametrize("size", [(360, 740), (1366, 768)])
@pytest.mark.parametrize(("players", "top"), [(2, 18), (8, 12), (16, 18)])
@pytest.mark.slow
def test_tiles_join_up_and_never_overlap_or_leave_the_board(open_page, size, players, top):
    check_layout(open_page, size, players, set=top, rounds=2)


@pytest.mark.slow
@pytest.mark.parametrize("size", [(320, 568), (430, 932), (820, 1180), (1130, 700), (2560, 1440)])
@pytest.mark.parametrize(("players", "top"), [(2, 6), (4, 12), (7, 9), (12, 15)])
def test_the_layout_at_more_sizes(open_page, size, players, top):
    check_layout(open_page, size, players, set=top, rounds=6, preset="classic")


def test_the_table_is_laid_out_again_when_the_window_changes(open_page):
    page = open_page(transcript(), "#1:end")
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_selector("#board.overview")
    assert probe(page, "flaws()") == []


def test_keys_buttons_and_the_slider(open_page):
    page = open_page(transcript(preset="classic"))
    assert place(page) == press(page, "ArrowLeft") == "#1:deal"
    assert press(page, "ArrowRight", "ArrowRight") == "#1:1"
    assert press(page, "]") == "#2:deal"
    assert press(page, "ArrowLeft") == "#1:end"
    assert press(page, "End", "ArrowRight") == "#2:end"
    assert "wins the game" in page.inner_text("#move")
    assert press(page, "Shift+ArrowLeft") == "#2:deal"
    assert press(page, "Home") == "#1:deal"
    for button, due in [
        ("round-on", "2:deal"),
        ("back", "1:end"),
        ("round-back", "1:deal"),
        ("on", "1:start"),
    ]:
        page.click(f"#{button}")
        assert place(page) == f"#{due}"
    page.fill("#slider", "2")
    assert place(page) == "#1:1"
    assert press(page, "ArrowRight") == "#1:2"
    press(page, "n")
    assert page.locator(".hub text").all_text_contents() == ["12", "12"]
    press(page, "v", "v")
    assert page.input_value("#viewer") == "1"
    page.wait_for_function("() => location.hash === '#1:2&seat=1&numbers'")
    page.select_option("#viewer", "")
    assert page.locator(".face-down").count() == 0


@pytest.mark.slow
def test_autoplay_runs_pauses_and_stops_at_the_end(open_page):
    page = open_page(transcript(preset="classic", rounds=1))
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.click("#play")
    page.clock.run_for(3 * 800 + 100)
    assert press(page, " ") == "#1:2"
    page.clock.run_for(5000)
    assert place(page) == "#1:2"
    press(page, "End", "ArrowLeft", "ArrowLeft", " ")
    page.clock.run_for(60_000)
    assert place(page) == "#1:end"
    assert page.get_attribute("#play", "aria-pressed") == "false"


def test_scores_and_chart(open_page):
    text = transcript()
    totals, ranks = re.search(r"gameover totals (\S+) ranks (\S+)", text).groups()
    page = open_page(text)
    scores = ",".join(re.findall(r"^roundover .* scores (\S+)", text, re.M))
    for cells, due in [("#scores tbody", scores), ("#totals", totals), ("#ranks", ranks)]:
        assert ",".join(page.locator(f"{cells} td").all_inner_texts()) == due
    totals = [int(total) for total in totals.split(",")]
    labels = page.locator(".series > text").all_text_contents()
    assert labels == [f"{total} bot{seat}" for seat, total in enumerate(totals)]
    lines = page.eval_on_selector_all(
        "polyline", "(all) => all.map((l) => l.points[0].y - l.points[2].y)"
    )
    assert [rise / lines[0] * totals[0] for rise in lines] == pytest.approx(totals, abs=0.1)


def test_a_faults_lines_are_labelled_by_who_wrote_them(open_page):
    page = open_page(transcript(info="oops", faulty=1))
    press(page, "m")
    assert "The referee found that bot1 erred oops" in words_of(page, "#move .fault")
    labels, lines = (page.locator(f"#move {tag}").all_inner_texts() for tag in ("dt", "dd"))
    assert lines[0].startswith("go id 5 ")
    assert list(zip(labels, lines, strict=True)) == [
        ("The referee sent", lines[0]),
        ("The bot wrote", "oops"),
        ("The bot\u2019s standard error", "oops"),
        ("The referee\u2019s hint", "Look again."),
        ("The time", "took 1.500 of 1000 ms"),
        ("The bot\u2019s info", "oops 1/5"),
    ]


@both_sizes
def test_names_and_output_stay_text(open_page, size):
    text = transcript(players=2, names=(HOSTILE, "שלום"), seed=HOSTILE, info=HOSTILE, faulty=0)
    page = open_page(text + HOSTILE + "\n", size=size)
    page.click("#faults a >> nth=0")
    assert page.text_content("[data-train='0'] .name") == HOSTILE
    assert page.locator("#move .fault dd").all_text_contents()[1:3] == [HOSTILE, HOSTILE]
    assert page.text_content("#move .output dd") == f"{HOSTILE} 0/5"
    assert HOSTILE in page.text_content("#verdict")
    assert page.evaluate("[window.hacked, document.images.length, document.scripts.length]") == [
        None,
        0,
        2,
    ]
    assert probe(page, "flaws()") == []


def test_the_policy_blocks_any_other_script_and_any_fetch(open_page):
    page = open_page(transcript())
    page.evaluate("""() => document.body.append(
        Object.assign(document.createElement("script"), { text: "window.hacked = 1" }))""")
    assert page.evaluate("window.hacked") is None
    # A data address needs no network, so only the policy can refuse it.
    assert page.evaluate("fetch('data:,x').then(() => 'fetched', () => 'refused')") == "refused"
    # The browser's reports of these two refusals may come after the test has ended.
    page.expected += ["script-src", "data:,x"]


@pytest.mark.slow
def test_games_that_are_not_whole(open_page):
    text = transcript()
    forged = re.sub(r"^hand 2 .*", "hand 2 0-0", text, count=1, flags=re.M)
    for log, last, words in [
        (text[: text.index("round 1")], "#0:stop", "unfinished"),
        (text[: text.index("\n2:9 ")], "#2:stop", "unfinished"),
        (transcript(faulty=1, on_fault="abort"), "#1:stop", "Fault (illegal)"),
        (forged, "#0:stop", "does not verify"),
    ]:
        page = open_page(log)
        assert press(page, "End") == last
        assert words in page.inner_text("#move")
        assert page.is_visible("#verdict[role=alert]")
    assert "12-12" in page.inner_text("#verdict")
    press(page, "v")
    assert "12-12" not in page.inner_text("#verdict")
