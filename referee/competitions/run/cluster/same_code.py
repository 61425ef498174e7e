"""A hash that shows whether a worker has the same referee as the event's own machine."""

from functools import cache
from hashlib import sha256
from importlib import import_module
from pathlib import Path

from mexican_train.referee import VERSION

_LAYERS = ("engine", "protocol", "bots", "referee")


@cache
def software() -> str:
    """The version and a hash of the source, since two checkouts may share a number.

    Workers of any release are asked for this by its name. One that lacks it is refused.
    """
    digest = sha256()
    for layer in _LAYERS:
        folder = Path(import_module(f"mexican_train.{layer}").__path__[0])
        for path in sorted([*folder.rglob("*.py"), *folder.rglob("*.json")]):
            digest.update(sha256(path.read_bytes()).digest())
    return f"{VERSION} ({digest.hexdigest()[:12]})"
