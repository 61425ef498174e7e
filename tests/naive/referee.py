"""One round, written the slow and obvious way from the rules' text.

A tile is a pair, the rules are a dict of the words on the `rules` line, and moves and events are
the strings of the wire. Nothing is cached: every answer is worked out again from the table.
"""


def is_double(tile):
    return tile[0] == tile[1]


def spell(tile):
    return f"{tile[0]}-{tile[1]}"


def high_first(tile):
    return (max(tile), min(tile))


class NaiveRound:
    """`play()` is a generator: it yields (seat, legal moves) and is sent (move, called last)."""

    def __init__(self, rules, number, hands, yard, earlier_engines=()):
        self.rules = rules
        self.seats = list(range(len(hands)))
        self.engine = None
        if rules["engine"] in ("aside", "dealt"):
            step = 1 if rules["round_order"] == "up" else -1
            self.engine = rules["first_engine"] + step * (number - 1)
        self.earlier_engines = earlier_engines
        self.first = (number - 1) % len(hands)
        self.hands = [[high_first(tile) for tile in hand] for hand in hands]
        self.yard = [high_first(tile) for tile in yard]
        self.trains = {name: [] for name in [*self.seats, "m"]}
        self.markers = []
        self.laid = []  # (train, tile), in the order of play
        self.phase = "normal"
        self.starter = None
        self.owed = None
        self.turns = []  # for each finished turn: (the yard was empty at its start, it laid a tile)
        self.laid_before_turn = 0
        self.has_drawn = False  # in this turn, for want of a play
        self.just_drew = False  # and has laid no tile since
        self.events = []
        self.end = None
        self.winners = []

    def end_of(self, train):
        return self.trains[train][-1][1] if self.trains[train] else self.engine

    def all_on_table(self, number):
        table = [(self.engine, self.engine)] + [tile for _, tile in self.laid]
        return len([tile for tile in table if number in tile]) == self.rules["set"] + 1

    def doubles(self):
        """The trains that end in a double which can still be covered, first to cover first."""
        binding = self.laid[self.laid_before_turn if self.rules["open_double"] == "free" else 0 :]
        found = [
            train
            for train, tile in binding
            if is_double(tile) and self.trains[train][-1] == tile and not self.all_on_table(tile[0])
        ]
        return found if self.rules["double_order"] == "oldest" else found[::-1]

    def must_start_own(self, seat):
        return self.rules["own_first"] == "yes" and not self.trains[seat]

    def eligible(self, seat):
        if self.must_start_own(seat):
            return [seat]
        trains = [train for train in self.seats if train == seat or train in self.markers]
        return trains + ["m"] * self.mexican_is_open()

    def mexican_is_open(self):
        if self.rules["mexican"] == "second_lap":
            return len(self.turns) >= len(self.seats)
        if self.rules["mexican"] == "all_started":
            return all(self.trains[seat] for seat in self.seats)
        return True

    def moves(self, seat, trains):
        found = []
        for train in trains:
            end = self.end_of(train)
            for far in range(self.rules["set"], -1, -1):
                if high_first((end, far)) in self.hands[seat]:
                    found.append(f"{end}-{far}@{train}")
        return found

    def tile_score(self, tile):
        if tile == (0, 0):
            return self.rules["blank"]
        return sum(tile) + (self.rules["blank_half"] if 0 in tile else 0)

    def scores(self):
        return [
            sum(map(self.tile_score, hand)) if hand else -self.rules["out_bonus"]
            for hand in self.hands
        ]

    def stalled(self):
        if self.yard:
            return False
        two_laps = 2 * len(self.seats)
        if self.rules["may_pass"] != "no" and self.turns[-two_laps:] == [(True, False)] * two_laps:
            return True
        trains = list(self.trains)
        if self.rules["mexican"] == "all_started" and not self.mexican_is_open():
            trains.remove("m")  # Only a play on another train can open it.
        for seat in self.seats:
            if self.moves(seat, [seat, *self.doubles()] if self.must_start_own(seat) else trains):
                return False
        return True

    def lap_from(self, seat):
        return self.seats[seat:] + self.seats[:seat]

    def draw(self, seat):
        if self.yard:
            tile = self.yard.pop(0)
            self.hands[seat].append(tile)
            self.events.append(f"drew {seat} {spell(tile)}")

    def give_up(self, seat):
        self.events.append(f"passed {seat}")
        if seat not in self.markers:
            self.markers.append(seat)
            self.events.append(f"marked {seat}")

    def lay(self, seat, move, called):
        text, name = move.split("@")
        tile = tuple(int(end) for end in text.split("-"))
        train = name if name == "m" else int(name)
        self.hands[seat].remove(high_first(tile))
        self.trains[train].append(tile)
        self.laid.append((train, tile))
        self.events.append(f"played {seat} {move}")
        self.just_drew = False
        if seat in self.markers and (train == seat or self.rules["unmark"] == "any"):
            self.markers.remove(seat)
            self.events.append(f"unmarked {seat}")
        if len(self.hands[seat]) == 1:
            if self.rules["announce"] == "referee" or called or not self.yard:
                self.events.append(f"lasttile {seat}")
            else:
                self.draw(seat)
                self.draw(seat)
        return train, tile

    def engines_held(self):
        """The doubles in the hands that could be the engine."""
        doubles = [tile for hand in self.hands for tile in hand if is_double(tile)]
        if self.rules["engine"] == "dealt":
            return [tile for tile in doubles if tile[0] == self.engine]
        if self.rules["engine"] == "unused":
            return [tile for tile in doubles if tile[0] not in self.earlier_engines]
        return doubles

    def find_starter(self):
        if self.rules["engine"] == "aside":
            self.starter = self.first
            self.events.append(f"start {self.starter}")
            return
        while not self.engines_held():
            for seat in self.lap_from(self.first):
                self.draw(seat)
                if self.rules["hunt"] == "turns" and self.engines_held():
                    break
        engine = max(self.engines_held())
        self.engine = engine[0]
        [self.starter] = [seat for seat in self.seats if engine in self.hands[seat]]
        self.hands[self.starter].remove(engine)
        self.events.append(f"start {self.starter}")
        if len(self.hands[self.starter]) == 1:
            self.events.append(f"lasttile {self.starter}")

    def ask(self, seat, moves):
        """The seat's answer. With no move to make it is `pass`, and nobody is asked."""
        if not moves:
            return "pass", False
        may_pass = {
            "no": False,
            "drawn": self.just_drew,
            "opening": self.phase == "opening" and not self.trains[seat],
            "always": True,
        }
        return (yield seat, moves + ["pass"] * may_pass[self.rules["may_pass"]])

    def may_draw(self):
        if self.just_drew or (self.has_drawn and self.rules["draws"] == "once"):
            return False
        return bool(self.yard)

    def draw_to_play(self, seat):
        self.draw(seat)
        self.has_drawn = True
        self.just_drew = True

    def chain_moves(self, seat):
        moves = self.moves(seat, [seat])
        end = self.end_of(seat)
        if self.rules["opening_end"] == "no_double" and moves == [f"{end}-{end}@{seat}"]:
            return []
        return moves

    def chain(self, seat):
        while not self.trains[seat]:
            move, called = yield from self.ask(seat, self.chain_moves(seat))
            if move != "pass":
                self.lay(seat, move, called)
            elif self.rules["opening_draw"] == "yes" and self.may_draw():
                self.draw_to_play(seat)
            else:
                return self.give_up(seat)
        while self.chain_moves(seat):
            if is_double(self.trains[seat][-1]) and self.rules["opening_end"] == "no_double":
                move, called = yield from self.ask(seat, self.chain_moves(seat))
            else:
                move, called = yield seat, [*self.chain_moves(seat), "end"]
            if move == "end":
                break
            if move == "pass":
                return self.give_up(seat)
            self.lay(seat, move, called)

    def own_doubles(self):
        """The trains on which this turn has laid a double, while it has laid nothing else."""
        return [train for train, _ in self.laid[self.laid_before_turn :]]

    def turn_moves(self, seat):
        if self.owed is None:
            return self.moves(seat, self.doubles()[:1] or self.eligible(seat))
        if self.rules["after_double"] == "cover":
            return self.moves(seat, [self.owed])
        if self.rules["after_double"] == "anywhere":
            return self.moves(seat, self.eligible(seat))
        found = []
        for train in self.trains:
            another = f"{self.end_of(train)}-{self.end_of(train)}@{train}"
            if train in self.own_doubles():
                found += self.moves(seat, [train])
            elif train in self.eligible(seat) and another in self.moves(seat, [train]):
                found.append(another)
        return found

    def turn(self, seat):
        after_double = self.rules["after_double"]
        while self.owed is None or after_double != "optional":
            move, called = yield from self.ask(seat, self.turn_moves(seat))
            if move == "pass" and self.may_draw():
                self.draw_to_play(seat)
                continue
            if move == "pass":
                return self.give_up(seat)
            train, tile = self.lay(seat, move, called)
            if not is_double(tile) or after_double == "nothing":
                return
            can_cover = any(not self.all_on_table(self.end_of(each)) for each in self.own_doubles())
            if after_double != "anywhere" and not can_cover:
                return
            is_out = self.rules["out_on_double"] == "yes" or not self.may_draw()
            if not self.hands[seat] and is_out:
                return
            self.owed = train
        if covers := self.moves(seat, [self.owed]):
            move, called = yield seat, [*covers, "end"]
            if move != "end":
                self.lay(seat, move, called)

    def take(self, turn):
        yard_was_empty = not self.yard and not self.has_drawn
        yield from turn
        self.turns.append((yard_was_empty, len(self.laid) > self.laid_before_turn))
        self.laid_before_turn = len(self.laid)
        self.owed = None
        self.has_drawn = False
        self.just_drew = False

    def anyone_out(self):
        return any(not hand for hand in self.hands)

    def finish(self, end):
        self.end = end
        scores = self.scores()
        if end == "out":
            self.winners = [seat for seat in self.seats if not self.hands[seat]]
        else:
            self.winners = [seat for seat in self.seats if scores[seat] == min(scores)]

    def play(self):
        self.find_starter()
        if self.anyone_out():
            return self.finish("out")
        if self.rules["opening"] == "chain":
            self.phase = "opening"
        yield from self.play_from(self.starter)

    def play_from(self, seat):
        """As `play`, from any point of this seat's turn."""
        while self.phase == "opening":
            yield from self.take(self.chain(seat))
            seat = (seat + 1) % len(self.seats)
            if seat == self.starter:
                self.phase = "normal"
                if self.anyone_out():
                    return self.finish("out")
                if self.stalled():
                    return self.finish("stalled")
        while True:
            yield from self.take(self.turn(seat))
            if self.anyone_out():
                return self.finish("out")
            if self.rules["empty_yard"] == "end" and not self.yard:
                return self.finish("yard")
            if self.stalled():
                return self.finish("stalled")
            seat = (seat + 1) % len(self.seats)


def ranks(rules, rounds):
    """Each seat's rank, from a list of the rounds' scores."""

    def standing(seat):
        scores = [scores[seat] for scores in rounds]
        if rules["tiebreak"] == "shared":
            return [sum(scores)]
        others = [score for score in scores if score > 0]
        return [sum(scores), -(len(scores) - len(others)), min(others) if others else 0]

    seats = range(len(rounds[0]))
    return [1 + len([o for o in seats if standing(o) < standing(seat)]) for seat in seats]
