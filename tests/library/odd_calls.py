"""Calls the public names with seeded, mostly wrong arguments, and prints a line for each outcome.

Usage: odd_calls.py SEED COUNT. The last line shows which call was running if the process dies.
"""

import faulthandler
import hashlib
import io
import pickle
import sys
from random import Random
from unittest.mock import Mock, patch

import numpy as np

import mexican_train as mt
from mexican_train import END, Clock, Event, Move, Option, State, Tile, View, builtin, make_rules

NUMBERS = [0, 1, 2, 3, -1, -2, 6, 16, 17, 19, 31, 1023, 40_000, 2**31, 2**32 + 1, 2**64, -(2**70)]
OTHERS = [None, True, 1.0, 2.5, float("nan"), np.int64(1), "", "1", "end", "pass", "hub", "6-5@m"]
OTHERS += [b"1", (), [], {}, [None], (1, 2), END, Move.parse("18-18@15"), Tile(3, 40), Tile(-1, -2)]
OTHERS += [Tile(1, 2), Clock(-1), Clock(None), Mock(spec=View), Mock(spec=Move)]
BLANK = View.__new__(View)
HOUSES = [{}, {"announce": "player"}, {"own_first": "yes"}, {"double_order": "newest"}]


class Calls:
    def __init__(self, seed):
        self.random = Random(seed)
        self.pick = self.random.choice

    def odd(self):
        return self.pick(NUMBERS * 2 + OTHERS)

    def maybe(self, value):
        return self.odd() if self.random.random() < 0.3 else value

    def damaged(self, value):
        """The value with one part of it replaced, dropped or doubled."""
        if not isinstance(value, tuple | list) or not value or self.random.random() < 0.1:
            return self.pick([-1, 0, 1, 2]) if self.random.random() < 0.4 else self.odd()
        items, at = list(value), self.random.randrange(len(value))
        if hasattr(value, "_make"):
            return value._make([*items[:at], self.damaged(items[at]), *items[at + 1 :]])
        items[at : at + 1] = self.pick([[], [items[at]] * 2, *[[self.damaged(items[at])]] * 4])
        return type(value)(items)

    def rules(self):
        changes = {"set": 6, "rounds": 2, "hand": self.pick([1, 4, 6]), **self.pick(HOUSES)}
        return make_rules(self.pick([2, 3, 4]), self.pick(["classic", "hub"]), changes)

    def state(self):
        state = State(self.rules(), seed=self.random.getrandbits(32))
        for _ in range(self.random.randrange(6)):
            if not state.is_over:
                state.play(self.pick(state.legal_moves()))
        return state

    def ask(self, name, view, legal):
        # Without `nodes`, the champion searches less when uncompiled, as documented.
        return builtin(name)(view, legal, **({"nodes": 60} if name == "champion" else {}))

    def use(self, view, legal):
        """All that can be done with a view."""
        answers = [self.ask(name, view, legal) for name in ("random", "planner", "champion")]
        state = State.sample(view)
        state.play_out()
        return view, answers, mt.encode(view, legal), state

    def call_builtin(self):
        state = self.state()
        legal = state.legal_moves()
        lists = [legal, tuple(legal), iter(legal), [], [END], self.state().legal_moves()]
        legal = self.pick([*lists, self.damaged(legal)])
        view = self.maybe(self.pick([state.view(), state.view(), state.view(0), BLANK]))
        return self.ask(self.pick(["random", "greedy", "planner", "champion"]), view, legal)

    def call_nodes(self):
        state, nodes = self.state(), self.odd()
        if not nodes or nodes == 40_000:
            nodes = 5
        return builtin("champion")(state.view(), state.legal_moves(), nodes=nodes)

    def call_play(self):
        rules, answer = self.rules(), self.odd()
        bots = [self.pick(["random", "planner", lambda view, legal: answer])] * rules.players
        rules = self.pick([rules, self.damaged(rules)])
        result = mt.play(self.maybe(bots), rules, seed=self.pick([*NUMBERS, "", "\udc80", 2.5]))
        return result.rules, result.rounds, result.ranks

    def call_make_rules(self):
        changes = {self.maybe(self.pick(self.rules()._fields)): self.odd()}
        changes = self.pick([changes, {"hand": 2}, self.odd()])
        return State(make_rules(self.maybe(2), self.maybe("hub"), changes), seed=1)

    def call_state(self):
        state = self.state()
        method = self.pick([state.view, state.play, state.play_out, State.sample])
        return method(self.odd()), state.next_round() if state.is_over else None, state

    def call_directly(self):
        kinds = [View, Move, Event, Move.parse, Tile.parse, builtin, lambda *ends: Tile(*ends).pips]
        return self.pick(kinds)(*[self.odd() for _ in range(self.random.randrange(4))])

    def call_change(self):
        view = self.state().view()
        thing = self.pick([view, END, view.events[0]])
        name = self.pick([name for name in dir(thing) if name[0] != "_"] + ["other"])
        changes = [lambda: setattr(thing, name, 1), lambda: delattr(thing, name)]
        return self.pick([*changes, lambda: type("Mine", (type(thing),), {}), thing.__init__])()

    def call_pickle(self):
        state = self.state()
        thing = self.pick([state, state.view(), state.view(0), state.view(1)])
        return self.use(pickle.loads(pickle.dumps(thing)), state.legal_moves() or [END])

    def call_damaged_view(self):
        state = self.state()
        build, parts, asked = state.view().__reduce__()
        if self.random.random() < 0.2:
            asked = self.damaged(asked)
        else:
            parts, at = list(parts), self.random.randrange(len(parts))
            trains = tuple(self.random.choices([-1, 0, 1], k=self.pick([1, 2])))
            parts[at] = self.pick([trains, *[self.damaged(parts[at])] * 3])
        view = build(*parts)
        view.__setstate__(asked)
        return self.use(view, state.legal_moves() or [END])

    def call_damaged_move_or_event(self):
        build, parts = self.pick([END, *self.state().view().events]).__reduce__()
        return build(*self.damaged(parts))

    def call_encoding(self):
        state = self.state()
        view, legal = self.maybe(state.view()), self.damaged(state.legal_moves())
        return mt.encode(view, legal) if self.pick([0, 1]) else mt.decode(view, self.odd())

    def call_environment(self):
        rules = self.rules()
        env = mt.gym_env(["random"] * (rules.players - 1), rules, seat=self.maybe(0))
        env.reset(seed=1)
        other = mt.aec_env(self.pick([rules, rules, self.damaged(rules)]))
        other.reset(seed=1)
        return self.pick([env, other]).step(self.odd()), other.last()

    def call_play_out(self):
        state, good = self.state(), ["planner", "greedy", builtin("random"), Random(1), None]
        keywords = {name: self.maybe(self.pick(good)) for name in ("policy", "random")}
        keywords = dict(self.random.sample(list(keywords.items()), self.random.randrange(3)))
        return state.play_out(self.maybe(self.pick(good)), **keywords), state

    def call_vector(self):
        rules, count = self.rules(), self.pick([2, 2, 2, 0, None, 2**64])
        env = mt.vector_env(count, ["random"] * (rules.players - 1), rules, seat=self.maybe(0))
        env.reset(seed=self.pick([1, [1, self.odd() or 0]]))
        return env.step(self.pick([[0, 1], self.damaged([0, 1])]))

    def call_serve(self):
        option = self.damaged(Option("Depth", "spin", "3", 1, 9))
        lines, output = io.BytesIO(b"mti 1\nisready\nquit\n"), io.BytesIO()
        with patch("sys.stdin", Mock(buffer=lines)), patch("sys.stdout", Mock(buffer=output)):
            mt.serve(builtin("greedy"), name=self.pick(["a\nb", None]), options=[option])
        return output.getvalue().count(b"\n")


def shown(value):
    if type(value) is View:
        return [shown(getattr(value, name)) for name in dir(value) if name[0] != "_"]
    if type(value) is State:
        return shown([value.view(), value.scores, value.totals, value.yard_tiles, value.is_over])
    if isinstance(value, dict):
        return shown(list(value.items()))
    if isinstance(value, tuple | list | np.ndarray):
        return [shown(each) for each in value]
    return type(value).__name__ if isinstance(value, Random | Mock) else repr(value)


def main(seed, count):
    names = [name for name in dir(Calls) if name.startswith("call_")]
    names += ["call_builtin"] * 2 + ["call_damaged_view"] * 6
    for number in range(count):
        name = names[number % len(names)]
        print(number, name, end=" ", flush=True)
        # This watchdog works even while compiled code holds the interpreter.
        faulthandler.dump_traceback_later(120, exit=True)
        try:
            result = getattr(Calls(f"{seed} {number}"), name)()
        except Exception as error:
            print("raised", type(error).__name__)
        else:
            print("gave", hashlib.sha256(ascii(shown(result)).encode()).hexdigest()[:12])


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
