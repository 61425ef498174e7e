"""Starts a process inside a Job Object, which holds all that it starts and ends with us."""

import sys

assert sys.platform == "win32"

import ctypes
import errno
import os
import struct
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import wintypes
from functools import partial
from typing import Any

import pywintypes
import win32con
import win32event
import win32job
import win32process

# Neither subprocess nor pywin32 can name a job in CreateProcess. Joining one afterwards would
# leave a process behind if we were killed in between.
_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_HANDLE_LIST, _JOB_LIST = 0x20002, 0x2000D
_EXTENDED_STARTUPINFO_PRESENT = 0x80000
# ERROR_OUTOFMEMORY, ERROR_NO_SYSTEM_RESOURCES, ERROR_COMMITMENT_LIMIT, ERROR_NOT_ENOUGH_QUOTA
_NO_MEMORY = (14, 1450, 1455, 1816)
_SECONDS_TO_DIE = 5
# pywin32's stubs have the wrong types for these.
_create_job: Any = win32job.CreateJobObject
_own: Any = pywintypes.HANDLE


class _StartupInfo(ctypes.Structure):
    """STARTUPINFOEXW."""

    _fields_ = (
        ("size", wintypes.DWORD),
        ("names", wintypes.LPWSTR * 3),
        ("window", wintypes.DWORD * 7),
        ("flags", wintypes.DWORD),
        ("show", wintypes.WORD * 2),
        ("reserved", wintypes.LPVOID),
        ("streams", wintypes.HANDLE * 3),
        ("attributes", wintypes.LPVOID),
    )


@contextmanager
def os_errors(filename: str | None = None) -> Iterator[None]:
    """Raise OSError in place of pywin32's own error."""
    try:
        yield
    except pywintypes.error as error:
        if error.winerror in _NO_MEMORY:
            raise OSError(errno.ENOMEM, error.strerror) from None
        reason = error.strerror.replace("%1", "it").rstrip(".")
        raise OSError(0, reason, filename, error.winerror) from None


class Job:
    """The process inherits its three `streams` and the `others`, and no further handle.

    Nobody else has the job's handle, so Windows ends the job when we end, however that is.
    """

    def __init__(
        self,
        command: str,
        directory: str | None,
        environment: Mapping[str, str],
        streams: Sequence[int],
        others: Sequence[int] = (),
        flags: int = 0,
        name: str | None = None,
        program: str | None = None,
    ) -> None:
        """An OSError has `name` for its file if the command could not be run. Unless `program` is
        given, Windows looks for the command's first word."""
        self._status: int | None = None
        with os_errors():
            self._job = _create_job(None, "")
            kind = win32job.JobObjectExtendedLimitInformation
            limits = win32job.QueryInformationJobObject(self._job, kind)
            limits["BasicLimitInformation"]["LimitFlags"] = (
                win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
                | win32job.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
            )
            win32job.SetInformationJobObject(self._job, kind, limits)
            # A child inherits this. A crash or a missing DLL then ends it, and opens no dialog.
            _kernel.SetErrorMode(
                win32con.SEM_FAILCRITICALERRORS
                | win32con.SEM_NOGPFAULTERRORBOX
                | win32con.SEM_NOOPENFILEERRORBOX
            )
            inherited = {*streams, *others}
            for handle in inherited:
                os.set_handle_inheritable(handle, True)
            lists = {_HANDLE_LIST: _handles(*inherited), _JOB_LIST: _handles(int(self._job))}
            start = partial(_create, program, command, directory, environment, flags, streams)
            try:
                with os_errors(name):
                    self._process, thread, self.pid = start(lists)
            except PermissionError:
                # A packaged program, such as the Store's Python, may have to join afterwards.
                del lists[_JOB_LIST]
                with os_errors(name):
                    self._process, thread, self.pid = start(lists)
                    try:
                        win32job.AssignProcessToJobObject(self._job, self._process)
                    except BaseException:
                        win32process.TerminateProcess(self._process, 1)
                        raise
            win32process.ResumeThread(thread)

    def status(self) -> int | None:
        """The first process's exit code, or None while it runs."""
        if self._status is None and self.wait(0):
            self._status = win32process.GetExitCodeProcess(self._process) & 0xFFFFFFFF
        return self._status

    def wait(self, seconds: float) -> bool:
        """Whether the first process ended in that time. Ctrl-C does not end the wait."""
        waited = win32event.WaitForSingleObject(self._process, int(1000 * seconds))
        return waited == win32event.WAIT_OBJECT_0

    def is_debugged(self) -> bool:
        answer = wintypes.BOOL()
        _kernel.CheckRemoteDebuggerPresent(_handle(self._process), ctypes.byref(answer))
        return bool(answer)

    def terminate(self) -> None:
        win32job.TerminateJobObject(self._job, 1)

    def kill(self) -> None:
        """Also waits, since the files and folders of a dying process cannot be deleted."""
        self.terminate()
        deadline = time.monotonic() + _SECONDS_TO_DIE
        self.wait(_SECONDS_TO_DIE)
        # A job's handle is not signalled when the job becomes empty.
        kind = win32job.JobObjectBasicAccountingInformation
        while win32job.QueryInformationJobObject(self._job, kind)["ActiveProcesses"]:
            if time.monotonic() > deadline:
                return
            time.sleep(0.001)


