"""The search and the effects, on made-up scores."""

import random

import pytest

from mexican_train.protocol.messages import Option
from mexican_train.referee.competitions.tune.search import Search, schedules, spelled, value_at
from mexican_train.referee.competitions.tune.tuning import Trial, effects
from mexican_train.referee.results.records import Parameter

PARAMETERS = [
    Parameter("Depth", "spin", 10, 0, 100),
    Parameter("Greed", "float", 0.0, 0.0, 2.0),
    Parameter("Careful", "check", False, choices=(False, True)),
    Parameter("Style", "combo", "a", choices=("a", "b", "c", "d")),
]


def cost(values):
    numbers = ((values["Depth"] - 70) / 100) ** 2 + ((values["Greed"] - 2) / 2) ** 2
    return 60 * numbers + 10 * (not values["Careful"]) + 10 * (values["Style"] != "c")


def searched(parameters, cost, seed, games=10_000, noise=40):
    search, luck, trials = Search(parameters, seed), random.Random(seed), []
    for schedule in schedules(games):
        generation, deals, common = search.ask(), len(schedule.deals), luck.gauss(300, 100)
        scores = [common + cost(v) + luck.gauss(0, noise / deals**0.5) for v in generation.trials]
        search.tell(generation, scores)
        pairs = zip(generation.trials, scores, strict=True)
        trials += [Trial(schedule.number, values, deals, score) for values, score in pairs]
    return search.best(), trials


@pytest.mark.parametrize("seed", "abc")
def test_it_gets_most_of_the_gain_through_noise_and_the_effects_are_right(seed):
    best, trials = searched(PARAMETERS, cost, seed)
    assert cost({each.name: each.default for each in PARAMETERS}) > 100
    assert cost(best) < 5
    off, _ = effects(PARAMETERS, trials, best)["Careful"]
    assert abs(off.cost - 10) < 3 * off.error < 10


@pytest.mark.parametrize("parameter", PARAMETERS)
def test_one_option_that_changes_nothing_stays_in_its_range(parameter):
    best, trials = searched([parameter], lambda values: 0, "s", noise=0)
    for value in [best[parameter.name], *[trial.values[parameter.name] for trial in trials]]:
        assert value in parameter.choices or parameter.low <= value <= parameter.high
    assert {band.cost for band in effects([parameter], trials, best)[parameter.name]} == {0}


def test_a_resumed_search_asks_what_an_unbroken_one_does():
    unbroken, resumed = Search(PARAMETERS, "s"), Search(PARAMETERS, "s")
    for _ in range(5):
        generation = unbroken.ask()
        for search in (unbroken, resumed):
            search.tell(generation, list(map(cost, generation.trials)))
    assert resumed.ask() == unbroken.ask() != Search(PARAMETERS, "t").ask()


@pytest.mark.parametrize(
    ("type", "low", "high"),
    [("spin", -(10**18), 10**18), ("spin", 0, 1), ("float", 1e-9, 3e-9), ("float", -1e20, 1e20)],
)
def test_every_value_is_one_that_the_bot_takes(type, low, high):
    option, parameter = Option("X", type, "0", low, high), Parameter("X", type, low, low, high)
    values = [value_at(parameter, [share]) for share in (-0.1, 0, 0.3333, 0.9999, 1, 1.1)]
    assert [option.read(spelled(value)) for value in values] == values == sorted(values)
    assert (values[0], values[-1]) == (low, high)


def test_options_that_only_changed_together_have_no_effect_of_their_own():
    parameters = [Parameter(name, "check", False, choices=(False, True)) for name in "AB"]
    trials = [Trial(1, {"A": n > 5, "B": n > 5}, 4, n) for n in range(12)]
    found = effects(parameters, trials, {"A": False, "B": False})
    assert [band.cost for band in found["A"]] == [0, None]


def test_a_few_trials_give_no_error():
    best, trials = searched(PARAMETERS[2:3], lambda values: 0, "s", games=48)
    (other,) = [b for b in effects(PARAMETERS[2:3], trials, best)["Careful"] if not b.is_reference]
    assert (other.cost is None, other.error) == (False, None)
