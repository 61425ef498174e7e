"""`State`: stepping, copying and sampling."""

import copy
import pickle
from collections import Counter
from random import Random

import pytest

from mexican_train import END, IllegalMove, Move, State, builtin, make_rules, play
from mexican_train.protocol.formatter import format_message
from tests.engine.tables import choose_rules, dealt

RULES = [
    make_rules(4, "classic", {"rounds": 3}),
    make_rules(3, "hub", {"rounds": 3}),
    make_rules(3, "hub", {"set": 6, "announce": "player", "double_order": "newest"}),
    make_rules(2, "classic", {"set": 6, "hand": 1, "own_first": "yes"}),
]
random_bot = builtin("random")


def choices(state):
    """Yields the state at each choice of a game between random bots."""
    while True:
        while not state.is_over:
            yield state
            state.play(random_bot(state.view(), state.legal_moves()))
        if not state.next_round():
            return


def everything(state):
    views = [state.view(seat) for seat in range(len(state.scores))]
    return [(format_message(view), view.events, view.seed) for view in views], state.yard_tiles


def finish(state, bot=random_bot):
    while not state.is_over:
        state.play(bot(state.view(), state.legal_moves()))
    return state.scores


@pytest.mark.parametrize("rules", RULES)
def test_stepping_gives_the_game_that_play_gives(rules):
    state = State(rules, seed=8)
    list(choices(state))
    result = play(["random"] * rules.players, rules, seed=8)
    assert (state.totals, state.scores) == (result.totals, result.rounds[-1].scores)
    assert state.legal_moves() == []


@pytest.mark.parametrize("duplicate", [State.copy, copy.copy, copy.deepcopy])
def test_a_copy_is_the_same_and_independent(duplicate):
    for state in choices(State(RULES[2], seed=1)):
        before, twin = everything(state), duplicate(state)
        assert everything(twin) == before
        assert finish(twin) == finish(duplicate(state))
        assert everything(state) == before


@pytest.mark.parametrize("rules", RULES)
def test_a_sample_fits_the_view(rules):
    for state in choices(State(rules, seed=2)):
        view = state.view()
        guess = State.sample(view)
        assert format_message(guess.view()) == format_message(view)
        assert guess.legal_moves() == state.legal_moves()
        hands = [guess.view(seat).hand for seat in range(rules.players) if seat != view.seat]
        assert sorted([*sum(hands, ()), *guess.yard_tiles]) == sorted(view.unseen)


def test_a_sample_depends_on_the_view_alone():
    state = State(RULES[0], seed=3)
    other = State.sample(state.view())
    assert other.yard_tiles != state.yard_tiles
    first, second = [State.sample(each.view(), Random(1)) for each in (state, other)]
    assert everything(first) == everything(second)


def test_samples_are_even():
    view = State(make_rules(2, "classic", {"set": 6}), seed=4).view()
    rival, samples = 1 - view.seat, 2000
    held = Counter(tile for _ in range(samples) for tile in State.sample(view).view(rival).hand)
    share = view.counts[rival] / len(view.unseen)
    deviation = (samples * share * (1 - share)) ** 0.5
    assert all(abs(held[tile] - samples * share) < 4 * deviation for tile in view.unseen)


@pytest.mark.parametrize("name", ["random", "greedy", "planner", "champion"])
def test_a_built_in_can_play_a_sample_out(name):
    options = {"nodes": 20} if name == "champion" else {}
    for count, state in enumerate(choices(State(make_rules(3, "hub", {"set": 6}), seed=5))):
        if count % 7 == 0:
            guess = State.sample(state.view())
            scores = finish(guess, lambda view, legal: builtin(name)(view, legal, **options))
            assert guess.totals == tuple(map(sum, zip(state.totals, scores, strict=True)))


def test_mistakes_are_named_and_change_nothing():
    state = State(RULES[0], seed=6)
    before = everything(state)
    with pytest.raises(IllegalMove):
        state.play(END)
    with pytest.raises(TypeError, match="not a Move"):
        state.play("12-5@m")
    with pytest.raises(ValueError, match="not over"):
        state.next_round()
    with pytest.raises(ValueError, match="no seat 4"):
        state.view(4)
    with pytest.raises(ValueError, match="seat on turn"):
        State.sample(state.view((state.to_move + 1) % 4))
    assert everything(state) == before


@pytest.mark.parametrize("rules", RULES)
def test_playing_out_gives_the_game_of_random_bots(rules):
    state = State(rules, seed="out")
    state.play_out()
    while state.next_round():
        state.play_out()
    assert state.totals == play(["random"] * rules.players, rules, seed="out").totals


