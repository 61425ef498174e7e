import pytest


@pytest.fixture(autouse=True)
def no_agent_of_the_users(monkeypatch, tmp_path):
    # With no address, Windows has a default one.
    monkeypatch.setenv("SSH_AUTH_SOCK", str(tmp_path / "no-agent"))
