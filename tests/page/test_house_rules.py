"""The page against the engine under any rules, and what it says of rules, mistakes and links."""

import re
from functools import partial

import pytest

from mexican_train.engine.advice import asides, house_rules
from mexican_train.engine.board import mexican_is_open
from mexican_train.engine.events import SILENT_MOVES, move_of
from mexican_train.engine.rules import make_rules
from mexican_train.engine.tiles import END, PASS
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.reports.position_report import report
from mexican_train.referee.transcripts.moments import find_moment
from mexican_train.referee.transcripts.replay import Replay
from mexican_train.referee.viewer.page_file import Site
from mexican_train.referee.viewer.render import page_of
from mexican_train.referee.workbench.coach import Mark, choices_among, mark
from tests.page.browsing import follow, place, press, probe, words_of
from tests.page.games import marks_of, random_game, transcript

SMALL = {"players": 3, "set": 6, "hand": 5, "rounds": 1}
SILENT = {"may_pass": "always", "opening": "chain", "after_double": "optional"}
GAMES = [
    pytest.param(partial(transcript, **SMALL, may_pass="always"), id="hub", marks=pytest.mark.slow),
    pytest.param(partial(random_game, 1, **SMALL, **SILENT, mexican="second_lap"), id="silent"),
    pytest.param(partial(random_game, 2, **SMALL, faulty=1), id="faulty"),
    *[
        pytest.param(game, marks=pytest.mark.slow, id=name)
        for name, game in {
            "classic": partial(transcript, preset="classic", rounds=1),
            "whole hub": partial(transcript, rounds=1, may_pass="always"),
            **{f"rules{n}": partial(random_game, n, players=2 + n % 3, set=6) for n in range(8)},
            **{f"odd{n}": partial(random_game, n) for n in (3, 6)},
        }.items()
    ],
]
#: Follows each address, and reads what is drawn there.
VISIT = """(addresses) => addresses.map((address) => {
    dispatchEvent(new HashChangeEvent("hashchange", { newURL: new URL(address, location).href }));
    const text = (selector) => document.querySelector(selector)?.textContent ?? "";
    return { ...probes.table(), sentence: text("#move .sentence"), advice: text("#move .mark p"),
             isKnown: document.querySelector("#notice").hidden };
})"""


def marks_everywhere(moments):
    """A mark on every choice, passes and ends among them, with a better move that is legal."""
    marks = []
    for each in choices_among(moments, None):
        round, played = each.round, move_of(each.events[0])
        better = next(move for move in round.legal_moves() if move != played)
        place = round.round, round.turn, round.to_move, each.place
        marks.append(Mark(*place, played, better, 2.0 + len(marks), 1.0))
    return marks


def check_table(shown, round, seat):
    for train in (*range(round.players), -1):
        lane = shown["lanes"][str(train)]
        assert lane["train"] == [f"{move.near}-{move.far}" for move in round.trains[train]]
        assert lane["open"] == (train in round.doubles)
        if train >= 0:
            hand = [str(tile) if seat in (None, train) else "?" for tile in round.hand(train)]
            assert lane["rack"] == hand
            assert lane["end"] is None or lane["marker"] == (train in round.markers)
    assert len(shown["lanes"]["yard"]["rack"]) == round.yard


