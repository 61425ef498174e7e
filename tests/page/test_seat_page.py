"""A seat's view on the page holds what the seat saw, and numbers the moves as `replay` does."""

import pytest

from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.viewer.render import page_of
from tests.page.browsing import follow, place, probe
from tests.replay.twins import twins

#: Pair 3 begins with a pass. In pair 31 a turn that is ended by choice closes a double.
PAIRS = [
    (3, True),
    (31, False),
    *[pytest.param(n, n == 1, marks=pytest.mark.slow) for n in range(4)],
]


@pytest.mark.slow
@pytest.mark.parametrize(("number", "is_cut"), PAIRS)
def test_twins_look_alike_on_the_whole_page_and_on_the_seats(number, is_cut, open_file, tmp_path):
    seat, pair = twins(number, is_cut)
    views = []
    for twin, only in [(pair[0], None), (pair[1], None), (pair[0], seat)]:
        path = tmp_path / f"{len(views)}.html"
        with twin.dealt():
            verdict = Verdict("g", text=twin.text)
            path.write_text(page_of(verdict.replay, seat=only), "utf-8")
            moments = verdict.seen_by(seat).moments
            places = list(dict.fromkeys([f"#{each.place}" for each in moments if each.events]))
        page = open_file(path, f"#1&seat={seat}" if only is None else "")
        tables = probe(page, "everyTable()")
        views.append((tables, page.inner_text("#history"), page.get_attribute("#slider", "max")))
        assert [each["place"] for each in tables if each["place"][-1].isdigit()] == places
        for each in [each for each in tables if "." in each["place"]][-3:]:
            follow(page, f"{each['place']}&seat={seat}")
            assert place(page) == each["place"]
            assert probe(page, "table()") == each
    assert views[0] == views[1] == views[2]
