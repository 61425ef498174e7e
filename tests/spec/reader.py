"""Runs the vectors that need no shuffle on tests/naive/, as their README says to."""

from tests.support import ROOT

FOLDER = ROOT / "spec/vectors"


def cases_in(text):
    """Each case as a dict from a keyword to the values of its lines."""
    found = []
    for block in text.split("\n\n"):
        found.append({})
        for line in block.splitlines():
            keyword, _, value = line.partition(" ")
            found[-1].setdefault(keyword, []).append(value)
    return found


def pairs(text):
    words = text.split()
    values = [int(word) if word.isdigit() else word for word in words[1::2]]
    return dict(zip(words[::2], values, strict=True))


def rules_of(case):
    """The `rules` line, with the defaults of spec/RULE-KEYS.md for the keys that it leaves out."""
    defaults = (
        "hunt laps round_order down mexican open open_double binds draws each may_pass no "
        "unmark own opening_end any blank_half 0 out_bonus 0"
    )
    rules = pairs(f"{defaults} {case['rules'][0]}")
    return {"first_engine": rules["set"] if rules["round_order"] == "down" else 0} | rules


def commas(items):
    return ",".join(map(str, items)) or "-"


def spelled(tiles):
    return commas(f"{high}-{low}" for high, low in tiles)


def items(text):
    words = [] if text == "-" else str(text).split(",")
    return [word if word == "m" else int(word) for word in words]


def tiles(text):
    return [] if text == "-" else [tuple(map(int, tile.split("-"))) for tile in text.split(",")]


class Vector:
    """A case of a file of positions, starts or ranks. `naive` is the names of tests/naive/."""

    def __init__(self, case):
        self.case, self.rules = case, rules_of(case)
        if "hands" in case:
            self.hands = [tiles(hand) for hand in case["hands"][0].split("/")]
            self.yard = tiles(case["yard"][0])
        if "position" in case:
            self.position = pairs(case["position"][0])
            self.trains = [tiles(train) for train in self.position["trains"].split("/")]

    def check(self, naive):
        if "scores" in self.case:
            found = naive["ranks"](self.rules, [items(each) for each in self.case["scores"]])
            assert commas(found) == self.case["gameover"][0].split()[-1]
            return
        if "position" in self.case:
            at = self.position
            round = self._set_up(naive)
            choices = round.play_from(at["seat"])
            assert next(choices) == (at["seat"], self.case["legal"][0].split())
            move, *call = self.case["play"][0].split()
            answer, number, totals = (move, bool(call)), at["round"], items(at["totals"])
        else:
            number, used = int(self.case["round"][0]), items(self.case["earlier"][0])
            round = naive["NaiveRound"](self.rules, number, self.hands, self.yard, used)
            choices, answer, totals = round.play(), None, [0] * len(self.hands)
        try:
            result = position_line(round, choices.send(answer)[0], number, totals)
        except StopIteration:
            result = roundover_line(round, number, totals)
        assert (round.events, [result]) == (self.case.get("event", []), self.case["result"])

    def _set_up(self, naive):
        at, rules = self.position, self.rules
        used = items(at.get("used", "-"))
        round = naive["NaiveRound"](rules, at["round"], self.hands, self.yard, used)
        round.engine, round.phase, round.starter = at["engine"], at["phase"], at["starter"]
        round.trains = dict(zip(round.trains, map(list, self.trains), strict=True))
        round.markers = items(at["markers"])
        round.has_drawn, round.just_drew = at.get("drawn", "no") != "no", at.get("drawn") == "now"

        # Of the order of play, the line tells only which trains got their last tiles lately.
        doubles = items(at["doubles"])[:: 1 if rules["double_order"] == "oldest" else -1]
        latest = items(at["owed"])
        if latest:
            round.owed = latest[0]
        elif at["phase"] == "opening" and round.trains[at["seat"]]:
            latest = [at["seat"]]
        lately = [(each, round.trains[each][-1]) for each in dict.fromkeys(doubles + latest)]
        laid = [(each, tile) for each, train in round.trains.items() for tile in train]
        round.laid = [each for each in laid if each not in lately] + lately
        if laid:
            is_one_turn = round.owed is not None or rules["open_double"] == "free"
            round.laid_before_turn = len(laid) - len(lately if is_one_turn else latest)

        players, idle = len(self.hands), at.get("idle", 0)
        turns = (at["seat"] - at["starter"]) % players + players * (at.get("mexican") != "closed")
        round.turns = [(False, True)] * (turns - idle) + [(True, False)] * idle
        return round


def position_line(round, seat, number, totals):
    rules = round.rules
    line = (
        f"position seat {seat} round {number} engine {round.engine} "
        f"hand {spelled(sorted(round.hands[seat], reverse=True))} "
        f"counts {commas(map(len, round.hands))} yard {len(round.yard)} "
        f"ends {commas(map(round.end_of, round.trains))} markers {commas(sorted(round.markers))} "
        f"doubles {commas(round.doubles())} trains {'/'.join(map(spelled, round.trains.values()))} "
        f"totals {commas(totals)} phase {round.phase} starter {round.starter} "
        f"owed {'-' if round.owed is None else round.owed}"
    )
    if rules["engine"] == "unused":
        line += f" used {commas(sorted(round.earlier_engines, reverse=True))}"
    if rules["mexican"] != "open":
        line += f" mexican {'open' if round.mexican_is_open() else 'closed'}"
    if rules["draws"] == "once" or rules["may_pass"] != "no":
        when = "now" if round.just_drew else "earlier" if rules["draws"] == "once" else "no"
        line += f" drawn {when if round.has_drawn else 'no'}"
    if rules["may_pass"] == "always":
        busy = [turn != (True, False) for turn in round.turns[::-1]]
        has_laid = len(round.laid) > round.laid_before_turn
        line += f" idle {0 if has_laid else [*busy, True].index(True)}"
    return line


def roundover_line(round, number, totals):
    scores = round.scores()
    return (
        f"roundover {number} end {round.end} winners {commas(round.winners)} "
        f"scores {commas(scores)} totals {commas(map(sum, zip(totals, scores, strict=True)))} "
        f"hands {'/'.join(spelled(sorted(hand, reverse=True)) for hand in round.hands)}"
    )


def stored(prefixes=("", "house-")):
    names = [
        f"{prefix}{kind}.txt" for prefix in prefixes for kind in ("positions", "starts", "ranks")
    ]
    return [Vector(case) for name in names for case in cases_in((FOLDER / name).read_text("utf-8"))]
