"""Trains the champion's two networks by expert iteration. Needs PyTorch and the compiled package.

    python benchmarks/champion/train.py bots/champion

Each generation plays rounds with the networks so far. At each choice the expert does what the
search does for one deal: it plays the likeliest moves out for a few laps, and asks the outlook,
which sees every hand, how the round will end. The deal is the true one, which is a perfect guess
at the hidden tiles and costs nothing. The policy, which sees one hand, learns the differences
between those moves. The outlook learns the rounds' scores, blended with its own later guesses.

Squared errors spend much of a network on how bad the bad moves are. So at the end a fresh policy is
fitted to the latest generations, with a reward for putting the expert's choice first.
"""

import argparse
import json
from array import array
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from random import Random
from statistics import fmean

import torch
from tables import USUAL, random_round
from torch import nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from mexican_train.bots.champion import sizes
from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.goal import Goal
from mexican_train.bots.champion.inputs import SIZE
from mexican_train.bots.champion.network import Network
from mexican_train.bots.champion.outlook import Outlook
from mexican_train.bots.champion.policy import Policy
from mexican_train.bots.champion.race import Playouts, is_quiet
from mexican_train.bots.champion.rivals import Rival, rivals_planner
from mexican_train.bots.champion.tells import Tells

#: Of the tables, these shares have only chain keepers, only the policy itself, and a mix.
KEEPERS, SELF_PLAY = 0.76, 0.08
HABITS = [sizes.KEEPS_CHAIN] * 2 + [sizes.LAYS_HEAVIEST, sizes.PLAYS_ANYTHING]
LAPS = 3
#: Moves within this many points of the policy's best are worth a playout.
CLOSE = 4.0
#: The weight, in the outlook's target, of all that comes after the next turn.
CARRY = 0.6
POLICY_UNITS, OUTLOOK_UNITS = (64, 24), (96, 24)
#: The last fit rewards choosing by a softmax of this temperature, in points, with this weight.
TEMPERATURE, REWARD = 0.7, 30
BATCH = 4096
#: A generation is played in this many parts, side by side.
PARTS = 4


class Sample:
    """Rows of inputs with their targets. Rows that share a group are the moves of one choice."""

    def __init__(self):
        self.rows, self.targets, self.groups = bytearray(), array("f"), array("i")

    def tensors(self):
        rows = torch.frombuffer(self.rows, dtype=torch.uint8).view(-1, SIZE)
        return rows, torch.tensor(self.targets.tolist()), torch.tensor(self.groups.tolist())


class SelfPlay:
    """One generation's games."""

    def __init__(self, policy, outlook, random, is_trained=True):
        self.plans, self.random, self.is_trained = rivals_planner(), random, is_trained
        self.policy = Policy(Network(**policy))
        self.outlook = Outlook(Network(**outlook), self.plans)
        self.moves, self.scores, self.budget = Sample(), Sample(), Budget()

    def play(self, deal):
        """Play a round from a random seat, and return that seat's lead."""
        seat, players = self.random.randrange(deal.players), deal.players
        habits, experts = self.opponents(players)
        habits[seat], experts = sizes.KEEPS_CHAIN, (experts | 1 << seat) * self.is_trained
        rivals = [Rival(self.plans, *each) for each in enumerate(habits)]
        game = Playouts(self.policy, rivals, experts, Tells(rivals))
        imagined = [Rival(self.plans, *each) for each in enumerate(habits)]
        expert = Playouts(self.policy, imagined, experts, game.tells)
        expert.stop_after(LAPS * self.is_trained, self.outlook)
        game.begin(deal)
        round, goal, budget = game.round, Goal(deal.view(seat), seat), self.budget
        guesses, turn = [], 0
        while not round.is_over:
            if round.to_move == seat:
                if round.turn > turn and is_quiet(round):
                    guesses.append(self.guess_scores(game))
                turn = round.turn
                if round.is_choice():
                    self.try_moves(game, expert, goal)
            game.step(budget)
        self.add_targets(guesses, round.scores())
        return goal.worth(round)

    def opponents(self, players):
        """Each seat's habit, and the mask of those that play by the policy instead."""
        luck, habits = self.random.random(), [sizes.KEEPS_CHAIN] * players
        if luck < KEEPERS + SELF_PLAY:
            return habits, 0 if luck < KEEPERS else -1
        habits = self.random.choices(HABITS, k=players)
        keepers = sum(1 << seat for seat in range(players) if habits[seat] == sizes.KEEPS_CHAIN)
        return habits, keepers & self.random.getrandbits(players)

    def try_moves(self, game, expert, goal):
        values = self.policy.values(game.round, game.tells, self.budget)
        moves = sorted(values, key=values.get, reverse=True)
        tried = [move for move in moves[:4] if values[move] > values[moves[0]] - CLOSE]
        if len(tried) < len(moves) and self.random.random() < 0.3:
            tried.append(self.random.choice(moves[len(tried) :]))
        if len(tried) > 1:
            sample = self.moves
            sample.rows += self.policy.inputs(game.round, game.tells, tried)
            sample.groups.extend([len(sample.targets)] * len(tried))
            for move in tried:
                sample.targets.append(expert.after(game.round, move, goal, self.budget))

    def guess_scores(self, game):
        self.outlook.look_at(game.round, game.tells)
        scores = []
        for seat in range(game.round.players):
            scores.append(self.outlook.score(game.round, seat))
            self.scores.rows += self.outlook.inputs()
        return scores

    def add_targets(self, guesses, scores):
        targets, carry = [], CARRY if self.is_trained else 1.0
        for guess in reversed(guesses):
            targets[:0] = scores
            scores = [carry * a + (1 - carry) * b for a, b in zip(scores, guess, strict=True)]
        self.scores.targets.extend(targets)