def check_view(page, verdict, seat, marks):
    """Every address of the whole game gives its own move, position, advice and explanations."""
    moments, marks = verdict.moments, {each.at: each for each in marks}
    told = asides(verdict.match.header.rules)
    first = {each.place: at for at, each in reversed(list(enumerate(moments))) if each.events}
    view = "" if seat is None else f"&seat={seat}"
    afters = page.evaluate(VISIT, [f"#{place}{view}" for place in first])
    befores = page.evaluate(VISIT, [f"#{place}{view}&before" for place in first])
    seen = verdict.seen_by(seat).moments
    for (address, at), before, shown in zip(first.items(), befores, afters, strict=True):
        moment = moments[at]
        knows = seat in (None, moment.round.to_move)
        if moment.events[0].kind == "ended" and not knows:
            assert not shown["isKnown"]
            continue
        assert (shown["place"], shown["isKnown"]) == (f"#{address}", True)
        assert find_moment(moments, address) == at
        check_table(before, moment.round, seat)
        is_declined = moment.events[0].kind == "declined"
        deed = moments[at + is_declined]
        assert seen[find_moment(seen, address)].events == (moment if knows else deed).events
        event, kinds = deed.events[0], {each.kind for each in deed.events}
        verb = {"played": "plays", "drew": "draws", "passed": "passes", "ended": "ends"}[event.kind]
        assert f" {verb}" in shown["sentence"]
        assert not event.move or f"{event.move.near}-{event.move.far}" in shown["sentence"]
        assert ("chooses not" in shown["sentence"]) == (is_declined and knows)
        assert shown["sentence"].startswith("The referee") == (deed.is_fallback and knows)

        following = moments[at + is_declined + 1 :]
        is_hidden = following[0].events[:1] and following[0].events[0].kind == "ended"
        after = following[bool(is_hidden and not knows)].round
        if "start" not in kinds:
            check_table(shown, after, seat)
        is_closed = moment.round.turn > 0 and not mexican_is_open(after)
        assert ("train is closed" in shown["move"]) == is_closed
        assert (told["hunt"] in shown["move"]) == (moment.round.turn == 0)
        for kind in ("marked", "unmarked"):
            assert (told[kind] in shown["move"]) == (kind in kinds)

        due = marks.get(address) if knows else None
        assert bool(shown["advice"]) == bool(due)
        if due:
            assert f"by {due.cost:.1f} ±" in shown["advice"]
        if due and due.better.is_play:
            assert f"play {due.better.near}-{due.better.far} on" in shown["advice"]
            assert str(due.better.tile) in before["lanes"][str(due.seat)]["rack"]


@pytest.mark.slow
@pytest.mark.parametrize("browser", ["chromium"], indirect=True)  # No layout is tested here.
@pytest.mark.parametrize("game", GAMES)
def test_every_address_is_the_engines_move_in_every_view(game, open_file, tmp_path):
    verdict = Verdict("g", text=game())
    marks, seats = marks_everywhere(verdict.moments), range(verdict.match.header.rules.players)
    for only, given, views in [(None, marks, [None, *seats[:4]]), (None, [], [None]), (0, [], [0])]:
        path = tmp_path / f"{only}{len(given)}.html"
        path.write_text(page_of(verdict.replay, given, seat=only), "utf-8")
        page = open_file(path)
        for seat in views:
            check_view(page, verdict, seat, given)


@pytest.mark.slow
def test_the_coachs_own_marks_on_two_passes_of_one_turn(open_file, tmp_path):
    verdict = Verdict("g", text=transcript(players=3, set=9, rounds=3, may_pass="always"))
    passes = [each for each in verdict.moments if each.events[:1] and each.round.is_choice()]
    passes = [each for each in passes if each.events[0].kind in SILENT_MOVES]
    second = next(at for at, each in enumerate(passes) if is_second_pass(passes[at - 1], each))
    marks = [mark(each, 1) for each in passes[second - 1 : second + 1]]
    (tmp_path / "g.html").write_text(page_of(verdict.replay, marks[1:]), "utf-8")
    shown = open_file(tmp_path / "g.html").evaluate(VISIT, [f"#{each.at}" for each in marks])
    assert [bool(each["advice"]) for each in shown] == [False, True]


def is_second_pass(first, second):
    return first.place.partition(".")[0] == second.place.partition(".")[0] and {
        move_of(each.events[0]) for each in (first, second)
    } == {PASS}


@pytest.mark.slow
def test_a_game_that_stops_is_shown_to_a_seat_up_to_its_choice_to_pass(open_file, tmp_path):
    text = transcript(may_pass="always")
    found = re.search(r"^(1:\d+) declined (\d)\n(~.*\n)*\1 passed \2\n\1 marked \2\n", text, re.M)
    replay, seat, views = Replay(text[: found.end()]).run(), int(found[2]), []
    for only in (None, seat):
        (tmp_path / f"{only}.html").write_text(page_of(replay, seat=only), "utf-8")
        page = open_file(tmp_path / f"{only}.html", f"#1:stop&seat={seat}")
        press(page, "ArrowLeft")
        views.append(probe(page, "everyTable()"))
        assert page.text_content("#history li:nth-child(2)").endswith("chooses not to play")
    assert views[0] == views[1]


