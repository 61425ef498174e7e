"""The rules as they are told to a person at the table."""

from collections.abc import Callable, Mapping

from mexican_train.engine.rules import PRESETS, Rules, deal_picks_engine, engine_of
from mexican_train.engine.view import View

YOU_MUST_PLAY = "You can play, so you must (rule 10)."
FITS_NO_TRAIN = "{tile} matches the end of no train (rule 7)."

_ENGINES = {
    "aside": "Set the round's engine aside before the shuffle. The players take turns to start.",
    "dealt": "Shuffle the round's engine in. Whoever holds it lays it and starts.",
    "highest": "The highest double in any hand is the engine. Its holder lays it and starts.",
    "unused": "The highest double in any hand that has not yet been an engine is the engine. "
    "Its holder lays it and starts.",
}
_HUNTS = {
    "laps": "If nobody has one to lay, everyone draws a tile, lap after lap, until someone does.",
    "turns": "If nobody has one to lay, draw a tile each in turn, and stop as soon as it is found.",
}
_MEXICAN = {
    "second_lap": "Nobody plays on the Mexican train until everyone has had a turn.",
    "all_started": "Nobody plays on the Mexican train until every player's train has a tile.",
}
_DUTIES = {
    "no": "If you can play, you must. If not, you draw one, and play it if it fits.",
    "drawn": "If you can play, you must. If not, you draw one, and may play it or pass.",
    "opening": "After your first turn, if you can play, you must. "
    "If not, you draw one, and play it if it fits.",
    "always": "You never have to play. If you do not, you draw one, and may then play or pass.",
}
_AFTER_DOUBLE = {
    "cover": "After a double you must cover it in the same turn.",
    "anywhere": "After a double you play again, on any train open to you.",
    "doubles": "After a double you cover a double of this turn, or lay another double and go on.",
    "optional": "After a double you may cover it at once. If you do not, your turn just ends.",
    "nothing": "A double ends your turn like any other tile.",
}
_OWED = {
    "cover": "Cover your double.",
    "anywhere": "Your double owes another tile.",
    "doubles": "Cover a double of this turn, or lay another double.",
    "optional": "You may cover your double, or end your turn.",
}
_OWED_DRAWS = {
    "each": "If you cannot, you draw one, and then pass if you still cannot.",
    "once": "If you cannot, you draw one unless you have drawn in this turn, and otherwise pass.",
}


def rule_sheet(rules: Rules, hands: Mapping[int, int] | None = None) -> dict[str, list[str]]:
    """The rules in force as plain sentences, under headings.

    `hands` gives the hand for each number of players, if that number is not settled.
    """
    return {
        "Setting up": _setting_up(rules, hands),
        "Your turn": _opening(rules) + _turn(rules),
        "Doubles": _doubles(rules),
        "The end of a round": _ending(rules),
        "Scoring": _scoring(rules),
    }


def rules_in_words(rules: Rules) -> list[str]:
    return [sentence for sentences in rule_sheet(rules).values() for sentence in sentences]


def house_rules(rules: Rules) -> list[str]:
    """The sentences that the classic game with the same set, hands and rounds does not have."""
    classic = rules_in_words(rules._replace(**PRESETS["classic"])._replace(set=rules.set))
    return [sentence for sentence in rules_in_words(rules) if sentence not in classic]


def asides(rules: Rules) -> dict[str, str]:
    """What an onlooker is told of a hunt, a marker and a closed Mexican train, as they happen."""
    who = "anyone who has started their own" if rules.own_first else "anyone"
    lap = " after the opening lap" * (rules.opening == "chain")
    where = "on it" if rules.unmark == "own" else "on any train"
    return {
        "hunt": f"{_ENGINES[rules.engine]} {_HUNTS[rules.hunt]}",
        "marked": f"A marker opens the train to {who}{lap}, until its owner plays {where}.",
        "unmarked": f"A marker comes off when the train's owner plays {where}.",
        "closed": _MEXICAN.get(rules.mexican, ""),
    }


def _setting_up(rules: Rules, hands: Mapping[int, int] | None) -> list[str]:
    rounds = f"{rules.rounds} round{'s' * (rules.rounds > 1)} with the double-{rules.set} set"
    if hands is None or len(set(hands.values())) == 1:
        sentences = [f"{rounds}, and hands of {rules.hand}."]
    else:
        sentences = [f"{rounds}.", f"Each player takes {_hands_in_words(hands)}."]
    if not deal_picks_engine(rules):
        first, last = engine_of(rules, 1), engine_of(rules, rules.rounds)
        later = f" in the first round, and goes {rules.round_order} by one to {last}-{last}"
        sentences.append(f"The engine is {first}-{first}{later * (first != last)}.")
    sentences.append(_ENGINES[rules.engine])
    return sentences if rules.engine == "aside" else [*sentences, _HUNTS[rules.hunt]]


