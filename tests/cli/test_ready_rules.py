"""The files in rules/ as presets, wherever rules are named."""

import hashlib
import json
import re

from mexican_train import make_rules
from mexican_train.engine.advice import rules_in_words
from mexican_train.referee.cli.listings import rules_command
from mexican_train.referee.common.rules_file import choose_rules
from mexican_train.referee.competitions.tournament.file import _read_rules
from mexican_train.referee.typed.game import TypedGame
from tests.support import ROOT, run, run_json

FILES = sorted((ROOT / "rules").glob("*.toml"))
NAME = "mexicantrain-com"
#: Typed games and tournament files name these, so what a name means never changes. To correct a
#: file, add one with a new name.
MEANINGS = {
    "dcrescim": "eb68b896cff7",
    "florida-good-sam": "0d75e0d27dbe",
    "hawkinscm": "1c83940f897b",
    "idaho-good-sam": "07bf59f23b11",
    "jamesatintegratnio": "7b0477e140e1",
    "mexicantrain-com": "166067f2a668",
    "peteypii": "da0b07d4fe0d",
    "warp12": "f31198e1652a",
}


def test_each_name_means_its_file_and_what_it_always_has():
    meanings = {}
    for path in FILES:
        tables = choose_rules(path.stem.upper()).for_any_table()
        assert tables == choose_rules(str(path)).for_any_table()
        assert tables[4] == make_rules(4, path.stem)
        text = json.dumps([[count, rules.as_dict()] for count, rules in tables.items()])
        meanings[path.stem] = hashlib.sha256(text.encode()).hexdigest()[:12]
    assert meanings == MEANINGS


def test_rules_begins_with_the_words_and_lists_the_files():
    text = " ".join(run("rules", "--players", 4).stdout.split())
    first_key = text.index("after_double")
    assert all(text.index(each) < first_key for each in rules_in_words(make_rules(4)))
    assert all(path.stem in text for path in FILES)
    listed = run_json("rules")
    assert (listed["ready"], [*listed["presets"]]) == ([p.stem for p in FILES], ["classic", "hub"])


def test_the_sheet_of_a_ready_file_has_its_whole_note(capsys):
    for path in FILES:
        note = " ".join(re.findall(r"(?m)^# (.*)", path.read_text("utf-8")))
        rules_command.main(["--rules", path.stem.upper()], standalone_mode=False)
        assert note in " ".join(capsys.readouterr().out.split())


def test_a_file_of_your_own_does_not_get_the_note_of_its_namesake(tmp_path):
    (tmp_path / NAME).write_text("blank = 7")
    assert "mexicantrain.com" not in run("rules", "--rules", NAME).stdout


def test_a_transcript_has_the_keys_and_not_the_name(tmp_path):
    run("greedy", "greedy", "--rules", NAME, "--rule", "rounds=1", "--log", "g.mtlog")
    text = (tmp_path / "g.mtlog").read_text("utf-8")
    assert "after_double doubles" in text
    assert NAME not in text


def test_a_file_of_that_name_comes_first_but_a_folder_does_not(tmp_path):
    (tmp_path / NAME).write_text("blank = 7")
    (tmp_path / "warp12").mkdir()
    assert choose_rules(NAME).for_players(2) == make_rules(2, changes={"blank": 7})
    assert choose_rules("warp12").for_players(2).draws == "once"


def test_a_rules_file_starts_from_one(tmp_path):
    (tmp_path / "house.toml").write_text('preset = "warp12"\nblank = 7')
    rules = choose_rules("house.toml").for_players(5)
    assert (rules.draws, rules.hand, rules.blank) == ("once", 12, 7)


def test_a_tournament_file_names_one_or_a_file_beside_it(tmp_path):
    def rules_of(value):
        table = {"rules": value}
        settings = _read_rules(table, "cup/cup.toml")
        return choose_rules(table["rules"], settings).for_players(2)

    (tmp_path / "cup").mkdir()
    assert rules_of(NAME) == make_rules(2, NAME)
    assert rules_of({"preset": "warp12", "blank": 7}) == make_rules(2, "warp12", {"blank": 7})
    (tmp_path / "cup" / NAME).write_text("blank = 7")
    assert rules_of(NAME) == make_rules(2, changes={"blank": 7})


def test_a_typed_game_names_one():
    game = TypedGame(f"rules {NAME} set=6\nhand Ann 6-2 2-1\nhand Bob 4-1 6-5\nAnn 6-2")
    assert game.moments[0].round.rules.after_double == "doubles"


def test_in_a_typed_game_the_hand_of_a_preset_counts_as_that_of_a_file_does():
    deal = "hand Ann 9-2 2-1\nhand Bob 4-1 6-5"
    assert TypedGame(f"rules classic\n{deal}").discrepancy is None
    named, spelled = (
        TypedGame(f"rules {rules}\n{deal}").discrepancy
        for rules in ("florida-good-sam", "hand=12 first_engine=9 after_double=anywhere")
    )
    assert named.reason == spelled.reason
