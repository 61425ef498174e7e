"""What confined bots and builds need beyond their own files: variables, and tools outside /usr."""

import functools
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence

import mexican_train
from mexican_train.engine.errors import InputError
from mexican_train.referee.programs.arguments import PYTHON, is_runner, remote_runner
from mexican_train.referee.programs.program import Program, ProgramKind, Variables
from mexican_train.referee.sandbox import inside
from mexican_train.referee.sandbox.visibility import is_within_any


def environment(search_path: str, memory: int) -> dict[str, str]:
    """It tells each language's runtime what room it has. `memory` is the limit in MiB."""
    # Left alone, a runtime sizes its heap for the whole machine. The last quarter is for its own
    # code and stacks.
    heap = memory * 3 // 4
    python_path = [os.path.dirname(inside.__file__)]
    packages = os.path.dirname(mexican_train.__path__[0])
    if packages in sys.path and not packages.startswith(os.path.join(sys.prefix, "")):
        python_path.append(packages)
    return {
        "PATH": search_path,
        "HOME": "/tmp",
        "TMPDIR": "/tmp",
        "LANG": "C.UTF-8",
        "PYTHONPATH": os.pathsep.join(python_path),
        "JAVA_TOOL_OPTIONS": f"-XX:MaxRAM={memory}m -XX:MaxRAMPercentage=75",
        "NODE_OPTIONS": f"--max-old-space-size={heap}",
        "GOMEMLIMIT": f"{heap}MiB",
        # .NET's build would wait for servers that it reaches through named sockets.
        "UseSharedCompilation": "false",
        "DOTNET_GCHeapHardLimit": f"{heap << 20:x}",
    }


def with_variables(argv: Sequence[str], env: Variables) -> list[str]:
    """A command that sets a bot's variables once it is inside.

    They must not be in bubblewrap's own environment, where LD_PRELOAD would run the bot's code.
    """
    if not env:
        return list(argv)
    # The sandbox has a PYTHONPATH of its own.
    settings = [
        f"{name}={shlex.quote(value)}" + ':"$PYTHONPATH"' * (name == "PYTHONPATH")
        for name, value in env
    ]
    return ["/bin/sh", "-c", f'{" ".join(settings)} exec "$@"', "sh", *argv]


def require_confinable(program: Program, runtimes: Sequence[str]) -> None:
    """Refuse, with the remedy, a bot that could not start. `runtimes` are the real paths shown."""
    if program.kind == ProgramKind.BUILTIN:
        return
    name, first = program.name, program.argv[0]
    real = os.path.realpath(first)
    if program.kind == ProgramKind.COMMAND:
        if tool := remote_runner(program):
            raise InputError(f"{name} uses {tool}, which cannot work in the sandbox")
        if os.path.basename(first) == "cargo":
            raise InputError(
                f"in the sandbox cargo cannot write; give the folder of {name} instead"
            )
    needs_its_home = program.venv or (is_runner(first) and "/node_modules/" in real)
    if needs_its_home and not is_within_any(real, runtimes):
        # An entry chooses where its link leads, and must not have us advise showing that.
        if program.venv and not PYTHON.fullmatch(os.path.basename(real)):
            raise InputError(f"the Python of {name} is a link to {real}, which is no Python")
        home = os.path.dirname(os.path.dirname(real if program.venv else first))
        raise InputError(f"the sandbox hides {real}, which {name} needs; add --sandbox-read {home}")


def build_command(argv: Sequence[str], env: Variables) -> Sequence[str]:
    """A confined build's command, with its variables and with `build_tools` on its PATH."""
    argv = with_variables(argv, env)
    if rust := _rustup_toolchain():
        return ["/bin/sh", "-c", f'PATH={shlex.quote(rust)}/bin:$PATH exec "$@"', "sh", *argv]
    return argv


def build_tools() -> list[str]:
    """The folders that a build may read, and a bot may not."""
    rust = _rustup_toolchain()
    parts = [os.path.join(rust, part) for part in ("bin", "lib", "libexec")] if rust else []
    return list(filter(os.path.isdir, parts))


@functools.cache
def _rustup_toolchain() -> str:
    """The user's default toolchain. rustup's own commands need a home folder, and these do not."""
    rustc = shutil.which("rustc")
    if rustc is None or not os.path.exists(os.path.join(os.path.dirname(rustc), "rustup")):
        return ""
    # In an entry's folder, rustup would obey its rust-toolchain.toml outside the sandbox.
    done = subprocess.run([rustc, "--print", "sysroot"], capture_output=True, text=True, cwd="/")
    return done.stdout.strip() if done.returncode == 0 else ""