def test_playing_out_follows_the_generator_given():
    def scores(seed):
        state = State(make_rules(4), seed="out")
        state.play_out(random=Random(seed))
        assert state.is_over
        return state.scores

    assert scores(1) == scores(1)
    assert len({scores(seed) for seed in range(10)}) > 5


@pytest.mark.parametrize("name", ["random", "greedy", "planner"])
def test_playing_out_by_name_is_a_loop_over_play(name):
    for seed in range(12):
        rules = choose_rules(Random(seed))
        state = State(rules._replace(hand=min(rules.hand, 10)), seed=seed)
        for start in (state, state if state.is_over else State.sample(state.view())):
            looped, by_position, by_keyword, by_function = [start.copy() for _ in range(4)]
            finish(looped, builtin(name))
            by_position.play_out(name)
            by_keyword.play_out(policy=name.upper())
            by_function.play_out(lambda view, legal: builtin(name)(view, legal))
            for played in (by_position, by_keyword, by_function):
                assert everything(played) == everything(looped)


def test_the_champion_can_play_out():
    state = State(make_rules(2, "classic", {"set": 6, "hand": 4}), seed=2)
    looped = state.copy()
    finish(looped, builtin("champion"))
    state.play_out("champion")
    assert everything(state) == everything(looped)


def test_a_generator_and_a_policy_go_by_position_or_by_keyword():
    def after(*arguments, **keywords):
        state = State(RULES[0], seed="out")
        state.play_out(*arguments, **keywords)
        return everything(state)

    expected = after(random=Random(1))
    assert expected != after() == after(None) == after(random=None)
    assert after(random=Random(1), policy="random") == expected
    assert after("random", Random(1)) == after("random", random=Random(1)) == expected


@pytest.mark.parametrize(
    ("arguments", "keywords", "error", "message"),
    [
        (["planer"], {}, ValueError, "no built-in 'planer'.*planner"),
        ([], {"policy": ""}, ValueError, "no built-in ''"),
        (["human"], {}, ValueError, "no built-in 'human'"),
        ([7], {}, TypeError, "function, not 7"),
        ([["planner"]], {}, ValueError, "4 seats need a policy each, not 1"),
        ([["planner", None, "random", "random"]], {}, TypeError, "name, not None"),
        ([], {"random": "planner"}, TypeError, "Random, not 'planner'"),
        ([Random(1)], {}, TypeError, "name or a function"),
        (["greedy"], {"policy": "planner"}, TypeError, "multiple values"),
        ([lambda view, legal: None], {}, TypeError, "not one of its legal moves"),
        ([lambda view, legal: END], {}, IllegalMove, "end"),
    ],
)
def test_a_wrong_policy_is_named_and_changes_nothing(arguments, keywords, error, message):
    state = State(RULES[0], seed=6)
    before = everything(state)
    with pytest.raises(error, match=message):
        state.play_out(*arguments, **keywords)
    assert everything(state) == before


def test_each_seat_can_have_a_policy_of_its_own():
    names = ["planner", "random", "greedy"]
    for policies in (names, (builtin("planner"), *names[1:])):
        state = State(RULES[1], seed=9)
        state.play_out(policies)
        assert state.scores == play(names, RULES[1], seed=9).rounds[0].scores


@pytest.mark.parametrize("seed", range(8))
def test_views_are_equal_when_their_positions_are(seed):
    rules = choose_rules(Random(seed))
    state = State(rules._replace(hand=min(rules.hand, 6), rounds=min(rules.rounds, 2)), seed=seed)
    lines = {}
    for _ in choices(state):
        view = state.view()
        for twin in (state.view(), pickle.loads(pickle.dumps(view)), State.sample(view).view()):
            assert twin == view
            assert hash(twin) == hash(view)
        assert view not in (None, state.view((view.seat + 1) % view.players))
        lines[view] = format_message(view)
        assert all((other == view) == (line == lines[view]) for other, line in lines.items())


def test_the_order_of_moves_does_not_count_but_the_rules_do():
    def view(moves, **changes):
        round = dealt("classic", ["12-1 12-2 0-0", "12-3 3-4 0-1"], **changes)
        for move in moves.split():
            round.play(Move.parse(move))
        return round.view(0)

    one, other = "12-1@0 12-3@1 12-2@m 3-4@1", "12-2@m 12-3@1 12-1@0 3-4@1"
    assert len({view(one), view(other)}) == 1
    assert view(one) != view(one, blank=50)
    assert view(one) != view("12-1@m 12-3@1 12-2@0 3-4@1")
