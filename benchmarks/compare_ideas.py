"""What other ways of measuring a change would gain over plain pairs of whole games.

Each figure is the games that plain pairs need for a given precision, divided by the games that
the other way needs. Above 1 is a gain. Everything is seeded.
"""

import argparse
from statistics import fmean, linear_regression, pvariance

from compare_changes import CHANGES, play, round_scores

from mexican_train.bots.chains import longest_chain
from mexican_train.bots.planner import planner
from mexican_train.engine.game import Game
from mexican_train.engine.rules import make_rules

RULES = make_rules(4)


def hand_qualities(pair):
    """The seat's pips, and its longest chains, less the table's mean: each averages zero."""
    game = Game(RULES, f"pair {pair}")
    seats = range(RULES.players)
    pips, chains = [0] * RULES.players, [0] * RULES.players
    for _ in range(RULES.rounds):
        game.deal()
        for seat in seats:
            pips[seat] += game.round.score(seat)
            chains[seat] += len(longest_chain(game.round.hand(seat), game.round.engine))
        game.results.append(None)  # The next deal does not depend on how this round goes.
    return [each[pair % RULES.players] - fmean(each) for each in (pips, chains)]


def lead(totals, seat):
    return (sum(totals) - totals[seat]) / (len(totals) - 1) - totals[seat]


def control_gain(differences, controls):
    """The slopes are fitted to the very data that they are judged on, which favours them."""
    left = differences
    for control in controls:
        slope = linear_regression(control, left).slope
        left = [value - slope * each for value, each in zip(left, control, strict=True)]
    return pvariance(differences) / pvariance(left)


def shared_game_gain(bot, deals, variance):
    """One game of four OLDs as the partner of four games, with NEW in each seat in turn."""
    means = []
    for deal in range(deals):
        before = play(planner, RULES, deal)[0].totals
        after = [play(bot, RULES, deal, seat)[0].totals[seat] for seat in range(RULES.players)]
        means.append(fmean(before) - fmean(after))
    return 2 * variance / ((RULES.players + 1) * pvariance(means))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=2000)
    pairs = parser.parse_args().pairs
    old = round_scores(planner, RULES, pairs)
    controls = list(zip(*map(hand_qualities, range(pairs)), strict=True))
    print("| change | no pairs | rounds as units | hand quality | shared OLD game |")
    print("|---" * 5 + "|")
    for name, bot in CHANGES.items():
        games = [play(bot, RULES, pair) for pair in range(pairs)]
        new = [[result.scores[seat] for result in game.results] for game, seat in games]
        leads = [lead(game.totals, seat) for game, seat in games]
        by_round = [
            [before - after for before, after in zip(*both, strict=True)]
            for both in zip(old, new, strict=True)
        ]
        differences = [sum(game) for game in by_round]
        variance = pvariance(differences)
        gains = (
            2 * variance / pvariance(leads),
            variance / sum(map(pvariance, zip(*by_round, strict=True))),
            control_gain(differences, controls),
            shared_game_gain(bot, pairs // RULES.players, variance),
        )
        print(f"| `{name}` |", *[f"{gain:.3g} |" for gain in gains], flush=True)


if __name__ == "__main__":
    main()
