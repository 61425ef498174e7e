"""A view's earlier rounds hold what the table saw, and are the same however the view was made."""

import pickle

from hypothesis import given

from mexican_train import State, make_rules
from mexican_train.engine.board import last_round
from mexican_train.protocol.listener import Listener
from mexican_train.protocol.match import Match
from mexican_train.protocol.transcript import Header, Player
from tests.engine.tables import any_rules, any_seed, seeded


def remembered(view):
    rounds, past = [], last_round(view)
    while past is not None:
        rounds.append((past.engine, past.events, [past.hand(seat) for seat in range(view.players)]))
        past = past.earlier
    return rounds[::-1]


@seeded(12)
@given(any_rules, any_seed)
def test_they_are_the_same_in_process_over_the_wire_and_from_a_pickle(rules, seed):
    rules = rules._replace(rounds=min(rules.rounds, 3))
    match = Match(Header(rules, str(seed), (Player("bot", ""),) * rules.players))
    listener, shown = Listener(), []
    for line in match.greeting(0).splitlines():
        listener.hear(line)
    while not match.game.is_over:
        match.deal()
        round = match.game.round
        while match.advance():
            if round.to_move == 0:
                *_, go = map(listener.hear, match.question().splitlines())
                heard, own = listener.view_for(go), match.game.question()
                assert remembered(heard) == remembered(own)
                assert [(engine, hands) for engine, _, hands in remembered(own)] == shown
            match.answer(round.legal_moves()[0], True)
        view = round.view(0)
        assert remembered(pickle.loads(pickle.dumps(view))) == remembered(view)
        shown.append((round.engine, [list(round.hand(seat)) for seat in range(rules.players)]))
        match.score_round()


def test_they_show_no_tile_that_was_drawn():
    state = State(make_rules(4), seed=1)
    state.play_out()
    state.next_round()
    ((_, events, _),) = remembered(state.view())
    assert {event.tile for event in events if event.kind == "drew"} == {None}
