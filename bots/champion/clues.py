"""What a seat's play has shown about its hand. Sets of numbers are bit masks."""

from math import exp

from mexican_train.bots.champion.weights import load
from mexican_train.engine.view import View

#: From this many spare tiles on, the chance of one more follows the same weights.
MANY_SPARES = 5


class Clues:
    """Certainties and hints about one hand, with an entry for each tile, oldest first."""

    def __init__(self, count: int) -> None:
        #: The numbers that the tile cannot have: they were open when its holder drew or passed.
        self.barred = [0] * count
        #: The numbers that its holder could have shed it on, but played on its own train.
        self.declined = [0] * count
        self.shed = self.own = self.own_in_a_row = self.covers = self.passes = 0
        self.was_blocked = self.has_opened = False

    def drew(self) -> None:
        self.barred.append(0)
        self.declined.append(0)

    def had_none_of(self, numbers: int) -> None:
        self.barred = [barred | numbers for barred in self.barred]

    def passed_over(self, numbers: int) -> None:
        self.declined = [declined | numbers for declined in self.declined]

    def laid(self, numbers: int) -> bool:
        """Strike off a tile with these numbers. Returns False if none could have had them.

        An older tile is barred from all that a newer one is. So whichever tile was really laid,
        striking off the oldest that fits claims nothing false of the rest.
        """
        for index, barred in enumerate(self.barred):
            if not barred & numbers:
                del self.barred[index], self.declined[index]
                return True
        return False

    def signs(self, view: View, seat: int) -> list[float]:
        """The inputs from which the hand's shape is guessed."""
        count, numbers = len(self.barred), view.rules.set + 1
        own_end = 1 << view.ends[seat]
        may_fit = sum([not barred & own_end for barred in self.barred])
        declined = self.declined[0].bit_count() if count else 0
        return [
            1,
            count / numbers,
            1 / max(count, 1),
            min(view.rules.hand / numbers, 2),
            min(self.shed, 8) / 4,
            min(self.own, 8) / 4,
            self.own_in_a_row > 0,
            min(self.own_in_a_row, 6) / 3,
            self.shed + self.own + self.passes == 0,
            min(declined / numbers, 0.6) * 3,
            self.declined.count(0) / max(count, 1),
            min(self.covers, 2),
            min(self.passes, 3),
            self.passes > 0,
            seat in view.markers,
            may_fit / max(count, 1),
            self.was_blocked,
            self.has_opened,
        ]

    def spare_chances(self, view: View, seat: int) -> list[float]:
        """The chance that the hand has no chain, and then that it has no more spare tiles than
        0, 1, 2 and so on, each given that it has no fewer."""
        signs = self.signs(view, seat)
        chances = []
        for row in load("habits")["spares"]:
            level = 0.0
            for weight, sign in zip(row, signs, strict=True):
                level += weight * sign
            chances.append(1 / (1 + exp(-max(level, -30))))
        return chances
