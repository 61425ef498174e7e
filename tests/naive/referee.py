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

    def __init__(self, rules, number, hands, yard):
        self.rules = rules
        self.seats = list(range(len(hands)))
        self.engine = rules["set"] - (number - 1)
        self.first = (number - 1) % len(hands)
        self.hands = [[high_first(tile) for tile in hand] for hand in hands]
        self.yard = [high_first(tile) for tile in yard]
        self.trains = {name: [] for name in [*self.seats, "m"]}
        self.markers = []
        self.laid = []  # (train, tile), in the order of play
        self.phase = "normal"
        self.starter = None
        self.owed = None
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
        found = [
            train
            for train, tile in self.laid
            if is_double(tile) and self.trains[train][-1] == tile and not self.all_on_table(tile[0])
        ]
        return found if self.rules["double_order"] == "oldest" else found[::-1]

    def must_start_own(self, seat):
        return self.rules["own_first"] == "yes" and not self.trains[seat]

    def eligible(self, seat):
        if self.must_start_own(seat):
            return [seat]
        return [train for train in self.trains if train in (seat, "m") or train in self.markers]

    def moves(self, seat, trains):
        found = []
        for train in trains:
            end = self.end_of(train)
            for far in range(self.rules["set"], -1, -1):
                if high_first((end, far)) in self.hands[seat]:
                    found.append(f"{end}-{far}@{train}")
        return found

    def scores(self):
        return [
            sum(self.rules["blank"] if tile == (0, 0) else sum(tile) for tile in hand)
            for hand in self.hands
        ]

    def stalled(self):
        if self.yard:
            return False
        for seat in self.seats:
            trains = [seat, *self.doubles()] if self.must_start_own(seat) else self.trains
            if self.moves(seat, trains):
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
        if train == seat and seat in self.markers:
            self.markers.remove(seat)
            self.events.append(f"unmarked {seat}")
        if len(self.hands[seat]) == 1:
            if self.rules["announce"] == "referee" or called or not self.yard:
                self.events.append(f"lasttile {seat}")
            else:
                self.draw(seat)
                self.draw(seat)
        return train, tile

    def find_starter(self):
        if self.rules["engine"] == "aside":
            self.starter = self.first
            self.events.append(f"start {self.starter}")
            return
        engine = (self.engine, self.engine)
        while engine in self.yard:
            for seat in self.lap_from(self.first):
                self.draw(seat)
        [self.starter] = [seat for seat in self.seats if engine in self.hands[seat]]
        self.hands[self.starter].remove(engine)
        self.events.append(f"start {self.starter}")
        if len(self.hands[self.starter]) == 1:
            self.events.append(f"lasttile {self.starter}")

    def chain(self, seat):
        if not self.moves(seat, [seat]) and self.rules["opening_draw"] == "yes":
            self.draw(seat)
        if not self.moves(seat, [seat]):
            self.give_up(seat)
        while self.moves(seat, [seat]):
            may_stop = ["end"] if self.trains[seat] else []
            move, called = yield seat, self.moves(seat, [seat]) + may_stop
            if move == "end":
                return
            self.lay(seat, move, called)

    def turn(self, seat):
        trains = self.doubles()[:1] or self.eligible(seat)
        while True:
            if not self.moves(seat, trains):
                self.draw(seat)
            if not self.moves(seat, trains):
                self.give_up(seat)
                return
            move, called = yield seat, self.moves(seat, trains)
            train, tile = self.lay(seat, move, called)
            if not is_double(tile):
                return
            if self.rules["after_double"] == "cover" and self.all_on_table(tile[0]):
                return
            if not self.hands[seat] and (self.rules["out_on_double"] == "yes" or not self.yard):
                return
            self.owed = train
            trains = [train] if self.rules["after_double"] == "cover" else self.eligible(seat)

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
            for seat in self.lap_from(self.starter):
                yield from self.chain(seat)
            self.phase = "normal"
            if self.anyone_out():
                return self.finish("out")
            if self.stalled():
                return self.finish("stalled")
        while True:
            for seat in self.lap_from(self.starter):
                yield from self.turn(seat)
                self.owed = None
                if self.anyone_out():
                    return self.finish("out")
                if self.rules["empty_yard"] == "end" and not self.yard:
                    return self.finish("yard")
                if self.stalled():
                    return self.finish("stalled")


def ranks(rules, rounds):
    """Each seat's rank, from a list of the rounds' scores."""

    def standing(seat):
        scores = [scores[seat] for scores in rounds]
        if rules["tiebreak"] == "shared":
            return [sum(scores)]
        others = [score for score in scores if score != 0]
        return [sum(scores), -scores.count(0), min(others) if others else 0]

    seats = range(len(rounds[0]))
    return [1 + len([o for o in seats if standing(o) < standing(seat)]) for seat in seats]
