import pytest

from tests.soak import soak


@pytest.mark.slow
@pytest.mark.linux
def test_a_short_soak_leaves_nothing_behind():
    counts = soak(60, "ci")
    assert counts["verified"] + counts["aborted"] == 60
    assert all(counts[kind] for kind in ("timeout", "exit", "flood", "unreadable"))