class Model(nn.Module):
    """What `Network` computes, on inputs that are standardised as in `sample`."""

    def __init__(self, sample, units, points):
        """`points` is about the size of a target."""
        super().__init__()
        rows = sample.tensors()[0].float()
        self.register_buffer("mean", rows.mean(0))
        self.register_buffer("spread", rows.std(0).clamp(min=0.4))
        self.first, self.second = nn.Linear(SIZE, units[0]), nn.Linear(*units)
        self.output, self.points = nn.Linear(units[1], 1), points

    def first_layer(self):
        weight = self.first.weight / self.spread
        return weight, self.first.bias - weight @ self.mean

    def forward(self, rows):
        levels = nn.functional.linear(rows.float(), *self.first_layer())
        levels = nn.functional.hardtanh(levels, 0, sizes.MAX_LEVEL / sizes.LEVEL)
        return self.output(self.second(levels).relu())[:, 0] * self.points

    @torch.no_grad()
    def stored(self):
        def whole(weight, bias, most=sizes.MAX_WEIGHT):
            weight = (weight * sizes.SCALE).clamp(-most, most)
            return torch.cat([bias[:, None] * sizes.SCALE, weight], 1).round().int().tolist()

        return {
            "first": whole(*self.first_layer()),
            "second": whole(self.second.weight, self.second.bias),
            "output": whole(self.output.weight * self.points, self.output.bias * self.points, 1e9),
        }


class Learner:
    """Fits a model to the latest generations. The average of its recent weights is what plays."""

    def __init__(self, model, passes, most_kept):
        """It goes through each row about `passes` times, and keeps `most_kept` generations."""
        self.model, self.passes, self.most_kept = model, passes, most_kept
        self.samples, self.generations = [], 0
        self.average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(0.98))
        self.optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.02, fused=True)

    def learn(self, samples, rate):
        self.samples += [sample.tensors() for sample in samples]
        self.generations += 1
        # Early generations describe a weaker player, so the oldest third is dropped.
        del self.samples[: -PARTS * min(2 * self.generations // 3 + 1, self.most_kept)]
        self.optimizer.param_groups[0]["lr"] = rate
        for step in range(self.passes * sum(len(each.targets) for each in samples) // BATCH):
            rows, targets, groups = batch_of(self.samples)
            self.optimizer.zero_grad()
            centred(self.model(rows) - targets, groups).square().mean().backward()
            self.optimizer.step()
            if step % 8 == 0:
                self.average.update_parameters(self.model)
        return self.average.module.stored()


def learn_to_choose(model, samples, steps):
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 0.004, steps, pct_start=0.05, anneal_strategy="linear", cycle_momentum=False
    )
    for _ in range(steps):
        rows, targets, groups = batch_of(samples)
        values, targets = centred(model(rows), groups), centred(targets, groups)
        odds = (values / TEMPERATURE).clamp(-20, 20).exp()
        gains = odds / group_sums(odds, groups) * targets
        optimizer.zero_grad()
        ((values - targets).square() - REWARD * gains).mean().backward()
        optimizer.step()
        schedule.step()


def batch_of(samples):
    sample = samples[torch.randint(len(samples), ())]
    start = int(torch.randint(len(sample[0]) - BATCH, ()))
    return [each[start : start + BATCH] for each in sample]


def centred(values, groups):
    """Where there are groups, only the differences within each count."""
    if not len(groups):
        return values
    return values - group_sums(values, groups) / group_sums(torch.ones_like(values), groups)


def group_sums(values, groups):
    """For each row, the sum over its group."""
    groups = groups - groups[0]
    return torch.zeros(int(groups[-1]) + 1).index_add(0, groups, values)[groups]


def save(path, weights):
    path.write_text(json.dumps(weights, separators=(",", ":")) + "\n")


def gather(stored, generation, rounds, part):
    """A part of one generation: a sample for each network, and the leads at the usual table."""
    random = Random(f"train {generation} {part}")
    games = SelfPlay(*stored, random, generation > 0)
    deals = (random_round(random) for _ in range(rounds))
    leads = [(deal.rules, games.play(deal)) for deal in deals]
    return games.moves, games.scores, [lead for rules, lead in leads if rules is USUAL]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--generations", type=int, default=150)
    parser.add_argument("--rounds", type=int, default=2000, help="in each part of a generation")
    parser.add_argument("--steps", type=int, default=28_000, help="in the last fit")
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    blank = {"first": [], "second": [], "output": [[0]]}
    stored, learners = [blank, blank], []
    with ProcessPoolExecutor() as pool:
        for generation in range(options.generations):
            parts = pool.map(partial(gather, stored, generation, options.rounds), range(PARTS))
            moves, scores, leads = zip(*parts, strict=True)
            learners = learners or [
                Learner(Model(moves[0], POLICY_UNITS, points=4.0), passes=8, most_kept=110),
                Learner(Model(scores[0], OUTLOOK_UNITS, points=20.0), passes=2, most_kept=30),
            ]
            rate = 0.004 * (1 - generation / options.generations) + 0.0001
            stored = [learners[0].learn(moves, rate), learners[1].learn(scores, rate)]
            save(options.folder / "network.json", stored[0])
            save(options.folder / "outlook.json", stored[1])
            print(f"{generation}: lead {fmean(chain(*leads)):.2f} a round", flush=True)
    policy = Model(moves[-1], POLICY_UNITS, points=4.0)
    learn_to_choose(policy, learners[0].samples, options.steps)
    save(options.folder / "network.json", policy.stored())


if __name__ == "__main__":
    main()
