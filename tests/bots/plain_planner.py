"""`planner` as it was released, which searches afresh for every move. Its moves never change."""

from mexican_train import Tile

MAX_STEPS = 20_000


def search(hand, start):
    """The far ends of the best chain, and the steps taken to find it."""
    held = [0] * 19
    for high, low in hand:
        held[high] |= 1 << low
        held[low] |= 1 << high
    best, best_pips, steps = [], 0, 0

    def extend(end, path, pips):
        nonlocal best, best_pips, steps
        steps += 1
        if (len(path), pips) > (len(best), best_pips):
            best, best_pips = path, pips
        mask = 1 << end if held[end] >> end & 1 else held[end]
        while mask and steps < MAX_STEPS:
            far = mask.bit_length() - 1
            mask ^= 1 << far
            held[end] &= ~(1 << far)
            held[far] &= ~(1 << end)
            extend(far, [*path, far], pips + end + far)
            held[end] |= 1 << far
            held[far] |= 1 << end

    extend(start, [], 0)
    return best, steps


def planner(view, legal):
    near = view.ends[view.seat]
    chain = []
    for far in search(view.hand, near)[0]:
        chain.append(Tile(max(near, far), min(near, far)))
        near = far

    plays = [move for move in legal if move.is_play]
    if not plays:
        return legal[0]
    spare = [move for move in plays if move.train != view.seat and move.tile not in chain]
    on_plan = [move for move in plays if move.train == view.seat and move.tile in chain[:1]]
    # A marker lets the others spoil the chain, so taking it off comes before shedding.
    must_unmark = view.seat in view.markers and view.rules.unmark == "own"
    if on_plan and (must_unmark or not spare):
        return on_plan[0]
    if spare:
        half = view.rules.blank_half
        return max(spare, key=lambda move: move.pips + half * (min(move.tile) == 0 < move.pips))
    # A tile of the chain has to go: the last one costs the least.
    return max(plays, key=lambda move: chain.index(move.tile) if move.tile in chain else len(chain))
