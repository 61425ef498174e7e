"""Starts bots and their builds inside bubblewrap, with the variables and tools that they need."""

import functools
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence

import mexican_train
from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.programs.cache import cache_home
from mexican_train.referee.programs.command import PYTHON, is_runner, remote_runner
from mexican_train.referee.programs.interpreters import tsx_folder, tsx_loader
from mexican_train.referee.programs.program import (
    Program,
    ProgramKind,
    Variables,
    require_unchanged,
)
from mexican_train.referee.sandbox import inside
from mexican_train.referee.sandbox.settings import SandboxSettings
from mexican_train.referee.sandbox.visibility import (
    COMPANIONS,
    BotFiles,
    Mounts,
    bot_files_of,
    evident_secrets,
    given_to,
    is_on_path,
    is_within_any,
    own_entries,
    runtime_paths,
    secrets_in,
)
from mexican_train.referee.system.channel import run_to_end
from mexican_train.referee.system.child import CannotRun, Child
from mexican_train.referee.system.confined import (
    ConfinedChild,
    Confinement,
    SandboxFailed,
    lower_limits,
    missing_tool,
    remedy_for_refusal,
    return_to_owner,
)
from mexican_train.referee.system.shell import is_within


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
    # The sandbox has values of its own for these.
    ours = {"PYTHONPATH": ':"$PYTHONPATH"', "NODE_OPTIONS": '" $NODE_OPTIONS"'}
    settings = [f"{name}={shlex.quote(value)}{ours.get(name, '')}" for name, value in env]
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


#: The size of a bot's private /tmp, and of a build's, in MiB.
SCRATCH = 64
BUILD_SCRATCH = 1024

_WAY_OUT = "If you trust the bots, --no-sandbox runs them with all your rights."


