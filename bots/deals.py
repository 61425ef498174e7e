"""The deals that fit all that a seat has seen of a round.

A *place* is a position in the shuffle: a tile that was dealt to another seat, drawn by one, or is
still in the yard. A seat that cannot play shows which tiles are in none of its places so far, and
a tile that it lays was in one of them. A deal fits if every tile has a place that these allow.
"""

from mexican_train.engine import codes, fast
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import END_CODE, MAX_SEATS, MAX_TILES, NEEDS_LISTS, PASS_CODE
from mexican_train.engine.events import Event
from mexican_train.engine.round import Round
from mexican_train.engine.tiles import full_set
from mexican_train.engine.view import View, further_keys

_NEVER = MAX_TILES + 1  # later than any place
_EMPTY = -1
_RINGS_A_SWEEP = 6
_MOST_SWEEPS = 5000


class Dice:
    """The generator of drand48, whose arithmetic C and Python share."""

    def __init__(self, seed: int) -> None:
        self._multiplier, self._mask = 0x5DEECE66D, 0xFFFFFFFFFFFF
        self._state = (seed * 0x9E3779B97F4A7C15 >> 16) % 2**48

    def below(self, limit: int) -> int:
        self._state = (self._state * self._multiplier + 11) & self._mask
        return (self._state >> 16) * limit >> 32