def _handle(handle: int) -> wintypes.HANDLE:
    return wintypes.HANDLE(int(handle))


def _handles(*handles: int) -> "ctypes.Array[wintypes.HANDLE]":
    return (wintypes.HANDLE * len(handles))(*handles)


def _check(succeeded: int) -> None:
    if not succeeded:
        code = ctypes.get_last_error()
        raise pywintypes.error(code, "", ctypes.FormatError(code))


@contextmanager
def _attributes(lists: Mapping[int, "ctypes.Array[Any]"]) -> Iterator["ctypes.Array[Any]"]:
    size = ctypes.c_size_t()
    _kernel.InitializeProcThreadAttributeList(None, len(lists), 0, ctypes.byref(size))
    room = ctypes.create_string_buffer(size.value)
    _check(_kernel.InitializeProcThreadAttributeList(room, len(lists), 0, ctypes.byref(size)))
    try:
        for key, value in lists.items():
            which, length = ctypes.c_size_t(key), ctypes.c_size_t(ctypes.sizeof(value))
            _check(_kernel.UpdateProcThreadAttribute(room, 0, which, value, length, None, None))
        yield room
    finally:
        _kernel.DeleteProcThreadAttributeList(room)


def _create(
    program: str | None,
    command: str,
    directory: str | None,
    environment: Mapping[str, str],
    flags: int,
    streams: Sequence[int],
    lists: Mapping[int, "ctypes.Array[Any]"],
) -> tuple[int, int, int]:
    """The handles of a suspended process and its thread, which close themselves, and its id."""
    # Windows ignores the case of names, and wants them sorted. The last of a name counts.
    entries = {name.upper(): f"{name}={value}\0" for name, value in environment.items()}
    block = ctypes.create_unicode_buffer("".join(entries[name] for name in sorted(entries)) + "\0")
    line = ctypes.create_unicode_buffer(command)
    flags |= _EXTENDED_STARTUPINFO_PRESENT | win32con.CREATE_UNICODE_ENVIRONMENT
    flags |= win32con.CREATE_SUSPENDED
    made = ctypes.create_string_buffer(struct.calcsize("PPLL"))  # PROCESS_INFORMATION
    with _attributes(lists) as attributes:
        startup = _StartupInfo(
            size=ctypes.sizeof(_StartupInfo),
            flags=subprocess.STARTF_USESTDHANDLES,
            streams=_handles(*streams),
            attributes=ctypes.addressof(attributes),
        )
        rest = (flags, block, directory, ctypes.byref(startup), made)
        _check(_kernel.CreateProcessW(program, line, None, None, True, *rest))
    process, thread, pid, _ = struct.unpack("PPLL", made.raw)
    return _own(process), _own(thread), pid