def _hands_in_words(hands: Mapping[int, int]) -> str:
    runs: list[list[int]] = []  # the fewest players, the most, and their hand
    for players, hand in sorted(hands.items()):
        if runs and runs[-1][1:] == [players - 1, hand]:
            runs[-1][1] = players
        else:
            runs.append([players, players, hand])
    tables = [(hand, f"{least} to {most}" if most > least else least) for least, most, hand in runs]
    (hand, table), *others = tables
    return ", ".join([f"{hand} tiles with {table} players", *[f"{h} with {t}" for h, t in others]])


def _opening(rules: Rules) -> list[str]:
    if rules.opening != "chain":
        return []
    sentences = ["On your first turn you lay a chain of any length on your own train."]
    if rules.opening_end == "no_double":
        sentences.append("The chain may not end in a double.")
    cause = "lay no tile, by choice or not," if rules.may_pass in ("opening", "always") else ""
    draw = (
        "you draw one, and if that starts no chain" if rules.opening_draw else "you draw none and"
    )
    sentences.append(f"If you {cause or 'have no match,'} {draw} your train gets a marker.")
    return [*sentences, "Markers and doubles count only once everyone has had that turn."]


def _turn(rules: Rules) -> list[str]:
    sentences = ["Match the end of your own train, the Mexican train, or a train with a marker."]
    if rules.own_first:
        sentences.append("You must start your own train before you play on another.")
    if rules.mexican in _MEXICAN:
        sentences.append(_MEXICAN[rules.mexican])
    has_no_effect = rules.may_pass == "opening" and rules.opening != "chain"
    sentences.append(_DUTIES["no" if has_no_effect else rules.may_pass])
    where = "on it again" if rules.unmark == "own" else "again, on any train"
    return [*sentences, f"If you lay no tile, your train gets a marker until you play {where}."]


def _doubles(rules: Rules) -> list[str]:
    sentences = [_AFTER_DOUBLE[rules.after_double]]
    if _owes_a_tile(rules):
        sentences.append(_OWED_DRAWS[rules.draws])
    if rules.open_double == "free":
        return [*sentences, "A double that is left uncovered binds nobody."]
    return [
        *sentences,
        f"An open double must be covered before all else, the {rules.double_order} first.",
        "It need not be once all the other tiles with its number are on the table.",
    ]


def _ending(rules: Rules) -> list[str]:
    if rules.announce == "player":
        sentences = ["When you get down to one tile you must call it, or draw two."]
    else:
        sentences = ["A player who gets down to one tile is announced."]
    if not rules.out_on_double and _owes_a_tile(rules):
        sentences.append("You cannot go out on a double that owes a tile while you may still draw.")
    if rules.empty_yard == "end":
        return [*sentences, "A round ends when someone goes out, or the yard is empty."]
    sentences.append("A round ends when someone goes out, or no tile can be drawn or played.")
    if rules.may_pass == "always":
        sentences.append("With an empty yard, it also ends after two whole laps without a tile.")
    return sentences


def _scoring(rules: Rules) -> list[str]:
    blank = f", and {rules.blank} for 0-0" if rules.blank else ""
    sentences = [f"You score the pips left in your hand{blank}."]
    if rules.blank_half:
        sentences.append(f"The blank half of any tile but 0-0 scores {rules.blank_half}.")
    if rules.out_bonus:
        sentences.append(f"Going out takes {rules.out_bonus} off your score.")
    sentences.append("The lowest total wins.")
    if rules.tiebreak == "rounds":
        zero = "zero or below" if rules.out_bonus else "zero"
        sentences.append(
            f"Equal totals go to the most rounds at {zero}, then to the lowest round above zero."
        )
    return sentences


def _owes_a_tile(rules: Rules) -> bool:
    return rules.after_double not in ("optional", "nothing")


def duty(view: View, name_train: Callable[[int], str]) -> str:
    """What is special about this choice, if anything."""
    if view.phase == "opening":
        return "Opening lap: lay a chain on your own train."
    if view.owed is not None:
        return _OWED[view.rules.after_double]
    if view.doubles:
        return f"The double on {name_train(view.doubles[0])} must be covered."
    return ""
