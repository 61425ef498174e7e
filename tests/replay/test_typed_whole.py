"""A typed game is judged as a whole: every round counts, and every claim is checked."""

import random
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.engine.game import Game
from mexican_train.engine.rules import KEYS, make_rules
from mexican_train.engine.scores import rank
from mexican_train.engine.tiles import MEXICAN, TILES, Move
from mexican_train.referee.common.spelling import find_train, move_words, split_move
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.reports.position_report import index_of, report
from tests.replay.test_typed import FRIDAY, HANDS
from tests.support import run, run_json

PAD = "rules set=6\nplayers Ann Bob\n"
SECOND = (
    "hand Ann 5-6 6-6 6-2\nhand Bob 5-4 4-1 3-3\nBob 5-4\nAnn 5-6\nBob 4-1\nAnn 6-6 6-2\n"
    "scores Ann 0 Bob 6\n"
)
MIXED = f"{PAD}round 1\nscores Ann 40 Bob 0\nround 2\n{SECOND}"
NAMES = [
    ["Ann", "Bob", "Cy", "Dée"],
    ["Mary Ann", "Mary", "Ann", "Jo van der Berg"],
    ["Mark", "Drew", "Out", "Pass"],
    ["Round", "Hand", "Score", "Winner"],
    ["Train", "A", "Last", "Own"],
    ["20417", "20418", "7", "300"],
    ["1", "2", "3", "4"],
    ["Player 1", "Player 2", "Player 3", "Player 4"],
]


def judged(text):
    return Verdict("game", text=text)


def standings(text):
    verdict = judged(text).as_json()
    players = [(each["total"], each["rank"]) for each in verdict["players"]]
    return verdict["status"], players, verdict["unchecked_rounds"], verdict["missing_rounds"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (MIXED, ("incomplete", [(40, 2), (6, 1)], [1], [])),
        (f"rules set=6\nscores 40 0\n{SECOND}", ("incomplete", [(40, 2), (6, 1)], [1], [])),
        (FRIDAY + "round 2\nscores 40 0", ("incomplete", [(40, 2), (8, 1)], [2], [])),
        (FRIDAY + "round 3\nscores 40 0", ("incomplete", [(40, None), (8, None)], [3], [2])),
        (PAD + "scores 0 8\nscores 0 8\nround 3", ("incomplete", [(0, 1), (16, 2)], [1, 2], [])),
        (
            "Friday\nRound 1: Mary Ann 0, Bob 8\nRound 2: Bob 0, Mary Ann 9\nBob wins",
            ("incomplete", [(9, 2), (8, 1)], [1, 2], []),
        ),
        (f"{PAD}round 2\n{SECOND}", ("verified", [(0, 1), (6, 2)], [], [1])),
        (FRIDAY.replace("=6", "=6 rounds=3"), ("verified", [(0, 1), (8, 2)], [], [2, 3])),
    ],
)
def test_rounds_count_and_the_verdict_names_those_not_checked(text, expected):
    assert standings(text) == expected
    assert "Winner" not in run("replay", "-", input=text, status=expected[0] != "verified").stdout


@pytest.mark.slow
def test_every_command_says_which_round_it_could_not_check():
    Path("game.txt").write_text(MIXED)
    doubt = "round 1 is taken on the table's word"
    said = run("replay", "game.txt", status=1).stdout
    assert "Bob leads with 6 points" in said
    assert doubt in said
    assert doubt in run("replay", "game.txt", "--at", "2:2", "--why", "5-6 MT", status=1).stderr
    assert doubt in run("replay", "game.txt", "--at", "1:2", status=2).stderr
    assert run_json("replay", "game.txt", "--at", "2", status=1)["position"]["totals"] == [40, 0]
    assert run_json("analyse", "game.txt", "--nodes", "1000", status=1)["unchecked_rounds"] == [1]
    page = run("view", "game.txt", "-o", "-", status=1).stdout
    assert "Round 1 is taken on the table" in page
    assert '"winners":[]' in page


