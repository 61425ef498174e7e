"""Whether this machine can confine a bot, and what to do about it if not."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from mexican_train.referee.system.seccomp import filter_program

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
