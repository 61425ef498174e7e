"""How much search one choice may have."""

from time import perf_counter

from mexican_train.engine.board import COMPILED

# Compiled, a look at the clock costs more than the work between two questions.
_QUESTIONS_A_LOOK = 100 if COMPILED else 1


class Budget:
    """A number of nodes, a time, or both. A node is one action in an imagined round."""

    def __init__(self, nodes: int = 0, seconds: float | None = None) -> None:
        self.nodes = 0
        self._most_nodes = nodes
        self._is_timed = seconds is not None
        self._seconds = seconds or 0.0
        self._began = perf_counter()
        self._countdown = _QUESTIONS_A_LOOK
        self._has_run_out = False

    def is_late(self) -> bool:
        """Whether the time is up. Cheap enough for inner loops."""
        if self._is_timed and not self._has_run_out:
            self._countdown -= 1
            if self._countdown == 0:
                self._countdown = _QUESTIONS_A_LOOK
                self._has_run_out = perf_counter() - self._began >= self._seconds
        return self._has_run_out

    def charge(self, nodes: int) -> bool:
        """Count a long piece of work, and say whether the time is up."""
        self.nodes += nodes
        self._countdown = 1
        return self.is_late()

    def used(self) -> float:
        """The share that is spent: 1 or more when the search has to stop."""
        share = float(self.nodes) / self._most_nodes if self._most_nodes else 0.0
        if self._is_timed:
            share = max(share, (perf_counter() - self._began) / max(self._seconds, 1e-9))
        return share
