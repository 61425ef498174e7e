"""A child inside bubblewrap: paused off its turn, on one core, and limited in what it holds."""

import sys

assert sys.platform != "win32"

import errno
import os
import re
import resource
import secrets
import select
import shutil
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from mexican_train.engine.errors import RefereeError
from mexican_train.protocol.text import readable
from mexican_train.referee.system import proc
from mexican_train.referee.system.child import CannotRun, Child
from mexican_train.referee.system.cores import table_core
from mexican_train.referee.system.posix.processes import killed_by
from mexican_train.referee.system.seccomp import filter_program
from mexican_train.referee.system.shortage import raise_if_shortage

_OLDEST = (0, 7)
_CONDA = "`conda install -c conda-forge bubblewrap`"
_APPARMOR = """\
AppArmor keeps bubblewrap from making user namespaces, as it does by default from Ubuntu 24.04.
To allow it for this one program, run:
  echo 'abi <abi/4.0>, profile mt-referee-bwrap "{}" flags=(unconfined) {{ userns, }}' |
    sudo tee /etc/apparmor.d/mt-referee-bwrap
  sudo apparmor_parser -r /etc/apparmor.d/mt-referee-bwrap"""
#: Settings that forbid user namespaces when they are 0, and a value that allows them.
_SWITCHES = {"kernel.unprivileged_userns_clone": 1, "user.max_user_namespaces": 10000}
_RESTRICTION = "kernel.apparmor_restrict_unprivileged_userns"
_CONTAINER_MARKS = (".dockerenv", "run/.containerenv")
_MOUNTS = "proc/self/mountinfo"
_NET_AND_SYS_ADMIN = 1 << 12 | 1 << 21


def missing_tool() -> str:
    """What confinement needs and this machine lacks, if anything."""
    if sys.platform != "linux":
        return "the sandbox needs Linux"
    if filter_program(os.uname().machine) is None:
        return f"the sandbox needs an x86-64 or ARM64 processor, not {os.uname().machine}"
    if shutil.which("bwrap") is None:
        return (
            "the sandbox needs bubblewrap, and bwrap is not on PATH; "
            f"install it with `apt install bubblewrap` or {_CONDA}"
        )
    for tool in ("taskset", "prlimit", "setpriv"):
        if shutil.which(tool, path=os.defpath) is None:
            return f"the sandbox needs {tool}; install util-linux"
    return ""


def bubblewrap_path() -> str:
    return os.path.realpath(shutil.which("bwrap") or "bwrap")


def remedy_for_refusal(root: str = "/") -> str:
    """What to do about a bubblewrap that is there but makes no sandbox."""
    asked = subprocess.run([bubblewrap_path(), "--version"], capture_output=True, check=False)
    version = re.match(rb"bubblewrap (\d+)\.(\d+)\S*", asked.stdout)
    if version and (int(version[1]), int(version[2])) < _OLDEST:
        return (
            f"This is {os.fsdecode(version[0])}, and the sandbox needs 0.7 or later. Where the "
            f"system has none, as on Ubuntu 22.04, run {_CONDA} and put it first on PATH."
        )
    if os.geteuid() != 0:
        for name, value in _SWITCHES.items():
            if _setting(root, name) == "0":
                return f"User namespaces are turned off. Run: sudo sysctl -w {name}={value}"
    if blocks := _container_blocks(root):
        heading = "This container withholds what bubblewrap needs. Give `docker run` each of these:"
        return "\n".join([heading, *blocks, "They weaken the container; or run outside it."])
    if os.geteuid() != 0 and _setting(root, _RESTRICTION) == "1":
        return _APPARMOR.format(bubblewrap_path())
    return (
        "bubblewrap needs the right to make namespaces and to mount /proc, which most containers "
        "withhold. Run outside the container, or in a privileged one."
    )


def _container_blocks(root: str) -> list[str]:
    """bubblewrap reports only the first obstacle, so look for them all."""
    status, profile = _read(root, "proc/self/status"), _read(root, "proc/self/attr/current")
    is_masked = re.search(r"^(\S+ ){4}/proc/(?!sys/fs/binfmt_misc)", _read(root, _MOUNTS), re.M)
    if not (is_masked or any(Path(root, mark).exists() for mark in _CONTAINER_MARKS)):
        return []
    held = re.search(r"^CapEff:\s+([0-9a-f]+)", status, re.M)
    is_weak_root = os.geteuid() == 0 and held and ~int(held[1], 16) & _NET_AND_SYS_ADMIN
    found = {
        "--security-opt seccomp=unconfined      (its seccomp profile forbids namespaces)": (
            re.search(r"^Seccomp:\s+2", status, re.M)
        ),
        "--security-opt apparmor=unconfined     (its AppArmor profile forbids mounts)": (
            "(enforce)" in profile
        ),
        "--security-opt systempaths=unconfined  (parts of its /proc are masked)": is_masked,
        "--user 1000                            (its root may not make namespaces)": is_weak_root,
    }
    blocks = [f"  {option}" for option, applies in found.items() if applies]
    if _setting(root, _RESTRICTION) == "1" and (is_weak_root or os.geteuid() != 0):
        # A profile cannot be loaded from inside a container.
        blocks.append(f"For the host's AppArmor, run there: sudo sysctl -w {_RESTRICTION}=0")
    return blocks