class Deals:
    """Finds one deal that fits, and shuffles it by exchanges that keep it fitting.

    Each exchange is as likely as the one that undoes it, so all such deals tend to be equally
    likely. The view's own tiles have no places, and its seat stands for the yard.
    """

    def __init__(self, view: View) -> None:
        self.view = view
        if NEEDS_LISTS:
            self._first, self._tile_at = zeros(MAX_TILES), zeros(MAX_TILES)  # by place
            self._owners = zeros(MAX_TILES)
            self._place_of, self._until = zeros(MAX_TILES), zeros(MAX_TILES)  # by tile
            self._since = zeros(MAX_SEATS * MAX_TILES)  # by seat and tile, the earliest place
            self._places, self._counts = zeros(MAX_SEATS * MAX_TILES), zeros(MAX_SEATS)  # by seat
            # The tiles whose seat is known come first, and there are `_known` of them.
            self._tiles, self._codes = zeros(MAX_TILES), zeros(MAX_TILES)
            # By such a tile, the stretch of `_places` in which it can be.
            self._starts, self._spans = zeros(MAX_TILES), zeros(MAX_TILES)
            self._visited, self._ring = zeros(MAX_TILES), zeros(MAX_SEATS)
        self._size = self._known = 0
        self._is_free = True
        #: Each is a seat, a count of places, and tiles of which one was in those places.
        self._needs: list[tuple[int, int, list[int]]] = []
        self._forget()
        if not (self._follow(view.events) and self._place_all()):
            # A position may come without the events that led to it.
            self._forget()
            for seat in range(view.players):
                self._add_places(seat, fast.count_of(view, seat))
            self._place_all()

    def hold(self, seat: int, code: int) -> bool:
        """Keep only the deals in which a seat holds this unseen tile. False if there are none."""
        tile = _number(code)
        at = self._known
        while self._tiles[at] != tile:
            at += 1
        self._tiles[at] = self._tiles[self._known]
        self._tie(seat, tile)
        self._is_free = False
        for place in range(self._size):
            if self._first[place] == tile:
                self._first[place] = _EMPTY
        return self._place(tile)

    def shuffled(self, dice: Dice, thoroughness: int) -> list[int]:
        """The codes of the unseen tiles: the other hands by seat, and then the yard."""
        # The fewer the unseen tiles, the longer they wait for laid ones to make way.
        sweeps = thoroughness * min(self._size, 8 * (self._size - self._known))
        sweeps //= max(self._size - self._known, 1)
        # Each shuffle starts from the first deal, so that it follows from the dice alone.
        for place in range(self._size):
            self._put(self._first[place], place)
        for sweep in range(1, _MOST_SWEEPS):
            self._sweep(dice)
            if (self._is_free or sweep >= sweeps) and self._meets_needs():
                return self._unseen()
        raise ValueError("found no hands with a tile to follow each opening double (rule 18)")

    # What the events show

    def _follow(self, events: tuple[Event, ...]) -> bool:
        """Play the events on the engine. False if they do not lead to the view's position."""
        view, round = self.view, Round()
        start = self._follow_deal(round, events)
        if start < 0:
            return False
        for index in range(start + 1, len(events)):
            event: Event = events[index]
            if event.kind not in ("played", "drew", "passed"):
                continue
            if event.seat != round.to_move and _offers(round, END_CODE):
                round.play_code(END_CODE, True)  # by choice or not: it shows nothing
            if event.seat != round.to_move or round.must == codes.NOTHING:
                return False
            if event.kind == "played":
                code = codes.move_or_tile(fast.entry_of(event))
                laid = fast.on_table(round, codes.near(code))
                if not _offers(round, code) or codes.has(laid, codes.far(code)):
                    return False
                self._laid(round, code)
                round.play_code(code, "lasttile" in [e.kind for e in events[index + 1 : index + 3]])
                continue
            if not _offers(round, PASS_CODE):  # or else it may have been a choice
                for legal in range(round.legal_count):
                    if round.legal_codes[legal] < END_CODE:
                        self._bar(event.seat, round.legal_codes[legal])
            if event.kind == "passed":
                round.pass_turn()
            elif round.yard:
                self._add_places(event.seat, 1)
                round.draw()
            else:
                return False
        return round.counts == view.counts and round.trains == view.trains

    def _follow_deal(self, round: Round, events: tuple[Event, ...]) -> int:
        """Begin a round as at its `start` event, and return that event's index, or -1."""
        view, rules = self.view, self.view.rules
        kinds = [event.kind for event in events]
        start = kinds.index("start") if "start" in kinds else _NEVER
        tiles = full_set(rules.set)
        counts = [rules.hand] * view.players
        is_dealt = rules.engine != "aside"
        if sum(counts) + start + (not is_dealt) > len(tiles):
            return -1
        seats = [event.seat for event in events[: start + 1]]
        if max(seats) >= view.players:
            return -1
        engine = codes.pack_tile(view.engine, view.engine)
        doubles = [engine] if rules.engine == "dealt" else _possible_engines(view)
        for seat in range(view.players):
            self._add_places(seat, rules.hand)
        for index in range(start + 1):
            # Rules 3 and 4: the hunt goes on while nobody has a double that counts.
            if is_dealt and (index == start or index % view.players == 0 or rules.hunt == "turns"):
                for double in doubles:
                    for seat in range(view.players if index < start or double > engine else 0):
                        self._bar(seat, double)
            if index < start:
                self._add_places(seats[index], 1)
                counts[seats[index]] += 1
        if is_dealt:
            counts[seats[start]] -= 1
            self._was_held(seats[start], engine)
        round.begin_unseen(view, view.engine, counts, seats[start])
        # With every tile in every hand, the legal moves are all that a seat could have made.
        round.rearrange([tiles] * view.players, tiles)
        return start

    def _laid(self, round: Round, code: int) -> None:
        seat, near = round.to_move, codes.near(code)
        self._was_held(seat, code)
        is_followed = round.switches.no_double_end and fast.is_opening(round)  # rule 18
        if is_followed and near == codes.far(code) and seat != self.view.seat:
            tiles = []
            for far in range(round.switches.top + 1):
                if far != near and not codes.has(fast.on_table(round, near), far):
                    tiles.append(_number(codes.pack_tile(near, far)))
            self._needs.append((seat, self._size, tiles))
            self._is_free = False

    def _bar(self, seat: int, code: int) -> None:
        tile = _number(code)
        if seat != self.view.seat and self._until[tile] == _NEVER:
            self._since[seat * MAX_TILES + tile] = self._size
            self._is_free = False

    def _was_held(self, seat: int, code: int) -> None:
        if seat != self.view.seat:
            self._tie(seat, _number(code))
            self._until[_number(code)] = self._size

    def _tie(self, seat: int, tile: int) -> None:
        for other in range(self.view.players):
            if other != seat:
                self._since[other * MAX_TILES + tile] = _NEVER
        start = seat * MAX_TILES
        end = start + self._counts[seat]
        while start < end and self._places[start] < self._since[seat * MAX_TILES + tile]:
            start += 1
        self._starts[tile], self._spans[tile] = start, end - start
        self._tiles[self._known] = tile
        self._known += 1

    def _add_places(self, seat: int, count: int) -> None:
        for _ in range(count if seat != self.view.seat else 0):
            self._add_place(seat)

    def _add_place(self, seat: int) -> None:
        self._owners[self._size], self._first[self._size] = seat, _EMPTY
        self._places[seat * MAX_TILES + self._counts[seat]] = self._size
        self._counts[seat] += 1
        self._size += 1

    def _forget(self) -> None:
        self._size = self._known = 0
        self._is_free, self._needs = True, []
        for tile in range(MAX_TILES):
            self._until[tile] = _NEVER
        for seat in range(self.view.players):
            self._counts[seat] = 0
            for tile in range(MAX_TILES):
                self._since[seat * MAX_TILES + tile] = 0

    # A first deal, by augmenting paths

    def _place_all(self) -> bool:
        for _ in range(self.view.yard):
            self._add_place(self.view.seat)
        count = self._known
        for code in unseen_codes(self.view):
            self._tiles[count], self._codes[_number(code)] = _number(code), code
            count += 1
        for index in range(count):  # noqa: SIM110  # Compiled, there are no generators.
            if not self._place(self._tiles[index]):
                return False
        return True

    def _place(self, tile: int) -> bool:
        for place in range(self._size):
            self._visited[place] = False
        return self._find_place(tile)

    def _find_place(self, tile: int) -> bool:
        """Give a tile an empty place, or else that of a tile which can be given another."""
        for may_evict in range(2):
            for place in range(self._size):
                holder = self._first[place]
                if (may_evict or holder == _EMPTY) and self._fits(tile, place):
                    if self._visited[place]:
                        continue
                    self._visited[place] = True
                    if holder == _EMPTY or self._find_place(holder):
                        self._first[place] = tile
                        return True
        return False

    def _fits(self, tile: int, place: int) -> bool:
        since = self._since[self._owners[place] * MAX_TILES + tile]
        return (since <= place) & (place < self._until[tile])

    # The shuffle

    def _sweep(self, dice: Dice) -> None:
        """Offer every tile an exchange. Where all are allowed, this is a Fisher-Yates shuffle."""
        for index in range(self._size):
            tile = self._tiles[index]
            place = self._place_of[tile]
            if index < self._known:
                if self._spans[tile] == 1:
                    continue
                target = self._places[self._starts[tile] + dice.below(self._spans[tile])]
            else:
                other = self._tiles[self._known + dice.below(index + 1 - self._known)]
                target = self._place_of[other]
            other = self._tile_at[target]
            if self._fits(tile, target) & self._fits(other, place):
                self._put(tile, target)
                self._put(other, place)
        if self.view.players > 2 and self._size > self._known:
            for _ in range(_RINGS_A_SWEEP):
                self._rotate(dice, 3 + dice.below(self.view.players - 2))

    def _rotate(self, dice: Dice, length: int) -> None:
        """Move some tiles round a ring, since exchanges of two do not lead to every deal."""
        for index in range(length):
            tile = self._tiles[self._known + dice.below(self._size - self._known)]
            self._ring[index] = self._place_of[tile]
            for earlier in range(index):
                if self._ring[earlier] == self._ring[index]:
                    return
            if index and not self._fits(tile, self._ring[index - 1]):
                return
        first = self._tile_at[self._ring[0]]
        if self._fits(first, self._ring[length - 1]):
            for index in range(1, length):
                self._put(self._tile_at[self._ring[index]], self._ring[index - 1])
            self._put(first, self._ring[length - 1])

    def _put(self, tile: int, place: int) -> None:
        self._tile_at[place], self._place_of[tile] = tile, place

    def _meets_needs(self) -> bool:
        for seat, count, tiles in self._needs:
            held = [self._tile_at[place] for place in range(count) if self._owners[place] == seat]
            if set(held).isdisjoint(tiles):
                return False
        return True

    def _unseen(self) -> list[int]:
        hands: list[int] = []
        yard: list[int] = []
        for seat in range(self.view.players):
            order = yard if seat == self.view.seat else hands
            for index in range(self._counts[seat]):
                tile = self._tile_at[self._places[seat * MAX_TILES + index]]
                if self._until[tile] == _NEVER:
                    order.append(self._codes[tile])
        return hands + yard


def unseen_codes(view: View) -> list[int]:
    order = []
    top = view.rules.set
    for high in range(top, -1, -1):
        mask = codes.up_to(high) & ~(fast.held(view, high) | fast.on_table(view, high))
        while mask:
            low = codes.highest(mask)
            mask ^= 1 << low
            order.append(codes.pack_tile(high, low))
    return order


def _possible_engines(view: View) -> list[int]:
    """The doubles that count when the deal picks the engine."""
    used = further_keys(view).get("used", "").split(",")
    return [codes.pack_tile(end, end) for end in range(view.rules.set + 1) if str(end) not in used]


def _number(move_or_tile: int) -> int:
    """A tile's index in the arrays."""
    near, far = codes.near(move_or_tile), codes.far(move_or_tile)
    high = max(near, far)
    return (high * (high + 1) >> 1) + min(near, far)


def _offers(round: Round, code: int) -> bool:
    for index in range(round.legal_count):  # noqa: SIM110
        if round.legal_codes[index] == code:
            return True
    return False
