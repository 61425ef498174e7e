import os
import signal
import sys

import pytest

PLATFORMS = {
    "linux": sys.platform == "linux",
    "posix": os.name == "posix",
    "windows": os.name == "nt",
}


def pytest_runtest_setup(item):
    for name, is_here in PLATFORMS.items():
        if not is_here and item.get_closest_marker(name):
            pytest.skip(f"only for {name}")


@pytest.fixture(autouse=True, scope="session")
def signals_reach_children():
    """Under nohup or `&`, children would inherit an ignored signal. A handler is not inherited."""
    for number in (signal.SIGINT, getattr(signal, "SIGHUP", signal.SIGINT)):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True)
def scratch_directory(tmp_path, monkeypatch):
    """Every test starts in an empty directory, and keeps no state in the user's home."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path.parent / "state"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path.parent / f"{tmp_path.name}-cache"))
    # On Windows, platformdirs puts both in one folder, which only this variable moves.
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", f"{tmp_path}-local")
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
