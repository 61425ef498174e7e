import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import convert

from mexican_train.referee.competitions.exports import as_csv
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.reports.standings import csv_rows
from mexican_train.referee.results.earlier import lifted_ruling
from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.results.plan import TournamentPlan
from mexican_train.referee.results.records import AnyRuling
from tests.contest.commands import round_robin


def standings(games, rulings=(), names="abc"):
    """Each game is its totals, and perhaps its forfeits."""
    count = len(names)
    signed = [convert(lifted_ruling(it | {"reason": "", "date": ""}), AnyRuling) for it in rulings]
    plan = TournamentPlan(round_robin(names, count, len(games)), signed)
    results = []
    for id, (totals, *forfeits) in enumerate(games, 1):
        keys = [
            (forfeits[::-1].index(s) + 1 if s in forfeits else 0, t) for s, t in enumerate(totals)
        ]
        ranks = [1 + sum(other < key for other in keys) for key in keys]
        faults = [3 * (seat in forfeits) for seat in range(count)]
        thinking = [0 if seat in forfeits else 5000 for seat in range(count)]
        results.append(
            JobResult(id, names, totals, ranks, faults, forfeits, thinking, [2] * count, "")
        )
    return Standings(plan, [game for game in results if plan.counts(game.id, game.lineup)])


def rows(*arguments):
    return {row.name: row for row in standings(*arguments).rows}


def test_the_figures_of_a_small_event():
    found = rows([[(10, 20, 60)], [(30, 30, 90)], [(50, 10, 70)], [(10, 40, 20)], [(0, 9, 10)]])
    assert [(row.name, row.place) for row in found.values()] == [("a", 1), ("b", 2), ("c", 3)]
    assert [row.mean_total for row in found.values()] == [20, 21.8, 50]
    assert [row.win_rate for row in found.values()] == [0.7, 0.3, 0]
    assert found["a"].thinking_ms == 2.5
    # The standard deviation is 20, and Student's quantile for 5 games is 2.776.
    assert found["a"].mean_total_interval == pytest.approx((20 - 24.83, 20 + 24.83), abs=0.1)


def test_equal_ratings_are_ordered_by_total_and_then_share_a_place():
    assert [r.name for r in standings([[(9, 50)], [(90, 1)]], names="ab").rows] == ["b", "a"]
    assert [r.place for r in standings([[(9, 50)], [(50, 9)]], names="ab").rows] == [1, 1]


def test_a_forfeit_is_last_place_and_the_worst_total_however_well_the_fallback_played():
    found = rows([[(0, 20, 60), 0]])
    assert list(found) == ["b", "c", "a"]
    assert (found["a"].mean_total, found["a"].win_rate, found["a"].forfeits) == (60, 0, 1)


def test_a_forfeit_at_a_low_scoring_table_is_charged_the_bots_own_worst():
    assert rows([[(400, 0, 0)], [(200, 0, 0)], [(5, 10, 20), 0]])["a"].mean_total == 333.33


def test_nobody_wins_a_game_that_all_forfeit():
    found = rows([[(0, 20, 60), 0, 1, 2]])
    assert {(row.win_rate, row.rating) for row in found.values()} == {(0, None)}


_games = st.builds(
    lambda totals, forfeits: [totals, *forfeits],
    st.tuples(*[st.integers(0, 500)] * 3),
    st.lists(st.integers(0, 2), unique=True),
)


@pytest.mark.slow
@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(_games, max_size=6), _games)
def test_a_forfeit_never_improves_a_figure(games, last):
    games = [[(300, 200, 100)], *games]
    played = [last[0], *[seat for seat in last[1:] if seat]]
    after = rows([*games, [*played, 0]])["a"]
    had_it_played = rows([*games, played])["a"]
    without_forfeits = rows([game for game in games if 0 not in game[1:]])["a"]
    for other in (had_it_played, without_forfeits):
        assert after.win_rate <= other.win_rate
        assert after.mean_total >= other.mean_total
    assert after.rating <= had_it_played.rating
    assert after.thinking_ms >= without_forfeits.thinking_ms


def test_a_disqualified_bot_leaves_its_games_to_the_others():
    found = rows([[(0, 20, 60)], [(0, 70, 30)]], [{"ruling": "disqualify", "bot": "a"}])
    assert {(row.name, row.games, row.win_rate) for row in found.values()} == {
        ("b", 2, 0.5),
        ("c", 2, 0.5),
    }


def test_names_stay_text_in_a_spreadsheet():
    names = ("=1+1", "-2", "@x", "007", "TRUE", "Mar-1", 'a,"b;c', "Zoë")
    data = as_csv(csv_rows(standings([[tuple(range(8))]], names=names)))
    table = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    assert data.startswith(b"\xef\xbb\xbf")
    assert [row["name"] for row in table] == [*[f"'{name}" for name in names[:6]], *names[6:]]
    assert [row["mean_total"] for row in table] == [f"{total}.0" for total in range(8)]
