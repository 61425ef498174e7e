import pytest

from mexican_train.engine.game import Game
from mexican_train.engine.rules import make_rules
from mexican_train.referee.reports.table_picture import table_picture
from mexican_train.referee.reports.terminal import width_of


def played_out(rules):
    game = Game(rules, "picture")
    game.deal()
    while game.round.advance():
        yield game.round
        game.round.play(game.round.legal_moves()[0])


@pytest.mark.parametrize("short", [False, True])
@pytest.mark.parametrize("players", [2, 16])
def test_lines_are_printable_and_fit_80_columns(players, short):
    names = ["列車" * 30, "\x1b[31m" * 9, *"abcdefghijklmn"][:players]
    for round in played_out(make_rules(players, "hub", {"set": 18})):
        lines = table_picture(round, names, {1: round.hand(1)}, short=short)
        assert all(line.isprintable() and width_of(line) <= 80 for line in lines)


def test_every_tile_marker_and_given_hand_is_shown():
    for round in played_out(make_rules(3, "hub")):
        words = " ".join(table_picture(round.view(0), "abc", {0: round.hand(0)})[2:]).split()
        laid = [f"{move.near}-{move.far}" for train in round.trains for move in train]
        assert [word for word in words if word[0].isdigit() and "-" in word] == laid + [
            str(tile) for tile in round.hand(0)
        ]
        assert words.count("(marker)") == len(round.markers)
        assert words.count("(open") == len(set(round.doubles) - {round.owed})