class Sandbox:
    """The sandbox for a set of bots, each of which is kept from the others' files and from the
    `hidden` paths. Raises InputError if it cannot start. It can be pickled."""

    def __init__(
        self,
        settings: SandboxSettings,
        programs: Iterable[Program],
        hidden: Iterable[str] = (),
        caller: str = ".",
    ) -> None:
        """`caller` is the folder in which the bots were given."""
        if lack := missing_tool():
            raise InputError(f"{lack}\n{_WAY_OUT}")
        self.settings = settings
        self._caller = os.path.realpath(caller)
        installed = runtime_paths()
        self._runtimes = [*installed, *settings.readable]
        self._real_runtimes = [os.path.realpath(path) for path in self._runtimes]
        self._installed = set(map(os.path.realpath, installed))
        self._strays = evident_secrets(map(os.path.realpath, settings.readable))
        programs = list(programs)
        for program in programs:
            require_confinable(program, self._real_runtimes)
        entries = [program.source for program in programs if program.kind == ProgramKind.ENTRY]
        # These need not exist yet.
        hidden = [*hidden, *entries, os.path.join(cache_home(), "unpacked")]
        self._hidden = {os.path.realpath(path) + suffix for path in hidden for suffix in COMPANIONS}
        self._everyone = {self._files_of(program) for program in programs}
        self._given = {os.path.realpath(path) for each in programs for _, path in each.given}
        for program in programs:
            self._refuse_secret_options(program)
        self._prove()

    def warnings(self, programs: Iterable[Program]) -> Iterator[str]:
        """Of bots that share a folder, and of limits that this machine keeps below ours."""
        if sharing := [each.name for each in programs if self._rivals(self._files_of(each))]:
            names = ", ".join(sharing)
            yield f"{names} share a folder, so each sees only the files named after it."
        for name, value in lower_limits(self.settings.memory, self.settings.processes).items():
            yield (
                f"Your hard limit on {name} is {value} (see `prlimit`), which is below the "
                "sandbox's. It binds the bots too, so they may fail here and not elsewhere."
            )

    def _rivals(self, bot: BotFiles) -> list[BotFiles]:
        """The other bots that were given from the same folder."""
        return [
            other for other in self._everyone - {bot} if bot.folder and other.folder == bot.folder
        ]

    def launch(self, program: Program) -> Child:
        """Each process gets an empty scratch directory of its own."""
        require_unchanged(program)
        try:
            return self._launch(program)
        except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
            raise CannotRun(f"{error.filename}: {describe_os_error(error)}") from None

    def _launch(self, program: Program) -> Child:
        bot = self._files_of(program)
        rivals = self._rivals(bot)
        entries = own_entries(bot, rivals) if rivals else sorted(bot.files)
        searched = entries if bot.folder is None or rivals else [bot.folder, *entries]
        given = sorted(given_to(program))
        # What another bot is given stays hidden, unless it is among this one's own files.
        named = [*given, *[os.path.realpath(p) for p, _ in (*program.watched, *program.data)]]
        others = [path for path in self._given if not any(is_within(p, path) for p in named)]
        mounts = self._runtime_mounts(bot, [*searched, *given], others)
        for path in given:
            mounts.show(path)
        for _, path in program.given:
            if os.path.realpath(path) != path:
                mounts.show_runtime(path)
        if program.venv:
            mounts.show_runtime(program.venv)
            mounts.show_runtime(program.argv[0])
        first, *words = program.argv
        if first == shutil.which("tsx") and (tsx := tsx_folder()):
            # Its own command listens on a named socket, which is forbidden here.
            first, words = shutil.which("node") or "node", [f"--import={tsx_loader(tsx)}", *words]
        argv = [self._show_interpreter(first, mounts), *words]
        directory = os.path.realpath(program.directory) if bot.folder else "/tmp"
        if bot.folder is not None:
            if not rivals:
                mounts.show_entries(bot.folder)
            for path in entries:
                mounts.show(path)
            mounts.make_folder(directory)
        # The paths that were given may lead through links that the sandbox does not have.
        real = {word: os.path.realpath(word) for word in argv if os.path.isabs(word)}
        argv = [real[word] if real.get(word) in bot.files else word for word in argv]
        own = [] if bot.folder is None else [bot.folder, directory]
        argv = with_variables(argv, program.env)
        return ConfinedChild(argv, directory, self._confinement(mounts, SCRATCH, own))

    def build(self, argv: Sequence[str], directory: str, seconds: float) -> tuple[str | None, str]:
        """Run a command with `directory` writable.

        Returns what went wrong, as in "exited with status 1", or None; and the end of its output.
        """
        directory = os.path.realpath(directory)
        if is_within_any(directory, self._hidden) or any(
            is_within(path, directory) for path in self._hidden
        ):
            raise InputError(f"{directory} holds the contest's own files; move them out of it")
        mounts = self._runtime_mounts(BotFiles(directory, frozenset()))
        command = [self._show_interpreter(argv[0], mounts), *argv[1:]]
        mounts.make_folder(directory)
        mounts.options += ["--bind", directory, directory]
        try:
            confinement = self._confinement(mounts, BUILD_SCRATCH, [])
            return run_to_end(ConfinedChild(command, directory, confinement), seconds)
        finally:
            return_to_owner(directory)

    def _refuse_secret_options(self, program: Program) -> None:
        """The bot would not find the file, and would play on without a word."""
        for value, path in program.given:
            real, bot = os.path.realpath(path), self._files_of(program)
            if self._runtime_mounts(bot, [real]).hides(real):
                raise InputError(
                    f"an option of {program.name} names {value}, which no confined bot may see: "
                    "it holds deals, a key or another bot. Give another file."
                )

    def _files_of(self, program: Program) -> BotFiles:
        return bot_files_of(program, self._real_runtimes, self._caller)

    def _runtime_mounts(
        self, bot: BotFiles, searched: Sequence[str] = (), others: Iterable[str] = ()
    ) -> Mounts:
        """What every bot sees. Secrets in the paths `searched` will stay hidden too."""
        hidden = self._hidden.union(self._strays, others)
        for other in self._everyone - {bot}:
            hidden |= other.files - bot.files
            if other.folder not in (None, bot.folder, *self._real_runtimes, "/usr/bin"):
                hidden.add(str(other.folder))
        hidden -= {bot.folder}
        hidden |= secrets_in(searched, hidden | self._installed)
        mounts = Mounts(hidden, [self._caller])
        for path in self._runtimes:
            mounts.show_runtime(path)
        return mounts

    def _show_interpreter(self, program: str, mounts: Mounts) -> str:
        """Make a program that was found on PATH visible, and return how to call it."""
        if not is_on_path(program):
            return program
        is_shim = os.path.basename(os.path.dirname(program)) == "shims"
        if is_shim and not is_within_any(program, self._runtimes):
            # A version manager's shim needs the user's home, so take the plain program.
            return shutil.which(os.path.basename(program), path=self._search_path()) or program
        mounts.show_runtime(program)
        return program

    def _search_path(self) -> str:
        folders = [os.path.dirname(sys.executable), *os.get_exec_path(), "/usr/bin", "/bin"]
        visible = [folder for folder in folders if is_within_any(folder, self._runtimes)]
        return os.pathsep.join(dict.fromkeys(visible))

    def _confinement(self, mounts: Mounts, scratch: int, own: Sequence[str]) -> Confinement:
        options = ["--proc", "/proc", "--dev", "/dev"]
        for path in ("/tmp", "/dev/shm"):
            options += ["--perms", "1777", "--size", str(scratch << 20), "--tmpfs", path]
        # Inside /tmp, the folders that are put together here would be writable.
        frames = sorted({path for path in own if is_within(path, "/tmp") and path != "/tmp"})
        options += [word for path in frames for word in ("--tmpfs", path)]
        options += mounts.options
        options += [word for path in ("/", "/dev", *frames) for word in ("--remount-ro", path)]
        memory, processes = self.settings.memory, self.settings.processes
        variables = environment(self._search_path(), memory)
        return Confinement(options, variables, memory, processes)

    def _prove(self) -> None:
        if stack := lower_limits(self.settings.memory, self.settings.processes).get("stack"):
            raise InputError(
                "the sandbox gives every bot 8192 KiB of stack, and your hard limit is "
                f"{stack >> 10} KiB. Use a shell in which `ulimit -Hs` shows more.\n{_WAY_OUT}"
            )
        mounts = self._runtime_mounts(BotFiles(None, frozenset()))
        try:
            ConfinedChild(["true"], "/", self._confinement(mounts, SCRATCH, [])).kill()
        except SandboxFailed as error:
            raise InputError(f"{error}\n{remedy_for_refusal()}\n{_WAY_OUT}") from None