@pytest.mark.slow
def test_a_score_pad_proves_nothing_and_has_no_position():
    Path("pad.txt").write_text("rules engine=highest\nscores Ann 0 Bob 8")
    verdict = run_json("replay", "pad.txt", status=1)
    assert (verdict["proved"], verdict["rounds"][0]["engine"]) == ([], None)
    for command in (["replay", "--why", "6-5"], ["replay", "--step"], ["view"], ["analyse"]):
        assert "is a score pad" in run(*command, "pad.txt", status=2).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PAD + "scores Ann 4", "line 3: .*needs a score for Bob"),
        (PAD + "scores Ann 4 Ann 0", "line 3: a player has two scores"),
        (PAD + "scores 4", "line 3: give 2 scores"),
        ("scores 4 0", "line 1: a game needs at least 2 players"),
        (PAD + "round 2\nscores 4 0\nround 2\nscores 4 0", "line 5: round 2 cannot follow round 2"),
        (PAD + "round 2\nscores 4 0\nround 1\nscores 4 0", "line 5: round 1 cannot follow round 2"),
        (PAD + "round 1\nscores 4 0\nscores 0 4", "line 5: line 4 gives this round other scores"),
        (FRIDAY + "scores 0 5\nscores 0 8", "line 10: line 9 gives this round other scores"),
        (PAD + "round 2\nscores 4 0\ntotals 9 9", "line 5: .*round 1 is not in the file"),
        (MIXED + "Ann wins", "line 13: the totals put Bob first; .*`wins the round`"),
        (MIXED.replace("=6", "=6 engine=unused"), "line 5: under `engine unused`"),
        (FRIDAY + "Bob pases", "line 9: `pases` is no tile and no action"),
        (FRIDAY + "socres Ann 0 Bob 5", "line 9: `socres` is not a player"),
        (FRIDAY + "Ann 0, Bob 5", "line 9: "),
        (FRIDAY + "So Bob got 5 points and won", "line 9: .*begin it with #"),
        (FRIDAY + "Bob lost", "line 9: .*begin it with #"),
        (FRIDAY + "Blocked", "line 9: .*begin it with #"),
        ("Ann 6-5\n" + FRIDAY, "line 1: the hands come first"),
        ("Bob wins\n" + FRIDAY, "line 1: the hands come first"),
        ("House rules: hub\n" + FRIDAY, "line 1: the hands come first"),
        ("> " + FRIDAY.replace("\n", "\n> ") + "\nscores 0 5", "line 10: .*not quoted"),
        (FRIDAY.replace("Bob", "M"), "line 5: m could be the Mexican train or a player"),
        (FRIDAY.replace("Ann", "1").replace("Bob", "2").replace("@m", "@1"), "line 5: 1 could be"),
    ],
)
def test_what_cannot_be_understood_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        judged(text)


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (FRIDAY + "score Ann 0 Bob 5", 23),
        (FRIDAY + "Ann scores 0, Bob scores 5", 23),
        (FRIDAY + "Final score: Ann 0, Bob 5", 24),
        (FRIDAY + "Winner: Bob", 24),
        (FRIDAY + "Winner: Ann with 3 points", 24),
        (FRIDAY + "Ann wins 0 to 5", 24),
        (FRIDAY + "Bob wins round 1", 20),
        (FRIDAY + "Points: Ann 0, Bob 5", 23),
        (FRIDAY + "Ann wins with 3 points", 24),
        (FRIDAY + "Bob went out", 20),
        (FRIDAY + "Bob's marker off", 13),
        (HANDS + "Bob starts", 3),
        (HANDS + "Ann 6-5\nAnn wins", 20),
        (PAD + "scores 4 0\nAnn out", 20),
        ("rules set=6 out_on_double=no\nAnn: 6-5 5-5\nBob: 6-4 4-1\n6-5 6-4\nAnn 5-5 out", 20),
        ("rules hub set=6\nAnn: 6-6 6-1\nBob: 6-4 4-1\nCy: 1-1 2-2\n6-1\n6-4 out", 20),
    ],
)
def test_a_false_claim_fails_by_its_rule(text, rule):
    found = judged(text).discrepancy
    assert (found.line, found.rule) == (text.count("\n") + 1, rule)


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        (
            f"Score sheet for Ann and Bob, 12 March\n{FRIDAY}Good game, Bob!\nSee you at 8",
            [1, 10, 11],
        ),
        (f"Ann played well\n{FRIDAY}Ann wins 0 to 8\nAnn won round 1 with 0 points", [1]),
        (f"Ann starts\n{FRIDAY}Ann is out and wins", []),
        (FRIDAY.replace("Ann 6-5\n", "Ann starts with 6-5\n").replace("@m", " MT"), []),
        (FRIDAY.replace("Ann 1-3", "Ann goes out with 1-3") + "scores 0 8\nscores 0 8", []),
        (FRIDAY.replace("=6\n", "=6\nround 1\nscores 0 8\n"), []),
        ("players Ann, Bob\n" + FRIDAY.replace("Ann 5-5", "Ann plays: 5-5"), []),
        (FRIDAY.replace("Bob", "MT").replace("4-1\n", "4-1@m\n"), []),
    ],
)
def test_true_claims_and_mere_remarks_change_nothing(text, left_out):
    assert standings(text) == ("verified", [(0, 1), (8, 2)], [], [])
    assert judged(text).left_out == left_out


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("players Ann, Bob Cy\nhand Bob ?", ["Ann", "Bob", "Cy"]),
        ("Players: Ann, Bob Cy and Di", ["Ann", "Bob Cy", "Di"]),
        ('players "Ann Bob" Cy Di', ["Ann Bob", "Cy", "Di"]),
        ("players Ann Bob Cy\nBob Cy: ?", ["Ann", "Bob Cy"]),
    ],
)
def test_where_a_name_ends(line, names):
    assert list(judged(f"{line}\nround 1").match.header.names) == names


