"""Builds entries inside the sandbox."""

import functools
import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Sequence

from mexican_train.referee.programs.builder import Builder
from mexican_train.referee.programs.program import Variables
from mexican_train.referee.sandbox.sandbox import Sandbox
from mexican_train.referee.sandbox.settings import SandboxSettings
from mexican_train.referee.sandbox.toolchains import with_variables


class ConfinedBuilder(Builder):
    """It makes no sandbox until there is something to build."""

    is_confined = True

    def __init__(
        self,
        settings: SandboxSettings,
        hidden: Sequence[str],
        seconds: float,
        warn: Callable[[str], None],
    ) -> None:
        super().__init__(seconds, warn)
        self._settings = settings
        self._hidden = hidden

    def run(self, argv: Sequence[str], folder: str, env: Variables) -> tuple[str | None, str]:
        argv = with_variables(argv, env)
        if rust := _rustup_toolchain():
            argv = ["/bin/sh", "-c", f'PATH={shlex.quote(rust)}/bin:$PATH exec "$@"', "sh", *argv]
        return self._sandbox.build(argv, folder, self.seconds)

    @functools.cached_property
    def _sandbox(self) -> Sandbox:
        rust = _rustup_toolchain()
        parts = [os.path.join(rust, part) for part in ("bin", "lib", "libexec")] if rust else []
        readable = (*self._settings.readable, *filter(os.path.isdir, parts))
        return Sandbox(self._settings._replace(readable=readable), [], self._hidden)


@functools.cache
def _rustup_toolchain() -> str:
    """The user's default toolchain. rustup's own commands need a home folder, and these do not."""
    rustc = shutil.which("rustc")
    if rustc is None or not os.path.exists(os.path.join(os.path.dirname(rustc), "rustup")):
        return ""
    # In an entry's folder, rustup would obey its rust-toolchain.toml outside the sandbox.
    done = subprocess.run([rustc, "--print", "sysroot"], capture_output=True, text=True, cwd="/")
    return done.stdout.strip() if done.returncode == 0 else ""