def _setting(root: str, name: str) -> str:
    return _read(root, "proc/sys/" + name.replace(".", "/"))


def _read(root: str, path: str) -> str:
    with suppress(OSError):
        return Path(root, path).read_text(errors="replace").strip()
    return ""


_WATCH_INTERVAL = 0.05
_STACK = 8 << 20
_MFD_CLOEXEC = 1
# Far above the ids that systems hand out, and below those that some read as negative.
_SPARE_IDS = range(0x7000_0000, 0x7FFE_0000)
# The last step before the bot says that the sandbox stands. Whatever fails earlier is ours, and
# no bot can pass its own failure off as that.
_ANNOUNCE = ("/bin/sh", "-c", 'echo && exec "$@"', "sandbox")
_HOSTS = b"127.0.0.1 localhost sandbox\n::1 localhost\n"
_SECONDS_TO_STAND = 60
_SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.EAGAIN, errno.ENOMEM)


class SandboxFailed(RefereeError):
    """bubblewrap did not get as far as the bot."""


class Confinement(NamedTuple):
    #: bubblewrap's options that build the file system.
    mounts: Sequence[str]
    environment: Mapping[str, str]
    #: In MiB.
    memory: int
    processes: int


class ConfinedChild(Child):
    """Raises SandboxFailed if the sandbox does not start."""

    pauses = True

    def __init__(self, argv: Sequence[str], directory: str, confinement: Confinement) -> None:
        self._memory = confinement.memory
        self._is_paused = False
        self._has_run = True
        self._over_memory = False
        self._pausing = threading.Lock()
        self._memory_kills = memory_kills()
        self._killed = threading.Event()
        self._core = table_core()
        core = self._core.hold()
        try:
            with ExitStack() as files:
                command, descriptors = _command(confinement, directory, core, files)
                super().__init__([*command, *argv], "/", confinement.environment, descriptors)
        except BaseException as error:
            self._core.release()
            raise_if_shortage(error)
            is_too_long = isinstance(error, CannotRun) and error.number == errno.E2BIG
            if isinstance(error, OSError | CannotRun) and not is_too_long:
                raise SandboxFailed(f"the sandbox cannot start: {error}") from None
            raise
        try:
            self._await_announcement()
            threading.Thread(target=self._watch, daemon=True).start()
        except BaseException as error:
            self.kill()
            raise_if_shortage(error)
            raise

    def pause(self) -> None:
        self._is_paused = True
        self._signal(signal.SIGSTOP)

    def resume(self) -> None:
        with self._pausing:
            self._has_run = True
            if self._is_paused:
                self._is_paused = False
                self._signal(signal.SIGCONT)

    def ending(self) -> str | None:
        status = self.status()
        if status is not None and self._over_memory:
            return f"was killed for holding more than the sandbox's {self._memory} MiB of memory"
        # bubblewrap reports a signal as a shell does.
        if status is not None and 128 < status <= 128 + signal.NSIG:
            return killed_by(status - 128)
        return super().ending()

    def rule_out_shortage(self) -> None:
        super().rule_out_shortage()
        if self.ending() == killed_by(signal.SIGKILL) and memory_kills() > self._memory_kills:
            # It was within its limit, so the kernel took it for the machine's lack.
            raise_if_shortage(MemoryError())

    def kill(self) -> None:
        with self._pausing:
            self._is_paused = False
            self._killed.set()
        super().kill()
        self._core.release()

    def _await_announcement(self) -> None:
        poller = select.poll()
        poller.register(self.stdout, select.POLLIN)
        if poller.poll(_SECONDS_TO_STAND * 1000) and os.read(self.stdout, 1):
            return
        said = "bubblewrap gave no reason"
        with suppress(BlockingIOError, IndexError):
            said = readable(os.read(self.stderr, 65536).splitlines()[-1][:500])
        for number in _SHORTAGES:
            if os.strerror(number) in said:
                raise_if_shortage(OSError(number, said))
        raise SandboxFailed(f"the sandbox cannot start: {said}")

    def _watch(self) -> None:
        while not self._killed.wait(_WATCH_INTERVAL):
            # Linux can drop a stop that meets an `exec` in another thread, so say it again.
            with self._pausing:
                if self._is_paused:
                    self._signal(signal.SIGSTOP)
                has_run, self._has_run = self._has_run, not self._is_paused
            with suppress(OSError):  # A moment's shortage of files must not end the watch.
                if has_run and self._holds_too_much():
                    self._over_memory = True
                    self._signal(signal.SIGKILL)

    def _holds_too_much(self) -> bool:
        """The kernel's limit is for each process and misses shared memory, so add it all up."""
        limit = self._memory << 10  # The kernel counts in KiB.
        family = [pid for pid, _ in proc.family(self.pid)]
        # The second figure shares out pages that forks have in common, but costs more.
        return sum(map(_resident, family)) > limit and sum(map(_share, family)) > limit