@pytest.mark.parametrize(
    ("text", "train"),
    [
        *[(f"6-5{place}", MEXICAN) for place in (" MT", "@mt", "MT", "m", " on the MT")],
        ("6-5 on Jo the Great's train", 2),
        ("6-5 on seat:1", 1),
        ("6-5 on name:1", 0),
        ("6-5 on 1's train", 0),
    ],
)
def test_a_train_in_an_option_or_a_seat(text, train):
    names = ["1", "0", "Jo the Great"]
    assert find_train(split_move(move_words(text, names))[1], names, 0) == train


@pytest.mark.slow
def test_why_is_about_the_next_player_when_a_pass_is_left_out():
    text = "rules set=6\nhand Ann 6-5 5-2 3-1\nhand Bob 4-3 5-1 2-0\nAnn 6-5\nBob draws 1-0\n"
    short, full = [
        run_json("replay", "-", "--why", "5-2@0", input=text + more, status=1)
        for more in ("", "Bob passes")
    ]
    assert short["why"]["legal"]
    assert short == full


@pytest.mark.slow
def test_why_is_about_whoever_holds_the_tile_when_a_chain_may_be_over():
    text = "rules hub set=6\nhand A 6-6 6-1 1-2 6-0\nhand B 6-5 5-4 4-4 3-3\nA 6-1"
    for move, at in (("1-2", "1:1.2"), ("end", "1:1.2"), ("6-5 on B", "1:2")):
        found = run_json("replay", "-", "--why", move, input=text, status=1)
        assert (found["why"]["legal"], found["position"]["at"]) == (True, at)
    assert run_json("replay", "-", "--at", "1:2", input=text, status=1)["position"]["to_move"] == 1