@pytest.mark.slow
def test_house_rules_are_those_that_differ_from_classic(open_page):
    assert house_rules(make_rules(5, "classic", {"set": 9, "hand": 4, "rounds": 2})) == []
    page = open_page(transcript(preset="classic", out_bonus=10, unmark="any"))
    page.click("#move [data-section=rules]")
    assert page.locator("#house-rules li").all_inner_texts() == [
        "If you lay no tile, your train gets a marker until you play again, on any train.",
        "Going out takes 10 off your score.",
    ]


@pytest.mark.parametrize(
    ("cost", "error", "grade"),
    [(20, 5, "blunder"), (20, 5.1, "mistake"), (6, 1, "mistake"), (30, 26, "inaccuracy")],
)
def test_a_grade_is_no_surer_than_the_error_allows(cost, error, grade):
    assert Mark(1, 1, 0, "1:1", PASS, END, cost, error).grade == grade


@pytest.mark.slow
def test_each_grade_has_its_own_shape_and_colour_wherever_it_is_shown(open_page):
    text = transcript()
    marks = [
        each._replace(cost=cost)
        for each, cost in zip(marks_of(text)[::20], (3, 9, 30), strict=False)
    ]
    page, looks = open_page(text, marks=marks), set()
    style = (
        "(it) => ['clipPath', 'backgroundColor'].map((k) => getComputedStyle(it, '::before')[k])"
    )
    for each, grade in zip(marks, ("Inaccuracy", "Mistake", "Blunder"), strict=True):
        follow(page, f"#{each.at}")
        assert words_of(page, "#move .mark").startswith(grade)
        link = f"a[href='#{each.at}']"
        signs = ("#move .grade", f"#marks {link} .grade", f"#flags {link}")
        [look] = {tuple(page.eval_on_selector(sign, style)) for sign in signs}
        looks |= set(look)
    assert len(looks) == 6


@pytest.mark.slow
def test_a_fallback_is_the_referees_and_its_time_is_behind_a_fold(open_page):
    text = transcript(faulty=1)
    page = open_page(text)
    press(page, "m")
    for part in ("#move .sentence", "#history li", "#caption"):
        assert "The referee, for bot1, " in page.text_content(part)
    verdict = Verdict("g", text=text)
    at = find_moment(verdict.moments, place(page)[1:])
    assert "referee's fallback" in "".join(report(verdict, at, None, None)[0])
    assert verdict.moments[at] not in choices_among(verdict.moments, None)
    assert "charged" not in page.inner_text("#move")
    page.click("#timing summary")
    press(page, "m")
    assert "Question 10, charged 1.50 ms" in page.inner_text("#move")


@pytest.mark.slow
@pytest.mark.parametrize("is_served", [False, True])
def test_a_button_copies_the_link(browser, tmp_path, is_served):
    (tmp_path / "g.html").write_text(page_of(Replay(transcript()).run()), "utf-8")
    folder = "http://cup.test" if is_served else tmp_path.as_uri()
    with browser.new_context() as context:
        page = context.new_page()
        page.route("http://cup.test/**", lambda route: route.fulfill(path=tmp_path / "g.html"))
        page.goto(f"{folder}/g.html#1:5&seat=1")
        assert page.evaluate("isSecureContext") != is_served
        press(page, "n")
        page.click("#copy")
        assert page.inner_text("#copy") == "Copied"
        page.evaluate("document.body.prepend(document.createElement('textarea'))")
        page.press("textarea", "Control+v")
        assert page.input_value("textarea") == f"{folder}/g.html#1:5&seat=1&numbers"


@pytest.mark.slow
def test_a_game_that_does_not_count_never_reads_verified(open_file, tmp_path):
    site = Site("Cup", [("Games", "index.html")], "This game does not count: <b>void</b>.")
    (tmp_path / "g.html").write_text(page_of(Replay(transcript()).run(), site=site), "utf-8")
    page = open_file(tmp_path / "g.html")
    assert page.inner_text("#not-counted") == site.not_counted
    assert page.inner_text("#verdict").startswith("Does not count")
    assert "Verified" not in page.inner_text(".stage")
