import shutil
from collections import Counter
from itertools import groupby, pairwise
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.competitions.figures.play_style import (
    FIGURES,
    PlayStyle,
    play_styles,
    styles_in_game,
)
from mexican_train.referee.results.results_file import ResultsFile
from tests.contest.commands import sql

TESTS = Path(__file__).parents[1]
OLD_FILE = TESTS / "contest/samples/v1/cup.db"

GAME = b"""mtlog 1
1:0 drew 1 3-2
1:0 start 0
1:1 played 0 6-4@0
1:2 drew 1 1-0
1:2 passed 1
1:2 marked 1
~ info 0 string 1:3 drew 0 1-1
1:3 played 0 4-4@0
1:3 drew 0 5-5
~ asked 0 id 1 at 1 until 2 took 1
1:3 played 0 4-1@0
1:4 played 1 6-2@m
1:5 played 0 1-1@0
1:5 passed 0
1:5 marked 0
1:6 played 1 1-5@0
1:7 played 0 5-5@0
1:7 unmarked 0
roundover 1 end out winners 0 scores 0,26 totals 0,26 hands -/12-10,3-1
gameover totals 0,26 ranks 1,2
"""


def test_each_figure_of_a_small_game():
    assert styles_in_game(GAME, 2) == [
        PlayStyle(1, rounds_out=1, draws=1, turns_marked=1, uncovered_doubles=1),
        PlayStyle(1, draws=1, turns_marked=3, pips_left=26),
    ]


def counted_turn_by_turn(text):
    counts, marked = Counter(), set()
    records = [line.split() for line in text.splitlines() if line[:1] not in ("~", "")]
    turns = [(stamp, list(lines)) for stamp, lines in groupby(records, lambda words: words[0])]
    for (stamp, lines), (following, _) in pairwise(turns):
        if stamp == "roundover":
            marked.clear()
            if lines[0][3] == "out":
                counts["rounds_out", int(lines[0][5])] += 1
            for seat, hand in enumerate(lines[0][-1].split("/")):
                counts["pips_left", seat] += sum(
                    map(int, hand.replace("-", " ").replace(",", " ").split())
                )
        elif ":" in stamp and not stamp.endswith(":0"):
            seat, ends = int(lines[0][2]), {}
            for _, verb, _, *rest in lines:
                counts["draws", seat] += verb == "drew"
                if verb in ("marked", "unmarked"):
                    marked ^= {seat}
                elif verb == "played":
                    tile, train = rest[0].split("@")
                    ends[train] = len(set(tile.split("-"))) == 1
            counts["turns_marked", seat] += seat in marked
            counts["uncovered_doubles", seat] += sum(ends.values()) * (following != "roundover")
    return counts


def test_the_stored_games_agree_with_a_count_turn_by_turn():
    texts = [path.read_text("utf-8") for path in TESTS.rglob("*.mtlog")]
    texts = [text for text in texts if "\ngameover " in text and "\nseal " in text]
    assert len(texts) > 5
    for text in texts:
        players = int(text.partition("\nplayers ")[2].split()[0])
        expected = counted_turn_by_turn(text)
        for seat, style in enumerate(styles_in_game(text.encode(), players)):
            assert [getattr(style, key) for key in FIGURES] == [expected[k, seat] for k in FIGURES]


def test_a_file_of_the_first_release(tmp_path):
    with ResultsFile(shutil.copy(OLD_FILE, tmp_path)) as results:
        games = list(results.games())
        styles = play_styles(results, games)
        name = games[0].names[0]
        first = play_styles(results, games, [name], most=1)
        assert first == {name: styles_in_game(results.transcript(1), len(games[0].names))[0]}
    seats = [(game, seat) for game in games for seat in range(len(game.names))]
    for name, style in styles.items():
        own = [g.totals[s] for g, s in seats if g.names[s] == name and s not in g.forfeits]
        assert (style.games, style.pips_left) == (len(own), sum(own))


def test_a_lost_transcript_is_damage(tmp_path):
    path = shutil.copy(OLD_FILE, tmp_path)
    sql(path, "DELETE FROM transcripts")
    with ResultsFile(path) as results, pytest.raises(InputError, match="game 1 is not whole"):
        play_styles(results, results.games())
