"""The options that every event takes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from mexican_train.protocol.transcript import FaultPolicy
from mexican_train.referee.common.game_options import NO_CLOCKS, Clocks, Terms, choose_seed
from mexican_train.referee.common.limits import TIMEOUTS
from mexican_train.referee.common.rules_file import choose_rules
from mexican_train.referee.programs.builder import BUILD_TIME
from mexican_train.referee.results.records import Settings
from mexican_train.referee.sandbox.settings import SandboxSettings
from mexican_train.referee.signing.private_key import load_key
from mexican_train.referee.signing.sshsig import SigningKey
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.seating import Launcher, Warn

Kind = TypeVar("Kind", bound=Settings)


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

    def as_settings(self, kind: type[Kind], players: int, **own: Any) -> Kind:
        """`own` are the bots, and the settings that only this kind of competition has."""
        rules = choose_rules(self.base, self.settings).for_players(players)
        terms = self.clocks.on(Terms(rules, on_fault=self.on_fault, fresh=self.fresh))
        return kind.of(terms, Conditions(self.sandbox, self.startup_time), **own)

    def given_seed(self) -> str | None:
        if self.seed is None and self.seed_file is None:
            return None
        return choose_seed(self.seed, self.seed_file)

    def launcher(self, results_path: str, warn: Warn) -> Launcher:
        paths = (results_path, results_path + "-lock", self.seed_file, *self.secrets)
        hidden = [path for path in (*paths, *(self.key.paths if self.key else ())) if path]
        return Launcher(Conditions(self.sandbox, self.startup_time), hidden, warn, self.build_time)
