"""Presets, default hands, and the rule sets that are refused."""

import pytest

from mexican_train.engine.rules import RulesError, make_rules

CLASSIC = {
    "set": 12,
    "hand": 15,
    "engine": "aside",
    "opening": "single",
    "after_double": "cover",
    "rounds": 13,
    "opening_draw": "no",
    "own_first": "no",
    "double_order": "oldest",
    "out_on_double": "yes",
    "empty_yard": "play",
    "announce": "referee",
    "blank": 0,
    "tiebreak": "shared",
}


def test_the_presets():
    assert list(make_rules(2).as_dict().items()) == list(CLASSIC.items())
    changed = {"engine": "dealt", "opening": "chain", "after_double": "anywhere"}
    assert make_rules(2, "hub").as_dict() == CLASSIC | changed


@pytest.mark.parametrize(
    ("presets", "top", "hands"),
    [
        ("classic", 12, [15] * 3 + [11] * 2 + [8] * 2),
        ("hub", 12, [15] * 3 + [12] * 2 + [10] * 2),
        ("classic hub", 6, [9, 8, 6]),
        ("classic hub", 9, [9] * 3 + [7] * 3 + [6]),
        ("classic hub", 15, [15] * 5 + [13] * 2 + [11] * 4),
        ("classic hub", 18, [15] * 5 + [13] * 2 + [11] * 4 + [11, 11, 10, 9]),
    ],
)
def test_default_hands_and_rounds(presets, top, hands):
    for preset in presets.split():
        tables = [make_rules(2 + index, preset, {"set": top}) for index in range(len(hands))]
        assert [rules.hand for rules in tables] == hands
        assert {rules.rounds for rules in tables} == {top + 1}
        with pytest.raises(RulesError):
            make_rules(2 + len(hands), preset, {"set": top})


@pytest.mark.parametrize(
    "changes",
    [
        {"own_first": True, "blank": 50, "opening": "chain"},
        {"own_first": "yes", "blank": "50", "opening": "chain"},
        {" OWN-FIRST ": " True ", "Blank": " 50\r", "OPENING": "Chain"},
    ],
)
def test_values_as_people_type_them(changes):
    expected = CLASSIC | {"own_first": "yes", "blank": 50, "opening": "chain"}
    assert make_rules(2, " Classic ", changes).as_dict() == expected


@pytest.mark.parametrize(
    ("players", "preset", "changes", "message"),
    [
        (2, "hbu", {}, "unknown preset 'hbu'; did you mean hub"),
        (2, "x", {}, "choose from classic, hub"),
        (2, "hub", {"blanks": 1}, "unknown rule 'blanks'; did you mean blank"),
        (2, "hub", {"players": 3}, "unknown rule 'players'"),
        (2, "hub", {"set": 7}, "its values are 6, 9, 12, 15, 18"),
        (2, "hub", {"engine": "yes"}, "its values are aside, dealt"),
        (2, "hub", {"own_first": 1}, "its values are no, yes"),
        (2, "hub", {"hand": 0}, "hand cannot be '0'"),
        (2, "hub", {"hand": True}, "hand cannot be 'yes'"),
        (2, "hub", {"hand": 7.5}, "hand cannot be '7.5'"),
        (2, "hub", {"blank": -1}, "its values are 0 to 1000"),
        (2, "hub", {"blank": "9" * 5000}, "its values are 0 to 1000"),
        (2, "hub", {"rounds": 0}, "rounds cannot be '0'"),
        (2, "hub", {"rounds": 14}, "allows 1 to 13 rounds, not 14"),
        (1, "hub", {}, "at least 2 players, not 1"),
        (9, "hub", {}, "at most 8 players, not 9; use set=15"),
        (13, "hub", {"set": 15}, "at most 12 players, not 13; use set=18"),
        (17, "hub", {"set": 18}, "the largest set seats 16"),
        (5, "hub", {"set": 6}, "default hands for 2 to 4 players, not 5"),
        (7, "classic", {"hand": 13}, "7 hands of 13 need 91 tiles, but .* has 90 to deal"),
        (2, "hub", {"hand": 46}, "2 hands of 46 need 92 tiles, but .* has 91 to deal"),
    ],
)
def test_refusals(players, preset, changes, message):
    with pytest.raises(RulesError, match=message) as refusal:
        make_rules(players, preset, changes)
    assert len(str(refusal.value)) < 200


def test_a_deal_may_use_the_whole_set():
    assert make_rules(7, "hub", {"hand": 13}).hand == 13
    assert make_rules(2, "hub", {"set": 18, "hand": 95}).hand == 95
    assert make_rules(8, "classic", {"set": 6, "hand": 3}).players == 8
