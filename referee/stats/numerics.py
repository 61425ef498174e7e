"""NumPy, and the libraries that are built on it. The referee imports them only from here.

NumPy and SciPy each bring an OpenBLAS, which ends the process if it cannot start a thread for each
core. So they are loaded with one thread, unless the user has chosen a number.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

__all__ = ["NDArray", "load", "np"]
_THREADS = "OPENBLAS_NUM_THREADS"


@contextmanager
def _one_thread() -> Iterator[None]:
    if _THREADS in os.environ:
        yield
        return
    os.environ[_THREADS] = "1"
    try:
        yield
    finally:
        del os.environ[_THREADS]  # Bots must not inherit it.


with _one_thread():
    import numpy as np
    from numpy.typing import NDArray


def load(library: str) -> ModuleType:
    """For one that brings SciPy, which is slow to load."""
    with _one_thread():
        return import_module(library)