class Typist:
    """A random game in a random style. Each row is a line, whether it is optional, and a lie."""

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        keys = [key for key in KEYS if isinstance(KEYS[key].values, tuple) and key != "set"]
        changes = {key: chance.choice(KEYS[key].values) for key in keys}
        changes |= {"set": chance.choice([6, 9]), "hand": chance.randint(2, 5), "rounds": 3}
        if changes["engine"] in ("highest", "unused"):
            del changes["round_order"]
        self.rules = rules = make_rules(chance.randint(2, 4), changes=changes)
        self.names = NAMES[seed % len(NAMES)][: rules.players]
        self.rows = []
        #: The engine's round as each turn begins, by the number of rows before it.
        self.turns = {}
        self.unchecked = [number for number in (1, 2, 3) if chance.random() < 0.15]
        self.add("rules " + " ".join(f"{key}={value}" for key, value in rules.as_dict().items()))
        is_shown = len(self.unchecked) < 3 and "Hand" not in self.names
        self.add("players " + ", ".join(self.names), is_optional=is_shown)
        self.game = game = Game(rules, str(seed), True)
        while not game.is_over:
            self.type_round(game.deal(), game.round)
        self.ranks = rank(rules, game.results)
        best, worst = self.ranks.index(1), self.ranks.index(max(self.ranks))
        self.claim("{} wins the game", best, worst if max(self.ranks) > 1 else None)

    def add(self, line, is_optional=False, lie=None):
        self.rows.append((line, is_optional, lie))

    def claim(self, form, seat, other):
        lie = None if other is None else form.format(self.names[other])
        self.add(form.format(self.names[seat]), True, lie)

    def type_round(self, order, round):
        chance, names, size = self.chance, self.names, self.rules.hand
        is_checked = round.round not in self.unchecked
        is_needed = not is_checked or round.round - 1 in self.unchecked
        self.add(f"round {round.round} engine {round.engine}", not is_needed)
        for seat, name in enumerate(names if is_checked else ()):
            tiles = " ".join(str(TILES[code]) for code in order[seat * size :][:size])
            self.add(f"hand {name} {tiles}")
        starts, turn = {}, 0
        while not round.is_over:
            if round.turn > turn:
                starts[len(round.events)], turn = round.copy(), round.turn
            if not round.step():
                round.play(chance.choice(round.legal_moves()), chance.random() < 0.7)
        if is_checked:
            self.type_events(round, starts)
        result = self.game.score_round()
        for word, numbers in (("score", result.scores), ("total", result.totals)):
            liar = chance.randrange(len(names))
            wrong = [number + (seat == liar) for seat, number in enumerate(numbers)]
            label, is_named = word + chance.choice(["s", "s:", ""]), chance.random() < 0.5
            true, lie = [
                " ".join(
                    [
                        label,
                        *[
                            f"{name} " * is_named + f"{n},"
                            for name, n in zip(names, row, strict=True)
                        ],
                    ]
                )
                for row in (numbers, wrong)
            ]
            can_check = is_checked or word == "total"
            self.add(true, can_check, lie if can_check else None)
        if is_checked:
            loser = next((seat for seat in range(len(names)) if seat not in result.winners), None)
            self.claim("{} wins the round", result.winners[0], loser)
            if result.end == "out":
                self.claim("{} is out", result.winners[0], loser)

    def type_events(self, round, starts):
        chance, events = self.chance, round.events
        for at, event in enumerate(events):
            if at in starts:
                self.turns[len(self.rows)] = starts[at]
            name, other = self.names[event.seat], (event.seat + 1) % len(self.names)
            label = chance.choice(["{} ", "{}: ", "- {} "]).format(name)
            later = [each for each in events[at + 1 :] if each.kind in ("played", "drew")]
            if event.kind == "start":
                self.claim(chance.choice(["{} starts", "{} goes first"]), event.seat, other)
            elif event.kind == "played":
                train = event.move.train
                places = ["@m", " on MT", "@MT", " to the Mexican train"]
                if train != MEXICAN:
                    places = [f" on {self.names[train]}", f" on {self.names[train]}'s train"]
                call = " last" * str(event).endswith("last")
                verb = chance.choice(["", "plays "])
                self.add(f"{label}{verb}{event.move.tile}{chance.choice(places)}{call}")
            elif event.kind == "drew":
                self.add(f"{label}draws {event.tile}")
            elif event.kind == "passed":
                # Whoever chose not to play, and did not draw, has to be written down.
                is_chosen = events[at - 1].kind == "declined" and events[at - 2].kind != "drew"
                # So has a pass that nobody else's play or draw shows.
                is_next = not later or later[0].seat == event.seat
                verb = chance.choice(["passes", "knocks", "can't play"])
                self.add(
                    label + verb, not is_chosen and not (is_next and self.rules.may_pass != "no")
                )
            elif event.kind == "ended":
                self.add(label + "ends", bool(later) and later[0].seat != event.seat)
            elif event.kind in ("marked", "unmarked"):
                self.add(f"{label}{event.kind}", True)

    def text(self, share, stop=None, lie_at=None):
        """With about this share of the optional lines."""
        return "\n".join(
            lie if at == lie_at else line
            for at, (line, is_optional, lie) in enumerate(self.rows[:stop])
            if at == lie_at or not is_optional or self.chance.random() < share
        )


