"""The options that every event takes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mexican_train.protocol.transcript import FaultPolicy
from mexican_train.referee.common.game_options import NO_CLOCKS, Clocks, choose_seed
from mexican_train.referee.common.limits import TIMEOUTS
from mexican_train.referee.common.rules_file import choose_rules
from mexican_train.referee.programs.builder import BUILD_TIME
from mexican_train.referee.results.settings import Terms
from mexican_train.referee.sandbox.settings import SandboxSettings
from mexican_train.referee.signing.private_key import load_key
from mexican_train.referee.signing.sshsig import SigningKey
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.seating import Launcher, Warn


@dataclass(frozen=True, kw_only=True)
class EventOptions:
    """Each is the option of the command line that has its name, or the one noted."""

    db: str | None = None
    jobs: int | None = None
    scheduler: str | None = None
    pin: bool = False
    max_bots: int | None = None
    fresh: bool = False
    #: `--rules` and `--rule`.
    base: str | None = None
    settings: tuple[str, ...] = ()
    seed: str | None = None
    seed_file: str | None = None
    options: tuple[str, ...] = ()
    #: `--movetime`, `--time`, `--time-margin` and `--no-clock`.
    clocks: Clocks = NO_CLOCKS
    on_fault: FaultPolicy = FaultPolicy.STRIKES
    startup_time: int = TIMEOUTS.startup
    sandbox: SandboxSettings | None = None
    build_time: int = BUILD_TIME
    sign: str | None = None
    #: Paths that a sandbox hides, besides the results file, the seed's and the key's.
    secrets: tuple[str, ...] = ()

    @property
    def directory(self) -> str:
        """The folder in which the bots are given."""
        return ""

    @cached_property
    def key(self) -> SigningKey | None:
        """Loaded once, since it may take a passphrase."""
        return load_key(self.sign)

    def terms(self, players: int) -> Terms:
        rules = choose_rules(self.base, self.settings).for_players(players)
        clock, margin = self.clocks.table_clock, self.clocks.table_margin
        return Terms(rules, clock, self.on_fault, margin, self.fresh)

    def given_seed(self) -> str | None:
        if self.seed is None and self.seed_file is None:
            return None
        return choose_seed(self.seed, self.seed_file)

    def limits(self) -> dict[str, Any]:
        """The limits on a bot beyond its clock, as settings."""
        confined = self.sandbox and self.sandbox.limits()
        return {"startup_time": self.startup_time, "sandbox": confined}

    def launcher(self, results_path: str, warn: Warn) -> Launcher:
        paths = (results_path, results_path + "-lock", self.seed_file, *self.secrets)
        hidden = [path for path in (*paths, *(self.key.paths if self.key else ())) if path]
        return Launcher(Conditions(self.sandbox, self.startup_time), hidden, warn, self.build_time)
