import pytest

from mexican_train.engine.rules import make_rules
from mexican_train.engine.scores import RoundResult, rank


@pytest.mark.parametrize(
    ("tiebreak", "by_seat", "forfeits", "ranks"),
    [
        ("shared", [[30], [10], [20]], [], (3, 1, 2)),
        ("shared", [[0, 10], [5, 5], [0, 11]], [], (1, 1, 3)),
        ("rounds", [[0, 10], [5, 5], [0, 11]], [], (1, 2, 3)),
        ("rounds", [[0, 4, 6], [0, 7, 3], [4, 6, 0]], [], (2, 1, 2)),
        ("rounds", [[0, 0, 11], [1, 1, 8]], [], (2, 1)),
        ("rounds", [[0, 0], [0, 0], [0, 1]], [], (1, 1, 3)),
        ("shared", [[0], [50], [90]], [0], (3, 1, 2)),
        ("shared", [[0], [50], [90]], [0, 1], (3, 2, 1)),
        ("rounds", [[0], [0], [90]], [1, 0], (2, 3, 1)),
        ("shared", [[5], [5], [5]], [2, 0, 1], (2, 1, 3)),
    ],
)
def test_ranks(tiebreak, by_seat, forfeits, ranks):
    rules = make_rules(len(by_seat), "classic", {"tiebreak": tiebreak})
    results = [RoundResult(1, 12, "out", (), scores, ()) for scores in zip(*by_seat, strict=True)]
    assert rank(rules, results, forfeits) == ranks