def return_to_owner(directory: str) -> None:
    """Give what a build under root made to the owner of its folder."""
    if os.geteuid() == 0:
        owner = os.stat(directory)
        for folder, folders, files in os.walk(directory):
            for path in (os.path.join(folder, name) for name in folders + files):
                if os.lstat(path).st_uid in _SPARE_IDS:
                    os.lchown(path, owner.st_uid, owner.st_gid)


def _command(
    confinement: Confinement, directory: str, core: int, files: ExitStack
) -> tuple[list[str], list[int]]:
    """All that comes before the bot's own command, and the descriptors that it names."""
    descriptors = []

    def passed(content: bytes) -> str:
        file = files.enter_context(os.fdopen(_memory_file(), "w+b"))
        file.write(content)
        file.seek(0)
        descriptors.append(file.fileno())
        return str(file.fileno())

    user, options, prefix = _identity()
    options += ["--unshare-ipc", "--unshare-pid", "--unshare-net", "--unshare-uts"]
    options += ["--unshare-cgroup-try", "--hostname", "sandbox"]
    # Runtimes look up their own user and host, and .NET's build waits for ever without an answer.
    options += ["--dir", "/etc", "--file", passed(_HOSTS), "/etc/hosts"]
    options += ["--file", passed(b"bot:x:%d:%d::/tmp:/bin/sh\n" % (user, user)), "/etc/passwd"]
    options += [*confinement.mounts, "--chdir", directory]
    if threading.current_thread() is threading.main_thread():
        # The kernel ties this to the thread, so elsewhere the guardian alone does the job.
        options.append("--die-with-parent")
    command = [_system_tool("taskset"), "-c", str(core), bubblewrap_path()]
    # Options go in a file, since the bot can read its sandbox's command line.
    command += ["--args", passed(b"".join(os.fsencode(option) + b"\0" for option in options))]
    command += ["--seccomp", passed(filter_program(os.uname().machine) or b""), "--", *prefix]
    return [*command, _system_tool("prlimit"), *_limits(confinement), "--", *_ANNOUNCE], descriptors


def _wanted_limits(memory: int, processes: int) -> dict[str, int]:
    """By prlimit's names. All are set, or a bot would have those of the organiser's shell."""
    limits = {"data": memory << 20, "nproc": processes, "nofile": 256, "stack": _STACK, "core": 0}
    limits |= {"memlock": 64 << 10, "sigpending": 1024, "msgqueue": 0, "nice": 0, "rtprio": 0}
    return limits | dict.fromkeys(["as", "cpu", "fsize", "rttime"], resource.RLIM_INFINITY)


def lower_limits(memory: int, processes: int) -> dict[str, int]:
    """The referee's own hard limits that are below the sandbox's. No child can exceed them."""
    lower = {}
    for name, wanted in _wanted_limits(memory, processes).items():
        ours = resource.getrlimit(getattr(resource, f"RLIMIT_{name.upper()}"))[1]
        if ours != resource.RLIM_INFINITY and (wanted == resource.RLIM_INFINITY or ours < wanted):
            lower[name] = ours
    return lower


def _limits(confinement: Confinement) -> Iterator[str]:
    """prlimit's options."""
    sizes = confinement.memory, confinement.processes
    for name, value in (_wanted_limits(*sizes) | lower_limits(*sizes)).items():
        yield f"--{name}={'unlimited' if value == resource.RLIM_INFINITY else value}"


def _identity() -> tuple[int, list[str], list[str]]:
    """The bot's user id, and the options and the start of the command that take its privileges."""
    if os.geteuid() != 0:
        return os.getuid(), ["--unshare-user"], []
    # Linux exempts root from the limit on processes, even in a user namespace. So the bot gets
    # an id of its own, and keeps only the right to read whatever is mounted for it.
    spare = secrets.choice(_SPARE_IDS)
    options = ["--cap-drop", "ALL"]
    for capability in ("CAP_SETUID", "CAP_SETGID", "CAP_DAC_OVERRIDE"):
        options += ["--cap-add", capability]
    command = [_system_tool("setpriv"), f"--reuid={spare}", f"--regid={spare}", "--clear-groups"]
    command += ["--inh-caps=-all,+dac_override", "--ambient-caps=-all,+dac_override", "--"]
    return spare, options, command


def _system_tool(name: str) -> str:
    return shutil.which(name, path=os.defpath) or name


def _memory_file() -> int:
    if hasattr(os, "memfd_create"):
        return int(os.memfd_create("sandbox"))
    # conda's Python is built for an older C library than the one that it runs on.
    import ctypes

    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"sandbox", _MFD_CLOEXEC)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


def memory_kills() -> int:
    """How many processes Linux has killed so far for want of memory."""
    return proc.total("/proc/vmstat", "oom_kill ")


def _resident(pid: int) -> int:
    return proc.total(f"/proc/{pid}/status", "RssAnon:", "RssShmem:", "VmSwap:")


def _share(pid: int) -> int:
    fields = ("Pss_Anon:", "Pss_Shmem:", "SwapPss:")
    return proc.total(f"/proc/{pid}/smaps_rollup", *fields) or _resident(pid)