def why(text, move):
    verdict = judged(text)
    verdict.go_on(None, move, None)
    return report(verdict, index_of(verdict, None, "--why"), None, move)


@pytest.mark.parametrize(
    "seed", [*range(16), *[pytest.param(seed, marks=pytest.mark.slow) for seed in range(16, 120)]]
)
def test_any_style_gets_the_engines_scores_and_answers_and_any_lie_fails(seed):
    typist = Typist(seed)
    chance, results = typist.chance, typist.game.results
    for share in (0, 0.5, 1):
        status, players, unchecked, missing = standings(typist.text(share))
        assert status == ("incomplete" if typist.unchecked else "verified")
        assert players == list(zip(results[-1].totals, typist.ranks, strict=True))
        assert (unchecked, missing) == (typist.unchecked, [])
    lies = [at for at, row in enumerate(typist.rows) if row[2]]
    for at in chance.sample(lies, min(4, len(lies))):
        assert judged(typist.text(0.5, lie_at=at)).discrepancy.found == typist.rows[at][2]
    turns = [(stop, round) for stop, round in typist.turns.items() if round.legal_moves()]
    for stop, round in chance.sample(turns, min(3, len(turns))):
        tile = chance.choice(round.hand(round.to_move))
        move = chance.choice([round.legal_moves()[0], f"{tile}@m"])
        full = why(typist.text(1, stop), str(move))
        assert full[1]["why"]["legal"] == (round.find(Move.parse(str(move))) is not None)
        assert why(typist.text(0, stop), str(move)) == full


@pytest.mark.parametrize(
    "line",
    [
        "Round 1: Mary Ann - 40, Mark - 0",
        "Round 1 - Mary Ann 40 - Mark 0",
        "Round 1: Mary Ann-40, Mark-0",
        "scores Mary Ann \u2013 40, Mark \u2013 0",
    ],
)
def test_a_dash_on_a_pad_only_separates(line):
    match = judged(line).match
    assert (list(match.header.names), match.game.totals) == (["Mary Ann", "Mark"], (40, 0))


@pytest.mark.parametrize(
    ("line", "named"),
    [("Ann -40, Bob 0", "not -40"), ("Ann 700, Bob 0", "not 700"), ("Ann 7, Bob O", "`O`")],
)
def test_a_score_that_cannot_be_is_refused(line, named):
    with pytest.raises(InputError, match=named):
        judged(f"rules set=6\nplayers Ann Bob\nRound 1: {line}")
